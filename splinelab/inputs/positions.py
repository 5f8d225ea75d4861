"""Where samples were taken: numbers, dates or rows of features, read the same way in training and afterwards."""

import datetime

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, as_floats, as_matrix, unwrap


def _as_positions(name: str, value: ArrayLike) -> Array:
    """Dates, 64-bit integers or floats: whichever keeps every digit."""
    array = unwrap(name, value)
    if array.dtype == object and array.size and all(isinstance(item, datetime.date) for item in array.flat):
        instants = [
            item.astimezone(datetime.UTC).replace(tzinfo=None) if getattr(item, "tzinfo", None) else item
            for item in array.flat
        ]
        array = np.array(instants, "datetime64[us]").reshape(array.shape)
    if array.dtype.kind == "M":
        if np.isnat(array).any():
            raise ValueError(f"{name} contains a missing date (NaT)")
        return array.astype(np.promote_types(array.dtype, "datetime64[us]"))
    if array.dtype.kind == "m":
        return as_floats(name, array / np.timedelta64(1, "D"))
    return array.astype(np.int64) if array.dtype.kind in "iu" else as_floats(name, array)


class Axis:
    """Measures 1-D positions from the smallest sample. Dates count in days.

    The origin comes off before anything is rounded to floats, so timestamps near 1e18 stay distinct.
    """

    def __init__(self, x: ArrayLike, name: str = "x") -> None:
        positions = _as_positions(name, x)
        if not positions.size:
            raise ValueError(f"{name} is empty")
        self.origin = positions.min()
        self.dated = positions.dtype.kind == "M"

    def offsets(self, x: ArrayLike, name: str = "x") -> Array:
        positions = _as_positions(name, x)
        if (positions.dtype.kind == "M") != self.dated:
            raise ValueError(f"{name} must hold {'dates' if self.dated else 'numbers'}, as the samples do")
        offsets = positions - self.origin
        return np.asarray(offsets / np.timedelta64(1, "D") if self.dated else offsets, float)

    def positions(self, offsets: Array) -> Array:
        """The inverse of `offsets`."""
        if self.dated:
            return self.origin + np.round(offsets * 86_400e6).astype("timedelta64[us]")
        return self.origin + offsets

    @property
    def shift(self) -> float:
        """The origin as a number. A date gives its days since 1970, as in matplotlib."""
        if self.dated:
            return float((self.origin - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))
        return float(self.origin)


class Features:
    """The training inputs as a matrix X of shape (M, D), and new inputs read the same way.

    A vector is one feature. If it holds dates, or integers too large for floats, it counts from its smallest entry.
    """

    def __init__(self, X: ArrayLike) -> None:
        array = unwrap("X", X)
        axis = Axis(array, "X") if array.size == len(np.atleast_1d(array)) else None
        self.axis = axis if axis and (axis.dated or abs(axis.shift) > 2**53) else None
        self.X = as_matrix("X", self._numbers(array) if self.axis or array.dtype.kind == "m" else array)

    def _numbers(self, X: ArrayLike) -> Array:
        if self.axis:
            return self.axis.offsets(X, "X")
        array = unwrap("X", X)
        return as_floats("X", array / np.timedelta64(1, "D") if array.dtype.kind == "m" else array)

    def __call__(self, X: ArrayLike) -> Array:
        """Shape (..., D)."""
        array = self._numbers(X)
        columns = self.X.shape[1]
        if columns == 1 and array.ndim < 2:
            array = array[..., None]
        if array.shape[-1:] != (columns,):
            raise ValueError(f"X must have {columns} columns, as in training, got shape {array.shape}")
        return array

    def restore(self, column: Array) -> Array:
        """A single feature as the caller wrote it."""
        return self.axis.positions(column) if self.axis else column
