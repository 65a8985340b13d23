//! The cells of a workbook's chosen sheet, with their types.

use std::io::Cursor;

use calamine::{CellErrorType, Data, DataRef, ExcelDateTime, ExcelDateTimeType, Ods, Reader, SheetType, Xlsx};
use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, Span, SpanRelativeTo};

use super::archive;
use crate::data::clauses::Part;
use crate::data::datum::{Datum, Timestamp, day_of, push_clock};
use crate::data::format::TypedFormat;
use crate::data::read::typed::{Request, choose_part, damaged};
use crate::diagnostic::{Error, Result};

/// The watch is checked after this many bytes of cells.
const CHECKED_BYTES: usize = 1 << 18;
const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

/// A cell that is not empty. Rows and columns count from 0.
pub(super) struct SheetCell {
    pub row: usize,
    pub column: usize,
    pub content: Content,
}

pub(super) enum Content {
    Value(Datum<'static>),
    /// A formula from a program that does not compute them.
    Uncomputed,
}

type Bytes<'a> = Cursor<&'a [u8]>;

enum Workbook<'a> {
    Xlsx {
        reader: Box<Xlsx<Bytes<'a>>>,
        /// Whether a formula's 0 only holds the place of its value.
        awaits_computing: bool,
    },
    Ods(Box<Ods<Bytes<'a>>>),
}

pub(super) fn read(bytes: &[u8], request: &Request<'_>, format: TypedFormat) -> Result<Vec<SheetCell>> {
    let path = request.path;
    let mut workbook = match format {
        TypedFormat::Ods => {
            Workbook::Ods(Box::new(Ods::new(Cursor::new(bytes)).map_err(|error| broken(request, error))?))
        }
        _ => Workbook::Xlsx {
            reader: Box::new(Xlsx::new(Cursor::new(bytes)).map_err(|error| broken(request, error))?),
            awaits_computing: archive::awaits_computing(bytes),
        },
    };
    let mut sheets = workbook.sheets();
    let named = if let Some(Part::Sheet(name)) = &request.clauses.part { Some(name.as_str()) } else { None };
    if named.is_none() && sheets.len() > 1 {
        // Spreadsheets add empty sheets of their own.
        let mut filled = Vec::new();
        for sheet in sheets {
            if !workbook.cells(&sheet, 1, request)?.is_empty() {
                filled.push(sheet);
            }
        }
        sheets = filled;
    }
    workbook.cells(&sheets[choose_part(path, "sheet", named, &sheets)?], usize::MAX, request)
}

fn broken(request: &Request<'_>, cause: impl std::fmt::Display) -> Error {
    damaged(request.path, TypedFormat::Xlsx, cause)
}

impl Workbook<'_> {
    fn sheets(&self) -> Vec<String> {
        let sheets = match self {
            Self::Xlsx { reader, .. } => reader.sheets_metadata(),
            Self::Ods(workbook) => workbook.sheets_metadata(),
        };
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|sheet| sheet.name.clone()).collect()
    }

    /// The first of a sheet's cells that are not empty.
    fn cells(&mut self, sheet: &str, most: usize, request: &Request<'_>) -> Result<Vec<SheetCell>> {
        let mut cells = Gathered { cells: Vec::new(), bytes: 0, checked_bytes: 0, request };
        match self {
            Self::Xlsx { reader, awaits_computing } => {
                let mut reader = reader.worksheet_cells_reader(sheet).map_err(|error| broken(request, error))?;
                while cells.cells.len() < most
                    && let Some(cell) =
                        reader.next_cell_with_formula_metadata().map_err(|error| broken(request, error))?
                {
                    let content = match cell.value {
                        DataRef::Empty if cell.formula.is_some() => Some(Content::Uncomputed),
                        DataRef::Float(0.0) if cell.formula.is_some() && *awaits_computing => Some(Content::Uncomputed),
                        value => datum(value.into()).map(Content::Value),
                    };
                    cells.add(cell.pos.0 as usize, cell.pos.1 as usize, content)?;
                }
            }
            Self::Ods(workbook) => {
                let range = workbook.worksheet_range(sheet).map_err(|error| broken(request, error))?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells().take(most) {
                    cells.add(top as usize + row, left as usize + column, datum(value.clone()).map(Content::Value))?;
                }
            }
        }
        Ok(cells.cells)
    }
}

