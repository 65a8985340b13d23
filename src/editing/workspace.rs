//! The open buffers, the files on the disk behind them, and the knowledge base that every file starts from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hashbrown::HashMap;

use super::disk::{self, EditorHost, Stamp, canonical};
use super::file::{Edit, File, Home};
use super::index::Grammar;
use crate::diagnostic::{Code, Error, Result, Source, Span};
use crate::host::{FileAccess, SharedHost};
use crate::kb::KnowledgeBase;
use crate::limits::{Limits, MemoryScope};
use crate::procedure::Registry;
use crate::script::Script;
use crate::syntax::PluginCommand;
use crate::watch::{Handle, Watch};

/// The largest rule file that is read from the disk.
const MOST_BYTES: u64 = 256 << 20;
/// The limit on each check and each trial, unless the knowledge base has one.
const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// The most memory for work that nobody has asked for.
const UNASKED_MEMORY: u64 = 1 << 30;

/// A clone is a snapshot of the buffers.
#[derive(Clone)]
pub(crate) struct Workspace {
    shared: Arc<Shared>,
    /// By the editor's names for them.
    buffers: BTreeMap<String, Arc<File>>,
    /// Where to look for the files that load an open one.
    pub folders: Vec<PathBuf>,
}

struct Shared {
    base: KnowledgeBase,
    grammar: Arc<Grammar>,
    /// The data files that are loaded before any statement, each with its predicate.
    preloaded: Vec<(String, PathBuf)>,
    /// The predicates of those, and those that the base has without any file.
    given: Vec<(String, Option<usize>)>,
    libraries: HashMap<String, Arc<File>>,
    /// What has been read from the disk, by key.
    stored: Mutex<HashMap<PathBuf, Stored>>,
}

struct Stored {
    stamp: Stamp,
    file: Result<Arc<File>>,
}

impl Workspace {
    pub fn new(mut base: KnowledgeBase, preloaded: Vec<(String, PathBuf)>) -> Result<Self> {
        base.set_limits(Limits { time: base.limits().time.or(Some(DEFAULT_TIME)), ..base.limits() })?;
        let grammar = Arc::new(Grammar { commands: base.registry().command_syntax(), limits: base.limits() });
        let mut libraries = HashMap::new();
        for library in base.registry().libraries() {
            let name = format!("<library {}>", library.name);
            let source = Source::typed(&name, &library.rules);
            libraries
                .insert(library.name.clone(), File::new(Home::Library, PathBuf::new(), name.into(), source, &grammar));
        }
        let mut given: Vec<_> = base.predicates().into_iter().map(|(name, arity)| (name, Some(arity))).collect();
        given.extend(preloaded.iter().map(|(name, _)| (name.clone(), None)));
        let shared = Shared { base, grammar, preloaded, given, libraries, stored: Mutex::default() };
        Ok(Self { shared: Arc::new(shared), buffers: BTreeMap::new(), folders: Vec::new() })
    }

    /// Gives a buffer its text, and opens it if need be.
    pub fn set_buffer(&mut self, name: &str, path: PathBuf, version: i32, text: &str) -> Arc<File> {
        let home = Home::Buffer { name: name.to_owned(), version };
        let source = Source::typed(&path.display().to_string(), text);
        let key = canonical(&path);
        let file = File::new(home, path, key, source, &self.shared.grammar);
        self.buffers.insert(name.to_owned(), Arc::clone(&file));
        file
    }

    pub fn close(&mut self, name: &str) -> Option<Arc<File>> {
        self.buffers.remove(name)
    }

