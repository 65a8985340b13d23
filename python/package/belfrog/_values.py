"""The values that are none of Python's most common types."""

from __future__ import annotations

import datetime as dt
import enum
import sys
import uuid
from decimal import Decimal
from typing import Any

from ._native import Term

_EPOCH = dt.datetime(1970, 1, 1)


def plain(value: Any) -> object:
    """A `str`, a number, a `bool` or `None`; or a timestamp's seconds, its nanoseconds and whether it is in UTC."""
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, dt.datetime):
        offset = value.utcoffset()
        nanoseconds = 1000 * value.microsecond + getattr(value, "nanosecond", 0)
        clock = dt.datetime(value.year, value.month, value.day, value.hour, value.minute, value.second)
        return (clock - _EPOCH - (offset or dt.timedelta())) // dt.timedelta(seconds=1), nanoseconds, offset is not None
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, Term | set | frozenset):
        raise TypeError("a Term or a set can't be a cell of a frame; pass the rows as tuples")
    numpy = sys.modules.get("numpy")
    if numpy:
        if isinstance(value, numpy.floating):
            # As a Python float, the float32 for 0.1 would have nine more digits.
            return Decimal(str(value))
        if isinstance(value, numpy.datetime64):
            if numpy.isnat(value):
                return None
            seconds = value.astype("datetime64[s]")
            return int(seconds.astype(int)), int((value - seconds) / numpy.timedelta64(1, "ns")), False
        if isinstance(value, numpy.integer | numpy.bool_) and not isinstance(value, numpy.timedelta64):
            return value.item()
    raise TypeError(
        f"a value of type {type(value).__name__} can't be passed to belfrog; "
        "it takes str, numbers, bool, dates, times, None and Term"
    )
