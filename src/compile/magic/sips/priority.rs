//! Which antecedent to place next.

use super::Orderer;
use crate::compile::ir::{
    Adornment, Atom, CallKind, ENDLESS_RANGE, Literal, Pattern, Vars, WIDE_RANGE, atoms_of, call_kind, range_width,
    surely_bound, vars_of,
};
use crate::compile::logical::TableId;

/// What to place next, best first. What may fail or never end comes late, when most is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Filter,
    /// The clause's own goal, for the same demand. It costs nothing now, and might ask for more later.
    OwnDemand,
    Function,
    Facts,
    /// A few rows, such as that of `Now(t)`, which bind an argument of a derived predicate.
    Parameter,
    Materializable,
    Unbounded,
    FallibleTest,
    Fallible,
    UnlinkedFacts,
    UnlinkedMaterializable,
    /// An antecedent that is still to come would bind more of its arguments.
    Premature,
    UnlinkedUnbounded,
    UnlinkedFallible,
    /// A range that is better as a test, of what another antecedent will bind.
    WideRange,
    LastResort,
}

impl Orderer<'_, '_> {
    /// The priority of a literal that can be placed now, and its size to break ties.
    pub(super) fn priority(&mut self, position: usize) -> Option<(Priority, usize)> {
        let literal = &self.draft.rest[position];
        let bound = &self.bindings.bound;
        let all_known = |args: &[Pattern]| args.iter().all(|arg| arg.is_known(bound));
        let atom = match literal {
            Literal::Call { .. } => return self.call_priority(position),
            Literal::Differ(..) | Literal::Unify(..) => {
                return literal.vars().is_subset(bound).then_some((Priority::Filter, 0));
            }
            Literal::Absent(key) | Literal::Fold { key, .. } if !all_known(&key.args) => return None,
            Literal::Tally { except: Some(except), .. } if !all_known(except) => return None,
            _ => literal.atom()?,
        };
        let traits = self.oracle.analysis.of(atom.relation);
        let is_test = all_known(&atom.args);
        let is_linked = is_test || !vars_of(&atom.args).is_disjoint(bound);
        let is_narrowed = is_linked || atom.args.iter().any(Pattern::is_ground);
        let relation = atom.relation;
        let inputs = vars_of(but_last(&atom.args));
        let priority = if !is_test && self.awaits_fold(position) {
            Priority::Premature
        } else if !is_narrowed && self.is_parameter(position) {
            Priority::Parameter
        } else if !self.oracle.env.predicates.is_derived(relation) {
            if is_test {
                Priority::Filter
            } else if is_linked || is_narrowed && !self.would_multiply(position) {
                Priority::Facts
            } else if traits.facts == 1 {
                Priority::Parameter
            } else {
                Priority::UnlinkedFacts
            }
        } else if self.asks_own_demand(position) && self.oracle.is_materializable(relation) {
            Priority::OwnDemand
        } else if self.oracle.is_materializable(relation) {
            if is_narrowed { Priority::Materializable } else { Priority::UnlinkedMaterializable }
        } else if !is_narrowed {
            if traits.may_fail { Priority::UnlinkedFallible } else { Priority::UnlinkedUnbounded }
        } else if is_linked && !traits.may_fail {
            Priority::Unbounded
        } else if is_test {
            Priority::FallibleTest
        } else if self.is_bound_later(inputs, position) {
            Priority::Premature
        } else if traits.may_fail {
            Priority::Fallible
        } else {
            Priority::Unbounded
        };
        let size = if is_linked {
            0
        } else if traits.is_bounded_and_total() || traits.largest > ENDLESS_RANGE {
            traits.largest
        } else {
            traits.facts
        };
        Some((priority, size))
    }

    /// Whether a harmless fold, whose group is known, would give the atom at `position` one more argument.
    fn awaits_fold(&self, position: usize) -> bool {
        let Literal::Atom(atom) = &self.draft.rest[position] else { return false };
        let bound = &self.bindings.bound;
        self.draft.rest.iter().any(|literal| {
            matches!(literal, Literal::Fold { key, result, .. }
                if !result.is_known(bound)
                    && atom.args.contains(result)
                    && literal.group().is_subset(bound)
                    && self.oracle.analysis.of(key.relation).is_finite_and_total())
        })
    }

    /// Whether many facts have an atom's constants, as with `Person(a,female)`, and a harmless atom that is linked to
    /// what is bound would lead to the few that matter.
    fn would_multiply(&mut self, position: usize) -> bool {
        let Literal::Atom(atom) = &self.draft.rest[position] else { return false };
        let env = self.oracle.env;
        let own = vars_of(&atom.args);
        let has_lead = atoms_of(&self.draft.rest).any(|(_, other)| {
            let vars = vars_of(&other.args);
            !vars.is_disjoint(&own)
                && !vars.is_disjoint(&self.bindings.bound)
                && env.predicates.is_derived(other.relation)
                && self.oracle.is_materializable(other.relation)
        });
        let constants: Vec<usize> = (0..atom.args.len()).filter(|&column| atom.args[column].is_ground()).collect();
        let facts = TableId::Facts(env.predicates.store_of(atom.relation));
        has_lead && env.statistics.fan_out(facts, &constants) > env.thresholds.few_demands
    }

