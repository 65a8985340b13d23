"""Other libraries' data frames, in and out. None of those libraries is imported until it is needed."""

from __future__ import annotations

import datetime as dt
import itertools
import sys
from collections.abc import Iterator, Mapping, Set
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from . import _native

if TYPE_CHECKING:
    import pandas


def as_frame(data: Any) -> object | None:
    """The capsule of an Arrow stream, or a list of each column's name and cells. `None` if it is no data frame."""
    pandas = sys.modules.get("pandas")
    polars = sys.modules.get("polars")
    if pandas and isinstance(data, pandas.Series | pandas.DataFrame):
        return _of_pandas(pandas.DataFrame(data))
    if polars and isinstance(data, polars.LazyFrame | polars.DataFrame | polars.Series):
        data = _of_polars(data)
    if hasattr(data, "__arrow_c_stream__"):
        capsule: object = data.__arrow_c_stream__()
        return capsule
    if not isinstance(data, Mapping):
        return None
    for name, cells in data.items():
        if isinstance(cells, str | bytes | Mapping | Set):
            raise TypeError(f"the column {name!r} must be a list of cells, but is a {type(cells).__name__}")
    series = {name: cells for name, cells in data.items() if pandas and isinstance(cells, pandas.Series)}
    if not all(one.index.equals(other.index) for one, other in itertools.pairwise(series.values())):
        raise ValueError("the columns have different labels; make a data frame of them, which aligns those")
    return [(str(name), _cells(cells) if name in series else list(cells)) for name, cells in data.items()]


def _cells(column: pandas.Series[Any]) -> object:
    # As a Python float, the float32 for 0.1 would have nine more digits.
    return column.array if column.dtype.kind == "f" else column.tolist()


def _of_polars(data: Any) -> object:
    import polars

    def exportable(kind: Any) -> Any:
        """Polars exports these types in ways of its own. As text, they are the same values."""
        if isinstance(kind, polars.Struct):
            return polars.Struct({field.name: exportable(field.dtype) for field in kind.fields})
        if isinstance(kind, polars.List):
            return polars.List(exportable(kind.inner))
        return polars.String if str(kind) in ("Null", "Int128", "UInt128") else kind

    frame = data.collect() if isinstance(data, polars.LazyFrame) else data
    columns = [frame] if isinstance(frame, polars.Series) else frame.get_columns()
    return polars.DataFrame([column.cast(exportable(column.dtype)) for column in columns])


def _of_pandas(frame: pandas.DataFrame) -> object:
    columns = [(str(name), column) for name, column in frame.items()]
    # An index that has a name holds data, as after `groupby`. Any other only counts the rows.
    labels = []
    for level, name in enumerate(frame.index.names):
        if name is not None:
            cells = frame.index.get_level_values(level).to_series(index=frame.index)
            if not any(own == str(name) and column.equals(cells) for own, column in columns):
                labels.append((str(name), cells))
    columns = [leaf for name, column in labels + columns for leaf in _leaves(name, column)]
    if find_spec("pyarrow") and all(_has_one_type(column) for _, column in columns):
        import pyarrow

        try:
            arrays = [pyarrow.array(column, from_pandas=True) for _, column in columns]
        except (pyarrow.ArrowException, OverflowError, TypeError):
            pass  # Arrow has no type for them, as for integers of more than 64 bits.
        else:
            capsule: object = pyarrow.table(arrays, names=[name for name, _ in columns]).__arrow_c_stream__()
            return capsule
    return [(name, _cells(column)) for name, column in columns]


def _leaves(name: str, column: pandas.Series[Any]) -> Iterator[tuple[str, pandas.Series[Any]]]:
    """The column or, if it holds dictionaries, one with a dotted name for each of their keys."""
    import pandas

    members = column.dropna().tolist() if column.dtype == object else []
    if not members or not all(isinstance(member, dict) for member in members):
        yield name, column
        return
    for key in dict.fromkeys(key for member in members for key in member):
        cells = [cell.get(key) if isinstance(cell, dict) else None for cell in column]
        yield from _leaves(f"{name}.{key}", pandas.Series(cells, dtype=object))


def _has_one_type(column: pandas.Series[Any]) -> bool:
    """Arrow would convert the other objects in a column to the type, or the time zone, of the first."""
    cells = column.cat.categories if column.dtype == "category" else column
    if cells.dtype != object:
        return True
    kinds = set(map(type, cells.dropna().tolist()))
    return len(kinds) <= 1 and not any(issubclass(kind, dt.datetime | dt.time) for kind in kinds)


class Stream:
    """Answers, as any library that takes Arrow's streams can read them."""

    def __init__(self, answers: _native.Answers, floats: bool) -> None:
        self._answers = answers
        self._floats = floats

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._answers.stream(self._floats)


def to_pandas(answers: _native.Answers, floats: bool) -> pandas.DataFrame:
    """A column has one of pandas' own types only where that holds its cells as they are."""
    import pandas

    arrays = None
    if find_spec("pyarrow"):
        import pyarrow

        arrays = pyarrow.table(Stream(answers, floats)).columns
    columns = {}
    for position, name in enumerate(answers.names()):
        if arrays and _keeps_its_cells(arrays[position], answers, position):
            columns[name] = arrays[position].to_pandas()
            continue
        cells = answers.column(position, floats)
        kinds = set(map(type, cells))
        is_plain = kinds in ({int}, {str}) or (float in kinds and kinds <= {int, float, type(None)})
        columns[name] = pandas.Series(cells, dtype=None if is_plain else object)
    return pandas.DataFrame(columns)


def _keeps_its_cells(array: Any, answers: _native.Answers, position: int) -> bool:
    if array.type == "double":
        return True
    return array.null_count == 0 and (
        array.type == "int64" or (array.type == "large_string" and answers.is_text(position))
    )
