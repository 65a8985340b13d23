//! Finding the header, and columns in it.

use super::Record;
use super::dialect::Sample;
use super::notation::is_numeric;

pub(super) fn same_but_for_case(left: &str, right: &str) -> bool {
    left.trim().to_lowercase() == right.trim().to_lowercase()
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
    let title = &rows[..index];
    let set_apart = follows_blank(rows, index) || title.iter().all(|row| row.reach() <= 1 || is_comment(row));
    // Below a header that is merely too short there is data, which tends to hold numbers or repeats.
    let names: Vec<_> = rows[index].cells().take(reach).collect();
    let recurs = |(column, name): (usize, &&str)| rows[index + 1..].iter().any(|row| row.cell(column) == *name);
    let is_data = names.iter().all(|name| is_numeric(name)) || names.iter().enumerate().all(recurs);
    if set_apart && !is_data { index } else { 0 }
}

/// The index of the header, if it has all of these names.
pub(super) fn find_named(sample: &Sample, names: &[&str]) -> Option<usize> {
    let rows = &sample.rows;
    let has_names = |&index: &usize| {
        let cells: hashbrown::HashSet<_> = rows[index].cells().map(|cell| cell.trim().to_lowercase()).collect();
        names.iter().all(|name| cells.contains(&name.trim().to_lowercase()))
    };
    // A row of data that happens to spell the names has rows like itself above it.
    let could_be_header = |&index: &usize| {
        let cells = filled(&rows[index]);
        let is_unlike = |row: &Record| {
            row.len() != rows[index].len() || filled(row) < cells || names.len() > 1 && row.cells().any(is_numeric)
        };
        follows_blank(rows, index) || rows[..index].iter().all(is_unlike)
    };
    let by_shape = Some(find(sample)).filter(|&index| index < rows.len()).filter(has_names);
    by_shape.or_else(|| (0..rows.len()).filter(could_be_header).find(has_names))
}
