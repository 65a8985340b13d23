//! `load-network "file.bif"`: the Bayesian Interchange Format, as facts over events `variable(state)`.

mod parser;
mod scanner;
mod structure;
#[cfg(test)]
mod tests;
mod to_facts;
mod unquoted_names;

use belfrog::{Code, Command, Error, Invocation, KnowledgeBase, Result, Value};

use super::codes;
use super::network::facts::PREDICATES;

pub fn register(kb: &mut KnowledgeBase) {
    kb.register_command(LoadNetwork);
}

struct LoadNetwork;

/// A fault at a byte of the file.
#[derive(Debug)]
struct BifError {
    at: usize,
    message: String,
    code: Code,
}

impl BifError {
    fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), code: codes::MALFORMED_NETWORK }
    }

    fn into_error(self, file: &str, text: &str) -> Error {
        let before = &text[..self.at];
        let line = 1 + before.matches('\n').count() + before.matches('\r').count() - before.matches("\r\n").count();
        let column = 1 + before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count();
        let message = format!("{file}:{line}:{column}: {}", self.message);
        Error::new(self.code, message)
    }
}

impl Command for LoadNetwork {
    fn word(&self) -> &str {
        "load-network"
    }

    fn usage(&self) -> &str {
        "\"file.bif\""
    }

    fn summary(&self) -> &str {
        "asserts a Bayesian network from a BIF file"
    }

    fn leaves_state(&self) -> bool {
        false
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let [Value::Text(file)] = invocation.arguments() else {
            return Err(Error::new(Code::COMMAND_USAGE, "load-network takes one file name")
                .with_hint("write load-network \"asia.bif\""));
        };
        let bytes = invocation.read(file)?;
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let facts = if is_malformed {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            Err(BifError::new(at, format!("this is not {} text; save the file as UTF-8", encoding.name())))
        } else {
            invocation.check_memory(parser::bytes_needed(&text))?;
            parser::parse(&text).and_then(|network| to_facts::state(&network, &|bytes| invocation.check_memory(bytes)))
        };
        let facts = facts.map_err(|fault| fault.into_error(file, &text))?;
        for variable in facts.variables {
            invocation.assert(variable);
        }
        for ((predicate, arity), rows) in PREDICATES.into_iter().zip(facts.rows) {
            invocation.assert_rows(predicate, arity, rows.values, rows.cells);
        }
        Ok(())
    }
}
