//! Where antecedents and questions hold, given what is believed so far.

use std::collections::{BTreeMap, BTreeSet};

use super::matching::matches;
use super::model::{Model, TooLarge};
use super::procedures::{call, can_call, fold, is_procedure};
use super::term::{Bindings, Kind, Name, Term};

type Found = Result<Vec<Bindings>, TooLarge>;

/// Solves the conditions of one statement.
pub struct Solver<'m> {
    model: &'m Model,
    /// The statement's variables that are not local to an `unproven`.
    shared: BTreeSet<Name>,
    /// Those that only tell the rows of one fold apart.
    in_rows: BTreeSet<Name>,
}

/// Whether it holds only by matching something believed.
fn is_pattern(formula: &Term) -> bool {
    match formula.core().kind {
        Kind::AndOr(..) => formula.core().parts.iter().any(|member| matches!(member.core().kind, Kind::Variable(_))),
        Kind::Unproven | Kind::Fold(..) | Kind::Variable(_) => false,
        _ => !formula.predicate().is_some_and(|name| is_procedure(name)),
    }
}

fn value(argument: &Term, bindings: &Bindings) -> Option<Term> {
    Some(argument.instance(bindings))
        .filter(|term| !term.has(&|p| matches!(p.kind, Kind::Variable(_) | Kind::Wildcard)))
}

impl<'m> Solver<'m> {
    pub fn new(model: &'m Model, statement: &Term) -> Self {
        Self { model, shared: statement.shared_variables(), in_rows: statement.row_variables() }
    }

    /// The free variables of a formula, without the local ones.
    pub fn needs(&self, formula: &Term) -> BTreeSet<Name> {
        let outside = formula.shared_variables();
        formula
            .free_variables()
            .into_iter()
            .filter(|name| self.shared.contains(name) || outside.contains(name))
            .filter(|name| !self.in_rows.contains(name))
            .collect()
    }

