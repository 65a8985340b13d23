//! An open data file.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::dialect::{self, Dialect};
use super::records::Splitter;
use super::{Records, guard, header, quotes, source};
use crate::diagnostic::{Diagnostic, Error, Result, Severity};
use crate::watch::Watch;

/// About how much text one of [`Table::sections`] covers.
const SECTION_BYTES: usize = 256 << 10;

/// Whether a file has a header.
#[derive(Clone, Copy, Debug)]
pub enum Header<'a> {
    /// Every row is data.
    Absent,
    /// There is a header, perhaps below a title. These names, which may be none, help to find it.
    Naming(&'a [&'a str]),
}

/// A data file's text, with its separator and its header found.
///
/// The file may be gzipped, and is UTF-8, or UTF-16 with a byte-order mark. Its separator is a comma, a tab,
/// a semicolon or a bar, or whatever a first line such as `sep=;` says. A `.facts` file has tabs and no quoting.
pub struct Table {
    pub(super) path: PathBuf,
    pub(super) text: String,
    pub(super) dialect: Dialect,
    pub(super) shows_decimal_commas: bool,
    /// The columns in which belfrog has marked a cell as text.
    pub(super) guarded_columns: BTreeSet<usize>,
    names: Vec<String>,
    header_line: usize,
    width: usize,
    /// The offset of the rows below the header.
    body: usize,
    notes: Vec<Diagnostic>,
    pub(super) watch: Watch,
}

impl Table {
    /// Reads the file into memory.
    ///
    /// # Errors
    /// It can't be read, is not text, has an unclosed quote, fits two separators, or lacks its header.
    pub fn open(path: &Path, header: Header<'_>) -> Result<Self> {
        Self::open_watched(path, header, &Watch::default())
    }

    pub(crate) fn open_watched(path: &Path, header: Header<'_>, watch: &Watch) -> Result<Self> {
        let mut text = source::read_text(path, watch)?;
        let wanted = match header {
            Header::Absent => None,
            Header::Naming(names) => Some(names),
        };
        let (sample, start) = dialect::detect(path, &text, wanted.unwrap_or_default())?;
        let dialect = sample.dialect;
        if !dialect.verbatim {
            let strict = quotes::make_strict(&text, dialect.separator);
            if let Cow::Owned(strict) = strict.map_err(|open| unclosed(path, source::line_at(text.as_bytes(), open)))? {
                text = strict;
            }
        }
        let mut splitter = Splitter::new(&text[start..], dialect, source::line_at(text.as_bytes(), start));
        let has_rows = splitter.advance()?;
        let (mut names, mut notes, mut body) = (Vec::new(), Vec::new(), start);
        if wanted.is_none() && start == 0 && dialect.separator != b'\t' && source::is_named_for_tabs(path) {
            let message =
                format!("{} has no tabs, so its cells are cut at `{}`", path.display(), char::from(dialect.separator));
            let hint = "if each row is one cell, put it in quotes";
            notes.push(Diagnostic::new(Severity::Note, message).with_hint(hint));
        }
        if let Some(wanted) = wanted {
            if !has_rows {
                return Err(Error::input(format!("{} is empty, so it has no header", path.display())));
            }
            let title_line = splitter.record.line();
            let title_rows = header::find_named(&sample, wanted).unwrap_or_else(|| header::find(&sample));
            for _ in 0..title_rows {
                splitter.advance()?;
            }
            if title_rows > 0 {
                let (place, line) = (source::place(path, title_line), splitter.record.line());
                let message =
                    format!("{place}: the header is on line {line}, and what is above it is taken as a title");
                notes.push(Diagnostic::new(Severity::Note, message));
            }
            if title_rows == 0 && wanted.is_empty() && header::may_be_title(&sample) {
                let message =
                    format!("{}: this row is taken as the header, but may be a title", source::place(path, title_line));
                notes.push(
                    Diagnostic::new(Severity::Warning, message)
                        .with_hint("remove it if it is one, or else the blank line below it"),
                );
            }
            // Spreadsheets add empty columns at the right. One that has cells is a column without a name.
            let used = sample.rows.iter().skip(title_rows).map(|row| row.reach()).max().unwrap_or(0);
            names.extend(splitter.record.cells().take(used.max(splitter.record.reach())).map(str::to_owned));
            body += splitter.offset();
        }
        let width = if wanted.is_some() { names.len() } else { splitter.record.len() };
        let (header_line, shows_decimal_commas) = (splitter.record.line(), sample.shows_decimal_commas());
        let mut guarded_columns = BTreeSet::new();
        if wanted.is_some() && header_line == 1 && guard::may_have_guards(&text) {
            while splitter.advance()? {
                watch.check_signals()?;
                guarded_columns.extend(splitter.record.guarded_columns());
            }
        }
        let (path, watch) = (path.to_owned(), watch.clone());
        Ok(Self {
            path,
            watch,
            text,
            dialect,
            shows_decimal_commas,
            guarded_columns,
            names,
            header_line,
            width,
            body,
            notes,
        })
    }

