"""Solve (G + LᵀDL) c = b for many D, where c holds vectors of the plane and D has a 2 × 2 block for each row of L.

Vectors are held as complex numbers. If c is real, each block is 1 × 1. D is given as the rows xx, xy and yy of its
blocks' entries, or as the single row xx.
"""

from typing import Protocol

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded

from ..inputs import Array
from .cholesky import NormalMatrix

LIFTS = (
    1e-15,
    1e-14,
    1e-13,
    1e-11,
    1e-9,
    1e-6,
)  # rounding can cost the matrix its definiteness; the diagonal then grows by these
WIDEST_BAND = 120  # beyond this many diagonals, a general sparse factorisation is faster


class BlockMatrix(Protocol):
    def factorise(self, D: Array) -> None: ...

    def solve(self, b: Array) -> Array: ...


def block_matrix(G: sparse.csr_array, L: sparse.csr_array, width: int, order: Array) -> BlockMatrix:
    """The blocks have `width` rows. `order` lists the unknowns so that, if possible, the matrix is banded."""
    place = np.argsort(order)
    columns = place[L.indices]
    starts = L.indptr[:-1]
    reach_of_L = np.maximum.reduceat(columns, starts) - np.minimum.reduceat(columns, starts)
    reach_of_G = np.repeat(place, np.diff(G.indptr)) - place[G.indices]
    diagonals = width * (1 + max(reach_of_L.max(), reach_of_G.max()))
    if diagonals > WIDEST_BAND:
        return SparseBlocks(G, L, width)
    return BandedBlocks(G, L, width, place, diagonals)


class SparseBlocks:
    """A block is a sum of three springs: along x, along x + y and along y. So NormalMatrix can do the work."""

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array, width: int) -> None:
        directions = [[1, 0], [1, 1], [0, 1]] if width == 2 else [[1]]
        springs = sparse.vstack([sparse.kron(L, sparse.csr_array([each]), "csr") for each in directions], "csr")
        self._matrix = NormalMatrix(sparse.kron(G, sparse.eye_array(width), "csr"), springs)

    def factorise(self, D: Array) -> None:
        self._stiffness = np.concatenate([D[0] - D[1], D[1], D[2] - D[1]]) if len(D) == 3 else D[0]

    def solve(self, b: Array) -> Array:
        return self._matrix.solve(self._stiffness, b.view(float)).view(b.dtype)


class BandedBlocks:
    """Block (i, j) is G[i, j]·I + Σ_k L[k, i]·L[k, j]·D[k]. That is linear in D, so the band is one sparse product.

    LAPACK keeps entry (row, column) of the lower triangle at position column·diagonals + row − column.
    """

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array, width: int, place: Array, diagonals: int) -> None:
        self._place = place
        self._order = np.argsort(place)
        self._diagonals = diagonals

        i = np.repeat(place, np.diff(G.indptr))
        j = place[G.indices]
        lower = i >= j
        fixed = np.zeros((len(place), width, diagonals))
        fixed[j[lower], :, width * (i - j)[lower]] = G.data[lower, None]
        self._fixed = fixed.ravel()

        first, second, starts = _pairs_in_rows(L)
        products = L.data[first] * L.data[second]
        i = np.maximum(place[L.indices[first]], place[L.indices[second]])
        j = np.minimum(place[L.indices[first]], place[L.indices[second]])
        positions = width * (j * diagonals + i - j)  # of each block's entry xx
        if width == 2:
            # xy is in a block twice. On the diagonal, one of the two is outside the lower triangle.
            xy = np.column_stack([positions + 1, positions + diagonals - 1]).ravel()
            xy_products = np.column_stack([products, np.where(i > j, products, 0)]).ravel()
            starts = np.concatenate([starts[:-1], len(products) + 2 * starts[:-1], 3 * len(products) + starts])
            positions = np.concatenate([positions, xy, positions + diagonals])
            products = np.concatenate([products, xy_products, products])
        self._from_D = sparse.csc_array((products, positions, starts), shape=(len(self._fixed), len(starts) - 1))

    def factorise(self, D: Array) -> None:
        for lift in LIFTS:
            entries = self._from_D @ D.ravel()
            entries += self._fixed
            band = entries.reshape(-1, self._diagonals).T
            band[0] *= 1 + lift
            try:
                self._factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
            except LinAlgError:
                continue
            return
        raise ArithmeticError("G + LᵀDL is singular")

    def solve(self, b: Array) -> Array:
        x = cho_solve_banded((self._factor, True), b[self._order].view(float), overwrite_b=True, check_finite=False)
        return x.view(b.dtype)[self._place]


def _pairs_in_rows(L: sparse.csr_array) -> tuple[Array, Array, Array]:
    """Each pair of entries in one row of L, as two indices into L.data, and where each row's pairs start."""
    row_start = np.repeat(L.indptr[:-1], np.diff(L.indptr))
    partners = np.arange(L.nnz) - row_start + 1
    starts = np.append(0, np.cumsum(partners))
    first = np.repeat(np.arange(L.nnz), partners)
    second = row_start[first] + np.arange(len(first)) - starts[first]
    return first, second, starts[L.indptr]
