//! The columns of dates among loaded terms: those that a type names, and those whose cells show it.

use std::sync::Arc;

use hashbrown::HashMap;

use super::loaded::{CHECKED_CELLS, Distinct, Loaded, spelling};
use super::selection::Argument;
use super::{TextDates, written};
use crate::data::cell::is_placeholder;
use crate::data::date::{DatePattern, DateReader, Doubt, Time, WrittenDate, likely_date, looks_like_date};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::{TermId, is_iso_date};

/// So many cells from all over a column show whether it is worth a look at every one.
const SAMPLED: usize = 256;
/// It is if at least one in this many of the different ones among them is a date.
const SAMPLED_PER_DATE: usize = 4;

/// What became of a column that has no type.
pub(super) enum Found {
    NoDates,
    /// Its dates are ISO dates now, and these cells are none.
    Dates(Vec<Distinct>),
    /// It stays text, and text puts some of its dates, or these words, out of order.
    Text(Option<TextDates>, Vec<Distinct>),
}

/// Whether it is an ISO date, with no time or with two digits for one of 24 hours. Those are in order as text.
fn starts_as_iso(text: &str) -> bool {
    text.split_at_checked(10).is_some_and(|(date, time)| {
        is_iso_date(date) && !matches!(time.as_bytes(), [_, _, b':', ..] | [.., b'A' | b'P' | b'a' | b'p', b'M' | b'm'])
    })
}

fn is_missing(text: &str) -> bool {
    is_placeholder(text) || text == "NaT"
}

