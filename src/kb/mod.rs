//! The library's face: a knowledge base to tell things to and ask things of.

mod answers;
mod ask;
mod bulk;
mod checking;
mod contexts;
mod contradictions;
mod equal_rows;
mod expect;
mod facts;
mod forward;
mod hypotheses;
mod into;
mod labels;
mod limited;
mod prefetch;
mod provenance;
mod reply;
mod retract;
mod revision;
mod script;
mod spreadsheet;
mod suppose;
mod wffs;
mod why;

use std::sync::Arc;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use answers::{Answer, AnswerIter, Answers};
use contexts::Contexts;
pub use contradictions::{Contradiction, Contradictions};
pub use facts::IntoRow;
pub use labels::Label;
use provenance::Provenance;
pub use reply::{Event, Outcome, Reply};
use revision::Policy;
pub use script::{Ending, Script};
use wffs::Wffs;
pub use why::Hypothesis;

use crate::compile::Program;
use crate::diagnostic::{Code, Diagnostic, Error, Result};
use crate::eval::{Evaluator, Profile, Profiler};
use crate::host::FileAccess;
use crate::plugins;
use crate::procedure::{Attached, Command, IntoProcedure, Library, Procedure, Registry, States};
use crate::syntax::DisplayMode;
use crate::term::{TermId, Terms};
use crate::tuning::{Engine, Pass, Thresholds, Tuning};
use crate::watch::{Handle, Watch};

/// The most notes and warnings that wait for [`KnowledgeBase::take_diagnostics`].
const MOST_DIAGNOSTICS: usize = 1000;

/// Facts, rules and procedures, and all that has been derived from them so far.
///
/// ```
/// let mut kb = belfrog::KnowledgeBase::new();
/// kb.tell("all(x,y)(Edge(x,y) => Reach(x,y)).")?;
/// kb.tell("all(x,y,z)({Reach(x,y), Edge(y,z)} &=> Reach(x,z)).")?;
/// kb.add_facts("Edge", [(1, 2), (2, 3)])?;
/// let reached: Vec<u32> = kb.ask("Reach(1,?y)")?.iter().map(|answer| answer.get("y")).collect::<Result<_, _>>()?;
/// assert_eq!(reached, [2, 3]);
/// # Ok::<(), belfrog::Error>(())
/// ```
pub struct KnowledgeBase {
    terms: Terms,
    registry: Registry,
    program: Program,
    evaluator: Evaluator,
    provenance: Provenance,
    /// What `!` has derived. Some of it may not hold any more.
    inferred: Vec<TermId>,
    contexts: Contexts,
    states: States,
    wffs: Wffs,
    display: DisplayMode,
    /// How many of a question's answers may get a label, which costs a term each.
    pub(crate) most_labels: usize,
    policy: Policy,
    tuning: Tuning,
    file_access: FileAccess,
    diagnostics: Vec<Diagnostic>,
    /// Those among the answers to a recent question, for the prompt to offer their culprits.
    met_contradictions: Vec<Contradiction>,
    pool: Option<Arc<ThreadPool>>,
    watch: Watch,
}

impl Default for KnowledgeBase {
    fn default() -> Self {
        Self::new()
    }
}

impl KnowledgeBase {
    /// An empty knowledge base, with the built-in procedures.
    pub fn new() -> Self {
        let mut kb = Self {
            terms: Terms::default(),
            registry: Registry::default(),
            program: Program::default(),
            evaluator: Evaluator::default(),
            provenance: Provenance::default(),
            inferred: Vec::new(),
            contexts: Contexts::default(),
            states: States::default(),
            wffs: Wffs::default(),
            display: DisplayMode::Unlabeled,
            most_labels: usize::MAX,
            policy: Policy::default(),
            tuning: Tuning::default(),
            file_access: FileAccess::default(),
            diagnostics: Vec::new(),
            met_contradictions: Vec::new(),
            pool: None,
            watch: Watch::default(),
        };
        kb.share_watch();
        plugins::register(&mut kb).expect("the built-in procedures have valid signatures");
        kb
    }

