//! The resource guard: what long work checks as it goes, to stop when it is cancelled or out of time or memory.

mod handle;
mod ledger;
mod memory;
mod sort;
mod streams;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

pub use handle::Handle;
use ledger::Ledger;
pub(crate) use ledger::TableEntry;
use memory::Usage;
#[cfg(feature = "cli")]
pub(crate) use streams::Timed;

use crate::diagnostic::{Code, Error, Result};
use crate::host::{MemoryUse, SharedHost};
use crate::limits::{Limits, MemoryScope, raising};

/// How long a reading of the memory gauge stands. Work can't fill much memory in this time.
const READING_LIFE: Duration = Duration::from_millis(5);
/// A reading also stands for no more than this many checks on one thread, since a host's clock may stand still.
const READING_CHECKS: u32 = 1024;
/// Room for fewer bytes than this can wait for the next reading of the memory.
const SMALL_BYTES: usize = 4 << 20;
/// Work of fewer small steps than this never reads the memory.
pub(crate) const UNCHECKED_STEPS: usize = 4096;

/// One knowledge base's limits and host. Its clones share their signals and their ledger.
#[derive(Clone)]
pub(crate) struct Watch {
    pub handle: Handle,
    pub deadline: Option<Instant>,
    pub limits: Limits,
    /// Whether text is only looked over, as in an editor. Then no rule and no procedure runs, nor any command that
    /// could reach outside, and only the first lines of a data file are read. Such work fails as [`Error::skimmed`].
    pub is_skimming: bool,
    host: SharedHost,
    /// The times in the signals count from this, on the host's clock.
    origin: Instant,
    ledger: Arc<Ledger>,
}

impl Default for Watch {
    fn default() -> Self {
        Self::new(Limits::DEFAULT, SharedHost::default())
    }
}

/// While this lives, one call of the library is going on.
pub(crate) struct InCall(Handle);

impl Drop for InCall {
    fn drop(&mut self) {
        let Handle(signals) = &self.0;
        signals.ends.store(0, Ordering::Relaxed);
        signals.is_in_call.store(false, Ordering::Relaxed);
        signals.clear_shortage();
        *signals.activity() = None;
    }
}

impl Watch {
    pub fn new(limits: Limits, host: SharedHost) -> Self {
        let (handle, origin) = (Handle::default(), host.now());
        Self { handle, deadline: None, limits, is_skimming: false, origin, host, ledger: Arc::default() }
    }

    /// A watch for other work, with the same host, a handle of its own and no deadline.
    pub fn fork(&self, limits: Limits) -> Self {
        Self::new(limits, self.host.clone())
    }

    pub fn host(&self) -> &SharedHost {
        &self.host
    }

    pub fn set_host(&mut self, host: SharedHost) {
        self.origin = host.now();
        self.host = host;
        self.handle.0.gauge_read_at.store(0, Ordering::Relaxed);
    }

    #[inline]
    pub fn now(&self) -> Instant {
        self.host.now()
    }

    pub fn since(&self, started: Instant) -> Duration {
        self.now().duration_since(started)
    }

    /// A time as the signals keep it.
    fn stamp(&self, time: Instant) -> u64 {
        u64::try_from(time.duration_since(self.origin).as_nanos()).unwrap_or(u64::MAX)
    }

    /// Starts the clock for a call of the library, unless one is going on.
    pub fn begin(&self) -> Option<InCall> {
        let signals = &self.handle.0;
        if signals.is_in_call.swap(true, Ordering::Relaxed) {
            return None;
        }
        let ends = self.limits.time.and_then(|time| self.now().checked_add(time));
        signals.ends.store(ends.map_or(0, |ends| self.stamp(ends).max(1)), Ordering::Relaxed);
        Some(InCall(self.handle.clone()))
    }

    pub fn add_progress(&self, rows: usize) {
        self.handle.0.rows.fetch_add(rows, Ordering::Relaxed);
    }

    pub fn set_activity(&self, activity: Option<String>) {
        *self.handle.0.activity() = activity;
    }

    /// The ledger, if the limit on memory counts this knowledge base alone. Otherwise nobody need keep it.
    #[inline]
    pub fn ledger(&self) -> Option<&Arc<Ledger>> {
        (self.limits.memory_scope == MemoryScope::KnowledgeBase).then_some(&self.ledger)
    }

