//! `Cell(data, row, column, value)`: a table's cells, for rules to join with.
//!
//! The rules behind a part or a derived column usually use `Cell` themselves. So those are read a row at
//! a time, in the way that allows recursion, and never in full.

use std::ops::ControlFlow;

use belfrog::{Account, Argument, Call, Procedure, Signature, Stop, Value};

use super::data::column::Column;
use super::data::{Catalog, Source, View};
use super::ground_atoms::value_of;

/// A call asks whether to stop after this many cells.
const CHECKED_CELLS: usize = 1024;
/// About how many bytes a row takes that is handed to a call of its own.
const ROOM_PER_REFINEMENT: usize = 400;

pub struct Cell;

impl Procedure for Cell {
    fn signature(&self) -> Signature {
        Signature::new("Cell", ["+???"])
            .reads_any()
            .gives_cells(3)
            .help("Cell(table,row,column,value)", "the table has this cell; rows count from 1")
    }

    fn explain(&self, call: &mut Call<'_>, account: &mut Account) -> Result<(), Stop> {
        let view = Catalog::of(call).table(call, call.argument(0))?;
        let row = value_of(call.argument(1))?;
        let name = call.argument(2);
        for predicate in view.filters().iter() {
            account.because(Value::apply(predicate, [&row]));
        }
        let position = view.position(&call.get(2).unwrap_or_else(|| name.to_string()));
        if let Some((_, Source::Predicate(predicate))) = position.map(|position| &view.columns()[position]) {
            account.because(Value::apply(predicate, [row, value_of(call.argument(3))?]));
        }
        Ok(())
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let view = Catalog::of(call).table(call, call.argument(0))?;
        let number = call.argument(1);
        let name = call.argument(2);
        let positions = if name.has_holes() {
            0..view.columns().len()
        } else {
            let position = view.require(&call.get(2).unwrap_or_else(|| name.to_string()))?;
            position..position + 1
        };
        let row = match call.get::<usize>(1).filter(|row| (1..=view.rows()).contains(row)) {
            None if !number.is_hole() => return Ok(()),
            number => number.map(|number| number - 1),
        };
        if let Some(row) = row {
            for predicate in view.filters() {
                if !call.holds(predicate, [row + 1])? {
                    return Ok(());
                }
            }
        }
        let mut answered = 0;
        for position in positions {
            let (column, source) = &view.columns()[position];
            let column = if name.has_holes() { Argument::from(column.as_str()) } else { name.into() };
            match source {
                Source::Predicate(predicate) => derived_cells(call, &view, predicate, column, row)?,
                Source::Stored(_) => {
                    if stored_cells(call, &view, position, column, row, &mut answered)?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Hands one row of a column to a call of its own.
fn refine(call: &mut Call<'_>, row: usize, column: &Argument) {
    call.refine([call.argument(0).into(), (row + 1).into(), column.clone(), call.argument(3).into()]);
}

/// Answers for a derived column, in one row or in all.
fn derived_cells(
    call: &mut Call<'_>,
    view: &View,
    predicate: &str,
    column: Argument,
    row: Option<usize>,
) -> Result<(), Stop> {
    if let Some(row) = row
        && !call.argument(2).has_holes()
    {
        match call.one(predicate, [row + 1]) {
            Ok(value) => call.answer([call.argument(1).into(), column, value.into()]),
            Err(Stop::Unanswered(_)) => {}
            Err(stop) => return Err(stop),
        }
        return Ok(());
    }
    let rows = row.map_or(0..view.rows(), |row| row..row + 1);
    call.check_memory(rows.len() * ROOM_PER_REFINEMENT)?;
    for row in rows {
        refine(call, row, &column);
    }
    Ok(())
}

/// Answers for a column of the file, in one row or in all. It breaks if the call should stop, and the engine then
/// knows that the answers are cut short.
fn stored_cells(
    call: &mut Call<'_>,
    view: &View,
    position: usize,
    column: Argument,
    row: Option<usize>,
    answered: &mut usize,
) -> Result<ControlFlow<()>, Stop> {
    let cells = view.column(call, position)?;
    let value = call.argument(3);
    let is_key = row.is_none() && !value.has_holes();
    let wanted = if is_key { Some(cells.find(&value_of(value)?)) } else { None };
    if row.is_none() && !(is_key && cells.is_indexed()) {
        call.check_memory(view.rows() * 4 * size_of::<usize>())?;
    }
    let found = matching(view, cells, row, wanted);
    let is_refined = row.is_none() && !view.filters().is_empty();
    call.check_memory(if is_refined { found.len() * ROOM_PER_REFINEMENT } else { 0 })?;
    for (row, code) in found {
        *answered += 1;
        if answered.is_multiple_of(CHECKED_CELLS) && call.should_stop() {
            return Ok(ControlFlow::Break(()));
        }
        if is_refined {
            refine(call, row, &column);
        } else {
            call.answer([(row + 1).into(), column.clone(), argument(cells, code)]);
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn argument(column: &Column, code: usize) -> Argument {
    match &column.values[code] {
        Value::Number(number) => number.clone().into(),
        other => other.clone().into(),
    }
}

/// The rows and codes of one row's cell, or else of the cells with the `wanted` code, or else of all cells.
fn matching(view: &View, column: &Column, row: Option<usize>, wanted: Option<Option<usize>>) -> Vec<(usize, usize)> {
    let cell = |row| Some((row, column.code(row)?));
    match (row, wanted) {
        (Some(row), _) => cell(row).into_iter().collect(),
        (None, Some(Some(code))) => column.rows_with(code).iter().map(|&row| (row as usize, code)).collect(),
        (None, Some(None)) => Vec::new(),
        (None, None) => (0..view.rows()).filter_map(cell).collect(),
    }
}
