//! Asking a question that the user did not write, and that may be refused or have no end.

use std::time::Instant;

use super::Context;
use super::environment::Environment;
use super::solve::{Asked, Wanted};
use crate::answers::Instances;
use crate::diagnostic::{Code, ErrorKind, Result};

/// These say nothing against the question itself.
const FAULTS_IN_DATA: [Code; 4] = [Code::DECLARED_TYPE, Code::TEXT_AMONG_NUMBERS, Code::TEXT_AS_DATE, Code::EQUAL_ROWS];

/// What one probe may spend.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The most rows to derive.
    pub rows: usize,
    /// The most rounds of one recursion, besides those that each fact allows.
    pub rounds: usize,
    pub deadline: Option<Instant>,
    /// Whether to try again for just the first instances, if there seems to be no last.
    pub takes_first: bool,
}

pub(crate) enum Probed {
    All(Instances),
    /// The first instances, where the effort did not reach to the last.
    First(Instances),
    Failed,
}

impl Context {
    /// The rows that are stated or derived so far, by which to judge how much work a question may need.
    pub fn size(&self) -> usize {
        self.derived_rows() + self.program.predicates.ids().map(|id| self.evaluator.fact_count(id)).sum::<usize>()
    }

    /// Looks for the true instances. It reports nothing, and fails only for a fault in the data, or if it is cancelled.
    pub fn probe(&mut self, asked: &Asked, effort: Effort, env: &mut Environment) -> Result<Probed> {
        // A refusal that is met while evaluating would cost all that has been derived.
        if self.compile_question(asked, &mut env.terms).is_err() {
            return Ok(Probed::Failed);
        }
        let (limits, deadline) = (env.limits(), env.watch.deadline);
        let rows = effort.rows.saturating_add(self.derived_rows());
        env.watch.limits.derived_facts = limits.derived_facts.min(rows);
        env.watch.limits.rounds = limits.rounds.min(effort.rounds);
        env.watch.deadline = deadline.into_iter().chain(effort.deadline).min();
        let mut find = |enough| {
            let mut instances = asked.no_instances();
            env.quietly(|env| self.find(asked, Wanted { enough, ..Wanted::TRUE }, &mut instances, env))
                .map(|()| instances)
        };
        let probed = match find(None) {
            Err(error) if error.kind() == ErrorKind::Limit && effort.takes_first => find(Some(1)).map(Probed::First),
            found => found.map(Probed::All),
        };
        (env.watch.limits, env.watch.deadline) = (limits, deadline);
        match probed {
            Err(error) if error.kind() != ErrorKind::Cancelled && !FAULTS_IN_DATA.contains(&error.code()) => {
                Ok(Probed::Failed)
            }
            probed => probed,
        }
    }
}
