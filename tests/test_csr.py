"""The shortcuts for sparse matrices, against dense arithmetic."""

import numpy as np
from scipy import linalg, sparse

from splinelab.csr import block_diagonal, entry_rows, scaled_rows

A = np.array([[0, 0, 0], [1.0, 0, -2], [0, 0, 0], [0, 3, 0], [0, 0, 0]])  # with empty rows at both ends, and between
B = np.array([[4.0, 5]])


def test_the_row_of_each_entry():
    assert entry_rows(sparse.csr_array(A)).tolist() == [1, 1, 3]


def test_scaled_rows():
    factors = np.arange(1.0, 6)
    assert np.array_equal(scaled_rows(sparse.csr_array(A), factors).toarray(), np.diag(factors) @ A)


def test_a_block_diagonal_with_factors():
    blocks = [sparse.csr_array(each) for each in (A, B, A)]
    assert np.array_equal(block_diagonal(blocks, np.array([2, 3, 1])).toarray(), linalg.block_diag(2 * A, 3 * B, A))
