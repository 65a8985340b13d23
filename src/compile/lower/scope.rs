//! Which variable a name means at each point of a statement, and where else it occurs.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::compile::ir::{Atom, Key, Literal, Name, Pattern, Predicates, Var, Vars, unproven_part, vars_of};
use crate::diagnostic::{Code, Error, Result};
use crate::procedure::{Attached, Signature};
use crate::term::{Form, TermId, Terms};

pub(super) struct Scope {
    unique_bindings: bool,
    /// The procedures that range over an argument, by name.
    ranging: SmallVec<[(TermId, Arc<Attached>); 1]>,
    /// Variable terms, innermost last. One that so far occurs only inside `unproven`, or where a procedure ranges over
    /// it, has no `Var` yet.
    stack: Vec<(TermId, Option<Var>)>,
    vars: Vec<Variable>,
    /// The variables that must differ from each other.
    distinct: Vec<Vec<Var>>,
    /// Whether a `_` tells rows apart, as it does in a fold and in the antecedents of a draw.
    pub counts_wildcards: bool,
    /// Whether the statement has a draw, so that each variable tells rows apart where a `_` does.
    pub has_draws: bool,
}

/// What becomes of each `_` in a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holes {
    /// A fresh variable, as in an antecedent.
    Match,
    Stay,
}

struct Variable {
    name: TermId,
    /// How often it occurs under its quantifier.
    uses: Uses,
    /// Whether it is a `_`, or occurs only inside one fold, which comes to the same.
    is_wildcard: bool,
    /// Whether an antecedent has it, other than as a ranging procedure's own argument or result.
    is_given: bool,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    total: usize,
    outside_unproven: usize,
    outside_folds: usize,
    in_antecedents: usize,
}

impl Uses {
    const ONCE: Self = Self { total: 1, outside_unproven: 1, outside_folds: 1, in_antecedents: 1 };
    const EVERYWHERE: Self =
        Self { total: usize::MAX, outside_unproven: usize::MAX, outside_folds: usize::MAX, in_antecedents: usize::MAX };
}

/// How often each free variable term occurs.
type Occurrences = HashMap<TermId, Uses>;

impl Scope {
    pub(super) fn new(unique_bindings: bool, predicates: &Predicates) -> Self {
        let attached = |&(name, arity): &(TermId, usize)| {
            Some((name, Arc::clone(predicates.procedure(Key::positive(Name::User(name), arity))?.1)))
        };
        Self {
            unique_bindings,
            ranging: predicates.ranging.iter().filter_map(attached).collect(),
            stack: Vec::new(),
            vars: Vec::new(),
            distinct: Vec::new(),
            counts_wildcards: false,
            has_draws: false,
        }
    }

    /// A variable that the user did not write.
    pub(super) fn fresh(&mut self) -> Var {
        self.add(TermId::default(), Uses::ONCE)
    }

    /// The variable that is made next.
    pub(super) fn next_var(&self) -> Var {
        Var(self.vars.len())
    }

    fn add(&mut self, name: TermId, uses: Uses) -> Var {
        self.vars.push(Variable { name, uses, is_wildcard: name == TermId::HOLE, is_given: uses.in_antecedents > 0 });
        Var(self.vars.len() - 1)
    }

    pub(super) fn names(&self) -> Vec<TermId> {
        self.vars.iter().map(|variable| variable.name).collect()
    }

    /// Whether a variable stands for a constant.
    pub(super) fn is_parameter(&self, var: Var) -> bool {
        self.vars[var.0].name.is_negated()
    }

    /// Whether a variable is one of the statement's own, or a `_`.
    pub(super) fn is_written(&self, var: Var) -> bool {
        self.vars[var.0].name != TermId::default()
    }

    /// Whether the antecedents in hand are those of a draw, or of a fold beside one.
    pub(super) fn tells_draws_apart(&self) -> bool {
        self.counts_wildcards && self.has_draws
    }

    pub(super) fn is_wildcard(&self, var: Var) -> bool {
        self.vars[var.0].is_wildcard
    }

