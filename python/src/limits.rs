//! The limits, as a dictionary by the names of their fields.

use std::time::Duration;

use belfrog::Limits;
use belfrog::limits::MemoryScope;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

const SCOPES: [(&str, MemoryScope); 2] =
    [("process", MemoryScope::Process), ("knowledge-base", MemoryScope::KnowledgeBase)];

fn counts(limits: &mut Limits) -> [(&'static str, &mut usize); 6] {
    [
        ("derived_facts", &mut limits.derived_facts),
        ("rounds", &mut limits.rounds),
        ("nesting", &mut limits.nesting),
        ("term_depth", &mut limits.term_depth),
        ("term_size", &mut limits.term_size),
        ("digits", &mut limits.digits),
    ]
}

pub fn to_dict(py: Python<'_>, mut limits: Limits) -> PyResult<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item("time", limits.time.map(|time| time.as_secs_f64()))?;
    dict.set_item("memory", limits.memory)?;
    dict.set_item(
        "memory_scope",
        SCOPES.iter().find(|&&(_, scope)| scope == limits.memory_scope).map(|&(name, _)| name),
    )?;
    for (name, count) in counts(&mut limits) {
        dict.set_item(name, *count)?;
    }
    Ok(dict)
}

pub fn changed(mut limits: Limits, changes: &Bound<'_, PyDict>) -> PyResult<Limits> {
    for (name, value) in changes {
        match name.extract::<&str>()? {
            "time" => {
                let time = value.extract::<Option<f64>>()?.map(Duration::try_from_secs_f64).transpose();
                limits.time = time.map_err(|_| PyValueError::new_err("`time` is a number of seconds, or None"))?;
            }
            "memory" => limits.memory = value.extract()?,
            "memory_scope" => {
                let wanted: &str = value.extract()?;
                let scope = SCOPES.iter().find(|&&(name, _)| name == wanted);
                limits.memory_scope =
                    scope.ok_or_else(|| PyValueError::new_err("`memory_scope` is 'process' or 'knowledge-base'"))?.1;
            }
            name => match counts(&mut limits).into_iter().find(|(own, _)| *own == name) {
                Some((_, count)) => *count = value.extract()?,
                None => return Err(PyTypeError::new_err(format!("there is no limit `{name}`"))),
            },
        }
    }
    Ok(limits)
}
