//! The operating system as a host. Nothing else in the library touches the disk, the clock or the process.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is the host that they stand behind")]

mod draft;
mod gauge;
mod output;
mod replace;
mod ulimit;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) use self::ulimit::Ulimit;
#[cfg(feature = "cli")]
pub(crate) use self::{output::unless_closed, replace::hold_copying};
use super::memory_use::MemoryUse;
use super::{Fill, Host, OutputPath};

/// The operating system's files, clock and memory gauge.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemHost;

impl Host for SystemHost {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(File::open(path)?))
    }

    fn local_path(&self, path: &Path) -> Option<PathBuf> {
        fs::canonicalize(path).ok().filter(|path| path.is_file())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        if one == other {
            return true;
        }
        match (fs::metadata(one), fs::metadata(other)) {
            (Ok(one), Ok(other)) => output::is_same_file(&one, &other),
            _ => false,
        }
    }

    fn find_output(&self, path: &Path) -> io::Result<OutputPath> {
        output::find(path)
    }

    fn write(&self, output: &OutputPath, fill: Fill<'_>) -> io::Result<()> {
        match output {
            OutputPath::File(path) => replace::replace(path, fill),
            OutputPath::Stream(path) => output::write_stream(path, fill),
        }
    }

    #[inline]
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn memory(&self, max_age: Duration) -> MemoryUse {
        gauge::read(max_age)
    }
}

/// When a file on the disk was last written.
#[cfg(feature = "sqlite")]
pub(crate) fn last_written(path: &Path) -> Option<impl PartialEq + use<>> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}
