//! Running a statement that a plugin has added, and carrying out what it asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::event::Event;
use super::run::{Driver, Pass, ScriptRun};
use super::text::Script;
use crate::compile::StrayPlace;
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::host::Destination;
use crate::procedure::{Command, Effect, Invocation, OutputFile, Reach, Registry};
use crate::syntax::{Formula, Word};
use crate::term::Value;

/// One statement that a plugin has added, as `save` must know it.
#[derive(Clone)]
pub(super) struct CommandUse {
    pub word: String,
    pub arguments: Vec<Value>,
    /// The canonical folder that its paths start from, if it has named a file.
    pub folder: Option<PathBuf>,
    /// Whether it has read a frame, which it can't do again.
    pub has_frame: bool,
}

pub(super) fn execute(
    word: &Word<'_>,
    arguments: &[Formula<'_>],
    site: &Site,
    script: &Script,
    run: &mut ScriptRun<'_>,
    driver: &mut impl Driver,
) -> Result<()> {
    let command = run.env.registry.command(&word.text)?;
    let values = values_of(arguments, site, run)?;
    if let Some(file) = output_of(&*command, &values)? {
        if run.pass != Pass::First {
            return Ok(());
        }
        // The command may take long, so a refusal comes first.
        if output_destination(word, &file, script, run)?.file().is_none() {
            run.send(Event::Streaming);
        }
    }
    let folder = run.folder(script);
    for effect in invoke(&*command, values, folder, site, run)? {
        match effect {
            Effect::Assert(formula) => {
                let formula = run.env.terms.value(&formula)?;
                run.contexts.current_mut().assume(formula, site, &mut run.env.terms)?;
            }
            Effect::Rows { predicate, arity, values, cells } => {
                run.contexts.current_mut().add_coded_rows(&predicate, arity, &values, &cells, site, run.env)?;
            }
            Effect::Tell(text) => {
                let told = Script::bytes(&format!("<{} at {site}>", word.text), text.as_bytes())?;
                run.script(&told, driver)?;
            }
            Effect::Report(diagnostic) => run.env.report([diagnostic]),
        }
    }
    Ok(())
}

fn values_of(arguments: &[Formula<'_>], site: &Site, run: &mut ScriptRun<'_>) -> Result<Vec<Value>> {
    let arguments = run.asker().resolve_constants(arguments, site)?;
    Ok(arguments.into_iter().map(|term| run.env.terms.get(term).into()).collect())
}

/// The file that a statement writes, if it does nothing else.
pub(crate) fn output_file(
    word: &Word<'_>,
    arguments: &[Formula<'_>],
    site: &Site,
    run: &mut ScriptRun<'_>,
) -> Result<Option<OutputFile>> {
    let command = run.env.registry.command(&word.text)?;
    output_of(&*command, &values_of(arguments, site, run)?)
}

fn output_of(command: &dyn Command, arguments: &[Value]) -> Result<Option<OutputFile>> {
    Registry::guard(|| command.output_file(arguments)).map_err(|panic| panicked(command, &panic))?
}

/// Fails if the statement may not write the file.
pub(crate) fn output_destination(
    word: &Word<'_>,
    file: &OutputFile,
    script: &Script,
    run: &ScriptRun<'_>,
) -> Result<Destination> {
    file.destination(&word.text, run.folder(script)?, run.contexts.files(), &run.env.watch)
}

fn panicked(command: &dyn Command, panic: &str) -> Error {
    Error::new(Code::PLUGIN_PANIC, format!("`{}` failed: {panic}", command.word()))
}

/// Runs a command of a saved file for the state that it leaves. The file itself has what is left of its assertions.
pub(super) fn restore(
    mut saved: CommandUse,
    folder: Result<&Path>,
    site: &Site,
    run: &mut ScriptRun<'_>,
) -> Result<()> {
    let command = run.env.registry.command(&saved.word)?;
    if !command.leaves_state() {
        saved.folder = saved.folder.and(folder.ok()).map(|folder| run.env.watch.host().canonical_folder(folder));
        run.interpreter.commands.push(saved);
        return Ok(());
    }
    for effect in invoke(&*command, saved.arguments, folder, site, run)? {
        if let Effect::Report(diagnostic) = effect {
            run.env.report([diagnostic]);
        }
    }
    Ok(())
}

/// Runs a command, keeps the state that it leaves, and returns what else it asks for.
fn invoke(
    command: &dyn Command,
    arguments: Vec<Value>,
    folder: Result<&Path>,
    site: &Site,
    run: &mut ScriptRun<'_>,
) -> Result<Vec<Effect>> {
    if command.reach() == Reach::Anything {
        run.env.watch.check_running()?;
    }
    let is_output = output_of(command, &arguments)?.is_some();
    if !is_output {
        run.contexts.forget_derived();
    }
    let loaded = run.contexts.files().map(Path::to_owned).collect();
    let has_frame = run.env.lent_frame.is_some();
    let context = run.contexts.current_mut();
    let (result, effects, strays, paths, states) = run.env.on_pool(|env| {
        let (states, watch) = (env.states.clone(), env.watch.clone());
        let mut invocation = Invocation {
            frame: env.lent_frame.take(),
            word: command.word(),
            site,
            arguments: &arguments,
            caller: &mut |procedure| context.call_once(procedure, site, env),
            folder: folder.clone(),
            effects: Vec::new(),
            strays: Vec::new(),
            paths: Default::default(),
            loaded,
            states,
            watch,
        };
        let result = Registry::guard(|| command.run(&mut invocation));
        let Invocation { effects, strays, paths, states, .. } = invocation;
        (result, effects, strays, paths, states)
    });
    let paths = paths.take();
    // The command may have hidden the refusal, or put an error of its own in its place.
    let folder = if paths.is_empty() { None } else { Some(run.env.watch.host().canonical_folder(folder?)) };
    result.map_err(|panic| panicked(command, &panic))??;

    run.env.states = states;
    if !is_output {
        run.interpreter.commands.push(CommandUse { word: command.word().to_owned(), arguments, folder, has_frame });
    }
    for path in &paths {
        run.contexts.current_mut().protect_file(path, run.env);
    }
    add_strays(strays, run.contexts, run.env)?;
    Ok(effects)
}

/// Records the words that a command found among numbers, each with its column and its place.
fn add_strays(found: Vec<(String, Arc<str>, String)>, contexts: &mut Contexts, env: &mut Environment) -> Result<()> {
    if found.is_empty() {
        return Ok(());
    }
    env.watch.check_room(4 * size_of_val(&found[..]) + env.terms.growth())?;
    let mut strays = Vec::with_capacity(found.len());
    for (word, column, place) in found {
        strays.push((env.terms.text(&word)?, StrayPlace { column, place: place.into(), cure: None }));
    }
    contexts.add_stray_words(&strays);
    Ok(())
}
