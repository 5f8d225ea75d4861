"""Ridge regression in closed form: the w that minimises ‖Aw − b‖² + λ‖w‖² solves (AᵀA + λI)w = Aᵀb."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .base import Solver
from .dense import positive_solver, row_space
from .iterate import Iterate
from .objective import Objective, norm
from .penalties import SquaredNorm
from .unpenalised import column_lengths

WELL_CONDITIONED = 1e-8  # with λ above this fraction of ‖A‖², the normal equations keep eight digits


@dataclass(frozen=True)
class Ridge(Solver):
    """For a squared penalty whose atoms are known. λ = 0 gives the shortest least-squares solution."""

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("the closed form", SquaredNorm)
        assert isinstance(objective.penalty, SquaredNorm)
        A, b = objective.dictionary
        lam = lam * objective.penalty.factor
        regular = lam > WELL_CONDITIONED * objective.remember("dictionary size", lambda: norm(A)) ** 2
        if regular:
            w = _by_normal_equations(A, b, lam)
            residual = b - A @ w
            dual = 2 * (residual @ A)
        else:
            w, residual = _by_least_squares(A, b, lam)
            dual = 2 * lam * w
        c = objective.from_dictionary(w)
        yield Iterate(method="closed form", c=c, jumps=w, dual=dual, pull=objective.pull_of(residual), balanced=regular)


def _by_normal_equations(A: Array, b: Array, lam: float) -> Array:
    """In the smaller of A's two dimensions."""
    if len(A) >= A.shape[1]:
        return positive_solver(A.T @ A, lam)(b @ A)
    return positive_solver(A @ A.T, lam)(b) @ A


def _by_least_squares(A: Array, b: Array, lam: float) -> tuple[Array, Array]:
    """Fit [b; 0] by [A; √λ·I], which squares nothing. Returns w and the residual."""
    basis = row_space(A)
    reduced = A if basis is None else A @ basis
    stacked = np.vstack([reduced, np.sqrt(lam) * np.eye(reduced.shape[1])])
    lengths = column_lengths(stacked)
    Q, R = np.linalg.qr(stacked / lengths)
    residual = np.pad(b, (0, reduced.shape[1]))
    w = np.linalg.solve(R, residual @ Q) / lengths
    for _ in range(2):  # the second pass removes the rounding errors of the first
        residual = residual - Q @ (residual @ Q)
    return w if basis is None else basis @ w, residual[: len(b)]
