"""What callers bring (numbers, dates, tables, pictures), made clean once."""

from .arrays import (
    Array,
    as_count,
    as_floats,
    as_labels,
    as_matrix,
    as_number,
    as_pair,
    as_points,
    as_vector,
    as_weights,
    check_choice,
    check_lengths,
    unwrap,
    weighted_samples,
)
from .tables import Names

__all__ = [
    "Array",
    "Names",
    "as_count",
    "as_floats",
    "as_labels",
    "as_matrix",
    "as_number",
    "as_pair",
    "as_points",
    "as_vector",
    "as_weights",
    "check_choice",
    "check_lengths",
    "unwrap",
    "weighted_samples",
]
