"""A closed curve as the solver sees it: a list of parts, each a periodic spline with knots of its own.

If the coordinates share their knots, a point (x₁, x₂) is the complex number x₁ + i·x₂, and there is one part for each
order. If not, there is a real part for each coordinate and order. Arrays have a row per part and a column per node.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy import sparse

from ...inputs import Array
from ..objective import Objective
from ..operators import as_sparse
from .sum_of_lengths import SumOfLengths


class Grid(Protocol):
    """What is needed of spaces.PeriodicGrid."""

    @property
    def order(self) -> int: ...

    @property
    def spacing(self) -> float: ...

    @property
    def L(self) -> sparse.csr_array: ...

    def sum_back(self, g: Array) -> Array: ...

    def basis_on(self, knots: Array) -> sparse.csr_array: ...

    def jumps_on(self, knots: Array) -> sparse.csr_array: ...

    def middles(self, knots: Array) -> Array: ...


class Parts:
    """The misfit is ½cᵀGc − bᵀc plus a constant, with G = 2HᵀWH and b = 2HᵀWy."""

    def __init__(self, objective: Objective, grids: Sequence[Grid], shared: bool) -> None:
        self.shared = shared
        self.orders = len(grids)
        copies = 1 if shared else 2
        self.grids = list(grids) * copies
        self.cell = np.array([grid.spacing ** (grid.order - 1) for grid in self.grids])  # λ's unit, on cells of width 1

        self.H = as_sparse(objective.H)
        self.y = objective.y
        weighted = np.repeat(2 * objective.weights, np.diff(self.H.indptr)) * self.H.data
        self._HtW = sparse.csr_array((weighted, self.H.indices, self.H.indptr), shape=self.H.shape).T.tocsr()
        self.G = block_diagonal([self._HtW @ self.H] * copies)
        self.b = self.pull_on_c(self.y)
        self.coverage = np.tile(self._HtW @ np.ones(len(self.y)), copies).reshape(self.b.shape)  # the weight on each c
        self.misfit_at_zero = objective.total(self.y**2)

        # Of two orders, either could hold the curve's offset. A spring on one coefficient of the first decides it.
        self._definite_G = self.G
        if self.orders > 1:
            springs = np.zeros(self.b.shape)
            springs[:: self.orders, 0] = self.coverage.mean()
            self._definite_G = self.G + sparse.diags_array(springs.ravel(), format="csr")

    def pack(self, columns: Array) -> Array:
        """From the objective's layout, which has a column for each coordinate."""
        values = columns[:, 0] + 1j * columns[:, 1] if self.shared else columns.T
        return values.reshape(len(self.grids), -1)

    def unpack(self, values: Array) -> Array:
        if self.shared:
            return np.column_stack([values.real.ravel(), values.imag.ravel()])
        return values.reshape(2, -1).T

    def measure(self, c: Array) -> Array:
        """Hc, with a row for each sample."""
        return self.H @ self.unpack(c)

    def pull_on_c(self, residual: Array) -> Array:
        """2HᵀW·residual."""
        return self.pack(self._HtW @ residual)

    def forces(self, pull: Array) -> Array:
        """How hard a pull on c pulls on a jump at each node: the p with Lᵀp = pull. It is known up to a constant."""
        return np.array([grid.sum_back(row) for grid, row in zip(self.grids, pull)])

    def restricted(self, candidates: Array, prices: Array) -> tuple[sparse.csr_array, SumOfLengths]:
        """The B-splines with knots at the candidates, as the columns of B, and the problem in that basis."""
        knots = [np.flatnonzero(row) for row in candidates]
        order = self._banded_order(knots)
        if candidates.all():
            L = block_diagonal([grid.L for grid in self.grids], prices)
            identity = sparse.eye_array(candidates.size, format="csr")
            return identity, SumOfLengths(self._definite_G, self.b.ravel(), L, order)
        B = block_diagonal([grid.basis_on(each) for grid, each in zip(self.grids, knots)])
        L = block_diagonal([grid.jumps_on(each) for grid, each in zip(self.grids, knots)], prices)
        Bt = B.T.tocsr()
        return B, SumOfLengths(Bt @ self._definite_G @ B, Bt @ self.b.ravel(), L, order)

    def _banded_order(self, knots: list[Array]) -> Array:
        """Walk round the curve both ways at once, as in 0, n − 1, 1, n − 2, …, so that neighbours stay close."""
        keys = []
        for part, (grid, each) in enumerate(zip(self.grids, knots)):
            middles = grid.middles(each)
            coordinate = part // self.orders
            keys.append(coordinate + np.minimum(middles, 1 + 1e-9 - middles))  # 1e-9 settles ties for one side
        return np.argsort(np.concatenate(keys))


def block_diagonal(matrices: Sequence[sparse.csr_array], factors: Array | None = None) -> sparse.csr_array:
    """sparse.block_diag of factor·matrix, in a tenth of the time. In a small fit that is a tenth of the whole."""
    if len(matrices) == 1 and factors is None:
        return matrices[0]
    data, indices, indptr = [], [], [np.zeros(1, int)]
    columns = 0
    for matrix, factor in zip(matrices, np.ones(len(matrices)) if factors is None else factors):
        data.append(factor * matrix.data)
        indices.append(columns + matrix.indices)
        indptr.append(indptr[-1][-1] + matrix.indptr[1:])
        columns += matrix.shape[1]
    rows = sum(matrix.shape[0] for matrix in matrices)
    return sparse.csr_array(tuple(map(np.concatenate, (data, indices, indptr))), shape=(rows, columns))
