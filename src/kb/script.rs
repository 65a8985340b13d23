//! Running statements.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::prefetch::read_ahead;
use super::reply::one_line;
use super::{Event, KnowledgeBase, Outcome, Reply};
use crate::check::{Checker, Purpose};
use crate::compile::{Assertion, Best, Resolver};
use crate::data::Seen;
use crate::diagnostic::{Code, Diagnostic, Error, Result, Site, Source};
use crate::host::FileAccess;
use crate::limits::with_stack;
use crate::procedure::{Effect, Invocation, Registry};
use crate::syntax::{self, Action, FactReader, Formula, Runs, Statement, Word};
use crate::term::{TermId, Value};
use crate::watch::Watch;

/// Statements to run, and the folder that their paths start from.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) source: Arc<Source>,
    pub(super) path: Option<PathBuf>,
}

impl Script {
    /// Reads a rule file from the disk. [`KnowledgeBase::read_script`] reads one from a [`Host`](crate::Host).
    ///
    /// # Errors
    /// It can't be read, or is not text.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &Watch::default())
    }

    pub(crate) fn read(path: &Path, watch: &Watch) -> Result<Self> {
        let bytes = crate::data::read_bytes(path, watch)?;
        Ok(Self { path: Some(path.to_owned()), ..Self::bytes(&path.display().to_string(), &bytes)? })
    }

    /// Statements that come from no file. Messages call them `name`, and their paths start from the
    /// current folder. They may use files only with [`FileAccess::All`].
    ///
    /// # Errors
    /// The bytes are not UTF-8, nor UTF-16 with a byte-order mark.
    pub fn bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self { source: syntax::decode(name, bytes)?, path: None })
    }
}

/// How a script ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It ran to its last statement.
    Finished,
    /// Its own `lisp` or the listener ended it.
    Stopped,
}

/// The state of one call of `run`, across the files that it loads.
pub(super) struct Run<'l> {
    pub checker: Option<&'l mut Checker>,
    listener: &'l mut dyn FnMut(Event) -> ControlFlow<()>,
    /// The files that are being run, outermost first.
    open_files: Vec<PathBuf>,
    /// The libraries whose rules are being run.
    open_libraries: Vec<String>,
    /// The constants of the latest runs of facts, as long as only assertions stand between those.
    pub seen: Option<Seen>,
    is_silent: bool,
    /// The setting that keeps this run from files, if one does.
    barred_by: Option<FileAccess>,
    /// Whether the listener has ended the run.
    pub is_stopped: bool,
}

impl Run<'_> {
    /// The folder that a script's paths start from. Every statement gets its paths from here, so none can
    /// touch a file unless that is allowed.
    pub fn folder<'s>(&self, script: &'s Script) -> Result<&'s Path> {
        match self.barred_by {
            Some(access) => Err(access.refusal()),
            None => Ok(script.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))),
        }
    }

    fn reply(&mut self, site: &Site, outcome: Outcome) {
        if !self.is_silent {
            self.send(Event::Reply(Reply { question: one_line(site.text()), outcome }));
        }
    }

    pub fn send(&mut self, event: Event) {
        self.is_stopped |= (self.listener)(event).is_break();
    }
}

impl KnowledgeBase {
    /// Runs statements, and drops the answers to any questions among them. They may use files only with
    /// [`FileAccess::All`].
    ///
    /// # Errors
    /// After a syntax error, nothing has run, and after a failed expectation, everything. After any other error, the
    /// statements before it have.
    pub fn tell(&mut self, statements: &str) -> Result<()> {
        self.run_quietly(&Script::bytes("<statements>", statements.as_bytes())?)
    }

