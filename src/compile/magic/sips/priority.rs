//! Which antecedent to place next.

use super::Orderer;
use crate::compile::ir::{CallKind, Literal, Pattern, Vars, atoms_of, call_kind, vars_of};

/// What to place next, best first. What may fail or never end comes late, when most is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Priority {
    Filter,
    Function,
    Facts,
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
    LastResort,
}

impl Orderer<'_, '_> {
    /// The priority of a literal that can be placed now, and its size to break ties.
    pub(super) fn priority(&mut self, position: usize) -> Option<(Priority, usize)> {
        let literal = &self.draft.rest[position];
        let bound = &self.bindings.bound;
        let all_known = |args: &[Pattern]| args.iter().all(|arg| arg.is_known(bound));
        let atom = match literal {
            Literal::Call { .. } => return Some((self.call_priority(position)?, 0)),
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
        let priority = if !self.oracle.env.predicates.is_derived(atom.relation) {
            if is_test {
                Priority::Filter
            } else if is_narrowed {
                Priority::Facts
            } else {
                Priority::UnlinkedFacts
            }
        } else if self.oracle.is_materializable(atom.relation) {
            if is_narrowed { Priority::Materializable } else { Priority::UnlinkedMaterializable }
        } else if !is_narrowed {
            if traits.may_fail { Priority::UnlinkedFallible } else { Priority::UnlinkedUnbounded }
        } else if is_linked && !traits.may_fail {
            Priority::Unbounded
        } else if is_test {
            Priority::FallibleTest
        } else if self.is_bound_later(vars_of(but_last(&atom.args)), position) {
            Priority::Premature
        } else if traits.may_fail {
            Priority::Fallible
        } else {
            Priority::Unbounded
        };
        Some((priority, if is_linked { 0 } else { traits.facts }))
    }

    fn call_priority(&mut self, position: usize) -> Option<Priority> {
        let literal = self.draft.rest[position].clone();
        let Literal::Call { attached, args, .. } = &literal else { return None };
        let signature = &attached.signature;
        let is_cheap = signature.never_fails && !signature.is_tabled();
        let wanted = if signature.never_fails { args } else { but_last(args) };
        Some(match call_kind(&literal, &self.bindings.bound)? {
            CallKind::Test if is_cheap => Priority::Filter,
            CallKind::Test => Priority::FallibleTest,
            CallKind::Function if is_cheap => Priority::Function,
            CallKind::Generator if self.is_bound_later(vars_of(wanted), position) => Priority::Premature,
            CallKind::Generator if is_cheap => Priority::Unbounded,
            CallKind::Function | CallKind::Generator => Priority::Fallible,
            CallKind::LastResort => Priority::LastResort,
        })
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
