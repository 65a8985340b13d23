//! One run of a script: its statements in turn, and its listener.

mod driver;
mod load;
mod reload;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::PathBuf;

pub(crate) use self::driver::{Driver, FactObserver};
use super::Interpreter;
use super::event::{Ending, Event, Outcome, Reply};
use super::journal::Change;
use super::prefetch::{prefetch, read_ahead};
use super::questions::Asker;
use super::text::Script;
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Result, Site};
use crate::host::FileAccess;
use crate::syntax::{self, Action, FactReader, Faulty, Runs, Statement};
use crate::term::TextCache;

/// Whether statements run for the first time, or again for `reload`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    First,
    Again {
        /// Whether notes and warnings are dropped, since the user has seen them.
        is_quiet: bool,
        /// Whether `!` draws its conclusions. One that was stopped the first time might never end.
        infers: bool,
    },
}

/// The state of one call of `run`, across the files that it loads.
pub(crate) struct ScriptRun<'a> {
    pub interpreter: &'a mut Interpreter,
    pub contexts: &'a mut Contexts,
    pub env: &'a mut Environment,
    /// The constants of the latest runs of facts, as long as only assertions stand between those.
    pub(super) text_cache: Option<TextCache>,
    pub(super) pass: Pass,
    /// How many statements are running, each within the last.
    depth: usize,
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
                pass: Pass::First,
                depth: 0,
                listener,
                open_files: Vec::new(),
                open_libraries: Vec::new(),
                barred_by,
                is_silent: false,
                is_stopped: false,
            };
            let ending = run.script(script, driver);
            if let Some(path) = &script.path {
                self.note(Change::RuleFile(path.clone()), ending.is_err());
            }
            let ending = ending?;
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

    /// Whether the listener has ended the run.
    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub(super) fn send(&mut self, event: Event) {
        if !matches!(self.pass, Pass::Again { is_quiet: true, .. }) {
            self.is_stopped |= (self.listener)(event).is_break();
        }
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
        let outer = self.open_files.len();
        if let Some(path) = &script.path {
            self.open_file(path)?;
        }
        if driver.stops_at_errors() {
            // A file with a syntax error runs none of its statements.
            for statement in statements() {
                statement?;
                watch.check_signals()?;
            }
        }
        let ending = self.statements(statements(), script, driver)?;
        if script.path.is_some() && !self.is_stopped {
            self.interpreter.partly_loaded.retain(|file| self.open_files.get(outer) != Some(file));
        }
        self.open_files.truncate(outer);
        Ok(ending)
    }

    fn statements<'s>(
        &mut self,
        mut statements: impl Iterator<Item = Result<Statement<'s>, Faulty>>,
        script: &Script,
        driver: &mut impl Driver,
    ) -> Result<Ending> {
        let mut queue = VecDeque::new();
        loop {
            let read = read_ahead(&mut statements, &mut queue);
            if queue.is_empty() && read.is_ok() {
                return Ok(Ending::Finished);
            }
            if driver.answers_questions() && self.pass == Pass::First {
                prefetch(&queue, &script.source, self.interpreter, self.contexts.current_mut(), self.env)?;
            }
            while let Some(statement) = queue.pop_front() {
                self.statement(&statement, script, driver)?;
                if self.is_stopped || matches!(statement.action, Action::Lisp) {
                    return Ok(Ending::Stopped);
                }
            }
            if let Err(faulty) = read {
                self.env.watch.check_signals()?;
                driver.unreadable(faulty.error, &Site::new(&script.source, faulty.span))?;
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
        self.depth += 1;
        let result = driver.statement(statement, &site, script, self);
        self.depth -= 1;
        if self.interpreter.prompt.journal.is_some() && self.depth == 0 && script.path.is_none() {
            self.interpreter.note_typed(&statement.action, &site, result.as_ref().err(), self.contexts, self.env);
        }
        for diagnostic in self.env.take_diagnostics().into_iter().chain(self.contexts.current_mut().take_notes()) {
            self.send(Event::Diagnostic(diagnostic));
        }
        result.map_err(|error| error.or_at(&site))
    }
}
