//! Long runs of plain facts, which are read on all threads and never become syntax trees.
//!
//! A plain fact is a name applied to constants and to more such terms, each with at most one `~`. Whether one starts at
//! a place does not depend on the text before it. So each piece of a file can be searched for runs by itself, and the
//! reader takes those that begin where it finds a statement to begin. All else, faults too, is the grammar's.

use std::sync::Arc;

use rayon::prelude::*;

use super::blanks_and_comments::{Within, blank_length, line_length};
use super::grammar_actions::Builder;
use crate::diagnostic::{Source, Span};
use crate::limits::Limits;
use crate::term::Number;
use crate::term::spelling::{is_reserved, number_length, quoted_length, symbol_length};

/// How much text one thread takes at a time.
const PIECE_BYTES: usize = 32 << 10;
/// The most pieces in one statement. Between statements, the work can be stopped.
const MOST_PIECES: usize = 1024;
/// A shorter run is not worth setting up for.
const FEWEST_FACTS: usize = 16;
const MOST_DEPTH: usize = 32;

/// Hears of the parts of each fact in the order of the text.
pub(crate) trait Listener {
    fn head(&mut self, _name: &str) {}
    /// The term that `text` means between quotes.
    fn constant(&mut self, _text: &str) {}
    /// The last terms are a head and its arguments.
    fn apply(&mut self, _arity: usize) {}
    fn negate(&mut self) {}
    /// Like [`Self::apply`], for a whole fact.
    fn fact(&mut self, _fact: Fact) {}
}

impl Listener for () {}

#[derive(Clone, Copy)]
pub(crate) struct Fact {
    /// With its terminator.
    pub span: Span,
    pub arity: usize,
    pub negated: bool,
}

/// Consecutive facts that start in one piece.
#[derive(Clone, Copy)]
struct FactRun {
    span: Span,
    facts: usize,
    /// Where the next statement starts.
    next: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct FactReader<'s> {
    build: Builder<'s>,
    text: &'s str,
    most_depth: usize,
}

impl<'s> FactReader<'s> {
    pub fn new(source: &'s Arc<Source>, limits: Limits) -> Self {
        Self {
            build: Builder { source, digits: limits.digits },
            text: &source.text,
            most_depth: limits.nesting.min(MOST_DEPTH),
        }
    }

    /// Reads one of the spans of an [`Action::Facts`](super::Action::Facts).
    pub fn read(self, span: Span, listener: &mut impl Listener) {
        self.run(span.start, span.end, listener);
    }

    /// The predicate's name in a fact.
    pub fn head(self, fact: Span) -> Span {
        let (_, start) = self.past_sign(fact.start);
        Span { start, end: start + symbol_length(&self.text[start..]) }
    }

    /// The facts from `start` on that start before `limit`.
    fn run(self, start: usize, limit: usize, listener: &mut impl Listener) -> FactRun {
        let mut run = FactRun { span: Span { start, end: start }, facts: 0, next: start };
        while run.next < limit
            && let Some(end) = self.fact(run.next, listener)
        {
            run.span.end = end;
            run.facts += 1;
            run.next = self.past_blanks(end);
        }
        run
    }

    /// The runs in a piece, if statements start where its lines do.
    fn guess_runs(self, piece: usize) -> Vec<FactRun> {
        let mut runs = Vec::new();
        let limit = self.text.len().min((piece + 1) * PIECE_BYTES);
        let mut at = self.text.floor_char_boundary((piece * PIECE_BYTES).saturating_sub(1));
        // Neither search leaves the piece, so that one long line or comment is not read again for each.
        let text = &self.text[..self.text.ceil_char_boundary(limit)];
        while at < limit {
            at += line_length(&text[at..]);
            let run = self.run(at + blank_length(&text[at..], Within::Text), limit, &mut ());
            if run.facts > 0 && (run.facts >= FEWEST_FACTS || run.next >= limit) {
                runs.push(run);
            }
            at = run.next;
        }
        runs
    }

