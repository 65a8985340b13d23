//! Warnings about rows that are loaded as facts but may not be data, and about numbers that stay text.

use std::borrow::Cow;
use std::path::Path;

use super::facts::spelling;
use super::notation::{is_numeric, is_placeholder};
use super::{Facts, Table, source};
use crate::diagnostic::{Diagnostic, Severity};
use crate::term::{Number, TermId, Terms, Value};

/// How many rows show what a file's rows are like.
const SAMPLE_ROWS: usize = 100;

type Row<'a> = Vec<Cow<'a, str>>;

/// The warnings for a file that has at least one column.
pub(super) fn about(path: &Path, facts: &Facts, has_header: bool, terms: &Terms) -> Vec<Diagnostic> {
    let spell = |row: &[TermId]| row.iter().map(|&id| spelling(terms, id)).collect::<Row<'_>>();
    let all_rows = facts.cells.chunks(facts.arity);
    let rows: Vec<_> = all_rows.clone().take(SAMPLE_ROWS).map(spell).collect();
    let mut warnings = Vec::new();
    let mut warn = |doubt: &str, hint: &str| {
        warnings.push(Diagnostic::new(Severity::Warning, format!("{}: {doubt}", path.display())).with_hint(hint));
    };
    let extension = source::extension(path);
    if !has_header && looks_like_header(&rows) {
        let names: Vec<_> = rows[0].iter().map(|name| Value::from(&**name).to_string()).collect();
        let hint = format!("if it is one, name the columns, as in `load-facts NAME({}) \"FILE\"`", names.join(", "));
        warn("the first row looks like a header, but is loaded as a fact", &hint);
    }
    if let (Some(empty), "facts") = (terms.find_text(""), &*extension)
        && all_rows.clone().any(|row| row.iter().all(|&id| id == empty))
    {
        warn(
            "a row has only tabs, and is loaded as a fact with \"\" for every argument",
            "remove it if it is not data",
        );
    }
    if rows.len() < 2 || extension == "facts" {
        return warnings;
    }
    if has_header && looks_like_units(&rows) {
        warn(
            "the row below the header has words above numbers, but is loaded as a fact",
            "remove it if it gives units",
        );
    }
    if !has_header && looks_like_title(&rows) {
        warn(
            "the first row looks like a title, but is loaded as a fact",
            "remove it, or name the columns if a header follows",
        );
    }
    if !has_header && facts.arity > 1 && all_rows.clone().all(|row| terms.symbol_text(row[facts.arity - 1]) == Some(""))
    {
        warn(
            "every row ends with a separator, so each fact's last argument is \"\"",
            "remove those separators if that is not meant",
        );
    }
    if !has_header && facts.arity == 1 && source::is_named_for_tabs(path) && looks_uncut(&rows) {
        warn(
            "there are no tabs, so each row is one cell",
            "if commas or semicolons separate the cells, name the file .csv",
        );
    }
    if all_rows.clone().next_back().is_some_and(|row| looks_like_total(&spell(row), &rows[0])) {
        warn("the last row looks like a total, but is loaded as a fact", "remove it if it is not data");
    } else if all_rows.clone().next_back().is_some_and(|row| looks_like_footnote(&spell(row), &rows)) {
        warn("the last row looks like a footnote, but is loaded as a fact", "remove it if it is not data");
    }
    warnings
}

impl Table {
    /// The warning for a column with these cells, if they look as if they were meant to be numbers, and are not.
    pub fn unread_numbers<'a>(&self, column: usize, cells: impl IntoIterator<Item = &'a str>) -> Option<Diagnostic> {
        about_column(self, column, cells.into_iter().map(Cow::from))
    }
}

/// The warning for a column that is not numeric, if its first cells look as if it were meant to be.
pub(super) fn about_column<'a>(
    table: &Table,
    column: usize,
    cells: impl Iterator<Item = Cow<'a, str>>,
) -> Option<Diagnostic> {
    if table.dialect.verbatim || table.guarded_columns.contains(&column) {
        return None;
    }
    let (mut numbers, mut words, mut unread) = (0, Vec::new(), None);
    for cell in cells.filter(|cell| !cell.is_empty()) {
        if is_numeric(&cell) {
            numbers += 1;
            unread = unread.or_else(|| Number::from_printed(&cell).is_none().then_some(cell));
        } else {
            words.push(cell);
        }
        if words.len() > numbers + SAMPLE_ROWS {
            break;
        }
    }
    let word = words.first()?;
    let (cell, message, cure) = match unread {
        _ if words.len() > numbers && words.iter().all(|word| has_unit(word)) => {
            (word, format!("`{word}` has a unit, so it is read as text"), "save the numbers without their unit")
        }
        // Versions and codes have digits too, and are meant as text.
        Some(unread)
            if words.iter().filter(|word| !is_placeholder(word)).count() <= numbers
                && (word.contains(' ') || !word.starts_with(|first: char| first.is_ascii_digit())) =>
        {
            (word, format!("`{word}` is no number, so `{unread}` in its column is read as text too"), "empty that cell")
        }
        _ => return None,
    };
    let warning = Diagnostic::new(Severity::Warning, format!("{}: {message}", table.place_of(column, cell)));
    Some(warning.with_hint(format!("{cure}; {}", table.keeping_as_text(column))))
}

