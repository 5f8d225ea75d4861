"""Sparse matrices whose rows each touch a few neighbouring coefficients, as H and L do in one dimension."""

import numpy as np
from scipy import sparse

from ..inputs import Array


def band_matrix(rows: Array, first_columns: Array, columns: int, offsets: Array | None = None) -> sparse.csr_array:
    """Row i holds the entries of rows[i] from column first_columns[i] on: side by side, or at these `offsets`."""
    count, width = rows.shape
    offsets = np.arange(width) if offsets is None else offsets
    places = first_columns.astype(np.int32)[:, None] + offsets.astype(np.int32)
    starts = np.arange(0, rows.size + 1, width, dtype=np.int32)
    return sparse.csr_array((rows.ravel(), places.ravel(), starts), shape=(count, columns))
