//! The six folds.

use super::worker::Store;
use crate::diagnostic::Result;
use crate::term::{Decimal, Fold, Number, TermId, Terms};

/// The fold of those `values` that are not missing. There is none for arithmetic on something that is not a number.
pub(crate) fn fold(fold: Fold, values: impl Iterator<Item = TermId>, store: &mut Store<'_>) -> Result<Option<TermId>> {
    let mut accumulator = Accumulator::new(fold);
    let terms = store.terms();
    for value in values {
        accumulator.add(value, terms);
    }
    accumulator.result(store)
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
    has_non_number: bool,
    /// The least or the greatest value.
    extreme: Option<TermId>,
}

impl Accumulator {
    pub fn new(fold: Fold) -> Self {
        let long = if fold == Fold::Product { Number::ONE } else { Number::ZERO };
        Self { fold, count: 0, short_sum: 0, places: 0, long, is_too_long: false, has_non_number: false, extreme: None }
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
                if self.extreme.is_none_or(wins) && !value.leading().is_missing() {
                    self.extreme = Some(value.id());
                }
            }
            Fold::Sum | Fold::Mean | Fold::Product => match value.as_number() {
                Some(number) => self.add_long(number, terms),
                None => self.has_non_number = true,
            },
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
            _ if self.has_non_number => None,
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
