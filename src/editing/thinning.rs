//! A large rule file is mostly facts, which are as good as a data file's rows. No keystroke should wait for them.

use std::sync::Arc;

use hashbrown::HashMap;

use super::index::Grammar;
use crate::diagnostic::Source;
use crate::limits::with_stack;
use crate::syntax::{self, Action, Formula, Kind};

/// A smaller file is checked in a few milliseconds.
const FEWEST_BYTES: usize = 128 << 10;
/// How many facts of one shape are kept.
const MOST_ALIKE: usize = 100;

pub(super) struct Thinned {
    /// All that is left in it keeps its line and its column.
    pub text: String,
    /// Those that have lost facts.
    pub predicates: Vec<String>,
}

pub(super) fn thin(source: &Arc<Source>, grammar: &Grammar) -> Option<Thinned> {
    let text = &source.text;
    if text.len() < FEWEST_BYTES {
        return None;
    }
    let mut counts: HashMap<Vec<u8>, usize> = HashMap::new();
    let mut shape = Vec::new();
    let mut predicates = Vec::new();
    let mut out = Output::default();
    let mut end = 0;
    for statement in syntax::statements_as_typed(source, &grammar.commands, grammar.limits).flatten() {
        let Action::Assert(fact) = &statement.action else { continue };
        shape.clear();
        let Some(predicate) = predicate_of(fact).filter(|_| add_shape(fact, &mut shape)) else { continue };
        let count = counts.entry_ref(&shape[..]).or_default();
        *count += 1;
        if *count == MOST_ALIKE + 1 {
            predicates.push(predicate.to_owned());
        }
        if *count > MOST_ALIKE {
            let between = &text[end..statement.span.start];
            if between.trim_ascii().is_empty() {
                out.drop(between)
            } else {
                out.keep(between)
            }
            out.drop(statement.span.of(text));
            end = statement.span.end;
        }
    }
    out.keep(&text[end..]);
    (!predicates.is_empty()).then_some(Thinned { text: out.text, predicates })
}

fn predicate_of<'s>(fact: &Formula<'s>) -> Option<&'s str> {
    let atom = if let Kind::Not(atom) = &fact.kind { atom } else { fact };
    match &atom.kind {
        Kind::Apply(head, _) if let Kind::Name(name) = head.kind => Some(name),
        _ => None,
    }
}

/// Writes down a term's signs, heads, arities and columns, and returns whether all else in it is constants.
fn add_shape(term: &Formula<'_>, shape: &mut Vec<u8>) -> bool {
    let (mark, parts) = match &term.kind {
        Kind::Name(_) | Kind::Quoted(_) | Kind::Number(_) => return true,
        Kind::Set(members) => ("", &members[..]),
        Kind::Not(part) => ("~", std::slice::from_ref(&**part)),
        Kind::Named(column, part) => (&*column.text, std::slice::from_ref(&**part)),
        Kind::Apply(head, arguments) if let Kind::Name(name) = head.kind => {
            shape.extend_from_slice(&arguments.len().to_le_bytes());
            (name, &arguments[..])
        }
        _ => return false,
    };
    shape.extend_from_slice(mark.as_bytes());
    with_stack(|| parts.iter().all(|part| add_shape(part, shape)))
}

#[derive(Default)]
struct Output {
    text: String,
    /// The columns that have been dropped from the present line since anything was kept.
    owed: usize,
}

impl Output {
    fn keep(&mut self, text: &str) {
        self.text.extend(std::iter::repeat_n(' ', std::mem::take(&mut self.owed)));
        self.text.push_str(text);
    }

    fn drop(&mut self, text: &str) {
        for character in text.chars() {
            if character == '\n' {
                self.text.push('\n');
                self.owed = 0;
            } else {
                self.owed += character.len_utf16();
            }
        }
    }
}
