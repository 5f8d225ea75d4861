"""A fast first guess for the active-set method, from SciPy's non-negative least squares (NNLS).

Let the columns of E be signed atoms, and g = Eᵀy − λ/2. If u = NNLS([E; gᵀ], (0, …, 0, 1)), then
a = u/(1 − gᵀu) minimises ‖Ea − y‖² + λΣa over a ≥ 0. It loses its accuracy as λ nears 0.
"""

import numpy as np
from scipy.optimize import nnls

from ...inputs import Array


def triangular(matrix: Array) -> Array:
    """The R of its QR factorisation: fewer rows, with the same inner products between the columns."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def positive_weights(E: Array, y: Array, prices: Array | float) -> Array:
    """Minimise ‖Ea − y‖² + Σ prices·a over a ≥ 0."""
    size, lengths = np.linalg.norm(y), np.sqrt(np.einsum("mk,mk->k", E, E))
    lengths = np.maximum(lengths, 1e-30 * lengths.max())
    g = (y @ E - prices / 2) / (lengths * size)
    E = triangular(E) if len(E) > 2 * E.shape[1] else E
    u, _ = nnls(np.vstack([E / lengths, g]), np.eye(1, len(E) + 1, len(E))[0], maxiter=100 * len(g))
    return u * size / lengths / max(1 - g @ u, 1e-16)


def peaks(excess: Array, most: int) -> Array:
    """Where the highest local maxima above 1 are. Their neighbours in a spline dictionary would add little."""
    around = np.concatenate([[0], excess, [0]])
    found = np.flatnonzero((excess > np.maximum(around[2:], 1 + 1e-9)) & (excess >= around[:-2]))
    return found[np.argsort(-excess[found])[:most]]


def nnls_guess(A: Array, y: Array, prices: Array | float, start: Array | None = None) -> Array:
    """Weights that nearly minimise ‖Aa − y‖² + Σ prices·|a|, found on a growing set of columns."""
    count, first = A.shape[1], y @ A
    prices = np.maximum(prices, np.full(count, 1e-10 * np.abs(first).max()))
    if np.all(2 * np.abs(first) <= prices):
        return np.zeros(count)
    if A.size < 3000:  # small enough to offer every column with both signs
        weights = positive_weights(np.hstack([A, -A]), y, np.concatenate([prices, prices]))
        return weights[:count] - weights[count:]
    a = np.zeros(count) if start is None else start
    for _ in range(40):
        support = np.flatnonzero(a)
        correlation = 2 * ((y - A[:, support] @ a[support]) @ A)
        entering = peaks(np.abs(correlation) / prices * (a == 0), len(support) + 50)
        if not len(entering) and a is not start:
            break
        work = np.concatenate([support, entering])
        signs = np.sign(np.where(a != 0, a, correlation)[work])
        previous, a = a, np.bincount(work, signs * positive_weights(A[:, work] * signs, y, prices[work]), count)
        if previous is not start and np.array_equal(a != 0, previous != 0):
            break
    return a
