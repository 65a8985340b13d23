//! `BelGiven(x, evidence, p)`: the exact probability of a formula, given others.

mod ancestors;
pub mod evidence;
mod impossible_evidence;

use std::sync::{Mutex, MutexGuard, PoisonError};

use belfrog::procedure::{Failure, TermId};
use belfrog::{Account, Argument, Call, Code, Diagnostic, Number, Procedure, Signature, Stop, Term};
use hashbrown::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use self::ancestors::Walk;
use self::evidence::{CaseNames, without_sets};
use self::impossible_evidence::smallest_conflict;
use super::distribution::Distribution;
use super::formula::{Formula, Literal, is_connective};
use super::inference::{Net, Observation, Refusal, Threads, Wide};
use super::network::facts::cite_rows;
use super::network::prior::{self, cite_priors};
use super::network::{Network, matching_events};
use super::rounding::{self, POSTERIOR_PLACES};
use super::ties::{Given, Ties};
use super::{citations, codes, reading_networks};
use crate::plugins::interrupt::{Interrupt, poll};
use crate::plugins::pending::Pending;

/// Fewer cases than this are not worth waking another thread for.
const PARALLEL_CASES: usize = 16;

pub struct BelGiven;

/// A call, and the place for its result.
type Slot<'s, 'a> = (&'s mut Call<'a>, &'s mut Result<(), Stop>);

#[derive(Default)]
struct Shared {
    network: Network,
    ties: Ties,
    case_names: CaseNames,
    /// By the evidence, and the question unless several share the walk.
    walks: HashMap<(TermId, Option<TermId>), Walk>,
    /// The answers so far, by question and evidence. Another order of sums could round the last digit otherwise.
    given: HashMap<[TermId; 2], Number>,
}

/// What a call asks about.
#[derive(Clone, Copy)]
struct Target<'a> {
    written: Term<'a>,
    /// With no sets in its events.
    formula: Term<'a>,
}

/// Everything that inference needs, apart from the knowledge base.
struct Question<'a> {
    net: Net,
    variables: Vec<usize>,
    /// What to answer, each with the position of its call.
    targets: Vec<(usize, Term<'a>, Observation)>,
    evidence: Vec<Term<'a>>,
    /// What each formula of the evidence observes.
    observed: Vec<Vec<Observation>>,
}

