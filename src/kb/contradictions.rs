//! Finding the formulas that are derived along with their negations.

use std::collections::BTreeSet;
use std::fmt::Write;

use hashbrown::HashSet;

use super::answers::Instances;
use super::ask::Asked;
use super::{Hypothesis, KnowledgeBase};
use crate::compile::{Name, PredicateId, split_atom};
use crate::diagnostic::{Code, Diagnostic, ErrorKind, Result, Site, Source, Span};
use crate::term::{Form, TermId, Value};

/// How many contradictions are described, and how many hypotheses a warning shows for each side.
const MOST_DESCRIBED: usize = 3;
const MOST_HYPOTHESES: usize = 12;
/// A warning should not cost more than the question, so the search for its grounds is kept short.
const MOST_PREMISES: usize = 1_000_000;

/// A formula that is derived along with its negation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contradiction {
    /// The formula.
    pub wff: Value,
    /// A minimal set of hypotheses that gives it, or none if that takes a long search.
    pub affirmed_by: Vec<Hypothesis>,
    /// And one that gives its negation.
    pub denied_by: Vec<Hypothesis>,
}

/// How many contradictions there are, and the first few.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Contradictions {
    /// How many there are.
    pub count: usize,
    /// The first few, in the order of their terms.
    pub first: Vec<Contradiction>,
}

impl Contradiction {
    /// A warning that shows the hypotheses behind each side.
    pub fn warning(&self) -> Diagnostic {
        let (denial, mut hint) = (!self.wff.clone(), String::new());
        for (side, hypotheses) in [(&self.wff, &self.affirmed_by), (&denial, &self.denied_by)] {
            _ = writeln!(
                hint,
                "{side} rests on{}",
                if hypotheses.is_empty() { " what `why` shows for it" } else { "" }
            );
            hypotheses.iter().take(MOST_HYPOTHESES).for_each(|hypothesis| _ = writeln!(hint, "  {hypothesis}"));
            if let Some(more @ 1..) = hypotheses.len().checked_sub(MOST_HYPOTHESES) {
                _ = writeln!(hint, "  and {more} more");
            }
        }
        Diagnostic::warning(Code::CONTRADICTION, format!("contradiction: both {} and {denial} are derived", self.wff))
            .with_hint(hint + "`remove-from-context` takes one of these back")
    }
}

impl Contradictions {
    /// A warning for each of the first few, and one that counts them all if there are more.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let total =
            || format!("there are {} contradictions, of which the first {} are shown", self.count, self.first.len());
        let total = (self.count > self.first.len()).then(|| Diagnostic::warning(Code::CONTRADICTION, total()));
        self.first.iter().map(Contradiction::warning).chain(total).collect()
    }
}

impl KnowledgeBase {
    /// Derives every fact that both holds and is false, in the current context. A question warns only
    /// of those among its own answers.
    ///
    /// # Errors
    /// A limit is reached.
    pub fn contradictions(&mut self) -> Result<Contradictions> {
        let site = Site::new(&Source::new("<contradictions>", ""), Span::default());
        self.limited(|kb| kb.conflicts(&site).and_then(|conflicts| kb.describe_conflicts(conflicts, &site)))
    }

    /// The facts that are derived along with their negations.
    pub(super) fn conflicts(&mut self, site: &Site) -> Result<Vec<TermId>> {
        let mut conflicts = Vec::new();
        for predicate in self.defined_predicates(site)? {
            let Some(both) = self.program.conflict(predicate, site) else { continue };
            let key = self.program.predicates[predicate].key;
            let (rows, is_complete) = self.rows_in_reach(both, site)?;
            if !is_complete {
                let name = key.describe(&self.terms).unwrap_or_default();
                let message = format!("{name}/{} can't be listed, so it is not checked for contradictions", key.arity);
                self.report([Diagnostic::note(Code::LEFT_OUT, message)]);
            }
            for row in rows.chunks_exact(key.arity.max(1)) {
                self.watch.check_room(self.terms.growth())?;
                conflicts.push(key.fact(row, &mut self.terms)?);
            }
        }
        for denial in self.denied_rules() {
            // A connective that is derived along with its negation shows it in its members, once any is known.
            let is_rule = !matches!(self.terms.get(!denial).form(), Some(Form::AndOr { .. }));
            conflicts.extend(
                (self.program.statements.contains(!denial) || is_rule && self.believes(!denial, site)?)
                    .then_some(!denial),
            );
        }
        Ok(conflicts)
    }

