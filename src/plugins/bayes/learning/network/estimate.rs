//! From observations to tables of counts and pseudo-counts, in decimals.

use belfrog::procedure::Failure;
use belfrog::{Call, Number, Stop};

use super::counts::Counts;
use super::observations::Observations;
use super::request::Request;
use super::shape::Shape;
use super::starts::Starts;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::files::FileVariable;
use crate::plugins::bayes::inference::Refusal;
use crate::plugins::bayes::learning::em::{self, Problem};
use crate::plugins::interrupt::{Interrupt, poll};

/// EM only ever nears 0. An expected count below this share of its row is taken to be there.
const LEAST_SHARE: f64 = 1e-15;
/// A greater prior would overflow the objective, and could not make the tables more uniform.
const GREATEST_PRIOR: f64 = 1e200;

/// Each variable's table, row after row. The rows are still to be divided by their sums.
pub fn tables(
    call: &mut Call<'_>,
    variables: &[FileVariable],
    observations: &Observations,
    request: &Request,
) -> Result<Vec<Vec<Number>>, Stop> {
    let shape = Shape::new(variables);
    let counts = Counts::new(&shape, observations, &Interrupt::of(call));
    let counts = counts.map_err(|(refusal, row)| too_wide(call, refusal, observations.row_numbers[row]))?;
    let mut expected = counts.observed.clone();
    if counts.work() > 0.0 {
        let problem = Problem {
            widths: shape.widths(),
            prior: request.prior.to_f64().min(GREATEST_PRIOR),
            most_steps: request.most_steps,
            step_cells: counts.work() + shape.cells as f64,
        };
        let starts = Starts::new(&shape, variables, observations, &counts.observed);
        expected = expected_at_maximum(call, &problem, &counts, &starts)?;
    }
    call.check_memory(shape.cells * size_of::<Number>())?;
    let mut tables = Vec::new();
    for family in &shape.families {
        let mut table = Vec::with_capacity(family.cells.len());
        for start in family.cells.clone().step_by(family.states) {
            poll(call, start / family.states)?;
            let row = start..start + family.states;
            table.extend(row_counts(&expected[row.clone()], &counts.observed[row], &request.prior));
        }
        tables.push(table);
    }
    Ok(tables)
}

fn expected_at_maximum(
    call: &mut Call<'_>,
    problem: &Problem,
    counts: &Counts,
    starts: &Starts,
) -> Result<Vec<f64>, Stop> {
    let trials = if starts.are_several() { problem.trials() } else { 1 };
    let others = (1..trials).map(|trial| starts.get(trial, problem));
    let cure = format!("allow more steps, as with `steps {}`", problem.most_steps.saturating_mul(10));
    let fit = em::maximize(call, problem, starts.get(0, problem), others, &cure, |call, chances| {
        let expectation = counts.expect(chances, &Interrupt::of(call));
        expectation.map_err(|refusal| stop(call, refusal))
    })?;
    Ok(fit.expectation.counts)
}

fn stop(call: &Call<'_>, refusal: Refusal) -> Stop {
    // The call has no arguments, so the subject is a hole: the network as a whole.
    refusal.about(call.argument(0))
}

fn too_wide(call: &Call<'_>, refusal: Refusal, row: u32) -> Stop {
    let is_too_wide = matches!(refusal, Refusal::TooWide(_));
    match stop(call, refusal) {
        Stop::Failed(failure) if is_too_wide => {
            let message = format!("in row {row}, {}", failure.message());
            let hint = "only missing cells and hidden variables count, so leave out the emptiest rows with \
                        `define-data`, or remove links";
            Failure::coded(codes::NETWORK_LIMIT, message).with_hint(hint).into()
        }
        stop => stop,
    }
}

/// One row of a table. With no count at all it is uniform, as it is under any prior above 0.
fn row_counts(expected: &[f64], observed: &[f64], prior: &Number) -> Vec<Number> {
    let least = LEAST_SHARE * expected.iter().sum::<f64>();
    let count = |(&expected, &observed): (&f64, &f64)| {
        &Number::from_f64(if expected < least { observed } else { expected }).unwrap_or(Number::ZERO) + prior
    };
    let mut counts: Vec<Number> = expected.iter().zip(observed).map(count).collect();
    if counts.iter().all(|count| *count == Number::ZERO) {
        counts.fill(Number::ONE);
    }
    counts
}
