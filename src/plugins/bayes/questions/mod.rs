//! Questions that are put to the networks and the worlds, given evidence: `BelGiven`, `Likeliest` and `BelSampled`.
//!
//! A `query` has its `evidence` read and its `ancestors` gathered. It is then `posed` to the networks alone, as a
//! `question`, or to the `worlds` if rules or draws take part.

mod ancestors;
mod bel_given;
mod bel_sampled;
mod build_net;
mod concluded_events;
mod evidence;
mod impossible_evidence;
mod interventions;
mod likeliest;
mod listing;
mod misspelt_cases;
mod posed;
mod query;
mod question;
mod reach;
mod row_evidence;
mod rules;
mod sets_in_events;
mod why;
mod worlds;

use belfrog::{KnowledgeBase, Result};

pub use self::posed::{pose_cases, questioning};
pub use self::worlds::{CasePart, OpenVariable};

pub fn register(kb: &mut KnowledgeBase) -> Result<()> {
    kb.register(bel_given::BelGiven)?;
    kb.register(likeliest::Likeliest)?;
    kb.register(bel_sampled::BelSampled)
}