    /// Whether the work in hand has run out of memory.
    pub fn is_short(&self) -> bool {
        self.handle.0.is_short.load(Ordering::Relaxed)
    }

    /// Says that the work which lacked memory has been dropped.
    pub fn note_freed(&self) {
        self.handle.0.clear_shortage();
    }

    /// Fails before work that only a run may do.
    pub fn check_running(&self) -> Result<()> {
        if self.is_skimming { Err(Error::skimmed()) } else { Ok(()) }
    }

    /// Fails if the work must stop.
    pub fn check(&self) -> Result<()> {
        self.check_room(0)
    }

    /// Like [`Self::check`], before work that takes this many more bytes with no check between.
    pub fn check_room(&self, bytes: usize) -> Result<()> {
        self.check_signals()?;
        let checked = if self.is_reading_due() || bytes >= SMALL_BYTES {
            self.check_gauge(bytes)
        } else {
            self.check_ledger(bytes)
        };
        checked.inspect_err(|error| self.handle.0.set_shortage(error))
    }

    /// Fails if there is no room for this many more bytes. Unlike [`Self::check_room`], it stops no other work.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        if bytes >= SMALL_BYTES { self.check_gauge(bytes) } else { self.check_ledger(bytes) }
    }

    /// Like [`Self::check_memory`], for step number `step` of work that takes a little at each. It looks only now and then.
    #[inline]
    pub fn check_memory_at(&self, step: usize, bytes: usize) -> Result<()> {
        if step > 0 && step.is_multiple_of(UNCHECKED_STEPS) { self.check_gauge(bytes) } else { Ok(()) }
    }

    /// Fails if the process can't map this many bytes, of which it may never touch most.
    pub fn check_mapping(&self, bytes: usize) -> Result<()> {
        self.judge_reading(|usage| usage.check_caps(bytes as u64))
    }

    /// How far the memory is past its limit, if it is.
    #[cfg(feature = "cli")]
    pub fn memory_excess(&self) -> Option<memory::Excess> {
        self.usage(self.host.memory(READING_LIFE)).excess(0, self.limits.memory)
    }

    /// Whether it is time to read the gauge. If so, the next reading is counted from now.
    fn is_reading_due(&self) -> bool {
        thread_local!(static CHECKS: Cell<u32> = const { Cell::new(0) });

        let checks = (CHECKS.get() + 1) % READING_CHECKS;
        CHECKS.set(checks);
        let now = self.stamp(self.now());
        let read_at = &self.handle.0.gauge_read_at;
        let age = Duration::from_nanos(now.saturating_sub(read_at.load(Ordering::Relaxed)));
        let is_due = checks == 0 || age >= READING_LIFE;
        if is_due {
            read_at.store(now, Ordering::Relaxed);
        }
        is_due
    }

    fn usage(&self, process: MemoryUse) -> Usage {
        Usage::new(process, self.ledger().map(|ledger| ledger.total()))
    }

    /// The ledger is cheap to read, so a limit on one knowledge base is held between readings of the gauge too.
    fn check_ledger(&self, bytes: usize) -> Result<()> {
        if self.ledger().is_none() {
            return Ok(());
        }
        self.usage(MemoryUse::default()).check(bytes as u64, self.limits.memory)
    }

    fn check_gauge(&self, bytes: usize) -> Result<()> {
        self.judge_reading(|usage| usage.check(bytes as u64, self.limits.memory))
    }

    /// Work is refused only on a fresh reading, since much may have been freed after the last.
    fn judge_reading(&self, judge: impl Fn(Usage) -> Result<()>) -> Result<()> {
        let judge_reading = |max_age| judge(self.usage(self.host.memory(max_age)));
        judge_reading(READING_LIFE).or_else(|_| judge_reading(Duration::ZERO))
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
        let ends = self.handle.0.ends.load(Ordering::Relaxed);
        if ends == 0 && self.deadline.is_none() {
            return Ok(());
        }
        let now = self.now();
        let is_late = self.deadline.is_some_and(|deadline| now >= deadline) || ends > 0 && self.stamp(now) >= ends;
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