impl Loaded<'_> {
    pub fn read_stated_dates(&mut self, argument: Argument<'_>, column: usize, pattern: DatePattern) -> Result<()> {
        let distinct = self.unlike(argument, is_iso_date)?;
        self.convert(argument, column, pattern, distinct, |_| true).map(drop)
    }

    /// Reads a column as dates if it `converts` and they are most of the cells.
    pub fn find_dates(
        &mut self,
        argument: Argument<'_>,
        column: usize,
        converts: bool,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Found> {
        let sample = self.sample(argument.position);
        let likely = |id| self.terms.symbol_text(id).and_then(likely_date);
        let has_time = |cell: &&Distinct| likely(cell.id).is_some_and(|date| date.time == Time::OfDay);
        if SAMPLED_PER_DATE * sample.iter().filter_map(|cell| likely(cell.id)).count() < sample.len().max(1) {
            return Ok(Found::NoDates);
        }
        // A log has a different time in each row, and those are not worth listing.
        let timed = sample.iter().find(has_time);
        let mut distinct =
            self.unlike(argument, if converts && timed.is_none() { is_iso_date } else { starts_as_iso })?;
        if !self.has_mostly_dates(&distinct) {
            return Ok(Found::NoDates);
        }
        match timed.or_else(|| distinct.iter().find(has_time)) {
            _ if !converts => {}
            Some(cell) => notes.push(self.note_of_times(argument, column, cell)?),
            None => {
                let words = self.convert(argument, column, DatePattern::default(), distinct, looks_like_date)?;
                notes.extend(self.warning_of_impossible(argument, &words)?);
                return Ok(Found::Dates(words));
            }
        }
        let dates = self.text_dates(argument, column, &distinct);
        let is_word = |text: &str| !text.is_empty() && !looks_like_date(text);
        distinct.retain(|cell| self.terms.symbol_text(cell.id).is_some_and(is_word));
        Ok(Found::Text(dates, distinct))
    }

    /// The different cells of a column, less the symbols that pass a test.
    fn unlike(&self, argument: Argument<'_>, test: fn(&str) -> bool) -> Result<Vec<Distinct>> {
        let terms = &*self.terms;
        self.unsettled(argument.position, |id| terms.symbol_text(id).is_some_and(test))
    }

    /// The first cell that is not missing in each of many stretches of a column, without repeats.
    fn sample(&self, argument: usize) -> Vec<Distinct> {
        let (rows, mut missing) = (self.rows(), TermId::HOLE);
        let stretch = rows.div_ceil(SAMPLED);
        let mut sample = Vec::new();
        for start in (0..rows).step_by(stretch) {
            for first_row in start..rows.min(start + stretch) {
                let id = self.cells[first_row * self.arity + argument];
                if id != missing && !self.terms.symbol_text(id).is_some_and(is_missing) {
                    sample.push(Distinct { id, first_row, rows: 1 });
                    break;
                }
                missing = id;
            }
        }
        sample.sort_by_key(|cell| cell.id);
        sample.dedup_by_key(|cell| cell.id);
        sample
    }

    /// Whether dates are at least half of the cells that are not missing, or half of the different ones. The cells
    /// that are not among `distinct` are dates.
    fn has_mostly_dates(&self, distinct: &[Distinct]) -> bool {
        let settled = self.rows() - distinct.iter().map(|cell| cell.rows).sum::<usize>();
        let (mut dates, mut words) = ([settled; 2], [0; 2]);
        let (mut are_like_codes, mut has_code) = (settled == 0, false);
        for cell in distinct {
            let text = self.terms.symbol_text(cell.id).unwrap_or("0");
            let [rows, different] = match likely_date(text) {
                Some(date) => {
                    are_like_codes &= date.may_be_code();
                    &mut dates
                }
                None if is_missing(text) => continue,
                None => {
                    has_code |= text.starts_with(|first: char| first.is_ascii_digit());
                    &mut words
                }
            };
            *rows += cell.rows;
            *different += 1;
        }
        // Beside `1.2.3`, `10.11.12` is a version too.
        (dates[0] >= words[0] || dates[1] >= words[1]) && !(are_like_codes && has_code)
    }

    /// Puts ISO dates in place of the cells that `must_be` dates, empties the missing ones, and gives the others.
    fn convert(
        &mut self,
        argument: Argument<'_>,
        column: usize,
        pattern: DatePattern,
        distinct: Vec<Distinct>,
        must_be: impl Fn(&str) -> bool,
    ) -> Result<Vec<Distinct>> {
        self.watch.check_room(distinct.len() * size_of::<(TermId, Distinct)>())?;
        let reader = DateReader::new(pattern, distinct.iter().filter_map(|cell| self.terms.symbol_text(cell.id)));
        let (mut dates, mut words) = (Vec::new(), Vec::new());
        for cell in distinct {
            let text = spelling(self.terms, cell.id);
            if is_missing(&text) {
                dates.push((cell.id, None));
            } else if !must_be(&text) {
                words.push(cell);
            } else {
                match reader.read(&text) {
                    Ok(date) => dates.push((cell.id, Some(date))),
                    Err(doubt) => return Err(self.refusal(argument, column, &cell, &doubt)?),
                }
            }
        }
        let mut meanings = HashMap::new();
        for (index, (id, date)) in dates.into_iter().enumerate() {
            if index.is_multiple_of(CHECKED_CELLS) {
                self.watch.check_room(self.terms.growth() + 2 * meanings.allocation_size())?;
            }
            let meaning = self.terms.text(&date.map(|date| date.to_string()).unwrap_or_default())?;
            if meaning != id {
                meanings.insert(id, meaning);
            }
        }
        self.replace(argument.position, &meanings);
        Ok(words)
    }

    fn refusal(&self, argument: Argument<'_>, column: usize, cell: &Distinct, doubt: &Doubt<'_>) -> Result<Error> {
        let message = format!("{} {}", self.about(argument, cell)?, doubt.complaint());
        let is_breach = matches!(doubt, Doubt::NoDate | Doubt::Impossible);
        let hint = match doubt {
            _ if is_breach && cell.id.is_number() && spelling(self.terms, cell.id).len() > 9 => {
                "if it counts the time since 1970, save the column as ISO dates, in pandas with `date_format=\"iso\"`"
                    .to_owned()
            }
            _ if is_breach && cell.id.is_number() => "digits alone are read as in 20270131, or in a pattern's order; \
                 if they count a spreadsheet's days, format the column as dates and save it again"
                .to_owned(),
            Doubt::Impossible if looks_like_date(&spelling(self.terms, cell.id)) => {
                "it is one with its fields in another order, so correct the pattern or the cell".to_owned()
            }
            _ if is_breach => "correct the cell, or empty it if its value is missing".to_owned(),
            _ => self.cures(column, Some(doubt)),
        };
        Ok(Error::new(if is_breach { Code::DECLARED_TYPE } else { Code::DOUBTFUL_DATE }, message).with_hint(hint))
    }

    /// How to load a column as dates in spite of any doubt, or else as text.
    fn cures(&self, column: usize, doubt: Option<&Doubt<'_>>) -> String {
        let name = written(&self.origin.name(column));
        let as_dates = match doubt {
            Some(Doubt::Clash(_)) => format!("write all the dates in one order, and load the column as `{name}:date`"),
            _ => {
                doubt.and_then(|doubt| doubt.cure(&name)).unwrap_or_else(|| format!("load the column as `{name}:date`"))
            }
        };
        format!("{as_dates}; {}", self.origin.keeping_as_text(column))
    }

    fn note_of_times(&self, argument: Argument<'_>, column: usize, cell: &Distinct) -> Result<Diagnostic> {
        let message = format!("{} has a time of day, so the column stays text", self.about(argument, cell)?);
        let doubt = DateReader::new(DatePattern::default(), [].into_iter()).read(&spelling(self.terms, cell.id)).err();
        Ok(Diagnostic::note(Code::DOUBTFUL_DATE, message).with_hint(self.cures(column, doubt.as_ref())))
    }

    fn warning_of_impossible(&self, argument: Argument<'_>, words: &[Distinct]) -> Result<Option<Diagnostic>> {
        let is_impossible = |cell: &&Distinct| {
            WrittenDate::parse(&spelling(self.terms, cell.id)).is_some_and(|date| !date.is_possible())
        };
        let Some(cell) = words.iter().find(is_impossible) else { return Ok(None) };
        let message = format!("{} {}, so it stays text", self.about(argument, cell)?, Doubt::Impossible.complaint());
        Ok(Some(Diagnostic::warning(Code::DOUBTFUL_DATE, message).with_hint("correct the cell, or empty it")))
    }

    /// Those of a column's cells that are dates, and out of order as text.
    fn text_dates(&self, argument: Argument<'_>, column: usize, distinct: &[Distinct]) -> Option<TextDates> {
        let texts = distinct.iter().filter_map(|cell| Some((cell.id, self.terms.symbol_text(cell.id)?)));
        let (terms, texts): (Vec<_>, Vec<_>) =
            texts.filter(|(_, text)| !starts_as_iso(text) && looks_like_date(text)).unzip();
        let reader = DateReader::new(DatePattern::default(), texts.iter().copied());
        let doubt = texts.iter().find_map(|text| reader.read(text).err());
        (!terms.is_empty()).then(|| TextDates {
            terms,
            argument: argument.position,
            column: self.origin.name(column).into(),
            cure: Arc::from(self.cures(column, doubt.as_ref())),
        })
    }
}
