//! Draws: which formulas are one, what their chances must satisfy, and how a clause names an outcome.

use super::key::PredicateId;
use crate::diagnostic::{Code, Error, Result};
use crate::limits::with_stack;
use crate::term::{Form, Number, Term, TermId, Terms};

/// What a helper with no rows is for: a clause that has its atom holds only in the worlds with that outcome.
///
/// The atom's row starts with the key that tells the instances of the draw apart. Any values that tell its members
/// apart come next, and the chance comes last.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    /// The helper of the draw's first member.
    pub draw: PredicateId,
    pub key_width: usize,
    pub members: Members,
    /// Whether the members' chances must sum to 1.
    pub is_exhaustive: bool,
    /// It has none where statements share the clause, and the key then starts with the statement.
    pub statement: Option<TermId>,
}

/// Where the members of a draw are found.
#[derive(Clone, Copy)]
pub(crate) enum Members {
    Alone,
    /// This one's position. The last column has the chances of all, as the parts of a term.
    Listed(usize),
    /// A predicate with the rows of all.
    Rows(PredicateId),
}

/// Whether a formula is a draw, or has one outside its atoms.
pub(crate) fn has_draws(terms: &Terms, formula: TermId) -> bool {
    match terms.parts(formula.unnegated()) {
        Some((Form::Draw, _)) => true,
        None | Some((Form::Apply, _)) => {
            super::unproven_part(terms, formula).is_some_and(|part| has_draws(terms, part))
        }
        Some((_, parts)) => with_stack(|| parts.iter().any(|&part| has_draws(terms, part))),
    }
}

/// The chance and the outcome of `p::F`.
pub(crate) fn split_draw(terms: &Terms, formula: TermId) -> Option<[TermId; 2]> {
    match terms.parts(formula)? {
        (Form::Draw, &[chance, outcome]) => Some([chance, outcome]),
        _ => None,
    }
}

/// For an `xor` or an `andor(0,1)` of draws: the members, and whether one of them must succeed.
pub(crate) fn exclusive_draws(terms: &Terms, formula: TermId) -> Option<(&[TermId], bool)> {
    let (Form::AndOr { min, max }, members) = terms.parts(formula.unnegated())? else { return None };
    let is_exhaustive = match (formula.is_negated(), min, max) {
        (false, 1, 1) => true,
        (false, 0, 1) => false,
        (true, 2, _) if max as usize == members.len() => false,
        _ => return None,
    };
    members.iter().all(|&member| split_draw(terms, member).is_some()).then_some((members, is_exhaustive))
}

/// Whether a chance is a `learn(name)`, whose number is a procedure's business.
pub(crate) fn is_learned(chance: Term<'_>) -> bool {
    chance.as_application().is_some_and(|(head, names)| head.as_symbol() == Some("learn") && names.len() == 1)
}

/// The number that a chance is. One that is to be learned may be as little as 0.
pub(crate) fn chance_of(chance: Term<'_>) -> Result<Number> {
    if is_learned(chance) {
        return Ok(Number::ZERO);
    }
    chance.as_number().filter(|number| (Number::ZERO..=Number::ONE).contains(number)).ok_or_else(|| {
        Error::new(Code::INVALID_CHANCE, format!("a draw has the chance {chance}, which is not a number from 0 to 1"))
    })
}

/// What the chances of one draw's members are shares of. That is 1, or their sum where it misses 1 by as little as
/// three rounded thirds do.
pub(crate) fn whole_of<'t>(chances: impl Iterator<Item = Term<'t>>, mut is_exhaustive: bool) -> Result<Number> {
    let mut sum = Number::ZERO;
    for chance in chances {
        // It will take what the others leave.
        is_exhaustive &= !is_learned(chance);
        sum = &sum + &chance_of(chance)?;
    }
    if !is_exhaustive && sum <= Number::ONE {
        return Ok(Number::ONE);
    }
    let excess = &sum - &Number::ONE;
    if excess > Number::scaled(1, -9) {
        let message = format!("the chances of one draw's members sum to {sum}, which is more than 1");
        return Err(Error::new(Code::INVALID_CHANCE, message)
            .with_hint("its members exclude each other; state independent draws one by one"));
    }
    if is_exhaustive && excess < Number::scaled(-1, -9) {
        let message = format!("the chances of one draw's members sum to {sum}, but one of them must succeed");
        return Err(Error::new(Code::INVALID_CHANCE, message)
            .with_hint("if none need succeed, write `andor(0,1){...}` or `nexists(_,1,_)`"));
    }
    Ok(sum)
}
