"""A plausible mistake for each exercise, and words that its hint must contain."""

import numpy as np

WRONG = {
    "misfit": (lambda fitted, y: np.mean((fitted - y) ** 2), "do not average"),
    "total_bending": (lambda slopes: np.diff(slopes).sum(), "absolute values"),
    "first_straight": (lambda x, y, lams: max(lams), "a smaller one"),
    "ridge_gradient": (lambda X, y, w, lam: X.T @ (X @ w - y) / len(y) + lam * w, "2λw"),
    "soft_threshold": (lambda v, tau: np.maximum(np.abs(v) - tau, 0), "Keep the sign"),
    "lasso_lam_max": (lambda X, y: (X.T @ y).max() / len(y), "negative correlation"),
    "hat": (lambda x: np.maximum(x + 1, 0) - 2 * np.maximum(x, 0), "third ReLU"),
    "tv2": (lambda c, h: np.abs(np.diff(c, 2)).sum() / h**2, "once, not twice"),
    "merge_knots": (lambda t1, a1, t2, a2: ((t1 + t2) / 2, a1 + a2), "weight the average"),
    "nuclear_norm": (lambda a, b, c: abs(a + c), "saddle"),
    "barycentric": (lambda corners, p: np.linalg.lstsq(corners.T, p)[0], "add up to 1"),
    "pyramid_htv": (lambda height, radius: 4 * np.sqrt(3) * height, "half of it"),
    "flat_limit": (lambda points, values: np.full(len(values), values.mean()), "Slopes are free"),
    "rescaled_lam": (lambda lam, stretch, lift: lam * lift**2, "HTV grows too"),
    "pinned_down": (lambda H, L, z: np.linalg.matrix_rank(np.vstack([H, L])) == len(z), "only the flat rows"),
}
