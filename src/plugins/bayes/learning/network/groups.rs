//! Some rows, taken apart into what can be counted and what must be inferred.
//!
//! A missing cell with nothing observed below it says nothing, and is dropped. A family whose members are all observed
//! is counted. The other families fall into groups that share no missing cell, and so are independent. Equal groups
//! are merged, and groups that differ only in what is observed share a plan.

use std::ops::Range;

use hashbrown::HashMap;

use super::observations::{MISSING, Observations};
use super::shape::{Member, Shape};
use crate::plugins::bayes::inference::Refusal;
use crate::plugins::bayes::inference::schedule::{Layouts, Room, Schedule, offsets_of};
use crate::plugins::bayes::learning::em::Expectation;
use crate::plugins::interrupt::Interrupt;

/// The cells that are visited between two checks for an interrupt.
const UNCHECKED_CELLS: f64 = 65536.0;

/// A family with missing cells in one row.
#[derive(Clone, Copy)]
struct Open {
    variable: usize,
    /// A bit for each member that is missing.
    missing: u32,
    /// The cell in which those members have their first states, and the others their observed ones.
    corner: usize,
}

/// What groups have in common if they have the same families, with the same members missing.
struct Plan {
    /// For each family, its position in [`Groups::slices`].
    slices: Box<[u32]>,
    schedule: Schedule,
}

struct Group {
    /// The number of its plan, and then the corner of each family.
    key: Box<[u32]>,
    weight: f64,
}

pub struct Groups {
    /// For a family and its missing members, the offsets from a corner of the cells that remain possible.
    slices: Vec<Vec<usize>>,
    layouts: Layouts,
    plans: Vec<Plan>,
    groups: Vec<Group>,
}

/// The counts of the families that are observed in these rows, and the groups of the others. A refusal comes with its row.
pub fn split(
    shape: &Shape,
    observations: &Observations,
    rows: Range<usize>,
    interrupt: &Interrupt<'_>,
) -> Result<(Vec<f64>, Groups), (Refusal, usize)> {
    let count = shape.families.len();
    let mut counts = vec![0.0; shape.cells];
    let mut builder = Builder::new(shape);
    let mut states = vec![MISSING; count];
    let mut links = Links::new(count);
    let mut open = Vec::new();
    for row in rows {
        interrupt.check_at(row).map_err(|interrupted| (interrupted.into(), row))?;
        let weight = observations.weights[row];
        for (state, column) in states.iter_mut().zip(&observations.states) {
            *state = column.as_ref().map_or(MISSING, |column| column[row]);
        }
        open.clear();
        for &variable in &shape.children_first {
            if states[variable] == MISSING && !links.is_linked(variable) {
                continue;
            }
            let family = &shape.families[variable];
            let mut corner = family.cells.start;
            let mut missing = 0;
            for (at, member) in family.members.iter().enumerate() {
                if states[member.variable] == MISSING {
                    missing |= 1 << at;
                    links.join(variable, member.variable);
                } else {
                    corner += states[member.variable] as usize * member.stride;
                }
            }
            if missing == 0 {
                counts[corner] += weight;
            } else {
                open.push((variable, Open { variable, missing, corner }));
            }
        }
        for (leader, family) in &mut open {
            *leader = links.leader(family.variable);
        }
        open.reverse();
        open.sort_by_key(|&(leader, _)| leader);
        for group in open.chunk_by(|one, other| one.0 == other.0) {
            let families = group.iter().map(|&(_, family)| family);
            builder.add(families, weight, interrupt).map_err(|refusal| (refusal, row))?;
        }
        for (_, family) in &open {
            links.forget(family.variable);
        }
    }
    Ok((counts, builder.finish()))
}

/// Which variables of one row are tied together by missing cells: a union-find that can be used again.
struct Links(Vec<Option<usize>>);

impl Links {
    fn new(count: usize) -> Self {
        Self(vec![None; count])
    }

    fn is_linked(&self, variable: usize) -> bool {
        self.0[variable].is_some()
    }

    fn leader(&mut self, mut variable: usize) -> usize {
        while let Some(next) = self.0[variable].filter(|&next| next != variable) {
            self.0[variable] = self.0[next];
            variable = next;
        }
        variable
    }

    fn join(&mut self, one: usize, other: usize) {
        let leaders = [self.leader(one), self.leader(other)];
        for leader in leaders {
            self.0[leader] = Some(leaders[1]);
        }
    }

    fn forget(&mut self, variable: usize) {
        self.0[variable] = None;
    }
}

struct Builder<'s> {
    shape: &'s Shape,
    built: Groups,
    slice_numbers: HashMap<(usize, u32), u32>,
    plan_numbers: HashMap<Box<[u32]>, u32>,
    weights: HashMap<Box<[u32]>, f64>,
    /// Each variable's position in the group that is being planned.
    positions: Vec<usize>,
    key: Vec<u32>,
}

