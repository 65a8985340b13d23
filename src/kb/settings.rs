//! The facade's methods that set a knowledge base up: plugins, limits, the host, tuning and profiles.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use super::KnowledgeBase;
use crate::compile::{RuleGroup, RuleRecorder};
use crate::diagnostic::Result;
use crate::eval::Profile;
use crate::host::{FileAccess, Host, SharedHost};
use crate::limits::Limits;
use crate::procedure::{Command, IntoProcedure, Library, Procedure};
use crate::tuning::{Engine, Pass, Thresholds};
use crate::watch::Handle;

/// # Attached code
impl KnowledgeBase {
    /// Attaches a procedure, in place of any other with its name and arity.
    ///
    /// # Errors
    /// Its signature is malformed, or facts or rules already define that predicate.
    pub fn register(&mut self, procedure: impl Procedure) -> Result<()> {
        self.contexts.register(procedure, &mut self.env)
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
        self.env.registry.add_command(command);
    }

    /// Adds a library for `load NAME`, in place of any other with its name.
    ///
    /// # Errors
    /// Its name is not a plain word, or the signature of one of its procedures is malformed.
    pub fn register_library(&mut self, library: Library) -> Result<()> {
        self.env.registry.add_library(library)
    }
}

/// # Limits and the host
impl KnowledgeBase {
    /// The limits in force.
    pub fn limits(&self) -> Limits {
        self.env.limits()
    }

    /// Sets the limits for all later work, and for later forks. What is stored already stays.
    ///
    /// # Errors
    /// A limit is above [`Limits::GREATEST`].
    pub fn set_limits(&mut self, limits: Limits) -> Result<()> {
        limits.validate()?;
        self.env.watch.limits = limits;
        self.contexts.share_watch(&mut self.env);
        Ok(())
    }

    /// Makes any work that is still going on at `deadline` fail with [`Limit`](crate::ErrorKind::Limit).
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.env.watch.deadline = deadline;
    }

    /// A handle that can cancel this knowledge base's work, and shows its progress.
    pub fn handle(&self) -> Handle {
        self.env.watch.handle.clone()
    }

    /// Works on this many threads from now on, and not on rayon's global pool.
    ///
    /// # Errors
    /// The threads can't be started.
    pub fn set_threads(&mut self, threads: NonZeroUsize) -> Result<()> {
        self.env.set_threads(threads)
    }

    /// Takes files, the time and the use of memory from this host from now on, here and in later forks.
    /// [`set_file_access`](Self::set_file_access) still says whose statements may name files.
    pub fn set_host(&mut self, host: Arc<dyn Host>) {
        self.env.watch.set_host(SharedHost::new(host));
        self.contexts.share_watch(&mut self.env);
    }

    /// Whose statements may read and write files.
    pub fn file_access(&self) -> FileAccess {
        self.interpreter.file_access
    }

    /// Says whose statements may read and write files from now on, here and in later forks.
    pub fn set_file_access(&mut self, access: FileAccess) {
        self.interpreter.file_access = access;
    }
}

/// # How rules are run
impl KnowledgeBase {
    /// Switches the unique variable binding rule, as `set-uvbr` does.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn set_uvbr(&mut self, on: bool) -> Result<()> {
        self.contexts.set_unique_bindings(on, &mut self.env.terms)
    }

    /// Whether contradictions are resolved as they arise, as after `br-mode auto`.
    pub fn revises_automatically(&self) -> bool {
        self.interpreter.revises_automatically()
    }

    /// Chooses what executes the rules from now on. What was derived is derived again as questions need it.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn set_engine(&mut self, engine: Engine) -> Result<()> {
        self.contexts.tune(&mut self.env, |tuning| tuning.engine = engine)
    }

    /// Switches off an optional rewrite of the rules. The answers stay the same.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn disable_pass(&mut self, pass: Pass) -> Result<()> {
        self.contexts.tune(&mut self.env, |tuning| tuning.passes = tuning.passes.without(pass))
    }

    /// Switches a rewrite on again. All are on at first.
    ///
    /// # Errors
    /// A limit is reached while the rules are compiled anew.
    pub fn enable_pass(&mut self, pass: Pass) -> Result<()> {
        self.contexts.tune(&mut self.env, |tuning| tuning.passes = tuning.passes.with(pass))
    }

    /// For belfrog's own tests: makes small inputs take the ways that are meant for large ones.
    #[doc(hidden)]
    pub fn lower_thresholds(&mut self) -> Result<()> {
        self.contexts.tune(&mut self.env, |tuning| tuning.thresholds = Thresholds::LOW)
    }

    /// How many rows the rules have derived so far, those of helper tables included. It measures work.
    pub fn derived_rows(&self) -> usize {
        self.contexts.current().derived_rows()
    }

    /// Starts to record where the time goes, afresh. That slows the smallest rounds by a little.
    pub fn start_profile(&mut self) {
        self.env.start_profile();
    }

    /// Stops recording, and returns the work done since [`start_profile`](Self::start_profile).
    pub fn take_profile(&mut self) -> Profile {
        self.env.take_profile()
    }

    /// Starts to record the rules that questions lead to, afresh. Those that earlier questions needed are not among them.
    pub fn start_recording_rules(&mut self) {
        self.env.recorder = Some(RuleRecorder::default());
    }

    /// Stops recording, and returns the rules written since [`start_recording_rules`](Self::start_recording_rules).
    pub fn take_recorded_rules(&mut self) -> Vec<RuleGroup> {
        self.env.recorder.take().unwrap_or_default().groups
    }

    /// The rewritten rules that would list every predicate in full.
    ///
    /// # Errors
    /// A rule is faulty, as one that recurses through `unproven` is, or a limit is reached.
    pub fn open_rules(&mut self) -> Result<Vec<RuleGroup>> {
        self.env.limited(|env| self.contexts.current_mut().open_rules(env))
    }
}
