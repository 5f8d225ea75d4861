"""Chapter 01."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed
from ._hints import ELEMENTWISE


@exercise
def ridge_gradient(rng: Generator) -> Case:
    M, D = count(rng, 4, 5), count(rng, 2, 3)
    X, y, w = signed(rng, M, D), signed(rng, M), signed(rng, D)
    lam = positive(rng)
    pull = (X @ w - y) @ X
    slips = {
        "The derivative of λ‖w‖² is 2λw.": pull / M + lam * w,
        "The data term is divided by 2M, so its gradient is divided by M.": pull + 2 * lam * w,
        "Differentiating the square cancels the 2 in 2M.": pull / (2 * M) + 2 * lam * w,
        "M is the number of rows of X.": pull / D + 2 * lam * w,
        "The residual here is Xw − y, not y − Xw.": -pull / M + 2 * lam * w,
    }
    return Case((X, y, w, lam), pull / M + 2 * lam * w, "Differentiate the two terms separately.", slips)


@exercise
def soft_threshold(rng: Generator) -> Case:
    v, tau = signed(rng, count(rng)), positive(rng) / 2 + 0.01
    shrunk = v - v.clip(-tau, tau)
    slips = {
        "Keep the sign.": np.abs(shrunk),
        "That is hard thresholding: the survivors must also move towards 0.": v * (np.abs(v) > tau),
        "Negative entries shrink too: compare their size with tau.": shrunk.clip(0),
        "Small entries must stop at 0, not cross it.": v - tau * np.sign(v),
        f"np.max takes the largest entry. {ELEMENTWISE}": np.sign(v) * (np.abs(v).max() - tau),
    }
    return Case((v, tau), shrunk, "Shrink the size by tau, but not past 0.", slips)


@exercise
def lasso_lam_max(rng: Generator) -> Case:
    M, D = count(rng, 4, 5), count(rng, 2, 3)
    X, y = signed(rng, M, D), signed(rng, M)
    pull = y @ X / M
    largest = np.linalg.norm(pull, np.inf)
    slips = {
        "A negative correlation counts too.": pull.max(),
        "Take the sizes first, then the largest: a negative correlation counts too.": abs(pull.max()),
        "The data term is divided by 2M, so the pull is divided by M.": M * largest,
        "M is the number of rows of X.": M * largest / D,
    }
    return Case((X, y), largest, "Put w = 0 into the optimality condition.", slips)
