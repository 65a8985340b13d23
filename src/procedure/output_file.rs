//! Which files a command may write.

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use crate::diagnostic::{Code, Error, Result};
use crate::host::{Destination, SharedHost};

const TESTED_BYTES: u64 = 64 << 10;

/// A file that a command [writes](super::Invocation::write).
#[derive(Clone, Debug)]
pub struct OutputFile {
    name: String,
    extensions: Vec<&'static str>,
    is_own_kind: Option<fn(&[u8]) -> bool>,
}

impl OutputFile {
    /// The file that `name` means in the statement's rule file. Unless it is a device or a pipe, it must have one of
    /// these extensions, such as `"bif"`, so that a slip can't replace a file of another kind.
    pub fn new(name: impl Into<String>, extensions: impl IntoIterator<Item = &'static str>) -> Self {
        Self { name: name.into(), extensions: extensions.into_iter().collect(), is_own_kind: None }
    }

    /// For an extension that other kinds of files have too, such as `"xml"`: a file that has contents is replaced only
    /// if their first 64 KiB pass this test.
    #[must_use]
    pub fn replacing_only(self, is_own_kind: fn(&[u8]) -> bool) -> Self {
        Self { is_own_kind: Some(is_own_kind), ..self }
    }

    /// The name as the statement wrote it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Fails if the command `word` may not write it. `loaded` has the canonical paths of the files that have been read.
    pub(crate) fn destination<'p>(
        &self,
        word: &str,
        folder: &Path,
        mut loaded: impl Iterator<Item = &'p Path>,
        host: &SharedHost,
    ) -> Result<Destination> {
        let path = folder.join(&self.name);
        let destination = Destination::find(&path, host)?;
        let Some(file) = destination.file() else { return Ok(destination) };
        let name = path.display();
        let Some(extension) = self.extension_of(&path) else {
            return Err(self.other_kind(format!("`{word}` can't tell a format that it writes from the name {name}")));
        };
        if self.extension_of(file) != Some(extension) {
            return Err(self.other_kind(format!("{name} is a link to {}, a file of another kind", file.display())));
        }
        if loaded.any(|loaded| destination.replaces(loaded)) {
            let message = format!("{name} was loaded, and writing it would lose its contents");
            return Err(Error::new(Code::WOULD_OVERWRITE, message).with_hint("write to another file"));
        }
        if self.holds_other_kind(file, host) {
            let message = format!("{name} holds something that `{word}` doesn't write, which would be lost");
            return Err(Error::new(Code::WOULD_OVERWRITE, message).with_hint("write to another file"));
        }
        Ok(destination)
    }

    fn holds_other_kind(&self, file: &Path, host: &SharedHost) -> bool {
        let Some(is_own_kind) = self.is_own_kind else { return false };
        let mut start = Vec::new();
        let read = host.open(file).and_then(|contents| contents.take(TESTED_BYTES).read_to_end(&mut start));
        read.is_ok_and(|length| length > 0) && !is_own_kind(&start)
    }

    fn extension_of(&self, path: &Path) -> Option<&'static str> {
        let extension = path.extension().and_then(OsStr::to_str)?;
        self.extensions.iter().copied().find(|known| known.eq_ignore_ascii_case(extension))
    }

    fn other_kind(&self, message: String) -> Error {
        let hint = format!("name a file that ends in one of .{}", self.extensions.join(", ."));
        Error::new(Code::UNKNOWN_FORMAT, message).with_hint(hint)
    }
}
