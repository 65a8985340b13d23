//! Formulas with parameters in place of their constants, so that those which differ only in constants can share clauses.

use crate::compile::ir::{is_constant, unproven_part};
use crate::diagnostic::Result;
use crate::term::{Form, Number, TermId, Terms};

pub(crate) struct Parameterized {
    /// The formula with a parameter in place of each constant argument.
    pub outline: TermId,
    pub constants: Vec<TermId>,
}

impl Parameterized {
    /// One constant may be `kept` as it is.
    pub fn of(formula: TermId, kept: Option<TermId>, terms: &mut Terms) -> Result<Self> {
        let mut replacer = Replacer { kept, constants: Vec::new(), terms };
        let outline = replacer.replace(formula, Position::Proposition)?;
        Ok(Self { outline, constants: replacer.constants })
    }

    /// The variable that stands for each constant.
    pub fn parameters(&self, terms: &mut Terms) -> Result<Vec<TermId>> {
        (0..self.constants.len()).map(|number| parameter(number, terms)).collect()
    }
}

/// A variable that no user can write, since its name is negated.
pub(super) fn parameter(number: usize, terms: &mut Terms) -> Result<TermId> {
    let name = !terms.number(&Number::from(number))?;
    terms.compound(Form::Variable, &[name])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Proposition,
    Argument,
}

struct Replacer<'t> {
    kept: Option<TermId>,
    constants: Vec<TermId>,
    terms: &'t mut Terms,
}

impl Replacer<'_> {
    fn replace(&mut self, term: TermId, position: Position) -> Result<TermId> {
        if position == Position::Argument && is_constant(self.terms, term) && Some(term) != self.kept {
            self.constants.push(term);
            return parameter(self.constants.len() - 1, self.terms);
        }
        let Some((form, parts)) = self.terms.parts(term.unnegated()) else { return Ok(term) };
        if matches!(form, Form::Set | Form::Nexists { .. } | Form::Variable | Form::Compare(_) | Form::Chain)
            || form.is_expression()
        {
            return Ok(term);
        }
        let mut parts = parts.to_vec();
        let is_atom = form == Form::Apply && unproven_part(self.terms, term).is_none();
        let inside = if is_atom { Position::Argument } else { position };
        if form == Form::Draw {
            parts[0] = self.replace(parts[0], Position::Argument)?;
        }
        // An application's head stays, and so does a column's name.
        for part in &mut parts[usize::from(matches!(form, Form::Apply | Form::Named | Form::Draw))..] {
            *part = self.replace(*part, inside)?;
        }
        Ok(self.terms.compound(form, &parts)?.negated_if(term.is_negated()))
    }
}
