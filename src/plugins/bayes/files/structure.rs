//! Checking that a file's variables and blocks make a network.

use belfrog::Value;
use hashbrown::HashMap;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::BifError;
use super::parser::{Block, Network};
use super::scanner::Word;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::limits::MAX_NETWORK_FILE_CELLS;

pub struct Declared<'t> {
    pub name: &'t str,
    pub states: Vec<&'t str>,
    pub state_numbers: HashMap<&'t str, usize>,
}

impl Declared<'_> {
    pub fn events(&self) -> impl Iterator<Item = Value> {
        self.states.iter().map(|&state| Value::apply(self.name, [state]))
    }
}

/// The child and the parents of each block, once every variable has one block and none is its own ancestor.
pub fn check_structure(
    network: &Network<'_>,
    numbers: &HashMap<&str, usize>,
    variables: &[Declared<'_>],
) -> Result<Vec<(usize, Vec<usize>)>, BifError> {
    let number = |name: &Word<'_>| {
        numbers
            .get(name.text)
            .copied()
            .ok_or_else(|| BifError::new(name.at, format!("no variable is named {}", name.text)))
    };
    let mut graph = DiGraph::<Option<Word<'_>>, ()>::new();
    for _ in variables {
        graph.add_node(None);
    }
    let mut families = Vec::new();
    let mut cells = 0.0;
    for Block { child: name, parents: names, .. } in &network.blocks {
        let child = number(name)?;
        let parents = names.iter().map(number).collect::<Result<Vec<_>, _>>()?;
        if graph[NodeIndex::new(child)].replace(*name).is_some() {
            return Err(BifError::new(name.at, format!("{} has a second probability block", name.text)));
        }
        for (&parent, word) in parents.iter().zip(names) {
            if graph.contains_edge(NodeIndex::new(child), NodeIndex::new(parent)) {
                return Err(BifError::new(word.at, format!("{} has the parent {} twice", name.text, word.text)));
            }
            graph.add_edge(NodeIndex::new(child), NodeIndex::new(parent), ());
        }
        cells += parents.iter().chain([&child]).map(|&member| variables[member].states.len() as f64).product::<f64>();
        if cells > MAX_NETWORK_FILE_CELLS as f64 {
            let message = format!(
                "with that of {}, the tables have {cells:.0} cells, and the limit is {MAX_NETWORK_FILE_CELLS}",
                name.text
            );
            return Err(BifError { code: codes::NETWORK_LIMIT, ..BifError::new(name.at, message) });
        }
        families.push((child, parents));
    }
    if let Some(missing) = graph.node_weights().position(Option::is_none) {
        let name = network.variables[missing].name;
        return Err(BifError::new(name.at, format!("{} has no probability block", name.text)));
    }
    match member_of_a_cycle(&graph).and_then(|member| graph[member]) {
        Some(name) => {
            Err(BifError::new(name.at, format!("the network has a cycle: {} is its own ancestor", name.text)))
        }
        None => Ok(families),
    }
}

fn member_of_a_cycle<T>(graph: &DiGraph<T, ()>) -> Option<NodeIndex> {
    if toposort(graph, None).is_ok() {
        return None;
    }
    let is_cycle = |members: &Vec<NodeIndex>| members.len() > 1 || graph.contains_edge(members[0], members[0]);
    petgraph::algo::kosaraju_scc(graph).into_iter().find(is_cycle).map(|members| members[0])
}
