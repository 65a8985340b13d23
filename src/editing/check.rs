//! The faults of a buffer and of the files that it loads, as one types.
//!
//! Compiling the rules takes most of a check, and a keystroke changes one of them. So a large file is first checked
//! without compiling those that had no fault before. That can miss a fault of several rules together, so a whole check
//! follows at the next pause, and the short cut is taken only while the two have agreed.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hashbrown::HashSet;

use super::disk::canonical;
use super::file::{File, Home, Place};
use super::index::Role;
use super::program::{Program, beside};
use super::workspace::Workspace;
use crate::check::{Checker, Faults, RuleFiles, SoundRules, Typing};
use crate::diagnostic::{Diagnostic, Error, Result, Severity, Site, Span};
use crate::script::Script;
use crate::watch::Handle;

/// With fewer rules, a whole check takes a few milliseconds.
const FEWEST_RULES: usize = 200;
const PAUSE: Duration = Duration::from_millis(250);
/// The most errors that are reported, and the most warnings.
const MOST_FINDINGS: usize = 500;

pub(crate) struct Finding {
    pub diagnostic: Diagnostic,
    pub place: Place,
    /// Its other places that lie in a file, each with its label.
    pub related: Vec<(Place, String)>,
}

pub(crate) struct Report {
    /// The buffer, and each file that it loads.
    pub files: Vec<Arc<File>>,
    /// The keys of those, and of the files that it would load if they were there.
    pub sought: HashSet<PathBuf>,
    pub findings: Vec<Finding>,
}

/// What the checks of a buffer leave for the next.
#[derive(Default)]
pub(crate) struct Experience {
    sound: Mutex<Arc<SoundRules>>,
    /// Whether the short cut gave another report than the whole check, when they were last compared.
    misleads: AtomicBool,
}

impl Experience {
    fn sound(&self) -> MutexGuard<'_, Arc<SoundRules>> {
        self.sound.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Passes on a report as soon as there is one, and a better one if that follows. It gives `None` if it is cancelled.
pub(crate) fn check(
    buffer: &Arc<File>,
    workspace: &Workspace,
    experience: &Experience,
    handle: &Handle,
    mut tell: impl FnMut(Report),
) -> Option<()> {
    let skim_without = |trusted: &SoundRules, then: &mut dyn FnMut(Report)| {
        skim(buffer, workspace, trusted, handle, |report, sound| {
            *experience.sound() = Arc::new(sound);
            let gist = report.gist();
            then(report);
            gist
        })
    };
    let trusted = Arc::clone(&experience.sound());
    let misleads = experience.misleads.load(Ordering::Relaxed);
    let mut short = None;
    if trusted.len() >= FEWEST_RULES && !misleads {
        short = Some(skim_without(&trusted, &mut tell)?);
        wait_for_pause(handle)?;
    }
    let whole = skim_without(&SoundRules::default(), &mut |report| {
        if short.as_ref() != Some(&report.gist()) {
            tell(report);
        }
    })?;
    if misleads {
        let trusted = Arc::clone(&experience.sound());
        short = Some(skim_without(&trusted, &mut drop)?);
    }
    experience.misleads.store(short.is_some_and(|short| short != whole), Ordering::Relaxed);
    Some(())
}

/// While the user types on, a whole check would only take a core from the next short one.
fn wait_for_pause(handle: &Handle) -> Option<()> {
    const STEPS: u32 = 50;
    for _ in 0..STEPS {
        std::thread::sleep(PAUSE / STEPS);
        if handle.is_cancelled() {
            return None;
        }
    }
    Some(())
}

/// The report is passed on before the knowledge base is freed, which takes a while.
fn skim<T>(
    buffer: &Arc<File>,
    workspace: &Workspace,
    trusted: &SoundRules,
    handle: &Handle,
    then: impl FnOnce(Report, SoundRules) -> T,
) -> Option<T> {
    let mut kb = workspace.fork(handle);
    let mut files = Loaded { workspace, files: vec![Arc::clone(buffer)], sought: HashSet::new() };
    // With a thread of its own, it never waits for a question that has all the others.
    let (faults, sound) = match kb.set_limits(workspace.unasked_limits()).and(kb.set_threads(NonZeroUsize::MIN)) {
        Ok(()) => {
            let preloaded: Vec<String> = workspace.preloaded().iter().map(|(name, _)| name.clone()).collect();
            let script = Script { source: Arc::clone(&buffer.source), path: Some(buffer.path.clone()) };
            kb.skim(&script, &mut Checker::default(), Typing::new(&mut files, trusted, &preloaded))
        }
        Err(error) => (Faults { errors: vec![error], warnings: Vec::new() }, SoundRules::default()),
    };
    (!handle.is_cancelled()).then(|| then(files.report(faults), sound))
}

struct Loaded<'w> {
    workspace: &'w Workspace,
    files: Vec<Arc<File>>,
    sought: HashSet<PathBuf>,
}

