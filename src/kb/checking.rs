//! Running statements under the eye of a [`Checker`].

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashSet;

use super::script::Run;
use super::{Ending, Event, KnowledgeBase, Script};
use crate::check::{Checker, Faults, Purpose, sort_by_place};
use crate::compile::Name;
use crate::diagnostic::{Diagnostic, Error, Result, Site, Source};
use crate::syntax::{self, Action, ContextAction, Formula, Statement, Word};
use crate::watch::Watch;

impl KnowledgeBase {
    /// Like [`run`](Self::run), and also warns about the slips within each statement. Call
    /// [`last_warnings`](Self::last_warnings) for the others.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_checked(
        &mut self,
        script: &Script,
        checker: &mut Checker,
        listener: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Ending> {
        self.run_with(script, Some(checker), listener)
    }

    /// The warnings that had to wait for the end of the input, such as that nothing defines a predicate.
    pub fn last_warnings(&self, checker: &mut Checker) -> Vec<Diagnostic> {
        self.describe_to(checker);
        checker.settle(false)
    }

    /// Runs scripts without answering their questions, and goes on after each error. It tests their expectations,
    /// and counts a contradiction in the current context as an error.
    pub fn check(&mut self, scripts: &[Script], checker: &mut Checker) -> Faults {
        let _call = self.watch.begin();
        let mut faults = self.rehearse(scripts, checker, Purpose::Check);
        faults.errors.extend(self.standing_faults());
        faults.warnings.extend(self.take_diagnostics());
        let messages: HashSet<String> = faults.errors.iter().map(|error| error.diagnostic().message.clone()).collect();
        // An expectation may have met one of the contradictions already.
        faults.warnings.retain(|warning| !messages.contains(&warning.message));
        sort_by_place(&mut faults.errors, Error::diagnostic);
        sort_by_place(&mut faults.warnings, |warning| warning);
        faults
    }

    /// The faults of the rules taken together, and the contradictions.
    fn standing_faults(&mut self) -> Vec<Error> {
        let mut faults = Vec::from_iter(self.commit().err());
        faults.extend(self.program.faults(&self.terms));
        match self.contradictions() {
            Ok(found) => faults.extend(
                found
                    .warnings()
                    .into_iter()
                    .map(|warning| warning.hint.into_iter().fold(Error::input(warning.message), Error::with_hint)),
            ),
            Err(error) => faults.push(error.with_hint("this happened in the search for contradictions")),
        }
        faults
    }

    /// The contradictions that the latest question to meet any has warned of.
    #[cfg(feature = "cli")]
    pub(crate) fn take_met_contradictions(&mut self) -> Vec<super::Contradiction> {
        std::mem::take(&mut self.met_contradictions)
    }

    /// Runs scripts without answering their questions.
    pub(crate) fn rehearse(&mut self, scripts: &[Script], checker: &mut Checker, purpose: Purpose) -> Faults {
        let mut faults = Faults::default();
        checker.purpose = purpose;
        for script in scripts {
            let ending = self.run_with(script, Some(checker), |event| {
                match event {
                    Event::Diagnostic(warning) => faults.warnings.push(warning),
                    Event::Unmet(error) => faults.errors.push(error),
                    _ => {}
                }
                ControlFlow::Continue(())
            });
            faults.errors.append(&mut checker.errors);
            match ending {
                Ok(Ending::Stopped) => break,
                other => faults.errors.extend(other.err()),
            }
        }
        checker.purpose = Purpose::Answer;
        faults.warnings.extend(self.last_warnings(checker));
        faults
    }

    /// A script's text in the standard layout, with its comments and its meaning.
    ///
    /// # Errors
    /// It has a syntax error.
    pub fn format(&self, script: &Script) -> Result<String> {
        syntax::formatted(&script.source, &|word| self.registry.command(word).is_some(), self.limits())
    }

    /// The words of the commands that plugins have registered.
    #[cfg(feature = "cli")]
    pub(crate) fn command_words(&self) -> Vec<String> {
        self.registry.command_words()
    }

    /// The modes of each procedure, by its name.
    #[cfg(feature = "cli")]
    pub(crate) fn procedure_modes(&self) -> impl Iterator<Item = (&str, String)> {
        self.registry
            .procedures()
            .iter()
            .map(|attached| (&*attached.signature.name, attached.signature.describe_modes()))
    }

    /// Tells `checker` of the procedures, and of the predicates that no statement that it saw has defined.
    pub(crate) fn describe_to(&self, checker: &mut Checker) {
        for signature in self.registry.procedures().iter().map(|attached| &attached.signature) {
            checker.predicates.add_procedure(&signature.name, signature.arity(), &signature.reads);
        }
        for predicate in self.program.predicates.ids().map(|id| &self.program.predicates[id]) {
            if let (Name::User(name), false) = (predicate.key.name, predicate.is_empty())
                && let Some(name) = self.terms.symbol_text(name)
            {
                let definition = checker.predicates.entry(name, predicate.key.arity);
                if predicate.key.negated {
                    definition.signs.fails = true;
                } else if predicate.facts > 0 || predicate.clauses.len() > definition.circular_rules {
                    definition.signs.holds = true;
                }
            }
        }
        self.provenance.rowless.iter().for_each(|name| checker.predicates.excuse(name));
    }

