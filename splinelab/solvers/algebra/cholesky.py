"""Solve (G + Lᵀ·diag(d)·L) c = b for many d: the one costly step of ADMM and of the interior-point method.

The matrix is symmetric and positive definite, so it has a Cholesky factor, and only its lower triangle is stored.
Its non-zeros lie in the same places for every d. Those places are found once, and each new d then costs one
product, which lists the entries, and one factorisation.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import cvxopt
import numpy as np
from cvxopt import cholmod
from scipy import sparse
from scipy.linalg import lapack

from ...csr import entry_rows
from ...inputs import Array

# On a lattice, a band of more diagonals than this takes longer to factorise than CHOLMOD's reordered matrix.
MAX_DIAGONALS = 125
# A band is stored in full, so one that is nearly all zeros, as from a single far-off entry, would waste memory.
MAX_BAND_PER_ENTRY = 12
# Rounding can cost the matrix its definiteness. Its diagonal is raised by the first of these fractions that mends it.
# They are close together, because each also damps the directions that only a small λ decides.
LIFTS = (1e-15, 1e-14, 1e-13, 1e-11, 1e-9, 1e-6)

T = TypeVar("T")


def with_lifted_diagonal(factorise: Callable[[float], T]) -> T:
    """Try factorise(1 + lift), which must multiply the diagonal by that, and raise ArithmeticError if it fails."""
    for lift in LIFTS:
        try:
            return factorise(1 + lift)
        except ArithmeticError:
            continue
    raise ArithmeticError("the matrix is singular: the data do not determine the unpenalised functions")


class Entries(NamedTuple):
    """Entries of a lower triangle. Those that share a place add up."""

    rows: Array
    columns: Array
    values: Array


def lower_triangle(G: sparse.csr_array) -> Entries:
    rows = entry_rows(G)
    below = (rows >= G.indices).nonzero()[0]
    return Entries(rows=rows[below], columns=G.indices[below], values=G.data[below])


def outer_products(L: sparse.csr_array) -> tuple[Entries, Array]:
    """The entries L[e, i]·L[e, j] for i ≥ j, row e after row e, and where in that list each row's entries start."""
    if not L.has_canonical_format:
        L = L.copy()
        L.sum_duplicates()
    # Each stored number of L is paired with itself, and with those before it in its row.
    stored = np.arange(L.nnz)
    partners = 1 + stored - L.indptr[entry_rows(L)]
    starts = np.concatenate([[0], partners.cumsum()])
    earlier = (stored + starts[:-1]).repeat(partners)
    earlier -= np.arange(starts[-1])
    products = L.data.repeat(partners) * L.data[earlier]
    return Entries(rows=L.indices.repeat(partners), columns=L.indices[earlier], values=products), starts[L.indptr]


def _renumbered(rows: Array, columns: Array, order: Array) -> tuple[Array, Array]:
    """The places in the lower triangle, once the unknowns are in this order."""
    number = np.argsort(order).astype(np.int32)  # half the memory, and so half the time
    rows = number[rows]
    columns = number[columns]
    return np.maximum(rows, columns), np.minimum(rows, columns)


class BandedCholesky:
    """LAPACK's, for a matrix whose entries lie near its diagonal. Each column is stored from the diagonal down.

    SciPy's wrappers of these two routines take as long as the routines themselves on a small matrix.
    """

    def __init__(self, rows: Array, columns: Array, size: int, diagonals: int) -> None:
        self.length = size * diagonals
        self.places = columns.astype(int) * (diagonals - 1) + rows
        self.diagonal = slice(0, None, diagonals)
        self._shape = (diagonals, size)

    def factorise(self, entries: Array) -> None:
        self._factor, failure = lapack.dpbtrf(entries.reshape(self._shape, order="F"), lower=True, overwrite_ab=True)
        if failure:
            raise ArithmeticError("the matrix is not positive definite")

    def solve(self, b: Array) -> Array:
        x, failure = lapack.dpbtrs(self._factor, b, lower=True)
        if failure:
            raise ValueError(f"b must have length {self._shape[1]}, got shape {b.shape}")
        return x


