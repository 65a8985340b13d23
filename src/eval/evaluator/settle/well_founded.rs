//! The well-founded model of a ground program.
//!
//! Atoms and instances are gates that hold once enough of their inputs do. Verdicts are passed on by counting, which
//! decides all of an acyclic program in linear time. What is left is taken a strongly connected component at a time:
//! its unfounded gates, which only each other could make true, are false, and if it has none, it is undecided.

use super::ground::Ground;
use crate::compile::{Name, Outline, PredicateId, Predicates};
use crate::diagnostic::Result;
use crate::eval::evaluator::adjacency::Adjacency;
use crate::eval::evaluator::components::Components;
use crate::watch::Watch;

/// The gate at the other end of a wire, and whether the wire negates.
type Wire = (u32, bool);

/// An atom on a cycle, and the position of a source that gives it.
type Blame = (u32, u32);

#[derive(Clone, Copy, Default)]
struct Gate {
    /// How many more inputs must be true for it to be, and how many false for it to be false.
    to_true: u32,
    to_false: u32,
    value: Option<bool>,
}

/// The gates are the atoms, and then the instances.
struct Model<'a> {
    ground: &'a Ground,
    predicates: &'a Predicates,
    gates: Vec<Gate>,
    outputs: Adjacency<Wire>,
    /// The gates whose verdicts have not been passed on.
    news: Vec<u32>,
    /// For each gate that stays undecided. It is empty until there is any cycle.
    blames: Vec<Option<Blame>>,
}

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    True,
    False,
    Undecided(Blame),
}

/// The verdict on each atom.
pub(super) fn verdicts(
    ground: &Ground,
    outline: &Outline,
    predicates: &Predicates,
    watch: &Watch,
) -> Result<Vec<Verdict>> {
    let model = Model::of(ground, outline, predicates, watch)?;
    let verdict = |atom: u32| match model.gates[atom as usize].value {
        Some(value) if value == is_inverted(ground.atom(atom).0, predicates) => Verdict::False,
        Some(_) => Verdict::True,
        None => Verdict::Undecided(model.blames[atom as usize].unwrap_or((atom, 0))),
    };
    Ok(ground.atoms().map(verdict).collect())
}

/// The exceptions to a `forall` get the gate for their lack, so that a recursion through it has no negation.
fn is_inverted(predicate: PredicateId, predicates: &Predicates) -> bool {
    predicates[predicate].confirmations.is_some()
}

/// Each wire, with the gate that it leaves.
fn wires<'a>(
    ground: &'a Ground,
    outline: &'a Outline,
    predicates: &'a Predicates,
) -> impl Iterator<Item = (u32, Wire)> + Clone {
    (ground.atoms().end..).zip(&ground.instances).flat_map(move |(gate, &instance)| {
        let inverts = is_inverted(outline.sources[instance.source as usize].head, predicates);
        let inputs = ground.links(instance, outline).map(move |(atom, link)| {
            (atom, (gate, link.through.is_some() ^ is_inverted(link.predicate, predicates) ^ inverts))
        });
        inputs.chain([(gate, (instance.head, false))])
    })
}

impl<'a> Model<'a> {
    fn of(ground: &'a Ground, outline: &Outline, predicates: &'a Predicates, watch: &Watch) -> Result<Self> {
        let count = ground.atoms().len() + ground.instances.len();
        let outputs = Adjacency::new(count, wires(ground, outline, predicates));
        let gates = gates(ground, outline, predicates);
        let mut model = Self { ground, predicates, gates, outputs, news: Vec::new(), blames: Vec::new() };
        for &fact in &ground.facts {
            model.decide(fact, true);
        }
        for number in 0..count as u32 {
            match model.gates[number as usize] {
                Gate { to_true: 0, .. } => model.decide(number, true),
                Gate { to_false: 0, .. } => model.decide(number, false),
                _ => {}
            }
        }
        model.pass_on();
        if model.gates.iter().any(|gate| gate.value.is_none()) {
            let inputs = wires(ground, outline, predicates).map(|(input, (gate, negates))| (gate, (input, negates)));
            model.break_cycles(&Adjacency::new(count, inputs), watch)?;
        }
        Ok(model)
    }

    fn is_open(&self, gate: u32) -> bool {
        self.gates[gate as usize].value.is_none()
    }

    fn decide(&mut self, gate: u32, value: bool) {
        if self.is_open(gate) {
            self.gates[gate as usize].value = Some(value);
            self.news.push(gate);
        }
    }

    fn pass_on(&mut self) {
        while let Some(input) = self.news.pop() {
            let value = self.gates[input as usize].value == Some(true);
            for &(number, negates) in self.outputs.of(input) {
                let gate = &mut self.gates[number as usize];
                let left = if value == negates { &mut gate.to_false } else { &mut gate.to_true };
                *left = left.saturating_sub(1);
                if *left == 0 && gate.value.is_none() {
                    gate.value = Some(value != negates);
                    self.news.push(number);
                }
            }
        }
    }

