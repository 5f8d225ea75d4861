"""Dates and durations, from NumPy, pandas, the standard library or ISO 8601 text. pandas does the parsing."""

import datetime
import re
from typing import Any

import numpy as np

from .arrays import Array, unwrap
from .tables import is_pandas

ISO_DATE = re.compile(r"\s*\d{4}-\d\d")  # pandas alone would also take "2024.5" and "1010" for dates
ISO_ZONE = re.compile(r"\d[T ]\d.*[Z+-]")  # after the time of day


def read_times(name: str, value: Any) -> tuple[Array, datetime.tzinfo | None]:
    """An array, of datetime64 or timedelta64 if `value` holds times, and its time zone. Zoned dates are put in UTC."""
    dtype = getattr(value, "dtype", None)
    if is_pandas(dtype, "DatetimeTZDtype"):
        return _to_microseconds(name, value.to_numpy(value.dtype.base)), value.dtype.tz
    if is_pandas(dtype, "PeriodDtype"):
        value = getattr(value, "array", value).to_timestamp()
    array = unwrap(name, value)
    zone = None
    if array.dtype.kind in "OUT" and array.size:
        times, zone = _from_objects(name, array.astype(object).ravel())
        array = times.reshape(array.shape)
    return _to_microseconds(name, array) if array.dtype.kind in "Mm" else array, zone


def _from_objects(name: str, items: Array) -> tuple[Array, datetime.tzinfo | None]:
    """Items that are not times come back as they are."""
    import pandas as pd

    present = items[pd.notna(items)]
    first = present[0] if len(present) else items[0]
    if isinstance(first, pd.Period):
        return pd.PeriodIndex(items).to_timestamp().to_numpy(), None
    if isinstance(first, datetime.timedelta | np.timedelta64):
        _check_all(name, present, datetime.timedelta | np.timedelta64, "durations")
        return pd.to_timedelta(items).to_numpy(), None
    if not isinstance(first, str | datetime.date | np.datetime64):
        return items, None

    _check_all(name, present, str | datetime.date | np.datetime64, "dates")
    zoned = {_has_zone(name, item) for item in present}
    if len(zoned) > 1:
        raise ValueError(f"{name} mixes dates with and without a time zone; give every date one, or none")
    instants = pd.to_datetime(items, format="ISO8601", utc=True, errors="coerce")
    unread = items[instants.isna() & pd.notna(items)]
    if len(unread):
        raise ValueError(f"{name} holds {unread[0]!r}, which is not a valid date; correct it, or drop that sample")
    return instants.tz_convert(None).to_numpy(), pd.Timestamp(first).tz


def _check_all(name: str, items: Array, kinds: Any, noun: str) -> None:
    for item in items:
        if not isinstance(item, kinds):
            raise ValueError(f"{name} mixes {noun} with other things, such as {item!r}; it must hold only one kind")


def _has_zone(name: str, date: object) -> bool:
    if not isinstance(date, str):
        return getattr(date, "tzinfo", None) is not None
    if not ISO_DATE.match(date):
        raise ValueError(
            f"{name} must hold real numbers, or ISO dates such as '2024-03-01', got the text {date!r}. Convert it with "
            "pandas: to_numeric, to_datetime with its format, or get_dummies for categories"
        )
    return bool(ISO_ZONE.search(date))


def _to_microseconds(name: str, times: Array) -> Array:
    """Unless that would lose digits. Nanoseconds overflow after 292 years, and microseconds never do."""
    noun = "date" if times.dtype.kind == "M" else "duration"
    missing = np.flatnonzero(np.isnat(times))
    if len(missing):
        raise ValueError(f"{name} contains a missing {noun} (NaT), first at index {missing[0]}; drop those samples")
    if noun == "duration" and np.datetime_data(times.dtype)[0] in ("Y", "M"):
        raise ValueError(f"{name} holds durations in months or years, which have no fixed length; give them in days")
    rounded = times.astype(f"{times.dtype.kind}8[us]")
    return rounded if np.array_equal(rounded, times) else times
