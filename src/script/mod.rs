//! The interpreter: it turns statements into operations on contexts, and their results into replies.
//!
//! [`Interpreter`] is what lasts from one statement to the next. `run` takes a script's statements in turn, and
//! `statements` says what each kind does.

mod belief_revision;
mod bulk_facts;
mod context_commands;
mod declare;
mod display;
mod entrenchment;
mod event;
mod expect;
mod into;
mod listing;
mod load_facts;
mod plugin_commands;
mod prefetch;
mod prompt;
mod questions;
mod run;
mod statements;
mod text;
mod wffs;

use belief_revision::Policy;
use display::Presenter;
pub use event::{Ending, Event, Outcome, Reply};
pub(crate) use into::IntoTarget;
pub(crate) use prompt::PromptState;
pub(crate) use questions::Asker;
pub(crate) use run::{Driver, FactObserver, ScriptRun, refuse_syntax_errors};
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
    revision: Policy,
    pub file_access: FileAccess,
    pub prompt: PromptState,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self {
            wffs: Wffs::default(),
            display: DisplayMode::Unlabeled,
            revision: Policy::default(),
            file_access: FileAccess::default(),
            prompt: PromptState::default(),
        }
    }
}

impl Interpreter {
    pub fn fork(&self) -> Self {
        Self { wffs: self.wffs.clone(), prompt: self.prompt.fork(), ..*self }
    }

    /// `clearkb`.
    pub fn clear(&mut self, contexts: &mut Contexts, env: &mut Environment) -> Result<()> {
        self.wffs = Wffs::default();
        contexts.clear(env)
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