    /// The file's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns' names, or none if there is no header.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of cells in every row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What the user should hear about how the file was read.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// The position of the column with this name, or else of the one that has it in another letter case.
    ///
    /// # Errors
    /// No column has the name, or several do.
    pub fn column(&self, name: &str) -> Result<usize> {
        let matching = |same: fn(&str, &str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&column| same(&self.names[column], name)).collect()
        };
        let exact = matching(|left, right| left == right);
        let place = || source::place(&self.path, self.header_line);
        match if exact.is_empty() { matching(header::same_but_for_case) } else { exact }[..] {
            [column] => Ok(column),
            [] => {
                Err(Error::input(format!("{}: the header has no column `{name}`", place()))
                    .with_hint(self.nearest(name)))
            }
            [first, second, ..] => {
                let (first, second) = (first + 1, second + 1);
                Err(Error::input(format!("{}: `{name}` names both column {first} and column {second}", place()))
                    .with_hint("give each column a name of its own"))
            }
        }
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
        Records::new(self, self.body..self.text.len(), source::line_at(self.text.as_bytes(), self.body))
    }

    /// The same rows in consecutive runs, which threads can read side by side.
    pub fn sections(&self) -> impl Iterator<Item = Records<'_>> {
        let bytes = self.text.as_bytes();
        let (mut start, mut line) = (self.body, source::line_at(bytes, self.body));
        std::iter::from_fn(move || {
            let end = (start < bytes.len()).then(|| self.section_end(start))?;
            let section = Records::new(self, start..end, line);
            line += memchr::memchr_iter(b'\n', &bytes[start..end]).count();
            start = end;
            Some(section)
        })
    }

    /// The end of a row about [`SECTION_BYTES`] past the start of another.
    fn section_end(&self, start: usize) -> usize {
        let bytes = &self.text.as_bytes()[start..];
        let (mut inside, mut closed_at, mut scanned) = (false, None, 0);
        let rest = bytes.get(SECTION_BYTES..).unwrap_or_default();
        for end in memchr::memchr_iter(b'\n', rest).map(|offset| SECTION_BYTES + offset + 1) {
            for at in memchr::memchr_iter(b'"', &bytes[scanned..end]).map(|offset| scanned + offset) {
                let starts_cell = at == 0 || [b'\n', self.dialect.separator].contains(&bytes[at - 1]);
                let was_inside = inside;
                inside = !was_inside && (starts_cell || closed_at == Some(at - 1));
                closed_at = was_inside.then_some(at);
            }
            if !inside || self.dialect.verbatim {
                return start + end;
            }
            scanned = end;
        }
        self.text.len()
    }

    /// The file and line of the first cell in this column that has this text, for a message.
    pub(super) fn place_of(&self, column: usize, cell: &str) -> String {
        let mut records = self.records();
        while let Ok(Some(record)) = records.read() {
            if record.cell(column) == cell {
                return source::place(&self.path, record.line());
            }
        }
        self.path.display().to_string()
    }

    /// How to keep a column's cells as they are typed, for a hint.
    pub(super) fn keeping_as_text(&self, column: usize) -> String {
        match self.names.get(column) {
            Some(name) => format!("to keep the cells as typed, load the column as `{}:text`", crate::Value::from(name)),
            None => "to keep the cells as typed, add a header and load the column as `NAME:text`".to_owned(),
        }
    }
}

fn unclosed(path: &Path, line: usize) -> Error {
    Error::input(format!(
        "{}: a quote opens a cell here, and none closes it at a cell's end",
        source::place(path, line)
    ))
    .with_hint("close the cell; a quote that is part of its text is written twice, as in \"a \"\"b\"\" c\"")
}
