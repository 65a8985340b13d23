//! What the command line, its prompt, its pictures and its language server need of a knowledge base beyond the public methods.

use std::path::PathBuf;

use super::KnowledgeBase;
use crate::check::{Checker, CheckingDriver, Faults, RunFor, SoundRules, Trial, Tried, Typing};
use crate::compile::Name;
use crate::diagnostic::Result;
use crate::procedure::Registry;
use crate::script::{Change, PromptState, Script};
use crate::term::Value;
use crate::watch::{Handle, Watch};

impl KnowledgeBase {
    pub(crate) fn watch(&self) -> &Watch {
        &self.env.watch
    }

    /// The procedures, commands and libraries.
    pub(crate) fn registry(&self) -> &Registry {
        &self.env.registry
    }

    pub(crate) fn prompt_state(&mut self) -> &mut PromptState {
        &mut self.interpreter.prompt
    }

    /// Gives answers their labels, and starts to note what `reload` must do again.
    pub(crate) fn open_prompt(&mut self) {
        self.interpreter.open_prompt(&self.contexts, &self.env);
    }

    /// Loads a data file now, and at each `reload`.
    pub(crate) fn load_facts_at_prompt(&mut self, predicate: String, path: PathBuf) -> Result<()> {
        self.load_facts(&predicate, &path)?;
        self.interpreter.note(Change::DataFile { predicate, path }, false);
        Ok(())
    }

    /// Retracts a hypothesis now, and at each `reload`.
    pub(crate) fn retract_at_prompt(&mut self, hypothesis: &Value) -> Result<()> {
        self.retract_value(hypothesis)?;
        self.interpreter.note(Change::GivenUp(self.env.terms.value(hypothesis)?), false);
        Ok(())
    }

    /// Keeps `into` from writing over these scripts, though their turn has not come yet.
    pub(crate) fn protect(&mut self, scripts: &[Script]) {
        for path in scripts.iter().filter_map(|script| script.path.as_deref()) {
            self.contexts.current_mut().protect_file(path, &self.env);
        }
    }

    /// Runs scripts for their facts and rules alone, and goes on after each error.
    pub(crate) fn load_without_questions(&mut self, scripts: &[Script], checker: &mut Checker) -> Faults {
        let mut driver = CheckingDriver::new(checker, RunFor::Rules);
        driver.run_all(scripts, &mut self.interpreter, &mut self.contexts, &mut self.env)
    }

    /// A fork whose work this handle cancels, for good.
    pub(crate) fn fork_with(&self, handle: &Handle) -> Self {
        let mut env = self.env.fork();
        env.watch.handle = handle.clone();
        Self::from_parts(env, self.contexts.fork(), self.interpreter.fork())
    }

    /// Finds the faults that an editor shows as one types. Nothing can be asked afterwards.
    pub(crate) fn skim<'c>(
        &mut self,
        script: &Script,
        checker: &'c mut Checker,
        typing: Typing<'c>,
    ) -> (Faults, SoundRules) {
        let _call = self.env.watch.begin();
        self.env.on_pool(|env| typing.check(script, checker, &mut self.interpreter, &mut self.contexts, env))
    }

    /// Answers the question that ends a script. `later` is what follows that in its file.
    pub(crate) fn try_out(&mut self, script: &Script, later: &str, trial: Trial) -> Tried {
        let _call = self.env.watch.begin();
        let limits = self.limits();
        limits.with_stack(|| trial.run(script, later, &mut self.interpreter, &mut self.contexts, &mut self.env))
    }

    /// The name and the arity of each predicate that the current context's facts and rules define or use.
    pub(crate) fn predicates(&self) -> Vec<(String, usize)> {
        let predicates = &self.contexts.current().program().predicates;
        let defined = predicates.ids().filter(|&id| predicates[id].attached.is_none() && !predicates[id].is_empty());
        let mut found = Vec::new();
        for id in defined.flat_map(|id| predicates[id].dependencies().chain([id])) {
            if let Name::User(name) = predicates[id].key.name
                && let Some(name) = self.env.terms.symbol_text(name).filter(|_| predicates[id].attached.is_none())
            {
                found.push((name.to_owned(), predicates[id].key.arity));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Tells `checker` of the procedures, and of the predicates that no statement that it saw has defined.
    pub(crate) fn describe_to(&self, checker: &mut Checker) {
        checker.learn_definitions(self.contexts.current(), &self.env);
    }

    pub(crate) fn vocabulary(&self) -> crate::compile::Vocabulary<'_> {
        self.env.vocabulary()
    }

    /// The current context's statements other than facts, as they print.
    pub(crate) fn printed_rules(&self) -> String {
        self.contexts.current().printed_rules(&self.env.terms)
    }
}
