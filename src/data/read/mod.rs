//! Reading a data file.
//!
//! `csv` cuts any delimited file into cells of text, and `souffle` streams a `.facts` file straight into terms. The
//! readers in `typed` give cells that have the file's own types.

pub(super) mod cell_terms;
pub(super) mod csv;
pub(super) mod decode;
pub(super) mod errors;
mod scan;
pub(super) mod souffle;
pub(super) mod typed;

#[cfg(feature = "cli")]
pub(crate) use decode::is_gzip;
pub(crate) use decode::{read_bytes, read_data};
