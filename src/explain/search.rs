//! Grounding backwards from some claims, only as far as their lowest proofs need.

use super::Explainer;
use super::shortest::{Chosen, shortest};
use crate::diagnostic::Result;
use crate::eval::{Fault, JustificationGraph};

impl Explainer<'_> {
    /// Grows the graph until nothing beyond it could give a root a lower proof.
    pub(super) fn search(
        &mut self,
        graph: &mut JustificationGraph,
        roots: &[usize],
    ) -> Result<Vec<Option<Chosen>>, Fault> {
        let heights = |chosen: &[Option<Chosen>]| -> Option<Vec<usize>> {
            roots.iter().map(|&root| Some(chosen[root]?.height)).collect()
        };
        let mut checked_size = 0;
        loop {
            self.grounder().expand_level(graph)?;
            if graph.is_expanded() {
                return Ok(shortest(graph, graph.claims.len()));
            }
            if graph.size() > checked_size + checked_size / 2 {
                checked_size = graph.size();
                let chosen = shortest(graph, graph.claims.len());
                let found = heights(&chosen);
                if found.is_some() && found == heights(&shortest(graph, graph.expanded)) {
                    return Ok(chosen);
                }
            }
        }
    }
}
