//! What belfrog asks of the world outside it: files, the time, and how much memory is in use.
//!
//! A knowledge base uses [`SystemHost`] until [`set_host`](crate::KnowledgeBase::set_host) gives it another.

mod destination;
mod file_access;
mod memory_use;
mod shared;
pub(crate) mod system;

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) use destination::Destination;
#[cfg(feature = "cli")]
pub(crate) use destination::write_error;
pub use file_access::FileAccess;
#[cfg(test)]
pub(crate) use memory_use::Cap;
pub use memory_use::MemoryUse;
pub(crate) use shared::SharedHost;
pub use system::SystemHost;

/// The files, the clock and the memory gauge of a knowledge base.
///
/// A host that overrides nothing has no files at all, and the system's clock and gauge. To pass some paths on to the
/// disk, call [`SystemHost`] for them.
///
/// A path comes as its statement wrote it, joined to the folder of its rule file. It may hold `.` and `..`.
pub trait Host: Send + Sync + 'static {
    /// Opens a file for reading.
    ///
    /// # Errors
    /// There is no such file, or it can't be read.
    fn open(&self, _path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Err(io::Error::new(ErrorKind::NotFound, "the host has no files"))
    }

    /// Where a file is on this machine's disk, if SQLite may open it there. Otherwise a database is read whole
    /// through [`open`](Self::open).
    fn local_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// The one name that all paths to an existing file share. belfrog compares these to find a rule file that loads
    /// itself, and to keep `into` from replacing a file that was loaded. By default, it is `path` if that opens.
    ///
    /// # Errors
    /// There is no such file.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.open(path).map(|_| path.to_owned())
    }

    /// Whether two canonical paths are one file, as hard links are.
    fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        one == other
    }

    /// What writing to `path` would write to. It changes nothing, and is asked before the work of a question starts.
    /// By default, it is a file that need not exist yet.
    ///
    /// # Errors
    /// It is plain already that `path` can't be written.
    fn find_output(&self, path: &Path) -> io::Result<OutputPath> {
        Ok(OutputPath::File(self.canonicalize(path).unwrap_or_else(|_| path.to_owned())))
    }

    /// Stores what `fill` writes. If `fill` fails, a file must stay as it was.
    ///
    /// # Errors
    /// The output can't be written, or `fill` fails. Pass its error on unchanged.
    fn write(&self, _output: &OutputPath, _fill: Fill<'_>) -> io::Result<()> {
        Err(io::Error::new(ErrorKind::Unsupported, "the host writes no files"))
    }

    /// The time, for time limits, deadlines and profiles. It must never go back.
    fn now(&self) -> Instant {
        SystemHost.now()
    }

    /// How much memory the process holds. This is asked often, so a reading may be given again until it is `max_age` old.
    fn memory(&self, max_age: Duration) -> MemoryUse {
        SystemHost.memory(max_age)
    }
}

/// Writes the whole contents of an output.
pub type Fill<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// What a path means to someone who is about to write to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputPath {
    /// A file or none yet, by its canonical path. Writing replaces it whole.
    File(PathBuf),
    /// A device or a pipe. Writing adds to it, so it may have any name.
    Stream(PathBuf),
}

impl OutputPath {
    /// The path of the file or the stream.
    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) | Self::Stream(path) => path,
        }
    }
}
