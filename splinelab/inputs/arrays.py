"""Turn what callers pass into clean arrays, or say what is wrong with it."""

import numbers
from collections.abc import Collection, Sized
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tables import as_table, check_indexes, is_pandas, titled_columns

Array = NDArray[Any]


def unwrap(name: str, value: Any) -> Array:
    """An array of any dtype, from whatever NumPy or torch can convert."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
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
    table = as_table(value)
    if table is None:
        return _finite_floats(name, value)
    with suppress(ValueError):
        return _finite_floats(name, table)
    # Column by column is slower, but its error says which one is at fault.
    return np.column_stack([_finite_floats(title, column) for title, column in titled_columns(name, table)])


def _finite_floats(name: str, value: ArrayLike) -> Array:
    array = unwrap(name, value)
    if array.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, got dtype {array.dtype}")
    if array.dtype.kind == "O":
        import pandas as pd

        array = np.where(pd.isna(array), np.nan, array)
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


def weighted_samples(weights: ArrayLike | None, **columns: Any) -> tuple[Any, ...]:
    """The weights, then the columns, without the samples of weight 0: those must not shape a grid or a mesh."""
    check_indexes(**columns, weights=weights)
    if weights is None:
        return None, *columns.values()
    arrays = {name: _as_rows(name, column) for name, column in columns.items()}
    check_lengths(**arrays)
    factors = as_weights(weights, len(next(iter(arrays.values()))))
    return factors[factors > 0], *(array[factors > 0] for array in arrays.values())


def _as_rows(name: str, value: Any) -> Any:
    """Something from which a mask picks rows. What pandas holds stays there, with its names, zone and categories."""
    if is_pandas(value, "Series", "Index") or is_pandas(getattr(value, "dtype", None), "CategoricalDtype"):
        return value
    table = as_table(value)
    return np.atleast_1d(unwrap(name, value)) if table is None else table


def as_number(name: str, value: ArrayLike, *, positive: bool = False) -> float:
    """One finite number that is at least 0, or above 0 if `positive`."""
    array = as_floats(name, value)
    if array.size != 1:
        raise ValueError(f"{name} must be a single number, got shape {array.shape}")
    number = array.item()
    if number < 0 or (positive and number == 0):
        raise ValueError(f"{name} must be {'above' if positive else 'at least'} 0, got {number:g}")
    return number


def as_pair(name: str, value: ArrayLike) -> tuple[float, float]:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be a pair, one for each component, got {value!r}")
    first, second = unwrap(name, value)
    return as_number(name, first), as_number(name, second)


def as_count(name: str, value: object, low: int, high: float = np.inf) -> int:
    if not (isinstance(value, numbers.Real) and float(value).is_integer() and low <= float(value) <= high):
        limits = f"of at least {low}" if high == np.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be an integer {limits}, got {value!r}")
    return int(float(value))


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}")


def check_lengths(**arrays: Sized) -> None:
    lengths = [len(array) for array in arrays.values()]
    if len(set(lengths)) > 1:
        got = " and ".join(map(str, lengths))
        raise ValueError(f"{' and '.join(arrays)} must have the same length, got {got}")


def as_labels(name: str, value: Any) -> tuple[Array, Array]:
    """The distinct labels, sorted or in an ordered Categorical's order, and each sample's index among them."""
    if is_pandas(value, "DataFrame") and value.shape[1] == 1:
        value = value.iloc[:, 0]
    array = unwrap(name, value)
    as_vector(name, np.zeros(array.shape))
    array = array.ravel()
    if array.dtype.kind in "OT":
        array = _plain_labels(name, array.astype(object))
    if array.dtype.kind not in "US":
        as_floats(name, array)
    if not getattr(getattr(value, "dtype", None), "ordered", False):
        return np.unique(array, return_inverse=True)
    ranks = getattr(value, "array", value).codes
    _, first, indices = np.unique(ranks, return_index=True, return_inverse=True)
    return array[first], indices


def _plain_labels(name: str, labels: Array) -> Array:
    """Numbers or text, from Python objects. Anything else, such as an interval of pd.cut, is known by its text."""
    import pandas as pd

    missing = np.flatnonzero(pd.isna(labels))
    if len(missing):
        raise ValueError(f"{name} must have no missing label, but has one at index {missing[0]}; drop those samples")
    if all(isinstance(label, numbers.Real | np.bool_) for label in labels):
        return np.array(labels.tolist())
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError(f"{name} mixes text with other labels; make them all text, or all numbers")
    return labels.astype(str)
