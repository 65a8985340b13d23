//! XMLBIF 0.3.

mod elements;
mod entities;
mod parser;
mod source;

pub use self::parser::parse;
pub use self::source::{declared_encoding, with_marks_escaped};
