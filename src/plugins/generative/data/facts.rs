//! Data that `Datum` and `TrueIn` facts state.

use std::sync::{Arc, Mutex, OnceLock};

use belfrog::procedure::{Failure, Rows, TermId};
use belfrog::{Argument, Call, Code, Form, Number, Stop, Term, Value};
use hashbrown::{HashMap, HashSet};

use super::attribute::Attribute;
use super::column::order;
use super::locked;
use crate::plugins::generative::codes;
use crate::plugins::generative::ground_atoms::value_of;
use crate::plugins::generative::scan::Weights;

pub struct StatedData {
    pub weights: Arc<Weights>,
    /// Each datum's name.
    pub names: Vec<TermId>,
    /// The data that each atom is true in, in order.
    pub atoms: HashMap<Value, Arc<[u32]>>,
    /// What every question should say about the facts.
    pub note: Option<String>,
    constants: OnceLock<Arc<[Value]>>,
    /// The arguments of the atoms with each head.
    by_head: OnceLock<HashMap<Value, Vec<Vec<Value>>>>,
    attributes: Mutex<HashMap<Value, Arc<Attribute>>>,
}

/// The arguments of these atoms, and the arguments of those in turn, each once and in order.
pub fn constants_of<'a>(atoms: impl Iterator<Item = &'a Value>) -> Arc<[Value]> {
    let mut found = HashSet::new();
    let mut pending = atoms.collect::<Vec<_>>();
    while let Some(term) = pending.pop() {
        if let Value::Compound(Form::Apply, parts) = term {
            pending.extend(parts[1..].iter().filter(|&part| found.insert(part)));
        }
    }
    let mut constants: Vec<_> = found.into_iter().cloned().collect();
    constants.sort_unstable_by(order);
    constants.into()
}

/// Each datum with its weight, in the order of their names.
fn weigh<'a>(name: Term<'a>, plain: &Rows<'a>, weighted: &Rows<'a>) -> Result<Vec<(Term<'a>, Number)>, Stop> {
    let mut stated: Vec<_> = weighted.iter().map(|row| (row[1], row[2])).collect();
    stated.sort_unstable();
    let mut weights: HashMap<_, _> = plain.iter().map(|row| (row[1], Number::ONE)).collect();
    for (at, &(datum, weight)) in stated.iter().enumerate() {
        let fault = match (weight.as_number(), stated.get(at + 1).filter(|next| next.0 == datum)) {
            (None, _) => format!("the weight {weight}, which is not a number"),
            (Some(number), _) if number < Number::ZERO => format!("the negative weight {weight}"),
            (_, Some((_, other))) => format!("two weights, {weight} and {other}"),
            (Some(number), None) => {
                weights.insert(datum, number);
                continue;
            }
        };
        let failure = Failure::coded(codes::INVALID_DATUM, format!("the datum {datum} of {name} has {fault}"));
        return Err(failure.citing("Datum", [name.into(), datum.into(), Argument::ANY]).into());
    }
    let mut weights = Vec::from_iter(weights);
    weights.sort_unstable_by_key(|&(datum, _)| datum);
    Ok(weights)
}

/// The data in which each atom is true, from those in which each literal is stated.
fn true_atoms(name: Term<'_>, literals: &HashMap<Term<'_>, Vec<u32>>) -> Result<HashMap<Value, Arc<[u32]>>, Stop> {
    let fault = |literal: Term<'_>, message: String| {
        let failure = Failure::coded(codes::INVALID_DATUM, message)
            .with_hint("TrueIn lists a datum's true atoms; every other atom is false in it");
        Stop::from(failure.citing("TrueIn", [name.into(), Argument::ANY, literal.into()]))
    };
    let mut atoms = HashMap::new();
    for (&literal, data) in literals {
        if literal.unnegated().form().is_some_and(|form| form != Form::Apply) {
            return Err(fault(literal, format!("TrueIn needs an atom, but {name} has {literal}")));
        }
        if !literal.is_negated() {
            atoms.insert(value_of(literal)?, data[..].into());
        } else if literals.get(&!literal).is_some_and(|other| data.iter().any(|at| other.binary_search(at).is_ok())) {
            return Err(fault(literal, format!("a datum of {name} has both {} and {literal}", !literal)));
        }
    }
    Ok(atoms)
}

impl StatedData {
    /// The data with this name, if any datum has it.
    pub fn read(call: &mut Call<'_>, name: Term<'_>) -> Result<Option<Self>, Stop> {
        let name = call.term(name.id());
        let mut read =
            |predicate, arity| call.all(predicate, [name.into(), Argument::ANY, Argument::ANY].into_iter().take(arity));
        let reads = (read("Datum", 2), read("Datum", 3), read("TrueIn", 3));
        let stated = weigh(name, &reads.0?, &reads.1?)?;
        let truths = reads.2?;
        if stated.is_empty() {
            return Ok(None);
        }
        let mut numbers = HashMap::new();
        let mut weights = Vec::new();
        let mut names = Vec::new();
        for (datum, weight) in stated {
            if weight == Number::ZERO {
                numbers.insert(datum, None);
                continue;
            }
            numbers.insert(datum, Some(weights.len() as u32));
            weights.push(weight);
            names.push(datum.id());
        }
        if weights.is_empty() {
            return Err(Stop::coded(Code::EMPTY_DATA, format!("{name} has no rows: the weight of every datum is 0")));
        }
        let mut literals: HashMap<Term<'_>, Vec<u32>> = HashMap::new();
        let mut stray: Option<Term<'_>> = None;
        for row in truths.iter() {
            match numbers.get(&row[1]) {
                Some(&Some(number)) => literals.entry(row[2]).or_default().push(number),
                Some(None) => {}
                None => stray = Some(stray.map_or(row[1], |other| other.min(row[1]))),
            }
        }
        for data in literals.values_mut() {
            data.sort_unstable();
        }
        let atoms = true_atoms(name, &literals)?;
        Ok(Some(Self {
            weights: Arc::new(Weights::new(&weights, 0..weights.len())),
            names,
            atoms,
            note: stray
                .map(|datum| format!("TrueIn facts about {datum} are ignored, as there is no Datum({name},{datum})")),
            constants: OnceLock::new(),
            by_head: OnceLock::new(),
            attributes: Mutex::default(),
        }))
    }

    /// What quantifiers range over.
    pub fn constants(&self) -> &Arc<[Value]> {
        self.constants.get_or_init(|| constants_of(self.atoms.keys()))
    }

    /// The atoms `name(value)` as a column.
    pub fn attribute(&self, name: &Value) -> Arc<Attribute> {
        Arc::clone(locked(&self.attributes).entry(name.clone()).or_insert_with(|| {
            let with_data = |value: &[Value]| (value[0].clone(), &*self.atoms[&Value::apply(name, value)]);
            Arc::new(Attribute::new(self.arguments(name, 1).map(with_data), self.weights.count()))
        }))
    }

    /// The arguments of each atom with this head and this many of them.
    pub fn arguments(&self, head: &Value, arity: usize) -> impl Iterator<Item = &[Value]> {
        let by_head = self.by_head.get_or_init(|| {
            let mut by_head: HashMap<_, Vec<_>> = HashMap::new();
            for atom in self.atoms.keys() {
                if let Value::Compound(Form::Apply, parts) = atom {
                    by_head.entry(parts[0].clone()).or_default().push(parts[1..].to_vec());
                }
            }
            by_head
        });
        by_head.get(head).into_iter().flatten().map(Vec::as_slice).filter(move |arguments| arguments.len() == arity)
    }
}
