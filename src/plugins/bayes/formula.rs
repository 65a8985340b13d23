//! Conditions, evidence and questions as formulas over the states of variables.

use belfrog::limits::MAX_RULE_DEPTH;
use belfrog::procedure::Failure;
use belfrog::{Code, Form, Stop, Term};

use super::codes;

/// That a variable is in one state, or is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    pub state: u32,
    pub negated: bool,
}

impl Literal {
    pub fn is(state: usize) -> Self {
        Self { state: state as u32, negated: false }
    }

    /// The opposite, among this many states. Of two states, it is the other one.
    pub fn opposite(self, states: usize) -> Self {
        if states == 2 { Self { state: self.state ^ 1, ..self } } else { Self { negated: !self.negated, ..self } }
    }

    /// Whether the other one holds wherever this one does.
    pub fn entails(self, other: Self) -> bool {
        self == other || !self.negated && other.holds_in(self.state as usize)
    }

    pub fn holds_in(self, state: usize) -> bool {
        (state == self.state as usize) != self.negated
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Formula {
    Event(usize, Literal),
    /// From `min` to `max` of the parts are true, or, if `negated`, some other number of them is.
    Count {
        min: usize,
        max: usize,
        negated: bool,
        parts: Vec<Formula>,
    },
}

/// Whether the term is built from events, and is not one itself.
pub fn is_connective(term: Term<'_>) -> bool {
    !matches!(term.unnegated().form(), None | Some(Form::Apply))
}

impl Formula {
    /// Reads a term. `locate` gives the variable and the literal of each event or negated event.
    pub fn read<'a>(
        term: Term<'a>,
        locate: &mut impl FnMut(Term<'a>) -> Result<(usize, Literal), Stop>,
    ) -> Result<Self, Stop> {
        Self::read_at(term, locate, 0)
    }

    fn read_at<'a>(
        term: Term<'a>,
        locate: &mut impl FnMut(Term<'a>) -> Result<(usize, Literal), Stop>,
        depth: usize,
    ) -> Result<Self, Stop> {
        if !is_connective(term) {
            return locate(term).map(|(variable, literal)| Self::Event(variable, literal));
        }
        if depth > MAX_RULE_DEPTH {
            return Err(Failure::coded(
                Code::TERM_LIMIT,
                format!("a formula is nested deeper than the limit of {MAX_RULE_DEPTH}"),
            )
            .into());
        }
        let plain = term.unnegated();
        let negated = term.is_negated();
        let mut read_parts = |whole: Term<'a>| {
            if !is_side(whole) && whole != plain {
                return Ok(vec![Self::read_at(whole, locate, depth + 1)?]);
            }
            let mut parts = Vec::with_capacity(whole.parts().len());
            for part in whole.parts() {
                parts.push(Self::read_at(part, locate, depth + 1)?);
            }
            parts.sort_unstable();
            Ok::<_, Stop>(parts)
        };
        let mut sides = plain.parts();
        match (plain.form(), sides.next(), sides.next()) {
            (Some(Form::AndOr { min, max }), ..) => {
                Ok(Self::Count { min: min as usize, max: max as usize, negated, parts: read_parts(plain)? })
            }
            (Some(Form::Set), ..) => {
                let parts = read_parts(plain)?;
                Ok(Self::Count { min: parts.len(), max: parts.len(), negated, parts })
            }
            (Some(Form::Entails { needed }), Some(antecedents), Some(consequents)) => {
                let parts = read_parts(antecedents)?;
                let unmet = Self::Count { min: needed as usize, max: parts.len(), negated: true, parts };
                Ok(Self::Count { min: 1, max: 2, negated, parts: vec![unmet, Self::all(read_parts(consequents)?)] })
            }
            _ => Err(Failure::coded(codes::NOT_AN_EVENT, format!("{term} has no probability in a network"))
                .with_hint("write events, joined by connectives such as and, or and ~")
                .into()),
        }
    }

    pub fn all(parts: Vec<Self>) -> Self {
        Self::Count { min: parts.len(), max: parts.len(), negated: false, parts }
    }

    pub fn for_each_event(&self, visit: &mut impl FnMut(usize, Literal)) {
        match self {
            Self::Event(variable, literal) => visit(*variable, *literal),
            Self::Count { parts, .. } => {
                for part in parts {
                    match part {
                        Self::Event(variable, literal) => visit(*variable, *literal),
                        Self::Count { .. } => part.for_each_event(visit),
                    }
                }
            }
        }
    }

    /// Gives the variables new numbers.
    pub fn renumber(&mut self, new: &impl Fn(usize) -> usize) {
        match self {
            Self::Event(variable, _) => *variable = new(*variable),
            Self::Count { parts, .. } => {
                for part in parts.iter_mut() {
                    part.renumber(new);
                }
                parts.sort_unstable();
            }
        }
    }
}

fn is_side(term: Term<'_>) -> bool {
    term.form() == Some(Form::Group)
}

/// The unnegated events that a formula mentions.
pub fn events_in(formula: Term<'_>) -> Result<Vec<Term<'_>>, Stop> {
    let mut events = Vec::new();
    Formula::read(formula, &mut |event| {
        events.push(event.unnegated());
        Ok((0, Literal::is(0)))
    })?;
    Ok(events)
}