    /// A knowledge base of its own with the same hypotheses, procedures, settings, limits and host, for one thread
    /// or one what-if. It shares the facts and the terms until either side changes them, has derived
    /// nothing, and has its own [`handle`](Self::handle) and no deadline. Dropping it frees its work.
    ///
    /// ```
    /// let mut kb = belfrog::KnowledgeBase::new();
    /// kb.tell("all(x)(Frog(x) => Swims(x)).  Frog(fay).")?;
    /// let mut mine = kb.fork();
    /// mine.tell("Frog(tim).")?;
    /// assert_eq!((kb.count("Swims(?x)")?, mine.count("Swims(?x)")?), (1, 2));
    /// # Ok::<(), belfrog::Error>(())
    /// ```
    pub fn fork(&self) -> Self {
        let mut fork = Self {
            terms: self.terms.fork(),
            registry: self.registry.clone(),
            program: self.program.clone(),
            evaluator: self.evaluator.fork(),
            provenance: self.provenance.clone(),
            inferred: self.inferred.clone(),
            contexts: self.contexts.fork(),
            states: self.states.clone(),
            wffs: self.wffs.clone(),
            diagnostics: Vec::new(),
            met_contradictions: Vec::new(),
            pool: self.pool.clone(),
            watch: self.watch.fork(self.limits()),
            ..*self
        };
        fork.share_watch();
        fork
    }

    /// Attaches a procedure, in place of any other with its name and arity.
    ///
    /// # Errors
    /// Its signature is malformed, or facts or rules already define that predicate.
    pub fn register(&mut self, procedure: impl Procedure) -> Result<()> {
        let attached = Registry::prepare(procedure)?;
        self.refuse_if_defined(&attached, "register procedures first, or choose another name")?;
        self.in_every_context(|kb| kb.program.attach(&attached, &mut kb.terms))?;
        self.registry.add(attached);
        Ok(())
    }

    /// Puts a library's procedures and commands to use in every context, and returns its rules.
    fn link_library(&mut self, name: &str) -> Result<Script> {
        let library = self.registry.library(name)?;
        if !self.registry.is_loaded(&library) {
            let hint = format!("the library {name} has a procedure of that name; rename the predicate");
            for attached in &library.procedures {
                self.refuse_if_defined(attached, &hint)?;
            }
            for attached in &library.procedures {
                self.in_every_context(|kb| kb.program.attach(attached, &mut kb.terms))?;
            }
            self.registry.load(&library);
        }
        Script::bytes(&format!("<library {name}>"), library.rules.as_bytes())
    }

    fn refuse_if_defined(&mut self, attached: &Attached, hint: &str) -> Result<()> {
        let (name, arity) = (&attached.signature.name, attached.signature.arity());
        let id = self.terms.text(name)?;
        if self.program.defines(id, arity)
            || self.contexts.others.values().any(|context| context.program.defines(id, arity))
        {
            return Err(Error::new(
                Code::INVALID_PROCEDURE,
                format!("{name}/{arity} already has facts or rules, so it can't be a procedure"),
            )
            .with_hint(hint));
        }
        Ok(())
    }

    /// Attaches a closure as a procedure. Its result is the predicate's last argument, unless it is a `bool`.
    ///
    /// ```
    /// let mut kb = belfrog::KnowledgeBase::new();
    /// kb.register_fn("Upper", |text: &str| text.to_uppercase())?;
    /// assert_eq!(kb.ask("Upper(frog,?loud)")?.to_string(), "Upper(frog,FROG)\n");
    /// # Ok::<(), belfrog::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`register`](Self::register).
    pub fn register_fn<Marker>(&mut self, name: &str, function: impl IntoProcedure<Marker>) -> Result<()> {
        self.register(function.into_procedure(name))
    }

    /// Adds a statement to the language, in place of any other plugin's with its word.
    pub fn register_command(&mut self, command: impl Command) {
        self.registry.add_command(command);
    }

    /// Adds a library for `load NAME`, in place of any other with its name.
    ///
    /// # Errors
    /// Its name is not a plain word, or the signature of one of its procedures is malformed.
    pub fn register_library(&mut self, library: Library) -> Result<()> {
        self.registry.add_library(library)
    }

    /// Works on this many threads from now on, and not on rayon's global pool.
    ///
    /// # Errors
    /// The threads can't be started.
    pub fn set_threads(&mut self, threads: std::num::NonZeroUsize) -> Result<()> {
        let pool = ThreadPoolBuilder::new().num_threads(threads.get()).build();
        self.pool = Some(Arc::new(
            pool.map_err(|error| Error::new(Code::NO_THREADS, format!("can't start {threads} threads: {error}")))?,
        ));
        Ok(())
    }

