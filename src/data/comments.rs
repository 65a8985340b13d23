//! The block of `#` lines at the top of a file.

use super::cell::{is_name, is_numeric};
use super::dialect::Sample;
use super::header::same_but_for_case;
use super::{Header, quotes};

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
    let separator = char::from(below.dialect.separator);
    let cells = |line| str::split(line, separator).map(str::trim);
    let has_other_width = |line: &str| {
        let (width, is_open) = quotes::cell_count(line, below.dialect);
        // One remark below rows such as `#fff,white` does not make comments of them.
        !is_open && width != below.width && (below.width > 1 || is_spaced(line))
    };
    // Without a header to be, as in `# From To` above an edge list.
    let heads_numbers = |line| {
        let is_name_above_number = |(cell, below): (&str, &str)| is_numeric(below) && is_name(cell);
        // Without a space after its `#`, a line is more like a row, so each of its cells must show that it is none.
        let telling = if is_spaced(line) { 1 } else { below.width };
        matches!(header, Header::Absent)
            && !below.dialect.verbatim
            && !cells(line).any(is_numeric)
            && below
                .rows
                .first()
                .is_some_and(|row| cells(line).zip(row.cells()).take(telling).all(is_name_above_number))
    };
    let is_header = |line| match header {
        Header::Naming(names @ [_, ..]) => {
            names.iter().all(|name| cells(line).any(|cell| same_but_for_case(cell, name)))
                && !below.rows.first().is_some_and(|row| row.cells().any(|cell| same_but_for_case(cell, names[0])))
        }
        _ => false,
    };
    let (mut offset, mut length, mut has_tight_comment) = (0, 0, false);
    for line in block.split_inclusive('\n') {
        offset += line.len();
        if line.trim().is_empty() {
            continue;
        }
        let is_comment = if has_other_width(line) {
            has_tight_comment |= !is_spaced(line);
            true
        } else if is_header(line) || quotes::cell_count(line, below.dialect).1 && !is_spaced(line) {
            break;
        } else if length > 0 {
            // Below `# A palette`, the line `#fff,white` is in another style, and is data.
            is_spaced(line) || has_tight_comment || heads_numbers(line)
        } else {
            is_spaced(line) && heads_numbers(line)
        };
        if is_comment {
            length = offset;
        }
    }
    length
}
