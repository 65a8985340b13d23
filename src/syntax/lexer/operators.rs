//! The signs of comparisons and arithmetic, and the words of `if`.

use super::Lexer;
use crate::syntax::lookahead;
use crate::syntax::token::Token;
use crate::term::Relation;
use crate::term::spelling::number_length;

/// Marks that start as an operator does, but belong to other notations.
const FOREIGN: [&str; 12] = ["==", "= >", "=<", "<>", "<->", "<==>", "<- ", "->", "-- ", "//", "/*", "**"];

/// A longer sign comes before its prefix.
const RELATIONS: [Relation; 6] = [
    Relation::Different,
    Relation::LessOrEqual,
    Relation::GreaterOrEqual,
    Relation::Equal,
    Relation::Less,
    Relation::Greater,
];

impl Lexer<'_> {
    /// The operator that starts here, if any does, and its length.
    pub(super) fn operator(&self, rest: &str) -> Option<(Token, usize)> {
        if self.is_plain_word(self.count) || FOREIGN.iter().any(|mark| rest.starts_with(mark)) {
            return None;
        }
        if let Some(relation) = RELATIONS.into_iter().find(|relation| rest.starts_with(relation.sign())) {
            return Some((Token::Relation(relation), relation.sign().len()));
        }
        let is_signed_number = number_length(rest) > 0;
        let is_infix = self.follows_term() && !(is_signed_number && self.lists_terms());
        let token = match rest.as_bytes().first()? {
            b'+' if is_infix => Token::Plus,
            b'-' if is_infix => Token::Minus,
            b'*' if is_infix => Token::Times,
            b'/' if is_infix => Token::Over,
            b'-' if !is_signed_number => Token::Negative,
            _ => return None,
        };
        Some((token, 1))
    }

    /// `if`, `then` or `else`, where no name could stand in its place.
    pub(super) fn conditional_word(&self, word: &str, after: &str) -> Option<Token> {
        match word {
            _ if self.lists_terms() => None,
            "if" if !self.follows_term() && lookahead::leads_to_then(after, self.blanks_reach()) => Some(Token::If),
            "then" if self.follows_term() => Some(Token::Then),
            "else" if self.follows_term() => Some(Token::Else),
            _ => None,
        }
    }
}
