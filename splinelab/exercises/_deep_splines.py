"""Chapter 04."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def linear_spline() -> Iterator[Case]:
    c = np.array([1.0, 0, 2])
    yield Case((np.array([-0.5, 0.25]), c), [0.5, 0.5], "Find the cell k and the fraction u of it, then blend.")
    slips = {"To continue the end pieces, clip k but not u.": [1.0, 2, 2]}
    yield Case((np.array([-3.0, 1, 2]), c), [3.0, 2, 4], "The last cell has index len(c) − 2.", slips)


@exercise
def bv2_norm() -> Iterator[Case]:
    slips = {"That is TV2; add |σ(0)| and |σ(1)|.": 2.0}
    yield Case((np.array([1, 0.5, 0, 0.5, 1]),), 3.0, "The step is h = 2/(len(c) − 1).", slips)
    yield Case((np.array([1.0, -1, -3]),), 4.0, "σ(0) is the middle coefficient, and σ(1) the last.")


@exercise
def best_rescaling() -> Iterator[Case]:
    yield Case((1.0, 4.0), 2.0, "Differentiate t·spline + weights/t², and mind the factor 2.")
    yield Case((54.0, 1.0), 1 / 3, "The answer is a cube root.")
