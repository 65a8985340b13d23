//! Atoms over all valuations. In valuation number `n`, the question's atom number `k` is bit `k` of `n`.

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Form, Stop, Term, Value};
use hashbrown::HashMap;

use super::{Atoms, Circuit, Literal};
use crate::plugins::generative::codes;
use crate::plugins::generative::data::column::order;
use crate::plugins::generative::data::constants_of;
use crate::plugins::generative::ground_atoms::{
    as_comparison, atoms_in, split, too_many_instances, value_of, without_sets,
};
use crate::plugins::generative::limits::{MAX_FORMULA_INSTANCES, MAX_MODEL_ATOMS};
use crate::plugins::generative::scan::Weights;

pub struct ModelAtoms {
    /// The question's atoms, as they are written.
    written: Vec<Value>,
    bits: HashMap<Value, usize>,
}

fn is_ground(value: &Value) -> bool {
    match value {
        Value::Compound(form, parts) => *form != Form::Variable && parts.iter().all(is_ground),
        Value::Not(inner) => is_ground(inner),
        _ => true,
    }
}

impl ModelAtoms {
    pub fn new<'a>(formulas: impl IntoIterator<Item = Term<'a>>) -> Result<Self, Stop> {
        let mut written = Vec::new();
        for atom in atoms_in(formulas).into_iter().filter(|atom| !atom.has_holes()) {
            let atom = value_of(atom)?;
            written.extend(without_sets(&atom)?.unwrap_or_else(|| vec![atom]));
            if written.len() > MAX_FORMULA_INSTANCES {
                return Err(too_many_instances().into());
            }
        }
        Ok(Self { written, bits: HashMap::new() })
    }

    /// The valuations of the atoms so far.
    pub fn weights(&self) -> Weights {
        Weights::equal(1 << self.bits.len())
    }
}

impl Atoms for ModelAtoms {
    fn atom(&mut self, _: &mut Call<'_>, circuit: &mut Circuit, atom: &Value) -> Result<Option<Literal>, Stop> {
        if let Some((comparison, left, right)) = as_comparison(atom)
            && (left == right || matches!((left, right), (Value::Number(_), Value::Number(_))))
        {
            return Ok(Some(Literal::constant(comparison.accepts(order(left, right)))));
        }
        let next = self.bits.len();
        let bit = *self.bits.entry(atom.clone()).or_insert(next);
        if bit >= MAX_MODEL_ATOMS {
            let message = format!("the question has more atoms than the limit of {MAX_MODEL_ATOMS} for allModels");
            return Err(Failure::coded(Code::SIZE_LIMIT, message)
                .with_hint("each atom doubles the number of valuations")
                .into());
        }
        Ok(Some(circuit.number_bit(bit)))
    }

    /// Different names are different things, but their order is open.
    fn claims(&self, comparison: &Value, _: [bool; 2]) -> bool {
        as_comparison(comparison).is_some_and(|(comparison, ..)| comparison.is_ordering())
    }

    fn constants(&mut self, _: &mut Call<'_>, formula: Term<'_>) -> Result<Arc<[Value]>, Stop> {
        let constants: Arc<[Value]> =
            constants_of(self.written.iter()).iter().filter(|constant| is_ground(constant)).cloned().collect();
        if constants.is_empty() {
            return Err(Failure::coded(codes::INVALID_QUERY, format!("{formula} has no constant to range over"))
                .with_hint("on allModels a quantifier ranges over the constants in the question, so name at least one")
                .into());
        }
        Ok(constants)
    }

    fn values(&mut self, _: &mut Call<'_>, atom: &Value, position: usize) -> Result<Vec<Value>, Stop> {
        let (head, arguments) = split(atom);
        let alike = self.written.iter().map(split).filter(|other| (other.0, other.1.len()) == (head, arguments.len()));
        let values: hashbrown::HashSet<_> = alike.map(|other| &other.1[position]).collect();
        Ok(values.into_iter().filter(|value| is_ground(value)).cloned().collect())
    }

    fn vocabulary(&mut self, _: &mut Call<'_>) -> Result<Vec<Value>, Stop> {
        Ok(self.written.iter().filter(|atom| is_ground(atom)).cloned().collect())
    }
}
