//! [`KnowledgeBase`], the library's facade. Each method hands its work to the type that owns the state.
//!
//! This file has what users tell, `questions` what they ask, and `settings` how they set a knowledge base up.

#[cfg(feature = "cli")]
mod for_cli;
mod into_row;
mod questions;
mod settings;

use std::ops::ControlFlow;
use std::path::Path;

pub use into_row::IntoRow;

use crate::check::{self, Checker, CheckingDriver, Deferred, Faults, RunFor};
use crate::context::{Contexts, Environment, FactFile, Sought};
use crate::data::{Clauses, Frame};
use crate::diagnostic::{Diagnostic, Result};
use crate::script::{Direct, Ending, Event, Interpreter, Script};
use crate::syntax;
use crate::term::Value;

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
    env: Environment,
    contexts: Contexts,
    interpreter: Interpreter,
}

impl KnowledgeBase {
    /// An empty knowledge base, without the built-in plugins: it has no arithmetic, no `load bayes` and no `load-data`.
    pub fn bare() -> Self {
        Self::from_parts(Environment::default(), Contexts::default(), Interpreter::default())
    }

    fn from_parts(mut env: Environment, mut contexts: Contexts, interpreter: Interpreter) -> Self {
        contexts.share_watch(&mut env);
        Self { env, contexts, interpreter }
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
        Self::from_parts(self.env.fork(), self.contexts.fork(), self.interpreter.fork())
    }

    /// Forgets all facts, rules, contexts and loaded libraries, as `clearkb` does. Settings and all that is
    /// registered stay.
    ///
    /// # Errors
    /// There is no room for more terms.
    pub fn clear(&mut self) -> Result<()> {
        self.interpreter.clear(&mut self.contexts, &mut self.env)
    }

    /// The notes and warnings since the last call, other than those that [`run`](Self::run) passed on.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.env.take_diagnostics()
    }
}

/// # Statements
impl KnowledgeBase {
    /// Runs statements, and drops the answers to any questions among them. They may use files only with
    /// [`FileAccess::All`](crate::FileAccess::All).
    ///
    /// # Errors
    /// After a syntax error, nothing has run, and after a failed expectation, everything. After any other error, the
    /// statements before it have.
    pub fn tell(&mut self, statements: &str) -> Result<()> {
        let script = Script::bytes("<statements>", statements.as_bytes())?;
        self.interpreter.run_quietly(&script, &mut Direct, &mut self.contexts, &mut self.env)
    }

    /// Runs a rule file, and drops the answers to its questions.
    ///
    /// # Errors
    /// The file can't be read, or as for [`tell`](Self::tell).
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.env.limited(|env| {
            let script = Script::read(path.as_ref(), &env.watch)?;
            self.interpreter.run_quietly(&script, &mut Direct, &mut self.contexts, env)
        })
    }

    /// Writes a rule file that gives this knowledge base back, as the statement `save` does. It is written whole or not
    /// at all. What the program has registered is not in it, and must be registered again before it is loaded.
    ///
    /// # Errors
    /// The name does not end in `.snlog`, or the file is there and is not as `save` wrote it. Or it can't be written,
    /// a limit is reached, or a hypothesis that was built as a [`Value`] is one that no statement can say.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.env.limited(|env| self.interpreter.save(path.as_ref(), &mut self.contexts, env))
    }

    /// Reads a rule file from the host, for [`run`](Self::run), [`check`](Self::check) or [`format`](Self::format).
    ///
    /// # Errors
    /// It can't be read within the limits, or is not text.
    pub fn read_script(&mut self, path: impl AsRef<Path>) -> Result<Script> {
        self.env.limited(|env| Script::read(path.as_ref(), &env.watch))
    }

    /// Runs a script, and passes each reply, note and warning to `listener`, which may stop the run.
    ///
    /// # Errors
    /// As for [`tell`](Self::tell), except that a failed expectation goes to the listener.
    pub fn run(&mut self, script: &Script, mut listener: impl FnMut(Event) -> ControlFlow<()>) -> Result<Ending> {
        self.interpreter.run(script, &mut Direct, &mut self.contexts, &mut self.env, &mut listener)
    }

    /// Like [`run`](Self::run), and also warns about the slips within each statement. Call
    /// [`last_warnings`](Self::last_warnings) for the others.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_checked(
        &mut self,
        script: &Script,
        checker: &mut Checker,
        mut listener: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Ending> {
        let mut driver = CheckingDriver::new(checker, RunFor::Answers);
        self.interpreter.run(script, &mut driver, &mut self.contexts, &mut self.env, &mut listener)
    }

    /// Like [`run_checked`](Self::run_checked), for a host that stays open. The listener also gets the
    /// [warnings that are due](Self::due_warnings), and the first failed expectation is an error, as for `tell`.
    ///
    /// # Errors
    /// As for [`tell`](Self::tell).
    pub fn run_live(
        &mut self,
        script: &Script,
        checker: &mut Checker,
        mut listener: impl FnMut(Event),
    ) -> Result<Ending> {
        let mut unmet = None;
        let ending = self.run_checked(script, checker, |event| {
            match event {
                Event::Unmet(error) => _ = unmet.get_or_insert(error),
                other => listener(other),
            }
            ControlFlow::Continue(())
        });
        for warning in self.due_warnings(checker) {
            listener(Event::Diagnostic(warning));
        }
        unmet.map_or(Ok(ending?), Err)
    }

    /// The warnings that had to wait for the end of the input, such as that nothing defines a predicate.
    pub fn last_warnings(&self, checker: &mut Checker) -> Vec<Diagnostic> {
        checker.last_warnings(self.contexts.current(), &self.env)
    }

    /// For a host that stays open, those of them that no later statement is likely to settle.
    pub fn due_warnings(&self, checker: &mut Checker) -> Vec<Diagnostic> {
        if checker.has_doubts() {
            checker.learn_definitions(self.contexts.current(), &self.env);
        }
        checker.due_warnings(Deferred::Keep, self.contexts.current(), &self.env)
    }

    /// Runs scripts without answering their questions, and goes on after each error. It tests their expectations,
    /// and counts a contradiction in the current context as an error.
    pub fn check(&mut self, scripts: &[Script], checker: &mut Checker) -> Faults {
        check::check(scripts, checker, &mut self.interpreter, &mut self.contexts, &mut self.env)
    }

    /// Looks for a rule that can never give a procedure enough of its arguments. A question reports
    /// such a rule only if it needs it.
    ///
    /// # Errors
    /// The first such rule.
    pub fn check_modes(&self) -> Result<()> {
        self.contexts.current().program().check_modes(&self.env.terms)
    }

    /// A script's text in the standard layout, with its comments and its meaning.
    ///
    /// # Errors
    /// It has a syntax error.
    pub fn format(&self, script: &Script) -> Result<String> {
        syntax::formatted(&script.source, &self.env.registry.command_syntax(), &self.env.watch)
    }
}

