//! Which files a command may write.

use std::ffi::OsStr;
use std::path::Path;

use crate::diagnostic::{Code, Error, Result};
use crate::host::Destination;
use crate::watch::Watch;

type KindTest = fn(&[u8], &dyn Fn(usize) -> Result<()>) -> bool;

/// A file that a command [writes](super::Invocation::write).
#[derive(Clone, Debug)]
pub struct OutputFile {
    name: String,
    extensions: Vec<&'static str>,
    is_own_kind: Option<KindTest>,
}

impl OutputFile {
    /// The file that `name` means in the statement's rule file. Unless it is a device or a pipe, it must have one of
    /// these extensions, such as `"bif"`, so that a slip can't replace a file of another kind.
    pub fn new(name: impl Into<String>, extensions: impl IntoIterator<Item = &'static str>) -> Self {
        Self { name: name.into(), extensions: extensions.into_iter().collect(), is_own_kind: None }
    }

    /// For an extension that other kinds of files have too, such as `"xml"`: a file that is not blank is replaced only
    /// if it passes this test, which gets its unzipped bytes and a way to [ask for room](super::Invocation::check_memory).
    #[must_use]
    pub fn replacing_only(self, is_own_kind: KindTest) -> Self {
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
        watch: &Watch,
    ) -> Result<Destination> {
        let path = folder.join(&self.name);
        let destination = Destination::find(&path, watch.host())?;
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
        if self.holds_other_kind(file, watch)? {
            let message = format!("{name} holds something that `{word}` doesn't write, which would be lost");
            return Err(Error::new(Code::WOULD_OVERWRITE, message).with_hint("write to another file"));
        }
        Ok(destination)
    }

    fn holds_other_kind(&self, file: &Path, watch: &Watch) -> Result<bool> {
        let Some(is_own_kind) = self.is_own_kind.filter(|_| watch.host().canonicalize(file).is_ok()) else {
            return Ok(false);
        };
        let bytes = crate::data::read_bytes(file, watch)?;
        Ok(!bytes.trim_ascii().is_empty() && !is_own_kind(&bytes, &|bytes| watch.check_memory(bytes)))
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
