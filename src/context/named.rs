//! The contexts of a knowledge base by name, and the changes that reach them all: procedures and settings.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::Context;
use super::environment::Environment;
use crate::compile::{Best, Declaration, Flaw, Program, StrayPlace};
use crate::diagnostic::{Code, Error, Result};
use crate::procedure::{Attached, Loadable, Procedure, Registry};
use crate::term::{TermId, Terms, Value};
use crate::tuning::Tuning;

pub(crate) const FIRST_CONTEXT: &str = "default-defaultct";

pub(crate) struct Contexts {
    all: Vec<Context>,
    /// Each one's position in `all`.
    by_name: BTreeMap<String, usize>,
    /// The one that statements work in, unless they name another.
    current: usize,
}

impl Default for Contexts {
    fn default() -> Self {
        Self::of_one(Context::default())
    }
}

impl Contexts {
    fn of_one(context: Context) -> Self {
        Self { all: vec![context], by_name: BTreeMap::from([(FIRST_CONTEXT.to_owned(), 0)]), current: 0 }
    }

    pub fn fork(&self) -> Self {
        Self { all: self.all.iter().map(Context::fork).collect(), by_name: self.by_name.clone(), current: self.current }
    }

    pub fn current(&self) -> &Context {
        &self.all[self.current]
    }

    pub fn current_mut(&mut self) -> &mut Context {
        &mut self.all[self.current]
    }

    /// The context of this name, or the current one if there is no name.
    pub fn named(&mut self, name: Option<&str>) -> Result<&mut Context> {
        let position = name.map_or(Ok(self.current), |name| self.position(name))?;
        Ok(&mut self.all[position])
    }

    pub fn set_current(&mut self, name: &str) -> Result<()> {
        self.current = self.position(name)?;
        Ok(())
    }

    /// An empty context of this name, in place of any other.
    pub fn define(&mut self, name: &str, env: &mut Environment) -> Result<&mut Context> {
        if let Some(&position) = self.by_name.get(name) {
            self.all[position].clear(env)?;
        } else {
            let blank = self.current().blank(env)?;
            self.by_name.insert(name.to_owned(), self.all.len());
            self.all.push(blank);
        }
        self.named(Some(name))
    }

    /// The names in order, but for the current one, which is last.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.by_name.iter().collect();
        names.sort_by_key(|&(_, &position)| position == self.current);
        names.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    fn position(&self, name: &str) -> Result<usize> {
        self.by_name.get(name).copied().ok_or_else(|| {
            Error::new(Code::UNKNOWN_CONTEXT, format!("there is no context called {}", Value::from(name)))
                .with_hint(format!("`set-context` defines one; so far there are: {}", self.names().join(", ")))
        })
    }

    /// Every file that any context has read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.all.iter().flat_map(|context| context.source_map.files())
    }

    /// Leaves one empty context, and forgets what commands and libraries have added.
    pub fn clear(&mut self, env: &mut Environment) -> Result<()> {
        let mut context = std::mem::take(self.current_mut());
        context.program.forget_declarations();
        *self = Self::of_one(context);
        env.states = Default::default();
        env.declarations = Default::default();
        env.registry.unload_libraries();
        self.share_watch(env);
        self.current_mut().clear(env)
    }

    /// Gives the watch to all that keeps a copy of it, and has its ledger count afresh. It follows any change to it.
    pub fn share_watch(&mut self, env: &mut Environment) {
        env.terms.set_watch(&env.watch);
        env.states.report_bytes(&env.watch);
        for context in &mut self.all {
            context.evaluator.report_bytes(&env.watch);
        }
    }

    /// Has every context derive anew, since procedures may answer differently now.
    pub fn forget_derived(&mut self) {
        for context in &mut self.all {
            context.forget_derived();
        }
    }

    /// Changes every program. The current one is first, since a change that fails mostly fails there.
    fn change_programs(&mut self, mut change: impl FnMut(&mut Program) -> Result<()>) -> Result<()> {
        change(&mut self.current_mut().program)?;
        for &position in self.by_name.values() {
            if position != self.current {
                change(&mut self.all[position].program)?;
            }
        }
        Ok(())
    }

    pub fn register(&mut self, procedure: impl Procedure, env: &mut Environment) -> Result<()> {
        let attached = Registry::prepare(procedure)?;
        self.refuse_if_defined(&attached, "register procedures first, or choose another name", &mut env.terms)?;
        self.change_programs(|program| program.attach(&attached, &mut env.terms))?;
        env.registry.add(attached);
        Ok(())
    }

    /// Puts a library's procedures and commands to use, unless they are in use already.
    pub fn link(&mut self, library: &Arc<Loadable>, env: &mut Environment) -> Result<()> {
        if env.registry.is_loaded(library) {
            return Ok(());
        }
        let hint = format!("the library {} has a procedure of that name; rename the predicate", library.name);
        for attached in &library.procedures {
            self.refuse_if_defined(attached, &hint, &mut env.terms)?;
        }
        for attached in &library.procedures {
            self.change_programs(|program| program.attach(attached, &mut env.terms))?;
        }
        env.registry.load(library);
        Ok(())
    }

    fn refuse_if_defined(&self, attached: &Attached, hint: &str, terms: &mut Terms) -> Result<()> {
        let name = &attached.signature.name;
        let arity = attached.signature.arity();
        let id = terms.text(name)?;
        if self.all.iter().any(|context| context.program.defines(id, arity)) {
            let message = format!("{name}/{arity} already has facts or rules, so it can't be a procedure");
            return Err(Error::new(Code::INVALID_PROCEDURE, message).with_hint(hint));
        }
        Ok(())
    }

    pub fn set_unique_bindings(&mut self, on: bool, terms: &mut Terms) -> Result<()> {
        self.change_programs(|program| program.set_unique_bindings(on, terms))
    }

    /// `keep-min` or `keep-max`.
    pub fn keep(&mut self, name: TermId, best: Best, terms: &mut Terms) -> Result<()> {
        self.change_programs(|program| program.keep(name, best, terms))
    }

    /// Names a predicate's columns, and holds its facts and rules to their types.
    pub fn declare(&mut self, declaration: Declaration, env: &mut Environment) -> Result<()> {
        let declaration = Arc::new(declaration);
        let name = env.terms.text(&declaration.predicate)?;
        if declaration.types().next().is_some() {
            for context in &mut self.all {
                context.check_facts(name, &declaration, env)?;
            }
        }
        self.change_programs(|program| program.declare(name, &declaration, &mut env.terms))?;
        env.declarations.add(&declaration);
        Ok(())
    }

    /// Changes how answers are found.
    pub fn tune(&mut self, env: &mut Environment, change: impl FnOnce(&mut Tuning)) -> Result<()> {
        let before = env.tuning;
        change(&mut env.tuning);
        if env.tuning == before {
            return Ok(());
        }
        self.change_programs(|program| program.tune(env.tuning.passes, env.tuning.thresholds, &mut env.terms))
    }

    /// Records words that a command has found among numbers.
    pub fn add_stray_words(&mut self, strays: &[(TermId, StrayPlace)]) {
        for context in &mut self.all {
            context.program.add_stray_words(Flaw::NoNumber, strays.iter().cloned());
        }
    }
}
