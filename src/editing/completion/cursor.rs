//! What kind of place the cursor is at, in a statement that may be half typed.

use crate::diagnostic::Span;
use crate::editing::file::File;
use crate::syntax::{self, Piece};
use crate::term::spelling::quoted_length;

#[derive(Clone, Copy)]
pub(super) enum Spot {
    /// A comment, or quoted text.
    Nowhere,
    /// Where a statement may start.
    Start,
    /// It may start an argument of the predicate with this name.
    Formula {
        columns_of: Option<Span>,
    },
    /// After a `?`.
    Variable,
    /// After `declare` and its kin.
    PredicateName,
    Type,
    Library,
    /// In the quotes of a command, after this much of a path.
    Path {
        folder: Span,
    },
}

pub(super) struct Cursor {
    pub spot: Spot,
    /// What has been typed of the word.
    pub word: Span,
    /// Where its statement starts.
    pub start: usize,
    /// The variables that `all` has listed so far.
    pub quantified: Vec<Span>,
    /// The columns that its atom has named so far.
    pub named: Vec<Span>,
}

/// An open bracket.
struct Bracket {
    /// The word just before a `(`.
    head: Option<Span>,
    named: Vec<Span>,
}

/// What has been read of a statement.
#[derive(Default)]
struct Reading<'t> {
    start: Option<usize>,
    command: Option<&'t str>,
    open: Vec<Bracket>,
    /// The last piece that is no blank, and how many there have been.
    last: Option<(Piece, Span)>,
    count: usize,
    quantified: Vec<Span>,
}

impl Cursor {
    pub fn at(file: &File, offset: usize) -> Self {
        let text = file.text();
        let start = file.index().statement_from(offset.saturating_sub(1)).map_or(0, |statement| statement.span.start);
        let mut reading = Reading::default();
        let mut word = Span { start: offset, end: offset };
        let mut typed = None;
        for (piece, span) in syntax::pieces(text, Span { start, end: offset }) {
            let is_open =
                matches!(piece, Piece::Word | Piece::Variable | Piece::Number | Piece::Comment | Piece::Mark('?'))
                    || piece == Piece::Quoted && quoted_length(span.of(text)).is_none();
            if span.end == offset && is_open {
                word = span;
                typed = Some(piece);
            } else {
                reading.take(piece, span, file);
            }
        }
        let ends_question = reading.open.is_empty() && reading.last.is_some_and(|(_, last)| last.end == word.start);
        let spot = match typed {
            Some(Piece::Quoted) if reading.takes_path() => {
                let name = word.start + word.of(text).rfind('/').unwrap_or(0) + 1;
                let folder = Span { start: word.start + 1, end: name };
                word.start = name;
                Spot::Path { folder }
            }
            Some(Piece::Quoted | Piece::Comment | Piece::Number) => Spot::Nowhere,
            Some(Piece::Mark(_)) if ends_question => Spot::Nowhere,
            Some(Piece::Mark(_) | Piece::Variable) => Spot::Variable,
            _ => reading.spot(),
        };
        let named = reading.open.pop().map(|bracket| bracket.named).unwrap_or_default();
        Self { spot, word, start: reading.start.unwrap_or(word.start), quantified: reading.quantified, named }
    }
}

impl<'t> Reading<'t> {
    fn take(&mut self, piece: Piece, span: Span, file: &'t File) {
        let text = file.text();
        match piece {
            Piece::LineBreak if self.command.is_some() && self.open.is_empty() => return *self = Self::default(),
            Piece::Mark('.' | '?' | '!') if self.open.is_empty() => return *self = Self::default(),
            Piece::Space | Piece::LineBreak | Piece::Comment => return,
            Piece::Word if self.count == 0 && !text[span.end..].starts_with('(') => {
                let word = span.of(text);
                self.command = syntax::usage_of(word, &file.grammar.commands).map(|_| word);
            }
            Piece::Word
                if self.open.last().and_then(|bracket| bracket.head).is_some_and(|head| head.of(text) == "all") =>
            {
                self.quantified.push(span);
            }
            Piece::Mark(mark @ ('(' | '{')) => {
                let head = self.last.filter(|&(last, _)| mark == '(' && matches!(last, Piece::Word | Piece::Quoted));
                self.open.push(Bracket { head: head.map(|(_, head)| head), named: Vec::new() });
            }
            Piece::Mark(')' | '}') => _ = self.open.pop(),
            Piece::Mark(':') if let (Some(bracket), Some((_, name))) = (self.open.last_mut(), self.last) => {
                bracket.named.push(name);
            }
            _ => {}
        }
        self.start.get_or_insert(span.start);
        self.last = Some((piece, span));
        self.count += 1;
    }

    /// In a question, only `into` is followed by one, and that file need not exist.
    fn takes_path(&self) -> bool {
        let is_loading = |word: &str| word.starts_with("load") || word.starts_with("learn") || word == "demo";
        self.open.is_empty() && self.command.is_some_and(is_loading)
    }

    fn spot(&self) -> Spot {
        let last = self.last.map(|(piece, _)| piece);
        match (self.command, self.count) {
            (_, 0) => Spot::Start,
            (Some("load"), 1) => Spot::Library,
            (Some("declare" | "load-facts" | "keep-min" | "keep-max"), 1) => Spot::PredicateName,
            (Some("declare" | "load-facts"), _) if last == Some(Piece::Mark(':')) => Spot::Type,
            (Some("load" | "declare" | "load-facts" | "keep-min" | "keep-max"), _) => Spot::Nowhere,
            _ => {
                let bracket = self.open.last().filter(|_| matches!(last, Some(Piece::Mark('(' | ','))));
                Spot::Formula { columns_of: bracket.and_then(|bracket| bracket.head) }
            }
        }
    }
}
