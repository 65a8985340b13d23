//! A table's cells as states of a network's variables.

use belfrog::procedure::Failure;
use belfrog::{Call, Code, Diagnostic, Stop, Value};

use crate::plugins::bayes::cell_states::{is_mark_for_missing, only, state_of};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::files::FileVariable;
use crate::plugins::generative::{CaseColumn, Cases, MISSING_CODE};
use crate::plugins::interrupt::poll;

/// In place of a state, where a cell is missing.
pub const MISSING: u32 = MISSING_CODE;
/// A message lists at most this many names.
const LISTED: usize = 12;

pub struct Observations {
    pub weights: Vec<f64>,
    pub row_numbers: Vec<u32>,
    /// For each variable, its state in each row. One that is hidden, with no cell at all, has none.
    pub states: Vec<Option<Vec<u32>>>,
}

impl Observations {
    /// Fails at a column or a value that the network doesn't know.
    pub fn new(call: &mut Call<'_>, table: &str, cases: Cases, variables: &[FileVariable]) -> Result<Self, Stop> {
        let Cases { weights, row_numbers, columns } = cases;
        let table = Value::from(table);
        if !weights.iter().sum::<f64>().is_normal() {
            let message = format!("the weights of {table} are too large or too small to learn from");
            return Err(Failure::coded(Code::SIZE_LIMIT, message).with_hint("scale them all by one factor").into());
        }
        let names: Vec<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
        let owners = owners(&table, &columns, &names)?;
        let mut states = vec![None; variables.len()];
        for (mut column, owner) in columns.into_iter().zip(owners) {
            let meanings = meanings(call, &table, &column, &variables[owner], &row_numbers)?;
            if meanings.iter().any(|&state| state != MISSING) {
                for code in &mut column.codes {
                    *code = meanings.get(*code as usize).copied().unwrap_or(MISSING);
                }
                states[owner] = Some(column.codes);
            }
        }
        let is_hidden = |at: &usize| states[*at].is_none() && variables[*at].states.len() > 1;
        let hidden: Vec<&str> = (0..names.len()).filter(is_hidden).map(|at| names[at]).collect();
        if !hidden.is_empty() {
            let variables = if hidden.len() == 1 { "it is a hidden variable" } else { "they are hidden variables" };
            let message = format!("{table} has no column with cells for {}, so {variables}", listed(&hidden));
            call.report(Diagnostic::note(Code::UNKNOWN_COLUMN, message));
        }
        Ok(Self { weights, row_numbers, states })
    }
}

/// The variable of each column: the one of its name, or else the only one of that name in another letter case.
fn owners(table: &Value, columns: &[CaseColumn], names: &[&str]) -> Result<Vec<usize>, Failure> {
    let by_name: hashbrown::HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let owner = |column: &CaseColumn| {
        let folded = column.name.to_lowercase();
        by_name.get(column.name.as_str()).copied().or_else(|| only(names, |name| name.to_lowercase() == folded))
    };
    let owners: Vec<Option<usize>> = columns.iter().map(owner).collect();
    let mut column_of: Vec<Option<&str>> = vec![None; names.len()];
    let mut unknown = Vec::new();
    for (column, &owner) in columns.iter().zip(&owners) {
        let Some(owner) = owner else {
            unknown.push(column.name.as_str());
            continue;
        };
        if let Some(other) = column_of[owner].replace(&column.name) {
            let message = format!("the columns {} of {table} are for one variable", listed(&[other, &column.name]));
            let hint = format!("leave one out, with `define-data NAME {table} columns(...)`");
            return Err(Failure::coded(Code::COLUMN_NAME, message).with_hint(hint));
        }
    }
    if unknown.is_empty() {
        return Ok(owners.into_iter().flatten().collect());
    }
    let plural = if unknown.len() == 1 { "" } else { "s" };
    let message = format!("the network has no variable for the column{plural} {} of {table}", listed(&unknown));
    let free = (0..names.len()).filter(|&at| column_of[at].is_none()).map(|at| names[at]);
    let known: Vec<&str> = column_of.iter().flatten().copied().collect();
    let cure = if known.is_empty() {
        format!("the network's variables are {}", listed(names))
    } else {
        let kept = if known.len() > LISTED { "...".to_owned() } else { listed(&known) };
        format!("to leave columns out, learn from a part: `define-data NAME {table} columns({kept})`")
    };
    let guess = unknown.iter().find_map(|name| did_you_mean(name, free.clone())).unwrap_or_default();
    Err(Failure::coded(Code::UNKNOWN_COLUMN, message).with_hint(guess + &cure))
}

/// The state that each of a column's values means.
fn meanings(
    call: &mut Call<'_>,
    table: &Value,
    column: &CaseColumn,
    variable: &FileVariable,
    row_numbers: &[u32],
) -> Result<Vec<u32>, Stop> {
    let states: Vec<&str> = variable.states.iter().map(String::as_str).collect();
    let name = Value::from(&column.name);
    let mut meanings = Vec::new();
    for (code, value) in column.values.iter().enumerate() {
        poll(call, code)?;
        let truth = column.truths.as_ref().map(|truths| truths[code]);
        let text = if let Value::Text(text) = value { text.clone() } else { value.to_string() };
        if let Some(state) = state_of(&states, value, truth) {
            meanings.push(state as u32);
        } else if is_mark_for_missing(&text) {
            meanings.push(MISSING);
        } else {
            let row = column.codes.iter().position(|&other| other as usize == code).map_or(0, |row| row_numbers[row]);
            let (fault, hint) = if states.contains(&text.as_str()) {
                let hint = "a column of yes and no has one spelling for each, so give these states longer names";
                ("could be either of two states of", hint.to_owned())
            } else {
                let guess = did_you_mean(&text, states.iter().copied()).unwrap_or_default();
                let cure = "mend the cell, leave it empty if it is missing, or add it to the variable";
                ("is no state of", format!("{guess}{cure}, whose states are {}", listed(&states)))
            };
            let message = format!("row {row} of {table} has the value {value}, which {fault} {name}");
            return Err(Failure::coded(codes::UNKNOWN_VALUE, message).with_hint(hint).into());
        }
    }
    // Among numbers, or among yes and no, `load-data` has already made each `NA` a missing cell.
    let is_word = |value: &Value| matches!(value, Value::Text(_));
    let has_lost_marks = column.truths.is_some() || !column.values.iter().all(is_word);
    if let Some(&state) = states.iter().find(|state| is_mark_for_missing(state))
        && has_lost_marks
        && !column.values.contains(&Value::from(state))
        && column.codes.contains(&MISSING)
    {
        let state = Value::from(state);
        let message = format!("in the column {name} of {table}, {state} is read as a missing cell, and not as a state");
        let hint = "if the data have that state, give it another name, there and in the network";
        call.report(Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message).with_hint(hint));
    }
    Ok(meanings)
}

fn listed(names: &[&str]) -> String {
    let first: Vec<String> = names.iter().take(LISTED).map(|&name| Value::from(name).to_string()).collect();
    let more = if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    first.join(", ") + &more
}

/// The start of a hint, if one of the `known` names is much like this one.
fn did_you_mean<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> Option<String> {
    let folded = name.to_lowercase();
    let (edits, nearest) = known.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other)).min()?;
    (3 * edits <= name.chars().count().max(nearest.chars().count()))
        .then(|| format!("did you mean {}? Otherwise, ", Value::from(nearest)))
}
