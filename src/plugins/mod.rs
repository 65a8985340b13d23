//! The built-in procedures, commands and libraries.
//!
//! They are written against `belfrog::`, as a user's crate would be. `tests/outside_plugins.rs` compiles this folder in
//! a crate of its own, so nothing private can be used here.

mod arithmetic;
mod bayes;
mod comparison;
mod dates;
mod evidence_of;
mod function;
mod generative;
mod interrupt;
mod math;
mod pending;
mod text;

use belfrog::{KnowledgeBase, Result};

pub fn register(kb: &mut KnowledgeBase) -> Result<()> {
    generative::register(kb)?;
    arithmetic::register(kb)?;
    kb.register_library(math::library())?;
    kb.register_library(text::library())?;
    kb.register_library(dates::library())?;
    bayes::register(kb)
}
