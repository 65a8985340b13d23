//! The belief in a variable with rows, from its table and the beliefs in its parents.

use belfrog::{Call, Number, Stop};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::belief::{Belief, answers};
use super::joint::{Ancestry, Joints};
use super::root_set::RootSet;
use crate::plugins::bayes::distribution::{Distribution, Shares};
use crate::plugins::bayes::inference::{Net, NetBuilder, Refusal};
use crate::plugins::bayes::library;
use crate::plugins::bayes::network::Network;
use crate::plugins::bayes::network::family::Family;
use crate::plugins::bayes::network::prior::{self, Stated};
use crate::plugins::bayes::network::variable::{Reread, Variable};
use crate::plugins::bayes::rounding::{self, BELIEF_PLACES};
use crate::plugins::interrupt::{Interrupt, Interrupted};
use crate::plugins::pending::Pending;

/// After this many general inferences, and at each doubling, the width of what is still to come is checked.
const INFERENCES_BEFORE_LOOKING_AHEAD: usize = 16;

/// The beliefs that have been calculated or read so far.
#[derive(Default)]
pub struct Calculator {
    pub beliefs: Vec<Belief>,
    /// For each variable, by number, which of the beliefs are about it.
    known: Vec<Known>,
    joints: Joints,
    /// For each variable, how far its waiting call had climbed.
    climbs: HashMap<usize, Climb>,
    takes_facts: Option<bool>,
    /// Whether the last look ahead has failed. A call that is tried again must then fail too.
    is_too_wide: bool,
    /// The net that was last found too wide, and the cells that it needs. Each waiting call would plan it again.
    refused: Option<(Net, usize, f64)>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// The belief that a variable's rows give.
    calculated: Option<u32>,
    /// The belief that `Bel` gives, where that does not come from rows.
    stated: Option<u32>,
    /// Whether its `Bel` is sure to be just what its rows or its priors give, once its priors have been read.
    is_regular: Option<bool>,
}

/// Variables that each need the next one's belief.
type Climb = SmallVec<[usize; 4]>;

/// What a look at one variable has found.
enum Outlook {
    /// The number of its belief.
    Believed(usize),
    /// No call has calculated this parent, and waiting for `Bel` will not bring one.
    Needs(usize),
}

impl Calculator {
    /// Whether beliefs are taken from facts where they can be, and not from `Bel`. The caller must then see to it
    /// that a change to them finds the call.
    pub fn takes_facts(&mut self, call: &Call<'_>) -> Result<bool, Stop> {
        if self.takes_facts.is_none() {
            self.takes_facts = Some(library::alone_defines_beliefs(call)?);
        }
        Ok(self.takes_facts == Some(true))
    }

    /// The belief that a variable's rows give, if it is known.
    pub fn calculated(&self, index: usize) -> Option<&Belief> {
        Some(&self.beliefs[self.known.get(index)?.calculated? as usize])
    }

