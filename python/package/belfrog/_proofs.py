"""What `why` gives."""

from __future__ import annotations

import html
from functools import cached_property
from typing import NamedTuple

from . import _native


class Step(NamedTuple):
    """One formula of a proof, with what makes it hold."""

    wff: str
    reason: str
    """Such as `hypothesis`, `rule`, `procedure`, `unproven` or `fold`."""
    rule: str | None
    place: tuple[str, int] | None
    """The file and the line of the hypothesis or the rule."""
    premises: list[int]
    """Positions in `Proof.steps`."""
    remarks: list[str]


class Miss(NamedTuple):
    """One way in which a rule fails to give an unknown fact."""

    rule: str | None
    place: tuple[str, int] | None
    holding: list[str]
    failing: str | None
    shortfall: int | None
    """Where a count fails, how many decided members the rule needs."""


class Proof:
    """A shortest proof of each answer to a question or, for an unknown fact, where each rule fails."""

    def __init__(self, native: _native.Proof, question: str) -> None:
        self._native = native
        self._question = question

    @cached_property
    def steps(self) -> list[Step]:
        """Every step, each after its premises."""
        return [Step(*step) for step in self._native.steps()]

    @property
    def roots(self) -> list[Step]:
        """The last step for each answer."""
        return [self.steps[number] for number in self._native.roots()]

    @property
    def misses(self) -> list[Miss]:
        """For an unknown fact, where each rule that could give it fails."""
        return [Miss(*miss) for miss in self._native.misses()]

    def draw(self) -> _native.Picture:
        """The proof as a picture, up to 200 steps from the answers."""
        return self._native.picture(self._question)

    def __str__(self) -> str:
        return str(self._native)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
