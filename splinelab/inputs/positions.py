"""Where samples were taken: numbers, times or rows of features, read the same way in training and afterwards."""

import datetime
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, as_floats, as_matrix, unwrap
from .tables import Names, as_table, column_title, is_pandas, titled_columns
from .times import read_times

DAY = np.timedelta64(1, "D")
EXACT_INTEGERS = 2**53  # floats hold every integer up to this
PER_DAY = {"days": 1, "hours": 24, "minutes": 1440, "seconds": 86_400, "ms": 86_400e3, "µs": 86_400e6}
FEWEST_UNITS = 3  # durations are drawn in the largest unit of which they span this many


class Kind(Enum):
    """What positions are, in the words of an error. One kind is never read as another."""

    NUMBERS = "numbers"
    DURATIONS = "durations"
    DATES = "dates with no time zone"
    ZONED_DATES = "dates with a time zone"


def _read(name: str, value: Any) -> tuple[Array, Kind, datetime.tzinfo | None]:
    """Times, integers or floats, whichever keeps every digit; their kind; and their time zone."""
    table = as_table(value)
    if table is not None and table.shape[1] == 1:
        return _read(column_title(name, table.columns[0]), table.iloc[:, 0])
    if table is not None:
        raise ValueError(f"{name} must be one-dimensional, got a table of {table.shape[1]} columns; pass one of them")
    array, zone = read_times(name, value)
    if array.dtype.kind == "M":
        return array, Kind.DATES if zone is None else Kind.ZONED_DATES, zone
    if array.dtype.kind == "m":
        return array, Kind.DURATIONS, None
    return array if array.dtype.kind in "iu" else as_floats(name, array), Kind.NUMBERS, None


def _integer_difference(integers: Array, origin: int) -> Array:
    """In two halves of 32 bits, each exact as a float, so that nothing overflows."""
    high, low = np.divmod(integers.astype(f"{integers.dtype.kind}8"), 2**32)
    origin_high, origin_low = divmod(origin, 2**32)
    return (high - float(origin_high)) * 2**32 + (low - float(origin_low))


class Axis:
    """Measures 1-D positions from the smallest sample. Dates and durations count in days.

    The origin comes off before anything is rounded to floats, so timestamps near 1e18 stay distinct.
    """

    def __init__(self, x: ArrayLike, name: str = "x", *, keep_zero: bool = False) -> None:
        """With `keep_zero`, the origin is 0 where that loses nothing: not for dates, or for huge integers."""
        positions, self.kind, self.zone = _read(name, x)
        if not positions.size:
            raise ValueError(f"{name} is empty")
        self.names = Names.of(x=x)
        self.origin = positions.min()
        self.unit = _drawing_unit(np.ptp(positions) / DAY) if self.kind is Kind.DURATIONS else None
        if keep_zero and not self.dated and abs(self.shift) <= EXACT_INTEGERS:
            self.origin = self.origin - self.origin

    @property
    def dated(self) -> bool:
        return self.kind in (Kind.DATES, Kind.ZONED_DATES)

    def offsets(self, x: ArrayLike, name: str = "x") -> Array:
        positions, kind, _ = _read(name, self.names.in_order(name, x))
        if not positions.size:
            return np.empty(positions.shape)
        if kind is not self.kind:
            raise ValueError(
                f"{name} must hold {self.kind.value}, as the samples do, got {kind.value}. {self._remedy(kind)}"
            )
        if kind is not Kind.NUMBERS:
            return np.asarray((positions - self.origin) / DAY)
        if positions.dtype.kind in "iu" and self.origin.dtype.kind in "iu":
            return np.asarray(_integer_difference(positions, int(self.origin)))
        return np.asarray(positions - float(self.origin))

    def _remedy(self, given: Kind) -> str:
        if self.kind is Kind.ZONED_DATES:
            return f"Say where they are, as with pd.to_datetime(dates).tz_localize({str(self.zone)!r})"
        if self.kind is Kind.DURATIONS:
            return "Give them a unit, as with pd.to_timedelta(numbers, unit='s')"
        if self.kind is Kind.DATES and given is Kind.ZONED_DATES:
            return "Convert them to the samples' zone, and drop it with tz_localize(None)"
        return "Write them as the samples were written"

    def positions(self, offsets: Array) -> Array:
        """The inverse of `offsets`. NumPy has no time zones, so zoned dates come as a pandas DatetimeIndex."""
        if self.kind is Kind.NUMBERS:
            return self.origin + offsets
        tick = np.array(1, (self.origin - self.origin).dtype)  # a microsecond, or less if the samples need it
        times = self.origin + np.round(offsets * (DAY / tick)).astype(tick.dtype)
        if self.zone is None:
            return times
        import pandas as pd

        return pd.to_datetime(times, utc=True).tz_convert(self.zone)

    def drawn(self, offsets: Array) -> Array:
        """Coordinates for a plot: matplotlib's own for dates, and for durations the number of `unit`."""
        return self.drawn_for(self, offsets)

    def drawn_for(self, other: "Axis", offsets: Array) -> Array:
        """Coordinates for this axis's plot, of offsets along another of the same kind."""
        return (other.shift + offsets) * PER_DAY[self.unit or "days"]

    def undrawn(self, coordinate: float) -> float:
        """The inverse of `drawn`."""
        return coordinate / PER_DAY[self.unit or "days"] - self.shift

    @property
    def shift(self) -> float:
        """The origin as a number. A date gives its days since 1970, as in matplotlib."""
        if self.kind is Kind.NUMBERS:
            return float(self.origin)
        return float((self.origin - np.datetime64("1970-01-01") if self.dated else self.origin) / DAY)


