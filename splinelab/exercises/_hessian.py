"""Chapter 05."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, exercise, positive, signed


@exercise
def nuclear_norm(rng: Generator) -> Case:
    a, b, c = signed(rng), signed(rng), signed(rng)
    eigenvalues = np.linalg.eigvalsh([[a, b], [b, c]])
    slips = {
        "On a saddle the eigenvalues must not cancel.": abs(eigenvalues.sum()),
        "That is their difference, which is right only on a saddle.": np.ptp(eigenvalues),
        "A dome costs as much as a bowl.": max(eigenvalues.sum(), np.ptp(eigenvalues)),
    }
    hint = "The eigenvalues are (t ± s)/2, with t = a + c and s² = (a − c)² + 4b²."
    return Case((a, b, c), np.abs(eigenvalues).sum(), hint, slips)


@exercise
def barycentric(rng: Generator) -> Case:
    corners = rng.permutation(signed(rng, 3, 2) / 4 + [[0, 0], [5, 1], [2, 6]])  # never on one line
    weights = signed(rng, 2) / 2
    weights = np.append(weights, 1 - weights.sum())
    hint = "Solve three equations: the weighted corners give x₁ and x₂, and the weights add up to 1."
    return Case((corners, weights @ corners), weights, hint)


@exercise
def pyramid_htv(rng: Generator) -> Case:
    height, radius = positive(rng), positive(rng)
    htv = 8 * np.sqrt(3) * height
    slips = {
        "That is half of it: the ridges and the base both fold.": htv / 2,
        "A wider pyramid has longer folds, but gentler ones.": htv * radius,
        "A wider pyramid has gentler folds, but longer ones.": htv / radius,
    }
    hint = "Add up length × jump in gradient over the 6 ridges and the 6 edges of the base."
    return Case((height, radius), htv, hint, slips, tolerance=1e-3, irrelevant=("radius",))
