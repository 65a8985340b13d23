//! Comparisons and expressions as terms, and the names that they may call.

use super::variables::{hyphen_error, subtraction};
use super::{Place, Resolver, check_depth};
use crate::diagnostic::{Code, Error, Fix, Result, nearest};
use crate::limits::with_stack;
use crate::procedure::Signature;
use crate::syntax::{Formula, Kind};
use crate::term::{Form, Number, Operator, Relation, TermId, Value, is_iso_date};

impl<'a> Resolver<'a> {
    /// As an argument, `a < b` is the term `Less(a,b)`, so that a procedure meets one spelling of it.
    pub(super) fn comparison(
        &mut self,
        sides: &'a [Formula<'_>],
        relations: &[Relation],
        place: Place,
    ) -> Result<TermId> {
        let mut values = Vec::new();
        for side in sides {
            values.push(match place.is_value {
                true => self.term(side, place.argument())?,
                false => self.expression(side, Place { in_rule: true, ..place.argument() })?,
            });
        }
        let mut links = Vec::new();
        for (pair, &relation) in values.windows(2).zip(relations) {
            links.push(if place.is_value {
                let name = self.terms.text(relation.procedure())?;
                self.terms.application(name, pair)?
            } else {
                self.terms.compound(Form::Compare(relation), pair)?
            });
        }
        let count = links.len() as u32;
        self.terms.compound(
            if place.is_value || count == 1 { Form::AndOr { min: count, max: count } } else { Form::Chain },
            &links,
        )
    }

    /// A value in which an applied name is a call.
    pub(super) fn expression(&mut self, formula: &'a Formula<'_>, place: Place) -> Result<TermId> {
        let resolved = check_depth(place).and_then(|()| {
            with_stack(|| match &formula.kind {
                Kind::Operation(operator, operands) => self.operation(*operator, operands, place),
                Kind::If(parts) => {
                    let [condition, if_true, if_false] = &**parts;
                    self.check_condition(condition)?;
                    let condition = self.term(condition, place.rule())?;
                    let [if_true, if_false] = [if_true, if_false].map(|value| self.expression(value, place.inner()));
                    self.terms.compound(Form::If, &[condition, if_true?, if_false?])
                }
                Kind::Apply(head, arguments) => self.call(head, arguments, place),
                Kind::Set(_) => {
                    Err(Error::new(Code::MISPLACED_FORM, "a set has no one value, so it can't be in an expression")
                        .with_hint("to allow several values, write `?x = a or ?x = b`"))
                }
                Kind::Compare { .. } => Err(Error::new(Code::MISPLACED_FORM, "a comparison has no value")
                    .with_hint("to give it one, write `if a < b then 1 else 0`")),
                Kind::Fold { fold, .. } => Err(Error::new(Code::MISPLACED_FORM, "a fold has no value but its result")
                    .with_hint(format!(
                        "make it an antecedent of its own, as in `{}(?y)(P(?y) : ?n)`, and use `?n` here",
                        fold.name()
                    ))),
                _ => self.term(formula, place),
            })
        });
        resolved.map_err(|error| error.or_at(&self.site(formula)))
    }

    fn check_condition(&self, condition: &Formula<'_>) -> Result<()> {
        let mut pending = vec![condition];
        while let Some(formula) = pending.pop() {
            match &formula.kind {
                Kind::Compare { .. } => {}
                Kind::Not(inner) => pending.push(inner),
                &Kind::AndOr { min, max, ref members } if is_and_or_or(min, max, members.len() as u32) => {
                    pending.extend(members)
                }
                _ => {
                    let message = "the condition of an `if` is a comparison, or several under `and`, `or` and `~`";
                    return Err(Error::new(Code::MISPLACED_FORM, message)
                        .at(self.site(formula), "")
                        .with_hint("for any other condition, write a rule for each case, with `unproven` in one"));
                }
            }
        }
        Ok(())
    }

    fn operation(&mut self, operator: Operator, operands: &'a [Formula<'_>], place: Place) -> Result<TermId> {
        let mut values = Vec::new();
        for operand in operands {
            if let Kind::Name(name) = operand.kind
                && let Some(parts) = subtraction(name, |_| None).filter(|_| !is_iso_date(name))
            {
                return Err(hyphen_error(name, &parts, "").at(self.site(operand), ""));
            }
            values.push(self.expression(operand, place.inner())?);
        }
        if !place.in_rule
            && let Some(value) = self.worked_out(operator, &values, place)?
        {
            return self.terms.number(&value);
        }
        self.terms.compound(Form::Operation(operator), &values)
    }

    /// The value of arithmetic on numbers in a plain fact or question, which so names that value itself.
    fn worked_out(&self, operator: Operator, operands: &[TermId], place: Place) -> Result<Option<Number>> {
        let operands = operands.iter().map(|&id| self.terms.get(id));
        if let Some(word) = operands.clone().find(|operand| operand.as_symbol().is_some() && !place.asked) {
            let message = format!("`{}` needs numbers, and {word} is a symbol", operator.sign());
            return Err(Error::new(Code::MISPLACED_FORM, message)
                .with_hint("a path or a name with such a mark goes in double quotes"));
        }
        let Some(numbers) = operands.map(|operand| operand.as_number()).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let value = match (operator, &numbers[..]) {
            (Operator::Add, [a, b]) => Some(a + b),
            (Operator::Subtract, [a, b]) => Some(a - b),
            (Operator::Multiply, [a, b]) => Some(a * b),
            (Operator::Divide, [a, b]) => a.quotient(b),
            _ => Some(&Number::ZERO - &numbers[0]),
        };
        if value.is_none() && !place.asked {
            return Err(Error::new(Code::INVALID_LITERAL, "this divides by zero"));
        }
        Ok(value)
    }

    fn call(&mut self, head: &'a Formula<'_>, arguments: &'a [Formula<'_>], place: Place) -> Result<TermId> {
        let name = self.term(head, place)?;
        let Some(signature) = self.procedure(head, arguments) else {
            return Err(self.no_procedure(name, arguments.len()).at(self.site(head), ""));
        };
        let mut parts = vec![name];
        for (position, argument) in arguments.iter().enumerate() {
            // A procedure that takes formulas or sets, as `BelGiven` does, gets them as it would in an atom.
            let takes_terms = signature.whole.contains(&position) || signature.takes_formulas();
            let is_call = matches!(&argument.kind, Kind::Apply(head, inner) if self.procedure(head, inner).is_some());
            parts.push(match takes_terms && !is_call {
                true => self.term(argument, place.argument())?,
                false => self.expression(argument, place.inner())?,
            });
        }
        self.terms.compound(Form::Call, &parts)
    }

    /// The procedure that has one argument more than these.
    fn procedure(&self, head: &Formula<'_>, arguments: &[Formula<'_>]) -> Option<&'a Signature> {
        self.vocabulary.registry.signature(self.constant_name(head)?, arguments.len() + 1)
    }

    pub(super) fn constant_name<'f>(&self, head: &'f Formula<'_>) -> Option<&'f str> {
        match &head.kind {
            Kind::Name(name) if self.binder_of_bare(name).is_none() => Some(name),
            Kind::Quoted(text) => Some(text),
            _ => None,
        }
    }

    fn no_procedure(&self, name: TermId, given: usize) -> Error {
        let name = self.terms.get(name);
        let error = |message: String, hint: String| Error::new(Code::UNKNOWN_PROCEDURE, message).with_hint(hint);
        let as_term =
            format!("a predicate is an antecedent of its own; to build a term, write `Equal(?x, {name}(...))`");
        let Some(text) = name.as_symbol() else { return error(format!("{name} can't name a procedure"), as_term) };
        let registry = self.vocabulary.registry;
        let mut known = registry.procedures().iter().map(|attached| (&attached.signature, None)).collect::<Vec<_>>();
        for library in registry.libraries().filter(|library| !registry.is_loaded(library)) {
            known.extend(library.procedures.iter().map(|attached| (&attached.signature, Some(&library.name))));
        }
        let named = |wanted: &str| {
            let alike = known.iter().filter(|(signature, _)| signature.name == wanted);
            alike.min_by_key(|(signature, _)| signature.arity().abs_diff(given + 1)).copied()
        };
        match named(text) {
            Some((_, Some(library))) => error(
                format!("`{name}` belongs to a library that is not loaded"),
                format!("put `load {library}` before this statement"),
            )
            .with_fixes([Fix::loading(library)]),
            Some((signature, None)) => {
                let usage = signature
                    .help
                    .as_ref()
                    .map_or_else(|| format!("{name}/{}", signature.arity()), |help| help.0.clone());
                error(
                    format!("`{name}` can't be called with {given} argument{}", if given == 1 { "" } else { "s" }),
                    format!(
                        "a call is the procedure {usage} less its last argument; a test is an antecedent of its own"
                    ),
                )
            }
            None => {
                let near = nearest(text, known.iter().map(|(signature, _)| &*signature.name)).and_then(named);
                let hint = match near {
                    Some((near, Some(library))) => {
                        format!("did you mean `{}`, of `load {library}`?", Value::from(&near.name))
                    }
                    Some((near, None)) => format!("did you mean `{}`?", Value::from(&near.name)),
                    None => as_term,
                };
                let fix = near
                    .map(|(near, library)| Fix { library: library.cloned(), ..Fix::writing(Value::from(&near.name)) });
                error(format!("`{name}` is no procedure, so an expression can't call it"), hint).with_fixes(fix)
            }
        }
    }
}

/// Whether `andor(min,max)` over so many members is `and` or `or`, or the negation of one.
fn is_and_or_or(min: u32, max: u32, count: u32) -> bool {
    [(count, count), (1, count), (0, count.saturating_sub(1)), (0, 0)].contains(&(min, max))
}
