//! What a statement needs before it concludes an atom.

use belfrog::procedure::TermId;
use belfrog::{Form, Term};

use super::pattern::{Bindings, DEPTH, Pattern};
use crate::plugins::bayes::statement_atoms::{is_atom, is_variable, open};

/// One instance of a connective.
pub type Instance = (TermId, Bindings);

/// An atom, with its sign, that a conclusion needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Goal {
    pub atom: Pattern,
    /// The connective that it is needed as a member of, which can't also be what concludes it.
    pub within: Option<Instance>,
}

pub enum Condition<G> {
    Holds(G),
    AtLeast(usize, Vec<Self>),
    /// Something that may hold, and whose truth turns on these.
    TurnsOn(Vec<G>),
}

impl Condition<Goal> {
    /// A goal of the condition that may be this atom.
    pub fn goal_like(&self, atom: &Pattern) -> Option<&Goal> {
        match self {
            Self::Holds(goal) => goal.atom.overlaps(atom).then_some(goal),
            Self::AtLeast(_, parts) => parts.iter().find_map(|part| part.goal_like(atom)),
            Self::TurnsOn(goals) => goals.iter().find(|goal| goal.atom.overlaps(atom)),
        }
    }

    /// The condition with a number for each goal.
    pub fn numbered(self, number: &mut impl FnMut(Goal) -> usize) -> Condition<usize> {
        match self {
            Self::Holds(goal) => Condition::Holds(number(goal)),
            Self::AtLeast(needed, parts) => {
                Condition::AtLeast(needed, parts.into_iter().map(|part| part.numbered(number)).collect())
            }
            Self::TurnsOn(goals) => Condition::TurnsOn(goals.into_iter().map(number).collect()),
        }
    }
}

/// The instance of a connective, if the bindings single one out.
pub fn instance(connective: Term<'_>, bindings: &Bindings) -> Option<Instance> {
    let mut own = Bindings::default();
    let mut pending = vec![connective];
    while let Some(term) = pending.pop() {
        if is_variable(term) || term.is_hole() {
            let value = Some(bindings.value(term)).filter(Pattern::is_ground)?;
            own.bind(term, value);
        } else if !term.is_ground() {
            pending.extend(term.unnegated().parts());
        }
    }
    Some((connective.id(), own))
}

pub fn condition(formula: Term<'_>, bindings: &Bindings, within: Option<&Instance>) -> Condition<Goal> {
    match formula.form() {
        _ if is_atom(formula) => {
            Condition::Holds(Goal { atom: bindings.instance(formula, DEPTH), within: within.cloned() })
        }
        Some(Form::AndOr { min, .. }) if min as usize == formula.parts().len() => {
            Condition::AtLeast(min as usize, formula.parts().map(|part| condition(part, bindings, within)).collect())
        }
        _ => turning_on(formula, bindings, within),
    }
}

pub fn turning_on(formula: Term<'_>, bindings: &Bindings, within: Option<&Instance>) -> Condition<Goal> {
    let mut goals = Vec::new();
    let mut pending = vec![(formula, bindings.clone())];
    while let Some((formula, mut bindings)) = pending.pop() {
        if is_atom(formula) {
            for atom in [formula, !formula] {
                goals.push(Goal { atom: bindings.instance(atom, DEPTH), within: within.cloned() });
            }
            continue;
        }
        let (variables, parts) = open(formula);
        for variable in variables {
            bindings.forget(variable);
        }
        pending.extend(parts.into_iter().map(|part| (part, bindings.clone())));
    }
    Condition::TurnsOn(goals)
}
