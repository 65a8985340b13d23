//! The handle that cancels work and shows its progress, and the signals that it shares with that work.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Error;

/// A hold on one knowledge base's work, for another thread or a signal handler.
///
/// ```
/// let mut kb = belfrog::KnowledgeBase::new();
/// kb.tell("Count(0).  all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).")?;
/// let handle = kb.handle();
/// std::thread::spawn(move || handle.cancel());
/// assert_eq!(kb.ask("Count(?n)").unwrap_err().kind(), belfrog::ErrorKind::Cancelled);
/// assert_eq!(kb.count("Count(3)")?, 1);
/// # Ok::<(), belfrog::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Handle(pub(super) Arc<Signals>);

/// What all threads of one knowledge base's work share. Times are in nanoseconds since their watch's origin.
#[derive(Debug, Default)]
pub(super) struct Signals {
    pub is_cancelled: AtomicBool,
    pub rows: AtomicUsize,
    pub is_in_call: AtomicBool,
    /// When the call in hand must end, or else 0.
    pub ends: AtomicU64,
    /// When the memory gauge was last read.
    pub gauge_read_at: AtomicU64,
    /// A lack of memory stands until the work has unwound, so that all who ask hear the same.
    pub is_short: AtomicBool,
    shortage: Mutex<Option<Error>>,
    activity: Mutex<Option<String>>,
}

impl Signals {
    pub fn activity(&self) -> MutexGuard<'_, Option<String>> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn shortage(&self) -> MutexGuard<'_, Option<Error>> {
        self.shortage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_shortage(&self, error: &Error) {
        *self.shortage() = Some(error.clone());
        self.is_short.store(true, Ordering::Relaxed);
    }

    pub fn clear_shortage(&self) {
        if self.is_short.swap(false, Ordering::Relaxed) {
            *self.shortage() = None;
        }
    }
}

impl Handle {
    /// Makes the work in hand, or else the next work, fail with [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    /// Takes back a cancellation that has not yet stopped any work, and returns whether there was one.
    pub fn resume(&self) -> bool {
        self.0.is_cancelled.swap(false, Ordering::Relaxed)
    }

    /// How many rows the rules have made so far, repeats included. It grows while they work.
    pub fn progress(&self) -> usize {
        self.0.rows.load(Ordering::Relaxed)
    }

    /// How far a long call of a procedure has come, if it [says so](crate::Call::show_progress).
    pub fn activity(&self) -> Option<String> {
        self.0.activity().clone()
    }
}
