//! Running statements under the eye of a [`Checker`].

use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::HashSet;

use super::ask::Asked;
use super::script::Run;
use super::{Ending, Event, KnowledgeBase, Script};
use crate::check::{Checker, Faults, Purpose, sort_by_place};
use crate::compile::{Key, Name};
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, Site, Source};
use crate::syntax::{self, Action, Asking, ContextAction, Formula, Listing, Question, Statement, Word};
use crate::watch::Watch;

/// The most rows that a check derives to see whether a question is refused.
const TRIAL_ROWS: usize = 200_000;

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
        self.settle(checker, false)
    }

    /// The warnings that are due, once `checker` has been told what is defined.
    pub(crate) fn settle(&self, checker: &mut Checker, more_may_come: bool) -> Vec<Diagnostic> {
        checker.settle(more_may_come, &|name, arity, constants| self.search_facts(name, arity, constants))
    }

    fn search_facts(&self, name: &str, arity: usize, constants: &[&str]) -> Option<Vec<bool>> {
        let id = self.program.predicates.find(Key::positive(Name::User(self.terms.find_text(name)?), arity))?;
        if self.program.predicates[id].facts == 0 || !self.program.predicates[id].clauses.is_empty() {
            return None;
        }
        let wanted: Vec<_> = constants.iter().map(|constant| self.terms.find_text(constant)).collect();
        let (mut missing, mut opened): (HashSet<_>, _) = (wanted.iter().flatten().copied().collect(), HashSet::new());
        let mut pending = self.evaluator.facts(id, &[]);
        pending.extend(self.program.new_facts.get(&id).into_iter().flatten());
        while let Some(term) = pending.pop().filter(|_| !missing.is_empty()) {
            match self.terms.parts(term.unnegated()) {
                Some((_, parts)) if opened.insert(term) => pending.extend(parts),
                _ => _ = missing.remove(&term.unnegated()),
            }
        }
        Some(wanted.iter().map(|id| id.is_some_and(|id| !missing.contains(&id))).collect())
    }

    /// Runs scripts without answering their questions, and goes on after each error. It tests their expectations,
    /// and counts a contradiction in the current context as an error.
    pub fn check(&mut self, scripts: &[Script], checker: &mut Checker) -> Faults {
        let _call = self.watch.begin();
        let mut faults = self.rehearse(scripts, checker, Purpose::Check);
        faults.errors.extend(self.standing_faults());
        faults.warnings.extend(self.take_diagnostics());
        // Each question that needs a faulty rule has met it too.
        let mut seen = HashSet::new();
        faults
            .errors
            .retain(|error| seen.insert((error.diagnostic().message.clone(), error.diagnostic().sites.clone())));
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
            Ok(found) => faults.extend(found.warnings().into_iter().map(|warning| {
                warning.hint.into_iter().fold(Error::new(Code::CONTRADICTION, warning.message), Error::with_hint)
            })),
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
            faults.errors.extend(ending.err());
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
        syntax::formatted(&script.source, &self.registry.command_syntax(), &self.watch)
    }

    /// The procedures, commands and libraries.
    #[cfg(feature = "cli")]
    pub(crate) fn registry(&self) -> &crate::procedure::Registry {
        &self.registry
    }

    /// Tells `checker` of the procedures, and of the predicates that no statement that it saw has defined.
    pub(crate) fn describe_to(&self, checker: &mut Checker) {
        for signature in self.registry.procedures().iter().map(|attached| &attached.signature) {
            checker.predicates.add_procedure(&signature.name, signature.arity(), &signature.reads);
        }
        for library in self.registry.libraries() {
            for (name, arity) in &library.predicates {
                let hint = format!("`load {}` brings in the rules for `{name}`", library.name);
                checker.predicates.offer(name, *arity, hint);
            }
            for signature in library.procedures.iter().map(|attached| &attached.signature) {
                let hint = format!("`load {}` brings in the procedure `{}`", library.name, signature.name);
                checker.predicates.offer(&signature.name, signature.arity(), hint);
            }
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
        if let Action::Facts(spans) = action {
            checker.unrun.clear();
            return self.run_facts(spans, script, run);
        }
        let slips =
            checker.observe(statement, &site.source, &self.registry, &|name| self.terms.find_text(name).is_some());
        if !slips.is_empty() {
            self.report(slips);
        }
        if let Action::ClearKb
        | Action::SetMode
        | Action::Context(ContextAction::Remove { .. } | ContextAction::SetDefault(_)) = action
        {
            self.describe_to(checker);
        }
        if let Action::ClearKb | Action::SetMode = action {
            self.report(self.settle(checker, false));
            checker.clear();
            if checker.purpose == Purpose::Check {
                checker.errors.extend(self.standing_faults());
            }
        }
        let is_built_in = usize::from(matches!(action, Action::LoadLibrary(_) | Action::Plugin { .. }));
        checker.built_in_depth += is_built_in;
        let result = match (action, checker.purpose) {
            (Action::Ask(question), Purpose::Check) => self.check_question(question, script, run),
            (Action::Why(formula), Purpose::Check) => self.compile_question(formula, None, &site.source).map(drop),
            (Action::Lookup(formula), Purpose::Check) => self.sought(formula, site).map(drop),
            (Action::Listing(Listing::Asserted(name)), Purpose::Check) => self.within_named(name.as_ref(), |_| Ok(())),
            (Action::Listing(Listing::BeliefsAbout(subjects)), Purpose::Check) => {
                subjects.iter().try_for_each(|subject| self.resolver(site).constant(subject).map(drop))
            }
            (Action::AssertAndInfer(formula), Purpose::Check | Purpose::Load) => self.only_assert(formula, site),
            (Action::Ask(_) | Action::Expect { .. }, Purpose::Load) => Ok(()),
            (Action::Why(_) | Action::Lookup(_) | Action::Listing(_), Purpose::Check | Purpose::Load) => Ok(()),
            _ => self.run_statement(statement, site, script, run),
        };
        let Some(checker) = run.checker.as_deref_mut() else { return result };
        checker.built_in_depth -= is_built_in;
        match result {
            Err(error) if checker.purpose != Purpose::Answer => {
                let is_load = matches!(action, Action::LoadFacts(_) | Action::Plugin { .. });
                match checker.unwritten.iter().find(|&name| is_load && site.text().contains(name)) {
                    Some(name) => {
                        let message = format!("only a run writes {name}, so the check goes on without its rows");
                        self.report([Diagnostic::note(Code::LEFT_OUT, message).at(site.clone(), "")]);
                    }
                    None => checker.errors.push(error.or_at(site)),
                }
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

    /// Finds the faults of a question that don't depend on its answers.
    fn check_question(&mut self, question: &Question<'_>, script: &Script, run: &mut Run<'_>) -> Result<()> {
        if let Some(name) = &question.into
            && let Ok(folder) = run.folder(script)
            && self.watch.host().canonicalize(&folder.join(&*name.text)).is_err()
            && let Some(checker) = run.checker.as_deref_mut()
        {
            checker.unwritten.push(script.source.text[name.span.start..name.span.end].to_owned());
        }
        let order_by = question.order_by.as_ref().map(|by| &by.0);
        let asked = self.compile_question(&question.formula, order_by, &script.source)?;
        if let Some(name) = question.into.as_ref() {
            self.target(name, script, run)?;
        }
        // One that stops early may never get to the fault.
        if question.stop.is_some() {
            return Ok(());
        }
        self.try_refusals(&asked, !matches!(question.kind, Asking::False | Asking::FalseBindings))
    }

    /// A plan may have a step that refuses any row, as where nothing binds a variable. A short trial shows whether
    /// a row gets there.
    fn try_refusals(&mut self, asked: &Asked, holds: bool) -> Result<()> {
        let (formula, site, limits) = (asked.formula.negated_if(!holds), &asked.site, self.limits());
        if self.ground_rule(formula).is_some() {
            return Ok(());
        }
        self.watch.limits.derived_facts = limits.derived_facts.min(TRIAL_ROWS);
        let trial = self.evaluate(site, |kb| {
            let query = kb.program.query(formula, &asked.variables, false, site, &mut kb.terms)?;
            if kb.evaluator.may_refuse(&query, &mut kb.program, &mut kb.terms)? {
                kb.evaluator.solve(&query, None, &mut kb.program, &mut kb.terms)?;
            }
            Ok(())
        });
        self.watch.limits = limits;
        match trial {
            Err(error) if error.kind() == ErrorKind::Limit && !error.is_shortage() => self.watch.check(),
            trial => trial,
        }
    }

    /// Compiles a question, so that its faults show, and does not answer it.
    fn compile_question(
        &mut self,
        formula: &Formula<'_>,
        order_by: Option<&Word<'_>>,
        source: &Arc<Source>,
    ) -> Result<Asked> {
        let asked = self.asked(formula, source, &[])?;
        let query = self.program.query(asked.formula, &asked.variables, false, &asked.site, &mut self.terms)?;
        let verdict = self.program.check_query(&query, &self.terms);
        // Its clauses would be blamed again, and for a later question of the same form.
        verdict.inspect_err(|_| self.program.forget_questions())?;
        match order_by {
            Some(name) if !asked.variables.contains(&self.terms.variable(&name.text)?) => {
                let error =
                    Error::new(Code::UNKNOWN_VARIABLE, format!("the question has no variable `?{}`", name.text));
                Err(error.at(Site::new(source, name.span), ""))
            }
            _ => Ok(asked),
        }
    }

    /// The current context's statements other than facts, as they print.
    #[cfg(feature = "cli")]
    pub(crate) fn printed_rules(&self) -> String {
        let statements = self.program.statements.formulas().map(|formula| self.terms.get(formula));
        statements
            .filter(|term| term.form() != Some(crate::term::Form::Apply))
            .map(|rule| format!("{rule}.\n"))
            .collect()
    }
}

#[cfg(feature = "cli")]
impl Script {
    /// Statements that were typed.
    pub(crate) fn text(name: &str, text: &str) -> Self {
        Self { source: Source::typed(name, text), path: None }
    }
}

impl Run<'_> {
    /// Meets a statement that can't be parsed when its turn comes. [`Self::read_through`] has seen any syntax error,
    /// but there may be less memory now.
    pub(super) fn pass_over(&mut self, error: Error) -> Result<()> {
        let Some(checker) = self.checker.as_deref_mut().filter(|checker| checker.purpose != Purpose::Answer) else {
            return Err(error);
        };
        if error.kind() == ErrorKind::Limit {
            checker.errors.push(error);
        }
        Ok(())
    }

    /// Refuses a script with a syntax error. A check notes each one, and goes on.
    pub(super) fn read_through<'s>(
        &mut self,
        mut statements: impl Iterator<Item = Result<Statement<'s>>>,
        source: &Source,
        watch: &Watch,
    ) -> Result<()> {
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
