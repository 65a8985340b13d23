//! JSON: an array of objects, or objects one after another. Each is a row.

use std::borrow::Cow;
use std::fmt;

use hashbrown::HashMap;
use serde::de::{Deserialize, Deserializer as _, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::{Request, damaged};
use crate::data::datum::Datum;
use crate::data::format::{TypedFormat, extension_to_read};
use crate::data::frame::{SeriesBuilder, TypedRows};
use crate::data::printed_float::{Printer, meant_decimal};
use crate::data::read::decode;
use crate::data::read::errors::{malformed, place};
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::term::Number;

/// The deepest that objects may lie within each other.
const MOST_DEPTH: usize = 64;
const MOST_MEMBERS: usize = 1_000_000;
const TOO_MANY_MEMBERS: &str = "an object has more than a million members";
/// The watch is checked after this many cells.
const CHECKED_CELLS: usize = 1 << 14;
/// About how many bytes a column takes, however short it is.
const ROOM_PER_COLUMN: usize = 512;

const AS_ROWS: &str = "save the rows as an array of objects, or as an object on each line; \
    in pandas, that is `to_json(orient=\"records\", date_format=\"iso\")`";

/// An object's keys and values, as they are written.
struct Members<'t>(SmallVec<[(&'t RawValue, &'t RawValue); 8]>);

pub(super) fn read(request: &Request<'_>) -> Result<TypedRows> {
    let Request { path, clauses, watch, .. } = *request;
    let bytes = watch.read_all(decode::open(path, clauses.encoding, watch)?, &path.display())?;
    let text = decode::as_text(&bytes).map_err(|line| malformed(path, line))?;
    let is_empty = text.trim().is_empty();
    let empty = format!("{} is empty", path.display());
    if is_empty && extension_to_read(path) == "json" {
        return Err(Error::new(Code::EMPTY_DATA, empty).with_hint("a file with no rows holds `[]`"));
    }
    let mut reader = Reader {
        request,
        text,
        printer: Printer::of(text),
        columns: Vec::new(),
        positions: HashMap::new(),
        lines: Vec::new(),
        counted: 0,
        line: 1,
        next: 0,
        cells: 0,
        name: String::new(),
    };
    if text.trim_start().starts_with('[') {
        let mut input = Deserializer::from_str(text);
        let mut added = Ok(());
        let parsed = input.deserialize_seq(EachRow(|row| {
            added = reader.add_row(&row);
            added.is_ok()
        }));
        added?;
        parsed.and_then(|()| input.end()).map_err(|error| reader.syntax_error(&error))?;
    } else {
        let mut rows = Deserializer::from_str(text).into_iter::<Members<'_>>().peekable();
        while let Some(row) = rows.next() {
            let row = row.map_err(|error| reader.syntax_error(&error))?;
            if reader.lines.is_empty() && rows.peek().is_none() && extension_to_read(path) == "json" {
                reader.refuse_whole_table(&row)?;
            }
            reader.add_row(&row)?;
        }
    }
    let mut read = reader.finish()?;
    if is_empty {
        read.outline.notes.push(Diagnostic::note(Code::EMPTY_DATA, empty));
    }
    Ok(read)
}

struct Column<'w> {
    name: String,
    /// `None` if its cells are not wanted.
    cells: Option<SeriesBuilder<'w>>,
    /// The first row that has an object under this name.
    first_object: Option<usize>,
    has_values: bool,
}

struct Reader<'a> {
    request: &'a Request<'a>,
    text: &'a str,
    printer: Printer,
    columns: Vec<Column<'a>>,
    positions: HashMap<String, usize>,
    /// The line of each row so far.
    lines: Vec<usize>,
    /// The latest row starts after this many bytes, on this line.
    counted: usize,
    line: usize,
    /// The column after the latest cell's, which the next cell most likely has.
    next: usize,
    cells: usize,
    /// The dotted name of the value in hand.
    name: String,
}

