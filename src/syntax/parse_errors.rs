//! Syntax errors: says in the user's terms why the grammar refused a token.

use super::blanks_and_comments::{Within, line_length, skip_blanks};
use super::commands;
use super::lex_errors;
use super::lexer::{Bracket, Lexer};
use super::token::{Lexeme, Token};
use crate::diagnostic::{Code, Error, Fix, Span};
use crate::term::spelling::excerpt;

/// The error for the lexer's latest token. `expected` holds the grammar's names of those that could have come.
pub(super) fn refusal(lexer: &Lexer<'_>, expected: &[String]) -> Error {
    let refusal = Refusal { lexer, expected, found: lexer.latest, before: (lexer.count > 1).then_some(lexer.previous) };
    refusal
        .unknown_command()
        .or_else(|| refusal.bracket_fault())
        .or_else(|| refusal.missing_terminator())
        .unwrap_or_else(|| refusal.wrong_token())
}

fn usage(word: &str, operands: &str) -> String {
    format!("`{}`", format!("{word} {operands}").trim_end())
}

fn construct_usage(keyword: Token) -> String {
    match keyword {
        Token::AndOr => "write it as in `andor(1,2){A, B, C}`".to_owned(),
        Token::Thresh => "write it as in `thresh(1,2){A, B, C}` or `thresh(1){A, B, C}`".to_owned(),
        Token::Nexists => "write it as in `nexists(1,2,3)(x)(R(x) : Q(x))`, with `_` for a bound left out".to_owned(),
        Token::Fold(fold) => format!("write it as in `{}(y)(Weight(x,y) : result)`", fold.name()),
        Token::Forall => {
            "write it as in `forall(y)(Needs(x,y) : Ready(y))`; a rule about everything is `all(x)(P(x) => Q(x))`"
                .to_owned()
        }
        _ => "write it as in `all(x,y)(P(x,y) => Q(x))`; a predicate of this name goes in quotes".to_owned(),
    }
}

struct Refusal<'a, 's> {
    lexer: &'a Lexer<'s>,
    expected: &'a [String],
    found: Lexeme,
    before: Option<Lexeme>,
}

impl Refusal<'_, '_> {
    fn text(&self, span: Span) -> &str {
        &self.lexer.source.text[span.start..span.end]
    }

    fn expects(&self, name: &str) -> bool {
        self.expected.iter().any(|quoted| quoted.trim_matches('"') == name)
    }

    /// Whether a whole unit of a formula came just before.
    fn follows_unit(&self) -> bool {
        self.expects("<=>") || self.expects("else")
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(Code::SYNTAX_ERROR, message).at(self.lexer.site(self.found.span), "")
    }

    fn found(&self) -> String {
        match (self.text(self.found.span), self.found.token) {
            ("", Token::End) if self.lexer.command.is_some() => "the end of the line".to_owned(),
            ("", _) => "the end of the text".to_owned(),
            (text, _) => format!("`{}`", excerpt(text)),
        }
    }

    fn starts_line(&self) -> bool {
        self.before.is_some_and(|before| {
            self.text(Span { start: before.span.end, end: self.found.span.start }).contains(['\n', '\r'])
        })
    }

    /// A statement that goes wrong straight after its first word may have been meant as a command.
    fn unknown_command(&self) -> Option<Error> {
        let lexer = self.lexer;
        let word = lexer.command_word().filter(|_| lexer.command.is_none() && lexer.count == 2)?;
        let site = lexer.site(self.before.filter(|before| before.token == Token::Name)?.span);
        let (message, hint, near) = match word {
            _ if commands::clause(word).is_some() => (
                format!("`{word}` is not a command, but a part of `ask`"),
                "put it on the line of its `ask FORMULA`, or end that line with `\\`".to_owned(),
                None,
            ),
            _ => {
                let (near, operands) = commands::nearest(word, lexer.plugins)?;
                let alone = self.starts_line() || self.found.token == Token::EndOfText;
                let or_fact = if alone { " If it is a fact, end it with `.`" } else { "" };
                let hint = format!("did you mean {}?{or_fact}", usage(near, operands));
                (format!("there is no command `{word}`"), hint, Some(near))
            }
        };
        Some(Error::new(Code::UNKNOWN_COMMAND, message).at(site, "").with_hint(hint).with_fixes(near.map(Fix::writing)))
    }

