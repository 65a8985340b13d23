//! The knowledge base. Its work runs without the interpreter's lock.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use belfrog::draw::Picture as Drawn;
use belfrog::table::Datum;
use belfrog::{Checker, ErrorKind, Event, FileAccess, Handle, Outcome, Script, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping, PyString, PyTuple};

use crate::answers::Answers;
use crate::errors::{Diagnostic, raised};
use crate::frames::frame_of;
use crate::limits;
use crate::procedures::{self, Family, Function, Way};
use crate::proofs::{Picture, Proof};
use crate::values::{datum_of, is_structured, value_of, values_of};

/// Ctrl-C is looked for after this many rows.
const CHECKED_ROWS: usize = 1 << 14;
const ACCESS: [(&str, FileAccess); 3] =
    [("none", FileAccess::None), ("rule-files", FileAccess::RuleFiles), ("all", FileAccess::All)];

/// A hypothesis as it prints.
type Hypotheses = Vec<String>;

#[pyclass(frozen, module = "belfrog._native")]
pub struct KnowledgeBase {
    /// The package's own lock lets one thread at a time get this far.
    state: Mutex<State>,
    handle: Handle,
    family: Arc<Family>,
}

struct State {
    kb: belfrog::KnowledgeBase,
    checker: Checker,
    diagnostics: Vec<belfrog::Diagnostic>,
}

impl State {
    /// Runs statements, and gives the replies that are `wanted`. The first failed expectation is an error.
    fn run(&mut self, script: &Script, wanted: bool) -> belfrog::Result<Vec<belfrog::Reply>> {
        let mut replies = Vec::new();
        let ended = self.kb.run_live(script, &mut self.checker, |event| match event {
            Event::Reply(reply) if wanted => replies.push(reply),
            Event::Diagnostic(diagnostic) => self.diagnostics.push(diagnostic),
            _ => {}
        });
        ended.map(|_| replies)
    }
}

impl KnowledgeBase {
    fn of(kb: belfrog::KnowledgeBase, checker: Checker, family: Arc<Family>) -> Self {
        let handle = kb.handle();
        Self { state: Mutex::new(State { kb, checker, diagnostics: Vec::new() }), handle, family }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut State) -> belfrog::Result<T> + Send) -> PyResult<T> {
        py.detach(|| procedures::as_caller(|| work(&mut self.state()))).map_err(|error| {
            let interruption = (error.kind() == ErrorKind::Cancelled).then(|| self.family.interruption().take());
            interruption.flatten().unwrap_or_else(|| raised(py, error))
        })
    }
}

/// The values for a question's variables, by their names.
struct Given {
    terms: Vec<(String, Value)>,
    cells: Vec<(String, Datum<'static>)>,
}

impl Given {
    fn of(values: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut given = Self { terms: Vec::new(), cells: Vec::new() };
        for (name, object) in values {
            if is_structured(&object) {
                given.terms.push((name.extract()?, value_of(&object)?));
            } else {
                given.cells.push((name.extract()?, datum_of(&object)?));
            }
        }
        Ok(given)
    }

