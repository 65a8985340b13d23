//! `calculatedBel(x,p)`: the belief in an event, from its rows and the beliefs in its parents.

mod belief;
mod from_parents;
mod joint;
mod one_call;
mod reach;
mod root_set;
mod why;

use std::sync::{Mutex, PoisonError};

use belfrog::{Account, Call, Procedure, Signature, Stop, Term};
use rayon::prelude::*;

use self::one_call::Predictor;
use super::reading_networks;

/// Fewer calls than this are not worth waking another thread for.
const PARALLEL_CALLS: usize = 512;
/// The most predictors that work side by side. Each has its own copy of what it has read.
const LANES: usize = 4;
/// Owners whose ids lie this close share a predictor, as their facts share cache lines.
const NEIGHBOURS: u32 = 64;

pub struct CalculatedBel;

impl Procedure for CalculatedBel {
    fn signature(&self) -> Signature {
        reading_networks(Signature::new("calculatedBel", ["?-"]))
            .reads_for_itself()
            .help("calculatedBel(event,p)", "the event's CP or JCP rows give it the belief p; Bel calls this")
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        self.call_batch(std::slice::from_mut(call)).into_iter().collect()
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        why::of_prediction(call, account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        why::of_false_prediction(call, account)
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        let Some(shared) = calls.first().map(Call::cache::<Mutex<[Predictor; LANES]>>) else { return Vec::new() };
        let mut predictors = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let count = rayon::current_num_threads().min(LANES);
        if calls.len() < PARALLEL_CALLS || count == 1 {
            return calls.iter_mut().map(|call| predictors[0].answer(call)).collect();
        }
        let mut results = vec![Ok(()); calls.len()];
        let mut lanes: Vec<Vec<_>> = (0..count).map(|_| Vec::with_capacity(calls.len())).collect();
        for (call, result) in calls.iter_mut().zip(&mut results) {
            lanes[owner(call.argument(0)) % count].push((call, result));
        }
        predictors.par_iter_mut().zip(lanes).for_each(|(predictor, lane)| {
            for (call, result) in lane {
                *result = predictor.answer(call);
            }
        });
        results
    }
}

/// A number that the events of one network tend to share, as `Has(joe,flu)` and `Positive(Test(joe))` do.
/// Where they don't, a predictor calculates the ancestors that it lacks for itself.
fn owner(event: Term<'_>) -> usize {
    let mut term = event.unnegated();
    while let Some(first) = term.parts().nth(1) {
        term = first.unnegated();
    }
    (term.id().to_bits() / NEIGHBOURS) as usize
}
