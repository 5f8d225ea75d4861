"""Exact solutions of min ‖Aa − y‖² + λ‖a‖₁ for a dense dictionary A, with exact zeros.

At the optimum every column has |2·A_jᵀ(y − Aa)| ≤ λ, with equality where a_j ≠ 0. We keep a set of independent
columns that meet the equality, let in the one that breaks the inequality most, and drop any whose weight
passes through 0. So there are never more atoms than A has rank: the solution is a vertex.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack, qr_delete, qr_insert

from ...inputs import Array
from .nnls import nnls_guess
from .objective import Iterate, norm, within

EPS, TINY = np.finfo(float).eps, 1e-200


def _dual_bound(y: Array, residual: Array, correlation: Array, lam: float) -> float:
    """A lower bound on the optimum, from the residual shrunk until no column correlates with it above λ."""
    shrink = lam / max(np.abs(correlation).max(), lam, TINY)
    return max(float(2 * shrink * (residual @ y) - shrink**2 * (residual @ residual)), 0.0)


class _Atoms:
    """The active columns, signed so that their weights are positive, with their QR factorisation."""

    def __init__(self, A: Array, a: Array) -> None:
        self.A, self.index = A, np.flatnonzero(a)[: len(A)]
        self.a, self.signs = np.zeros(len(a)), np.sign(a)
        self.a[self.index] = a[self.index]
        self.Q, self.R = np.linalg.qr(A[:, self.index] * self.signs[self.index])
        for position in np.flatnonzero(np.abs(self.R.diagonal()) <= 1e-13 * np.abs(self.R).max(0, initial=0))[::-1]:
            self.drop(position)

    def solve(self, b: Array, transposed: bool = False) -> Array:
        return lapack.dtrtrs(self.R, b, trans=transposed)[0] if len(b) else b

    def orthogonal_part(self, v: Array) -> Array:
        for _ in range(2):  # the second pass removes the rounding errors of the first
            v = v - self.Q @ (v @ self.Q)
        return v

    def drop(self, position: int) -> None:
        self.a[self.index[position]] = 0
        self.index = np.delete(self.index, position)
        Q, R = qr_delete(self.Q, self.R, position, which="col", check_finite=False)
        self.Q, self.R = Q[:, : len(self.index)], R[: len(self.index)]

    def move(self, direction: Array, limit: float) -> float:
        """Move the weights by up to limit·direction. One that reaches 0 stops the move and is dropped."""
        weights = np.abs(self.a[self.index])
        room = np.divide(weights, -direction, out=np.full(len(weights), np.inf), where=direction < 0)
        length = min(limit, room.min(initial=np.inf))
        if length < np.inf:
            self.a[self.index] = self.signs[self.index] * (weights + length * direction)
        if length < limit:
            self.drop(int(room.argmin()))
        return length

    def add(self, j: int, sign: float) -> None:
        column, self.signs[j] = sign * self.A[:, j], sign
        while norm(self.orthogonal_part(column)) <= 1e-13 * norm(column):
            traded = self.move(-self.solve(column @ self.Q), np.inf)  # same measurements, lower price
            if traded == np.inf:
                return
            self.a[j] += sign * traded
        if len(self.index):
            self.Q, self.R = qr_insert(self.Q, self.R, column, len(self.index), "col", check_finite=False)
        else:
            self.Q, self.R = np.linalg.qr(column[:, None])
        self.index = np.append(self.index, j)

    def settle(self, y: Array, prices: Array) -> Array:
        """Minimise over the active weights. Returns the part of the residual that the penalty causes."""
        while True:
            bias = self.solve(prices[self.index] / 2, transposed=True)
            if self.move(self.solve(y @ self.Q - bias) - np.abs(self.a[self.index]), 1) == 1:
                return self.Q @ bias


def active_set(
    A: Array, y: Array, lam: float, guess: Array, tol: float = 1e-6, tilt: Array | float = 0.0
) -> Iterator[Iterate]:
    """Start from the weights `guess`. Among ties, prefer the columns with the smallest `tilt`, a tiny surcharge.

    λ = 0 gives the least-squares fit with the smallest ‖a‖₁: λ is lowered until it no longer shows.
    """
    lengths, size = np.sqrt(np.einsum("mk,mk->k", A, A)), norm(y)
    noise = lengths * (100 * EPS if lam else 1e-11)  # at λ = 0 this sets the numerical rank
    level, atoms, seen = max(lam, 1e-12 * size * lengths.max(), TINY), _Atoms(A, guess), set()
    for count in range(1, 50 * min(A.shape) + 100):
        prices = level * (np.ones(A.shape[1]) + tilt)
        bias, misfit = atoms.settle(y, prices), atoms.orthogonal_part(y)
        # Rounding noise in the misfit would swamp a tiny λ, so the two parts are correlated apart.
        misfit *= misfit @ misfit > (100 * EPS * size) ** 2
        from_misfit, from_bias = 2 * (np.array([misfit, bias]) @ A)
        from_misfit *= np.abs(from_misfit) > noise * norm(misfit)
        correlation = from_bias + from_misfit
        correlation[atoms.index] = atoms.signs[atoms.index] * prices[atoms.index]
        excess = np.abs(correlation) - prices * (1 + 1e-12)
        worst, support = int(excess.argmax()), hash((level, np.sign(atoms.a).tobytes()))
        solved = bool(excess[worst] <= 0) or support in seen  # only rounding can bring a support back
        seen.add(support)
        invisible = lam < 1e-12 * level and not from_misfit.any() and norm(bias) <= 1e-10 * size
        finished = solved and (level <= max(lam, TINY) or invisible)

        a = atoms.a * (np.abs(atoms.a) * lengths > 1e-11 * size)
        value = float(np.sum((A[:, atoms.index] @ a[atoms.index] - y) ** 2) + lam * np.abs(a).sum())
        bound = (
            _dual_bound(y, misfit + bias, correlation, lam) if from_misfit.any() or lam == level else norm(misfit) ** 2
        )
        yield Iterate(a, a, correlation, value, bound, finished and within(value, bound, tol, y), count, "active set")
        if finished:
            return
        if solved:
            level = max(level / 100, lam, TINY)
        else:
            atoms.add(worst, np.sign(correlation[worst]))


def lasso_steps(
    A: Array, y: Array, lam: float, tol: float, start: Array | None = None, tilt: Array | float = 0.0
) -> Iterator[Iterate]:
    """`active_set`, from the guess that NNLS makes of it."""
    return active_set(A, y, lam, nnls_guess(A, y, lam * (1 + tilt), start), tol, tilt)
