//! One run of a script: its statements in turn, the files and libraries that it loads, and its listener.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::Interpreter;
use super::event::{Ending, Event, Outcome, Reply};
use super::file::Script;
use super::prefetch::{prefetch, read_ahead};
use super::questions::Asker;
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Code, Error, Result, Site, Source};
use crate::host::FileAccess;
use crate::limits::with_stack;
use crate::syntax::{self, Action, FactReader, Runs, Statement};
use crate::term::TextCache;
use crate::watch::Watch;

/// Decides what becomes of each statement of a run. It may execute it, look at it first, or skip it.
pub(crate) trait Driver: FactObserver {
    fn statement(
        &mut self,
        statement: &Statement<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()>;

    /// Whether questions will be answered, so that deriving for them ahead is worth it.
    fn answers_questions(&self) -> bool {
        true
    }

    /// Reads a whole script before any of it runs.
    fn read_through<'s>(
        &mut self,
        statements: impl Iterator<Item = Result<Statement<'s>>>,
        _source: &Source,
        watch: &Watch,
    ) -> Result<()> {
        refuse_syntax_errors(statements, watch)
    }

    /// Meets a statement that can't be parsed when its turn comes. [`Self::read_through`] has seen any syntax error,
    /// but there may be less memory now.
    fn unreadable(&mut self, error: Error) -> Result<()> {
        Err(error)
    }
}

/// Hears of the facts that are asserted in bulk, which never become statements.
pub(crate) trait FactObserver: Send + Sync {
    /// Whether to pass this constant to [`Self::constant`]. It is asked of every one, from many threads.
    #[inline]
    fn wants_constant(&self, _text: &str) -> bool {
        false
    }

    fn constant(&mut self, _text: &str) {}

    /// The head of an argument.
    fn functor(&mut self, _name: &str, _arity: usize) {}

    /// A predicate that gets facts, and the place of its name in the first.
    fn predicate(&mut self, _name: &str, _arity: usize, _negated: bool, _site: impl FnOnce() -> Site) {}
}

/// Fails at the first statement that can't be parsed.
pub(crate) fn refuse_syntax_errors<'s>(
    statements: impl Iterator<Item = Result<Statement<'s>>>,
    watch: &Watch,
) -> Result<()> {
    for statement in statements {
        statement?;
        watch.check_signals()?;
    }
    Ok(())
}

/// The state of one call of `run`, across the files that it loads.
pub(crate) struct ScriptRun<'a> {
    pub interpreter: &'a mut Interpreter,
    pub contexts: &'a mut Contexts,
    pub env: &'a mut Environment,
    /// The constants of the latest runs of facts, as long as only assertions stand between those.
    pub(super) text_cache: Option<TextCache>,
    listener: &'a mut dyn FnMut(Event) -> ControlFlow<()>,
    /// The files that are being run, outermost first.
    open_files: Vec<PathBuf>,
    /// The libraries whose rules are being run.
    open_libraries: Vec<String>,
    /// The setting that keeps this run from files, if one does.
    barred_by: Option<FileAccess>,
    /// Whether replies are dropped, as they are inside a `load`.
    is_silent: bool,
    is_stopped: bool,
}

