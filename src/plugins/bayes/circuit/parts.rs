//! Cutting a circuit down to what a question needs, in parts that share no variable.

use petgraph::unionfind::UnionFind;

use super::{Circuit, Node, Part, Signal};

const UNUSED: u32 = u32::MAX;

pub struct Parts {
    pub parts: Vec<Part>,
    /// For each node that is used, its part and its number there.
    places: Vec<(u32, u32)>,
}

impl Parts {
    /// There are none if what is observed is plainly impossible. Each part's wanted signals stay in their order.
    pub fn of(circuit: &Circuit, observed: &[Signal], wanted: &[Signal]) -> Option<Self> {
        let observed = conjuncts(circuit, observed)?;
        let wanted = wanted.iter().copied().filter(|signal| signal.value().is_none());
        let count = circuit.nodes.len();
        let mut is_used = vec![false; count];
        for signal in observed.iter().copied().chain(wanted.clone()) {
            is_used[signal.node()] = true;
        }
        let mut links = UnionFind::<u32>::new(count);
        for node in (1..count).rev() {
            if is_used[node] {
                circuit.for_each_below(node, |below| {
                    is_used[below] = true;
                    links.union(node as u32, below as u32);
                });
            }
        }
        let mut parts = Self { parts: Vec::new(), places: vec![(UNUSED, 0); count] };
        let mut numbers = vec![UNUSED; count];
        for node in (1..count).filter(|&node| is_used[node]) {
            let number = &mut numbers[links.find_mut(node as u32) as usize];
            if *number == UNUSED {
                *number = parts.parts.len() as u32;
                parts.parts.push(Part::default());
            }
            parts.copy(circuit, node, *number);
        }
        for signal in observed {
            let (part, own) = parts.place(signal);
            parts.parts[part].observed.push(own);
        }
        for signal in wanted {
            let (part, own) = parts.place(signal);
            parts.parts[part].wanted.push(own);
        }
        Some(parts)
    }

    /// The part of a signal that is used, and what it is there.
    pub fn place(&self, signal: Signal) -> (usize, Signal) {
        (self.places[signal.node()].0 as usize, moved(&self.places, signal))
    }

    /// What is said of each wanted signal, from what each part says of its own, or from its truth if it is constant.
    pub fn gather<T>(
        &self,
        wanted: &[Signal],
        found: impl Iterator<Item = Vec<T>>,
        of_constant: impl Fn(bool) -> T,
    ) -> Vec<T> {
        let mut found: Vec<_> = found.map(Vec::into_iter).collect();
        let said = |&signal: &Signal| match signal.value() {
            Some(truth) => Some(of_constant(truth)),
            None => found[self.place(signal).0].next(),
        };
        wanted.iter().filter_map(said).collect()
    }

    /// The circuit's number for each of a part's nodes.
    pub fn originals(&self, part: usize) -> Vec<usize> {
        let own = (1..self.places.len()).filter(|&node| self.places[node].0 as usize == part);
        [0].into_iter().chain(own).collect()
    }

    fn copy(&mut self, circuit: &Circuit, node: usize, part: u32) {
        let places = &self.places;
        let own = &mut self.parts[part as usize].circuit;
        let copy = match circuit.nodes[node] {
            Node::True => Signal::TRUE,
            Node::Variable(number) => {
                let mut variable = circuit.variables[number as usize].clone();
                for parent in &mut variable.parents {
                    *parent = places[*parent].1 as usize;
                }
                own.variables.push(variable);
                own.push(Node::Variable(own.variables.len() as u32 - 1))
            }
            Node::Is { variable, state } => own.push(Node::Is { variable: places[variable as usize].1, state }),
            Node::All { .. } => own.push_all(circuit.inputs(node).iter().map(|&input| moved(places, input))),
            Node::Cycle(number) => {
                let mut cycle = circuit.cycles[number as usize].clone();
                for rule in &mut cycle.rules {
                    rule.guard = rule.guard.map(|guard| moved(places, guard));
                }
                own.cycles.push(cycle);
                own.push(Node::Cycle(own.cycles.len() as u32 - 1))
            }
            Node::Output { cycle, bound } => own.push(Node::Output { cycle: places[cycle as usize].1, bound }),
        };
        self.places[node] = (part, copy.node() as u32);
    }
}

fn moved(places: &[(u32, u32)], signal: Signal) -> Signal {
    Signal::of(places[signal.node()].1 as usize).negated_if(signal.is_negated())
}

/// The observations, with the inputs of each gate that is true in its place. Those may well be independent.
fn conjuncts(circuit: &Circuit, observed: &[Signal]) -> Option<Vec<Signal>> {
    let mut pending = observed.to_vec();
    let mut is_opened = vec![false; if observed.is_empty() { 0 } else { circuit.nodes.len() }];
    let mut found = Vec::new();
    while let Some(signal) = pending.pop() {
        let inputs = circuit.inputs(signal.node());
        match signal.value() {
            Some(true) => {}
            Some(false) => return None,
            None if signal.is_negated() || inputs.is_empty() => found.push(signal),
            None if std::mem::replace(&mut is_opened[signal.node()], true) => {}
            None => pending.extend(inputs),
        }
    }
    found.sort_unstable();
    found.dedup();
    Some(found)
}
