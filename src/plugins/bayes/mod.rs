//! Exact beliefs in Bayesian networks that `P`, `CP`, `JCP` and `andor(1,1)` facts state.
//!
//! `network` reads variables and their tables as questions need them. `calculated` predicts from
//! the parents' beliefs, `given` conditions on evidence, and `infer` does the sums that a product
//! of beliefs can't. `ties` refuses what is believed about events, but is no part of a network.

mod account;
mod atoms;
mod belief;
mod bif;
mod calculated;
mod codes;
mod conflict;
mod diagram;
mod distribution;
mod evidence;
mod facts;
mod family;
mod formula;
mod given;
mod infer;
mod joint;
mod limits;
mod listing;
mod network;
mod pending;
mod places;
mod prior;
mod progress;
mod roots;
mod rounding;
mod table;
mod ties;
mod variable;
mod walk;

use belfrog::{KnowledgeBase, Library, Result, Signature};

/// Adds the procedures, `load-network`, and the library behind `load bayes`.
pub(crate) fn register(kb: &mut KnowledgeBase) -> Result<()> {
    kb.register(calculated::CalculatedBel)?;
    kb.register(given::BelGiven)?;
    kb.register_command(bif::LoadNetwork);
    kb.register_library(Library::new("bayes").rules(include_str!("rules.snlog")).defines("Bel", 2))
}

fn reading_networks(signature: Signature) -> Signature {
    signature
        .reads("P", 2)
        .reads("CP", 3)
        .reads("JCP", 4)
        .reads("Bel", 2)
        .reads_alternatives()
        .checks_definitions()
        .costly()
}
