//! What can be asked of a net besides marginals: the weight of the evidence, the likeliest state, and a copy to sample.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::buckets::{Conditional, Elimination, Task};
use super::junction_tree::Tree;
use super::prune_states::{self, Factor};
use super::refusal::FEWER;
use super::tree_choice::ancestors;
use super::{Net, NetBuilder, Observation, Refusal, Search, Threads, Wide};
use crate::plugins::bayes::formula::Literal;
use crate::plugins::interrupt::Interrupt;

/// The probabilities that something is true and that it is false. Taking one from 1 would lose a small other.
pub type Odds = [Wide; 2];

/// The most cells that inference may visit, and how hard it looks for a way to keep to that.
pub type Effort = (f64, Search);

/// What is to be found about some wanted things, given the evidence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The odds of each. The weight means nothing.
    Odds,
    /// Those, and the probability of the evidence as the weight.
    Weight,
    /// Their likeliest joint state, as odds of 1 to 0, and its probability given the evidence as the weight.
    Likeliest,
}

impl Goal {
    /// What to do about a model that is too wide for this.
    pub fn narrowing(self) -> &'static str {
        match self {
            Self::Odds | Self::Weight => FEWER,
            Self::Likeliest => {
                "summing some events out ties the others together, so ask about only a few, or about all"
            }
        }
    }
}

pub struct Found {
    pub odds: Vec<Odds>,
    pub weight: Wide,
}

pub fn certain(truth: bool) -> Odds {
    if truth { [Wide::ONE, Wide::ZERO] } else { [Wide::ZERO, Wide::ONE] }
}

/// The part of a net that some evidence and some other nodes rest on, with its possible states.
struct Relevant {
    factors: Vec<Factor>,
    members: Vec<usize>,
    /// The evidence and its ancestors.
    evidential: Vec<usize>,
}

impl Relevant {
    /// There is none if the evidence is plainly impossible.
    fn of(net: &Net, observed: &[Observation], others: impl Iterator<Item = usize>) -> Option<Self> {
        let parents = |node: usize| &net.nodes[node].parents[..];
        let mut is_marked = vec![false; net.nodes.len()];
        let mut evidential = ancestors(observed.iter().map(|&(node, _)| node), &mut is_marked, parents);
        let mut members = ancestors(others, &mut is_marked, parents);
        members.extend(&evidential);
        members.sort_unstable();
        evidential.sort_unstable();
        Some(Self { factors: prune_states::restrict(&net.nodes, &members, observed)?, members, evidential })
    }

