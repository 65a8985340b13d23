//! From the entries of a variable's block to its full table.

use belfrog::Number;

use super::fault::Fault;
use super::parsed::{Entry, Kind, Values, Word};
use super::structure::{Declared, Structure};
use crate::plugins::bayes::distribution::total;

/// The significant digits of a probability that was divided by its row's sum.
const DIGITS: usize = 15;

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Probabilities,
    /// Its variables and their parents. Its numbers may be placeholders.
    Shape,
}

pub struct Table<'s> {
    structure: &'s Structure<'s>,
    child: &'s Declared<'s>,
    purpose: Purpose,
    /// Row after row, and then the default row.
    cells: Vec<Number>,
    is_filled: Vec<bool>,
}

impl<'s> Table<'s> {
    pub fn new(structure: &'s Structure<'s>, child: &'s Declared<'s>, purpose: Purpose) -> Self {
        let rows = structure.row_count(child) + 1;
        let cells = vec![Number::ZERO; rows * child.states.len()];
        Self { structure, child, purpose, cells, is_filled: vec![false; rows] }
    }

    /// Row after row, each summing to exactly 1.
    pub fn cells(mut self) -> Result<Vec<Number>, Fault> {
        let Declared { name, states, block, .. } = self.child;
        for entry in block.iter().flat_map(|block| &block.entries) {
            self.add(entry)?;
        }
        let default_row = self.default_row();
        let (rows, default) = self.cells.split_at_mut(default_row * states.len());
        if !self.is_filled[default_row] && self.purpose == Purpose::Shape {
            default.fill(Number::ONE);
            divide_by_sum(default);
            self.is_filled[default_row] = true;
        }
        for (row, _) in rows.chunks_mut(states.len()).zip(&self.is_filled).filter(|(_, is_filled)| !**is_filled) {
            row.clone_from_slice(default);
        }
        if !self.is_filled[default_row]
            && let Some(row) = self.is_filled[..default_row].iter().position(|is_filled| !is_filled)
        {
            let at = block.map_or(name.at, |block| block.child.at);
            return Err(Fault::new(at, format!("{} has no row{}", name.text, self.describe(row))));
        }
        self.cells.truncate(default_row * states.len());
        Ok(self.cells)
    }

    fn default_row(&self) -> usize {
        self.is_filled.len() - 1
    }

    fn parents(&self) -> impl DoubleEndedIterator<Item = &'s Declared<'s>> + use<'s> {
        let variables = &self.structure.variables;
        self.child.parents.iter().map(move |&parent| &variables[parent])
    }

    fn describe(&self, mut row: usize) -> String {
        if row == self.default_row() {
            return " by default".to_owned();
        }
        let mut states = Vec::new();
        for parent in self.parents().rev() {
            states.push(parent.states[row % parent.states.len()].text);
            row /= parent.states.len();
        }
        states.reverse();
        if states.is_empty() { String::new() } else { format!(" for ({})", states.join(", ")) }
    }

    fn row_number(&self, at: usize, states: &[Word<'_>]) -> Result<usize, Fault> {
        let parents = self.child.parents.len();
        if states.len() != parents {
            let name = self.child.name.text;
            return Err(Fault::new(
                at,
                format!("{name} has {parents} parents, but this row names {} states", states.len()),
            ));
        }
        self.parents().zip(states).try_fold(0, |row, (parent, state)| match parent.state_numbers.get(state.text) {
            Some(number) => Ok(row * parent.states.len() + number),
            None => Err(Fault::new(state.at, format!("{} has no state {}", parent.name.text, state.text))),
        })
    }

    /// The values of an entry, if it has as many as it should.
    fn values<'e>(&self, entry: &'e Entry<'_>) -> Result<&'e Values, Fault> {
        let values = entry.values.as_ref().map_err(|fault| Fault::clone(fault))?;
        let rows = if matches!(entry.kind, Kind::Columns | Kind::Rows(_)) { self.default_row() } else { 1 };
        let needed = rows * self.child.states.len();
        if values.len() != needed {
            let name = self.child.name.text;
            return Err(Fault::new(
                entry.at,
                format!("{name} needs {needed} probabilities here, but has {}", values.len()),
            ));
        }
        Ok(values)
    }

    fn add(&mut self, entry: &Entry<'_>) -> Result<(), Fault> {
        let values = match self.values(entry) {
            Err(_) if self.purpose == Purpose::Shape => return Ok(()),
            values => values?,
        };
        let count = self.default_row();
        let width = self.child.states.len();
        match &entry.kind {
            Kind::Default => self.fill(self.default_row(), values.iter(), entry.at),
            Kind::Row(states) => self.fill(self.row_number(entry.at, states)?, values.iter(), entry.at),
            Kind::Columns => {
                (0..count).try_for_each(|row| self.fill(row, values[row..].iter().step_by(count), entry.at))
            }
            Kind::Rows(places) => {
                (0..count).try_for_each(|row| self.fill(row, values[row * width..].iter(), places[row * width]))
            }
        }
    }

    /// Gives a row the first of these values.
    fn fill<'v>(&mut self, row: usize, values: impl Iterator<Item = &'v Number>, at: usize) -> Result<(), Fault> {
        let name = self.child.name.text;
        if self.is_filled[row] {
            return Err(Fault::new(at, format!("{name} has a second row{}", self.describe(row))));
        }
        let width = self.child.states.len();
        let cells = &mut self.cells[row * width..][..width];
        for (cell, value) in cells.iter_mut().zip(values) {
            cell.clone_from(value);
        }
        let sum = total(&*cells);
        if sum == Number::ONE {
            self.is_filled[row] = true;
        } else if (Number::scaled(99, -2)..=Number::scaled(101, -2)).contains(&sum) {
            // pgmpy allows as much.
            divide_by_sum(cells);
            self.is_filled[row] = true;
        } else if self.purpose == Purpose::Probabilities {
            return Err(Fault::new(
                at,
                format!("the probabilities of {name}{} sum to {sum}, not to 1", self.describe(row)),
            ));
        }
        Ok(())
    }
}

/// Makes a row sum to exactly 1, and keeps its proportions as nearly as that allows.
pub fn divide_by_sum(row: &mut [Number]) {
    let sum = total(&*row);
    if sum == Number::ONE {
        return;
    }
    for value in row.iter_mut() {
        *value = value.rounded_quotient(&sum, DIGITS).unwrap_or(Number::ZERO);
    }
    absorb_rounding(row);
}

/// Gives the greatest value of a row what the row's sum misses 1 by.
pub fn absorb_rounding(row: &mut [Number]) {
    let left_over = &Number::ONE - &total(&*row);
    if left_over != Number::ZERO
        && let Some(greatest) = row.iter_mut().max()
    {
        *greatest = &*greatest + &left_over;
    }
}
