"""A few operations on sparse matrices, done directly on the three arrays of the CSR format.

SciPy's general routines convert and check so much that they would take a fifth of the time of a small fit.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from .inputs import Array


def entry_rows(matrix: sparse.csr_array) -> Array:
    """The row of each stored entry. Its column is in matrix.indices."""
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def scaled_rows(matrix: sparse.csr_array, factors: Array) -> sparse.csr_array:
    """diag(factors) @ matrix."""
    entries = matrix.data * factors.repeat(matrix.indptr[1:] - matrix.indptr[:-1])
    return sparse.csr_array((entries, matrix.indices, matrix.indptr), matrix.shape)


def block_diagonal(matrices: Sequence[sparse.csr_array], factors: Array | None = None) -> sparse.csr_array:
    """sparse.block_diag of factor·matrix."""
    if len(matrices) == 1 and factors is None:
        return matrices[0]
    data = []
    indices = []
    indptr = [np.zeros(1, np.int32)]
    columns = 0
    for matrix, factor in zip(matrices, np.ones(len(matrices)) if factors is None else factors):
        data.append(factor * matrix.data)
        indices.append(columns + matrix.indices)
        indptr.append(indptr[-1][-1] + matrix.indptr[1:])
        columns += matrix.shape[1]
    rows = sum(matrix.shape[0] for matrix in matrices)
    return sparse.csr_array(tuple(map(np.concatenate, (data, indices, indptr))), shape=(rows, columns))
