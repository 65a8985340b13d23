//! Adornments: which parts of a goal's arguments are given, and which are asked for.

use super::clause::{Atom, Literal};
use super::key::PredicateId;
use super::pattern::{MOST_UNORDERED, Pattern, Substitution, fresh_var, substitute_all};
use super::predicates::Predicates;
use crate::term::{Form, TermId, Terms};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Adornment {
    /// A leaf whose value comes with the demand.
    Bound,
    /// A leaf whose values are the answers.
    Free,
    /// A leaf whose values nobody looks at, so that there may be infinitely many.
    Ignored,
    /// A constant, such as the head of an application.
    Head(TermId),
    Compound(Form, Vec<Adornment>, bool),
}

/// The patterns at a goal's leaves. Its table has the bound ones first.
#[derive(Clone, Default)]
pub(crate) struct Leaves {
    pub bound: Vec<Pattern>,
    pub free: Vec<Pattern>,
}

impl Leaves {
    pub fn columns(&self) -> Vec<Pattern> {
        [&self.bound[..], &self.free[..]].concat()
    }

    pub fn substitute(&mut self, substitution: &Substitution) {
        substitute_all(self.bound.iter_mut().chain(&mut self.free), substitution);
    }
}

/// Decides the leaf for a pattern that lies inside this many compounds.
pub(crate) type Classify<'a> = &'a dyn Fn(&Pattern, usize) -> Adornment;

impl Adornment {
    pub fn is_leaf(&self) -> bool {
        !matches!(self, Self::Compound(..))
    }

    pub fn count(&self, leaf: &Self) -> usize {
        match self {
            Self::Compound(_, parts, _) => parts.iter().map(|part| part.count(leaf)).sum(),
            _ => usize::from(self == leaf),
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Compound(_, parts, _) => 1 + parts.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// The adornment of `pattern`, which follows its free parts down to the depth `limit`.
    pub fn of(pattern: &Pattern, depth: usize, limit: usize, classify: Classify<'_>, leaves: &mut Leaves) -> Self {
        match (classify(pattern, depth), pattern) {
            (Self::Free, Pattern::Compound(form, parts, negated))
                if depth < limit && can_be_followed(*form, parts.len()) =>
            {
                let part = |(position, part): (usize, &Pattern)| match part {
                    Pattern::Const(head) if position == 0 && *form == Form::Apply => Self::Head(*head),
                    _ => Self::of(part, depth + 1, limit, classify, leaves),
                };
                Self::Compound(*form, parts.iter().enumerate().map(part).collect(), *negated)
            }
            (leaf, _) => {
                leaf.collect(pattern, leaves);
                leaf
            }
        }
    }

    /// Adds `pattern` to the leaves of this kind.
    pub fn collect(&self, pattern: &Pattern, leaves: &mut Leaves) {
        match self {
            Self::Bound => leaves.bound.push(pattern.clone()),
            Self::Free => leaves.free.push(pattern.clone()),
            _ => {}
        }
    }

    /// The adornment of a pattern whose variables are bound, and whose unknown parts are holes.
    pub fn of_request(pattern: &Pattern, terms: &Terms) -> Self {
        match pattern.opened(terms) {
            _ if !pattern.has_holes(terms) => Self::Bound,
            Some((form, parts, negated)) => {
                Self::Compound(form, parts.iter().map(|part| Self::of_request(part, terms)).collect(), negated)
            }
            None => Self::Free,
        }
    }

    /// The adornment of a term with holes. Its other parts are added to `bound`.
    #[inline]
    pub fn of_term(term: TermId, terms: &Terms, bound: &mut impl Extend<TermId>) -> Self {
        if !terms.has_holes(term) {
            bound.extend([term]);
            return Self::Bound;
        }
        let Some((form, parts)) = terms.parts(term.unnegated()) else { return Self::Free };
        let part = |(position, &part): (usize, &TermId)| match position {
            0 if form == Form::Apply && !terms.has_holes(part) => Self::Head(part),
            _ => Self::of_term(part, terms, bound),
        };
        Self::Compound(form, parts.iter().enumerate().map(part).collect(), term.is_negated())
    }

    /// A pattern with a new variable at each leaf.
    pub fn pattern(&self, var_count: &mut usize, leaves: &mut Leaves) -> Pattern {
        match self {
            Self::Head(head) => Pattern::Const(*head),
            Self::Compound(form, parts, negated) => {
                Pattern::Compound(*form, parts.iter().map(|part| part.pattern(var_count, leaves)).collect(), *negated)
            }
            leaf => {
                let var = Pattern::from(fresh_var(var_count));
                leaf.collect(&var, leaves);
                var
            }
        }
    }
}

fn can_be_followed(form: Form, parts: usize) -> bool {
    match form {
        Form::Apply | Form::Entails { .. } => true,
        Form::AndOr { .. } | Form::Group => parts <= MOST_UNORDERED,
        _ => false,
    }
}

/// A predicate, and what is given and asked of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AdornedPredicate {
    pub predicate: PredicateId,
    pub adornments: Vec<Adornment>,
    /// Pairs of arguments that are equal in the rows that are wanted. Other rows may come too.
    pub equal: Vec<[usize; 2]>,
    /// A bound argument that is expected to take fewer values than another.
    pub steady: Option<usize>,
}

impl AdornedPredicate {
    pub fn new(predicate: PredicateId, adornments: Vec<Adornment>) -> Self {
        Self { predicate, adornments, equal: Vec::new(), steady: None }
    }

    /// The predicate with nothing given.
    pub fn open(predicate: PredicateId, predicates: &Predicates) -> Self {
        Self::new(predicate, vec![Adornment::Free; predicates[predicate].key.arity])
    }

    pub fn is_open(&self) -> bool {
        self.equal.is_empty() && self.adornments.iter().all(|adornment| *adornment == Adornment::Free)
    }

    pub fn count(&self, leaf: &Adornment) -> usize {
        self.adornments.iter().map(|adornment| adornment.count(leaf)).sum()
    }

    /// Whether a clause with this `head` gives the goal only rows that `literal` shows it to have already.
    pub fn is_restated_by(&self, head: &Atom, literal: &Literal) -> bool {
        let Literal::Atom(atom) = literal else { return false };
        let agrees = |at: usize| self.adornments[at] == Adornment::Ignored || atom.args[at] == head.args[at];
        [head.relation, atom.relation] == [self.predicate; 2]
            && self.equal.is_empty()
            && (0..head.args.len()).all(agrees)
    }

    /// An atom with a new variable at each leaf, and those leaves.
    pub fn general_atom(&self, var_count: &mut usize) -> (Atom, Leaves) {
        let mut leaves = Leaves::default();
        let args = self.adornments.iter().map(|adornment| adornment.pattern(var_count, &mut leaves)).collect();
        (Atom { relation: self.predicate, args }, leaves)
    }
}
