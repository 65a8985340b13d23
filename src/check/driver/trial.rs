//! Answering one question of a file, from the statements before it. It writes no file.

use std::time::Duration;

use super::{CheckingDriver, Editor, Faults, RunFor, completed};
use crate::check::Checker;
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Code, Diagnostic, ErrorKind, Result, Site};
use crate::script::{self, Interpreter, Outcome, Script, ScriptRun};
use crate::syntax::{Action, Word};

/// How long the search for contradictions may keep the answers waiting.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// What is wanted of a question or an expectation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wish {
    /// What a run would show.
    Answers,
    Proof,
}

pub(crate) struct Trial {
    /// The statement, which is the last of its script.
    question: Site,
    wish: Wish,
    /// Whether earlier questions are answered too, since they give labels and `!` leaves beliefs to look up.
    needs_history: bool,
    /// The quoted names of the files that a run would have written by now.
    unwritten: Vec<String>,
    /// Once the statement has run, what it gave. An expectation gives nothing.
    outcome: Option<Option<Outcome>>,
}

/// What came of a [`Trial`].
pub(crate) struct Tried {
    /// `None` if the statement failed, or was never reached.
    pub outcome: Option<Option<Outcome>>,
    pub faults: Faults,
}

impl Trial {
    pub fn new(question: Site, wish: Wish, needs_history: bool) -> Self {
        Self { question, wish, needs_history, unwritten: Vec::new(), outcome: None }
    }

    /// `later` is the text that follows the script in its file.
    pub fn run(
        self,
        script: &Script,
        later: &str,
        interpreter: &mut Interpreter,
        contexts: &mut Contexts,
        env: &mut Environment,
    ) -> Tried {
        let mut checker = Checker::default();
        checker.excuse_text(later);
        let mut driver =
            CheckingDriver { editor: Some(Editor::Trial(self)), ..CheckingDriver::new(&mut checker, RunFor::Rules) };
        let mut faults = driver.run_all(std::slice::from_ref(script), interpreter, contexts, env);
        let outcome = driver.trial().and_then(|trial| trial.outcome.take());
        if let Some(first) = faults.errors.iter().position(|error| error.kind() == ErrorKind::Limit) {
            // All that follows has only met the same limit.
            faults.errors.truncate(first + 1);
            return Tried { outcome, faults };
        }
        env.watch.deadline = env.watch.now().checked_add(SEARCH_TIME);
        let mut faults = completed(faults, contexts.current_mut(), env);
        if faults.errors.extract_if(.., |error| error.kind() == ErrorKind::Limit).count() > 0 {
            let message = "the search for contradictions was cut short; `belfrog check` makes a whole one";
            faults.warnings.push(Diagnostic::note(Code::LEFT_OUT, message));
        }
        Tried { outcome, faults }
    }

    fn note_output(&mut self, name: &Word<'_>) {
        self.unwritten.push(format!("\"{}\"", name.text));
    }
}

impl CheckingDriver<'_> {
    fn trial(&mut self) -> Option<&mut Trial> {
        match &mut self.editor {
            Some(Editor::Trial(trial)) => Some(trial),
            _ => None,
        }
    }

    pub(super) fn try_out(
        &mut self,
        action: &Action<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        let Some(trial) = self.trial() else { return Ok(()) };
        if *site == trial.question {
            let wish = trial.wish;
            let outcome = self.answer(action, wish, site, script, run)?;
            if let Some(trial) = self.trial() {
                trial.outcome = Some(outcome);
            }
            return Ok(());
        }
        match action {
            Action::Ask(question) if let Some(name) = &question.into => trial.note_output(name),
            Action::Save(name) => trial.note_output(name),
            Action::Ask(_) | Action::AssertAndInfer(_) | Action::Lookup(_) | Action::Listing(_)
                if trial.needs_history =>
            {
                return script::execute(action, site, script, run, self);
            }
            Action::Load { .. } | Action::LoadFacts(_) | Action::Plugin { .. }
                if let Some(name) = trial.unwritten.iter().find(|&name| site.text().contains(name)) =>
            {
                let message = format!("only a run writes {name}, so this reads the file as it is now");
                run.env.report([Diagnostic::warning(Code::LEFT_OUT, message).at(site.clone(), "")]);
            }
            _ => {}
        }
        self.carry_out(action, site, script, run)
    }

    fn answer(
        &mut self,
        action: &Action<'_>,
        wish: Wish,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<Option<Outcome>> {
        let formula = match (action, wish) {
            (Action::Ask(question), Wish::Answers) => return run.asker().outcome(question, &site.source).map(Some),
            (Action::Lookup(formula), Wish::Answers) => {
                return Ok(Some(Outcome::Instances(run.asker().look_up(formula, site)?)));
            }
            (Action::Expect { .. }, Wish::Answers) => {
                return script::execute(action, site, script, run, self).map(|()| None);
            }
            (Action::Ask(question) | Action::Expect { question, .. }, _) => &question.formula,
            (Action::Why(formula) | Action::Lookup(formula), _) => formula,
            _ => return Ok(None),
        };
        let asked = run.asker().resolve(formula, &site.source)?;
        Ok(Some(Outcome::Proof(run.asker().why(&asked)?)))
    }
}