    fn values(&self, kb: &mut belfrog::KnowledgeBase, question: &str) -> belfrog::Result<Vec<(&str, Value)>> {
        let terms = self.terms.iter().map(|(name, term)| (name.as_str(), term.clone()));
        let cells = self.cells.iter().map(|(name, cell)| (name.as_str(), cell.clone()));
        kb.sought_values(question, terms.collect(), cells.collect())
    }
}

fn row_of(row: &Bound<'_, PyAny>) -> PyResult<Vec<Value>> {
    // These can be iterated over, but not as anyone means.
    if !row.is_instance_of::<PyTuple>()
        && (is_structured(row)
            || row.is_instance_of::<PyString>()
            || row.is_instance_of::<PyBytes>()
            || row.cast::<PyMapping>().is_ok())
    {
        return Err(PyTypeError::new_err(format!("a row must be a tuple of values, but one is {row:?}")));
    }
    values_of(row)
}

fn outcome_of(py: Python<'_>, outcome: Outcome) -> PyResult<Bound<'_, PyAny>> {
    match outcome {
        Outcome::Instances(answers)
        | Outcome::Bindings(answers)
        | Outcome::Inferred(answers)
        | Outcome::Listed(answers) => Answers(answers).into_bound_py_any(py),
        Outcome::Count(count) | Outcome::Written(count) => count.into_bound_py_any(py),
        Outcome::Proof(proof) => Proof(proof).into_bound_py_any(py),
        _ => Ok(py.None().into_bound(py)),
    }
}

#[pymethods]
impl KnowledgeBase {
    #[new]
    fn new() -> Self {
        Self::of(belfrog::KnowledgeBase::new(), Checker::default(), Arc::default())
    }

    fn fork(&self, py: Python<'_>) -> PyResult<Self> {
        self.work(py, |state| Ok(Self::of(state.kb.fork(), state.checker.clone(), Arc::clone(&self.family))))
    }

    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.work(py, |state| {
            state.checker = Checker::default();
            state.kb.clear()
        })
    }

    /// Runs text or a rule file, and gives each question with what came of it, if those are `wanted`.
    fn run<'py>(&self, py: Python<'py>, source: Source, wanted: bool) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let replies = self.work(py, |state| {
            let script = source.script(&mut state.kb)?;
            state.run(&script, wanted)
        })?;
        replies.into_iter().map(|reply| Ok((reply.question, outcome_of(py, reply.outcome)?))).collect()
    }

    /// Runs a statement that the package has built around a path from the program, which is always read.
    fn run_own(&self, py: Python<'_>, statement: &str) -> PyResult<()> {
        self.work(py, |state| {
            let script = Script::bytes("<statements>", statement.as_bytes())?;
            let access = state.kb.file_access();
            state.kb.set_file_access(FileAccess::All);
            let result = state.run(&script, false);
            state.kb.set_file_access(access);
            result.map(drop)
        })
    }

    fn check(&self, py: Python<'_>, source: Source) -> PyResult<Vec<Diagnostic>> {
        self.work(py, |state| {
            let script = source.script(&mut state.kb)?;
            let faults = state.kb.fork().check(&[script], &mut Checker::default());
            let errors = faults.errors.iter().map(|error| error.diagnostic().clone());
            Ok(errors.chain(faults.warnings).map(Diagnostic).collect())
        })
    }

    fn format(&self, py: Python<'_>, source: Source) -> PyResult<String> {
        self.work(py, |state| source.script(&mut state.kb).and_then(|script| state.kb.format(&script)))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.work(py, |state| state.kb.save(path))
    }

    fn add_rows(&self, py: Python<'_>, predicate: &str, rows: &Bound<'_, PyAny>) -> PyResult<()> {
        let mut values = Vec::new();
        for row in rows.try_iter()? {
            if values.len().is_multiple_of(CHECKED_ROWS) {
                py.check_signals()?;
            }
            values.push(row_of(&row?)?);
        }
        self.work(py, |state| state.kb.add_facts(predicate, values))
    }

    fn add_frame(&self, py: Python<'_>, predicate: &str, frame: &Bound<'_, PyAny>) -> PyResult<()> {
        let frame = frame_of(frame)?;
        self.work(py, |state| state.kb.add_frame(predicate, frame))
    }

    fn add_table(&self, py: Python<'_>, name: &str, frame: &Bound<'_, PyAny>, weight: Option<&str>) -> PyResult<()> {
        let frame = frame_of(frame)?;
        self.work(py, |state| state.kb.add_table(name, frame, weight))
    }

    fn register(&self, py: Python<'_>, name: String, ways: Vec<Way>) -> PyResult<()> {
        self.work(py, |state| state.kb.register(Function { name, ways, family: Arc::clone(&self.family) }))
    }

    /// `method` is `ask`, `count` or `why`.
    fn question<'py>(
        &self,
        py: Python<'py>,
        method: &str,
        question: &str,
        values: &Bound<'_, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let given = Given::of(values)?;
        let outcome = self.work(py, |State { kb, checker, diagnostics }| {
            let values = given.values(kb, question)?;
            let outcome = match method {
                "ask" => Outcome::Instances(kb.ask_with(question, values)?),
                "count" => Outcome::Count(kb.count_with(question, values)?),
                _ => Outcome::Proof(kb.why_with(question, values)?),
            };
            diagnostics.extend(kb.warnings_after_question(outcome.is_empty().then_some(question), checker));
            Ok(outcome)
        })?;
        outcome_of(py, outcome)
    }

    fn retract(&self, py: Python<'_>, pattern: &str, values: &Bound<'_, PyDict>) -> PyResult<usize> {
        let given = Given::of(values)?;
        self.work(py, |State { kb, .. }| given.values(kb, pattern).and_then(|values| kb.retract_with(pattern, values)))
    }

    /// The first few facts that both hold and are false, each with the hypotheses for it and those against it.
    fn contradictions(&self, py: Python<'_>) -> PyResult<Vec<(String, Hypotheses, Hypotheses)>> {
        let printed = |side: &[belfrog::results::Hypothesis]| side.iter().map(|own| own.wff.to_string()).collect();
        let found = self.work(py, |state| state.kb.contradictions())?.first;
        Ok(found.iter().map(|own| (own.wff.to_string(), printed(&own.affirmed_by), printed(&own.denied_by))).collect())
    }

    fn draw_rules(&self, py: Python<'_>, of: Option<&str>) -> PyResult<Picture> {
        self.work(py, |state| Drawn::of_rules(&state.kb, of).map(Picture))
    }

    fn draw_network(&self, py: Python<'_>, of: Option<&str>, given: Option<&str>) -> PyResult<Picture> {
        self.work(py, |state| Drawn::of_network(&mut state.kb, of, given).map(Picture))
    }

    fn draw_posterior(&self, py: Python<'_>, question: &str) -> PyResult<Picture> {
        self.work(py, |state| Drawn::of_posterior(&mut state.kb, question).map(Picture))
    }

    fn limits<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let current = self.state().kb.limits();
        limits::to_dict(py, current)
    }

    fn set_limits(&self, py: Python<'_>, changes: &Bound<'_, PyDict>) -> PyResult<()> {
        let current = self.state().kb.limits();
        let changed = limits::changed(current, changes)?;
        self.work(py, |state| state.kb.set_limits(changed))
    }

    fn set_file_access(&self, access: &str) -> PyResult<()> {
        let Some(&(_, access)) = ACCESS.iter().find(|&&(name, _)| name == access) else {
            return Err(PyValueError::new_err("`files` is 'none', 'rule-files' or 'all'"));
        };
        self.state().kb.set_file_access(access);
        Ok(())
    }

    fn set_threads(&self, py: Python<'_>, threads: NonZeroUsize) -> PyResult<()> {
        self.work(py, |state| state.kb.set_threads(threads))
    }

    /// Ends a call: it drops a cancellation that came too late, and gives the notes and warnings.
    fn finish(&self) -> Vec<Diagnostic> {
        self.handle.resume();
        let State { kb, diagnostics, .. } = &mut *self.state();
        diagnostics.drain(..).chain(kb.take_diagnostics()).map(Diagnostic).collect()
    }

    fn cancel(&self) {
        self.handle.cancel();
    }

    fn progress(&self) -> usize {
        self.handle.progress()
    }

    /// Whether this is one of the engine's threads, in one of this knowledge base's procedures.
    fn is_calling(&self) -> bool {
        self.family.is_served_here()
    }
}

/// Statements as a `str`, or the path of a rule file.
enum Source {
    Text(String),
    File(PathBuf),
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            object.extract().map(Self::Text)
        } else {
            object.extract().map(Self::File)
        }
    }
}

impl Source {
    fn script(&self, kb: &mut belfrog::KnowledgeBase) -> belfrog::Result<Script> {
        match self {
            Self::Text(text) => Script::bytes("<statements>", text.as_bytes()),
            Self::File(path) => kb.read_script(path),
        }
    }
}
