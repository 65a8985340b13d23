//! Which of a file's first rows is its header.

use super::header_evidence::caption;
use super::record::Record;
use super::sample::Sample;
use crate::data::cell::{is_name, is_numeric, year};
use crate::data::column_names::folded;
use crate::data::guard::is_quoted_name;

/// Whether a file has a header, unless one of its clauses says otherwise.
#[derive(Clone, Copy, Debug)]
pub(in crate::data) enum Header<'a> {
    /// Every row is data.
    Absent,
    /// There is a header, perhaps below a title. These names, which may be none, help to find it.
    Naming(&'a [&'a str]),
    /// There is a header if a row has one of these lists of names.
    IfNaming(&'a [Vec<&'a str>]),
}

fn filled(row: &Record) -> usize {
    row.cells().filter(|cell| !cell.is_empty()).count()
}

fn follows_blank(rows: &[Record], index: usize) -> bool {
    let last_line = |row: &Record| row.line() + row.cells().map(|cell| cell.matches('\n').count()).sum::<usize>();
    index > 0 && last_line(&rows[index - 1]) + 1 < rows[index].line()
}

/// The header's index among the sample's rows, going by their shape alone. The rows above it are a title.
pub(super) fn find(sample: &Sample) -> usize {
    let rows = &sample.rows;
    let is_comment = |row: &Record| row.cell(0).starts_with('#');
    let reach = rows.iter().filter(|row| row.len() == sample.width).map(Record::reach).max().unwrap_or(0);
    let Some(index) = rows.iter().position(|row| row.len() >= reach && row.reach() == reach) else { return 0 };
    if index == 0 && has_title_as_wide(rows) {
        return 1;
    }
    let title = &rows[..index];
    // Where most rows are no longer than the first, the longer ones have a remark in a column without a name.
    let is_short = |row: &&Record| row.reach() <= rows[0].reach();
    if filled(&rows[0]) > 1
        && rows[0].len() == sample.width
        && 2 * rows[index..].iter().filter(is_short).count() > rows.len() - index
    {
        return 0;
    }
    let set_apart = follows_blank(rows, index) || title.iter().all(|row| row.reach() <= 1 || is_comment(row));
    // Below a header that is merely too short there is data, which tends to hold numbers or repeats.
    let names = || rows[index].cells().take(reach);
    let recurs = |(column, name): (usize, &str)| rows[index + 1..].iter().any(|row| row.cell(column) == name);
    let is_data = names().all(is_numeric) || names().enumerate().all(recurs);
    if set_apart && !is_data { index } else { 0 }
}

/// Whether the first row is a title, though it has as many cells as the header.
fn has_title_as_wide(rows: &[Record]) -> bool {
    let [title, header, below @ ..] = rows else { return false };
    if title.len() < 2 || below.is_empty() {
        return false;
    }
    let is_comment = title.cell(0).starts_with("# ");
    // A phrase that its commas cut.
    if title.is_spaced() && !header.is_spaced() && (is_comment || follows_blank(rows, 1) && !follows_blank(rows, 2)) {
        return true;
    }
    // As `Sales,2020` is, above a row of names. Belfrog quotes a column's name that is a number.
    let last = title.len() - 1;
    let has_year = |row: &Record| year(row.cell(last)).is_some();
    let is_dated = has_year(title)
        && !title.is_quoted(last)
        && title.cells().filter(|cell| is_numeric(cell)).count() == 1
        && !below.iter().any(has_year);
    (is_comment || is_dated) && header.cells().all(is_name) && caption(header, below, &[]).is_some()
}

/// The index of the header, if it has all of these names.
pub(super) fn find_named(sample: &Sample, names: &[&str]) -> Option<usize> {
    let rows = &sample.rows;
    let has_names = |&index: &usize| {
        let mut missing: hashbrown::HashSet<_> = names.iter().copied().map(folded).collect();
        missing.is_empty() || rows[index].cells().any(|cell| missing.remove(&folded(cell)) && missing.is_empty())
    };
    // A row of data that happens to spell the names has rows like itself above it.
    let could_be_header = |&index: &usize| {
        let cells = filled(&rows[index]);
        let is_unlike = |row: &Record| {
            row.len() != rows[index].len() || filled(row) < cells || names.len() > 1 && row.cells().any(is_numeric)
        };
        follows_blank(rows, index) || names.len() > 1 && index == 1 || rows[..index].iter().all(is_unlike)
    };
    let by_shape = Some(find(sample)).filter(|&index| index < rows.len()).filter(has_names);
    // The rows below an earlier header are data, whatever their shape.
    let is_earlier =
        |&index: &usize| by_shape.is_none_or(|later| index < later && !names.is_empty() && filled(&rows[index]) > 1);
    (0..rows.len()).filter(is_earlier).filter(could_be_header).find(has_names).or(by_shape)
}

/// Whether a file starts as belfrog's own do. They quote the numbers of one row at most, besides rows of several lines.
pub(super) fn is_own(header: &Record, rows: &[Record]) -> bool {
    let is_variable = |column: usize| {
        let name = header.typed(column);
        !name.contains([' ', ',', ';', '|']) && (!header.is_quoted(column) || is_quoted_name(name))
    };
    header.line() == 1
        && (0..header.len()).all(is_variable)
        && rows.iter().filter(|row| has_quoted_number(row)).count() < 2
}

fn has_quoted_number(row: &Record) -> bool {
    let is_quoted_number =
        |column| row.is_quoted(column) && is_numeric(row.typed(column)) && !row.typed(column).contains(',');
    (0..row.len()).any(is_quoted_number) && !row.cells().any(|cell| cell.contains('\n'))
}
