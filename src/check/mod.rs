//! `belfrog check`, and the lints: warnings about slips that are legal, and would otherwise give a silent "unknown".
//!
//! The `driver` shows each statement to the `checker` before it runs. A slip within one statement is reported at once.
//! Whether a name is defined can depend on what comes later, so those warnings wait until the input ends.

mod checker;
mod definitions;
mod driver;
mod events;
mod lints;
pub(crate) mod summary;
mod visitor;

use std::sync::Arc;

pub use checker::Checker;
pub(crate) use checker::Deferred;
pub use driver::Faults;
pub(crate) use driver::{CheckingDriver, RunFor, check};
#[cfg(feature = "cli")]
pub(crate) use driver::{
    trial::{Trial, Tried, Wish},
    typing::{RuleFiles, SoundRules, Typing},
};
#[cfg(feature = "cli")]
pub(crate) use {definitions::Definitions, visitor::summarize};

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
