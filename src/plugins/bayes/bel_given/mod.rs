//! `BelGiven(x, evidence, p)`: the exact probability of a formula, given others.

mod ancestors;
mod build_net;
mod concluded_events;
mod evidence;
mod impossible_evidence;
mod misspelt_cases;
mod question;
mod reach;
mod rules;
mod sets_in_events;
mod why;
mod worlds;

use std::sync::{Mutex, MutexGuard, PoisonError};

use belfrog::procedure::TermId;
use belfrog::{Account, Argument, Call, Code, Number, Procedure, Signature, Stop};
use hashbrown::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use self::ancestors::Walk;
use self::misspelt_cases::CaseNames;
use self::question::{Answer, Question, Target, pose};
use self::rules::Rules;
use self::sets_in_events::without_sets;
use self::worlds::WorldsQuestion;
use super::network::Network;
use super::ties::Ties;
use super::{reading_networks, rounding};

/// Fewer cases than this are not worth waking another thread for.
const PARALLEL_CASES: usize = 16;

pub struct BelGiven;

/// A call, and the place for its result.
type Slot<'s, 'a> = (&'s mut Call<'a>, &'s mut Result<(), Stop>);

#[derive(Default)]
struct Shared {
    network: Network,
    ties: Ties,
    rules: Rules,
    case_names: CaseNames,
    /// By the evidence, and the question unless several share the walk.
    walks: HashMap<(TermId, Option<TermId>), Box<Walk>>,
    /// The answers so far, by question and evidence. Another order of sums could round the last digit otherwise.
    given: HashMap<[TermId; 2], Number>,
}

/// A question that the networks can answer alone, or one that rules or draws take part in.
enum Posed<'a> {
    Networks(Question<'a>),
    Worlds(Box<WorldsQuestion<'a>>),
}

impl<'a> Posed<'a> {
    fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Answer<'a>>, Stop> {
        match self {
            Self::Networks(question) => question.infer(call).map_err(|refusal| refusal.about(call.argument(0))),
            Self::Worlds(question) => question.infer(call),
        }
    }
}

impl Procedure for BelGiven {
    fn signature(&self) -> Signature {
        reading_networks(Signature::new("BelGiven", ["?+-"]).whole(0).whole(1).reads("Observed", 2).grounds())
            .help("BelGiven(formula,evidence,p)", "p is the formula's probability, given the evidence")
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        answer(&mut [call])
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let shared = call.cache::<Mutex<Shared>>();
        let mut shared = locked(&shared);
        match shared.gather(&mut [call])? {
            Posed::Networks(question) => why::of_diagnosis(call, &mut shared.network, &question.variables, account),
            Posed::Worlds(question) => {
                question.explain(call, &shared.network, account)?;
                why::of_diagnosis(call, &mut shared.network, &question.variables, account)
            }
        }
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let question = locked(&call.cache::<Mutex<Shared>>()).gather(&mut [call])?;
        for Answer { probability, .. } in question.infer(call)? {
            account.remark(format!("the probability is {probability}"));
        }
        self.explain(call, account)
    }

    fn call_batch(&self, calls: &mut [Call<'_>]) -> Vec<Result<(), Stop>> {
        if let Some(call) = calls.first() {
            locked(&call.cache::<Mutex<Shared>>()).case_names.forget();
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

fn locked(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Answers one call, or several that have the same evidence and no holes.
fn answer(calls: &mut [&mut Call<'_>]) -> Result<(), Stop> {
    if calls.iter_mut().all(|call| call.should_stop()) {
        return Ok(());
    }
    let shared = calls[0].cache::<Mutex<Shared>>();
    let question = locked(&shared).gather(calls)?;
    let evidence = calls[0].argument(1);
    let answers = question.infer(calls[0])?;
    let given = &mut locked(&shared).given;
    for Answer { position, term: target, probability } in answers {
        let earlier = given.entry([target.id(), evidence.id()]).or_insert_with(|| probability.clone());
        let probability = if rounding::are_neighbours(earlier, &probability) { earlier.clone() } else { probability };
        calls[position].answer([target.into(), Argument::from(probability)]);
    }
    Ok(())
}

impl Shared {
    /// If this waits, each of the calls has made a read that does. Several calls that fail may succeed apart.
    fn gather<'a>(&mut self, calls: &mut [&mut Call<'a>]) -> Result<Posed<'a>, Stop> {
        let mut asked = SmallVec::<[Target<'a>; 4]>::new();
        let is_shared = calls.len() > 1;
        let waiting_apart = |stop| match stop {
            Stop::Waiting if is_shared => {
                Stop::coded(Code::PROCEDURE_CONTRACT, "each call must wait for the reads that it needs")
            }
            stop => stop,
        };
        for call in calls.iter_mut() {
            let written = call.argument(0);
            let formula =
                if written.has_holes() { written } else { without_sets(call, written).map_err(waiting_apart)? };
            asked.push(Target { written, formula });
        }
        let key = (calls[0].argument(1).id(), (!is_shared).then(|| asked[0].written.id()));
        let (first, others) = calls.split_at_mut(1);
        let call = &mut *first[0];
        let Self { network, ties, rules, .. } = self;
        let mut walk = match self.walks.remove(&key) {
            Some(walk) => walk,
            None => match Walk::start(call, network, rules) {
                Err(Stop::Waiting) => {
                    for other in others {
                        _ = Walk::start(other, network, rules);
                    }
                    return Err(Stop::Waiting);
                }
                started => Box::new(started?),
            },
        };
        for target in &asked {
            walk.include(target.formula)?;
        }
        if let Err(stop) = walk.advance(call, network, rules) {
            if matches!(stop, Stop::Waiting) {
                for other in others {
                    _ = walk.wait(other, network, rules);
                }
                self.walks.insert(key, walk);
            }
            return Err(stop);
        }
        concluded_events::check(call, network, rules, &walk.reach)?;
        let question = if walk.reach.is_needed {
            WorldsQuestion::pose(call, network, ties, rules, &walk, &asked)
                .map(|question| Posed::Worlds(Box::new(question)))
        } else {
            pose(call, network, ties, &walk, &asked).map(Posed::Networks)
        };
        let question = question.map_err(waiting_apart)?;
        for &case in &walk.unobserved {
            self.case_names.report_empty(call, case)?;
        }
        Ok(question)
    }
}