impl<'a> Reader<'a> {
    fn syntax_error(&self, error: &serde_json::Error) -> Error {
        if error.to_string().starts_with(TOO_MANY_MEMBERS) {
            return Error::new(Code::SIZE_LIMIT, format!("{}: {error}", self.request.path.display()))
                .with_hint(AS_ROWS);
        }
        if error.is_data() {
            let message = format!("{}: this row is no object", place(self.request.path, error.line()));
            return Error::new(Code::MALFORMED_ROW, message).with_hint(AS_ROWS);
        }
        let line = self.text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let near = line.get(error.column().saturating_sub(2)..).unwrap_or_default().trim_start_matches([' ', ':', '-']);
        let fault = damaged(self.request.path, TypedFormat::Json, error);
        if near.starts_with("NaN") || near.starts_with("Infinity") {
            return fault.with_hint("JSON has no NaN and no infinity; write `null` for a missing value");
        }
        fault
    }

    fn fault(&self, what: impl fmt::Display) -> Error {
        Error::new(Code::MALFORMED_ROW, format!("{}: {what}", place(self.request.path, self.line)))
    }

    /// Fails if a file's one object holds its rows or its columns, and so is no row.
    fn refuse_whole_table(&self, Members(members): &Members<'a>) -> Result<()> {
        let has_rows =
            |text: &str| text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']));
        let values = || members.iter().map(|(_, value)| value.get());
        if values().any(has_rows) || values().all(|text| text.starts_with(['{', '['])) {
            return Err(self.fault("the file is one object, and not an array of them").with_hint(AS_ROWS));
        }
        Ok(())
    }

