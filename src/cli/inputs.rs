//! The options that say what to load, which several commands share.

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::limits::LimitFlags;
use super::tuning::TuningFlags;
use super::watchdog::Watchdog;
use crate::watch::Watch;
use crate::{Code, Error, FileAccess, KnowledgeBase, Limits, Result, Script};

#[derive(Args)]
pub(super) struct Inputs {
    /// Rule files, in order; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "statements")]
    files: Vec<PathBuf>,
    /// A statement to run after the files; may be repeated
    #[arg(short = 'e', long = "eval", value_name = "STATEMENT", allow_hyphen_values = true)]
    statements: Vec<String>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Args)]
pub(super) struct Settings {
    /// First load each NAME.facts in this folder, as facts of NAME
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    facts: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Let no two variables of one `all` or question take the same value, as in SNePS 2
    #[arg(long)]
    uvbr: bool,
    /// Let no statement read or write a file; those that the command line names are still read
    #[arg(long)]
    no_files: bool,
    #[command(flatten)]
    tuning: TuningFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

impl Inputs {
    /// The prompt has none, as it must outlive each limit.
    pub fn watchdog(&self, kb: &KnowledgeBase) -> Watchdog {
        let limits = self.settings.limits.over(Limits { time: None, ..kb.limits() });
        Watchdog::start(limits)
    }

    pub fn scripts(&self) -> impl Iterator<Item = Result<Script>> {
        let statements = self.statements.iter().map(|text| Script::bytes("-e", text.as_bytes()));
        self.files.iter().map(|path| self.settings.read_script(path)).chain(statements)
    }
}

impl Settings {
    pub fn read_script(&self, path: &Path) -> Result<Script> {
        read_script(path, &self.limits.reading_watch())
    }

    /// Sets `kb` up, and loads the files of `--facts`. Any warnings wait in it.
    pub fn apply(&self, kb: &mut KnowledgeBase) -> Result<()> {
        self.set_up(kb)?;
        self.fact_files()?.iter().try_for_each(|(predicate, path)| kb.load_facts(predicate, path))
    }

    /// The files of `--facts`, each with its predicate.
    pub fn fact_files(&self) -> Result<Vec<(String, PathBuf)>> {
        self.facts.as_deref().map_or(Ok(Vec::new()), fact_files_in)
    }

    pub fn set_up(&self, kb: &mut KnowledgeBase) -> Result<()> {
        // A program that has switched files off for its users keeps them off.
        let is_barred = self.no_files || kb.file_access() == FileAccess::None;
        kb.set_file_access(if is_barred { FileAccess::None } else { FileAccess::All });
        self.limits.apply(kb)?;
        match self.threads {
            Some(threads) => kb.set_threads(threads)?,
            None => start_threads()?,
        }
        self.tuning.apply(kb)?;
        if self.uvbr {
            kb.set_uvbr(true)?;
        }
        Ok(())
    }
}

/// Left to itself, rayon starts its threads in the middle of the work, and panics if it can't. This thread is
/// one of the pool, so it has no need to wait for the others, now or when it hands out work.
fn start_threads() -> Result<()> {
    let failure = rayon::ThreadPoolBuilder::new().use_current_thread().build().map(std::mem::forget).err();
    // An error with no source only says that they have been started before.
    match failure.as_ref().and_then(std::error::Error::source) {
        Some(cause) => Err(Error::new(Code::NO_THREADS, format!("can't start a thread for each core: {cause}"))
            .with_hint("ask for fewer with --threads")),
        None => Ok(()),
    }
}

pub(super) fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn read_script(path: &Path, watch: &Watch) -> Result<Script> {
    if !is_standard_input(path) {
        return Script::read(path, watch);
    }
    Script::bytes("<stdin>", &watch.read_all(io::stdin(), &"standard input")?)
}

fn fact_files_in(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries
        .map_err(|error| Error::new(Code::UNREADABLE_FILE, format!("can't read {}: {error}", folder.display())))?;
    paths.retain(|path| predicate_of(path).is_some());
    paths.sort();
    if paths.is_empty() {
        return Err(Error::new(Code::EMPTY_DATA, format!("{} has no .facts file", folder.display()))
            .with_hint("--facts loads each NAME.facts; load other files with `load-facts`"));
    }
    Ok(paths.into_iter().map(|path| (predicate_of(&path).unwrap_or_default(), path)).collect())
}

/// The `NAME` of `NAME.facts` or `NAME.facts.gz`.
fn predicate_of(path: &Path) -> Option<String> {
    let unzipped = stem_before("gz", path).unwrap_or(path);
    Some(stem_before("facts", unzipped)?.to_string_lossy().into_owned())
}

/// The file's name without this extension, if it has it.
fn stem_before<'p>(extension: &str, path: &'p Path) -> Option<&'p Path> {
    if path.extension()?.eq_ignore_ascii_case(extension) { path.file_stem().map(Path::new) } else { None }
}
