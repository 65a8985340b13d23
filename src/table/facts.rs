//! Data files as rows of terms.

use std::borrow::Cow;
use std::path::Path;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::intern::{Interner, Seen};
use super::{Header, Notation, Records, Table, doubts, souffle, source};
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::term::{TermId, Terms};
use crate::watch::Watch;

const SECTIONS_PER_THREAD: usize = 4;

/// A column to take from a file that has a header.
pub(crate) struct Column<'a> {
    pub name: &'a str,
    /// Keeps spellings such as `1.10` as symbols.
    pub as_text: bool,
}

/// The rows of one file.
pub(crate) struct Facts {
    /// 0 only for a file with no header and no rows.
    pub arity: usize,
    /// Row after row.
    pub cells: Vec<TermId>,
    /// Warnings, and a note if a title was passed over.
    pub warnings: Vec<Diagnostic>,
}

/// Reads these columns of a file with a header, or else every column of a file without one.
pub(crate) fn read_facts(
    path: &Path,
    columns: Option<&[Column<'_>]>,
    terms: &mut Terms,
    watch: &Watch,
) -> Result<Facts> {
    let mut facts = if columns.is_none() && source::extension(path) == "facts" {
        let (arity, cells) = souffle::read(path, terms, watch)?;
        Facts { arity, cells, warnings: Vec::new() }
    } else {
        read_table(path, columns, terms, watch)?
    };
    if facts.arity > 0 {
        facts.warnings.extend(doubts::about(path, &facts, columns.is_some(), terms));
    }
    Ok(facts)
}

fn read_table(path: &Path, columns: Option<&[Column<'_>]>, terms: &mut Terms, watch: &Watch) -> Result<Facts> {
    let names: Vec<_> = columns.unwrap_or_default().iter().map(|column| column.name).collect();
    if columns.is_some() && names.is_empty() {
        return Err(Error::input(format!("no column of {} is named", path.display()))
            .with_hint("name at least one, or leave out the brackets if the file has no header"));
    }
    let table =
        Table::open_watched(path, if columns.is_some() { Header::Naming(&names) } else { Header::Absent }, watch)?;
    let positions: Vec<_> = match columns {
        Some(_) => names.iter().map(|name| table.column(name)).collect::<Result<_>>()?,
        None => (0..table.width()).collect(),
    };
    let cells = intern_cells(&table, &positions, terms)?;
    let mut facts = Facts { arity: positions.len(), cells, warnings: table.notes().to_vec() };
    for (argument, &position) in positions.iter().enumerate() {
        if !columns.is_some_and(|columns| columns[argument].as_text) {
            respell(&table, position, &mut facts, argument, terms)?;
        }
    }
    let spells_names = |row: &[TermId]| {
        row.iter().zip(&positions).all(|(&id, &at)| terms.symbol_text(id) == Some(table.names()[at].as_str()))
    };
    if names.len() > 1 && facts.cells.chunks(facts.arity).any(spells_names) {
        let place = table.place_of(positions[0], &table.names()[positions[0]]);
        let message = format!("{place}: this row repeats the header, and is loaded as a fact");
        facts.warnings.push(Diagnostic::new(Severity::Warning, message).with_hint("remove it if it is not data"));
    }
    Ok(facts)
}

fn intern_cells(table: &Table, positions: &[usize], terms: &mut Terms) -> Result<Vec<TermId>> {
    let (mut seen, mut sections) = (Seen::new()?, table.sections());
    let mut interner = Interner::new(&mut seen, terms, &table.watch);
    loop {
        let read = |mut records: Records<'_>| {
            let mut batch = interner.batch();
            while let Some(record) = records.read()? {
                positions.iter().for_each(|&position| batch.push(record.cell(position)));
            }
            Ok(batch.finish())
        };
        let wave: Vec<_> = sections.by_ref().take(SECTIONS_PER_THREAD * rayon::current_num_threads()).collect();
        let batches: Vec<Result<_>> = match wave.len() {
            0 => return Ok(interner.finish()),
            1 => wave.into_iter().map(read).collect(),
            _ => wave.into_par_iter().map(read).collect(),
        };
        for batch in batches {
            interner.append(batch?)?;
        }
    }
}

/// A symbol's text, or a number as it prints.
pub(super) fn spelling(terms: &Terms, id: TermId) -> Cow<'_, str> {
    terms.symbol_text(id).map_or_else(|| terms.get(id).to_string().into(), Cow::from)
}

/// Replaces one argument's cells with numbers, if the whole column is numeric.
fn respell(table: &Table, column: usize, facts: &mut Facts, argument: usize, terms: &mut Terms) -> Result<()> {
    let ids = || facts.cells.iter().copied().skip(argument).step_by(facts.arity);
    // In some files, even a printed number's point may be one that marks thousands.
    let is_sure = |id| !table.may_group_by_points() || terms.number_value(id).is_some_and(|number| number.is_whole());
    let is_settled = |id| terms.symbol_text(id).map_or_else(|| is_sure(id), str::is_empty);
    if ids().all(is_settled) {
        return Ok(());
    }
    let (mut seen, mut distinct) = (HashSet::new(), Vec::new());
    let new_ids = ids().filter(|&id| seen.insert(id)).inspect(|&id| distinct.push(id));
    let (notation, warning) = table.notation(column, new_ids.map(|id| spelling(terms, id)))?;
    facts.warnings.extend(warning);
    if notation == Notation::Printed {
        facts.warnings.extend(doubts::about_column(table, column, ids().map(|id| spelling(terms, id))));
        return Ok(());
    }
    let (mut numbers, mut first_spellings, mut merged) = (HashMap::new(), HashMap::new(), None);
    for id in distinct {
        let cell = spelling(terms, id);
        let number = notation.number_within(&cell, terms.limits.digits).map_err(|error| {
            Error::limit(format!("{}: {}", table.place_of(column, &cell), error.diagnostic().message))
                .with_hint(table.keeping_as_text(column))
        })?;
        let number = number.map_or(Ok(id), |number| terms.number(&number))?;
        numbers.insert(id, number);
        merged = merged.or(first_spellings.insert(number, id).map(|first| [first, id]));
    }
    if let Some([first, second]) = merged.map(|ids| ids.map(|id| spelling(terms, id))) {
        let message = format!("{}: `{second}` and `{first}` are read as one number", table.place_of(column, &second));
        facts.warnings.push(Diagnostic::new(Severity::Warning, message).with_hint(table.keeping_as_text(column)));
    }
    facts.cells.iter_mut().skip(argument).step_by(facts.arity).for_each(|id| *id = numbers[&*id]);
    Ok(())
}
