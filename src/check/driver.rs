//! Running scripts under the eye of a [`Checker`]: for their answers, for their faults, or for their rules alone.

#[cfg(feature = "cli")]
pub(super) mod trial;
#[cfg(feature = "cli")]
pub(super) mod typing;

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashSet;

use super::checker::{Author, Checker, Deferred};
use super::sort_by_place;
use crate::answers::Truth;
use crate::context::{Asked, Context, Contexts, Environment};
use crate::diagnostic::{Code, Diagnostic, Error, Fix, Result, Site, Source, nearest};
use crate::procedure::OutputFile;
use crate::script::{self, Driver, Event, FactObserver, Interpreter, IntoTarget, SaveTarget, Script, ScriptRun};
use crate::syntax::{Action, Asking, ContextAction, Formula, Listing, Question, Statement, Word};
#[cfg(feature = "cli")]
use {crate::watch::Watch, std::path::Path};

/// What [`KnowledgeBase::check`](crate::KnowledgeBase::check) found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Faults {
    /// Each error, failed expectation and contradiction.
    pub errors: Vec<Error>,
    /// Each warning and note.
    pub warnings: Vec<Diagnostic>,
}

/// Why statements are being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RunFor {
    /// To answer their questions.
    Answers,
    /// To find their faults. Questions are only compiled, and an error stops nothing.
    Faults,
    /// For their facts and rules alone. Questions and expectations are skipped, and an error stops nothing.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only pictures need it"))]
    Rules,
}

/// What an editor wants of a run. Each has its own way with some statements, and leaves the others to the purpose.
#[cfg(feature = "cli")]
enum Editor<'c> {
    Typing(typing::Typing<'c>),
    Trial(trial::Trial),
}

/// Shows each statement to a checker, and then does as much of it as the purpose needs.
pub(crate) struct CheckingDriver<'c> {
    checker: &'c mut Checker,
    purpose: RunFor,
    /// Whose statements are running.
    author: Author,
    /// The errors that were passed over so far.
    errors: Vec<Error>,
    /// The names, as written, of the files that are not there, but that an `into` or a `save` would have written.
    unwritten: Vec<String>,
    /// Whether it has gone on without one of those, so that what is there is not what a run would have.
    lacks_a_file: bool,
    /// Whether the checker knows what the current context defined before these statements.
    has_learned: bool,
    /// While `reload` runs, what the checker knew before it.
    set_aside: Option<Checker>,
    #[cfg(feature = "cli")]
    editor: Option<Editor<'c>>,
}

/// Runs scripts for their faults: those of each statement, and those of the knowledge base that they leave.
pub(crate) fn check(
    scripts: &[Script],
    checker: &mut Checker,
    interpreter: &mut Interpreter,
    contexts: &mut Contexts,
    env: &mut Environment,
) -> Faults {
    let _call = env.watch.begin();
    let faults = CheckingDriver::new(checker, RunFor::Faults).run_all(scripts, interpreter, contexts, env);
    completed(faults, contexts.current_mut(), env)
}

/// Adds the faults of the context to those of the statements, and lists each once, in the order of the text.
fn completed(mut faults: Faults, context: &mut Context, env: &mut Environment) -> Faults {
    faults.errors.extend(standing_faults(context, env));
    faults.warnings.extend(env.take_diagnostics());
    // Each question that needs a faulty rule has met it too.
    let mut seen = HashSet::new();
    faults.errors.retain(|error| seen.insert((error.diagnostic().message.clone(), error.diagnostic().sites.clone())));
    // An expectation may have met one of the contradictions already.
    let messages: HashSet<&String> = faults.errors.iter().map(|error| &error.diagnostic().message).collect();
    faults.warnings.retain(|warning| !messages.contains(&warning.message));
    drop(messages);
    sort_by_place(&mut faults.errors, Error::diagnostic);
    sort_by_place(&mut faults.warnings, |warning| warning);
    faults
}

/// The faults of the rules taken together, and the contradictions.
fn standing_faults(context: &mut Context, env: &mut Environment) -> Vec<Error> {
    let mut faults = Vec::from_iter(context.commit(env).err());
    faults.extend(context.program().faults(&env.terms));
    if !env.watch.is_skimming {
        faults.extend(contradictions(context, env));
    }
    faults
}

fn contradictions(context: &mut Context, env: &mut Environment) -> Vec<Error> {
    match env.limited(|env| context.contradictions(env)) {
        Ok(found) => found.warnings().into_iter().map(contradiction_error).collect(),
        Err(error) => vec![error.with_hint("this happened in the search for contradictions")],
    }
}