    fn break_cycles(&mut self, inputs: &Adjacency<Wire>, watch: &Watch) -> Result<()> {
        // For each gate of the component in hand, how many of its inputs there must yet turn out to be founded.
        let mut lacking: Vec<Option<u32>> = vec![None; self.gates.len()];
        self.blames = vec![None; self.gates.len()];
        let mut finder = Components::new(self.gates.len());
        let mut pending = self.components(0..self.gates.len() as u32, inputs, &mut finder);
        while let Some(mut members) = pending.pop() {
            watch.check_signals()?;
            members.retain(|&gate| self.is_open(gate));
            let unfounded = self.unfounded(&members, inputs, &mut lacking);
            if unfounded.is_empty() {
                self.blame(&members, inputs);
                continue;
            }
            for gate in unfounded {
                self.decide(gate, false);
            }
            self.pass_on();
            finder.forget(&members);
            pending.extend(self.components(members.into_iter(), inputs, &mut finder));
        }
        Ok(())
    }

    /// The components of those among these gates that are still open, the lowest last.
    fn components(
        &self,
        gates: impl Iterator<Item = u32>,
        inputs: &Adjacency<Wire>,
        finder: &mut Components,
    ) -> Vec<Vec<u32>> {
        let is_open = |gate: &u32| self.is_open(*gate);
        let open_inputs = |gate| inputs.of(gate).iter().map(|wire| wire.0).filter(is_open);
        let mut components = Vec::new();
        finder.search(gates.filter(is_open), open_inputs, |members| components.push(members.to_vec()));
        components.reverse();
        components
    }

    /// The members that can't be true unless some of them are to begin with.
    fn unfounded(&self, members: &[u32], inputs: &Adjacency<Wire>, lacking: &mut [Option<u32>]) -> Vec<u32> {
        for &gate in members {
            lacking[gate as usize] = Some(0);
        }
        let mut founded = Vec::new();
        for &gate in members {
            let inside =
                inputs.of(gate).iter().filter(|&&(input, negates)| !negates && lacking[input as usize].is_some());
            let lack = (inside.count() as u32 + 1).saturating_sub(self.gates[gate as usize].to_false);
            lacking[gate as usize] = Some(lack);
            if lack == 0 {
                founded.push(gate);
            }
        }
        while let Some(input) = founded.pop() {
            for &(gate, negates) in self.outputs.of(input) {
                if let (Some(lack @ 1..), false) = (&mut lacking[gate as usize], negates) {
                    *lack -= 1;
                    if *lack == 0 {
                        founded.push(gate);
                    }
                }
            }
        }
        members.iter().copied().filter(|&gate| lacking[gate as usize].take() != Some(0)).collect()
    }

    /// Records why some gates stay undecided: a cycle among them, or else what they rest on.
    fn blame(&mut self, members: &[u32], inputs: &Adjacency<Wire>) {
        let below = || members.iter().flat_map(|&gate| inputs.of(gate));
        let is_cycle =
            below().any(|&(input, negates)| negates && self.is_open(input) && self.blames[input as usize].is_none());
        let inherited = below().find_map(|&(input, _)| self.blames[input as usize]).filter(|_| !is_cycle);
        let atoms = self.ground.atoms().end;
        let instances = members.iter().filter_map(|gate| self.ground.instances.get(gate.checked_sub(atoms)? as usize));
        let is_helper = |atom| !matches!(self.predicates[self.ground.atom(atom).0].key.name, Name::User(_));
        let own = instances.min_by_key(|instance| (is_helper(instance.head), instance.head));
        let blame = inherited.or(own.map(|instance| (instance.head, instance.source)));
        for &gate in members {
            self.blames[gate as usize] = blame;
        }
    }
}

/// An atom needs one of its instances, and an instance all of its links. Under a `forall`, it is the other way round.
fn gates(ground: &Ground, outline: &Outline, predicates: &Predicates) -> Vec<Gate> {
    let gate =
        |needed: u32, inputs: u32| Gate { to_true: needed, to_false: (inputs + 1).saturating_sub(needed), value: None };
    let mut ways = vec![0; ground.atoms().len()];
    for instance in &ground.instances {
        ways[instance.head as usize] += 1;
    }
    let atoms = ground.atoms().zip(ways).map(|(atom, ways)| match ground.atom(atom).0 {
        predicate if is_inverted(predicate, predicates) => gate(ways, ways),
        predicate => gate(outline.tallies.get(&predicate).map_or(1, |&needed| needed as u32), ways),
    });
    let instances = ground.instances.iter().map(|instance| {
        let source = &outline.sources[instance.source as usize];
        // A doubt is one more input, which is never decided.
        let inputs = source.links.len() as u32 + u32::from(source.is_doubtful);
        gate(if is_inverted(source.head, predicates) { 1 } else { inputs }, inputs)
    });
    atoms.chain(instances).collect()
}
