//! Exact decimal numbers.

mod decimal;
mod exact;
mod rounding;
#[cfg(test)]
mod tests;
mod text;
mod word;

use std::fmt::LowerExp;
use std::io::{Cursor, Write};

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
pub use decimal::Decimal;
pub(crate) use text::{Numeral, are_digits};
pub(crate) use word::{natural_in, printed_in};

use crate::diagnostic::{Code, Error, Result};
use crate::limits::raising;

/// An exact decimal: a whole mantissa times a power of ten.
///
/// `+`, `-` and `*` work on references and are exact. `Display` writes every digit, with no exponent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Number(Repr);

/// Each value has one form. A whole number that fits `i64` is `Small` with exponent 0. Any other
/// has a mantissa that does not end in 0, and is `Small` if that mantissa fits.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64, i32),
    Big(Box<(IBig, i32)>),
}

fn ten_to(power: usize) -> IBig {
    IBig::from(10).pow(power)
}

fn digit_count(whole: &IBig) -> usize {
    if whole.is_zero() { 1 } else { whole.ilog(&UBig::from(10u8)) + 1 }
}

pub(crate) fn too_many_digits(most: usize) -> Error {
    Error::new(Code::TERM_LIMIT, format!("a number has more digits than the limit of {most}"))
        .with_hint(raising("digits"))
}

impl Number {
    /// The bytes that a long number takes outside itself.
    #[inline]
    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Repr::Small(..) => 0,
            Repr::Big(big) => size_of_val(&**big) + size_of_val(big.0.as_sign_words().1),
        }
    }

    /// The number 0.
    pub const ZERO: Self = Self(Repr::Small(0, 0));
    /// The number 1.
    pub const ONE: Self = Self(Repr::Small(1, 0));

    /// `mantissa` times ten to the `exponent`.
    #[inline]
    pub fn scaled(mantissa: i128, exponent: i32) -> Self {
        let Ok(mut small) = i64::try_from(mantissa) else { return Self::from_big(mantissa.into(), exponent) };
        let mut exponent = if small == 0 { 0 } else { exponent };
        while exponent != 0 && small % 10 == 0 {
            small /= 10;
            exponent = exponent.saturating_add(1);
        }
        if exponent > 0
            && let Some(whole) = 10i64.checked_pow(exponent as u32).and_then(|scale| small.checked_mul(scale))
        {
            return Self(Repr::Small(whole, 0));
        }
        Self(Repr::Small(small, exponent))
    }

    fn from_big(mut mantissa: IBig, mut exponent: i32) -> Self {
        for (step, scale) in [(18, 10i64.pow(18)), (1, 10)] {
            while !mantissa.is_zero() && &mantissa % scale == 0 {
                mantissa /= scale;
                exponent = exponent.saturating_add(step);
            }
        }
        match i64::try_from(&mantissa) {
            Ok(small) => Self::scaled(small.into(), exponent),
            Err(_) => Self(Repr::Big(Box::new((mantissa, exponent)))),
        }
    }

    #[inline]
    fn to_small(&self) -> Option<(i64, i32)> {
        match self.0 {
            Repr::Small(mantissa, exponent) => Some((mantissa, exponent)),
            Repr::Big(_) => None,
        }
    }

    fn to_big(&self) -> (IBig, i32) {
        match &self.0 {
            Repr::Small(mantissa, exponent) => (IBig::from(*mantissa), *exponent),
            Repr::Big(big) => (**big).clone(),
        }
    }

    /// The shortest decimal that reads back as `value`. NaN and the infinities give `None`.
    pub fn from_f64(value: f64) -> Option<Self> {
        if value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64 {
            return Some(Self::from(value as i64));
        }
        // No two decimals of 15 digits are one float, so one that reads back is the shortest.
        for (places, scale) in [(2, 1e2), (6, 1e6)] {
            let mantissa = (value * scale + 0.5f64.copysign(value)) as i64;
            if mantissa.unsigned_abs() < 10u64.pow(15) && mantissa as f64 / scale == value {
                return Some(Self::scaled(mantissa.into(), -places));
            }
        }
        Self::from_float(value)
    }

    /// The shortest decimal that reads back as a float of any width.
    pub(crate) fn from_float(value: impl LowerExp) -> Option<Self> {
        let mut buffer = Cursor::new([0; 32]);
        write!(buffer, "{value:e}").ok()?;
        let text = str::from_utf8(&buffer.get_ref()[..buffer.position() as usize]).ok()?;
        Self::parse(text).ok().flatten()
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        match self.0 {
            // Both operands are exact, so the division rounds once.
            Repr::Small(mantissa, exponent @ -18..=0) if mantissa.unsigned_abs() < 1 << 53 => {
                mantissa as f64 / 10i64.pow(exponent.unsigned_abs()) as f64
            }
            _ => {
                let (mantissa, exponent) = self.to_big();
                format!("{mantissa}e{exponent}").parse().unwrap_or(f64::NAN)
            }
        }
    }

    /// The value, if it is whole and fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(whole, 0) => Some(whole),
            _ => None,
        }
    }

    /// The value, if it is whole and fits.
    pub fn to_i128(&self) -> Option<i128> {
        self.to_i64().map(i128::from).or_else(|| self.mantissa_at(0))
    }

    /// The value times ten to the power of `places`, if that is whole and fits.
    pub(crate) fn mantissa_at(&self, places: usize) -> Option<i128> {
        let (mantissa, exponent) = match &self.0 {
            Repr::Small(mantissa, exponent) => (i128::from(*mantissa), *exponent),
            Repr::Big(big) => (i128::try_from(&big.0).ok()?, big.1),
        };
        let power = exponent.checked_add(places.try_into().ok()?)?;
        mantissa.checked_mul(10i128.checked_pow(power.try_into().ok()?)?)
    }

    /// How many digits follow the decimal point.
    #[inline]
    pub fn decimal_places(&self) -> usize {
        let exponent = match &self.0 {
            Repr::Small(_, exponent) => *exponent,
            Repr::Big(big) => big.1,
        };
        exponent.min(0).unsigned_abs() as usize
    }

    /// Whether the number has no fraction.
    pub fn is_whole(&self) -> bool {
        self.decimal_places() == 0
    }

    pub(crate) fn check_size(&self, most: usize) -> Result<()> {
        if self.rough_digits() <= most {
            return Ok(());
        }
        let (mantissa, exponent) = self.to_big();
        let written = (digit_count(&mantissa) + exponent.max(0) as usize).max(self.decimal_places());
        if written > most { Err(too_many_digits(most)) } else { Ok(()) }
    }

    /// At least as many digits as it has when written out in full, and not many more.
    #[inline]
    pub(crate) fn rough_digits(&self) -> usize {
        let (digits, exponent) = match &self.0 {
            Repr::Small(mantissa, exponent) => (mantissa.unsigned_abs().max(1).ilog10() as usize + 1, *exponent),
            Repr::Big(big) => (big.0.bit_len() / 3 + 1, big.1),
        };
        (digits + exponent.max(0) as usize).max(self.decimal_places())
    }
}

macro_rules! numbers_from {
    ($($whole:ty),*) => {$(
        impl From<$whole> for Number {
            #[inline]
            fn from(whole: $whole) -> Self {
                i64::try_from(whole).map_or_else(|_| Self::from_big(whole.into(), 0), |small| Self(Repr::Small(small, 0)))
            }
        }
    )*};
}

numbers_from!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
