//! A rule file with all that it loads, or several such together.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::disk;
use super::file::File;
use super::index::{Arity, EntryKind, Occurrence, Role};
use super::workspace::Workspace;
use crate::diagnostic::Error;
use crate::procedure::{Reach, Signature};
use crate::term::spelling::symbol_length;

#[derive(Clone)]
pub(super) struct Program<'w> {
    pub workspace: &'w Workspace,
    /// Each once, the first file first. Large ones are thinned, until [`Self::whole`].
    pub files: Vec<Arc<File>>,
    keys: HashSet<PathBuf>,
    /// For each key, the files that load it.
    loaders: HashMap<PathBuf, Vec<Arc<File>>>,
    pub libraries: Vec<String>,
    /// The files that `load-facts` names, and those that commands do.
    pub fact_files: Vec<PathBuf>,
    pub command_files: Vec<PathBuf>,
    /// What keeps a rule file that is there from being read.
    pub obstacle: Option<Error>,
}

/// An occurrence in its file.
#[derive(Clone, Copy)]
pub(super) struct Found<'p> {
    pub file: &'p Arc<File>,
    pub at: &'p Occurrence,
}

impl<'p> Found<'p> {
    pub fn name(self) -> Cow<'p, str> {
        self.at.name(self.file.text())
    }

    pub fn statement_kind(self) -> EntryKind {
        self.file.index().statement_of(self.at).kind
    }

    pub fn cite(self) -> String {
        self.file.cite(self.at.span.start)
    }

    /// Whether it is the predicate of a `declare` or a `load-facts` that names its columns.
    pub fn is_naming(self) -> bool {
        self.statement_kind() == EntryKind::Declaration && self.columns().next().is_some()
    }

    /// The predicate whose first argument this starts, if any.
    pub fn head(self) -> Option<Self> {
        let names = self.file.index().names_in(self.file.index().statement_of(self.at));
        let at = names[..names.partition_point(|name| name.span.start < self.at.span.start)].last()?;
        let between = &self.file.text()[at.span.end..self.at.span.start];
        let is_first = between.trim_matches(|c: char| c.is_whitespace() || c == '~') == "(";
        (is_first && matches!(at.role, Role::Predicate(..))).then_some(Self { at, ..self })
    }

    pub fn columns(self) -> impl Iterator<Item = Found<'p>> {
        self.file.index().columns_of(self.at).map(move |at| Found { at, ..self })
    }
}

pub(super) fn names_in(file: &Arc<File>) -> impl Iterator<Item = Found<'_>> {
    file.index().names.iter().map(move |at| Found { file, at })
}

/// The path that a name in the file at `path` means.
pub(super) fn beside(path: &Path, name: &str) -> PathBuf {
    path.parent().unwrap_or(Path::new("")).join(name)
}

impl<'w> Program<'w> {
    pub fn of(root: &Arc<File>, workspace: &'w Workspace) -> Self {
        let mut program = Self {
            workspace,
            files: Vec::new(),
            keys: HashSet::new(),
            loaders: HashMap::new(),
            libraries: Vec::new(),
            fact_files: workspace.preloaded().iter().map(|(_, path)| path.clone()).collect(),
            command_files: Vec::new(),
            obstacle: None,
        };
        program.add(root);
        program
    }

    /// Takes in a file, and all that it loads.
    pub fn add(&mut self, root: &Arc<File>) {
        let mut pending = vec![(Arc::clone(root), root.path.clone())];
        while let Some((file, path)) = pending.pop() {
            if self.keys.insert(file.key.clone()) {
                let file = file.thinned().0;
                let loaded = self.follow_links(file, &path);
                for (other, _) in &loaded {
                    self.loaders.entry(other.key.clone()).or_default().push(Arc::clone(file));
                }
                pending.extend(loaded.into_iter().rev());
                self.files.push(Arc::clone(file));
            }
        }
    }

    /// Takes in each file of a `wider` program that leads to the one with this key, and forgets those links there.
    pub fn add_loaders(&mut self, key: &Path, wider: &mut Self) {
        let mut pending = wider.loaders.remove(key).unwrap_or_default();
        while let Some(loader) = pending.pop() {
            pending.extend(wider.loaders.remove(&loader.key).unwrap_or_default());
            self.add(&loader);
        }
    }

    /// A file with all that it loads, and the same for each open file that loads it.
    pub fn around(file: &Arc<File>, workspace: &'w Workspace) -> Self {
        let mut program = Self::of(file, workspace);
        let mut wider = program.clone();
        workspace.buffers().for_each(|buffer| wider.add(buffer));
        program.add_loaders(&file.key, &mut wider);
        program
    }

    /// Notes what a file names, and returns the rule files among that.
    fn follow_links(&mut self, file: &Arc<File>, path: &Path) -> Vec<(Arc<File>, PathBuf)> {
        let mut loaded = Vec::new();
        for link in file.index().links.iter().map(|&position| &file.index().names[position]) {
            let name = link.name(file.text());
            let target = beside(path, &name);
            match link.role {
                Role::Library if let Some(rules) = self.workspace.library(&name) => {
                    self.libraries.push(name.into_owned());
                    loaded.push((Arc::clone(rules), PathBuf::new()));
                }
                _ if !self.workspace.may_use_files() => {}
                Role::RuleFile => match self.workspace.read(&target) {
                    Ok(file) => loaded.push((file, target)),
                    Err(error) if disk::stamp(&target).is_some() => self.obstacle = Some(error),
                    Err(_) => {}
                },
                Role::DataFile => self.fact_files.push(target),
                Role::Operand => self.command_files.push(target),
                _ => {}
            }
        }
        loaded
    }

