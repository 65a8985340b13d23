//! Which variable a name means at each point of a statement, and where else it occurs.

use hashbrown::HashMap;

use super::unproven_part;
use crate::compile::clause::{Atom, Literal};
use crate::compile::pattern::{Pattern, Var, Vars, vars_of};
use crate::term::{Form, TermId, Terms};

pub(super) struct Scope {
    unique_bindings: bool,
    /// Variable terms, innermost last. One that so far occurs only inside `unproven` has no `Var` yet.
    stack: Vec<(TermId, Option<Var>)>,
    /// For each `Var`, its name and how often it occurs under its quantifier.
    vars: Vec<(TermId, usize)>,
    /// The variables that must differ from each other.
    distinct: Vec<Vec<Var>>,
    /// Whether a `_` tells rows apart, as it does in a fold.
    pub counts_wildcards: bool,
}

/// How often each free variable term occurs: in all, and outside any `unproven`.
type Occurrences = HashMap<TermId, (usize, usize)>;

impl Scope {
    pub(super) fn new(unique_bindings: bool) -> Self {
        Self { unique_bindings, stack: Vec::new(), vars: Vec::new(), distinct: Vec::new(), counts_wildcards: false }
    }

    /// A variable that the user did not write.
    pub(super) fn fresh(&mut self) -> Var {
        self.add(TermId::default(), 1)
    }

    fn add(&mut self, name: TermId, occurrences: usize) -> Var {
        self.vars.push((name, occurrences));
        Var(self.vars.len() - 1)
    }

    pub(super) fn names(&self) -> Vec<TermId> {
        self.vars.iter().map(|&(name, _)| name).collect()
    }

    pub(super) fn is_wildcard(&self, var: Var) -> bool {
        self.vars[var.0].0 == TermId::HOLE
    }

    /// Whether a variable's value matters even where the variable occurs only once.
    pub(super) fn is_carried(&self, var: Var) -> bool {
        self.counts_wildcards && self.is_wildcard(var)
            || self.distinct.iter().any(|group| group.len() > 1 && group.contains(&var))
    }

    pub(super) fn lookup(&self, variable: TermId) -> Option<Var> {
        self.stack.iter().rev().find(|(name, _)| *name == variable)?.1
    }

    /// Puts `variables` in scope for `body`. Pass the result to [`Self::close`].
    pub(super) fn open(&mut self, terms: &Terms, variables: &[TermId], body: &[TermId], distinct: bool) -> usize {
        let (outer, occurrences) = (self.stack.len(), self.occurrences(terms, body));
        for &variable in variables {
            let var = occurrences.get(&variable).filter(|&&(_, outside)| outside > 0).map(|&(total, _)| {
                self.add(terms.get(variable).parts().next().map_or(TermId::HOLE, |name| name.id()), total)
            });
            self.stack.push((variable, var));
        }
        if distinct && self.unique_bindings {
            self.distinct.push(self.stack[outer..].iter().filter_map(|&(_, var)| var).collect());
        }
        outer
    }

    /// Says that these variables matter beyond the places where they are written.
    pub(super) fn share<'v>(&mut self, vars: impl IntoIterator<Item = &'v Var>) {
        vars.into_iter().for_each(|var| self.vars[var.0].1 = usize::MAX);
    }

    /// Puts in scope the variables that belong to this `unproven` alone.
    pub(super) fn open_unproven(&mut self, terms: &Terms, part: TermId) -> usize {
        let mut own: Vec<TermId> = self.occurrences(terms, &[part]).into_keys().collect();
        own.retain(|&variable| self.lookup(variable).is_none());
        own.sort_unstable();
        self.open(terms, &own, &[part], false)
    }

    pub(super) fn close(&mut self, outer: usize) {
        self.stack.truncate(outer);
    }

    /// The variables in scope that occur in `formulas`.
    pub(super) fn free(&self, terms: &Terms, formulas: &[TermId]) -> Vars {
        self.occurrences(terms, formulas).into_keys().filter_map(|variable| self.lookup(variable)).collect()
    }

    /// Those of [`Self::free`] that occur elsewhere too.
    pub(super) fn shared(&self, terms: &Terms, formulas: &[TermId]) -> Vars {
        let shared = |(variable, (inside, _))| self.lookup(variable).filter(|var| inside < self.vars[var.0].1);
        self.occurrences(terms, formulas).into_iter().filter_map(shared).collect()
    }

    fn occurrences(&self, terms: &Terms, formulas: &[TermId]) -> Occurrences {
        let mut found = Occurrences::new();
        for &formula in formulas {
            self.count(terms, formula, true, &mut Vec::new(), &mut found);
        }
        found
    }

    fn count(&self, terms: &Terms, term: TermId, outside: bool, hidden: &mut Vec<TermId>, found: &mut Occurrences) {
        let term = term.unnegated();
        let Some((form, parts)) = terms.parts(term).filter(|_| !terms.is_plain(term)) else { return };
        if form == Form::Variable {
            if !hidden.contains(&term) {
                let (total, outside_total) = found.entry(term).or_default();
                *total += 1;
                *outside_total += usize::from(outside);
            }
            return;
        }
        let (outer, outside) = (hidden.len(), outside && unproven_part(terms, term).is_none());
        let (variables, rest) = parts.split_at(form.bound_variables(parts.len()));
        let (rest, result) = rest.split_at(rest.len() - usize::from(matches!(form, Form::Fold(_))));
        hidden.extend(variables);
        rest.iter().for_each(|&part| self.count(terms, part, outside, hidden, found));
        hidden.truncate(outer);
        result.iter().for_each(|&part| self.count(terms, part, outside, hidden, found));
    }

    /// The pattern for a term. Each `_` becomes a fresh variable if `wildcards` is set.
    pub(super) fn pattern(&mut self, terms: &Terms, term: TermId, wildcards: bool) -> Pattern {
        let (plain, negated) = (term.unnegated(), term.is_negated());
        if plain == TermId::HOLE && wildcards {
            return Pattern::Var(self.add(TermId::HOLE, 1), negated);
        }
        let Some((form, parts)) = terms.parts(plain).filter(|_| !terms.is_plain(plain) || terms.has_sets(plain)) else {
            return Pattern::Const(term);
        };
        if form == Form::Variable {
            return self.lookup(plain).map_or(Pattern::Const(term), |var| Pattern::Var(var, negated));
        }
        let outer = self.stack.len();
        self.stack.extend(parts[..form.bound_variables(parts.len())].iter().map(|&variable| (variable, None)));
        let parts: Vec<Pattern> = parts.iter().map(|&part| self.pattern(terms, part, wildcards)).collect();
        self.close(outer);
        if !terms.has_sets(plain) && parts.iter().all(Pattern::is_ground) {
            Pattern::Const(term)
        } else {
            Pattern::Compound(form, parts, negated)
        }
    }

    /// What the unique variable binding rule adds to a clause.
    pub(super) fn inequalities(&self, head: &Atom, body: &[Literal]) -> Vec<Literal> {
        let mut inequalities = Vec::new();
        for group in &self.distinct {
            let present = vars_of(head.args.iter().chain(body.iter().flat_map(Literal::patterns)));
            let group: Vec<Var> = group.iter().copied().filter(|var| present.contains(var)).collect();
            for (position, &left) in group.iter().enumerate() {
                inequalities.extend(group[..position].iter().map(|&right| Literal::Differ(left.into(), right.into())));
            }
        }
        inequalities
    }
}
