//! Cutting a data file into cells of text.
//!
//! `csv` reads any delimited file, whole. `souffle` streams a `.facts` file straight into terms.

pub(super) mod cell_terms;
pub(super) mod csv;
pub(super) mod decode;
pub(super) mod errors;
mod scan;
pub(super) mod souffle;

pub(crate) use decode::read_bytes;

/// The name of a column, counted from 0, in a file with no header.
pub(super) fn numbered_name(column: usize) -> String {
    format!("c{}", column + 1)
}
