"""Measurements of a picture, the operator that made them, and limits on its intensities."""

import math
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from .arrays import Array, as_count, as_floats, unwrap
from .pictures import Picture, as_picture

Bounds: TypeAlias = tuple[float | None, float | None]

MOST_CHANNELS = 4


def as_numbers(name: str, value: Any) -> Array:
    """A finite copy in double precision, real or complex."""
    array = unwrap(name, value)
    if array.dtype.kind != "c":
        return as_floats(name, array)
    return as_floats(name, array.real) + 1j * as_floats(name, array.imag)


def as_data(data: Picture) -> Array:
    """Pillow images, uint8 and uint16 become intensities from 0 to 1. Other numbers keep their units."""
    from PIL.Image import Image

    if isinstance(data, Image | str):
        return as_picture(data, name="data")[0]
    array = unwrap("data", data)
    white = np.iinfo(array.dtype).max if array.dtype.kind == "u" and array.itemsize <= 2 else 1
    return as_numbers("data", array) / white


def as_linear(operator: Any) -> Any:
    """Something with `matvec`, a sparse matrix, or an array."""
    if callable(operator) and not hasattr(operator, "matvec"):
        raise ValueError("operator must be a matrix or a LinearOperator. Give a function and its adjoint to the latter")
    linear = operator if hasattr(operator, "matvec") or sparse.issparse(operator) else unwrap("operator", operator)
    if len(linear.shape) != 2 or not all(linear.shape):
        raise ValueError(f"operator must be a matrix or a LinearOperator, got one of shape {linear.shape}")
    return linear


def image_shape(operator: Any, shape: Any) -> tuple[int, int]:
    """The caller's (height, width), or else the operator's own. PyLops calls that `dims`."""
    own = getattr(operator, "image_shape", None)
    if shape is None:
        shape = own or getattr(operator, "dims", None)
    if np.shape(shape) != (2,):
        raise ValueError(f"shape must be the picture's (height, width), got {shape!r}")
    height, width = (as_count("shape", length, 1) for length in shape)
    if own and tuple(own) != (height, width):
        raise ValueError(f"shape is {(height, width)}, but the operator was made for {tuple(own)}")
    if height * width != operator.shape[1]:
        raise ValueError(
            f"shape {(height, width)} has {height * width:,} pixels, but operator has {operator.shape[1]:,} columns"
        )
    return height, width


def in_columns(data: Array, operator: Any) -> Array:
    """A row for each of the operator's, and a column for each colour. Grey data have no second axis."""
    rows = operator.shape[0]
    is_grey = data.size == rows
    if not is_grey and not (math.prod(data.shape[:-1]) == rows and 0 < data.shape[-1] <= MOST_CHANNELS):
        raise ValueError(
            f"data must have an entry for each of the operator's {rows:,} rows, perhaps with a last axis of up to "
            f"{MOST_CHANNELS} channels, got shape {data.shape}"
        )
    own = tuple(length for length in getattr(operator, "data_shape", ()) if length > 1)
    given = tuple(length for length in (data.shape if is_grey else data.shape[:-1]) if length > 1)
    if len(given) == len(own) and given != own:  # most often a sinogram that lies on its side
        raise ValueError(f"data has shape {data.shape}, but the operator gives {operator.data_shape}")
    return data.ravel() if is_grey else data.reshape(rows, -1)


def as_bounds(bounds: Bounds | None) -> tuple[float, float]:
    """The least and the greatest intensity, which may be infinite."""
    if bounds is None:
        return -np.inf, np.inf
    if np.array(bounds, object).shape != (2,):
        raise ValueError(f"bounds must be a pair (low, high), with None for no limit, got {bounds!r}")
    low, high = (
        far if end is None or end == far else as_floats("bounds", end).item()
        for end, far in zip(bounds, (-np.inf, np.inf))
    )
    if low >= high:
        raise ValueError(f"bounds must have low < high, got {bounds!r}")
    return low, high


def check_bounds_are_intensities(bounds: Bounds | None, stored: Array) -> None:
    """A picture of integers is read from 0 to 1, so bounds in its stored units would miss it altogether."""
    if stored.dtype.kind in "iu" and any(1 < end < np.inf for end in as_bounds(bounds)):
        raise ValueError(f"bounds must be from 0 (black) to 1 (white) for an image of integers, got {bounds!r}")
