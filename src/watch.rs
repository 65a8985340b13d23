//! Stopping work from outside, and seeing how far it has got.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use crate::diagnostic::{Error, Result};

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
pub struct Handle(Arc<Signals>);

#[derive(Debug, Default)]
struct Signals {
    is_cancelled: AtomicBool,
    rows: AtomicUsize,
}

impl Handle {
    /// Makes the work in hand, or else the next work, fail with [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Takes back a cancellation that has not yet stopped any work, and returns whether there was one.
    pub fn resume(&self) -> bool {
        self.0.is_cancelled.swap(false, Ordering::Relaxed)
    }

    /// How many rows the rules have made so far, repeats included. It grows while they work.
    pub fn progress(&self) -> usize {
        self.0.rows.load(Ordering::Relaxed)
    }
}

/// What the evaluator checks as it works.
#[derive(Clone, Default)]
pub(crate) struct Watch {
    pub handle: Handle,
    pub deadline: Option<Instant>,
}

impl Watch {
    pub fn add_progress(&self, rows: usize) {
        self.handle.0.rows.fetch_add(rows, Ordering::Relaxed);
    }

    /// Fails if the work must stop.
    pub fn check(&self) -> Result<()> {
        if self.handle.0.is_cancelled.load(Ordering::Relaxed) {
            return Err(Error::cancelled());
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::limit("the time for this work has run out"));
        }
        Ok(())
    }
}
