//! Comparing the memory that is held with its limit.

use bytesize::ByteSize;

use crate::diagnostic::{Error, Result};
use crate::host::MemoryUse;
use crate::limits::raising;

/// What is counted against the limit on memory.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    process: MemoryUse,
    /// The bytes of the whole process, or of one knowledge base.
    held: u64,
}

/// How far the memory is past its limit.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct Excess {
    pub bytes: u64,
    pub limit: u64,
    pub error: Error,
}

impl Usage {
    /// With `own` bytes, those are counted in place of the process's.
    pub fn new(process: MemoryUse, own: Option<usize>) -> Self {
        Self { process, held: own.map_or(process.resident, |bytes| bytes as u64) }
    }

    /// Fails if there is no room for this many `more` bytes.
    pub fn check(self, more: u64, limit: Option<u64>) -> Result<()> {
        self.check_caps(more)?;
        match self.excess(more, limit) {
            Some(excess) => Err(excess.error),
            None => Ok(()),
        }
    }

    /// Fails if the system might refuse this many `more` bytes.
    pub fn check_caps(self, more: u64) -> Result<()> {
        // A failed allocation can't be recovered from, so there must be room too for the lists that double unannounced.
        let wanted = more.saturating_add(self.held / 2);
        let mut caps = self.process.caps.into_iter().flatten();
        let Some(cap) = caps.find(|cap| cap.used.saturating_add(wanted) > cap.allowed) else { return Ok(()) };
        let message = format!(
            "the work needs more memory than fits in the {} of {} that the process may use",
            ByteSize(cap.allowed),
            cap.counts
        );
        Err(Error::shortage(message).with_hint(format!("if the work is finite, raise `ulimit {}`", cap.flag)))
    }

    pub fn excess(self, more: u64, limit: Option<u64>) -> Option<Excess> {
        let (limit, origin) = match limit {
            Some(limit) => (limit, ""),
            None => (self.available()? / 4 * 3, ", three quarters of what is available"),
        };
        let bytes = self.held.saturating_add(more).checked_sub(limit).filter(|&bytes| bytes > 0)?;
        let message = format!("the work needs more memory than the limit of {}{origin}", ByteSize(limit));
        Some(Excess { bytes, limit, error: Error::shortage(message).with_hint(raising("memory")) })
    }

    /// The machine's capacity, less what the rest of the process holds.
    fn available(self) -> Option<u64> {
        let others = self.process.resident.saturating_sub(self.held);
        Some(self.process.capacity?.saturating_sub(others))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Cap;

    fn fits(process: MemoryUse, own: Option<usize>, more: u64, limit: Option<u64>) -> bool {
        Usage::new(process, own).check(more, limit).is_ok()
    }

    #[test]
    fn the_default_follows_the_machine_and_a_limit_overrides_it() {
        let process = MemoryUse::new(700, Some(1000));
        assert!(fits(process, None, 50, None) && !fits(process, None, 51, None));
        assert!(fits(process, None, 1300, Some(2000)) && !fits(process, None, 0, Some(699)));
        let cap = Cap { counts: "data", flag: "-d", allowed: 1300, used: 900 };
        let confined = MemoryUse { caps: [None, Some(cap)], ..process };
        assert!(fits(confined, None, 50, Some(2000)) && !fits(confined, None, 51, Some(2000)));
    }

    #[test]
    fn one_knowledge_base_gets_three_quarters_of_what_the_rest_of_the_process_leaves() {
        let process = MemoryUse::new(900, Some(1000));
        assert!(fits(process, Some(20), 70, None) && !fits(process, Some(20), 71, None));
        assert!(fits(process, Some(20), 10, Some(30)) && !fits(process, Some(20), 11, Some(30)));
    }
}
