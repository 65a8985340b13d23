//! A file's tables, checked and stated as facts.

use belfrog::procedure::Piece;
use belfrog::{Form, Number, Value};
use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::BifError;
use super::parser::{Block, Entry, Kind, Network, Values};
use super::scanner::Word;
use super::structure::{Declared, check_structure};
use crate::plugins::bayes::distribution::total;

/// The significant digits of a probability that was divided by its row's sum.
const DIGITS: usize = 15;

/// About what a state, and a row of a table, take until they are asserted.
const STATE_BYTES: usize = 400;
const ROW_BYTES: usize = 200;

/// The facts of one predicate, with each distinct argument held once.
#[derive(Default)]
pub struct Rows<'t> {
    pub values: Vec<Piece>,
    /// Positions in `values`, fact after fact.
    pub cells: Vec<u32>,
    numbers: HashMap<Number, u32>,
    /// The position of each variable's first event.
    events: HashMap<&'t str, u32>,
}

impl<'t> Rows<'t> {
    fn add(&mut self, piece: Piece) -> u32 {
        self.values.push(piece);
        self.values.len() as u32 - 1
    }

    /// The position of a variable's first event, which the others follow.
    fn first_event(&mut self, variable: &Declared<'t>) -> u32 {
        *self.events.entry(variable.name).or_insert_with(|| {
            self.values.extend(variable.events().map(Piece::Value));
            (self.values.len() - variable.states.len()) as u32
        })
    }

    fn push(&mut self, event: u32, given: &[u32], probability: Number) {
        let number = self.numbers.get(&probability).copied().unwrap_or_else(|| {
            self.numbers.insert(probability.clone(), self.values.len() as u32);
            self.add(Piece::Value(probability.into()))
        });
        self.cells.extend([event].iter().chain(given).chain([&number]));
    }
}

#[derive(Default)]
pub struct Facts<'t> {
    /// An `andor(1,1)` for each variable.
    pub variables: Vec<Value>,
    /// The facts of each of `P`, `CP` and `JCP`.
    pub rows: [Rows<'t>; 3],
}

/// `check_memory` fails if there is no room for that many bytes.
pub fn state<'t>(
    network: &Network<'t>,
    check_memory: &dyn Fn(usize) -> belfrog::Result<()>,
) -> Result<Facts<'t>, BifError> {
    let ask_for = |bytes: usize| {
        check_memory(bytes)
            .map_err(|error| BifError { code: error.code(), ..BifError::new(0, &error.diagnostic().message) })
    };
    let state_bytes = STATE_BYTES * network.variables.iter().map(|variable| variable.states.len()).sum::<usize>();
    ask_for(state_bytes)?;
    let mut numbers = HashMap::new();
    let mut variables = Vec::new();
    for variable in &network.variables {
        let name = variable.name.text;
        if numbers.insert(name, variables.len()).is_some() {
            return Err(BifError::new(variable.name.at, format!("{name} is declared twice")));
        }
        let mut state_numbers = HashMap::new();
        for (number, state) in variable.states.iter().enumerate() {
            if state_numbers.insert(state.text, number).is_some() {
                return Err(BifError::new(state.at, format!("{name} has the state {} twice", state.text)));
            }
        }
        let states: Vec<_> = variable.states.iter().map(|state| state.text).collect();
        variables.push(Declared { name, states, state_numbers });
    }
    let families = check_structure(network, &numbers, &variables)?;
    let rows = |parents: &[usize]| parents.iter().map(|&parent| variables[parent].states.len()).product::<usize>();
    let row_bytes = families.iter().map(|(_, parents)| rows(parents) * (ROW_BYTES + 4 * parents.len()));
    ask_for(state_bytes + row_bytes.sum::<usize>())?;
    let mut facts = Facts::default();
    for (block, (child, parents)) in network.blocks.iter().zip(families) {
        let parents: Vec<_> = parents.into_iter().map(|parent| &variables[parent]).collect();
        let table = Table { block, child: &variables[child], parents };
        table.state(table.rows()?, &mut facts);
    }
    Ok(facts)
}

struct Table<'n, 't> {
    block: &'n Block<'t>,
    child: &'n Declared<'t>,
    parents: Vec<&'n Declared<'t>>,
}

