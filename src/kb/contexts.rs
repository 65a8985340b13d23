//! Contexts: named sets of hypotheses, each with all that has been derived from it.

use std::collections::BTreeMap;

use super::{KnowledgeBase, Outcome, Provenance};
use crate::compile::Program;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::eval::Evaluator;
use crate::syntax::{ContextAction, Formula, Word};
use crate::term::{TermId, Value};

const FIRST_CONTEXT: &str = "default-defaultct";

/// The parts of a knowledge base that belong to one context, while another is in use.
pub(super) struct Context {
    pub program: Program,
    pub evaluator: Evaluator,
    pub provenance: Provenance,
    inferred: Vec<TermId>,
}

impl Context {
    fn fork(&self) -> Self {
        let (program, provenance, inferred) = (self.program.clone(), self.provenance.clone(), self.inferred.clone());
        Self { program, evaluator: self.evaluator.fork(), provenance, inferred }
    }
}

pub(super) struct Contexts {
    current: String,
    pub others: BTreeMap<String, Context>,
}

impl Default for Contexts {
    fn default() -> Self {
        Self { current: FIRST_CONTEXT.to_owned(), others: BTreeMap::new() }
    }
}

impl Contexts {
    pub fn fork(&self) -> Self {
        let others = self.others.iter().map(|(name, context)| (name.clone(), context.fork())).collect();
        Self { current: self.current.clone(), others }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.others.keys().chain([&self.current]).map(String::as_str)
    }

    fn take(&mut self, name: &str) -> Result<Context> {
        self.others.remove(name).ok_or_else(|| {
            let names: Vec<&str> = self.names().collect();
            Error::new(Code::UNKNOWN_CONTEXT, format!("there is no context called {}", Value::from(name)))
                .with_hint(format!("`set-context` defines one; so far there are: {}", names.join(", ")))
        })
    }
}

impl KnowledgeBase {
    fn exchange(&mut self, context: &mut Context) {
        std::mem::swap(&mut self.program, &mut context.program);
        std::mem::swap(&mut self.evaluator, &mut context.evaluator);
        std::mem::swap(&mut self.provenance, &mut context.provenance);
        std::mem::swap(&mut self.inferred, &mut context.inferred);
        std::mem::swap(self.evaluator.profiler(), context.evaluator.profiler());
    }

    /// Does `work` with `context` in place of the current one.
    pub(super) fn within<T>(&mut self, context: &mut Context, work: impl FnOnce(&mut Self) -> T) -> T {
        self.exchange(context);
        let result = work(self);
        self.exchange(context);
        result
    }

    pub(super) fn within_named<T>(
        &mut self,
        name: Option<&Word<'_>>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(name) = name.map(|name| &*name.text).filter(|&name| name != self.contexts.current) else {
            return work(self);
        };
        let mut context = self.contexts.take(name)?;
        let result = self.within(&mut context, work);
        self.contexts.others.insert(name.to_owned(), context);
        result
    }

    /// Changes a setting, which all contexts share.
    pub(super) fn in_every_context(&mut self, change: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        change(self)?;
        let mut others = std::mem::take(&mut self.contexts.others);
        let result = others.values_mut().try_for_each(|context| self.within(context, &change));
        self.contexts.others = others;
        result
    }

    pub(super) fn blank_context(&mut self) -> Result<Context> {
        let program = self.program.blank(self.registry.procedures(), &mut self.terms)?;
        Ok(Context {
            program,
            evaluator: Evaluator::default(),
            provenance: Provenance::default(),
            inferred: Vec::new(),
        })
    }

    /// A copy of the current context, to try something in.
    pub(super) fn trial_context(&mut self) -> Result<Context> {
        self.commit()?;
        let (program, provenance) = (self.program.clone(), self.provenance.clone());
        Ok(Context { program, evaluator: self.evaluator.fork(), provenance, inferred: Vec::new() })
    }

    /// Makes the current context an empty one. The files that it loaded stay safe from `into`.
    pub(super) fn empty_context(&mut self) -> Result<()> {
        let mut blank = self.blank_context()?;
        self.exchange(&mut blank);
        self.provenance.files = blank.provenance.files;
        Ok(())
    }

    pub(super) fn run_context_action(&mut self, action: &ContextAction<'_>, site: &Site) -> Result<Option<Outcome>> {
        match action {
            ContextAction::Define { name, hypotheses } => {
                let hypotheses = self.hypotheses_among(hypotheses, site)?;
                if !self.contexts.names().any(|known| known == name.text) {
                    let blank = self.blank_context()?;
                    self.contexts.others.insert(name.text.clone().into_owned(), blank);
                }
                self.within_named(Some(name), |kb| kb.empty_context().and_then(|()| kb.assume_all(hypotheses)))?;
            }
            ContextAction::Add { name, hypotheses } => {
                let hypotheses = self.hypotheses_among(hypotheses, site)?;
                self.within_named(Some(name), |kb| kb.assume_all(hypotheses))?;
            }
            ContextAction::Remove { name, patterns } => {
                self.within_named(Some(name), |kb| kb.retract_written(patterns, site))?;
            }
            ContextAction::SetDefault(name) if name.text == self.contexts.current => {}
            ContextAction::SetDefault(name) => {
                let mut context = self.contexts.take(&name.text)?;
                self.exchange(&mut context);
                let left = std::mem::replace(&mut self.contexts.current, name.text.clone().into_owned());
                self.contexts.others.insert(left, context);
            }
            ContextAction::List => {
                let names = self.contexts.names().map(|name| self.terms.text(name)).collect::<Result<_>>()?;
                return Ok(Some(Outcome::Listed(self.plain_list(names)?)));
            }
            ContextAction::Describe(name) => return self.within_named(name.as_ref(), Self::list_hypotheses).map(Some),
        }
        Ok(None)
    }

    /// The formulas that a command names, each with its place.
    fn hypotheses_among(&mut self, formulas: &[Formula<'_>], site: &Site) -> Result<Vec<(TermId, Site)>> {
        let mut hypotheses = Vec::new();
        for formula in formulas {
            let site = Site::new(&site.source, formula.span);
            let assertion = self.resolver(&site).assertion(formula)?;
            self.number_parts(formula, &site.source);
            hypotheses.push((assertion.formula(&mut self.terms)?, site));
        }
        Ok(hypotheses)
    }

    fn assume_all(&mut self, hypotheses: Vec<(TermId, Site)>) -> Result<()> {
        hypotheses.into_iter().try_for_each(|(formula, site)| {
            self.assume(formula, &site)?;
            self.revise(Some(formula), &site)
        })?;
        let notes = std::mem::take(&mut self.program.notes);
        self.report(notes);
        self.commit()
    }
}
