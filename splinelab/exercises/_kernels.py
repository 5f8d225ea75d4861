"""Chapter 02."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def hinge_loss() -> Iterator[Case]:
    slips = {"A sample beyond the margin earns no credit: clip at 0.": 1.5}
    yield Case((np.array([3, 0.5, 2]), np.array([1, 1, -1])), 3.5, "The margin is the label times the score.", slips)


@exercise
def quadratic_features() -> Iterator[Case]:
    slips = {"The mixed term appears twice in the square: share the 2 between the two points.": [1.0, 2, 4]}
    yield Case((np.array([1.0, 2]),), [1, 2 * np.sqrt(2), 4], "Multiply out (x₁z₁ + x₂z₂)².", slips)
    yield Case((np.array([-3.0, 1]),), [9, -3 * np.sqrt(2), 1], "Keep the order x₁², mixed, x₂².")


@exercise
def kernel_ridge_weights() -> Iterator[Case]:
    K, y = np.array([[2.0, 1], [1, 2]]), np.array([4.0, 0])
    slips = {"λ goes on the diagonal only.": [2.4, -1.6]}
    yield Case((K, y, 1.0), [1.5, -0.5], "Set the gradient of ‖Kα − y‖² + λ·αᵀKα to zero.", slips)
