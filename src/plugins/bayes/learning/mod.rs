//! Estimating probabilities from data.

mod em;

use belfrog::{KnowledgeBase, Result};

pub fn register(_kb: &mut KnowledgeBase) -> Result<()> {
    Ok(())
}
