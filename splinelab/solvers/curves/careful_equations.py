"""A careful way to solve the equations of a Newton step, which takes ten times as long as the quick way, or more.

The data cannot see some changes of c, such as a slow wave passed from one part of a hybrid to the other. Only the
springs resist them, and at a small λ that is lost in the rounding of G = AᵀA. So multiply no two matrices, and solve

    ⎡ 0   Aᵀ    Lᵀ  ⎤ ⎡     dc     ⎤   ⎡  force  ⎤
    ⎢ A   −I    0   ⎥ ⎢  A·dc − r  ⎥ = ⎢    r    ⎥
    ⎣ L   0   −1/d  ⎦ ⎣     dp     ⎦   ⎣ stretch ⎦

The samples' pull can be part of the force, with r = 0. Or it can be left out, with r = y − Ac: the middle unknown then
gives the new residual, to more digits than c has.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ...inputs import Array
from ..algebra.plane import Symmetric, as_symmetric
from ..interior.cones import Stiffness
from ..interior.equations import Change, Equations
from ..interior.newton import Point

LOPSIDED = 0.998  # |β|/α. Below it a spring is stiff in every direction, and above it 1/d is too large to multiply by


@dataclass(frozen=True, kw_only=True, eq=False)
class CarefulEquations(Equations):
    balanced: Callable[[Point], tuple[Array, Array]]  # y − Ac and p, after a step that makes the two balance


def careful_equations(A: sparse.csr_array, y: Array, L: sparse.csr_array, force_unit: float) -> CarefulEquations:
    """For the misfit ½‖Ac − y‖². A complex y stands for points of the plane."""
    At = A.T
    matrix = _WholeMatrix(A, L, force_unit, width=2 if np.iscomplexobj(y) else 1)

    def solve(d: Stiffness, force: Array, stretch: Array) -> Change:
        dc, _, dp = matrix.solve(d, force, np.zeros_like(y), stretch)
        if not isinstance(d, Symmetric):
            return Change(dc=dc, dp=dp, extension=dp / d)
        # A stiff spring extends by less than the rounding of L·dc, so take that from the last row instead.
        is_stiff = np.abs(d.beta) < LOPSIDED * d.alpha
        return Change(dc=dc, dp=dp, extension=np.where(is_stiff, d.inverse() * dp, L @ dc - stretch))

    def balanced(point: Point) -> tuple[Array, Array]:
        _, minus_r, dp = matrix.solve(point.d, -(L.T @ point.p), y - A @ point.c, np.zeros_like(point.p))
        return -minus_r, point.p + dp

    return CarefulEquations(
        L=L, Lt=L.T, pull=lambda c: At @ (y - A @ c), gram=lambda dc: At @ (A @ dc), solve=solve, balanced=balanced
    )


class _WholeMatrix:
    def __init__(self, A: sparse.csr_array, L: sparse.csr_array, force_unit: float, width: int) -> None:
        """Pivoting compares entries, so measure A·dc and dp in `force_unit`, and give each row of L the size 1."""
        largest = abs(L).max(axis=1).toarray()
        self._row_scale = 1 / np.where(largest > 0, largest, 1.0)
        self._force_unit = force_unit
        scaled = L * self._row_scale[:, None]
        identity = force_unit * sparse.eye_array(A.shape[0])
        without_d = sparse.block_array([[None, A.T, scaled.T], [A, -identity, None], [scaled, None, None]])
        self._width = width  # real numbers in each unknown
        self._without_d = sparse.kron(without_d, sparse.eye_array(self._width), format="csc")
        self._without_d.eliminate_zeros()
        self._factorised: Stiffness | None = None

    def solve(self, d: Stiffness, force: Array, r: Array, stretch: Array) -> tuple[Array, Array, Array]:
        """The three unknowns."""
        if d is not self._factorised:
            self._factorise(d)
            self._factorised = d
        right = np.concatenate([force / self._force_unit, r, self._row_scale * stretch])
        solution = self._refined_solution(right.view(float)).view(right.dtype)
        dc, middle, dp = np.split(solution, [len(force), len(force) + len(r)])
        return dc, self._force_unit * middle, self._force_unit * self._row_scale * dp

    def _factorise(self, d: Stiffness) -> None:
        first, second, mixed = as_symmetric(d).inverse().entries
        blocks = self._force_unit * self._row_scale**2 * np.array([[first, mixed], [mixed, second]])
        rows = np.arange(len(first) + 1)
        springs = sparse.bsr_array((blocks[: self._width, : self._width].T, rows[:-1], rows))
        before = self._without_d.shape[0] - springs.shape[0]
        self._matrix = self._without_d - sparse.block_diag([sparse.csc_array((before, before)), springs], format="csc")
        try:
            self._factors = splu(self._matrix)
        except RuntimeError:
            raise ArithmeticError("the augmented matrix is singular") from None

    def _refined_solution(self, right: Array) -> Array:
        """The unknowns differ greatly in size. Solving again for what is left gives the small ones their digits."""
        solution = self._factors.solve(right)
        return solution + self._factors.solve(right - self._matrix @ solution)
