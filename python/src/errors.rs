//! Errors and diagnostics, as Python's exceptions and objects.

use std::error::Error as _;

use belfrog::{Error, ErrorKind, Severity};
use pyo3::prelude::*;

/// An error, a warning or a note.
#[pyclass(frozen, module = "belfrog")]
pub struct Diagnostic(pub belfrog::Diagnostic);

#[pymethods]
impl Diagnostic {
    #[getter]
    fn severity(&self) -> &str {
        match self.0.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }

    #[getter]
    fn code(&self) -> &str {
        self.0.code.name()
    }

    #[getter]
    fn message(&self) -> &str {
        &self.0.message
    }

    #[getter]
    fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    #[getter]
    fn file(&self) -> Option<&str> {
        self.0.site().map(|site| site.file())
    }

    #[getter]
    fn line(&self) -> Option<usize> {
        self.0.site().map(|site| site.line())
    }

    #[getter]
    fn column(&self) -> Option<usize> {
        self.0.site().map(|site| site.column())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<{} {}: {}>", self.severity(), self.code(), self.message())
    }
}

/// The exception for an error: a procedure's own, or else one of the package's.
pub fn raised(py: Python<'_>, error: Error) -> PyErr {
    let kind = match error.kind() {
        ErrorKind::Limit => "limit",
        ErrorKind::Cancelled => "cancelled",
        ErrorKind::Expectation => "expectation",
        _ => "input",
    };
    let cause = error.source().and_then(|cause| cause.downcast_ref::<PyErr>()).map(|cause| cause.clone_ref(py));
    let arguments = (kind, Diagnostic(error.diagnostic().clone()), cause);
    let exception = py.import("belfrog._errors").and_then(|module| module.call_method1("exception_for", arguments));
    exception.map_or_else(|failure| failure, PyErr::from_value)
}
