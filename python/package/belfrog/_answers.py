"""A question's answers."""

from __future__ import annotations

import html
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from . import _frames, _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

# How many answers a notebook or a prompt shows.
_SHOWN = 20


class Answer(tuple[Any, ...]):
    """One instance of a question: a tuple of its variables' values, which their names also find.

    `str` gives the question with those values filled in.
    """

    _answers: Answers
    _row: int

    @property
    def holds(self) -> bool:
        """Whether the instance is true, and not false."""
        return self._answers._native.holds(self._row)

    def to_dict(self) -> dict[str, Any]:
        """Each variable's name and value."""
        return dict(zip(self._answers.columns, self, strict=False))

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        if isinstance(key, str):
            return self.to_dict()[key.removeprefix("?")]
        return super().__getitem__(key)

    @property
    def count(self) -> Any:
        """The value of `?count`, or else a tuple's method."""
        return self.to_dict().get("count", super().count)

    @property
    def index(self) -> Any:
        """The value of `?index`, or else a tuple's method."""
        return self.to_dict().get("index", super().index)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            values = self.to_dict()
            if name in values:
                return values[name]
        raise AttributeError(f"the question has no variable ?{name}")

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return self._answers._native.instance(self._row)

    def __repr__(self) -> str:
        return f"<Answer {self}>"

    def __reduce__(self) -> tuple[type[tuple[Any, ...]], tuple[tuple[Any, ...]]]:
        return tuple, (tuple(self),)


# It is no `Sequence`, since Polars would then take its rows for columns, and not read its stream.
class Answers:
    """The instances of a question: the true ones in a stable order, then any false ones.

    The `to_` methods give a table of the true ones, or of the false ones if only they were asked for. With `floats`,
    they give a number that is not whole as a `float`, and not as a `Decimal`.
    """

    def __init__(self, native: _native.Answers) -> None:
        self._native = native

    @property
    def columns(self) -> list[str]:
        """The names of the question's variables, without the `?`. A question that has none has the column `wff`."""
        return self._native.names()

    def __len__(self) -> int:
        return len(self._native)

    def __bool__(self) -> bool:
        """Whether the table has a row. So a question with only a false instance is false."""
        return self._native.rows() > 0

    @overload
    def __getitem__(self, index: int) -> Answer: ...
    @overload
    def __getitem__(self, index: slice) -> list[Answer]: ...
    def __getitem__(self, index: int | slice) -> Answer | list[Answer]:
        rows = range(len(self))[index]
        return self._answer(rows) if isinstance(rows, int) else [self._answer(row) for row in rows]

    def __iter__(self) -> Iterator[Answer]:
        return map(self._answer, range(len(self)))

    def _answer(self, row: int) -> Answer:
        answer = Answer(self._native.values(row, False))
        answer._answers = self
        answer._row = row
        return answer

    def to_tuples(self, *, floats: bool = False) -> list[tuple[Any, ...]]:
        """A tuple for each row."""
        columns = (self._native.column(position, floats) for position in range(len(self.columns)))
        return list(zip(*columns, strict=True))

    def to_dicts(self, *, floats: bool = False) -> list[dict[str, Any]]:
        """A dictionary for each row, by the columns' names."""
        names = self.columns
        return [dict(zip(names, row, strict=True)) for row in self.to_tuples(floats=floats)]

    def to_pandas(self, *, floats: bool = False) -> pandas.DataFrame:
        """A pandas data frame."""
        return _frames.to_pandas(self._native, floats)

    def to_polars(self, *, floats: bool = False) -> polars.DataFrame:
        """A Polars data frame."""
        import polars

        return polars.DataFrame(_frames.Stream(self._native, floats))

    def to_arrow(self, *, floats: bool = False) -> pyarrow.Table:
        """A PyArrow table."""
        import pyarrow

        return pyarrow.table(_frames.Stream(self._native, floats))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.stream(False)

    def __str__(self) -> str:
        return str(self._native)

    def __repr__(self) -> str:
        return "\n".join([*map(str, self[:_SHOWN]), f"; {self._count()}"])

    def _count(self) -> str:
        if not len(self):
            return "unknown"
        shown = f", of which these are the first {_SHOWN}" if len(self) > _SHOWN else ""
        return f"{len(self):,} answer{'' if len(self) == 1 else 's'}{shown}"

    def _repr_html_(self) -> str:
        shown = self[:_SHOWN]
        names = self.columns
        rows = [list(answer) or [str(answer)] for answer in shown]
        if not all(answer.holds for answer in shown):
            names.append("holds")
            rows = [[*row, answer.holds] for row, answer in zip(rows, shown, strict=True)]
        head = _html_row("th", names)
        body = "".join(_html_row("td", row) for row in rows)
        return f"<table><thead>{head}</thead><tbody>{body}</tbody></table><p>{self._count()}</p>"


def _html_row(tag: str, cells: Sequence[object]) -> str:
    # A notebook would typeset text between dollar signs as mathematics, but not in a `code` element.
    texts = ("" if cell is None else f"<code>{html.escape(str(cell))}</code>" for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"
