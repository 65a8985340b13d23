from __future__ import annotations

import datetime as dt
import gc
import itertools
import traceback
import weakref
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Literal, NamedTuple

import pytest

import belfrog
from belfrog import Term


def test_annotations_say_what_is_passed_and_what_is_answered(kb):
    @kb.procedure("Even")
    def even(n: int) -> bool:
        return n % 2 == 0

    @kb.procedure("Letter")
    def letters(word: str) -> Iterator[tuple[int, str]]:
        yield from enumerate(word)

    @kb.procedure("Types")
    def types(a: str, b: float, c: Decimal, d: dt.date, e: Term, f: bool, g: int | None, h) -> str | None:
        return " ".join(type(value).__name__ for value in (a, b, c, d, e, f, g, h))

    assert str(kb.ask("Even(7)?")) == "~Even(7)\n"
    assert len(kb.ask("Even(1.5)?")) == 0
    assert kb.ask("Letter(ox, ?at, ?letter)").to_tuples() == [(0, "o"), (1, "x")]
    [answer] = kb.ask('Types(1, 2, 3, 2027-01-31, f(x), true, "", 0.5, ?t)')
    assert answer.t == "str float Decimal date Term bool NoneType Decimal"
    assert even(2)


def test_functions_with_different_modes_share_a_name(kb):
    kb.procedure("Hex")(lambda number: f"x{number:x}")
    kb.procedure("Hex", mode="-+")(lambda text: int(text[1:], 16))
    assert kb.ask("Hex(255, ?x) and Hex(?n, x10)").to_tuples() == [("xff", 16)]


def test_an_endless_generator_stops_when_there_are_enough_answers(kb):
    @kb.procedure("From")
    def count_from(start: int):
        yield from itertools.count(start)

    kb.set_limits(time=60)
    [reply] = kb.run("From(5, ?n)? (3)")
    assert len(reply.outcome) == 3


def test_an_exception_arrives_with_its_traceback_and_the_knowledge_base_goes_on(kb):
    @kb.procedure("Inverse")
    def inverse(n: int) -> float:
        return 1 / n

    kb.tell("N({0, 4}).  {N(?n), Inverse(?n, ?i)} &=> Has(?n, ?i).")
    for _ in range(2):
        with pytest.raises(ZeroDivisionError) as raised:
            kb.ask("Has(?n, ?i)")
        assert traceback.extract_tb(raised.value.__traceback__)[-1].line == "return 1 / n"
        [note] = raised.value.__notes__
        assert "Inverse(0,_) failed" in note
    assert kb.ask("Has(4, ?i)").to_tuples() == [(Decimal("0.25"),)]
    kb.retract("N(0)")
    assert kb.count("Has(?n, ?i)") == 1


@pytest.mark.parametrize("exception", [ConnectionError, KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("threads", [None, 2])
def test_a_call_that_failed_is_made_again(exception, threads):
    kb = belfrog.KnowledgeBase(threads=threads)
    failures = [exception()]

    @kb.procedure("Fetch")
    def fetch(n: int) -> int:
        if n == 2 and failures:
            raise failures.pop()
        return n

    kb.tell("N({1, 2, 3}).  {N(?n), Fetch(?n, ?m)} &=> Got(?m).")
    with pytest.raises(exception):
        kb.ask("Got(?m)")
    assert kb.count("Got(?m)") == 3


def test_a_faulty_result_is_an_error(kb):
    kb.procedure("Huge")(lambda n: float("inf"))
    kb.procedure("Pair", mode="+--")(lambda n: (1, 2, 3))
    with pytest.raises(belfrog.InputError, match="infinity"):
        kb.ask("Huge(1, ?x)")
    with pytest.raises(TypeError, match="a tuple of 2"):
        kb.ask("Pair(1, ?x, ?y)")
    with pytest.raises(TypeError, match="fixed number"):
        kb.procedure("Any")(lambda *arguments: 1)


@pytest.mark.parametrize("threads", [None, 2])
def test_a_procedure_may_ask_another_knowledge_base_but_not_its_own(threads):
    kb = belfrog.KnowledgeBase(threads=threads)
    other = belfrog.KnowledgeBase()
    other.tell("Frog(fay).")
    kb.procedure("Other")(lambda name: other.count("Frog(?x)", x=name))
    kb.procedure("Own")(lambda name: kb.count("Frog(?x)"))
    assert kb.ask("Other(fay, ?n)").to_tuples() == [(1,)]
    with pytest.raises(RuntimeError, match="that is calling it"):
        kb.ask("Own(fay, ?n)")
    other.procedure("Back")(lambda name: kb.count("Frog(?x)"))
    kb.procedure("Round")(lambda name: other.count("Back(?x, ?n)", x=name))
    with pytest.raises(RuntimeError, match="that is calling it"):
        kb.ask("Round(fay, ?n)")
    with pytest.raises(RuntimeError, match="that is calling it"):
        kb.add_facts("P", [map(kb.count, ["Frog(?x)"])])


def test_a_fork_keeps_the_procedures_and_a_cycle_through_one_is_collected():
    def make():
        kb = belfrog.KnowledgeBase()
        kb.procedure("Name")(lambda n: type(kb).__name__)
        return kb.fork(), weakref.ref(kb)

    fork, parent = make()
    gc.collect()
    assert fork.ask("Name(1, ?x)").to_tuples() == [("KnowledgeBase",)]
    del fork
    gc.collect()
    assert parent() is None


class Halves(NamedTuple):
    low: float
    high: float


def test_annotations_as_people_write_them(kb):
    @kb.procedure("Halves", mode="++--")
    def halves(x: int | float, share: Annotated[float, "of one"] = 0.5) -> Halves:
        return Halves(x * share, x * (1 - share))

    @kb.procedure("Same")
    def same(x: int | float) -> int | float:
        return x

    @kb.procedure("Hour")
    def hour(time: dt.datetime, zone: Literal["local"]) -> tuple[int]:
        return (time.hour,)

    assert kb.ask("Halves(2.5, 0.2, ?a, ?b)").to_tuples() == [(Decimal("0.5"), 2)]
    assert kb.ask("Same(?x, ?y)", x=2**53 + 1)[0].y == 2**53 + 1
    assert kb.count("Halves(?x, 0.2, ?a, ?b)", x="abc") == 0
    assert kb.ask('Hour("2027-01-31 14:30:00", local, ?h)').to_tuples() == [(14,)]
