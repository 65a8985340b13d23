//! Decimals in machine words, for arithmetic that never allocates.

use std::cmp::Ordering;

use super::{Number, Repr};

/// Ten to each power that a [`Decimal`] may have as its places.
const POWERS: [i64; Decimal::MOST_PLACES as usize + 1] = {
    let mut powers = [1; Decimal::MOST_PLACES as usize + 1];
    let mut power = 1;
    while power < powers.len() {
        powers[power] = 10 * powers[power - 1];
        power += 1;
    }
    powers
};

/// A [`Number`] that fits machine words: an `i64` with up to 18 of its digits after the point.
///
/// Its operations are exact, and give `None` where the result may not fit. `1.50` and `1.5` are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Decimal {
    mantissa: i64,
    places: u32,
}

impl Decimal {
    /// The most digits after the point.
    pub const MOST_PLACES: u32 = 18;

    /// `mantissa` over ten to the power of `places`, unless those are too many.
    #[inline]
    pub fn new(mantissa: i64, places: u32) -> Option<Self> {
        (places <= Self::MOST_PLACES).then_some(Self { mantissa, places })
    }

    /// The digits, without the point. They may end in zeros.
    #[inline]
    pub fn mantissa(self) -> i64 {
        self.mantissa
    }

    /// How many of the [digits](Self::mantissa) follow the point.
    #[inline]
    pub fn places(self) -> u32 {
        self.places
    }

    /// Whether the number has no fraction.
    #[inline]
    pub fn is_whole(self) -> bool {
        self.places == 0 || self.mantissa % POWERS[self.places as usize] == 0
    }

    /// The mantissa for this many places, which are no fewer than its own.
    #[inline]
    pub(crate) fn widened(self, places: u32) -> i128 {
        i128::from(self.mantissa) * i128::from(POWERS[(places - self.places) as usize])
    }

    /// The sum.
    #[inline]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        Some(Self { mantissa: (self.widened(places) + other.widened(places)).try_into().ok()?, places })
    }

    /// The difference.
    #[inline]
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        Some(Self { mantissa: (self.widened(places) - other.widened(places)).try_into().ok()?, places })
    }

    /// The product.
    #[inline]
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        Self::new(self.mantissa.checked_mul(other.mantissa)?, self.places + other.places)
    }

    /// The quotient, rounded as by [`Number::quotient`].
    #[inline]
    pub fn quotient(self, divisor: Self) -> Option<Self> {
        Number::from(self).quotient(&divisor.into())?.to_decimal()
    }
}

impl Number {
    /// The value, if it fits machine words.
    #[inline]
    pub fn to_decimal(&self) -> Option<Decimal> {
        match self.0 {
            Repr::Small(mantissa, exponent @ ..=0) => Decimal::new(mantissa, exponent.unsigned_abs()),
            _ => None,
        }
    }
}

impl From<Decimal> for Number {
    #[inline]
    fn from(Decimal { mut mantissa, mut places }: Decimal) -> Self {
        while places > 0 && mantissa % 10 == 0 {
            mantissa /= 10;
            places -= 1;
        }
        Self(Repr::Small(mantissa, -(places as i32)))
    }
}

impl From<i64> for Decimal {
    #[inline]
    fn from(whole: i64) -> Self {
        Self { mantissa: whole, places: 0 }
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let places = self.places.max(other.places);
        self.widened(places).cmp(&other.widened(places))
    }
}

impl PartialOrd for Decimal {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}
