//! Checking that a file's variables and blocks make a network.

use hashbrown::HashMap;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::fault::Fault;
use super::parsed::{Block, ParsedFile, Variable, Word};
use crate::plugins::bayes::limits::MAX_NETWORK_FILE_CELLS;

pub struct Declared<'p> {
    pub name: Word<'p>,
    pub states: &'p [Word<'p>],
    pub state_numbers: HashMap<&'p str, usize>,
    pub block: Option<&'p Block<'p>>,
    pub parents: Vec<usize>,
}

impl<'p> Declared<'p> {
    fn new(Variable { name, states, .. }: &'p Variable<'p>) -> Result<Self, Fault> {
        if states.is_empty() {
            return Err(Fault::new(name.at, format!("{} has no states", name.text)));
        }
        let mut state_numbers = HashMap::with_capacity(states.len());
        for (number, state) in states.iter().enumerate() {
            if state_numbers.insert(state.text, number).is_some() {
                return Err(Fault::new(state.at, format!("{} has the state {} twice", name.text, state.text)));
            }
        }
        Ok(Self { name: *name, states, state_numbers, block: None, parents: Vec::new() })
    }
}

/// Variables with names of their own, of which none has two blocks or is its own ancestor.
pub struct Structure<'p> {
    pub variables: Vec<Declared<'p>>,
}

impl<'p> Structure<'p> {
    pub fn of(parsed: &'p ParsedFile<'p>) -> Result<Self, Fault> {
        let mut numbers = HashMap::with_capacity(parsed.variables.len());
        let mut variables = Vec::with_capacity(parsed.variables.len());
        let mut graph = DiGraph::<(), ()>::new();
        for variable in &parsed.variables {
            let name = variable.name;
            if numbers.insert(name.text, variables.len()).is_some() {
                return Err(Fault::new(name.at, format!("{} is declared twice", name.text)));
            }
            variables.push(Declared::new(variable)?);
            graph.add_node(());
        }
        let number = |name: &Word<'_>| {
            let unknown = || Fault::new(name.at, format!("no variable is named {}", name.text));
            numbers.get(name.text).copied().ok_or_else(unknown)
        };
        let mut last_children = vec![None; variables.len()];
        let mut cells = 0.0;
        for block @ Block { child: name, parents: names, .. } in &parsed.blocks {
            let child = number(name)?;
            let parents = names.iter().map(number).collect::<Result<Vec<_>, _>>()?;
            if variables[child].block.replace(block).is_some() {
                return Err(Fault::new(name.at, format!("{} has a second table of probabilities", name.text)));
            }
            for (&parent, word) in parents.iter().zip(names) {
                if last_children[parent].replace(child) == Some(child) {
                    return Err(Fault::new(word.at, format!("{} has the parent {} twice", name.text, word.text)));
                }
                graph.add_edge(NodeIndex::new(child), NodeIndex::new(parent), ());
            }
            let family = parents.iter().chain([&child]);
            cells += family.map(|&member| variables[member].states.len() as f64).product::<f64>();
            if let Some(message) = too_many_cells(cells, &name.text) {
                return Err(Fault::limit(name.at, message));
            }
            variables[child].parents = parents;
        }
        if let Some(Block { child, .. }) = member_of_a_cycle(&graph).and_then(|member| variables[member.index()].block)
        {
            return Err(Fault::new(child.at, format!("the network has a cycle: {} is its own ancestor", child.text)));
        }
        Ok(Self { variables })
    }

    pub fn row_count(&self, variable: &Declared<'_>) -> usize {
        variable.parents.iter().map(|&parent| self.variables[parent].states.len()).product()
    }
}

/// The message for tables that have passed the limit with that of the variable `latest`.
pub fn too_many_cells(cells: f64, latest: &dyn std::fmt::Display) -> Option<String> {
    (cells > MAX_NETWORK_FILE_CELLS as f64).then(|| {
        format!("with that of {latest}, the tables have {cells:.0} cells, and the limit is {MAX_NETWORK_FILE_CELLS}")
    })
}

fn member_of_a_cycle(graph: &DiGraph<(), ()>) -> Option<NodeIndex> {
    if toposort(graph, None).is_ok() {
        return None;
    }
    let is_cycle = |members: &Vec<NodeIndex>| members.len() > 1 || graph.contains_edge(members[0], members[0]);
    petgraph::algo::kosaraju_scc(graph).into_iter().find(is_cycle).map(|members| members[0])
}
