//! The formats of data files, and the extensions that stand for them.

use std::path::Path;

/// A kind of data file. Each has a reader in `read` and a writer in `write`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Tsv,
    /// Soufflé's: tabs, no header, no quoting and no trimming.
    Facts,
}

impl Format {
    /// The extensions that [`Self::of`] knows, for messages.
    pub const EXTENSIONS: &str = ".csv, .tsv, .txt or .facts";

    /// The format to write a file in, if it is named as a data file.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" | "txt" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "facts" => Some(Self::Facts),
            _ => None,
        }
    }

    /// The format to read a file in. It may be gzipped, and have any name.
    pub(super) fn to_read(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.') {
            Some((_, "facts")) => Self::Facts,
            Some((_, "tsv" | "tab")) => Self::Tsv,
            _ => Self::Csv,
        }
    }

    /// The usual separator of its cells.
    pub(super) fn separator(self) -> u8 {
        match self {
            Self::Csv => b',',
            Self::Tsv | Self::Facts => b'\t',
        }
    }
}
