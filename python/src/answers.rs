//! A question's answers, by row, by column, or as an Arrow stream.

use belfrog::table::Datum;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyList, PyTuple};

use crate::frames;
use crate::values::object_of;

#[pyclass(frozen, module = "belfrog._native")]
pub struct Answers(pub belfrog::Answers);

impl Answers {
    fn answer(&self, row: usize) -> PyResult<belfrog::Answer> {
        self.0.iter().nth(row).ok_or_else(|| PyIndexError::new_err("there is no such answer"))
    }
}

#[pymethods]
impl Answers {
    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __str__(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_string())
    }

    /// The values of one answer.
    fn values<'py>(&self, py: Python<'py>, row: usize, floats: bool) -> PyResult<Bound<'py, PyTuple>> {
        let answer = self.answer(row)?;
        let values: PyResult<Vec<_>> = answer.cells().map(|(_, datum)| object_of(py, datum, floats)).collect();
        PyTuple::new(py, values?)
    }

    fn holds(&self, row: usize) -> PyResult<bool> {
        Ok(self.answer(row)?.holds())
    }

    fn instance(&self, row: usize) -> PyResult<String> {
        Ok(self.answer(row)?.to_string())
    }

    /// The names of the table's columns.
    fn names(&self) -> Vec<String> {
        self.0.table().names().into_iter().map(str::to_owned).collect()
    }

    /// The number of the table's rows.
    fn rows(&self) -> usize {
        self.0.table().rows()
    }

    fn column<'py>(&self, py: Python<'py>, position: usize, floats: bool) -> PyResult<Bound<'py, PyList>> {
        let cells: PyResult<Vec<_>> =
            self.0.table().column(position).map(|datum| object_of(py, datum, floats)).collect();
        PyList::new(py, cells?)
    }

    /// Whether each cell of a column is a `str`.
    fn is_text(&self, py: Python<'_>, position: usize) -> bool {
        py.detach(|| self.0.table().column(position).all(|datum| matches!(datum, Datum::Text(_))))
    }

    fn stream<'py>(&self, py: Python<'py>, floats: bool) -> PyResult<Bound<'py, PyCapsule>> {
        let batch = py.detach(|| self.0.table().to_arrow(floats));
        frames::export(py, batch.map_err(|error| PyValueError::new_err(error.to_string()))?)
    }
}
