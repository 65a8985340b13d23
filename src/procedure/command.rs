//! Commands that plugins add to the language.

use std::any::Any;
use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::call::Call;
use super::consultation::{Caller, consult};
use super::output_file::OutputFile;
use super::signature::Signature;
use super::state::States;
use super::stop::Stop;
use crate::data::{Clauses, Table, TypedRows};
use crate::diagnostic::{Diagnostic, Result, Site};
use crate::term::{Form, Value};
use crate::watch::Watch;

/// No system allows a zero byte in a path.
const NO_PATH: &str = "\0";

/// A statement that starts with its own word, as `load-data` does.
pub trait Command: Send + Sync + 'static {
    /// The word that starts the statement.
    fn word(&self) -> &str;

    /// What follows the word, as hints and the prompt's `help` show it.
    fn usage(&self) -> &str {
        "TERM..."
    }

    /// What the statement does, in a few words, for the prompt's `help`.
    fn summary(&self) -> &str {
        "added by this program"
    }

    /// Whether it leaves anything that procedures or later commands need, other than what it asserts or tells.
    /// Loading a [saved](crate::KnowledgeBase::save) file runs it again only if so, and drops what it asserts.
    fn leaves_state(&self) -> bool {
        true
    }

    /// What a statement can change. Unless that is [anything](Reach::Anything), the language server runs it as its user
    /// types, to find its faults.
    fn reach(&self) -> Reach {
        Reach::Anything
    }

    /// The file that a statement with these arguments writes, if it does nothing else. Such a statement is treated as
    /// `save` is: `check` only looks whether the file may be written, and `draw`, `reload` and saved files leave it out.
    ///
    /// # Errors
    /// The arguments are wrong.
    fn output_file(&self, _arguments: &[Value]) -> Result<Option<OutputFile>> {
        Ok(None)
    }

    /// Carries out one statement. Afterwards the engine forgets what procedures have answered, so a
    /// command may change data that they share with it.
    ///
    /// # Errors
    /// Any error stops the statement, and nothing that it asserted is kept.
    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()>;
}

impl Command for Box<dyn Command> {
    fn word(&self) -> &str {
        (**self).word()
    }

    fn usage(&self) -> &str {
        (**self).usage()
    }

    fn summary(&self) -> &str {
        (**self).summary()
    }

    fn leaves_state(&self) -> bool {
        (**self).leaves_state()
    }

    fn reach(&self) -> Reach {
        (**self).reach()
    }

    fn output_file(&self, arguments: &[Value]) -> Result<Option<OutputFile>> {
        (**self).output_file(arguments)
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        (**self).run(invocation)
    }
}

/// What a [`Command`] can change.
///
/// While an editor's user types, [`Invocation::table`] gives only the first rows of delimited text, and
/// [`Invocation::read`] only a file of up to 128 KiB. They fail for any other, and [`Invocation::write`] and
/// [`Invocation::consult`] always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// It is quick, works through its [`Invocation`] alone, and defines no predicate that a rule could use.
    State,
    /// Likewise, but it may assert or tell anything.
    KnowledgeBase,
    /// It may take long, or do something by itself.
    Anything,
}

/// One of the terms that the rows of [`Invocation::assert_rows`] share.
#[derive(Clone, Debug)]
pub enum Piece {
    /// A term written out.
    Value(Value),
    /// A compound of earlier pieces, by their positions.
    Compound(Form, Vec<u32>),
}

/// Something that a command asked for.
pub(crate) enum Effect {
    Assert(Value),
    Rows { predicate: String, arity: usize, values: Vec<Piece>, cells: Vec<u32> },
    Tell(String),
    Report(Diagnostic),
}

/// One use of a [`Command`].
pub struct Invocation<'a> {
    pub(crate) word: &'a str,
    pub(crate) site: &'a Site,
    pub(crate) arguments: &'a [Value],
    pub(crate) caller: Caller<'a>,
    /// An error if the statement may not use files.
    pub(crate) folder: Result<&'a Path>,
    /// What stands for any data file that it names.
    pub(crate) frame: Option<TypedRows>,
    pub(crate) effects: Vec<Effect>,
    /// Each word among numbers, its column and its place.
    pub(crate) strays: Vec<(String, Arc<str>, String)>,
    pub(crate) paths: RefCell<Vec<PathBuf>>,
    /// The canonical paths of the files that earlier statements have read.
    pub(crate) loaded: Vec<PathBuf>,
    pub(crate) states: States,
    pub(crate) watch: Watch,
}

