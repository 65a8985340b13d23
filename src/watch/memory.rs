//! How much memory the process holds, and how much it can have.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::ulimit::{Cap, Ulimit};
use crate::diagnostic::{Error, Result};
use crate::limits::raising;

/// How long a reading of the process stands. Work can't fill much memory in this time.
pub(super) const READING_LIFE: Duration = Duration::from_millis(5);
/// How long a reading of the machine stands, which takes longer and changes less.
const CAPACITY_LIFE: Duration = Duration::from_secs(1);

/// There is one, as memory belongs to the process, or none on a system that tells nothing.
static GAUGE: LazyLock<Option<Mutex<Gauge>>> = LazyLock::new(|| {
    Some(Mutex::new(Gauge {
        system: System::new().ok()?,
        reading: Reading::default(),
        read_at: None,
        capacity_read_at: None,
    }))
});

fn gauge() -> Option<MutexGuard<'static, Gauge>> {
    GAUGE.as_ref().map(|gauge| gauge.lock().unwrap_or_else(PoisonError::into_inner))
}

struct Gauge {
    system: System,
    reading: Reading,
    read_at: Option<Instant>,
    capacity_read_at: Option<Instant>,
}

/// In bytes. What the system does not tell is 0 or `None`.
#[derive(Clone, Copy, Default)]
struct Reading {
    resident: u64,
    /// What the process holds, and what is free in the machine and in its control group.
    capacity: Option<u64>,
    caps: [Option<Cap>; 2],
}

impl Gauge {
    fn read(&mut self, now: Instant) -> Reading {
        let is_due = |read_at: &mut Option<Instant>, life| {
            read_at.take_if(|then| now.duration_since(*then) >= life);
            *read_at.get_or_insert(now) == now
        };
        if let (true, Ok(id)) = (is_due(&mut self.read_at, READING_LIFE), sysinfo::get_current_pid()) {
            let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
            self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
            let resident = self.system.process(id).map_or(0, Process::memory);
            self.reading = Reading { resident, caps: Ulimit::ALL.map(Ulimit::read), ..self.reading };
            if is_due(&mut self.capacity_read_at, CAPACITY_LIFE) {
                self.system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
                let in_machine = (self.system.total_memory() > 0).then(|| self.system.available_memory());
                // A group's own figure for free memory leaves out the cached files that it can drop.
                let group = self.system.process(id).and_then(Process::cgroup_limits);
                let in_group = group.map(|group| group.total_memory.saturating_sub(group.rss));
                self.reading.capacity = in_machine.into_iter().chain(in_group).min().map(|free| free + resident);
            }
        }
        self.reading
    }
}

impl Reading {
    fn check(self, more: u64, limit: Option<u64>) -> Result<()> {
        self.check_caps(more)?;
        self.excess(more, limit).map_or(Ok(()), |excess| Err(excess.error))
    }

    fn check_caps(self, more: u64) -> Result<()> {
        // A failed allocation can't be recovered from, so there must be room too for the lists that double unannounced.
        let wanted = more.saturating_add(self.resident / 2);
        match self.caps.into_iter().flatten().find(|cap| cap.used.saturating_add(wanted) > cap.allowed) {
            Some(cap) => Err(cap.refusal()),
            None => Ok(()),
        }
    }

    fn excess(self, more: u64, limit: Option<u64>) -> Option<Excess> {
        let (limit, origin) = match limit {
            Some(limit) => (limit, ""),
            None => (self.capacity? / 4 * 3, ", three quarters of what is available"),
        };
        let bytes = self.resident.saturating_add(more).checked_sub(limit).filter(|&bytes| bytes > 0)?;
        let message = format!("the work needs more memory than the limit of {}{origin}", ByteSize(limit));
        Some(Excess { bytes, limit, error: Error::shortage(message).with_hint(raising("memory")) })
    }
}

/// How far the process is past its limit.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct Excess {
    pub bytes: u64,
    pub limit: u64,
    pub error: Error,
}

fn reading(now: Instant) -> Reading {
    gauge().map_or_else(Reading::default, |mut gauge| gauge.read(now))
}

/// Fails if the process can't take this many `more` bytes.
pub(super) fn check(more: usize, limit: Option<u64>, now: Instant) -> Result<()> {
    // The work that is refused frees its memory, and the next must not be judged by this reading.
    reading(now).check(more as u64, limit).inspect_err(|_| forget_reading())
}

/// Fails if the process can't map this many bytes, of which it may never touch most.
pub(crate) fn check_mapping(bytes: usize) -> Result<()> {
    reading(Instant::now()).check_caps(bytes as u64)
}

#[cfg(feature = "cli")]
pub(crate) fn memory_past_limit(limit: Option<u64>) -> Option<Excess> {
    reading(Instant::now()).excess(0, limit)
}

/// Makes the next check read afresh, because much has been freed.
pub(super) fn forget_reading() {
    gauge().iter_mut().for_each(|gauge| gauge.read_at = None);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_follows_the_machine_and_a_limit_overrides_it() {
        let reading = Reading { resident: 700, capacity: Some(1000), caps: [None; 2] };
        let fits = |reading: Reading, more, limit| reading.check(more, limit).is_ok();
        assert!(fits(reading, 50, None) && !fits(reading, 51, None));
        assert!(fits(reading, 1300, Some(2000)) && !fits(reading, 0, Some(699)));
        let cap = Cap { kind: Ulimit::Data, allowed: 1300, used: 900 };
        let confined = Reading { caps: [None, Some(cap)], ..reading };
        assert!(fits(confined, 50, Some(2000)) && !fits(confined, 51, Some(2000)));
    }
}
