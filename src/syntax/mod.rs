//! The front end: text to statements.

mod ast;

pub(crate) use ast::*;
