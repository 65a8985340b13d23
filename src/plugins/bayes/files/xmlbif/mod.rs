//! XMLBIF 0.3.

mod elements;
mod entities;
mod parser;
mod source;
mod write;

pub use self::parser::parse;
pub use self::source::{declared_encoding, with_marks_escaped};
pub use self::write::{SPELLING, write};
