//! The interpreter: it turns statements into operations on contexts, and their results into replies.
//!
//! [`Interpreter`] is what lasts from one statement to the next. `run` takes a script's statements in turn, and
//! `statements` says what each kind does.

mod answer_columns;
mod belief_revision;
mod bulk_facts;
mod context_commands;
mod declare;
mod display;
mod entrenchment;
mod event;
mod expect;
#[cfg(feature = "cli")]
pub(crate) mod help;
mod into;
mod journal;
mod listing;
mod load_facts;
mod plugin_commands;
mod prefetch;
mod prompt;
mod questions;
mod restore;
mod run;
mod save;
mod statements;
mod text;
mod value_text;
mod wffs;

use std::path::PathBuf;

use belief_revision::Policy;
use display::Presenter;
#[cfg(feature = "cli")]
pub(crate) use entrenchment::RANKING_PREDICATES;
pub use event::{Ending, Event, Outcome, Reply};
pub(crate) use into::IntoTarget;
#[cfg(feature = "cli")]
pub(crate) use journal::Change;
use plugin_commands::CommandUse;
pub(crate) use plugin_commands::{output_destination, output_file};
pub(crate) use prompt::PromptState;
pub(crate) use questions::Asker;
pub(crate) use run::{Driver, FactObserver, ScriptRun};
pub(crate) use save::SaveTarget;
#[cfg(feature = "cli")]
pub(crate) use save::{seal::is_as_saved, target::is_rule_file};
pub(crate) use statements::{Direct, assert_without_inferring, execute};
pub use text::Script;
use wffs::Wffs;

use crate::context::{Context, Contexts, Environment};
use crate::diagnostic::Result;
use crate::host::FileAccess;
use crate::syntax::DisplayMode;

/// The settings and the names that statements leave for later ones.
pub(crate) struct Interpreter {
    wffs: Wffs,
    display: DisplayMode,
    /// The same, if a statement has set it. Otherwise it is up to whoever runs the statements.
    chosen_display: Option<DisplayMode>,
    revision: Policy,
    /// The plugins' commands that have run, in order.
    commands: Vec<CommandUse>,
    /// The canonical paths of the rule files whose latest run has not come to their end.
    partly_loaded: Vec<PathBuf>,
    pub file_access: FileAccess,
    pub prompt: PromptState,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self {
            wffs: Wffs::default(),
            display: DisplayMode::Unlabeled,
            chosen_display: None,
            revision: Policy::default(),
            commands: Vec::new(),
            partly_loaded: Vec::new(),
            file_access: FileAccess::default(),
            prompt: PromptState::default(),
        }
    }
}

impl Interpreter {
    pub fn fork(&self) -> Self {
        Self {
            wffs: self.wffs.clone(),
            commands: self.commands.clone(),
            partly_loaded: self.partly_loaded.clone(),
            prompt: self.prompt.fork(),
            ..*self
        }
    }

    /// `clearkb`.
    pub fn clear(&mut self, contexts: &mut Contexts, env: &mut Environment) -> Result<()> {
        self.wffs = Wffs::default();
        self.commands.clear();
        contexts.clear(env)
    }

    /// Gives answers their labels, and starts the journal for `reload`.
    #[cfg(feature = "cli")]
    pub fn open_prompt(&mut self, contexts: &Contexts, env: &Environment) {
        self.display = DisplayMode::Normal;
        self.prompt.journal = Some(journal::Journal::new(self, contexts, env));
    }

    pub fn revises_automatically(&self) -> bool {
        self.revision.is_automatic()
    }

    /// What puts questions to one context.
    pub fn asker<'a>(&'a mut self, context: &'a mut Context, env: &'a mut Environment) -> Asker<'a> {
        Asker::new(context, env, &mut self.wffs, self.display, &mut self.prompt)
    }

    fn presenter<'a>(&'a mut self, env: &'a mut Environment) -> Presenter<'a> {
        Presenter { env, wffs: &mut self.wffs, mode: self.display, most_labels: self.prompt.most_labels }
    }
}
