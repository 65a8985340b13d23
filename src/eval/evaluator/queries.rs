//! The ways to ask the evaluator for rows.

use super::budget::Budget;
use super::{Evaluator, Found, Known, Requests};
use crate::compile::{AccessHint, PredicateId, Program, Query};
use crate::eval::fault::Fault;
use crate::term::Terms;

impl Evaluator {
    /// Derives a query's rows, or at least `enough` of them. After a fault, all that was derived is forgotten.
    pub fn solve(
        &mut self,
        query: &Query,
        enough: Option<usize>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.instantiate_templates(query.predicate, program, terms)?;
        self.solve_first_order(query.predicate, &query.known, enough, program, terms)
    }

    /// Whether a query's plan has a rule that fails once any row gets to its end.
    pub fn may_refuse(&mut self, query: &Query, program: &mut Program, terms: &mut Terms) -> Result<bool, Fault> {
        self.instantiate_templates(query.predicate, program, terms)?;
        let known: Known = query.known.iter().map(Option::is_some).collect();
        self.settled(query.predicate, program, terms, |this, program, terms| {
            this.take_changes(program, terms)?;
            let lookup =
                this.lookup(query.predicate, &known, AccessHint { rare: true, varying: None }, program, terms)?;
            Ok(this.fixpoint.goals.may_refuse(lookup.goal) || !program.recursions.incomplete.is_empty())
        })
    }

    /// Derives those rows of a predicate that bounded work finds.
    pub fn list_within_budget(
        &mut self,
        predicate: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.instantiate_templates(predicate, program, terms)?;
        self.list_first_order(predicate, program, terms)
    }

    /// Derives the rows for questions that are about to be asked, if that is harmless.
    pub fn prefetch(&mut self, requests: Requests<'_>, program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
        self.instantiate_templates(requests.predicate, program, terms)?;
        self.take_changes(program, terms)?;
        if self.is_materializable(requests.predicate, program, terms) {
            self.work(requests, Budget { is_question: true, ..Budget::default() }, program, terms)?;
        }
        Ok(())
    }
}
