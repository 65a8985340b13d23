//! What a data file's extension says about its format.

use std::path::Path;

/// The file's extension in lower case, looking past a final `.gz`.
fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// Whether the file is in Soufflé's format.
pub(super) fn is_verbatim(path: &Path) -> bool {
    extension(path) == "facts"
}

pub(super) fn is_named_for_tabs(path: &Path) -> bool {
    matches!(extension(path).as_str(), "tsv" | "tab")
}
