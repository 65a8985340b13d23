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

use crate::{Command, Procedure, Signature};

/// The library behind `load bayes`.
pub(crate) const RULES: &str = include_str!("rules.snlog");

pub(crate) fn procedures() -> Vec<Box<dyn Procedure>> {
    vec![Box::new(calculated::CalculatedBel), Box::new(given::BelGiven)]
}

pub(crate) fn commands() -> Vec<Box<dyn Command>> {
    vec![Box::new(bif::LoadNetwork)]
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
