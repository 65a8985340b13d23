//! Warnings about slips that are legal, and would otherwise give a silent "unknown".
//!
//! Each statement is surveyed as it runs. A slip within one statement is reported at once. Whether a name is defined
//! can depend on what comes later, so those doubts wait until the input ends.

mod checker;
mod constants;
mod driver;
mod predicates;
pub(crate) mod survey;

use std::sync::Arc;

pub use checker::Checker;
#[cfg(feature = "cli")]
pub(crate) use checker::Pending;
pub use driver::Faults;
pub(crate) use driver::{CheckingDriver, Purpose, check};
#[cfg(feature = "cli")]
pub(crate) use predicates::Predicates;

use crate::diagnostic::Diagnostic;

/// Sorts by file, in order of first mention, and then by position.
pub(crate) fn sort_by_place<T>(items: &mut [T], diagnostic: impl Fn(&T) -> &Diagnostic) {
    let mut files = hashbrown::HashMap::new();
    items.sort_by_cached_key(|item| {
        let (site, _) = diagnostic(item).sites.first()?;
        let next = files.len();
        Some((*files.entry(Arc::as_ptr(&site.source)).or_insert(next), site.span.start))
    });
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let length = folded.chars().count();
    let most = if length < 3 { 0 } else { (length / 3).min(3) };
    let comparable = candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= 6);
    let distances = comparable.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    distances.filter(|&(distance, _)| distance <= most).min().map(|(_, other)| other)
}
