//! Cuts any text into words and marks. Unlike the lexer, it goes by spelling alone, and so never fails.

use super::blanks_and_comments::{Within, blank_length, is_space, item_length, line_length};
use crate::diagnostic::Span;
use crate::term::spelling::{number_length, symbol_length};

/// The words of formulas other than the folds, each with what follows it.
pub(crate) const KEYWORDS: [&str; 11] =
    ["all(", "forall(", "andor(", "thresh(", "nexists(", "unproven(", "xor{", "nand{", "nor{", "iff{", "order-by "];

const OPERATOR_MARKS: [char; 9] = ['~', '&', '=', '<', '>', '+', '-', '*', '/'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Space,
    LineBreak,
    Comment,
    Word,
    /// It ends with its line, if it is not closed.
    Quoted,
    Number,
    /// With its `?`.
    Variable,
    Operator,
    Mark(char),
}

/// The piece that starts a text, and its length in bytes.
pub(crate) fn first_piece(text: &str) -> Option<(Piece, usize)> {
    let first = text.chars().next()?;
    let word = symbol_length(text);
    Some(match first {
        '\n' => (Piece::LineBreak, 1),
        ';' => (Piece::Comment, line_length(text)),
        '"' => (Piece::Quoted, item_length(text)),
        '?' if let name @ 1.. = symbol_length(&text[1..]) => (Piece::Variable, 1 + name),
        '\\' if let continued @ 1.. = blank_length(text, Within::Line)
            && !text[..continued].contains(';') =>
        {
            (Piece::Space, continued)
        }
        '0'..='9' if number_length(text) >= text[..word].trim_end_matches('-').len() => {
            (Piece::Number, number_length(text))
        }
        ':' | '!' if text.starts_with("::") || text.starts_with("!=") => (Piece::Operator, 2),
        _ if word > 0 => (Piece::Word, word),
        _ if is_space(first) => (Piece::Space, first.len_utf8()),
        _ if OPERATOR_MARKS.contains(&first) => {
            (Piece::Operator, text.len() - text.trim_start_matches(OPERATOR_MARKS).len())
        }
        _ => (Piece::Mark(first), first.len_utf8()),
    })
}

/// The pieces of a part of a text.
pub(crate) fn pieces(text: &str, span: Span) -> impl Iterator<Item = (Piece, Span)> {
    let mut end = span.start;
    std::iter::from_fn(move || {
        let start = end;
        let (piece, length) = first_piece(&text[start..span.end])?;
        end += length;
        Some((piece, Span { start, end }))
    })
}

/// The place of one word, given a span that may take in parentheses around it. Any other span stays as it is.
pub(crate) fn without_parentheses(text: &str, span: Span) -> Span {
    if !text[span.start..span.end].starts_with('(') {
        return span;
    }
    let is_around = |piece| matches!(piece, Piece::Space | Piece::LineBreak | Piece::Comment | Piece::Mark('(' | ')'));
    let mut inside = pieces(text, span).filter(|&(piece, _)| !is_around(piece));
    match (inside.next(), inside.next()) {
        (Some((_, word)), None) => word,
        _ => span,
    }
}
