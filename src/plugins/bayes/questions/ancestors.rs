//! Gathering the variables that a query touches, over as many waves as that takes.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop, Term};
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::evidence::{Evidence, Reading};
use super::interventions::Interventions;
use super::query::{Query, Target};
use super::reach::Reach;
use super::row_evidence::Columns;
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
    pub readings: Vec<Reading>,
    pub interventions: Interventions,
    /// Each `rowOf(table,i)` that is given.
    pub rows: Vec<TermId>,
    /// The predicates whose columns those have left out.
    left_out: Vec<TermId>,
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
    /// The patterns that are asked about, and those whose derived instances are yet to be found, with their positions.
    patterns: Vec<TermId>,
    unlisted: Vec<(usize, TermId)>,
}

/// When an event's variable is a part of the question.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Counts {
    Always,
    /// If one of its events matches a pattern that is asked about.
    IfItMatches,
}

impl Walk {
    pub fn start<'a>(
        call: &mut Call<'a>,
        network: &mut Network,
        rules: &mut Rules,
        columns: &mut Columns,
        query: &Query<'a>,
    ) -> Result<Self, Stop> {
        let mut walk = Self::default();
        let mut pending = Pending::default();
        let evidence = pending.ready(Evidence::read(call, network, rules, columns, query))?;
        for (position, target) in query.targets.iter().enumerate().filter(|(_, target)| target.is_pattern()) {
            let candidates = pending.ready(candidates(call, network, rules, target.formula))?;
            walk.unlocated.extend(candidates.into_iter().flatten().map(|event| (event.id(), Counts::IfItMatches)));
            walk.patterns.push(target.formula.unnegated().id());
            walk.unlisted.push((position, target.formula.id()));
        }
        pending.finish()?;
        let Evidence { formulas, readings, actions, cases, rows } = evidence.ok_or(Stop::Waiting)?;
        if !actions.is_empty() {
            walk.interventions = Interventions::read(call, network, rules, actions, query.purpose)?;
            walk.reach.cut.clone_from(&walk.interventions.cut);
        }
        for formula in formulas.iter().copied().chain(readings.iter().map(|reading| call.term(reading.formula))) {
            walk.add_events(formula)?;
        }
        walk.unobserved = cases.iter().filter(|(_, observed)| observed.is_empty()).map(|(case, _)| case.id()).collect();
        walk.evidence = formulas.into_iter().map(Term::id).collect();
        walk.readings = readings;
        walk.rows = rows.iter().map(|(row, _)| row.id()).collect();
        if !rows.is_empty() {
            walk.left_out = query.targets.iter().flat_map(Target::predicates).map(Term::id).collect();
        }
        Ok(walk)
    }

    /// Whether its evidence is what each of a query's targets would have had alone.
    pub fn fits_each(&self, query: &Query<'_>) -> bool {
        if self.rows.is_empty() {
            return true;
        }
        let left_out: HashSet<TermId> = self.left_out.iter().copied().collect();
        query.targets.iter().all(|target| left_out == target.predicates().into_iter().map(Term::id).collect())
    }

    /// Adds a formula that is asked about. The events of a pattern are there from the start.
    pub fn include(&mut self, target: &Target<'_>) -> Result<(), Stop> {
        if target.is_pattern() { Ok(()) } else { self.add_events(target.formula) }
    }

    fn add_events(&mut self, formula: Term<'_>) -> Result<(), Stop> {
        self.unlocated.extend(events_in(formula)?.into_iter().map(|event| (event.id(), Counts::Always)));
        Ok(())
    }

    pub fn check_interventions(&self, call: &mut Call<'_>, network: &Network, rules: &mut Rules) -> Result<(), Stop> {
        self.interventions.check_facts(call, network, rules, &self.seen)?;
        self.interventions.check_events(call, network, rules, &self.seen)
    }

    /// The variables that interventions have set.
    pub fn set_variables(&self) -> Vec<usize> {
        self.interventions.states.keys().copied().collect()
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
            if !pending.is_waiting() {
                for (position, written) in std::mem::take(&mut self.unlisted) {
                    let pattern = call.term(written).as_unproven().unwrap_or(call.term(written));
                    if pending.ready(self.reach.list(call, network, rules, (position, pattern)))?.is_none() {
                        self.unlisted.push((position, written));
                    }
                }
            }
            pending.ready(self.reach.advance(call, network, rules))?;
            pending.finish()?;
            if self.reach.is_done() {
                return Ok(());
            }
        }
    }

    fn read_networks(&mut self, call: &mut Call<'_>, network: &mut Network, rules: &mut Rules) -> Result<(), Stop> {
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
            let matches = |&(event, _): &(TermId, _)| {
                self.patterns.iter().any(|&pattern| matching_events::matches(call.term(pattern), call.term(event)))
            };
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
            if self.interventions.states.contains_key(&index) {
                continue;
            }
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

/// An event of each variable that may match a pattern.
fn candidates<'a>(
    call: &mut Call<'a>,
    network: &mut Network,
    rules: &mut Rules,
    pattern: Term<'a>,
) -> Result<Vec<Term<'a>>, Stop> {
    if is_connective(pattern) {
        let message = format!("{pattern} holds a variable, but only single events can be listed");
        let hint = "bind the variable with another antecedent first";
        return Err(Failure::coded(codes::NOT_AN_EVENT, message).with_hint(hint).into());
    }
    if rules.event_sources(call)?.is_empty() {
        Ok(Vec::new())
    } else if pattern.is_hole() {
        network.facts.hold_all(call, pattern.unnegated())
    } else {
        matching_events::candidates(call, pattern)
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
            has_derived |= pending.ready(rules.derive(call, network, parent))? == Some(true);
        }
    }
    pending.finish()?;
    if has_derived { Ok(parents) } else { Err(failure.into()) }
}