    /// Runs a statement, after any checker has seen it.
    pub(super) fn run_observed(
        &mut self,
        statement: &Statement<'_>,
        site: &Site,
        script: &Script,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let Some(checker) = run.checker.as_deref_mut() else { return self.run_statement(statement, site, script, run) };
        let action = &statement.action;
        let slips = checker.observe(statement, &site.source, &|name| self.terms.find_text(name).is_some());
        if !slips.is_empty() {
            self.report(slips);
        }
        if let Action::ClearKb
        | Action::SetMode
        | Action::Context(ContextAction::Remove { .. } | ContextAction::SetDefault(_)) = action
        {
            self.describe_to(checker);
        }
        if let (Action::ClearKb | Action::SetMode, Purpose::Check) = (action, checker.purpose) {
            checker.errors.extend(self.standing_faults());
        }
        let is_built_in = usize::from(matches!(action, Action::LoadLibrary(_) | Action::Plugin { .. }));
        checker.built_in_depth += is_built_in;
        let result = match (action, checker.purpose) {
            (Action::Ask(question), Purpose::Check) => {
                self.compile_question(&question.formula, question.order_by.as_ref().map(|by| &by.0), &site.source)
            }
            (Action::Why(formula), Purpose::Check) => self.compile_question(formula, None, &site.source),
            (Action::AssertAndInfer(formula), Purpose::Check | Purpose::Load) => self.only_assert(formula, site),
            (Action::Ask(_) | Action::Expect { .. }, Purpose::Load) => Ok(()),
            (Action::Why(_) | Action::Lookup(_) | Action::Listing(_), Purpose::Check | Purpose::Load) => Ok(()),
            _ => self.run_statement(statement, site, script, run),
        };
        let Some(checker) = run.checker.as_deref_mut() else { return result };
        checker.built_in_depth -= is_built_in;
        match result {
            Err(error) if checker.purpose != Purpose::Answer => {
                checker.errors.push(error.or_at(site));
                match action {
                    Action::Load { .. } | Action::LoadLibrary(_) | Action::Plugin { .. } => checker.excuse_all(),
                    _ => checker.excuse(site.text()),
                }
                Ok(())
            }
            Err(error) => {
                checker.unrun.push(site.clone());
                Err(error)
            }
            Ok(()) => Ok(()),
        }
    }

    /// Does the part of `F!` that lasts.
    fn only_assert(&mut self, formula: &Formula<'_>, site: &Site) -> Result<()> {
        let formula = self.resolver(site).assertion(formula)?.formula(&mut self.terms)?;
        self.wffs.note_assertion(site);
        self.assume(formula, site)?;
        self.revise(Some(formula), site)
    }

    /// Compiles a question, so that its faults show, and does not answer it.
    fn compile_question(
        &mut self,
        formula: &Formula<'_>,
        order_by: Option<&Word<'_>>,
        source: &Arc<Source>,
    ) -> Result<()> {
        let asked = self.asked(formula, source, &[])?;
        let query = self.program.query(asked.formula, &asked.variables, false, &asked.site, &mut self.terms)?;
        let verdict = self.program.check_query(&query, &self.terms);
        // Its clauses would be blamed again, and for a later question of the same form.
        verdict.inspect_err(|_| self.program.forget_questions())?;
        match order_by {
            Some(name) if !asked.variables.contains(&self.terms.variable(&name.text)?) => {
                let error = Error::input(format!("the question has no variable `?{}`", name.text));
                Err(error.at(Site::new(source, name.span), ""))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(feature = "cli")]
impl Script {
    /// Statements that were typed.
    pub(crate) fn text(name: &str, text: &str) -> Self {
        Self { source: Source::new(name, text.replace("\r\n", "\n").replace('\r', "\n")), path: None }
    }
}

impl Run<'_> {
    /// Refuses a script with a syntax error. A check notes each one, and goes on.
    pub(super) fn read_through(
        &mut self,
        source: &Arc<Source>,
        is_command: &dyn Fn(&str) -> bool,
        watch: &Watch,
    ) -> Result<()> {
        let mut statements = syntax::statements(source, is_command, watch.limits);
        let Some(checker) = self.checker.as_deref_mut().filter(|checker| checker.purpose != Purpose::Answer) else {
            return statements.try_for_each(|statement| statement.and_then(|_| watch.check_signals()));
        };
        let (mut read_to, mut is_skipping) = (0, false);
        for statement in statements {
            match statement {
                Ok(statement) => {
                    if std::mem::take(&mut is_skipping) {
                        checker.excuse(&source.text[read_to..statement.span.start]);
                    }
                    read_to = statement.span.end;
                }
                Err(error) => {
                    checker.errors.push(error);
                    is_skipping = true;
                }
            }
        }
        if is_skipping {
            checker.excuse(&source.text[read_to..]);
        }
        Ok(())
    }
}
