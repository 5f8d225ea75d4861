"""Chapter 12."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def group_shrink(rng: Generator) -> Case:
    V, tau = signed(rng, count(rng, 3, 5), 2), positive(rng)
    V[rng.integers(len(V))] = 0
    lengths, angles = np.hypot(*V.T), np.arctan2(V[:, 1], V[:, 0])
    shrunk = (lengths - tau).clip(0) * [np.cos(angles), np.sin(angles)]
    slips = {"That shrinks each coordinate alone; shrink each row's length.": V - V.clip(-tau, tau)}
    return Case((V, tau), shrunk.T, "Keep each row's direction, and mind rows of length 0.", slips)


@exercise
def polygon_penalty(rng: Generator) -> Case:
    points, p = signed(rng, count(rng, 4, 6), 2), float(rng.choice([1, 2, 3]))
    jumps = np.diff(np.vstack([points, points[:2]]), 2, axis=0)
    sizes = (np.abs(jumps) ** p).sum(axis=1) ** (1 / p)
    slips = {"The curve is closed: the first and last points are corners too.": sizes[:-2].sum()}
    return Case((points, p), sizes.sum(), "Take second differences around the loop, then each row's ℓp norm.", slips)


@exercise
def worst_rotation(rng: Generator) -> Case:
    a = signed(rng, 2)
    slips = {"That is its ℓ1 norm as it lies now; turning it can cost more.": np.abs(a).sum()}
    return Case((a,), np.sqrt(2 * a @ a), "At which angle is |cos| + |sin| largest?", slips)
