//! Sums, differences, products and order, which never round.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::IBig;

use super::{Number, Repr, digit_count, ten_to};

impl Number {
    /// The number without its sign.
    pub fn abs(&self) -> Self {
        if *self < Self::ZERO { -self } else { self.clone() }
    }

    /// Both mantissas over the lower exponent, where machine words can hold them.
    #[inline]
    fn aligned_small(&self, other: &Self) -> Option<(i128, i128, i32)> {
        let (&Repr::Small(left, left_exponent), &Repr::Small(right, right_exponent)) = (&self.0, &other.0) else {
            return None;
        };
        let scale = i128::from(10i64.checked_pow(left_exponent.abs_diff(right_exponent))?);
        let left = i128::from(left);
        let right = i128::from(right);
        Some(if left_exponent > right_exponent {
            (left * scale, right, right_exponent)
        } else {
            (left, right * scale, left_exponent)
        })
    }

    fn aligned_big(&self, other: &Self) -> (IBig, IBig, i32) {
        let (left, left_exponent) = self.to_big();
        let (right, right_exponent) = other.to_big();
        let low = left_exponent.min(right_exponent);
        let lift = |mantissa: IBig, exponent: i32| mantissa * ten_to(exponent.abs_diff(low) as usize);
        (lift(left, left_exponent), lift(right, right_exponent), low)
    }

    /// Signs and magnitudes go first, since aligning distant exponents builds a huge mantissa.
    fn cmp_big(&self, other: &Self) -> Ordering {
        let rank = |number: &Self| {
            let (mantissa, exponent) = number.to_big();
            let sign = mantissa.cmp(&IBig::ZERO) as i64;
            (sign, sign * (digit_count(&mantissa) as i64 + i64::from(exponent)))
        };
        rank(self).cmp(&rank(other)).then_with(|| {
            let (left, right, _) = self.aligned_big(other);
            left.cmp(&right)
        })
    }
}

impl Add for &Number {
    type Output = Number;

    #[inline]
    fn add(self, other: Self) -> Number {
        if let Some((left, right, exponent)) = self.aligned_small(other) {
            return Number::scaled(left + right, exponent);
        }
        let (left, right, exponent) = self.aligned_big(other);
        Number::from_big(left + right, exponent)
    }
}

impl Sub for &Number {
    type Output = Number;

    #[inline]
    fn sub(self, other: Self) -> Number {
        self + &-other
    }
}

impl Neg for &Number {
    type Output = Number;

    #[inline]
    fn neg(self) -> Number {
        match &self.0 {
            Repr::Small(mantissa, exponent) => Number::scaled(-i128::from(*mantissa), *exponent),
            Repr::Big(big) => Number::from_big(-&big.0, big.1),
        }
    }
}

impl Mul for &Number {
    type Output = Number;

    #[inline]
    fn mul(self, other: Self) -> Number {
        if let (&Repr::Small(left, left_exponent), &Repr::Small(right, right_exponent)) = (&self.0, &other.0) {
            return Number::scaled(i128::from(left) * i128::from(right), left_exponent.saturating_add(right_exponent));
        }
        let (left, left_exponent) = self.to_big();
        let (right, right_exponent) = other.to_big();
        Number::from_big(left * right, left_exponent.saturating_add(right_exponent))
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if let Some((left, right, _)) = self.aligned_small(other) {
            return left.cmp(&right);
        }
        self.cmp_big(other)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
