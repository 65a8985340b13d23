//! Finding hypotheses as they were written, and listing them.

use super::answers::{Instances, Ranking};
use super::{KnowledgeBase, Outcome};
use crate::compile::{Key, Name, PredicateId, Row, split_atom};
use crate::diagnostic::{Result, Site};
use crate::syntax::{Formula, Listing};
use crate::term::{Form, TermId};

/// A formula with variables, to match hypotheses against.
pub(super) struct Sought {
    pub pattern: TermId,
    pub variables: Vec<TermId>,
}

impl Sought {
    pub fn exactly(formula: TermId) -> Self {
        Self { pattern: formula, variables: Vec::new() }
    }
}

/// A fact that is a hypothesis, alone or as a member of a set.
pub(super) struct Fact {
    pub formula: TermId,
    pub predicate: PredicateId,
    pub row: Row,
    pub set: Option<TermId>,
}

impl KnowledgeBase {
    pub(super) fn sought(&mut self, formula: &Formula<'_>, site: &Site) -> Result<Sought> {
        let (pattern, variables) = self.resolver(site).question(formula, &[])?;
        Ok(Sought { pattern: if variables.is_empty() { self.as_stated(pattern) } else { pattern }, variables })
    }

    /// The statement that a quantified formula is but for the names of its variables, or else the formula.
    pub(super) fn as_stated(&self, formula: TermId) -> TermId {
        let statements = &self.program.statements;
        let is_quantified = matches!(self.terms.get(formula).form(), Some(Form::All | Form::Nexists { .. }));
        let mut candidates = statements.formulas().take_while(|_| is_quantified && !statements.contains(formula));
        candidates.find(|&statement| self.terms.is_renaming(formula, statement)).unwrap_or(formula)
    }

    fn fits(&self, sought: &Sought, formula: TermId) -> bool {
        !self.terms.matches(sought.pattern, formula, &sought.variables).is_empty()
    }

    /// The matching hypotheses that are more than one plain fact.
    pub(super) fn statements_like(&self, sought: &Sought) -> Vec<TermId> {
        let statements = &self.program.statements;
        if sought.variables.is_empty() && statements.contains(sought.pattern) {
            return vec![sought.pattern];
        }
        let candidates = statements.formulas().take_while(|_| !self.terms.is_plain(sought.pattern));
        candidates.filter(|&statement| self.fits(sought, statement)).collect()
    }

    /// The matching facts. The members of sets are among them if `in_sets`.
    pub(super) fn facts_like(&mut self, sought: &Sought, in_sets: bool) -> Result<Vec<Fact>> {
        self.commit()?;
        let (wanted, arguments) = split_atom(&self.terms, sought.pattern);
        let predicates = &self.program.predicates;
        let is_variable =
            sought.pattern.unnegated() == TermId::HOLE || sought.variables.contains(&sought.pattern.unnegated());
        let keys: Vec<Key> = match wanted.name {
            Name::User(_) => vec![wanted],
            Name::AnyProposition if !is_variable => Vec::new(),
            _ => predicates.defined().map(|id| predicates[id].key).collect(),
        };
        let known = |value: &TermId| {
            Some(*value).filter(|&value| matches!(wanted.name, Name::User(_)) && self.terms.is_plain(value))
        };
        let known: Vec<Option<TermId>> = arguments.iter().map(known).collect();
        let (prefix, mut facts): (Vec<TermId>, _) = (known.iter().map_while(|&value| value).collect(), Vec::new());
        for key in keys.into_iter().flat_map(|key| [Some(key), key.implied().filter(|_| in_sets)]).flatten() {
            let Some(predicate) = self.program.predicates.find(key) else { continue };
            for row in self.evaluator.facts(predicate, &prefix).chunks_exact(key.arity.max(1)) {
                let set = row.last().copied().filter(|_| matches!(key.name, Name::Implied(_)));
                if row.iter().zip(&known).any(|(&value, known)| known.is_some_and(|known| known != value))
                    || set.is_some_and(|statement| !self.terms.has_sets(statement))
                {
                    continue;
                }
                let formula = key.fact(row, &mut self.terms)?;
                facts.extend(self.fits(sought, formula).then(|| Fact { formula, predicate, row: row.into(), set }));
            }
        }
        Ok(facts)
    }

