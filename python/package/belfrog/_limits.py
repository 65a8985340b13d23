"""The limits, as keyword arguments."""

import datetime as dt
from typing import Literal, TypedDict


class Limits(TypedDict, total=False):
    """`time` is for each call, in seconds, and `memory` is in bytes."""

    time: float | dt.timedelta | None
    memory: float | None
    memory_scope: Literal["process", "knowledge-base"]
    derived_facts: int
    rounds: int
    nesting: int
    term_depth: int
    term_size: int
    digits: int


def plain(limits: Limits) -> dict[str, object]:
    """In the engine's own types."""
    converted: dict[str, object] = dict(limits)
    time, memory = limits.get("time"), limits.get("memory")
    if isinstance(time, dt.timedelta):
        converted["time"] = time.total_seconds()
    if isinstance(memory, float):
        converted["memory"] = int(memory)
    return converted
