//! Running a statement that a plugin has added, and carrying out what it asks for.

use std::sync::Arc;

use super::run::{Driver, ScriptRun};
use super::text::Script;
use crate::compile::StrayPlace;
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::procedure::{Effect, Invocation, Registry};
use crate::syntax::{Formula, Word};
use crate::term::Value;

pub(super) fn execute(
    word: &Word<'_>,
    arguments: &[Formula<'_>],
    site: &Site,
    script: &Script,
    run: &mut ScriptRun<'_>,
    driver: &mut impl Driver,
) -> Result<()> {
    let command = run.env.registry.command(&word.text)?;
    let arguments = run.asker().resolve_constants(arguments, site)?;
    let values: Vec<Value> = arguments.into_iter().map(|term| run.env.terms.get(term).into()).collect();
    let mut invocation = Invocation {
        arguments: &values,
        folder: run.folder(script),
        effects: Vec::new(),
        strays: Vec::new(),
        paths: Default::default(),
        states: run.env.states.clone(),
        watch: run.env.watch.clone(),
    };
    run.contexts.forget_derived();
    let result = run.env.on_pool(|_| Registry::guard(|| command.run(&mut invocation)));
    let paths = invocation.paths.take();
    // The command may have hidden the refusal, or put an error of its own in its place.
    if !paths.is_empty() {
        invocation.folder?;
    }
    match result {
        Ok(result) => result?,
        Err(panic) => return Err(Error::new(Code::PLUGIN_PANIC, format!("`{}` failed: {panic}", word.text))),
    }

    run.env.states = invocation.states;
    for path in &paths {
        run.contexts.current_mut().protect_file(path, run.env);
    }
    add_strays(invocation.strays, run.contexts, run.env)?;
    for effect in invocation.effects {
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
