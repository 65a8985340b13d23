//! Settles the recursions through `unproven`, `forall` and folds that a query needs, before it is answered.
//!
//! Ordinary queries list a recursion's `ground` instances. Those decide its facts by the `well_founded` meaning, or
//! give the `levels` in which its folds are complete. Where the instances can't be listed, or the data have a cycle,
//! the query reports the keys that it needs, and runs again once those are settled.

mod ground;
mod levels;
mod undecided;
mod well_founded;

use std::sync::Arc;

use self::ground::Ground;
use self::levels::Levels;
use self::well_founded::Verdict;
use super::budget::Budget;
use super::{Evaluator, Found, Known, Requests};
use crate::compile::{Cause, Misses, PredicateId, Program, Row, Settlement};
use crate::diagnostic::{Code, ErrorKind};
use crate::eval::fault::Fault;
use crate::term::{TermId, Terms, row_width};

/// The longest slice of rounds, for a listing that may be endless.
const LISTING_ROUNDS: usize = 1 << 13;

impl Evaluator {
    pub(super) fn solve_first_order(
        &mut self,
        predicate: PredicateId,
        known: &[Option<TermId>],
        enough: Option<usize>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        let arguments = known.iter().map(|value| value.unwrap_or(TermId::HOLE)).collect();
        let known: Known = known.iter().map(Option::is_some).collect();
        let budget = Budget { enough, is_question: true, ..Budget::default() };
        self.work(Requests { predicate, known: &known, arguments }, budget, program, terms)
    }

    /// Derives what the requests need, within the budget. After a fault, all that was derived is forgotten.
    pub(super) fn work(
        &mut self,
        requests: Requests<'_>,
        budget: Budget,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        let (lookup, is_partial) = self.settled(requests.predicate, program, terms, |this, program, terms| {
            this.derive(&requests, Budget { turns: Vec::new(), settled: Default::default(), ..budget }, program, terms)
        })?;
        Ok(Found { evaluator: self, lookup, arguments: requests.arguments, is_partial })
    }

    pub(super) fn list_first_order(
        &mut self,
        predicate: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        let arity = program.predicates[predicate].key.arity;
        let requests = Requests { predicate, known: &vec![false; arity], arguments: vec![TermId::HOLE; arity] };
        let budget = Budget { patience: Some(LISTING_ROUNDS), wants_all: true, is_question: true, ..Budget::default() };
        self.work(requests, budget, program, terms)
    }

    /// Does work on `goal`, as often as it takes for all that it needs to be settled.
    #[inline]
    pub(super) fn settled<T>(
        &mut self,
        goal: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
        mut work: impl FnMut(&mut Self, &mut Program, &mut Terms) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        loop {
            let was_active = program.recursions.is_active;
            if was_active {
                self.settle_below(goal, program, terms)?;
            }
            let result = work(self, program, terms);
            match &result {
                Err(fault) if !was_active && fault.error.code() == Code::UNSTRATIFIED => {
                    program.recursions.is_active = true;
                    self.reset();
                }
                _ if !was_active => return result,
                Err(fault) if fault.error.kind() != ErrorKind::Input => {
                    program.recursions.forget_misses();
                    return result;
                }
                // Rows or an error that came of a miss don't count.
                _ if self.settle_misses(program, terms)? => {}
                _ => {
                    program.check_decided(goal, terms)?;
                    return result;
                }
            }
        }
    }

    fn settle_below(&mut self, goal: PredicateId, program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
        if let Some(error) = &program.recursions.failure {
            return Err(error.clone().into());
        }
        program.wake(terms)?;
        if program.is_ready(goal) {
            return Ok(());
        }
        let mut pending = program.unready_sccs(&[goal]);
        while let Some(members) = pending.pop() {
            if members.iter().any(|&member| program.is_ready(member)) {
                continue;
            }
            if program.needs_settling(&members) {
                let result = self.settle(&members, program, terms);
                record_failure(result, program)?;
                pending.extend(program.unready_sccs(&members));
            } else {
                program.make_ready(&members);
            }
        }
        Ok(())
    }

