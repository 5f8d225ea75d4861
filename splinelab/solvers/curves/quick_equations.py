"""The quick way to solve the equations of a Newton step: the normal equations, for the misfit ½cᵀGc − bᵀc.

A step then costs the same however many samples there are.
"""

import numpy as np
from scipy import sparse

from ...inputs import Array
from ..algebra.cholesky import NormalMatrix
from ..algebra.plane import PlaneMatrix, Symmetric
from ..interior.cones import Stiffness
from ..interior.equations import Change, Equations, by_normal_equations

RIGID = 1e13  # times the stiffness of the data. Any stiffer, and rounding would leave G fewer than three digits


def quick_equations(G: sparse.csr_array, b: Array, L: sparse.csr_array, sweep: Array) -> Equations:
    """A complex b stands for points of the plane. `sweep` lists the unknowns so that the matrix is banded."""
    matrix = PlaneMatrix(G, L, sweep) if np.iscomplexobj(b) else NormalMatrix(G, L, sweep)
    row_sizes = np.maximum.reduceat(np.abs(L.data), L.indptr[:-1])
    ease = row_sizes**2 / (RIGID * G.diagonal().mean())
    if np.iscomplexobj(b):  # SciPy would otherwise convert these at every product
        G = _as_complex(G)
        L = _as_complex(L)
    springs = _SoftenedSprings(matrix, L, ease)
    return Equations(L=L, Lt=springs.Lt, pull=lambda c: b - G @ c, gram=lambda dc: G @ dc, solve=springs.solve)


def _as_complex(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(matrix, dtype=complex, copy=True)


class _SoftenedSprings:
    """No spring is stiffer than 1/ease. One that was softened gives a little in each step, which the next one mends."""

    def __init__(self, matrix: NormalMatrix | PlaneMatrix, L: sparse.csr_array, ease: Array) -> None:
        self.matrix = matrix
        self.L = L
        self.Lt = L.T
        self.ease = ease
        self._given: Stiffness | None = None

    def solve(self, d: Stiffness, force: Array, stretch: Array) -> Change:
        if d is not self._given:
            self._given = d
            self._factor = 1 / np.maximum(1, self.ease * (d.alpha if isinstance(d, Symmetric) else d))
            self._softened = d.scaled(self._factor) if isinstance(d, Symmetric) else d * self._factor
        dc, dp, extension = by_normal_equations(self.matrix.solve, self.L, self.Lt, self._softened, force, stretch)
        return Change(dc=dc, dp=dp, extension=self._factor * extension)  # that of the true spring, under this dp
