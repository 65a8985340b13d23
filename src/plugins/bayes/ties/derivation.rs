//! The ways in which one statement may conclude an atom, and what it may conclude from one.

use belfrog::procedure::{Failure, Quorum};
use belfrog::{Call, Form, Stop, Term};

use super::condition::{Condition, Goal, condition, instance, turning_on};
use super::pattern::{Bindings, DEPTH, Pattern};
use super::statement_index::StatementIndex;
use crate::plugins::bayes::codes;
use crate::plugins::bayes::statement_atoms::{atoms_in, is_atom, is_choice_of_atoms, is_variable, open};
use crate::plugins::interrupt::poll;

/// The most parts of statements that are looked at for one event.
const MOST_STEPS: usize = 10_000_000;

pub struct Derivation {
    pub conclusion: Pattern,
    /// What the statement needs before the innermost connective or rule is believed.
    pub outer: Vec<Condition<Goal>>,
    /// What that one needs.
    pub inner: Vec<Condition<Goal>>,
    /// Whether it is an `andor(1,1)` of atoms, which a network reads as a variable.
    pub is_variable: bool,
}

/// Something that lies between a statement and an atom in it.
enum Link<'a> {
    /// This many of the formulas must hold.
    Antecedents(usize, Vec<Term<'a>>),
    /// Of the connective's members but the one at `position`, a quorum must be decided.
    Members { connective: Term<'a>, position: usize, needed: Quorum },
    /// The conclusion turns on these formulas in some way.
    Involves(Vec<Term<'a>>),
    /// From here on, these variables are new ones.
    Binds(Vec<Term<'a>>),
    /// From here on, the statement is the formula that this variable stands for.
    Carries(Term<'a>, Term<'a>),
}

/// An atom that a statement may conclude something from.
pub struct Premise<'p> {
    pub atom: &'p Pattern,
    /// What makes one of the statement's atoms this one.
    pub bindings: Bindings,
    /// Whether it is a state of the variable in hand, whose `andor(1,1)` a network honours.
    pub is_state: bool,
}

/// A descent through a statement to the atoms that match a goal.
pub struct Descent<'d, 'a> {
    call: &'d mut Call<'a>,
    index: &'d mut StatementIndex,
    steps_taken: &'d mut usize,
    statement: Term<'a>,
    goal: &'d Goal,
    premise: Option<&'d Premise<'d>>,
    path: Vec<Link<'a>>,
    found: Vec<Derivation>,
}

impl<'d, 'a> Descent<'d, 'a> {
    pub fn derivations(
        call: &'d mut Call<'a>,
        index: &'d mut StatementIndex,
        steps_taken: &'d mut usize,
        statement: Term<'a>,
        goal: &'d Goal,
    ) -> Result<Vec<Derivation>, Stop> {
        Self { call, index, steps_taken, statement, goal, premise: None, path: Vec::new(), found: Vec::new() }.run()
    }

    /// All that the statement may conclude under the premise's bindings.
    pub fn consequences(
        call: &'d mut Call<'a>,
        index: &'d mut StatementIndex,
        steps_taken: &'d mut usize,
        statement: Term<'a>,
        premise: &'d Premise<'d>,
    ) -> Result<Vec<Derivation>, Stop> {
        static ANYTHING: Goal = Goal { atom: Pattern::Any, within: None };
        Self {
            call,
            index,
            steps_taken,
            statement,
            goal: &ANYTHING,
            premise: Some(premise),
            path: Vec::new(),
            found: Vec::new(),
        }
        .run()
    }

    fn run(mut self) -> Result<Vec<Derivation>, Stop> {
        self.visit(self.statement)?;
        Ok(self.found)
    }

    fn beyond(&mut self, link: Link<'a>, formulas: impl IntoIterator<Item = Term<'a>>) -> Result<(), Stop> {
        self.path.push(link);
        for formula in formulas {
            self.visit(formula)?;
        }
        self.path.pop();
        Ok(())
    }

    /// Finds what follows once `formula` is believed.
    fn visit(&mut self, formula: Term<'a>) -> Result<(), Stop> {
        *self.steps_taken += 1;
        poll(self.call, *self.steps_taken)?;
        if *self.steps_taken > MOST_STEPS {
            let message =
                format!("telling whether rules tie events together takes more steps than the limit of {MOST_STEPS}");
            return Err(Failure::coded(codes::NETWORK_LIMIT, message).into());
        }
        if is_atom(formula) {
            return self.visit_atom(formula);
        }
        let (variables, parts) = open(formula);
        match (formula.unnegated().form(), formula.is_negated(), &parts[..]) {
            (Some(Form::AndOr { .. }), ..) => self.visit_members(formula),
            (Some(Form::Draw), false, &[outcome]) => self.visit(outcome),
            (Some(Form::All), false, _) => self.beyond(Link::Binds(variables), parts),
            (Some(Form::Entails { needed }), false, &[antecedents, consequents]) => {
                self.beyond(Link::Antecedents(needed as usize, antecedents.parts().collect()), consequents.parts())
            }
            (Some(Form::Nexists { .. }), false, &[restriction, counted]) => {
                // One instance turns on the others, so it is outside the variables' scope that they are needed.
                self.path.push(Link::Involves(vec![formula]));
                self.path.push(Link::Binds(variables));
                let restriction: Vec<_> = restriction.parts().collect();
                self.beyond(Link::Antecedents(restriction.len(), restriction), in_both_signs(counted))?;
                self.path.truncate(self.path.len() - 2);
                Ok(())
            }
            (Some(Form::All | Form::Entails { .. } | Form::Nexists { .. }), true, _) => {
                self.beyond(Link::Involves(vec![formula]), in_both_signs(formula))
            }
            _ => Ok(()),
        }
    }

    fn visit_members(&mut self, connective: Term<'a>) -> Result<(), Stop> {
        let own = self.goal.within.as_ref().map(|(own, _)| *own);
        if connective.is_ground() && own == Some(connective.unnegated().id()) {
            return Ok(());
        }
        if let Some(Premise { atom, is_state: true, .. }) = self.premise
            && is_choice_of_atoms(connective)
            && connective.parts().any(|state| Bindings::matching(state.unnegated(), &atom.unnegated()).is_some())
        {
            return Ok(());
        }
        let count = connective.unnegated().parts().len();
        let Some([to_affirm, to_deny]) = connective.quorums() else { return Ok(()) };
        for (position, member) in connective.unnegated().parts().enumerate() {
            for (conclusion, needed) in [(member, to_affirm), (!member, to_deny)] {
                if needed.fits(count) {
                    self.beyond(Link::Members { connective, position, needed }, [conclusion])?;
                }
            }
        }
        Ok(())
    }

    fn visit_atom(&mut self, atom: Term<'a>) -> Result<(), Stop> {
        let bindings = match self.premise {
            Some(premise) => Some(premise.bindings.clone()),
            None => Bindings::matching(atom, &self.goal.atom),
        };
        if let Some(bindings) = bindings {
            self.found.extend(self.derivation(atom, bindings));
        }
        if is_variable(atom) && !self.path.iter().any(|link| matches!(link, Link::Carries(..))) {
            for formula in self.index.carried(self.call, atom.unnegated(), self.statement)? {
                self.beyond(Link::Carries(atom, formula), [formula])?;
                self.beyond(Link::Carries(atom, !formula), [!formula])?;
            }
        }
        Ok(())
    }

    /// What the path needs, from the atom outwards.
    fn derivation(&self, atom: Term<'a>, mut bindings: Bindings) -> Option<Derivation> {
        let conclusion = bindings.instance(atom, DEPTH);
        let mut derivation = Derivation { conclusion, outer: Vec::new(), inner: Vec::new(), is_variable: false };
        for (distance, link) in self.path.iter().rev().enumerate() {
            let conditions = if distance == 0 { &mut derivation.inner } else { &mut derivation.outer };
            match link {
                Link::Antecedents(needed, formulas) => {
                    let parts = formulas.iter().map(|&formula| condition(formula, &bindings, None));
                    conditions.push(Condition::AtLeast(*needed, parts.collect()));
                }
                &Link::Members { connective, position, needed } => {
                    derivation.is_variable |= distance == 0 && is_choice_of_atoms(connective);
                    if needed.is_empty() {
                        continue;
                    }
                    let instance = instance(connective.unnegated(), &bindings);
                    if instance.is_some() && instance == self.goal.within {
                        return None;
                    }
                    let members = connective.unnegated().parts().enumerate();
                    let others = members.filter(|&(at, _)| at != position).map(|(_, member)| member);
                    for (needed, negate) in [(needed.true_members, false), (needed.false_members, true)] {
                        if needed > 0 {
                            let signed = others.clone().map(|other| if negate { !other } else { other });
                            let parts = signed.map(|other| condition(other, &bindings, instance.as_ref()));
                            conditions.push(Condition::AtLeast(needed, parts.collect()));
                        }
                    }
                }
                Link::Involves(formulas) => {
                    conditions.extend(formulas.iter().map(|&formula| turning_on(formula, &bindings, None)));
                }
                Link::Binds(variables) => {
                    for &variable in variables {
                        bindings.forget(variable);
                    }
                }
                &Link::Carries(variable, formula) => {
                    bindings = Bindings::default();
                    bindings.bind(variable, Pattern::Term(formula.id()));
                }
            }
        }
        Some(derivation)
    }
}

fn in_both_signs(formula: Term<'_>) -> Vec<Term<'_>> {
    atoms_in(formula).into_iter().flat_map(|atom| [atom, !atom]).collect()
}
