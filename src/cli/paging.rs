//! Fewer page faults. With the C library's defaults, those take a third of the time on a large file.
#![cfg_attr(target_os = "linux", expect(unsafe_code, reason = "the interface to the C library: madvise and mallopt"))]

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Limits;
use crate::host::SharedHost;
use crate::watch::Watch;

/// The process then holds some tens of megabytes more, so it needs this much room.
const LEAST_ROOM: usize = 1 << 30;

static IS_ON: AtomicBool = AtomicBool::new(false);

/// Trades memory for page faults from now on, unless memory is short.
pub(super) fn spare_faults(limits: Limits) {
    if Watch::new(limits, SharedHost::default()).check_room(LEAST_ROOM).is_ok() {
        IS_ON.store(true, Ordering::Relaxed);
        keep_freed_memory();
    }
}

/// Asks for huge pages under a new block, if it is large.
#[cfg(target_os = "linux")]
#[inline]
pub(super) fn note_block(block: *mut u8, size: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    const LEAST_BYTES: usize = HUGE_PAGE / 4;

    if size >= LEAST_BYTES && IS_ON.load(Ordering::Relaxed) {
        let start = block.map_addr(|address| address - address % HUGE_PAGE);
        let end = (block.addr() + size).next_multiple_of(HUGE_PAGE);
        // SAFETY: this advice changes no contents, and passes over what is not mapped.
        unsafe { libc::madvise(start.cast(), end - start.addr(), libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(super) fn note_block(_: *mut u8, _: usize) {}

/// Has glibc use freed memory again from the start, as far as it would once it had seen a large block freed.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_freed_memory() {
    for (setting, bytes) in
        [(libc::M_MMAP_THRESHOLD, 32 << 20), (libc::M_TRIM_THRESHOLD, 64 << 20), (libc::M_TOP_PAD, 4 << 20)]
    {
        // SAFETY: it takes two numbers, and locks what it changes.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn keep_freed_memory() {}
