//! From a clause's literals to claims, and from claims to the user's own formulas.

use super::Grounder;
use super::graph::{Claim, ClaimKind};
use crate::compile::{Clause, Literal, Name, Pattern, Row, StandsFor, Var, Written};
use crate::diagnostic::Result;
use crate::term::{TermId, Terms};

impl Grounder<'_> {
    /// The claim of one literal of a clause's instance, unless it says too little to show.
    pub fn claim_of(&mut self, literal: &Literal, value: &impl Fn(Var) -> TermId) -> Result<Option<Claim>> {
        let Some(mut predicate) = literal.predicate() else { return Ok(None) };
        match self.program.predicates[predicate].stands_for {
            Some(StandsFor::Rows(own)) => predicate = own,
            Some(StandsFor::Guard | StandsFor::Report) => return Ok(None),
            None => {}
        }
        let kind = match literal {
            Literal::Atom(_) => ClaimKind::Holds,
            Literal::Call { denied, .. } => ClaimKind::Call { denied: *denied, in_expression: false },
            Literal::Absent(_) if self.program.predicates[predicate].confirmations.is_some() => ClaimKind::Forall,
            Literal::Absent(_) => ClaimKind::Absent,
            Literal::Fold { .. } | Literal::RangeFold { .. } => ClaimKind::Fold,
            Literal::Tally { key, at_least, .. } => {
                ClaimKind::Tally { key_width: key.args.len() as u32, at_least: *at_least as u32 }
            }
            Literal::Differ(..) | Literal::Unify(..) => return Ok(None),
        };
        let row = self.arguments_of(literal, value)?;
        Ok(Some(Claim { kind, predicate, row }))
    }

    /// The claims of a clause's instance. The calls that a comparison has become are shown as that comparison.
    pub fn premises_of(&mut self, clause: &Clause, value: &impl Fn(Var) -> TermId) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for literal in &clause.body {
            let mut own = self.claim_of(literal, value)?;
            if let Some(written) = clause.origin.written_as(literal) {
                // The helper for an `if` has only some of the values, and the clause that uses it shows them all.
                let is_branch = written.literals.iter().any(|&(predicate, ..)| predicate == clause.head.relation);
                let comparison = self.comparison(written, value)?;
                if !is_branch && !claims.contains(&comparison) {
                    claims.push(comparison);
                }
                own = own.and_then(|claim| match claim.kind {
                    ClaimKind::Call { denied, .. } => {
                        let kind = ClaimKind::Call { denied, in_expression: true };
                        written.called.contains(&claim.predicate).then_some(Claim { kind, ..claim })
                    }
                    _ => Some(claim),
                });
            }
            claims.extend(own);
        }
        Ok(claims)
    }

    pub fn comparison(&mut self, written: &Written, value: &impl Fn(Var) -> TermId) -> Result<Claim> {
        let row = Row::from_elem(filled(&written.pattern, value, self.terms)?, 1);
        Ok(Claim { kind: ClaimKind::Comparison, predicate: written.literals[0].0, row })
    }

    pub fn arguments_of(&mut self, literal: &Literal, value: &impl Fn(Var) -> TermId) -> Result<Row> {
        literal.patterns().into_iter().map(|pattern| filled(pattern, value, self.terms)).collect()
    }

    /// The formula that a claim stands for.
    pub fn formula_of(&mut self, claim: &Claim) -> Result<TermId> {
        let predicate = &self.program.predicates[claim.predicate];
        let row = &claim.row[..];
        let formula = match (predicate.key.name, &predicate.meaning) {
            _ if matches!(claim.kind, ClaimKind::Comparison | ClaimKind::Shown(_)) => row[0],
            // A set with no variables in it is named by the formula itself.
            (Name::Sets(_), _) if let Some((_, &[set])) = row.last().and_then(|&name| self.terms.parts(name)) => set,
            (Name::User(_) | Name::Sets(_) | Name::Links(_) | Name::Shadowed(_), _) => {
                predicate.key.fact(row, self.terms)?
            }
            (_, Some(meaning)) => {
                let value = |var| meaning.columns.binary_search(&var).map_or(TermId::HOLE, |column| row[column]);
                filled(&meaning.formula, &value, self.terms)?
            }
            _ => row.last().copied().unwrap_or(TermId::HOLE),
        };
        match (claim.kind, self.terms.parts(formula)) {
            (ClaimKind::Call { denied, .. }, _) => Ok(formula.negated_if(denied)),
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
