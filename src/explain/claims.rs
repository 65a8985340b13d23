//! From a clause's literals to claims, and from claims to the user's own formulas.

use super::Explainer;
use super::graph::{Claim, ClaimKind};
use crate::compile::{Literal, Name, Pattern, Row, Var};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

impl Explainer<'_> {
    /// The claim of one literal of a clause's instance, unless it says too little to show.
    pub(super) fn claim_of(&mut self, literal: &Literal, value: &impl Fn(Var) -> TermId) -> Result<Option<Claim>> {
        let kind = match literal {
            Literal::Atom(_) => ClaimKind::Holds,
            Literal::Call { denied, .. } => ClaimKind::Call { denied: *denied },
            Literal::Absent(_) => ClaimKind::Absent,
            Literal::Fold { .. } | Literal::RangeFold { .. } => ClaimKind::Fold,
            Literal::Tally { key, at_least, .. } => ClaimKind::Tally { key_width: key.args.len(), at_least: *at_least },
            Literal::Differ(..) | Literal::Unify(..) => return Ok(None),
        };
        let row = self.arguments_of(literal, value)?;
        Ok(literal.predicate().map(|predicate| Claim { kind, predicate, row }))
    }

    pub(super) fn arguments_of(&mut self, literal: &Literal, value: &impl Fn(Var) -> TermId) -> Result<Row> {
        literal.patterns().into_iter().map(|pattern| filled(pattern, value, self.terms)).collect()
    }

    /// The formula that a claim stands for.
    pub(super) fn formula_of(&mut self, claim: &Claim) -> Result<TermId> {
        let predicate = &self.program.predicates[claim.predicate];
        let row = &claim.row[..];
        let formula = match (predicate.key.name, &predicate.meaning) {
            // A set with no variables in it is named by the formula itself.
            (Name::Sets(_), _) if let Some((_, &[set])) = row.last().and_then(|&name| self.terms.parts(name)) => set,
            (Name::User(_) | Name::Sets(_) | Name::Links(_), _) => predicate.key.fact(row, self.terms)?,
            (_, Some(meaning)) => {
                let value = |var| meaning.columns.binary_search(&var).map_or(TermId::HOLE, |column| row[column]);
                filled(&meaning.formula, &value, self.terms)?
            }
            _ => row.last().copied().unwrap_or(TermId::HOLE),
        };
        match (claim.kind, self.terms.parts(formula)) {
            (ClaimKind::Call { denied }, _) => Ok(formula.negated_if(denied)),
            (ClaimKind::Absent, _) => {
                let unproven = self.terms.text("unproven")?;
                self.terms.application(unproven, &[formula])
            }
            (ClaimKind::Fold, Some((form, [parts @ .., _]))) => {
                let parts = [parts, &row[row.len() - 1..]].concat();
                self.terms.compound(form, &parts)
            }
            _ => Ok(formula),
        }
    }
}

/// The term for a pattern, given a value for each of its variables.
fn filled(pattern: &Pattern, value: &impl Fn(Var) -> TermId, terms: &mut Terms) -> Result<TermId> {
    match *pattern {
        Pattern::Var(var, negated) => Ok(value(var).negated_if(negated)),
        _ => pattern.map_vars(&mut |var| Pattern::Const(value(var))).intern(terms),
    }
}
