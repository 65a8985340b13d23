//! Reading a [`Value`] from the text that it prints as.

use std::str::FromStr;

use crate::compile::{Resolver, Vocabulary};
use crate::diagnostic::{Code, Error, Result, Source};
use crate::syntax;
use crate::term::{Terms, Value};

/// Reads one term with no free variables, as a command's argument is read. Nothing is run or computed.
impl FromStr for Value {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // As an argument, it can be a number, or start with a command's word.
        let source = Source::new("<term>", format!("term({text})"));
        let question = syntax::question(&source, &Default::default())?;
        let mut terms = Terms::default();
        let vocabulary = Vocabulary { registry: &Default::default(), declarations: &Default::default() };
        let whole = Resolver::new(&mut terms, &source, vocabulary).constant(&question.formula)?;
        match terms.get(whole).parts().collect::<Vec<_>>()[..] {
            [head, term] if head.as_symbol() == Some("term") => Ok(term.into()),
            _ => Err(Error::new(Code::COMMAND_USAGE, "the text is not one term")),
        }
    }
}
