"""Turn what callers pass into clean arrays, or say what is wrong with it."""

import datetime
import numbers
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def _unwrap(name: str, value: Any) -> Array:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; drop those samples first")
    if hasattr(value, "detach"):  # a torch tensor, which may be on a GPU or carry a gradient
        value = value.detach().cpu()
        value = value.double() if value.is_floating_point() else value
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from None


def as_floats(name: str, value: ArrayLike) -> Array:
    """A float64 copy of `value`, with every entry real and finite."""
    array = _unwrap(name, value)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, got dtype {array.dtype}")
    try:
        floats = array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None
    if not np.isfinite(floats).all():
        first = np.argwhere(~np.isfinite(np.atleast_1d(floats)))[0]
        raise ValueError(f"{name} contains NaN or infinity, first at index {', '.join(map(str, first))}")
    return floats


def as_vector(name: str, value: ArrayLike) -> Array:
    """Shape (M,), from (M,) or a column (M, 1)."""
    array = as_floats(name, value)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} must be one-dimensional, got shape {array.shape}")
    if not array.size:
        raise ValueError(f"{name} is empty")
    return array.ravel()


def as_matrix(name: str, value: ArrayLike) -> Array:
    """Shape (M, D), one sample per row. A vector is one feature."""
    array = as_floats(name, value)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"{name} must have shape (samples, features), neither 0, got {array.shape}")
    return array.reshape(len(array), -1)


def as_points(name: str, value: ArrayLike) -> Array:
    """Shape (..., 2): points of the plane."""
    array = as_floats(name, value)
    if array.shape[-1:] != (2,):
        raise ValueError(f"{name} must have shape (M, 2), one point per row, got {array.shape}")
    return array


def as_weights(weights: ArrayLike | None, count: int) -> Array:
    """One non-negative factor for each squared residual."""
    if weights is None:
        return np.ones(count)
    array = as_vector("weights", weights)
    if len(array) != count:
        raise ValueError(f"weights must have length {count}, one per sample, got {len(array)}")
    if array.min() < 0 or not array.any():
        raise ValueError(f"weights must be at least 0 and not all 0, got a smallest weight of {array.min():g}")
    return array


def as_number(name: str, value: Any, *, positive: bool = False) -> float:
    """One finite number that is at least 0, or above 0 if `positive`."""
    array = as_floats(name, value)
    if array.size != 1:
        raise ValueError(f"{name} must be a single number, got shape {array.shape}")
    number = array.item()
    if number < 0 or (positive and number == 0):
        raise ValueError(f"{name} must be {'above' if positive else 'at least'} 0, got {number:g}")
    return number


def as_count(name: str, value: Any, low: int, high: float = np.inf) -> int:
    if not (isinstance(value, numbers.Real) and float(value).is_integer() and low <= float(value) <= high):
        limits = f"of at least {low}" if high == np.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be an integer {limits}, got {value!r}")
    return int(float(value))


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")


def check_lengths(**arrays: Any) -> None:
    lengths = [len(array) for array in arrays.values()]
    if len(set(lengths)) > 1:
        got = " and ".join(map(str, lengths))
        raise ValueError(f"{' and '.join(arrays)} must have the same length, got {got}")


def _as_positions(name: str, value: ArrayLike) -> Array:
    """Dates, 64-bit integers or floats: whichever keeps every digit."""
    array = _unwrap(name, value)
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
