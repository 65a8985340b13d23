//! Running work within the knowledge base's limits.

use std::path::Path;
use std::sync::Arc;

use super::{KnowledgeBase, Script};
use crate::diagnostic::{ErrorKind, Result};
use crate::host::{Host, SharedHost};
use crate::limits::Limits;

impl KnowledgeBase {
    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.watch.limits
    }

    /// Sets the limits for all later work, and for later forks. What is stored already stays.
    ///
    /// # Errors
    /// A limit is above [`Limits::GREATEST`].
    pub fn set_limits(&mut self, limits: Limits) -> Result<()> {
        limits.validate()?;
        self.watch.limits = limits;
        self.share_watch();
        Ok(())
    }

    /// Takes files, the time and the use of memory from this host from now on, here and in later forks.
    /// [`set_file_access`](Self::set_file_access) still says whose statements may name files.
    pub fn set_host(&mut self, host: Arc<dyn Host>) {
        self.watch.set_host(SharedHost::new(host));
        self.share_watch();
    }

    /// Reads a rule file from the host, for [`run`](Self::run), [`check`](Self::check) or [`format`](Self::format).
    ///
    /// # Errors
    /// It can't be read within the limits, or is not text.
    pub fn read_script(&mut self, path: impl AsRef<Path>) -> Result<Script> {
        self.limited(|kb| Script::read(path.as_ref(), &kb.watch))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn watch(&self) -> &crate::watch::Watch {
        &self.watch
    }

    /// Gives the watch to all that keeps a copy of it, and has its ledger count afresh.
    pub(super) fn share_watch(&mut self) {
        self.terms.set_watch(&self.watch);
        self.states.report_bytes(&self.watch);
        self.evaluator.report_bytes(&self.watch);
        for context in self.contexts.others.values_mut() {
            context.evaluator.report_bytes(&self.watch);
        }
    }

    /// Runs one call of the library, or a part of one that has begun. The time limit is for the whole call.
    pub(super) fn limited<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(_call) = self.watch.begin() else { return work(self) };
        if let Some(bytes) = self.limits().stack_bytes() {
            self.watch
                .check_mapping(bytes)
                .map_err(|error| error.prefixed("there is no room for a stack for such deep terms"))?;
        }
        let result = self.limits().with_stack(|| work(self));
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            self.watch.handle.resume();
        }
        result
    }
}
