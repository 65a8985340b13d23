//! Finding the formulas that are derived along with their negations.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::Context;
use super::environment::Environment;
use super::solve::{Asked, Wanted};
use crate::answers::{Bindings, Contradiction, Contradictions, Instances, Truth};
use crate::compile::{Name, PredicateId, split_atom};
use crate::diagnostic::{Code, Diagnostic, ErrorKind, Result, Site, Source, Span};
use crate::term::{Form, TermId, row_width};

/// How many contradictions are described.
const MOST_DESCRIBED: usize = 3;
/// A warning should not cost more than the question, so the search for its grounds is kept short.
const MOST_PREMISES: usize = 1_000_000;

/// Some of a predicate's rows.
#[derive(Default)]
struct Reached {
    rows: Vec<TermId>,
    is_complete: bool,
}

impl Context {
    /// Derives and describes every contradiction.
    pub fn contradictions(&mut self, env: &mut Environment) -> Result<Contradictions> {
        let site = Site::new(&Source::new("<contradictions>", ""), Span::default());
        let contradicted = self.contradicted(&site, env)?;
        self.describe_contradictions(contradicted, &site, env)
    }

    /// The formulas that are derived along with their negations.
    pub fn contradicted(&mut self, site: &Site, env: &mut Environment) -> Result<Vec<TermId>> {
        let mut formulas = Vec::new();
        for predicate in self.defined_predicates(site, env)? {
            let Some(both) = self.program.conflict(predicate, site) else { continue };
            let key = self.program.predicates[predicate].key;
            let reached = self.rows_in_reach(both, site, env)?;
            if !reached.is_complete {
                let name = key.describe(&env.terms).unwrap_or_default();
                let message = format!("{name}/{} can't be listed, so it is not checked for contradictions", key.arity);
                env.report([Diagnostic::note(Code::LEFT_OUT, message)]);
            }
            for row in reached.rows.chunks_exact(row_width(key.arity)) {
                env.check_room_for_terms()?;
                let formula = key.fact(row, &mut env.terms)?;
                if !self.is_presumed(formula, site, env)? && !self.is_presumed(!formula, site, env)? {
                    formulas.push(formula);
                }
            }
        }
        for denial in self.denied_rules() {
            let formula = !denial;
            // A connective that is derived along with its negation shows it in its members, once any is known.
            let is_rule = !matches!(env.terms.get(formula).form(), Some(Form::AndOr { .. }));
            if self.program.statements.contains(formula) || is_rule && self.believes(formula, site, env)? {
                formulas.push(formula);
            }
        }
        Ok(formulas)
    }

    /// A predicate's rows. A recursion that may be endless gets only so long.
    fn rows_in_reach(&mut self, predicate: PredicateId, site: &Site, env: &mut Environment) -> Result<Reached> {
        self.commit(env)?;
        if !self.evaluator.may_be_endless(predicate, &self.program, &env.terms) {
            let rows = self.all_rows(predicate, site, env)?;
            return Ok(Reached { is_complete: rows.is_some(), rows: rows.unwrap_or_default() });
        }
        let reached = self.evaluate(site, env, |evaluator, program, terms| {
            let found = evaluator.list_within_budget(predicate, program, terms)?;
            Ok(Reached { rows: found.rows()?, is_complete: !found.is_partial })
        });
        match reached {
            Err(error) if error.is_shortage() => Err(error),
            Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Limit) && env.watch.check().is_ok() => {
                Ok(Reached::default())
            }
            reached => reached,
        }
    }

    /// The asserted negations of rules and connectives.
    fn denied_rules(&self) -> BTreeSet<TermId> {
        let predicates = &self.program.predicates;
        let is_denial =
            |&id: &PredicateId| matches!(predicates[id].key.name, Name::Believed(outline) if outline.is_negated());
        predicates.ids().filter(is_denial).flat_map(|id| self.evaluator.facts(id, &[])).collect()
    }

    /// Counts contradicted formulas, and finds the hypotheses behind the first few.
    pub fn describe_contradictions(
        &mut self,
        mut formulas: Vec<TermId>,
        site: &Site,
        env: &mut Environment,
    ) -> Result<Contradictions> {
        formulas.sort_unstable_by_key(|&formula| env.terms.get(formula));
        let mut first = Vec::new();
        for &formula in formulas.iter().take(MOST_DESCRIBED) {
            let supports = match self.supports(&[formula, !formula], MOST_PREMISES, site, env) {
                Err(error) if error.kind() == ErrorKind::Limit && env.watch.check().is_ok() => Vec::new(),
                supports => supports?,
            };
            let mut sides = self.describe(&supports, &env.terms).into_iter();
            first.push(Contradiction {
                wff: env.terms.get(formula).into(),
                affirmed_by: sides.next().unwrap_or_default(),
                denied_by: sides.next().unwrap_or_default(),
            });
        }
        Ok(Contradictions { count: formulas.len(), first })
    }

    /// One side of an atom that was asked only for the other, or nothing unless deriving it is harmless.
    pub fn unasked_side(&mut self, asked: &Asked, truth: Truth, env: &mut Environment) -> Result<Bindings> {
        let (key, _) = split_atom(&env.terms, truth.of(asked.formula));
        let defined = self.program.predicates.find(key).filter(|&id| !self.program.predicates[id].is_empty());
        if !defined.is_some_and(|id| self.evaluator.is_materializable(id, &self.program, &env.terms)) {
            return Ok(Bindings::default());
        }
        let mut instances = asked.no_instances();
        self.find_without_draws(asked, Wanted::optional(truth), &mut instances, env)?;
        Ok(std::mem::take(&mut instances.sides[truth]))
    }

    /// The contradictions among a question's own instances, if it has both true and false ones. The side that is
    /// `unasked` is derived here.
    pub fn contradictions_among(
        &mut self,
        asked: &Asked,
        instances: &Instances,
        unasked: Option<Truth>,
        env: &mut Environment,
    ) -> Result<Option<Contradictions>> {
        // With a `_`, the two sides may be about different facts.
        if env.terms.has_holes(asked.formula) {
            return Ok(None);
        }
        let sides = &instances.sides;
        let derived;
        let (one, other) = match unasked {
            Some(truth) if sides[!truth].count > 0 => {
                derived = self.unasked_side(asked, truth, env)?;
                (&derived, &sides[!truth])
            }
            _ => (&sides.true_ones, &sides.false_ones),
        };
        if one.count == 0 || other.count == 0 {
            return Ok(None);
        }
        let variables = &instances.variables;
        let rows: HashSet<&[TermId]> = one.rows(variables.len()).collect();
        let mut formulas = Vec::new();
        for row in other.rows(variables.len()) {
            if rows.contains(row) {
                formulas.push(env.terms.instance(asked.formula.unnegated(), variables, row)?);
            }
        }
        self.describe_contradictions(formulas, &asked.site, env).map(Some)
    }
}
