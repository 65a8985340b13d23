import datetime as dt
from decimal import Decimal

import duckdb
import pandas
import polars
import pyarrow
import pytest

import belfrog

COLUMNS = {
    "item": ["pump", "seal", None],
    "count": [2**60 + 1, None, -3],
    "cost": [12.5, float("nan"), 3.0],
    "exact": [Decimal("0.10"), None, Decimal("7.00")],
    "due": [dt.date(2027, 1, 31), None, dt.date(1969, 1, 1)],
    "none": [None, None, None],
}
ROWS = [
    (None, -3, 3, 7, dt.date(1969, 1, 1), None),
    ("pump", 2**60 + 1, Decimal("12.5"), Decimal("0.1"), dt.date(2027, 1, 31), None),
    ("seal", None, None, None, None, None),
]
QUESTION = "P(?item, ?count, ?cost, ?exact, ?due, ?none)"


@pytest.fixture(params=["pyarrow", "no pyarrow"])
def either_way(request, monkeypatch):
    if request.param == "no pyarrow":
        monkeypatch.setattr("belfrog._frames.find_spec", lambda name: None)


def in_pandas():
    frame = pandas.DataFrame({**COLUMNS, "count": pandas.array(COLUMNS["count"], dtype="Int64")})
    return frame.astype({"item": "category", "due": "datetime64[ns]", "cost": "float32"})


@pytest.mark.parametrize(
    "make",
    [
        lambda: COLUMNS,
        lambda: zip(*COLUMNS.values(), strict=True),
        in_pandas,
        lambda: in_pandas().iloc[[2, 0, 1]],
        lambda: in_pandas().set_index(["item", "count"]),
        lambda: polars.DataFrame(COLUMNS),
        lambda: polars.DataFrame(COLUMNS).cast({"item": polars.Categorical}).lazy(),
        lambda: pyarrow.table(COLUMNS),
        lambda: pyarrow.concat_tables([pyarrow.table(COLUMNS).slice(2), pyarrow.table(COLUMNS).slice(0, 2)]),
        lambda: duckdb.from_arrow(pyarrow.table(COLUMNS)),
    ],
)
def test_every_kind_of_frame_gives_the_same_facts(kb, either_way, make):
    kb.add_facts("P", make())
    assert kb.ask(QUESTION).to_tuples() == ROWS


def test_frames_of_answers_hold_the_same_cells(kb, either_way):
    kb.add_facts("P", COLUMNS)
    answers = kb.ask(QUESTION)
    frame = answers.to_pandas()
    assert list(frame.columns) == list(COLUMNS)
    assert list(frame.itertuples(index=False, name=None)) == ROWS
    assert answers.to_polars().rows() == polars.DataFrame(answers).rows() == ROWS
    assert [tuple(row.values()) for row in answers.to_arrow().to_pylist()] == ROWS
    assert duckdb.sql("SELECT * FROM answers").fetchall() == ROWS
    assert answers.to_pandas(floats=True)["cost"].dtype == "float64"
    assert answers.to_polars(floats=True)["cost"].to_list() == [3.0, 12.5, None]


def test_a_column_of_several_types_keeps_each(kb, either_way):
    cells = [Decimal("1e-60"), 2, 10**30, dt.date(2027, 1, 31), "two"]
    kb.add_facts("P", pandas.DataFrame({"x": cells, "n": range(5)}))
    frame = kb.ask("P(?x, ?n)").to_pandas()
    assert frame["x"].tolist() == cells
    assert frame["n"].dtype == "int64"
    assert kb.ask("P(?x, ?n)").to_polars()["x"].to_list()[1:] == ["2", str(10**30), "2027-01-31", "two"]


def test_no_answers_are_a_frame_with_columns(kb, either_way):
    kb.add_facts("P", pandas.DataFrame({"x": [], "y": []}))
    assert list(kb.ask("P(?x, ?y)").to_pandas().columns) == ["x", "y"]
    assert kb.ask("P(?x, ?y)").to_polars().shape == (0, 2)


def test_a_faulty_frame_adds_no_row(kb, either_way):
    kb.add_facts("P", [(0,)])
    with pytest.raises(belfrog.InputError, match="<frame>:2: the column `x` has an infinity"):
        kb.add_facts("P", pandas.DataFrame({"x": [1.0, float("inf")]}))
    with pytest.raises(belfrog.InputError, match="a list"):
        kb.add_facts("P", polars.DataFrame({"x": [[1]]}))
    assert kb.count("P(?x)") == 1


def test_equal_rows_are_not_summed_as_one(kb):
    kb.add_facts("Sale", pandas.DataFrame({"amount": [10, 10]}))
    kb.tell("all(s)(sum(a)(Sale(a) : s) => Total(s)).")
    with pytest.raises(belfrog.InputError) as raised:
        kb.ask("Total(?s)")
    assert raised.value.code == "equal-rows"


