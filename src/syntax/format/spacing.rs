//! Chooses the spaces in one statement, and the places where its lines may break.

use super::line_breaks::{self, Break, Piece};
use super::{Blank, blanks};
use crate::syntax::commands::{Command, Operands};
use crate::syntax::token::{Lexeme, Token};

pub(super) fn laid_out(text: &str, tokens: &[Lexeme], command: Option<&Command>) -> String {
    let operands = command.map(|command| command.operands);
    if let (Some(Operands::Text), [first, .., last]) = (operands, tokens) {
        return text[first.span.start..last.span.end].to_owned();
    }
    let mut layout = Spacer { operands, tokens, pieces: vec![Piece::Indent], open: Vec::new(), openers: Vec::new() };
    for (index, lexeme) in tokens.iter().enumerate() {
        let written = &text[lexeme.span.start..lexeme.span.end];
        if written.is_empty() {
            break;
        }
        let gap = &text[tokens[index.saturating_sub(1)].span.end.min(lexeme.span.start)..lexeme.span.start];
        layout.add(index, gap, written);
    }
    layout.pieces.push(Piece::End);
    line_breaks::print(&layout.pieces)
}

/// What a bracket holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    /// A quantifier's variables or a connective's bounds.
    Names,
    /// Terms with no brackets of their own, which fill their lines.
    Words,
    Formulas,
}

struct Spacer<'a> {
    /// Of a command.
    operands: Option<Operands>,
    tokens: &'a [Lexeme],
    pieces: Vec<Piece<'a>>,
    open: Vec<Contents>,
    /// The token of each bracket that is open.
    openers: Vec<Token>,
}

fn is_opener(token: Token) -> bool {
    matches!(token, Token::Open | Token::OpenArguments | Token::OpenBrace)
}

fn is_closer(token: Token) -> bool {
    matches!(token, Token::Close | Token::CloseBrace)
}

impl<'a> Spacer<'a> {
    fn token(&self, index: usize) -> Token {
        self.tokens.get(index).map_or(Token::End, |lexeme| lexeme.token)
    }

    fn add(&mut self, index: usize, gap: &'a str, written: &'a str) {
        let token = self.token(index);
        let continued = self.operands.is_some() && self.open.is_empty();
        let follows_comma = index > 0 && self.token(index - 1) == Token::Comma && !self.open.is_empty();
        // Each member of a list is a group, so that its operators break apart from the list's commas.
        if follows_comma {
            self.pieces.push(Piece::End);
        }
        let before = self.pieces.len();
        for blank in blanks(gap) {
            match blank {
                Blank::Remark(comment) => self.pieces.push(Piece::Comment { comment, continued, is_alone: false }),
                Blank::Comment(comment) => self.pieces.push(Piece::Comment { comment, continued, is_alone: true }),
                Blank::EmptyLine => {}
            }
        }
        if index > 0 && self.pieces.len() == before {
            let space = self.space(index, gap.is_empty());
            self.pieces.extend(space);
        }
        if follows_comma {
            self.pieces.push(Piece::Align);
        }
        if is_closer(token) && self.open.pop().is_some() {
            self.openers.pop();
            self.pieces.extend([Piece::End, Piece::End]);
        }
        self.pieces.push(Piece::Text(written));
        if is_opener(token) {
            self.open_bracket(index);
        }
    }

    fn open_bracket(&mut self, index: usize) {
        let before = index.checked_sub(1).map(|before| self.token(before));
        let is_round = self.token(index) == Token::Open;
        let is_second = is_round && before == Some(Token::Close);
        let next_bracket =
            (index + 1..self.tokens.len()).find(|&at| is_opener(self.token(at)) || is_closer(self.token(at)));
        let is_flat = next_bracket.is_some_and(|at| is_closer(self.token(at)));
        let precedes_body = is_second && next_bracket.is_some_and(|at| is_flat && self.token(at + 1) == Token::Open);
        self.openers.push(self.token(index));
        self.open.push(match before {
            Some(keyword) if is_round && keyword.is_construct() || precedes_body => Contents::Names,
            _ if is_flat => Contents::Words,
            _ => Contents::Formulas,
        });
        if is_second && !precedes_body {
            self.pieces.extend([Piece::Indent, Piece::Break(Break { space: "", fills: false, continued: false })]);
        } else {
            self.pieces.push(Piece::Align);
        }
        self.pieces.push(Piece::Align);
    }

    /// What goes before the token at `index`, which `touches` the last one or not.
    fn space(&self, index: usize, touches: bool) -> Option<Piece<'a>> {
        use Token::*;
        let before = self.token(index - 1);
        let token = self.token(index);
        let continued = self.operands.is_some() && self.open.is_empty();
        let gap = |space| Some(Piece::Break(Break { space, fills: false, continued }));
        let filling_gap = |space| Some(Piece::Break(Break { space, fills: true, continued }));
        let is_infix = |at: usize| match self.token(at) {
            And | Or => self.token(at + 1) != OpenBrace,
            other => matches!(other, Equivalent | AnyArrow | AllArrow | CountArrow),
        };
        let contents = self.open.last().copied();
        let names_columns = self.openers.last() == Some(&OpenArguments) || self.token(0) == Declare;
        match (before, token) {
            (_, Close | CloseBrace | Comma | InnerQuestion | Draw) | (Draw, _) => None,
            _ if token.ends_statement() || is_opener(before) || before == Not => None,
            (Comma, _) if contents == Some(Contents::Names) => filling_gap(""),
            (Comma, _) if contents == Some(Contents::Formulas) => gap(" "),
            (Comma, _) => filling_gap(" "),
            (_, Colon) if names_columns => None,
            (Colon, _) if names_columns => Some(Piece::Text(" ")),
            (Colon, _) | (_, Colon) if self.operands == Some(Operands::Words) => None,
            // Before digits, the sign would be a part of the number.
            (Negative, _) if touches || matches!(token, Name | Variable | Open) => None,
            // A word that ended its line could be a command.
            _ if index == 1 && (self.operands.is_some() || is_infix(index) || token.is_operator()) => {
                Some(Piece::Text(" "))
            }
            _ if is_infix(index) || matches!(token, Colon | Else) => gap(" "),
            (_, Plus | Minus | Times | Over | Then) => filling_gap(" "),
            (_, OrderBy | Limit | Into | Within) => filling_gap(" "),
            (_, OpenArguments) => None,
            (_, Open) if before.is_construct() || self.operands == Some(Operands::Words) => None,
            // After `count(x)`, a space decides whether this is a fold.
            (Close, Open) if touches || self.follows_construct(index) => None,
            (Close, OpenBrace) if self.follows_construct(index) => None,
            (And | Or | Nand | Nor | Xor | Iff, OpenBrace) if !is_infix(index - 1) => None,
            _ => Some(Piece::Text(" ")),
        }
    }

    /// Whether the brackets that end before `index` belong to a keyword.
    fn follows_construct(&self, index: usize) -> bool {
        let mut earlier = self.tokens[..index - 1].iter().rev().map(|lexeme| lexeme.token);
        earlier.find(|&token| is_opener(token) || is_closer(token)) == Some(Token::Open)
            && earlier.next().is_some_and(|token| token.is_construct() || token == Token::Close)
    }
}