    /// Settles all of a recursion that can be listed, and has its clauses read the result.
    fn settle(&mut self, members: &[PredicateId], program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
        let outline = program.outline(members, terms)?;
        self.take_changes(program, terms)?;
        for (&member, &twin) in &outline.twins {
            let mut cells = self.facts(member, &[]);
            for row in cells.chunks_exact_mut(row_width(outline.masks[&member].len())) {
                outline.mask(member, row);
            }
            program.store_settled(twin, &cells);
        }
        let ground = self.list_ground(&outline, program, terms)?;
        let is_whole = ground.is_some();
        let ground = ground.unwrap_or_default();
        let misses = (!is_whole).then(Arc::<Misses>::default);
        if outline.is_well_founded {
            let settlement = program.read_copies(outline, misses);
            let has_undecided = self.decide(&ground, &settlement, program, terms)?;
            for &copy in settlement.copies.values().filter(|_| has_undecided || !is_whole) {
                program.doubt(copy.rows, copy.beside, &settlement.outline.sources[0].site);
            }
            return Ok(());
        }
        let levels = Levels::of(&ground, &outline);
        let first_cyclic = levels.first_cyclic();
        // A fold that lists its own groups would pass over those on a cycle.
        if let Some(atom) = first_cyclic.filter(|_| outline.has_open_groups) {
            return Err(levels.cycle_error(atom, &ground, &outline, program, terms)?.into());
        }
        let misses = misses.or_else(|| first_cyclic.map(|_| Arc::default()));
        let settlement = program.read_copies(outline, misses);
        self.fold_by_levels(&ground, &levels, &settlement, program, terms)
    }

    /// Settles the keys that the work so far has needed, and returns whether there were any.
    fn settle_misses(&mut self, program: &mut Program, terms: &mut Terms) -> Result<bool, Fault> {
        let missed = |settlement: &Arc<Settlement>| {
            let keys = settlement.misses.as_ref()?.take();
            (!keys.is_empty()).then(|| (Arc::clone(settlement), keys))
        };
        // The lowest goes first, since the others' misses may have come of its own.
        let Some((settlement, keys)) = program.recursions.incomplete.iter().find_map(missed) else { return Ok(false) };
        program.recursions.forget_misses();
        self.reset();
        self.settle_keys(&keys, &settlement, program, terms)?;
        Ok(true)
    }

    fn settle_keys(
        &mut self,
        keys: &[(PredicateId, Row)],
        settlement: &Arc<Settlement>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let outline = &settlement.outline;
        let ground = self.ground_from(keys, outline, program, terms)?;
        if outline.is_well_founded {
            let result = self.decide(&ground, settlement, program, terms);
            return record_failure(result, program).map(drop);
        }
        let levels = Levels::of(&ground, outline);
        if let Some(atom) = levels.first_cyclic() {
            return Err(levels.cycle_error(atom, &ground, outline, program, terms)?.into());
        }
        let result = self.fold_by_levels(&ground, &levels, settlement, program, terms);
        record_failure(result, program)
    }

    /// Stores the rows of a well-founded recursion's copies, and returns whether any is undecided.
    fn decide(
        &mut self,
        ground: &Ground,
        settlement: &Settlement,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<bool, Fault> {
        let verdicts = well_founded::verdicts(ground, &settlement.outline, &program.predicates, self.watch())?;
        let mut has_undecided = false;
        for (atom, verdict) in ground.atoms().zip(verdicts) {
            let (predicate, row) = ground.atom(atom);
            let Some(copy) = settlement.copies.get(&predicate) else { continue };
            if settlement.misses.as_ref().is_some_and(|misses| !misses.settle((predicate, row.into()))) {
                continue;
            }
            match verdict {
                Verdict::True => program.store_settled(copy.rows, ground.cells(atom)),
                Verdict::False => {}
                Verdict::Undecided((on_cycle, source)) => {
                    has_undecided = true;
                    program.store_settled(copy.beside, ground.cells(atom));
                    let (own, cells) = ground.atom(on_cycle);
                    let fact = program.predicates[own].key.fact(cells, terms)?;
                    let site = settlement.outline.sources[source as usize].site.clone();
                    program.recursions.causes.insert((copy.beside, row.into()), Cause { fact, site });
                }
            }
        }
        Ok(has_undecided)
    }
}

/// A recursion that is settled in part must not be read.
fn record_failure<T>(result: Result<T, Fault>, program: &mut Program) -> Result<T, Fault> {
    result.inspect_err(|fault| program.recursions.failure = Some(fault.error.clone()))
}
