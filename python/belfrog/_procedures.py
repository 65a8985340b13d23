"""From a function's annotations to a mode of a procedure."""

from __future__ import annotations

import collections.abc as abc
import datetime as dt
import functools
import inspect
import sys
import types
import typing
import weakref
from decimal import Decimal
from typing import Any, NamedTuple

from ._native import Term

_KINDS = (str, int, float, Decimal, dt.date, bool, Term)
_COLLECTIONS = (list, set, frozenset, abc.Collection, abc.Generator, abc.Iterable, abc.Iterator, abc.Sequence)
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class Parameter(NamedTuple):
    """The name of a parameter's type, and whether it takes `None` too."""

    kind: str
    is_optional: bool


class Way:
    """One mode of a procedure, and the function that answers in it."""

    def __init__(self, function: abc.Callable[..., object], mode: str | None) -> None:
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a procedure can't be asynchronous")
        signature = inspect.signature(function)
        required = [own for own in signature.parameters.values() if own.default is own.empty]
        if any(own.kind not in _POSITIONAL for own in required if own.kind is not own.VAR_KEYWORD):
            raise TypeError("a procedure takes a fixed number of arguments, by position")
        taken = [own for own in required if own.kind in _POSITIONAL]
        self.parameters = [_parameter(_resolved(own.annotation, function)) for own in taken]

        result = _without_none(_resolved(signature.return_annotation, function))
        is_collection = (typing.get_origin(result) or result) in _COLLECTIONS
        self.gives_many = is_collection or inspect.isgeneratorfunction(function)
        if is_collection:
            result = next(iter(typing.get_args(result)), Any)
        self.mode = mode or "+" * len(taken) + "-" * _outputs(result)
        if set(self.mode) - {"+", "-"} or self.mode.count("+") != len(taken):
            raise ValueError("a mode has a `+` for each of the function's parameters, and a `-` for each result")

        # The engine's reference is weak, so that a function that refers to its knowledge base doesn't keep it for ever.
        self._function = functools.partial(function)
        self.function = weakref.ref(self._function)


def _resolved(annotation: object, function: object) -> object:
    """An annotation, which may have been kept as text."""
    if not isinstance(annotation, str):
        return annotation
    module = sys.modules.get(getattr(function, "__module__", ""))
    names = getattr(inspect.unwrap(function), "__globals__", vars(module) if module else {})  # type: ignore[arg-type]
    # The function's module may import these only for a type checker, or within a function.
    usual = {kind.__name__: kind for kind in (*_KINDS, *_COLLECTIONS)}
    holder = types.SimpleNamespace(__annotations__={"own": annotation})
    return typing.get_type_hints(holder, {**usual, **names})["own"]


def _is_union(annotation: object) -> bool:
    return typing.get_origin(annotation) in (typing.Union, types.UnionType)


def _without_none(annotation: object) -> object:
    others = [own for own in typing.get_args(annotation) if own is not type(None)]
    return others[0] if _is_union(annotation) and len(others) == 1 else annotation


def _parameter(annotation: object) -> Parameter:
    kind = _without_none(annotation)
    if isinstance(kind, type) and kind in _KINDS:
        return Parameter(kind.__name__, is_optional=kind is not annotation)
    if kind in (inspect.Parameter.empty, Any, object) or _is_union(kind):
        return Parameter("Any", is_optional=True)
    names = ", ".join(own.__name__ for own in _KINDS)
    raise TypeError(f"a procedure's parameter can't be of type {annotation}; the types are {names}")


def _outputs(result: object) -> int:
    if result is bool:
        return 0
    if (typing.get_origin(result) or result) is not tuple:
        return 1
    members = typing.get_args(result)
    if not members or Ellipsis in members:
        raise TypeError("give the type of each member of the tuple that the procedure returns, or give its `mode`")
    return len(members)