struct Gathered<'a> {
    cells: Vec<SheetCell>,
    /// What the cells so far have taken, and what they had at the last check.
    bytes: usize,
    checked_bytes: usize,
    request: &'a Request<'a>,
}

impl Gathered<'_> {
    fn add(&mut self, row: usize, column: usize, content: Option<Content>) -> Result<()> {
        self.bytes += size_of::<SheetCell>();
        if let Some(Content::Value(Datum::Text(text))) = &content {
            self.bytes += text.len();
        }
        if self.bytes > self.checked_bytes + CHECKED_BYTES {
            self.checked_bytes = self.bytes;
            // They are copied once as text, and once into their columns.
            self.request.watch.check_room(2 * self.bytes)?;
        }
        if let Some(content) = content {
            self.cells.push(SheetCell { row, column, content });
        }
        Ok(())
    }
}

/// A cell's value, unless it is empty.
fn datum(value: Data) -> Option<Datum<'static>> {
    Some(match value {
        Data::Empty => return None,
        Data::Int(whole) => Datum::Number(whole.into()),
        Data::Float(float) => Datum::Float(float),
        Data::Bool(holds) => Datum::Bool(holds),
        // Spaces around a word don't show in a sheet, and don't count in its CSV file.
        Data::String(text) if text.trim().is_empty() => return None,
        Data::String(text) => Datum::Text(text.trim().to_owned().into()),
        Data::Error(CellErrorType::NA) => Datum::Missing,
        Data::Error(error) => Datum::Text(error.to_string().into()),
        Data::DateTime(serial) => of_serial(serial),
        Data::DateTimeIso(text) => text.trim_end_matches('Z').parse().map_or(Datum::Text(text.into()), timestamp),
        Data::DurationIso(text) => {
            let length = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
            length.map_or(Datum::Text(text.into()), clock)
        }
    })
}

/// A count of days that is formatted as a date, a time of day or a length of time.
fn of_serial(serial: ExcelDateTime) -> Datum<'static> {
    let days = serial.as_f64();
    let length = SignedDuration::from_millis((days * MILLISECONDS_PER_DAY).round() as i64);
    if serial.is_duration() || (0.0..1.0).contains(&days) {
        return clock(length);
    }
    // Excel counts a 29 February 1900. Other programs go on backwards from the later dates.
    let epoch = match days {
        _ if serial == ExcelDateTime::new(days, ExcelDateTimeType::DateTime, true) => date(1904, 1, 1),
        1.0..61.0 => date(1899, 12, 31),
        _ => date(1899, 12, 30),
    };
    DateTime::from(epoch).checked_add(length).map_or(Datum::Float(days), timestamp)
}

fn timestamp(time: DateTime) -> Datum<'static> {
    let since_midnight = time.duration_since(time.start_of_day());
    let day = Timestamp::of_day(day_of(time.date()).into());
    let nanoseconds = since_midnight.subsec_nanos().unsigned_abs();
    Datum::Timestamp(Timestamp { seconds: day.seconds + since_midnight.as_secs(), nanoseconds, ..day })
}

fn clock(length: SignedDuration) -> Datum<'static> {
    let mut text = if length.is_negative() { vec![b'-'] } else { Vec::new() };
    let size = length.unsigned_abs();
    push_clock(size.as_secs(), size.subsec_nanos(), &mut text);
    Datum::Text(String::from_utf8_lossy(&text).into_owned().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Value;

    #[test]
    fn a_serial_number_is_the_day_that_spreadsheets_show() {
        for (days, is_1904, shown) in [
            (46_418.0, false, "2027-01-31"),
            (44_956.5, true, "2027-01-31 12:00:00"),
            (1.0, false, "1900-01-01"),
            (61.0, false, "1900-03-01"),
            (-18_109.0, false, "1850-06-01"),
            (46_418.999_999_999, false, "2027-02-01"),
            (0.75, false, "18:00:00"),
        ] {
            let datum = of_serial(ExcelDateTime::new(days, ExcelDateTimeType::DateTime, is_1904));
            assert_eq!(datum.into_value().unwrap(), Value::from(shown));
        }
    }
}