impl RuleFiles for Loaded<'_> {
    fn read(&mut self, path: &Path) -> Result<(Script, Vec<String>)> {
        let is_new = self.sought.insert(canonical(path));
        let whole = self.workspace.read(path)?;
        let (file, thinned) = whole.thinned();
        if is_new {
            self.files.push(Arc::clone(file));
        }
        Ok((Script { source: Arc::clone(&file.source), path: Some(path.to_owned()) }, thinned.to_vec()))
    }
}

impl Loaded<'_> {
    fn place(&self, site: &Site) -> Option<Place> {
        let file = self.files.iter().find(|file| Arc::ptr_eq(&file.source, &site.source))?;
        Some(Place::new(file, site.span))
    }

    fn finding(&self, mut diagnostic: Diagnostic) -> Finding {
        if diagnostic.site().is_none_or(|site| self.place(site).is_none()) {
            diagnostic.fixes.clear();
        }
        let mut places = diagnostic.sites.iter().filter_map(|(site, label)| Some((self.place(site)?, label.clone())));
        let place = places.next().map_or_else(|| Place::new(&self.files[0], Span::default()), |(place, _)| place);
        let related = places.collect();
        Finding { diagnostic, place, related }
    }

    fn report(self, faults: Faults) -> Report {
        let errors = faults.errors.iter().take(MOST_FINDINGS).map(|error| error.diagnostic().clone());
        let diagnostics = errors.chain(faults.warnings.into_iter().take(MOST_FINDINGS));
        let mut findings: Vec<Finding> = diagnostics.map(|diagnostic| self.finding(diagnostic)).collect();
        findings.extend(self.errors_behind_loads(&findings));
        Report { files: self.files, sought: self.sought, findings }
    }

    /// An error at each `load` of the buffer that leads to one in a file that the user may not be looking at.
    fn errors_behind_loads(&self, findings: &[Finding]) -> Vec<Finding> {
        let buffer = &self.files[0];
        let is_elsewhere =
            |finding: &&Finding| finding.diagnostic.severity == Severity::Error && finding.place.file.key != buffer.key;
        let errors: Vec<&Finding> = findings.iter().filter(is_elsewhere).collect();
        let mut added = Vec::new();
        let links = if errors.is_empty() { &[][..] } else { &buffer.index().links };
        for link in links.iter().map(|&position| &buffer.index().names[position]) {
            let path = beside(&buffer.path, &link.name(buffer.text()));
            let Some(loaded) = (link.role == Role::RuleFile).then(|| self.workspace.read(&path).ok()).flatten() else {
                continue;
            };
            let program = Program::of(&loaded, self.workspace);
            if let Some(Finding { diagnostic, place, .. }) = errors.iter().find(|error| program.has(&error.place.file))
            {
                let message = format!("{}: {}", place.file.cite(place.span.start), diagnostic.message);
                added.push(Finding {
                    diagnostic: Error::new(diagnostic.code, message).diagnostic().clone(),
                    place: Place::new(buffer, link.span),
                    related: vec![(place.clone(), "the error is here".to_owned())],
                });
            }
        }
        added
    }
}

impl Report {
    /// Enough to tell two reports on one text apart.
    fn gist(&self) -> Vec<(Home, Span, String, Option<String>)> {
        let gist = |Finding { diagnostic, place, .. }: &Finding| {
            (place.file.home.clone(), place.span, diagnostic.message.clone(), diagnostic.hint.clone())
        };
        self.findings.iter().map(gist).collect()
    }
}
