"""Chapter 06."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def flat_limit() -> Iterator[Case]:
    points, values = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]), np.array([0.0, 0, 0, 4])
    slips = {"Slopes are free too, so the limit is more than a constant.": np.ones(4)}
    yield Case((points, values), [-1.0, 1, 1, 3], "Fit 1, x₁ and x₂ by least squares.", slips)


@exercise
def rescaled_lam() -> Iterator[Case]:
    slips = {"The misfit grows by the square, but the HTV grows too.": 0.5 * 9}
    yield Case((0.5, 1.0, 3.0), 1.5, "See how each term changes, then restore their balance.", slips)
    yield Case((0.5, 1000.0, 1.0), 0.5, "Stretching the plane changes neither term.")


@exercise
def pinned_down() -> Iterator[Case]:
    H, L = np.array([[1.0, 0, 0, 0], [0, 0, 0, 1]]), np.array([[1.0, -2, 1, 0], [0, 1, -2, 1]])
    hint = "Stack H on the rows of L where Lz is 0, and compare the rank with the number of unknowns."
    yield Case((H, L, np.array([0.0, 1, 2, 3])), True, hint)
    yield Case((H, L, np.array([0.0, 0, 1, 3])), False, "Keep only the flat rows of L.")
    yield Case((np.eye(4)[:3], L, np.array([0.0, 0, 1, 2])), True, hint)
