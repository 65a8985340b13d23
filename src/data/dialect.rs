//! Which character separates a file's cells.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::Path;

use super::cell::{Fit, fit, has_decimal_comma};
use super::notation::Marks;
use super::records::{self, Splitter};
use super::{Clauses, Record, errors, extension, header, quotes};
use crate::diagnostic::{Code, Error, Result};
use crate::watch::Watch;

const SEPARATORS: [u8; 4] = *b",\t;|";
/// How many rows decide the separator and the header.
pub(super) const SAMPLE_ROWS: usize = 200;
/// The sample is cut at the first line's end past this many bytes.
const SAMPLE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    pub has_quoting: bool,
    /// Soufflé's way: no quoting, no trimming, and every line a row.
    pub verbatim: bool,
}

/// A file's first rows, as one dialect reads them.
pub(super) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Record>,
    /// The commonest number of cells, and how many rows have it.
    pub width: usize,
    agreeing: usize,
    /// Whether every quote that opens a cell closes it at its end.
    is_strict: bool,
}

impl Sample {
    fn new(text: &str, dialect: Dialect, first_line: usize, watch: &Watch) -> Result<Self> {
        let rest = text.as_bytes().get(SAMPLE_BYTES..).unwrap_or_default();
        let text = &text[..memchr::memchr(b'\n', rest).map_or(text.len(), |offset| SAMPLE_BYTES + offset)];
        // There is the row being split and its copy.
        watch.check_room(2 * records::room(text, dialect.separator))?;
        let strict = if dialect.has_quoting { quotes::make_strict(text, dialect.separator) } else { Ok(text.into()) };
        let is_strict = strict.as_ref().map_or(!rest.is_empty(), |strict| matches!(strict, Cow::Borrowed(_)));
        // The rows above a faulty quote still count, and the fault is reported if this dialect wins.
        let strict = strict
            .or_else(|open| quotes::make_strict(&text[..text[..open].rfind('\n').unwrap_or(0)], dialect.separator));
        let strict = strict.unwrap_or_default();
        let (mut splitter, mut rows) = (Splitter::new(&strict, dialect, first_line), Vec::new());
        while rows.len() < SAMPLE_ROWS && splitter.advance()? {
            rows.push(splitter.record.clone());
        }
        let tally = |row: &Record| (rows.iter().filter(|other| other.len() == row.len()).count(), row.len());
        let (agreeing, width) = rows.iter().map(tally).max().unwrap_or((0, 0));
        Ok(Self { dialect, rows, width, agreeing, is_strict })
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter(|row| row.len() == self.width).flat_map(Record::cells)
    }

    pub fn decimal_marks(&self) -> Marks {
        let shows = |wanted: Fit, mark: char| self.cells().any(|cell| cell.contains(mark) && fit(cell) == wanted);
        Marks { point: shows(Fit::Point, '.'), comma: shows(Fit::Comma, ',') }
    }

    /// Whether every row has the same cells, and any other separator lies between quotes.
    fn has_no_rival(&self) -> bool {
        let is_clear = |row: &Record, column| {
            row.is_quoted(column) || !row.untrimmed(column).bytes().any(|byte| SEPARATORS.contains(&byte))
        };
        self.is_strict
            && self.agreeing == self.rows.len()
            && self.rows.iter().all(|row| (0..row.len()).all(|column| is_clear(row, column)))
    }

    /// Whether every row has the same cells, and its separators are no part of prose, a number or a term.
    fn is_plainly_cut(&self) -> bool {
        let is_whole = |cell: &str| cell.matches(['(', '[', '{']).count() == cell.matches([')', ']', '}']).count();
        let could_be_one = |row: &Record| {
            row.is_spaced() || row.len() == 2 && has_decimal_comma(&[row.cell(0), row.cell(1)].join(","))
        };
        self.agreeing == self.rows.len()
            && self.cells().all(is_whole)
            && (self.dialect.separator != b',' || !self.rows.iter().all(could_be_one))
    }

