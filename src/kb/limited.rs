//! Running work within the knowledge base's limits.

use super::KnowledgeBase;
use crate::diagnostic::{ErrorKind, Result};
use crate::limits::Limits;
use crate::watch::check_mapping;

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
        (self.watch.limits, self.terms.limits) = (limits, limits);
        Ok(())
    }

    #[cfg(feature = "cli")]
    pub(crate) fn watch(&self) -> &crate::watch::Watch {
        &self.watch
    }

    /// Runs one call of the library, or a part of one that has begun. The time limit is for the whole call.
    pub(super) fn limited<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(_call) = self.watch.begin() else { return work(self) };
        if let Some(bytes) = self.limits().stack_bytes() {
            check_mapping(bytes).map_err(|error| error.prefixed("there is no room for a stack for such deep terms"))?;
        }
        let result = self.limits().with_stack(|| work(self));
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            self.watch.handle.resume();
        }
        result
    }
}
