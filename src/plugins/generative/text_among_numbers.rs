//! Rows in which a comparison meets a word among numbers. They are an error if they could change the answer.

use std::sync::Arc;

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Stop, Term, Value};

use super::atoms::TableAtoms;
use super::data::column::Column;
use super::formula_to_circuit::CircuitBuilder;
use super::gaps::Gaps;
use super::mu::Mu;
use super::scan::{self, Circuit, Literal, Question, Weights};
use crate::plugins::interrupt::Interrupt;

/// With more undecided comparisons than this, every formula is taken to depend on them.
const MOST_TRIED: usize = 6;

/// The rows that are set aside for one column's sake.
pub struct Probe {
    name: String,
    column: Arc<Column>,
    /// Its premises hold wherever they could, and its classes are the column's codes.
    question: Question,
}

/// Takes out of the question the rows in which a formula's truth rests on an undecided comparison.
/// `premises` are the first of the question's, and `conclusion` is its class, if that is a formula.
pub fn set_aside<'a>(
    call: &mut Call<'a>,
    circuit: &mut Circuit,
    atoms: &mut TableAtoms<'_>,
    (conclusion, premises): (Option<Term<'a>>, &[Term<'a>]),
    question: &mut Question,
    gaps: Option<&Gaps>,
) -> Result<Vec<Probe>, Stop> {
    let blamed: Vec<_> = atoms.undecided.iter().flat_map(|undecided| undecided.rows.clone()).collect();
    if blamed.is_empty() {
        return Ok(Vec::new());
    }
    let formulas: Vec<_> = premises.iter().copied().chain(conclusion).collect();
    let mut hopeful = question.premises.clone();
    let mut varying = Vec::new();
    if atoms.undecided.len() > MOST_TRIED {
        hopeful[..premises.len()].fill(Literal::TRUE);
        varying.extend(blamed.iter().map(|&(_, rows)| rows));
    } else {
        let data = call.argument(0);
        let first = [&question.premises[..premises.len()], &question.class].concat();
        for assumed in 1..1 << atoms.undecided.len() {
            atoms.assumed = assumed;
            let others = CircuitBuilder::new(call, circuit, atoms).compile(&formulas, data)?;
            for (at, (&one, &other)) in first.iter().zip(&others).enumerate() {
                let position = if at < premises.len() { at } else { question.premises.len() };
                let heard = gaps.map_or(Literal::TRUE, |gaps| gaps.rows_heard_on(position));
                let differs = circuit.between(1, 1, vec![one, other]);
                varying.push(circuit.all([differs, heard]));
            }
            for (hope, &other) in hopeful.iter_mut().zip(&others[..premises.len()]) {
                *hope = circuit.any([*hope, other]);
            }
        }
    }
    let varies = circuit.any(varying);
    let mut columns: Vec<_> = blamed.iter().map(|&(position, _)| position).collect();
    columns.sort_unstable();
    columns.dedup();
    let mut probes = Vec::new();
    for position in columns {
        let rows = circuit.any(blamed.iter().filter(|&&(other, _)| other == position).map(|&(_, rows)| rows));
        let name = atoms.view.columns()[position].0.clone();
        let bound = atoms.bind(call, circuit, position)?;
        let members = circuit.all([question.members, varies, rows]);
        // Where gaps are averaged, a row counts though it lacks other cells.
        let complete = if gaps.is_some() { bound.present } else { question.complete };
        let class = bound.planes.to_vec();
        let question = Question { premises: hopeful.clone(), class, members, complete, ..question.clone() };
        probes.push(Probe { name, column: Arc::clone(&bound.column), question });
    }
    // A row that lacks a cell is counted as such, whatever else it holds.
    let aside = circuit.all([varies, question.complete]);
    question.members = circuit.all([question.members, !aside]);
    Ok(probes)
}

/// Fails if a row that was set aside could be among the data that count.
pub fn refuse(
    call: &mut Call<'_>,
    circuit: &Circuit,
    mu: &Mu,
    probes: &[Probe],
    questions: &[Question],
    weights: &Weights,
) -> Result<(), Stop> {
    if probes.is_empty() {
        return Ok(());
    }
    let questions: Vec<_> = probes.iter().map(|probe| &probe.question).chain(questions).collect();
    let tallies = scan::run(circuit, weights, &questions, &Interrupt::of(call))?;
    let highest_level = match tallies[probes.len()].lowest {
        _ if mu.is_strict() && !mu.is_inverted => 0,
        Some(lowest) if mu.is_limit => lowest,
        _ => usize::MAX,
    };
    for (Probe { name, column, .. }, tally) in probes.iter().zip(&tallies) {
        let counted = tally.cells.keys().filter(|&&(_, level)| level <= highest_level);
        if let Some(code) = counted.map(|&(code, _)| code).min() {
            let data = call.argument(0);
            let name = Value::from(name);
            let value = &column.values[code];
            let message = format!(
                "the answer depends on a row of {data} whose {name} is {value}, which can't be compared as the others are"
            );
            let hint = "correct that cell, or empty it, so that it counts as missing";
            return Err(Failure::coded(Code::TEXT_AMONG_NUMBERS, message).with_hint(hint).into());
        }
    }
    Ok(())
}