impl<'s> Builder<'s> {
    fn new(shape: &'s Shape) -> Self {
        Self {
            shape,
            built: Groups { slices: Vec::new(), layouts: Layouts::default(), plans: Vec::new(), groups: Vec::new() },
            slice_numbers: HashMap::new(),
            plan_numbers: HashMap::new(),
            weights: HashMap::new(),
            positions: vec![0; shape.families.len()],
            key: Vec::new(),
        }
    }

    /// Adds a group whose families come with parents first.
    fn add(
        &mut self,
        families: impl Iterator<Item = Open> + Clone,
        weight: f64,
        interrupt: &Interrupt<'_>,
    ) -> Result<(), Refusal> {
        self.key.clear();
        for family in families.clone() {
            let slice = self.slice_number(family);
            self.key.push(slice);
        }
        let plan = match self.plan_numbers.get(&self.key[..]) {
            Some(&plan) => plan,
            None => self.add_plan(families.clone(), interrupt)?,
        };
        self.key.clear();
        self.key.push(plan);
        self.key.extend(families.map(|family| family.corner as u32));
        match self.weights.get_mut(&self.key[..]) {
            Some(sum) => *sum += weight,
            None => _ = self.weights.insert(self.key[..].into(), weight),
        }
        Ok(())
    }

    fn slice_number(&mut self, family: Open) -> u32 {
        *self.slice_numbers.entry((family.variable, family.missing)).or_insert_with(|| {
            let members = family.missing_members(self.shape);
            let strides = members.map(|member| (self.shape.families[member.variable].states, member.stride));
            self.built.slices.push(offsets_of(strides));
            self.built.slices.len() as u32 - 1
        })
    }

    /// Plans for the families whose slices are in the key.
    fn add_plan(
        &mut self,
        families: impl Iterator<Item = Open> + Clone,
        interrupt: &Interrupt<'_>,
    ) -> Result<u32, Refusal> {
        for (position, family) in families.clone().enumerate() {
            self.positions[family.variable] = position;
        }
        let nodes = families.map(|family| {
            let members = family.missing_members(self.shape);
            let is_missing = members.clone().any(|member| member.variable == family.variable);
            let states = if is_missing { self.shape.families[family.variable].states } else { 1 };
            (states, members.map(|member| self.positions[member.variable]).collect())
        });
        let schedule = Schedule::new(nodes, &mut self.built.layouts, interrupt)?;
        let number = self.built.plans.len() as u32;
        self.built.plans.push(Plan { slices: self.key[..].into(), schedule });
        self.plan_numbers.insert(self.key[..].into(), number);
        Ok(number)
    }

    fn finish(mut self) -> Groups {
        self.built.groups = self.weights.into_iter().map(|(key, weight)| Group { key, weight }).collect();
        // A map's order differs from run to run, and the last digits of the sums would too.
        self.built.groups.sort_unstable_by(|one, other| one.key.cmp(&other.key));
        self.built
    }
}

impl Open {
    fn missing_members(self, shape: &Shape) -> impl Iterator<Item = Member> + Clone {
        let members = shape.families[self.variable].members.iter().enumerate();
        members.filter(move |(at, _)| self.missing >> at & 1 == 1).map(|(_, &member)| member)
    }
}

impl Groups {
    /// The cells that [`Self::expect`] visits.
    pub fn work(&self) -> f64 {
        self.groups.iter().map(|group| self.plans[group.key[0] as usize].schedule.work).sum()
    }

    pub fn expect(&self, chances: &[f64], interrupt: &Interrupt<'_>) -> Result<Expectation, Refusal> {
        let mut counts = vec![0.0; chances.len()];
        let mut log_likelihood = 0.0;
        let mut room = Room::default();
        let mut unchecked = 0.0;
        for Group { key, weight } in &self.groups {
            let plan = &self.plans[key[0] as usize];
            unchecked += plan.schedule.work;
            if unchecked >= UNCHECKED_CELLS {
                unchecked = 0.0;
                interrupt.check()?;
            }
            let offsets = plan.slices.iter().map(|&slice| &self.slices[slice as usize]);
            let families = offsets.zip(key[1..].iter().map(|&corner| corner as usize));
            let tables = room.new_tables();
            for (offsets, corner) in families.clone() {
                tables.extend(offsets.iter().map(|offset| chances[corner + offset]));
            }
            log_likelihood += weight * plan.schedule.run(&mut room, &self.layouts, interrupt)?;
            let mut posteriors = room.posteriors().iter();
            for (offsets, corner) in families {
                for (offset, posterior) in offsets.iter().zip(&mut posteriors) {
                    counts[corner + offset] += weight * posterior;
                }
            }
        }
        Ok(Expectation { counts, log_likelihood })
    }
}