    /// A predicate's rows, and whether they are all. A recursion that may be endless gets only so long.
    fn rows_in_reach(&mut self, predicate: PredicateId, site: &Site) -> Result<(Vec<TermId>, bool)> {
        self.commit()?;
        if !self.evaluator.may_be_endless(predicate, &self.program, &self.terms) {
            return Ok(self.all_rows(predicate, site)?.map_or((Vec::new(), false), |rows| (rows, true)));
        }
        let found = self.evaluate(site, |kb| {
            let found = kb.evaluator.survey(predicate, &mut kb.program, &mut kb.terms)?;
            Ok((found.rows()?, !found.is_partial))
        });
        match found {
            Err(error) if error.is_shortage() => Err(error),
            Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Limit) && self.watch.check().is_ok() => {
                Ok((Vec::new(), false))
            }
            found => found,
        }
    }

    /// The asserted negations of rules and connectives.
    fn denied_rules(&self) -> BTreeSet<TermId> {
        let predicates = &self.program.predicates;
        let is_denial =
            |&id: &PredicateId| matches!(predicates[id].key.name, Name::Believed(outline) if outline.is_negated());
        predicates.ids().filter(is_denial).flat_map(|id| self.evaluator.facts(id, &[])).collect()
    }

    pub(super) fn describe_conflicts(&mut self, mut conflicts: Vec<TermId>, site: &Site) -> Result<Contradictions> {
        let (count, mut first) = (conflicts.len(), Vec::new());
        conflicts.sort_unstable_by_key(|&conflict| self.terms.get(conflict));
        for conflict in conflicts.into_iter().take(MOST_DESCRIBED) {
            let sets = match self.support_sets(&[conflict, !conflict], MOST_PREMISES, site) {
                Err(error) if error.kind() == ErrorKind::Limit && self.watch.check().is_ok() => Vec::new(),
                sets => sets?,
            };
            let mut sides = self.described(&sets).into_iter();
            let [affirmed_by, denied_by] = [(); 2].map(|()| sides.next().unwrap_or_default());
            first.push(Contradiction { wff: self.terms.get(conflict).into(), affirmed_by, denied_by });
        }
        Ok(Contradictions { count, first })
    }

    /// The true or the false instances of an atom that was asked only for the others, if deriving them is harmless.
    pub(super) fn unasked_side(&mut self, asked: &Asked, holds: bool) -> Result<Option<Instances>> {
        let key = split_atom(&self.terms, asked.formula.negated_if(!holds)).0;
        let defined = self.program.predicates.find(key).filter(|&id| !self.program.predicates[id].is_empty());
        if !defined.is_some_and(|id| self.evaluator.is_materializable(id, &self.program, &self.terms)) {
            return Ok(None);
        }
        Ok(Some(self.side(asked, holds, true, None)?.0))
    }

    /// Warns of the instances that are on both sides. A side that was not asked for is derived if that is harmless.
    pub(super) fn warn_of_conflicts(
        &mut self,
        asked: &Asked,
        variables: &[TermId],
        sides: &[Instances; 2],
        was_asked: [bool; 2],
    ) -> Result<()> {
        // With a `_`, the two sides may be about different facts.
        if self.terms.has_holes(asked.formula) {
            return Ok(());
        }
        let mut derived = None;
        if let Some(unasked) = was_asked.iter().position(|&was_asked| !was_asked)
            && sides[1 - unasked].count > 0
        {
            derived = self.unasked_side(asked, unasked == 0)?.map(|side| (side, &sides[1 - unasked]));
        }
        let (one, other) = derived.as_ref().map_or((&sides[0], &sides[1]), |(other, own)| (other, own));
        if one.count == 0 || other.count == 0 {
            return Ok(());
        }
        let rows: HashSet<&[TermId]> = one.rows(variables.len()).collect();
        let shared = other.rows(variables.len()).filter(|row| rows.contains(row));
        let conflicts =
            shared.map(|row| self.terms.instance(asked.formula.unnegated(), variables, row)).collect::<Result<_>>()?;
        let met = self.describe_conflicts(conflicts, &asked.site)?;
        self.report(met.warnings());
        self.met_contradictions = met.first;
        Ok(())
    }
}
