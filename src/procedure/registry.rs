//! The procedures, commands and libraries of one knowledge base.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Procedure;
use super::command::Command;
use super::library::Library;
use super::signature::Signature;
use crate::diagnostic::{Code, Error, Fix, Result, nearest};
use crate::syntax::PluginCommand;

/// A registered procedure.
pub(crate) struct Attached {
    pub signature: Signature,
    pub procedure: Box<dyn Procedure>,
}

/// A registered library.
pub(crate) struct Loadable {
    pub name: String,
    pub rules: String,
    /// The predicates that the rules define.
    pub predicates: Vec<(String, usize)>,
    pub procedures: Vec<Arc<Attached>>,
    commands: Vec<Arc<dyn Command>>,
}

impl Loadable {
    fn command(&self, word: &str) -> Option<&Arc<dyn Command>> {
        self.commands.iter().rfind(|command| command.word() == word)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Registry {
    /// The procedures that need no `load`.
    permanent: Vec<Arc<Attached>>,
    /// The permanent procedures and those of the loaded libraries, one for each name and arity.
    in_use: Vec<Arc<Attached>>,
    /// The commands that need no `load`.
    commands: BTreeMap<String, Arc<dyn Command>>,
    libraries: BTreeMap<String, Arc<Loadable>>,
    /// In the order of loading.
    loaded: Vec<Arc<Loadable>>,
}

impl Registry {
    pub fn prepare(procedure: impl Procedure) -> Result<Arc<Attached>> {
        prepare_boxed(Box::new(procedure))
    }

    /// Adds a procedure, in place of any with the same name and arity.
    pub fn add(&mut self, attached: Arc<Attached>) {
        replace(&mut self.permanent, &attached);
        replace(&mut self.in_use, &attached);
    }

    pub fn procedures(&self) -> &[Arc<Attached>] {
        &self.in_use
    }

    pub fn signature(&self, name: &str, arity: usize) -> Option<&Signature> {
        let mut signatures = self.in_use.iter().map(|attached| &attached.signature);
        signatures.find(|signature| signature.name == name && signature.arity() == arity)
    }

    pub fn add_command(&mut self, command: impl Command) {
        self.commands.insert(command.word().to_owned(), Arc::new(command));
    }

    /// Every command, whether its library is loaded or not. A word may come twice, and the first one counts.
    pub fn commands(&self) -> impl Iterator<Item = &Arc<dyn Command>> {
        let loaded = self.loaded.iter().rev().flat_map(|library| library.commands.iter().rev());
        let others = self.unloaded().flat_map(|library| library.commands.iter().rev());
        loaded.chain(self.commands.values()).chain(others)
    }

    /// What the parser must know of the commands.
    pub fn command_syntax(&self) -> Vec<PluginCommand> {
        let syntax = |command: &Arc<dyn Command>| PluginCommand {
            word: command.word().to_owned(),
            usage: command.usage().to_owned(),
        };
        self.commands().map(syntax).collect()
    }

    /// The command to run for this word.
    pub fn command(&self, word: &str) -> Result<Arc<dyn Command>> {
        let loaded = self.loaded.iter().rev().find_map(|library| library.command(word));
        if let Some(command) = loaded.or(self.commands.get(word)) {
            return Ok(Arc::clone(command));
        }
        match self.unloaded().find(|library| library.command(word).is_some()) {
            Some(library) => {
                Err(Error::new(Code::UNKNOWN_COMMAND, format!("`{word}` belongs to a library that is not loaded"))
                    .with_hint(format!("put `load {}` before this statement", library.name))
                    .with_fixes([Fix::loading(&library.name)]))
            }
            None => Err(Error::new(Code::UNKNOWN_COMMAND, format!("there is no command `{word}`"))),
        }
    }

    /// Adds a library, in place of any with the same name.
    pub fn add_library(&mut self, library: Library) -> Result<()> {
        let Library { name, rules, predicates, procedures, commands } = library;
        if !is_plain_word(&name) {
            return Err(Error::new(Code::INVALID_PROCEDURE, format!("a library can't be called {name:?}"))
                .with_hint("start the name with a letter, and go on with letters, digits, `-` and `_`"));
        }
        let procedures = procedures.into_iter().map(prepare_boxed).collect::<Result<_>>()?;
        self.libraries.insert(name.clone(), Arc::new(Loadable { name, rules, predicates, procedures, commands }));
        Ok(())
    }

    /// The library that `load NAME` means.
    pub fn library(&self, name: &str) -> Result<Arc<Loadable>> {
        if let Some(library) = self.libraries.get(name) {
            return Ok(Arc::clone(library));
        }
        let names: Vec<&str> = self.libraries.keys().map(String::as_str).collect();
        let known = match &names[..] {
            [] => "there are no libraries".to_owned(),
            [only] => format!("the one library is {only}"),
            [others @ .., last] => format!("the libraries are {} and {last}", others.join(", ")),
        };
        Err(Error::new(Code::UNKNOWN_LIBRARY, format!("there is no rule library called {name}"))
            .with_hint(format!("{known}; to load a file, quote its name: load \"{name}\""))
            .with_fixes(nearest(name, names).map(|near| Fix::writing(format!("load {near}")))))
    }

    /// Every library, in the order of their names.
    pub fn libraries(&self) -> impl Iterator<Item = &Arc<Loadable>> {
        self.libraries.values()
    }

    /// The loaded libraries, in the order of loading.
    pub fn loaded(&self) -> &[Arc<Loadable>] {
        &self.loaded
    }

    fn unloaded(&self) -> impl Iterator<Item = &Arc<Loadable>> {
        self.libraries().filter(|library| !self.is_loaded(library))
    }

    pub fn is_loaded(&self, library: &Arc<Loadable>) -> bool {
        self.loaded.iter().any(|loaded| Arc::ptr_eq(loaded, library))
    }

    /// Puts a library's procedures and commands to use, in place of any others of the same names.
    pub fn load(&mut self, library: &Arc<Loadable>) {
        for attached in &library.procedures {
            replace(&mut self.in_use, attached);
        }
        self.loaded.push(Arc::clone(library));
    }

    pub fn unload_libraries(&mut self) {
        self.in_use.clone_from(&self.permanent);
        self.loaded.clear();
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

fn prepare_boxed(procedure: Box<dyn Procedure>) -> Result<Arc<Attached>> {
    let signature = procedure.signature();
    check(&signature)
        .map_err(|fault| Error::new(Code::INVALID_PROCEDURE, format!("the procedure {} {fault}", signature.name)))?;
    Ok(Arc::new(Attached { signature, procedure }))
}

/// Adds a procedure to a list, in place of any with the same name and arity.
fn replace(procedures: &mut Vec<Arc<Attached>>, attached: &Arc<Attached>) {
    let new = &attached.signature;
    procedures.retain(|old| old.signature.name != new.name || old.signature.arity() != new.arity());
    procedures.push(Arc::clone(attached));
}

fn is_plain_word(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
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
        if !mode.fits_kernel() {
            return Err(format!(
                "has a function that does not fit the mode \"{}\"; it must take each +, and compute one - or test none",
                mode.spelling
            ));
        }
    }
    match signature.positions().find(|&position| position >= signature.arity()) {
        Some(position) => Err(format!("names argument {position}, but has only {}, counted from 0", signature.arity())),
        None => Ok(()),
    }
}
