//! Data files, as people and spreadsheets save them.
//!
//! A [`Table`] finds a file's encoding, separator and header, and gives its [`Records`] as text.
//! A [`Survey`] of a column's cells then gives its [`Reading`]: whether it holds numbers, and how they are written.
//!
//! ```
//! # use belfrog::table::{Header, Survey, Table};
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("prices.csv");
//! # std::fs::write(&path, "Item;Price\r\ntea;1,50\r\ncake;3\r\n").unwrap();
//! let table = Table::open(&path, Header::Naming(&["price"]))?;
//! let column = table.column("price")?;
//! let (mut records, mut survey) = (table.records(), Survey::default());
//! while let Some(record) = records.read()? {
//!     survey.add(record.cell(column), 1);
//! }
//! let notation = table.reading(column, &survey)?.notation;
//! assert_eq!(notation.number("1,50")?, belfrog::Number::parse("1.5")?);
//! # Ok::<(), belfrog::Error>(())
//! ```

mod cell;
mod clauses;
mod comments;
mod decode;
mod dialect;
mod doubts;
mod errors;
mod extension;
mod facts;
mod file;
mod guard;
mod header;
mod intern;
mod notation;
mod numbers;
mod open;
mod pages;
mod quotes;
mod records;
mod souffle;
#[cfg(test)]
mod tests;
mod totals;
mod write;

pub use cell::is_placeholder;
pub use clauses::Clauses;
pub(crate) use decode::read_bytes;
pub(crate) use facts::{Column, Facts, read_facts, written};
pub use file::{Header, Table};
use guard::unguarded;
pub(crate) use intern::{Batch, Found, Interner, Seen};
pub use notation::{Notation, Reading, Survey};
pub(crate) use numbers::Stray;
pub use records::{Record, Records};
pub(crate) use write::{Format, write_answers, write_text_row};
