//! Which buffers must be checked, and what their latest checks found.
//!
//! A buffer that another one loads gets no check of its own, since it may rest on what comes before its `load`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use super::{Event, spawn};
use crate::Handle;
use crate::cli::console;
use crate::editing::{self, Experience, Report, Workspace};
use crate::procedure::Registry;

/// A check that is cancelled takes a moment to end, and the next does not wait for that. This many may overlap.
const MOST_RUNNING: usize = 4;

/// What a check sends back.
pub(super) struct News {
    buffer: String,
    check: u64,
    progress: Progress,
}

enum Progress {
    Report(Report),
    Ended,
}

#[derive(Default)]
struct State {
    /// The number and the handle of the check that sees the files as they are, once that has started.
    current: Option<(u64, Handle)>,
    /// Whether that check has given the report.
    is_fresh: bool,
    report: Option<Report>,
    running: usize,
    experience: Arc<Experience>,
}

impl State {
    fn outdate(&mut self) {
        if let Some((_, handle)) = self.current.take() {
            handle.cancel();
        }
        self.is_fresh = false;
    }

    fn seeks(&self, key: &Path) -> bool {
        self.report.as_ref().is_some_and(|report| report.sought.contains(key))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.outdate();
    }
}

/// By the buffers' URIs.
#[derive(Default)]
pub(super) struct Checks {
    states: BTreeMap<String, State>,
    started: u64,
}

impl Checks {
    /// Notes that a buffer has been opened, changed or closed.
    pub fn note_buffer(&mut self, uri: &str, key: &Path, workspace: &Workspace) {
        match workspace.buffer(uri) {
            Some(_) => self.states.entry(uri.to_owned()).or_default().outdate(),
            None => _ = self.states.remove(uri),
        }
        // There is no telling yet what a check that is under way will load.
        for state in self.states.values_mut().filter(|state| !state.is_fresh || state.seeks(key)) {
            state.outdate();
        }
    }

    /// Notes that any file on the disk may have changed.
    pub fn note_disk(&mut self) {
        self.states.values_mut().for_each(State::outdate);
    }

    fn is_loaded_by_another(&self, uri: &str, workspace: &Workspace) -> bool {
        let Some(buffer) = workspace.buffer(uri) else { return false };
        self.states.iter().any(|(other, state)| other != uri && state.seeks(&buffer.key))
    }

    pub fn start_due(&mut self, workspace: &Workspace, events: &Sender<Event>) {
        let is_due = |state: &State| state.current.is_none() && state.running < MOST_RUNNING;
        let mut due: Vec<String> =
            self.states.iter().filter(|(_, state)| is_due(state)).map(|(uri, _)| uri.clone()).collect();
        due.retain(|uri| !self.is_loaded_by_another(uri, workspace));
        for uri in due {
            let (Some(state), Some(buffer)) = (self.states.get_mut(&uri), workspace.buffer(&uri).cloned()) else {
                continue;
            };
            self.started += 1;
            let (check, handle) = (self.started, Handle::default());
            state.current = Some((check, handle.clone()));
            let (workspace, experience) = (workspace.clone(), Arc::clone(&state.experience));
            let work = move |events: &Sender<Event>| {
                let send = |progress| _ = events.send(Event::Check(News { buffer: uri.clone(), check, progress }));
                let tell = |report| send(Progress::Report(report));
                _ = Registry::guard(|| editing::check(&buffer, &workspace, &experience, &handle, tell));
                send(Progress::Ended);
            };
            match spawn(events, work) {
                Ok(()) => state.running += 1,
                Err(error) => {
                    console::report(error.diagnostic());
                    state.report = None;
                    state.is_fresh = true;
                }
            }
        }
    }

    /// Returns whether there may be something new to publish.
    pub fn take(&mut self, news: News, workspace: &Workspace) -> bool {
        let Some(state) = self.states.get_mut(&news.buffer) else { return false };
        let is_current = state.current.as_ref().is_some_and(|&(check, _)| check == news.check);
        match news.progress {
            Progress::Report(report) if is_current => state.report = Some(report),
            Progress::Report(_) => return false,
            Progress::Ended => {
                state.running = state.running.saturating_sub(1);
                if !is_current || state.is_fresh {
                    return false;
                }
                // It has panicked, and the last report is of other text.
                state.report = None;
            }
        }
        state.is_fresh = true;
        // One at a time, so that one of two that load each other keeps its report.
        for uri in self.states.keys().cloned().collect::<Vec<_>>() {
            if self.is_loaded_by_another(&uri, workspace)
                && let Some(state) = self.states.get_mut(&uri)
            {
                state.outdate();
                state.report = None;
            }
        }
        true
    }

    /// The reports that are of the files as they are.
    pub fn fresh_reports(&self) -> impl Iterator<Item = &Report> {
        self.states.values().filter(|state| state.is_fresh).filter_map(|state| state.report.as_ref())
    }

    /// Whether a check that is still to come will have something to say of a file.
    pub fn is_pending(&self, key: &Path, workspace: &Workspace) -> bool {
        self.states.iter().filter(|(_, state)| !state.is_fresh).any(|(uri, state)| {
            let is_own = workspace.buffer(uri).is_some_and(|buffer| buffer.key == key);
            state.seeks(key) || is_own && !self.is_loaded_by_another(uri, workspace)
        })
    }
}
