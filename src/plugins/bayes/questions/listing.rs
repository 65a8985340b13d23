//! Listing things in a message or a proof.

use std::fmt::Display;

const MOST_NAMES: usize = 12;

/// Some things for a message, with a count in place of too many.
pub fn first_names(things: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = things.len().checked_sub(MOST_NAMES).filter(|&more| more > 0).map(|more| format!("{more} more"));
    things.take(MOST_NAMES).map(|thing| thing.to_string()).chain(more).collect::<Vec<_>>().join(", ")
}
