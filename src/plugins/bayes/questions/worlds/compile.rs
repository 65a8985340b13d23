//! From a program to a circuit, a strongly connected component at a time.
//!
//! The order of the circuit's variables decides what inference costs. The shallowest roots go first, and each input
//! is made just before it is needed, the deepest first. So a chain is swept along, with what hangs from each link.

use std::cmp::Reverse;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use smallvec::SmallVec;

use super::program::{Distribution, Program, Vertex};
use super::vertex_elimination::{self, Ordering};
use crate::plugins::bayes::circuit::{Bounds, Circuit, Cycle, CycleRule, Signal};
use crate::plugins::bayes::formula::Literal;
use crate::plugins::bayes::inference::{NetBuilder, Refusal, Wide};
use crate::plugins::interrupt::Interrupt;

/// The order of this many bodies of one vertex matters little.
const FEW_BODIES: usize = 8;

pub struct Compiled {
    pub circuit: Circuit,
    /// For each vertex that the roots rest on. That of a variable names its node.
    bounds: Vec<Bounds>,
    /// A vertex on a cycle through negation, if there is one.
    pub circular: Option<usize>,
    /// The node of each draw that has one.
    pub draws: Vec<Option<usize>>,
}

pub enum Fault {
    /// These vertices rest on each other, and a network's variable is among them.
    Cycle(Vec<usize>),
    Refused(Refusal),
}

impl Compiled {
    pub fn bounds(&self, signal: Signal) -> Bounds {
        let [lower, upper] = self.bounds[signal.node()];
        if signal.is_negated() { [!upper, !lower] } else { [lower, upper] }
    }

    /// For each vertex, the node that is its lower bound.
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.bounds.iter().map(|bounds| bounds[0].node())
    }

    /// A gate over some signals' bounds, and a second one only where any of those differ.
    fn gate(
        &mut self,
        inputs: &[Bounds],
        make: impl Fn(&mut Circuit, &mut dyn Iterator<Item = Signal>) -> Signal,
    ) -> Bounds {
        let lower = make(&mut self.circuit, &mut inputs.iter().map(|bounds| bounds[0]));
        if inputs.iter().all(|bounds| bounds[0] == bounds[1]) {
            return [lower; 2];
        }
        [lower, make(&mut self.circuit, &mut inputs.iter().map(|bounds| bounds[1]))]
    }

    fn all(&mut self, premises: impl Iterator<Item = Signal>) -> Bounds {
        let inputs: SmallVec<[Bounds; 4]> = premises.map(|premise| self.bounds(premise)).collect();
        self.gate(&inputs, |circuit, inputs| circuit.all(inputs))
    }
}

struct Compiler<'p> {
    program: &'p Program,
    compiled: Compiled,
    components: Vec<Vec<NodeIndex>>,
    /// For each vertex: its component, the length of the longest path below it, and whether another component uses it.
    homes: Vec<u32>,
    depths: Vec<u32>,
    is_exported: Vec<bool>,
    /// For each vertex, how many others use it, and of it and those that only it uses, the one with most users.
    users: Vec<u32>,
    anchors: Vec<u32>,
}

/// A step of the search.
enum Visit {
    Enter(usize),
    /// The inputs of a vertex that is on no cycle are made.
    Leave(usize),
    LeaveCycle(Box<(Vec<usize>, Ordering)>),
}

pub fn compile(program: &Program, roots: &[Signal], interrupt: &Interrupt<'_>) -> Result<Compiled, Fault> {
    let mut compiler = Compiler::new(program, roots);
    let mut roots: Vec<usize> = roots.iter().map(|root| root.node()).collect();
    roots.sort_by_key(|&root| compiler.depths[root]);
    let mut pending: Vec<Visit> = roots.into_iter().rev().map(Visit::Enter).collect();
    let mut is_entered = vec![false; compiler.components.len()];
    is_entered[compiler.homes[0] as usize] = true;
    let mut inputs = Vec::new();
    for step in 0.. {
        interrupt.check_at(step).map_err(|interrupted| Fault::Refused(interrupted.into()))?;
        match pending.pop() {
            None => break,
            Some(Visit::Enter(vertex)) if std::mem::replace(&mut is_entered[compiler.homes[vertex] as usize], true) => {
            }
            Some(Visit::Enter(vertex)) => {
                pending.push(compiler.enter(vertex, &mut inputs)?);
                let new = inputs.drain(..).rev().filter(|&input| !is_entered[compiler.homes[input] as usize]);
                pending.extend(new.map(Visit::Enter));
            }
            Some(Visit::Leave(vertex)) => {
                compiler.compiled.bounds[vertex] = compiler.make(vertex).map_err(Fault::Refused)?
            }
            Some(Visit::LeaveCycle(cycle)) => compiler.make_cycle(&cycle.0, &cycle.1),
        }
    }
    Ok(compiler.compiled)
}

