//! The belief in a variable whose parents depend on each other.
//!
//! The joint distribution of a group is its deepest member's table times the joint of the others
//! and that member's parents, which falls into independent groups again. Remembering each group's
//! joint makes a long, narrow network cost linear time. Where groups grow wide, general inference
//! over all the ancestors takes over.

use belfrog::Call;
use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::belief::Belief;
use crate::plugins::bayes::cpt::Table;
use crate::plugins::bayes::inference::{Net, NetBuilder, Refusal, TableRef, Threads, Wide, contract, normalize};
use crate::plugins::interrupt::{Interrupt, poll};

/// The most cells that one step may visit.
const NARROW: f64 = 4096.0;
/// The most cells that are remembered from one variable to the next.
const REMEMBERED: usize = 1 << 24;

/// Beliefs by number, from the shallowest to the deepest.
type Group = SmallVec<[usize; 4]>;

#[derive(Default)]
pub struct Joints {
    known: HashMap<Group, Box<[Wide]>>,
    cells: usize,
    /// How often general inference was needed.
    pub inferences: usize,
}

/// The known beliefs, and a call to compare their names with.
pub struct Ancestry<'b, 'a> {
    pub beliefs: &'b [Belief],
    pub call: &'b mut Call<'a>,
}

impl Ancestry<'_, '_> {
    fn sort(&self, members: &mut [usize]) {
        members.sort_unstable_by_key(|&at| (self.beliefs[at].depth, self.call.term(self.beliefs[at].name), at));
    }

    fn cells(&self, members: &[usize]) -> f64 {
        members.iter().map(|&member| self.beliefs[member].states() as f64).product()
    }

    /// Splits beliefs into groups that share no ancestor.
    fn independent_groups(&self, members: &[usize]) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for &member in members {
            let is_related = |&other: &usize| self.beliefs[member].roots.overlaps(&self.beliefs[other].roots);
            let mut merged: Group = groups.extract_if(.., |group| group.iter().any(is_related)).flatten().collect();
            merged.push(member);
            self.sort(&mut merged);
            groups.push(merged);
        }
        groups
    }

    /// The distribution of a child of these parents, by inference over all their ancestors.
    fn infer(&mut self, parents: &[usize], table: &Table) -> Result<Vec<Wide>, Refusal> {
        let mut ancestors = parents.to_vec();
        let mut seen = parents.iter().copied().collect::<HashSet<_>>();
        let mut next = 0;
        while let Some(&member) = ancestors.get(next) {
            ancestors.extend(self.beliefs[member].parents.iter().filter(|&&parent| seen.insert(parent)));
            next += 1;
        }
        self.sort(&mut ancestors);
        let mut net = Net::default();
        let mut nodes = HashMap::new();
        let nodes_of = |nodes: &HashMap<usize, usize>, parents: &[usize]| -> Group {
            parents.iter().map(|parent| nodes[parent]).collect()
        };
        for member in ancestors {
            let belief = &self.beliefs[member];
            let node = match &belief.table {
                Some(table) => table.add_to(&mut net, &nodes_of(&nodes, &belief.parents))?,
                None => net.add_root(&belief.distribution.shares),
            };
            nodes.insert(member, node);
        }
        let child = table.add_to(&mut net, &nodes_of(&nodes, parents))?;
        // The caller holds a lock that a stolen job could want.
        let marginals = net.marginals(&[], &[child], Threads::One, &Interrupt::of(self.call))?;
        Ok(marginals.into_iter().flatten().flatten().collect())
    }
}

impl Joints {
    /// The distribution of a child of these parents.
    pub fn predict(
        &mut self,
        ancestry: &mut Ancestry<'_, '_>,
        parents: &[usize],
        table: &Table,
    ) -> Result<Vec<Wide>, Refusal> {
        if self.cells > REMEMBERED {
            self.known = HashMap::new();
            self.cells = 0;
        }
        if table.cells() <= NARROW {
            let groups = ancestry.independent_groups(parents);
            if self.learn(ancestry, groups.clone())? {
                let child = ancestry.beliefs.len();
                return self.step(ancestry, &groups, parents, table, &[child]);
            }
        }
        self.inferences += 1;
        ancestry.infer(parents, table)
    }

    /// Finds the joint of each group, unless that takes a wide step.
    fn learn(&mut self, ancestry: &mut Ancestry<'_, '_>, mut wanted: Vec<Group>) -> Result<bool, Refusal> {
        while let Some(group) = wanted.pop() {
            if self.known.contains_key(&group) {
                continue;
            }
            let Some((&deepest, others)) = group.split_last() else { continue };
            let belief = &ancestry.beliefs[deepest];
            let joint = if let Some(table) = &belief.table
                && !others.is_empty()
            {
                let mut above = Group::from(others);
                above.extend(belief.parents.iter().copied().filter(|parent| !others.contains(parent)));
                if ancestry.cells(&above) * belief.states() as f64 > NARROW {
                    return Ok(false);
                }
                let groups = ancestry.independent_groups(&above);
                if groups.iter().any(|needed| !self.known.contains_key(needed)) {
                    wanted.push(group);
                    wanted.extend(groups);
                    continue;
                }
                self.step(ancestry, &groups, &belief.parents, table, &group)?
            } else {
                belief.distribution.shares.iter().map(Wide::from).collect()
            };
            poll(ancestry.call, self.known.len())?;
            self.cells += joint.len();
            self.known.insert(group, joint.into());
        }
        Ok(true)
    }

    /// The joint of `kept`, whose last member has this table and these parents, from the joints above it.
    fn step(
        &self,
        ancestry: &Ancestry<'_, '_>,
        above: &[Group],
        parents: &[usize],
        table: &Table,
        kept: &[usize],
    ) -> Result<Vec<Wide>, Refusal> {
        let mut scope: Group = above.iter().flatten().copied().collect();
        let mut sizes: Group = scope.iter().map(|&member| ancestry.beliefs[member].states()).collect();
        scope.extend(kept.last().copied());
        sizes.push(table.has_rows.len());
        let local = |members: &[usize]| -> Group {
            members.iter().filter_map(|member| scope.iter().position(|other| other == member)).collect()
        };
        let mut family = local(parents);
        family.push(scope.len() - 1);
        let scopes: Vec<Group> = above.iter().map(|group| local(group)).collect();
        let mut inputs: SmallVec<[TableRef<'_, Wide>; 4]> =
            smallvec![TableRef { scope: &family, cells: table.dense() }];
        inputs.extend(above.iter().zip(&scopes).map(|(group, scope)| TableRef { scope, cells: &self.known[group] }));
        let mut joint =
            contract(&sizes, &local(&scope), &inputs, &[&local(kept)], Threads::One, &Interrupt::default())?
                .swap_remove(0);
        normalize(&mut joint);
        Ok(joint)
    }
}
