//! Cuts one statement at a time into tokens. Whether a word is a keyword depends on what surrounds it.

use std::sync::Arc;

use super::commands::{self, Command, Operands, PluginCommand};
use super::token::{Lexeme, Token};
use super::{scan, slips, sneps};
use crate::diagnostic::{Code, Error, Result, Site, Source, Span};
use crate::limits::{Limits, raising};
use crate::term::Fold;
use crate::term::spelling::{digit_count, is_wff, number_length, quoted_length, symbol_length, tail_length};
use crate::watch::Watch;

/// A bracket that is still open.
#[derive(Clone, Copy)]
pub(super) struct Bracket {
    pub span: Span,
    /// The keyword that it belongs to, as both brackets of `all(x)(..)` do.
    pub construct: Option<Token>,
    /// How deep its contents are nested.
    depth: usize,
}

/// As an iterator, yields the tokens of the statement that [`Lexer::begin_statement`] found.
pub(super) struct Lexer<'s> {
    pub source: &'s Arc<Source>,
    text: &'s str,
    position: usize,
    pub plugins: &'s [PluginCommand],
    pub limits: Limits,
    /// Whether the end of the text ends a formula, as `.` does.
    pub terminator_is_optional: bool,
    /// What refuses a statement that has no room. A text that has been parsed before has none.
    watch: Option<Watch>,

    /// The command being read, unless the statement is a formula.
    pub command: Option<&'static Command>,
    /// Where the statement starts.
    pub start: usize,
    /// How many of its tokens have been read.
    pub count: usize,
    /// The last two of them.
    pub previous: Lexeme,
    pub latest: Lexeme,
    /// The state below leaves out `latest`, so that it describes the place where the parser refused it.
    pub open: Vec<Bracket>,
    /// The keyword that a bracket opened here would belong to.
    pub construct: Option<Token>,
    /// How deep the term being read is nested.
    depth: usize,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s Arc<Source>, plugins: &'s [PluginCommand], limits: Limits) -> Self {
        let nothing = Lexeme { token: Token::End, span: Span::default() };
        Self {
            source,
            text: &source.text,
            position: 0,
            plugins,
            limits,
            terminator_is_optional: false,
            watch: None,
            command: None,
            start: 0,
            count: 0,
            previous: nothing,
            latest: nothing,
            open: Vec::new(),
            construct: None,
            depth: 0,
        }
    }

    /// A lexer that keeps to the watch's limits, the one on memory included.
    pub fn watched(source: &'s Arc<Source>, plugins: &'s [PluginCommand], watch: &Watch) -> Self {
        Self { watch: Some(watch.clone()), ..Self::new(source, plugins, watch.limits) }
    }

    /// Moves to the next statement, and says whether there is one.
    pub fn begin_statement(&mut self) -> bool {
        self.position += scan::blank_length(self.rest(), false);
        (self.start, self.count, self.construct, self.depth) = (self.position, 0, None, 0);
        self.command = self.command_word().and_then(|word| {
            commands::find(word)
                .or_else(|| self.plugins.iter().any(|plugin| plugin.word == word).then_some(&commands::PLUGIN))
                .or_else(|| sneps::command_in_any_case(self))
        });
        self.position < self.text.len()
    }

    /// Another lexer, at the start of the same statement.
    pub fn restarted(&self) -> Self {
        let mut lexer = Self::new(self.source, self.plugins, self.limits);
        lexer.position = self.start;
        lexer.begin_statement();
        lexer
    }

    /// Passes over a statement that was read without tokens, or is faulty.
    pub fn skip_to(&mut self, end: usize) {
        self.position = end;
        self.open.clear();
    }

    /// Fails if a long statement's tree has no room to grow. Its lists double, and then its terms are stored.
    #[inline]
    pub fn check_memory(&self) -> Result<()> {
        const TOKEN_BYTES: usize = 96;
        let Some(watch) = &self.watch else { return Ok(()) };
        watch.check_memory_at(self.count, self.count * TOKEN_BYTES).map_err(|error| {
            let span = Span { start: self.start, end: self.start + self.first_word().len() };
            error.at(self.site(span), "this statement is too long")
        })
    }

    /// The statement's first word.
    pub fn first_word(&self) -> &'s str {
        let text = &self.text[self.start..];
        &text[..symbol_length(text)]
    }

    /// The statement's first word, if it stands as a command's would.
    pub fn command_word(&self) -> Option<&'s str> {
        let word = self.first_word();
        let after = &self.text[self.start + word.len()..];
        let is_formula =
            word.is_empty() || after.starts_with('(') || scan::starts_infix(scan::skip_blanks(after, true));
        (!is_formula).then_some(word)
    }

    pub fn site(&self, span: Span) -> Site {
        Site::new(self.source, span)
    }

    /// The next `length` bytes.
    pub fn site_ahead(&self, length: usize) -> Site {
        self.site(Span { start: self.position, end: self.position + length })
    }

    pub fn rest(&self) -> &'s str {
        &self.text[self.position..]
    }

    fn line_break_ends_statement(&self) -> bool {
        self.command.is_some() && self.open.is_empty()
    }

    /// Whether the statement's token of this index is a plain word, whatever it looks like.
    fn is_plain_word(&self, index: usize) -> bool {
        self.command.is_some_and(|command| match command.operands {
            Operands::Words => true,
            Operands::WordThenFormulas => index == 1,
            Operands::Formulas | Operands::Text => false,
        })
    }

    fn follows_term(&self) -> bool {
        self.count > 0 && self.latest.token.ends_term() && !self.is_plain_word(self.count - 1)
    }

    fn takes_clauses(&self) -> bool {
        matches!(self.command, Some(Command { token: Token::Ask(_), .. })) && self.open.is_empty()
    }

    fn takes_columns(&self) -> bool {
        matches!(self.command, Some(Command { token: Token::LoadFacts, .. })) && !self.open.is_empty()
    }

    /// Updates the brackets and the depth for the latest token, which the parser has accepted.
    fn accept_latest(&mut self) -> Result<()> {
        let Lexeme { token, span } = self.latest;
        let construct = self.construct.take();
        let follows_term = self.count > 1 && self.previous.token.ends_term();
        // `andor(1,1) F` nests its member without a bracket.
        let is_bare_member = matches!(construct, Some(Token::AndOr | Token::Thresh))
            && self.previous.token == Token::Close
            && !matches!(token, Token::Open | Token::OpenBrace);
        if is_bare_member {
            self.depth += 1;
        } else if follows_term && !matches!(token, Token::Open | Token::OpenArguments | Token::OpenBrace) {
            self.depth = self.open.last().map_or(0, |bracket| bracket.depth);
        }
        match token {
            Token::Open | Token::OpenArguments | Token::OpenBrace => {
                self.depth += 1;
                // Only the first bracket after `andor` or `thresh` holds bounds, and can have a member after it.
                let is_past_bounds = follows_term && matches!(construct, Some(Token::AndOr | Token::Thresh));
                self.open.push(Bracket { span, construct: construct.filter(|_| !is_past_bounds), depth: self.depth });
            }
            Token::Close | Token::CloseBrace => {
                if let Some(bracket) = self.open.pop() {
                    (self.construct, self.depth) = (bracket.construct, bracket.depth - 1);
                }
            }
            // A lone `~` is no level: terms hold it as a flag, and may be printed with one at every level.
            Token::Not if self.count > 1 && self.previous.token == Token::Not => self.depth += 1,
            _ => self.construct = token.is_construct().then_some(token),
        }
        if self.depth > self.limits.nesting {
            let message = format!("a statement is nested deeper than the limit of {} levels", self.limits.nesting);
            return Err(Error::new(Code::TERM_LIMIT, message).at(self.site(span), "").with_hint(raising("nesting")));
        }
        Ok(())
    }

    fn read(&mut self) -> Result<Lexeme> {
        match (self.count, self.command) {
            (0, Some(command)) => {
                sneps::refuse_operands(self, command)?;
                return Ok(self.take(command.token, self.first_word().len()));
            }
            (0, None) => sneps::refuse_unsupported(self)?,
            (1, Some(Command { operands: Operands::Text, .. })) => {
                self.position += scan::free_text_length(self.rest())
                    .map_err(|offset| slips::unclosed_in_free_text(self, self.position + offset))?;
            }
            _ => self.accept_latest()?,
        }
        let here = Span { start: self.position, end: self.position };
        self.position += scan::blank_length(self.rest(), self.line_break_ends_statement());
        if matches!(self.rest().as_bytes(), [] | [b'\n' | b'\r', ..]) {
            let may_end = self.open.is_empty() && (self.command.is_some() || self.terminator_is_optional);
            return Ok(Lexeme { token: if may_end { Token::End } else { Token::EndOfText }, span: here });
        }
        let (token, length) = self.recognise().ok_or_else(|| slips::unreadable(self))?;
        Ok(self.take(token, length))
    }

    fn take(&mut self, token: Token, length: usize) -> Lexeme {
        let start = self.position;
        self.position += length;
        Lexeme { token, span: Span { start, end: self.position } }
    }

    /// The token that starts here, and its length.
    fn recognise(&self) -> Option<(Token, usize)> {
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
            [b':', b'-', ..] if self.open.is_empty() || number_length(&rest[1..]) == 0 => return None,
            [b':', ..] => (Token::Colon, 1),
            [b'!', b'=', ..] | [b'?', b'-', ..] => return None,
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
            [b'0'..=b'9' | b'-' | b'+', ..] => self.number(rest).or_else(|| self.word(rest))?,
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
                let length = scan::answer_limit_length(after).unwrap_or(0);
                let next = scan::skip_blanks(&after[length..], true);
                let (word, after_word) = next.split_at(symbol_length(next));
                let goes_on = self.takes_clauses() && commands::clause(word).is_some() && !after_word.starts_with('(');
                (if goes_on { Token::InnerQuestion } else { Token::Question }, 1 + length)
            }
            "_" => (Token::Wildcard, 2),
            name => (Token::Variable, 1 + name.len()),
        }
    }

    /// A decimal or a fraction, unless it is only the start of a word such as `16R`.
    fn number(&self, rest: &str) -> Option<(Token, usize)> {
        let whole_number = |text: &str| Some(number_length(text)).filter(|&n| n > 0 && tail_length(&text[n..]) == 0);
        let length = whole_number(rest)?;
        let divisor = rest[length..].strip_prefix('/').and_then(whole_number);
        Some((Token::Number, length + divisor.map_or(0, |divisor| 1 + divisor)))
    }

    fn word(&self, rest: &str) -> Option<(Token, usize)> {
        let (word, after) = rest.split_at(symbol_length(rest));
        let next = || scan::skip_blanks(after, self.line_break_ends_statement());
        let before = |bracket: char, keyword: Token| if next().starts_with(bracket) { keyword } else { Token::Name };
        let may_start_clause = self.takes_clauses()
            && (self.follows_term() || matches!(self.latest.token, Token::InnerQuestion | Token::Direction(_)));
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
            _ if is_wff(word) => Token::Wff,
            _ if may_start_clause => commands::clause(word).unwrap_or(Token::Name),
            _ => match Fold::ALL.into_iter().find(|fold| fold.name() == word) {
                Some(fold) if scan::starts_fold(next()) => Token::Fold(fold),
                _ => Token::Name,
            },
        };
        Some((token, word.len()))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<(usize, Token, usize)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.count > 0 && self.latest.token.ends_statement() {
            return None;
        }
        Some(self.read().map(|lexeme| {
            (self.previous, self.latest) = (self.latest, lexeme);
            self.count += 1;
            (lexeme.span.start, lexeme.token, lexeme.span.end)
        }))
    }
}
