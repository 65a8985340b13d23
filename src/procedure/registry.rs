//! The procedures and commands of one knowledge base.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Command, Procedure, Signature};
use crate::diagnostic::{Error, Result};

/// A registered procedure.
pub(crate) struct Attached {
    pub signature: Signature,
    pub procedure: Box<dyn Procedure>,
}

#[derive(Clone, Default)]
pub(crate) struct Registry {
    procedures: Vec<Arc<Attached>>,
    commands: HashMap<String, Arc<dyn Command>>,
}

impl Registry {
    pub fn prepare(procedure: impl Procedure) -> Result<Arc<Attached>> {
        let signature = procedure.signature();
        check(&signature).map_err(|fault| Error::input(format!("the procedure {} {fault}", signature.name)))?;
        Ok(Arc::new(Attached { signature, procedure: Box::new(procedure) }))
    }

    /// Adds a procedure, in place of any with the same name and arity.
    pub fn add(&mut self, attached: Arc<Attached>) {
        let new = &attached.signature;
        self.procedures.retain(|old| (&old.signature.name, old.signature.arity()) != (&new.name, new.arity()));
        self.procedures.push(attached);
    }

    pub fn command_words(&self) -> Vec<String> {
        self.commands.keys().cloned().collect()
    }

    pub fn add_command(&mut self, command: impl Command) {
        self.commands.insert(command.word().to_owned(), Arc::new(command));
    }

    pub fn procedures(&self) -> &[Arc<Attached>] {
        &self.procedures
    }

    pub fn command(&self, word: &str) -> Option<&Arc<dyn Command>> {
        self.commands.get(word)
    }

    /// Runs a user's code, and turns a panic into its message.
    #[inline]
    pub fn guard<T>(work: impl FnOnce() -> T) -> Result<T, String> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
            format!("it panicked: {}", text.unwrap_or("no message"))
        })
    }
}

fn check(signature: &Signature) -> Result<(), String> {
    if signature.modes.is_empty() {
        return Err("declares no mode".to_owned());
    }
    for mode in &signature.modes {
        if !mode.spelling.chars().all(|mark| matches!(mark, '+' | '-' | '?')) {
            return Err(format!("has the mode \"{}\", but a mode is written with +, - and ? only", mode.spelling));
        }
        if mode.spelling.len() != signature.arity() {
            return Err("has modes of different lengths; register one procedure for each arity".to_owned());
        }
    }
    match signature.positions().find(|&position| position >= signature.arity()) {
        Some(position) => Err(format!("names argument {position}, but has only {}, counted from 0", signature.arity())),
        None => Ok(()),
    }
}
