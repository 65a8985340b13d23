//! Finding hypotheses as they were written, without inference.

use super::Context;
use super::environment::Environment;
use crate::compile::{Key, Name, PredicateId, Row, is_constant, split_atom};
use crate::diagnostic::Result;
use crate::procedure::Role;
use crate::term::{Form, TermId, Terms, row_width};

/// A formula with variables, to match hypotheses against.
pub(crate) struct Sought {
    pub pattern: TermId,
    pub variables: Vec<TermId>,
}

impl Sought {
    pub(super) const ANYTHING: Self = Self::exactly(TermId::HOLE);

    pub const fn exactly(formula: TermId) -> Self {
        Self { pattern: formula, variables: Vec::new() }
    }

    pub(super) fn fits(&self, formula: TermId, terms: &Terms) -> bool {
        !terms.matches(self.pattern, formula, &self.variables).is_empty()
    }

    fn is_bare_variable(&self) -> bool {
        let pattern = self.pattern.unnegated();
        pattern == TermId::HOLE || self.variables.contains(&pattern)
    }
}

/// Whether `Frog(fay)` is found in `Frog({fay, tim})`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SetMembers {
    Included,
    Excluded,
}

/// A fact that is a hypothesis, alone or as a member of a set.
pub(super) struct StoredFact {
    pub formula: TermId,
    pub predicate: PredicateId,
    pub row: Row,
    pub set: Option<TermId>,
}

impl Context {
    /// The statement that a quantified formula is but for the names of its variables, or else the formula.
    pub fn as_stated(&self, formula: TermId, terms: &Terms) -> TermId {
        let statements = &self.program.statements;
        let is_quantified = matches!(terms.get(formula).form(), Some(Form::All | Form::Nexists { .. }));
        if !is_quantified || statements.contains(formula) {
            return formula;
        }
        statements.formulas().find(|&statement| terms.is_renaming(formula, statement)).unwrap_or(formula)
    }

    /// The matching hypotheses that are more than one plain fact.
    pub(super) fn statements_like(&mut self, sought: &Sought, env: &mut Environment) -> Result<Vec<TermId>> {
        if sought.variables.is_empty() && self.program.statements.contains(sought.pattern) {
            return Ok(vec![sought.pattern]);
        }
        if env.terms.is_plain(sought.pattern) {
            return Ok(Vec::new());
        }
        let mut candidates = self.statements_of_atom(sought.pattern, env)?;
        candidates.retain(|&statement| sought.fits(statement, &env.terms));
        Ok(candidates)
    }

    /// The statements that could match a pattern: those that give its rows or conclude its predicate, if it has one.
    fn statements_of_atom(&mut self, pattern: TermId, env: &mut Environment) -> Result<Vec<TermId>> {
        let (key, arguments) = split_atom(&env.terms, pattern);
        let Name::User(name) = key.name else { return Ok(self.program.statements.formulas().collect()) };
        let conclusions = self.program.conclusions.of(Role::Conclusion, Some((name, key.arity)));
        let mut statements: Vec<TermId> = conclusions.map(|(_, statement)| statement).collect();
        self.commit(env)?;
        if let Some(implied) = key.implied().and_then(|implied| self.program.predicates.find(implied)) {
            let rows = self.evaluator.facts_with(implied, &constants_among(&arguments, &env.terms));
            statements.extend(rows.chunks_exact(key.arity + 1).map(|row| row[key.arity]));
        }
        statements.sort_unstable();
        statements.dedup();
        Ok(statements)
    }

    /// The matching facts.
    pub(super) fn facts_like(
        &mut self,
        sought: &Sought,
        members: SetMembers,
        env: &mut Environment,
    ) -> Result<Vec<StoredFact>> {
        self.commit(env)?;
        let terms = &mut env.terms;
        let (wanted, arguments) = split_atom(terms, sought.pattern);
        let known = if let Name::User(_) = wanted.name { constants_among(&arguments, terms) } else { Vec::new() };
        let mut facts = Vec::new();
        for key in self.keys_like(wanted, sought, members) {
            let Some(predicate) = self.program.predicates.find(key) else { continue };
            let is_implied = matches!(key.name, Name::Implied(_));
            for row in self.evaluator.facts_with(predicate, &known).chunks_exact(row_width(key.arity)) {
                let set = row.last().copied().filter(|_| is_implied);
                if set.is_some_and(|statement| !terms.has_sets(statement)) {
                    continue;
                }
                let formula = key.fact(row, terms)?;
                if sought.fits(formula, terms) {
                    facts.push(StoredFact { formula, predicate, row: row.into(), set });
                }
            }
        }
        Ok(facts)
    }

    /// The predicates whose facts could match a pattern with this key.
    fn keys_like(&self, wanted: Key, sought: &Sought, members: SetMembers) -> Vec<Key> {
        let predicates = &self.program.predicates;
        let own: Vec<Key> = match wanted.name {
            Name::User(_) => vec![wanted],
            Name::AnyProposition if !sought.is_bare_variable() => Vec::new(),
            _ => predicates.defined().map(|id| predicates[id].key).collect(),
        };
        match members {
            SetMembers::Excluded => own,
            SetMembers::Included => own.into_iter().flat_map(|key| [Some(key), key.implied()]).flatten().collect(),
        }
    }

    /// The statements other than facts, as they print.
    #[cfg(feature = "cli")]
    pub fn printed_rules(&self, terms: &Terms) -> String {
        let statements = self.program.statements.formulas().map(|formula| terms.get(formula));
        statements.filter(|term| term.form() != Some(Form::Apply)).map(|rule| format!("{rule}.\n")).collect()
    }

    /// The arguments of a predicate's plain facts, end to end, whether or not they have been committed.
    pub fn fact_cells(&self, predicate: PredicateId) -> Vec<TermId> {
        let mut cells = self.evaluator.facts(predicate, &[]);
        cells.extend(self.program.uncollected_facts(predicate));
        cells
    }
}

/// The value of each argument that stands for just itself.
fn constants_among(arguments: &[TermId], terms: &Terms) -> Vec<Option<TermId>> {
    arguments.iter().map(|&argument| is_constant(terms, argument).then_some(argument)).collect()
}
