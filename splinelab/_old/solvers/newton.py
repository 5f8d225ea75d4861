"""Newton's method for min Σ weights·ln(1 + exp(−Aw)) + ½Σ ridge·w², where A has independent columns."""

from collections.abc import Iterator

import numpy as np
from scipy.special import entr, expit, log_expit

from ...inputs import Array
from .dense import positive_solver
from .objective import Iterate

MAX_STEPS = 200
SHORTEST_STEP = 1e-8


def _bound(A: Array, weights: Array, ridge: Array, dual: Array, w: Array) -> float:
    """The dual's value, for probabilities `dual` with Aᵀ(weights·dual) = ridge·w. Rounding in that is charged."""
    probabilities = dual.clip(0, 1)
    if np.abs(dual - probabilities).max() > 1e-12:
        return 0.0
    entropy = entr(probabilities) - (1 - probabilities) * np.log1p(-probabilities.clip(max=1 - 1e-16))
    failure = np.abs((weights * probabilities) @ A - ridge * w) @ np.abs(w)
    return max(float(weights @ entropy - ridge @ w**2 / 2 - failure), 0.0)


def logistic_newton(A: Array, weights: Array, ridge: Array, tol: float, start: Array | None) -> Iterator[Iterate]:
    def cost(w: Array) -> float:
        return float(ridge @ w**2 / 2 - weights @ log_expit(A @ w))

    w = np.zeros(A.shape[1]) if start is None else start
    value = cost(w)
    for count in range(1, MAX_STEPS + 1):
        wrong = expit(-A @ w)  # the probability given to the other label
        curvature = wrong * (1 - wrong)
        downhill = (weights * wrong) @ A - ridge * w
        step = positive_solver((A.T * (weights * curvature)) @ A, ridge)(downhill) if len(w) else w

        dual = wrong - curvature * (A @ step)  # what Newton predicts for the probabilities is feasible in the dual
        bound = _bound(A, weights, ridge, dual, w + step)
        converged = value - bound <= tol * bound  # before the step, which then makes w accurate too

        length = 1.0
        while (lower := cost(w + length * step)) > value and length > SHORTEST_STEP:
            length /= 2
        w = w + length * step
        value = lower
        yield Iterate(w, w, dual, value, bound, converged, count, "Newton")
        if converged:
            return
