"""What the solvers are given, and what they yield."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ...inputs import Array
from .cholesky import NormalMatrix
from .penalties import L1, Penalty

ROUNDING = 1e-13  # a gap below ROUNDING·‖y‖² cannot be told from 0 in float64


@dataclass(frozen=True)
class Iterate:
    c: Any  # an array, or from the primal-dual solver a tensor
    jumps: Any  # Lc, with exact zeros if the solver makes them
    dual: Array  # the multipliers p of the optimality condition 2Hᵀ(y − Hc) = Lᵀp
    objective: float
    bound: float  # no c has a smaller objective than this
    converged: bool
    iteration: int
    method: str
    residuals: tuple[float, float] | None = None  # ADMM's primal and dual residual, relative
    restart: Any = field(default=None, repr=False)  # what the solver needs to carry on from here


def norm(v: Any) -> float:
    return float(v @ v) ** 0.5


def within(objective: float, bound: float, tol: float, y: Array) -> bool:
    """Is the objective provably within `tol` of the optimum, up to rounding?"""
    return bool(objective - bound <= tol * bound + ROUNDING * (y @ y))


@dataclass(frozen=True)
class Objective:
    """‖Hc − y‖² + λ·penalty(Lc), for sparse H and L whose null spaces meet only in 0."""

    H: sparse.csr_array
    y: Array
    L: sparse.csr_array
    penalty: Penalty = field(default_factory=L1)

    def __post_init__(self) -> None:
        """Take any dense or sparse matrices."""
        H, L = (sparse.csr_array(matrix, dtype=float) for matrix in (self.H, self.L))
        vars(self).update(H=H, y=np.asarray(self.y, float), L=L)
        if H.shape[0] != len(self.y) or H.shape[1] != L.shape[1]:
            shapes = f"H {H.shape}, y {self.y.shape} and L {L.shape}"
            raise ValueError(f"H must have a row for each entry of y, and as many columns as L; got {shapes}")

    def __getstate__(self) -> dict[str, Any]:
        """A Cholesky factor cannot be copied or pickled, but is easily made again."""
        return {name: value for name, value in vars(self).items() if name != "normal"}

    @cached_property
    def Ht(self) -> sparse.csr_array:
        return self.H.T.tocsr()

    @cached_property
    def Lt(self) -> sparse.csr_array:
        return self.L.T.tocsr()

    @cached_property
    def normal(self) -> NormalMatrix:
        return NormalMatrix(2 * (self.Ht @ self.H), self.L)

    def __call__(self, c: Array, lam: float) -> float:
        return float(np.sum((self.H @ c - self.y) ** 2) + lam * self.penalty.value(self.L @ c))

    def require_l1(self, solver: str) -> None:
        if not isinstance(self.penalty, L1):
            raise ValueError(f"penalty must be L1 for {solver}, got {type(self.penalty).__name__}; use admm")

    def bound(self, c: Array, p: Array, lam: float) -> float:
        """A lower bound on the optimum, by weak duality.

        Any q and p with Hᵀq = Lᵀp and dual_norm(p) ≤ λ prove that it is at least qᵀy − ‖q‖²/4. We take
        q = 2(y − Hc), shrink both until p is feasible, and charge ‖c‖ for each unit by which the equality fails.
        """
        q = 2 * (self.y - self.H @ c)
        shrink = lam / max(self.penalty.dual_norm(p), lam, np.finfo(float).tiny)
        failure = norm(self.Ht @ q - self.Lt @ p) * max(norm(c), 1.0)
        return max(float(shrink * (q @ self.y - failure) - shrink**2 * (q @ q) / 4), 0.0)

    @cached_property
    def _flat(self) -> tuple[Array, Array]:
        """The best c in ker L, and the forces that hold it there, from very stiff springs on the rows of L."""
        stiff = np.full(self.L.shape[0], 1e6 * len(self.y))
        c = self.normal.solve(stiff, 2 * (self.Ht @ self.y))
        return c, stiff * (self.L @ c)

    @property
    def flat_dual(self) -> Array:
        """A p which proves that the best c in ker L is optimal for every λ ≥ dual_norm(p)."""
        return self._flat[1]

    def zero_is_optimal(self, lam: float, tol: float) -> bool:
        """That needs a large λ, and a y from which the best fit in ker L has been taken out."""
        c, p = self._flat
        return lam >= self.penalty.dual_norm(p) and norm(self.H @ c) ** 2 <= tol * (self.y @ self.y)
