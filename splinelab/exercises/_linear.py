"""Chapter 01."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def ridge_gradient() -> Iterator[Case]:
    X, y, w = np.array([[1.0, 0], [1, 2]]), np.array([1.0, 1]), np.array([2.0, 1])
    slips = {
        "The derivative of λ‖w‖² is 2λw.": [3.0, 3.5],
        "The data term is divided by 2M, so its gradient is divided by M.": [6.0, 7.0],
    }
    yield Case((X, y, w, 0.5), [4.0, 4.0], "Differentiate the two terms separately.", slips)
    yield Case((np.ones((3, 1)), np.zeros(3), np.ones(1), 0.0), [1.0], "M is the number of rows of X.")


@exercise
def soft_threshold() -> Iterator[Case]:
    slips = {
        "Keep the sign.": [1.5, 0, 0.5],
        "That is hard thresholding: the survivors must also move towards 0.": [-2.0, 0, 1],
    }
    yield Case((np.array([-2, 0.3, 1]), 0.5), [-1.5, 0, 0.5], "Shrink the size by tau, but not past 0.", slips)
    yield Case((np.array([-1.0, 3]), 2.0), [0.0, 1], "Use tau, not a fixed number.")


@exercise
def lasso_lam_max() -> Iterator[Case]:
    X, y = np.array([[1.0, -3], [0, -1]]), np.array([2.0, 2])
    slips = {"A negative correlation counts too.": 1.0, "The data term is divided by 2M.": 8.0}
    yield Case((X, y), 4.0, "Put w = 0 into the optimality condition.", slips)
    yield Case((np.ones((4, 1)), np.full(4, 3.0)), 3.0, "M is the number of rows of X.")