    fn closer(&self, bracket: &Bracket) -> &'static str {
        if self.text(bracket.span) == "(" { ")" } else { "}" }
    }

    fn bracket_fault(&self) -> Option<Error> {
        let is_closer = matches!(self.found.token, Token::Close | Token::CloseBrace);
        let Some(bracket) = self.lexer.open.last() else {
            let error = || self.error(format!("this {} closes nothing", self.found()));
            return is_closer.then(|| error().with_hint("delete it, or add the bracket that it was meant to close"));
        };
        let closer = self.closer(bracket);
        let could_close = self.expects(closer) && !self.expects("~");
        let ends = self.found.token.ends_statement() && (could_close || self.found.token == Token::EndOfText);
        let mismatched = is_closer && self.text(self.found.span) != closer;
        if !ends && !mismatched {
            return None;
        }
        let line = &self.lexer.rest()[..line_length(self.lexer.rest())];
        let closes_later = line.find(['(', ')', '{', '}', ';']).is_some_and(|at| line[at..].starts_with(closer));
        let hint = match self.lexer.open.len() {
            _ if ends && closes_later => format!("if this {} is part of a name, put that in quotes", self.found()),
            count @ 2.. if ends => format!("{count} brackets are still open here"),
            _ => format!("add the missing `{closer}`"),
        };
        let message = format!("a `{}` is not closed before {}", self.text(bracket.span), self.found());
        let error = Error::new(Code::UNCLOSED, message)
            .at(self.lexer.site(self.found.span), format!("expected `{closer}`"))
            .at(self.lexer.site(bracket.span), "opened here");
        Some(error.with_hint(hint))
    }

    fn missing_terminator(&self) -> Option<Error> {
        let at_end = self.found.token == Token::EndOfText;
        if self.lexer.command.is_some() || !self.expects(".") || !(at_end || self.starts_line()) {
            return None;
        }
        let end = self.before?.span.end;
        let rest = self.lexer.rest_of_line(end).trim();
        let hint = if rest.starts_with(';') && rest.contains("::") {
            "`;` starts a comment; a choice among draws is `xor{0.6::a, 0.4::b}`, or `andor(0,1){...}` if it may give none"
        } else {
            "end a fact or a rule with `.`, and a question with `?`"
        };
        let formula = self.text(Span { start: self.lexer.start, end });
        let is_question = formula.contains('?') && !formula.contains("=>") && !formula.contains('{');
        let terminators = if is_question { ["?", "."] } else { [".", "?"] };
        let error = Error::new(Code::MISSING_TERMINATOR, "this formula has no terminator")
            .at(self.lexer.site(Span { start: end, end }), "expected `.`, `?` or `!`")
            .with_hint(hint)
            .with_fixes(terminators.map(Fix::writing));
        Some(if at_end { error } else { error.at(self.lexer.site(self.found.span), "this can't continue it") })
    }

    fn wrong_token(&self) -> Error {
        let mut error = self.error(match self.before {
            Some(before) if !self.follows_unit() => {
                format!(
                    "expected {} after `{}`, found {}",
                    self.wanted(),
                    excerpt(self.text(before.span)),
                    self.found()
                )
            }
            _ => format!("expected {}, found {}", self.wanted(), self.found()),
        });
        if let Some(bracket) = self.lexer.open.last().filter(|_| self.starts_line()) {
            error = error.at(self.lexer.site(bracket.span), "this bracket is still open");
        }
        match self.hint() {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }

    fn wanted(&self) -> String {
        let command = self.lexer.command.map(|command| command.token);
        let mut wanted = Vec::new();
        if self.expects("if") && !self.expects("~") || self.before.is_some_and(|before| before.token == Token::Negative)
        {
            wanted.push("a value".to_owned());
        } else if self.expects("~") {
            let in_arguments = !self.lexer.open.is_empty() || command == Some(Token::Plugin);
            wanted.push(if in_arguments { "a term" } else { "a formula" }.to_owned());
        } else if self.expects("variable") {
            wanted.push("a variable's name".to_owned());
        } else if self.before.is_some_and(|before| before.token == Token::Within) {
            wanted.push("a number".to_owned());
        } else if self.expects("number") || self.expects("name") && command == Some(Token::ExpectCount) {
            wanted.push("a whole number".to_owned());
        } else if self.expects("name") {
            wanted.push("a name or quoted text".to_owned());
        } else {
            // Any name among arguments could name a column, but that is seldom what was meant.
            let in_construct = self.lexer.open.last().is_none_or(|bracket| bracket.construct.is_some());
            let marks = ["(", "{", ",", ":", ")", "}", "then", "else"].into_iter();
            let marks = marks.filter(|&mark| self.expects(mark) && (mark != ":" || in_construct));
            wanted.extend(marks.map(|mark| format!("`{mark}`")));
        }
        if self.expects(".") {
            wanted.push(if command.is_some() { "the end of the command" } else { "`.`, `?` or `!`" }.to_owned());
        }
        wanted.join(" or ")
    }

    fn hint(&self) -> Option<String> {
        let lexer = self.lexer;
        let found = self.text(self.found.span);
        let before = self.before.map_or("", |before| self.text(before.span));
        // After a whole unit, the fault is no longer in the keyword's own brackets, unless a `:` is due.
        let construct = match (self.follows_unit() && !self.expects(":"), self.expects("(")) {
            (true, _) => None,
            (false, true) => lexer.construct,
            (false, false) => lexer.open.last().and_then(|bracket| bracket.construct),
        };
        if let Some(hint) = self.common_mistake(before, found) {
            return Some(hint.to_owned());
        }
        if let Some(keyword) = construct {
            return Some(construct_usage(keyword));
        }
        let word = lexer.first_word();
        match lexer.command {
            Some(command) => {
                let operands = commands::usage_of(word, lexer.plugins).unwrap_or(command.usage);
                let mut hint = format!("write {}", usage(word, operands));
                if found.is_empty() && lexer.count > 2 {
                    hint.push_str("; a command ends with its line, unless that ends with `\\`");
                } else if lexer.count == 2 && self.found.token.ends_statement() && !found.is_empty() {
                    hint.push_str(&format!("; for a proposition of this name, write `\"{word}\"`"));
                }
                Some(hint)
            }
            None if self.expects(",") && self.follows_unit() && !self.found.token.ends_statement() => {
                Some("put a comma between terms, and double quotes around a name with spaces".to_owned())
            }
            None if lexer.count == 2 && lexer.command_word().is_some() => Some(format!(
                "`{}` is not a command; a predicate's arguments go in parentheses, as in `Likes(ann, tea).`",
                excerpt(word)
            )),
            None if self.expects(".") => {
                Some("end each statement with its terminator, or join formulas with `and`, `or` or `=>`".to_owned())
            }
            None => None,
        }
    }

    /// The hint for a common mistake that the two tokens show.
    fn common_mistake(&self, before: &str, found: &str) -> Option<&'static str> {
        let lexer = self.lexer;
        let before_token = self.before.map(|before| before.token);
        let wants_term = self.expects("~");
        Some(match (before_token, self.found.token) {
            (_, Token::Name | Token::Number)
                if (found == "v" || self.found.token == Token::Number)
                    && skip_blanks(lexer.rest(), Within::Line).starts_with("=>") =>
            {
                "an arrow has no space inside: `v=>`, `2=>`"
            }
            (_, Token::Then | Token::Else) => lex_errors::CONDITIONAL_USAGE,
            _ if self.expects("else") => lex_errors::CONDITIONAL_USAGE,
            (Some(Token::And | Token::Or), _) if !wants_term => {
                "write `A and B` or `and{A, B}`, and likewise for `or`; as names, both need double quotes"
            }
            (Some(Token::Close), Token::Open) if self.follows_unit() => {
                "only `all`, `forall`, `nexists` and the folds (count, sum, product, min, max, mean) take a second bracket, \
                 as in `all(x)(P(x) => Q(x))`; a fold's must follow the first with no space"
            }
            (Some(Token::Wff | Token::Wildcard), Token::Open) => "a predicate of this name goes in double quotes",
            (Some(Token::Comma), Token::Close | Token::CloseBrace) => "delete the last comma",
            (_, Token::Comma) if self.follows_unit() && (lexer.command.is_none() || !lexer.open.is_empty()) => {
                "write `A and B`, or `{A, B} &=> C` for a rule that needs both"
            }
            (_, Token::Exclamation) if wants_term => "write `~` for \"not\"",
            (None, token) if token.ends_statement() => "a statement has one terminator, after its formula",
            (_, Token::Question) if wants_term && !lexer.open.is_empty() => {
                "a variable's name follows its `?` directly, as in `?x`; `_` matches anything"
            }
            (_, Token::Colon) if !lexer.open.iter().any(|bracket| bracket.construct.is_some()) => {
                "a name with a `:` goes in double quotes"
            }
            (_, Token::Name) if found == "within" && self.follows_unit() && lexer.open.is_empty() => {
                "`within` belongs to `expect FORMULA`, on the same line"
            }
            (_, Token::Name) if commands::clause(found).is_some() && lexer.command.is_none() => {
                "`order-by`, `limit` and `into` belong to `ask FORMULA`"
            }
            _ => {
                let foreign = |token: Option<Token>, word| {
                    lex_errors::foreign_word(word, self.found.token).filter(|_| token == Some(Token::Name))
                };
                return foreign(before_token, before).or_else(|| foreign(Some(self.found.token), found));
            }
        })
    }
}
