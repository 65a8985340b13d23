//! What all the contexts of one knowledge base share, and how work runs within its limits and on its threads.

use std::num::NonZeroUsize;
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::answers::Origin;
use crate::compile::{Declarations, Resolver, RuleRecorder, Vocabulary};
use crate::data::TypedRows;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, Source};
use crate::eval::{Evaluator, Profile, Profiler};
use crate::limits::Limits;
use crate::procedure::{Registry, States};
use crate::term::Terms;
use crate::tuning::{Thresholds, Tuning};
use crate::watch::Watch;

/// The most notes and warnings that wait to be taken.
const MOST_DIAGNOSTICS: usize = 1000;

#[derive(Default)]
pub(crate) struct Environment {
    pub terms: Terms,
    pub registry: Registry,
    pub declarations: Declarations,
    /// What commands have left for procedures.
    pub states: States,
    pub watch: Watch,
    /// It changes only through `Contexts::tune`, which tells every program.
    pub(super) tuning: Tuning,
    pool: Option<Arc<ThreadPool>>,
    profiler: Option<Profiler>,
    pub recorder: Option<RuleRecorder>,
    /// Rows from the program, which the next command gets in place of a file.
    pub lent_frame: Option<TypedRows>,
    diagnostics: Vec<Diagnostic>,
}

impl Environment {
    pub fn fork(&self) -> Self {
        Self {
            terms: self.terms.fork(),
            registry: self.registry.clone(),
            declarations: self.declarations.clone(),
            states: self.states.clone(),
            watch: self.watch.fork(self.limits()),
            tuning: self.tuning,
            pool: self.pool.clone(),
            profiler: None,
            recorder: None,
            lent_frame: None,
            diagnostics: Vec::new(),
        }
    }

    pub fn vocabulary(&self) -> Vocabulary<'_> {
        Vocabulary { registry: &self.registry, declarations: &self.declarations }
    }

    /// What turns the formulas of `source` into terms.
    pub fn resolver<'a>(&'a mut self, source: &'a Arc<Source>) -> Resolver<'a> {
        Resolver::new(
            &mut self.terms,
            source,
            Vocabulary { registry: &self.registry, declarations: &self.declarations },
        )
    }

    pub fn limits(&self) -> Limits {
        self.watch.limits
    }

    /// Runs one call of the library, or a part of one that has begun. The time limit is for the whole call.
    pub fn limited<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(_call) = self.watch.begin() else { return work(self) };
        if let Some(bytes) = self.limits().stack_bytes() {
            self.watch
                .check_mapping(bytes)
                .map_err(|error| error.prefixed("there is no room for a stack for such deep terms"))?;
        }
        let result = self.limits().with_stack(|| work(self));
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            self.watch.handle.resume();
        }
        result
    }

    /// Runs work that only makes terms, and frees them if it fails.
    pub(super) fn making_terms<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.terms.mark();
        work(self).inspect_err(|_| self.terms.roll_back(mark))
    }

    /// Fails if the work must stop, or if the terms have no room to grow.
    pub fn check_room_for_terms(&self) -> Result<()> {
        self.watch.check_room(self.terms.growth())
    }

    pub fn set_threads(&mut self, threads: NonZeroUsize) -> Result<()> {
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build()
            .map_err(|error| Error::new(Code::NO_THREADS, format!("can't start {threads} threads: {error}")))?;
        self.pool = Some(Arc::new(pool));
        Ok(())
    }

    /// Runs work so that its parallel parts use the knowledge base's own threads, if it has any.
    pub fn on_pool<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match self.pool.clone() {
            Some(pool) => pool.install(|| self.limits().with_stack(|| work(self))),
            None => work(self),
        }
    }

    /// What answers need of the knowledge base as they leave it.
    pub fn origin(&self) -> Origin<'_> {
        Origin { terms: &self.terms, watch: &self.watch, thresholds: self.thresholds(), pool: self.pool.clone() }
    }

    pub fn thresholds(&self) -> &Thresholds {
        &self.tuning.thresholds
    }

    /// Runs work on the pool, with an evaluator that has the present settings and records to the one profile.
    pub(super) fn drive<T: Send>(
        &mut self,
        evaluator: &mut Evaluator,
        work: impl FnOnce(&mut Evaluator, &mut Self) -> T + Send,
    ) -> T {
        evaluator.equip(&self.watch, &self.states, self.tuning);
        *evaluator.profiler() = self.profiler.take();
        evaluator.recorder = self.recorder.take();
        let result = self.on_pool(|env| work(evaluator, env));
        self.profiler = evaluator.profiler().take();
        self.recorder = evaluator.recorder.take();
        result
    }

    pub fn start_profile(&mut self) {
        self.profiler = Some(Profiler::default());
    }

    pub fn take_profile(&mut self) -> Profile {
        self.profiler.take().unwrap_or_default().finish()
    }

    pub(super) fn profiler(&mut self) -> Option<&mut Profiler> {
        self.profiler.as_mut()
    }

    pub fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let room = MOST_DIAGNOSTICS.saturating_sub(self.diagnostics.len());
        self.diagnostics.extend(diagnostics.into_iter().take(room));
    }

    /// Reports a diagnostic unless the last one says the same, as it may for the two sides of a question.
    pub(super) fn report_once(&mut self, diagnostic: Option<Diagnostic>) {
        let last = self.diagnostics.last();
        self.report(diagnostic.filter(|new| last.is_none_or(|last| last.message != new.message)));
    }

    /// Runs work, and drops the notes and warnings that it reports.
    pub(super) fn quietly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let reported = self.diagnostics.len();
        let result = work(self);
        self.diagnostics.truncate(reported);
        result
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }
}
