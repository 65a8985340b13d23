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

_KINDS = (str, int, float, Decimal, dt.date, dt.datetime, bool, Term)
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
        positional = [own for own in signature.parameters.values() if own.kind in _POSITIONAL]
        # A parameter that has a default is an argument only if the mode needs it.
        needed = sum(own.default is own.empty for own in positional)
        taken = positional[: max(needed, mode.count("+") if mode else 0)]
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
    """An annotation, of which any part may have been kept as text."""
    if annotation is inspect.Parameter.empty:
        return Any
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


def _plain_types(annotation: Any) -> set[object]:
    """The types that an annotation allows, but for `None`."""
    if _is_union(annotation):
        return {kind for member in typing.get_args(annotation) for kind in _plain_types(member)}
    if typing.get_origin(annotation) is typing.Literal:
        return {type(value) for value in typing.get_args(annotation) if value is not None}
    if isinstance(annotation, typing.NewType):
        return _plain_types(annotation.__supertype__)
    return {annotation} - {type(None)}


def _parameter(annotation: object) -> Parameter:
    kinds = _plain_types(annotation)
    is_optional = type(None) in typing.get_args(annotation)
    if len(kinds) > 1 and kinds <= {int, float, Decimal}:
        if kinds == {int, float}:
            return Parameter("int or float", is_optional)
        kinds = {Decimal}
    if len(kinds) > 1 or kinds <= {Any, object}:
        return Parameter("Any", is_optional=True)
    for kind in _KINDS:
        if kind in kinds:
            return Parameter(kind.__name__, is_optional)
    names = ", ".join(own.__name__ for own in _KINDS)
    raise TypeError(f"a procedure's parameter can't be of type {annotation}; the types are {names}")


def _outputs(result: Any) -> int:
    # NumPy's truth value has one of these names too.
    if {getattr(kind, "__name__", "") for kind in _plain_types(result)} in ({"bool"}, {"bool_"}):
        return 0
    origin = typing.get_origin(result) or result
    if not (isinstance(origin, type) and issubclass(origin, tuple)):
        return 1
    members = getattr(origin, "_fields", typing.get_args(result))
    if not members or Ellipsis in members:
        raise TypeError("give the type of each member of the tuple that the procedure returns, or give its `mode`")
    return len(members)