def _drawing_unit(days: float) -> str:
    return next((unit for unit, count in PER_DAY.items() if days * count >= FEWEST_UNITS), "µs")


class Features:
    """The training inputs as a matrix X of shape (M, D), and new inputs read the same way.

    A vector is one feature. A table's columns are matched by name. Durations count in days, and so do dates, from
    the earliest in their column.
    """

    def __init__(self, X: ArrayLike, name: str = "X") -> None:
        self.name = name
        self.names = Names.of(X=X)
        self.axes: list[Axis] = []  # one for each column, unless all are plain numbers
        if _needs_axes(name, X):
            self.axes = [Axis(column, title, keep_zero=True) for title, column in _columns(name, X)]
        self.X = as_matrix(name, self._offsets(_columns(name, X)) if self.axes else X)

    def _offsets(self, columns: list[tuple[str, Any]]) -> Array:
        return np.stack([axis.offsets(column, title) for axis, (title, column) in zip(self.axes, columns)], axis=-1)

    def __call__(self, X: ArrayLike) -> Array:
        """Shape (..., D)."""
        X = self.names.in_order(self.name, X)
        count = self.X.shape[1]
        shape = np.shape(X) if is_pandas(X, "DataFrame", "Series", "Index") else unwrap(self.name, X).shape
        is_one_column = count == 1 and len(shape) < 2
        if not is_one_column and shape[-1:] != (count,):
            raise ValueError(f"{self.name} must have {count} columns, as in training, got shape {shape}")
        if self.axes:
            return self._offsets([(self.name, X)] if is_one_column else _columns(self.name, X, as_row=True))
        array = as_floats(self.name, X)
        return array[..., None] if is_one_column else array

    def axis(self, column: int) -> Axis:
        return self.axes[column] if self.axes else Axis([0.0])

    def drawn(self, rows: Array) -> Array:
        """Coordinates for a plot, for rows of shape (M, D)."""
        return np.column_stack([self.axis(place).drawn(column) for place, column in enumerate(rows.T)])

    def restore(self, rows: Array) -> Array:
        """Rows of numbers as the caller would write them. A vector is one feature."""
        if self.X.shape[1] == 1:
            return self.axis(0).positions(rows.ravel())
        if not self.axes:
            return self.names.table(rows)
        columns = {place: axis.positions(rows[:, place]) for place, axis in enumerate(self.axes)}
        return self.names.table(as_table(columns))


def _needs_axes(name: str, X: Any) -> bool:
    """Unless floats hold X as it is. They would not for times, text, or a column of huge integers."""
    table = as_table(X)
    if table is None and not is_pandas(X, "Series", "Index"):
        X = unwrap(name, X)
    kinds = {X.dtype.kind} if table is None else {dtype.kind for dtype in table.dtypes}
    if kinds <= set("iu") and np.ndim(X) in (1, 2):
        return bool(np.abs(as_floats(name, X)).max(initial=0) > EXACT_INTEGERS)
    return not kinds <= set("biuf")


def _columns(name: str, X: Any, as_row: bool = False) -> list[tuple[str, Any]]:
    """Each column, after what an error should call it. A vector is one column, or else one row."""
    table = as_table(X)
    if table is not None:
        return list(titled_columns(name, table))
    if is_pandas(X, "Series", "Index") and not as_row:
        return [(name, X)]
    array = unwrap(name, X)
    if array.ndim < 2 and not as_row:
        return [(name, array)]
    return [(column_title(name, place), array[..., place]) for place in range(array.shape[-1])]
