//! Ending with status 3, and not with an abort, when the system refuses memory.
//!
//! The library checks for room before its large allocations. This is for whatever those checks don't foresee.
#![expect(unsafe_code, reason = "the interface to the C library: malloc, mallopt and _exit")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, IsTerminal, Write};

use super::{Status, paging};

/// The system's allocator, except that the process ends with a message and status 3 where it would abort. On Linux,
/// large blocks also get huge pages.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: belfrog::cli::Allocator = belfrog::cli::Allocator;
/// # fn main() {}
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Allocator;

// SAFETY: each call goes to `System` as it came, and its result comes back unchanged. Nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    paging::note_block(block, size);
    block
}

#[cold]
fn out_of_memory() -> ! {
    halt(
        "the work needs more memory than the system lets the process have",
        Some("if the work is finite, raise `ulimit -v` or `ulimit -d`"),
    )
}

/// Ends the process at a limit, from any thread and without allocating.
pub(super) fn halt(message: &str, hint: Option<&str>) -> ! {
    // The lock is never given back, so that threads which fail together say it once.
    let mut errors = io::stderr().lock();
    let over_progress_line = if errors.is_terminal() { "\r" } else { "" };
    _ = writeln!(errors, "{over_progress_line}error: belfrog has stopped, as {message}");
    if let Some(hint) = hint {
        _ = writeln!(errors, "  = hint: {hint}");
    }
    // SAFETY: it has no preconditions. `process::exit` would run the destructors of thread-locals, which may allocate.
    unsafe { libc::_exit(Status::AtLimit as i32) }
}

/// Runs `work` so that it gets the most from any `ulimit -v` or `ulimit -d`, and no stack fails unannounced.
#[cfg(target_os = "linux")]
pub(super) fn within_ulimits<T>(work: impl FnOnce() -> T) -> T {
    use crate::host::system::Ulimit;

    const STACK_BYTES: usize = 8 << 20;

    let address_space = Ulimit::AddressSpace.allowed();
    if address_space.is_some() || Ulimit::Data.allowed().is_some() {
        halt_on_refused_stacks();
    }
    let Some(bytes) = address_space else { return work() };
    #[cfg(target_env = "gnu")]
    limit_arenas(bytes);
    // The main thread's own stack is mapped as it grows, and a failure of that is a segmentation fault.
    stacker::grow(STACK_BYTES, work)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn within_ulimits<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Stacks don't come from the allocator. Where one can't be mapped, std and stacker panic with the system's error.
#[cfg(target_os = "linux")]
fn halt_on_refused_stacks() {
    let refusal = io::Error::from_raw_os_error(libc::ENOMEM).to_string();
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str().is_some_and(|message| message.contains(&refusal)) {
            out_of_memory();
        }
        usual(panic);
    }));
}

/// glibc reserves 64 MiB for each thread's arena. This keeps those to about an eighth of the address space.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn limit_arenas(address_space: u64) {
    const ARENA_BYTES: u64 = 64 << 20;

    let arenas = i32::try_from(1 + address_space / 8 / ARENA_BYTES).unwrap_or(i32::MAX);
    // SAFETY: it takes two numbers, and locks what it changes.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas) };
}
