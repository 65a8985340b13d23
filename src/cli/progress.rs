//! The line on standard error that shows that long work is going on. It appears only on a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use super::colour::adapted;
use super::counts::counted;
use crate::{Handle, KnowledgeBase};

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);
const ERASE: &str = "\r\x1b[2K";

/// There is one, as there is one standard error.
static LINE: Mutex<ProgressLine> = Mutex::new(ProgressLine { work: None, is_shown: false });

pub(super) struct ProgressLine {
    work: Option<Work>,
    is_shown: bool,
}

struct Work {
    started: Instant,
    /// When anything else was last written, unless that is still going on.
    quiet_since: Option<Instant>,
    handle: Handle,
    rows_before: usize,
}

/// While this lives, work is going on.
pub(super) struct Working;

/// Starts the clock for the work of `kb`.
pub(super) fn start(kb: &KnowledgeBase) -> Working {
    static TICKER: Once = Once::new();
    if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb") {
        let now = Instant::now();
        let handle = kb.handle();
        hide().work = Some(Work { started: now, quiet_since: Some(now), rows_before: handle.progress(), handle });
        // Without its thread, there is only no progress line.
        TICKER.call_once(|| drop(std::thread::Builder::new().spawn(tick)));
    }
    Working
}

impl Drop for Working {
    fn drop(&mut self) {
        hide().work = None;
    }
}

fn lock() -> MutexGuard<'static, ProgressLine> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Erases the line, and keeps it away while the guard lives, so that something else can be written.
pub(super) fn hide() -> MutexGuard<'static, ProgressLine> {
    let mut line = lock();
    if std::mem::take(&mut line.is_shown) {
        _ = adapted(io::stderr()).write_all(ERASE.as_bytes());
    }
    if let Some(work) = &mut line.work {
        work.quiet_since = Some(Instant::now());
    }
    line
}

/// Erases the line, and keeps it away until the next call of [`hide`], for output that `into` writes by itself.
pub(super) fn suspend() {
    if let Some(work) = &mut hide().work {
        work.quiet_since = None;
    }
}

fn tick() {
    for spinner in ['|', '/', '-', '\\'].into_iter().cycle() {
        std::thread::sleep(TICK);
        let mut line = lock();
        let is_due = |work: &&Work| {
            work.started.elapsed() > PATIENCE && work.quiet_since.is_some_and(|since| since.elapsed() > 2 * TICK)
        };
        if let Some(work) = line.work.as_ref().filter(is_due) {
            let rows = work.handle.progress().saturating_sub(work.rows_before);
            let done = match work.handle.activity() {
                Some(activity) => format!(", {activity}"),
                None if rows > 0 => format!(", {} made", counted(rows, "row")),
                None => String::new(),
            };
            // With wrapping off, the line stays one line on a narrow terminal, and so can be erased.
            let text =
                format!("{spinner} working for {:.1} s{done}; Ctrl-C stops it", work.started.elapsed().as_secs_f64());
            _ = adapted(io::stderr()).write_all(format!("{ERASE}\x1b[?7l{text}\x1b[?7h").as_bytes());
            line.is_shown = true;
        }
    }
}
