//! `calculatedBel(x,p)`: the belief in an event, from its rows and the beliefs in its parents.

mod belief;
mod joint;
mod root_set;

use std::sync::{Mutex, PoisonError};

use belfrog::procedure::TermId;
use belfrog::{Account, Argument, Call, Number, Procedure, Signature, Stop, Term};
use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use smallvec::SmallVec;

use self::belief::Belief;
use self::joint::{Ancestry, Joints};
use self::root_set::Roots;
use super::distribution::{Distribution, Shares};
use super::formula::Literal;
use super::inference::Net;
use super::network::facts::rests_on_beliefs;
use super::network::family::Family;
use super::network::prior::{self, Stated};
use super::network::{Network, matching_events};
use super::rounding::{self, BELIEF_PLACES};
use super::statement_atoms::predicate_of;
use super::ties::{Given, Ties};
use super::{citations, reading_networks};
use crate::plugins::interrupt::{Interrupt, Interrupted};
use crate::plugins::pending::Pending;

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
        citations::of_prediction(call, account)
    }

    fn explain_false(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        citations::of_false_prediction(call, account)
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
            lane.into_iter().for_each(|(call, result)| *result = predictor.answer(call));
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

#[derive(Default)]
struct Predictor {
    network: Network,
    ties: Ties,
    beliefs: Vec<Belief>,
    /// For each variable, by number, which of the beliefs are about it.
    known: Vec<Known>,
    joints: Joints,
    /// For each variable, how far its waiting call had climbed.
    climbs: HashMap<usize, Climb>,
    /// For each variable of three or more states, the only one with neither rows nor a prior.
    remainders: HashMap<usize, Option<Literal>>,
    /// For each variable that is read only once, the ticket of the call that has checked it for ties.
    checkers: HashMap<usize, u64>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// The belief that a variable's rows give.
    calculated: Option<u32>,
    /// The belief that `Bel` gives, where that does not come from rows.
    stated: Option<u32>,
    /// Whether the variable is known to need no check for ties.
    is_safe: bool,
}

/// Variables that each need the next one's belief.
#[derive(Default)]
struct Climb {
    path: Vec<usize>,
    on_path: HashSet<usize>,
}

enum Progress {
    Believed(usize),
    /// No call has calculated this parent, and waiting for `Bel` will not bring one.
    Needs(usize),
}

impl Predictor {
    /// Most calls are about a root or an opposite, and end after reads of their own, without a look at the network.
    fn answer(&mut self, call: &mut Call<'_>) -> Result<(), Stop> {
        let event = call.argument(0);
        if event.has_holes() {
            for event in matching_events::calculable(call, event)? {
                call.refine([event.into(), Argument::ANY]);
            }
            return self.refine_to_roots(call, event);
        }
        let (event, any) = (event.id(), TermId::ANY);
        let single = call.all("CP", [event, any, any]);
        let double = call.all("JCP", [event, any, any, any]);
        let groups = call.alternatives(event)?;
        match single?.len() + double?.len() {
            1.. => self.answer_from_rows(call),
            0 if groups.iter().any(|group| group.parts().len() > 2) => self.answer_if_remainder(call),
            0 if self.ties.is_safe(call, call.argument(0))? => Ok(()),
            0 => match self.network.locate(call, call.argument(0)) {
                Err(Stop::Failed(_)) => Ok(()),
                place => self.check_ties(call, place?.0),
            },
        }
    }

    /// `Bel` lists a root without a call about it, so each one that needs a check gets a call here.
    fn refine_to_roots<'a>(&mut self, call: &mut Call<'a>, pattern: Term<'a>) -> Result<(), Stop> {
        let is_of_one_predicate = predicate_of(pattern).is_some();
        if is_of_one_predicate && self.ties.is_safe(call, pattern)?
            || call.definition("Bel", 2)?.conclusions().is_empty()
        {
            return Ok(());
        }
        let is_unfinished = rests_on_beliefs(call, "P", 2)?;
        for signed in [pattern, !pattern] {
            let arguments = [signed.into(), Argument::ANY];
            let priors = if is_unfinished { call.so_far("P", arguments)? } else { call.all("P", arguments)? };
            for prior in priors.iter() {
                if !self.ties.is_safe(call, prior[0])? {
                    call.refine([prior[0].into(), Argument::ANY]);
                }
            }
        }
        Ok(())
    }

    /// Refuses what is believed about a variable, but is no part of the network. It comes after all other reads.
    fn check_ties(&mut self, call: &mut Call<'_>, index: usize) -> Result<(), Stop> {
        self.known.resize(self.network.variable_count(), Known::default());
        if self.known[index].is_safe {
            return Ok(());
        }
        let variable = self.network.variable(index);
        if self.checkers.get(&index).is_some_and(|&checker| checker != call.ticket()) {
            call.rely_on_cache();
            return Ok(());
        }
        if self.ties.are_safe(call, variable)? {
            self.known[index].is_safe = true;
            return Ok(());
        }
        variable.reread(call, false)?;
        self.ties.check_formulas(call, variable)?;
        if !variable.rows.is_empty() || self.ties.is_in_network(call, variable)? {
            self.ties.check_events(call, variable, Given::default())?;
        }
        if variable.is_read_once() {
            self.checkers.insert(index, call.ticket());
        }
        Ok(())
    }

    fn answer_if_remainder(&mut self, call: &mut Call<'_>) -> Result<(), Stop> {
        let event = call.argument(0);
        let (index, literal) = match self.network.locate(call, event) {
            Err(Stop::Failed(_)) => return Ok(()),
            place => place?,
        };
        let remainder = self.remainder(call, index)?;
        let variable = self.network.variable(index);
        variable.reread(call, true)?;
        if remainder != Some(literal) {
            return self.check_ties(call, index);
        }
        if !variable.rows.is_empty() {
            return self.answer_from_rows(call);
        }
        let priors = self.network.priors(call, index)?.to_vec();
        let prior = prior::distribution(call, self.network.variable(index), &priors)?;
        call.answer([event.into(), Argument::from(prior.shares[literal.state as usize].clone())]);
        self.check_ties(call, index)
    }

    fn answer_from_rows(&mut self, call: &mut Call<'_>) -> Result<(), Stop> {
        let event = call.argument(0);
        let (index, literal) = self.network.locate(call, event)?;
        let number = self.calculate(call, index)?;
        let belief = &self.beliefs[number];
        belief.distribution.shares.iter().for_each(|share| rounding::note_if_lost(call, share, BELIEF_PLACES));
        let answer = &belief.answers[literal.state as usize];
        let answer = if literal.negated { &Number::ONE - answer } else { answer.clone() };
        call.answer([event.into(), Argument::from(answer)]);
        for parent in self.network.family(index).map(|family| family.parents.clone()).unwrap_or_default() {
            self.check_ties(call, parent)?;
        }
        self.check_ties(call, index)
    }

    /// Also checks a root's priors.
    fn remainder(&mut self, call: &mut Call<'_>, index: usize) -> Result<Option<Literal>, Stop> {
        if let Some(&remainder) = self.remainders.get(&index) {
            return Ok(remainder);
        }
        let priors = self.network.priors(call, index)?.to_vec();
        let variable = self.network.variable(index);
        if variable.rows.is_empty() {
            prior::distribution(call, variable, &priors)?;
        }
        let mut is_open = vec![true; variable.states()];
        let with_rows = variable.rows.iter().filter_map(|row| Some(self.network.place(row.event)?.1));
        with_rows.chain(priors.iter().map(|fact| fact.literal)).for_each(|known| is_open[known.state as usize] = false);
        let mut open = (0..is_open.len()).filter(|&state| is_open[state]);
        let remainder = open.next().filter(|_| open.next().is_none()).map(Literal::is);
        self.remainders.insert(index, remainder);
        Ok(remainder)
    }

    /// The belief in a variable with rows. As a rule each parent's own call has calculated it by the
    /// time its `Bel` arrives. Otherwise this climbs to the cause: a cycle, a missing prior, or a
    /// `Bel` from the user's own rules.
    fn calculate(&mut self, call: &mut Call<'_>, index: usize) -> Result<usize, Stop> {
        let mut climb = self.climbs.remove(&index).unwrap_or_default();
        loop {
            match self.advance(call, climb.path.last().copied().unwrap_or(index)) {
                Ok(Progress::Believed(number)) => {
                    let Some(done) = climb.path.pop() else { return Ok(number) };
                    climb.on_path.remove(&done);
                }
                Ok(Progress::Needs(parent)) if climb.on_path.insert(parent) => climb.path.push(parent),
                Ok(Progress::Needs(parent)) => {
                    let start = climb.path.iter().position(|&member| member == parent).unwrap_or(0);
                    return Err(self.network.cycle(call, &climb.path[start..]));
                }
                Err(stop) => {
                    if matches!(stop, Stop::Waiting) && !climb.path.is_empty() {
                        self.climbs.insert(index, climb);
                    }
                    return Err(stop);
                }
            }
        }
    }

    /// Reads the parents' beliefs even when the result is known, so that a second one is noticed.
    fn advance(&mut self, call: &mut Call<'_>, index: usize) -> Result<Progress, Stop> {
        let family = self.network.read_family(call, index)?;
        self.known.resize(self.network.variable_count(), Known::default());
        let (mut parents, mut needed) = (SmallVec::<[usize; 2]>::new(), None);
        let mut pending = Pending::default();
        for &parent in &family.parents {
            match pending.ready(self.believe(call, parent))? {
                Some(Progress::Believed(number)) => parents.push(number),
                Some(Progress::Needs(parent)) => needed = needed.or(Some(parent)),
                None => {}
            }
        }
        pending.finish()?;
        if let Some(parent) = needed {
            return Ok(Progress::Needs(parent));
        }
        // A change further up reaches this call through a parent's `Bel`.
        self.network.variable(index).reread(call, true)?;
        family.parents.iter().try_for_each(|&parent| self.network.variable(parent).reread(call, false))?;
        if let Some(number) = self.known[index].calculated {
            return Ok(Progress::Believed(number as usize));
        }
        let is_vague =
            |&&(slot, state): &&(usize, u32)| self.beliefs[parents[slot]].distribution.vague.contains(&state);
        if let Some(&(slot, state)) = family.table.mentioned.iter().find(is_vague) {
            return Err(self.network.unbelieved(call, index, family.parents[slot], state as usize));
        }
        let inferences = self.joints.inferences;
        let belief = self.predict(call, index, family, parents)?;
        if self.joints.inferences > inferences && inferences >= 16 && inferences.is_power_of_two() {
            self.look_ahead(call)?;
        }
        self.known[index].calculated = Some(self.beliefs.len() as u32);
        self.beliefs.push(belief);
        Ok(Progress::Believed(self.beliefs.len() - 1))
    }

    /// What `Bel` says about a parent: its calculated belief, with all its digits, where the two agree.
    fn believe(&mut self, call: &mut Call<'_>, index: usize) -> Result<Progress, Stop> {
        let variable = self.network.variable(index);
        let stated = prior::believed(call, variable, 0..variable.states())?;
        if !variable.rows.is_empty() {
            let Some(number) = self.known[index].calculated else { return Ok(Progress::Needs(index)) };
            let number = number as usize;
            let belief = &self.beliefs[number];
            // A state without rows may have a prior, which is believed with all of its digits.
            let agrees = |fact: &Stated| {
                let (state, value) = (fact.literal.state as usize, call.term(fact.value).as_number());
                value.is_some_and(|value| {
                    value == belief.answers[state]
                        || rounding::for_answer(&value, BELIEF_PLACES)
                            == rounding::for_answer(&belief.distribution.shares[state], BELIEF_PLACES)
                })
            };
            if stated.iter().all(agrees) {
                return Ok(Progress::Believed(number));
            }
        }
        let distribution = prior::distribution(call, variable, &stated)?;
        let known = self.known[index].stated.map(|number| number as usize);
        let number = known.filter(|&number| self.beliefs[number].distribution.vague == distribution.vague);
        Ok(Progress::Believed(number.unwrap_or_else(|| {
            let number = self.beliefs.len();
            self.beliefs.push(Belief::root(number, variable.names[0], distribution));
            self.known[index].stated = Some(number as u32);
            number
        })))
    }

    /// Refuses the deepest waiting variable now if it is too wide, and not after its ever wider ancestors.
    fn look_ahead(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let (mut net, mut nodes, mut deepest) = (Net::default(), HashMap::new(), None);
        for index in self.network.sorted(call, (0..self.known.len()).collect()).unwrap_or_default() {
            let known = self.known.get(index).copied().unwrap_or_default();
            if let Some(number) = known.stated {
                nodes.insert(index, net.add_root(&self.beliefs[number as usize].distribution.shares));
            } else if let Some(family) = self.network.family(index)
                && let Some(parents) =
                    family.parents.iter().map(|parent| nodes.get(parent).copied()).collect::<Option<Vec<_>>>()
                && let Ok(node) = family.table.add_to(&mut net, &parents)
            {
                nodes.insert(index, node);
                deepest = known.calculated.map_or(Some((index, node)), |_| deepest);
            }
        }
        let Some((index, node)) = deepest else { return Ok(()) };
        let name = self.network.name(call, index);
        net.check_width(node, &Interrupt::of(call)).map_err(|refusal| refusal.about(name))
    }

    fn predict(
        &mut self,
        call: &mut Call<'_>,
        index: usize,
        Family { table, .. }: Family,
        parents: SmallVec<[usize; 2]>,
    ) -> Result<Belief, Stop> {
        let (mut roots, mut are_independent, mut depth) = (None, true, 0);
        for parent in parents.iter().map(|&parent| &self.beliefs[parent]) {
            depth = depth.max(parent.depth + 1);
            roots = Some(roots.map_or_else(
                || parent.roots.clone(),
                |others| {
                    are_independent &= !parent.roots.overlaps(&others);
                    parent.roots.union(&others)
                },
            ));
        }
        let name = self.network.name(call, index);
        let shares = if are_independent {
            let shares = parents.iter().map(|&parent| &self.beliefs[parent].distribution.shares[..]);
            table.predict(&shares.collect::<SmallVec<[_; 4]>>())
        } else if call.should_stop() {
            return Err(Interrupted.into());
        } else {
            let shares = self.joints.predict(&mut Ancestry { beliefs: &self.beliefs, call }, &parents, &table);
            shares.map_err(|refusal| refusal.about(name))?.into_iter().map(Number::from).collect()
        };
        let shares: Shares = shares.iter().map(rounding::for_working).collect();
        Ok(Belief {
            name: name.id(),
            answers: rounding::beliefs(&shares, |state| table.has_rows[state]),
            distribution: Distribution { shares, vague: table.vague() },
            roots: roots.unwrap_or_else(|| Roots::only(self.beliefs.len())),
            parents,
            table: Some(table),
            depth,
        })
    }
}
