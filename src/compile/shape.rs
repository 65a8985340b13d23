//! The shape of a goal's argument: which parts are given, and which are asked for.

use std::borrow::Cow;

use super::clause::Clause;
use super::pattern::{MOST_UNORDERED, Pattern, Substitution, Var};
use super::unify::unify;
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
pub(super) struct Leaves {
    pub bound: Vec<Pattern>,
    pub free: Vec<Pattern>,
}

impl Leaves {
    pub fn columns(&self) -> Vec<Pattern> {
        [&self.bound[..], &self.free[..]].concat()
    }
}

/// Decides the leaf for a pattern that lies inside this many compounds.
pub(super) type Classify<'a> = &'a dyn Fn(&Pattern, usize) -> Adornment;

impl Adornment {
    pub fn is_leaf(&self) -> bool {
        !matches!(self, Self::Compound(..))
    }

    pub(super) fn count(&self, leaf: &Self) -> usize {
        match self {
            Self::Compound(_, parts, _) => parts.iter().map(|part| part.count(leaf)).sum(),
            _ => usize::from(self == leaf),
        }
    }

    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Compound(_, parts, _) => 1 + parts.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// The shape of `pattern`, which follows its free parts down to the depth `limit`.
    pub(super) fn of(
        pattern: &Pattern,
        depth: usize,
        limit: usize,
        classify: Classify<'_>,
        leaves: &mut Leaves,
    ) -> Self {
        match (classify(pattern, depth), pattern) {
            (Self::Free, Pattern::Compound(form, parts, negated)) if depth < limit && has_shape(*form, parts.len()) => {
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

    fn collect(&self, pattern: &Pattern, leaves: &mut Leaves) {
        match self {
            Self::Bound => leaves.bound.push(pattern.clone()),
            Self::Free => leaves.free.push(pattern.clone()),
            _ => {}
        }
    }

    /// The shape of a pattern whose variables are bound, and whose unknown parts are holes.
    pub(super) fn of_request(pattern: &Pattern, terms: &Terms) -> Self {
        match pattern.opened(terms) {
            _ if !pattern.has_holes(terms) => Self::Bound,
            Some((form, parts, negated)) => {
                Self::Compound(form, parts.iter().map(|part| Self::of_request(part, terms)).collect(), negated)
            }
            None => Self::Free,
        }
    }

    /// The shape of a term with holes. Its other parts are added to `bound`.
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
    pub(super) fn pattern(&self, var_count: &mut usize, leaves: &mut Leaves) -> Pattern {
        match self {
            Self::Head(head) => Pattern::Const(*head),
            Self::Compound(form, parts, negated) => {
                Pattern::Compound(*form, parts.iter().map(|part| part.pattern(var_count, leaves)).collect(), *negated)
            }
            leaf => {
                let var = Pattern::from(Var(*var_count));
                *var_count += 1;
                leaf.collect(&var, leaves);
                var
            }
        }
    }
}

fn has_shape(form: Form, parts: usize) -> bool {
    match form {
        Form::Apply | Form::Entails { .. } => true,
        Form::AndOr { .. } | Form::Group => parts <= MOST_UNORDERED,
        _ => false,
    }
}

/// One way to fit a consequent to a goal's shapes, so far.
#[derive(Clone)]
struct Fit<'s> {
    substitution: Substitution,
    var_count: usize,
    leaves: Leaves,
    /// What is still to fit, the next pair last.
    pending: Vec<(&'s Adornment, Pattern)>,
}

/// The instances of `clause` whose heads have these shapes, each with the patterns at the leaves.
pub(super) fn specialize(clause: &Clause, shapes: &[Adornment], terms: &Terms) -> Vec<(Clause, Leaves)> {
    let pending = shapes.iter().zip(clause.head.args.iter().cloned()).rev().collect();
    let mut fits = vec![Fit {
        substitution: Substitution::new(),
        var_count: clause.var_count,
        leaves: Leaves::default(),
        pending,
    }];
    let mut instances = Vec::new();
    while let Some(mut fit) = fits.pop() {
        let Some((shape, pattern)) = fit.pending.pop() else {
            let mut instance = Clause { var_count: fit.var_count, ..clause.clone() };
            let patterns = instance.patterns_mut().chain(&mut fit.leaves.bound).chain(&mut fit.leaves.free);
            patterns.for_each(|pattern| *pattern = pattern.substituted(&fit.substitution));
            instances.push((instance, fit.leaves));
            continue;
        };
        match (shape, pattern.substituted(&fit.substitution)) {
            (Adornment::Bound | Adornment::Free | Adornment::Ignored, pattern) => {
                shape.collect(&pattern, &mut fit.leaves);
                fits.push(fit);
            }
            (_, Pattern::Var(var, negated)) => {
                fit.substitution.insert(var, shape.pattern(&mut fit.var_count, &mut fit.leaves).negated_if(negated));
                fits.push(fit);
            }
            (Adornment::Head(head), pattern) => fits.extend((pattern == Pattern::Const(*head)).then_some(fit)),
            (Adornment::Compound(form, shapes, negated), pattern) => {
                let Some((_, parts, _)) = pattern.opened(terms).filter(|(own, parts, own_negated)| {
                    (own, parts.len(), own_negated) == (form, shapes.len(), negated)
                }) else {
                    continue;
                };
                for parts in if form.is_unordered() { orders(parts) } else { vec![parts] } {
                    let mut next = fit.clone();
                    next.pending.extend(shapes.iter().zip(parts).rev());
                    fits.push(next);
                }
            }
        }
    }
    instances
}

/// An instance of `clause` that gives all its rows in which these pairs of arguments are `equal`, if it has any.
pub(super) fn diagonal<'c>(clause: &'c Clause, equal: &[[usize; 2]], terms: &Terms) -> Option<Cow<'c, Clause>> {
    let pairs = equal.iter().map(|pair| pair.map(|at| clause.head.args[at].clone()));
    let (unifier, mut instance) = (unify(pairs.collect(), terms)?, Cow::Borrowed(clause));
    if !unifier.substitution.is_empty() {
        instance.to_mut().substitute(&unifier.substitution);
    }
    Some(instance)
}

fn orders(parts: Vec<Pattern>) -> Vec<Vec<Pattern>> {
    parts.into_iter().fold(vec![Vec::new()], |orders, part| {
        let insertions = |order: &Vec<Pattern>| {
            let insert = |at: usize| [&order[..at], std::slice::from_ref(&part), &order[at..]].concat();
            (0..=order.len()).map(insert).collect::<Vec<_>>()
        };
        orders.iter().flat_map(insertions).collect()
    })
}
