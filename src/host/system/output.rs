//! Telling a file from a device, a pipe or a standard stream, and writing to those that are no file.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::host::{Fill, OutputPath};

/// The longest chain of symbolic links that is followed, as in Linux.
const MOST_LINKS: usize = 40;

#[cfg_attr(not(unix), expect(dead_code))]
enum StandardStream {
    Output,
    Error,
}

/// What `name` leads to, at the end of any symbolic links.
pub(super) fn find(name: &Path) -> io::Result<OutputPath> {
    let metadata = match fs::metadata(name) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(OutputPath::File(follow_links(name)?)),
        Err(error) => return Err(error),
    };
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    if is_disk(&metadata) {
        return Err(io::Error::other("it is a disk"));
    }
    // It may be a file, but to replace that would lose the rest of the output.
    if standard_stream(&metadata).is_some() {
        return Ok(OutputPath::Stream(name.to_owned()));
    }
    let path = follow_links(name)?;
    // The link for a descriptor has the permissions that the descriptor was opened with.
    if fs::symlink_metadata(&path)?.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let is_file = metadata.is_file() && !is_descriptor(&path);
    Ok(if is_file { OutputPath::File(path) } else { OutputPath::Stream(name.to_owned()) })
}

pub(super) fn write_stream(name: &Path, fill: Fill<'_>) -> io::Result<()> {
    // To open a standard stream anew would start at its beginning.
    match standard_stream(&fs::metadata(name)?) {
        Some(StandardStream::Output) => unless_closed(pour(io::stdout(), fill)),
        Some(StandardStream::Error) => unless_closed(pour(io::stderr(), fill)),
        // A descriptor may stand for a file, whose contents must stay.
        None => pour(OpenOptions::new().append(true).open(name)?, fill),
    }
}

fn pour(mut out: impl Write, fill: Fill<'_>) -> io::Result<()> {
    fill(&mut out)?;
    out.flush()
}

#[cfg(unix)]
fn standard_stream(metadata: &Metadata) -> Option<StandardStream> {
    use std::os::fd::{AsFd, BorrowedFd};

    let is_open_as = |descriptor: BorrowedFd<'_>| {
        let open = descriptor.try_clone_to_owned().and_then(|copy| fs::File::from(copy).metadata());
        open.is_ok_and(|open| is_same_file(&open, metadata))
    };
    if is_open_as(io::stdout().as_fd()) {
        Some(StandardStream::Output)
    } else if is_open_as(io::stderr().as_fd()) {
        Some(StandardStream::Error)
    } else {
        None
    }
}

#[cfg(not(unix))]
fn standard_stream(_: &Metadata) -> Option<StandardStream> {
    None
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
pub(super) fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
pub(super) fn is_same_file(_: &Metadata, _: &Metadata) -> bool {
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
