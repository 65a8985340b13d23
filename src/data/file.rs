//! An open data file.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::dialect::Dialect;
use super::notation::Marks;
use super::open::line_count;
use super::{Clauses, Records, errors, header, records};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::watch::Watch;

/// About how much text one of [`Table::sections`] covers.
const SECTION_BYTES: usize = 256 << 10;
const SECTIONS_PER_THREAD: usize = 4;

/// Whether a file has a header, unless one of its [`Clauses`] says otherwise.
#[derive(Clone, Copy, Debug)]
pub enum Header<'a> {
    /// Every row is data.
    Absent,
    /// There is a header, perhaps below a title. These names, which may be none, help to find it.
    Naming(&'a [&'a str]),
}

/// A data file's text, with its separator and its header found.
///
/// The file may be gzipped, and is UTF-8 unless a byte-order mark or a clause says otherwise.
/// Its separator is a comma, a tab,
/// a semicolon or a bar, or whatever a first line such as `sep=;` says. A `.facts` file has tabs and no quoting.
pub struct Table {
    pub(super) path: PathBuf,
    pub(super) text: String,
    pub(super) dialect: Dialect,
    pub(super) clauses: Clauses,
    pub(super) marks: Marks,
    /// Whether a space follows every separator of the first row.
    pub(super) is_spaced: bool,
    /// Whether the file starts as those do that belfrog writes.
    pub(super) is_own: bool,
    /// The columns in which belfrog has marked a cell as text.
    pub(super) guarded_columns: BTreeSet<usize>,
    pub(super) names: Vec<String>,
    pub(super) header_line: usize,
    pub(super) width: usize,
    /// Where the rows lie in the text, and on which line that starts.
    pub(super) body: Range<usize>,
    pub(super) body_line: usize,
    /// The same for each section.
    pub(super) bounds: Vec<(Range<usize>, usize)>,
    /// The line of the last row, unless a clause keeps that row.
    pub(super) last_line: Option<usize>,
    pub(super) notes: Vec<Diagnostic>,
    pub(super) watch: Watch,
}

/// The name of a column, counted from 0, in a file with no header.
pub(super) fn numbered_name(column: usize) -> String {
    format!("c{}", column + 1)
}

impl Table {
    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns' names, or none if there is no header.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A column's name. Without a header they are `c1`, `c2` and so on.
    pub fn name(&self, column: usize) -> String {
        self.names.get(column).cloned().unwrap_or_else(|| numbered_name(column))
    }

    /// The number of cells in every row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Fails if the work must stop, or the process can't take this many more bytes.
    ///
    /// # Errors
    /// A limit of the knowledge base that opened the file is reached.
    pub fn check_room(&self, bytes: usize) -> Result<()> {
        self.watch.check_room(bytes)
    }

