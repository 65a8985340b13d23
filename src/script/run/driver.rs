//! What a run hands its statements to: the interpreter itself, or the checker in front of it.

use std::path::Path;

use super::ScriptRun;
use crate::diagnostic::{Error, Result, Site};
use crate::script::text::Script;
use crate::syntax::Statement;
use crate::watch::Watch;

/// Decides what becomes of each statement of a run. It may execute it, look at it first, or skip it.
pub(crate) trait Driver: FactObserver {
    fn statement(
        &mut self,
        statement: &Statement<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()>;

    /// Whether questions will be answered, so that deriving for them ahead is worth it.
    fn answers_questions(&self) -> bool {
        true
    }

    /// Hears that `reload` is about to run every statement again, from an empty knowledge base.
    fn begin_reload(&mut self) {}

    /// Hears whether the new knowledge base is kept, or the old one is back.
    fn end_reload(&mut self, _is_kept: bool) {}

    /// Whether an error ends the run. If so, each script is parsed to its end before any of it runs.
    fn stops_at_errors(&self) -> bool {
        true
    }

    /// Meets the text at `site`, which can't be parsed. Even a script that has been parsed may have less memory now.
    fn unreadable(&mut self, error: Error, _site: &Site) -> Result<()> {
        Err(error)
    }

    /// The rule file that a `load` names.
    fn read_script(&mut self, path: &Path, watch: &Watch) -> Result<Script> {
        Script::read(path, watch)
    }
}

/// Hears of the facts that are asserted in bulk, which never become statements.
pub(crate) trait FactObserver: Send + Sync {
    /// Whether to pass this constant to [`Self::constant`]. It is asked of every one, from many threads.
    #[inline]
    fn wants_constant(&self, _text: &str) -> bool {
        false
    }

    fn constant(&mut self, _text: &str) {}

    /// The head of an argument.
    fn functor(&mut self, _name: &str, _arity: usize) {}

    /// A predicate that gets facts, and the place of its name in the first.
    fn predicate(&mut self, _name: &str, _arity: usize, _negated: bool, _site: impl FnOnce() -> Site) {}
}