/// # Facts
impl KnowledgeBase {
    /// Asserts a fact for each row. Nothing is parsed, so any text is safe as a value.
    ///
    /// # Errors
    /// The rows differ in length, a value holds a set, or a limit is reached. No row is added then.
    pub fn add_facts(&mut self, predicate: &str, rows: impl IntoIterator<Item = impl IntoRow>) -> Result<()> {
        let rows = rows.into_iter().map(IntoRow::into_values);
        self.env.limited(|env| self.contexts.current_mut().add_value_rows(predicate, rows, env))
    }

    /// Asserts a fact for each row of a frame, as `load-facts` does for a typed file. If a `declare` names its columns,
    /// it chooses them and gives their types.
    ///
    /// # Errors
    /// A cell is an infinity or breaks a declared type, or a limit is reached. No row is added then.
    pub fn add_frame(&mut self, predicate: &str, frame: Frame<'_>) -> Result<()> {
        self.env.limited(|env| {
            let rows = env.on_pool(|env| frame.read(&env.watch))?;
            self.contexts.current_mut().load_facts(&FactFile::frame(predicate, &rows), env)
        })
    }

    /// Runs a plugin's statement, which gets a frame in place of the data file that it names.
    pub(crate) fn tell_with_frame(&mut self, statement: &str, frame: Frame<'_>) -> Result<()> {
        let script = Script::bytes("<statements>", statement.as_bytes())?;
        self.env.limited(|env| {
            env.lent_frame = Some(env.on_pool(|env| frame.read(&env.watch))?);
            let result = self.interpreter.run_quietly(&script, &mut Direct, &mut self.contexts, env);
            env.lent_frame = None;
            result
        })
    }

    /// Asserts a fact for each row of a file with no header, as `load-facts` does.
    ///
    /// # Errors
    /// The file can't be read, or is not a table. No row is added then.
    pub fn load_facts(&mut self, predicate: &str, path: impl AsRef<Path>) -> Result<()> {
        self.load_facts_with(predicate, path, &Clauses::default())
    }

    /// Like [`Self::load_facts`], with the clauses that would follow the file's name.
    ///
    /// # Errors
    /// As for `load_facts`.
    pub fn load_facts_with(&mut self, predicate: &str, path: impl AsRef<Path>, clauses: &Clauses) -> Result<()> {
        let file = FactFile::whole(predicate, path.as_ref(), clauses);
        self.env.limited(|env| self.contexts.current_mut().load_facts(&file, env))
    }

    /// Removes the hypotheses that match a pattern, such as `Edge(a,?y)` or `wff3`, as
    /// `remove-from-context` does, and returns how many there were. What rested only on them is gone too.
    ///
    /// ```
    /// let mut kb = belfrog::KnowledgeBase::new();
    /// kb.tell("all(x)(Frog(x) => Swims(x)).  Frog({fay, tim}).")?;
    /// assert_eq!(kb.retract("Frog(tim)")?, 1);
    /// assert_eq!(kb.ask("Swims(?x)")?.to_string(), "Swims(fay)\n");
    /// # Ok::<(), belfrog::Error>(())
    /// ```
    ///
    /// # Errors
    /// The text is not one formula, or a limit is reached.
    pub fn retract(&mut self, pattern: &str) -> Result<usize> {
        self.retract_with::<Value>(pattern, [])
    }

    /// Like [`retract`](Self::retract), with values in place of some of the variables. A value is never parsed.
    ///
    /// # Errors
    /// As for `retract`, or the pattern lacks one of these variables.
    pub fn retract_with<'n, V: Into<Value>>(
        &mut self,
        pattern: &str,
        values: impl IntoIterator<Item = (&'n str, V)>,
    ) -> Result<usize> {
        let context = self.contexts.current_mut();
        let mut asker = self.interpreter.asker(context, &mut self.env);
        let given = asker.given(values)?;
        let pattern = asker.sought_text(pattern, &given)?;
        self.env.limited(|env| context.retract(&pattern, env))
    }

    /// Removes one hypothesis, and returns whether it was there. A value is never parsed.
    ///
    /// # Errors
    /// A limit is reached.
    pub fn retract_value(&mut self, hypothesis: &Value) -> Result<bool> {
        let sought = Sought::exactly(self.env.terms.value(hypothesis)?);
        let count = self.env.limited(|env| self.contexts.current_mut().retract(&sought, env))?;
        Ok(count > 0)
    }
}
