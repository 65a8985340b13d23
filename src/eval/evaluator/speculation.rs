//! Takes turns among the directions in which a stage's statements could recurse, until one ends.
//!
//! The two pure turns are the compiler's guess and its reverse. In a mixed one, only some statements are reversed.

use crate::compile::{Reversals, proper_subsets};
use crate::eval::fault::Fault;

/// The growth of a turn's rounds, when every turn has had its try.
const GROWTH: usize = 4;
const ROWS_PER_ROUND: usize = 128;

/// With more statements than this, a mixed turn sets just one of them against the rest.
const MOST_MIXED: usize = 6;

/// Mixed turns are long shots, so they share the rounds of two pure ones, up to this many. They share rows too.
const MOST_MIXED_ROUNDS: usize = 1 << 21;
const MOST_MIXED_ROWS: usize = 1 << 23;
const LEAST_MIXED_ROUNDS: usize = 64;

/// How far a stage may go in one turn.
#[derive(Clone, Copy)]
pub(super) struct TurnLength {
    pub rounds: usize,
    pub rows: Option<usize>,
}

impl TurnLength {
    pub const UNLIMITED: Self = Self { rounds: usize::MAX, rows: None };
}

/// The turns of statements that recurse together. A turn is the set of those that it reverses.
pub(super) struct Turns {
    pub statements: Reversals,
    rounds: usize,
    /// Those that have run out of their present length, and those that have met a limit.
    tried: Vec<Reversals>,
    lost: Vec<Reversals>,
    /// The first limit is the one that stopped the likeliest turn.
    pub first_limit: Option<Fault>,
}

impl Turns {
    pub fn new(rounds: usize) -> Self {
        Self { statements: Reversals::new(), rounds, tried: Vec::new(), lost: Vec::new(), first_limit: None }
    }

    fn is_pure(&self, turn: &Reversals) -> bool {
        turn.is_empty() || *turn == self.statements
    }

    fn mixed(&self) -> Vec<Reversals> {
        if self.statements.len() <= MOST_MIXED {
            return proper_subsets(&self.statements);
        }
        let alone = self.statements.iter().map(|&statement| Reversals::from([statement]));
        alone.flat_map(|alone| [&self.statements - &alone, alone]).collect()
    }

    /// The turns that may still end, the likeliest first.
    fn open(&self) -> Vec<Reversals> {
        let mixed = if 2 * self.rounds > MOST_MIXED_ROUNDS { Vec::new() } else { self.mixed() };
        let all = [Reversals::new(), self.statements.clone()].into_iter().chain(mixed);
        all.filter(|turn| !self.lost.contains(turn)).collect()
    }

    pub fn length(&self, reversals: &Reversals) -> TurnLength {
        let turn = reversals & &self.statements;
        if self.is_pure(&turn) {
            let is_last = !self.lost.is_empty() && self.open().len() == 1;
            // The wrong direction may double its rows in each round. The compiler's own guess is trusted not to.
            let rows = (!turn.is_empty()).then(|| self.rounds.saturating_mul(ROWS_PER_ROUND));
            return if is_last { TurnLength::UNLIMITED } else { TurnLength { rounds: self.rounds, rows } };
        }
        let shared = 2 * self.rounds;
        let turns = self.mixed().len();
        let rows = shared.saturating_mul(ROWS_PER_ROUND).min(MOST_MIXED_ROWS) / turns;
        TurnLength { rounds: (shared / turns).max(LEAST_MIXED_ROUNDS), rows: Some(rows) }
    }

    /// Ends the present turn, for good if it has met a `limit`, and puts the next into `reversals`. Returns whether there is one.
    pub fn pass(&mut self, reversals: &mut Reversals, limit: Option<Fault>) -> bool {
        let turn = &*reversals & &self.statements;
        if limit.is_some() {
            self.lost.push(turn);
        } else {
            self.tried.push(turn);
        }
        self.first_limit = self.first_limit.take().or(limit);
        if self.open().iter().all(|turn| self.tried.contains(turn)) {
            self.rounds = self.rounds.saturating_mul(GROWTH);
            self.tried.clear();
        }
        let Some(next) = self.open().into_iter().find(|turn| !self.tried.contains(turn)) else { return false };
        *reversals = &(&*reversals - &self.statements) | &next;
        true
    }
}
