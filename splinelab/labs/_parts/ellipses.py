"""The contours of a quadratic in the plane."""

import numpy as np

from ...inputs import Array


def ellipses(centre: Array, hessian: Array, radii: Array) -> Array:
    """The curves (w − centre)ᵀ·hessian·(w − centre) = r² for each radius r, as one line with gaps: (2, points)."""
    angles = np.append(np.linspace(0, 2 * np.pi, 160), np.nan)  # matplotlib lifts the pen at NaN
    root = np.linalg.cholesky(hessian)
    ellipse = np.linalg.solve(root.T, [np.cos(angles), np.sin(angles)])
    return centre[:, None] + np.hstack([radius * ellipse for radius in radii])
