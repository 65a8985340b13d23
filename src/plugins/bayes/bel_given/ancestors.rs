//! Gathering the variables that a `BelGiven` question touches, over as many waves as that takes.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop, Term};
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::evidence::Evidence;
use super::reach::{Reach, is_derived};
use super::rules::Rules;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::{events_in, is_connective};
use crate::plugins::bayes::network::facts::Row;
use crate::plugins::bayes::network::{Network, matching_events};
use crate::plugins::interrupt::poll;
use crate::plugins::pending::Pending;

const FEW_EVENTS: usize = 16;

/// The progress up the network of a call, or of several with the same evidence. It is kept while they wait.
#[derive(Default)]
pub struct Walk {
    /// The formulas that are given, in the order of terms.
    pub evidence: Vec<TermId>,
    /// Each `c` whose `evidenceOf(c)` is empty.
    pub unobserved: Vec<TermId>,
    /// Events whose variables are unread.
    unlocated: Vec<(TermId, Counts)>,
    /// Variables whose priors or parents are unread.
    unread: Vec<usize>,
    seen: HashSet<usize>,
    has_begun: bool,
    pub reach: Reach,
    /// The variables whose rows make no table, since only the worlds can tell which cases of derived atoms occur.
    pub untabled: HashSet<usize>,
    /// Whether a pattern is asked about, whose derived instances are yet to be found.
    is_unlisted: bool,
}

/// When an event's variable is a part of the question.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Counts {
    Always,
    /// If one of its events matches the pattern that is asked about.
    IfItMatches,
}

impl Walk {
    pub fn start(call: &mut Call<'_>, network: &mut Network, rules: &mut Rules) -> Result<Self, Stop> {
        let target = call.argument(0);
        let mut pending = Pending::default();
        let evidence = pending.ready(Evidence::read(call))?;
        let mut unlocated = Vec::new();
        if target.has_holes() {
            if is_connective(target) {
                let failure = Failure::coded(
                    codes::NOT_AN_EVENT,
                    format!("{target} holds a variable, but only single events can be listed"),
                );
                return Err(failure.with_hint("bind the variable with another antecedent first").into());
            }
            let candidates = if rules.event_sources(call)?.is_empty() {
                Ok(Vec::new())
            } else if target.is_hole() {
                network.facts.hold_all(call, target.unnegated())
            } else {
                matching_events::candidates(call, target)
            };
            let candidates = pending.ready(candidates)?;
            unlocated.extend(candidates.into_iter().flatten().map(|event| (event.id(), Counts::IfItMatches)));
        }
        pending.finish()?;
        let Evidence { formulas, cases } = evidence.ok_or(Stop::Waiting)?;
        for &formula in &formulas {
            unlocated.extend(events_in(formula)?.into_iter().map(|event| (event.id(), Counts::Always)));
        }
        let unobserved = cases.iter().filter(|(_, observed)| observed.is_empty()).map(|(case, _)| case.id()).collect();
        let evidence = formulas.into_iter().map(Term::id).collect();
        Ok(Self { evidence, unobserved, unlocated, is_unlisted: target.has_holes(), ..Self::default() })
    }

    /// Adds a formula that is asked about. The events of a pattern are there from the start.
    pub fn include(&mut self, target: Term<'_>) -> Result<(), Stop> {
        if !target.has_holes() {
            self.unlocated.extend(events_in(target)?.into_iter().map(|event| (event.id(), Counts::Always)));
        }
        Ok(())
    }

    /// Has one more call wait for what the last advance asked for.
    pub fn wait(&self, call: &mut Call<'_>, network: &mut Network, rules: &mut Rules) -> Result<(), Stop> {
        if let Some(&(event, _)) = self.unlocated.last() {
            network.locate(call, call.term(event))?;
        } else if let Some(&index) = self.unread.last() {
            network.priors(call, index)?;
            parents_of(call, network, rules, index)?;
        }
        self.reach.wait(call, network, rules)
    }

