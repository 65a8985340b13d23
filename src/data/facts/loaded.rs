//! A file's cells as terms, while their columns are being given their types.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::file::FactFile;
use super::selection::Argument;
use crate::diagnostic::{Code, Error, Result};
use crate::term::{TermId, Terms, Type};
use crate::watch::Watch;

/// The watch is checked after this many cells.
pub(super) const CHECKED_CELLS: usize = 4096;
/// A thread takes this many rows at a time.
pub(super) const BLOCK_ROWS: usize = 1 << 14;
/// How many settled cells a thread remembers, at most.
const REMEMBERED: usize = 1 << 16;

/// One of the different cells of a column.
pub(super) struct Distinct {
    pub id: TermId,
    pub first_row: usize,
    pub rows: usize,
}

pub(super) struct Loaded<'a> {
    pub origin: FactFile<'a>,
    /// Row after row. There is at least one.
    pub cells: &'a mut [TermId],
    pub arity: usize,
    /// The symbols among the cells that spell a number, or nearly do.
    pub numerals: &'a HashSet<TermId>,
    pub terms: &'a mut Terms,
    pub watch: &'a Watch,
}

/// A symbol's text, or a number as it prints.
pub(super) fn spelling(terms: &Terms, id: TermId) -> Cow<'_, str> {
    terms.symbol_text(id).map_or_else(|| terms.get(id).to_string().into(), Cow::from)
}

impl Loaded<'_> {
    pub fn rows(&self) -> usize {
        self.cells.len() / self.arity
    }

    pub fn column(&self, argument: usize) -> impl Iterator<Item = TermId> {
        self.cells[argument..].iter().copied().step_by(self.arity)
    }

    /// A column's different cells, less the settled ones, in the order of their first rows.
    pub fn unsettled(&self, argument: usize, is_settled: impl Fn(TermId) -> bool + Sync) -> Result<Vec<Distinct>> {
        let Self { arity, watch, .. } = *self;
        let share = self.rows().div_ceil(rayon::current_num_threads()).max(BLOCK_ROWS);
        let gather = |(number, cells): (usize, &[TermId])| {
            // Most cells recur, and a look here costs less than one at their text.
            let mut settled = vec![TermId::HOLE; (cells.len() / arity).next_power_of_two().min(REMEMBERED)];
            let mask = settled.len() - 1;
            let mut found = HashMap::<TermId, Distinct>::new();
            for (row, cells) in (number * share..).zip(cells.chunks_exact(arity)) {
                let id = cells[argument];
                let slot = &mut settled[id.to_bits().wrapping_mul(0x9e37_79b9) as usize >> 16 & mask];
                if *slot == id {
                    continue;
                }
                if let Some(cell) = found.get_mut(&id) {
                    cell.rows += 1;
                } else if is_settled(id) {
                    *slot = id;
                } else {
                    if found.len().is_multiple_of(CHECKED_CELLS) {
                        watch.check_room(3 * found.allocation_size())?;
                    }
                    found.insert(id, Distinct { id, first_row: row, rows: 1 });
                }
            }
            Ok(found)
        };
        let shares: Vec<_> = self.cells.par_chunks(share * arity).enumerate().map(gather).collect::<Result<_>>()?;
        let merged = shares.into_iter().reduce(|mut earlier, later| {
            for (id, cell) in later {
                earlier.entry(id).and_modify(|known| known.rows += cell.rows).or_insert(cell);
            }
            earlier
        });
        let mut distinct: Vec<_> = merged.unwrap_or_default().into_values().collect();
        watch.sort_by_key(&mut distinct, &|cell| cell.first_row)?;
        Ok(distinct)
    }

    /// Puts the meanings in place of a column's cells.
    pub fn replace(&mut self, argument: usize, meanings: &HashMap<TermId, TermId>) {
        if meanings.is_empty() {
            return;
        }
        let has_numbers = meanings.keys().any(|typed| typed.is_number());
        self.cells.par_chunks_exact_mut(self.arity).with_min_len(BLOCK_ROWS).for_each(|row| {
            if (has_numbers || !row[argument].is_number())
                && let Some(&meaning) = meanings.get(&row[argument])
            {
                row[argument] = meaning;
            }
        });
    }

    /// The start of a message about a cell: its line, its text and its column.
    pub fn about(&self, argument: Argument<'_>, cell: &Distinct) -> Result<String> {
        let name = match (argument.column, argument.declared) {
            (Some(column), declared) if declared.is_none() || self.origin.has_header() => self.origin.name(column),
            (_, declared) => declared.map_or("#row", |declared| declared.name).to_owned(),
        };
        let text = spelling(self.terms, cell.id);
        Ok(format!("{}: `{text}` in the column `{name}`", self.origin.place(cell.first_row)?))
    }

    /// Fails if a column that was read as another type than the declared one has a cell that breaks that.
    pub fn check_declared(&self, argument: Argument<'_>) -> Result<()> {
        let Some(kind) = argument.declared.and_then(|declared| declared.kind) else { return Ok(()) };
        let Some(read) = argument.reading.map(|own| own.kind()).filter(|&read| !kind.includes(read)) else {
            return Ok(());
        };
        let terms = &*self.terms;
        let breaches = self.unsettled(argument.position, |id| kind.admits(terms.get(id)))?;
        let Some(cell) = breaches.first() else { return Ok(()) };
        let [declared, read] = [kind, read].map(Type::name);
        let message =
            format!("{} is loaded as `:{read}`, but is declared as a {declared}", self.about(argument, cell)?);
        Err(Error::new(Code::DECLARED_TYPE, message)
            .with_hint("give the column one type, in `declare` or in `load-facts`"))
    }
}