/// Whether the cell is a number with a currency sign or a per cent sign.
fn has_unit(cell: &str) -> bool {
    let bare = cell.trim_start_matches('-').trim_matches(['$', '€', '£', '¥', '₹', '%']);
    bare.len() < cell.trim_start_matches('-').len() && is_numeric(bare.trim())
}

/// Whether the first row has no number, and words above numbers in several columns or next to an empty cell.
fn looks_like_units(rows: &[Row<'_>]) -> bool {
    let heads_numbers =
        |&column: &usize| !rows[0][column].is_empty() && rows[1..].iter().all(|row| is_numeric(&row[column]));
    let headed = (0..rows[0].len()).filter(heads_numbers).count();
    !rows[0].iter().any(|cell| is_numeric(cell))
        && (headed > 1 || headed == 1 && rows[0].iter().any(|cell| cell.is_empty()))
}

/// Whether the first row has only its first cell, above rows that have them all.
fn looks_like_title(rows: &[Row<'_>]) -> bool {
    rows[0].len() > 1
        && rows[0][1..].iter().all(|cell| cell.is_empty())
        && rows[1..].iter().all(|row| row[1..].iter().any(|cell| !cell.is_empty()))
        && rows[0][0].contains(' ')
}

/// Whether the last row is a phrase alone, below a first row that is fuller.
fn looks_like_footnote(last: &Row<'_>, rows: &[Row<'_>]) -> bool {
    let is_alone = |row: &Row<'_>| row[1..].iter().all(|cell| cell.is_empty());
    is_alone(last) && last[0].trim().contains([' ', ':']) && !rows[..rows.len() - 1].iter().any(is_alone)
}

fn looks_like_total(last: &Row<'_>, first: &Row<'_>) -> bool {
    let says_total = |cell: &Cow<'_, str>| {
        matches!(&*cell.trim_end_matches(':').to_lowercase(), "total" | "totals" | "grand total" | "sum")
    };
    last.iter().any(says_total) && last.iter().any(|cell| is_numeric(cell)) && !first.iter().any(says_total)
}

/// Whether all the first cells hold the same number of commas, or of semicolons.
fn looks_uncut(rows: &[Row<'_>]) -> bool {
    [',', ';'].into_iter().any(|mark| {
        let marks = |row: &Row<'_>| row[0].matches(mark).count();
        rows.iter().all(|row| marks(row) > 0 && marks(row) == marks(&rows[0]))
    })
}

/// Whether the first row seems to name the columns: it has a word above numbers, or only the usual names.
fn looks_like_header(rows: &[Row<'_>]) -> bool {
    const USUAL_NAMES: &str = "from to source target src dst dest destination origin id name key value label type \
        parent child subject predicate object relation head tail node weight cost start end user item code category \
        city country state region address email date year title description status group role class department employee \
        manager customer product owner author person first last quantity qty price amount";
    let [first, rest @ ..] = rows else { return false };
    let below = |column: usize| {
        rest.iter().filter_map(move |row| row.get(column)).map(AsRef::as_ref).filter(|cell| !is_placeholder(cell))
    };
    let mut names = first.iter().map(AsRef::as_ref).enumerate();
    let heads_numbers = |(column, name): (usize, &str)| {
        name.contains(char::is_alphabetic)
            && !is_placeholder(name)
            && below(column).next().is_some()
            && below(column).all(is_numeric)
    };
    let is_usual = |(column, name): (usize, &str)| {
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.any(|word| USUAL_NAMES.split(' ').any(|usual| word.eq_ignore_ascii_case(usual)))
            && !name.contains(|c: char| c.is_ascii_digit())
            && below(column).all(|cell| cell != name)
    };
    !rest.is_empty() && (names.clone().filter(|(_, name)| !is_numeric(name)).any(heads_numbers) || names.all(is_usual))
}
