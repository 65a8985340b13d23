//! The records of which connectives and rules are believed as such, for questions and procedures that look them up.

use super::scope::Holes;
use super::{Body, IfUnbound, Lowering};
use crate::compile::ir::{Key, Literal, Name, is_atomic, split_atom};
use crate::diagnostic::Result;
use crate::term::{Form, TermId};

/// How much an outline shows of a formula's parts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Parts {
    Named,
    Holes,
}

impl Lowering<'_> {
    /// Records that a connective or a rule is believed as such.
    pub fn believe(&mut self, formula: TermId, conditions: &[Literal]) -> Result<()> {
        let mut conditions = conditions.to_vec();
        let pattern = self.argument(formula, Holes::Stay, &mut conditions)?;
        let mut outlines = vec![self.outline(formula, Parts::Named)?, self.outline(formula, Parts::Holes)?];
        outlines.dedup();
        for outline in outlines {
            let head = self.atom(Key::positive(Name::Believed(outline), 1), vec![pattern.clone()]);
            self.emit(head, conditions.clone(), IfUnbound::Refuse)?;
        }
        if let Some((Form::AndOr { min: 1, max: 1 }, members, false)) = pattern.opened(self.terms) {
            for member in members {
                let head = self.atom(Key::positive(Name::Alternatives, 2), vec![member, pattern.clone()]);
                self.emit(head, conditions.clone(), IfUnbound::Refuse)?;
            }
        }
        Ok(())
    }

    pub(super) fn believed(&mut self, formula: TermId) -> Result<Body> {
        let mut body = Body::new();
        let pattern = self.argument(formula, Holes::Match, &mut body)?;
        let outline = self.outline(formula, Parts::Named)?;
        body.push(Literal::Atom(self.atom(Key::positive(Name::Believed(outline), 1), vec![pattern])));
        Ok(body)
    }

    /// A formula's form with holes for its parts or, if they are to be named and none of them is a variable, their
    /// predicates and forms. That keeps unrelated connectives from seeming to depend on each other.
    fn outline(&mut self, formula: TermId, detail: Parts) -> Result<TermId> {
        let Some((form, parts)) = self.open(formula) else { return Ok(formula) };
        let mut names = Vec::new();
        for &part in parts.iter().filter(|_| detail == Parts::Named) {
            match split_atom(self.terms, part).0 {
                Key { name: Name::User(name), negated, .. } => names.push(name.negated_if(negated)),
                _ if !is_atomic(self.terms, part) => names.push(self.outline(part, Parts::Holes)?),
                _ => {}
            }
        }
        if names.len() < parts.len() {
            names = vec![TermId::HOLE; parts.len()];
        }
        Ok(self.terms.compound(form, &names)?.negated_if(formula.is_negated()))
    }
}
