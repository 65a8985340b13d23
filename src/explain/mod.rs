//! Why a formula is believed, or is not.
//!
//! Evaluation keeps no record for this. `search` goes back from the answers through the user's own
//! clauses, asking the evaluator for each clause's instances. `shortest` picks the lowest proof among
//! them, `steps` leaves the helper predicates out of it, and `misses` looks at what is unknown.

mod balance;
mod csv;
mod misses;
mod print;
mod proof;
mod search;
mod shortest;
mod steps;

pub(crate) use proof::Draft;
pub use proof::{Miss, Proof, Reason, Step};

use crate::compile::{Pattern, Program, Var};
use crate::diagnostic::{Result, Site};
use crate::eval::{Evaluator, Fault};
use crate::term::{TermId, Terms};

/// The rounds that a recursion which may be endless gets at first, for each step of the search.
const FIRST_PATIENCE: usize = 64;

/// What an explanation works on.
pub(crate) struct Inquirer<'a> {
    pub program: &'a mut Program,
    pub evaluator: &'a mut Evaluator,
    pub terms: &'a mut Terms,
    /// The question.
    pub site: &'a Site,
    /// How many premises the search may look at.
    pub most_premises: usize,
}

impl Inquirer<'_> {
    /// A shortest proof of each of these closed formulas, which must be believed.
    pub fn prove(&mut self, formulas: &[TermId]) -> Result<Draft, Fault> {
        let (mut patience, mut is_linkwise) = (FIRST_PATIENCE, false);
        loop {
            let mut graph = search::Graph::new(patience, is_linkwise);
            let roots =
                formulas.iter().map(|&formula| self.node_for(formula, &mut graph)).collect::<Result<Vec<_>>>()?;
            let searched = self.search(&mut graph, &roots);
            if std::mem::replace(&mut is_linkwise, graph.is_linkwise) != is_linkwise {
                continue;
            }
            let chosen = if is_linkwise { self.balance(&mut graph, searched?, &roots)? } else { searched? };
            if !graph.is_partial || roots.iter().all(|&root| chosen[root].is_some()) {
                return Ok(Draft { is_only: graph.has_no_choices(), ..self.steps(&graph, &chosen, formulas, &roots)? });
            }
            patience = patience.saturating_mul(4);
        }
    }
}

/// The term for a pattern, given a value for each of its variables.
fn filled(pattern: &Pattern, value: &impl Fn(Var) -> TermId, terms: &mut Terms) -> Result<TermId> {
    match *pattern {
        Pattern::Var(var, negated) => Ok(value(var).negated_if(negated)),
        _ => pattern.map_vars(&mut |var| Pattern::Const(value(var))).intern(terms),
    }
}
