//! Symbols, exact numbers and compound terms, interned as 32-bit ids.

mod borrowed;
mod bulk;
mod fork_layers;
mod form;
mod from_term;
mod huge_pages;
mod id;
mod inline;
mod instance;
mod long_numbers;
mod number;
mod order;
mod print;
mod quorum;
mod short_texts;
pub(crate) mod spelling;
mod store;
mod symbols;
mod text_batch;
mod text_cache;
mod value;

pub use borrowed::Term;
pub(crate) use bulk::BulkInterner;
pub use form::{Fold, Form};
pub use from_term::FromTerm;
pub use id::TermId;
pub(crate) use id::row_width;
pub(crate) use instance::combinations;
pub use number::{Decimal, Number};
pub(crate) use number::{Numeral, are_digits, natural_in, too_many_digits};
pub use quorum::Quorum;
pub(crate) use store::{NumberIntake, Terms};
pub(crate) use text_batch::{BatchSource, FoundTerms, TextBatch};
pub(crate) use text_cache::TextCache;
pub use value::Value;
