//! Cuts one statement at a time into tokens. Whether a word is a keyword depends on what surrounds it.

mod operators;
mod recognize;

use std::sync::Arc;

use super::blanks_and_comments::{Within, blank_length};
use super::commands::{self, Command, Operands, PluginCommand};
use super::lex_errors;
use super::lookahead::{self};
use super::sneps_commands::{self, Opening};
use super::token::{Lexeme, Token};
use crate::diagnostic::{Code, Error, Result, Site, Source, Span};
use crate::limits::{Limits, raising};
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
        self.position += blank_length(self.rest(), Within::Text);
        self.start = self.position;
        self.count = 0;
        self.construct = None;
        self.depth = 0;
        self.command = self.find_command();
        self.position < self.text.len()
    }

    fn find_command(&self) -> Option<&'static Command> {
        let word = self.command_word()?;
        let own = commands::find(word);
        if own.is_some_and(|command| !command.shares_its_word()) {
            return own;
        }
        if self.plugins.iter().any(|plugin| plugin.word == word) {
            return Some(&commands::PLUGIN);
        }
        if let Some(command) = own {
            let after = &self.text[self.start + word.len()..];
            let is_formula = self.terminator_is_optional || lookahead::continues_proposition(after, command.operands);
            return own.filter(|_| !is_formula);
        }
        sneps_commands::command_in_any_case(self.opening())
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
        lookahead::first_word(&self.text[self.start..])
    }

    /// The statement's first word, if it stands as a command's would.
    pub fn command_word(&self) -> Option<&'s str> {
        lookahead::command_word(&self.text[self.start..])
    }

    /// What follows a position on its line.
    pub fn rest_of_line(&self, position: usize) -> &'s str {
        self.text.get(position..).and_then(|rest| rest.lines().next()).unwrap_or_default()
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

    fn opening(&self) -> Opening<'s> {
        Opening { source: self.source, start: self.start, is_question: self.terminator_is_optional }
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

    /// Whether one term may follow another with only a space between, as a plugin's operands do.
    fn lists_terms(&self) -> bool {
        matches!(self.command, Some(Command { token: Token::Plugin, .. })) && self.open.is_empty()
    }

    /// A line break ends a command, unless a bracket is open.
    fn blanks_reach(&self) -> Within {
        if self.command.is_some() && self.open.is_empty() { Within::Line } else { Within::Text }
    }

    /// Updates the brackets and the depth for the latest token, which the parser has accepted.
    fn accept_latest(&mut self) -> Result<()> {
        let Lexeme { token, span } = self.latest;
        let construct = self.construct.take();
        let follows_term = self.count > 1 && self.previous.token.ends_term();
        let outer_depth = self.depth;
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
                    self.construct = bracket.construct;
                    self.depth = bracket.depth - 1;
                }
            }
            // A lone `~` is no level: terms hold it as a flag, and may be printed with one at every level.
            Token::Not if self.count > 1 && self.previous.token == Token::Not => self.depth += 1,
            Token::Draw => self.depth = outer_depth + 1,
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
                sneps_commands::refuse_operands(self.opening(), command)?;
                return Ok(self.take(command.token, self.first_word().len()));
            }
            (0, None) => sneps_commands::refuse_unsupported(self.opening())?,
            (1, Some(Command { operands: Operands::Text, .. })) => {
                self.position += lookahead::free_text_length(self.rest())
                    .map_err(|offset| lex_errors::unclosed_in_free_text(self.source, self.position + offset))?;
            }
            _ => self.accept_latest()?,
        }
        let here = Span { start: self.position, end: self.position };
        self.position += blank_length(self.rest(), self.blanks_reach());
        if matches!(self.rest().as_bytes(), [] | [b'\n' | b'\r', ..]) {
            let may_end = self.open.is_empty() && (self.command.is_some() || self.terminator_is_optional);
            return Ok(Lexeme { token: if may_end { Token::End } else { Token::EndOfText }, span: here });
        }
        let (token, length) = self.recognize().ok_or_else(|| lex_errors::unreadable(self.source, self.position))?;
        Ok(self.take(token, length))
    }

    fn take(&mut self, token: Token, length: usize) -> Lexeme {
        let start = self.position;
        self.position += length;
        Lexeme { token, span: Span { start, end: self.position } }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<(usize, Token, usize)>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.count > 0 && self.latest.token.ends_statement() {
            return None;
        }
        Some(self.read().map(|lexeme| {
            self.previous = self.latest;
            self.latest = lexeme;
            self.count += 1;
            (lexeme.span.start, lexeme.token, lexeme.span.end)
        }))
    }
}
