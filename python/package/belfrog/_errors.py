"""Exceptions and warnings."""

from __future__ import annotations

import logging
import re
import warnings
from collections.abc import Iterable

from ._native import Diagnostic

_RAISING_A_LIMIT = re.compile(r"--max-[a-z-]+ or `Limits::(\w+)`")
_FILES_HINT = 'in Python, make the knowledge base with `files="all"`, or pass the path to one of its `load` methods'


class _Reported(Exception):
    """The parts of a diagnostic are plain attributes, so that it can be pickled."""

    code: str
    """The kind of cause, under a stable name such as `syntax-error`."""
    message: str
    hint: str | None
    file: str | None
    line: int | None
    column: int | None

    def _describe(self, diagnostic: Diagnostic) -> None:
        for name in ("code", "message", "hint", "file", "line", "column"):
            setattr(self, name, getattr(diagnostic, name))


class Error(_Reported):
    """Why a call failed. The knowledge base stays usable."""


class InputError(Error, ValueError):
    """A fault in a statement, a file or a value."""


class LimitError(Error):
    """The work passed a limit."""


class CancelledError(Error):
    """`KnowledgeBase.cancel` stopped the work."""


class ExpectationError(Error, AssertionError):
    """An `expect` statement does not hold."""


class BelfrogWarning(_Reported, UserWarning):
    """Something that is allowed, but probably not meant."""


_CLASSES = {"input": InputError, "limit": LimitError, "cancelled": CancelledError, "expectation": ExpectationError}


def _text(diagnostic: Diagnostic) -> str:
    text = str(diagnostic).removeprefix(f"{diagnostic.severity}: ")
    return _RAISING_A_LIMIT.sub(r"`set_limits(\1=...)`", text)


def exception_for(kind: str, diagnostic: Diagnostic, cause: BaseException | None) -> BaseException:
    """A procedure's own exception, with a note of the call, or else one of belfrog's."""
    text = _text(diagnostic)
    if cause is not None:
        notes: list[str] = vars(cause).setdefault("__notes__", [])
        if text not in notes:
            notes.append(text)
        return cause
    if diagnostic.code == "file-access-denied":
        text += f"\n  = hint: {_FILES_HINT}"
    error = _CLASSES[kind](text)
    error._describe(diagnostic)
    return error


def report(diagnostics: Iterable[Diagnostic], stacklevel: int) -> None:
    """Issue the warnings, and log the notes. `stacklevel` counts from the caller."""
    for diagnostic in diagnostics:
        if diagnostic.severity == "note":
            logging.getLogger("belfrog").info("%s", _text(diagnostic))
            continue
        warning = BelfrogWarning(_text(diagnostic))
        warning._describe(diagnostic)
        warnings.warn(warning, stacklevel=stacklevel + 1)
