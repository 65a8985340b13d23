//! Looks ahead along a join, since the smallest table is a bad start if it leads into a hub.

use crate::compile::{Atom, Pattern, Statistics, TableId, vars_of};
use crate::tuning::Thresholds;

/// An atom with its position in a body.
type Placed<'a> = (usize, &'a Atom<TableId>);

/// The position to start from: the `smallest` atom's, unless one of the other `starts` is clearly better.
pub(super) fn best_start(
    atoms: &[Placed<'_>],
    smallest: usize,
    starts: &[usize],
    statistics: &dyn Statistics,
    thresholds: &Thresholds,
) -> usize {
    if !(3..=thresholds.lookahead_atoms).contains(&atoms.len())
        || atoms.iter().any(|(_, atom)| atom.args.iter().any(Pattern::is_ground))
    {
        return smallest;
    }
    let usual = work(atoms, smallest, statistics) / thresholds.lookahead_gain;
    if usual <= atoms.iter().map(|(_, atom)| statistics.fan_out(atom.relation, &[])).sum() {
        return smallest;
    }
    let best = starts.iter().map(|&start| (work(atoms, start, statistics), start)).min();
    best.filter(|&(work, _)| work < usual).map_or(smallest, |(_, start)| start)
}

/// Threads share out the rows of the first atom. So where that has a few, such as the rates of a tariff, and they lead
/// to most of a large table, the join starts from that table, which then needs no index either.
pub(super) fn shareable_start(
    atoms: &[Placed<'_>],
    chosen: usize,
    starts: &[usize],
    statistics: &dyn Statistics,
    thresholds: &Thresholds,
) -> usize {
    let rows = |atom: &Atom<TableId>| statistics.fan_out(atom.relation, &[]);
    let has_constants = |atom: &Atom<TableId>| atom.args.iter().any(Pattern::is_ground);
    let Some(&(_, small)) = atoms.iter().find(|&&(position, _)| position == chosen) else { return chosen };
    if rows(small) >= thresholds.parallel_join_rows || has_constants(small) {
        return chosen;
    }
    let bound = vars_of(&small.args);
    let is_mostly_met = |atom: &Atom<TableId>| {
        let key: Vec<usize> = (0..atom.args.len()).filter(|&column| atom.args[column].is_known(&bound)).collect();
        !key.is_empty() && rows(small).saturating_mul(statistics.fan_out(atom.relation, &key)) >= rows(atom) / 2
    };
    let is_large = |atom: &Atom<TableId>| rows(atom) >= 16 * thresholds.parallel_join_rows && !has_constants(atom);
    let mut others = atoms.iter().filter(|(position, _)| starts.contains(position));
    others.find(|(_, atom)| is_large(atom) && is_mostly_met(atom)).map_or(chosen, |&(position, _)| position)
}

/// About how many rows a greedy join makes before its last atom. That one's are the same in any order.
fn work(atoms: &[Placed<'_>], start: usize, statistics: &dyn Statistics) -> usize {
    let mut rest = atoms.to_vec();
    let mut bound = vars_of([]);
    let mut rows = 1_usize;
    let mut work = 0_usize;
    while rest.len() > 1 {
        let fan_out = |&(position, atom): &Placed<'_>| {
            let key: Vec<usize> = (0..atom.args.len()).filter(|&column| atom.args[column].is_known(&bound)).collect();
            (work > 0 || position == start).then(|| statistics.fan_out(atom.relation, &key))
        };
        let Some((fan_out, next)) = rest.iter().enumerate().filter_map(|(at, atom)| Some((fan_out(atom)?, at))).min()
        else {
            break;
        };
        bound.extend(vars_of(&rest.remove(next).1.args));
        rows = rows.saturating_mul(fan_out);
        work = work.saturating_add(rows);
    }
    work
}
