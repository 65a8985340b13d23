import datetime as dt
import math
import pickle
from decimal import Decimal

import numpy
import pytest

import belfrog
from belfrog import Term


@pytest.mark.parametrize(
    ("given", "back"),
    [
        (7, 7),
        (2.0, 2),
        (-(10**40), -(10**40)),
        pytest.param(10**5000, 10**5000, id="long"),
        (0.1, Decimal("0.1")),
        (Decimal("12.50"), Decimal("12.5")),
        (Decimal("1E+2"), 100),
        (None, None),
        (math.nan, None),
        (Decimal("NaN"), None),
        (True, "true"),
        ("7", 7),
        ("007", "007"),
        ("é\n🐸", "é\n🐸"),
        (dt.date(2027, 1, 31), dt.date(2027, 1, 31)),
        ("2027-01-31", dt.date(2027, 1, 31)),
        ("2027-02-31", "2027-02-31"),
        ("0000-01-01", "0000-01-01"),
        (dt.datetime(2027, 1, 31), dt.date(2027, 1, 31)),
        (dt.datetime(1969, 1, 31, 14, 30, 0, 5), "1969-01-31 14:30:00.000005"),
        (dt.datetime(2027, 1, 31, tzinfo=dt.timezone(dt.timedelta(hours=1))), "2027-01-30 23:00:00+00:00"),
        (numpy.float32(0.1), Decimal("0.1")),
        (numpy.uint64(2**64 - 1), 2**64 - 1),
        (numpy.datetime64("2027-01-31", "ns"), dt.date(2027, 1, 31)),
        (numpy.datetime64("NaT", "s"), None),
        (Term("f(a, ~b)"), "f(a,~b)"),
    ],
)
def test_a_value_comes_back_in_its_type(kb, given, back):
    kb.add_facts("P", [(given,)])
    [(value,)] = kb.ask("P(?x)")
    assert (value, type(value)) == (back, type(back))
    assert kb.ask("P(?x)", x=given).to_tuples() == [(back,)]


@pytest.mark.parametrize("infinity", [math.inf, -math.inf, Decimal("Infinity"), numpy.float32("inf")])
def test_an_infinity_is_an_error_and_no_row_is_added(kb, infinity):
    kb.add_facts("P", [(0,)])
    with pytest.raises(belfrog.InputError, match="infinity"):
        kb.add_facts("P", [(1,), (infinity,)])
    assert kb.count("P(?x)") == 1


@pytest.mark.parametrize("rows", [["frog"], [{"name": "frog"}], [(b"frog",)], [([1],)], [7], "frog", [{"a", "b"}]])
def test_what_is_no_row_of_values_is_refused(kb, rows):
    with pytest.raises(TypeError):
        kb.add_facts("P", rows)


def test_text_is_never_parsed(kb):
    texts = ["?x", "_", "a). Secret(b", '"', "{a, b}", "wff1", "all"]
    kb.add_facts("Says", [("frog", text) for text in texts])
    for text in texts:
        assert kb.ask("Says(?who, ?what)", what=text).to_tuples() == [("frog", text)]
        assert len(kb.why("Says(?who, ?what)", what=text).roots) == 1
        assert kb.retract("Says(?who, ?what)", what=text) == 1


def test_a_declaration_gives_the_type(kb):
    kb.tell("declare Part(code: text, made: text, due: date, cost: number)")
    kb.add_facts("Part", [("7", "2027-01-31", "2027-01-31", 3)])
    expected = [("7", "2027-01-31", dt.date(2027, 1, 31), 3)]
    assert kb.ask("Part(?a, ?b, ?c, ?d)").to_tuples() == expected
    assert kb.ask("Part(?a, ?b, ?c, ?d) and ?d > 1", a=7).to_tuples() == expected
    assert kb.ask("Part(code: ?a)").to_pandas()["a"].tolist() == ["7"]


def test_answers_are_tuples_with_names_and_a_truth(kb):
    kb.tell("Weighs(frog, 0.02).  ~Weighs(fly, 1).")
    frog, fly = answers = kb.ask("Weighs(?who, ?question)?")
    assert frog == ("frog", Decimal("0.02"))
    assert (frog.who, frog["?question"], frog[0]) == ("frog", Decimal("0.02"), "frog")
    assert (frog.holds, fly.holds, str(answers[-1])) == (True, False, "~Weighs(fly,1)")
    assert answers.to_dicts(floats=True) == [{"who": "frog", "question": 0.02}]
    assert pickle.loads(pickle.dumps(frog)) == frog
    assert kb.ask("Weighs(?who, ?question)", question=0.02)
    assert not kb.ask("Weighs(fly, 1)?")
    with pytest.raises(belfrog.InputError, match="no variable"):
        kb.ask("Weighs(?who, ?kg)", whom="frog")


def test_a_variable_may_be_named_as_a_tuple_s_method(kb):
    [answer] = kb.ask("Sum(?index, 2, ?count)", index=1)
    assert (answer.index, answer.count) == (1, 3)


def test_a_term_has_parts_and_can_be_pickled():
    term = Term.apply("Has", "a b", ~Term("f(1)"))
    assert pickle.loads(pickle.dumps(term)) == term
    assert [str(part) for part in term.parts] == ["Has", '"a b"', "~f(1)"]
    nested = frozenset()
    for _ in range(1000):
        nested = frozenset([nested])
    with pytest.raises(ValueError, match="too deep"):
        Term.apply("f", nested)
