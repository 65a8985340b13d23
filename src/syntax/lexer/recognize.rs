//! Which token the text ahead starts with, given the tokens before it.

use super::Lexer;
use crate::syntax::blanks_and_comments::{Within, skip_blanks};
use crate::syntax::commands::{self, Command};
use crate::syntax::lookahead::{self};
use crate::syntax::token::Token;
use crate::term::Fold;
use crate::term::spelling::{digit_count, is_wff, number_length, quoted_length, symbol_length, tail_length};

impl Lexer<'_> {
    /// The token that starts here, and its length.
    pub(super) fn recognize(&self) -> Option<(Token, usize)> {
        let rest = self.rest();
        Some(match rest.as_bytes() {
            [b'(', ..] if self.follows_term() && self.latest.token.is_head() => (Token::OpenArguments, 1),
            [b'(', ..] => (Token::Open, 1),
            [b')', ..] => (Token::Close, 1),
            [b'{', ..] => (Token::OpenBrace, 1),
            [b'}', ..] => (Token::CloseBrace, 1),
            [b',', ..] => (Token::Comma, 1),
            [b'~', ..] => (Token::Not, 1),
            [b'#', b'r', b'o', b'w', ..] if self.takes_columns() && tail_length(&rest[4..]) == 0 => {
                (Token::RowNumber, 4)
            }
            [b':', b'-', ..] if self.open.is_empty() => return None,
            [b':', b':', ..] => (Token::Draw, 2),
            [b':', ..] => (Token::Colon, 1),
            [b'?', b'-', ..] => return None,
            [b'!', b'=', ..] => self.operator(rest)?,
            [b'!', ..] => (Token::Exclamation, 1),
            [b'=', b'>', ..] => (Token::AnyArrow, 2),
            [b'&', b'=', b'>', ..] => (Token::AllArrow, 3),
            [b'<', b'=', b'>', ..] => (Token::Equivalent, 3),
            [b'v', b'=', b'>', ..] if self.follows_term() => (Token::AnyArrow, 3),
            [b'"', ..] => (Token::Quoted, quoted_length(rest)?),
            [b'?', b'?', ..] => (Token::DoubleQuestion, 2),
            [b'?', ..] => self.question_mark(&rest[1..]),
            [b'.', b'0'..=b'9', ..] if !self.touches_term() => self.number(rest)?,
            [b'.', ..] => (Token::End, 1),
            _ if self.is_plain_word(self.count) => (Token::Name, Some(symbol_length(rest)).filter(|&n| n > 0)?),
            [b'0'..=b'9', ..] if self.follows_term() && rest[digit_count(rest)..].starts_with("=>") => {
                (Token::CountArrow, digit_count(rest) + 2)
            }
            [b'=' | b'<' | b'>' | b'*' | b'/', ..] => self.operator(rest)?,
            [b'-' | b'+', ..] => self.operator(rest).or_else(|| self.number(rest))?,
            [b'0'..=b'9', ..] if !self.follows_factor() && lookahead::slashed_date_length(rest) > 0 => return None,
            [b'0'..=b'9', ..] => self.number(rest).or_else(|| self.word(rest))?,
            _ => self.word(rest)?,
        })
    }

    /// Whether a whole formula ends just here, with no space.
    fn touches_term(&self) -> bool {
        self.open.is_empty() && self.follows_term() && self.latest.span.end == self.position
    }

    fn question_mark(&self, after: &str) -> (Token, usize) {
        match &after[..symbol_length(after)] {
            name if name.is_empty() || self.touches_term() => {
                let length = lookahead::answer_limit_length(after).unwrap_or(0);
                let next = skip_blanks(&after[length..], Within::Line);
                let (word, after_word) = next.split_at(symbol_length(next));
                let goes_on = self.takes_clauses() && commands::clause(word).is_some() && !after_word.starts_with('(');
                (if goes_on { Token::InnerQuestion } else { Token::Question }, 1 + length)
            }
            "_" => (Token::Wildcard, 2),
            // The last hyphen of `?a-?b` subtracts.
            name if after[name.len()..].starts_with(['?', '(']) && !self.lists_terms() => {
                (Token::Variable, 1 + name.strip_suffix('-').unwrap_or(name).len())
            }
            name => (Token::Variable, 1 + name.len()),
        }
    }

    /// A decimal or a fraction, unless it is only the start of a word such as `16R`.
    fn number(&self, rest: &str) -> Option<(Token, usize)> {
        let is_subtraction = |after: &str| after.starts_with("-(") || lookahead::subtracts_variable(after);
        let ends = |after: &str| tail_length(after) == 0 || is_subtraction(after);
        let whole_number = |text: &str| Some(number_length(text)).filter(|&n| n > 0 && ends(&text[n..]));
        let length = whole_number(rest)?;
        // In `x/2/4` and `x*1/3`, the operators go from left to right.
        let divisor = rest[length..].strip_prefix('/').filter(|_| !self.follows_factor()).and_then(whole_number);
        Some((Token::Number, length + divisor.map_or(0, |divisor| 1 + divisor)))
    }

    fn word(&self, rest: &str) -> Option<(Token, usize)> {
        let mut length = symbol_length(rest);
        if rest[..length].ends_with('-') && lookahead::subtracts_variable(&rest[length - 1..]) {
            length -= 1;
        }
        let (word, after) = rest.split_at(length);
        let next = || skip_blanks(after, self.blanks_reach());
        let before = |bracket: char, keyword: Token| if next().starts_with(bracket) { keyword } else { Token::Name };
        let may_start_clause = self.takes_clauses()
            && (self.follows_term() || matches!(self.latest.token, Token::InnerQuestion | Token::Direction { .. }));
        let token = match word {
            "" => return None,
            "_" => Token::Wildcard,
            "and" => Token::And,
            "or" => Token::Or,
            "nand" => before('{', Token::Nand),
            "nor" => before('{', Token::Nor),
            "xor" => before('{', Token::Xor),
            "iff" => before('{', Token::Iff),
            "andor" => before('(', Token::AndOr),
            "thresh" => before('(', Token::Thresh),
            "all" => before('(', Token::All),
            "nexists" => before('(', Token::Nexists),
            "forall" if lookahead::starts_quantifier(next()) && !self.lists_terms() => Token::Forall,
            "if" | "then" | "else" => self.conditional_word(word, after).unwrap_or(Token::Name),
            "within" if self.takes_tolerance() && self.follows_term() => Token::Within,
            _ if is_wff(word) => Token::Wff,
            _ if may_start_clause => commands::clause(word).unwrap_or(Token::Name),
            _ => match Fold::ALL.into_iter().find(|fold| fold.name() == word) {
                Some(fold) if lookahead::starts_fold(next()) => Token::Fold(fold),
                _ => Token::Name,
            },
        };
        Some((token, word.len()))
    }

    fn follows_factor(&self) -> bool {
        self.count > 0 && matches!(self.latest.token, Token::Times | Token::Over)
    }

    fn takes_clauses(&self) -> bool {
        matches!(self.command, Some(Command { token: Token::Ask(_), .. })) && self.open.is_empty()
    }

    fn takes_tolerance(&self) -> bool {
        matches!(self.command, Some(Command { token: Token::Expect(_) | Token::ExpectCount, .. }))
            && self.open.is_empty()
    }

    fn takes_columns(&self) -> bool {
        matches!(self.command, Some(Command { token: Token::LoadFacts, .. })) && !self.open.is_empty()
    }
}
