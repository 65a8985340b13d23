//! A table's cells for other plugins: one row as evidence, or all rows to learn from. A binned column gives its bins.

use std::sync::Arc;

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Diagnostic, Signature, Stop, Term, Value};
use rayon::prelude::*;

use super::column::{Column, MISSING_CODE};
use super::{BinnedColumn, Catalog, View};
use crate::plugins::evidence_of::arguments_of;
use crate::plugins::generative::codes;

/// Declares what a procedure needs to call [`row_cells`] or [`cases`].
pub fn reading_tables(signature: Signature) -> Signature {
    signature.reads_any().costly()
}

/// A cell that is not missing.
pub struct RowCell {
    pub column: String,
    pub value: Value,
    /// What the cell says, in a yes/no column.
    pub truth: Option<bool>,
    is_binned: bool,
}

impl RowCell {
    /// A number's bin in another table that bins a column of this name, unless its own does. So a new row is cut as
    /// the rows were that a model has learned from. Only a number of bins that `fits` the model counts.
    pub fn borrowed_bin(&self, call: &mut Call<'_>, fits: impl Fn(u32) -> bool) -> Result<Option<Value>, Stop> {
        if self.is_binned || !matches!(self.value, Value::Number(_)) {
            return Ok(None);
        }
        let column = &self.column;
        let mut binnings = Catalog::of(call).binnings_of(column);
        binnings.retain(|binning| fits(binning.count));
        let binning = match &binnings[..] {
            [] => return Ok(None),
            [only] => only,
            [one, other, ..] => {
                let message = format!(
                    "{column} is binned in both {} and {}, so a new row's bin is unclear",
                    one.table, other.table
                );
                let hint = "bin it in one table only, whose parts then have the same bins";
                return Err(Failure::coded(codes::INVALID_TABLE, message).with_hint(hint).into());
            }
        };
        let view = Catalog::of(call).table_called(call, &binning.table)?;
        let binned = BinnedColumn::of(call, &view, view.require(column)?, binning)?;
        let message = format!("a number in the column {column} counts as its bin in {}", binning.table);
        call.report(Diagnostic::note(codes::UNSEEN_IN_DATA, message));
        Ok(binned.bin_of(&self.value).map(|bin| Value::Number(bin.number.clone())))
    }
}

/// The cells of `rowOf(table,row)`, less missing ones and the weight. The caller's duties are those of [`cases`].
pub fn row_cells(call: &mut Call<'_>, table: Term<'_>, row: Term<'_>) -> Result<Vec<RowCell>, Stop> {
    let (view, row) = Catalog::of(call).row(call, table, row)?;
    let mut cells = Vec::new();
    for position in view.positions_but_weight() {
        let column = column_of(call, &view, position)?;
        if let Some(code) = column.code(row) {
            cells.push(RowCell {
                column: view.columns()[position].0.clone(),
                value: column.values[code].clone(),
                truth: column.truths.as_ref().map(|truths| truths[code]),
                is_binned: view.binning(position).is_some(),
            });
        }
    }
    Ok(cells)
}

/// How many cases one counts as that has observed these `rowOf` terms.
pub fn case_weight(call: &mut Call<'_>, case: Term<'_>, rows: &[TermId]) -> Result<f64, Stop> {
    let mut weights = Vec::new();
    for &written in rows {
        if let Some([table, row]) = arguments_of("rowOf", call.term(written)) {
            let (view, row) = Catalog::of(call).row(call, table, row)?;
            weights.extend(view.weights().to_floats(&[row]));
        }
    }
    weights.retain(|&weight| weight != 1.0);
    weights.dedup();
    match weights[..] {
        [] => Ok(1.0),
        [weight] => Ok(weight),
        [one, other, ..] => {
            let message = format!("the case {case} has rows with the weights {one} and {other}, but can have only one");
            let hint = "load all tables but one without `weight`";
            Err(Failure::coded(codes::INVALID_DATUM, message).with_hint(hint).into())
        }
    }
}

fn column_of(call: &mut Call<'_>, view: &View, position: usize) -> Result<Arc<Column>, Stop> {
    match view.binning(position) {
        Some(binning) => Ok(Arc::clone(&BinnedColumn::of(call, view, position, binning)?.column)),
        None => view.column(call, position).cloned(),
    }
}

/// The rows of a table or a part whose weight is above 0. There is at least one.
pub struct Cases {
    pub weights: Vec<f64>,
    /// Each row's number in its table, from 1.
    pub row_numbers: Vec<u32>,
    pub columns: Vec<CaseColumn>,
}

pub struct CaseColumn {
    pub name: String,
    /// The values that these rows have, in order.
    pub values: Vec<Value>,
    /// What each value says, in a yes/no column.
    pub truths: Option<Vec<bool>>,
    /// For each row, its value's position, or [`MISSING_CODE`].
    pub codes: Vec<u32>,
}

/// The rows that count as data, with derived columns and without the weight column.
///
/// Parts and derived columns read predicates that are named only at run time. So the caller's signature must declare
/// `reads_any` and `costly`, as [`reading_tables`] does, and not `reads_for_itself`, since what is read is kept in the
/// cache. The caller must pass on [`Stop::Waiting`].
pub fn cases(call: &mut Call<'_>, table: &str) -> Result<Cases, Stop> {
    let view = Catalog::of(call).table_called(call, table)?;
    let members = view.members(call)?;
    let mut columns = Vec::new();
    for position in view.positions_but_weight() {
        columns.push((&view.columns()[position].0, column_of(call, &view, position)?));
    }
    let row_bytes = size_of::<usize>() + size_of::<f64>() + (columns.len() + 2) * size_of::<u32>();
    let value_bytes: usize = columns.iter().map(|(_, column)| column.room_for_values(0)).sum();
    call.check_memory(view.rows() * row_bytes + value_bytes)?;
    let rows = view.list(members);
    Ok(Cases {
        weights: view.weights().to_floats(&rows),
        row_numbers: rows.iter().map(|&row| row as u32 + 1).collect(),
        columns: columns.par_iter().map(|(name, column)| case_column(name, column, &rows)).collect(),
    })
}

/// A column in just these rows, without the values that only other rows have.
fn case_column(name: &str, column: &Column, rows: &[usize]) -> CaseColumn {
    let mut codes = column.codes();
    let mut kept: Vec<usize> = (0..column.values.len()).collect();
    if rows.len() < codes.len() {
        codes = rows.iter().map(|&row| codes[row]).collect();
        let mut is_seen = vec![false; kept.len()];
        for &code in codes.iter().filter(|&&code| code != MISSING_CODE) {
            is_seen[code as usize] = true;
        }
        kept.retain(|&code| is_seen[code]);
        let mut new_codes = vec![MISSING_CODE; is_seen.len()];
        for (new, &old) in (0..).zip(&kept) {
            new_codes[old] = new;
        }
        for code in codes.iter_mut().filter(|code| **code != MISSING_CODE) {
            *code = new_codes[*code as usize];
        }
    }
    CaseColumn {
        name: name.to_owned(),
        values: kept.iter().map(|&code| column.values[code].clone()).collect(),
        truths: column.truths.as_ref().map(|truths| kept.iter().map(|&code| truths[code]).collect()),
        codes,
    }
}
