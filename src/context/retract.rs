//! Taking hypotheses back, and members out of set facts.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::Context;
use super::environment::Environment;
use super::hypotheses::{SetMembers, Sought};
use super::set_remainder::remainder;
use crate::compile::{PredicateId, Row, split_atom};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

/// The hypotheses that a pattern matches.
#[derive(Default)]
struct Retraction {
    count: usize,
    statements: HashSet<TermId>,
    /// The plain facts of each predicate, end to end.
    rows: BTreeMap<PredicateId, Vec<TermId>>,
    /// The members of each set fact that does not go as a whole.
    members: BTreeMap<TermId, Vec<Row>>,
    /// Whether what is left of those sets must be stated at once.
    restates_sets: bool,
}

impl Context {
    /// Removes what matches, from sets too, and counts it. A pattern with sets that is no statement stands for each
    /// of its members.
    pub fn retract(&mut self, sought: &Sought, env: &mut Environment) -> Result<usize> {
        let retraction = self.plan_retraction(sought, SetMembers::Included, env)?;
        self.remove(retraction, env)
    }

    /// Undoes one assertion, and leaves any set that has the fact too.
    pub(super) fn unassume(&mut self, formula: TermId, env: &mut Environment) -> Result<()> {
        let retraction = self.plan_retraction(&Sought::exactly(formula), SetMembers::Excluded, env)?;
        self.remove(retraction, env).map(drop)
    }

    fn plan_retraction(&mut self, sought: &Sought, members: SetMembers, env: &mut Environment) -> Result<Retraction> {
        self.commit(env)?;
        let patterns = env.terms.members(sought.pattern)?;
        if env.terms.has_sets(sought.pattern) {
            let alike =
                self.program.thinned_sets.that_may_leave(split_atom(&env.terms, sought.pattern).0, patterns.len());
            self.restate(alike, env)?;
        }
        let statements: HashSet<TermId> = self.statements_like(sought, env)?.into_iter().collect();
        let mut retraction = Retraction { count: statements.len(), statements, ..Retraction::default() };
        if env.terms.has_sets(sought.pattern) && retraction.count > 0 {
            return Ok(retraction);
        }
        for pattern in patterns {
            let member = Sought { pattern, variables: sought.variables.clone() };
            for fact in self.facts_like(&member, members, env)? {
                match fact.set {
                    Some(set) if retraction.statements.contains(&set) => continue,
                    Some(set) => retraction.members.entry(set).or_default().push(fact.row[..fact.row.len() - 1].into()),
                    None => retraction.rows.entry(fact.predicate).or_default().extend(fact.row),
                }
                retraction.count += 1;
            }
        }
        Ok(retraction)
    }

    fn remove(&mut self, retraction: Retraction, env: &mut Environment) -> Result<usize> {
        let Retraction { count, mut statements, mut rows, members, restates_sets } = retraction;
        let may_thin = !restates_sets && !self.program.predicates.has_set_products;
        let mut member_rows = Vec::new();
        let mut remainders = Vec::new();
        for (set, mut removed) in members {
            if may_thin && let Some(rows) = self.program.thin_set(set, &removed, &mut env.terms)? {
                member_rows.extend(rows);
                continue;
            }
            // The set goes as a whole, and what is left of it is asserted anew.
            statements.insert(set);
            removed.extend(self.program.thinned_sets.take(set));
            let Some(site) = self.program.statements.site(set) else { continue };
            for formula in remainder(set, &removed, &mut env.terms)? {
                remainders.push((formula, site.clone()));
            }
        }
        for (&predicate, cells) in &rows {
            self.program.forget_merged(predicate, cells);
        }
        let mut withdrawn = self.program.retract(&statements, &mut env.terms)?;
        for &predicate in rows.keys().chain(withdrawn.rows.keys()).chain(member_rows.iter().map(|(id, _)| id)) {
            self.program.note_new_facts(predicate);
        }
        self.commit(env)?;
        for (&predicate, cells) in &rows {
            self.source_map.forget(predicate, cells);
        }
        withdrawn.rows.append(&mut rows);
        for (predicate, cells) in member_rows {
            withdrawn.rows.entry(predicate).or_default().extend(cells);
        }
        env.drive(&mut self.evaluator, |evaluator, env| evaluator.withdraw(&withdrawn, &self.program, &mut env.terms));
        for (formula, site) in remainders {
            self.assume(formula, &site, &mut env.terms)?;
        }
        self.commit(env)?;
        Ok(count)
    }

    /// Puts what is left of each thinned set in its place, for work that looks at statements as they are written.
    pub(super) fn restate_sets(&mut self, env: &mut Environment) -> Result<()> {
        self.restate(self.program.thinned_sets.all(), env)
    }

    fn restate(&mut self, sets: Vec<TermId>, env: &mut Environment) -> Result<()> {
        if sets.is_empty() {
            return Ok(());
        }
        self.commit(env)?;
        let members = sets.into_iter().map(|set| (set, Vec::new())).collect();
        self.remove(Retraction { members, restates_sets: true, ..Retraction::default() }, env).map(drop)
    }

    /// If a formula that is about to be asserted is a thinned set, makes what is left of that a hypothesis of its own.
    pub(super) fn make_way_for_set(&mut self, formula: TermId, terms: &mut Terms) -> Result<()> {
        let Some((site, removed)) = self.program.unstate_thinned_set(formula) else { return Ok(()) };
        for left in remainder(formula, &removed, terms)? {
            self.assume(left, &site, terms)?;
        }
        Ok(())
    }
}
