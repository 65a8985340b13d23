//! One question as inference takes it, and its probabilities.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Diagnostic, Number, Stop, Term};
use hashbrown::HashMap;

use super::ancestors::Walk;
use super::build_net::{Nodes, build};
use super::impossible_evidence::smallest_conflict;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::{Formula, Literal, is_connective};
use crate::plugins::bayes::inference::{Net, Observation, Refusal, Threads, Wide};
use crate::plugins::bayes::network::{Network, matching_events};
use crate::plugins::bayes::rounding::{self, POSTERIOR_PLACES};
use crate::plugins::bayes::ties::{Given, Ties};
use crate::plugins::interrupt::{Interrupt, poll};
use crate::plugins::pending::Pending;

/// What a call asks about.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub written: Term<'a>,
    /// With no sets in its events.
    pub formula: Term<'a>,
}

/// A formula whose probability is an answer.
pub struct Sought<'a> {
    /// That of its call, among those that share the question.
    pub position: usize,
    pub term: Term<'a>,
    observation: Observation,
}

/// Everything that inference needs, apart from the knowledge base.
pub struct Question<'a> {
    net: Net,
    pub variables: Vec<usize>,
    pub targets: Vec<Sought<'a>>,
    evidence: Vec<Term<'a>>,
    /// What each formula of the evidence observes.
    observed: Vec<Vec<Observation>>,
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

pub fn pose<'a>(
    call: &mut Call<'a>,
    network: &mut Network,
    ties: &mut Ties,
    walk: &Walk,
    asked: &[Target<'a>],
) -> Result<Question<'a>, Stop> {
    let variables = network.sorted(call, walk.variables())?;
    let (mut net, nodes) = build(call, network, &variables)?;
    check_ties(call, network, ties, &variables, &nodes, &walk.evidence)?;
    let target = asked[0].written;
    let too_wide = |refusal: Refusal| refusal.about(target);
    let evidence: Vec<_> = walk.evidence.iter().map(|&formula| call.term(formula)).collect();
    let mut observed = Vec::with_capacity(evidence.len());
    for &formula in &evidence {
        let formula = over_nodes(formula, network, &nodes)?.map_err(|event| unbelieved_evidence(event, formula))?;
        observed.push(net.observe(&formula).map_err(too_wide)?);
    }
    let mut targets = Vec::new();
    if target.has_holes() {
        targets = events_matching(target, call, network, &variables, &nodes);
    } else {
        for (position, target) in asked.iter().enumerate() {
            match over_nodes(target.formula, network, &nodes)? {
                Ok(formula) => {
                    let observation = net.indicator(&formula).map_err(too_wide)?;
                    targets.push(Sought { position, term: target.written, observation });
                }
                Err(event) => {
                    let message = format!("{event} has no prior, no belief and no rows");
                    call.report(Diagnostic::note(codes::NO_BELIEF, message));
                }
            }
        }
    }
    Ok(Question { net, variables, targets, evidence, observed })
}

/// What an event says of its node, if it has a probability.
fn node_of(event: Term<'_>, network: &Network, nodes: &Nodes) -> Option<Observation> {
    let (index, literal) = network.place(event.id())?;
    let (node, vague) = nodes.get(&index)?;
    if vague.contains(&literal.state) { None } else { Some((*node, literal)) }
}

/// A formula over the net's nodes, or else an event in it that has no probability.
fn over_nodes<'a>(formula: Term<'a>, network: &Network, nodes: &Nodes) -> Result<Result<Formula, Term<'a>>, Stop> {
    let mut unknown = None;
    let formula = Formula::read(formula, &mut |event| {
        let node = node_of(event, network, nodes);
        if node.is_none() {
            unknown = Some(event.unnegated());
        }
        Ok(node.unwrap_or((0, Literal::is(0))))
    })?;
    Ok(unknown.map_or(Ok(formula), Err))
}

fn unbelieved_evidence(event: Term<'_>, formula: Term<'_>) -> Failure {
    Failure::coded(codes::NO_BELIEF, format!("the evidence mentions {event}, which has no belief"))
        .with_hint("check its spelling: an event of a network has a prior or CP rows")
        .citing("Observed", [Argument::ANY, formula.into()])
}

/// The events of these variables that match a pattern and have a probability.
fn events_matching<'a>(
    pattern: Term<'a>,
    call: &Call<'a>,
    network: &Network,
    variables: &[usize],
    nodes: &Nodes,
) -> Vec<Sought<'a>> {
    let mut found = Vec::new();
    for &index in variables {
        for &(event, _) in &network.variable(index).events {
            let event = call.term(event);
            let term = if pattern.is_negated() { !event } else { event };
            if !is_connective(event)
                && let Some(observation) = node_of(term, network, nodes)
                && matching_events::matches(pattern, term)
            {
                found.push(Sought { position: 0, term, observation });
            }
        }
    }
    found
}

impl<'a> Question<'a> {
    /// A probability for each target, or none if the evidence is impossible.
    pub fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Number>, Refusal> {
        let mut wanted: Vec<usize> = self.targets.iter().map(|target| target.observation.0).collect();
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
        for target in &self.targets {
            let (node, literal) = target.observation;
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
    let mut sums = Vec::with_capacity(shares.len());
    let mut earlier = Wide::ZERO;
    for &share in shares {
        sums.push(earlier);
        earlier = earlier + share;
    }
    let mut later = Wide::ZERO;
    for (sum, &share) in sums.iter_mut().zip(shares).rev() {
        *sum = *sum + later;
        later = later + share;
    }
    sums
}