impl<'p> Compiler<'p> {
    fn new(program: &'p Program, roots: &[Signal]) -> Self {
        let count = program.vertices.len();
        let mut graph = DiGraph::<(), ()>::with_capacity(count, 2 * count);
        for _ in 0..count {
            graph.add_node(());
        }
        for vertex in 0..count {
            program
                .for_each_below(vertex, |below| _ = graph.add_edge(NodeIndex::new(vertex), NodeIndex::new(below), ()));
        }
        let components = kosaraju_scc(&graph);
        let (mut homes, mut depths, mut is_exported) = (vec![u32::MAX; count], vec![0; count], vec![false; count]);
        let mut users = vec![0; count];
        for edge in graph.raw_edges() {
            users[edge.target().index()] += 1;
        }
        let mut anchors: Vec<u32> = (0..count as u32).collect();
        for (number, members) in components.iter().enumerate() {
            let mut depth = 0;
            for member in members {
                program.for_each_below(member.index(), |below| {
                    if homes[below] != u32::MAX {
                        depth = depth.max(depths[below] + 1);
                        is_exported[below] = true;
                        let anchor = anchors[member.index()] as usize;
                        if users[member.index()] <= 1 && users[anchors[below] as usize] > users[anchor].max(1) {
                            anchors[member.index()] = anchors[below];
                        }
                    }
                });
            }
            for member in members {
                homes[member.index()] = number as u32;
                depths[member.index()] = depth;
            }
        }
        for root in roots {
            is_exported[root.node()] = true;
        }
        let (bounds, draws) = (vec![[Signal::TRUE; 2]; count], vec![None; program.draws.len()]);
        let compiled = Compiled { circuit: Circuit::default(), bounds, circular: None, draws };
        Self { program, compiled, components, homes, depths, is_exported, users, anchors }
    }

    /// Lists the inputs of a vertex's component in the order in which to make them, and gives the step after those.
    fn enter(&self, vertex: usize, inputs: &mut Vec<usize>) -> Result<Visit, Fault> {
        let program = self.program;
        let home = self.homes[vertex];
        if self.components[home as usize].len() == 1 {
            if !matches!(program.vertices[vertex], Vertex::Rules(_)) {
                program.for_each_below(vertex, |below| inputs.push(below));
            }
            let depth = |premise: &Signal| self.depths[premise.node()];
            let mut bodies: SmallVec<[&[Signal]; 4]> = program.bodies(vertex).collect();
            if bodies.len() > FEW_BODIES {
                bodies.sort_by_cached_key(|body| self.shared_inputs(body));
            }
            bodies.sort_by_key(|body| Reverse(body.iter().map(depth).max()));
            for body in bodies {
                let first = inputs.len();
                inputs.extend(body.iter().map(|premise| premise.node()));
                inputs[first..].sort_by_key(|&input| Reverse(self.depths[input]));
            }
            if !inputs.contains(&vertex) {
                return Ok(Visit::Leave(vertex));
            }
            inputs.clear();
        }
        let mut members: Vec<usize> = self.components[home as usize].iter().map(|member| member.index()).collect();
        members.sort_unstable();
        if members.iter().any(|&member| !matches!(program.vertices[member], Vertex::Rules(_))) {
            return Err(Fault::Cycle(members));
        }
        let position = |vertex: usize| members.binary_search(&vertex).ok();
        let mut links = Vec::new();
        for (own, &member) in members.iter().enumerate() {
            program.for_each_below(member, |below| links.extend(position(below).map(|other| [own, other])));
        }
        let is_exported: Vec<bool> = members.iter().map(|&member| self.is_exported[member]).collect();
        let ordering = Ordering::of(&links, &is_exported);
        // A rule's inputs are needed when the first of its members is eliminated.
        let mut needed = Vec::new();
        for (own, &member) in members.iter().enumerate() {
            for body in program.bodies(member) {
                let inner = body.iter().filter_map(|premise| position(premise.node())).chain([own]);
                let steps = inner.map(|member| ordering.steps[member]);
                let when = (steps.clone().min(), steps.max());
                needed.extend(
                    body.iter()
                        .filter(|premise| self.homes[premise.node()] != home)
                        .map(|premise| (when, premise.node())),
                );
            }
        }
        needed.sort_by_key(|&(when, _)| when);
        inputs.extend(needed.into_iter().map(|(_, input)| input));
        Ok(Visit::LeaveCycle(Box::new((members, ordering))))
    }

    /// What a body shares with others, the most shared first. Bodies that agree on that are best made in a row.
    fn shared_inputs(&self, body: &[Signal]) -> SmallVec<[(Reverse<u32>, u32); 2]> {
        let anchors = body.iter().map(|premise| self.anchors[premise.node()]);
        let mut shared: SmallVec<_> = anchors.map(|anchor| (Reverse(self.users[anchor as usize]), anchor)).collect();
        shared.retain(|&mut (Reverse(users), _)| users > 1);
        shared.sort_unstable();
        shared
    }

