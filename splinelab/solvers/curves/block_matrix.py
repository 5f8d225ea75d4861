"""Solve (G + LᵀDL) c = b for many D, where c holds vectors of the plane and D has a 2 × 2 block for each row of L."""

import numpy as np
from scipy import sparse

from ...inputs import Array
from ..algebra.cholesky import cholesky_for, outer_products

# Rounding can cost the matrix its definiteness. Its diagonal is raised by the first of these fractions that mends it.
# They are close together, because each also damps the directions that only a small λ decides.
LIFTS = (1e-15, 1e-14, 1e-13, 1e-11, 1e-9, 1e-6)


class BlockMatrix:
    """Block (i, j) is G[i, j]·I + Σ_k L[k, i]·L[k, j]·D[k]. That is linear in D, so new entries are one product.

    A vector is held as a complex number, and the blocks have `width` 2. For real c, their width is 1.
    """

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array, width: int, order: Array) -> None:
        """`order` lists the unknowns so that, if possible, the matrix is banded."""
        self._order = order
        self._place = np.argsort(order)
        products, starts = outer_products(L)
        i, j = self._below(products.rows, products.columns)
        G_i = np.repeat(self._place, np.diff(G.indptr))
        G_j = self._place[G.indices]
        lower = np.flatnonzero(G_i >= G_j)

        # Entry (a, b) of block (i, j) is entry (width·i + a, width·j + b) of the matrix. Only the lower triangle is
        # stored, so the entry (0, 1) of a block on the diagonal is given the value 0, and a place that exists.
        rows = [width * i]
        columns = [width * j]
        values = [products.values]
        if width == 2:
            rows += [2 * i + 1, 2 * i, 2 * i + 1]
            columns += [2 * j, 2 * j + (i > j), 2 * j + 1]
            values += [products.values, np.where(i > j, products.values, 0), products.values]
        count = width**2 * len(i)
        rows += [width * G_i[lower] + a for a in range(width)]
        columns += [width * G_j[lower] + a for a in range(width)]
        self._cholesky = cholesky_for(np.concatenate(rows), np.concatenate(columns), width * len(order))

        places = self._cholesky.places
        length = self._cholesky.length
        self._from_G = np.bincount(places[count:], np.tile(G.data[lower], width), length)
        starts = np.append(np.add.outer(len(i) * np.arange(width**2), starts[:-1]), count)
        shape = length, width**2 * L.shape[0]
        self._from_D = sparse.csc_array((np.concatenate(values), places[:count], starts), shape=shape)

    def _below(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Where these entries land after reordering, mirrored into the lower triangle."""
        rows = self._place[rows]
        columns = self._place[columns]
        return np.maximum(rows, columns), np.minimum(rows, columns)

    def factorise(self, D: Array) -> None:
        """D[a, b, k] is entry (a, b) of block k. If the width is 1, D may be a plain vector."""
        for lift in LIFTS:
            entries = self._from_D @ D.ravel()
            entries += self._from_G
            entries[self._cholesky.diagonal] *= 1 + lift
            try:
                return self._cholesky.factorise(entries)
            except ArithmeticError:
                continue
        raise ArithmeticError("G + LᵀDL is singular")

    def solve(self, b: Array) -> Array:
        x = self._cholesky.solve(b[self._order].view(float))  # the real and imaginary parts alternate
        return x.view(b.dtype)[self._place]
