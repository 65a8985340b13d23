//! `BelGiven(x, evidence, p)`: the exact probability of a formula, given others.

use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::conflict::smallest_conflict;
use super::distribution::Distribution;
use super::facts::cite_rows;
use super::formula::{Formula, Literal};
use super::infer::{Net, Observation, Threads, TooWide, Wide};
use super::network::Network;
use super::pending::Pending;
use super::prior::{self, cite_priors};
use super::rounding::{self, POSTERIOR_PLACES};
use super::walk::Walk;
use super::{listing, reading_networks};
use crate::{Argument, Call, Failure, Number, Procedure, Signature, Stop, Term, TermId};

pub(super) struct BelGiven;

#[derive(Default)]
struct Shared {
    network: Network,
    walks: HashMap<[TermId; 2], Walk>,
}

/// Everything that inference needs, apart from the knowledge base.
struct Question<'a> {
    net: Net,
    targets: Vec<(Term<'a>, Observation)>,
    evidence: Vec<Term<'a>>,
    /// What each formula of the evidence observes.
    observed: Vec<Vec<Observation>>,
}

impl Procedure for BelGiven {
    fn signature(&self) -> Signature {
        reading_networks(Signature::new("BelGiven", ["?+-"]).whole(1).reads("Observed", 2))
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let question = call.cache::<Mutex<Shared>>().lock().unwrap_or_else(PoisonError::into_inner).gather(call)?;
        let target = call.argument(0);
        question.answer(call).map_err(|too_wide| too_wide.failure(target).into())
    }
}

impl Shared {
    fn gather<'a>(&mut self, call: &mut Call<'a>) -> Result<Question<'a>, Stop> {
        let key = [0, 1].map(|position| call.argument(position).id());
        let mut walk = match self.walks.remove(&key) {
            Some(walk) => walk,
            None => Walk::start(call, &mut self.network)?,
        };
        let question = walk.advance(call, &mut self.network).and_then(|()| pose(call, &mut self.network, &walk));
        if matches!(question, Err(Stop::Waiting)) {
            self.walks.insert(key, walk);
        }
        question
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
            let failure = Failure::new(format!(
                "{} has two beliefs: a prior, and one from rows",
                call.term(fact.event)
            ))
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
    for &index in variables {
        if network.family(index).is_some() {
            check_no_prior(call, network, index)?;
        } else if let Some(prior) = pending.ready(root_prior(call, network, index))? {
            nodes.insert(index, (net.add_root(&prior.shares), prior.vague));
        }
    }
    pending.finish()?;
    for (index, family) in variables.iter().filter_map(|&index| Some((index, network.family(index)?))) {
        let is_vague = |&&(slot, state): &&(usize, u32)| nodes[&family.parents[slot]].1.contains(&state);
        if let Some(&(slot, state)) = family.table.mentioned.iter().find(is_vague) {
            return Err(network.unbelieved(call, index, family.parents[slot], state as usize));
        }
        let parents: SmallVec<[usize; 4]> = family.parents.iter().map(|parent| nodes[parent].0).collect();
        let node = family.table.add_to(&mut net, &parents).map_err(|wide| wide.failure(network.name(call, index)))?;
        nodes.insert(index, (node, family.table.vague.clone()));
    }
    Ok((net, nodes))
}

fn pose<'a>(call: &mut Call<'a>, network: &mut Network, walk: &Walk) -> Result<Question<'a>, Stop> {
    let variables = network.sorted(call, walk.variables())?;
    let (mut net, nodes) = build(call, network, &variables)?;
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

    let target = call.argument(0);
    let too_wide = |too_wide: TooWide| too_wide.failure(target);
    let evidence: Vec<_> = walk.evidence.iter().map(|&formula| call.term(formula)).collect();
    let mut observed = Vec::with_capacity(evidence.len());
    for &formula in &evidence {
        let formula = read(formula)?.map_err(|event| {
            Failure::new(format!("the evidence mentions {event}, which has no belief"))
                .with_hint("check its spelling: an event of a network has a prior or CP rows")
                .citing("Observed", [Argument::ANY, formula.into()])
        })?;
        observed.push(net.observe(&formula).map_err(too_wide)?);
    }
    let mut targets = Vec::new();
    if target.has_holes() {
        let events = variables.iter().flat_map(|&index| &network.variable(index).events);
        for event in events.map(|&(event, _)| call.term(event)) {
            let event = if target.is_negated() { !event } else { event };
            targets.extend(node_of(event).filter(|_| listing::matches(target, event)).map(|place| (event, place)));
        }
    } else {
        match read(target)? {
            Ok(formula) => targets.push((target, net.indicator(&formula).map_err(too_wide)?)),
            Err(event) => call.note(format!("{event} has no prior, no belief and no rows")),
        }
    }
    Ok(Question { net, targets, evidence, observed })
}

impl<'a> Question<'a> {
    fn answer(&self, call: &mut Call<'a>) -> Result<(), TooWide> {
        let mut wanted: Vec<usize> = self.targets.iter().map(|&(_, (node, _))| node).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let Some(marginals) = self.net.marginals(&self.observed.concat(), &wanted, Threads::All)? else {
            let conflict = smallest_conflict(&self.net, &self.observed);
            let formulas: Vec<_> = conflict.into_iter().map(|at| self.evidence[at].to_string()).collect();
            call.warn(format!("the evidence is impossible: {{{}}} has probability 0", formulas.join(",")));
            return Ok(());
        };
        for &(target, (node, literal)) in &self.targets {
            let shares = &marginals[wanted.partition_point(|&other| other < node)];
            let probability = Number::from(if literal.negated {
                (0..shares.len())
                    .filter(|&state| literal.holds_in(state))
                    .fold(Wide::ZERO, |sum, state| sum + shares[state])
            } else {
                shares[literal.state as usize]
            });
            rounding::note_if_lost(call, &probability, POSTERIOR_PLACES);
            call.answer([target.into(), Argument::from(rounding::for_answer(&probability, POSTERIOR_PLACES))]);
        }
        Ok(())
    }
}