    /// `F??`: the hypotheses, and the results of `!` that still hold, which match as written.
    pub(super) fn look_up(&mut self, formula: &Formula<'_>, site: &Site) -> Result<Outcome> {
        let sought = self.sought(formula, site)?;
        let mut found = self.statements_like(&sought);
        if !self.terms.has_sets(sought.pattern) {
            found.retain(|&statement| !self.terms.has_sets(statement));
        }
        found.extend(self.facts_like(&sought, true)?.into_iter().map(|fact| fact.formula));
        let inferred = self.inferred.iter().copied().filter(|&belief| self.fits(&sought, belief)).collect();
        found.extend(self.still_believed(inferred, site)?);
        let mut rows: Vec<_> =
            found.into_iter().flat_map(|one| self.terms.matches(sought.pattern, one, &sought.variables)).collect();
        rows.sort_unstable();
        rows.dedup();
        let sides = [Instances { count: rows.len(), cells: rows.concat() }, Instances::default()];
        self.present(sought.pattern, &sought.variables, sides, Ranking::default(), site).map(Outcome::Instances)
    }

    pub(super) fn still_believed(&mut self, mut formulas: Vec<TermId>, site: &Site) -> Result<Vec<TermId>> {
        let mut holding =
            formulas.iter().map(|&formula| self.believes(formula, site)).collect::<Result<Vec<_>>>()?.into_iter();
        formulas.retain(|_| holding.next() == Some(true));
        Ok(formulas)
    }

    fn hypotheses(&mut self) -> Result<Vec<TermId>> {
        let facts = self.facts_like(&Sought::exactly(TermId::HOLE), false)?;
        Ok(facts.into_iter().map(|fact| fact.formula).chain(self.program.statements.formulas()).collect())
    }

    pub(super) fn list_hypotheses(&mut self) -> Result<Outcome> {
        let hypotheses = self.hypotheses()?;
        self.labelled_list(hypotheses).map(Outcome::Listed)
    }

    /// The hypotheses, and the results of `!` that still hold, among those that pass `test`.
    fn beliefs(&mut self, site: &Site, test: impl Fn(&Self, TermId) -> bool) -> Result<Vec<TermId>> {
        let inferred = self.inferred.iter().copied().filter(|&belief| test(self, belief)).collect();
        let mut beliefs = self.hypotheses()?;
        beliefs.retain(|&belief| test(self, belief));
        beliefs.extend(self.still_believed(inferred, site)?);
        Ok(beliefs)
    }

    pub(super) fn run_listing(&mut self, listing: &Listing<'_>, site: &Site) -> Result<Outcome> {
        let listed = match listing {
            Listing::Asserted(context) => self.within_named(context.as_ref(), |kb| kb.beliefs(site, |_, _| true))?,
            Listing::Wffs => {
                let mut beliefs = self.beliefs(site, |_, _| true)?;
                beliefs.extend(
                    self.facts_like(&Sought::exactly(TermId::HOLE), true)?.into_iter().map(|fact| fact.formula),
                );
                return self.list_of_wffs(beliefs).map(Outcome::Listed);
            }
            Listing::BeliefsAbout(subjects) => {
                let subjects =
                    subjects.iter().map(|subject| self.resolver(site).constant(subject)).collect::<Result<Vec<_>>>()?;
                self.beliefs(site, |kb, belief| subjects.iter().any(|&subject| kb.terms.mentions(belief, subject)))?
            }
        };
        self.labelled_list(listed).map(Outcome::Listed)
    }
}
