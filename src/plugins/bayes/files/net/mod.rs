//! Hugin's NET language.

mod parser;
mod scanner;

pub use self::parser::parse;
