"""Solve the interior-point method's linear system as it stands, for when the normal equations lose too many digits.

    ⎡ G       Lᵀ     ⎤ ⎡ dc ⎤   ⎡ force   ⎤
    ⎣ L   −diag(1/d) ⎦ ⎣ dp ⎦ = ⎣ stretch ⎦

Eliminating dp leaves G + Lᵀ·diag(d)·L, which squares the condition number of L. For N-th differences on n cells that
is about n^2N: more than float64 can hold for N = 3 and n = 500. This matrix keeps it at n^N. It is not positive
definite, so it takes an LU factorisation with pivoting, which is affordable only if the matrix is banded.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ...inputs import Array

MAX_BANDWIDTH = 100  # splines of one variable need about 15. A mesh needs far more, but has no high differences
NARROW = 20  # a band this narrow takes less time to factorise than a narrower one takes to find


class AugmentedMatrix:
    """SciPy's solve_banded cannot keep a factorisation for the next right side, so this calls LAPACK."""

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array) -> None:
        self._size = G.shape[0]
        of_G = G.tocoo()
        of_L = L.tocoo(copy=True)
        of_L.sum_duplicates()

        # Pivoting compares the entries of a column, so bring the largest of G, and of each row of L, to one size.
        largest = np.zeros(L.shape[0])
        np.maximum.at(largest, of_L.row, np.abs(of_L.data))
        self._row_scale = (G.diagonal().max() or 1.0) / np.where(largest > 0, largest, 1.0)
        scaled = of_L.data * self._row_scale[of_L.row]

        # The entries of the three blocks G, L and Lᵀ.
        rows = np.concatenate([of_G.row, self._size + of_L.row, of_L.col])
        columns = np.concatenate([of_G.col, of_L.col, self._size + of_L.row])
        self._values = np.concatenate([of_G.data, scaled, scaled])

        # Renumber the unknowns so that those that meet in an equation are close together.
        self._order = _interleaved(of_L)
        if _bandwidth(rows, columns, self._order) > NARROW:
            pattern = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(self._order),) * 2)
            orders = [self._order, reverse_cuthill_mckee(pattern, symmetric_mode=True)]
            self._order = min(orders, key=lambda order: _bandwidth(rows, columns, order))
        self._place = np.argsort(self._order)
        self._columns = self._place[columns]
        self._offsets = self._place[rows] - self._columns
        self.bandwidth = int(self._offsets.max())
        self._factorised: Array | None = None

    def solve(self, d: Array, force: Array, stretch: Array) -> tuple[Array, Array]:
        """dc and dp. The factors are kept for as long as `d` is the same array."""
        if d is not self._factorised:
            self._factorised = None
            self._factorise(d)
            self._factorised = d
        right = np.concatenate([force, self._row_scale * stretch])[self._order]
        solution, failure = lapack.dgbtrs(self._factors, self.bandwidth, self.bandwidth, right, self._pivots)
        if failure:
            raise ValueError("force and stretch must have an entry for each column and each row of L")
        solution = solution[self._place]
        return solution[: self._size], self._row_scale * solution[self._size :]

    def _factorise(self, d: Array) -> None:
        """LAPACK stores each diagonal as a row, below `bandwidth` spare rows that pivoting fills."""
        main = 2 * self.bandwidth
        band = np.zeros((3 * self.bandwidth + 1, len(self._order)), order="F")
        band[main + self._offsets, self._columns] = self._values
        band[main, self._place[self._size :]] = -(self._row_scale**2) / d
        self._factors, self._pivots, failure = lapack.dgbtrf(band, self.bandwidth, self.bandwidth, overwrite_ab=True)
        if failure:
            raise ArithmeticError("the augmented matrix is singular")


def _interleaved(L: sparse.coo_array) -> Array:
    """Keep the order of dc, and put each entry of dp amid the columns of its row. The best order if G is banded."""
    rows, columns = L.shape
    middles = np.bincount(L.row, L.col, rows) / np.maximum(np.bincount(L.row, minlength=rows), 1)
    return np.argsort(np.concatenate([np.arange(columns), middles]), kind="stable")


def _bandwidth(rows: Array, columns: Array, order: Array) -> int:
    place = np.argsort(order)
    return int((place[rows] - place[columns]).max())
