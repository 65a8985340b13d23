//! The readers of files whose cells have types. Each is behind a Cargo feature.
#![cfg_attr(
    not(all(feature = "json", feature = "parquet", feature = "sqlite", feature = "workbook")),
    allow(dead_code, reason = "each reader needs only some of what they share")
)]

#[cfg(feature = "json")]
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod quiet_panics;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "workbook")]
mod workbook;

use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use super::csv::{Header, TextColumns};
use crate::data::clauses::{Clauses, Part};
use crate::data::column_names::{listed, same_but_for_case};
use crate::data::format::{TypedFormat, extension_to_read};
use crate::data::frame::TypedRows;
use crate::data::notation::Notation;
use crate::diagnostic::{Code, Error, Result, nearest};
use crate::term::Value;
use crate::watch::Watch;

/// Excel's older format starts so, and so does a newer file that has a password.
const COMPOUND_FILE: [u8; 4] = [0xd0, 0xcf, 0x11, 0xe0];

/// A file to read, and what the statement says about it.
pub(in crate::data) struct Request<'a> {
    pub path: &'a Path,
    pub clauses: &'a Clauses,
    pub header: Header<'a>,
    pub texts: TextColumns<'a>,
    pub watch: &'a Watch,
}

impl Request<'_> {
    /// The file's rows, unless it is delimited text.
    pub fn read(&self) -> Result<Option<TypedRows>> {
        let is_database = matches!(self.clauses.part, Some(Part::Table(_) | Part::Query(_)));
        let format = TypedFormat::of(self.path).or(is_database.then_some(TypedFormat::Sqlite));
        self.refuse_other_workbooks()?;
        self.clauses.check_for(format, self.path)?;
        let Some(format) = format else { return Ok(None) };
        super::decode::refuse_skimming(self.path, self.watch)?;
        let mut rows = guarded(self.path, format, || self.read_as(format))?;
        rows.outline.are_numbered = self.clauses.has_header.is_some();
        rows.outline.has_decimal_point = self.clauses.notation == Some(Notation::DecimalPoint);
        Ok(Some(rows))
    }

    fn read_as(&self, format: TypedFormat) -> Result<TypedRows> {
        #[allow(unreachable_patterns, reason = "a build may lack any of the readers")]
        match format {
            #[cfg(feature = "json")]
            TypedFormat::Json => json::read(self),
            #[cfg(feature = "parquet")]
            TypedFormat::Parquet => parquet::read(self),
            #[cfg(feature = "sqlite")]
            TypedFormat::Sqlite => sqlite::read(self),
            #[cfg(feature = "workbook")]
            TypedFormat::Xlsx | TypedFormat::Ods => workbook::read(self, format),
            _ => Err(format.left_out(self.path)),
        }
    }

    /// Delimited text with such a name is read as that.
    fn refuse_other_workbooks(&self) -> Result<()> {
        let mut start = [0; 4];
        let is_named_so = matches!(extension_to_read(self.path).as_str(), "xls" | "xlsb" | "numbers");
        if !is_named_so
            || self.watch.host().open(self.path).and_then(|mut file| file.read_exact(&mut start)).is_err()
            || start != COMPOUND_FILE && start != *b"PK\x03\x04"
        {
            return Ok(());
        }
        let message = format!("can't read {}: belfrog reads no workbook of this kind", self.path.display());
        Err(Error::new(Code::UNKNOWN_FORMAT, message).with_hint("save it as .xlsx, .ods or .csv"))
    }

    /// The columns that the statement lists, if it needs no others.
    fn listed(&self) -> Option<&[&str]> {
        match self.header {
            Header::Naming(names) if !names.is_empty() && self.clauses.has_header.is_none() => Some(names),
            _ => None,
        }
    }

    /// Whether the cells of the column with this name may be needed.
    fn wants(&self, column: &str) -> bool {
        self.listed().is_none_or(|names| names.iter().any(|name| same_but_for_case(name, column)))
    }
}

fn guarded<T>(path: &Path, format: TypedFormat, read: impl FnOnce() -> Result<T>) -> Result<T> {
    quiet_panics::catch(read).unwrap_or_else(|| Err(damaged(path, format, "its contents don't agree with each other")))
}

fn damaged(path: &Path, format: TypedFormat, cause: impl Display) -> Error {
    let message = format!("{} is damaged, or is no {}: {cause}", path.display(), format.noun());
    Error::new(Code::DAMAGED_FILE, message).with_hint("save or copy the file again; its extension says how it is read")
}

/// The position of the sheet or the table that is `named`, or else of the only one. `clause` is the word for them.
fn choose_part(path: &Path, clause: &str, named: Option<&str>, parts: &[String]) -> Result<usize> {
    let path = path.display();
    let chosen = match named {
        Some(name) => {
            let exact = parts.iter().position(|part| part == name);
            exact.or_else(|| parts.iter().position(|part| same_but_for_case(part, name)))
        }
        None => (parts.len() == 1).then_some(0),
    };
    if let Some(chosen) = chosen {
        return Ok(chosen);
    }
    if parts.is_empty() {
        return Err(Error::new(Code::EMPTY_DATA, format!("{path} has no {clause} with anything in it")));
    }
    let listed = listed(parts);
    Err(match named {
        Some(name) => {
            let near = nearest(name, parts.iter().map(String::as_str));
            let guess = near.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
            Error::new(Code::UNKNOWN_PART, format!("{path} has no {clause} `{name}`"))
                .with_hint(format!("{guess}The {clause}s are {listed}"))
        }
        None => {
            let first = Value::from(&parts[0]).to_string();
            let first = if first.starts_with('"') { first } else { format!("\"{first}\"") };
            Error::new(Code::UNKNOWN_PART, format!("{path} has several {clause}s: {listed}"))
                .with_hint(format!("name one after the file's name, as in `{clause} {first}`"))
        }
    })
}
