//! `BelGiven(x, evidence, p)`: the exact probability of a formula, given others.

use belfrog::{Account, Argument, Call, Procedure, Signature, Stop};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::posed::{Posed, SharedBy, questioning, waiting_apart};
use super::query::{Purpose, Query, Target};
use super::question::Answer;
use crate::plugins::bayes::rounding;

/// Fewer cases than this are not worth waking another thread for.
const PARALLEL_CASES: usize = 16;

pub struct BelGiven;

/// A call, and the place for its result.
type Slot<'s, 'a> = (&'s mut Call<'a>, &'s mut Result<(), Stop>);

impl Procedure for BelGiven {
    fn signature(&self) -> Signature {
        questioning(Signature::new("BelGiven", ["?+-"]).whole(0).whole(1))
            .help("BelGiven(formula,evidence,p)", "p is the formula's probability, given the evidence")
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        answer(&mut [call])
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let query = Query::of_call(call, Purpose::Explanation)?;
        let shared = SharedBy::<Self>::of(call);
        let mut shared = shared.lock();
        let posed = shared.pose(call, &mut [], &query)?;
        if let Posed::Worlds(question) = &posed {
            question.name_draws("exact inference", account);
            question.show_proofs(call, &shared.network, query.targets[0], account)?;
        }
        shared.explain(call, &query, &posed, "exact inference", account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let query = Query::of_call(call, Purpose::Explanation)?;
        let posed = SharedBy::<Self>::of(call).lock().pose(call, &mut [], &query)?;
        for Answer { probability, .. } in posed.infer(call)? {
            account.remark(format!("the probability is {probability}"));
        }
        self.explain(call, account)
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        if let Some(call) = calls.first() {
            SharedBy::<Self>::of(call).lock().case_names.forget();
        }
        let mut results = vec![Ok(()); calls.len()];
        let mut slots: Vec<Slot<'_, '_>> = calls.iter_mut().zip(&mut results).collect();
        slots.sort_by_key(|(call, _)| (call.argument(1).id(), call.argument(0).has_holes()));
        let cases: Vec<_> = slots.chunk_by_mut(|one, other| one.0.argument(1) == other.0.argument(1)).collect();
        if cases.len() < PARALLEL_CASES {
            for case in cases {
                answer_case(case);
            }
        } else {
            cases.into_par_iter().for_each(answer_case);
        }
        results
    }
}

/// Answers calls with the same evidence, of which the patterns come last. The others share one pass if they can.
fn answer_case(slots: &mut [Slot<'_, '_>]) {
    let ground = slots.partition_point(|(call, _)| !call.argument(0).has_holes());
    let mut calls: SmallVec<[_; 4]> = slots[..ground].iter_mut().map(|(call, _)| &mut **call).collect();
    let together = if ground > 1 { Some(answer(&mut calls)) } else { None };
    drop(calls);
    for (position, (call, result)) in slots.iter_mut().enumerate() {
        **result = match &together {
            Some(shared @ (Ok(()) | Err(Stop::Waiting))) if position < ground => shared.clone(),
            // A fault must be blamed on its own call, and questions that are too wide together may fit apart.
            _ => answer(&mut [call]),
        };
    }
}

/// Answers one call, or several that have the same evidence and no holes.
fn answer(calls: &mut [&mut Call<'_>]) -> Result<(), Stop> {
    if calls.iter_mut().all(|call| call.should_stop()) {
        return Ok(());
    }
    let query = query_of(calls)?;
    let shared = SharedBy::<BelGiven>::of(calls[0]);
    let (first, others) = calls.split_at_mut(1);
    let posed = shared.lock().pose(first[0], others, &query)?;
    let evidence = calls[0].argument(1);
    let answers = posed.infer(calls[0])?;
    let given = &mut shared.lock().given;
    for Answer { position, term: target, probability } in answers {
        let earlier = given.entry([target.id(), evidence.id()]).or_insert_with(|| probability.clone());
        let probability = if rounding::are_neighbours(earlier, &probability) { earlier.clone() } else { probability };
        calls[position].answer([target.into(), Argument::from(probability)]);
    }
    Ok(())
}

fn query_of<'a>(calls: &mut [&mut Call<'a>]) -> Result<Query<'a>, Stop> {
    if let [call] = calls {
        return Query::of_call(call, Purpose::Answer);
    }
    let target = |call: &mut &mut Call<'a>| Target::new(call, call.argument(0)).map_err(waiting_apart);
    let targets = calls.iter_mut().map(target).collect::<Result<_, _>>()?;
    Ok(Query::new(calls[0].argument(1), None, targets, Purpose::Answer))
}
