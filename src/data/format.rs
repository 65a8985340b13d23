//! The formats of data files, and the extensions that stand for them.

use std::path::Path;

use crate::diagnostic::{Code, Error};

/// A kind of data file that can be written, and read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Tsv,
    /// Soufflé's: tabs, no header, no quoting and no trimming.
    Facts,
    #[cfg(feature = "json")]
    JsonLines,
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    /// The format to write a file in, if it is named as a data file.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" | "txt" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "facts" => Some(Self::Facts),
            #[cfg(feature = "json")]
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            #[cfg(feature = "parquet")]
            "parquet" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }

    /// The extensions that [`Self::of`] knows, for messages.
    pub fn extensions() -> String {
        let json = if cfg!(feature = "json") { ", .jsonl" } else { "" };
        let parquet = if cfg!(feature = "parquet") { ", .parquet" } else { "" };
        format!(".csv, .tsv, .txt{json}{parquet} or .facts")
    }

    /// The format to read delimited text in. The file may be gzipped, and have any name.
    pub(super) fn to_read(path: &Path) -> Self {
        match extension_to_read(path).as_str() {
            "facts" => Self::Facts,
            "tsv" | "tab" => Self::Tsv,
            _ => Self::Csv,
        }
    }

    /// The usual separator of its cells.
    pub(super) fn separator(self) -> u8 {
        if matches!(self, Self::Tsv | Self::Facts) { b'\t' } else { b',' }
    }
}

/// A kind of file whose cells have types of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TypedFormat {
    Parquet,
    Json,
    Xlsx,
    Ods,
    Sqlite,
}

impl TypedFormat {
    pub fn of(path: &Path) -> Option<Self> {
        match extension_to_read(path).as_str() {
            "parquet" | "pq" => Some(Self::Parquet),
            "json" | "jsonl" | "ndjson" => Some(Self::Json),
            "xlsx" | "xlsm" => Some(Self::Xlsx),
            "ods" => Some(Self::Ods),
            "sqlite" | "sqlite3" | "db" | "db3" => Some(Self::Sqlite),
            _ => None,
        }
    }

    /// As in "it is no Parquet file".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Parquet => "Parquet file",
            Self::Json => "JSON file",
            Self::Xlsx | Self::Ods => "workbook",
            Self::Sqlite => "SQLite database",
        }
    }

    /// The error for a build that lacks its reader.
    pub fn left_out(self, path: &Path) -> Error {
        let feature = match self {
            Self::Parquet => "parquet",
            Self::Json => "json",
            Self::Xlsx | Self::Ods => "workbook",
            Self::Sqlite => "sqlite",
        };
        let message = format!("can't read {}: this build of belfrog reads no {}", path.display(), self.noun());
        Error::new(Code::UNKNOWN_FORMAT, message).with_hint(format!("build it with the Cargo feature `{feature}`"))
    }
}

/// Whether a file is named as one whose cells have types.
#[cfg(feature = "cli")]
pub(crate) fn is_typed(path: &Path) -> bool {
    TypedFormat::of(path).is_some()
}

/// In lower case, and before any `.gz`.
pub(super) fn extension_to_read(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}
