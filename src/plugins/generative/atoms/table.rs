//! Atoms over a table: `odor(f)`, `rain` and `Greater(age,60)`.

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Stop, Term, Value};

use super::comparison_sides::Side;
use super::table_columns::TableAtoms;
use super::{Atoms, Circuit, Literal};
use crate::plugins::generative::codes;
use crate::plugins::generative::data::column::order;
use crate::plugins::generative::ground_atoms::{as_comparison, atoms_in, split, value_of};

impl TableAtoms<'_> {
    fn seen_values(&self, call: &mut Call<'_>, position: usize) -> Result<Vec<Value>, Stop> {
        let column = self.view.column(call, position)?;
        let seen = self.view.seen(call, position)?;
        // The list doubles as it grows, and is sorted or built upon.
        call.check_memory(3 * column.room_for_values(0))?;
        Ok(column.values.iter().zip(seen.iter()).filter(|(_, seen)| **seen).map(|(value, _)| value.clone()).collect())
    }

    /// The columns that an atom is about.
    fn subjects(&self, atom: &Value) -> Result<Vec<usize>, Stop> {
        match split(atom) {
            (head, [_]) => Ok(vec![self.require(head)?]),
            (_, arguments) => Ok(Side::columns_among(self.view, arguments)),
        }
    }
}

impl Atoms for TableAtoms<'_> {
    fn atom(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, atom: &Value) -> Result<Option<Literal>, Stop> {
        if let Some((comparison, left, right)) = as_comparison(atom) {
            return self.compare(call, circuit, comparison, Side::of(self.view, [left, right])?);
        }
        let (head, arguments) = split(atom);
        match (arguments, arguments.try_into()) {
            ([], _) => self.says_yes(call, circuit, head).map(Some),
            ([value], _) => self.has_value(call, circuit, self.require(head)?, value),
            (_, Ok(arguments)) if *head == "Between".into() => self.between(call, circuit, arguments).map(Some),
            _ => Err(Failure::coded(
                codes::INVALID_QUERY,
                format!("{atom} is not an atom of the table {}", self.view.name),
            )
            .with_hint("write column(value), the name of a yes/no column, or a comparison such as Greater(column,60)")
            .into()),
        }
    }

    fn take_needed(&mut self) -> Vec<Literal> {
        std::mem::take(&mut self.needed)
    }

    fn claims(&self, comparison: &Value, is_bound: [bool; 2]) -> bool {
        split(comparison)
            .1
            .iter()
            .zip(is_bound)
            .any(|(side, is_bound)| !is_bound && Side::surely_names(self.view, side))
    }

    fn constants(&mut self, call: &mut Call<'_>, formula: Term<'_>) -> Result<Arc<[Value]>, Stop> {
        let mut constants = Vec::new();
        for atom in atoms_in([formula]) {
            for position in self.subjects(&value_of(atom)?)? {
                constants.extend(self.seen_values(call, position)?);
            }
        }
        constants.sort_by(order);
        constants.dedup();
        Ok(constants.into())
    }

    fn values(&mut self, call: &mut Call<'_>, atom: &Value, _: usize) -> Result<Vec<Value>, Stop> {
        match self.subjects(atom)?[..] {
            [position, ..] => self.seen_values(call, position),
            [] => Err(Stop::coded(
                Code::UNKNOWN_COLUMN,
                format!("a variable takes its values from a column, but this {} names none", split(atom).0),
            )),
        }
    }

    fn vocabulary(&mut self, call: &mut Call<'_>) -> Result<Vec<Value>, Stop> {
        let mut atoms = Vec::new();
        for position in self.view.positions_but_weight() {
            let (name, _) = &self.view.columns()[position];
            if self.view.column(call, position)?.truths.is_some() {
                atoms.push(name.into());
            } else {
                atoms.extend(self.seen_values(call, position)?.into_iter().map(|value| Value::apply(name, [value])));
            }
        }
        Ok(atoms)
    }
}
