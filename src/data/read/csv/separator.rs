//! Which character separates a file's cells.

use std::cmp::{Ordering, Reverse};
use std::path::Path;

use super::header;
use super::record::{Dialect, Record};
use super::sample::Sample;
use crate::data::cell::has_decimal_comma;
use crate::data::clauses::Clauses;
use crate::data::format::Format;
use crate::data::read::errors::place;
use crate::diagnostic::{Code, Error, Result};
use crate::watch::Watch;

const SEPARATORS: [u8; 4] = *b",\t;|";

/// The separator that a first line such as `sep=;` names. Excel writes and obeys it.
pub(super) fn stated(format: Format, text: &str) -> Option<u8> {
    match *text.as_bytes() {
        [b's', b'e', b'p', b'=', separator, b'\n', ..] if separator != b'"' && format != Format::Facts => {
            Some(separator)
        }
        _ => None,
    }
}

/// What is known of a file before its rows are seen.
pub(super) struct Clues<'a> {
    pub path: &'a Path,
    pub format: Format,
    pub stated_separator: Option<u8>,
    /// Names that the header has.
    pub names: &'a [&'a str],
    pub clauses: &'a Clauses,
}

/// The sample of the dialect that fits text which starts on this line of its file.
pub(super) fn detect(clues: &Clues<'_>, text: &str, first_line: usize, watch: &Watch) -> Result<Sample> {
    let verbatim = clues.format == Format::Facts;
    let has_quoting = !verbatim && clues.clauses.has_quoting != Some(false);
    let sample = |separator| Sample::new(text, Dialect { separator, has_quoting, verbatim }, first_line, watch);
    if let Some(separator) = clues.stated_separator {
        return sample(separator);
    }
    let usual = clues.format.separator();
    let first = sample(usual)?;
    if verbatim || has_no_rival(&first) {
        return Ok(first);
    }
    let mut samples = vec![first];
    for separator in SEPARATORS {
        if separator != usual {
            samples.push(sample(separator)?);
        }
    }
    let lacks_tabs = usual == b'\t' && !text.contains('\t');
    let score = |sample: &Sample| {
        // Without names to go by, a .tsv file is cut at something else only if it is plainly misnamed.
        let may_split = usual != b'\t' || sample.dialect.separator == usual || lacks_tabs && is_plainly_cut(sample);
        Score::of(sample, clues.names, may_split)
    };
    samples.sort_by_cached_key(|sample| (Reverse(score(sample)), sample.dialect.separator != usual));
    let mut best = samples.remove(0);
    let leading = score(&best);
    for rival in samples {
        if !leading.splits || score(&rival) != leading {
            break;
        }
        match TieBreak::of(&best, &rival).cmp(&TieBreak::of(&rival, &best)) {
            Ordering::Less => best = rival,
            Ordering::Equal if !have_same_cells(&best, &rival) => return Err(ambiguous(clues.path, &best, &rival)),
            _ => {}
        }
    }
    Ok(best)
}

/// How well a separator fits. An earlier field outweighs all later ones.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    finds_names: bool,
    splits: bool,
    agreeing_rows: usize,
    rows_that_fit_header: usize,
}

impl Score {
    fn of(sample: &Sample, names: &[&str], may_split: bool) -> Self {
        let header = if names.is_empty() { None } else { header::find_named(sample, names) };
        let width = header.map_or(sample.width, |row| sample.rows[row].len());
        let splits = width > 1 && (header.is_some() || may_split);
        let fitting_from = |start: usize| sample.rows[start..].iter().filter(|row| row.len() == width).count();
        Self {
            finds_names: header.is_some(),
            splits,
            agreeing_rows: if splits { sample.agreeing } else { 0 },
            rows_that_fit_header: header.map_or(0, fitting_from),
        }
    }
}

/// How well one sample accounts for a rival's separators, which it leaves inside cells. Again the fields are in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TieBreak {
    /// Stray quotes and marks at a cell's edge show a cut in the wrong place.
    is_clean: bool,
    /// A tab is seldom text, and a bar often is.
    is_likelier: bool,
    /// Whether the rival's marks are all decimal commas or punctuation.
    is_natural: bool,
}

impl TieBreak {
    fn of(sample: &Sample, rival: &Sample) -> Self {
        let own = sample.dialect.separator;
        let mark = char::from(rival.dialect.separator);
        let holders = || sample.cells().filter(|cell| cell.contains(mark));
        Self {
            is_clean: !holders().any(|cell| cell.ends_with(mark) || cell.contains('"')),
            is_likelier: own == b'\t' || own != b'|' && mark == '|',
            is_natural: holders().all(|cell| has_decimal_comma(cell) || is_punctuation(mark, cell)),
        }
    }
}

/// Whether a space follows each of these marks in a cell, as in prose.
pub(super) fn is_punctuation(mark: char, cell: &str) -> bool {
    cell.split(mark).skip(1).all(|after| after.starts_with(' '))
}

/// Whether every row has the same cells, and any other separator lies between quotes.
fn has_no_rival(sample: &Sample) -> bool {
    let is_clear = |row: &Record, column| {
        row.is_quoted(column) || !row.untrimmed(column).bytes().any(|byte| SEPARATORS.contains(&byte))
    };
    sample.is_strict
        && sample.agreeing == sample.rows.len()
        && sample.rows.iter().all(|row| (0..row.len()).all(|column| is_clear(row, column)))
}

/// Whether every row has the same cells, and its separators are no part of prose, a number or a term.
fn is_plainly_cut(sample: &Sample) -> bool {
    let is_whole = |cell: &str| cell.matches(['(', '[', '{']).count() == cell.matches([')', ']', '}']).count();
    let could_be_one =
        |row: &Record| row.is_spaced() || row.len() == 2 && has_decimal_comma(&[row.cell(0), row.cell(1)].join(","));
    sample.agreeing == sample.rows.len()
        && sample.cells().all(is_whole)
        && (sample.dialect.separator != b',' || !sample.rows.iter().all(could_be_one))
}

fn have_same_cells(first: &Sample, second: &Sample) -> bool {
    first.rows.iter().zip(&second.rows).all(|(one, other)| one.cells().eq(other.cells()))
}

fn ambiguous(path: &Path, first: &Sample, second: &Sample) -> Error {
    let [one, other] = [first, second].map(|sample| sample.dialect.separator.escape_ascii());
    let place = place(path, first.rows.first().map_or(1, Record::line));
    Error::new(
        Code::DOUBTFUL_SEPARATOR,
        format!("{place}: either `{one}` or `{other}` could be what separates the cells"),
    )
    .with_hint(format!("put the cells in quotes, or start the file with the line `sep={one}` or `sep={other}`"))
}
