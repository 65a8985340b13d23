//! Atoms with unknown parts, and matching them against the atoms of statements.

use belfrog::procedure::TermId;
use belfrog::{Argument, Call, Form, Stop, Term};

/// Parts below this depth are left unknown, so that rules which build terms give finitely many patterns.
pub const DEPTH: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Pattern {
    Any,
    /// Any ground term but an application.
    Term(TermId),
    Apply {
        parts: Vec<Pattern>,
        negated: bool,
    },
}

impl Pattern {
    /// The pattern for a term that has no variables.
    pub fn of(term: Term<'_>) -> Self {
        Bindings::default().instance(term, DEPTH)
    }

    pub fn negated_if(self, negate: bool) -> Self {
        match self {
            Self::Term(id) if negate => Self::Term(!id),
            Self::Apply { parts, negated } => Self::Apply { parts, negated: negated != negate },
            unchanged => unchanged,
        }
    }

    pub fn is_negated(&self) -> bool {
        match self {
            Self::Any => false,
            Self::Term(id) => id.is_negated(),
            Self::Apply { negated, .. } => *negated,
        }
    }

    pub fn unnegated(&self) -> Self {
        self.clone().negated_if(self.is_negated())
    }

    pub fn is_ground(&self) -> bool {
        match self {
            Self::Any => false,
            Self::Term(_) => true,
            Self::Apply { parts, .. } => parts.iter().all(Self::is_ground),
        }
    }

    /// The name of an atom's predicate, if it is known, and the arguments.
    pub fn split<'a>(&self, call: &Call<'a>) -> Option<(&'a str, &[Self])> {
        let (name, arguments) = match self {
            Self::Apply { parts, .. } => parts.split_first()?,
            proposition => (proposition, &[][..]),
        };
        let Self::Term(name) = name else { return None };
        Some((call.term(name.unnegated()).as_symbol()?, arguments))
    }

    /// The pattern with nothing known of its arguments.
    pub fn outline(&self) -> Self {
        let Self::Apply { parts, negated } = self else { return self.clone() };
        let mut outline = vec![Self::Any; parts.len()];
        outline[0] = parts[0].clone();
        Self::Apply { parts: outline, negated: *negated }
    }

    pub fn argument(&self) -> Argument {
        match self {
            Self::Any => Argument::ANY,
            Self::Term(id) => Argument::from(*id),
            Self::Apply { parts, negated } => {
                let application = Argument::compound(Form::Apply, parts.iter().map(Self::argument));
                if *negated { !application } else { application }
            }
        }
    }

    /// Whether the engine derives a matching atom. One whose predicate is unknown may be.
    pub fn is_derived(&self, call: &mut Call<'_>) -> Result<bool, Stop> {
        let Some((name, arguments)) = self.split(call) else { return Ok(true) };
        let arguments = arguments.iter().map(Self::argument);
        let rows = if self.is_negated() { call.all_false(name, arguments) } else { call.all(name, arguments) };
        Ok(!rows?.is_empty())
    }

    pub fn describe(&self, call: &Call<'_>) -> String {
        match self {
            Self::Any => "_".to_owned(),
            Self::Term(id) => call.term(*id).to_string(),
            Self::Apply { parts, negated } => {
                let parts: Vec<String> = parts.iter().map(|part| part.describe(call)).collect();
                format!("{}{}({})", if *negated { "~" } else { "" }, parts[0], parts[1..].join(","))
            }
        }
    }

    fn truncated(&self, depth: usize) -> Self {
        match self {
            Self::Apply { .. } if depth == 0 => Self::Any,
            Self::Apply { parts, negated } => {
                Self::Apply { parts: parts.iter().map(|part| part.truncated(depth - 1)).collect(), negated: *negated }
            }
            leaf => leaf.clone(),
        }
    }

    /// Whether some term matches both patterns.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.meet(other).is_some()
    }

    /// What is known of a term that both patterns match, if there can be one.
    fn meet(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Any, known) | (known, Self::Any) => Some(known.clone()),
            (Self::Apply { parts, negated }, Self::Apply { parts: others, negated: other_negated })
                if negated == other_negated && parts.len() == others.len() =>
            {
                let parts = parts.iter().zip(others).map(|(part, other)| part.meet(other)).collect::<Option<_>>()?;
                Some(Self::Apply { parts, negated: *negated })
            }
            _ => (self == other).then(|| self.clone()),
        }
    }
}

