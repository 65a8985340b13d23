"""The statements that load a program's own paths. All that comes from the program goes in quotes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ._native import Term

Path: TypeAlias = "str | os.PathLike[str]"
Columns: TypeAlias = "Iterable[str] | Mapping[str, str | None]"


def quoted(text: Path) -> str:
    printed = str(Term.apply(os.fspath(text)))
    return printed if printed.startswith('"') else f'"{printed}"'


def column_list(columns: Columns | None) -> str:
    """As `load-facts` has it. A type that is none of the three is the pattern of a date."""
    if columns is None:
        return ""
    if isinstance(columns, str):
        raise TypeError("`columns` must be a list of names, or a dictionary of names and types")
    written = []
    for name, kind in (columns if isinstance(columns, Mapping) else dict.fromkeys(columns)).items():
        if name == "#row":
            written.append(name)
        elif kind is None:
            written.append(quoted(name))
        else:
            typed = kind if kind in ("text", "number", "date") else f"date({quoted(kind)})"
            written.append(f"{quoted(name)}:{typed}")
    return f"({', '.join(written)})"


def clauses(words: str, **operands: str | None) -> str:
    """Clauses such as `skip-last-row`, and those that take an operand."""
    written = [quoted(word) for word in words.split()]
    written += [f"{clause} {quoted(operand)}" for clause, operand in operands.items() if operand is not None]
    return " ".join(written)
