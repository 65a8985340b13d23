//! The ancestors that one call calculates straight from their facts.
//!
//! Asking for a parent's `Bel` costs demands, rules and calls for each of its states and their opposites. Where the
//! library alone defines `Bel`, a call reads its nearest ancestors itself, and asks only for the beliefs beyond them.
//! It makes every read behind those ancestors, so a change to one of them finds the call.

use belfrog::{Call, Stop};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::from_parents::Calculator;
use crate::plugins::bayes::network::variable::Reread;
use crate::plugins::bayes::network::{Network, prior};
use crate::plugins::bayes::rounding::{self, BELIEF_PLACES};
use crate::plugins::bayes::ties::Ties;
use crate::plugins::pending::Pending;

/// How many ancestors a call may take.
const BUDGET: u32 = 64;
/// One that another call has read counts as this many, since the two might have shared its `Bel`.
const BORROWED_COST: u32 = 4;
const PAGE: usize = 64;

/// The reaches of the calls that wait.
#[derive(Default)]
pub struct Reaches {
    /// By ticket. Calls come in the order of their tickets, so a page stays in the cache.
    pages: HashMap<u64, Box<[Option<Box<Reach>>; PAGE]>>,
    /// For each variable, by number, whether a call is about it.
    has_call: Vec<bool>,
    /// From the first fault on, no call takes ancestors, so that the call which is blamed is the one about the fault.
    has_met_fault: bool,
}

struct Reach {
    /// The call's own variable, and then the ancestors in the order in which they were met.
    members: SmallVec<[Member; 4]>,
    /// The parents of members whose beliefs are asked for. One may be listed twice.
    frontier: SmallVec<[u32; 2]>,
    budget: u32,
    /// The members before this one are done.
    first_open: usize,
}

#[derive(Clone, Copy)]
struct Member {
    variable: u32,
    /// Whether its facts have been read, and its parents met.
    is_done: bool,
}

/// What a lane knows of the network.
pub struct Knowledge<'k> {
    pub network: &'k mut Network,
    pub ties: &'k mut Ties,
    pub calculator: &'k mut Calculator,
}

impl Reaches {
    pub fn is_waiting(&mut self, call: &Call<'_>) -> bool {
        self.of(call).is_some()
    }

    fn of(&mut self, call: &Call<'_>) -> &mut Option<Box<Reach>> {
        let page = self.pages.entry(call.ticket() / PAGE as u64).or_insert_with(|| Box::new([const { None }; PAGE]));
        &mut page[call.ticket() as usize % PAGE]
    }

    /// Like [`Calculator::calculate`].
    pub fn calculate(&mut self, call: &mut Call<'_>, known: &mut Knowledge<'_>, index: usize) -> Result<usize, Stop> {
        if !known.calculator.takes_facts(call)? {
            return known.calculator.calculate(call, known.network, index);
        }
        self.has_call.resize(known.network.variable_count(), false);
        self.has_call[index] = true;
        let budget = if self.has_met_fault { 0 } else { BUDGET };
        let mut reach = self.of(call).take().unwrap_or_else(|| {
            let members = smallvec![Member { variable: index as u32, is_done: false }];
            Box::new(Reach { members, frontier: SmallVec::new(), budget, first_open: 0 })
        });
        let result = reach.grow(call, known, &self.has_call).and_then(|()| reach.calculate(call, known, index));
        match result {
            Err(Stop::Waiting) => *self.of(call) = Some(reach),
            Err(_) if reach.members.len() > 1 => {
                self.has_met_fault = true;
                return self.calculate(call, known, index);
            }
            _ => {}
        }
        result
    }
}

impl Reach {
    fn grow(&mut self, call: &mut Call<'_>, known: &mut Knowledge<'_>, has_call: &[bool]) -> Result<(), Stop> {
        let mut pending = Pending::default();
        let mut next = self.first_open;
        while let Some(&Member { variable, is_done }) = self.members.get(next) {
            if !is_done {
                let read =
                    if next == 0 { read_own(call, known, variable) } else { read_ancestor(call, known, variable) };
                let is_taken = pending.ready(read)?;
                match is_taken {
                    Some(true) => self.meet_parents(call, known.network, has_call, variable),
                    Some(false) => self.frontier.push(variable),
                    None => {}
                }
                self.members[next].is_done = is_taken.is_some();
            }
            next += 1;
            if !pending.is_waiting() {
                self.first_open = next;
            }
        }
        pending.finish()
    }

    fn meet_parents(&mut self, call: &Call<'_>, network: &Network, has_call: &[bool], child: u32) {
        let Some(family) = network.family(child as usize) else { return };
        for &parent in &family.parents {
            if self.members.iter().rev().any(|member| member.variable as usize == parent) {
                continue;
            }
            let cost = if network.variable(parent).is_read_by(call) { 1 } else { BORROWED_COST };
            if cost > self.budget || has_call.get(parent) == Some(&true) {
                self.frontier.push(parent as u32);
            } else {
                self.budget -= cost;
                self.members.push(Member { variable: parent as u32, is_done: false });
            }
        }
    }

    fn calculate(&self, call: &mut Call<'_>, known: &mut Knowledge<'_>, index: usize) -> Result<usize, Stop> {
        // A change further up, or a fault there, reaches this call through these beliefs.
        let mut pending = Pending::default();
        for &parent in &self.frontier {
            let variable = known.network.variable(parent as usize);
            pending.ready(prior::believed(call, variable, 0..variable.states()))?;
        }
        pending.finish()?;
        for &parent in &self.frontier {
            known.network.variable(parent as usize).reread(call, Reread::RowsAndAlternatives)?;
        }
        let number = known.calculator.calculate(call, known.network, index)?;
        for member in &self.members[1..] {
            let shares =
                known.calculator.calculated(member.variable as usize).map(|belief| &belief.distribution.shares);
            for share in shares.into_iter().flatten() {
                rounding::note_if_lost(call, share, BELIEF_PLACES);
            }
        }
        Ok(number)
    }
}

/// Reads the facts about the variable that the call is about.
fn read_own(call: &mut Call<'_>, known: &mut Knowledge<'_>, variable: u32) -> Result<bool, Stop> {
    known.network.read_family(call, variable as usize)?;
    known.network.variable(variable as usize).reread(call, Reread::WithPriors)?;
    Ok(true)
}

/// Reads the facts about an ancestor, and returns whether they are all that its own calls would look at.
fn read_ancestor(call: &mut Call<'_>, known: &mut Knowledge<'_>, variable: u32) -> Result<bool, Stop> {
    let index = variable as usize;
    let Knowledge { network, ties, calculator } = known;
    if !ties.are_safe(call, network.variable(index))? {
        return Ok(false);
    }
    if !network.variable(index).rows.is_empty() && !network.variable(index).is_read_once() {
        network.read_family(call, index)?;
    }
    if !calculator.read_priors(call, network, index)? {
        return Ok(false);
    }
    network.variable(index).reread(call, Reread::RowsAndAlternatives)?;
    Ok(true)
}
