//! The flags that change how answers are found, and never what they are.

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};

use crate::{Engine, KnowledgeBase, Pass, Result};

const HEADING: &str = "Evaluation (the answers stay the same)";
const ALL_PASSES: &str = "all";

#[derive(Args)]
pub(super) struct TuningFlags {
    /// What executes the rules [default: tuned]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    engine: Option<Engine>,
    /// Switch off an optional rewrite of the rules; repeat it, or separate names with commas
    #[arg(long, help_heading = HEADING, value_name = "NAME", value_delimiter = ',', value_parser = pass_names())]
    disable_pass: Vec<String>,
    /// For belfrog's own tests: make small inputs take the ways that are meant for large ones
    #[arg(long, hide = true)]
    low_thresholds: bool,
}

fn pass_names() -> PossibleValuesParser {
    let passes = Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.summary()));
    PossibleValuesParser::new(passes.chain([PossibleValue::new(ALL_PASSES).help("Every one of these")]))
}

impl TuningFlags {
    pub fn apply(&self, kb: &mut KnowledgeBase) -> Result<()> {
        if let Some(engine) = self.engine {
            kb.set_engine(engine)?;
        }
        for &pass in Pass::ALL {
            if self.disable_pass.iter().any(|name| name == pass.name() || name == ALL_PASSES) {
                kb.disable_pass(pass)?;
            }
        }
        if self.low_thresholds {
            kb.lower_thresholds()?;
        }
        Ok(())
    }
}
