"""Chapter 05."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def nuclear_norm() -> Iterator[Case]:
    hint = "The eigenvalues are (t ± s)/2, with t = a + c and s² = (a − c)² + 4b²."
    yield Case((2.0, 1.0, 2.0), 4.0, hint)
    yield Case((1.0, 2.0, -2.0), 5.0, hint, {"On a saddle the eigenvalues must not cancel.": 1.0})
    yield Case((-3.0, 0.0, -1.0), 4.0, "A dome costs as much as a bowl.")


@exercise
def barycentric() -> Iterator[Case]:
    hint = "Solve three equations: the weighted corners give x₁ and x₂, and the weights add up to 1."
    slips = {"Weight k belongs to corner k.": [0.25, 0.5, 0.25]}
    yield Case((np.array([[0.0, 0], [4, 0], [0, 2]]), np.array([1.0, 1])), [0.25, 0.25, 0.5], hint, slips)
    yield Case((np.array([[1.0, 1], [2, 1], [1, 2]]), np.array([3.0, 1])), [-1.0, 2, 0], hint)


@exercise
def pyramid_htv() -> Iterator[Case]:
    hint = "Add up length × jump in gradient over the 6 ridges and the 6 edges of the base."
    slips = {"That is half of it: the ridges and the base both fold.": 4 * np.sqrt(3)}
    yield Case((1.0, 1.0), 8 * np.sqrt(3), hint, slips, tolerance=1e-3)
    yield Case((2.0, 5.0), 16 * np.sqrt(3), "A wider pyramid has longer folds, but gentler ones.", tolerance=1e-3)
