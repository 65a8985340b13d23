//! From counts to a call's answers and notes.

use belfrog::procedure::Failure;
use belfrog::{Argument, Call, Code, Diagnostic, Number, Stop, Value};

use super::classes::Classes;
use super::codes;
use super::job::{Counts, Job};
use super::limits::MAX_FORMULA_INSTANCES;
use super::scan::{Circuit, Tally};
use super::signatures::Kind;
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// Answers the job's call, or gives `false` and asks for another pass.
pub fn give(job: &mut Job, call: &mut Call<'_>, circuit: &Circuit, counts: &Counts) -> Result<bool, Stop> {
    let tally = &counts.tallies[0];
    match job.kind {
        Kind::Support => {
            let units = tally.cells.values().fold(Number::ZERO, |sum, units| &sum + units);
            call.answer([job.posed.weights.of_units(&units)]);
        }
        _ if !counts.has_data() => {}
        Kind::Entails => call.decide(tally.cells.keys().all(|&(class, _)| class == 1)),
        Kind::Posterior { .. } | Kind::Share => probabilities(job, call, counts),
        Kind::BestSubset => subsets(job, call, tally)?,
        Kind::MostLikely { .. } => {
            let Some(values) = job.leaders(counts, circuit, &Interrupt::of(call))? else {
                job.take_every_level();
                return Ok(false);
            };
            for value in values {
                call.answer([value.clone()]);
            }
        }
    }
    note_missing_cells(call, counts);
    if counts.averaged.is_none() {
        note_unmet_premises(job, call, tally);
    }
    Ok(true)
}

/// The probability or the likeliest values, in words. The other kinds' answers show in their counts.
pub fn finding(
    job: &Job,
    counts: &Counts,
    circuit: &Circuit,
    interrupt: &Interrupt<'_>,
) -> Result<Option<String>, Interrupted> {
    Ok(match job.kind {
        _ if !counts.has_data() => None,
        Kind::Posterior { .. } => Some(format!("the probability is {}", job.probabilities(counts)(1, false))),
        Kind::Share => Some(format!("the share is {}", job.probabilities(counts)(1, false))),
        Kind::MostLikely { .. } => job.leaders(counts, circuit, interrupt)?.map(|values| {
            let mut values: Vec<_> = values.iter().map(ToString::to_string).collect();
            values.sort_unstable();
            format!("the most likely is {}", values.join(" or "))
        }),
        _ => None,
    })
}

fn note_missing_cells(call: &mut Call<'_>, counts: &Counts) {
    let data = call.argument(0);
    // This note has no count, so that the calls for a thousand rows make it once.
    if counts.averaged.is_some() {
        let message = format!(
            "where a row of {data} is missing a premise's cell, that premise counts as it does on average in the others"
        );
        call.report(Diagnostic::note(codes::ROWS_LEFT_OUT, message));
    }
    let message = match counts.left_out() {
        0 => return,
        1 => format!("1 row of {data} is left out: it is missing a cell that the question mentions"),
        rows => format!("{rows} rows of {data} are left out: they are missing a cell that the question mentions"),
    };
    call.report(Diagnostic::note(codes::ROWS_LEFT_OUT, message));
}

fn note_unmet_premises(job: &Job, call: &mut Call<'_>, tally: &Tally) {
    let data = call.argument(0);
    let count = job.premise_count();
    let message = match tally.lowest {
        _ if job.kind == Kind::Support => return,
        None if job.mu.is_strict() && job.mu.is_inverted => {
            format!("no datum of {data} fails every premise, so mu = 0 gives no answer")
        }
        None if job.mu.is_strict() => {
            let remedy = if job.kind == Kind::Share { "lower mu" } else { "leave mu out" };
            format!(
                "no datum of {data} satisfies every premise, so mu = 1 gives no answer; {remedy} to use those that come closest"
            )
        }
        None => format!("no row of {data} is left for the question, so there is no answer"),
        Some(failed @ 1..) if job.mu.is_limit && job.kind != Kind::BestSubset => format!(
            "no datum of {data} satisfies every premise, so the limit had to give up premises: {failed} of {count}"
        ),
        Some(_) => return,
    };
    call.report(Diagnostic::note(codes::UNMET_PREMISES, message));
}

fn probabilities(job: &Job, call: &mut Call<'_>, counts: &Counts) {
    let conclusion = call.argument(1);
    let classes = &job.posed.classes;
    let probability = job.probabilities(counts);
    if matches!(classes, Classes::Truth) {
        return call.answer([conclusion.into(), Argument::from(probability(1, false))]);
    }
    for name in conclusion.unnegated().parts().take(1).map(Value::from) {
        for value in classes.seen() {
            let atom = Value::apply(&name, [&classes.values()[value]]);
            let instance = if conclusion.is_negated() { !atom } else { atom };
            call.answer([instance.into(), Argument::from(probability(value, conclusion.is_negated()))]);
        }
    }
}

fn subsets(job: &Job, call: &mut Call<'_>, tally: &Tally) -> Result<(), Stop> {
    if tally.failed.len() > MAX_FORMULA_INSTANCES {
        return Err(Failure::coded(
            Code::SIZE_LIMIT,
            format!("there are more best subsets than the limit of {MAX_FORMULA_INSTANCES}"),
        )
        .into());
    }
    for failed in &tally.failed {
        let kept = (0..).zip(&job.posed.premises).filter(|(index, _)| failed.binary_search(index).is_err());
        call.answer([Value::set(kept.map(|(_, premise)| premise))]);
    }
    Ok(())
}