    fn make(&mut self, vertex: usize) -> Result<Bounds, Refusal> {
        let compiled = &mut self.compiled;
        let signal = match &self.program.vertices[vertex] {
            Vertex::Rules(_) => {
                // A wide gate takes its inputs in the order in which they were made.
                let mut bodies: SmallVec<[&[Signal]; 4]> = self.program.bodies(vertex).collect();
                bodies.sort_by_key(|body| body.iter().map(|&premise| compiled.bounds(premise)[0].node()).max());
                let bodies: SmallVec<[Bounds; 4]> =
                    bodies.iter().map(|body| compiled.all(body.iter().copied())).collect();
                return Ok(compiled.gate(&bodies, |circuit, inputs| circuit.any(inputs)));
            }
            &Vertex::Member { draw, state } => {
                let shares = &self.program.draws[draw as usize];
                if shares[state as usize] == Wide::ZERO {
                    return Ok([Signal::FALSE; 2]);
                }
                let variable = *compiled.draws[draw as usize]
                    .get_or_insert_with(|| compiled.circuit.add(shares.len(), &[], shares.clone()));
                compiled.circuit.is(variable, state as usize)
            }
            &Vertex::State { variable, state } => {
                compiled.circuit.is(compiled.bounds[variable as usize][0].node(), state as usize)
            }
            Vertex::Variable(distribution) => Signal::of(add_variable(compiled, distribution)?),
        };
        Ok([signal; 2])
    }

    fn make_cycle(&mut self, members: &[usize], ordering: &Ordering) {
        let step = |vertex: usize| members.binary_search(&vertex).ok().map(|member| ordering.steps[member]);
        let mut rules = Vec::new();
        for (member, &vertex) in members.iter().enumerate() {
            for body in self.program.bodies(vertex) {
                let inner = |premise: &Signal| Some(Signal::of(step(premise.node())?).negated_if(premise.is_negated()));
                let guard = self.compiled.all(body.iter().copied().filter(|premise| inner(premise).is_none()));
                let mut premises: SmallVec<[Signal; 2]> = body.iter().filter_map(inner).collect();
                premises.sort_unstable();
                premises.dedup();
                if premises.iter().any(|premise| premise.is_negated()) && self.program.names[vertex].is_some() {
                    self.compiled.circular.get_or_insert(vertex);
                }
                let head = ordering.steps[member];
                if guard[1] != Signal::FALSE && !premises.contains(&Signal::of(head)) {
                    rules.push(CycleRule { head, guard, premises });
                }
            }
        }
        rules.sort_by_key(|rule| rule.head);
        let cycle = Cycle { members: members.len(), rules };
        let circuit = &mut self.compiled.circuit;
        let is_linear = cycle.is_decided() && cycle.rules.iter().all(|rule| rule.premises.len() <= 1);
        let bounds = if is_linear && ordering.is_cheap {
            vertex_elimination::solve(&cycle, circuit)
        } else {
            circuit.add_cycle(cycle)
        };
        for (member, &vertex) in members.iter().enumerate() {
            self.compiled.bounds[vertex] = bounds[ordering.steps[member]];
        }
    }
}

/// The node for a network's variable.
fn add_variable(compiled: &mut Compiled, distribution: &Distribution) -> Result<usize, Refusal> {
    match distribution {
        Distribution::Prior(shares) => Ok(compiled.circuit.add(shares.len(), &[], shares.clone())),
        Distribution::Table(table, parents) => {
            let parents: SmallVec<[usize; 4]> =
                parents.iter().map(|&parent| compiled.bounds[parent][0].node()).collect();
            table.add_to(&mut compiled.circuit, &parents)
        }
        &Distribution::Reading(formula, odds) => {
            let formula = compiled.bounds(formula)[0];
            Ok(match formula.value() {
                Some(holds) => compiled.circuit.add(2, &[], odds[usize::from(!holds)].into()),
                None => compiled.circuit.add_reading((formula.node(), Literal::is(1)), formula.oriented(odds)),
            })
        }
        Distribution::Cases(cases) => {
            let states = cases[0].1.len();
            let mut node = compiled.circuit.add(states, &[], cases[0].1[..].into());
            // Each later case overrules the state so far, where its condition holds.
            for (condition, shares) in &cases[1..] {
                let condition = compiled.bounds(*condition)[0];
                if let Some(holds) = condition.value() {
                    node = if holds { compiled.circuit.add(states, &[], shares[..].into()) } else { node };
                    continue;
                }
                let mut table = Vec::with_capacity(2 * states * states);
                for holds in [condition.is_negated(), !condition.is_negated()] {
                    for old in 0..states {
                        let kept = |state| if state == old { Wide::ONE } else { Wide::ZERO };
                        table.extend((0..states).map(|state| if holds { shares[state] } else { kept(state) }));
                    }
                }
                node = compiled.circuit.add(states, &[condition.node(), node], table.into());
            }
            Ok(node)
        }
    }
}
