//! A procedure's part in a proof.

use super::argument::Argument;
use crate::term::{Form, Number, Term, TermId, Terms};

/// What a procedure says of one of its instances, in [`explain`](super::Procedure::explain) or
/// [`explain_false`](super::Procedure::explain_false).
#[derive(Default)]
pub struct Account {
    /// Each [`Item`], as its kind and a term.
    pub(super) items: Vec<(u32, Argument)>,
    steps: u32,
}

/// A step that a procedure has added to its account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepId(u32);

/// What makes such a step hold, in the worlds that it is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// It is believed, and the proof goes on to prove it.
    Believed,
    /// This statement gives it from the premises.
    Rule(TermId),
    /// It is a member of a draw of this statement.
    Draw(TermId),
    /// It is an event, or a negated one.
    Event,
    /// Nothing derives what it denies.
    Unproven,
    /// Its parts, which are the premises, decide it.
    Parts,
    /// An intervention has made it true.
    Intervention,
}

/// A part of an account, as the engine reads it back. Steps are named by their positions among the steps.
pub(crate) enum Item {
    Because(TermId),
    Remark(TermId),
    Step { formula: TermId, basis: Basis, premises: Vec<usize> },
    BecauseOf(usize),
    RemarkOn(usize, TermId),
}

impl Account {
    /// Says that the instance rests on this believed formula, which the proof goes on to prove.
    pub fn because(&mut self, formula: impl Into<Argument>) {
        self.items.push((0, formula.into()));
    }

    /// Adds a line for the reader.
    pub fn remark(&mut self, text: impl Into<String>) {
        self.items.push((1, text.into().into()));
    }

    /// Makes a step for a formula that need not be believed. It is shown under a later step that has it as a premise,
    /// or once it is given to [`Self::because_of`].
    pub fn step(&mut self, formula: Term<'_>, basis: Basis, premises: &[StepId]) -> StepId {
        let (code, statement) = match basis {
            Basis::Believed => (0, formula.id()),
            Basis::Rule(statement) => (1, statement),
            Basis::Draw(statement) => (2, statement),
            Basis::Event => (3, formula.id()),
            Basis::Unproven => (4, formula.id()),
            Basis::Parts => (5, formula.id()),
            Basis::Intervention => (6, formula.id()),
        };
        // A statement may have blanks, which no answer may, so terms go as numbers.
        let numbers = [code, formula.id().0, statement.0].into_iter().chain(premises.iter().map(|step| step.0));
        self.items.push((2, Argument::compound(Form::Apply, numbers)));
        self.steps += 1;
        StepId(self.steps - 1)
    }

    /// Says that the instance rests on this step.
    pub fn because_of(&mut self, step: StepId) {
        self.items.push((3, step.0.into()));
    }

    /// Adds a line for the reader under a step.
    pub fn remark_on(&mut self, step: StepId, text: impl Into<String>) {
        self.items.push((4, Argument::compound(Form::Apply, [step.0.into(), Argument::from(text.into())])));
    }
}

impl Item {
    pub fn read(kind: TermId, term: TermId, terms: &Terms) -> Option<Self> {
        let number = |id: TermId| u32::try_from(Number::to_i64(&terms.number_value(id)?)?).ok();
        let position = |id: TermId| number(id).map(|number| number as usize);
        Some(match (number(kind)?, terms.parts(term).map_or(&[][..], |(_, parts)| parts)) {
            (0, _) => Self::Because(term),
            (1, _) => Self::Remark(term),
            (2, &[code, formula, statement, ref premises @ ..]) => {
                let statement = TermId(number(statement)?);
                let bases = [
                    Basis::Believed,
                    Basis::Rule(statement),
                    Basis::Draw(statement),
                    Basis::Event,
                    Basis::Unproven,
                    Basis::Parts,
                    Basis::Intervention,
                ];
                let premises = premises.iter().map(|&premise| position(premise)).collect::<Option<_>>()?;
                Self::Step { formula: TermId(number(formula)?), basis: *bases.get(position(code)?)?, premises }
            }
            (3, _) => Self::BecauseOf(position(term)?),
            (4, &[step, text]) => Self::RemarkOn(position(step)?, text),
            _ => return None,
        })
    }
}
