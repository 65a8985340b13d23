//! Generative logic: exact posteriors straight from data, after Hiroyuki Kido, "Towards Unifying Perceptual
//! Reasoning and Logical Reasoning" (arXiv 2206.13174).
//!
//! `data` holds tables and facts as bitmaps. `pose` turns a call into questions over a circuit, with `formula`
//! for the connectives and `atoms` for their leaves. `scan` tallies the data by how many premises they fail,
//! and `regime` and `answer` turn a tally into answers.

mod answer;
mod atoms;
mod cell;
mod classes;
mod codes;
mod conclusion_instances;
mod data;
mod formula_to_circuit;
mod ground_atoms;
mod limits;
mod mu;
mod procedures;
mod questions;
mod scan;
mod text_among_numbers;
mod why;

use belfrog::{KnowledgeBase, Result};

use self::procedures::{Inference, Kind};

/// Adds the procedures and the commands.
pub fn register(kb: &mut KnowledgeBase) -> Result<()> {
    data::commands().into_iter().for_each(|command| kb.register_command(command));
    let with_mu =
        [false, true].into_iter().flat_map(|has_mu| [Kind::Posterior { has_mu }, Kind::MostLikely { has_mu }]);
    for kind in with_mu.chain([Kind::Entails, Kind::BestSubset, Kind::Support]) {
        kb.register(Inference { kind })?;
    }
    kb.register(cell::Cell)
}
