"""A plausible mistake for each exercise, and words that its hint must contain."""

import numpy as np

WRONG = {
    "misfit": (lambda fitted, y: np.mean((fitted - y) ** 2), "do not average"),
    "total_bending": (lambda slopes: np.diff(slopes).sum(), "absolute values"),
    "first_straight": (lambda x, y, lams: max(lams), "a smaller one"),
    "ridge_gradient": (lambda X, y, w, lam: X.T @ (X @ w - y) / len(y) + lam * w, "2λw"),
    "soft_threshold": (lambda v, tau: np.maximum(np.abs(v) - tau, 0), "Keep the sign"),
    "lasso_lam_max": (lambda X, y: (X.T @ y).max() / len(y), "negative correlation"),
    "hinge_loss": (lambda scores, y: np.sum(1 - y * scores), "no credit"),
    "quadratic_features": (lambda x: np.array([x[0] ** 2, x[0] * x[1], x[1] ** 2]), "twice"),
    "kernel_ridge_weights": (lambda K, y, lam: np.linalg.solve(K + lam, y), "diagonal"),
    "linear_spline": (lambda x, c: np.interp(x, np.linspace(-1, 1, len(c)), c), "not u"),
    "bv2_norm": (lambda c: np.abs(np.diff(c, 2)).sum() * (len(c) - 1) / 2, "σ(0)"),
    "best_rescaling": (lambda spline, weights: (weights / spline) ** (1 / 3), "Differentiate"),
    "psnr_8bit": (lambda first, second: 10 * np.log10(255**2 / np.mean((first - second) ** 2)), "wraps round"),
    "output_centres": (lambda count, factor: np.arange(count * factor) / factor, "left edges"),
    "bias_and_variance": (lambda fits, truth: (np.mean((fits - truth) ** 2), fits.var(axis=0).mean()), "fits first"),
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
