//! One column of typed cells, and building it within the limits.

use std::sync::Arc;

use super::run::Run;
use crate::data::datum::{Datum, FAR_DATE, INFINITY, Timestamp};
use crate::diagnostic::Result;
use crate::term::{Number, TermId, is_iso_date};
use crate::watch::Watch;

/// A run ends at this many cells, or once it has this much text.
pub(in crate::data) const RUN_CELLS: usize = 1 << 15;
const RUN_BYTES: usize = 1 << 20;
/// About the most that a run takes, besides its last text.
const RUN_ROOM: usize = 2 * RUN_BYTES + RUN_CELLS * (size_of::<TermId>() + size_of::<Number>());

const CORRECT_IT: &str = "correct the cell, or empty it if its value is missing";
const LEAVE_IT_OUT: &str = "list the columns to load, without this one, or convert it to text or numbers first";

#[derive(Default)]
pub(in crate::data) struct Series {
    pub runs: Vec<Arc<Run>>,
    /// The cells after those, which are decoded while others are being stored. None is a timestamp with a time.
    pub chunks: Vec<Chunk>,
    /// Whether some timestamp is not just a day, so that all are written with their times.
    pub has_times: bool,
    /// The first value that no cell can hold. It is an error only if the column is loaded.
    pub unfit: Option<Unfit>,
}

/// Some of a column's cells that have not been decoded yet.
pub(in crate::data) struct Chunk {
    pub rows: usize,
    pub open: Box<dyn Fn() -> Result<Batches> + Send + Sync>,
}

/// A chunk's cells, some at a time.
pub(in crate::data) type Batches = Box<dyn Iterator<Item = Result<Series>> + Send>;

pub(in crate::data) struct Unfit {
    pub row: usize,
    /// As in "an infinity".
    pub what: String,
    pub cure: &'static str,
}

impl Series {
    pub fn len(&self) -> usize {
        self.runs.iter().map(|run| run.rows()).chain(self.chunks.iter().map(|chunk| chunk.rows)).sum()
    }

    /// The column of these chunks, with all of its cells decoded now.
    pub fn decoded(chunks: &[Chunk]) -> Result<Self> {
        let mut series = Self::default();
        let mut rows = 0;
        for chunk in chunks {
            for batch in (chunk.open)()? {
                let batch = batch?;
                let length = batch.len();
                series.unfit = series.unfit.or(batch.unfit.map(|unfit| Unfit { row: rows + unfit.row, ..unfit }));
                series.has_times |= batch.has_times;
                series.runs.extend(batch.runs);
                rows += length;
            }
        }
        Ok(series)
    }

    /// Whether it holds things of a kind that no cell can, such as lists, and not just a faulty value.
    pub fn is_of_unfit_type(&self) -> bool {
        self.unfit.as_ref().is_some_and(|unfit| unfit.cure == LEAVE_IT_OUT)
    }

    pub fn note_unfit_type(&mut self, row: usize, what: &str) {
        self.unfit.get_or_insert_with(|| Unfit { row, what: what.to_owned(), cure: LEAVE_IT_OUT });
    }

    /// Cuts each text down to its ISO date, if all of them go on with a time that `is_midnight`.
    pub fn drop_midnights(&mut self, is_midnight: fn(&str) -> bool) {
        const DATE_BYTES: usize = "2027-01-31".len();

        let is_day = |(date, time): (&str, &str)| is_iso_date(date) && is_midnight(time);
        let fits = |text: &str| text.is_empty() || text.split_at_checked(DATE_BYTES).is_some_and(is_day);
        if self.runs.iter().flat_map(|run| run.texts()).all(fits) {
            for run in self.runs.iter_mut().filter_map(Arc::get_mut) {
                run.cut_texts(DATE_BYTES);
            }
        }
    }
}

/// Takes a column's cells in turn.
pub(in crate::data) struct SeriesBuilder<'w> {
    series: Series,
    run: Run,
    /// The cells before the present run.
    earlier: usize,
    watch: &'w Watch,
}

impl<'w> SeriesBuilder<'w> {
    pub fn new(watch: &'w Watch) -> Self {
        Self { series: Series::default(), run: Run::default(), earlier: 0, watch }
    }

    pub fn len(&self) -> usize {
        self.earlier + self.run.cell_count()
    }

    #[inline(always)]
    pub fn push(&mut self, datum: Datum<'_>) -> Result<()> {
        self.make_room()?;
        match datum {
            Datum::Missing => self.run.push_text(""),
            Datum::Text(text) => {
                if text.len() > RUN_BYTES {
                    self.watch.check_room(2 * text.len())?;
                }
                self.run.push_text(&text);
            }
            Datum::Number(number) => self.run.push_number(number),
            Datum::Float(float) => self.push_float(float),
            Datum::Bool(holds) => self.run.push_text(if holds { "true" } else { "false" }),
            Datum::Date(day) => self.push_timestamp(Timestamp::of_day(day.into())),
            Datum::Timestamp(timestamp) => self.push_timestamp(timestamp),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn push_whole(&mut self, whole: i64) -> Result<()> {
        self.make_room()?;
        self.run.push_whole(whole);
        Ok(())
    }

    /// Adds a value of a kind that no cell can hold, such as "a list".
    pub fn push_of_unfit_type(&mut self, what: &str) -> Result<()> {
        self.note_unfit(what, LEAVE_IT_OUT);
        self.push(Datum::Missing)
    }

    /// Says that the next cell is faulty.
    pub fn note_unfit(&mut self, what: &str, cure: &'static str) {
        let row = self.len();
        self.series.unfit.get_or_insert_with(|| Unfit { row, what: what.to_owned(), cure });
    }

    fn push_float(&mut self, float: f64) {
        if float.is_infinite() {
            self.note_unfit(INFINITY, CORRECT_IT);
        }
        match Some(float).filter(|float| float.is_finite()).and_then(Number::from_f64) {
            Some(number) => self.run.push_number(number),
            None => self.run.push_text(""),
        }
    }

    fn push_timestamp(&mut self, timestamp: Timestamp) {
        if !timestamp.is_in_range() {
            self.note_unfit(FAR_DATE, CORRECT_IT);
            return self.run.push_text("");
        }
        self.series.has_times |= timestamp.has_time();
        self.run.push_timestamp(timestamp);
    }

    #[inline(always)]
    fn make_room(&mut self) -> Result<()> {
        if self.run.cell_count() >= RUN_CELLS || self.run.text_bytes() >= RUN_BYTES { self.end_run() } else { Ok(()) }
    }

    #[cold]
    fn end_run(&mut self) -> Result<()> {
        self.watch.check_room(RUN_ROOM)?;
        let next = self.run.successor();
        self.replace_run(next);
        Ok(())
    }

    fn replace_run(&mut self, next: Run) {
        let mut run = std::mem::replace(&mut self.run, next);
        run.entry = self.watch.ledger().map(|ledger| ledger.enter_tables(run.bytes()));
        self.earlier += run.rows();
        self.series.runs.push(Arc::new(run));
    }

    pub fn finish(mut self) -> Series {
        self.replace_run(Run::default());
        self.series
    }

    /// A column whose rows have the cells at these positions, unless the cells are too many or any needs a closer look.
    pub fn finish_coded(mut self, codes: impl Iterator<Item = u32>) -> Option<Series> {
        if self.earlier > 0 || self.series.unfit.is_some() || self.series.has_times {
            return None;
        }
        self.run.codes = Some(codes.collect());
        Some(self.finish())
    }
}
