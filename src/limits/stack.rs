//! Enough stack for recursions over the deepest terms that the limits allow.

use super::{Limits, MAX_TERM_DEPTH};

const SPARE_STACK_BYTES: usize = 8 << 20;

impl Limits {
    /// Runs `work` with enough stack to copy and drop the deepest [`Value`](crate::Value), which is a recursion
    /// that can't grow the stack as it goes.
    pub(crate) fn with_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        match self.stack_bytes() {
            Some(bytes) => stacker::maybe_grow(bytes - SPARE_STACK_BYTES, bytes, work),
            None => work(),
        }
    }

    /// The size of that stack, unless any thread's will do.
    pub(crate) fn stack_bytes(&self) -> Option<usize> {
        const LEVEL_BYTES: usize = 512;
        (self.term_depth > MAX_TERM_DEPTH).then(|| self.term_depth * LEVEL_BYTES + SPARE_STACK_BYTES)
    }
}

/// Runs `work` with enough stack for one more level of a recursion over terms.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}