    /// The belief in a variable with rows. It climbs to the ancestors that no call has calculated, and so to any
    /// cause of that: a cycle, a missing prior, or a `Bel` from the user's own rules.
    pub fn calculate(&mut self, call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<usize, Stop> {
        let mut climb = self.climbs.remove(&index).unwrap_or_default();
        loop {
            match self.advance(call, network, climb.last().copied().unwrap_or(index)) {
                Ok(Outlook::Believed(number)) => {
                    if climb.pop().is_none() {
                        return Ok(number);
                    }
                }
                Ok(Outlook::Needs(parent)) => {
                    // On a cycle the climb repeats itself, and so meets the variable at some power of two again.
                    let start = (climb.len() + 1).next_power_of_two() / 2;
                    if start > 0 && climb[start - 1] == parent {
                        return Err(network.cycle(call, &climb[start - 1..]));
                    }
                    climb.push(parent);
                }
                Err(stop) => {
                    if matches!(stop, Stop::Waiting) && !climb.is_empty() {
                        self.climbs.insert(index, climb);
                    }
                    return Err(stop);
                }
            }
        }
    }

    /// Reads a variable's priors, and returns whether it is regular. A regular root gets its belief.
    pub fn read_priors(&mut self, call: &mut Call<'_>, network: &Network, index: usize) -> Result<bool, Stop> {
        self.known.resize(network.variable_count(), Known::default());
        let variable = network.variable(index);
        if variable.is_read_once() {
            return Ok(false);
        }
        let stated = prior::stated(call, &network.facts, variable, |_| {})?;
        if let Some(is_regular) = self.known[index].is_regular {
            return Ok(is_regular);
        }
        let mut is_regular = stated.is_empty();
        if variable.rows.is_empty() {
            let distribution = prior::distribution(call, variable, &stated)?;
            // The rules give each of two states what the other leaves, so priors that miss 1 by a little clash.
            let is_kept = |fact: &Stated| {
                call.term(fact.value).as_number().as_ref() == Some(&distribution.shares[fact.literal.state as usize])
            };
            is_regular = variable.states() > 2 || stated.iter().all(is_kept);
            if is_regular {
                self.add_root(index, variable, distribution);
            }
        }
        self.known[index].is_regular = Some(is_regular);
        Ok(is_regular)
    }

    fn add_root(&mut self, index: usize, variable: &Variable, distribution: Distribution) -> usize {
        let number = self.beliefs.len();
        self.beliefs.push(Belief::root(number, variable.names[0], distribution));
        self.known[index].stated = Some(number as u32);
        number
    }

    /// Whether a variable's belief is taken from its facts. `Bel` words any fault in them.
    fn is_taken(&mut self, call: &mut Call<'_>, network: &Network, index: usize) -> Result<bool, Stop> {
        if let Some(is_regular) = self.known[index].is_regular {
            return Ok(is_regular);
        }
        if !self.takes_facts(call)? {
            return Ok(false);
        }
        match self.read_priors(call, network, index) {
            Err(Stop::Failed(_)) => Ok(false),
            is_regular => is_regular,
        }
    }

    /// Reads the parents' beliefs even when the result is known, so that a second one is noticed.
    fn advance(&mut self, call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<Outlook, Stop> {
        let family = network.read_family(call, index)?;
        self.known.resize(network.variable_count(), Known::default());
        let mut parents = SmallVec::<[usize; 2]>::new();
        let mut needed = None;
        let mut pending = Pending::default();
        for &parent in &family.parents {
            match pending.ready(self.believe(call, network, parent))? {
                Some(Outlook::Believed(number)) => parents.push(number),
                Some(Outlook::Needs(parent)) => needed = needed.or(Some(parent)),
                None => {}
            }
        }
        pending.finish()?;
        if let Some(parent) = needed {
            return Ok(Outlook::Needs(parent));
        }
        if !self.takes_facts(call)? {
            // A change further up reaches this call through a parent's `Bel`.
            network.variable(index).reread(call, Reread::WithPriors)?;
            for &parent in &family.parents {
                network.variable(parent).reread(call, Reread::RowsAndAlternatives)?;
            }
        }
        if let Some(number) = self.known[index].calculated {
            return Ok(Outlook::Believed(number as usize));
        }
        let is_vague =
            |&&(slot, state): &&(usize, u32)| self.beliefs[parents[slot]].distribution.vague.contains(&state);
        if let Some(&(slot, state)) = family.table.mentioned.iter().find(is_vague) {
            return Err(network.unbelieved(call, index, family.parents[slot], state as usize));
        }
        let inferences = self.joints.inferences;
        let belief = self.predict(call, network, index, family, parents)?;
        let is_due = self.joints.inferences > inferences
            && inferences >= INFERENCES_BEFORE_LOOKING_AHEAD
            && inferences.is_power_of_two();
        if is_due || self.is_too_wide {
            let outlook = self.look_ahead(call, network);
            self.is_too_wide = outlook.is_err();
            outlook?;
        }
        self.known[index].calculated = Some(self.beliefs.len() as u32);
        self.beliefs.push(belief);
        Ok(Outlook::Believed(self.beliefs.len() - 1))
    }

    /// What `Bel` says about a parent: its calculated belief, with all its digits, where the two agree.
    fn believe(&mut self, call: &mut Call<'_>, network: &Network, index: usize) -> Result<Outlook, Stop> {
        if self.is_taken(call, network, index)? {
            let Known { calculated, stated, .. } = self.known[index];
            return Ok(calculated
                .or(stated)
                .map_or(Outlook::Needs(index), |number| Outlook::Believed(number as usize)));
        }
        let variable = network.variable(index);
        let stated = prior::believed(call, variable, 0..variable.states())?;
        if !variable.rows.is_empty() {
            let Some(number) = self.known[index].calculated else { return Ok(Outlook::Needs(index)) };
            let number = number as usize;
            let belief = &self.beliefs[number];
            // A state without rows may have a prior, which is believed with all of its digits.
            let agrees = |fact: &Stated| {
                let state = fact.literal.state as usize;
                let value = call.term(fact.value).as_number();
                value.is_some_and(|value| {
                    value == belief.answers[state]
                        || rounding::for_answer(&value, BELIEF_PLACES)
                            == rounding::for_answer(&belief.distribution.shares[state], BELIEF_PLACES)
                })
            };
            if stated.iter().all(agrees) {
                return Ok(Outlook::Believed(number));
            }
        }
        let distribution = prior::distribution(call, variable, &stated)?;
        let known = self.known[index].stated.map(|number| number as usize);
        if let Some(number) = known
            && self.beliefs[number].distribution.vague == distribution.vague
        {
            return Ok(Outlook::Believed(number));
        }
        Ok(Outlook::Believed(self.add_root(index, variable, distribution)))
    }

    /// Refuses the deepest waiting variable now if it is too wide, and not after its ever wider ancestors.
    fn look_ahead(&mut self, call: &mut Call<'_>, network: &Network) -> Result<(), Stop> {
        let mut net = Net::default();
        let mut nodes = HashMap::new();
        let mut deepest = None;
        for index in network.sorted(call, (0..self.known.len()).collect()).unwrap_or_default() {
            let known = self.known.get(index).copied().unwrap_or_default();
            if let Some(number) = known.stated {
                nodes.insert(index, net.add_root(&self.beliefs[number as usize].distribution.shares));
            } else if let Some(family) = network.family(index)
                && let Some(parents) =
                    family.parents.iter().map(|parent| nodes.get(parent).copied()).collect::<Option<Vec<_>>>()
                && let Ok(node) = family.table.add_to(&mut net, &parents)
            {
                nodes.insert(index, node);
                if known.calculated.is_none() {
                    deepest = Some((index, node));
                }
            }
        }
        let Some((index, node)) = deepest else { return Ok(()) };
        let name = network.name(call, index);
        let width = match &self.refused {
            Some((old, deepest, cells)) if *deepest == node && old.has_shape_of(&net) => Err(Refusal::TooWide(*cells)),
            _ => net.check_width(node, &Interrupt::of(call)),
        };
        if let Err(Refusal::TooWide(cells)) = width {
            self.refused = Some((net, node, cells));
        }
        width.map_err(|refusal| refusal.about(name))
    }

    fn predict(
        &mut self,
        call: &mut Call<'_>,
        network: &Network,
        index: usize,
        Family { table, .. }: Family,
        parents: SmallVec<[usize; 2]>,
    ) -> Result<Belief, Stop> {
        let mut roots: Option<RootSet> = None;
        let mut are_independent = true;
        let mut depth = 0;
        for &parent in &parents {
            let parent = &self.beliefs[parent];
            depth = depth.max(parent.depth + 1);
            roots = Some(match roots {
                None => parent.roots.clone(),
                Some(others) => {
                    are_independent &= !parent.roots.overlaps(&others);
                    parent.roots.union(&others)
                }
            });
        }
        let name = network.name(call, index);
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
            answers: answers(&shares, |state| table.has_rows[state]),
            distribution: Distribution { shares, vague: table.vague() },
            roots: roots.unwrap_or_else(|| RootSet::only(self.beliefs.len())),
            parents,
            table: Some(table),
            depth,
        })
    }
}
