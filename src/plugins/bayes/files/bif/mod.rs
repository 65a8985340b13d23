//! The Bayesian Interchange Format.

mod parser;
mod scanner;
#[cfg(test)]
mod tests;
mod unquoted_names;
mod write;

pub use self::parser::{bytes_needed, parse};
pub use self::write::{SPELLING, write};