    pub fn has(&self, file: &File) -> bool {
        self.keys.contains(&file.key)
    }

    /// Gives all their facts back to the files that may have one of these names.
    pub fn whole(mut self, names: &[&str]) -> Self {
        for file in self.files.iter_mut().filter(|file| file.home == super::Home::Disk) {
            if let Ok(whole) = self.workspace.read(&file.path)
                && names.iter().any(|name| whole.may_mention(name))
            {
                *file = whole;
            }
        }
        self
    }

    pub fn names(&self) -> impl Iterator<Item = Found<'_>> {
        self.files.iter().flat_map(names_in)
    }

    pub fn called<'p>(&'p self, name: &'p str) -> impl Iterator<Item = Found<'p>> {
        self.names().filter(move |found| found.name() == name)
    }

    /// Every procedure, each with its library if the program must load that first.
    pub fn procedures(&self) -> impl Iterator<Item = (&'w Signature, Option<&'w str>)> {
        let registry = self.workspace.registry();
        let in_libraries = registry.libraries().filter(|library| !registry.is_loaded(library)).flat_map(|library| {
            let lacking = (!self.libraries.contains(&library.name)).then_some(&*library.name);
            library.procedures.iter().map(move |attached| (&attached.signature, lacking))
        });
        registry.procedures().iter().map(|attached| (&attached.signature, None)).chain(in_libraries)
    }

    /// The procedures that need no further `load`.
    pub fn usable_procedures(&self) -> impl Iterator<Item = &'w Signature> {
        self.procedures().filter(|(_, lacking)| lacking.is_none()).map(|(signature, _)| signature)
    }

    pub fn procedure(&self, name: &str, arity: usize) -> Option<&'w Signature> {
        self.usable_procedures().find(|signature| signature.name == name && signature.arity() == arity)
    }

    /// The usable procedures whose names the program has.
    pub fn procedures_in_use(&self) -> Vec<&'w Signature> {
        let heads = self.names().filter(|found| matches!(found.at.role, Role::Predicate(..) | Role::Call(_)));
        let names: HashSet<Cow<'_, str>> = heads.map(Found::name).collect();
        self.usable_procedures().filter(|signature| names.contains(&*signature.name)).collect()
    }

    /// Those, or all that are usable if a command may assert what any of them reads.
    pub fn procedures_concerned(&self) -> Vec<&'w Signature> {
        if self.has_asserting_command() { self.usable_procedures().collect() } else { self.procedures_in_use() }
    }

    /// Each `declare` and `load-facts` that names columns of a predicate.
    pub fn namings<'p>(&'p self, predicate: &'p str) -> impl Iterator<Item = Found<'p>> {
        self.called(predicate).filter(|found| found.is_naming())
    }

    /// The arity of a predicate or a term at one place, if it has just one. `namings` are those of its name.
    pub fn arity(found: Found<'_>, namings: &[Found<'_>]) -> Option<usize> {
        match found.at.role {
            Role::Predicate(Arity::Exactly(arity), _) | Role::Call(arity) => Some(arity),
            Role::Predicate(Arity::Declared, _) => {
                let fits = |naming: &&Found<'_>| {
                    found.columns().all(|column| naming.columns().any(|own| own.name() == column.name()))
                };
                let mut arities = namings.iter().filter(fits).filter_map(|&naming| Self::arity(naming, &[]));
                arities.next().filter(|&first| arities.all(|other| other == first))
            }
            _ => None,
        }
    }

    /// Whether a place has this arity, or no one arity.
    pub fn may_have_arity(found: Found<'_>, namings: &[Found<'_>], arity: Option<usize>) -> bool {
        Self::arity(found, namings).is_none_or(|own| Some(own) == arity)
    }

    pub fn has_statement(&self, kind: EntryKind) -> bool {
        self.files.iter().any(|file| file.index().statements.iter().any(|statement| statement.kind == kind))
    }

    /// Whether it has a plugin's command that may assert something.
    fn has_asserting_command(&self) -> bool {
        let commands = self
            .workspace
            .registry()
            .commands()
            .filter(|command| command.reach() == Reach::State && command.leaves_state());
        let harmless: Vec<&str> = commands.map(|command| command.word()).collect();
        self.files.iter().any(|file| {
            let commands = file.index().statements.iter().filter(|statement| statement.kind == EntryKind::Command);
            let mut texts = commands.map(|statement| statement.span.of(file.text()));
            texts.any(|text| !harmless.contains(&&text[..symbol_length(text)]))
        })
    }

    pub fn has_variable_predicate(&self) -> bool {
        self.files.iter().any(|file| file.index().has_variable_predicate)
    }

    pub fn has_variable_proposition(&self) -> bool {
        self.files.iter().any(|file| file.index().has_variable_proposition)
    }
}