    /// How well this reading accounts for the other one's separators, which it leaves inside cells.
    fn explains(&self, other: &Self) -> (bool, bool, bool) {
        let mark = char::from(other.dialect.separator);
        let mut holders = self.cells().filter(|cell| cell.contains(mark));
        let as_prose = |cell: &str| cell.split(mark).skip(1).all(|after| after.starts_with(' '));
        let natural = holders.all(|cell| has_decimal_comma(cell) || as_prose(cell));
        // Stray quotes and marks at a cell's edge show a cut in the wrong place.
        let clean = !self.cells().any(|cell| cell.ends_with(mark) || cell.contains(mark) && cell.contains('"'));
        let rank = self.dialect.separator == b'\t' || self.dialect.separator != b'|' && mark == '|';
        (clean, rank, natural)
    }
}

/// The separator that a first line such as `sep=;` names. Excel writes and obeys it.
pub(super) fn stated_separator(path: &Path, text: &str) -> Option<u8> {
    match *text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\n', ..] if separator != b'"' && !extension::is_verbatim(path) => {
            Some(separator)
        }
        _ => None,
    }
}

/// What is known of a file before its rows are seen.
pub(super) struct Clues<'a> {
    pub path: &'a Path,
    pub separator: Option<u8>,
    /// Names that the header has.
    pub names: &'a [&'a str],
    pub clauses: &'a Clauses,
}

/// The sample of the dialect that fits text which starts on this line of its file.
pub(super) fn detect(clues: &Clues<'_>, text: &str, first_line: usize, watch: &Watch) -> Result<Sample> {
    let &Clues { path, names, .. } = clues;
    let verbatim = extension::is_verbatim(path);
    let has_quoting = !verbatim && clues.clauses.has_quoting != Some(false);
    let sample = |separator| Sample::new(text, Dialect { separator, has_quoting, verbatim }, first_line, watch);
    if let Some(separator) = clues.separator.or(verbatim.then_some(b'\t')) {
        return sample(separator);
    }
    let usual = if extension::is_named_for_tabs(path) { b'\t' } else { b',' };
    let mut samples = vec![sample(usual)?];
    if samples[0].has_no_rival() {
        return Ok(samples.remove(0));
    }
    for separator in SEPARATORS.into_iter().filter(|&separator| separator != usual) {
        samples.push(sample(separator)?);
    }
    // Without names to go by, a .tsv file is cut at something else only if it is plainly misnamed.
    let lacks_tabs = usual == b'\t' && !text.contains('\t');
    let score = |sample: &Sample| {
        let header = if names.is_empty() { None } else { header::find_named(sample, names) };
        let width = header.map_or(sample.width, |row| sample.rows[row].len());
        let fitting = sample.rows.iter().skip(header.unwrap_or(0)).filter(|row| row.len() == width).count();
        let may_split = usual != b'\t' || sample.dialect.separator == usual || lacks_tabs && sample.is_plainly_cut();
        let splits = width > 1 && (header.is_some() || may_split);
        let evidence = if splits { sample.agreeing } else { 0 };
        (header.is_some(), splits, evidence, header.map_or(0, |_| fitting))
    };
    samples.sort_by_cached_key(|sample| (Reverse(score(sample)), sample.dialect.separator != usual));
    let mut best = samples.remove(0);
    for rival in samples {
        let (leading, (_, splits, ..)) = (score(&best), score(&rival));
        if !splits || score(&rival) != leading {
            break;
        }
        match best.explains(&rival).cmp(&rival.explains(&best)) {
            std::cmp::Ordering::Less => best = rival,
            std::cmp::Ordering::Equal if !best.rows.iter().zip(&rival.rows).all(|(a, b)| a.cells().eq(b.cells())) => {
                return Err(ambiguous(path, &best, &rival));
            }
            _ => {}
        }
    }
    Ok(best)
}

fn ambiguous(path: &Path, first: &Sample, second: &Sample) -> Error {
    let [one, other] = [first, second].map(|sample| sample.dialect.separator.escape_ascii());
    let place = errors::place(path, first.rows.first().map_or(1, Record::line));
    Error::new(
        Code::DOUBTFUL_SEPARATOR,
        format!("{place}: either `{one}` or `{other}` could be what separates the cells"),
    )
    .with_hint(format!("put the cells in quotes, or start the file with the line `sep={one}` or `sep={other}`"))
}