    #[inline]
    fn byte(self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn past_blanks(self, at: usize) -> usize {
        match self.byte(at) {
            b',' | b')' | b'.' | b'0'..=b'9' | b'a'..=b'z' => at,
            _ => at + blank_length(&self.text[at..], Within::Text),
        }
    }

    #[inline]
    fn past_sign(self, at: usize) -> (bool, usize) {
        if self.byte(at) == b'~' { (true, self.past_blanks(at + 1)) } else { (false, at) }
    }

    /// Where the fact at `start` ends.
    fn fact(self, start: usize, listener: &mut impl Listener) -> Option<usize> {
        let (negated, head) = self.past_sign(start);
        let (arity, end) = self.atom(head, symbol_length(&self.text[head..]), 1, listener)?;
        let stop = self.past_blanks(end);
        // After a space, `.5` is a number.
        if self.byte(stop) != b'.' || stop > end && self.byte(stop + 1).is_ascii_digit() {
            return None;
        }
        listener.fact(Fact { span: Span { start, end: stop + 1 }, arity, negated });
        Some(stop + 1)
    }

    /// The arity and the end of a term whose head is the word of this length at `start`.
    fn atom(self, start: usize, length: usize, depth: usize, listener: &mut impl Listener) -> Option<(usize, usize)> {
        let mut at = start + length;
        let mut arity = 0;
        let head = &self.text[start..at];
        let is_name = number_length(head) < length && !is_reserved(head, true) && head != "unproven";
        if !is_name || self.byte(at) != b'(' || depth > self.most_depth {
            return None;
        }
        listener.head(head);
        while arity == 0 || self.byte(at) == b',' {
            at = self.past_blanks(self.argument(self.past_blanks(at + 1), depth, listener)?);
            arity += 1;
        }
        (self.byte(at) == b')').then_some((arity, at + 1))
    }

    #[inline]
    fn argument(self, start: usize, depth: usize, listener: &mut impl Listener) -> Option<usize> {
        let (negated, start) = self.past_sign(start);
        let rest = &self.text[start..];
        let first = |length| Span { start, end: start + length };
        let number = if self.byte(start).is_ascii_alphabetic() { 0 } else { number_length(rest) };
        let end = match symbol_length(rest) {
            symbol if number > 0 && number >= symbol => {
                let text = &rest[..number];
                if number <= self.build.digits.min(18) && Number::from_printed(text).is_some() {
                    listener.constant(text);
                } else {
                    listener.constant(&self.build.number(first(number)).ok()?.to_string());
                }
                start + number
            }
            0 if !rest.starts_with('"') => return None,
            0 => {
                let length = quoted_length(rest)?;
                listener.constant(&self.build.quoted_word(first(length)).ok()?.text);
                start + length
            }
            symbol if self.byte(start + symbol) == b'(' => {
                let (arity, end) = self.atom(start, symbol, depth + 1, listener)?;
                listener.apply(arity);
                end
            }
            symbol if is_reserved(&rest[..symbol], false) => return None,
            symbol => {
                listener.constant(&rest[..symbol]);
                start + symbol
            }
        };
        if negated {
            listener.negate();
        }
        Some(end)
    }
}

/// The runs of one text, as far as they have been guessed.
#[derive(Default)]
pub(crate) struct Runs {
    guessed: Vec<FactRun>,
}

impl Runs {
    /// Whether [`Self::guess`] would gain anything.
    pub fn are_worth_guessing(text: &str) -> bool {
        text.len() > 4 * PIECE_BYTES
    }

    /// Searches the text on all threads, until `goes_on` says no.
    pub fn guess(reader: FactReader<'_>, goes_on: impl Fn() -> bool + Sync) -> Self {
        let pieces = (0..reader.text.len().div_ceil(PIECE_BYTES)).into_par_iter();
        Self { guessed: pieces.filter(|_| goes_on()).flat_map_iter(|piece| reader.guess_runs(piece)).collect() }
    }

    /// The spans of the facts from `start` on, piece by piece. If they are too few, it gives the place of the first
    /// statement that could start a run.
    pub(super) fn at(&self, reader: FactReader<'_>, start: usize) -> Result<Vec<Span>, usize> {
        let mut spans = Vec::new();
        let mut facts = 0;
        let mut next = start;
        while spans.len() < MOST_PIECES {
            let piece_end = (next / PIECE_BYTES + 1) * PIECE_BYTES;
            let (run, limit) = match self.guessed.get(self.guessed.partition_point(|run| run.span.start < next)) {
                Some(&run) if run.span.start == next => (run, piece_end),
                later => {
                    let limit = later.map_or(piece_end, |run| run.span.start.min(piece_end));
                    (reader.run(next, limit, &mut ()), limit)
                }
            };
            if run.facts > 0 {
                spans.push(run.span);
            }
            facts += run.facts;
            next = run.next;
            if next < limit {
                break;
            }
        }
        if facts >= FEWEST_FACTS { Ok(spans) } else { Err(next + 1) }
    }
}
