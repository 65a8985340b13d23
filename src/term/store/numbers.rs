//! The store's numbers: the id of a value, and the value of an id.

use std::hash::BuildHasher;

use super::Terms;
use crate::diagnostic::Result;
use crate::term::long_numbers::Locked;
use crate::term::{Decimal, Number, TermId};

/// How many searches for numbers overlap.
const GROUP: usize = 128;

impl Terms {
    #[inline]
    pub fn number(&mut self, number: &Number) -> Result<TermId> {
        if let Some(id) = number.to_decimal().and_then(|decimal| self.inline_number(decimal)) {
            return Ok(id);
        }
        self.number_intake().number(number)
    }

    /// Like [`Self::number`], for a number that is inline or already stored.
    #[inline]
    pub fn find_number(&self, number: &Number) -> Option<TermId> {
        number.to_decimal().and_then(TermId::inline).or_else(|| {
            let hash = self.number_hash(number);
            self.layers.find(|layer| layer.numbers.find(number, hash))
        })
    }

    /// The id of an inline number that surely keeps to the limit on digits.
    #[inline]
    pub fn inline_number(&self, number: Decimal) -> Option<TermId> {
        TermId::inline_within(number, self.limits.digits)
    }

    /// The value of an unnegated number.
    #[inline]
    pub fn number_value(&self, id: TermId) -> Option<Number> {
        match id.inline_value() {
            Some(decimal) => Some(decimal.into()),
            None => self.interned_number(id).cloned(),
        }
    }

    /// Likewise, if it fits machine words.
    #[inline]
    pub fn decimal_value(&self, id: TermId) -> Option<Decimal> {
        id.inline_value().or_else(|| self.interned_number(id)?.to_decimal())
    }

    #[inline]
    fn interned_number(&self, id: TermId) -> Option<&Number> {
        id.interned_index().filter(|_| !id.is_negated()).map(|index| self.layers.number(index))
    }

    #[inline]
    fn number_hash(&self, number: &Number) -> u32 {
        self.hasher.hash_one(number) as u32
    }

    /// Lets any number of threads add numbers.
    #[inline]
    pub fn number_intake(&mut self) -> NumberIntake<'_> {
        self.layers.growing();
        NumberIntake { terms: self }
    }
}

/// A store whose top layer no fork shares, so that numbers can be added to it through a shared reference.
#[derive(Clone, Copy)]
pub(crate) struct NumberIntake<'t> {
    terms: &'t Terms,
}

impl<'t> NumberIntake<'t> {
    #[inline]
    pub fn terms(self) -> &'t Terms {
        self.terms
    }

    pub fn number(self, number: &Number) -> Result<TermId> {
        if let Some(id) = number.to_decimal().and_then(|decimal| self.terms.inline_number(decimal)) {
            return Ok(id);
        }
        let hash = self.terms.number_hash(number);
        let id = self.intern(number, hash, &mut self.terms.layers.top_numbers().lock())?;
        self.terms.report_if_long(number.heap_bytes());
        Ok(id)
    }

    /// Puts the id of each number at its place in `ids`. One that passes a limit is left out.
    pub fn place_all(self, numbers: &[(usize, Number)], ids: &mut [TermId]) {
        let mut hashes = [0; GROUP];
        for group in numbers.chunks(GROUP) {
            for (hash, (_, number)) in hashes.iter_mut().zip(group) {
                *hash = self.terms.number_hash(number);
            }
            let mut top = self.terms.layers.top_numbers().lock();
            top.warm(hashes[..group.len()].iter().copied());
            for ((place, number), &hash) in group.iter().zip(&hashes) {
                if let Ok(id) = self.intern(number, hash, &mut top) {
                    ids[*place] = id;
                }
            }
        }
    }

    #[inline]
    fn intern(self, number: &Number, hash: u32, top: &mut Locked<'_>) -> Result<TermId> {
        if let Some(id) = top.find(number, hash).or_else(|| self.terms.layers.find_lower_number(number, hash)) {
            return Ok(id);
        }
        number.check_size(self.terms.limits.digits)?;
        match number.to_decimal().and_then(TermId::inline) {
            Some(id) => Ok(id),
            None => top.add(number, hash),
        }
    }
}