impl<'a> Invocation<'a> {
    /// The terms that follow the command's word.
    pub fn arguments(&self) -> &'a [Value] {
        self.arguments
    }

    /// The file that `name` means in this statement's rule file. `into` will refuse to overwrite it.
    ///
    /// Opening it yourself goes round the [`Host`](crate::Host); [`Self::read`] and [`Self::table`] go through it.
    /// If the statement [may not use files](crate::FileAccess), this is a path that can't be opened, and the
    /// statement fails whatever the command returns.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = match self.folder {
            Ok(folder) => folder.join(name),
            Err(_) => PathBuf::from(NO_PATH),
        };
        self.paths.borrow_mut().push(path.clone());
        path
    }

    fn allowed_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name);
        self.folder.clone().map(|_| path)
    }

    /// The bytes of the file that `name` means, unzipped if they are gzipped.
    ///
    /// # Errors
    /// The statement may not use files, or it can't be read within the knowledge base's limits.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        crate::data::read_data(&self.allowed_path(name)?, &self.watch)
    }

    /// Stores what `fill` writes, through the [`Host`](crate::Host). A file is replaced whole or not at all.
    ///
    /// # Errors
    /// The statement may not use files, the file has the wrong extension or has been read, it can't be written, a limit
    /// is reached, or `fill` fails.
    pub fn write(&self, file: &OutputFile, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.watch.check_running()?;
        let host = self.watch.host();
        let own: Vec<PathBuf> = self.paths.borrow().iter().filter_map(|path| host.canonicalize(path).ok()).collect();
        let loaded = self.loaded.iter().chain(&own).map(PathBuf::as_path);
        let destination = file.destination(self.word, self.folder.clone()?, loaded, &self.watch)?;
        destination.write(|out| fill(&mut self.watch.timed(out)))
    }

    /// Asks for room before a large allocation.
    ///
    /// # Errors
    /// This many more bytes would pass the limit on memory.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        self.watch.check_memory(bytes)
    }

    /// Reads the data file that `name` means, within the knowledge base's limits.
    ///
    /// # Errors
    /// The statement may not use files, a limit is reached, or as for [`Table::open`].
    pub fn table(&self, name: &str, clauses: &Clauses) -> Result<Table> {
        match &self.frame {
            Some(rows) => Table::of_typed_rows(rows, &self.watch),
            None => Table::open_watched(&self.allowed_path(name)?, clauses, &self.watch),
        }
    }

    /// Reads the knowledge base as it was before this statement. `work` runs as a procedure's call does, again after
    /// each read that waits, and `reads` adds to its signature what it may read.
    ///
    /// # Errors
    /// `work` fails, a read does, or a limit is reached.
    pub fn consult<T: Send + 'static>(
        &mut self,
        reads: fn(Signature) -> Signature,
        work: impl Fn(&mut Call<'_>) -> Result<T, Stop> + Send + Sync + 'static,
    ) -> Result<T> {
        self.watch.check_running()?;
        consult(self.caller, reads(Signature::new(self.word, [""]).costly()), self.site.clone(), work)
    }

    /// The knowledge base's one value of type `T`, if a command has [set](Self::set_state) one.
    pub fn state<T: Any>(&self) -> Option<&T> {
        self.states.get()
    }

    /// Leaves a value for later commands, and for procedures to find with [`Call::state`](super::Call::state).
    /// It belongs to this knowledge base: a fork starts with the same value, and `clearkb` drops it.
    pub fn set_state<T: Any + Send + Sync>(&mut self, value: T) {
        self.set_sized_state(value, 0);
    }

    /// Like [`Self::set_state`], for a value that takes about this many bytes. They count against a limit on
    /// [one knowledge base's memory](crate::limits::MemoryScope::KnowledgeBase).
    pub fn set_sized_state<T: Any + Send + Sync>(&mut self, value: T, bytes: usize) {
        self.states.set(value, bytes);
    }

    /// Asserts a formula that has no free variables.
    pub fn assert(&mut self, formula: Value) {
        self.effects.push(Effect::Assert(formula));
    }

    /// Asserts many facts at once. Their arguments lie end to end in `cells`, each as a position in
    /// `values`, so that a value which many facts share is built once.
    pub fn assert_rows(&mut self, predicate: &str, arity: usize, values: Vec<Piece>, cells: Vec<u32>) {
        self.effects.push(Effect::Rows { predicate: predicate.to_owned(), arity, values, cells });
    }

    /// Says that a column of numbers has this word, at a place such as `pay.csv:3`. Where a procedure
    /// [gives it](super::Signature::gives_cells) to a fold, a comparison or arithmetic, that is an error.
    pub fn note_stray(&mut self, word: String, column: Arc<str>, place: String) {
        self.strays.push((word, column, place));
    }

    /// Runs statements, as if they stood in place of the command. They may use files only if it may.
    pub fn tell(&mut self, statements: impl Into<String>) {
        self.effects.push(Effect::Tell(statements.into()));
    }

    /// Shows the user a note or a warning.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.effects.push(Effect::Report(diagnostic));
    }
}
