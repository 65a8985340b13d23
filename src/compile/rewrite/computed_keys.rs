//! Gives a column to a value that is computed from some atoms, where the rest of the rule joins or compares on it.
//!
//! In `Pair(x,y) :- A(x), B(y), Product(x,2,k), Product(y,3,k)`, nothing leads from `k` to `y`, so each `x` would
//! meet each `y`. A table of each `y` with its `k` can be looked up.

use super::levels::Split;
use crate::compile::analysis::Scc;
use crate::compile::ir::{CallKind, Literal, Vars, call_kind, computable, linked_vars, vars_of};
use crate::compile::logical::{LogicalProgram, Role, Rule, TableId};
use crate::tuning::Pass;

pub(super) fn run(rule: &Rule, logical: &LogicalProgram, scc: Scc) -> Option<Split> {
    if rule.atoms().count() < 2 || !rule.body.iter().any(|literal| matches!(literal, Literal::Call { .. })) {
        return None;
    }
    // The rows of the recursion, and the demands, are where a join starts. They are not looked up.
    let is_settled = |position: &usize| {
        let spec = rule.body[*position].atom().and_then(|atom| logical.spec(atom.relation));
        spec.is_none_or(|spec| match spec.role {
            Role::Answers(_) => spec.scc != Some(scc),
            Role::Magic(_) => false,
            Role::Supplementary => is_half_done(rule),
        })
    };
    let atoms = || rule.body.iter().filter(|literal| matches!(literal, Literal::Atom(_)));
    for (position, atom) in rule.atoms() {
        let linked = linked_vars(atoms(), vars_of(&atom.args));
        let joined = rule.atoms().filter(|(_, other)| !vars_of(&other.args).is_disjoint(&linked));
        let joined: Vec<usize> = joined.map(|(other, _)| other).collect();
        if joined.first() != Some(&position) || !joined.iter().all(is_settled) {
            continue;
        }
        // One atom costs less to keep than a join, and may be all that the value needs.
        let alone = joined.iter().find_map(|&own| Part::new(rule, vec![own], false).split());
        if let Some(split) = alone.or_else(|| Part::new(rule, joined, true).split()) {
            return Some(split);
        }
    }
    None
}

/// Some atoms of a rule, and the calls that need nothing else.
struct Part<'r> {
    rule: &'r Rule,
    positions: Vec<usize>,
    /// The variables of the atoms, and those that the calls add.
    stored: Vars,
    computed: Vars,
    may_fail: bool,
}

impl<'r> Part<'r> {
    /// Only a part that `is_whole`, since no other atom shares its variables, takes calls that may fail.
    fn new(rule: &'r Rule, mut positions: Vec<usize>, is_whole: bool) -> Self {
        let stored: Vars = positions.iter().flat_map(|&position| rule.body[position].vars()).collect();
        let mut known = stored.clone();
        let mut may_fail = false;
        let others = rule.atoms().filter(|(at, _)| !positions.contains(at));
        let listed = vars_of(others.flat_map(|(_, atom)| &atom.args));
        let shared = computable(rule.body.iter().filter(|literal| literal.vars().is_disjoint(&stored)), listed.clone());
        let belongs = |literal: &Literal<TableId>, known: &Vars| match literal {
            Literal::Call { attached, .. } => {
                matches!(call_kind(literal, known), Some(CallKind::Test | CallKind::Function))
                    && (is_whole || attached.signature.never_fails)
            }
            Literal::Differ(..) | Literal::Absent(_) => literal.vars().is_subset(known),
            _ => false,
        };
        while let Some(next) = (0..rule.body.len()).find(|at| {
            let literal = &rule.body[*at];
            // Once a key is known, an inverse could go on to the other side's variables.
            let goes_across =
                || !(&literal.vars() - &known).is_disjoint(&listed) && !(&known - &stored).is_disjoint(&shared);
            !positions.contains(at) && !literal.vars().is_disjoint(&known) && belongs(literal, &known) && !goes_across()
        }) {
            may_fail |= rule.body[next].may_fail();
            known.extend(rule.body[next].vars());
            positions.push(next);
        }
        Self { rule, positions, computed: &known - &stored, stored, may_fail }
    }

    fn split(self) -> Option<Split> {
        let rule = self.rule;
        let others: Vec<_> =
            rule.atoms().filter(|(at, _)| !self.positions.contains(at)).map(|(_, atom)| atom).collect();
        let listed = vars_of(others.iter().flat_map(|atom| &atom.args));
        let rest = || rule.literals_outside(&self.positions);
        let given = computable(rest(), listed.clone());
        let mut keys = &self.computed & &given;
        let own = &self.stored | &self.computed;
        let ties = |literal: &&Literal<TableId>| {
            let vars = literal.vars();
            literal.compares() && !vars.is_disjoint(&own) && !vars.is_subset(&own)
        };
        let compared: Vec<_> = rest().filter(ties).collect();
        // A variable that two atoms share may be key enough. Both must then compute the value, or compare two ends.
        let is_joined = !self.stored.is_disjoint(&listed);
        if is_joined && !is_half_done(rule) {
            keys = &keys - &listed;
        }
        let ends: Vars = compared.iter().flat_map(|literal| &literal.vars() & &self.stored).collect();
        // A range on several columns needs them in one table.
        let has_scattered_ends =
            !is_joined && !self.positions.iter().any(|&position| ends.is_subset(&rule.body[position].vars()));
        if compared.len() > usize::from(is_joined) {
            keys.extend(compared.into_iter().flat_map(Literal::vars).filter(|var| self.computed.contains(var)));
        }
        // An exact inverse finds the rows from the key.
        let calls = self.positions.iter().map(|&at| &rule.body[at]);
        let found = computable(calls, keys.clone());
        if has_scattered_ends && !self.may_fail {
            keys.extend(ends);
        } else if keys.is_empty() || !found.is_disjoint(&self.stored) {
            return None;
        }
        // A call that may fail must wait for whatever could rule its row out.
        let own = &own - &keys;
        if self.may_fail && rest().any(|literal| !literal.may_fail() && !literal.vars().is_disjoint(&own)) {
            return None;
        }
        let wanted = &rule.vars_outside(&self.positions) | &rule.head_vars();
        let columns = keys.iter().chain(own.intersection(&wanted)).copied().collect();
        let gates = if self.may_fail { others.into_iter().cloned().collect() } else { Vec::new() };
        Some(Split { gates, ..Split::new(self.positions, columns) })
    }
}

/// Whether one side of a join has its table already. New rows may come on either side, so the other needs one too.
fn is_half_done(rule: &Rule) -> bool {
    rule.passes.contains(Pass::ComputedKeys)
}
