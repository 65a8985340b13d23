//! Rows that go on in topological order, as for the longest paths of an acyclic graph.
//!
//! Only the rules know which keys lead to which. So a survey first passes rows on one at a time, once for each key, and
//! notes the keys that are offered rows in return. Then the keys go on by levels of that graph. Those on one cycle
//! share a level, in which improvements go on at once. The order is a guess that decides nothing but the work.

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::leaders::{Leaders, PackedKey};
use crate::term::TermId;

#[derive(Clone, Copy, Default)]
struct Node {
    /// Whether the key's row is held back.
    is_held: bool,
    is_surveyed: bool,
    /// A key that has come since the survey has none.
    level: Option<u32>,
}

enum Phase {
    Survey {
        /// The keys that are held and not yet surveyed.
        waiting: Vec<NodeIndex>,
        /// The key whose row has just gone on.
        source: Option<NodeIndex>,
        /// How many more may be surveyed.
        allowance: usize,
    },
    Levels {
        /// The held keys of each level.
        waiting: Vec<Vec<NodeIndex>>,
        current: usize,
    },
}

pub(super) struct Sweep {
    width: usize,
    graph: DiGraph<Node, ()>,
    nodes: HashMap<PackedKey, NodeIndex>,
    /// Each node's last row, end to end.
    rows: Vec<TermId>,
    phase: Phase,
}

impl Sweep {
    pub fn new(width: usize) -> Self {
        let phase = Phase::Levels { waiting: Vec::new(), current: 0 };
        Self { width, graph: DiGraph::new(), nodes: HashMap::new(), rows: Vec::new(), phase }
    }

    /// Starts with a survey of at most so many more keys. One row at a time is slow, and keys may never stop coming.
    pub fn start(&mut self, allowance: usize) {
        self.phase = Phase::Survey { waiting: Vec::new(), source: None, allowance };
    }

    fn node_of(&mut self, row: &[TermId], leaders: &mut Leaders) -> NodeIndex {
        *self.nodes.entry(leaders.key_of(row)).or_insert_with(|| {
            self.rows.extend_from_slice(row);
            self.graph.add_node(Node::default())
        })
    }

    /// Learns from the rows that are offered, whether they lead or not.
    pub fn note_offers(&mut self, cells: &[TermId], leaders: &mut Leaders) {
        let Phase::Survey { source: Some(source), .. } = self.phase else { return };
        for row in cells.chunks_exact(self.width) {
            let target = self.node_of(row, leaders);
            self.graph.add_edge(source, target, ());
        }
    }

    /// Holds rows back, but for those of the current level.
    pub fn hold(&mut self, cells: &[TermId], released: &mut Vec<TermId>, leaders: &mut Leaders) {
        for row in cells.chunks_exact(self.width) {
            let index = self.node_of(row, leaders);
            self.rows[index.index() * self.width..][..self.width].copy_from_slice(row);
            let node = &mut self.graph[index];
            if std::mem::replace(&mut node.is_held, true) {
                continue;
            }
            match (&mut self.phase, node.level.map(|level| level as usize)) {
                (Phase::Survey { waiting, .. }, _) if !node.is_surveyed => waiting.push(index),
                (Phase::Levels { waiting, current }, Some(level)) if level > *current => waiting[level].push(index),
                (Phase::Levels { current, .. }, Some(level)) if level == *current => self.pass_on(index, released),
                _ => {}
            }
        }
    }

    fn pass_on(&mut self, index: NodeIndex, released: &mut Vec<TermId>) {
        self.graph[index].is_held = false;
        released.extend_from_slice(&self.rows[index.index() * self.width..][..self.width]);
    }

    /// Passes on the next key of the survey or the next level, and returns whether there was one.
    pub fn release(&mut self, released: &mut Vec<TermId>) -> bool {
        if let Phase::Survey { waiting, source, allowance } = &mut self.phase {
            *source = waiting.pop().filter(|_| *allowance > 0);
            if let Some(index) = *source {
                *allowance -= 1;
                self.graph[index].is_surveyed = true;
                self.pass_on(index, released);
                return true;
            }
            self.phase = Phase::Levels { waiting: self.sort_into_levels(), current: 0 };
        }
        let Phase::Levels { waiting, current } = &mut self.phase else { return false };
        let Some(next) = (*current..waiting.len()).find(|&level| !waiting[level].is_empty()) else { return false };
        *current = next;
        for index in std::mem::take(&mut waiting[next]) {
            self.pass_on(index, released);
        }
        true
    }

    /// Gives each key a level above those of the keys that lead to it, and lists the held keys of each.
    fn sort_into_levels(&mut self) -> Vec<Vec<NodeIndex>> {
        let mut least_levels = vec![0; self.graph.node_count()];
        let mut waiting: Vec<Vec<NodeIndex>> = Vec::new();
        for members in kosaraju_scc(&self.graph).into_iter().rev() {
            let level = members.iter().map(|member| least_levels[member.index()]).max().unwrap_or(0);
            waiting.resize_with(waiting.len().max(level as usize + 1), Vec::new);
            for member in members {
                self.graph[member].level = Some(level);
                if self.graph[member].is_held {
                    waiting[level as usize].push(member);
                }
                for next in self.graph.neighbors(member) {
                    least_levels[next.index()] = least_levels[next.index()].max(level + 1);
                }
            }
        }
        waiting
    }

    pub fn release_all(&mut self, released: &mut Vec<TermId>) {
        for index in self.graph.node_indices() {
            if self.graph[index].is_held {
                self.pass_on(index, released);
            }
        }
    }
}