impl Procedure for BelGiven {
    fn signature(&self) -> Signature {
        reading_networks(Signature::new("BelGiven", ["?+-"]).whole(0).whole(1).reads("Observed", 2))
            .help("BelGiven(formula,evidence,p)", "p is the formula's probability in the network, given the evidence")
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        answer(&mut [call])
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let shared = call.cache::<Mutex<Shared>>();
        let mut shared = locked(&shared);
        let question = shared.gather(&mut [call])?;
        citations::of_diagnosis(call, &mut shared.network, &question.variables, account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let question = locked(&call.cache::<Mutex<Shared>>()).gather(&mut [call])?;
        let target = call.argument(0);
        for probability in question.infer(call).map_err(|refusal| refusal.about(target))? {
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
            cases.into_iter().for_each(answer_case);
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
    // A fault must be blamed on its own call, and questions that are too wide together may fit apart.
    let shared =
        (ground > 1).then(|| answer(&mut calls)).filter(|result| matches!(result, Ok(()) | Err(Stop::Waiting)));
    drop(calls);
    for (position, (call, result)) in slots.iter_mut().enumerate() {
        **result = shared.clone().filter(|_| position < ground).unwrap_or_else(|| answer(&mut [call]));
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
    let [target, evidence] = [0, 1].map(|position| calls[0].argument(position));
    let probabilities = question.infer(calls[0]).map_err(|refusal| refusal.about(target))?;
    let given = &mut locked(&shared).given;
    for (&(position, target, _), probability) in question.targets.iter().zip(probabilities) {
        let earlier = given.entry([target.id(), evidence.id()]).or_insert_with(|| probability.clone());
        let probability = if rounding::are_neighbours(earlier, &probability) { earlier.clone() } else { probability };
        calls[position].answer([target.into(), Argument::from(probability)]);
    }
    Ok(())
}

impl Shared {
    /// If this waits, each of the calls has made a read that does. Several calls that fail may succeed apart.
    fn gather<'a>(&mut self, calls: &mut [&mut Call<'a>]) -> Result<Question<'a>, Stop> {
        let (mut asked, is_shared) = (SmallVec::<[Target<'a>; 4]>::new(), calls.len() > 1);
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
        let (call, network) = (&mut *first[0], &mut self.network);
        let mut walk = match self.walks.remove(&key) {
            Some(walk) => walk,
            None => Walk::start(call, network).inspect_err(|stop| {
                if matches!(stop, Stop::Waiting) {
                    others.iter_mut().for_each(|other| _ = Walk::start(other, network));
                }
            })?,
        };
        asked.iter().try_for_each(|target| walk.include(target.formula))?;
        if let Err(stop) = walk.advance(call, network) {
            if matches!(stop, Stop::Waiting) {
                others.iter_mut().for_each(|other| _ = walk.wait(other, network));
                self.walks.insert(key, walk);
            }
            return Err(stop);
        }
        let question = pose(call, network, &mut self.ties, &walk, &asked).map_err(waiting_apart)?;
        for &case in &walk.unobserved {
            self.case_names.report_empty(call, case)?;
        }
        Ok(question)
    }
}

/// A root's distribution: from `P`, and from `Bel` where that leaves more than a remainder open.
fn root_prior(call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<Distribution, Stop> {
    let mut stated = network.priors(call, index)?.to_vec();
    let variable = network.variable(index);
    let prior = prior::distribution(call, variable, &stated)?;
    if prior.vague.is_empty() {
        return Ok(prior);
    }
    stated.extend(prior::believed(call, variable, prior.vague.iter().map(|&state| state as usize))?);
    prior::distribution(call, variable, &stated)
}

/// Refuses a prior for a state whose probability its rows already give.
fn check_no_prior(call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<(), Stop> {
    for fact in network.priors(call, index)?.to_vec() {
        let variable = network.variable(index);
        let has_rows = network.family(index).is_some_and(|family| family.table.has_rows[fact.literal.state as usize]);
        if has_rows || variable.states() == 2 {
            let failure = Failure::coded(
                codes::INVALID_PROBABILITY,
                format!("{} has two beliefs: a prior, and one from rows", call.term(fact.event)),
            )
            .with_hint(
                "only an event without parents has a prior; to say that it was observed, put it in the evidence",
            );
            return Err(cite_rows(cite_priors(failure, variable), variable.rows[0].event).into());
        }
    }
    Ok(())
}

/// Each variable's node in the net, and its vague states.
type Nodes = HashMap<usize, (usize, Box<[u32]>)>;

fn build(call: &mut Call<'_>, network: &mut Network, variables: &[usize]) -> Result<(Net, Nodes), Stop> {
    let (mut net, mut nodes) = (Net::default(), Nodes::with_capacity(variables.len()));
    let mut pending = Pending::default();
    for (step, &index) in variables.iter().enumerate() {
        poll(call, step)?;
        if network.family(index).is_some() {
            check_no_prior(call, network, index)?;
        } else if let Some(prior) = pending.ready(root_prior(call, network, index))? {
            nodes.insert(index, (net.add_root(&prior.shares), prior.vague));
        }
    }
    pending.finish()?;
    for (index, family) in variables.iter().filter_map(|&index| Some((index, network.family(index)?))) {
        poll(call, nodes.len())?;
        let is_vague = |&&(slot, state): &&(usize, u32)| nodes[&family.parents[slot]].1.contains(&state);
        if let Some(&(slot, state)) = family.table.mentioned.iter().find(is_vague) {
            return Err(network.unbelieved(call, index, family.parents[slot], state as usize));
        }
        let parents: SmallVec<[usize; 4]> = family.parents.iter().map(|parent| nodes[parent].0).collect();
        let node =
            family.table.add_to(&mut net, &parents).map_err(|refusal| refusal.about(network.name(call, index)))?;
        nodes.insert(index, (node, family.table.vague()));
    }
    Ok((net, nodes))
}

/// Refuses what is believed about the question's variables, unless the network or the evidence says it.
fn check_ties(
    call: &mut Call<'_>,
    network: &Network,
    ties: &mut Ties,
    variables: &[usize],
    nodes: &Nodes,
    evidence: &[TermId],
) -> Result<(), Stop> {
    let mut observed = HashMap::<usize, Vec<Literal>>::new();
    for (index, literal) in evidence.iter().filter_map(|&formula| network.place(formula)) {
        observed.entry(index).or_default().push(literal);
    }
    let mut pending = Pending::default();
    for (step, index) in variables.iter().enumerate() {
        poll(call, step)?;
        let variable = network.variable(*index);
        if pending.ready(ties.are_safe(call, variable))? != Some(false) {
            continue;
        }
        pending.ready(ties.check_formulas(call, variable))?;
        let has_belief = nodes[index].1.len() < variable.states();
        if has_belief {
            let literals = observed.get(index).map_or(&[][..], Vec::as_slice);
            pending.ready(ties.check_events(call, variable, Given { formulas: evidence, literals }))?;
        }
    }
    pending.finish()
}

fn pose<'a>(
    call: &mut Call<'a>,
    network: &mut Network,
    ties: &mut Ties,
    walk: &Walk,
    asked: &[Target<'a>],
) -> Result<Question<'a>, Stop> {
    let variables = network.sorted(call, walk.variables())?;
    let (mut net, nodes) = build(call, network, &variables)?;
    check_ties(call, network, ties, &variables, &nodes, &walk.evidence)?;
    let node_of = |event: Term<'_>| {
        let (index, literal) = network.place(event.id())?;
        let (node, vague) = nodes.get(&index)?;
        (!vague.contains(&literal.state)).then_some((*node, literal))
    };
    // The formula, or else an event in it that has no probability.
    let read = |formula: Term<'a>| {
        let mut unknown = None;
        let formula = Formula::read(formula, &mut |event| {
            Ok(node_of(event).unwrap_or_else(|| {
                unknown = Some(event.unnegated());
                (0, Literal::is(0))
            }))
        });
        formula.map(|formula| unknown.map_or(Ok(formula), Err))
    };

    let target = asked[0].written;
    let too_wide = |refusal: Refusal| refusal.about(target);
    let evidence: Vec<_> = walk.evidence.iter().map(|&formula| call.term(formula)).collect();
    let mut observed = Vec::with_capacity(evidence.len());
    for &formula in &evidence {
        let formula = read(formula)?.map_err(|event| {
            Failure::coded(codes::NO_BELIEF, format!("the evidence mentions {event}, which has no belief"))
                .with_hint("check its spelling: an event of a network has a prior or CP rows")
                .citing("Observed", [Argument::ANY, formula.into()])
        })?;
        observed.push(net.observe(&formula).map_err(too_wide)?);
    }
    let mut targets = Vec::new();
    if target.has_holes() {
        let events = variables.iter().flat_map(|&index| &network.variable(index).events);
        for &(event, _) in events {
            let event = call.term(event);
            if is_connective(event) {
                continue;
            }
            let event = if target.is_negated() { !event } else { event };
            targets.extend(
                node_of(event).filter(|_| matching_events::matches(target, event)).map(|place| (0, event, place)),
            );
        }
    } else {
        for (position, target) in asked.iter().enumerate() {
            match read(target.formula)? {
                Ok(formula) => targets.push((position, target.written, net.indicator(&formula).map_err(too_wide)?)),
                Err(event) => call
                    .report(Diagnostic::note(codes::NO_BELIEF, format!("{event} has no prior, no belief and no rows"))),
            }
        }
    }
    Ok(Question { net, variables, targets, evidence, observed })
}

impl<'a> Question<'a> {
    /// A probability for each target, or none if the evidence is impossible.
    fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Number>, Refusal> {
        let mut wanted: Vec<usize> = self.targets.iter().map(|&(_, _, (node, _))| node).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let marginals = self.net.marginals(&self.observed.concat(), &wanted, Threads::All, &Interrupt::of(call))?;
        let Some(marginals) = marginals else {
            let conflict = smallest_conflict(&self.net, &self.observed, &Interrupt::of(call))?;
            let formulas: Vec<_> = conflict.into_iter().map(|at| self.evidence[at].to_string()).collect();
            call.report(Diagnostic::warning(
                codes::IMPOSSIBLE_EVIDENCE,
                format!("the evidence is impossible: {{{}}} has probability 0", formulas.join(",")),
            ));
            return Ok(Vec::new());
        };
        let mut probabilities = Vec::with_capacity(self.targets.len());
        let mut opposites = HashMap::new();
        for &(_, _, (node, literal)) in &self.targets {
            let shares = &marginals[wanted.partition_point(|&other| other < node)];
            let shares =
                if literal.negated { opposites.entry(node).or_insert_with(|| sums_of_others(shares)) } else { shares };
            let probability = Number::from(shares[literal.state as usize]);
            rounding::note_if_lost(call, &probability, POSTERIOR_PLACES);
            probabilities.push(rounding::for_answer(&probability, POSTERIOR_PLACES));
        }
        Ok(probabilities)
    }
}

/// For each share, the sum of the others. Subtracting it from 1 would lose a small sum.
fn sums_of_others(shares: &[Wide]) -> Vec<Wide> {
    let running = |sum: &mut Wide, &share: &Wide| Some(std::mem::replace(sum, *sum + share));
    let mut sums: Vec<_> = shares.iter().scan(Wide::ZERO, running).collect();
    sums.iter_mut()
        .rev()
        .zip(shares.iter().rev().scan(Wide::ZERO, running))
        .for_each(|(sum, later)| *sum = *sum + later);
    sums
}
