//! Data files, as people and spreadsheets save them.
//!
//! `read` cuts a file into cells of text, and `column_type` says what the cells of a column mean. A file with types of
//! its own is read into a `frame` instead. `facts` keeps either as rows of terms, and `table` as columns of codes.
//! `write` goes the other way.

mod bare_number;
mod cell;
mod clauses;
mod column_names;
mod column_type;
mod date;
mod datum;
mod facts;
mod format;
mod frame;
mod guard;
mod notation;
#[cfg(feature = "json")]
mod printed_float;
mod read;
mod table;
#[cfg(test)]
mod tests;
mod write;

pub use clauses::Clauses;
pub use column_type::Meaning;
pub(crate) use date::{DatePattern, looks_like_date};
pub use datum::{Datum, Timestamp};
pub(crate) use facts::{
    Declared, Facts, Origin, Reading, SelectedColumn, Selection, StrayTerm, TextDates, read_facts, written,
};
pub(crate) use format::Format;
#[cfg(feature = "cli")]
pub(crate) use format::is_typed;
pub use frame::Frame;
pub(crate) use frame::{FRAME_NAME, TypedRows};
#[cfg(feature = "cli")]
pub(crate) use read::is_gzip;
pub(crate) use read::{read_bytes, read_data};
pub use table::{Cell, Codes, Column, Table};
#[cfg(feature = "arrow")]
pub(crate) use write::arrow::Batches;
pub(crate) use write::{BlockWriter, Field, Rows, write_rows, write_text_row};
