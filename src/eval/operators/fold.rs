//! The six folds.

use super::store::Store;
use crate::diagnostic::Result;
use crate::term::{Decimal, Fold, Number, Term, TermId, Terms};

/// The fold of those `values` that are not missing. There is none for arithmetic on something that is not a number.
pub(crate) fn fold(fold: Fold, values: impl Iterator<Item = TermId>, store: &mut Store<'_>) -> Result<Option<TermId>> {
    Accumulator::of(fold, values, store.terms()).result(store)
}

/// Whether `min` and `max` look at a value.
pub(super) fn can_rank(value: Term<'_>) -> bool {
    !value.is_missing() && !value.leading().is_missing()
}

/// A fold of the values so far.
#[derive(Clone)]
pub(crate) struct Accumulator {
    fold: Fold,
    /// How many values have not been missing.
    count: usize,
    /// The sum of the values that fit machine words, with this many places.
    short_sum: i128,
    places: u32,
    /// The sum of the other values, or the product of all. It stops changing once it is past the limit on digits.
    long: Number,
    is_too_long: bool,
    non_numbers: usize,
    /// The least or the greatest value.
    extreme: Option<TermId>,
}

impl Accumulator {
    pub fn new(fold: Fold) -> Self {
        let long = if fold == Fold::Product { Number::ONE } else { Number::ZERO };
        Self { fold, count: 0, short_sum: 0, places: 0, long, is_too_long: false, non_numbers: 0, extreme: None }
    }

    #[inline]
    pub fn of(fold: Fold, values: impl Iterator<Item = TermId>, terms: &Terms) -> Self {
        let mut accumulator = Self::new(fold);
        for value in values {
            accumulator.add(value, terms);
        }
        accumulator
    }

    #[inline]
    pub fn add(&mut self, value: TermId, terms: &Terms) {
        if matches!(self.fold, Fold::Sum | Fold::Mean)
            && let Some(decimal) = terms.decimal_value(value)
            && self.add_short(decimal).is_some()
        {
            self.count += 1;
            return;
        }
        let value = terms.get(value);
        if value.is_missing() {
            return;
        }
        self.count += 1;
        match self.fold {
            Fold::Count => {}
            Fold::Min | Fold::Max => {
                let wins =
                    |best| if self.fold == Fold::Min { value < terms.get(best) } else { value > terms.get(best) };
                if self.extreme.is_none_or(wins) && can_rank(value) {
                    self.extreme = Some(value.id());
                }
            }
            Fold::Sum | Fold::Mean | Fold::Product => match value.as_number() {
                Some(number) => self.add_long(number, terms),
                None => self.non_numbers += 1,
            },
        }
    }

    /// Takes back a value that was added, and returns whether the result is still known.
    pub fn remove(&mut self, value: TermId, terms: &Terms) -> bool {
        let value = terms.get(value);
        if value.is_missing() {
            return true;
        }
        self.count -= 1;
        match (self.fold, value.as_number()) {
            (Fold::Count, _) => true,
            (Fold::Sum | Fold::Mean, Some(number)) => {
                self.add_long(&Number::ZERO - &number, terms);
                !self.is_too_long
            }
            (Fold::Sum | Fold::Mean, None) => {
                self.non_numbers -= 1;
                true
            }
            (Fold::Product | Fold::Min | Fold::Max, _) => false,
        }
    }

    /// Gives `None`, and changes nothing, if the sum would not fit.
    #[inline]
    fn add_short(&mut self, value: Decimal) -> Option<()> {
        if value.places() > self.places {
            self.short_sum = self.short_sum.checked_mul(10i128.pow(value.places() - self.places))?;
            self.places = value.places();
        }
        self.short_sum = self.short_sum.checked_add(value.widened(self.places))?;
        Some(())
    }

    fn add_long(&mut self, number: Number, terms: &Terms) {
        if self.fold == Fold::Product && number == Number::ZERO {
            self.long = number;
            self.is_too_long = false;
        } else if !self.is_too_long {
            self.long = if self.fold == Fold::Product { &self.long * &number } else { &self.long + &number };
            self.is_too_long = self.long.check_size(terms.limits.digits).is_err();
        }
    }

    /// There is none for arithmetic on something that is not a number, nor for the least, greatest or mean of nothing.
    pub fn result(&self, store: &mut Store<'_>) -> Result<Option<TermId>> {
        let digits = store.terms().limits.digits;
        let result = match self.fold {
            Fold::Min | Fold::Max => return Ok(self.extreme),
            Fold::Count => Some(Number::from(self.count)),
            _ if self.non_numbers > 0 => None,
            _ if self.is_too_long => return self.long.check_size(digits).map(|()| None),
            Fold::Product => Some(self.long.clone()),
            Fold::Sum => Some(self.sum()),
            Fold::Mean => {
                let sum = self.sum();
                sum.check_size(digits)?;
                sum.quotient(&Number::from(self.count))
            }
        };
        result.map(|number| store.numbers().number(&number)).transpose()
    }

    fn sum(&self) -> Number {
        let short = Number::scaled(self.short_sum, -(self.places as i32));
        if self.long == Number::ZERO { short } else { &short + &self.long }
    }
}
