//! What has changed the knowledge base since the prompt opened, for `reload` to do again.

use std::path::PathBuf;

use super::Interpreter;
use super::wffs::Wffs;
use crate::context::{Contexts, Environment, Snapshot};
use crate::diagnostic::{Code, Error, ErrorKind, Site};
use crate::syntax::{Action, ContextAction};
use crate::term::TermId;

pub(crate) struct Journal {
    /// How things stood before the first entry.
    pub(super) start: Snapshot,
    pub(super) settings: Box<Interpreter>,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub change: Change,
    /// Whether it ended in an error. It may have done a part of its work.
    pub has_failed: bool,
}

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the prompt keeps a journal"))]
pub(crate) enum Change {
    /// A rule file that the command line names.
    RuleFile(PathBuf),
    /// A file of `--facts`.
    DataFile {
        predicate: String,
        path: PathBuf,
    },
    Typed(Typed),
    /// A hypothesis that was picked to end a contradiction.
    GivenUp(TermId),
}

pub(crate) struct Typed {
    pub(super) site: Site,
    pub(super) reads_files: bool,
    /// What its `wffN` named, if it has any.
    pub(super) wffs: Option<Wffs>,
}

impl Journal {
    pub fn new(interpreter: &Interpreter, contexts: &Contexts, env: &Environment) -> Self {
        Self { start: Snapshot::of(contexts, env), settings: Box::new(interpreter.fork()), entries: Vec::new() }
    }
}

impl Interpreter {
    /// Adds to the journal, if there is one.
    pub fn note(&mut self, change: Change, has_failed: bool) {
        if let Some(journal) = &mut self.prompt.journal {
            journal.entries.push(Entry { change, has_failed });
        }
    }

    /// Notes a statement that was typed, and has ended with this error or none.
    pub(super) fn note_typed(
        &mut self,
        action: &Action<'_>,
        site: &Site,
        error: Option<&Error>,
        contexts: &Contexts,
        env: &Environment,
    ) {
        if error.is_none() && matches!(action, Action::ClearKb | Action::SetMode) {
            self.prompt.journal = Some(Journal::new(self, contexts, env));
        } else if lasts(action) && error.is_none_or(|error| is_worth_another_try(action, site, error)) {
            let wffs = site.text().contains("wff").then(|| self.wffs.clone());
            let typed = Typed { site: site.clone(), reads_files: reads_files(action), wffs };
            self.note(Change::Typed(typed), error.is_some());
        }
    }
}

/// Whether a statement only answers or writes a file, so that `reload` leaves it out wherever it stands.
pub(super) fn is_output(action: &Action<'_>) -> bool {
    matches!(
        action,
        Action::Ask(_)
            | Action::Why(_)
            | Action::Lookup(_)
            | Action::Listing(_)
            | Action::Save(_)
            | Action::Context(ContextAction::List | ContextAction::Describe(_))
    )
}

fn lasts(action: &Action<'_>) -> bool {
    !is_output(action) && !matches!(action, Action::Expect { .. } | Action::Reload | Action::Lisp)
}

fn reads_files(action: &Action<'_>) -> bool {
    matches!(action, Action::Load { .. } | Action::LoadFacts(_) | Action::Plugin { .. })
}

/// Whether a statement that failed may have done a part of its work, or names a file that the user may put right.
fn is_worth_another_try(action: &Action<'_>, site: &Site, error: &Error) -> bool {
    let is_own = error.diagnostic().site().is_none_or(|place| place.file() == site.file());
    match action {
        _ if reads_files(action) => {
            let slips = [Code::UNREADABLE_FILE, Code::FILE_ACCESS_DENIED, Code::COMMAND_USAGE, Code::UNKNOWN_COLUMN];
            !(is_own && slips.contains(&error.code()))
        }
        Action::Facts(_) | Action::Context(ContextAction::Add { .. } | ContextAction::Define { .. }) => true,
        _ => error.kind() != ErrorKind::Input,
    }
}
