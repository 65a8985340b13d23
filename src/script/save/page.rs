//! The text of a saved file as it is written. A formula goes in only once it has been seen to read back as itself.

use std::io::{self, Write};

use super::seal::{self, Checksum};
use crate::compile::{Assertion, Key, Resolver};
use crate::context::Environment;
use crate::diagnostic::{Code, Error, ErrorKind, Result, Source};
use crate::limits::with_stack;
use crate::syntax::{self, Action, PluginCommand};
use crate::term::spelling::excerpt;
use crate::term::{Form, TermId, Terms};

/// This much text is gathered before it is written.
const BUFFER_BYTES: usize = 64 << 10;

/// Why a file is given up: the host's error, or one of belfrog's own inside one.
pub(super) struct Abort(pub io::Error);

impl From<io::Error> for Abort {
    fn from(error: io::Error) -> Self {
        Self(error)
    }
}

impl From<Error> for Abort {
    fn from(error: Error) -> Self {
        Self(io::Error::other(error))
    }
}

pub(super) type Written = Result<(), Abort>;

pub(super) struct Page<'a> {
    pub env: &'a mut Environment,
    out: &'a mut dyn Write,
    buffer: String,
    checksum: Checksum,
    commands: Vec<PluginCommand>,
    /// Whether an empty line is due before the next statement.
    is_new_paragraph: bool,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write, env: &'a mut Environment) -> Self {
        let commands = env.registry.command_syntax();
        Self { env, out, buffer: seal::header(), checksum: Checksum::default(), commands, is_new_paragraph: true }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.buffer.push('\n');
        self.flush()?;
        self.out.write_all(self.checksum.last_line().as_bytes())?;
        self.out.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.checksum.add(self.buffer.as_bytes());
        self.out.write_all(self.buffer.as_bytes())?;
        self.buffer.clear();
        Ok(())
    }

    pub fn paragraph(&mut self) {
        self.is_new_paragraph = true;
    }

    /// Writes whole lines as they are.
    pub fn lines(&mut self, text: &str) -> Written {
        if std::mem::take(&mut self.is_new_paragraph) {
            self.buffer.push('\n');
        }
        self.buffer.push_str(text);
        if self.buffer.len() >= BUFFER_BYTES {
            self.env.check_room_for_terms()?;
            self.flush()?;
        }
        Ok(())
    }

    /// Writes a statement as `belfrog fmt` would.
    pub fn statement(&mut self, text: &str) -> Written {
        let formatted = syntax::formatted(&Source::new("<save>", text), &self.commands, &self.env.watch)?;
        self.lines(&formatted)
    }

    /// A stored row as a term. Rust can store one, such as `unproven(a)`, that no statement takes for a fact.
    pub fn fact(&mut self, key: Key, row: &[TermId]) -> Result<TermId> {
        let fact = key.fact(row, &mut self.env.terms)?;
        match Resolver::assertion_of(fact, &self.env.terms) {
            Assertion::Fact(..) => Ok(fact),
            Assertion::Formula(_) => Err(self.unwritable(fact)),
        }
    }

    /// Writes hypotheses in the order of their text, with the rules last.
    pub fn hypotheses(&mut self, formulas: &[TermId]) -> Written {
        let mut texts = Vec::new();
        for &formula in formulas {
            let term = self.env.terms.get(formula);
            let is_rule = term.is_rule() || term.form() == Some(Form::All);
            texts.push((is_rule, self.hypothesis(formula)?));
            self.env.check_room_for_terms()?;
        }
        texts.sort_unstable();
        texts.dedup();
        texts.iter().try_for_each(|(_, text)| self.statement(text))
    }

    fn hypothesis(&mut self, formula: TermId) -> Result<String> {
        if let Some(text) = self.assertion(formula)? {
            return Ok(text);
        }
        // A later naming of the columns may have given their names another meaning.
        let positional = without_column_names(formula, &mut self.env.terms)?;
        self.assertion(positional)?.ok_or_else(|| self.unwritable(formula))
    }

    fn assertion(&mut self, formula: TermId) -> Result<Option<String>> {
        let printed = self.env.terms.get(formula).to_string();
        // In parentheses, no first word is a command.
        for text in [format!("{printed}."), format!("({printed}).")] {
            if self.reads_as(&text, formula)? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    pub fn restore(&mut self, record: TermId) -> Written {
        let text = format!("restore {}", self.env.terms.get(record));
        if self.reads_as(&text, record)? { self.statement(&text) } else { Err(self.unwritable(record).into()) }
    }

    /// Whether `text` is one assertion or one `restore`, of just this term.
    pub fn reads_as(&mut self, text: &str, term: TermId) -> Result<bool> {
        let source = Source::new("<save>", text);
        let statements: Result<Vec<_>> = syntax::statements(&source, &self.commands, &self.env.watch).collect();
        let read = statements.and_then(|statements| match &statements[..] {
            [only] => match &only.action {
                Action::Assert(formula) => {
                    self.env.resolver(&source).assertion(formula)?.formula(&mut self.env.terms).map(Some)
                }
                Action::Restore(record) => self.env.resolver(&source).constant(record).map(Some),
                _ => Ok(None),
            },
            _ => Ok(None),
        });
        match read {
            Err(error) if error.kind() != ErrorKind::Input => Err(error),
            read => Ok(read.is_ok_and(|read| read == Some(term))),
        }
    }

    fn unwritable(&self, term: TermId) -> Error {
        let shown = excerpt(&self.env.terms.get(term).to_string());
        Error::new(Code::UNWRITABLE_FILE, format!("{shown} can't be written so that it reads back"))
            .with_hint("no statement can say this; if it is a hypothesis, retract it and save again")
    }
}

fn without_column_names(term: TermId, terms: &mut Terms) -> Result<TermId> {
    let Some((form, parts)) = terms.parts(term.unnegated()) else { return Ok(term) };
    let mut parts = parts.to_vec();
    for part in &mut parts {
        *part = with_stack(|| without_column_names(*part, terms))?;
    }
    let plain = match (form, &parts[..]) {
        (Form::Named, &[_, value]) => value,
        _ => terms.compound(form, &parts)?,
    };
    Ok(plain.negated_if(terms.get(term).is_negated()))
}
