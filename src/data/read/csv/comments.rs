//! The block of `#` lines at the top of a file.

use super::header::Header;
use super::sample::Sample;
use crate::data::cell::{is_name, is_numeric};
use crate::data::column_names::same_but_for_case;

/// The lines at the top that start with `#` or are blank, if the first that is not blank does.
pub(super) fn block(text: &str) -> Option<&str> {
    let lines = text.split_inclusive('\n').take_while(|line| line.starts_with('#') || line.trim().is_empty());
    Some(&text[..lines.map(str::len).sum()]).filter(|block| block.contains('#'))
}

fn is_spaced(line: &str) -> bool {
    line.trim_start_matches('#').starts_with([' ', '\n'])
}

/// Whether some lines of a block could be rows: they have the same cells, and are not one remark with a comma in it.
pub(super) fn may_hold_rows(block: &Sample) -> bool {
    let fitting: Vec<_> = block.rows.iter().filter(|row| row.len() == block.width).collect();
    block.width > 1 && (fitting.len() > 1 || fitting.iter().any(|row| !is_spaced(row.cell(0))))
}

/// How many bytes of the block are comments, given the rows below it. None are unless a line does not fit the columns.
pub(super) fn length(block: &str, below: &Sample, header: Header<'_>) -> usize {
    let mut offset = 0;
    let mut length = 0;
    let mut has_tight_comment = false;
    for line in block.split_inclusive('\n') {
        offset += line.len();
        if line.trim().is_empty() {
            continue;
        }
        let shape = below.dialect.shape_of(line);
        // One remark below rows such as `#fff,white` does not make comments of them.
        let has_other_width = !shape.is_open && shape.cells != below.width && (below.width > 1 || is_spaced(line));
        let labels_numbers = matches!(header, Header::Absent) && heads_numbers(line, below);
        let is_comment = if has_other_width {
            has_tight_comment |= !is_spaced(line);
            true
        } else if is_header(line, below, header) || shape.is_open && !is_spaced(line) {
            break;
        } else if length > 0 {
            // Below `# A palette`, the line `#fff,white` is in another style, and is data.
            is_spaced(line) || has_tight_comment || labels_numbers
        } else {
            is_spaced(line) && labels_numbers
        };
        if is_comment {
            length = offset;
        }
    }
    length
}

fn cells<'l>(line: &'l str, below: &Sample) -> impl Iterator<Item = &'l str> + use<'l> {
    line.split(char::from(below.dialect.separator)).map(str::trim)
}

/// Whether a line has names above numbers, as `# From To` has above an edge list.
fn heads_numbers(line: &str, below: &Sample) -> bool {
    let Some(row) = below.rows.first() else { return false };
    // Without a space after its `#`, a line is more like a row, so each of its cells must show that it is none.
    let telling = if is_spaced(line) { 1 } else { below.width };
    !below.dialect.verbatim
        && !cells(line, below).any(is_numeric)
        && cells(line, below).zip(row.cells()).take(telling).all(|(cell, under)| is_name(cell) && is_numeric(under))
}

/// Whether a line has the names that are asked for, and the row below the block does not.
fn is_header(line: &str, below: &Sample, header: Header<'_>) -> bool {
    let Header::Naming(names @ [first, ..]) = header else { return false };
    names.iter().all(|name| cells(line, below).any(|cell| same_but_for_case(cell, name)))
        && !below.rows.first().is_some_and(|row| row.cells().any(|cell| same_but_for_case(cell, first)))
}
