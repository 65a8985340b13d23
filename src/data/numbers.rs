//! The columns of numbers among loaded terms: their other spellings, their missing cells and their stray words.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::cell::is_placeholder;
use super::{Notation, Reading, Survey, Table, errors, souffle};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// The watch is checked after this many cells.
const CHECKED_CELLS: usize = 4096;

/// A word in a column of numbers, at the first row that has it there.
#[derive(Clone, Debug)]
pub(crate) struct Stray {
    pub term: TermId,
    /// The position among the fact's arguments, counted from 0.
    pub argument: usize,
    pub column: Arc<str>,
    pub file: Arc<Path>,
    pub line: usize,
}

impl Stray {
    /// As in `pay.csv:3`.
    pub fn place(&self) -> String {
        errors::place(&self.file, self.line)
    }
}

/// What the cells were read from.
pub(super) enum Origin<'a> {
    Table(&'a Table),
    /// A `.facts` file that was streamed, and its [gaps](souffle::Rows::gaps).
    Stream(&'a Path, &'a [(usize, usize)]),
}

impl Origin<'_> {
    pub fn path(&self) -> &Path {
        match self {
            Self::Table(table) => table.path(),
            Self::Stream(path, _) => path,
        }
    }

    fn name(&self, column: usize) -> String {
        match self {
            Self::Table(table) => table.name(column),
            Self::Stream(..) => super::file::numbered_name(column),
        }
    }

    /// The lines of rows that are in rising order.
    fn lines_of(&self, rows: impl Iterator<Item = usize>) -> Result<Vec<usize>> {
        match self {
            Self::Table(table) => table.lines_of(rows),
            Self::Stream(_, gaps) => Ok(rows.map(|row| souffle::line_of(row, gaps)).collect()),
        }
    }

    fn place(&self, row: usize) -> Result<String> {
        Ok(errors::place(self.path(), self.lines_of([row].into_iter())?[0]))
    }

    fn reading(&self, column: usize, survey: &Survey) -> Result<Reading> {
        match self {
            Self::Table(table) => table.reading(column, survey),
            Self::Stream(..) => Ok(survey.verbatim_reading()),
        }
    }

    /// How to keep a column's cells as they are typed, for a hint.
    fn keeping_as_text(&self, column: usize) -> String {
        let has_header = matches!(self, Self::Table(table) if !table.names().is_empty());
        let clause = if has_header { "" } else { ", with `no-header` after the file's name" };
        format!(
            "to keep the cells as typed, load the column as `{}:text`{clause}",
            super::facts::written(&self.name(column))
        )
    }
}

/// One of the different cells of a column.
struct Distinct {
    id: TermId,
    first_row: usize,
    rows: usize,
}

/// Cells, row after row, whose columns of numbers are being read.
pub(super) struct Numbers<'a> {
    pub origin: Origin<'a>,
    pub cells: &'a mut [TermId],
    pub arity: usize,
    /// The symbols among the cells that spell a number, or nearly do.
    pub numerals: &'a HashSet<TermId>,
    pub terms: &'a mut Terms,
    pub watch: &'a Watch,
}

/// How many of a column's cells are numbers already, and how many are symbols that spell one.
#[derive(Clone, Copy, Default)]
struct Counts {
    numbers: usize,
    numerals: usize,
}

/// A symbol's text, or a number as it prints.
fn spelling(terms: &Terms, id: TermId) -> Cow<'_, str> {
    terms.symbol_text(id).map_or_else(|| terms.get(id).to_string().into(), Cow::from)
}

