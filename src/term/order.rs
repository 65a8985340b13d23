//! The order of terms, which never depends on when they were interned.

use std::cmp::Ordering;

use super::{Form, Term, TermId, Terms};
use crate::limits::with_stack;

impl Terms {
    /// Compares rows of one width by their terms, from left to right.
    #[inline]
    pub(crate) fn compare_rows(&self, left: &[TermId], right: &[TermId]) -> Ordering {
        let difference = left.iter().zip(right).find(|(left, right)| left != right);
        difference.map_or(Ordering::Equal, |(&left, &right)| self.get(left).cmp(&self.get(right)))
    }
}

impl<'a> Term<'a> {
    /// A compound's parts, with unordered ones sorted.
    pub(super) fn sorted_parts(self) -> Vec<Term<'a>> {
        let mut parts: Vec<_> = self.parts().collect();
        if self.form().is_some_and(|form| form.is_unordered()) {
            parts.sort_unstable();
        }
        parts
    }

    /// The part that ranks a value first, as `cost` does `pair(cost, route)`. Any other term is its own.
    #[inline]
    pub(crate) fn leading(mut self) -> Self {
        while let Some((Form::Apply, &[_, first, ..])) = self.terms.parts(self.id()) {
            self = self.terms.get(first);
        }
        self
    }

    fn cmp_unnegated(self, other: Self) -> Ordering {
        if let (Some((form, left)), Some((other_form, right))) =
            (self.terms.parts(self.id()), other.terms.parts(other.id()))
            && form == other_form
            && !form.is_unordered()
        {
            return match left.iter().zip(right).find(|(left, right)| left != right) {
                Some((&left, &right)) => with_stack(|| self.terms.get(left).cmp(&other.terms.get(right))),
                None => left.len().cmp(&right.len()),
            };
        }
        if let (Some(left), Some(right)) = (self.as_symbol(), other.as_symbol()) {
            return left.cmp(right);
        }
        match (self.as_number(), other.as_number()) {
            (Some(left), Some(right)) => left.cmp(&right),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => (self.is_hole(), self.form())
                .cmp(&(other.is_hole(), other.form()))
                .then_with(|| with_stack(|| self.sorted_parts().cmp(&other.sorted_parts()))),
        }
    }
}

impl Ord for Term<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.id().is_natural() && other.id().is_natural() {
            return self.id().cmp(&other.id());
        }
        if let (Some(left), Some(right)) = (self.id().inline_value(), other.id().inline_value()) {
            return left.cmp(&right);
        }
        let left = self.unnegated();
        let right = other.unnegated();
        let plain = if left == right { Ordering::Equal } else { left.cmp_unnegated(right) };
        plain.then(self.is_negated().cmp(&other.is_negated()))
    }
}

impl PartialOrd for Term<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Term<'_> {}
