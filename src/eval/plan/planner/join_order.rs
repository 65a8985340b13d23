//! Which literal a plan starts from, and which it places next.

use super::Planner;
use super::ranges::Reach;
use crate::compile::{CallKind, Head, Literal, Pattern, Rule, TableId, Vars, call_kind, computable, vars_of};
use crate::eval::plan::lookahead::{best_start, shareable_start};

/// What to place next, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Filter,
    Lookup,
    Function,
    Join,
    Intern,
    Generator,
    FallibleTest,
    Fallible,
    Band,
    Range,
    Product,
    /// An atom that will be only a test, once the others have been joined.
    ComputedProduct,
    Premature,
    LastResort,
    Head,
}

impl Planner<'_> {
    /// The smallest atom, unless constants make a lookup the better start.
    pub(super) fn scanned_atom(&mut self, rule: &Rule) -> Option<usize> {
        // An index on the rule's own table would be kept up for every later round, though only this run used it.
        let is_own = |&position: &usize| {
            let atom = self.atom(position).filter(|atom| !atom.args.iter().any(Pattern::is_ground));
            matches!((&rule.head, atom), (Head::Table(head), Some(atom)) if head.relation == atom.relation)
        };
        if let Some(own) = (0..self.rest.len()).find(is_own) {
            return Some(own);
        }
        let mut starts: Vec<usize> = (0..self.rest.len()).filter(|&position| self.atom(position).is_some()).collect();
        let has_calls = self.literals().any(|literal| matches!(literal, Literal::Call { .. }));
        let weighs_calls = has_calls && (2..=self.thresholds.lookahead_atoms).contains(&starts.len());
        if weighs_calls {
            prefer(&mut starts, |position| self.leads_to_all(position));
            prefer(&mut starts, |position| !self.is_better_as_a_test(position));
        }
        prefer(&mut starts, |position| !self.has_result_of_fold(position));
        prefer(&mut starts, |position| !self.suits_semijoin(position, rule));
        if weighs_calls {
            prefer(&mut starts, |position| !self.lies_in_a_band(position));
        }
        let smallest = self.narrowest(starts.clone())?;
        let atoms: Vec<_> =
            (0..self.rest.len()).filter_map(|position| Some((position, self.atom(position)?))).collect();
        let mut position = best_start(&atoms, smallest, &starts, self.catalog, self.thresholds);
        if weighs_calls {
            position = shareable_start(&atoms, position, &starts, self.catalog, self.thresholds);
        }
        let atom = self.atom(position)?;
        let (table, constants) = (atom.relation, self.key_of(atom));
        (constants.is_empty() || self.catalog.may_scan_for(table, &constants, self.thresholds)).then_some(position)
    }

    /// Whether every other atom can be looked up from this one, by values that are stored or computed.
    fn leads_to_all(&self, position: usize) -> bool {
        let mut unreached: Vec<_> =
            (0..self.rest.len()).filter_map(|other| Some(vars_of(&self.atom(other)?.args))).collect();
        let mut known = &self.rest[position].literal.vars() | &self.bound;
        loop {
            known = computable(self.literals(), known);
            let Some(next) = unreached.iter().position(|vars| vars.is_empty() || !vars.is_disjoint(&known)) else {
                return unreached.is_empty();
            };
            known.extend(unreached.swap_remove(next));
        }
    }

    /// Whether calls would compute all of an atom's variables from those of the others, and not the other way round.
    fn is_better_as_a_test(&self, position: usize) -> bool {
        if self.rest.len() > 2 * self.thresholds.lookahead_atoms {
            return false;
        }
        let own = self.rest[position].literal.vars();
        let others = self.vars_of_others(position);
        own.is_disjoint(&others) && own.is_subset(&computable(self.literals(), others)) && !self.leads_to_all(position)
    }

    /// Whether an atom has the result of a fold, and not all of that fold's group.
    fn has_result_of_fold(&self, position: usize) -> bool {
        let mut folds = self.literals().filter(|it| matches!(it, Literal::Fold { .. } | Literal::RangeFold { .. }));
        folds.any(|fold| {
            let own = self.rest[position].literal.vars();
            let group = fold.group();
            !group.is_subset(&own) && !(&fold.vars() - &group).is_disjoint(&own)
        })
    }

    /// The variables that are bound, or that the atoms other than the one at `position` will bind.
    fn vars_of_others(&self, position: usize) -> Vars {
        let others = (0..self.rest.len()).filter(|&other| other != position).filter_map(|other| self.atom(other));
        &vars_of(others.flat_map(|other| &other.args)) | &self.bound
    }

    /// Whether other atoms bound one of an atom's columns on both sides, so that it is better found after them.
    fn lies_in_a_band(&self, position: usize) -> bool {
        let Some(atom) = self.atom(position) else { return false };
        let known = computable(self.literals(), self.vars_of_others(position));
        self.reach(atom, &(&known - &vars_of(&atom.args))) == Reach::Band
    }

    /// Whether an atom has many rows for its key, which give the head nothing and are only tested against others.
    /// If it comes last, its first row that passes the tests is enough.
    fn suits_semijoin(&self, position: usize, rule: &Rule) -> bool {
        let Some(atom) = self.atom(position) else { return false };
        let others = self.vars_of_others(position);
        let own = &vars_of(&atom.args) - &others;
        let is_tested = |literal: &Literal<TableId>| {
            let vars = literal.vars();
            !matches!(literal, Literal::Atom(_)) && !vars.is_disjoint(&own) && !vars.is_subset(&vars_of(&atom.args))
        };
        let is_shared = |&column: &usize| !atom.args[column].is_ground() && atom.args[column].is_known(&others);
        let key: Vec<usize> = (0..atom.args.len()).filter(is_shared).collect();
        own.is_disjoint(&rule.head_vars())
            && (key.is_empty() || self.literals().any(is_tested))
            && self.catalog.fan_out(atom.relation, &key) >= self.thresholds.many_matches
    }

    /// The candidate that has the fewest rows for each binding so far.
    fn narrowest(&mut self, candidates: Vec<usize>) -> Option<usize> {
        if let [only] = candidates[..] {
            return Some(only);
        }
        candidates.into_iter().min_by_key(|&position| {
            let key = self.atom(position).map(|atom| (atom.relation, self.key_of(atom)))?;
            let share = self.index_share(key.0, &key.1);
            Some(share + *self.fan_outs.entry(key).or_insert_with_key(|(table, key)| self.catalog.fan_out(*table, key)))
        })
    }

    /// What building an index would cost each source row, in rows joined. Few rows should not sort a large table.
    pub(super) fn index_share(&self, table: TableId, key: &[usize]) -> usize {
        let rows = if self.catalog.has_index(table, key) { 0 } else { self.catalog.fan_out(table, &[]) };
        rows.saturating_sub(self.thresholds.free_index_rows) / self.source_rows.max(1) / self.thresholds.index_reuse
    }

    pub(super) fn best(&mut self) -> Option<usize> {
        let mut best = Rank::Head;
        let mut candidates = Vec::new();
        for position in 0..self.rest.len() {
            match self.rank(position) {
                Some(Rank::Filter) => return Some(position),
                Some(rank) if rank < best => {
                    best = rank;
                    candidates = vec![position];
                }
                Some(rank) if rank == best => candidates.push(position),
                _ => {}
            }
        }
        self.narrowest(candidates)
    }

    fn rank(&self, position: usize) -> Option<Rank> {
        let literal = &self.rest[position].literal;
        let is_known = |pattern: &Pattern| pattern.is_known(&self.bound);
        let is_test = literal.patterns().into_iter().all(is_known);
        let rank = match literal {
            Literal::Unify(var, pattern) if self.bound.contains(var) => {
                let could_wait = || vars_of([pattern]).difference(&self.bound).any(|&var| self.is_joined(var));
                if pattern.is_wide() && could_wait() { Rank::Premature } else { Rank::Filter }
            }
            Literal::Unify(var, _) if is_test && self.is_joined(*var) => Rank::Lookup,
            Literal::Unify(var, _) if is_test => {
                let is_used = self.literals().filter(|other| other.vars().contains(var)).count() > 1;
                if is_used { Rank::Intern } else { Rank::Head }
            }
            Literal::Call { attached, args, .. } => {
                let is_joined = || {
                    let outputs = &vars_of(args) - &self.bound;
                    outputs.iter().any(|&var| self.is_joined(var)) || self.limits_an_atom(&outputs)
                };
                let may_fail = !attached.signature.never_fails;
                match call_kind(literal, &self.bound)? {
                    CallKind::Test if may_fail => Rank::FallibleTest,
                    CallKind::Test => Rank::Filter,
                    CallKind::LastResort => Rank::LastResort,
                    _ if may_fail => Rank::Fallible,
                    CallKind::Function => Rank::Function,
                    CallKind::Generator if is_joined() => Rank::Premature,
                    CallKind::Generator => Rank::Generator,
                }
            }
            Literal::Fold { .. } | Literal::RangeFold { .. } if literal.group().is_subset(&self.bound) => {
                let is_key = literal.vars().difference(&self.bound).any(|&var| self.is_joined(var));
                if is_key { Rank::Lookup } else { Rank::Intern }
            }
            _ if is_test => Rank::Filter,
            Literal::Atom(atom) => {
                let linked = atom.args.iter().any(|arg| is_known(arg) && (self.steps.is_empty() || !arg.is_ground()));
                if linked {
                    return Some(Rank::Join);
                }
                // One fact, such as `Today(t)`, multiplies nothing, and lets its comparisons come early.
                if matches!(atom.relation, TableId::Facts(_)) && self.catalog.fan_out(atom.relation, &[]) == 1 {
                    return Some(Rank::Function);
                }
                match self.reach(atom, &self.bound) {
                    Reach::Band | Reach::TwoSided => Rank::Band,
                    Reach::OneSided => Rank::Range,
                    Reach::Everything if self.is_better_as_a_test(position) => Rank::ComputedProduct,
                    Reach::Everything => Rank::Product,
                }
            }
            _ => return None,
        };
        Some(rank)
    }
}

/// Keeps the positions that pass the test, if any does.
fn prefer(positions: &mut Vec<usize>, test: impl Fn(usize) -> bool) {
    let passing: Vec<usize> = positions.iter().copied().filter(|&position| test(position)).collect();
    if !passing.is_empty() {
        *positions = passing;
    }
}
