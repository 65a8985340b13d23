//! The formats' libraries check most of what they read, and panic at some of the rest. That is a damaged file, which
//! gets an error and no message from Rust.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });

/// What `read` gives, unless it panics. All other panics still reach the program's own hook.
pub(super) fn catch<T>(read: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();

    if !std::thread::panicking() {
        HOOK.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !IS_READING.get() {
                    usual(panic);
                }
            }));
        });
    }
    let outer = IS_READING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_READING.set(outer);
    result.ok()
}
