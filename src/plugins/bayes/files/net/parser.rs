//! The nodes and potentials of a NET file.
//!
//! pyAgrum and pgmpy write a name as it is, although Hugin allows no blanks or marks in it. They put a node's name, its
//! states and a potential's names on a line each, which shows where those end.

use belfrog::Number;
use hashbrown::{HashMap, HashSet};

use super::scanner::Scanner;
use crate::plugins::bayes::files::event_property;
use crate::plugins::bayes::files::fault::{Fault, excerpt};
use crate::plugins::bayes::files::parsed::{Block, Entry, Kind, ParsedFile, Texts, Variable, Word};
use crate::plugins::bayes::files::tables::divide_by_sum;

const ITEM: &str = "`net`, `node` or `potential`";

/// The longest name with blanks or marks, in bytes. Each name in a potential is tried at every length up to it.
const LONGEST_PHRASE: usize = 255;

struct Parser<'t> {
    scanner: Scanner<'t>,
    texts: &'t Texts,
    file: ParsedFile<'t>,
    /// The names of the nodes so far that are not one word, and the length of the longest.
    phrases: HashSet<&'t str>,
    longest_phrase: usize,
}

pub fn parse<'t>(text: &'t str, texts: &'t Texts) -> Result<ParsedFile<'t>, Fault> {
    let scanner = Scanner::new(text, texts);
    let mut parser = Parser { scanner, texts, file: ParsedFile::default(), phrases: HashSet::new(), longest_phrase: 0 };
    while !parser.scanner.is_done() {
        let word = parser.scanner.expect_word(ITEM)?;
        match word.text {
            "net" => parser.attributes(|_, scanner| scanner.skip_value())?,
            "class" => parser.class()?,
            _ => parser.item(word)?,
        }
    }
    spread_blank_tables(&mut parser.file);
    Ok(parser.file)
}

impl<'t> Parser<'t> {
    /// Later releases of Hugin put a network in a class.
    fn class(&mut self) -> Result<(), Fault> {
        self.scanner.expect_word("the name of the class")?;
        self.scanner.expect('{')?;
        while !self.scanner.take('}') {
            let word = self.scanner.expect_word("`node`, `potential` or `}`")?;
            if self.scanner.take('=') { self.scanner.skip_value()? } else { self.item(word)? }
        }
        Ok(())
    }

    fn item(&mut self, first: Word<'t>) -> Result<(), Fault> {
        let has_prefix = matches!(first.text, "discrete" | "continuous");
        let word = if has_prefix { self.scanner.expect_word("`node`")? } else { first };
        let kind = match word.text {
            "node" if first.text == "continuous" => first.text,
            "node" => return self.node(),
            "potential" if !has_prefix => return self.potential(),
            "decision" | "utility" | "function" | "temporal" => word.text,
            "instance" => {
                return Err(Fault::new(word.at, "an instance of a class can't be read; export a flat network"));
            }
            other => return Err(Fault::new(word.at, format!("expected {ITEM}, but found `{}`", excerpt(other)))),
        };
        Err(Fault::unsupported_node(first.at, self.node_name()?.text, kind))
    }

    /// Takes `{ NAME = VALUE; ... }`. `value` takes each value, through its `;`.
    fn attributes(
        &mut self,
        mut value: impl FnMut(Word<'t>, &mut Scanner<'t>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.scanner.expect('{')?;
        while !self.scanner.take('}') {
            let name = self.scanner.expect_word("an attribute or `}`")?;
            self.scanner.expect('=')?;
            value(name, &mut self.scanner)?;
        }
        Ok(())
    }

    fn node_name(&mut self) -> Result<Word<'t>, Fault> {
        let mut ahead = self.scanner.clone();
        let word = ahead.expect_word("a node's name");
        self.scanner.skip();
        if !ahead.is_next('{')
            && let Some(phrase) = self.scanner.line().trim_end().strip_suffix('{').map(str::trim_end)
            && (1..=LONGEST_PHRASE).contains(&phrase.len())
        {
            self.phrases.insert(phrase);
            self.longest_phrase = self.longest_phrase.max(phrase.len());
            return Ok(self.scanner.take_bytes(phrase.len()));
        }
        self.scanner = ahead;
        word
    }

