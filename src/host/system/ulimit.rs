//! The system's caps on a process's memory, past which an allocation fails.
//!
//! They are read only on Linux. macOS gives each process a virtual size of hundreds of gigabytes, which says nothing
//! about its room.

use crate::host::memory_use::Cap;

#[derive(Clone, Copy)]
pub(crate) enum Ulimit {
    /// `ulimit -v` counts all that is mapped, even what is only reserved.
    AddressSpace,
    /// `ulimit -d` counts only the private mappings that can be written.
    Data,
}

impl Ulimit {
    pub(super) const ALL: [Self; 2] = [Self::AddressSpace, Self::Data];

    #[cfg(target_os = "linux")]
    pub fn allowed(self) -> Option<u64> {
        let resource = match self {
            Self::AddressSpace => rlimit::Resource::AS,
            Self::Data => rlimit::Resource::DATA,
        };
        resource.get_soft().ok().filter(|&bytes| bytes != rlimit::INFINITY)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn allowed(self) -> Option<u64> {
        None
    }

    /// sysinfo has no figure for data, so both come from the counts that the kernel itself compares.
    pub(super) fn read(self) -> Option<Cap> {
        let allowed = self.allowed()?;
        let (field, counts, flag) = match self {
            Self::AddressSpace => ("VmSize:", "address space", "-v"),
            Self::Data => ("VmData:", "data", "-d"),
        };
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let value = status.lines().find_map(|line| line.strip_prefix(field))?;
        let kibibytes: u64 = value.split_whitespace().next()?.parse().ok()?;
        Some(Cap { counts, flag, allowed, used: kibibytes << 10 })
    }
}