class SparseCholesky:
    """CHOLMOD's, for any matrix. It reorders the unknowns so that the factor stays sparse."""

    def __init__(self, rows: Array, columns: Array, size: int) -> None:
        pattern = sparse.csc_array((np.ones(len(rows), bool), (rows, columns)), shape=(size, size))
        pattern = pattern + sparse.eye_array(size, dtype=bool, format="csc")
        pattern.data = np.arange(pattern.nnz)
        self.length = pattern.nnz
        self.places = pattern[rows, columns]
        self.diagonal = pattern.indptr[:-1]
        stored = pattern.tocoo()
        self._matrix = cvxopt.spmatrix(1.0, stored.row.astype(int), stored.col.astype(int), (size, size))
        self._factor = cholmod.symbolic(self._matrix)

    def factorise(self, entries: Array) -> None:
        self._matrix.V = cvxopt.matrix(entries)
        cholmod.numeric(self._matrix, self._factor)  # raises ArithmeticError unless it is positive definite

    def solve(self, b: Array) -> Array:
        x = cvxopt.matrix(b)
        cholmod.solve(self._factor, x)
        return np.asarray(x).reshape(b.shape)


def cholesky_for(rows: Array, columns: Array, size: int) -> BandedCholesky | SparseCholesky:
    """The faster method for a matrix with entries at these places."""
    diagonals = 1 + int((rows - columns).max(initial=0))
    if diagonals <= MAX_DIAGONALS and diagonals * size <= MAX_BAND_PER_ENTRY * len(rows):
        return BandedCholesky(rows, columns, size, diagonals)
    return SparseCholesky(rows, columns, size)


def normal_terms(G: sparse.csr_array, L: sparse.csr_array, sweep: Array | None) -> tuple[Entries, Array]:
    """The outer product of each row of L, and then G, in one list. With it comes the place where each starts."""
    varying, starts = outer_products(L)
    rows, columns, values = (np.concatenate(both) for both in zip(varying, lower_triangle(G), strict=True))
    if sweep is not None:
        rows, columns = _renumbered(rows, columns, sweep)
    return Entries(rows=rows, columns=columns, values=values), starts


class Combination:
    """Σ_k factors[k]·(matrix k), for fixed matrices whose entries are listed one matrix after another."""

    def __init__(self, terms: Entries, starts: Array, size: int) -> None:
        self._cholesky = cholesky_for(terms.rows, terms.columns, size)
        by_column = terms.values, self._cholesky.places, np.append(starts, len(terms.values))
        self._entries = sparse.csc_array(by_column, shape=(self._cholesky.length, len(starts)))

    def factorise(self, factors: Array) -> None:
        def attempt(lifted: float) -> None:
            entries = self._entries @ factors
            entries[self._cholesky.diagonal] *= lifted
            self._cholesky.factorise(entries)

        with_lifted_diagonal(attempt)

    def solve(self, b: Array) -> Array:
        return self._cholesky.solve(b)


class NormalMatrix:
    """G + Lᵀ·diag(d)·L. Its entry (i, j) is G[i, j] + Σ_e L[e, i]·L[e, j]·d[e], which is linear in d."""

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array, sweep: Array | None = None) -> None:
        """`sweep` lists the unknowns in an order that keeps the band narrow, if their own order does not."""
        self._sweep = sweep
        self._matrix = Combination(*normal_terms(G, L, sweep), size=G.shape[0])
        self._factorised: Array | None = None

    def solve(self, d: Array, b: Array) -> Array:
        """The Cholesky factor is kept for as long as `d` is the same array."""
        if d is not self._factorised:
            self._factorised = None
            self._matrix.factorise(np.concatenate([d, [1.0]]))
            self._factorised = d
        if self._sweep is None:
            return self._matrix.solve(b)
        c = np.empty(b.shape)
        c[self._sweep] = self._matrix.solve(b[self._sweep])
        return c
