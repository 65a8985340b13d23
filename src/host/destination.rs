//! A place that output is about to go to, and the errors of writing there.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::OutputPath;
use super::shared::SharedHost;
use crate::diagnostic::{Code, Error, Result};

/// A file, which is replaced whole or not at all, or a device or a pipe.
pub(crate) struct Destination {
    host: SharedHost,
    /// The path as the user gave it.
    name: PathBuf,
    output: OutputPath,
}

impl Destination {
    /// Fails if it is plain already that `name` can't be written. It changes nothing.
    pub fn find(name: &Path, host: &SharedHost) -> Result<Self> {
        let output = host.find_output(name).map_err(|error| write_error(&name.display(), error))?;
        Ok(Self { host: host.clone(), name: name.to_owned(), output })
    }

    /// The file that writing replaces, unless this is a device or a pipe.
    pub fn file(&self) -> Option<&Path> {
        match &self.output {
            OutputPath::File(path) => Some(path),
            OutputPath::Stream(_) => None,
        }
    }

    /// Whether writing replaces the contents of the file at this canonical path.
    pub fn replaces(&self, other: &Path) -> bool {
        self.file().is_some_and(|path| self.host.is_same_file(path, other))
    }

    /// Stores what `fill` writes. If that fails, a file stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let Err(error) = self.host.write(&self.output, Box::new(fill)) else { return Ok(()) };
        let name = self.name.display();
        if self.file().is_none() {
            return Err(write_error(&name, error));
        }
        Err(match error.downcast::<Error>() {
            Ok(error) => error.prefixed(format!("{name} is left as it was")),
            Err(error) => write_error(&name, error),
        })
    }
}

/// The error for a failure to write `what`. One of belfrog's own errors, such as a limit's, keeps its code.
pub(crate) fn write_error(what: &dyn Display, error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(error) => error.prefixed(format!("{what} is cut short")),
        Err(error) => {
            let code = if error.kind() == ErrorKind::FileTooLarge { Code::SIZE_LIMIT } else { Code::UNWRITABLE_FILE };
            Error::new(code, format!("can't write {what}: {error}"))
        }
    }
}
