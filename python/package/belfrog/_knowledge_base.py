"""The knowledge base."""

from __future__ import annotations

import os
import pathlib
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from . import _limits, _native, _statements
from ._answers import Answers
from ._errors import report
from ._frames import as_frame
from ._interrupt import interruptibly
from ._native import Diagnostic, Picture, Term
from ._procedures import Way
from ._proofs import Proof
from ._statements import Columns, Path, quoted

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., object])

# How many times this process is a fork of a fork. The engine's threads don't survive one.
_generation = 0


def _note_fork() -> None:
    global _generation
    _generation += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


class Reply(NamedTuple):
    """A question as it was written, and what came of it. `askcount` and `into` give a number."""

    question: str
    outcome: Answers | Proof | int


class Contradiction(NamedTuple):
    """A fact that both holds and is false, with the hypotheses behind each side."""

    wff: str
    affirmed_by: list[str]
    denied_by: list[str]


class KnowledgeBase:
    """Facts, rules and procedures, and all that has been derived from them so far.

    `files` says whose statements may read and write files: none, those in rule files, or those in any text.
    `limits` are as for `set_limits`. Threads may share a knowledge base, and take turns; forks work side by side.
    """

    def __init__(
        self,
        *,
        files: Literal["none", "rule-files", "all"] = "rule-files",
        threads: int | None = None,
        **limits: Unpack[_limits.Limits],
    ) -> None:
        self._native = _native.KnowledgeBase()
        self._lock = threading.Lock()
        self._owner: int | None = None
        self._threads = threads
        self._generation = 0
        # The ways of each procedure, by its name and arity and then by mode.
        self._procedures: dict[tuple[str, int], dict[str, Way]] = {}
        self._native.set_file_access(files)
        self._native.set_limits(_limits.plain(limits))
        if threads is not None:
            self._native.set_threads(threads)

    def _work(self, work: Callable[..., T], *arguments: object) -> T:
        """Call the engine for a public method, and pass its warnings on to that method's caller."""
        native = self._native
        thread = threading.get_ident()
        if self._owner is not None and (self._owner == thread or native.is_calling()):
            raise RuntimeError("a procedure or a generator can't use the knowledge base that is calling it")
        diagnostics: list[Diagnostic] = []
        try:
            with self._lock:
                if self._generation != _generation:
                    native.set_threads(self._threads or os.cpu_count() or 1)
                    self._generation = _generation
                try:
                    self._owner = thread
                    return interruptibly(native, work, arguments)
                finally:
                    self._owner = None
                    diagnostics = native.finish()
        finally:
            if diagnostics:
                report(diagnostics, stacklevel=3)

    # Statements

    def tell(self, statements: str) -> None:
        """Run statements, and drop the answers to any questions among them."""
        self._work(self._native.run, statements, False)

    def load(self, path: Path) -> None:
        """Run a rule file, and drop the answers to its questions."""
        self._work(self._native.run, pathlib.Path(path), False)

    def run(self, source: Path) -> list[Reply]:
        """Run statements, or the rule file at a `pathlib.Path`, and give what comes of each question."""
        replies = []
        for question, outcome in self._work(self._native.run, source, True):
            if isinstance(outcome, _native.Answers):
                replies.append(Reply(question, Answers(outcome)))
            elif isinstance(outcome, _native.Proof):
                replies.append(Reply(question, Proof(outcome, question.removeprefix("why "))))
            else:
                replies.append(Reply(question, outcome))
        return replies

    def check(self, source: Path) -> list[Diagnostic]:
        """Find each error and warning in statements, or in the rule file at a `pathlib.Path`, and change nothing."""
        return self._work(self._native.check, source)

    def format(self, source: Path) -> str:
        """Lay statements, or the rule file at a `pathlib.Path`, out in the standard style."""
        return self._work(self._native.format, source)

    def save(self, path: Path) -> None:
        """Write a rule file that gives this knowledge base back, but for its procedures."""
        self._work(self._native.save, path)

    # Data

    def add_facts(self, predicate: str, rows: Any) -> None:
        """Assert a fact for each row, or none if any is faulty. Nothing is parsed, so any text is safe as a value.

        `rows` is a pandas, Polars or Arrow frame, a dictionary of columns, or an iterable of tuples.
        """
        frame = as_frame(rows)
        if frame is None:
            # A generator may use this knowledge base, so it is through before the lock is taken.
            self._work(self._native.add_rows, predicate, list(rows))
        else:
            self._work(self._native.add_frame, predicate, frame)

    def add_table(self, name: str, frame: Any, *, weight: str | None = None) -> None:
        """Make a table of a frame or a dictionary of columns, for generative logic and for learning."""
        columns = as_frame(frame)
        if columns is None:
            raise TypeError("a table's columns need names: pass a data frame, or a dictionary of columns")
        self._work(self._native.add_table, name, columns, weight)

    def load_facts(
        self,
        predicate: str,
        path: Path,
        columns: Columns | None = None,
        *,
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
        clauses: str = "",
    ) -> None:
        """Assert a fact for each row of a data file, as `load-facts` does.

        `columns` lists names, or maps each to `None`, "text", "number", "date" or a date's pattern such as "D/M/Y".
        `clauses` are any others, such as "encoding windows-1252 skip-last-row".
        """
        rest = _statements.clauses(clauses, sheet=sheet, table=table, query=query)
        head = quoted(predicate) + _statements.column_list(columns)
        self._work(self._native.run_own, f"load-facts {head} {quoted(path)} {rest}")

    def load_data(
        self,
        name: str,
        path: Path,
        *,
        weight: str | None = None,
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
        clauses: str = "",
    ) -> None:
        """Make a table of a data file, as `load-data` does."""
        rest = _statements.clauses(clauses, weight=weight, sheet=sheet, table=table, query=query)
        self._work(self._native.run_own, f"load-data {quoted(name)} {quoted(path)} {rest}")

    def load_network(self, path: Path) -> None:
        """Assert the Bayesian network in a BIF, XMLBIF or NET file."""
        self._work(self._native.run_own, f"load-network {quoted(path)}")

    def learn_network(self, path: Path, table: str, *, prior: float | None = None) -> None:
        """Assert the network in a file, with its probabilities estimated from a table."""
        rest = "" if prior is None else f"prior {Term.apply(prior)}"
        self._work(self._native.run_own, f"learn-network {quoted(path)} from {quoted(table)} {rest}")

    def save_network(self, path: Path) -> None:
        """Write the Bayesian network to a BIF, XMLBIF or NET file."""
        self._work(self._native.run_own, f"save-network {quoted(path)}")

    def retract(self, pattern: str, /, **values: object) -> int:
        """Remove the hypotheses that match a pattern, and give their number. What rested only on them is gone too."""
        return self._work(self._native.retract, pattern, values)

    def clear(self) -> None:
        """Forget all facts, rules and tables. Procedures and settings stay."""
        self._work(self._native.clear)

    # Procedures

    def procedure(self, name: str, *, mode: str | None = None) -> Callable[[Function], Function]:
        """Attach the decorated function as a predicate. It must be pure, since its answers are remembered.

        Its parameters are the first arguments, and its result is the last. By its annotation, a `bool` result says
        whether the instance is true, a tuple is several arguments, and an iterator or a list is several answers.
        `None` is no answer. A `mode` such as "+-+" says which arguments are parameters and which are results, and
        functions with different modes can share a name.
        """
        if not isinstance(name, str):
            raise TypeError('give the procedure its name, as in @kb.procedure("Shout")')

        def attach(function: Function) -> Function:
            way = Way(function, mode)
            key = (name, len(way.mode))
            ways = {**self._procedures.get(key, {}), way.mode: way}
            self._work(self._native.register, name, list(ways.values()))
            self._procedures[key] = ways
            return function

        return attach

    # Questions

    def ask(self, question: str, /, **values: object) -> Answers:
        """Give a question's true instances and, if it ends in `?`, its false ones.

        `values` stand in place of the variables with their names, and are never parsed.
        """
        return Answers(self._work(self._native.question, "ask", question, values))

    def count(self, question: str, /, **values: object) -> int:
        """Count a question's true instances without listing them."""
        count: int = self._work(self._native.question, "count", question, values)
        return count

    def why(self, question: str, /, **values: object) -> Proof:
        """Give a shortest proof of each instance or, for an unknown fact, where each rule fails."""
        return Proof(self._work(self._native.question, "why", question, values), question)

    def contradictions(self) -> list[Contradiction]:
        """Derive the facts that both hold and are false, and give the first few."""
        return [Contradiction(*found) for found in self._work(self._native.contradictions)]

    # Pictures

    def draw_rules(self, of: str | None = None) -> Picture:
        """Draw which predicates the rules derive from which, or just those that one depends on."""
        return self._work(self._native.draw_rules, of)

    def draw_network(self, of: object = None, given: Term | Iterable[Term | str] | str | None = None) -> Picture:
        """Draw the Bayesian networks with their beliefs, or just those that mention a value.

        `given` is the evidence of `BelGiven`: its text, a `Term`, or a set of terms and names.
        """
        if given is not None and not isinstance(given, str | Term):
            given = Term.apply(set(given))
        about = None if of is None else str(Term.apply(of))
        return self._work(self._native.draw_network, about, None if given is None else str(given))

    def draw_posterior(self, question: str) -> Picture:
        """Draw a `Posterior` or a `Share` against mu."""
        return self._work(self._native.draw_posterior, question)

    # Forks and limits

    def fork(self) -> KnowledgeBase:
        """Give a knowledge base that shares what is loaded, and changes on its own."""
        fork = object.__new__(type(self))
        native = self._work(self._native.fork)
        vars(fork).update(vars(self), _native=native, _lock=threading.Lock(), _owner=None)
        fork._procedures = dict(self._procedures)
        return fork

    __copy__ = fork

    @property
    def limits(self) -> dict[str, Any]:
        """The limits in force, by the names that `set_limits` takes."""
        return self._work(self._native.limits)

    def set_limits(self, **limits: Unpack[_limits.Limits]) -> None:
        """Change limits: `time` in seconds for each call, `memory` in bytes, `memory_scope`, `derived_facts`,
        `rounds`, `nesting`, `term_depth`, `term_size` or `digits`.
        """
        self._work(self._native.set_limits, _limits.plain(limits))

    def cancel(self) -> None:
        """From another thread, make the work in hand raise `CancelledError`."""
        if self._lock.locked():
            self._native.cancel()

    @property
    def progress(self) -> int:
        """How many rows the rules have made so far. Another thread can watch it grow."""
        return self._native.progress()