    /// Whether a variable in an argument that a procedure ranges over is its own, if that call computes these.
    pub(super) fn is_ranged_over(&self, var: Var, computed: &Vars) -> bool {
        let variable = &self.vars[var.0];
        variable.name == TermId::HOLE || !variable.is_given && computed.contains(&var)
    }

    /// The variables that a fold's `conditions` share with the rest of the statement, but for those that it `folds`.
    /// The others tell its rows apart from now on.
    pub(super) fn group(&mut self, terms: &Terms, conditions: TermId, folds: &[Var]) -> Result<Vars> {
        let mut group = self.shared(terms, &[conditions]);
        group.retain(|var| !folds.contains(var));
        let mut variables = group.iter().map(|var| &self.vars[var.0]);
        if let Some(variable) = variables.find(|other| other.uses.outside_folds == 0 && !other.is_wildcard) {
            let name = terms.get(variable.name).as_symbol().unwrap_or("_");
            return Err(Error::new(Code::REPEATED_VARIABLE, format!("`{name}` occurs in two folds, and nowhere else")).with_hint(format!(
                "to fold for each `{name}`, bind it in another antecedent; to fold over all, give it another name in each fold"
            )));
        }
        for var in self.free(terms, &[conditions]) {
            self.vars[var.0].is_wildcard |= !group.contains(&var) && !folds.contains(&var);
        }
        Ok(group)
    }

    /// Whether a variable's value matters even where the variable occurs only once.
    pub(super) fn is_carried(&self, var: Var) -> bool {
        self.counts_wildcards && (self.is_wildcard(var) || self.has_draws && self.is_written(var))
            || self.distinct.iter().any(|group| group.len() > 1 && group.contains(&var))
    }

    pub(super) fn lookup(&self, variable: TermId) -> Option<Var> {
        self.stack.iter().rev().find(|(name, _)| *name == variable)?.1
    }

    /// The variable as it is written, unless it is a `_`.
    pub(super) fn term_of(&self, var: Var) -> Option<TermId> {
        Some(self.stack.iter().find(|&&(_, other)| other == Some(var))?.0)
    }

    /// Puts `variables` in scope for `body`. Pass the result to [`Self::close`].
    pub(super) fn open(&mut self, terms: &Terms, variables: &[TermId], body: &[TermId]) -> usize {
        let outer = self.stack.len();
        let occurrences = self.occurrences(terms, body);
        for &variable in variables {
            let var = occurrences
                .get(&variable)
                .filter(|uses| uses.outside_unproven > 0)
                .map(|&uses| self.add(terms.get(variable).parts().next().map_or(TermId::HOLE, |name| name.id()), uses));
            self.stack.push((variable, var));
        }
        outer
    }

    /// Likewise, for variables that must differ from each other if bindings are unique.
    pub(super) fn open_distinct(&mut self, terms: &Terms, variables: &[TermId], body: &[TermId]) -> usize {
        let outer = self.open(terms, variables, body);
        if self.unique_bindings {
            self.distinct.push(self.stack[outer..].iter().filter_map(|&(_, var)| var).collect());
        }
        outer
    }