    fn add_row(&mut self, row: &Members<'a>) -> Result<()> {
        if let Some((key, _)) = row.0.first() {
            let start = key.get().as_ptr().addr() - self.text.as_ptr().addr();
            self.line += memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.counted..start]).count();
            self.counted = start;
        }
        self.next = 0;
        self.add_members(row, 0)?;
        self.lines.push(self.line);
        self.count_cell()
    }

    fn add_members(&mut self, object: &Members<'a>, depth: usize) -> Result<()> {
        if depth > MOST_DEPTH {
            let message = format!("objects lie within each other more than {MOST_DEPTH} deep");
            return Err(Error::new(Code::SIZE_LIMIT, message).prefixed(place(self.request.path, self.line)));
        }
        let prefix = self.name.len();
        for (key, value) in &object.0 {
            let key = self.unquoted(key.get())?;
            self.name.push_str(&key);
            let column = self.column()?;
            if value.get().starts_with('{') {
                self.columns[column].first_object.get_or_insert(self.lines.len());
                self.name.push('.');
                let inner = serde_json::from_str(value.get()).map_err(|error| self.fault(error))?;
                self.add_members(&inner, depth + 1)?;
            } else {
                self.add_cell(column, value.get())?;
            }
            self.name.truncate(prefix);
        }
        Ok(())
    }

    /// The position of the column that has the name in hand.
    fn column(&mut self) -> Result<usize> {
        let position = if self.columns.get(self.next).is_some_and(|column| column.name == self.name) {
            self.next
        } else if let Some(&position) = self.positions.get(&self.name) {
            position
        } else {
            let Request { watch, .. } = self.request;
            watch.check_room(self.columns.len() * ROOM_PER_COLUMN + 2 * self.name.len())?;
            let cells = self.request.wants(&self.name).then(|| SeriesBuilder::new(watch));
            self.positions.insert(self.name.clone(), self.columns.len());
            self.columns.push(Column { name: self.name.clone(), cells, first_object: None, has_values: false });
            self.columns.len() - 1
        };
        self.next = position + 1;
        Ok(position)
    }

    fn add_cell(&mut self, column: usize, value: &'a str) -> Result<()> {
        self.count_cell()?;
        self.columns[column].has_values |= value != "null";
        let row = self.lines.len();
        let Some(filled) = self.columns[column].cells.as_ref().map(SeriesBuilder::len) else { return Ok(()) };
        if filled > row {
            return Err(self.fault(format_args!("this row has `{}` twice", self.name)));
        }
        let datum = self.datum(value)?;
        let Some(cells) = &mut self.columns[column].cells else { return Ok(()) };
        fill_up(cells, row, self.request)?;
        match datum {
            Some(datum) => cells.push(datum),
            None => cells.push_of_unfit_type("a list"),
        }
    }

    fn count_cell(&mut self) -> Result<()> {
        self.cells += 1;
        if self.cells.is_multiple_of(CHECKED_CELLS) {
            self.request.watch.check_room(size_of_val(&self.lines[..]))?;
        }
        Ok(())
    }

    /// A value that is no object, unless it is an array.
    fn datum(&self, value: &'a str) -> Result<Option<Datum<'a>>> {
        Ok(Some(match value {
            "null" => Datum::Missing,
            "true" | "false" => Datum::Bool(value == "true"),
            _ if value.starts_with('"') => Datum::Text(self.unquoted(value)?),
            _ if let Some(number) = meant_decimal(value, self.printer) => Datum::Number(number),
            _ if let Some(number) = Number::from_printed(value) => Datum::Number(number),
            _ => {
                let number = Number::parse_within(value, self.request.watch.limits.digits);
                return Ok(number
                    .map_err(|error| error.prefixed(place(self.request.path, self.line)))?
                    .map(Datum::Number));
            }
        }))
    }

    fn unquoted(&self, string: &'a str) -> Result<Cow<'a, str>> {
        if string.bytes().any(|byte| byte == b'\\') {
            return serde_json::from_str::<String>(string).map(Cow::Owned).map_err(|error| self.fault(error));
        }
        Ok(Cow::Borrowed(&string[1..string.len() - 1]))
    }

    fn finish(self) -> Result<TypedRows> {
        let rows = self.lines.len();
        let mut columns = Vec::new();
        // The name of an object is no column, unless another row has a value there.
        for column in self.columns.into_iter().filter(|column| column.has_values || column.first_object.is_none()) {
            let mut series = match column.cells {
                Some(mut cells) => {
                    fill_up(&mut cells, rows, self.request)?;
                    cells.finish()
                }
                None => Default::default(),
            };
            if let Some(row) = column.first_object {
                series.note_unfit_type(row, "an object");
            }
            // This is how pandas and JavaScript write a date.
            series.drop_midnights(|time| matches!(time, "T00:00:00.000" | "T00:00:00.000Z"));
            columns.push((column.name, series));
        }
        if rows == 0 {
            // A file with no rows has any columns that are asked for.
            let listed = self.request.listed().unwrap_or_default().iter();
            columns.extend(listed.map(|&name| (name.to_owned(), Default::default())));
        }
        let mut read = TypedRows::new(self.request.path, columns, rows);
        read.outline.lines = self.lines;
        Ok(read)
    }
}

/// Gives a column a missing cell for each row that lacked its key.
#[inline]
fn fill_up(cells: &mut SeriesBuilder<'_>, rows: usize, request: &Request<'_>) -> Result<()> {
    if rows > cells.len() + ROOM_PER_COLUMN {
        request.watch.check()?;
    }
    (cells.len()..rows).try_for_each(|_| cells.push(Datum::Missing))
}

impl<'t> Deserialize<'t> for Members<'t> {
    fn deserialize<D: serde::Deserializer<'t>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(SmallVec::new()))
    }
}

impl<'t> Visitor<'t> for Members<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(member) = object.next_entry()? {
            if self.0.len() == MOST_MEMBERS {
                return Err(A::Error::custom(TOO_MANY_MEMBERS));
            }
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Passes on each element of an array as it is read, for as long as the function says to go on.
struct EachRow<F>(F);

impl<'t, F: FnMut(Members<'t>) -> bool> Visitor<'t> for EachRow<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'t>>(mut self, mut array: A) -> Result<(), A::Error> {
        while array.next_element()?.is_some_and(&mut self.0) {}
        Ok(())
    }
}
