//! `belfrog example`.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Status, console};
use crate::Result;

macro_rules! examples {
    ($($name:literal: $topic:literal,)*) => {
        &[$(Example { name: $name, topic: $topic, text: include_str!(concat!("../../rules/", $name, ".snlog")) }),*]
    };
}

struct Example {
    name: &'static str,
    topic: &'static str,
    text: &'static str,
}

/// Each file in `rules/` that needs no data.
const EXAMPLES: &[Example] = examples! {
    "access": "an access policy with a default and its exceptions",
    "bill-of-materials": "the cost and the lead time of an assembly, from its parts'",
    "cancer": "a Bayesian network for every patient, from one rule",
    "diagnosis": "from symptoms to causes, and on to a decision",
    "game": "who wins, who loses and who draws",
    "hidden-markov": "a machine's hidden state, from the noises that it makes",
    "lighthouses": "a logic-grid puzzle, solved by counting",
    "points-to": "a pointer analysis of a small program",
    "reliability": "the chance that a network of cables stays connected",
    "smokers": "probabilities whose causes go round in circles",
    "tariff": "electricity bills, with bands, dates and rounding",
};

#[derive(Args)]
pub(super) struct Options {
    /// The example to print
    #[arg(value_parser = PossibleValuesParser::new(EXAMPLES.iter().map(|example| example.name)))]
    name: Option<String>,
}

pub(super) fn run(options: &Options) -> Result<Status> {
    match EXAMPLES.iter().find(|example| Some(example.name) == options.name.as_deref()) {
        Some(example) => console::print(example.text),
        None => console::print(
            EXAMPLES.iter().map(|Example { name, topic, .. }| format!("{name:19}{topic}\n")).collect::<String>(),
        ),
    }
}
