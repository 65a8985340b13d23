//! A large rule file is mostly facts, which are as good as a data file's rows. No keystroke should wait for them.

use std::sync::Arc;

use hashbrown::HashSet;

use super::index::Grammar;
use crate::diagnostic::{Source, Span};
use crate::syntax::{self, Action, Fact, FactReader, Listener, Runs};

/// A smaller file is checked in a millisecond or two.
const FEWEST_BYTES: usize = 128 << 10;

pub(super) struct Thinned {
    /// Of its long runs of plain facts, it has the first with each shape. All that is left keeps its line and column.
    pub text: String,
    /// Those that have lost facts.
    pub predicates: Vec<String>,
}

pub(super) fn thin(source: &Arc<Source>, grammar: &Grammar) -> Option<Thinned> {
    if source.text.len() < FEWEST_BYTES {
        return None;
    }
    let reader = FactReader::new(source, grammar.limits);
    let mut thinner = Thinner {
        reader,
        text: &source.text,
        shape: Vec::new(),
        shapes: HashSet::new(),
        out: Output::default(),
        end: 0,
        predicates: HashSet::new(),
    };
    let runs = Runs::default();
    for statement in syntax::statements_as_typed(source, &grammar.commands, grammar.limits, Some(&runs)).flatten() {
        if let Action::Facts(spans) = statement.action {
            for span in spans {
                // A reader may start on a fact that it then leaves to the grammar.
                thinner.shape.clear();
                reader.read(span, &mut thinner);
            }
        }
    }
    thinner.out.keep(&source.text[thinner.end..]);
    let predicates: Vec<String> = thinner.predicates.into_iter().map(str::to_owned).collect();
    (!predicates.is_empty()).then_some(Thinned { text: thinner.out.text, predicates })
}

struct Thinner<'s> {
    reader: FactReader<'s>,
    text: &'s str,
    /// The heads in the present fact, and their arities.
    shape: Vec<u8>,
    shapes: HashSet<Vec<u8>>,
    out: Output,
    /// Where the last fact that was dropped ends.
    end: usize,
    predicates: HashSet<&'s str>,
}

impl Listener for Thinner<'_> {
    fn head(&mut self, name: &str) {
        self.shape.extend_from_slice(name.as_bytes());
    }

    fn apply(&mut self, arity: usize) {
        self.shape.extend_from_slice(&arity.to_le_bytes());
    }

    fn fact(&mut self, fact: Fact) {
        self.apply(fact.arity);
        self.shape.push(u8::from(fact.negated));
        if self.shapes.contains(&self.shape) {
            self.predicates.insert(self.reader.head(fact.span).of(self.text));
            let between = Span { start: self.end, end: fact.span.start }.of(self.text);
            if between.trim_ascii().is_empty() {
                self.out.drop(between)
            } else {
                self.out.keep(between)
            }
            self.out.drop(fact.span.of(self.text));
            self.end = fact.span.end;
        } else {
            self.shapes.insert(self.shape.clone());
        }
        self.shape.clear();
    }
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
