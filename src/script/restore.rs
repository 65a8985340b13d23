//! The statement `restore`, by which a saved file says what no other statement can say without doing more.

mod spelling;

use std::path::Path;
use std::sync::Arc;

use super::plugin_commands::{self, CommandUse};
use super::run::ScriptRun;
use super::text::Script;
use crate::compile::{Declaration, DeclaredColumn};
use crate::context::Record;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::syntax::Formula;

pub(super) enum Restored {
    /// A library's procedures and commands, without its rules.
    Library(String),
    /// The names that a `load-facts` gave to columns.
    Columns { predicate: String, names: Vec<String> },
    /// `br-mode auto`, without the search for contradictions that follows it.
    AutomaticRevision,
    /// A plugin's command, without what it asserts.
    Command(CommandUse),
    /// Something about the current context.
    Record(Record),
}

pub(super) fn execute(formula: &Formula<'_>, site: &Site, script: &Script, run: &mut ScriptRun<'_>) -> Result<()> {
    let term = run.env.resolver(&site.source).constant(formula)?;
    let host = run.env.watch.host().clone();
    // `save` counts paths from where the file really is, whichever link leads there.
    let folder = run.folder(script).map(|folder| {
        let file = script.path.as_deref().and_then(|path| host.canonicalize(path).ok());
        file.as_deref().and_then(Path::parent).unwrap_or(folder).to_owned()
    });
    let Some(restored) = Restored::from_term(run.env.terms.get(term)) else {
        return Err(Error::new(Code::COMMAND_USAGE, "`save` writes no such `restore`")
            .with_hint("if a later release of belfrog saved this file, load it with that release"));
    };
    match restored {
        Restored::Library(name) => {
            let library = run.env.registry.library(&name)?;
            run.contexts.link(&library, run.env)?;
        }
        Restored::Columns { predicate, names } => {
            let columns = names.into_iter().map(|name| DeclaredColumn { name, kind: None }).collect();
            let naming = Declaration { predicate, columns, site: site.clone(), is_explicit: false };
            run.env.declarations.add(&Arc::new(naming));
        }
        Restored::AutomaticRevision => run.interpreter.revision.is_automatic = true,
        Restored::Command(command) => {
            let folder = folder.map(|folder| folder.join(command.folder.as_deref().unwrap_or(Path::new(""))));
            plugin_commands::restore(command, folder.as_deref().map_err(Error::clone), site, run)?;
        }
        Restored::Record(Record::File(key, path)) => {
            // Where files are barred, not even whether this one exists may matter.
            let Ok(folder) = folder else { return Ok(()) };
            let path = folder.join(path);
            let record = Record::File(key, host.canonicalize(&path).unwrap_or(path));
            run.contexts.current_mut().restore(record, site, run.env)?;
        }
        Restored::Record(record) => run.contexts.current_mut().restore(record, site, run.env)?,
    }
    Ok(())
}
