//! A file that is being written, and vanishes unless it is finished.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use tempfile::{Builder, NamedTempFile, TempPath};

/// Who may read a draft.
#[derive(Clone, Copy)]
pub(super) enum Readers {
    /// Those who may read any new file in its folder.
    Usual,
    Owner,
}

pub(super) struct Draft {
    file: File,
    folder: PathBuf,
    /// Linux can leave it nameless until it is finished, so that even a killed process leaves nothing behind.
    name: Option<TempPath>,
    length: u64,
    most_bytes: u64,
}

impl Draft {
    pub fn new(folder: &Path, readers: Readers) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.read(true).write(true);
        restrict(&mut options, readers);
        let (file, name) = match nameless::create(folder, &options) {
            Some(file) => (file, None),
            None => {
                let (file, name) = names().make_in(folder, |path| options.create_new(true).open(path))?.into_parts();
                (file, Some(name))
            }
        };
        Ok(Self { file, folder: folder.to_owned(), name, length: 0, most_bytes: size_limit() })
    }

    /// Puts the contents on the disk, under a temporary name.
    pub fn finish(self) -> io::Result<NamedTempFile> {
        self.file.sync_all()?;
        let name = match self.name {
            Some(name) => name,
            None => names().make_in(&self.folder, |path| nameless::link(&self.file, path))?.into_temp_path(),
        };
        Ok(NamedTempFile::from_parts(self.file, name))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The system would end the process with a signal.
        if self.length + bytes.len() as u64 > self.most_bytes {
            let message = format!("it is larger than the {} that `ulimit -f` allows", ByteSize(self.most_bytes));
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        let written = self.file.write(bytes)?;
        self.length += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn names() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".belfrog-").suffix(".tmp");
    builder
}

#[cfg(unix)]
fn restrict(options: &mut OpenOptions, readers: Readers) {
    if let Readers::Owner = readers {
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    }
}

#[cfg(not(unix))]
fn restrict(_: &mut OpenOptions, _: Readers) {}

#[cfg(unix)]
fn size_limit() -> u64 {
    rlimit::Resource::FSIZE.get_soft().unwrap_or(u64::MAX)
}

#[cfg(not(unix))]
fn size_limit() -> u64 {
    u64::MAX
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    /// Gives none if the file system can't make one, or there is no /proc to name it by later.
    pub fn create(folder: &Path, options: &OpenOptions) -> Option<File> {
        let file = options.clone().custom_flags(OFlags::TMPFILE.bits().cast_signed()).open(folder).ok()?;
        descriptor_path(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, descriptor_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path, _: &OpenOptions) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
