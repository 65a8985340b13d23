//! The columns of numbers among loaded terms: their other spellings, their missing cells and their stray words.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::loaded::{BLOCK_ROWS, CHECKED_CELLS, Distinct, Loaded, spelling};
use crate::data::cell::is_placeholder;
use crate::data::column_type::{ColumnSurvey, ColumnType, Meaning};
use crate::data::notation::Notation;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::TermId;

/// How many of a column's cells are numbers already, and how many are symbols that spell one.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    numbers: usize,
    numerals: usize,
}

impl Counts {
    fn of_columns(cells: &[TermId], arity: usize, numerals: &HashSet<TermId>) -> Vec<Self> {
        let rows = cells.len() / arity;
        let count = |argument: usize| {
            let column = || cells.chunks_exact(arity).map(move |row| row[argument]);
            let numbers = column().filter(|id| id.is_number()).count();
            if numbers == rows || numerals.is_empty() {
                return Self { numbers, numerals: 0 };
            }
            Self { numbers, numerals: column().filter(|id| !id.is_number() && numerals.contains(id)).count() }
        };
        (0..arity).map(count).collect()
    }
}

impl Loaded<'_> {
    pub fn counts(&self) -> Vec<Counts> {
        let Self { arity, numerals, .. } = *self;
        let add = |mut totals: Vec<Counts>, more: Vec<Counts>| {
            for (total, more) in totals.iter_mut().zip(more) {
                total.numbers += more.numbers;
                total.numerals += more.numerals;
            }
            totals
        };
        let blocks = self.cells.par_chunks(BLOCK_ROWS * arity);
        blocks.map(|cells| Counts::of_columns(cells, arity, numerals)).reduce_with(add).unwrap_or_default()
    }

    /// Rewrites one column, if it holds numbers, and gives its words.
    pub fn find_numbers(
        &mut self,
        argument: usize,
        column: usize,
        counts: Counts,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Distinct>> {
        let rows = self.rows();
        let numeric = counts.numbers + counts.numerals;
        let is_sure = counts.numerals == 0 && !self.origin.may_group_by_points();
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
        let mut survey = ColumnSurvey::default();
        for cell in &distinct {
            survey.add(&spelling(self.terms, cell.id), cell.rows);
        }
        // One number stands for all the settled ones.
        survey.add("1", rows - distinct.iter().map(|cell| cell.rows).sum::<usize>());
        let column_type = self.origin.column_type(column, &survey, warnings)?;
        if !column_type.is_numeric {
            return Ok(Vec::new());
        }
        let mut meanings = HashMap::new();
        let mut words = Vec::new();
        for (index, cell) in distinct.into_iter().enumerate() {
            if index.is_multiple_of(CHECKED_CELLS) {
                self.watch
                    .check_room(self.terms.growth() + 2 * (meanings.allocation_size() + size_of_val(&words[..])))?;
            }
            match self.meaning(&cell, column, column_type)? {
                Some(meaning) if meaning == cell.id => {}
                Some(meaning) => _ = meanings.insert(cell.id, meaning),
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
        let mut positions = HashMap::<TermId, u32>::new();
        let mut distinct = Vec::new();
        let mut words = 0;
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
    fn meaning(&mut self, cell: &Distinct, column: usize, column_type: ColumnType) -> Result<Option<TermId>> {
        if cell.id.is_number() && column_type.notation != Notation::DecimalComma {
            return Ok(Some(cell.id));
        }
        match column_type.meaning(&spelling(self.terms, cell.id), self.terms.limits.digits) {
            Ok(Meaning::Missing) => self.terms.text("").map(Some),
            Ok(Meaning::Number(number)) => self.terms.number(&number).map(Some),
            Ok(Meaning::Text | Meaning::Placeholder | Meaning::Stray) => Ok(None),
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
        let merged = self.first_merger(argument, meanings);
        self.replace(argument, meanings);
        let Some((row, first, second)) = merged else { return Ok(None) };
        let [first, second] = [first, second].map(|id| spelling(self.terms, id));
        let message = format!("{}: `{second}` and `{first}` are read as one number", self.origin.place(row)?);
        Ok(Some(Diagnostic::warning(Code::LOOK_ALIKE_CELLS, message).with_hint(self.origin.keeping_as_text(column))))
    }

    /// The first row that spells a number in a second way, and the two spellings.
    fn first_merger(&self, argument: usize, meanings: &HashMap<TermId, TermId>) -> Option<(usize, TermId, TermId)> {
        let numbers = || meanings.values().filter(|meaning| meaning.is_number());
        let mut spellings: HashMap<TermId, Option<TermId>> = numbers().map(|&number| (number, None)).collect();
        // As a rule there is none, which all threads can find out together.
        let rows = self.cells.par_chunks_exact(self.arity).with_min_len(BLOCK_ROWS);
        if spellings.len() == numbers().count()
            && (spellings.is_empty() || !rows.any(|row| spellings.contains_key(&row[argument])))
        {
            return None;
        }
        self.column(argument).enumerate().find_map(|(row, typed)| {
            let first = *spellings.get_mut(meanings.get(&typed).unwrap_or(&typed))?.get_or_insert(typed);
            (first != typed).then_some((row, first, typed))
        })
    }
}
