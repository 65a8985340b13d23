//! Comparisons and expressions, as calls of procedures: `t = a * b + 2` is `Product(a,b,v), Sum(v,2,t)`.

use std::sync::Arc;

use super::scope::Holes;
use super::{Body, Lowering};
use crate::compile::ir::{Literal, Pattern, Vars, Written, as_patterns};
use crate::diagnostic::{Code, Error, Result};
use crate::limits::with_stack;
use crate::procedure::{Attached, Call, Mode, Procedure, Signature, Stop};
use crate::term::{Form, Operator, Relation, TermId};

/// Each branch repeats the conditions that lead to it. After so many, the rest of an `else if` chain is one branch.
const MOST_REPEATED: usize = 3;

impl Lowering<'_> {
    /// The literals that hold where a comparison or a chain does, of either sign.
    pub(super) fn comparison(&mut self, formula: TermId) -> Result<Body> {
        let pattern = self.scope.pattern(self.terms, formula, Holes::Match);
        self.condition(&pattern)
    }

    /// The pattern for an argument. The calls that compute the arithmetic in it are added to `body`.
    pub(super) fn argument(&mut self, term: TermId, holes: Holes, body: &mut Body) -> Result<Pattern> {
        let pattern = self.scope.pattern(self.terms, term, holes);
        if self.terms.has_expressions(term) { self.computed(pattern, body) } else { Ok(pattern) }
    }

    fn computed(&mut self, pattern: Pattern, body: &mut Body) -> Result<Pattern> {
        if matches!(pattern, Pattern::Const(id) if !self.terms.has_expressions(id)) {
            return Ok(pattern);
        }
        match pattern.opened(self.terms) {
            Some((form, _, negated)) if form.is_expression() => {
                let value = Pattern::from(self.scope.fresh());
                let sides = vec![pattern.negated_if(negated), value.clone()];
                body.extend(self.condition(&Pattern::Compound(Form::Compare(Relation::Equal), sides, false))?);
                Ok(value.negated_if(negated))
            }
            Some((Form::Named, mut parts, false)) if parts.len() == 2 => self.computed(parts.remove(1), body),
            Some((form @ (Form::Apply | Form::Set | Form::AndOr { .. }), parts, negated)) => {
                let parts = parts.into_iter().map(|part| with_stack(|| self.computed(part, body)));
                Ok(Pattern::Compound(form, parts.collect::<Result<_>>()?, negated))
            }
            _ => Ok(pattern),
        }
    }

    /// The literals for a comparison, or for several under `and`, `or` and `~`.
    fn condition(&mut self, pattern: &Pattern) -> Result<Body> {
        let (form, parts, negated) = pattern.opened(self.terms).ok_or_else(malformed)?;
        let needs_all = match form {
            Form::AndOr { min, .. } => (min as usize == parts.len()) != negated,
            Form::Compare(_) => return self.as_written(pattern, |this| this.links(std::slice::from_ref(pattern))),
            Form::Chain if !negated => return self.as_written(pattern, |this| this.links(&parts)),
            Form::Chain => false,
            _ => return Err(malformed()),
        };
        let first_own = self.scope.next_var();
        let mut members = Vec::new();
        for part in parts {
            members.push(with_stack(|| self.condition(&part.negated_if(negated)))?);
        }
        if needs_all {
            return Ok(members.concat());
        }
        // A helper's row shows that all of its calls are made, which a branch that may fail must wait for.
        let may_split = !members.iter().flatten().any(|literal| self.may_fail(literal));
        Ok(vec![self.either(members, first_own, may_split)])
    }

    /// Lowers a comparison, and records which literals it becomes.
    fn as_written(&mut self, pattern: &Pattern, lower: impl FnOnce(&mut Self) -> Result<Body>) -> Result<Body> {
        let named = pattern.map_vars(&mut |var| Pattern::Const(self.scope.term_of(var).unwrap_or(TermId::HOLE)));
        let formula = named.intern(self.terms)?;
        self.unfinished.push(self.written.len());
        self.written.push(Written {
            formula,
            pattern: pattern.clone(),
            literals: Vec::new(),
            called: Vec::new(),
            chooses: false,
        });
        let body = lower(self)?;
        self.unfinished.pop();
        Ok(body)
    }

    fn in_hand(&mut self) -> Option<&mut Written> {
        self.written.get_mut(*self.unfinished.last()?)
    }

    /// Adds a literal of the comparison in hand.
    fn push(&mut self, literal: Literal, body: &mut Body) {
        if let (Some(written), Some((predicate, args, denied))) = (self.in_hand(), literal.application()) {
            written.literals.push((predicate, args.to_vec(), denied));
        }
        body.push(literal);
    }

    /// Comparisons, each of which starts with the value that the one before ends with.
    fn links(&mut self, links: &[Pattern]) -> Result<Body> {
        let mut body = Body::new();
        let mut carried = None;
        for link in links {
            let Some((Form::Compare(relation), sides, denied)) = link.opened(self.terms) else {
                return Err(malformed());
            };
            let [mut left, mut right] = <[Pattern; 2]>::try_from(sides).map_err(|_| malformed())?;
            if relation == Relation::Equal && !denied && links.len() == 1 {
                if !self.is_expression(&right) && self.is_expression(&left) {
                    std::mem::swap(&mut left, &mut right);
                }
                let target = self.value(left, &mut body)?;
                self.compute(right, target, &mut body)?;
                break;
            }
            let left = carried.map_or_else(|| self.value(left, &mut body), Ok)?;
            let right = self.value(right, &mut body)?;
            carried = Some(right.clone());
            let name = self.terms.text(relation.procedure())?;
            self.call(name, vec![left, right], denied, &mut body)?;
        }
        Ok(body)
    }

    fn is_expression(&self, pattern: &Pattern) -> bool {
        pattern.opened(self.terms).is_some_and(|(form, _, negated)| form.is_expression() && !negated)
    }

    /// The pattern for an expression's value.
    fn value(&mut self, expression: Pattern, body: &mut Body) -> Result<Pattern> {
        if !self.is_expression(&expression) {
            return self.computed(expression, body);
        }
        let value = Pattern::from(self.scope.fresh());
        with_stack(|| self.compute(expression, value.clone(), body))?;
        Ok(value)
    }

    /// Adds the calls that hold where `target` is an expression's value.
    fn compute(&mut self, expression: Pattern, target: Pattern, body: &mut Body) -> Result<()> {
        let (name, operands) = match expression.opened(self.terms) {
            Some((Form::Operation(operator), mut operands, false)) => {
                if operator == Operator::Negate {
                    operands.insert(0, Pattern::Const(TermId::default()));
                }
                (self.terms.text(operator.procedure())?, operands)
            }
            Some((Form::Call, parts, false)) => {
                let Some((&Pattern::Const(name), operands)) = parts.split_first() else { return Err(malformed()) };
                let called = self.predicates.callable(name, parts.len()).map(|(id, _)| id);
                if let Some(written) = self.in_hand() {
                    written.called.extend(called);
                }
                (name, operands.to_vec())
            }
            Some((Form::If, _, false)) => {
                let first_own = self.scope.next_var();
                let branches = self.branches(expression, &target, Body::new())?;
                let literal = self.either(branches, first_own, true);
                if let Some(written) = self.in_hand() {
                    written.chooses = true;
                }
                self.push(literal, body);
                return Ok(());
            }
            _ => (self.terms.text(Relation::Equal.procedure())?, vec![expression]),
        };
        let mut args = Vec::new();
        for operand in operands {
            args.push(self.value(operand, body)?);
        }
        args.push(target);
        self.call(name, args, false, body)
    }

    /// A body for each value that an `if` can choose, once the `conditions` have led to it.
    fn branches(&mut self, expression: Pattern, target: &Pattern, mut conditions: Body) -> Result<Vec<Body>> {
        let outer = self.chosen_by.clone();
        if !conditions.is_empty() {
            self.chosen_by.get_or_insert_default().extend(conditions.iter().flat_map(Literal::vars));
        }
        let mut branches = Vec::new();
        if let Some((Form::If, parts, false)) = expression.opened(self.terms)
            && conditions.len() < MOST_REPEATED
        {
            let [condition, if_true, if_false] = <[Pattern; 3]>::try_from(parts).map_err(|_| malformed())?;
            for (value, negated) in [(if_true, false), (if_false, true)] {
                let own = self.condition(&condition.clone().negated_if(negated))?;
                branches.extend(with_stack(|| self.branches(value, target, [&conditions[..], &own].concat()))?);
            }
        } else {
            self.compute(expression, target.clone(), &mut conditions)?;
            branches.push(conditions);
        }
        self.chosen_by = outer;
        Ok(branches)
    }

    fn call(&mut self, name: TermId, mut args: Vec<Pattern>, denied: bool, body: &mut Body) -> Result<()> {
        self.step()?;
        let Some((predicate, attached)) = self.predicates.callable(name, args.len()) else {
            let message =
                format!("this needs the procedure {}/{}, which is not registered", self.terms.get(name), args.len());
            return Err(Error::new(Code::UNKNOWN_PROCEDURE, message));
        };
        let attached = Arc::clone(attached);
        if let Some(chosen_by) = self.chosen_by.clone().filter(|_| !attached.signature.never_fails)
            && let [first, _, ..] = &mut args[..]
        {
            *first = self.after(&chosen_by, first.clone(), body);
        }
        self.push(Literal::Call { predicate, attached, args, denied }, body);
        Ok(())
    }

    /// A copy of `value` that is known only once these variables are. Tests come before a call that may fail, as soon
    /// as they can be made, so a call that takes the copy is made only in the branch that is chosen.
    fn after(&mut self, vars: &Vars, value: Pattern, body: &mut Body) -> Pattern {
        let copy = Pattern::from(self.scope.fresh());
        let args = [vec![value], as_patterns(vars), vec![copy.clone()]].concat();
        let procedure = After { arity: args.len() };
        let attached = Arc::new(Attached { signature: procedure.signature(), procedure: Box::new(procedure) });
        let predicate = self.predicates.helper(args.len());
        self.push(Literal::Call { predicate, attached, args, denied: false }, body);
        copy
    }
}

/// Only a term that was built in Rust can be so.
fn malformed() -> Error {
    Error::new(Code::MISPLACED_FORM, "this is not a well-formed comparison or expression")
}

/// Gives its first argument as its last.
struct After {
    arity: usize,
}

impl Procedure for After {
    fn signature(&self) -> Signature {
        Signature::new("if", [Mode::new(&("+".repeat(self.arity - 1) + "-")).single()]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        call.answer([call.argument(0)]);
        Ok(())
    }
}
