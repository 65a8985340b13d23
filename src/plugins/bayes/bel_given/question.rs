//! One question as inference takes it, and its probabilities.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Diagnostic, Number, Stop, Term};
use hashbrown::HashMap;

use super::ancestors::Walk;
use super::build_net::{Nodes, build};
use super::impossible_evidence;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::{Formula, Literal, is_connective};
use crate::plugins::bayes::inference::{Net, Observation, Refusal, Search, Threads, Wide};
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
struct Sought<'a> {
    /// That of its call, among those that share the question.
    position: usize,
    term: Term<'a>,
    observation: Observation,
}

/// Everything that inference needs, apart from the knowledge base.
pub struct Question<'a> {
    net: Net,
    pub variables: Vec<usize>,
    targets: Vec<Sought<'a>>,
    evidence: Vec<Term<'a>>,
    /// What each formula of the evidence observes.
    observed: Vec<Vec<Observation>>,
}

/// Refuses what is believed about the question's variables, unless the network or the evidence says it.
pub fn check_ties(
    call: &mut Call<'_>,
    network: &Network,
    ties: &mut Ties,
    variables: &[usize],
    has_belief: impl Fn(usize) -> bool,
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
        if has_belief(*index) {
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
    let has_belief = |index: usize| nodes[&index].1.len() < network.variable(index).states();
    check_ties(call, network, ties, &variables, has_belief, &walk.evidence)?;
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
        let sought = |term| Some(Sought { position: 0, term, observation: node_of(term, network, &nodes)? });
        targets = events_matching(target, call, network, &variables).into_iter().filter_map(sought).collect();
    } else {
        for (position, target) in asked.iter().enumerate() {
            match over_nodes(target.formula, network, &nodes)? {
                Ok(formula) => {
                    let observation = net.indicator(&formula).map_err(too_wide)?;
                    targets.push(Sought { position, term: target.written, observation });
                }
                Err(event) => note_no_belief(call, event),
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

pub fn note_no_belief(call: &mut Call<'_>, event: Term<'_>) {
    call.report(Diagnostic::note(codes::NO_BELIEF, format!("{event} has no prior, no belief and no rows")));
}

pub fn unbelieved_evidence(event: Term<'_>, formula: Term<'_>) -> Failure {
    Failure::coded(codes::NO_BELIEF, format!("the evidence mentions {event}, which has no belief"))
        .with_hint("check its spelling: an event of a network has a prior or CP rows")
        .citing("Observed", [Argument::ANY, formula.into()])
}

/// The events of these variables that match a pattern.
pub fn events_matching<'a>(
    pattern: Term<'a>,
    call: &Call<'a>,
    network: &Network,
    variables: &[usize],
) -> Vec<Term<'a>> {
    let events =
        variables.iter().flat_map(|&index| &network.variable(index).events).map(|&(event, _)| call.term(event));
    let signed =
        events.filter(|&event| !is_connective(event)).map(|event| if pattern.is_negated() { !event } else { event });
    signed.filter(|&event| matching_events::matches(pattern, event)).collect()
}

impl<'a> Question<'a> {
    /// An answer for each target, or none if the evidence is impossible.
    pub fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Answer<'a>>, Refusal> {
        let wanted: Vec<Observation> = self.targets.iter().map(|target| target.observation).collect();
        let odds = self.net.odds_within(
            (f64::INFINITY, Search::Thorough),
            &self.observed.concat(),
            &wanted,
            Threads::All,
            &Interrupt::of(call),
        )?;
        let Some(odds) = odds else {
            impossible_evidence::report(call, &self.evidence, self.net.cells(), |formulas, interrupt| {
                let observations: Vec<_> =
                    formulas.iter().flat_map(|&formula| &self.observed[formula]).copied().collect();
                matches!(self.net.marginals(&observations, &[], Threads::All, interrupt), Ok(None))
            })?;
            return Ok(Vec::new());
        };
        let answer =
            |(target, [share, _]): (&Sought<'a>, [Wide; 2])| Answer::new(call, target.position, target.term, share);
        Ok(self.targets.iter().zip(odds).map(answer).collect())
    }
}

/// The probability of a formula, for the call at this position among those that share the question.
pub struct Answer<'a> {
    pub position: usize,
    pub term: Term<'a>,
    pub probability: Number,
}

impl<'a> Answer<'a> {
    pub fn new(call: &mut Call<'a>, position: usize, term: Term<'a>, share: Wide) -> Self {
        let probability = Number::from(share);
        rounding::note_if_lost(call, &probability, POSTERIOR_PLACES);
        Self { position, term, probability: rounding::for_answer(&probability, POSTERIOR_PLACES) }
    }
}
