"""Chapter 06."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import null_space

from ._cases import Case, count, exercise, positive, signed


@exercise
def flat_limit(rng: Generator) -> Case:
    M = count(rng, 5, 7)
    points, values = signed(rng, M, 2), signed(rng, M)
    centred = points - points.mean(axis=0)
    plane = values.mean() + centred @ np.linalg.pinv(centred) @ values
    slips = {
        "Slopes are free too, so the limit is more than a constant.": np.full(M, values.mean()),
        "A constant is free too: add a column of ones.": points @ np.linalg.pinv(points) @ values,
    }
    return Case((points, values), plane, "Fit 1, x₁ and x₂ by least squares.", slips)


@exercise
def rescaled_lam(rng: Generator) -> Case:
    lam, stretch, lift = positive(rng), positive(rng), positive(rng)
    slips = {
        "The misfit grows by the square, but the HTV grows too.": lam * lift**2,
        "Stretching the plane makes folds gentler, but longer: it changes neither term.": lam * lift * stretch,
        "Stretching the plane makes folds longer, but gentler: it changes neither term.": lam * lift / stretch,
    }
    hint = "See how each term changes, then restore their balance."
    return Case((lam, stretch, lift), lam * lift, hint, slips, irrelevant=("stretch",))


@exercise
def pinned_down(rng: Generator) -> Case:
    """A broken line of whole numbers, sampled at some of its nodes."""
    size = count(rng, 5, 6)
    bends = rng.integers(-2, 3, size) * rng.integers(0, 2, size)
    z = bends.cumsum().cumsum().astype(float)
    H = np.eye(size)[rng.permutation(size)[: count(rng, 2, 4)]]
    L = np.diff(np.eye(size), 2, axis=0)

    def pinned_by(rows: np.ndarray) -> bool:
        return not null_space(np.vstack([H, rows])).size

    slips = {
        "Keep only the flat rows of L.": pinned_by(L),
        "A row is flat where Lz is 0, not where it is negative.": pinned_by(L[L @ z <= 0]),
    }
    hint = "Stack H on the rows of L where Lz is 0, and compare the rank with the number of unknowns."
    return Case((H, L, z), pinned_by(L[L @ z == 0]), hint, slips)
