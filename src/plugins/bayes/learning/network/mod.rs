//! `learn-network "shape.bif" from TABLE`: a file's network, with its tables estimated from the rows.
//!
//! `observations` matches the cells to the states. `counts` counts them, with `groups` for the missing ones, and
//! `estimate` makes tables of the counts, by EM from the `starts` if some are only expected.

mod counts;
mod estimate;
mod groups;
mod observations;
mod request;
mod shape;
mod starts;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Argument, Call, Command, Invocation, Reach, Result, Stop};

use self::observations::Observations;
use self::request::{Request, USAGE};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::files::{FileVariable, assert_network, read_shape};
use crate::plugins::bayes::network::facts::PREDICATES;
use crate::plugins::generative::{cases, reading_tables};
use crate::plugins::pending::Pending;

pub struct LearnNetwork;

impl Command for LearnNetwork {
    fn word(&self) -> &str {
        "learn-network"
    }

    fn usage(&self) -> &str {
        USAGE
    }

    fn summary(&self) -> &str {
        "asserts a network file's variables, with tables estimated from data"
    }

    fn leaves_state(&self) -> bool {
        false
    }

    fn reach(&self) -> Reach {
        Reach::KnowledgeBase
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let request = Request::parse(invocation.arguments())?;
        let network = Arc::new(read_shape(invocation, &request.file)?);
        let shared = Arc::clone(&network);
        let tables = invocation.consult(reading_tables, move |call| {
            let variables = &shared.variables;
            check_unstated(call, variables)?;
            let cases = cases(call, &request.table)?;
            let observations = Observations::new(call, &request.table, cases, variables)?;
            estimate::tables(call, variables, &observations, &request)
        })?;
        let mut network = Arc::unwrap_or_clone(network);
        for (variable, table) in network.variables.iter_mut().zip(tables) {
            variable.table = table;
        }
        assert_network(invocation, network)
    }
}

/// Fails if a variable has a table already, which the learned one would contradict.
fn check_unstated(call: &mut Call<'_>, variables: &[FileVariable]) -> Result<(), Stop> {
    let mut pending = Pending::default();
    for variable in variables {
        for event in variable.events() {
            for (predicate, arity) in PREDICATES {
                let arguments = || [event.clone().into()].into_iter().chain(vec![Argument::ANY; arity - 1]);
                if pending.ready(call.all(predicate, arguments()))?.is_some_and(|rows| !rows.is_empty()) {
                    let message = format!("{event} has a probability already, which a learned one would contradict");
                    let hint = "learn-network needs no load-network before it; to learn again, use another context, \
                                or retract the old tables, as with `retract {P(_,_), CP(_,_,_), JCP(_,_,_,_)}`";
                    let failure = Failure::coded(codes::INVALID_ROWS, message).with_hint(hint);
                    return Err(failure.citing(predicate, arguments()).into());
                }
            }
        }
    }
    pending.finish()
}
