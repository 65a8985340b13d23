//! Data files, as people and spreadsheets save them.
//!
//! `read` cuts a file into cells of text, and `column_type` says what the cells of a column mean. `facts` keeps the
//! result as rows of terms, and `table` as columns of codes. `write` goes the other way.

mod bare_number;
mod cell;
mod clauses;
mod column_type;
mod date;
mod facts;
mod format;
mod guard;
mod notation;
mod read;
mod table;
#[cfg(test)]
mod tests;
mod write;

pub use clauses::Clauses;
pub use column_type::Meaning;
pub(crate) use date::{DatePattern, looks_like_date};
pub(crate) use facts::{
    Declared, Facts, Reading, SelectedColumn, Selection, StrayTerm, TextDates, read_facts, written,
};
pub(crate) use format::Format;
pub(crate) use read::read_bytes;
pub use table::{Cell, Codes, Column, Table};
pub(crate) use write::{BlockWriter, Field, Rows, write_rows, write_text_row};