    pub fn buffer(&self, name: &str) -> Option<&Arc<File>> {
        self.buffers.get(name)
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Arc<File>> {
        self.buffers.values()
    }

    /// The rule file at a path: its buffer if it has one, and else what the disk has.
    pub fn read(&self, path: &Path) -> Result<Arc<File>> {
        let key = canonical(path);
        if let Some(buffer) = self.buffers().find(|buffer| buffer.key == key) {
            return Ok(Arc::clone(buffer));
        }
        let stored = || self.shared.stored.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(stamp) = disk::stamp(path) else {
            stored().remove(&key);
            return self.read_anew(path, key);
        };
        if let Some(known) = stored().get(&key).filter(|known| known.stamp == stamp) {
            return known.file.clone();
        }
        let file = if stamp.bytes > MOST_BYTES { Err(too_large(path)) } else { self.read_anew(path, key.clone()) };
        stored().insert(key, Stored { stamp, file: file.clone() });
        file
    }

    fn read_anew(&self, path: &Path, key: PathBuf) -> Result<Arc<File>> {
        let watch = self.watch(self.unasked_limits());
        let _call = watch.begin();
        let Script { source, .. } = Script::read(path, &watch)?;
        if source.text.len() as u64 > MOST_BYTES {
            return Err(too_large(path));
        }
        Ok(File::new(Home::Disk, path.to_owned(), key, source, &self.shared.grammar))
    }

    /// The rule files of the workspace's folders and of `near`'s own, and whether the search came to its end.
    pub(super) fn search(&self, near: Option<&File>) -> (Vec<PathBuf>, bool) {
        let mut folders: Vec<(&Path, usize)> = self.folders.iter().map(|folder| (&**folder, usize::MAX)).collect();
        folders.extend(near.and_then(|file| file.path.parent()).map(|folder| (folder, 1)));
        let mut paths = Vec::new();
        let mut is_whole = true;
        for (folder, depth) in folders.into_iter().filter(|_| self.may_use_files()) {
            let (found, is_all) = disk::rule_files_in(folder, depth);
            paths.extend(found);
            is_whole &= is_all;
        }
        paths.sort();
        paths.dedup();
        (paths, is_whole)
    }

    /// The buffers, and each rule file of the workspace's folders that has none.
    pub fn files(&self) -> Vec<Arc<File>> {
        let found = self.search(None).0.into_iter().filter_map(|path| self.read(&path).ok());
        let closed = found.filter(|file| file.home == Home::Disk).map(|file| Arc::clone(file.thinned().0));
        self.buffers().cloned().chain(closed).collect()
    }

    /// The edit that gives a file the standard layout, unless it has that.
    pub fn format(&self, file: &File) -> Result<Option<Edit>> {
        let formatted = self.shared.base.format(&Script { source: Arc::clone(&file.source), path: None })?;
        // The byte-order mark is the editor's business.
        let old = file.text().strip_prefix('\u{feff}').unwrap_or(file.text());
        let lines = |text| str::split_inclusive(text, '\n');
        let length = |(old, new): (&str, &str)| (old == new).then_some(old.len());
        let same_start: usize = lines(old).zip(lines(&formatted)).map_while(length).sum();
        let (old, new) = (&old[same_start..], &formatted[same_start..]);
        let same_end: usize = lines(old).rev().zip(lines(new).rev()).map_while(length).sum();
        let span = Span { start: file.text().len() - old.len(), end: file.text().len() - same_end };
        let text = new[..new.len() - same_end].replace('\n', file.source.line_end());
        Ok((old != new).then_some(Edit { span, text }))
    }

    pub fn commands(&self) -> &[PluginCommand] {
        &self.shared.grammar.commands
    }

    pub(super) fn registry(&self) -> &Registry {
        self.shared.base.registry()
    }

    pub(super) fn library(&self, name: &str) -> Option<&Arc<File>> {
        self.shared.libraries.get(name)
    }

    pub(super) fn preloaded(&self) -> &[(String, PathBuf)] {
        &self.shared.preloaded
    }

    /// The predicates that every file finds there already, with their arities if those are known.
    pub(super) fn given(&self) -> &[(String, Option<usize>)] {
        &self.shared.given
    }

    pub(super) fn may_use_files(&self) -> bool {
        self.shared.base.file_access() != FileAccess::None
    }

    pub fn limits(&self) -> Limits {
        self.shared.base.limits()
    }

    pub(super) fn unasked_limits(&self) -> Limits {
        let memory = Some(self.limits().memory.map_or(UNASKED_MEMORY, |memory| memory.min(UNASKED_MEMORY)));
        Limits { memory, memory_scope: MemoryScope::KnowledgeBase, ..self.limits() }
    }

    fn host(&self) -> Arc<EditorHost> {
        Arc::new(EditorHost {
            buffers: self.buffers().cloned().collect(),
            behind: self.shared.base.watch().host().clone(),
        })
    }

    pub(super) fn watch(&self, limits: Limits) -> Watch {
        Watch::new(limits, SharedHost::new(self.host()))
    }

    /// A knowledge base that sees the buffers, and can write no file.
    pub(super) fn fork(&self, handle: &Handle) -> KnowledgeBase {
        let mut kb = self.shared.base.fork_with(handle);
        kb.set_host(self.host());
        kb
    }
}

fn too_large(path: &Path) -> Error {
    let message = format!("{} has more than the {} MiB that an editor reads", path.display(), MOST_BYTES >> 20);
    Error::new(Code::SIZE_LIMIT, message).with_hint("`belfrog check` has no such limit")
}
