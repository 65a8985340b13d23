//! What a file says, in any format, before it is checked.

use belfrog::Number;
use smallvec::SmallVec;
use typed_arena::Arena;

use super::fault::{Fault, excerpt};

pub type Values = SmallVec<[Number; 4]>;

/// Holds the names that don't stand in the file letter for letter.
pub type Texts = Arena<String>;

/// A name or a number, without its quotes.
#[derive(Clone, Copy, Debug)]
pub struct Word<'t> {
    pub text: &'t str,
    pub at: usize,
    pub is_quoted: bool,
}

impl<'t> Word<'t> {
    pub fn new(text: &'t str, at: usize) -> Self {
        Self { text, at, is_quoted: false }
    }
}

#[derive(Default)]
pub struct ParsedFile<'t> {
    pub variables: Vec<Variable<'t>>,
    pub blocks: Vec<Block<'t>>,
    /// The first thing that the parser has put right, if the user should know of it.
    pub warning: Option<Fault>,
}

pub struct Variable<'t> {
    pub name: Word<'t>,
    pub states: Vec<Word<'t>>,
    /// The value of the property that gives its events.
    pub events: Option<Word<'t>>,
}

/// A variable's parents and probabilities.
pub struct Block<'t> {
    pub child: Word<'t>,
    pub parents: Vec<Word<'t>>,
    pub entries: Vec<Entry<'t>>,
}

pub struct Entry<'t> {
    pub at: usize,
    pub kind: Kind<'t>,
    /// Or else the first that is no probability, which is no fault in a file that gives only a shape.
    pub values: Result<Values, Box<Fault>>,
}

pub enum Kind<'t> {
    /// The row for these states of the parents.
    Row(Vec<Word<'t>>),
    /// Every row that no other entry gives.
    Default,
    /// All rows, with the child's state changing slowest and the last parent's fastest.
    Columns,
    /// All rows, one after another, with the place of each value.
    Rows(Vec<usize>),
}

impl<'t> Entry<'t> {
    pub fn new(at: usize, kind: Kind<'t>) -> Self {
        Self { at, kind, values: Ok(Values::new()) }
    }

    /// Adds the value that a word spells.
    #[inline]
    pub fn push(&mut self, word: Word<'_>) {
        let Ok(values) = &mut self.values else { return };
        match probability(word) {
            Ok(value) => values.push(value),
            Err(fault) => self.values = Err(Box::new(fault)),
        }
        if let Kind::Rows(places) = &mut self.kind {
            places.push(word.at);
        }
    }
}

#[inline]
fn probability(Word { text, at, .. }: Word<'_>) -> Result<Number, Fault> {
    let value = match Number::from_printed(text) {
        None => Number::parse(text).map_err(|error| Fault::of_error(at, &error))?,
        printed => printed,
    };
    let value = value.filter(|value| *value >= Number::ZERO);
    value.ok_or_else(|| Fault::new(at, format!("`{}` is not a probability", excerpt(text))))
}

/// About what parsing takes where blanks and brackets part the words: a name or a number, and its place, for each word.
pub fn bytes_for_words(text: &str) -> usize {
    let is_gap = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'(' | b')' | b'<' | b'"' | b',');
    let words = text.as_bytes().windows(2).filter(|pair| is_gap(pair[0]) && !is_gap(pair[1])).count();
    words * (size_of::<Word<'_>>() + size_of::<usize>())
}
