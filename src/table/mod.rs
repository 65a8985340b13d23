//! Data files, as people and spreadsheets save them.
//!
//! A [`Table`] finds a file's encoding, separator and header, and gives its [`Records`] as text.
//! [`Table::notation`] then says whether a column's other spellings, such as `0.90`, are numbers.
//!
//! ```
//! # use belfrog::table::{Header, Table};
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("prices.csv");
//! # std::fs::write(&path, "Item;Price\r\ntea;1,50\r\ncake;3\r\n").unwrap();
//! let table = Table::open(&path, Header::Naming(&["price"]))?;
//! let column = table.column("price")?;
//! let (mut records, mut prices) = (table.records(), Vec::new());
//! while let Some(record) = records.read()? {
//!     prices.push(record.cell(column).to_owned());
//! }
//! let (notation, _warning) = table.notation(column, &prices)?;
//! assert_eq!(notation.number(&prices[0])?, belfrog::Number::parse("1.5")?);
//! # Ok::<(), belfrog::Error>(())
//! ```

mod dialect;
mod doubts;
mod facts;
mod file;
mod guard;
mod header;
mod intern;
mod notation;
mod pages;
mod quotes;
mod records;
mod souffle;
mod source;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use facts::{Column, Facts, read_facts};
pub use file::{Header, Table};
use guard::unguarded;
pub(crate) use intern::{Batch, Found, Interner, Seen};
pub use notation::{Notation, is_placeholder};
pub use records::{Record, Records};
pub(crate) use source::read_bytes;
pub(crate) use write::{Format, write_answers, write_text_row};
