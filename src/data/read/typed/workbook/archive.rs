//! A look through a workbook's ZIP archive, before a library that keeps to no limit unpacks it.

use std::io::{Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::data::format::TypedFormat;
use crate::data::read::typed::{COMPOUND_FILE, Request, damaged};
use crate::diagnostic::{Code, Error, Result};

const BLOCK_BYTES: usize = 1 << 18;
/// The reader of `.ods` files holds each cell's value and its formula, up to three times over.
const ROOM_PER_ODS_CELL: usize = 3 * (size_of::<calamine::Data>() + size_of::<String>());
/// It passes over any rows after these.
const MOST_ODS_ROWS: usize = 1 << 20;

/// Fails if a part does not have its checksum, or if the parts unpack past the limit on memory.
pub(super) fn check(bytes: &[u8], request: &Request<'_>, format: TypedFormat) -> Result<()> {
    let Request { path, watch, .. } = *request;
    if bytes.starts_with(&COMPOUND_FILE) {
        let message = format!("{} has a password, or is in Excel's older format", path.display());
        return Err(Error::new(Code::UNKNOWN_FORMAT, message).with_hint("save it as .xlsx or .ods, with no password"));
    }
    let unpacking = |error: Error| error.prefixed(format!("can't unpack {}", path.display()));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(path, format, error))?;
    let mut block = vec![0; BLOCK_BYTES];
    let mut unpacked = 0usize;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(|error| damaged(path, format, error))?;
        let stated = usize::try_from(part.size()).unwrap_or(usize::MAX);
        unpacked = unpacked.saturating_add(stated);
        watch.check_room(unpacked).map_err(unpacking)?;
        let mut size = 0;
        while let length @ 1.. = part.read(&mut block).map_err(|error| damaged(path, format, error))? {
            watch.check_signals()?;
            size += length;
            if size > stated {
                return Err(damaged(path, format, "a part is longer than it says"));
            }
        }
    }
    if format == TypedFormat::Ods {
        let content = archive.by_name("content.xml").map_err(|error| damaged(path, format, error))?;
        watch.check_room(ods_room(content, request)?).map_err(unpacking)?;
    }
    Ok(())
}

/// How far one sheet's cells reach so far, and the bytes of their texts. Repeats are counted.
#[derive(Default)]
struct Extent {
    rows: usize,
    filled_rows: usize,
    filled_columns: usize,
    text_bytes: usize,
    row_repeats: usize,
    /// In the present row.
    columns: usize,
    cell_repeats: usize,
}

impl Extent {
    fn add_text(&mut self, bytes: usize) {
        let all = bytes.saturating_mul(self.cell_repeats).saturating_mul(self.row_repeats);
        self.text_bytes = self.text_bytes.saturating_add(all);
    }

    fn room(&self) -> usize {
        let cells = self.filled_rows.saturating_mul(self.filled_columns);
        cells.saturating_mul(ROOM_PER_ODS_CELL).saturating_add(self.text_bytes.saturating_mul(3))
    }
}

/// The bytes that the sheets take in memory. A few bytes of XML can repeat a cell millions of times.
fn ods_room(content: impl Read, request: &Request<'_>) -> Result<usize> {
    let mut reader = quick_xml::Reader::from_reader(std::io::BufReader::new(content));
    let mut buffer = Vec::new();
    let mut room = 0usize;
    let mut sheet = Extent::default();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(|error| damaged(request.path, TypedFormat::Ods, error))? {
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "table:table" => room = room.saturating_add(std::mem::take(&mut sheet).room()),
                "table:table-row" => {
                    request.watch.check_signals()?;
                    sheet.row_repeats = count(&tag, "table:number-rows-repeated");
                    sheet.rows = sheet.rows.saturating_add(sheet.row_repeats);
                    sheet.columns = 0;
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    sheet.cell_repeats = count(&tag, "table:number-columns-repeated");
                    sheet.columns = sheet.columns.saturating_add(sheet.cell_repeats);
                    if tag.contains("value") || tag.contains("formula") {
                        sheet.filled_rows = sheet.rows;
                        sheet.filled_columns = sheet.filled_columns.max(sheet.columns);
                        sheet.add_text(tag.len());
                    }
                    if sheet.filled_rows > MOST_ODS_ROWS {
                        let path = request.path.display();
                        let message = format!("{path} has a sheet of more than {MOST_ODS_ROWS} rows");
                        return Err(Error::new(Code::SIZE_LIMIT, message).with_hint("save it as CSV"));
                    }
                }
                "text:s" => sheet.add_text(count(&tag, "text:c")),
                _ => {}
            },
            Event::Text(text) => sheet.add_text(text.len()),
            Event::GeneralRef(_) => sheet.add_text(size_of::<char>()),
            Event::Eof => return Ok(room.saturating_add(sheet.room())),
            _ => {}
        }
    }
}

/// An attribute that counts, and is 1 unless it is given.
fn count(tag: &BytesStart<'_>, name: &str) -> usize {
    let attribute = tag.try_get_attribute(name).ok().flatten();
    attribute.and_then(|attribute| attribute.value.parse().ok()).unwrap_or(1)
}

/// Whether an `.xlsx` file asks for its formulas to be computed as it is opened. Programs that can't compute them do.
pub(super) fn awaits_computing(bytes: &[u8]) -> bool {
    let mut settings = String::new();
    if let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes))
        && let Ok(mut part) = archive.by_name("xl/workbook.xml")
    {
        _ = part.read_to_string(&mut settings);
    }
    settings.contains("fullCalcOnLoad=\"1\"") || settings.contains("fullCalcOnLoad=\"true\"")
}
