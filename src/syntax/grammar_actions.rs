//! The grammar's actions: builds the tree's nodes, and refuses what only looks like one.

use std::str::FromStr;
use std::sync::Arc;

use super::token::{Lexeme, Token};
use super::{Action, Asking, Column, Formula, GroupLimit, Kind, Question, SortKey, StopAt, Word};
use crate::diagnostic::{Code, Error, Result, Site, Source, Span};
use crate::term::spelling::{digit_count, excerpt, unescape};
use crate::term::{Number, Operator, Type};

/// A part of a question after its formula. The span is that of its keyword.
pub(crate) enum QuestionPart<'s> {
    /// `?`, with any `(n)`.
    Mark(Span),
    OrderBy(Span, Vec<SortKey<'s>>),
    Limit(Span, u64),
    Per(Span, Vec<Word<'s>>),
    Into(Span, Word<'s>),
}

/// The members of a braced group, or the formula alone.
pub(super) fn members(mut group: Formula<'_>) -> Vec<Formula<'_>> {
    match &mut group.kind {
        Kind::Set(members) => std::mem::take(members),
        _ => vec![group],
    }
}

pub(super) fn operation<'s>(left: Formula<'s>, operator: Operator, right: Formula<'s>) -> Formula<'s> {
    let span = Span { start: left.span.start, end: right.span.end };
    Formula { span, kind: Kind::Operation(operator, vec![left, right]) }
}

fn size(members: &[Formula<'_>]) -> u32 {
    u32::try_from(members.len()).unwrap_or(u32::MAX)
}

#[derive(Clone, Copy)]
pub(crate) struct Builder<'s> {
    pub source: &'s Arc<Source>,
    /// The most digits in a number.
    pub digits: usize,
}

impl<'s> Builder<'s> {
    #[inline]
    pub fn text(self, span: Span) -> &'s str {
        &self.source.text[span.start..span.end]
    }

    fn error(self, code: Code, span: Span, message: impl Into<String>) -> Error {
        Error::new(code, message).at(Site::new(self.source, span), "")
    }

    pub fn bare_word(self, span: Span) -> Word<'s> {
        Word { span, text: self.text(span).into() }
    }

    pub fn quoted_word(self, span: Span) -> Result<Word<'s>> {
        let start = span.start + 1;
        let text = unescape(self.text(Span { start, end: span.end - 1 })).map_err(|escape| {
            self.error(
                Code::INVALID_LITERAL,
                Span { start: start + escape.start, end: start + escape.end },
                "this escape names no character",
            )
            .with_hint("write a code point in hexadecimal, as in `\\u{e9}`, or `\\\\` for a backslash")
        })?;
        Ok(Word { span, text })
    }

    pub fn number(self, span: Span) -> Result<Number> {
        let text = self.text(span);
        if let Ok(whole) = text.parse::<i64>() {
            return Ok(whole.into());
        }
        let decimal = |text| {
            Number::parse_within(text, self.digits)?
                .ok_or_else(|| Error::new(Code::INVALID_LITERAL, "this is not a number"))
        };
        let value = || {
            let Some((dividend, divisor)) = text.split_once('/') else { return decimal(text) };
            let quotient = decimal(dividend)?.quotient(&decimal(divisor)?).ok_or_else(|| {
                Error::new(Code::INVALID_LITERAL, "this fraction divides by zero")
                    .with_hint("put it in quotes if it is a name")
            })?;
            quotient.check_size(self.digits)?;
            Ok(quotient)
        };
        value().map_err(|error| error.at(Site::new(self.source, span), ""))
    }

    /// A number that counts something.
    pub fn count<T: FromStr>(self, span: Span) -> Result<T> {
        let text = self.text(span);
        text.parse().map_err(|_| {
            let fault = if digit_count(text) == text.len() { "too large a count" } else { "not a count" };
            self.error(Code::INVALID_LITERAL, span, format!("`{}` is {fault}", excerpt(text)))
                .with_hint("write a whole number, such as 0 or 3")
        })
    }

    /// The number after `within`.
    pub fn tolerance(self, span: Span) -> Result<Number> {
        let tolerance = self.number(span)?;
        if tolerance < Number::ZERO {
            return Err(self
                .error(Code::INVALID_LITERAL, span, "a tolerance can't be negative")
                .with_hint("it reaches to both sides, as in `within 0.001`"));
        }
        Ok(tolerance)
    }

    pub fn typed_column(self, name: Word<'s>, kind: Type, pattern: Option<Word<'s>>) -> Result<Column<'s>> {
        if let Some(pattern) = pattern.as_ref().filter(|_| kind != Type::Date) {
            return Err(self.error(Code::COMMAND_USAGE, pattern.span, "only `:date` takes a pattern"));
        }
        Ok(Column::Named { name, kind: Some(kind), pattern })
    }

    pub fn wff(self, span: Span) -> Result<Kind<'s>> {
        let text = self.text(span);
        text["wff".len()..].parse().map(Kind::Wff).map_err(|_| {
            self.error(Code::UNKNOWN_WFF, span, format!("there is no `{}`", excerpt(text)))
                .with_hint("put it in quotes if it is a name")
        })
    }

    /// The value that goes with `word` among the words allowed.
    pub fn choice<T: Copy>(self, word: &Word<'_>, choices: &[(&str, T)]) -> Result<T> {
        if let Some(&(_, value)) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text)) {
            return Ok(value);
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("`{name}`")).collect();
        let message = format!("expected {}, found `{}`", names.join(" or "), excerpt(self.text(word.span)));
        Err(self.error(Code::COMMAND_USAGE, word.span, message))
    }

    fn refuse_set(self, formula: &Formula<'s>) -> Result<()> {
        if !matches!(formula.kind, Kind::Set(_)) {
            return Ok(());
        }
        Err(self.error(Code::MISPLACED_FORM, formula.span, "a set in braces is not a formula").with_hint(
            "say how its members are joined, as in `and{A,B}` or `or{A,B}`; \
             bare braces go around an argument or one side of an arrow",
        ))
    }

    fn refuse_value(self, formula: &Formula<'s>) -> Result<()> {
        let hint = match formula.kind {
            Kind::Operation(Operator::Negate, _) => "write `~` for \"not\"",
            Kind::Operation(..) | Kind::If(_) => "to get its value, compare it, as in `?x = 2 + 3`",
            _ => return self.refuse_set(formula),
        };
        Err(self.error(Code::MISPLACED_FORM, formula.span, "an expression is not a formula").with_hint(hint))
    }

    /// A formula or an expression.
    pub fn term(self, formula: Formula<'s>) -> Result<Formula<'s>> {
        self.refuse_set(&formula)?;
        Ok(formula)
    }

    #[inline]
    pub fn proposition(self, formula: Formula<'s>) -> Result<Formula<'s>> {
        self.refuse_value(&formula)?;
        Ok(formula)
    }

    pub fn propositions(self, formulas: Vec<Formula<'s>>) -> Result<Vec<Formula<'s>>> {
        for formula in &formulas {
            self.refuse_value(formula)?;
        }
        Ok(formulas)
    }

    pub fn group(self, group: Formula<'s>) -> Result<Vec<Formula<'s>>> {
        self.propositions(members(group))
    }

    /// The connective that `word` names, whether it stands before braces or between its members.
    pub fn connective(self, word: Token, members: Vec<Formula<'s>>) -> Result<Kind<'s>> {
        let count = size(&members);
        let members = self.propositions(members)?;
        let (min, max) = match word {
            Token::And => (count, count),
            Token::Or => (1, count),
            Token::Xor => (1, 1),
            Token::Nand => (0, count - 1),
            Token::Nor => (0, 0),
            _ => return Ok(Kind::Thresh { min: 1, max: count - 1, members }),
        };
        Ok(Kind::AndOr { min, max, members })
    }

    pub fn thresh(self, min: u32, max: Option<u32>, group: Formula<'s>) -> Result<Kind<'s>> {
        let members = self.group(group)?;
        Ok(Kind::Thresh { min, max: max.unwrap_or(size(&members).saturating_sub(1)), members })
    }

    /// Joins units that have operators between them. `rest` is not empty.
    pub fn infix(self, first: Formula<'s>, mut rest: Vec<(Lexeme, Formula<'s>)>) -> Result<Formula<'s>> {
        let operator = rest[0].0;
        let is_arrow = !matches!(operator.token, Token::And | Token::Or | Token::Equivalent);
        if let Some(clash) = (1..rest.len()).find(|&index| is_arrow || rest[index].0.token != operator.token) {
            return Err(self.ambiguity(&first, &rest, clash));
        }
        let span = Span { start: first.span.start, end: rest[rest.len() - 1].1.span.end };
        if !is_arrow {
            let members = std::iter::once(first).chain(rest.into_iter().map(|(_, unit)| unit)).collect();
            return Ok(Formula { span, kind: self.connective(operator.token, members)? });
        }
        let antecedents = self.group(first)?;
        let consequents = self.group(rest.remove(0).1)?;
        let needed = match operator.token {
            Token::AllArrow => size(&antecedents),
            Token::CountArrow => self.count(Span { end: operator.span.end - "=>".len(), ..operator.span })?,
            _ => 1,
        };
        Ok(Formula { span, kind: Kind::Entails { needed, antecedents, consequents } })
    }

    /// Shows both readings around `rest[clash]`, the first operator that can't continue the ones before it.
    fn ambiguity(self, first: &Formula<'s>, rest: &[(Lexeme, Formula<'s>)], clash: usize) -> Error {
        let (before, middle) = &rest[clash - 1];
        let (after, last) = &rest[clash];
        let left_end = clash.checked_sub(2).map_or(first, |index| &rest[index].1).span.end;
        let left = Span { start: first.span.start, end: left_end };
        let [a, one, b, other, c] =
            [left, before.span, middle.span, after.span, last.span].map(|span| excerpt(self.text(span)));
        let more = if clash + 1 < rest.len() { " ..." } else { "" };
        let message = if one == other {
            format!("a chain of `{one}` needs parentheses")
        } else {
            format!("mixing `{one}` and `{other}` needs parentheses")
        };
        self.error(Code::SYNTAX_ERROR, after.span, message).with_hint(format!(
            "operators have no precedence, so write one of\n\
             ({a} {one} {b}) {other} {c}{more}\n\
             {a} {one} ({b} {other} {c}{more})"
        ))
    }

    pub fn question(
        self,
        kind: Asking,
        formula: Formula<'s>,
        clauses: Vec<QuestionPart<'s>>,
    ) -> Result<Box<Action<'s>>> {
        let mut question = Question { kind, ..Question::plain(formula) };
        let mut clauses = clauses.into_iter().peekable();
        while let Some(clause) = clauses.next() {
            let (span, repeated) = match clause {
                QuestionPart::Mark(span) => {
                    (span, self.answer_limit(span)?.is_some_and(|stop| question.stop.replace(stop).is_some()))
                }
                QuestionPart::OrderBy(span, keys) => {
                    (span, !std::mem::replace(&mut question.order_by, keys).is_empty())
                }
                QuestionPart::Limit(span, most) => {
                    match clauses.next_if(|next| matches!(next, QuestionPart::Per(..))) {
                        Some(QuestionPart::Per(_, variables)) => {
                            (span, question.group_limit.replace(GroupLimit { most, variables }).is_some())
                        }
                        _ => (span, question.limit.replace(most).is_some()),
                    }
                }
                QuestionPart::Per(span, _) => {
                    return Err(self
                        .error(Code::COMMAND_USAGE, span, "`per` needs a `limit` just before it")
                        .with_hint("`limit 3 per ?g` keeps the first 3 answers for each value of `?g`"));
                }
                QuestionPart::Into(span, path) => (span, question.into.replace(path).is_some()),
            };
            let Question { stop, limit, into, .. } = &question;
            let is_ranked = question.ranking_variables().next().is_some();
            if kind == Asking::Count && (stop.is_some() || is_ranked || limit.is_some() || into.is_some()) {
                return Err(self
                    .error(Code::COMMAND_USAGE, span, format!("`askcount` takes no `{}`", excerpt(self.text(span))))
                    .with_hint("it counts every instance; to rank, cut or write a count, `ask` for the fold `count`"));
            }
            if repeated {
                return Err(self.error(
                    Code::COMMAND_USAGE,
                    span,
                    format!("this question has a second `{}`", excerpt(self.text(span))),
                ));
            }
        }
        Ok(Box::new(Action::Ask(question)))
    }

    /// The `(n)` or `(p n)` that was lexed with a `?`.
    fn answer_limit(self, mark: Span) -> Result<Option<StopAt>> {
        let Some((_, inside)) = self.text(mark).rsplit_once('(') else { return Ok(None) };
        let counts = inside.split(|c| !matches!(c, '0'..='9' | '.' | '-' | '+')).filter(|count| !count.is_empty());
        match counts.map(str::parse).collect::<Result<Vec<u64>, _>>().as_deref() {
            Ok(&[total]) => Ok(Some(StopAt::Total(total))),
            Ok(&[true_answers, false_answers]) => Ok(Some(StopAt::Each { true_answers, false_answers })),
            _ => Err(self
                .error(Code::COMMAND_USAGE, mark, "a limit on answers is one or two whole numbers")
                .with_hint("`? (3)` stops at 3 answers, and `? (2 1)` at 2 true and 1 false")),
        }
    }

    pub fn refuse_answer_limit(self, mark: Span) -> Result<()> {
        match self.answer_limit(mark)? {
            Some(_) => Err(self.error(Code::COMMAND_USAGE, mark, "this command takes no limit on answers")),
            None => Ok(()),
        }
    }
}
