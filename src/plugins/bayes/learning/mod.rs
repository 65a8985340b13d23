//! Estimating probabilities from data.

use belfrog::{KnowledgeBase, Result};

pub fn register(_kb: &mut KnowledgeBase) -> Result<()> {
    Ok(())
}
