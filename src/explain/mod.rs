//! Why a formula is believed, or is not.
//!
//! `search` has the evaluator ground the user's own clauses, back from the answers. `shortest` picks the lowest proof
//! in that graph, and `steps` leaves the helper predicates out. `why_not` looks at what is unknown.

mod balance_paths;
mod csv;
mod draft;
mod print;
mod proof;
mod search;
mod shortest;
mod steps;
mod why_not;

pub use draft::Reason;
pub(crate) use draft::{ProofDraft, Support};
pub use proof::{Miss, Proof, Step};

use crate::compile::Program;
use crate::diagnostic::{Result, Site};
use crate::eval::{Evaluator, Fault, Grounder, JustificationGraph, Purpose};
use crate::term::{TermId, Terms};

/// The rounds that a recursion which may be endless gets at first, for each level of the search.
const FIRST_PATIENCE: usize = 64;

/// What an explanation works on.
pub(crate) struct Explainer<'a> {
    pub program: &'a mut Program,
    pub evaluator: &'a mut Evaluator,
    pub terms: &'a mut Terms,
    /// The question.
    pub site: &'a Site,
    /// How many premises the search may look at.
    pub most_premises: usize,
}

impl Explainer<'_> {
    fn grounder(&mut self) -> Grounder<'_> {
        let Self { program, evaluator, terms, site, most_premises } = self;
        Grounder { program, evaluator, terms, site, purpose: Purpose::Proof { most_premises: *most_premises } }
    }

    /// A shortest proof of each of these closed formulas, which must be believed.
    pub fn prove(&mut self, formulas: &[TermId]) -> Result<ProofDraft, Fault> {
        let mut patience = FIRST_PATIENCE;
        let mut is_linkwise = false;
        loop {
            let mut graph = JustificationGraph::new(patience, is_linkwise);
            let mut roots = Vec::new();
            for &formula in formulas {
                roots.push(self.grounder().add_formula(formula, &mut graph)?);
            }
            let searched = self.search(&mut graph, &roots);
            if graph.is_linkwise && !is_linkwise {
                // A transitive rule has swamped the search, which starts again.
                is_linkwise = true;
                continue;
            }
            let mut chosen = searched?;
            if is_linkwise {
                chosen = self.balance_paths(&mut graph, &chosen, &roots);
            }
            if !graph.is_partial || roots.iter().all(|&root| chosen[root].is_some()) {
                let draft = self.steps(&graph, &chosen, formulas, &roots)?;
                return Ok(ProofDraft { is_only: graph.has_no_choices(), ..draft });
            }
            patience = patience.saturating_mul(4);
        }
    }
}