    /// Runs a rule file, and drops the answers to its questions.
    ///
    /// # Errors
    /// The file can't be read, or as for [`tell`](Self::tell).
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.limited(|kb| kb.run_quietly(&Script::read(path.as_ref(), &kb.watch)?))
    }

    fn run_quietly(&mut self, script: &Script) -> Result<()> {
        let (mut diagnostics, mut unmet) = (Vec::new(), None);
        let result = self.run(script, |event| {
            match event {
                Event::Diagnostic(diagnostic) => diagnostics.push(diagnostic),
                Event::Unmet(error) => _ = unmet.get_or_insert(error),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        self.report(diagnostics);
        result.and(unmet.map_or(Ok(()), Err))
    }

    /// Runs a script, and passes each reply, note and warning to `listener`, which may stop the run.
    ///
    /// # Errors
    /// As for [`tell`](Self::tell), except that a failed expectation goes to the listener.
    pub fn run(&mut self, script: &Script, listener: impl FnMut(Event) -> ControlFlow<()>) -> Result<Ending> {
        self.run_with(script, None, listener)
    }

    pub(super) fn run_with(
        &mut self,
        script: &Script,
        checker: Option<&mut Checker>,
        mut listener: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Ending> {
        let barred_by = match self.file_access {
            FileAccess::All => None,
            FileAccess::RuleFiles if script.path.is_some() => None,
            access => Some(access),
        };
        let mut run = Run {
            checker,
            listener: &mut listener,
            open_files: Vec::new(),
            open_libraries: Vec::new(),
            seen: None,
            is_silent: false,
            barred_by,
            is_stopped: false,
        };
        self.limited(|kb| {
            let ending = kb.run_script(script, &mut run)?;
            kb.commit()?;
            Ok(ending)
        })
    }

    fn run_script(&mut self, script: &Script, run: &mut Run<'_>) -> Result<Ending> {
        let commands = self.registry.command_syntax();
        let (source, limits, mut runs) = (&script.source, self.limits(), Runs::default());
        if Runs::are_worth_guessing(&source.text) {
            runs = self.on_pool(|kb| Runs::guess(FactReader::new(source, limits), || kb.watch.check_signals().is_ok()));
        }
        let watch = self.watch.clone();
        let statements = || syntax::statements_in_bulk(source, &commands, &watch, &runs);
        run.read_through(statements(), source, &self.watch)?;
        let outer = run.open_files.len();
        if let Some(path) = &script.path {
            let canonical = self.watch.host().canonicalize(path).unwrap_or_else(|_| path.clone());
            if run.open_files.contains(&canonical) {
                return Err(Error::new(Code::LOAD_CYCLE, format!("{} loads itself", path.display()))
                    .with_hint("remove this statement"));
            }
            self.provenance.read(path, self.watch.host());
            run.open_files.push(canonical);
        }
        let (mut statements, mut queue, mut fault) = (statements(), VecDeque::new(), None);
        let ending = loop {
            if queue.is_empty() {
                if let Some(error) = fault.take() {
                    run.pass_over(error)?;
                }
                fault = read_ahead(&mut statements, &mut queue).err();
                if run.checker.as_ref().is_none_or(|checker| checker.purpose == Purpose::Answer) {
                    self.prefetch(&queue, &script.source)?;
                }
            }
            let statement = match queue.pop_front() {
                Some(statement) => statement,
                None if fault.is_some() => continue,
                None => break Ending::Finished,
            };
            self.run_in_turn(&statement, script, run)?;
            if run.is_stopped || matches!(statement.action, Action::Lisp) {
                break Ending::Stopped;
            }
        };
        run.open_files.truncate(outer);
        Ok(ending)
    }

    /// Runs a statement within the limits, and passes its notes and warnings on.
    pub(super) fn run_in_turn(&mut self, statement: &Statement<'_>, script: &Script, run: &mut Run<'_>) -> Result<()> {
        let site = Site::new(&script.source, statement.span);
        if !matches!(statement.action, Action::Facts(_)) {
            self.watch.check_room(self.terms.growth()).map_err(|error| error.or_at(&site))?;
            run.seen.take_if(|_| !matches!(statement.action, Action::Assert(_)));
        }
        let result = self.run_observed(statement, &site, script, run);
        for diagnostic in self.diagnostics.drain(..).chain(self.program.notes.drain(..)) {
            run.send(Event::Diagnostic(diagnostic));
        }
        result.map_err(|error| error.or_at(&site))
    }

    pub(super) fn run_statement(
        &mut self,
        statement: &Statement<'_>,
        site: &Site,
        script: &Script,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let source = &script.source;
        match &statement.action {
            Action::Assert(formula) => {
                let assertion = self.resolver(site).assertion(formula)?;
                let newest = self.policy.is_automatic.then(|| assertion.formula(&mut self.terms)).transpose()?;
                self.assert(assertion, site)?;
                self.wffs.note_assertion(site);
                self.revise(newest, site)?;
            }
            Action::Facts(spans) => self.run_facts(spans, script, run)?,
            Action::AssertAndInfer(formula) => {
                let formula = self.resolver(site).assertion(formula)?.formula(&mut self.terms)?;
                self.wffs.note_assertion(site);
                run.reply(site, self.assert_and_infer(formula, site)?);
            }
            Action::Ask(question) => {
                let outcome = match &question.into {
                    Some(name) => self.answer_into(question, name, script, run)?,
                    None => self.outcome(question, source)?,
                };
                run.reply(site, outcome);
            }
            Action::Lookup(formula) => run.reply(site, self.look_up(formula, site)?),
            Action::Why(formula) => {
                let asked = self.asked(formula, source, &[])?;
                run.reply(site, Outcome::Proof(self.explain(&asked)?));
            }
            Action::Listing(listing) => run.reply(site, self.run_listing(listing, site)?),
            Action::Context(action) => {
                self.run_context_action(action, site)?.into_iter().for_each(|outcome| run.reply(site, outcome));
            }
            Action::Display(mode) => self.display = *mode,
            Action::Revision(command) => self.run_revision(*command, site)?,
            Action::Expect { count, question } => {
                self.unmet(*count, question, site)?.into_iter().for_each(|error| run.send(Event::Unmet(error)));
            }
            Action::Load { path, show_answers } => {
                let inner = Script::read(&run.folder(script)?.join(&*path.text), &self.watch)?;
                let was_silent = run.is_silent;
                run.is_silent |= !show_answers;
                with_stack(|| self.run_script(&inner, run))?;
                run.is_silent = was_silent;
            }
            Action::LoadLibrary(name) => self.load_library(&name.text, run)?,
            Action::LoadFacts(load) => {
                self.run_load_facts(load, run.folder(script)?, site)?;
                self.revise(None, site)?;
            }
            Action::Keep { predicate, greatest } => {
                let name = self.terms.text(&predicate.text)?;
                let best = if *greatest { Best::Greatest } else { Best::Least };
                self.in_every_context(|kb| kb.program.keep(name, best, &mut kb.terms))?;
            }
            Action::Plugin { word, arguments } => self.run_command(word, arguments, site, script, run)?,
            Action::SetUvbr(on) => self.set_uvbr(*on)?,
            Action::SetMode => {
                if !self.program.is_empty() {
                    let warning = Diagnostic::warning(
                        Code::KNOWLEDGE_CLEARED,
                        "this empties the knowledge base, as it does in SNePS 2",
                    );
                    self.report([warning
                        .at(site.clone(), "")
                        .with_hint("to keep what was loaded before, write `set-uvbr on` instead")]);
                }
                self.clear()?;
                self.set_uvbr(true)?;
            }
            Action::ClearKb => self.clear()?,
            Action::ClearInfer => self.evaluator.reset(),
            Action::Lisp | Action::Ignored => {}
        }
        Ok(())
    }

    fn load_library(&mut self, name: &str, run: &mut Run<'_>) -> Result<()> {
        // Libraries may load each other, and then each runs once.
        if run.open_libraries.iter().any(|open| open == name) {
            return Ok(());
        }
        let rules = self.link_library(name)?;
        run.open_libraries.push(name.to_owned());
        let ending = self.run_script(&rules, run);
        run.open_libraries.pop();
        ending.map(drop)
    }

    /// Makes a closed formula a hypothesis.
    pub(super) fn assume(&mut self, formula: TermId, site: &Site) -> Result<()> {
        self.assert(Resolver::assertion_of(formula, &self.terms), site)
    }

    fn assert(&mut self, assertion: Assertion, site: &Site) -> Result<()> {
        match assertion {
            Assertion::Fact(key, row) => {
                let fill = |rows: &mut Vec<TermId>| rows.extend(if row.is_empty() { &[TermId(0)] } else { &row[..] });
                let predicate = self.program.add_facts(key, Some(site), &mut self.terms, fill)?;
                self.provenance.stated(predicate, &row, [site.clone()]);
                Ok(())
            }
            Assertion::Formula(formula) => self.program.assert(formula, site, &mut self.terms),
        }
    }

    fn run_command(
        &mut self,
        word: &Word<'_>,
        arguments: &[Formula<'_>],
        site: &Site,
        script: &Script,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let command = self.registry.command(&word.text)?;
        let mut values = Vec::new();
        for argument in arguments {
            let term = self.resolver(site).constant(argument)?;
            values.push(Value::from(self.terms.get(term)));
        }
        let mut invocation = Invocation {
            arguments: &values,
            folder: run.folder(script),
            effects: Vec::new(),
            strays: Vec::new(),
            paths: Default::default(),
            states: self.states.clone(),
            watch: self.watch.clone(),
        };
        self.in_every_context(|kb| {
            kb.evaluator.reset();
            Ok(())
        })?;
        let result = self.on_pool(|_| Registry::guard(|| command.run(&mut invocation)));
        let paths = invocation.paths.take();
        // The command may have hidden the refusal, or put an error of its own in its place.
        if !paths.is_empty() {
            invocation.folder?;
        }
        result
            .unwrap_or_else(|panic| Err(Error::new(Code::PLUGIN_PANIC, format!("`{}` failed: {panic}", word.text))))?;
        self.states = invocation.states;
        for path in &paths {
            self.provenance.read(path, self.watch.host());
        }
        self.add_strays_of_command(invocation.strays)?;
        for effect in invocation.effects {
            match effect {
                Effect::Assert(formula) => {
                    let formula = self.terms.value(&formula)?;
                    self.assume(formula, site)?;
                }
                Effect::Rows { predicate, arity, values, cells } => {
                    self.add_coded_rows(&predicate, arity, &values, &cells, site)?
                }
                Effect::Tell(text) => {
                    let told = Script::bytes(&format!("<{} at {site}>", word.text), text.as_bytes())?;
                    self.run_script(&told, run)?;
                }
                Effect::Report(diagnostic) => self.report([diagnostic]),
            }
        }
        Ok(())
    }
}
