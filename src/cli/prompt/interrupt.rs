//! Ctrl-C at the prompt: it stops the work in hand, and not the program.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Handle;

/// The status of a program that a shell saw interrupted.
const INTERRUPTED: i32 = 130;

static IS_READING: AtomicBool = AtomicBool::new(false);

/// A terminal's editor sees Ctrl-C as a key. Where there is none, it ends a prompt that is waiting for input.
pub(super) fn cancel_on_interrupt(handle: Handle, is_terminal: bool) {
    // A program that has set a handler of its own keeps it.
    _ = ctrlc::set_handler(move || {
        if !is_terminal && IS_READING.load(Ordering::Relaxed) {
            std::process::exit(INTERRUPTED);
        }
        handle.cancel();
    });
}

/// Waits for input, and forgets any interrupt that came too late to stop anything.
pub(super) fn while_reading<T>(handle: &Handle, read: impl FnOnce() -> T) -> T {
    IS_READING.store(true, Ordering::Relaxed);
    let input = read();
    IS_READING.store(false, Ordering::Relaxed);
    handle.resume();
    input
}
