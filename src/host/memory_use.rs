//! One reading of the memory gauge.

/// How much memory the process holds, and how much it can have. The default says that nothing is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryUse {
    /// The bytes that the process holds.
    pub resident: u64,
    /// The bytes that it holds, and those that are free for it to take, if that is known.
    pub capacity: Option<u64>,
    pub(crate) caps: [Option<Cap>; 2],
}

impl MemoryUse {
    /// A reading with these figures, in bytes.
    pub fn new(resident: u64, capacity: Option<u64>) -> Self {
        Self { resident, capacity, caps: [None; 2] }
    }
}

/// A `ulimit` that is in force, past which an allocation fails.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cap {
    /// What it counts, and its flag, for messages.
    pub counts: &'static str,
    pub flag: &'static str,
    pub allowed: u64,
    pub used: u64,
}
