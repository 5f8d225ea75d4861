"""The linear equations of one Newton step in sum_of_lengths.py, and two ways to solve them. With r = y − Ac,

    Lᵀ(p + dp) = Aᵀ(r − A·dc),      dp = D·(L·dc + stretch).

Think of each jump as a spring, and of p as its force. The stiffness D is a 2 × 2 block, or a number if p is real:

    D = (I − ppᵀ/(s + |p|²))/t,      D⁻¹ = t·(I + ppᵀ/s).

As t falls to 0 the spring becomes rigid. As s falls to 0 the jump can grow freely, but still resists being turned.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ...inputs import Array
from .block_matrix import BlockMatrix

STIFF_SLACK = 1e-3  # with a larger s there is no knot, and with a smaller one D⁻¹ is too large to multiply by


class Change(NamedTuple):
    dc: Array
    djumps: Array  # L·dc
    dp: Array
    residual: Array  # after the step


class NewtonEquations(ABC):
    """They hold A, y and L. A complex y stands for points of the plane."""

    def __init__(self, residual_at_zero: Array, L: sparse.csr_array) -> None:
        self.residual_at_zero = residual_at_zero
        self.dtype = residual_at_zero.dtype
        self.width = 2 if np.iscomplexobj(residual_at_zero) else 1  # real numbers in each entry
        self.L = self._converted(L)
        self.Lt = self.L.T

    @abstractmethod
    def factorise(self, t: Array, p: Array, s: Array) -> None:
        """Prepare to solve with the D that these give."""

    @abstractmethod
    def solve(self, residual: Array, p: Array, stretch: Array) -> Change:
        """`residual` is `residual_at_zero`, or comes from an earlier Change."""

    def _converted(self, matrix: sparse.csr_array) -> sparse.csr_array:
        """SciPy would otherwise convert a real matrix at every product with a complex vector."""
        return matrix if matrix.dtype == self.dtype else sparse.csr_array(matrix, dtype=self.dtype, copy=True)


class NormalEquations(NewtonEquations):
    """The quick way. Eliminate dp, and solve (G + LᵀDL)·dc = Aᵀr − Lᵀ(p + D·stretch), where G = AᵀA.

    Their residual is Aᵀr in place of r, so a step costs the same however many samples there are.
    """

    def __init__(self, G: sparse.csr_array, Aty: Array, L: sparse.csr_array, banded_order: Array) -> None:
        super().__init__(Aty, L)
        self._G = self._converted(G)
        self._matrix = BlockMatrix(G, L, self.width, banded_order)

    def factorise(self, t: Array, p: Array, s: Array) -> None:
        divisor = t * (1 - s)  # 1 − s = s + |p|²
        if self.width == 1:
            self._alpha = s / divisor
            self._matrix.factorise(self._alpha)
            return
        mixed = -p.real * p.imag
        self._matrix.factorise(np.array([[s + p.imag**2, mixed], [mixed, s + p.real**2]]) / divisor)
        self._alpha = 0.5 / divisor
        self._beta = -self._alpha * p**2

    def solve(self, residual: Array, p: Array, stretch: Array) -> Change:
        dc = self._matrix.solve(residual - self.Lt @ (p + self._times_D(stretch)))
        djumps = self.L @ dc
        return Change(dc=dc, djumps=djumps, dp=self._times_D(djumps + stretch), residual=residual - self._G @ dc)

    def _times_D(self, u: Array) -> Array:
        """In complex numbers, a symmetric 2 × 2 matrix maps u to α·u + β·ū."""
        return self._alpha * u if self.width == 1 else self._alpha * u + self._beta * u.conj()


class AugmentedEquations(NewtonEquations):
    """The careful way, which takes ten times as long or more.

    The data cannot see some changes of c, such as a slow wave passed from one part of a hybrid to the other. Only
    LᵀDL resists them, and at a small λ that is lost in the rounding of G. So multiply no two matrices, and solve

        ⎡ 0   Aᵀ    Lᵀ  ⎤ ⎡   dc   ⎤   ⎡   −Lᵀp   ⎤
        ⎢ A   −I    0   ⎥ ⎢ −new r ⎥ = ⎢    r     ⎥
        ⎣ L   0   −D⁻¹  ⎦ ⎣   dp   ⎦   ⎣ −stretch ⎦
    """

    def __init__(self, A: sparse.csr_array, y: Array, L: sparse.csr_array, force_unit: float) -> None:
        """Pivoting compares entries, so measure r and p in `force_unit`, and give each row of L the size 1."""
        super().__init__(y, L)
        largest = abs(L).max(axis=1).toarray()
        self._row_scale = 1 / np.where(largest > 0, largest, 1.0)
        self._force_unit = force_unit
        L = L * self._row_scale[:, None]
        identity = force_unit * sparse.eye_array(len(y))
        without_D = sparse.block_array([[None, A.T, L.T], [A, -identity, None], [L, None, None]])
        self._without_D = sparse.kron(without_D, sparse.eye_array(self.width), format="csc")
        self._without_D.eliminate_zeros()

    def factorise(self, t: Array, p: Array, s: Array) -> None:
        self._is_stiff = s > STIFF_SLACK
        vectors = p.view(float).reshape(-1, self.width)
        blocks = np.eye(self.width) + np.einsum("ka,kb,k->kab", vectors, vectors, 1 / s)
        self._inverse_D = t[:, None, None] * blocks
        blocks = (self._force_unit * self._row_scale**2)[:, None, None] * self._inverse_D
        scaled = sparse.bsr_array((blocks, np.arange(len(t)), np.arange(len(t) + 1)))
        before = self._without_D.shape[0] - scaled.shape[0]
        corner = sparse.block_diag([sparse.csc_array((before, before)), scaled], format="csc")
        self._matrix = self._without_D - corner
        try:
            self._factors = splu(self._matrix)
        except RuntimeError:
            raise ArithmeticError("the augmented matrix is singular") from None

    def solve(self, residual: Array, p: Array, stretch: Array) -> Change:
        right = np.concatenate([-(self.Lt @ p) / self._force_unit, residual, -self._row_scale * stretch])
        solution = self._refined_solution(right.view(float)).view(self.dtype)
        dc, minus_r, dp = np.split(solution, [len(p), len(p) + len(residual)])
        dp *= self._force_unit * self._row_scale

        # The jump of a stiff spring is smaller than the rounding of L·dc, so take it from the last row instead.
        extension = self._inverse_D @ dp.view(float).reshape(-1, self.width, 1)
        djumps = np.where(self._is_stiff, extension.ravel().view(self.dtype) - stretch, self.L @ dc)
        return Change(dc=dc, djumps=djumps, dp=dp, residual=-self._force_unit * minus_r)

    def _refined_solution(self, right: Array) -> Array:
        """The unknowns differ greatly in size. Solving again for what is left gives the small ones their digits."""
        solution = self._factors.solve(right)
        return solution + self._factors.solve(right - self._matrix @ solution)
