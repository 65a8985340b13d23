//! Exact beliefs in Bayesian networks that `P`, `CP`, `JCP` and `andor(1,1)` facts state.
//!
//! `network` reads variables as questions need them, and `cpt` makes their rows into tables. `calculated_bel` predicts
//! from the parents' beliefs, `questions` condition on evidence, and `inference` does the sums that a product of beliefs
//! can't. Where rules or draws take part, `questions` make their ground program and the networks a `circuit`.
//! `ties` refuses what is believed about events, but is no part of a network. `files` loads and saves
//! networks, and `learning` estimates their numbers from data.

mod calculated_bel;
mod cell_states;
mod circuit;
mod citations;
mod codes;
mod cpt;
mod distribution;
mod files;
mod formula;
mod inference;
mod learned;
mod learning;
mod library;
mod limits;
mod network;
mod questions;
mod rounding;
mod statement_atoms;
mod ties;

use belfrog::{KnowledgeBase, Library, Result, Signature};

/// Adds the procedures, the commands, and the library behind `load bayes`.
pub fn register(kb: &mut KnowledgeBase) -> Result<()> {
    kb.register(calculated_bel::CalculatedBel)?;
    questions::register(kb)?;
    files::register(kb);
    learning::register(kb);
    kb.register(learned::Learned)?;
    kb.register_library(Library::new("bayes").rules(library::RULES).defines("Bel", 2))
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