impl Interpreter {
    /// Runs a script, and passes each reply, note and warning to `listener`, which may stop the run.
    pub fn run(
        &mut self,
        script: &Script,
        driver: &mut impl Driver,
        contexts: &mut Contexts,
        env: &mut Environment,
        listener: &mut dyn FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Ending> {
        let barred_by = match self.file_access {
            FileAccess::All => None,
            FileAccess::RuleFiles if script.path.is_some() => None,
            access => Some(access),
        };
        env.limited(|env| {
            let mut run = ScriptRun {
                interpreter: self,
                contexts,
                env,
                text_cache: None,
                listener,
                open_files: Vec::new(),
                open_libraries: Vec::new(),
                barred_by,
                is_silent: false,
                is_stopped: false,
            };
            let ending = run.script(script, driver)?;
            contexts.current_mut().commit(env)?;
            Ok(ending)
        })
    }

    /// Runs a script and drops its replies. Its notes and warnings wait, and its first failed expectation is an error.
    pub fn run_quietly(
        &mut self,
        script: &Script,
        driver: &mut impl Driver,
        contexts: &mut Contexts,
        env: &mut Environment,
    ) -> Result<()> {
        let mut diagnostics = Vec::new();
        let mut unmet = None;
        let ending = self.run(script, driver, contexts, env, &mut |event| {
            match event {
                Event::Diagnostic(diagnostic) => diagnostics.push(diagnostic),
                Event::Unmet(error) if unmet.is_none() => unmet = Some(error),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        env.report(diagnostics);
        ending?;
        unmet.map_or(Ok(()), Err)
    }
}

impl ScriptRun<'_> {
    /// What puts questions to the current context.
    pub fn asker(&mut self) -> Asker<'_> {
        self.interpreter.asker(self.contexts.current_mut(), self.env)
    }

    /// The folder that a script's paths start from. Every statement gets its paths from here, so none can
    /// touch a file unless that is allowed.
    pub fn folder<'s>(&self, script: &'s Script) -> Result<&'s Path> {
        match self.barred_by {
            Some(access) => Err(access.refusal()),
            None => Ok(script.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))),
        }
    }

    /// Whether the listener has ended the run.
    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub(super) fn send(&mut self, event: Event) {
        self.is_stopped |= (self.listener)(event).is_break();
    }

    pub(super) fn reply(&mut self, site: &Site, outcome: Outcome) {
        if !self.is_silent {
            self.send(Event::Reply(Reply { question: syntax::one_line(site.text()), outcome }));
        }
    }

    pub(super) fn script(&mut self, script: &Script, driver: &mut impl Driver) -> Result<Ending> {
        let source = &script.source;
        let commands = self.env.registry.command_syntax();
        let watch = self.env.watch.clone();
        let mut fact_runs = Runs::default();
        if Runs::are_worth_guessing(&source.text) {
            let reader = FactReader::new(source, watch.limits);
            fact_runs = self.env.on_pool(|_| Runs::guess(reader, || watch.check_signals().is_ok()));
        }
        let statements = || syntax::statements_in_bulk(source, &commands, &watch, &fact_runs);
        driver.read_through(statements(), source, &watch)?;
        let outer = self.open_files.len();
        if let Some(path) = &script.path {
            self.open_file(path)?;
        }
        let ending = self.statements(statements(), script, driver)?;
        self.open_files.truncate(outer);
        Ok(ending)
    }

    fn open_file(&mut self, path: &Path) -> Result<()> {
        let canonical = self.env.watch.host().canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if self.open_files.contains(&canonical) {
            let error = Error::new(Code::LOAD_CYCLE, format!("{} loads itself", path.display()));
            return Err(error.with_hint("remove this statement"));
        }
        self.contexts.current_mut().protect_file(path, self.env);
        self.open_files.push(canonical);
        Ok(())
    }

    fn statements<'s>(
        &mut self,
        mut statements: impl Iterator<Item = Result<Statement<'s>>>,
        script: &Script,
        driver: &mut impl Driver,
    ) -> Result<Ending> {
        let mut queue = VecDeque::new();
        loop {
            let read = read_ahead(&mut statements, &mut queue);
            if queue.is_empty() && read.is_ok() {
                return Ok(Ending::Finished);
            }
            if driver.answers_questions() {
                prefetch(&queue, &script.source, self.interpreter, self.contexts.current_mut(), self.env)?;
            }
            while let Some(statement) = queue.pop_front() {
                self.statement(&statement, script, driver)?;
                if self.is_stopped || matches!(statement.action, Action::Lisp) {
                    return Ok(Ending::Stopped);
                }
            }
            if let Err(error) = read {
                driver.unreadable(error)?;
            }
        }
    }

    /// Hands a statement to the driver, within the limits, and passes its notes and warnings on.
    pub(super) fn statement(
        &mut self,
        statement: &Statement<'_>,
        script: &Script,
        driver: &mut impl Driver,
    ) -> Result<()> {
        let site = Site::new(&script.source, statement.span);
        if !matches!(statement.action, Action::Facts(_)) {
            self.env.check_room_for_terms().map_err(|error| error.or_at(&site))?;
            if !matches!(statement.action, Action::Assert(_)) {
                self.text_cache = None;
            }
        }
        let result = driver.statement(statement, &site, script, self);
        for diagnostic in self.env.take_diagnostics().into_iter().chain(self.contexts.current_mut().take_notes()) {
            self.send(Event::Diagnostic(diagnostic));
        }
        result.map_err(|error| error.or_at(&site))
    }

    /// `load "FILE"`, or `demo`, which shows the answers.
    pub(super) fn load_file(&mut self, path: &Path, show_answers: bool, driver: &mut impl Driver) -> Result<()> {
        let script = Script::read(path, &self.env.watch)?;
        let was_silent = self.is_silent;
        self.is_silent |= !show_answers;
        with_stack(|| self.script(&script, driver))?;
        self.is_silent = was_silent;
        Ok(())
    }

    /// `load NAME`.
    pub(super) fn load_library(&mut self, name: &str, driver: &mut impl Driver) -> Result<()> {
        // Libraries may load each other, and then each runs once.
        if self.open_libraries.iter().any(|open| open == name) {
            return Ok(());
        }
        let library = self.env.registry.library(name)?;
        self.contexts.link(&library, self.env)?;
        let rules = Script::bytes(&format!("<library {name}>"), library.rules.as_bytes())?;
        self.open_libraries.push(name.to_owned());
        let ending = self.script(&rules, driver);
        self.open_libraries.pop();
        ending.map(drop)
    }
}