fn contradiction_error(warning: Diagnostic) -> Error {
    let error = Error::new(Code::CONTRADICTION, warning.message);
    match warning.hint {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}

impl<'c> CheckingDriver<'c> {
    pub fn new(checker: &'c mut Checker, purpose: RunFor) -> Self {
        Self {
            checker,
            purpose,
            author: Author::User,
            errors: Vec::new(),
            unwritten: Vec::new(),
            lacks_a_file: false,
            has_learned: false,
            set_aside: None,
            #[cfg(feature = "cli")]
            editor: None,
        }
    }

    /// Runs scripts one after another, and gathers their errors and warnings.
    pub fn run_all(
        &mut self,
        scripts: &[Script],
        interpreter: &mut Interpreter,
        contexts: &mut Contexts,
        env: &mut Environment,
    ) -> Faults {
        let mut faults = Faults::default();
        for script in scripts {
            let ending = interpreter.run(script, self, contexts, env, &mut |event| {
                match event {
                    Event::Diagnostic(warning) => faults.warnings.push(warning),
                    Event::Unmet(error) => faults.errors.push(error),
                    _ => {}
                }
                ControlFlow::Continue(())
            });
            faults.errors.append(&mut self.errors);
            faults.errors.extend(ending.err());
        }
        faults.warnings.extend(self.checker.last_warnings(contexts.current(), env));
        faults
    }

    /// Lets the checker see what a statement is about to take out of sight.
    fn before_forgetting(&mut self, action: &Action<'_>, context: &mut Context, env: &mut Environment) {
        match action {
            // The checker sees each later statement itself, and a predicate whose facts are gone still counts as defined.
            Action::Context(ContextAction::Remove { .. }) if !self.has_learned => {
                self.checker.learn_definitions(context, env);
                self.has_learned = true;
            }
            Action::Context(ContextAction::SetDefault(_)) => {
                self.checker.learn_definitions(context, env);
                self.has_learned = false;
            }
            Action::ClearKb | Action::SetMode => {
                self.checker.learn_definitions(context, env);
                env.report(self.checker.due_warnings(Deferred::Report, context, env));
                self.checker.clear();
                if self.purpose == RunFor::Faults {
                    self.errors.extend(standing_faults(context, env));
                }
            }
            _ => {}
        }
    }

    /// Does as much of a statement as the purpose needs.
    fn carry_out(&mut self, action: &Action<'_>, site: &Site, script: &Script, run: &mut ScriptRun<'_>) -> Result<()> {
        match (self.purpose, action) {
            (RunFor::Answers, _) => script::execute(action, site, script, run, self),
            (RunFor::Faults, Action::Ask(question)) => self.check_question(question, script, run),
            (RunFor::Faults, Action::Why(formula)) => compile_question(formula, &site.source, run).map(drop),
            (RunFor::Faults, Action::Lookup(formula)) => run.asker().resolve(formula, &site.source).map(drop),
            (RunFor::Faults, Action::Listing(Listing::Asserted(name))) => {
                run.contexts.named(name.as_ref().map(|name| &*name.text)).map(drop)
            }
            (RunFor::Faults, Action::Listing(Listing::BeliefsAbout(subjects))) => {
                run.asker().resolve_constants(subjects, site).map(drop)
            }
            (RunFor::Faults, Action::Save(name)) => self.check_save(name, script, run),
            (RunFor::Faults, Action::Expect { .. }) if self.lacks_a_file => Ok(()),
            (RunFor::Rules, Action::Expect { .. } | Action::Save(_)) => Ok(()),
            (_, Action::Plugin { word, arguments }) => match script::output_file(word, arguments, site, run)? {
                Some(file) if self.purpose == RunFor::Faults => self.check_output(word, &file, script, run),
                Some(_) => Ok(()),
                None => script::execute(action, site, script, run, self),
            },
            (_, Action::Ask(_) | Action::Why(_) | Action::Lookup(_) | Action::Listing(_)) => Ok(()),
            (_, Action::AssertAndInfer(formula)) => script::assert_without_inferring(formula, site, run),
            _ => script::execute(action, site, script, run, self),
        }
    }

    /// Finds the faults of a question that don't depend on its answers.
    fn check_question(&mut self, question: &Question<'_>, script: &Script, run: &mut ScriptRun<'_>) -> Result<()> {
        let source = &script.source;
        if let Some(name) = &question.into
            && let Ok(folder) = run.folder(script)
            && run.env.watch.host().canonicalize(&folder.join(&*name.text)).is_err()
        {
            self.unwritten.push(source.text[name.span.start..name.span.end].to_owned());
        }
        let asked = compile_question(&question.formula, source, run)?;
        for name in question.ranking_variables() {
            if !asked.variables.contains(&run.env.terms.variable(&name.text)?) {
                let error =
                    Error::new(Code::UNKNOWN_VARIABLE, format!("the question has no variable `?{}`", name.text));
                let near = nearest(&name.text, question.formula.loose_names());
                let error = error.with_fixes(near.map(|near| Fix::writing(format!("?{near}"))));
                return Err(error.at(Site::new(source, name.span), ""));
            }
        }
        if let Some(name) = &question.into {
            IntoTarget::named(name, script, run)?;
        }
        // One that stops early may never get to the fault.
        if question.stop.is_some() || run.env.watch.is_skimming {
            return Ok(());
        }
        let truth =
            if matches!(question.kind, Asking::False | Asking::FalseBindings) { Truth::False } else { Truth::True };
        run.contexts.current_mut().try_refusals(&asked, truth, run.env)
    }

    /// Finds out whether a run would refuse to save, and notes a file that only a run makes.
    fn check_save(&mut self, name: &Word<'_>, script: &Script, run: &ScriptRun<'_>) -> Result<()> {
        if !SaveTarget::named(name, script, run)?.exists {
            self.unwritten.push(script.source.text[name.span.start..name.span.end].to_owned());
        }
        Ok(())
    }

    /// Likewise for a command that writes a file.
    fn check_output(&mut self, word: &Word<'_>, file: &OutputFile, script: &Script, run: &ScriptRun<'_>) -> Result<()> {
        let destination = script::output_destination(word, file, script, run)?;
        if destination.file().is_some_and(|path| run.env.watch.host().canonicalize(path).is_err()) {
            self.unwritten.push(format!("\"{}\"", file.name()));
        }
        Ok(())
    }

    /// Notes a statement's error, and excuses the names that the statement might have defined.
    fn pass_over(&mut self, error: Error, action: &Action<'_>, site: &Site, env: &mut Environment) {
        let lacking = match action {
            Action::LoadFacts(_) | Action::Plugin { .. } => Some("rows"),
            Action::Load { .. } => Some("statements"),
            _ => None,
        };
        if let Some(lacking) = lacking
            && let Some(name) = self.unwritten.iter().find(|&name| site.text().contains(name))
        {
            let message = format!(
                "only a run writes {name}, so the check goes on without its {lacking}, and tests no later expectation"
            );
            env.report([Diagnostic::note(Code::LEFT_OUT, message).at(site.clone(), "")]);
            self.lacks_a_file = true;
        } else if !self.lacks_a_file || ![Code::UNKNOWN_COLUMN, Code::UNKNOWN_PROCEDURE].contains(&error.code()) {
            self.errors.push(error.or_at(site));
        }
        match action {
            Action::Load { .. } | Action::LoadLibrary(_) | Action::Plugin { .. } | Action::Restore(_) => {
                self.checker.excuse_all()
            }
            _ => self.checker.excuse(site.text()),
        }
    }
}

fn compile_question(formula: &Formula<'_>, source: &Arc<Source>, run: &mut ScriptRun<'_>) -> Result<Asked> {
    let asked = run.asker().resolve(formula, source)?;
    run.contexts.current_mut().compile_question(&asked, &mut run.env.terms)?;
    Ok(asked)
}

impl Driver for CheckingDriver<'_> {
    fn statement(
        &mut self,
        statement: &Statement<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        let action = &statement.action;
        let warnings = self.checker.observe(action, self.author, &site.source, run.env);
        if let Action::Facts(_) = action {
            // Any fact with an error comes back as a statement of its own.
            return script::execute(action, site, script, run, self);
        }
        if !warnings.is_empty() {
            run.env.report(warnings);
        }
        self.before_forgetting(action, run.contexts.current_mut(), run.env);

        let outer_author = self.author;
        if let Action::LoadLibrary(_) | Action::Plugin { .. } = action {
            self.author = Author::Plugin;
        }
        #[cfg(not(feature = "cli"))]
        let result = self.carry_out(action, site, script, run);
        #[cfg(feature = "cli")]
        let result = match self.editor {
            None => self.carry_out(action, site, script, run),
            Some(Editor::Typing(_)) => self.skim(action, site, script, run),
            Some(Editor::Trial(_)) => self.try_out(action, site, script, run),
        };
        self.author = outer_author;

        let Err(error) = result else { return Ok(()) };
        if self.purpose == RunFor::Answers {
            self.checker.note_failure(site);
            return Err(error);
        }
        self.pass_over(error, action, site, run.env);
        Ok(())
    }

    fn answers_questions(&self) -> bool {
        self.purpose == RunFor::Answers
    }

    fn begin_reload(&mut self) {
        self.set_aside = Some(std::mem::take(self.checker));
        self.has_learned = false;
    }

    fn end_reload(&mut self, is_kept: bool) {
        if let Some(earlier) = self.set_aside.take().filter(|_| !is_kept) {
            *self.checker = earlier;
            self.has_learned = false;
        }
    }

    fn stops_at_errors(&self) -> bool {
        self.purpose == RunFor::Answers
    }

    fn unreadable(&mut self, error: Error, site: &Site) -> Result<()> {
        if self.stops_at_errors() {
            return Err(error);
        }
        self.errors.push(error);
        self.checker.excuse(site.text());
        Ok(())
    }

    #[cfg(feature = "cli")]
    fn read_script(&mut self, path: &Path, watch: &Watch) -> Result<Script> {
        match &mut self.editor {
            Some(Editor::Typing(typing)) => typing.read_script(path, self.checker),
            _ => Script::read(path, watch),
        }
    }
}

impl FactObserver for CheckingDriver<'_> {
    #[inline]
    fn wants_constant(&self, text: &str) -> bool {
        self.checker.doubts_constant(text)
    }

    fn constant(&mut self, text: &str) {
        self.checker.observe_constant(text);
    }

    fn functor(&mut self, name: &str, arity: usize) {
        self.checker.observe_functor(name, arity);
    }

    fn predicate(&mut self, name: &str, arity: usize, negated: bool, site: impl FnOnce() -> Site) {
        self.checker.observe_predicate(name, arity, negated, site);
    }
}
