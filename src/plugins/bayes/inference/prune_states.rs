//! Cutting tables down to the states that the evidence and the tables' zeros leave possible.

use smallvec::{SmallVec, smallvec};

use super::elimination_order::Scope;
use super::wide_float::Wide;
use super::{NetNode, Observation};

type States = SmallVec<[u32; 4]>;

/// A node's table over the possible states only.
#[derive(Default)]
pub struct Factor {
    /// The node's possible states.
    pub states: States,
    /// Its parents and then itself, less those that have one possible state.
    pub scope: Scope,
    pub cells: Vec<Wide>,
}

impl Factor {
    /// Whether the node has more than one possible state.
    pub fn is_free(&self) -> bool {
        self.states.len() > 1
    }
}

fn family(nodes: &[NetNode], node: usize) -> Scope {
    nodes[node].parents.iter().copied().chain([node]).collect()
}

/// The cells of a family's table in which every member has a possible state.
fn possible_cells(nodes: &[NetNode], possible: &[States], family: &[usize]) -> Vec<Wide> {
    let table = &nodes[family[family.len() - 1]].table;
    if family.iter().all(|&member| possible[member].len() == nodes[member].states) {
        return table.to_vec();
    }
    let offsets = family.iter().fold(vec![0], |offsets, &member| {
        let size = nodes[member].states;
        let states = &possible[member];
        offsets.iter().flat_map(|offset| states.iter().map(move |&state| offset * size + state as usize)).collect()
    });
    offsets.into_iter().map(|offset| table[offset]).collect()
}

/// A factor for each node in `members`, and an empty one for any other. `None` if some node has no
/// possible state.
pub fn restrict(nodes: &[NetNode], members: &[usize], observed: &[Observation]) -> Option<Vec<Factor>> {
    let mut possible: Vec<States> = vec![States::new(); nodes.len()];
    let mut children: Vec<SmallVec<[u32; 4]>> = vec![SmallVec::new(); nodes.len()];
    for &member in members {
        possible[member].extend(0..nodes[member].states as u32);
        for &parent in nodes[member].parents.iter() {
            children[parent].push(member as u32);
        }
    }
    for &(node, literal) in observed {
        possible[node].retain(|state| literal.holds_in(*state as usize));
    }
    if members.iter().any(|&member| possible[member].is_empty()) {
        return None;
    }
    let mut factors: Vec<Factor> = nodes.iter().map(|_| Factor::default()).collect();
    let mut is_queued = vec![true; nodes.len()];
    let mut queue: std::collections::VecDeque<usize> = members.iter().copied().collect();
    while let Some(node) = queue.pop_front() {
        is_queued[node] = false;
        let family = family(nodes, node);
        let cells = possible_cells(nodes, &possible, &family);
        let mut run = cells.len();
        // Only a zero can rule a state out.
        let prunable = if cells.contains(&Wide::ZERO) { &family[..] } else { &[] };
        for &member in prunable {
            let count = possible[member].len();
            run /= count;
            let mut is_supported: SmallVec<[bool; 16]> = smallvec![false; count];
            for (cells, state) in cells.chunks(run).zip((0..count).cycle()) {
                is_supported[state] = is_supported[state] || cells.iter().any(|&cell| cell != Wide::ZERO);
            }
            let mut verdicts = is_supported.into_iter();
            possible[member].retain(|_| verdicts.next() == Some(true));
            if possible[member].is_empty() {
                return None;
            }
            if possible[member].len() < count {
                let affected = children[member].iter().map(|&child| child as usize).chain([member]);
                queue.extend(affected.filter(|&other| !std::mem::replace(&mut is_queued[other], true)));
            }
        }
        let scope = family.into_iter().filter(|&member| possible[member].len() > 1).collect();
        factors[node] = Factor { states: possible[node].clone(), scope, cells };
    }
    Some(factors)
}
