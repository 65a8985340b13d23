//! Terms with numbered variables in them.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::term::{Form, TermId, Terms};

/// Past this many members that have no order, trying every order costs too much.
pub(crate) const MOST_UNORDERED: usize = 4;

/// A variable of one clause or rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Var(pub usize);

pub(crate) type Vars = BTreeSet<Var>;
pub(crate) type Substitution = HashMap<Var, Pattern>;

/// The `bool` in a variable or a compound says that it is negated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pattern {
    Const(TermId),
    Var(Var, bool),
    Compound(Form, Vec<Pattern>, bool),
}

impl From<Var> for Pattern {
    fn from(var: Var) -> Self {
        Self::Var(var, false)
    }
}

impl Pattern {
    pub fn negated_if(self, negate: bool) -> Self {
        match self {
            Self::Const(id) => Self::Const(id.negated_if(negate)),
            Self::Var(var, negated) => Self::Var(var, negated ^ negate),
            Self::Compound(form, parts, negated) => Self::Compound(form, parts, negated ^ negate),
        }
    }

    /// Visits each occurrence of a variable, with the number of compounds around it.
    pub fn visit_vars(&self, depth: usize, visit: &mut impl FnMut(Var, usize)) {
        match self {
            Self::Const(_) => {}
            Self::Var(var, _) => visit(*var, depth),
            Self::Compound(_, parts, _) => {
                for part in parts {
                    part.visit_vars(depth + 1, visit);
                }
            }
        }
    }

    /// Whether every variable in the pattern passes `test`.
    pub fn all_vars(&self, test: &impl Fn(Var) -> bool) -> bool {
        match self {
            Self::Const(_) => true,
            Self::Var(var, _) => test(*var),
            Self::Compound(_, parts, _) => parts.iter().all(|part| part.all_vars(test)),
        }
    }

    pub fn is_known(&self, bound: &Vars) -> bool {
        self.all_vars(&|var| bound.contains(&var))
    }

    /// Whether it is just one of these variables.
    pub fn is_one_of(&self, vars: &Vars) -> bool {
        matches!(self, Self::Var(var, false) if vars.contains(var))
    }

    pub fn is_ground(&self) -> bool {
        self.all_vars(&|_| false)
    }

    pub fn has_holes(&self, terms: &Terms) -> bool {
        match self {
            Self::Const(id) => terms.has_holes(*id),
            Self::Var(..) => false,
            Self::Compound(_, parts, _) => parts.iter().any(|part| part.has_holes(terms)),
        }
    }

    /// Whether matching it with its variables unbound would try very many orders of some members.
    pub fn is_wide(&self) -> bool {
        let Self::Compound(form, parts, _) = self else { return false };
        form.is_unordered() && parts.len() > MOST_UNORDERED || parts.iter().any(Self::is_wide)
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Compound(_, parts, _) => 1 + parts.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Replaces variables by what `replacement` gives for them.
    pub fn map_vars(&self, replacement: &mut impl FnMut(Var) -> Self) -> Self {
        match self {
            Self::Const(_) => self.clone(),
            Self::Var(var, negated) => replacement(*var).negated_if(*negated),
            Self::Compound(form, parts, negated) => {
                Self::Compound(*form, parts.iter().map(|part| part.map_vars(replacement)).collect(), *negated)
            }
        }
    }

    /// The pattern with a hole for each variable that is not `bound`.
    pub fn with_holes(&self, bound: &Vars) -> Self {
        self.map_vars(&mut |var| if bound.contains(&var) { var.into() } else { Self::Const(TermId::HOLE) })
    }

    pub fn substituted(&self, substitution: &Substitution) -> Self {
        self.map_vars(&mut |var| substitution.get(&var).map_or(var.into(), |value| value.substituted(substitution)))
    }

    /// The form, parts and negation of a compound, also of one that is held as a constant.
    pub fn opened(&self, terms: &Terms) -> Option<(Form, Vec<Self>, bool)> {
        match self {
            Self::Const(id) => {
                let (form, parts) = terms.parts(id.unnegated())?;
                Some((form, parts.iter().copied().map(Self::Const).collect(), id.is_negated()))
            }
            Self::Var(..) => None,
            Self::Compound(form, parts, negated) => Some((*form, parts.clone(), *negated)),
        }
    }

    /// The term for the pattern, with a hole for each variable.
    pub fn intern(&self, terms: &mut Terms) -> Result<TermId> {
        match self {
            Self::Const(id) => Ok(*id),
            Self::Var(..) => Ok(TermId::HOLE),
            Self::Compound(form, parts, negated) => {
                let parts = parts.iter().map(|part| part.intern(terms)).collect::<Result<Vec<_>>>()?;
                Ok(terms.compound(*form, &parts)?.negated_if(*negated))
            }
        }
    }
}

pub(crate) fn vars_of<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Vars {
    let mut vars = Vars::new();
    for pattern in patterns {
        pattern.visit_vars(0, &mut |var, _| {
            vars.insert(var);
        });
    }
    vars
}

/// The variables that occur just once.
pub(crate) fn lone_vars<'a>(patterns: impl IntoIterator<Item = &'a Pattern>) -> Vars {
    let mut uses: HashMap<Var, usize> = HashMap::new();
    for pattern in patterns {
        pattern.visit_vars(0, &mut |var, _| *uses.entry(var).or_default() += 1);
    }
    uses.into_iter().filter(|&(_, count)| count == 1).map(|(var, _)| var).collect()
}

pub(crate) fn as_patterns<'a>(vars: impl IntoIterator<Item = &'a Var>) -> Vec<Pattern> {
    vars.into_iter().map(|&var| var.into()).collect()
}

/// A variable after the `var_count` that are in use.
pub(crate) fn fresh_var(var_count: &mut usize) -> Var {
    *var_count += 1;
    Var(*var_count - 1)
}

/// The first `count` variables, in order.
pub(crate) fn first_vars(count: usize) -> Vec<Pattern> {
    (0..count).map(|number| Var(number).into()).collect()
}

pub(crate) fn substitute_all<'a>(patterns: impl IntoIterator<Item = &'a mut Pattern>, substitution: &Substitution) {
    for pattern in patterns {
        *pattern = pattern.substituted(substitution);
    }
}
