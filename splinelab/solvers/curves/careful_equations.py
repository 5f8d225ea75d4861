"""A careful way to solve the equations of a Newton step, which takes ten times as long as the quick way, or more.

The data cannot see some changes of c, such as a slow wave passed from one part of a hybrid to the other. Only the
springs resist them, and at a small λ that is lost in the rounding of G = AᵀA. So multiply no two matrices, and solve

    ⎡ 0   Aᵀ    Lᵀ  ⎤ ⎡  dc  ⎤   ⎡  force  ⎤
    ⎢ A   −I    0   ⎥ ⎢ A·dc ⎥ = ⎢    0    ⎥
    ⎣ L   0   −1/d  ⎦ ⎣  dp  ⎦   ⎣ stretch ⎦
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ...inputs import Array
from ..algebra.plane import Symmetric, as_symmetric
from ..interior.cones import Stiffness
from ..interior.equations import Change, Equations

LOPSIDED = 0.998  # |β|/α. Below it a spring is stiff in every direction, and above it 1/d is too large to multiply by


def careful_equations(A: sparse.csr_array, y: Array, L: sparse.csr_array, force_unit: float) -> Equations:
    """For the misfit ½‖Ac − y‖². A complex y stands for points of the plane."""
    At = A.T
    matrix = _WholeMatrix(A, L, force_unit, width=2 if np.iscomplexobj(y) else 1)
    return Equations(L=L, Lt=L.T, pull=lambda c: At @ (y - A @ c), gram=lambda dc: At @ (A @ dc), solve=matrix.solve)


class _WholeMatrix:
    def __init__(self, A: sparse.csr_array, L: sparse.csr_array, force_unit: float, width: int) -> None:
        """Pivoting compares entries, so measure A·dc and dp in `force_unit`, and give each row of L the size 1."""
        self._L = L
        self._samples = A.shape[0]
        largest = abs(L).max(axis=1).toarray()
        self._row_scale = 1 / np.where(largest > 0, largest, 1.0)
        self._force_unit = force_unit
        scaled = L * self._row_scale[:, None]
        identity = force_unit * sparse.eye_array(self._samples)
        without_d = sparse.block_array([[None, A.T, scaled.T], [A, -identity, None], [scaled, None, None]])
        self._width = width  # real numbers in each unknown
        self._without_d = sparse.kron(without_d, sparse.eye_array(self._width), format="csc")
        self._without_d.eliminate_zeros()
        self._factorised: Stiffness | None = None

    def solve(self, d: Stiffness, force: Array, stretch: Array) -> Change:
        if d is not self._factorised:
            self._factorise(d)
            self._factorised = d
        right = np.concatenate([force / self._force_unit, np.zeros(self._samples), self._row_scale * stretch])
        solution = self._refined_solution(right.view(float)).view(right.dtype)
        dc = solution[: len(force)]
        dp = self._force_unit * self._row_scale * solution[-len(stretch) :]
        if not isinstance(d, Symmetric):
            return Change(dc=dc, dp=dp, extension=dp / d)

        # A stiff spring extends by less than the rounding of L·dc, so take that from the last row instead.
        is_stiff = np.abs(d.beta) < LOPSIDED * d.alpha
        return Change(dc=dc, dp=dp, extension=np.where(is_stiff, d.inverse() * dp, self._L @ dc - stretch))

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
