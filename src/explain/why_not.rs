//! Where each rule that could give an unknown fact fails.

use super::Explainer;
use super::draft::{DraftMiss, ProofDraft};
use crate::compile::{Clause, Literal, Name, PredicateId, Query, StandsFor, Var};
use crate::diagnostic::{ErrorKind, Result};
use crate::eval::{Claim, ClaimKind};
use crate::eval::{Fault, could_match};
use crate::limits::with_stack;
use crate::term::{Form, TermId, row_width};

/// The most failures that one explanation lists.
const MOST_MISSES: usize = 50;

/// One of a predicate's clauses, and what is known of its head's arguments.
#[derive(Clone, Copy)]
struct Attempt<'k> {
    predicate: PredicateId,
    number: usize,
    known: &'k [Option<TermId>],
}

/// One solution of some of a clause's literals.
#[derive(Default)]
struct Solution {
    vars: Vec<Var>,
    values: Vec<TermId>,
}

impl Solution {
    fn get(&self, var: Var) -> Option<TermId> {
        Some(self.values[self.vars.binary_search(&var).ok()?])
    }
}

/// Whether some of a clause's literals hold together.
enum Solved {
    Yes(Solution),
    No,
    /// They can't bind their variables.
    NoTelling,
}

/// The positions of the literals that hold together, how they do, and the position of the one that then fails.
struct DeadEnd {
    held: Vec<usize>,
    solution: Solution,
    failing: usize,
}

