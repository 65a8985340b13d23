//! Dates as people write them: a `cell` cut into its fields, the `pattern` that a statement may give, and the
//! `order` of the fields, which a column's cells settle together.

mod cell;
mod order;
mod pattern;

pub(super) use cell::{Time, WrittenDate};
pub(super) use order::{DateReader, Doubt};
pub(crate) use pattern::DatePattern;

/// The fields of text that is spelled as a date is, in any of the usual ways.
pub(super) fn likely_date(text: &str) -> Option<WrittenDate> {
    WrittenDate::parse(text).filter(|date| date.is_likely())
}

pub(crate) fn looks_like_date(text: &str) -> bool {
    likely_date(text).is_some()
}
