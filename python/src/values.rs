//! Python's objects as belfrog's values, and back.

use belfrog::limits::MAX_RULE_DEPTH;
use belfrog::table::{Datum, Timestamp};
use belfrog::{Form, Limits, Number, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyFrozenSet, PyInt, PySet, PyString, PyTuple, PyType};

use crate::errors::raised;

/// What Python's `date.toordinal` gives for 1970-01-01.
const EPOCH_ORDINAL: i32 = 719_163;

static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
static DATE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
static PLAIN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

/// A term with structure, such as `Has(Joe, cancer)`. Its text is parsed, which that of a `str` never is.
#[pyclass(frozen, eq, hash, module = "belfrog")]
#[derive(PartialEq, Eq, Hash)]
pub struct Term(pub Value);

#[pymethods]
impl Term {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        text.parse().map(Self).map_err(|error| raised(py, error))
    }

    /// `head(arguments)`, from values that are never parsed.
    #[staticmethod]
    #[pyo3(signature = (head, *arguments))]
    fn apply(head: &Bound<'_, PyAny>, arguments: &Bound<'_, PyTuple>) -> PyResult<Self> {
        Ok(Self(Value::apply(value_of(head)?, values_of(arguments)?)))
    }

    /// The head and then the arguments of `f(a, b)`. Any other term has none.
    #[getter]
    fn parts(&self) -> Vec<Self> {
        match &self.0 {
            Value::Compound(Form::Apply, parts) => parts.iter().cloned().map(Self).collect(),
            _ => Vec::new(),
        }
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.__str__(),)
    }

    fn __invert__(&self) -> Self {
        Self(!self.0.clone())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Term({})", PyString::new(py, &self.__str__()).repr()?))
    }
}

/// Whether it is a `Term` or a set, which no frame's cell can be.
pub fn is_structured(object: &Bound<'_, PyAny>) -> bool {
    let is_common = object.is_exact_instance_of::<PyString>() || object.is_exact_instance_of::<PyInt>();
    !is_common
        && (object.is_exact_instance_of::<Term>()
            || object.is_instance_of::<PySet>()
            || object.is_instance_of::<PyFrozenSet>())
}

pub fn value_of(object: &Bound<'_, PyAny>) -> PyResult<Value> {
    value_within(object, MAX_RULE_DEPTH)
}

fn value_within(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Value> {
    if !is_structured(object) {
        return datum_of(object)?.into_value().map_err(|error| raised(object.py(), error));
    }
    if let Ok(term) = object.cast_exact::<Term>() {
        return Ok(term.get().0.clone());
    }
    let inner = depth.checked_sub(1).ok_or_else(|| PyValueError::new_err("sets lie too deep within each other"))?;
    object.try_iter()?.map(|member| value_within(&member?, inner)).collect::<PyResult<Vec<_>>>().map(Value::set)
}

pub fn values_of(objects: &Bound<'_, PyAny>) -> PyResult<Vec<Value>> {
    objects.try_iter()?.map(|object| value_of(&object?)).collect()
}

pub fn datum_of(object: &Bound<'_, PyAny>) -> PyResult<Datum<'static>> {
    if let Some(datum) = built_in(object)? {
        return Ok(datum);
    }
    let plain = PLAIN.import(object.py(), "belfrog._values", "plain")?.call1((object,))?;
    if let Ok((seconds, nanoseconds, is_utc)) = plain.extract() {
        return Ok(Datum::Timestamp(Timestamp { seconds, nanoseconds, is_utc }));
    }
    built_in(&plain)?.ok_or_else(|| PyTypeError::new_err(format!("{object:?} can't be a value")))
}

fn built_in(object: &Bound<'_, PyAny>) -> PyResult<Option<Datum<'static>>> {
    let py = object.py();
    Ok(Some(if let Ok(text) = object.cast::<PyString>() {
        Datum::Text(text.to_str()?.to_owned().into())
    } else if object.is_none() {
        Datum::Missing
    } else if let Ok(holds) = object.cast::<PyBool>() {
        Datum::Bool(holds.is_true())
    } else if object.is_instance_of::<PyInt>() {
        match object.extract::<i64>() {
            Ok(whole) => Datum::Number(whole.into()),
            // Unlike `str`, this has no limit on digits.
            Err(_) => of_decimal(&decimal(py)?.call1((object,))?)?,
        }
    } else if let Ok(float) = object.cast::<PyFloat>() {
        Datum::Float(float.value())
    } else if object.is_instance(decimal(py)?)? {
        of_decimal(object)?
    } else {
        return Ok(None);
    }))
}

fn decimal(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    DECIMAL.import(py, "decimal", "Decimal")
}

fn of_decimal(decimal: &Bound<'_, PyAny>) -> PyResult<Datum<'static>> {
    let text = decimal.str()?;
    let text = text.to_str()?;
    // The knowledge base checks its own limit on digits.
    Ok(match Number::parse_within(text, Limits::GREATEST.digits).map_err(|error| raised(decimal.py(), error))? {
        Some(number) => Datum::Number(number),
        None if text.contains("NaN") => Datum::Missing,
        None => Datum::Float(f64::INFINITY),
    })
}

/// With `floats`, a number that is not whole is a `float`.
pub fn object_of<'py>(py: Python<'py>, datum: Datum<'_>, floats: bool) -> PyResult<Bound<'py, PyAny>> {
    match datum {
        Datum::Missing => Ok(py.None().into_bound(py)),
        Datum::Text(text) => text.into_bound_py_any(py),
        Datum::Number(number) => match number.to_i64() {
            Some(whole) => whole.into_bound_py_any(py),
            None if number.is_whole() => decimal_of(py, &number)?.call_method0("__int__"),
            None if floats => number.to_f64().into_bound_py_any(py),
            None => decimal_of(py, &number),
        },
        // Python has no year 0.
        Datum::Date(day) if day + EPOCH_ORDINAL >= 1 => {
            DATE.import(py, "datetime", "date")?.call_method1(pyo3::intern!(py, "fromordinal"), (day + EPOCH_ORDINAL,))
        }
        other => match other.into_value().map_err(|error| raised(py, error))? {
            Value::Text(text) => text.into_bound_py_any(py),
            value => value.to_string().into_bound_py_any(py),
        },
    }
}

pub fn decimal_of<'py>(py: Python<'py>, number: &Number) -> PyResult<Bound<'py, PyAny>> {
    decimal(py)?.call1((number.to_string(),))
}
