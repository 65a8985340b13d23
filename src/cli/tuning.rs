//! The flags that change how answers are found, and never what they are.

use clap::Args;

use crate::{Engine, KnowledgeBase, Result};

const HEADING: &str = "Evaluation (the answers stay the same)";

#[derive(Args)]
pub(super) struct TuningFlags {
    /// What executes the rules [default: tuned]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    engine: Option<Engine>,
    /// For belfrog's own tests: make small inputs take the ways that are meant for large ones
    #[arg(long, hide = true)]
    low_thresholds: bool,
}

impl TuningFlags {
    pub fn apply(&self, kb: &mut KnowledgeBase) -> Result<()> {
        if let Some(engine) = self.engine {
            kb.set_engine(engine)?;
        }
        if self.low_thresholds {
            kb.lower_thresholds()?;
        }
        Ok(())
    }
}
