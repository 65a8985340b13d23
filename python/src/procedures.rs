//! Python's functions as procedures.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use belfrog::procedure::Failure;
use belfrog::table::Datum;
use belfrog::{Call, Code, FromTerm, Mode, Procedure, Signature, Stop};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::values::{Term, decimal_of, object_of, value_of, values_of};

thread_local! {
    /// Whether this thread has called the engine, and is not just one of the engine's own.
    static IS_CALLER: Cell<bool> = const { Cell::new(false) };
    /// If it is one of those, the family whose procedure it is running.
    static SERVED: RefCell<Option<Arc<Family>>> = const { RefCell::new(None) };
}

/// What a knowledge base shares with its forks, as it does its procedures.
#[derive(Default)]
pub struct Family {
    /// A `KeyboardInterrupt` or the like, which has cancelled the work and is to be raised once that has stopped.
    interruption: Mutex<Option<PyErr>>,
}

impl Family {
    pub fn interruption(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.interruption.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether this is one of the engine's threads, and is in one of the family's procedures.
    pub fn is_served_here(self: &Arc<Self>) -> bool {
        SERVED.with_borrow(|served| served.as_ref().is_some_and(|served| Arc::ptr_eq(served, self)))
    }
}

pub fn as_caller<T>(work: impl FnOnce() -> T) -> T {
    let outer = IS_CALLER.replace(true);
    let result = work();
    IS_CALLER.set(outer);
    result
}

/// One mode of a procedure, as `belfrog._procedures.Way` describes it.
#[derive(FromPyObject)]
pub struct Way {
    mode: String,
    /// A weak reference, so that Python's collector sees any cycle through the function.
    function: Py<PyAny>,
    parameters: Vec<Parameter>,
    gives_many: bool,
}

#[derive(FromPyObject)]
struct Parameter {
    kind: Kind,
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Any,
    Str,
    Int,
    Float,
    IntOrFloat,
    Decimal,
    Date,
    DateTime,
    Bool,
    Term,
}

impl FromPyObject<'_, '_> for Kind {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(match name.extract::<&str>()? {
            "str" => Self::Str,
            "int" => Self::Int,
            "float" => Self::Float,
            "int or float" => Self::IntOrFloat,
            "Decimal" => Self::Decimal,
            "date" => Self::Date,
            "datetime" => Self::DateTime,
            "bool" => Self::Bool,
            "Term" => Self::Term,
            _ => Self::Any,
        })
    }
}

impl Parameter {
    /// The argument as this type, unless it does not fit.
    fn pass<'py>(&self, py: Python<'py>, term: belfrog::Term<'_>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let passed = match (self.kind, Datum::of_term(term)) {
            (Kind::Any, datum) => object_of(py, datum, false),
            (_, Datum::Missing) if self.is_optional => object_of(py, Datum::Missing, false),
            (Kind::Term, _) => Term(term.into()).into_bound_py_any(py),
            (Kind::Str, _) if let Some(text) = Cow::from_term(term) => text.into_bound_py_any(py),
            (Kind::Int, Datum::Number(number)) if number.is_whole() => object_of(py, Datum::Number(number), false),
            (Kind::Float, _) if let Some(float) = f64::from_term(term) => float.into_bound_py_any(py),
            (Kind::IntOrFloat, number @ Datum::Number(_)) => object_of(py, number, true),
            (Kind::Decimal, Datum::Number(number)) => decimal_of(py, &number),
            (Kind::Date, date @ Datum::Date(_)) => object_of(py, date, false),
            (Kind::DateTime, _) if let Some(text) = term.as_symbol() => {
                return Ok(py.import("datetime")?.getattr("datetime")?.call_method1("fromisoformat", (text,)).ok());
            }
            (Kind::Bool, Datum::Text(text)) if let Ok(holds) = text.parse::<bool>() => holds.into_bound_py_any(py),
            _ => return Ok(None),
        };
        passed.map(Some)
    }
}

impl Way {
    /// The positions of the arguments that the function takes.
    fn inputs(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        self.mode.match_indices('+').map(|(position, _)| position).zip(&self.parameters)
    }

    fn answer(&self, py: Python<'_>, call: &mut Call<'_>) -> PyResult<()> {
        let mut arguments = Vec::new();
        for (position, parameter) in self.inputs() {
            let Some(argument) = parameter.pass(py, call.argument(position))? else { return Ok(()) };
            arguments.push(argument);
        }
        let result = self.function.bind(py).call0()?.call1(PyTuple::new(py, arguments)?)?;
        if result.is_none() {
            return Ok(());
        }
        if !self.gives_many {
            return self.give(&result, call);
        }
        if result.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err("the function must give several answers, but returned a str"));
        }
        for answer in result.try_iter()? {
            self.give(&answer?, call)?;
            if call.should_stop() {
                break;
            }
        }
        Ok(())
    }

    fn give(&self, answer: &Bound<'_, PyAny>, call: &mut Call<'_>) -> PyResult<()> {
        match self.mode.len() - self.parameters.len() {
            0 => call.decide(answer.is_truthy()?),
            1 if !answer.is_instance_of::<PyTuple>() => call.answer([value_of(answer)?]),
            outputs if answer.cast::<PyTuple>().is_ok_and(|own| own.len() == outputs) => {
                call.answer(values_of(answer)?)
            }
            outputs => {
                return Err(PyTypeError::new_err(format!("an answer must be a tuple of {outputs}, but is {answer:?}")));
            }
        }
        Ok(())
    }
}

pub struct Function {
    pub name: String,
    pub ways: Vec<Way>,
    pub family: Arc<Family>,
}

impl Function {
    fn call_attached(&self, py: Python<'_>, call: &mut Call<'_>) -> Result<(), Stop> {
        if call.should_stop() {
            return Ok(());
        }
        match self.ways[call.mode()].answer(py, call) {
            Ok(()) => Ok(()),
            Err(error) if error.is_instance_of::<PyException>(py) => {
                Err(Failure::coded(Code::PLUGIN_ERROR, &error).caused_by(error).into())
            }
            Err(interruption) => {
                *self.family.interruption() = Some(interruption);
                call.cancel();
                Ok(())
            }
        }
    }
}

impl Procedure for Function {
    fn signature(&self) -> Signature {
        let mode = |way: &Way| if way.gives_many { Mode::new(&way.mode) } else { Mode::new(&way.mode).single() };
        let inputs = self.ways.iter().flat_map(Way::inputs);
        let numeric =
            inputs.filter(|(_, own)| matches!(own.kind, Kind::Int | Kind::Float | Kind::IntOrFloat | Kind::Decimal));
        let signature =
            Signature::new(&self.name, self.ways.iter().map(mode)).numeric(numeric.map(|(position, _)| position));
        // A costly one's calls come in batches, each of which takes the interpreter's lock once. But it must give all
        // of its answers, and a generator's may have no end.
        if self.ways.iter().any(|way| way.gives_many) { signature } else { signature.costly() }
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        self.call_batch(std::slice::from_mut(call)).pop().unwrap_or(Ok(()))
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        let outer = (!IS_CALLER.get()).then(|| SERVED.replace(Some(Arc::clone(&self.family))));
        let results = Python::attach(|py| calls.iter_mut().map(|call| self.call_attached(py, call)).collect());
        if let Some(outer) = outer {
            SERVED.set(outer);
        }
        results
    }
}
