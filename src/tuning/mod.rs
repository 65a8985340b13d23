//! The choices that change how answers are found, and never what they are.

mod engine;
mod passes;
mod thresholds;

pub use engine::Engine;
pub use passes::Pass;
pub(crate) use passes::Passes;
pub(crate) use thresholds::Thresholds;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tuning {
    pub engine: Engine,
    pub passes: Passes,
    pub thresholds: Thresholds,
}