def test_a_frame_is_a_table_for_generative_logic(kb, root):
    question = "Posterior(?table, surface(?shape), shadow(upper), ?p)"
    kb.load_data("file", root / "rules/discs.csv", weight="seen")
    kb.add_table("frame", pandas.read_csv(root / "rules/discs.csv"), weight="seen")
    from_file, from_frame = (kb.ask(question, table=name).to_tuples() for name in ("file", "frame"))
    assert [row[1:] for row in from_frame] == [row[1:] for row in from_file]
    assert sorted(row[2] for row in from_frame) == [Decimal("0.25"), Decimal("0.75")]


def test_other_programs_read_what_into_writes(tmp_path):
    kb = belfrog.KnowledgeBase(files="all")
    kb.add_facts("P", COLUMNS)
    kb.tell(f"ask {QUESTION} into {belfrog.Term.apply(str(tmp_path / 'a.parquet'))}")
    assert polars.read_parquet(tmp_path / "a.parquet").rows() == ROWS
    assert duckdb.read_parquet(str(tmp_path / "a.parquet")).fetchall() == ROWS
    assert pandas.read_parquet(tmp_path / "a.parquet")["exact"].tolist() == [row[3] for row in ROWS]


@pytest.mark.parametrize(
    "cells",
    [
        [dt.date(2027, 1, 1), dt.datetime(2027, 1, 2, 10, 30)],
        [dt.date(2027, 1, 2), 5],
        [1.5, True],
        [dt.datetime(2027, 1, 2, 10), dt.datetime(2027, 1, 2, 11, tzinfo=dt.timezone.utc)],
    ],
)
def test_no_object_is_converted_to_the_type_of_another(kb, cells):
    kb.add_facts("Frame", pandas.DataFrame({"x": pandas.Series(cells, dtype=object)}))
    kb.add_facts("Rows", [(cell,) for cell in cells])
    assert kb.count("Frame(?x) and Rows(?x)") == 2


def test_labels_keep_cells_together(kb):
    frame = pandas.DataFrame({"k": list("aabc")})
    kb.add_facts("Counted", frame.groupby("k")["k"].count())
    assert kb.ask("Counted(?k, ?n)").to_tuples() == [("a", 2), ("b", 1), ("c", 1)]
    kb.add_facts("Once", frame.set_index("k", drop=False))
    assert kb.count("Once(?k)") == 3
    with pytest.raises(ValueError, match="different labels"):
        kb.add_facts("Paired", {"n": pandas.Series({"a": 1, "b": 2}), "m": pandas.Series({"b": 20, "a": 10})})
    kb.add_facts("Paired", {"n": pandas.Series([0.1, 2], dtype="float32"), "m": [2**60 + 1, None]})
    assert kb.ask("Paired(?n, ?m)").to_tuples() == [(Decimal("0.1"), 2**60 + 1), (2, None)]
    with pytest.raises(TypeError, match="is a set"):
        kb.add_facts("Paired", {"n": [1, 2], "m": {10, 20}})


def test_each_timestamp_of_a_frame_finds_its_row(kb):
    frame = pandas.DataFrame({"t": pandas.to_datetime(["2027-01-01 00:00", "2027-01-01 10:00"])})
    kb.add_facts("P", frame)
    kb.add_facts("Day", frame.iloc[:1])
    assert [kb.count("P(?t)", t=time) for time in frame["t"]] == [1, 1]
    assert [kb.retract(f"{name}(?t)", t=frame["t"][0]) for name in ("Day", "P")] == [1, 1]


def test_polars_columns_may_have_any_name(kb):
    kb.add_facts("P", polars.DataFrame({"x": [2.5], "*": [None]}))
    kb.add_facts("Q", polars.Series([2**100], dtype=polars.Int128))
    assert kb.ask("P(?x, ?y) and Q(?z)").to_tuples() == [(Decimal("2.5"), None, 2**100)]


def test_a_named_index_comes_first_by_every_way(kb, tmp_path):
    frames = [
        pandas.DataFrame({"k": list("aba")}).groupby("k").agg({"k": "count"}),
        pandas.DataFrame({"id": [7, 3, 9], "k": list("abc")}).set_index("id"),
        pandas.DataFrame({"k": list("abc")}, index=pandas.RangeIndex(2020, 2023, name="year")),
    ]
    for frame in frames:
        kb.clear()
        frame.to_parquet(tmp_path / "a.parquet")
        kb.add_facts("Frame", frame)
        kb.add_facts("Table", pyarrow.Table.from_pandas(frame))
        kb.load_facts("File", tmp_path / "a.parquet")
        for name in ("Frame", "Table", "File"):
            assert kb.ask(f"{name}(?a, ?b)").to_tuples() == sorted(frame.itertuples(name=None))


def test_a_column_of_dictionaries_is_one_for_each_key(kb, either_way):
    cells = [{"at": dt.date(2027, 1, 1), "in": {"n": 1}}, {"at": dt.datetime(2027, 1, 1, 5)}, None]
    kb.add_facts("P", pandas.DataFrame({"c": cells}))
    expected = [(None, None), (dt.date(2027, 1, 1), 1), ("2027-01-01 05:00:00", None)]
    assert kb.ask("P(?at, ?n)").to_tuples() == expected
