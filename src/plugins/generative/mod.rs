//! Generative logic: exact posteriors straight from data, after Hiroyuki Kido, "Towards Unifying Perceptual
//! Reasoning and Logical Reasoning" (arXiv 2206.13174).
//!
//! `data` holds tables and facts as bitmaps. `pose` turns a call into questions over a circuit, with `formula`
//! for the connectives and `atoms` for their leaves. `scan` tallies the data by how many premises they fail,
//! and `regime` and `answer` turn a tally into answers.

mod account;
mod answer;
mod atoms;
mod cell;
mod classes;
mod codes;
mod data;
mod formula;
mod ground;
mod grounds;
mod inference;
mod limits;
mod pattern;
mod pose;
mod regime;
mod scan;
mod strays;

use belfrog::{KnowledgeBase, Result};

use inference::{Inference, Kind};

/// Adds the procedures and the commands.
pub(crate) fn register(kb: &mut KnowledgeBase) -> Result<()> {
    data::commands().into_iter().for_each(|command| kb.register_command(command));
    let with_mu =
        [false, true].into_iter().flat_map(|has_mu| [Kind::Posterior { has_mu }, Kind::MostLikely { has_mu }]);
    for kind in with_mu.chain([Kind::Entails, Kind::BestSubset, Kind::Support]) {
        kb.register(Inference { kind })?;
    }
    kb.register(cell::Cell)
}
