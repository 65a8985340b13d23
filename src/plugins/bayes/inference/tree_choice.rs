//! Choosing between one junction tree for all nodes and one for each childless node, and running them.

use rayon::prelude::*;

use super::elimination_order::{PLANNING_CELLS, Search};
use super::junction_tree::{Marginals, Tree};
use super::prune_states::Factor;
use super::refusal::{Refusal, reserve};
use super::sum_product::Threads;
use crate::plugins::bayes::limits::MAX_NETWORK_CELLS;
use crate::plugins::interrupt::Interrupt;

/// A tree, and the nodes whose marginals it is to give.
type Job<'f> = (Tree<'f>, Vec<usize>);

/// Each job's marginals, or `None` if the evidence is impossible. The jobs run side by side if they fit.
pub fn run(jobs: &[Job<'_>], threads: Threads, interrupt: &Interrupt<'_>) -> Result<Option<Vec<Marginals>>, Refusal> {
    let memories = || jobs.iter().map(|(tree, _)| tree.order.memory as usize);
    reserve::<f64>(memories().max().unwrap_or(0), interrupt)?;
    let run_one = |(tree, wanted): &Job<'_>| tree.marginals(wanted, threads, interrupt);
    let fit_together = |cells: usize| cells <= MAX_NETWORK_CELLS && reserve::<f64>(cells, interrupt).is_ok();
    if threads == Threads::All && jobs.len() > 1 && fit_together(memories().sum()) {
        jobs.par_iter().with_max_len(1).map(run_one).collect()
    } else {
        jobs.iter().map(run_one).collect()
    }
}

/// Marks and gives the nodes in `start` and their ancestors, as far as they are unmarked.
pub fn ancestors<'p>(
    start: impl IntoIterator<Item = usize>,
    is_marked: &mut [bool],
    parents: impl Fn(usize) -> &'p [usize],
) -> Vec<usize> {
    let mut is_new = |node: &usize| !std::mem::replace(&mut is_marked[*node], true);
    let mut found: Vec<usize> = start.into_iter().filter(&mut is_new).collect();
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        found.extend(parents(node).iter().copied().filter(&mut is_new));
        next += 1;
    }
    found
}

/// Trees that between them hold the `sought` nodes, which come children first.
pub fn plan<'f>(
    factors: &'f [Factor],
    evidential: &[usize],
    is_evidential: &[bool],
    sought: &[usize],
    search: Search,
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Job<'f>>, Refusal> {
    let mut is_marked = is_evidential.to_vec();
    let mut members_for = |nodes: &[usize]| {
        let mut members = ancestors(nodes.iter().copied(), &mut is_marked, |node| &factors[node].scope);
        for &member in members.iter() {
            is_marked[member] = false;
        }
        members.extend(evidential);
        members.sort_unstable();
        members
    };
    let everything = members_for(sought);
    let estimate = Tree::plan(factors, &everything, Search::Estimate, interrupt);
    let whole_work = estimate.as_ref().map_or(f64::INFINITY, |tree| tree.order.work);
    if search == Search::Estimate || whole_work <= PLANNING_CELLS * everything.len() as f64 {
        return Ok(vec![(estimate?, sought.to_vec())]);
    }

    let mut is_open = vec![false; factors.len()];
    for &node in sought.iter() {
        is_open[node] = true;
    }
    let mut parts = Vec::new();
    let mut planning = 0.0;
    for &node in sought.iter().filter(|&&node| !is_evidential[node]) {
        if is_open[node] && planning < whole_work {
            interrupt.check()?;
            let members = members_for(&[node]);
            let wanted: Vec<usize> =
                members.iter().copied().filter(|&member| std::mem::take(&mut is_open[member])).collect();
            planning += PLANNING_CELLS * members.len() as f64;
            parts.push((members, wanted));
        }
    }
    let whole = || Ok(vec![(Tree::plan(factors, &everything, Search::Thorough, interrupt)?, sought.to_vec())]);
    if parts.len() < 2 || planning >= whole_work {
        return whole();
    }
    let mut jobs = Vec::new();
    let mut work = 0.0;
    for (members, wanted) in parts {
        let Ok(tree) = Tree::plan(factors, &members, Search::Thorough, interrupt) else { return whole() };
        work += tree.order.work;
        if work >= whole_work {
            return whole();
        }
        jobs.push((tree, wanted));
    }
    Ok(jobs)
}
