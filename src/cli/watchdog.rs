//! Ends a command that is well past its limit of memory or time.
//!
//! Work checks those limits itself, and can then name its statement. This holds them where work is long between checks.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::allocator::halt;
use super::paging;
use crate::host::SharedHost;
use crate::host::system::hold_copying;
use crate::watch::Watch;
use crate::{Limits, Result};

const INTERVAL: Duration = Duration::from_millis(20);
/// The work's own checks get a quarter more than each limit, and this much besides.
const SPARE_BYTES: u64 = 16 << 20;
const SPARE_TIME: Duration = Duration::from_secs(3);

/// It watches until it is dropped.
pub(super) struct Watchdog {
    _alive: Sender<()>,
}

impl Watchdog {
    /// The time counts from now.
    pub fn start(limits: Limits) -> Self {
        let (alive, dropped) = mpsc::channel();
        let started = Instant::now();
        let watch = move || {
            // It reads the memory gauge, which a short run should not wait for.
            paging::spare_faults(limits);
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Err(error) = check(limits, started.elapsed()) {
                    let _whole = hold_copying();
                    halt(&error.diagnostic().message, error.diagnostic().hint.as_deref());
                }
            }
        };
        // Without its thread, there are still the work's own checks.
        _ = std::thread::Builder::new().stack_size(256 << 10).spawn(watch);
        Self { _alive: alive }
    }
}

fn check(limits: Limits, elapsed: Duration) -> Result<()> {
    let watch = Watch::new(limits, SharedHost::default());
    if limits.time.is_some_and(|time| elapsed.saturating_sub(time) > time / 4 + SPARE_TIME) {
        return Err(watch.out_of_time());
    }
    match watch.memory_excess() {
        Some(excess) if excess.bytes > excess.limit / 4 + SPARE_BYTES => Err(excess.error),
        _ => Ok(()),
    }
}
