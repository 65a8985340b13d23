//! Symbols, exact numbers and compound terms, interned as 32-bit ids.

mod bulk;
mod convert;
mod form;
mod huge_pages;
mod id;
mod instance;
mod layers;
mod number;
mod order;
mod print;
mod quorum;
pub(crate) mod spelling;
mod store;
mod symbols;
mod text_cache;
mod value;
mod view;

pub(crate) use bulk::{BulkInterner, FoundTerms, TextBatch};
pub use convert::FromTerm;
pub use form::{Fold, Form};
pub use id::TermId;
pub(crate) use instance::combinations;
pub use number::Number;
pub use quorum::Quorum;
pub(crate) use store::Terms;
pub(crate) use text_cache::TextCache;
pub use value::Value;
pub use view::Term;
