import logging
import pickle
from decimal import Decimal

import pytest

import belfrog
from belfrog import Term

RULE = "all(x)(Frog(x) => Swims(x))."


def test_the_cancer_example(kb, root):
    kb.load(root / "rules/cancer.snlog")
    cancer = Term.apply("Has", "Joe", "cancer")
    assert kb.ask("Bel(?event, ?p)", event=cancer)[0].p == Decimal("0.01163")
    evidence = {Term("Positive(X-ray(Joe))")}
    [answer] = kb.ask("BelGiven(?event, ?evidence, ?p)", event=cancer, evidence=evidence)
    assert round(answer.p, 4) == Decimal("0.0503")
    assert kb.draw_network(of="Joe", given=evidence).svg() == (root / "docs/images/cancer.svg").read_text()


def test_networks_are_loaded_learned_and_saved(kb, root, tmp_path):
    kb.add_table("days", {"rain": ["yes", "no", "no", "no"]})
    kb.learn_network(root / "tests/networks/garden.bif", "days", prior=1)
    learned = kb.ask("BelGiven(rain(yes), {}, ?p)")[0].p
    assert learned < Decimal("0.5")
    kb.save_network(tmp_path / 'my "net".bif')
    other = belfrog.KnowledgeBase()
    other.load_network(tmp_path / 'my "net".bif')
    assert other.ask("BelGiven(rain(yes), {}, ?p)")[0].p == pytest.approx(learned)


def test_why_retract_fork_and_save(kb, tmp_path):
    kb.tell(f"Frog(fay).\n{RULE}")
    fork = kb.fork()
    proof = kb.why("Swims(fay)")
    [root] = proof.roots
    assert (root.reason, root.place, proof.steps[root.premises[0]].wff) == ("rule", ("<statements>", 2), "Frog(fay)")
    assert kb.why("Swims(tim)").misses[0].failing == "Frog(tim)"
    assert kb.retract("Frog(fay)") == 1
    assert (kb.count("Swims(?x)"), fork.count("Swims(?x)")) == (0, 1)
    fork.save(tmp_path / "pond.snlog")
    kb.clear()
    kb.load(tmp_path / "pond.snlog")
    assert [reply.outcome for reply in kb.run("askcount Swims(?x)")] == [1]


def test_an_error_has_its_code_and_its_place(kb):
    with pytest.raises(belfrog.InputError) as raised:
        kb.tell("P(a).\nP(b) P(c).")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.line, error.column) == ("syntax-error", 2, 6)
    assert "P(b) P(c)." in str(error)
    with pytest.raises(belfrog.ExpectationError):
        kb.tell("expect Less(2, 1)")
    assert [fault.code for fault in kb.check("P(?x). Q(a).")] == ["free-variable"]
    assert kb.format("P( a ).") == "P(a).\n"


def test_warnings_are_python_s_and_point_at_the_caller(kb):
    with pytest.warns(belfrog.BelfrogWarning, match="never used") as caught:
        kb.tell("Frog(fay).  all(x,y)(Frog(x) => Swims(x)).")
    assert (caught[0].filename, caught[0].message.code) == (__file__, "unused-variable")
    with pytest.warns(belfrog.BelfrogWarning, match="did you mean `Swims`"):
        kb.ask("Swim(?x)")
    kb.tell("~Swims(fay).")
    with pytest.warns(belfrog.BelfrogWarning, match="contradiction"):
        kb.ask("Swims(?x)")
    assert kb.contradictions()[0].denied_by == ["~Swims(fay)"]


def test_rules_may_come_before_their_facts(kb):
    kb.tell(RULE)
    kb.add_facts("Frog", [("fay",)])
    assert (kb.count("Swims(fay)"), kb.count("Swims(tim)")) == (1, 0)


def test_no_rows_define_a_predicate_and_a_fork_hears_of_one_that_nothing_does(kb):
    kb.add_facts("Frog", [])
    kb.tell(f"{RULE}  all(x)(Newt(x) => Swims(x)).")
    with pytest.warns(belfrog.BelfrogWarning) as caught:
        kb.fork().ask("Swims(?x)")
    assert ["`Newt`" in warning.message.message for warning in caught] == [True]


def test_limits(endless):
    for limits, code in [({"derived_facts": 1000}, "fact-limit"), ({"time": 0.05}, "time-limit")]:
        fork = endless.fork()
        fork.set_limits(**limits)
        assert fork.limits == {**endless.limits, **limits}
        with pytest.raises(belfrog.LimitError) as raised:
            fork.ask("Count(?n)")
        assert raised.value.code == code
        assert f"set_limits({next(iter(limits))}=" in str(raised.value)
        assert fork.count("Count(3)") == 1
    with pytest.raises(TypeError, match="no limit `second`"):
        belfrog.KnowledgeBase(second=3)


def test_text_uses_files_only_if_allowed_and_the_program_s_paths_always_do(kb, tmp_path, caplog):
    path = tmp_path / 'a "b".csv'
    path.write_text("Parts\n\nname,first due\npump,1/2/2027\nall,\n")
    statement = f"load-facts P(name) {Term.apply(str(path))}"
    with caplog.at_level(logging.INFO, "belfrog"):
        kb.load_facts("load", path, {"#row": None, "first due": "D/M/Y"}, clauses="skip-last-row")
    assert str(kb.ask('"load"(?row, ?due)')[0].due) == "2027-02-01"
    assert "taken as a title" in caplog.text
    with pytest.raises(belfrog.InputError, match='files="all"'):
        kb.tell(statement)
    trusting = belfrog.KnowledgeBase(files="all")
    trusting.tell(statement)
    assert trusting.count("P(?name)") == 2


def test_a_query_may_span_lines(kb, root):
    kb.load_facts("P", root / "tests/typed/shell.db", query="SELECT \"count\"\n FROM orders WHERE item = 'pump'")
    assert kb.ask("P(?n)").to_tuples() == [(3,)]


def test_a_notebook_gets_users_text_escaped(kb):
    kb.add_facts("Frog", [(f"<script>{n}</script>",) for n in range(30)])
    kb.tell(f'{RULE}  load bayes\n P("<script>", 0.5).')
    shown = [
        kb.ask("Swims(?x)")._repr_html_(),
        kb.why("Swims(?x)")._repr_html_(),
        kb.why("Swims(?x)").draw()._repr_svg_(),
        kb.draw_network()._repr_svg_(),
    ]
    for page in shown:
        assert "&lt;script&gt;" in page
        assert "<script" not in page
    assert (shown[0].count("<tr>"), "30 answers" in shown[0]) == (21, True)
