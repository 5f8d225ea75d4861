"""Chapter 11."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def knot_budget(rng: Generator) -> Case:
    M = count(rng, 8, 60)
    N1, N2 = rng.permutation([1, 2, 3, 4])[:2].tolist()
    slips = {
        "The free polynomials of the two parts overlap: count them once.": M - N1 - N2,
        "Here either order may be the larger one.": M - N2,
    }
    return Case((M, N1, N2), min(M - N1, M - N2), "Subtract the dimension of the space that costs nothing.", slips)


@exercise
def cheaper_as_step(rng: Generator) -> Case:
    lam2, gap = positive(rng), positive(rng) * rng.choice([0.1, 1, 10])
    ramp = 2 * lam2 / gap
    lam1 = float(f"{ramp * rng.choice([0.3, 0.8, 0.95, 1.05, 1.3, 3]):.3g}")
    slips = {"A ramp has two knots, one at each end.": lam1 < ramp / 2}
    return Case((lam1, lam2, gap), lam1 < ramp, "A ramp of that width has two knots, each of height/width.", slips)


@exercise
def leftover_matrix(rng: Generator) -> Case:
    B, lam = signed(rng, count(rng, 3, 4), 2), positive(rng)
    explained = B @ np.linalg.solve(B.T @ B + lam * np.eye(2), B.T)
    leftover = np.eye(len(B)) - explained
    slips = {
        "That is the part that the smooth component explains; we want what it leaves.": explained,
        "That is the misfit alone: the minimum includes the penalty too.": leftover @ leftover,
    }
    return Case((B, lam), leftover, "Solve for c, and put it back.", slips)
