//! A procedure's part in a proof.

use super::argument::Argument;

/// What a procedure says of one of its instances, in [`explain`](super::Procedure::explain) or
/// [`explain_false`](super::Procedure::explain_false).
#[derive(Default)]
pub struct Account {
    pub(super) items: Vec<Item>,
}

pub(super) struct Item {
    pub term: Argument,
    pub is_remark: bool,
}

impl Account {
    /// Says that the instance rests on this believed formula, which the proof goes on to prove.
    pub fn because(&mut self, formula: impl Into<Argument>) {
        self.items.push(Item { term: formula.into(), is_remark: false });
    }

    /// Adds a line for the reader.
    pub fn remark(&mut self, text: impl Into<String>) {
        self.items.push(Item { term: text.into().into(), is_remark: true });
    }
}
