//! Data frames, in and out, through Arrow's C stream interface.

use std::ffi::CStr;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator};
use belfrog::table::Frame;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::values::datum_of;

const CAPSULE_NAME: &CStr = c"arrow_array_stream";

/// The frame in a stream's capsule, or in a list of each column's name and cells.
pub fn frame_of(object: &Bound<'_, PyAny>) -> PyResult<Frame<'static>> {
    if let Ok(capsule) = object.cast::<PyCapsule>() {
        return import(capsule).map(Frame::from_arrow);
    }
    let mut columns = Vec::new();
    for column in object.try_iter()? {
        object.py().check_signals()?;
        let (name, cells): (String, Bound<'_, PyAny>) = column?.extract()?;
        columns.push((name, cells.try_iter()?.map(|cell| datum_of(&cell?)).collect::<PyResult<_>>()?));
    }
    Ok(Frame::from_columns(columns))
}

#[expect(unsafe_code, reason = "Arrow's C interface")]
fn import(capsule: &Bound<'_, PyCapsule>) -> PyResult<RecordBatchStreamReader> {
    let stream = capsule.pointer_checked(Some(CAPSULE_NAME))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: a capsule of this name holds such a stream. This moves it out, and leaves one that is marked as released.
    let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr()) };
    reader.map_err(|error| PyValueError::new_err(format!("can't read the frame: {error}")))
}

pub fn export(py: Python<'_>, batch: RecordBatch) -> PyResult<Bound<'_, PyCapsule>> {
    let schema = batch.schema();
    let stream = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
    PyCapsule::new_with_value(py, stream, CAPSULE_NAME)
}
