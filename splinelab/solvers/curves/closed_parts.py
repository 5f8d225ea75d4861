"""A closed curve as the solver sees it: a list of parts, each a periodic spline with knots of its own.

If the coordinates share their knots, a point (x₁, x₂) is the complex number x₁ + i·x₂, and there is one part for each
order. If not, there is a real part for each coordinate and order. Arrays have a row per part and a column per node.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy import sparse

from ...csr import block_diagonal, scaled_rows
from ...inputs import Array
from ..interior.equations import Equations
from ..objective import Objective
from ..operators import Leading, Matrix, as_sparse
from .careful_equations import careful_equations
from .quick_equations import quick_equations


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
    """With weights W, the misfit is ½‖Ac − √(2W)·y‖² for A = √(2W)·H. Multiplied out, it is ½cᵀGc − bᵀc + constant.

    Of two orders, either could hold the curve's offset. A spring on the first coefficient of the first decides it.
    """

    def __init__(self, objective: Objective, grids: Sequence[Grid], shared: bool) -> None:
        self.shared = shared
        self.orders = len(grids)
        self.copies = 1 if shared else 2  # of each order
        self.grids = list(grids) * self.copies
        self.lam_units = np.array([grid.spacing ** (grid.order - 1) for grid in self.grids])  # 1 on cells of width 1

        self.H = as_sparse(objective.H)
        self.y = objective.y
        self.misfit_at_zero = objective.total(self.y**2)
        self._root = np.sqrt(2 * objective.weights)[:, None]
        self._HtW = scaled_rows(self.H, 2 * objective.weights).T.tocsr()  # 2HᵀW
        self.b = self.pull_on_c(self.y)
        self.shape = self.b.shape

        # B-spline k starts at node k, so the one that is centred on a node starts order/2 nodes earlier.
        coverage = np.tile(self._HtW @ np.ones(len(self.y)), self.copies).reshape(self.shape)  # the weight on each c
        self.near_a_sample = np.array([np.roll(row > 0, grid.order // 2) for grid, row in zip(self.grids, coverage)])

        G = self._HtW @ self.H
        if self.orders > 1:
            G += sparse.csr_array(([coverage.mean()], ([0], [0])), shape=G.shape)
        self._G = block_diagonal([G] * self.copies)

    def pack(self, columns: Array) -> Array:
        """From the objective's layout, which has a column for each coordinate."""
        return self._flatten(columns).reshape(len(self.grids), -1)

    def _flatten(self, columns: Array) -> Array:
        return columns[:, 0] + 1j * columns[:, 1] if self.shared else columns.T.ravel()

    def unpack(self, values: Array) -> Array:
        """Back to the objective's layout."""
        if self.shared:
            return np.column_stack([values.real.ravel(), values.imag.ravel()])
        return values.reshape(2, -1).T

    def measure(self, c: Array) -> Array:
        """Hc, with a row for each sample."""
        return self.H @ self.unpack(c)

    def pull_on_c(self, residual: Array) -> Array:
        """2HᵀW·residual."""
        return self.pack(self._HtW @ residual)

    def sum_back(self, pull: Array) -> Array:
        """How hard a pull on c pulls on a jump at each node: the p with Lᵀp = pull. It is known up to a constant."""
        return np.array([grid.sum_back(row) for grid, row in zip(self.grids, pull)])

    def restricted(self, candidates: Array, prices: Array, careful: bool) -> tuple[Matrix, Equations]:
        """The B-splines with knots at the candidates, as the columns of B, and the problem in that basis.

        Each part's L is multiplied by its price, so that the problem has no λ.
        """
        knots = [np.flatnonzero(row) for row in candidates]
        B: Leading | sparse.csr_array
        if candidates.all():
            B = Leading((candidates.size, candidates.size))
            L = block_diagonal([grid.L for grid in self.grids], prices)
        else:
            B = block_diagonal([grid.basis_on(each) for grid, each in zip(self.grids, knots)])
            L = block_diagonal([grid.jumps_on(each) for grid, each in zip(self.grids, knots)], prices)
        if careful:
            A, y = self._least_squares
            return B, careful_equations(A @ as_sparse(B), y, L, force_unit=min(1.0, (prices / self.lam_units).min()))
        G = self._G if isinstance(B, Leading) else B.T.tocsr() @ self._G @ B
        return B, quick_equations(G, B.T @ self.b.ravel(), L, self._banded_order(knots))

    @cached_property
    def _least_squares(self) -> tuple[sparse.csr_array, Array]:
        """A and its right side, as seen in the basis Q, with a last row for the spring."""
        A = sparse.csr_array(self._Q.T @ (self.H * self._root))
        y = self._Q.T @ (self.y * self._root)
        if self.orders > 1:
            A = sparse.vstack([A, sparse.eye_array(1, A.shape[1])], format="csr")
            y = np.vstack([y, [0, 0]])
        return block_diagonal([A] * self.copies), self._flatten(y)

    def unweighted(self, residual: Array) -> Array:
        """y − Hc, from the residual of those least squares. It is 0 at a sample without weight."""
        y = self.y * self._root
        out_of_reach = y - self._Q @ (self._Q.T @ y)
        weighted = out_of_reach + self._Q @ self.unpack(residual)[: self._Q.shape[1]]
        return weighted / np.where(self._root > 0, self._root, 1.0)

    @cached_property
    def _Q(self) -> sparse.csr_array:
        """Orthonormal columns that span those of A. They are few for each cell, however many samples it has."""
        samples = len(self.y)
        values = self.H.data.reshape(samples, -1) * self._root  # every row of H has the same number of entries
        if samples <= values.shape[1] * self.shape[1]:
            return sparse.eye_array(samples, format="csr")
        columns = self.H.indices.reshape(samples, -1)
        new_cell = 1 + np.flatnonzero(np.diff(columns, axis=0).any(axis=1))
        return block_diagonal([sparse.csr_array(np.linalg.qr(cell).Q) for cell in np.split(values, new_cell)])

    def _banded_order(self, knots: list[Array]) -> Array:
        """In the order 0, 1, 2, …, the first and last c would be coupled, and the matrix would not be banded.

        So walk round the curve both ways at once, as in 0, n − 1, 1, n − 2, …, which keeps all neighbours close.
        """
        keys = []
        for part, (grid, each) in enumerate(zip(self.grids, knots)):
            middles = grid.middles(each)
            coordinate = part // self.orders
            keys.append(coordinate + np.minimum(middles, 1 + 1e-9 - middles))  # 1e-9 settles ties for one side
        return np.argsort(np.concatenate(keys))
