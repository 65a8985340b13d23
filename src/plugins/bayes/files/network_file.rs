//! A network as every format holds it: named variables with named states, and full tables.

use belfrog::{Number, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetworkFile {
    pub variables: Vec<FileVariable>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileVariable {
    pub name: String,
    pub states: Vec<String>,
    /// Positions among the file's variables.
    pub parents: Vec<usize>,
    /// Row after row, with the last parent changing fastest. Each row is a distribution over the states.
    pub table: Vec<Number>,
    /// What the states stand for, unless each is the event `name(state)`.
    pub own_events: Option<Box<OwnEvents>>,
}

/// The events of a variable whose names in a file don't say them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnEvents {
    /// An event, which may be negated, for each state.
    pub states: Vec<Value>,
    /// Further events, each with the state in which alone it holds.
    pub synonyms: Vec<(usize, Value)>,
}

impl OwnEvents {
    /// Whether the states are an event and its negation.
    pub fn is_boolean(&self) -> bool {
        matches!(&self.states[..], [event, Value::Not(denied)] | [Value::Not(denied), event] if event == &**denied)
    }
}

impl FileVariable {
    /// The event that a state is in the knowledge base. It may be a negated one.
    pub fn event(&self, state: usize) -> Value {
        match &self.own_events {
            Some(events) => events.states[state].clone(),
            None => Value::apply(&self.name, [&self.states[state]]),
        }
    }

    pub fn events(&self) -> impl Iterator<Item = Value> {
        (0..self.states.len()).map(|state| self.event(state))
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Number]> {
        self.table.chunks(self.states.len())
    }
}

impl NetworkFile {
    /// Moves `case`, which holds a state of each of these parents, on to the next row. The last is followed by the first.
    pub fn next_case(&self, parents: &[usize], case: &mut [usize]) {
        for (state, &parent) in case.iter_mut().zip(parents).rev() {
            *state += 1;
            if *state < self.variables[parent].states.len() {
                return;
            }
            *state = 0;
        }
    }
}
