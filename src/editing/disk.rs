//! The disk as the language server meets it: behind the open buffers, never written, and with nothing that blocks.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a host can't tell a file's kind or its age, nor list a folder"
)]

use std::fs;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use walkdir::{DirEntry, WalkDir};

use super::file::File;
use crate::data::is_gzip;
use crate::host::{Host, MemoryUse, OutputPath, SharedHost};
use crate::script::is_rule_file;

/// A search of the workspace gives up after this many files and folders.
pub(super) const MOST_ENTRIES: usize = 200_000;

/// It keeps the default `write`, which refuses.
pub(super) struct EditorHost {
    pub buffers: Vec<Arc<File>>,
    pub behind: SharedHost,
}

impl EditorHost {
    fn buffer(&self, path: &Path) -> Option<&Arc<File>> {
        let key = canonical(path);
        self.buffers.iter().find(|buffer| buffer.key == key)
    }
}

impl Host for EditorHost {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        if let Some(buffer) = self.buffer(path) {
            return Ok(Box::new(Cursor::new(buffer.text().to_owned())));
        }
        match fs::metadata(path) {
            // It could block for ever, or be the server's own input.
            Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => {
                Err(io::Error::new(ErrorKind::Unsupported, "an editor reads no pipe and no device"))
            }
            // So could some of the kernel's files, which have no length.
            Ok(metadata) if metadata.is_file() && metadata.len() == 0 => Ok(Box::new(self.behind.open(path)?.take(0))),
            _ => self.behind.open(path),
        }
    }

    fn local_path(&self, path: &Path) -> Option<PathBuf> {
        self.behind.local_path(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.behind.canonicalize(path).or_else(|error| self.buffer(path).map(|buffer| buffer.key.clone()).ok_or(error))
    }

    fn is_same_file(&self, one: &Path, other: &Path) -> bool {
        self.behind.is_same_file(one, other)
    }

    fn find_output(&self, path: &Path) -> io::Result<OutputPath> {
        self.behind.find_output(path)
    }

    fn now(&self) -> Instant {
        self.behind.now()
    }

    fn memory(&self, max_age: Duration) -> MemoryUse {
        self.behind.memory(max_age)
    }
}

/// The one name of a file, which need not exist.
pub(super) fn canonical(path: &Path) -> PathBuf {
    if let Ok(whole) = fs::canonicalize(path) {
        return whole;
    }
    let mut key = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = key.pop(),
            _ => key.push(component),
        }
        key = fs::canonicalize(&key).unwrap_or(key);
    }
    key
}

/// What changes when a file on the disk does.
#[derive(PartialEq, Eq)]
pub(super) struct Stamp {
    pub bytes: u64,
    modified: SystemTime,
}

pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(Stamp { bytes: metadata.len(), modified: metadata.modified().ok()? })
}

pub(super) fn is_zipped(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| is_gzip(&bytes))
}

/// The `.snlog` files in a folder, down to a depth, and whether they are all of them.
pub(super) fn rule_files_in(folder: &Path, depth: usize) -> (Vec<PathBuf>, bool) {
    let is_sought = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // Build tools mark their folders with this file.
        let is_generated = || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !entry.file_type().is_dir() || !name.starts_with('.') && !is_generated()
    };
    let mut entries = WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(is_sought).flatten();
    let mut paths: Vec<PathBuf> = entries.by_ref().take(MOST_ENTRIES).map(DirEntry::into_path).collect();
    paths.retain(|path| is_rule_file(path));
    paths.sort();
    (paths, entries.next().is_none())
}

/// The name of each file in a folder, and of each folder with a `/` after it.
pub(super) fn listing(folder: &Path) -> Vec<String> {
    const MOST: usize = 5000;
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST);
    let name = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        Some(if entry.path().is_dir() { name + "/" } else { name })
    };
    entries.filter_map(name).collect()
}
