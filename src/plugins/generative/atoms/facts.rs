//! Atoms over `Datum` and `TrueIn` facts.

use std::sync::Arc;

use belfrog::{Call, Stop, Term, Value};
use hashbrown::HashSet;

use super::{Atoms, Circuit, Literal};
use crate::plugins::generative::data::StatedData;
use crate::plugins::generative::ground_atoms::{as_comparison, split};

pub struct FactAtoms<'a>(pub &'a StatedData);

impl Atoms for FactAtoms<'_> {
    fn atom(&mut self, _: &mut Call<'_>, circuit: &mut Circuit, atom: &Value) -> Result<Option<Literal>, Stop> {
        if let Some(data) = self.0.atoms.get(atom) {
            return Ok(Some(circuit.sparse(data)));
        }
        match as_comparison(atom) {
            Some((comparison, left, right)) if !self.claims(atom, [false; 2]) => {
                Ok(comparison.test(left, right).map(Literal::constant))
            }
            _ => Ok(None),
        }
    }

    /// A comparison's name is the data's own if they use it.
    fn claims(&self, comparison: &Value, _: [bool; 2]) -> bool {
        self.0.arguments(split(comparison).0, 2).next().is_some()
    }

    fn constants(&mut self, _: &mut Call<'_>, _: Term<'_>) -> Result<Arc<[Value]>, Stop> {
        Ok(Arc::clone(self.0.constants()))
    }

    fn values(&mut self, _: &mut Call<'_>, atom: &Value, position: usize) -> Result<Vec<Value>, Stop> {
        let (head, arguments) = split(atom);
        let values: HashSet<_> = self.0.arguments(head, arguments.len()).map(|found| &found[position]).collect();
        Ok(values.into_iter().cloned().collect())
    }

    fn vocabulary(&mut self, _: &mut Call<'_>) -> Result<Vec<Value>, Stop> {
        Ok(self.0.atoms.keys().cloned().collect())
    }
}