    /// Says that these variables matter beyond the places where they are written.
    pub(super) fn share<'v>(&mut self, vars: impl IntoIterator<Item = &'v Var>) {
        for var in vars {
            self.vars[var.0].uses = Uses::EVERYWHERE;
        }
    }

    /// Puts in scope the variables that belong to this `unproven` alone.
    pub(super) fn open_unproven(&mut self, terms: &Terms, part: TermId) -> usize {
        let mut own: Vec<TermId> = self.occurrences(terms, &[part]).into_keys().collect();
        own.retain(|&variable| self.lookup(variable).is_none());
        own.sort_unstable();
        self.open(terms, &own, &[part])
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
        let shared = |(variable, inside): (TermId, Uses)| {
            self.lookup(variable).filter(|var| inside.total < self.vars[var.0].uses.total)
        };
        self.occurrences(terms, formulas).into_iter().filter_map(shared).collect()
    }

    fn occurrences(&self, terms: &Terms, formulas: &[TermId]) -> Occurrences {
        let mut found = Occurrences::new();
        for &formula in formulas {
            self.count(terms, formula, Uses::ONCE, &mut Vec::new(), &mut found);
        }
        found
    }

    /// Adds `each` for every occurrence of a variable.
    fn count(&self, terms: &Terms, term: TermId, mut each: Uses, hidden: &mut Vec<TermId>, found: &mut Occurrences) {
        let term = term.unnegated();
        let Some((form, parts)) = terms.parts(term).filter(|_| !terms.is_plain(term)) else { return };
        if form == Form::Variable {
            if !hidden.contains(&term) {
                let uses = found.entry(term).or_default();
                uses.total += each.total;
                uses.outside_unproven += each.outside_unproven;
                uses.outside_folds += each.outside_folds;
                uses.in_antecedents += each.in_antecedents;
            }
            return;
        }
        if form == Form::Forall || unproven_part(terms, term).is_some() {
            each.outside_unproven = 0;
        }
        let outer = hidden.len();
        let is_fold = matches!(form, Form::Fold(_));
        let (variables, rest) = parts.split_at(form.bound_variables(parts.len()));
        let (rest, result) = rest.split_at(rest.len() - usize::from(is_fold));
        let inside = if is_fold { Uses { outside_folds: 0, ..each } } else { each };
        hidden.extend(variables);
        let ranging = self.ranging_signature(form, parts);
        for (position, &part) in rest.iter().enumerate() {
            let uses = match (form, ranging, position.checked_sub(1)) {
                (Form::Entails { .. }, ..) => Uses { in_antecedents: usize::from(position == 0), ..inside },
                (_, Some(signature), at @ Some(_)) if signature.ranges_over == at => {
                    Uses { outside_unproven: 0, in_antecedents: 0, ..inside }
                }
                (_, Some(signature), Some(at)) if signature.computes(at) => Uses { in_antecedents: 0, ..inside },
                _ => inside,
            };
            self.count(terms, part, uses, hidden, found);
        }
        hidden.truncate(outer);
        for &part in result {
            self.count(terms, part, each, hidden, found);
        }
    }

    /// The signature of the procedure that an atom calls, if that ranges over an argument.
    fn ranging_signature(&self, form: Form, parts: &[TermId]) -> Option<&Signature> {
        let is_called = |(name, attached): &&(TermId, Arc<Attached>)| {
            form == Form::Apply && parts.first() == Some(name) && parts.len() == 1 + attached.signature.arity()
        };
        self.ranging.iter().find(is_called).map(|(_, attached)| &attached.signature)
    }

    /// The pattern for a term.
    pub(super) fn pattern(&mut self, terms: &Terms, term: TermId, holes: Holes) -> Pattern {
        let plain = term.unnegated();
        let negated = term.is_negated();
        if plain == TermId::HOLE && holes == Holes::Match {
            return Pattern::Var(self.add(TermId::HOLE, Uses::ONCE), negated);
        }
        let Some((form, parts)) = terms.parts(plain).filter(|_| !terms.is_plain(plain) || terms.has_sets(plain)) else {
            return Pattern::Const(term);
        };
        if form == Form::Variable {
            return self.lookup(plain).map_or(Pattern::Const(term), |var| Pattern::Var(var, negated));
        }
        let outer = self.stack.len();
        self.stack.extend(parts[..form.bound_variables(parts.len())].iter().map(|&variable| (variable, None)));
        let parts: Vec<Pattern> = parts.iter().map(|&part| self.pattern(terms, part, holes)).collect();
        self.close(outer);
        if !terms.has_sets(plain) && parts.iter().all(Pattern::is_ground) {
            Pattern::Const(term)
        } else {
            Pattern::Compound(form, parts, negated)
        }
    }

    /// The pattern for a term, in which all variables but these stay as they are written.
    pub(super) fn pattern_over(&mut self, terms: &Terms, term: TermId, vars: &Vars) -> Pattern {
        let outer = self.stack.len();
        let others = self.stack.iter().filter(|(_, var)| var.is_some_and(|var| !vars.contains(&var)));
        let hidden: Vec<_> = others
            .filter(|&&(variable, var)| self.lookup(variable) == var)
            .map(|&(variable, _)| (variable, None))
            .collect();
        self.stack.extend(hidden);
        let pattern = self.pattern(terms, term, Holes::Stay);
        self.close(outer);
        pattern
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
