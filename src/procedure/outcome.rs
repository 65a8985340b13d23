//! What a call wrote, for the evaluator to take.

use super::argument::Argument;
use super::protocol::Need;
use crate::diagnostic::Diagnostic;
use crate::term::TermId;

/// Everything that a call wrote.
#[derive(Default)]
pub(crate) struct Outcome {
    /// The outputs of every answer, end to end.
    pub outputs: Vec<Argument>,
    pub answers: usize,
    pub ticket: u64,
    pub denied: bool,
    pub relies_on_cache: bool,
    /// How many answers are enough for now, and whether the procedure has been told so.
    pub enough: Option<usize>,
    pub is_cut: bool,
    pub needs: Vec<Need>,
    /// The patterns of the needs, end to end.
    pub patterns: Vec<TermId>,
    pub notes: Vec<Diagnostic>,
    /// A hash of the key of each complete read.
    pub keys_read: Vec<u32>,
    /// The rows of the latest read.
    pub rows: Vec<TermId>,
}

impl Outcome {
    #[inline]
    pub fn clear(&mut self) {
        self.outputs.clear();
        self.patterns.clear();
        self.answers = 0;
        self.denied = false;
        self.is_cut = false;
    }

    /// Whether any read gave [`Stop::Waiting`]. A `stalled` call is told that a value will not come.
    pub fn has_waited(&self, stalled: bool) -> bool {
        self.needs.iter().any(|need| match need {
            Need::Watch { found, .. } => *found == 0 && !stalled,
            Need::Refine(_) => false,
            _ => true,
        })
    }
}