/// What is known of a statement's variables.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Bindings(Vec<(TermId, Pattern)>);

impl Bindings {
    /// The bindings under which a term of a statement may be an instance of the pattern.
    pub fn matching(term: Term<'_>, pattern: &Pattern) -> Option<Self> {
        let mut bindings = Self::default();
        bindings.unify(term, pattern).then_some(bindings)
    }

    /// Binds a variable, and returns whether that agrees with what is known of it.
    pub fn bind(&mut self, variable: Term<'_>, value: Pattern) -> bool {
        let Some(value) = self.value(variable).meet(&value) else { return false };
        self.forget(variable);
        self.0.push((variable.unnegated().id(), value.negated_if(variable.is_negated())));
        self.0.sort_unstable_by_key(|&(variable, _)| variable);
        true
    }

    pub fn forget(&mut self, variable: Term<'_>) {
        self.0.retain(|&(other, _)| other != variable.unnegated().id());
    }

    pub fn value(&self, variable: Term<'_>) -> Pattern {
        let bound = self.0.iter().find(|&&(other, _)| other == variable.unnegated().id());
        bound.map_or(Pattern::Any, |(_, value)| value.clone().negated_if(variable.is_negated()))
    }

    fn unify(&mut self, term: Term<'_>, pattern: &Pattern) -> bool {
        let plain = term.unnegated();
        let is_negated = term.is_negated();
        match (plain.form(), pattern) {
            (_, Pattern::Any) => true,
            _ if term.is_hole() => true,
            (Some(Form::Variable), _) => self.bind(term, pattern.clone()),
            (Some(Form::Named), _) => plain.parts().skip(1).all(|value| self.unify(value, pattern)),
            (Some(form), _) if form.is_expression() => true,
            (Some(Form::Set), _) if plain.has_sets() => {
                let pattern = pattern.clone().negated_if(is_negated);
                plain.parts().any(|member| self.clone().unify(member, &pattern))
            }
            (Some(Form::Apply), Pattern::Apply { parts, negated }) => {
                (*negated, parts.len()) == (is_negated, plain.parts().len())
                    && plain.parts().zip(parts).all(|(part, pattern)| self.unify(part, pattern))
            }
            (Some(Form::Apply), _) | (_, Pattern::Apply { .. }) => false,
            (_, Pattern::Term(id)) => *id == term.id() || !term.is_ground(),
        }
    }

    /// A pattern that matches every instance of the term under these bindings.
    pub fn instance(&self, term: Term<'_>, depth: usize) -> Pattern {
        let plain = term.unnegated();
        match plain.form() {
            Some(Form::Variable) => self.value(term).truncated(depth),
            Some(Form::Named) if let Some(value) = plain.parts().nth(1) => self.instance(value, depth),
            Some(form) if form.is_expression() => Pattern::Any,
            Some(Form::Apply) if depth > 0 => {
                let parts = plain.parts().map(|part| self.instance(part, depth - 1)).collect();
                Pattern::Apply { parts, negated: term.is_negated() }
            }
            Some(Form::Apply) => Pattern::Any,
            _ if term.is_ground() && !plain.has_sets() => Pattern::Term(term.id()),
            _ => Pattern::Any,
        }
    }

    /// A formula for a read, with holes for the variables that have no value.
    pub fn formula(&self, formula: Term<'_>) -> Argument {
        let plain = formula.unnegated();
        match plain.form() {
            Some(form @ (Form::AndOr { .. } | Form::Entails { .. } | Form::Group)) if !plain.is_ground() => {
                let whole = Argument::compound(form, plain.parts().map(|part| self.formula(part)));
                if formula.is_negated() { !whole } else { whole }
            }
            Some(Form::Apply | Form::Variable) if !plain.is_ground() => self.instance(formula, DEPTH).argument(),
            _ => formula.into(),
        }
    }
}