    /// Goes as far up as it can, through networks and rules in turn.
    pub fn advance(&mut self, call: &mut Call<'_>, network: &mut Network, rules: &mut Rules) -> Result<(), Stop> {
        loop {
            let mut pending = Pending::default();
            self.unlocated.extend(self.reach.new_events.drain(..).map(|event| (event, Counts::Always)));
            if rules.event_sources(call)?.is_empty() {
                for (event, _) in self.unlocated.drain(..) {
                    self.reach.add_derived(call.term(event))?;
                }
            } else {
                pending.ready(self.read_networks(call, network, rules))?;
            }
            if self.is_unlisted && !pending.is_waiting() {
                let pattern = call.argument(0);
                let pattern = pattern.as_unproven().unwrap_or(pattern);
                self.is_unlisted = pending.ready(self.reach.list(call, network, rules, pattern))?.is_none();
            }
            pending.ready(self.reach.advance(call, network, rules))?;
            pending.finish()?;
            if self.reach.is_done() {
                return Ok(());
            }
        }
    }

    fn read_networks(&mut self, call: &mut Call<'_>, network: &mut Network, rules: &mut Rules) -> Result<(), Stop> {
        let pattern = call.argument(0).unnegated();
        let mut pending = Pending::default();
        // If the engine has yet to prepare for these reads, one of them tells it as well as all.
        if !self.has_begun
            && self.unlocated.len() > FEW_EVENTS
            && let Some(&(event, _)) = self.unlocated.last()
        {
            self.has_begun = true;
            network.locate(call, call.term(event))?;
        }
        for (step, (event, counts)) in std::mem::take(&mut self.unlocated).into_iter().enumerate() {
            poll(call, step)?;
            let Some((index, _)) = pending.ready(network.locate(call, call.term(event)))? else {
                self.unlocated.push((event, counts));
                continue;
            };
            let matches = |&(event, _): &(TermId, _)| matching_events::matches(pattern, call.term(event));
            if (counts == Counts::Always || network.variable(index).events.iter().any(matches))
                && self.seen.insert(index)
            {
                self.unread.push(index);
            }
        }
        let mut ready = std::mem::take(&mut self.unread);
        for step in 0.. {
            let Some(index) = ready.pop() else { break };
            poll(call, step)?;
            let mut is_read = pending.ready(network.priors(call, index))?.is_some();
            if !network.variable(index).rows.is_empty() {
                match pending.ready(parents_of(call, network, rules, index))? {
                    Some(parents) => ready.extend(parents.iter().filter(|&&parent| self.seen.insert(parent))),
                    None => is_read = false,
                }
            }
            if is_read { self.take_variable(call, network, rules, index)? } else { self.unread.push(index) }
        }
        pending.finish()
    }

    /// Looks at what rules have to do with a variable that has been read.
    fn take_variable(
        &mut self,
        call: &Call<'_>,
        network: &Network,
        rules: &mut Rules,
        index: usize,
    ) -> Result<(), Stop> {
        let variable = network.variable(index);
        if !network.has_probabilities(index) {
            self.reach.unjudged.push(index);
            return Ok(());
        }
        if !variable.rows.is_empty() && network.family(index).is_none() {
            self.untabled.insert(index);
        }
        for &(event, _) in &variable.events {
            if rules.may_be_drawn(call, call.term(event))? {
                self.reach.check_event(event);
            } else if rules.mentions(call, call.term(event))?.is_concluded {
                self.reach.suspect_event(event);
            }
        }
        Ok(())
    }

    pub fn variables(&self) -> Vec<usize> {
        self.seen.iter().copied().collect()
    }
}

/// The variables in the conditions of one that has rows. Its rows must make a table, unless rules derive a parent.
fn parents_of(
    call: &mut Call<'_>,
    network: &mut Network,
    rules: &mut Rules,
    index: usize,
) -> Result<SmallVec<[usize; 2]>, Stop> {
    let failure = match network.read_family(call, index) {
        Err(Stop::Failed(failure)) => failure,
        family => return Ok(family?.parents),
    };
    let mut parents = SmallVec::<[usize; 2]>::new();
    for condition in network.variable(index).rows.iter().flat_map(Row::conditions) {
        let Ok(events) = events_in(call.term(condition)) else { return Err(failure.into()) };
        parents.extend(events.into_iter().filter_map(|event| Some(network.place(event.id())?.0)));
    }
    parents.sort_unstable();
    parents.dedup();
    let mut pending = Pending::default();
    let mut has_derived = false;
    for &parent in &parents {
        if pending.ready(network.priors(call, parent))?.is_some() && !network.has_probabilities(parent) {
            has_derived |= pending.ready(is_derived(call, network, rules, parent))? == Some(true);
        }
    }
    pending.finish()?;
    if has_derived { Ok(parents) } else { Err(failure.into()) }
}
