//! Where output lands: a file, which is replaced whole or not at all, or a device or a pipe.

mod draft;
mod replace;

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
pub(crate) use self::replace::hold_copying;
use crate::diagnostic::{Error, Result};

/// The longest chain of symbolic links that is followed, as in Linux.
const MOST_LINKS: usize = 40;

/// What a path means to someone who is about to write to it.
pub(crate) struct Destination {
    /// The path as the user gave it.
    name: PathBuf,
    kind: Kind,
}

enum Kind {
    /// A regular file or none yet, at the end of any symbolic links.
    File(PathBuf),
    StandardOutput,
    StandardError,
    /// A device, a pipe, or another descriptor that the process was started with.
    Stream,
}

impl Destination {
    /// Fails if it is plain already that `name` can't be written. It changes nothing.
    pub fn find(name: &Path) -> Result<Self> {
        let kind = Kind::of(name).map_err(|error| Error::of_writing(&name.display(), error))?;
        Ok(Self { name: name.to_owned(), kind })
    }

    /// The file that writing replaces, unless this is a device or a pipe.
    pub fn file(&self) -> Option<&Path> {
        match &self.kind {
            Kind::File(path) => Some(path),
            _ => None,
        }
    }

    /// Whether writing replaces the contents of the file at this canonical path.
    pub fn replaces(&self, other: &Path) -> bool {
        let Some(path) = self.file() else { return false };
        if path == other {
            return true;
        }
        match (fs::metadata(path), fs::metadata(other)) {
            (Ok(own), Ok(other)) => is_same_file(&own, &other),
            _ => false,
        }
    }

    /// Stores what `fill` writes. If that fails, a file stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let name = self.name.display();
        let written = match &self.kind {
            Kind::File(path) => {
                return replace::replace(path, fill).map_err(|error| match error.downcast::<Error>() {
                    Ok(error) => error.prefixed(format!("{name} is left as it was")),
                    Err(error) => Error::of_writing(&name, error),
                });
            }
            Kind::StandardOutput => unless_closed(pour(io::stdout(), fill)),
            Kind::StandardError => unless_closed(pour(io::stderr(), fill)),
            // A descriptor may stand for a file, whose contents must stay.
            Kind::Stream => OpenOptions::new().append(true).open(&self.name).and_then(|out| pour(out, fill)),
        };
        written.map_err(|error| Error::of_writing(&name, error))
    }
}

fn pour(mut out: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    fill(&mut out)?;
    out.flush()
}

impl Kind {
    fn of(name: &Path) -> io::Result<Self> {
        let metadata = match fs::metadata(name) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::File(follow_links(name)?)),
            Err(error) => return Err(error),
        };
        if metadata.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        if is_disk(&metadata) {
            return Err(io::Error::other("it is a disk"));
        }
        // To open it anew would start at its beginning, and to replace it would lose the rest of the output.
        if let Some(stream) = Self::standard_stream(&metadata) {
            return Ok(stream);
        }
        let path = follow_links(name)?;
        // The link for a descriptor has the permissions that the descriptor was opened with.
        if fs::symlink_metadata(&path)?.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Ok(if metadata.is_file() && !is_descriptor(&path) { Self::File(path) } else { Self::Stream })
    }

    #[cfg(unix)]
    fn standard_stream(metadata: &Metadata) -> Option<Self> {
        use std::os::fd::{AsFd, BorrowedFd};

        let is_open_as = |descriptor: BorrowedFd<'_>| {
            let open = descriptor.try_clone_to_owned().and_then(|copy| fs::File::from(copy).metadata());
            open.is_ok_and(|open| is_same_file(&open, metadata))
        };
        if is_open_as(io::stdout().as_fd()) {
            Some(Self::StandardOutput)
        } else if is_open_as(io::stderr().as_fd()) {
            Some(Self::StandardError)
        } else {
            None
        }
    }

    #[cfg(not(unix))]
    fn standard_stream(_: &Metadata) -> Option<Self> {
        None
    }
}

/// The canonical path of the file or the descriptor that `name` leads to. Only its folder need exist.
fn follow_links(name: &Path) -> io::Result<PathBuf> {
    let mut path = name.to_owned();
    for _ in 0..=MOST_LINKS {
        let (Some(folder), Some(file_name)) = (path.parent(), path.file_name()) else {
            return Err(io::Error::other("it is not the name of a file"));
        };
        let folder = Path::new(".").join(folder).canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other(format!("there is no folder {}", folder.display())),
            _ => error,
        })?;
        let found = folder.join(file_name);
        if is_descriptor(&found) || !found.is_symlink() {
            return Ok(found);
        }
        path = folder.join(found.read_link()?);
    }
    Err(io::Error::other("it leads through too many symbolic links"))
}

/// Whether a path in a canonical folder names one of the process's open descriptors, as /dev/fd/3 does.
fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize("/dev/fd").is_ok_and(|descriptors| path.parent() == Some(&descriptors))
}

#[cfg(unix)]
fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn is_disk(metadata: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_disk(_: &Metadata) -> bool {
    false
}

/// It is no fault if the reader of a standard stream has seen enough, as `head` does. The work goes on without it.
pub(crate) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
