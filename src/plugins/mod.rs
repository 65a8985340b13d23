//! The built-in procedures. They use only the public API, as a user's crate would.

mod arithmetic;
mod bayes;
mod generative;
mod interrupt;

use crate::{Error, KnowledgeBase, Result};

pub(crate) fn register(kb: &mut KnowledgeBase) -> Result<()> {
    generative::register(kb)?;
    bayes::commands().into_iter().for_each(|command| kb.register_command(command));
    arithmetic::procedures().into_iter().chain(bayes::procedures()).try_for_each(|procedure| kb.register(procedure))
}

/// The rules that `load NAME` brings in.
pub(crate) fn library(name: &str) -> Result<&'static str> {
    match name {
        "bayes" => Ok(bayes::RULES),
        _ => Err(Error::input(format!("there is no rule library called {name}"))
            .with_hint(format!("the one library is bayes; to load a file, quote its name: load \"{name}\""))),
    }
}
