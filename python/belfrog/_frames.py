"""Other libraries' data frames, in and out. None of those libraries is imported until it is needed."""

from __future__ import annotations

import sys
from collections.abc import Mapping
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
    if polars and isinstance(data, polars.LazyFrame):
        data = data.collect()
    if polars and isinstance(data, polars.Series):
        data = data.to_frame()
    if polars and isinstance(data, polars.DataFrame):
        data = data.cast({name: _exportable(kind) for name, kind in data.schema.items()})
    if hasattr(data, "__arrow_c_stream__"):
        capsule: object = data.__arrow_c_stream__()
        return capsule
    if isinstance(data, Mapping):
        for name, cells in data.items():
            if isinstance(cells, str | bytes | Mapping):
                raise TypeError(f"the column {name!r} must be a list of cells, but is a {type(cells).__name__}")
        return [(str(name), cells) for name, cells in data.items()]
    return None


def _exportable(kind: Any) -> Any:
    """Polars exports these types in ways of its own. As text, they are the same values."""
    import polars

    if isinstance(kind, polars.Struct):
        return polars.Struct({field.name: _exportable(field.dtype) for field in kind.fields})
    if isinstance(kind, polars.List):
        return polars.List(_exportable(kind.inner))
    return polars.String if str(kind) in ("Null", "Int128", "UInt128") else kind


def _of_pandas(frame: pandas.DataFrame) -> object:
    # An index that has a name holds data, as after `groupby`. Any other only counts the rows.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [(str(name), frame.index.get_level_values(name).to_series()) for name in named]  # type: ignore[arg-type]
    columns += [(str(name), column) for name, column in frame.items()]
    if find_spec("pyarrow"):
        import pyarrow

        try:
            arrays = [pyarrow.array(column, from_pandas=True) for _, column in columns]
        except (pyarrow.ArrowException, OverflowError, TypeError):
            pass  # A column of objects has several types, which Arrow can't hold.
        else:
            capsule: object = pyarrow.table(arrays, names=[name for name, _ in columns]).__arrow_c_stream__()
            return capsule
    return [(name, column.array if column.dtype.kind == "f" else column.tolist()) for name, column in columns]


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