    /// What the user should hear about how the file was read.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// The position of the column with this name, or else of the one that has it in another letter case.
    /// Where a clause says whether there is a header, `c1`, `c2` and so on name the columns too.
    ///
    /// # Errors
    /// No column has the name, or several do.
    pub fn column(&self, name: &str) -> Result<usize> {
        let matching = |same: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&column| same(&self.names[column], name)).collect()
        };
        let exact = matching(|left, right| left == right);
        let place = || errors::place(&self.path, self.header_line);
        match if exact.is_empty() { matching(header::same_but_for_case) } else { exact }[..] {
            [column] => Ok(column),
            [] => self.numbered_column(name).ok_or_else(|| {
                if self.names.is_empty() {
                    let hint =
                        format!("without a header, its columns are `c1` to `{}`", numbered_name(self.width.max(1) - 1));
                    return Error::new(Code::UNKNOWN_COLUMN, format!("{} has no column `{name}`", self.path.display()))
                        .with_hint(hint);
                }
                Error::new(Code::UNKNOWN_COLUMN, format!("{}: the header has no column `{name}`", place()))
                    .with_hint(self.nearest(name))
            }),
            [first, second, ..] => {
                let (first, second) = (first + 1, second + 1);
                Err(Error::new(
                    Code::COLUMN_NAME,
                    format!("{}: `{name}` names both column {first} and column {second}", place()),
                )
                .with_hint("give each column a name of its own"))
            }
        }
    }

    fn numbered_column(&self, name: &str) -> Option<usize> {
        let column = name.strip_prefix('c')?.parse::<usize>().ok()?.checked_sub(1)?;
        let is_empty = self.width == 0;
        (self.clauses.has_header.is_some() && (column < self.width || is_empty)).then_some(column)
    }

    fn nearest(&self, name: &str) -> String {
        const LISTED: usize = 12;
        let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let nearest = self.names.iter().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0));
        let listed: Vec<_> = self.names.iter().take(LISTED).map(|name| format!("`{name}`")).collect();
        let more = if self.names.len() > LISTED { " and more" } else { "" };
        let guess = nearest.filter(|&(likeness, _)| likeness > 0.6).map(|(_, name)| format!("did you mean `{name}`? "));
        format!("{}The columns are {}{more}", guess.unwrap_or_default(), listed.join(", "))
    }

    /// The rows, from the first. They can be read any number of times.
    pub fn records(&self) -> Records<'_> {
        Records::new(self, self.body.clone(), self.body_line)
    }

    /// The same rows in consecutive runs, which threads can read side by side.
    pub fn sections(&self) -> impl Iterator<Item = Records<'_>> {
        self.bounds.iter().cloned().map(|(range, line)| Records::new(self, range, line))
    }

    /// The [sections](Self::sections), as many at a time as keep every thread busy.
    /// A wave is an error if there is no room to read it, and to keep this many bytes for each of its cells.
    pub fn waves(&self, bytes_per_cell: usize) -> impl Iterator<Item = Result<Vec<Records<'_>>>> {
        self.bounds.chunks(SECTIONS_PER_THREAD * rayon::current_num_threads()).map(move |wave| {
            let text = &self.text[wave[0].0.start..wave[wave.len() - 1].0.end];
            // `memchr` counts one byte with vector instructions, but not two.
            let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
            let cells = count(self.dialect.separator) + count(b'\n');
            self.watch.check_room(4 * text.len() + cells * bytes_per_cell + wave.len() * self.room_for_row())?;
            Ok(wave.iter().cloned().map(|(range, line)| Records::new(self, range, line)).collect())
        })
    }

    /// The bytes that the csv crate keeps for the cells of one row.
    fn room_for_row(&self) -> usize {
        3 * size_of::<usize>() * self.width
    }

    /// Cuts the rows into sections. It fails if one is so long, for the sake of one row, that there is no room to split it.
    pub(super) fn find_sections(&mut self) -> Result<()> {
        let (mut start, mut line) = (self.body.start, self.body_line);
        while start < self.body.end {
            let end = self.section_end(start);
            let text = &self.text[start..end];
            if text.len() > 2 * SECTION_BYTES {
                self.watch.check_room(2 * records::room(text, self.dialect.separator))?;
            }
            self.bounds.push((start..end, line));
            line += line_count(text);
            start = end;
        }
        Ok(())
    }

    /// Leaves out the rows from this offset on.
    pub(super) fn end_at(&mut self, end: usize) {
        self.body.end = end;
        self.bounds.retain_mut(|(section, _)| {
            section.end = section.end.min(end);
            section.start < end
        });
    }

    /// The end of a row about [`SECTION_BYTES`] past the start of another.
    fn section_end(&self, start: usize) -> usize {
        let bytes = &self.text.as_bytes()[start..self.body.end];
        let (mut inside, mut closed_at, mut scanned) = (false, None, 0);
        let rest = bytes.get(SECTION_BYTES..).unwrap_or_default();
        for end in memchr::memchr_iter(b'\n', rest).map(|offset| SECTION_BYTES + offset + 1) {
            for at in memchr::memchr_iter(b'"', &bytes[scanned..end]).map(|offset| scanned + offset) {
                let starts_cell = at == 0 || [b'\n', self.dialect.separator].contains(&bytes[at - 1]);
                let was_inside = inside;
                inside = !was_inside && (starts_cell || closed_at == Some(at - 1));
                closed_at = was_inside.then_some(at);
            }
            if !inside || !self.dialect.has_quoting {
                return start + end;
            }
            scanned = end;
        }
        self.body.end
    }

    /// The file and line of the first cell in this column that has this text, for a message.
    pub(super) fn place_of(&self, column: usize, cell: &str) -> String {
        let mut records = self.records();
        while let Ok(Some(record)) = records.read() {
            if record.cell(column) == cell {
                return errors::place(&self.path, record.line());
            }
        }
        self.path.display().to_string()
    }

    /// The lines on which these rows start. They count from 0, and are in rising order.
    ///
    /// # Errors
    /// As for [`Records::read`].
    pub fn lines_of(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<usize>> {
        let (mut records, mut rows_read, mut line) = (self.records(), 0, self.body_line);
        let mut lines = Vec::new();
        for row in rows {
            while rows_read <= row {
                line = records.read()?.map_or(line, |record| record.line());
                rows_read += 1;
            }
            lines.push(line);
        }
        Ok(lines)
    }
}
