//! The limits that a rule's comparisons put on an atom's columns, so that a join need not try every row.

use super::{Planner, Unplaced};
use crate::compile::{Atom, Inequalities, Limit, Literal, Pattern, Side, Solution, TableId, Vars, vars_of};
use crate::eval::plan::physical::{Action, PlanStep, Probe, Within};
use crate::eval::storage::RangeOrder;
use crate::term::Fold;

/// How narrow the range of an atom's rows is likely to be, the narrowest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Everything,
    OneSided,
    /// It has limits from below and from above, as an interval has that must overlap another.
    TwoSided,
    /// One column has both.
    Band,
}

impl Planner<'_> {
    /// The limits on the columns of an atom, once the `known` variables have values. A column that has only
    /// constants for limits is left to the comparisons.
    fn solutions(&self, atom: &Atom<TableId>, known: &Vars, var_count: &mut usize) -> Vec<Solution<TableId>> {
        let calls: Vec<_> = self.literals().filter(|literal| matches!(literal, Literal::Call { .. })).collect();
        let inequalities = Inequalities { literals: calls, known };
        let unknowns = atom.args.iter().enumerate().filter(|(_, arg)| !arg.is_known(known));
        let each = unknowns.map(|(column, arg)| inequalities.solve(column, arg, var_count));
        each.filter(|own| !own.iter().all(Solution::is_constant)).flatten().collect()
    }

    pub(super) fn reach(&self, atom: &Atom<TableId>, known: &Vars) -> Reach {
        let solutions = self.solutions(atom, known, &mut self.var_count.clone());
        let varying = solutions.into_iter().filter(|solution| !solution.is_constant());
        let limits: Vec<_> = varying.map(|solution| solution.limit).collect();
        match limits.first() {
            None => Reach::Everything,
            Some(_) if limits.iter().any(|limit| has_both_ends(&limits, limit.column)) => Reach::Band,
            Some(first) if limits.iter().any(|limit| limit.side.is_upper() != first.side.is_upper()) => Reach::TwoSided,
            Some(_) => Reach::OneSided,
        }
    }

    /// Whether comparing these variables, which are unknown, limits some atom's column.
    pub(super) fn limits_an_atom(&self, vars: &Vars) -> bool {
        let atoms = (0..self.rest.len()).filter_map(|position| self.atom(position));
        let mut solutions = atoms.flat_map(|atom| self.solutions(atom, &self.bound, &mut self.var_count.clone()));
        solutions.any(|solution| !solution.through.is_disjoint(vars))
    }

    /// The limits for the literal at `position`, if it is an atom with many rows for its key. Makes the steps that
    /// compute their values.
    pub(super) fn compute_limits(&mut self, position: usize) -> Vec<Limit<Pattern>> {
        let Some(atom) = self.atom(position) else { return Vec::new() };
        let mut var_count = self.var_count;
        let solutions = self.solutions(atom, &self.bound, &mut var_count);
        if solutions.is_empty()
            || self.catalog.fan_out(atom.relation, &self.key_of(atom)) < self.thresholds.many_matches
        {
            return Vec::new();
        }
        self.var_count = var_count;
        let first = self.rest.len();
        let mut limits = Vec::new();
        for Solution { limit, calls, .. } in solutions {
            for literal in calls {
                self.defer(Unplaced { literal, follows_delta: false });
            }
            limits.push(limit);
        }
        // The values count as used, until the join has them.
        let values = vars_of(limits.iter().map(|limit| &limit.value));
        for &var in &values {
            *self.uses.entry(var).or_default() += 1;
        }
        while self.rest.len() > first {
            self.place(first);
        }
        for var in values {
            *self.uses.entry(var).or_insert(1) -= 1;
        }
        limits
    }

    /// The search for a join, whose index has the atom's columns in this `order`.
    pub(super) fn join_within(&self, probe: &Probe, order: &[usize], limits: &[Limit<Pattern>]) -> Option<Within> {
        let in_index = |limit: &Limit<Pattern>| {
            Some(Limit { column: order.iter().position(|&column| column == limit.column)?, ..limit.clone() })
        };
        let limits: Vec<_> = limits.iter().filter_map(in_index).collect();
        let tries = || {
            // After a step that lists values, there is no telling how many searches a source row makes.
            let lists = |step: &PlanStep| match &step.action {
                Action::Call { call, .. } => !call.attached.signature.modes[call.mode].single,
                action => matches!(action, Action::Join { .. } | Action::Intersect(_)),
            };
            if self.steps.iter().any(lists) {
                usize::MAX
            } else {
                self.catalog.fan_out(probe.table, &order[..probe.key.len()])
            }
        };
        (!limits.is_empty()).then(|| self.within(probe, &limits, None, tries()))
    }

    pub(super) fn within(&self, probe: &Probe, limits: &[Limit<Pattern>], fold: Option<Fold>, tries: usize) -> Within {
        let columns_with = |is_apart: bool| {
            let chosen = limits.iter().filter(|limit| (limit.side == Side::Apart) == is_apart);
            let mut columns: Vec<usize> = chosen.map(|limit| limit.column).collect();
            columns.sort_by_key(|&column| (!has_both_ends(limits, column), column));
            columns.dedup();
            columns
        };
        let columns = columns_with(false);
        // Beside a sorted column, the boxes find each row that one more limit allows at once, as a priority search
        // tree does. A fold must take whole blocks, and those of a k-d tree are compact in every column.
        let is_sorted = match columns[..] {
            [_] => true,
            [_, second] => fold.is_none() && !has_both_ends(limits, second),
            _ => false,
        };
        let key_width = probe.key.len();
        let order =
            RangeOrder { index: probe.index, key_width, columns, is_sorted, excepted: columns_with(true), fold };
        Within { order, limits: limits.iter().map(|limit| limit.with(self.operand(&limit.value))).collect(), tries }
    }
}

fn has_both_ends(limits: &[Limit<Pattern>], column: usize) -> bool {
    let ends = || limits.iter().filter(|limit| limit.column == column && limit.side != Side::Apart);
    ends().any(|limit| limit.side.is_upper()) && ends().any(|limit| !limit.side.is_upper())
}
