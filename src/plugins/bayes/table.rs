//! Conditional probability tables, held as the cases that their rows tell apart.
//!
//! The cases are the leaves of a decision tree over the parents, so 40 parents with 41 rows cost 41
//! cases. Growing the tree is also what finds gaps and overlaps.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::distribution::{Distribution, Imbalance, Shares, total};
use super::formula::{Formula, Literal};
use super::infer::{Net, TooWide, Wide, cell_count};
use crate::Number;

/// How many more cases than conditions a table may have.
const MAX_EXTRA_CASES: usize = 1 << 18;

/// A variable's rows, without the names of events.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Layout {
    pub states: usize,
    /// How many states each parent has.
    pub parents: SmallVec<[usize; 4]>,
    /// The events that have rows.
    pub subjects: SmallVec<[Literal; 2]>,
    pub conditions: Vec<(Formula, SmallVec<[Entry; 1]>)>,
    pub priors: Vec<(Literal, Number)>,
}

/// The probability of one subject under a condition.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Entry {
    pub subject: usize,
    pub value: Number,
}

/// That a parent is in one of these states.
#[derive(Clone, Debug)]
pub(super) struct Test {
    pub parent: usize,
    pub states: SmallVec<[u32; 2]>,
}

#[derive(Debug)]
pub(super) enum Fault {
    Gap { subject: usize, case: Vec<Test> },
    Overlap { subject: usize, case: Vec<Test>, conditions: Vec<usize> },
    Imbalance { fault: Imbalance, case: Vec<Test>, conditions: Vec<usize> },
    TooManyCases(usize),
}

struct Case {
    tests: Vec<Test>,
    shares: Shares,
}

pub(super) struct Table {
    states: usize,
    parents: SmallVec<[usize; 4]>,
    /// The parents in the order in which every case tests them.
    order: Vec<usize>,
    cases: Vec<Case>,
    /// The pairs of a parent and a state that the conditions name.
    pub mentioned: Vec<(usize, u32)>,
    pub has_rows: Vec<bool>,
    /// As in a [`Distribution`].
    pub vague: Box<[u32]>,
    dense: OnceLock<Arc<[Wide]>>,
}

/// A node of the decision tree, with the conditions that it has made true and that it leaves open.
struct Branch {
    tests: Vec<Test>,
    met: SmallVec<[usize; 2]>,
    open: SmallVec<[usize; 8]>,
}

impl Table {
    pub fn new(layout: &Layout) -> Result<Self, Fault> {
        let (mut mentioned, mut mentions) = (Vec::new(), vec![0; layout.parents.len()]);
        for (formula, _) in &layout.conditions {
            formula.for_each_event(&mut |parent, literal| {
                mentioned.push((parent, literal.state));
                mentions[parent] += 1;
            });
        }
        mentioned.sort_unstable();
        mentioned.dedup();
        let mut order: Vec<usize> = (0..layout.parents.len()).collect();
        order.sort_by_key(|&parent| Reverse(mentions[parent]));
        let mut has_rows = vec![false; layout.states];
        layout.subjects.iter().for_each(|subject| has_rows[subject.state as usize] = true);

        let (mut cases, mut vague) = (Vec::new(), Box::default());
        let mut states = vec![None; layout.parents.len()];
        let open = (0..layout.conditions.len()).collect();
        let mut branches = vec![Branch { tests: Vec::new(), met: SmallVec::new(), open }];
        let limit = layout.conditions.len() + MAX_EXTRA_CASES;
        while let Some(branch) = branches.pop() {
            states.fill(None);
            branch.tests.iter().for_each(|test| states[test.parent] = Some(test.states[0]));
            match branch.next_parent(layout, &states, &mentions) {
                Some(parent) => branch.split(layout, parent, &mut states, &mut branches),
                None if cases.len() == limit => return Err(Fault::TooManyCases(limit)),
                None => {
                    let distribution = branch.distribution(layout)?;
                    vague = distribution.vague;
                    cases.push(Case { tests: branch.tests, shares: distribution.shares });
                }
            }
        }
        let (states, parents) = (layout.states, layout.parents.clone());
        Ok(Self { states, parents, order, cases, mentioned, has_rows, vague, dense: OnceLock::new() })
    }

    /// The variable's distribution, given those of parents that are independent of each other.
    pub fn predict(&self, parents: &[&[Number]]) -> Shares {
        let mut sums: Shares = smallvec![Number::ZERO; self.states];
        for case in &self.cases {
            let weight = case.tests.iter().fold(Number::ONE, |weight, test| {
                &weight * &total(test.states.iter().map(|&state| &parents[test.parent][state as usize]))
            });
            for (sum, share) in sums.iter_mut().zip(&case.shares) {
                *sum = &*sum + &(&weight * share);
            }
        }
        sums
    }

    /// How many cells the table has when written out in full.
    pub fn cells(&self) -> f64 {
        self.parents.iter().map(|&states| states as f64).product::<f64>() * self.states as f64
    }

