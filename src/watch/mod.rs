//! Stopping work, from outside or at a limit of time or memory, and seeing how far it has got.

mod memory;
mod sort;
mod streams;
mod ulimit;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

pub(crate) use memory::check_mapping;
#[cfg(feature = "cli")]
pub(crate) use memory::memory_past_limit;
#[cfg(feature = "cli")]
pub(crate) use streams::Timed;
#[cfg(all(feature = "cli", target_os = "linux"))]
pub(crate) use ulimit::Ulimit;

use crate::diagnostic::{Code, Error, Result};
use crate::limits::{Limits, raising};

/// Room for fewer bytes than this can wait for the next reading of the memory.
const SMALL_BYTES: usize = 4 << 20;
/// Work of fewer small steps than this never reads the memory.
pub(crate) const UNCHECKED_STEPS: usize = 4096;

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

#[derive(Debug)]
struct Signals {
    is_cancelled: AtomicBool,
    rows: AtomicUsize,
    /// The times below are in nanoseconds since this.
    origin: Instant,
    /// When the call in hand must end, or else 0.
    ends: AtomicU64,
    next_reading: AtomicU64,
    is_in_call: AtomicBool,
    /// A lack of memory stands until the work has unwound, so that all who ask hear the same.
    is_short: AtomicBool,
    shortage: Mutex<Option<Error>>,
}

impl Default for Signals {
    fn default() -> Self {
        let (is_cancelled, rows, ends, is_in_call, is_short, shortage) = Default::default();
        let (origin, next_reading) = (Instant::now(), AtomicU64::new(memory::READING_LIFE.as_nanos() as u64));
        Self { is_cancelled, rows, origin, ends, next_reading, is_in_call, is_short, shortage }
    }
}

impl Signals {
    fn clock(&self, time: Instant) -> u64 {
        u64::try_from(time.duration_since(self.origin).as_nanos()).unwrap_or(u64::MAX)
    }

    fn shortage(&self) -> MutexGuard<'_, Option<Error>> {
        self.shortage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn clear_shortage(&self) {
        if self.is_short.swap(false, Ordering::Relaxed) {
            *self.shortage() = None;
            memory::forget_reading();
        }
    }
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

/// Fails if the process can't take this many more bytes. It is for a large allocation in work that has no [`Watch`].
pub(crate) fn check_memory(bytes: usize, limit: Option<u64>) -> Result<()> {
    if bytes < SMALL_BYTES { Ok(()) } else { memory::check(bytes, limit, Instant::now()) }
}

/// Like [`check_memory`], for step number `step` of work that takes a little at each. It looks only now and then.
#[inline]
pub(crate) fn check_memory_at(step: usize, bytes: usize, limit: Option<u64>) -> Result<()> {
    if step > 0 && step.is_multiple_of(UNCHECKED_STEPS) { memory::check(bytes, limit, Instant::now()) } else { Ok(()) }
}

/// What all long work checks as it goes.
#[derive(Clone, Default)]
pub(crate) struct Watch {
    pub handle: Handle,
    pub deadline: Option<Instant>,
    pub limits: Limits,
}

/// While this lives, one call of the library is going on.
pub(crate) struct InCall(Handle);

impl Drop for InCall {
    fn drop(&mut self) {
        let Handle(signals) = &self.0;
        signals.ends.store(0, Ordering::Relaxed);
        signals.is_in_call.store(false, Ordering::Relaxed);
        signals.clear_shortage();
    }
}

impl Watch {
    /// Starts the clock for a call of the library, unless one is going on.
    pub fn begin(&self) -> Option<InCall> {
        let signals = &self.handle.0;
        if signals.is_in_call.swap(true, Ordering::Relaxed) {
            return None;
        }
        let ends = self.limits.time.and_then(|time| Instant::now().checked_add(time));
        signals.ends.store(ends.map_or(0, |ends| signals.clock(ends).max(1)), Ordering::Relaxed);
        Some(InCall(self.handle.clone()))
    }

    pub fn add_progress(&self, rows: usize) {
        self.handle.0.rows.fetch_add(rows, Ordering::Relaxed);
    }

    /// Whether the work in hand has run out of memory.
    pub fn is_short(&self) -> bool {
        self.handle.0.is_short.load(Ordering::Relaxed)
    }

    /// Says that the work which lacked memory has been dropped.
    pub fn note_freed(&self) {
        self.handle.0.clear_shortage();
    }

    /// Fails if the work must stop.
    pub fn check(&self) -> Result<()> {
        self.check_room(0)
    }

    /// Like [`Self::check`], before work that takes this many more bytes with no check between.
    pub fn check_room(&self, bytes: usize) -> Result<()> {
        self.check_signals()?;
        let (signals, now) = (&self.handle.0, Instant::now());
        if bytes < SMALL_BYTES && signals.clock(now) < signals.next_reading.load(Ordering::Relaxed) {
            return Ok(());
        }
        signals.next_reading.store(signals.clock(now + memory::READING_LIFE), Ordering::Relaxed);
        memory::check(bytes, self.limits.memory, now).inspect_err(|error| {
            *signals.shortage() = Some(error.clone());
            signals.is_short.store(true, Ordering::Relaxed);
        })
    }

    /// Like [`Self::check`], but it does not look at the memory anew, and so is cheap enough for every row.
    #[inline]
    pub fn check_signals(&self) -> Result<()> {
        self.check_cancelled()?;
        let signals = &self.handle.0;
        if signals.is_short.load(Ordering::Relaxed) {
            return signals.shortage().clone().map_or(Ok(()), Err);
        }
        self.check_time()
    }

    #[inline]
    fn check_cancelled(&self) -> Result<()> {
        if self.handle.0.is_cancelled.load(Ordering::Relaxed) { Err(Error::cancelled()) } else { Ok(()) }
    }

    #[inline]
    fn check_time(&self) -> Result<()> {
        let (signals, ends) = (&self.handle.0, self.handle.0.ends.load(Ordering::Relaxed));
        if ends == 0 && self.deadline.is_none() {
            return Ok(());
        }
        let now = Instant::now();
        let is_late = self.deadline.is_some_and(|deadline| now >= deadline) || ends > 0 && signals.clock(now) >= ends;
        if is_late { Err(self.out_of_time()) } else { Ok(()) }
    }

    #[cold]
    pub fn out_of_time(&self) -> Error {
        match self.limits.time.map(humantime::format_duration) {
            Some(time) => Error::new(Code::TIME_LIMIT, format!("the time has run out; the limit is {time}"))
                .with_hint(raising("time")),
            None => Error::new(Code::TIME_LIMIT, "the time for this work has run out"),
        }
    }
}
