//! Which statements may read and write files.

use crate::diagnostic::{Code, Error};

/// Whose statements may name files, as `load`, `demo`, `load-facts`, `load-data`, `load-network`, `save-network`, `into` and
/// `save` do.
///
/// A path that the program itself passes, as to [`load`](crate::KnowledgeBase::load), is always read.
///
/// ```
/// use belfrog::{FileAccess, KnowledgeBase};
///
/// let mut kb = KnowledgeBase::new();
/// assert!(kb.tell("load \"rules/cancer.snlog\"").is_err());
/// kb.set_file_access(FileAccess::All);
/// kb.tell("load \"rules/cancer.snlog\"")?;
/// # Ok::<(), belfrog::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileAccess {
    /// Nobody's, as with `--no-files`.
    None,
    /// Those of rule files, and not those that come as text.
    #[default]
    RuleFiles,
    /// Those that come as text too, as on the command line.
    All,
}

impl FileAccess {
    /// The error for a statement that this keeps from a file. It is the same whether or not the file exists.
    pub(crate) fn refusal(self) -> Error {
        let hint = match self {
            Self::None => "files are switched off, by --no-files or `FileAccess::None`",
            _ => "for text that you trust, call `set_file_access(FileAccess::All)` first",
        };
        Error::new(Code::FILE_ACCESS_DENIED, "this statement may not read or write files").with_hint(hint)
    }
}
