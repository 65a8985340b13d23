//! A script: the text of a rule file, or statements that come from no file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Result, Source};
use crate::syntax;
use crate::watch::Watch;

/// Statements to run, and the folder that their paths start from.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) source: Arc<Source>,
    pub(crate) path: Option<PathBuf>,
}

impl Script {
    /// Reads a rule file from the disk. [`KnowledgeBase::read_script`](crate::KnowledgeBase::read_script) reads one
    /// from a [`Host`](crate::Host).
    ///
    /// # Errors
    /// It can't be read, or is not text.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &Watch::default())
    }

    pub(crate) fn read(path: &Path, watch: &Watch) -> Result<Self> {
        let bytes = crate::data::read_bytes(path, watch)?;
        Ok(Self { path: Some(path.to_owned()), ..Self::bytes(&path.display().to_string(), &bytes)? })
    }

    /// Statements that come from no file. Messages call them `name`, and their paths start from the
    /// current folder. They may use files only with [`FileAccess::All`](crate::FileAccess::All).
    ///
    /// # Errors
    /// The bytes are not UTF-8, nor UTF-16 with a byte-order mark.
    pub fn bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self { source: syntax::decode(name, bytes)?, path: None })
    }

    /// Statements that were typed.
    #[cfg(feature = "cli")]
    pub(crate) fn text(name: &str, text: &str) -> Self {
        Self { source: Source::typed(name, text), path: None }
    }
}