    fn node(&mut self) -> Result<(), Fault> {
        let name = self.node_name()?;
        let mut variable = Variable { name, states: Vec::new(), events: None };
        let mut numbers = Vec::new();
        self.attributes(|attribute, scanner| match attribute.text {
            "states" if !variable.states.is_empty() => {
                Err(Fault::new(attribute.at, format!("{} has a second list of states", name.text)))
            }
            "states" => states(scanner).map(|states| variable.states = states),
            "state_values" => scanner.value(|number| numbers.push(number.text)),
            event_property::NAME => {
                variable.events = scanner.bare_value();
                if variable.events.is_some() { Ok(()) } else { scanner.value(|value| variable.events = Some(value)) }
            }
            _ => scanner.skip_value(),
        })?;
        self.name_blank_states(&mut variable.states, &numbers);
        self.file.variables.push(variable);
        Ok(())
    }

    /// Hugin leaves the labels of numbered states and of intervals empty, and any other may be.
    fn name_blank_states(&self, states: &mut [Word<'t>], numbers: &[&'t str]) {
        let count = states.len();
        for (position, state) in states.iter_mut().enumerate().filter(|(_, state)| state.text.is_empty()) {
            state.text = match numbers.len().checked_sub(count) {
                Some(0) => numbers[position],
                Some(1) => self.texts.alloc(format!("{} - {}", numbers[position], numbers[position + 1])),
                _ => self.texts.alloc(position.to_string()),
            };
        }
    }

    /// Takes a node's name in a potential: the longest phrase that a node has, or else a word.
    fn member(&mut self) -> Result<Option<Word<'t>>, Fault> {
        self.scanner.skip();
        let rest = self.scanner.rest();
        let is_phrase = |&length: &usize| {
            rest.split_at_checked(length).is_some_and(|(phrase, after)| {
                after.starts_with(|c: char| c.is_whitespace() || c == '|' || c == ')') && self.phrases.contains(phrase)
            })
        };
        match (1..=self.longest_phrase).rev().find(is_phrase) {
            Some(length) => Ok(Some(self.scanner.take_bytes(length))),
            None => self.scanner.word(),
        }
    }

    fn potential(&mut self) -> Result<(), Fault> {
        self.scanner.expect('(')?;
        let child = self.member()?.ok_or_else(|| self.scanner.unexpected("a node's name"))?;
        let mut parents = Vec::new();
        if self.scanner.take('|') {
            while let Some(parent) = self.member()? {
                parents.push(parent);
                self.scanner.take(',');
            }
        } else if !self.scanner.is_next(')') {
            return Err(self.scanner.unexpected("`|` or `)`"));
        }
        self.scanner.expect(')')?;
        let mut entries = Vec::new();
        let mut expressions = None;
        self.attributes(|attribute, scanner| {
            if attribute.text == "model_data" {
                expressions = Some(attribute.at);
            }
            if attribute.text != "data" {
                return scanner.skip_value();
            }
            let mut entry = Entry::new(attribute.at, Kind::Rows(Vec::new()));
            scanner.value(|word| entry.push(word))?;
            entries.push(entry);
            Ok(())
        })?;
        if let Some(at) = expressions.filter(|_| entries.is_empty()) {
            let message = format!("{} has only expressions; have Hugin generate its table, and save that", child.text);
            entries.push(Entry { at, kind: Kind::Default, values: Err(Box::new(Fault::new(at, message))) });
        }
        self.file.blocks.push(Block { child, parents, entries });
        Ok(())
    }
}

/// Takes a list of states, through its `;`.
fn states<'t>(scanner: &mut Scanner<'t>) -> Result<Vec<Word<'t>>, Fault> {
    scanner.skip();
    let mut states = Vec::new();
    // pyAgrum writes them with no quotes, and with a blank after each, as in `([0;1[ [1;2] );`.
    let list = scanner.line().trim_end().strip_prefix('(').and_then(|line| line.strip_suffix(" );"));
    if let Some(list) = list.filter(|list| !list.starts_with([' ', '\t', '"']) && !list.contains(");")) {
        scanner.take_bytes(1);
        for state in list.split(' ') {
            let word = scanner.take_bytes(state.len());
            scanner.take_bytes(1);
            if !state.is_empty() {
                states.push(word);
            }
        }
        scanner.take_bytes(2);
    } else {
        scanner.value(|state| states.push(state))?;
    }
    Ok(states)
}

/// Hugin fills a table with ones until someone edits it, and takes that for uniform rows.
fn spread_blank_tables(file: &mut ParsedFile<'_>) {
    let widths: HashMap<&str, usize> =
        file.variables.iter().map(|variable| (variable.name.text, variable.states.len())).collect();
    for block in &mut file.blocks {
        if let [Entry { values: Ok(values), .. }] = &mut block.entries[..]
            && values.iter().all(|value| *value == Number::ONE)
            && let Some(&width @ 1..) = widths.get(block.child.text)
        {
            for row in values.chunks_mut(width) {
                divide_by_sum(row);
            }
        }
    }
}
