//! How far one query must go, and how far each of its stages may.

use hashbrown::HashSet;

use super::speculation::{TurnLength, Turns};
use crate::compile::{Reversals, Scc};
use crate::tuning::Thresholds;

#[derive(Default)]
pub(super) struct Budget {
    /// With this many rows found, the rest are not wanted.
    pub enough: Option<usize>,
    /// Whether the requests are the user's own questions, which are few beside a rule's.
    pub is_question: bool,
    /// The longest slice of rounds to try on a recursion that may be endless.
    pub patience: Option<usize>,
    /// Whether every row is wanted, for as long as the patience lasts.
    pub wants_all: bool,
    /// The turns of each group of speculative statements.
    pub turns: Vec<Turns>,
    /// Which of those the running stage has.
    pub running: Option<usize>,
    /// The SCCs whose way a race has decided.
    pub settled: HashSet<Scc>,
}

impl Budget {
    /// Starts on a stage with these speculative statements, and returns how far it may go.
    pub fn begin_stage(
        &mut self,
        speculative: &Reversals,
        reversals: &Reversals,
        thresholds: &Thresholds,
    ) -> TurnLength {
        if speculative.is_empty() {
            self.running = None;
            return TurnLength::UNLIMITED;
        }
        let known = self.turns.iter().position(|turns| !turns.statements.is_disjoint(speculative));
        let number = known.unwrap_or_else(|| {
            self.turns.push(Turns::new(thresholds.first_turn_rounds));
            self.turns.len() - 1
        });
        self.running = Some(number);
        self.turns[number].statements.extend(speculative);
        self.turns[number].length(reversals)
    }
}
