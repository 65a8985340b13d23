//! Pictures, as SVG or as DOT.
//!
//! ```
//! let mut kb = belfrog::KnowledgeBase::new();
//! kb.tell("all(x)(Frog(x) => Swims(x)).  Frog(fay).")?;
//! let picture = belfrog::draw::Picture::of_proof(&kb.why("Swims(fay)")?, "Swims(fay)");
//! assert!(picture.svg().contains("Frog(fay)"));
//! # Ok::<(), belfrog::Error>(())
//! ```

// `rules`, `network` and `proof` each make a graph, which `layout` arranges and `svg` or `dot` writes. `posterior` makes
// a chart.
mod canvas;
mod dot;
mod graph;
mod labels;
mod layout;
mod network;
mod posterior;
mod proof;
mod rules;
mod style;
mod svg;

use graph::Graph;
use posterior::Chart;

use crate::{KnowledgeBase, Proof, Result};

/// What `belfrog draw` draws. Users' text is escaped in both formats.
pub struct Picture(Subject);

enum Subject {
    Graph(Graph),
    Chart(Chart),
}

impl Picture {
    /// The proof that `why` gave for a question.
    pub fn of_proof(proof: &Proof, question: &str) -> Self {
        Self(Subject::Graph(proof::graph(proof, question)))
    }

    /// Which predicates the rules derive from which, or just those that `predicate` depends on.
    ///
    /// # Errors
    /// There is nothing to draw, or too much.
    pub fn of_rules(kb: &KnowledgeBase, predicate: Option<&str>) -> Result<Self> {
        rules::graph(kb, predicate).map(|graph| Self(Subject::Graph(graph)))
    }

    /// The Bayesian networks, or those that mention a term, with their beliefs given any evidence.
    ///
    /// # Errors
    /// There is nothing to draw or too much, or as for a question.
    pub fn of_network(kb: &mut KnowledgeBase, term: Option<&str>, given: Option<&str>) -> Result<Self> {
        network::graph(kb, term, given).map(|graph| Self(Subject::Graph(graph)))
    }

    /// A `Posterior` or a `Share` against mu.
    ///
    /// # Errors
    /// The question is of another kind, or fails.
    pub fn of_posterior(kb: &mut KnowledgeBase, question: &str) -> Result<Self> {
        posterior::chart(kb, question).map(|chart| Self(Subject::Chart(chart)))
    }

    /// The picture for a browser or a document.
    pub fn svg(&self) -> String {
        match &self.0 {
            Subject::Graph(graph) => svg::graph(graph),
            Subject::Chart(chart) => chart.svg(),
        }
    }

    /// The picture for Graphviz.
    pub fn dot(&self) -> String {
        match &self.0 {
            Subject::Graph(graph) => dot::graph(graph),
            Subject::Chart(chart) => chart.dot(),
        }
    }
}
