//! The errors for a tie, and for a formula with a probability of its own.

use belfrog::procedure::Failure;
use belfrog::{Argument, Call, Term};

use super::tie::Tie;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::network::facts::cite_rows;
use crate::plugins::bayes::network::prior::cite_priors;
use crate::plugins::bayes::network::variable::Variable;

pub fn rated_formula(formula: Term<'_>) -> Failure {
    let formula = formula.unnegated();
    let message = format!("{formula} is a formula, so it can't have a prior or rows of its own");
    let mut failure = Failure::coded(codes::NOT_AN_EVENT, message)
        .with_hint("its probability follows from its events: give one of them CP rows over the others");
    for signed in [formula, !formula] {
        failure = cite_rows(failure.citing("P", [signed.into(), Argument::ANY]), signed.id());
    }
    failure
}

pub fn tied(call: &Call<'_>, variable: &Variable, event: Term<'_>, tie: &Tie) -> Failure {
    let statement = call.term(tie.statement);
    let other = tie.other.describe(call);
    let child = if tie.concludes_other { other.clone() } else { event.to_string() };
    let message = format!("{statement} ties {event} to {other}, and a network can't honour that");
    let hint = format!(
        "say it in the network instead: give {child} CP rows over what it depends on, or make events that exclude each other the states of one xor"
    );
    let mut failure = Failure::coded(codes::NETWORK_STRUCTURE, message).with_hint(hint);
    if let Some(site) = call.site(statement) {
        failure = failure.at(site);
    }
    cite_rows(cite_priors(failure, variable), event.id())
}
