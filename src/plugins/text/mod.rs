//! `load text`: measuring, cutting, changing, matching and ordering text.
//!
//! As for `Concat`, a number's text is how it prints, and a result that is how a number prints is that number.

mod codes;
mod compiled;
mod editing;
mod numerals;
mod patterns;
mod pieces;
mod relations;

use std::borrow::Cow;

use belfrog::{Call, Library};

pub fn library() -> Library {
    let parts = [pieces::add, editing::add, relations::add, patterns::add, numerals::add];
    parts.into_iter().fold(Library::new("text"), |library, add| add(library))
}

/// The text of an argument. That of a symbol is not copied.
#[inline]
fn text<'a>(call: &Call<'a>, position: usize) -> Option<Cow<'a, str>> {
    call.get(position)
}