    /// Whose statements may read and write files.
    pub fn file_access(&self) -> FileAccess {
        self.file_access
    }

    /// Says whose statements may read and write files from now on, here and in later forks.
    pub fn set_file_access(&mut self, access: FileAccess) {
        self.file_access = access;
    }

    /// A handle that can cancel this knowledge base's work, and shows its progress.
    pub fn handle(&self) -> Handle {
        self.watch.handle.clone()
    }

    /// Makes any work that is still going on at `deadline` fail with [`Limit`](crate::ErrorKind::Limit).
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.watch.deadline = deadline;
    }

    /// Switches the unique variable binding rule, as `set-uvbr` does.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn set_uvbr(&mut self, on: bool) -> Result<()> {
        self.in_every_context(|kb| kb.program.set_unique_bindings(on, &mut kb.terms))
    }

    /// Chooses what executes the rules from now on. What was derived is derived again as questions need it.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn set_engine(&mut self, engine: Engine) -> Result<()> {
        self.tune(Tuning { engine, ..self.tuning })
    }

    /// Switches off an optional rewrite of the rules. The answers stay the same.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn disable_pass(&mut self, pass: Pass) -> Result<()> {
        self.tune(Tuning { passes: self.tuning.passes.without(pass), ..self.tuning })
    }

    /// Switches a rewrite on again. All are on at first.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn enable_pass(&mut self, pass: Pass) -> Result<()> {
        self.tune(Tuning { passes: self.tuning.passes.with(pass), ..self.tuning })
    }

    /// For belfrog's own tests: makes small inputs take the ways that are meant for large ones.
    #[doc(hidden)]
    pub fn lower_thresholds(&mut self) -> Result<()> {
        self.tune(Tuning { thresholds: Thresholds::LOW, ..self.tuning })
    }

    fn tune(&mut self, tuning: Tuning) -> Result<()> {
        if tuning == self.tuning {
            return Ok(());
        }
        self.tuning = tuning;
        self.in_every_context(|kb| kb.program.tune(tuning.passes, tuning.thresholds, &mut kb.terms))
    }

    /// Forgets all facts, rules, contexts and loaded libraries, as `clearkb` does. Settings and all that is
    /// registered stay.
    ///
    /// # Errors
    /// There is no room for more terms.
    pub fn clear(&mut self) -> Result<()> {
        (self.program.predicates.kept, self.program.predicates.flaws) = Default::default();
        (self.contexts, self.states, self.wffs) = Default::default();
        self.registry.unload_libraries();
        self.share_watch();
        self.empty_context()
    }

    /// Looks for a rule that can never give a procedure enough of its arguments. A question reports
    /// such a rule only if it needs it.
    ///
    /// # Errors
    /// The first such rule.
    pub fn check_modes(&self) -> Result<()> {
        self.program.check_modes(&self.terms)
    }

    /// How many rows the rules have derived so far, those of helper tables included. It measures work.
    pub fn derived_rows(&self) -> usize {
        self.evaluator.derived_rows()
    }

    /// Starts to record where the time goes, afresh. That slows the smallest rounds by a little.
    pub fn start_profile(&mut self) {
        *self.evaluator.profiler() = Some(Profiler::default());
    }

    /// Stops recording, and returns the work done since [`start_profile`](Self::start_profile).
    pub fn take_profile(&mut self) -> Profile {
        self.evaluator.profiler().take().unwrap_or_default().finish()
    }

    /// The notes and warnings since the last call, other than those that [`run`](Self::run) passed on.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }

    fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let room = MOST_DIAGNOSTICS.saturating_sub(self.diagnostics.len());
        self.diagnostics.extend(diagnostics.into_iter().take(room));
    }

    /// Has the evaluator store the latest facts, so that they can be searched and shared.
    fn commit(&mut self) -> Result<()> {
        self.evaluator.equip(&self.watch, &self.states, self.tuning);
        self.on_pool(|kb| kb.evaluator.take_changes(&mut kb.program, &mut kb.terms))
    }

    fn on_pool<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match self.pool.clone() {
            Some(pool) => pool.install(|| self.limits().with_stack(|| work(self))),
            None => work(self),
        }
    }
}
