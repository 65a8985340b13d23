//! Hugin's NET language.

mod parser;
mod scanner;
mod write;

pub use self::parser::parse;
pub use self::write::{SPELLING, write};
