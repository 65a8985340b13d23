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
        let is_unlike = |row: &Record| row.len() != rows[index].len() || filled(row) < cells;
        follows_blank(rows, index) || rows[..index].iter().all(is_unlike)
    };
    let by_shape = Some(find(sample)).filter(|&index| index < rows.len()).filter(has_names);
    by_shape.or_else(|| (0..rows.len()).filter(could_be_header).find(has_names))
}

/// Whether the first row seems to name the columns: it has a word above numbers, or only the usual names.
pub(super) fn looks_like_header<Cell: AsRef<str>>(rows: &[Vec<Cell>]) -> bool {
    const USUAL_NAMES: &str = "from to source target src dst dest destination origin id name key value label type \
        parent child subject predicate object relation head tail node weight cost start end user item code category";
    let [first, rest @ ..] = rows else { return false };
    let below = |column: usize| {
        rest.iter().filter_map(move |row| row.get(column)).map(AsRef::as_ref).filter(|cell| !cell.is_empty())
    };
    let mut names = first.iter().map(AsRef::as_ref).enumerate();
    let heads_numbers = |(column, name): (usize, &str)| {
        name.contains(char::is_alphabetic) && below(column).next().is_some() && below(column).all(is_numeric)
    };
    let is_usual = |(column, name): (usize, &str)| {
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.any(|word| USUAL_NAMES.split(' ').any(|usual| word.eq_ignore_ascii_case(usual)))
            && !name.contains(|c: char| c.is_ascii_digit())
            && below(column).all(|cell| cell != name)
    };
    !rest.is_empty() && (names.clone().filter(|(_, name)| !is_numeric(name)).any(heads_numbers) || names.all(is_usual))
}
