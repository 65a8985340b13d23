//! The walk over comparisons and expressions, which notes what each needs of its values.

use super::{Place, Visitor};
use crate::check::summary::{Column, Need, Numeric, Operand, Stance};
use crate::data::looks_like_date;
use crate::diagnostic::Span;
use crate::limits::with_stack;
use crate::syntax::{Formula, Kind};
use crate::term::{Relation, Type, is_iso_date};

impl<'a> Visitor<'a> {
    pub(super) fn comparison(&mut self, sides: &'a [Formula<'a>], relations: &[Relation], place: Place) {
        for (pair, &relation) in sides.windows(2).zip(relations) {
            let site = self.site(Span { start: pair[0].span.start, end: pair[1].span.end });
            if let (Some(left), Some(right)) = (self.operand(&pair[0]), self.operand(&pair[1])) {
                self.summary.needs.push(Need::Comparable { sides: [left, right], relation, site });
            }
        }
        for side in sides {
            if relations.iter().all(|relation| relation.is_ordering()) {
                self.quantity(side, place);
            } else {
                self.expression(side, place);
            }
        }
    }

    pub(super) fn expression(&mut self, formula: &'a Formula<'a>, place: Place) {
        // It is an argument of no mention.
        let value = Place { stance: Stance::Data, atom: usize::MAX, ..place };
        with_stack(|| match &formula.kind {
            Kind::Operation(_, operands) => {
                for operand in operands {
                    if let Some(own) = self.operand(operand) {
                        self.summary.needs.push(Need::Number(own));
                    }
                    self.quantity(operand, place);
                }
            }
            Kind::If(parts) => {
                self.formula(&parts[0], Place { stance: Stance::ASKED, ..place });
                self.expression(&parts[1], place);
                self.expression(&parts[2], place);
            }
            Kind::Apply(head, arguments) if self.is_call(head, arguments.len()) => {
                for argument in arguments {
                    self.expression(argument, place);
                }
            }
            // A constant here need not be in any fact, and what it can't be is among the needs.
            Kind::Name(name) if self.variable_name(formula).is_none() && !self.lacks_its_mark(name) => {}
            _ => self.formula(formula, value),
        });
    }

    /// An expression in which a variable's name without its `?` is surely a slip.
    fn quantity(&mut self, formula: &'a Formula<'a>, place: Place) {
        let first = self.summary.constants.len();
        self.expression(formula, place);
        if matches!(formula.kind, Kind::Name(_)) {
            self.mark_numeric(first, &Numeric::Always);
        }
    }

    fn lacks_its_mark(&self, name: &str) -> bool {
        self.implicit.contains(&name)
    }

    fn is_call(&self, head: &Formula<'_>, given: usize) -> bool {
        matches!(head.kind, Kind::Name(name) if self.vocabulary.registry.signature(name, given + 1).is_some())
    }

    /// Notes that a variable takes the values of a predicate's column.
    pub(super) fn note_column(&mut self, argument: &Formula<'a>, predicate: &str, arity: usize, position: usize) {
        let value = if let Kind::Named(_, value) = &argument.kind { value } else { argument };
        if let Some(variable) = self.variable_name(value) {
            self.summary.columns.push((variable, Column { predicate: predicate.to_owned(), arity, position }));
        }
    }

    /// A name that tells a variable from all others of the statement, if this is one.
    fn variable_name(&self, formula: &Formula<'a>) -> Option<String> {
        let (Kind::Name(name) | Kind::Variable(name)) = formula.kind else { return None };
        match self.bound.iter().rfind(|bound| bound.name.text == name) {
            Some(bound) => Some(format!("{name}@{}", bound.name.span.start)),
            None => matches!(formula.kind, Kind::Variable(_)).then(|| name.to_owned()),
        }
    }

    /// What is known of a value from its text alone.
    fn operand(&self, formula: &Formula<'a>) -> Option<Operand> {
        let site = self.site(formula.span);
        if let Some(name) = self.variable_name(formula) {
            return Some(Operand::Variable(name, site));
        }
        match &formula.kind {
            Kind::Number(_) | Kind::Operation(..) => Some(Operand::Value(Type::Number, site)),
            Kind::Name(name) if is_iso_date(name) => Some(Operand::Value(Type::Date, site)),
            Kind::Name(name) if !self.lacks_its_mark(name) => Some(Operand::Value(Type::Text, site)),
            Kind::Quoted(text) if is_iso_date(text) => Some(Operand::Value(Type::Date, site)),
            Kind::Quoted(text) if looks_like_date(text) && !text.contains(':') => {
                Some(Operand::Value(Type::Text, site))
            }
            // Other quotes show that the constant is meant.
            _ => None,
        }
    }
}
