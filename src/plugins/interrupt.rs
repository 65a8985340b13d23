//! [`Call::should_stop`] and [`Call::check_memory`], for work that is shared among threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use belfrog::{Call, Error, Stop};

/// The work was given up, because its call should stop.
#[derive(Clone, Copy, Debug)]
pub struct Interrupted;

/// The engine knows the cause, and reports that.
impl From<Interrupted> for Stop {
    fn from(_: Interrupted) -> Self {
        Self::coded(belfrog::Code::CANCELLED, "it was interrupted")
    }
}

/// Asks at every 64th of many small steps whether the call should stop.
#[inline]
pub fn poll(call: &mut Call<'_>, step: usize) -> Result<(), Interrupted> {
    if is_due(step) && call.should_stop() { Err(Interrupted) } else { Ok(()) }
}

#[inline]
fn is_due(step: usize) -> bool {
    step % 64 == 63
}

/// A call, whatever its lifetime.
trait Asked: Send {
    fn should_stop(&mut self) -> bool;
    fn check_memory(&self, bytes: usize) -> Result<(), Error>;
}

impl Asked for Call<'_> {
    fn should_stop(&mut self) -> bool {
        Call::should_stop(self)
    }

    fn check_memory(&self, bytes: usize) -> Result<(), Error> {
        Call::check_memory(self, bytes)
    }
}

/// Lets any thread ask whether to go on. The default never interrupts.
#[derive(Default)]
pub struct Interrupt<'c> {
    call: Option<Mutex<&'c mut dyn Asked>>,
    has_stopped: AtomicBool,
}

impl<'c> Interrupt<'c> {
    pub fn of(call: &'c mut Call<'_>) -> Self {
        Self { call: Some(Mutex::new(call)), has_stopped: AtomicBool::new(false) }
    }

    pub fn check_memory(&self, bytes: usize) -> Result<(), Error> {
        self.call.as_ref().and_then(|call| call.lock().ok()).map_or(Ok(()), |call| call.check_memory(bytes))
    }

    /// Once this has failed, it always does. It costs about as much as reading the clock.
    pub fn check(&self) -> Result<(), Interrupted> {
        // While another thread asks, this one need not.
        if self.call.as_ref().and_then(|call| call.try_lock().ok()).is_some_and(|mut call| call.should_stop()) {
            self.has_stopped.store(true, Ordering::Relaxed);
        }
        self.so_far()
    }

    /// Like [`Self::check`], for one of many small steps, as in [`poll`].
    #[inline]
    pub fn check_at(&self, step: usize) -> Result<(), Interrupted> {
        if is_due(step) { self.check() } else { self.so_far() }
    }

    /// Whether an earlier check has failed.
    pub fn so_far(&self) -> Result<(), Interrupted> {
        if self.has_stopped.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
    }
}
