//! The built-in procedures. They use only the public API, as a user's crate would.

mod arithmetic;
mod bayes;
mod generative;
mod interrupt;

use crate::{KnowledgeBase, Result};

pub(crate) fn register(kb: &mut KnowledgeBase) -> Result<()> {
    generative::register(kb)?;
    for procedure in arithmetic::procedures() {
        kb.register(procedure)?;
    }
    bayes::register(kb)
}
