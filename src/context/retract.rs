//! Taking hypotheses back, and members out of set facts.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::Context;
use super::environment::Environment;
use super::hypotheses::{SetMembers, Sought};
use crate::compile::{PredicateId, split_atom};
use crate::diagnostic::Result;
use crate::term::{Form, TermId, Terms};

/// What is left of a set fact is kept as this many smaller ones at most, and else as plain facts.
const MOST_SUBSETS: usize = 64;

/// A set fact, as the values for each of its arguments.
type SetFact = Vec<BTreeSet<TermId>>;

/// The hypotheses that a pattern retraction.
#[derive(Default)]
struct Retraction {
    count: usize,
    statements: HashSet<TermId>,
    /// The plain facts of each predicate, end to end.
    rows: BTreeMap<PredicateId, Vec<TermId>>,
    /// The members of each set fact that does not go as a whole.
    members: BTreeMap<TermId, Vec<TermId>>,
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
        let statements: HashSet<TermId> = self.statements_like(sought, &env.terms).into_iter().collect();
        let mut retraction = Retraction { count: statements.len(), statements, ..Retraction::default() };
        if env.terms.has_sets(sought.pattern) && retraction.count > 0 {
            return Ok(retraction);
        }
        for pattern in env.terms.members(sought.pattern)? {
            let member = Sought { pattern, variables: sought.variables.clone() };
            for fact in self.facts_like(&member, members, env)? {
                match fact.set {
                    Some(set) if retraction.statements.contains(&set) => continue,
                    Some(set) => retraction.members.entry(set).or_default().push(fact.formula),
                    None => retraction.rows.entry(fact.predicate).or_default().extend(fact.row),
                }
                retraction.count += 1;
            }
        }
        Ok(retraction)
    }

    fn remove(&mut self, retraction: Retraction, env: &mut Environment) -> Result<usize> {
        let Retraction { count, mut statements, mut rows, members } = retraction;
        // A set that loses members goes as a whole, and what is left of it is asserted anew.
        let mut remainders = Vec::new();
        for (set, removed) in members {
            statements.insert(set);
            let Some(site) = self.program.statements.site(set) else { continue };
            for formula in remainder(set, &removed, &mut env.terms)? {
                remainders.push((formula, site.clone()));
            }
        }
        for (&predicate, cells) in &rows {
            self.program.forget_merged(predicate, cells);
        }
        let mut withdrawn = self.program.retract(&statements, &mut env.terms)?;
        self.commit(env)?;
        for (&predicate, cells) in &rows {
            self.source_map.forget(predicate, cells);
        }
        withdrawn.rows.append(&mut rows);
        env.drive(&mut self.evaluator, |evaluator, env| evaluator.withdraw(&withdrawn, &mut env.terms));
        for (formula, site) in remainders {
            self.assume(formula, &site, &mut env.terms)?;
        }
        self.commit(env)?;
        Ok(count)
    }
}

/// The largest set facts within `set` that have none of the `removed` members.
fn remainder(set: TermId, removed: &[TermId], terms: &mut Terms) -> Result<Vec<TermId>> {
    let (key, arguments) = split_atom(terms, set);
    let mut whole = SetFact::new();
    for argument in arguments {
        whole.push(terms.members(argument)?.into_iter().collect());
    }
    let mut subsets = vec![whole];
    for &member in removed {
        subsets = without(subsets, &split_atom(terms, member).1);
        if subsets.len() > MOST_SUBSETS {
            let removed: HashSet<TermId> = removed.iter().copied().collect();
            return Ok(terms.members(set)?.into_iter().filter(|member| !removed.contains(member)).collect());
        }
    }
    let mut formulas = Vec::new();
    for subset in subsets {
        let mut row = Vec::new();
        for values in subset {
            row.push(terms.compound(Form::Set, &Vec::from_iter(values))?);
        }
        formulas.push(key.fact(&row, terms)?);
    }
    Ok(formulas)
}

/// The largest set facts within these that lack the row.
fn without(sets: Vec<SetFact>, row: &[TermId]) -> Vec<SetFact> {
    let has_row = |set: &SetFact| set.iter().zip(row).all(|(values, value)| values.contains(value));
    let (holding, mut kept): (Vec<SetFact>, Vec<SetFact>) = sets.into_iter().partition(has_row);
    for set in holding {
        let columns: Vec<usize> = (0..row.len()).filter(|&column| set[column].len() > 1).collect();
        // The last copy is the set itself, so the usual set of one column is not copied at all.
        for (mut smaller, &column) in std::iter::repeat_n(set, columns.len()).zip(&columns) {
            smaller[column].remove(&row[column]);
            let covers = |other: &SetFact| smaller.iter().zip(other).all(|(own, other)| own.is_subset(other));
            if !kept.iter().any(covers) {
                kept.push(smaller);
            }
        }
    }
    kept
}
