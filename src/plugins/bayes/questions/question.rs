//! One question as inference takes it, and its probabilities.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Diagnostic, Number, Stop, Term};
use hashbrown::HashMap;

use super::ancestors::Walk;
use super::build_net::{Nodes, build};
use super::impossible_evidence;
use super::query::Query;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::{Formula, Literal, is_connective};
use crate::plugins::bayes::inference::{
    Found, Goal, Net, NetBuilder, Observation, Odds, Refusal, Search, Threads, Wide,
};
use crate::plugins::bayes::network::{Network, matching_events};
use crate::plugins::bayes::rounding::{self, POSTERIOR_PLACES};
use crate::plugins::bayes::statement_atoms::named_predicate;
use crate::plugins::bayes::ties::{Given, Ties};
use crate::plugins::interrupt::{Interrupt, poll};
use crate::plugins::pending::Pending;

/// A formula whose probability is an answer.
struct Sought<'a> {
    /// That of its target in the query.
    position: usize,
    term: Term<'a>,
    observation: Observation,
}

/// Everything that inference needs, apart from the knowledge base.
pub struct Question<'a> {
    net: Net,
    pub variables: Vec<usize>,
    /// Those that interventions have set.
    pub set_variables: Vec<usize>,
    subject: Option<Term<'a>>,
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
    query: &Query<'a>,
) -> Result<Question<'a>, Stop> {
    let variables = network.sorted(call, walk.variables())?;
    let (mut net, nodes) = build(call, network, &variables, &walk.interventions.states)?;
    let has_belief = |index: usize| nodes[&index].1.len() < network.variable(index).states();
    check_ties(call, network, ties, &variables, has_belief, &walk.evidence)?;
    let subject = query.subject();
    let too_wide = |refusal: Refusal| refusal.about(subject);
    let mut evidence: Vec<_> = walk.evidence.iter().map(|&formula| call.term(formula)).collect();
    let given = |formula: Term<'a>| -> Result<Formula, Stop> {
        Ok(over_nodes(formula, network, &nodes)?.map_err(|event| unbelieved_evidence(event, formula))?)
    };
    let mut observed = Vec::with_capacity(evidence.len());
    for &formula in &evidence {
        observed.push(net.observe(&given(formula)?).map_err(too_wide)?);
    }
    for reading in &walk.readings {
        let indicator = net.indicator(&given(call.term(reading.formula))?).map_err(too_wide)?;
        observed.push(vec![(net.add_reading(indicator, reading.odds), Literal::is(0))]);
        evidence.push(call.term(reading.written));
    }
    let mut targets = Vec::new();
    for (position, target) in query.targets.iter().enumerate() {
        if target.is_pattern() {
            let sought = |term| Some(Sought { position, term, observation: node_of(term, network, &nodes)? });
            targets.extend(events_matching(target.formula, call, network, &variables).into_iter().filter_map(sought));
            continue;
        }
        match over_nodes(target.formula, network, &nodes)? {
            Ok(formula) => {
                let observation = net.indicator(&formula).map_err(too_wide)?;
                targets.push(Sought { position, term: target.written, observation });
            }
            Err(event) => note_no_belief(call, event),
        }
    }
    Ok(Question { net, variables, set_variables: walk.set_variables(), subject, targets, evidence, observed })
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
    let hint = match named_predicate(event).map(|(name, _)| name) {
        Some("do") => "`do(F)` stands alone in the evidence or its set, as in `{do(a and ~b), c}`",
        Some("likelihood") => "`likelihood(F, a, b)` has two numbers, and stands alone in the evidence or its set",
        Some("rowOf") => "`rowOf(table, i)` stands alone in the evidence or its set",
        _ => "check its spelling: an event of a network has a prior or CP rows",
    };
    Failure::coded(codes::NO_BELIEF, format!("the evidence mentions {event}, which has no belief"))
        .with_hint(hint)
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
    pub fn sought(&self) -> impl Iterator<Item = (usize, Term<'a>)> {
        self.targets.iter().map(|target| (target.position, target.term))
    }

    /// An answer for each target, or none if the evidence is impossible.
    pub fn infer(&self, call: &mut Call<'a>) -> Result<Vec<Answer<'a>>, Stop> {
        let Some(found) = self.find(call, Goal::Odds, self.targets.iter())? else { return Ok(Vec::new()) };
        let answer = |(target, [share, _]): (&Sought<'a>, Odds)| Answer::new(call, target.position, target.term, share);
        Ok(self.targets.iter().zip(found.odds).map(answer).collect())
    }

    pub fn likeliest(&self, call: &mut Call<'a>, chosen: &[usize]) -> Result<Option<JointState>, Stop> {
        let found = self.find(call, Goal::Likeliest, chosen.iter().map(|&number| &self.targets[number]))?;
        Ok(found.map(JointState::from))
    }

    /// Warns, and finds nothing, if the evidence is impossible.
    fn find<'t>(
        &'t self,
        call: &mut Call<'a>,
        goal: Goal,
        targets: impl Iterator<Item = &'t Sought<'a>>,
    ) -> Result<Option<Found>, Stop> {
        let wanted: Vec<Observation> = targets.map(|target| target.observation).collect();
        let effort = (f64::INFINITY, Search::Thorough);
        let found = self.net.infer(goal, effort, &self.observed.concat(), &wanted, &Interrupt::of(call));
        let found = found.map_err(|refusal| refusal.with_hint(self.subject, goal.narrowing()))?;
        if found.is_none() {
            impossible_evidence::report(call, &self.evidence, self.net.cells(), |formulas, interrupt| {
                let observations: Vec<_> =
                    formulas.iter().flat_map(|&formula| &self.observed[formula]).copied().collect();
                matches!(self.net.marginals(&observations, &[], Threads::All, interrupt), Ok(None))
            })?;
        }
        Ok(found)
    }
}

/// The probability of a formula, for the target at this position in the query.
pub struct Answer<'a> {
    pub position: usize,
    pub term: Term<'a>,
    pub probability: Number,
}

impl<'a> Answer<'a> {
    pub fn new(call: &mut Call<'a>, position: usize, term: Term<'a>, share: Wide) -> Self {
        Self { position, term, probability: probability_of(call, share) }
    }
}

/// A probability with the digits of an answer.
pub fn probability_of(call: &mut Call<'_>, share: Wide) -> Number {
    let probability = Number::from(share);
    rounding::note_if_lost(call, &probability, POSTERIOR_PLACES);
    rounding::for_answer(&probability, POSTERIOR_PLACES)
}

/// A truth for each of some formulas, and the probability of them all.
pub struct JointState {
    pub truths: Vec<bool>,
    pub probability: Wide,
}

impl From<Found> for JointState {
    fn from(found: Found) -> Self {
        Self { truths: found.odds.iter().map(|odds| odds[0] != Wide::ZERO).collect(), probability: found.weight }
    }
}
