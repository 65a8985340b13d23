//! How much memory the process holds, and how much it can have.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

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
    mapped: u64,
    /// What the process holds, and what is free in the machine and in its control group.
    capacity: Option<u64>,
    address_space: Option<u64>,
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
            let [resident, mapped] =
                [Process::memory, Process::virtual_memory].map(|bytes| self.system.process(id).map_or(0, bytes));
            self.reading = Reading { resident, mapped, ..self.reading };
            if is_due(&mut self.capacity_read_at, CAPACITY_LIFE) {
                self.system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
                let in_machine = (self.system.total_memory() > 0).then(|| self.system.available_memory());
                // A group's own figure for free memory leaves out the cached files that it can drop.
                let group = self.system.process(id).and_then(Process::cgroup_limits);
                let in_group = group.map(|group| group.total_memory.saturating_sub(group.rss));
                self.reading.capacity = in_machine.into_iter().chain(in_group).min().map(|free| free + resident);
                self.reading.address_space = address_space();
            }
        }
        self.reading
    }
}

/// What `ulimit -v` and `ulimit -d` allow.
#[cfg(unix)]
fn address_space() -> Option<u64> {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|resource| resource.get_soft().ok());
    limits.into_iter().flatten().filter(|&bytes| bytes != rlimit::INFINITY).min()
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

impl Reading {
    fn check(self, more: u64, limit: Option<u64>) -> Result<()> {
        let refusal = |what: String| Error::limit(format!("the work needs more memory than {what}"));
        // A failed allocation aborts, so there must be room too for the lists that double unannounced.
        if let Some(space) = self.address_space
            && self.mapped.saturating_add(more).saturating_add(self.resident / 2) > space
        {
            return Err(refusal(format!("fits in the {} of address space that the process may use", ByteSize(space)))
                .with_hint("if the work is finite, raise `ulimit -v`"));
        }
        let (most, origin) = match (limit, self.capacity) {
            (Some(limit), _) => (limit, ""),
            (None, Some(capacity)) => (capacity / 4 * 3, ", three quarters of what is available"),
            (None, None) => return Ok(()),
        };
        if self.resident.saturating_add(more) > most {
            return Err(refusal(format!("the limit of {}{origin}", ByteSize(most))).with_hint(raising("memory")));
        }
        Ok(())
    }
}

/// Fails if the process can't take this many `more` bytes.
pub(super) fn check(more: usize, limit: Option<u64>, now: Instant) -> Result<()> {
    let reading = gauge().map_or_else(Reading::default, |mut gauge| gauge.read(now));
    reading.check(more as u64, limit)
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
        let reading = Reading { resident: 700, mapped: 900, capacity: Some(1000), address_space: None };
        let fits = |reading: Reading, more, limit| reading.check(more, limit).is_ok();
        assert!(fits(reading, 50, None) && !fits(reading, 51, None));
        assert!(fits(reading, 1300, Some(2000)) && !fits(reading, 0, Some(699)));
        let confined = Reading { address_space: Some(1300), ..reading };
        assert!(fits(confined, 50, Some(2000)) && !fits(confined, 51, Some(2000)));
    }
}
