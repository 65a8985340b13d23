//! Replacing a file's contents, so that no failure leaves a part of them.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::draft::{Draft, Readers};

/// Gives the file at a canonical `path`, which need not exist, the contents that `fill` writes.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // A rename asks only for the folder's permission, so this asks for the file's.
    let old = match OpenOptions::new().write(true).open(path) {
        Ok(old) => old,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let mut draft = Draft::new(folder, Readers::Usual)?;
            fill(&mut draft)?;
            draft.finish()?.persist(path)?;
            return Ok(());
        }
        Err(error) => return Err(error),
    };
    let (mut draft, is_beside) = match Draft::new(folder, Readers::Owner) {
        Ok(draft) => (draft, true),
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
            (Draft::new(&std::env::temp_dir(), Readers::Owner)?, false)
        }
        Err(error) => return Err(error),
    };
    fill(&mut draft)?;
    let new = draft.finish()?;
    if !is_beside || !take_place_of(&old.metadata()?, new.as_file()) {
        return copy_over(new, old);
    }
    // Windows renames over no file that is open.
    drop(old);
    match new.persist(path) {
        Ok(_) => Ok(()),
        // The file is a mount point of its own, as one that is lent to a container is.
        Err(failure) if matches!(failure.error.kind(), ErrorKind::ResourceBusy | ErrorKind::CrossesDevices) => {
            copy_over(failure.file, OpenOptions::new().write(true).open(path)?)
        }
        Err(failure) => Err(failure.error),
    }
}

/// Gives `new` the owner and the mode of the old file, and says whether it can now stand for that under all its names.
#[cfg(unix)]
fn take_place_of(old: &Metadata, new: &File) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};

    let has_owner = new.metadata().is_ok_and(|new| (new.uid(), new.gid()) == (old.uid(), old.gid()));
    // A change of owner clears some bits of the mode, so it comes first.
    old.nlink() == 1
        && (has_owner || fchown(new, Some(old.uid()), Some(old.gid())).is_ok())
        && new.set_permissions(old.permissions()).is_ok()
}

#[cfg(not(unix))]
fn take_place_of(old: &Metadata, new: &File) -> bool {
    new.set_permissions(old.permissions()).is_ok()
}

/// While this is held, no other thread is halfway through copying over a file, so the process may end.
pub(crate) fn hold_copying() -> MutexGuard<'static, ()> {
    static COPYING: Mutex<()> = Mutex::new(());
    COPYING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Copies a finished file into the old one. Should that be cut off, the finished one stays.
fn copy_over(mut new: NamedTempFile, mut old: File) -> io::Result<()> {
    let _copying = hold_copying();
    let (old_length, new_length) = (old.metadata()?.len(), new.as_file().metadata()?.len());
    // The part that needs more room goes first, so that a full disk is met while that can be undone.
    if let Err(error) = copy_range(new.as_file(), &mut old, old_length, new_length) {
        old.set_len(old_length)?;
        return Err(error);
    }
    let copied = copy_range(new.as_file(), &mut old, 0, old_length.min(new_length))
        .and_then(|()| old.set_len(new_length))
        .and_then(|()| old.sync_all());
    copied.map_err(|error| {
        new.disable_cleanup(true);
        io::Error::new(error.kind(), format!("{error}; its new contents are in {}", new.path().display()))
    })
}

fn copy_range(mut from: &File, to: &mut File, start: u64, end: u64) -> io::Result<()> {
    from.seek(SeekFrom::Start(start))?;
    to.seek(SeekFrom::Start(start))?;
    io::copy(&mut io::Read::take(from, end.saturating_sub(start)), to)?;
    Ok(())
}
