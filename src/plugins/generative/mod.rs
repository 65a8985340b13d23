//! Generative logic: exact posteriors straight from data, after Hiroyuki Kido, "Towards Unifying Perceptual
//! Reasoning and Logical Reasoning" (arXiv 2206.13174).
//!
//! `data` holds tables and facts as bitmaps. `questions` turns a call into questions over a circuit, with
//! `formula_to_circuit` for the connectives and `atoms` for their leaves. `scan` tallies the data by how many premises
//! they fail, and `gaps` adds the rows that miss a premise's cell. A `job` makes those passes for a call, `mu` and `answer`
//! turn the counts into answers, and `procedures` runs the steps.

mod answer;
mod atoms;
mod cell;
mod classes;
mod codes;
mod conclusion_instances;
mod data;
mod formula_to_circuit;
mod gaps;
mod ground_atoms;
mod job;
mod limits;
mod mu;
mod premises;
mod procedures;
mod questions;
mod scan;
mod signatures;
mod text_among_numbers;
mod why;

use belfrog::{KnowledgeBase, Result};

pub use self::data::cases::{CaseColumn, Cases, RowCell, case_weight, cases, reading_tables, row_cells};
pub use self::data::column::MISSING_CODE;
use self::data::commands;
use self::procedures::Inference;
use self::signatures::Kind;

/// Adds the procedures and the commands.
pub fn register(kb: &mut KnowledgeBase) -> Result<()> {
    for command in commands::ALL {
        kb.register_command(command);
    }
    for has_mu in [false, true] {
        kb.register(Inference { kind: Kind::Posterior { has_mu } })?;
        kb.register(Inference { kind: Kind::MostLikely { has_mu } })?;
    }
    for kind in [Kind::Share, Kind::Entails, Kind::BestSubset, Kind::Support] {
        kb.register(Inference { kind })?;
    }
    kb.register(cell::Cell)
}
