"""A fast first guess for the active-set method, from SciPy's non-negative least squares (NNLS).

Let the columns of E be signed atoms, and g = Eᵀb − prices/2. If u = NNLS([E; gᵀ], (0, …, 0, 1)), then
a = u/(1 − gᵀu) minimises ‖Ea − b‖² + Σ prices·a over a ≥ 0. It loses its accuracy as the prices near 0.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from ..inputs import Array
from .algebra.dense import triangular
from .unpenalised import column_lengths

LOWEST_PRICE = 1e-10  # of the largest correlation. Below it the guess is noise
SMALL = 3000  # entries of A. Up to here it is quickest to offer every column at once
NEW_COLUMNS = 50  # each round may double the support, and add this many more
MAX_ROUNDS = 40
MANY = 200  # columns in use. From here on, it pays not to let NNLS find each of them again
FULL = 0.7  # of the rows. With more columns than this, too many of them leave for that to pay


def positive_weights(E: Array, b: Array, prices: Array | float, in_use: int = 0) -> Array:
    """Minimise ‖Ea − b‖² + Σ prices·a over a ≥ 0. NNLS sees b and each column with length 1.

    The first `in_use` columns are independent, and most of them are expected to keep a weight.
    """
    size = np.linalg.norm(b)
    lengths = column_lengths(E)
    lengths = np.maximum(lengths, 1e-30 * lengths.max())
    g = (b @ E - prices / 2) / (lengths * size)
    most_stay = in_use >= MANY and E.shape[1] < FULL * len(E)
    if not most_stay and len(E) > 2 * E.shape[1]:
        E = triangular(E)
    last_row = np.append(np.zeros(len(E)), 1)
    M = np.vstack([E / lengths, g])
    u = _nnls_with_free_columns(M, last_row, in_use) if most_stay else _nnls(M, last_row)
    return u * size / lengths / max(1 - g @ u, np.finfo(float).eps)


def _nnls(M: Array, target: Array) -> Array:
    return nnls(M, target, maxiter=100 * M.shape[1])[0] if M.size else np.zeros(M.shape[1])


def _nnls_with_free_columns(M: Array, target: Array, free: int) -> Array:
    """The same minimum, sooner. The first columns go without their bound, and those that turn negative get it back.

    In a triangular system, free weights fit their own rows exactly, which leaves a small NNLS in the corner.
    """
    order = np.arange(M.shape[1])
    R = triangular(np.column_stack([M, target]))
    while True:
        bounded = _nnls(R[free:, free:-1], R[free:, -1])
        u = solve_triangular(R[:free, :free], R[:free, -1] - R[:free, free:-1] @ bounded)
        if np.all(u >= 0):
            return np.append(u, bounded)[order.argsort()]
        moved = np.concatenate([np.flatnonzero(u >= 0), np.flatnonzero(u < 0), np.arange(free, len(order))])
        order = order[moved]
        R = triangular(R[:, np.append(moved, -1)])
        free = int(np.sum(u >= 0))


def peaks(excess: Array, most: int) -> Array:
    """Where the highest local maxima above 1 are. Their neighbours in a spline dictionary would add little."""
    padded = np.concatenate([[0], excess, [0]])
    found = np.flatnonzero((excess > 1 + 1e-9) & (excess > padded[2:]) & (excess >= padded[:-2]))
    return found[np.argsort(-excess[found])[:most]]


def nnls_guess(A: Array, b: Array, prices: Array, start: Array | None) -> Array:
    """Weights that nearly minimise ‖Aa − b‖² + Σ prices·|a|, found on a growing set of columns."""
    count = A.shape[1]
    first = np.abs(b @ A)
    prices = np.maximum(prices, LOWEST_PRICE * first.max())
    if np.all(2 * first <= prices):
        return np.zeros(count)
    if A.size < SMALL:
        weights = positive_weights(np.hstack([A, -A]), b, np.concatenate([prices, prices]))
        return weights[:count] - weights[count:]

    a = np.zeros(count) if start is None else start
    for rounds in range(MAX_ROUNDS):
        support = np.flatnonzero(a)
        correlation = 2 * ((b - A[:, support] @ a[support]) @ A)
        entering = peaks(np.where(a == 0, np.abs(correlation) / prices, 0), len(support) + NEW_COLUMNS)
        if rounds and not len(entering):
            break
        columns = np.concatenate([support, entering])
        signs = np.sign(np.concatenate([a[support], correlation[entering]]))
        a = np.zeros(count)
        if len(columns):
            a[columns] = signs * positive_weights(A[:, columns] * signs, b, prices[columns], len(support))
        if rounds and np.array_equal(np.flatnonzero(a), support):
            break
    return a
