"""Solve (G + Lᵀ·diag(d)·L) c = b for many d: the one costly step of ADMM and of the interior-point method."""

import cvxopt
import numpy as np
from cvxopt import cholmod
from scipy import sparse

from ...inputs import Array


class NormalMatrix:
    """Its pattern of non-zeros never changes, so the ordering is found once and new entries are one product."""

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array) -> None:
        # Entry (i, j) of Lᵀ·diag(d)·L is Σ_e L[e, i]·L[e, j]·d[e]: list every pair i ≥ j in each row e.
        L = L.sorted_indices()
        partners = np.arange(L.nnz) - np.repeat(L.indptr[:-1], np.diff(L.indptr)) + 1
        ends = np.concatenate([[0], np.cumsum(partners)])
        i = np.repeat(np.arange(L.nnz), partners)
        j = i - (np.arange(len(i)) - ends[i])

        pattern = sparse.tril(abs(G) + abs(L).T @ abs(L), format="csc").sorted_indices()
        pattern.data = np.arange(pattern.nnz)
        rows, columns = pattern.indices.astype(int), pattern.tocoo().col.astype(int)
        products = L.data[i] * L.data[j], pattern[L.indices[i], L.indices[j]], ends[L.indptr]
        self._from_d = sparse.csc_array(products, shape=(pattern.nnz, L.shape[0]))
        self._fixed = G[rows, columns]
        self._diagonal = pattern.indptr[:-1]
        self._matrix = cvxopt.spmatrix(1.0, rows, columns, G.shape)
        self._factor = cholmod.symbolic(self._matrix)
        self._factored: Array | None = None

    def solve(self, d: Array, b: Array) -> Array:
        """The Cholesky factor is kept for as long as `d` is the same array."""
        if d is not self._factored:
            self._factorise(d)
        x = cvxopt.matrix(b)
        cholmod.solve(self._factor, x)
        return np.asarray(x).ravel()

    def _factorise(self, d: Array) -> None:
        self._factored = None
        entries = self._fixed + self._from_d @ d
        for lift in 1e-15, 1e-12, 1e-9, 1e-6:  # rounding can cost the matrix its definiteness
            entries[self._diagonal] *= 1 + lift
            self._matrix.V = cvxopt.matrix(entries)
            try:
                cholmod.numeric(self._matrix, self._factor)
            except ArithmeticError:
                continue
            self._factored = d
            return
        raise ArithmeticError("2HᵀH + LᵀDL is singular: the data do not determine the unpenalised functions")