impl Numbers<'_> {
    /// Reads the arguments for which `columns` has a column of the file, and gives the strays in the order of their rows.
    pub fn read(&mut self, columns: &[Option<usize>], warnings: &mut Vec<Diagnostic>) -> Result<Vec<Stray>> {
        let (mut strays, file): (_, Arc<Path>) = (Vec::new(), self.origin.path().into());
        for (argument, (&column, counts)) in columns.iter().zip(self.counts()).enumerate() {
            let Some(column) = column else { continue };
            let words = self.read_column(argument, column, counts, warnings)?;
            if !words.is_empty() {
                self.watch.check_room(2 * (strays.len() + words.len()) * size_of::<Stray>())?;
                let column: Arc<str> = self.origin.name(column).into();
                strays.extend(words.into_iter().map(|word| {
                    let (column, file) = (Arc::clone(&column), Arc::clone(&file));
                    (word.first_row, Stray { term: word.id, argument, column, file, line: 0 })
                }));
            }
        }
        strays.sort_unstable_by_key(|(row, stray)| (*row, stray.argument));
        let lines = self.origin.lines_of(strays.iter().map(|&(row, _)| row))?;
        Ok(strays.into_iter().zip(lines).map(|((_, stray), line)| Stray { line, ..stray }).collect())
    }

    fn counts(&self) -> Vec<Counts> {
        let mut counts = vec![Counts::default(); self.arity];
        // Most large files have only numbers or only symbols, which this finds with vector instructions.
        let numbers = self.cells.iter().filter(|id| id.is_number()).count();
        if self.numerals.is_empty() && (numbers == 0 || numbers == self.cells.len()) {
            counts.fill(Counts { numbers: numbers / self.arity, numerals: 0 });
            return counts;
        }
        for row in self.cells.chunks_exact(self.arity) {
            for (counts, id) in counts.iter_mut().zip(row) {
                counts.numbers += usize::from(id.is_number());
                counts.numerals += usize::from(!id.is_number() && self.numerals.contains(id));
            }
        }
        counts
    }

    fn column(&self, argument: usize) -> impl Iterator<Item = TermId> {
        self.cells[argument..].iter().copied().step_by(self.arity)
    }

    /// Rewrites one column, if it holds numbers, and gives its words.
    fn read_column(
        &mut self,
        argument: usize,
        column: usize,
        counts: Counts,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Distinct>> {
        let (rows, numeric) = (self.cells.len() / self.arity, counts.numbers + counts.numerals);
        // In some files, even a printed number's point may be one that marks thousands.
        let doubts_points = matches!(self.origin, Origin::Table(table) if table.may_group_by_points());
        let is_sure = counts.numerals == 0 && !doubts_points;
        if numeric == 0 || numeric == rows && is_sure {
            return Ok(Vec::new());
        }
        // Where numbers are most of the cells, those that can be read in one way alone need no closer look.
        let is_settled = |id: TermId| {
            2 * numeric >= rows
                && id.is_number()
                && (is_sure || self.terms.number_value(id).is_some_and(|n| n.is_whole()))
        };
        let Some(distinct) = self.distinct(argument, is_settled, numeric)? else { return Ok(Vec::new()) };
        let mut survey = Survey::default();
        distinct.iter().for_each(|cell| survey.add(&spelling(self.terms, cell.id), cell.rows));
        survey.add("1", rows - distinct.iter().map(|cell| cell.rows).sum::<usize>());
        let mut reading = self.origin.reading(column, &survey)?;
        warnings.extend(reading.warning.take());
        if !reading.is_numeric {
            return Ok(Vec::new());
        }
        let (mut meanings, mut words) = (HashMap::new(), Vec::new());
        for (index, cell) in distinct.into_iter().enumerate() {
            if index.is_multiple_of(CHECKED_CELLS) {
                self.watch
                    .check_room(self.terms.growth() + 2 * (meanings.allocation_size() + size_of_val(&words[..])))?;
            }
            match self.meaning(&cell, column, &reading)? {
                Some(meaning) => meanings.extend((meaning != cell.id).then_some((cell.id, meaning))),
                None => words.push(cell),
            }
        }
        if !meanings.is_empty() {
            warnings.extend(self.rewrite(argument, column, &meanings)?);
        }
        Ok(words)
    }

    /// A column's different cells, less the settled ones. `None` if they show that it can't be one of numbers.
    fn distinct(
        &self,
        argument: usize,
        is_settled: impl Fn(TermId) -> bool,
        numeric: usize,
    ) -> Result<Option<Vec<Distinct>>> {
        let (mut positions, mut distinct, mut words) = (HashMap::<TermId, u32>::new(), Vec::new(), 0);
        for (row, id) in self.column(argument).enumerate().filter(|&(_, id)| !is_settled(id)) {
            let position = *positions.entry(id).or_insert(distinct.len() as u32) as usize;
            if position == distinct.len() {
                if position.is_multiple_of(CHECKED_CELLS) {
                    self.watch.check_room(2 * (positions.allocation_size() + size_of_val(&distinct[..])))?;
                }
                distinct.push(Distinct { id, first_row: row, rows: 0 });
                let is_word = |text| !is_placeholder(text) && !self.numerals.contains(&id);
                words += usize::from(self.terms.symbol_text(id).is_some_and(is_word));
                if words > numeric {
                    return Ok(None);
                }
            }
            distinct[position].rows += 1;
        }
        Ok(Some(distinct))
    }

    /// The number or the missing cell that a cell stands for, unless it is a word.
    fn meaning(&mut self, cell: &Distinct, column: usize, reading: &Reading) -> Result<Option<TermId>> {
        if cell.id.is_number() && reading.notation != Notation::DecimalComma {
            return Ok(Some(cell.id));
        }
        let text = spelling(self.terms, cell.id);
        if text.is_empty() || reading.has_placeholders && is_placeholder(&text) {
            return self.terms.text("").map(Some);
        }
        match reading.notation.number_within(&text, self.terms.limits.digits) {
            Ok(number) => number.map(|number| self.terms.number(&number)).transpose(),
            Err(error) => {
                let message = format!("{}: {}", self.origin.place(cell.first_row)?, error.diagnostic().message);
                Err(Error::new(Code::TERM_LIMIT, message).with_hint(self.origin.keeping_as_text(column)))
            }
        }
    }

    /// Puts the meanings in place of a column's cells. It warns if two spellings, such as `1.1` and `1.10`, become one.
    fn rewrite(
        &mut self,
        argument: usize,
        column: usize,
        meanings: &HashMap<TermId, TermId>,
    ) -> Result<Option<Diagnostic>> {
        self.watch.check_room(2 * meanings.allocation_size())?;
        let mut spellings: HashMap<TermId, Option<TermId>> =
            meanings.values().filter(|meaning| meaning.is_number()).map(|&number| (number, None)).collect();
        let mut merged = None;
        for (row, id) in self.cells[argument..].iter_mut().step_by(self.arity).enumerate() {
            let typed = std::mem::replace(id, meanings.get(id).copied().unwrap_or(*id));
            if merged.is_none()
                && let Some(spelling) = spellings.get_mut(id)
            {
                merged = Some((row, *spelling.get_or_insert(typed), typed)).filter(|(_, first, _)| *first != typed);
            }
        }
        let Some((row, first, second)) = merged else { return Ok(None) };
        let [first, second] = [first, second].map(|id| spelling(self.terms, id));
        let message = format!("{}: `{second}` and `{first}` are read as one number", self.origin.place(row)?);
        Ok(Some(Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message).with_hint(self.origin.keeping_as_text(column))))
    }
}