impl Explainer<'_> {
    /// The account of a closed formula that is unknown.
    pub fn misses(&mut self, formula: TermId) -> Result<ProofDraft, Fault> {
        let query = self.program.query(formula, &[], true, self.site, self.terms)?;
        let mut misses = Vec::new();
        self.follow(query.predicate, &query.known, &DraftMiss::default(), &mut misses)?;
        Ok(ProofDraft { misses, ..ProofDraft::default() })
    }

    /// Adds the failures of a predicate's clauses, each as a continuation of `outer`.
    fn follow(
        &mut self,
        predicate: PredicateId,
        known: &[Option<TermId>],
        outer: &DraftMiss,
        misses: &mut Vec<DraftMiss>,
    ) -> Result<(), Fault> {
        for number in 0..self.program.predicates[predicate].clauses.len() {
            let clause = &self.program.predicates[predicate].clauses[number];
            let mut pairs = clause.head.args.iter().zip(known);
            let fits = pairs.all(|(arg, value)| value.is_none_or(|value| could_match(arg, value, self.terms)));
            if fits && misses.len() < MOST_MISSES && !self.program.is_bridge(clause) {
                with_stack(|| self.follow_clause(Attempt { predicate, number, known }, outer.clone(), misses))?;
            }
        }
        Ok(())
    }

    fn follow_clause(
        &mut self,
        attempt: Attempt<'_>,
        mut miss: DraftMiss,
        misses: &mut Vec<DraftMiss>,
    ) -> Result<(), Fault> {
        let own = &self.program.predicates[attempt.predicate];
        let clause = own.clauses[attempt.number].clone();
        let is_helper = own.key.name == Name::Helper;
        let is_question = own.is_question;
        if clause.body.iter().any(|literal| self.stands_for(literal) == Some(StandsFor::Report)) {
            return Ok(());
        }
        let Some(DeadEnd { mut held, solution, mut failing }) = self.dead_end(attempt, &clause)? else { return Ok(()) };
        while self.stands_for(&clause.body[failing]) == Some(StandsFor::Guard) {
            failing -= 1;
        }
        held.retain(|&position| position != failing);
        if !is_helper && !is_question {
            miss.statement = Some(clause.origin.formula);
        }
        let values = self.values_or_names(&clause, &solution)?;
        let value = |var: Var| values[var.0];
        let written_at = |position: usize| clause.origin.written_as(&clause.body[position]);
        for &position in &held {
            if let Some(written) = written_at(position) {
                let is_own = |other: &usize| written_at(*other).is_some_and(|its| std::ptr::eq(its, written));
                let comparison = self.grounder().comparison(written, &value)?.row[0];
                let is_needed = |other: &usize| is_own(other) || written.chooses && written_at(*other).is_some();
                let holds = (0..clause.body.len()).filter(is_needed).all(|other| held.contains(&other));
                if holds && !miss.holding.contains(&comparison) {
                    miss.holding.push(comparison);
                }
                continue;
            }
            let Some(claim) = self.grounder().claim_of(&clause.body[position], &value)? else { continue };
            if !self.is_hidden(&claim) {
                miss.holding.push(self.grounder().formula_of(&claim)?);
            } else if self.program.predicates[claim.predicate].facts > 0 {
                miss.statement = claim.row.first().copied();
            }
        }
        let claim = match written_at(failing) {
            Some(written) => Some(self.grounder().comparison(written, &value)?),
            None => self.grounder().claim_of(&clause.body[failing], &value)?,
        };
        let Some(claim) = claim else {
            let pair = self.grounder().arguments_of(&clause.body[failing], &value)?;
            let different = self.terms.text("Different")?;
            misses.push(DraftMiss { failing: Some(self.terms.application(different, &pair)?), ..miss });
            return Ok(());
        };
        let is_believed = matches!(self.program.predicates[claim.predicate].key.name, Name::Believed(_));
        match claim.kind {
            ClaimKind::Tally { at_least, .. } => miss.shortfall = Some(at_least as usize),
            ClaimKind::Holds if self.is_hidden(&claim) => {
                let known: Vec<_> = claim.row.iter().map(|&id| self.terms.is_plain(id).then_some(id)).collect();
                return self.follow(claim.predicate, &known, &miss, misses);
            }
            _ if self.is_hidden(&claim) => return Ok(()),
            // That a connective is not believed as such says nothing beside why its members don't decide it.
            _ if is_helper && is_believed && !is_question && clause.body.len() == 1 => return Ok(()),
            _ => miss.failing = Some(self.grounder().formula_of(&claim)?),
        }
        if !misses.contains(&miss) {
            misses.push(miss);
        }
        Ok(())
    }

    /// Takes on a clause's literals one by one, until one fails.
    fn dead_end(&mut self, attempt: Attempt<'_>, clause: &Clause) -> Result<Option<DeadEnd>, Fault> {
        let mut held = Vec::new();
        let mut rest: Vec<usize> = (0..clause.body.len()).collect();
        let mut solution = match self.solve(attempt, &held)? {
            Solved::Yes(solution) => solution,
            Solved::No => return Ok(None),
            Solved::NoTelling => Solution::default(),
        };
        'longer: loop {
            // An antecedent that shares a variable with those so far says more than one that does not.
            // Facts go first, since they are quick to search.
            rest.sort_by_key(|&position| {
                let literal = &clause.body[position];
                let is_linked = literal.vars().iter().any(|&var| solution.get(var).is_some());
                let is_derived =
                    literal.atom().is_some_and(|atom| !self.program.predicates[atom.relation].clauses.is_empty());
                let stands_for = self.stands_for(literal);
                // A literal holds only with its guard, so that comes straight after it.
                let is_due = stands_for == Some(StandsFor::Guard) && held.contains(&(position - 1));
                let is_draw = literal.predicate().is_some_and(|id| self.program.predicates[id].choice.is_some());
                (!is_due, is_draw, stands_for == Some(StandsFor::Guard), stands_for.is_some(), !is_linked, is_derived)
            });
            for turn in 0..rest.len() {
                let next = rest[turn];
                match self.solve(attempt, &[&held[..], &[next]].concat())? {
                    Solved::Yes(longer) => {
                        solution = longer;
                        held.push(rest.remove(turn));
                        continue 'longer;
                    }
                    Solved::No => return Ok(Some(DeadEnd { held, solution, failing: next })),
                    Solved::NoTelling => {}
                }
            }
            return Ok(None);
        }
    }

    fn stands_for(&self, literal: &Literal) -> Option<StandsFor> {
        self.program.predicates[literal.predicate()?].stands_for
    }

    fn is_hidden(&self, claim: &Claim) -> bool {
        let predicate = &self.program.predicates[claim.predicate];
        predicate.key.name == Name::Helper && predicate.choice.is_none() && !claim.is_written()
    }

    /// Each variable's value or, where it has none yet, its name.
    fn values_or_names(&mut self, clause: &Clause, solution: &Solution) -> Result<Vec<TermId>> {
        let mut shown = |var: Var| match (solution.get(var), clause.origin.names.get(var.0)) {
            (Some(value), _) => Ok(value),
            (None, Some(&name)) if self.terms.symbol_text(name).is_some() => {
                self.terms.compound(Form::Variable, &[name])
            }
            _ => Ok(TermId::HOLE),
        };
        (0..clause.var_count).map(|number| shown(Var(number))).collect()
    }

    /// Solves the literals at these positions. Of several solutions, it gives the first in the order of terms.
    fn solve(&mut self, attempt: Attempt<'_>, literals: &[usize]) -> Result<Solved, Fault> {
        let (helper, vars) = self.program.instances(attempt.predicate, attempt.number, literals);
        let known = attempt.known.iter().copied().chain(vars.iter().map(|_| None)).collect();
        let query = Query { predicate: helper, known, columns: Vec::new() };
        let cells =
            match self.evaluator.solve(&query, None, self.program, self.terms).and_then(|found| Ok(found.rows()?)) {
                Err(fault) if fault.error.kind() == ErrorKind::Input => return Ok(Solved::NoTelling),
                cells => cells?,
            };
        let rows = cells.chunks_exact(row_width(query.known.len()));
        Ok(match rows.min_by(|left, right| self.terms.compare_rows(left, right)) {
            Some(row) => Solved::Yes(Solution { values: row[row.len() - vars.len()..].to_vec(), vars }),
            None => Solved::No,
        })
    }
}