impl<'t> Table<'_, 't> {
    /// Each parent with its state in a row. The last parent changes fastest.
    fn case(&self, mut row: usize) -> SmallVec<[(&Declared<'_>, usize); 4]> {
        let mut case = SmallVec::new();
        for &parent in self.parents.iter().rev() {
            case.push((parent, row % parent.states.len()));
            row /= parent.states.len();
        }
        case.reverse();
        case
    }

    fn describe(&self, row: usize) -> String {
        let states: Vec<_> = self.case(row).into_iter().map(|(parent, state)| parent.states[state]).collect();
        if states.is_empty() { String::new() } else { format!(" for ({})", states.join(", ")) }
    }

    fn row_number(&self, at: usize, states: &[Word<'_>]) -> Result<usize, BifError> {
        if states.len() != self.parents.len() {
            let name = self.child.name;
            let parents = self.parents.len();
            return Err(BifError::new(
                at,
                format!("{name} has {parents} parents, but this row names {} states", states.len()),
            ));
        }
        self.parents.iter().zip(states).try_fold(0, |row, (parent, state)| match parent.state_numbers.get(state.text) {
            Some(number) => Ok(row * parent.states.len() + number),
            None => Err(BifError::new(state.at, format!("{} has no state {}", parent.name, state.text))),
        })
    }

    fn rows(&self) -> Result<Vec<Values>, BifError> {
        let name = self.child.name;
        let width = self.child.states.len();
        let count: usize = self.parents.iter().map(|parent| parent.states.len()).product();
        let mut rows = vec![None; count];
        let mut default = None;
        for Entry { at, kind, values } in &self.block.entries {
            let needed = if matches!(kind, Kind::Table) { width * count } else { width };
            if values.len() != needed {
                return Err(BifError::new(
                    *at,
                    format!("{name} needs {needed} probabilities here, but has {}", values.len()),
                ));
            }
            let fill = |slot: &mut Option<Values>, values: Values, row: Option<usize>| {
                let which = || row.map_or_else(|| " by default".to_owned(), |row| self.describe(row));
                let values = balanced(values).map_err(|sum| {
                    BifError::new(*at, format!("the probabilities of {name}{} sum to {sum}, not to 1", which()))
                })?;
                match slot.replace(values) {
                    Some(_) => Err(BifError::new(*at, format!("{name} has a second row{}", which()))),
                    None => Ok(()),
                }
            };
            match kind {
                Kind::Default => fill(&mut default, values.clone(), None)?,
                Kind::Row(states) => {
                    let row = self.row_number(*at, states)?;
                    fill(&mut rows[row], values.clone(), Some(row))?;
                }
                Kind::Table => {
                    for (row, slot) in rows.iter_mut().enumerate() {
                        fill(slot, values[row..].iter().step_by(count).cloned().collect(), Some(row))?;
                    }
                }
            }
        }
        let missing = |row| BifError::new(self.block.child.at, format!("{name} has no row{}", self.describe(row)));
        rows.into_iter()
            .enumerate()
            .map(|(at, row)| row.or_else(|| default.clone()).ok_or_else(|| missing(at)))
            .collect()
    }

    /// A variable with one state is certain, so it needs no `andor(1,1)`, and is no condition.
    fn state(&self, table: Vec<Values>, facts: &mut Facts<'t>) {
        let is_uncertain = |variable: &Declared<'_>| variable.states.len() > 1;
        let parents: Vec<_> =
            self.parents.iter().filter(|parent| is_uncertain(self.child) && is_uncertain(parent)).collect();
        if is_uncertain(self.child) {
            facts.variables.push(Value::andor(1, 1, self.child.events()));
        }
        let is_conjunction = parents.len() > 2;
        let rows = &mut facts.rows[if is_conjunction { 1 } else { parents.len() }];
        let first_event = rows.first_event(self.child);
        let firsts: Vec<u32> = parents.iter().map(|parent| rows.first_event(parent)).collect();
        for (row, probabilities) in table.into_iter().enumerate() {
            let case = self.case(row).into_iter().filter(|(parent, _)| is_uncertain(parent));
            let events = case.zip(&firsts).map(|((_, state), first)| first + state as u32);
            let given: SmallVec<[u32; 2]> = if is_conjunction {
                let count = parents.len() as u32;
                smallvec![rows.add(Piece::Compound(Form::AndOr { min: count, max: count }, events.collect()))]
            } else {
                events.collect()
            };
            for (event, probability) in (first_event..).zip(probabilities) {
                rows.push(event, &given, probability);
            }
        }
    }
}

/// A row divided by its sum, so that it sums to exactly 1; or else the sum, if that is further from 1 than pgmpy allows.
fn balanced(mut row: Values) -> Result<Values, Number> {
    let sum = total(&row);
    if sum == Number::ONE {
        return Ok(row);
    }
    if !(Number::scaled(99, -2)..=Number::scaled(101, -2)).contains(&sum) {
        return Err(sum);
    }
    for value in row.iter_mut() {
        *value = value.rounded_quotient(&sum, DIGITS).unwrap_or(Number::ZERO);
    }
    let left_over = &Number::ONE - &total(&row);
    if let Some(greatest) = row.iter_mut().max() {
        *greatest = &*greatest + &left_over;
    }
    Ok(row)
}