    fn asks_own_demand(&self, position: usize) -> bool {
        let Literal::Atom(atom) = &self.draft.rest[position] else { return false };
        let goal = self.bindings.goal;
        let head = &self.draft.clause.head;
        let is_as_asked = |column: usize| match goal.adornments[column] {
            Adornment::Bound => atom.args[column] == head.args[column],
            Adornment::Free => !atom.args[column].is_known(&self.bindings.bound),
            _ => false,
        };
        atom.relation == goal.predicate && !goal.is_open() && (0..atom.args.len()).all(is_as_asked)
    }

    /// Whether the atom at `position` binds an argument of another, which would multiply the rows by more.
    fn is_parameter(&mut self, position: usize) -> bool {
        let Literal::Atom(atom) = &self.draft.rest[position] else { return false };
        let (env, analysis) = (self.oracle.env, self.oracle.analysis);
        let own = analysis.of(atom.relation);
        let is_narrowed = |&(other, literal): &(usize, &Literal)| {
            let Some(relation) = literal.atom().map(|atom| atom.relation) else { return false };
            let traits = analysis.of(relation);
            let excess = traits.rows / traits.inputs.max(1) / env.thresholds.facts_per_demand;
            other != position && env.predicates.is_derived(relation) && own.rows <= excess.max(1)
        };
        let narrowed: Vars =
            self.draft.rest.iter().enumerate().filter(is_narrowed).flat_map(|(_, it)| it.vars()).collect();
        let unbound = &narrowed - &self.bindings.bound;
        !own.is_recursive
            && !own.is_being_settled
            && !unbound.is_empty()
            && !unbound.is_disjoint(&self.computed_with(vars_of(&atom.args), position))
            && self.oracle.is_materializable(atom.relation)
    }

    /// The variables that are bound once these are, by the functions other than the literal at `position`.
    fn computed_with(&self, mut vars: Vars, position: usize) -> Vars {
        vars.extend(&self.bindings.bound);
        let is_function = |&(other, literal): &(usize, &Literal)| {
            other != position
                && matches!(literal, Literal::Call { attached, .. } if attached.signature.is_harmless_function())
        };
        let functions = self.draft.rest.iter().enumerate().filter(is_function);
        surely_bound(&Vec::from_iter(functions.map(|(_, literal)| literal.clone())), vars)
    }

    fn call_priority(&mut self, position: usize) -> Option<(Priority, usize)> {
        let literal = self.draft.rest[position].clone();
        let Literal::Call { attached, args, .. } = &literal else { return None };
        let signature = &attached.signature;
        let is_cheap = signature.never_fails && !signature.is_tabled();
        let wanted = if signature.never_fails { args } else { but_last(args) };
        let kind = call_kind(&literal, &self.bindings.bound)?;
        if kind == CallKind::Generator
            && is_cheap
            && let Some(width) = range_width(&literal, self.oracle.env.terms)
        {
            return Some((self.range_priority(position, width), width));
        }
        let priority = match kind {
            CallKind::Test if is_cheap => Priority::Filter,
            CallKind::Test => Priority::FallibleTest,
            CallKind::Function if is_cheap => Priority::Function,
            CallKind::Generator if self.is_bound_later(vars_of(wanted), position) => Priority::Premature,
            CallKind::Generator if is_cheap => Priority::Unbounded,
            CallKind::Function | CallKind::Generator => Priority::Fallible,
            CallKind::LastResort => Priority::LastResort,
        };
        Some((priority, 0))
    }

    /// A range of this many numbers is listed, unless something that costs less would bind its value.
    fn range_priority(&mut self, position: usize, width: usize) -> Priority {
        if width > ENDLESS_RANGE {
            return Priority::WideRange;
        }
        let value = self.draft.rest[position].vars();
        let env = self.oracle.env;
        let mut priority = Priority::Unbounded;
        for (_, Atom { relation, args }) in atoms_of(&self.draft.rest) {
            let is_smaller = self.oracle.analysis.of(*relation).largest / env.thresholds.facts_per_demand <= width;
            let is_cheaper = if value.is_subset(&vars_of(args)) {
                is_smaller || !env.predicates.is_derived(*relation)
            } else {
                is_smaller && value.is_subset(&self.computed_with(vars_of(args), position))
            };
            if is_cheaper && self.oracle.is_materializable(*relation) {
                return Priority::Premature;
            }
            if is_cheaper && width > WIDE_RANGE && self.oracle.is_finite(*relation) {
                priority = Priority::WideRange;
            }
        }
        priority
    }

    /// Whether a harmless atom other than the one at `position` would bind one of the `vars`.
    fn is_bound_later(&mut self, vars: Vars, position: usize) -> bool {
        let unbound = &vars - &self.bindings.bound;
        let mut others = atoms_of(&self.draft.rest).filter(|&(other, _)| other != position);
        others
            .any(|(_, atom)| !vars_of(&atom.args).is_disjoint(&unbound) && self.oracle.is_materializable(atom.relation))
    }
}

/// The arguments that are likely inputs.
fn but_last(args: &[Pattern]) -> &[Pattern] {
    &args[..args.len().saturating_sub(1)]
}
