//! Which character separates a file's cells.

use std::cmp::Reverse;
use std::path::Path;

use super::notation::has_decimal_comma;
use super::records::Splitter;
use super::{Record, header, quotes, source};
use crate::diagnostic::{Error, Result};

/// How many rows decide the separator and the header.
const SAMPLE_ROWS: usize = 200;
/// The sample is cut at the first line's end past this many bytes.
const SAMPLE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    /// Soufflé's way: no quoting, no trimming and no respelling.
    pub verbatim: bool,
}

/// A file's first rows, as one dialect reads them.
pub(super) struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Record>,
    /// The commonest number of cells, and how many rows have it.
    pub width: usize,
    agreeing: usize,
}

impl Sample {
    fn new(text: &str, dialect: Dialect, first_line: usize) -> Result<Self> {
        let rest = text.as_bytes().get(SAMPLE_BYTES..).unwrap_or_default();
        let text = &text[..memchr::memchr(b'\n', rest).map_or(text.len(), |offset| SAMPLE_BYTES + offset)];
        let strict = if dialect.verbatim { Ok(text.into()) } else { quotes::make_strict(text, dialect.separator) };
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
        Ok(Self { dialect, rows, width, agreeing })
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter(|row| row.len() == self.width).flat_map(Record::cells)
    }

    /// Whether some cell can only be a number with a decimal comma.
    pub fn shows_decimal_commas(&self) -> bool {
        self.dialect.separator != b',' && self.cells().any(has_decimal_comma)
    }

    /// Whether every row has the same cells, and its separators are no part of prose, a number or a term.
    fn is_plainly_cut(&self) -> bool {
        let is_whole = |cell: &str| cell.matches(['(', '[', '{']).count() == cell.matches([')', ']', '}']).count();
        let could_be_one =
            |row: &Record| row.is_spaced() || has_decimal_comma(&row.cells().collect::<Vec<_>>().join(","));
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

/// The sample of the dialect that fits, and the offset past any `sep=;` line, which Excel writes and obeys.
pub(super) fn detect(path: &Path, text: &str, names: &[&str]) -> Result<(Sample, usize)> {
    let extension = source::extension(path);
    let sample = |separator| Sample::new(text, Dialect { separator, verbatim: extension == "facts" }, 1);
    match text.as_bytes() {
        _ if extension == "facts" => return Ok((sample(b'\t')?, 0)),
        &[b's', b'e', b'p', b'=', separator, b'\n', ..] if separator != b'"' => {
            return Ok((Sample::new(&text[6..], Dialect { separator, verbatim: false }, 2)?, 6));
        }
        _ => {}
    }
    let usual = if source::is_named_for_tabs(path) { b'\t' } else { b',' };
    let mut samples = b",\t;|".iter().map(|&separator| sample(separator)).collect::<Result<Vec<_>>>()?;
    // Without names to go by, a .tsv file is cut at something else only if it is plainly misnamed.
    let lacks_tabs = usual == b'\t' && !text.contains('\t');
    let score = |sample: &Sample| {
        let header = header::find_named(sample, names).filter(|_| !names.is_empty());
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
    Ok((best, 0))
}

fn ambiguous(path: &Path, first: &Sample, second: &Sample) -> Error {
    let [one, other] = [first, second].map(|sample| sample.dialect.separator.escape_ascii());
    let place = source::place(path, first.rows.first().map_or(1, Record::line));
    Error::input(format!("{place}: either `{one}` or `{other}` could be what separates the cells"))
        .with_hint(format!("put the cells in quotes, or start the file with the line `sep={one}` or `sep={other}`"))
}
