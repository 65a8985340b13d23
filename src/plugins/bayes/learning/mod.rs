//! Estimating probabilities from data.

pub mod chances;
mod em;

use belfrog::{KnowledgeBase, Result};

pub fn register(_kb: &mut KnowledgeBase) -> Result<()> {
    Ok(())
}
