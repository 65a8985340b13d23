//! `belfrog example`.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Status, console};
use crate::Result;

macro_rules! examples {
    ($($name:literal: $topic:literal,)*) => {
        &[$(($name, $topic, include_str!(concat!("../../rules/", $name, ".snlog")))),*]
    };
}

/// The name, topic and text of each file in `rules/` that needs no data.
const EXAMPLES: &[(&str, &str, &str)] = examples! {
    "access": "an access policy with a default and its exceptions",
    "cancer": "a Bayesian network for every patient, from one rule",
    "diagnosis": "from symptoms to causes, and on to a decision",
    "lighthouses": "a logic-grid puzzle, solved by counting",
    "points-to": "a pointer analysis of a small program",
};

#[derive(Args)]
pub(super) struct Options {
    /// The example to print
    #[arg(value_parser = PossibleValuesParser::new(EXAMPLES.iter().map(|example| example.0)))]
    name: Option<String>,
}

pub(super) fn run(options: &Options) -> Result<Status> {
    match EXAMPLES.iter().find(|example| Some(example.0) == options.name.as_deref()) {
        Some((_, _, text)) => console::print(text),
        None => {
            console::print(EXAMPLES.iter().map(|(name, topic, _)| format!("{name:13}{topic}\n")).collect::<String>())
        }
    }
}