    /// Gives those of `names` that have no value yet each value of the universe.
    pub fn complete<'n>(&self, bindings: &Bindings, names: impl IntoIterator<Item = &'n Name>) -> Found {
        let mut found = vec![bindings.clone()];
        for name in names.into_iter().filter(|&name| !bindings.contains_key(name)) {
            self.model.spend(found.len() * self.model.universe.len())?;
            let (variable, universe) = (&Term::variable(name), &self.model.universe);
            found =
                found.iter().flat_map(|old| universe.iter().flat_map(|value| matches(variable, value, old))).collect();
        }
        Ok(found)
    }

    /// Whether each member is true, and whether it is false.
    pub fn truths(&self, members: &[Term], bindings: &Bindings) -> Result<Vec<[bool; 2]>, TooLarge> {
        let holds = |formula: &Term| Ok(!self.solve(&[formula], bindings)?.is_empty());
        members.iter().map(|member| Ok([holds(member)?, holds(&member.negated())?])).collect()
    }

    /// Each distinct extension of `bindings` under which all the conditions hold.
    pub fn solve(&self, conditions: &[&Term], bindings: &Bindings) -> Found {
        if let [only] = conditions
            && is_pattern(only)
        {
            return self.believed(only, bindings);
        }
        let Some(next) = (0..conditions.len()).min_by_key(|&at| self.lateness(conditions[at], bindings)) else {
            return Ok(vec![bindings.clone()]);
        };
        let mut rest = conditions.to_vec();
        let condition = rest.remove(next);
        if matches!(condition.kind, Kind::AndOr(min, _) if min == condition.parts.len()) && !is_pattern(condition) {
            // A believed `and` gives each of its members, so they alone decide it.
            rest.extend(&condition.parts);
            return self.solve(&rest, bindings);
        }
        let mut found = BTreeSet::new();
        for extended in self.solve_one(condition, bindings)? {
            found.extend(self.solve(&rest, &extended)?);
        }
        Ok(found.into_iter().collect())
    }

    /// Conditions that give values go before those that need them.
    fn lateness(&self, condition: &Term, bindings: &Bindings) -> u8 {
        let is_bound = |part: &Term| self.needs(part).iter().all(|name| bindings.contains_key(name));
        match &condition.kind {
            _ if is_pattern(condition) => 0,
            Kind::AndOr(min, _) if *min == condition.parts.len() => 0,
            Kind::Apply if self.is_callable(condition, bindings) => 1,
            Kind::Fold(_, names) => {
                let mut group = self.needs(&condition.parts[0]).into_iter().filter(|name| !names.contains(name));
                if group.all(|name| bindings.contains_key(&name)) { 2 } else { 5 }
            }
            Kind::Unproven => 7,
            _ if is_bound(condition) => 3,
            _ if condition.is_literal() => 6,
            _ => 4,
        }
    }

    fn is_callable(&self, atom: &Term, bindings: &Bindings) -> bool {
        let known: Vec<bool> = atom.arguments().iter().map(|argument| value(argument, bindings).is_some()).collect();
        atom.predicate().is_some_and(|name| can_call(name, &known))
    }

    fn solve_one(&self, condition: &Term, bindings: &Bindings) -> Found {
        match &condition.kind {
            _ if is_pattern(condition) => return self.believed(condition, bindings),
            Kind::Fold(name, names) => return self.fold(name, names, &condition.parts, bindings),
            Kind::Apply if self.is_callable(condition, bindings) => {
                return Ok(self.call(condition, bindings)?.unwrap_or_default());
            }
            _ => {}
        }
        let mut found = Vec::new();
        for bindings in self.complete(bindings, &self.needs(condition))? {
            if self.holds(condition, &bindings)? {
                found.push(bindings);
            }
        }
        Ok(found)
    }

    /// Tests a condition whose variables all have values.
    fn holds(&self, condition: &Term, bindings: &Bindings) -> Result<bool, TooLarge> {
        let (core, negated) = (condition.core(), condition.kind == Kind::Not);
        Ok(match core.kind {
            Kind::Variable(_) => !self.solve(&[&condition.instance(bindings)], bindings)?.is_empty(),
            Kind::Unproven => !negated && self.solve(&[&core.parts[0]], bindings)?.is_empty(),
            Kind::AndOr(i, j) => {
                let (n, truths) = (core.parts.len(), self.truths(&core.parts, bindings)?);
                let [yes, no] = [0, 1].map(|side| truths.iter().filter(|truth| truth[side]).count());
                let settled = if negated { yes > j || no > n - i } else { yes >= i && no >= n - j };
                settled || !self.believed(condition, bindings)?.is_empty()
            }
            Kind::Apply => self.call(core, bindings)?.is_some_and(|found| found.is_empty() == negated),
            _ => false,
        })
    }

    fn believed(&self, pattern: &Term, bindings: &Bindings) -> Found {
        let believed = &self.model.believed;
        self.model.spend(1)?;
        // A set pattern is left to matching, since its members must stay different.
        if let Some(closed) = value(pattern, bindings).filter(|_| !pattern.has(&|part| part.kind == Kind::Set)) {
            let known = believed.get(&closed.predicate().cloned()).is_some_and(|known| known.contains(&closed));
            return Ok(known.then(|| bindings.clone()).into_iter().collect());
        }
        let (predicate, mut found) = (pattern.predicate().cloned(), BTreeSet::new());
        for (_, known) in believed.iter().filter(|(name, _)| **name == predicate || predicate.is_none()) {
            self.model.spend(known.len())?;
            found.extend(known.iter().flat_map(|formula| matches(pattern, formula, bindings)));
        }
        Ok(found.into_iter().collect())
    }

    fn call(&self, atom: &Term, bindings: &Bindings) -> Result<Option<Vec<Bindings>>, TooLarge> {
        let name = atom.predicate().expect("a procedure has a name");
        let known: Vec<_> = atom.arguments().iter().map(|argument| value(argument, bindings)).collect();
        let fitting = |row: Vec<Term>| matches(atom, &Term::atom(name, row), bindings);
        Ok(call(name, &known)?.map(|rows| rows.into_iter().flat_map(fitting).collect()))
    }

    fn fold(&self, name: &str, names: &[Name], parts: &[Term], bindings: &Bindings) -> Found {
        let conditions = parts[0].with_named_wildcards(&mut 0);
        let mut group = self.needs(&parts[0]);
        group.retain(|variable| !names.contains(variable));
        let inner = Solver { model: self.model, shared: self.shared.clone(), in_rows: BTreeSet::new() };
        let rows = inner.solve(&conditions.parts.iter().collect::<Vec<_>>(), bindings)?;
        let mut groups: BTreeMap<Bindings, Vec<&Term>> = BTreeMap::new();
        if group.iter().all(|variable| bindings.contains_key(variable)) {
            groups.insert(bindings.clone(), Vec::new());
        }
        for row in &rows {
            let mut key = row.clone();
            key.retain(|variable, _| bindings.contains_key(variable) || group.contains(variable));
            groups.entry(key).or_default().push(row.get(&names[names.len() - 1]).ok_or(TooLarge)?);
        }
        let mut found = Vec::new();
        for (key, values) in groups {
            found.extend(fold(name, &values)?.iter().flat_map(|result| matches(&parts[1], result, &key)));
        }
        Ok(found)
    }
}