    /// Every cell, with the first parent changing slowest and the variable's own state fastest.
    pub fn dense(&self) -> &Arc<[Wide]> {
        self.dense.get_or_init(|| {
            let mut cells = vec![Wide::ZERO; self.cells() as usize];
            let (mut rows, mut longer) = (Vec::new(), Vec::new());
            for case in &self.cases {
                rows.clear();
                rows.push(0);
                for (parent, &states) in self.parents.iter().enumerate() {
                    for row in rows.drain(..) {
                        longer.extend(case.states_of(parent, states).map(|state| row * states + state));
                    }
                    std::mem::swap(&mut rows, &mut longer);
                }
                let shares: SmallVec<[Wide; 8]> = case.shares.iter().map(Wide::from).collect();
                rows.iter().for_each(|row| cells[row * self.states..][..self.states].copy_from_slice(&shares));
            }
            cells.into()
        })
    }

    /// Adds the variable to a net that holds its parents. A table with far fewer cases than cells
    /// becomes a chain of nodes that follow the decision tree, one parent at a time.
    pub fn add_to(&self, net: &mut Net, parents: &[usize]) -> Result<usize, TooWide> {
        let chain_cells = (self.cases.len() as f64).powi(2) * self.parents.iter().sum::<usize>() as f64;
        if self.cells() <= chain_cells * self.states as f64 {
            cell_count(self.cells())?;
            return Ok(net.add(self.states, parents, Arc::clone(self.dense())));
        }
        let mut branch_of = vec![0; self.cases.len()];
        let (mut selector, mut branches) = (net.add(1, &[], [Wide::ONE].into()), 1);
        for &parent in &self.order {
            let states = self.parents[parent];
            let (mut next, mut numbers) = (vec![0; branches * states], HashMap::new());
            for (case, branch) in self.cases.iter().zip(&mut branch_of) {
                let fresh = numbers.len();
                let number = *numbers.entry((*branch, case.states_of(parent, states).next())).or_insert(fresh);
                case.states_of(parent, states).for_each(|state| next[*branch * states + state] = number);
                *branch = number;
            }
            branches = numbers.len();
            selector = net.add_function(branches, &[selector, parents[parent]], |row| next[row])?;
        }
        let mut cells = vec![Wide::ZERO; branches * self.states];
        for (case, branch) in self.cases.iter().zip(branch_of) {
            cells[branch * self.states..].iter_mut().zip(&case.shares).for_each(|(cell, share)| *cell = share.into());
        }
        Ok(net.add(self.states, &[selector], cells.into()))
    }
}

impl Case {
    /// Those of a parent's states that the case allows.
    fn states_of(&self, parent: usize, states: usize) -> impl Iterator<Item = usize> {
        let tested = self.tests.iter().find(|test| test.parent == parent);
        let listed = tested.into_iter().flat_map(|test| &test.states).map(|&state| state as usize);
        listed.chain(0..if tested.is_some() { 0 } else { states })
    }
}

impl Branch {
    /// The most mentioned parent that is untested and that an open condition names.
    fn next_parent(&self, layout: &Layout, states: &[Option<u32>], mentions: &[usize]) -> Option<usize> {
        let mut best = None;
        for &condition in &self.open {
            layout.conditions[condition].0.for_each_event(&mut |parent, _| {
                if states[parent].is_none() {
                    best = best.max(Some((mentions[parent], Reverse(parent))));
                }
            });
        }
        best.map(|(_, Reverse(parent))| parent)
    }

    /// Adds a branch for each state that an open condition names, and one for all the others.
    fn split(&self, layout: &Layout, parent: usize, states: &mut [Option<u32>], branches: &mut Vec<Self>) {
        let mut named: SmallVec<[bool; 16]> = smallvec![false; layout.parents[parent]];
        for &condition in &self.open {
            layout.conditions[condition].0.for_each_event(&mut |other, literal| {
                if other == parent {
                    named[literal.state as usize] = true;
                }
            });
        }
        let all = 0..named.len() as u32;
        let others: SmallVec<[u32; 2]> = all.clone().filter(|&state| !named[state as usize]).collect();
        let singles = all.rev().filter(|&state| named[state as usize]).map(|state| smallvec![state]);
        for class in [others].into_iter().filter(|others| !others.is_empty()).chain(singles) {
            states[parent] = Some(class[0]);
            let tests = self.tests.iter().cloned().chain([Test { parent, states: class }]).collect();
            let mut branch = Self { tests, met: self.met.clone(), open: SmallVec::new() };
            for &condition in &self.open {
                match layout.conditions[condition].0.value(states) {
                    Some(true) => branch.met.push(condition),
                    Some(false) => {}
                    None => branch.open.push(condition),
                }
            }
            branches.push(branch);
        }
    }

    /// The distribution at a leaf, where each subject needs exactly one row.
    fn distribution(&self, layout: &Layout) -> Result<Distribution, Fault> {
        let mut values: SmallVec<[Option<&Number>; 8]> = smallvec![None; layout.subjects.len()];
        for Entry { subject, value } in self.met.iter().flat_map(|&condition| &layout.conditions[condition].1) {
            if values[*subject].replace(value).is_some() {
                return Err(Fault::Overlap {
                    subject: *subject,
                    case: self.tests.clone(),
                    conditions: self.met.to_vec(),
                });
            }
        }
        if let Some(subject) = values.iter().position(Option::is_none) {
            return Err(Fault::Gap { subject, case: self.tests.clone() });
        }
        let stated = layout.subjects.iter().copied().zip(values.into_iter().flatten().cloned());
        Distribution::complete(layout.states, stated.chain(layout.priors.iter().cloned()))
            .map_err(|fault| Fault::Imbalance { fault, case: self.tests.clone(), conditions: self.met.to_vec() })
    }
}
