//! `belfrog._native`: the library as Python sees it. The package in `package/` gives it its public face.

mod answers;
mod errors;
mod frames;
mod knowledge_base;
mod limits;
mod procedures;
mod proofs;
mod values;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: belfrog::cli::Allocator = belfrog::cli::Allocator;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::answers::Answers;
    #[pymodule_export]
    use crate::errors::Diagnostic;
    #[pymodule_export]
    use crate::knowledge_base::KnowledgeBase;
    #[pymodule_export]
    use crate::proofs::{Picture, Proof};
    #[pymodule_export]
    use crate::values::Term;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| {
            let status = belfrog::cli::main_with(belfrog::KnowledgeBase::new(), arguments);
            // Rust's own exit would do this, and Python's doesn't.
            _ = std::io::stdout().flush();
            status
        })
    }
}
