//! Printing comparisons, expressions, draws and named columns, with no more parentheses than they need.

use std::fmt;

use super::Printer;
use crate::term::{Form, Operator, Relation, Term, spelling};

impl<'a> Printer<'_, '_, 'a> {
    /// Prints what follows a `~`.
    pub(super) fn negated(&mut self, term: Term<'a>) -> fmt::Result {
        match self.filled(term).form() {
            Some(Form::Compare(_) | Form::Chain | Form::Operation(_) | Form::If | Form::Draw) => self.bracketed(term),
            _ => self.unit(term),
        }
    }

    /// Prints a part of an expression, in parentheses unless it binds at least as tightly as `precedence`.
    fn operand(&mut self, term: Term<'a>, precedence: u8) -> fmt::Result {
        let term = self.filled(term);
        let needs_brackets = match term.form() {
            Some(Form::Operation(operator)) => operator.precedence() < precedence,
            Some(Form::If) => precedence > 0,
            Some(Form::Apply | Form::Call | Form::Set | Form::Variable) => false,
            Some(_) => true,
            None => term.is_negated(),
        };
        match term.as_symbol() {
            Some(word @ ("if" | "then" | "else")) => spelling::write_quoted(word, self.out),
            _ if needs_brackets => self.bracketed(term),
            _ => self.formula(term),
        }
    }

    pub(super) fn comparison(&mut self, left: Term<'a>, relation: Relation, right: Term<'a>) -> fmt::Result {
        self.operand(left, 1)?;
        write!(self.out, " {} ", relation.sign())?;
        self.operand(right, 0)
    }

    pub(super) fn chain(&mut self, links: &[Term<'a>]) -> fmt::Result {
        for (position, link) in links.iter().enumerate() {
            let mut sides = link.parts();
            let (Some(Form::Compare(relation)), Some(left), Some(right)) = (link.form(), sides.next(), sides.next())
            else {
                return self.braced(links);
            };
            if position == 0 {
                self.operand(left, 1)?;
            }
            write!(self.out, " {} ", relation.sign())?;
            self.operand(right, 1)?;
        }
        Ok(())
    }

    pub(super) fn operation(&mut self, operator: Operator, operands: &[Term<'a>]) -> fmt::Result {
        let last = operands[operands.len() - 1];
        if let &[first, _] = operands {
            self.operand(first, operator.precedence())?;
            write!(self.out, " {} ", operator.sign())?;
        } else {
            self.out.write_str(operator.sign())?;
            // Before digits, the sign would be a part of the number.
            if self.filled(last).as_number().is_some() {
                return self.bracketed(last);
            }
        }
        self.operand(last, operator.precedence() + 1)
    }

    pub(super) fn conditional(&mut self, condition: Term<'a>, if_true: Term<'a>, if_false: Term<'a>) -> fmt::Result {
        self.out.write_str("if ")?;
        self.formula(condition)?;
        self.out.write_str(" then ")?;
        self.operand(if_true, 1)?;
        self.out.write_str(" else ")?;
        self.operand(if_false, 0)
    }

    pub(super) fn draw(&mut self, chance: Term<'a>, outcome: Term<'a>) -> fmt::Result {
        self.operand(chance, u8::MAX)?;
        self.out.write_str("::")?;
        self.unit(outcome)
    }

    /// Where columns are named, those that were left out stay out.
    pub(super) fn arguments(&mut self, arguments: &[Term<'a>]) -> fmt::Result {
        let is_named = |argument: &Term<'a>| argument.form() == Some(Form::Named);
        if !arguments.iter().any(is_named) {
            return self.list(arguments, ",");
        }
        let by_position = arguments.iter().rposition(|argument| !is_named(argument) && !argument.is_hole());
        let (first, rest) = arguments.split_at(by_position.map_or(0, |last| last + 1));
        let given: Vec<Term<'a>> = first.iter().copied().chain(rest.iter().copied().filter(is_named)).collect();
        self.list(&given, ", ")
    }

    pub(super) fn named(&mut self, name: Term<'a>, value: Term<'a>) -> fmt::Result {
        match name.as_symbol() {
            Some(text) if spelling::reads_bare(text, false) => self.out.write_str(text)?,
            Some(text) => spelling::write_quoted(text, self.out)?,
            None => spelling::write_quoted(&name.to_string(), self.out)?,
        }
        self.out.write_str(": ")?;
        self.unit(value)
    }
}
