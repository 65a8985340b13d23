//! A borrowed look at a stored term.

use std::hash::{Hash, Hasher};
use std::ops::Not;

use super::{Form, Number, TermId, Terms};

/// A term, borrowed from the knowledge base or the answer that holds it.
///
/// `Display` prints it so that it reads back as the same term, and `!term` is its negation. The
/// `as_*` methods look at unnegated terms only. Order is numbers by value, then symbols by text,
/// then compounds; compare only terms that come from the same place.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub(super) terms: &'a Terms,
    id: TermId,
}

impl Terms {
    #[inline]
    pub fn get(&self, id: TermId) -> Term<'_> {
        Term { terms: self, id }
    }
}

impl<'a> Term<'a> {
    /// A cheap key for the term, which a procedure may keep in its cache.
    #[inline]
    pub fn id(self) -> TermId {
        self.id
    }

    /// Whether this is `~x` for some unnegated `x`.
    pub fn is_negated(self) -> bool {
        self.id.is_negated()
    }

    /// The term without its negation.
    pub fn unnegated(self) -> Self {
        self.terms.get(self.id.unnegated())
    }

    /// Whether the term is wholly unknown, as a question's variable is.
    pub fn is_hole(self) -> bool {
        self.id.unnegated() == TermId::HOLE
    }

    /// Whether any part of the term is unknown.
    pub fn has_holes(self) -> bool {
        self.terms.has_holes(self.id)
    }

    /// Whether no part of the term is unknown or a [variable](Form::Variable).
    pub fn is_ground(self) -> bool {
        self.terms.is_plain(self.id)
    }

    /// Whether the term is or holds a set.
    pub fn has_sets(self) -> bool {
        self.terms.has_sets(self.id)
    }

    /// A symbol's text.
    #[inline]
    pub fn as_symbol(self) -> Option<&'a str> {
        self.terms.symbol_text(self.id)
    }

    /// A number's value.
    #[inline]
    pub fn as_number(self) -> Option<Number> {
        self.terms.number_value(self.id)
    }

    /// Whether the term is the empty symbol, which stands for a missing value.
    #[inline]
    pub fn is_missing(self) -> bool {
        self.as_symbol() == Some("")
    }

    /// A compound's form, which says what its [`parts`](Self::parts) mean.
    pub fn form(self) -> Option<Form> {
        self.terms.parts(self.id).map(|(form, _)| form)
    }

    /// A compound's parts; none for any other term. Unordered parts come in an arbitrary order.
    pub fn parts(self) -> impl ExactSizeIterator<Item = Term<'a>> + DoubleEndedIterator + Clone + use<'a> {
        let parts = self.terms.parts(self.id).map_or(&[][..], |(_, parts)| parts);
        parts.iter().map(move |&part| self.terms.get(part))
    }

    /// The head and the arguments of `f(a,b)`.
    pub fn as_application(self) -> Option<(Term<'a>, impl ExactSizeIterator<Item = Term<'a>> + Clone + use<'a>)> {
        let mut parts = self.parts();
        let head = parts.next().filter(|_| self.form() == Some(Form::Apply))?;
        Some((head, parts))
    }

    /// Whether it concludes something under a condition, so that `?x` in it needs no `all`.
    pub(crate) fn is_rule(self) -> bool {
        let members = self.unnegated().parts();
        let count = members.len() as u32;
        match (self.unnegated().form(), self.is_negated()) {
            (Some(Form::Entails { .. } | Form::All | Form::Nexists { .. }), false) => true,
            (Some(Form::AndOr { min, .. }), false) if min == count => members.clone().any(Self::is_rule),
            (Some(Form::AndOr { min: 1, max }), true) if max == count => false,
            (Some(Form::AndOr { .. }), _) => true,
            _ => false,
        }
    }

    /// The `F` of `unproven(F)`.
    pub fn as_unproven(self) -> Option<Term<'a>> {
        match self.terms.parts(self.id)? {
            (Form::Apply, &[head, part]) if self.terms.symbol_text(head) == Some("unproven") => {
                Some(self.terms.get(part))
            }
            _ => None,
        }
    }

    /// The members of a set, repeats included. Any other term is the set of itself.
    pub fn members(self) -> Vec<Term<'a>> {
        if self.form() == Some(Form::Set) { self.parts().collect() } else { vec![self] }
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.terms.get(!self.id)
    }
}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
