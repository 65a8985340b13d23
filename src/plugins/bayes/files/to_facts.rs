//! A network, stated as facts.

use belfrog::procedure::Piece;
use belfrog::{Error, Form, Invocation, Number, Result, Value};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::network_file::{FileVariable, NetworkFile};
use super::tables::divide_by_sum;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::network::facts::PREDICATES;

/// Asserts a network as `load-network` does, with each row divided by its sum.
pub fn assert_network(invocation: &mut Invocation<'_>, mut network: NetworkFile) -> Result<()> {
    for FileVariable { name, states, table, .. } in &mut network.variables {
        for row in table.chunks_mut(states.len()) {
            if row.iter().any(|value| *value < Number::ZERO) || row.iter().all(|value| *value == Number::ZERO) {
                return Err(Error::new(codes::INVALID_PROBABILITY, format!("a row of {name} is no distribution")));
            }
            divide_by_sum(row);
        }
    }
    assert_balanced(invocation, network);
    Ok(())
}

/// Asserts a network whose rows each sum to exactly 1.
pub fn assert_balanced(invocation: &mut Invocation<'_>, network: NetworkFile) {
    let facts = Facts::of(&network);
    for choice in facts.choices {
        invocation.assert(choice);
    }
    for ((predicate, arity), rows) in PREDICATES.into_iter().zip(facts.rows) {
        invocation.assert_rows(predicate, arity, rows.values, rows.cells);
    }
}

/// The facts of one predicate, with each distinct argument held once.
#[derive(Default)]
pub struct Rows {
    pub values: Vec<Piece>,
    /// Positions in `values`, fact after fact.
    pub cells: Vec<u32>,
    numbers: HashMap<Number, u32>,
    /// The position of each variable's first event.
    events: HashMap<usize, u32>,
}

impl Rows {
    fn add(&mut self, piece: Piece) -> u32 {
        self.values.push(piece);
        self.values.len() as u32 - 1
    }

    /// The position of a variable's first event, which the others follow.
    fn first_event(&mut self, network: &NetworkFile, variable: usize) -> u32 {
        *self.events.entry(variable).or_insert_with(|| {
            let first = self.values.len() as u32;
            self.values.extend(network.variables[variable].events().map(Piece::Value));
            first
        })
    }

    fn push(&mut self, event: u32, given: &[u32], probability: &Number) {
        let number = self.numbers.get(probability).copied().unwrap_or_else(|| {
            self.numbers.insert(probability.clone(), self.values.len() as u32);
            self.add(Piece::Value(probability.clone().into()))
        });
        self.cells.extend([event].iter().chain(given).chain([&number]));
    }
}

#[derive(Default)]
pub struct Facts {
    /// The `andor(1,1)`s that make events the states of variables.
    pub choices: Vec<Value>,
    /// The facts of each of `P`, `CP` and `JCP`.
    pub rows: [Rows; 3],
}

impl Facts {
    pub fn of(network: &NetworkFile) -> Self {
        let mut facts = Self::default();
        for (index, variable) in network.variables.iter().enumerate() {
            facts.add_choices(variable);
            facts.add_table(network, index);
        }
        facts
    }

    fn add_choices(&mut self, variable: &FileVariable) {
        if is_uncertain(variable) && !is_boolean(variable) {
            self.choices.push(Value::andor(1, 1, variable.events()));
        }
        for (state, synonym) in variable.own_events.iter().flat_map(|events| &events.synonyms) {
            self.choices.push(Value::andor(1, 1, [variable.event(*state), !synonym.clone()]));
        }
    }

    fn add_table(&mut self, network: &NetworkFile, index: usize) {
        let child = &network.variables[index];
        let matters = |&parent: &usize| is_uncertain(child) && is_uncertain(&network.variables[parent]);
        let parents: SmallVec<[usize; 4]> = child.parents.iter().copied().filter(matters).collect();
        let is_conjunction = parents.len() > 2;
        let rows = &mut self.rows[if is_conjunction { 1 } else { parents.len() }];
        let first_event = rows.first_event(network, index);
        let firsts: SmallVec<[u32; 4]> = parents.iter().map(|&parent| rows.first_event(network, parent)).collect();
        // Of an event and its negation, one gets the remainder.
        let stated = if is_boolean(child) { 1 } else { child.states.len() };
        let mut case: SmallVec<[usize; 4]> = smallvec![0; parents.len()];
        for probabilities in child.rows() {
            let events = case.iter().zip(&firsts).map(|(&state, first)| first + state as u32);
            let given: SmallVec<[u32; 2]> = if is_conjunction {
                let count = parents.len() as u32;
                smallvec![rows.add(Piece::Compound(Form::AndOr { min: count, max: count }, events.collect()))]
            } else {
                events.collect()
            };
            for (event, probability) in (first_event..).zip(&probabilities[..stated]) {
                rows.push(event, &given, probability);
            }
            network.next_case(&parents, &mut case);
        }
    }
}

/// A variable with one state is certain, so it needs no `andor(1,1)`, and is no condition.
fn is_uncertain(variable: &FileVariable) -> bool {
    variable.states.len() > 1
}

fn is_boolean(variable: &FileVariable) -> bool {
    variable.own_events.as_ref().is_some_and(|events| events.is_boolean())
}