    fn eliminate(
        &self,
        members: &[usize],
        task: Task<'_>,
        (most_work, search): Effort,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Elimination>, Refusal> {
        let is_last = |node: usize| matches!(task, Task::Likeliest(is_marked) if is_marked[node]);
        let tree = Tree::plan_with_last(&self.factors, members, is_last, search, interrupt)?;
        if tree.order.work > most_work {
            return Err(Refusal::Costly(tree.order.work));
        }
        let Some(mut elimination) = tree.eliminate(task, interrupt)? else { return Ok(None) };
        for factor in members.iter().map(|&member| &self.factors[member]).filter(|factor| factor.scope.is_empty()) {
            elimination.weight = elimination.weight * factor.cells[0];
        }
        Ok(Some(elimination))
    }

    fn weight_of_evidence(&self, effort: Effort, interrupt: &Interrupt<'_>) -> Result<Option<Wide>, Refusal> {
        Ok(self.eliminate(&self.evidential, Task::Weight, effort, interrupt)?.map(|elimination| elimination.weight))
    }

    /// Marks each node whose state follows from those of marked parents. Its sum is its maximum, and to take the sum
    /// first would tie all of its marked ancestors together.
    fn mark_determined(&self, is_marked: &mut [bool]) {
        for &node in &self.members {
            let Factor { states, scope, cells } = &self.factors[node];
            let is_certain = |row: &[Wide]| row.iter().filter(|&&cell| cell != Wide::ZERO).count() <= 1;
            is_marked[node] = is_marked[node]
                || scope.iter().all(|&other| other == node || is_marked[other])
                    && cells.chunks(states.len()).all(is_certain);
        }
    }
}

impl Net {
    /// There is no result if the observations are impossible.
    pub fn infer(
        &self,
        goal: Goal,
        effort: Effort,
        observed: &[Observation],
        wanted: &[Observation],
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Found>, Refusal> {
        if goal == Goal::Likeliest {
            return self.likeliest(effort, observed, wanted, interrupt);
        }
        let Some(odds) = self.odds_within(effort, observed, wanted, Threads::All, interrupt)? else { return Ok(None) };
        if goal == Goal::Odds {
            return Ok(Some(Found { odds, weight: Wide::ONE }));
        }
        let Some(relevant) = Relevant::of(self, observed, [].into_iter()) else { return Ok(None) };
        Ok(relevant.weight_of_evidence(effort, interrupt)?.map(|weight| Found { odds, weight }))
    }

    fn likeliest(
        &self,
        effort: Effort,
        observed: &[Observation],
        wanted: &[Observation],
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Found>, Refusal> {
        let (net, wanted) = self.with_states_lumped(wanted)?;
        let Some(relevant) = Relevant::of(&net, observed, wanted.iter().map(|&(node, _)| node)) else {
            return Ok(None);
        };
        let mut is_marked = vec![false; net.nodes.len()];
        for &(node, _) in &wanted {
            is_marked[node] = true;
        }
        relevant.mark_determined(&mut is_marked);
        let Some(best) = relevant.eliminate(&relevant.members, Task::Likeliest(&is_marked), effort, interrupt)? else {
            return Ok(None);
        };
        // With no constraint on its order, this is seldom the harder half.
        let Some(whole) = relevant.weight_of_evidence((f64::INFINITY, Search::Thorough), interrupt)? else {
            return Ok(None);
        };
        let mut positions = vec![0; net.nodes.len()];
        for (node, position) in best.states {
            positions[node] = position;
        }
        let odds = |&(node, literal): &Observation| {
            certain(literal.holds_in(relevant.factors[node].states[positions[node]] as usize))
        };
        Ok(Some(Found { odds: wanted.iter().map(odds).collect(), weight: best.weight / whole }))
    }

    /// A net in which these observations tell all the states of their nodes apart, and what they are there. The states
    /// that none of them names become one state of a new node.
    fn with_states_lumped(&self, wanted: &[Observation]) -> Result<(Cow<'_, Self>, Vec<Observation>), Refusal> {
        let mut named = BTreeMap::<usize, Vec<u32>>::new();
        for &(node, literal) in wanted {
            named.entry(node).or_default().push(literal.state);
        }
        let mut net = Cow::Borrowed(self);
        let mut lumps = BTreeMap::new();
        for (node, mut states) in named {
            states.sort_unstable();
            states.dedup();
            if states.len() + 1 < self.states(node) {
                let lumped = |state: usize| states.binary_search(&(state as u32)).unwrap_or(states.len());
                lumps.insert(node, (net.to_mut().add_function(states.len() + 1, &[node], lumped)?, states));
            }
        }
        let moved = |&(node, literal): &Observation| match lumps.get(&node) {
            Some((lump, states)) => {
                (*lump, Literal { state: states.partition_point(|&state| state < literal.state) as u32, ..literal })
            }
            None => (node, literal),
        };
        Ok((net, wanted.iter().map(moved).collect()))
    }

    /// Adds nodes to `copy` whose distribution is this net's given the observations, and says what the `wanted` ones are
    /// there. There is no result if the observations are impossible.
    pub fn condition(
        &self,
        effort: Effort,
        observed: &[Observation],
        wanted: &[Observation],
        copy: &mut impl NetBuilder,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Vec<Observation>>, Refusal> {
        let Some(relevant) = Relevant::of(self, observed, wanted.iter().map(|&(node, _)| node)) else {
            return Ok(None);
        };
        let Some(elimination) = relevant.eliminate(&relevant.evidential, Task::Conditionals, effort, interrupt)? else {
            return Ok(None);
        };
        let factors = &relevant.factors;
        let is_below = |node: &&usize| factors[**node].is_free() && relevant.evidential.binary_search(node).is_err();
        let below = relevant.members.iter().filter(is_below).map(|&node| {
            let Factor { scope, cells, .. } = &factors[node];
            Conditional { node, given: scope[..scope.len() - 1].into(), table: cells.clone() }
        });
        let constant = copy.add(1, &[], [Wide::ONE].into());
        let mut copies = vec![constant; self.nodes.len()];
        for Conditional { node, given, table } in elimination.conditionals.into_iter().chain(below) {
            let parents: Vec<usize> = given.iter().map(|&parent| copies[parent]).collect();
            copies[node] = copy.add(factors[node].states.len(), &parents, table.into());
        }
        let moved = |&(node, literal): &Observation| match factors[node].states.binary_search(&literal.state) {
            Ok(position) => (copies[node], Literal { state: position as u32, ..literal }),
            Err(_) => (constant, Literal { state: 0, negated: !literal.negated }),
        };
        Ok(Some(wanted.iter().map(moved).collect()))
    }
}
