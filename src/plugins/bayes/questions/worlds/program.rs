//! A question's worlds as one propositional program, with the ground rules, the formulas and the networks in it.
//!
//! A [`Signal`] here names a vertex. A negated one is unproven.

use std::ops::Range;
use std::sync::Arc;

use belfrog::procedure::TermId;

use crate::plugins::bayes::circuit::Signal;
use crate::plugins::bayes::cpt::Table;
use crate::plugins::bayes::formula::Formula;
use crate::plugins::bayes::inference::{Odds, Wide};

pub enum Vertex {
    /// One of this range of the bodies holds.
    Rules(Range<u32>),
    /// A draw, by its number, picks this one of its members.
    Member { draw: u32, state: u32 },
    /// A variable, by its vertex, has this state.
    State { variable: u32, state: u32 },
    /// A variable of a network.
    Variable(Box<Distribution>),
}

pub enum Distribution {
    Prior(Arc<[Wide]>),
    /// With the vertices of the parents.
    Table(Arc<Table>, Vec<usize>),
    /// The shares of the states where each condition holds. Just one must.
    Cases(Vec<(Signal, Vec<Wide>)>),
    /// Soft evidence: the odds of its first state where a vertex holds, and where it does not.
    Reading(Signal, [Odds; 2]),
}

pub struct Unlearned {
    /// Its number here, and in the ground program.
    pub draw: usize,
    pub ground_draw: u32,
    /// The chances of those of its members that matter.
    pub members: Vec<TermId>,
}

pub struct Program {
    pub vertices: Vec<Vertex>,
    /// The formula that each vertex stands for, if any.
    pub names: Vec<Option<TermId>>,
    /// The shares of each draw's members, and last that of none of them, unless it is 0.
    pub draws: Vec<Arc<[Wide]>>,
    /// The draws whose shares only stand in for those that are being learned.
    pub unlearned: Vec<Unlearned>,
    bodies: Vec<Range<u32>>,
    premises: Vec<Signal>,
}

impl Default for Program {
    fn default() -> Self {
        let mut program = Self {
            vertices: Vec::new(),
            names: Vec::new(),
            draws: Vec::new(),
            unlearned: Vec::new(),
            bodies: Vec::new(),
            premises: Vec::new(),
        };
        let truth = program.add(Vertex::Rules(0..0), None);
        program.define(truth, [[]]);
        program
    }
}

impl Program {
    pub fn add(&mut self, vertex: Vertex, name: Option<TermId>) -> Signal {
        self.vertices.push(vertex);
        self.names.push(name);
        Signal::of(self.vertices.len() - 1)
    }

    /// Gives a vertex its rules.
    pub fn define(&mut self, vertex: Signal, bodies: impl IntoIterator<Item = impl AsRef<[Signal]>>) {
        let first = self.bodies.len() as u32;
        for body in bodies.into_iter().filter(|body| !body.as_ref().contains(&Signal::FALSE)) {
            let start = self.premises.len() as u32;
            self.premises.extend(body.as_ref().iter().filter(|&&premise| premise != Signal::TRUE));
            self.bodies.push(start..self.premises.len() as u32);
        }
        self.vertices[vertex.node()] = Vertex::Rules(first..self.bodies.len() as u32);
    }

    /// A new vertex that holds where one of the bodies does.
    fn any(&mut self, bodies: impl IntoIterator<Item = impl AsRef<[Signal]>>) -> Signal {
        let vertex = self.add(Vertex::Rules(0..0), None);
        self.define(vertex, bodies);
        vertex
    }

    pub fn bodies(&self, vertex: usize) -> impl Iterator<Item = &[Signal]> + Clone {
        let bodies = if let Vertex::Rules(range) = &self.vertices[vertex] {
            &self.bodies[range.start as usize..range.end as usize]
        } else {
            &[]
        };
        bodies.iter().map(|body| &self.premises[body.start as usize..body.end as usize])
    }

    /// Visits each vertex that this one rests on directly.
    pub fn for_each_below(&self, vertex: usize, mut visit: impl FnMut(usize)) {
        match &self.vertices[vertex] {
            Vertex::Rules(_) => self.bodies(vertex).flatten().for_each(|premise| visit(premise.node())),
            Vertex::Member { .. } => {}
            Vertex::State { variable, .. } => visit(*variable as usize),
            Vertex::Variable(distribution) => match &**distribution {
                Distribution::Prior(_) => {}
                Distribution::Table(_, parents) => parents.iter().for_each(|&parent| visit(parent)),
                Distribution::Cases(cases) => cases.iter().for_each(|(condition, _)| visit(condition.node())),
                Distribution::Reading(formula, _) => visit(formula.node()),
            },
        }
    }

    /// That something is observed which has these odds where a formula holds, and where it does not.
    pub fn reading(&mut self, formula: Signal, odds: [Odds; 2]) -> Signal {
        let variable = self.add(Vertex::Variable(Box::new(Distribution::Reading(formula, odds))), None);
        self.add(Vertex::State { variable: variable.node() as u32, state: 0 }, None)
    }

    /// How many vertices [`Self::at_least`] may add.
    pub fn cost_of_count(needed: usize, members: usize) -> usize {
        members * needed.min((members + 1).saturating_sub(needed))
    }

    /// That so many of the members hold. It has no negation of its own, so it may lie on a cycle.
    pub fn at_least(&mut self, needed: usize, members: &[Signal]) -> Signal {
        match needed {
            0 => return Signal::TRUE,
            _ if needed > members.len() => return Signal::FALSE,
            1 => return self.any(members.chunks(1)),
            _ if needed == members.len() => return self.any([members]),
            _ => {}
        }
        // For each count, that the members so far reach it. A count from which the rest can't get there is not kept up.
        let mut counts = vec![Signal::FALSE; needed + 1];
        counts[0] = Signal::TRUE;
        for (position, &member) in members.iter().enumerate() {
            let left = members.len() - position - 1;
            for count in (needed.saturating_sub(left).max(1)..=needed.min(position + 1)).rev() {
                counts[count] = self.any([&[counts[count]][..], &[counts[count - 1], member]]);
            }
        }
        counts[needed]
    }

    /// A formula whose events have vertices in the place of variables.
    pub fn formula(&mut self, formula: &Formula) -> Signal {
        match formula {
            Formula::Event(vertex, literal) => Signal::of(*vertex).negated_if(literal.negated),
            Formula::Count { min, max, negated, parts } => {
                let parts: Vec<Signal> = parts.iter().map(|part| self.formula(part)).collect();
                let bounds = [self.at_least(*min, &parts), !self.at_least(max.saturating_add(1), &parts)];
                self.any([bounds]).negated_if(*negated)
            }
        }
    }
}
