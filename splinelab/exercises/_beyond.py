"""Chapter 13."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def tilted_prices(rng: Generator) -> Case:
    Lz, epsilon, m = signed(rng, count(rng)), positive(rng) / 10, positive(rng) + 0.05
    smallness = 1 / (1 + np.abs(Lz) / m)
    slips = {
        "It is the small folds that must pay more.": 1 + epsilon * (1 - smallness),
        "Use the size of each fold, whatever its sign.": 1 + epsilon / (1 + Lz / m),
    }
    return Case((Lz, epsilon, m), 1 + epsilon * smallness, "A flat edge pays 1 + ε, and a huge fold 1.", slips)


@exercise
def longest_midpoint(rng: Generator) -> Case:
    corners = signed(rng, 3, 2) + rng.integers(-4, 5, (3, 2)) / 1000  # so that no two edges tie
    medians = np.linalg.norm(corners - corners.mean(axis=0), axis=1)
    opposite = medians.argmin()  # the shortest one leads to the longest edge
    slips = {"That is the centroid, which would make ever thinner triangles.": corners.mean(axis=0)}
    hint = "Compare all three edges: the last corner joins the first, too."
    return Case((corners,), np.delete(corners, opposite, axis=0).mean(axis=0), hint, slips)


@exercise
def box_parameters(rng: Generator) -> Case:
    surfaces, size = count(rng, 1, 6), 2 * count(rng, 1, 6)
    weights = 2 * (2 * surfaces) + surfaces + 1
    slips = {"A lattice of size P has P + 1 vertices to a side.": weights + surfaces * size**2}
    hint = "Each surface takes two neurons and gives one output. Count both layers, the heights, and the bias."
    return Case((surfaces, size), weights + surfaces * (size + 1) ** 2, hint, slips)
