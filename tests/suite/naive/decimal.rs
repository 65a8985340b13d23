//! Exact decimals that fit a machine integer. An operation gives `None` where they would not.

use std::cmp::Ordering;
use std::fmt;

/// `digits` times ten to the power of `-scale`, with no zero at the end of a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal {
    digits: i128,
    scale: u32,
}

impl Decimal {
    pub fn new(mut digits: i128, mut scale: u32) -> Self {
        while scale > 0 && digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale - 1);
        }
        Self { digits, scale }
    }

    pub fn whole(self) -> Option<i128> {
        (self.scale == 0).then_some(self.digits)
    }

    fn aligned(self, other: Self) -> Option<(i128, i128, u32)> {
        let scale = self.scale.max(other.scale);
        let widen = |number: Self| number.digits.checked_mul(10i128.checked_pow(scale - number.scale)?);
        Some((widen(self)?, widen(other)?, scale))
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        self.aligned(other).map(|(a, b, _)| a.cmp(&b))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let (a, b, scale) = self.aligned(other)?;
        Some(Self::new(a.checked_add(b)?, scale))
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(Self { digits: -other.digits, ..other })
    }

    pub fn times(self, other: Self) -> Option<Self> {
        Some(Self::new(self.digits.checked_mul(other.digits)?, self.scale + other.scale))
    }

    /// The exact quotient if it has a finite form, and otherwise 15 significant digits or all the whole ones.
    pub fn over(self, other: Self) -> Option<Self> {
        let (a, b, _) = self.aligned(other)?;
        let (sign, a, b) = (a.signum() * b.signum(), a.abs(), b.abs());
        let mut rest = b;
        for factor in [2, 5] {
            while rest % factor == 0 {
                rest /= factor;
            }
        }
        let (finite, mut digits, mut remainder, mut scale) = (a % rest == 0, a / b, a % b, 0);
        while remainder != 0 && (finite || digits < 10i128.pow(14)) {
            remainder = remainder.checked_mul(10)?;
            (digits, remainder, scale) = (digits.checked_mul(10)? + remainder / b, remainder % b, scale + 1);
        }
        Some(Self::new(sign * (digits + i128::from(remainder > b / 2)), scale))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.scale as usize;
        let text = format!("{:01$}", self.digits.abs(), scale + 1);
        let (whole, fraction) = text.split_at(text.len() - scale);
        write!(f, "{}{whole}{}{fraction}", if self.digits < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" })
    }
}
