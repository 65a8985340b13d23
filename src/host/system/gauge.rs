//! Reading how much memory the process holds, and how much it can have.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::ulimit::Ulimit;
use crate::host::memory_use::MemoryUse;

/// How long a reading of the machine stands, which takes longer and changes less than one of the process.
const CAPACITY_LIFE: Duration = Duration::from_secs(1);

/// There is one, as memory belongs to the process, or none on a system that tells nothing.
static GAUGE: LazyLock<Option<Mutex<Gauge>>> = LazyLock::new(|| {
    let system = System::new().ok()?;
    Some(Mutex::new(Gauge { system, reading: MemoryUse::default(), read_at: None, capacity_read_at: None }))
});

struct Gauge {
    system: System,
    reading: MemoryUse,
    read_at: Option<Instant>,
    capacity_read_at: Option<Instant>,
}

/// The latest reading if it is younger than `max_age`, or else a new one.
pub(super) fn read(max_age: Duration) -> MemoryUse {
    let Some(gauge) = GAUGE.as_ref() else { return MemoryUse::default() };
    let mut gauge = gauge.lock().unwrap_or_else(PoisonError::into_inner);
    let now = Instant::now();
    let is_due = |read_at: Option<Instant>, life| read_at.is_none_or(|then| now.duration_since(then) >= life);
    if is_due(gauge.read_at, max_age)
        && let Ok(process) = sysinfo::get_current_pid()
    {
        gauge.read_process(process);
        gauge.read_at = Some(now);
        if is_due(gauge.capacity_read_at, CAPACITY_LIFE) {
            gauge.read_capacity(process);
            gauge.capacity_read_at = Some(now);
        }
    }
    gauge.reading
}

impl Gauge {
    fn read_process(&mut self, process: Pid) {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, wanted);
        self.reading.resident = self.system.process(process).map_or(0, Process::memory);
        self.reading.caps = Ulimit::ALL.map(Ulimit::read);
    }

    /// The process can take what is free in the machine or in its control group, whichever is less.
    fn read_capacity(&mut self, process: Pid) {
        self.system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let in_machine = (self.system.total_memory() > 0).then(|| self.system.available_memory());
        // A group's own figure for free memory leaves out the cached files that it can drop.
        let group = self.system.process(process).and_then(Process::cgroup_limits);
        let in_group = group.map(|group| group.total_memory.saturating_sub(group.rss));
        let free = in_machine.into_iter().chain(in_group).min();
        self.reading.capacity = free.map(|free| free + self.reading.resident);
    }
}
