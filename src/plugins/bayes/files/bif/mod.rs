//! The Bayesian Interchange Format.

mod parser;
mod scanner;
#[cfg(test)]
mod tests;
mod unquoted_names;

pub use self::parser::{bytes_needed, parse};
