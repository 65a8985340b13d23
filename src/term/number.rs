//! Exact decimal numbers.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use dashu_int::ops::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::diagnostic::{Error, Result};
use crate::limits::MAX_DIGITS;

/// The significant digits of a quotient that has no finite form.
const QUOTIENT_DIGITS: usize = 15;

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

fn too_many_digits() -> Error {
    Error::limit(format!("a number has more digits than the limit of {MAX_DIGITS}"))
}

impl Number {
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

    fn to_big(&self) -> (IBig, i32) {
        match &self.0 {
            Repr::Small(mantissa, exponent) => (IBig::from(*mantissa), *exponent),
            Repr::Big(big) => (**big).clone(),
        }
    }

    /// Both mantissas over the lower exponent, where machine words can hold them.
    #[inline]
    fn aligned_small(&self, other: &Self) -> Option<(i128, i128, i32)> {
        let (&Repr::Small(left, left_exponent), &Repr::Small(right, right_exponent)) = (&self.0, &other.0) else {
            return None;
        };
        let scale = i128::from(10i64.checked_pow(left_exponent.abs_diff(right_exponent))?);
        let (left, right) = (i128::from(left), i128::from(right));
        Some(if left_exponent > right_exponent {
            (left * scale, right, right_exponent)
        } else {
            (left, right * scale, left_exponent)
        })
    }

    fn aligned_big(&self, other: &Self) -> (IBig, IBig, i32) {
        let ((left, left_exponent), (right, right_exponent)) = (self.to_big(), other.to_big());
        let low = left_exponent.min(right_exponent);
        let lift = |mantissa: IBig, exponent: i32| mantissa * ten_to(exponent.abs_diff(low) as usize);
        (lift(left, left_exponent), lift(right, right_exponent), low)
    }

    /// Reads a decimal such as `-0.90`, `+1`, `.5` or `1e3`. Other text gives `None`.
    ///
    /// # Errors
    /// The number has more than [`MAX_DIGITS`] digits.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        fn unsigned(text: &str) -> &str {
            text.strip_prefix(['-', '+']).unwrap_or(text)
        }
        let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let (decimal, power) = unsigned(text).split_once(['e', 'E']).unwrap_or((unsigned(text), "0"));
        let (whole, fraction) = decimal.split_once('.').unwrap_or((decimal, ""));
        if whole.len() + fraction.len() == 0
            || unsigned(power).is_empty()
            || ![whole, fraction, unsigned(power)].into_iter().all(all_digits)
        {
            return Ok(None);
        }
        let digits = [whole, fraction].concat();
        let trimmed = digits.trim_end_matches('0');
        let significant = trimmed.trim_start_matches('0');
        if significant.is_empty() {
            return Ok(Some(Self::ZERO));
        }
        let shift = (digits.len() - trimmed.len()) as i64 - fraction.len() as i64;
        let exponent = power.parse::<i32>().ok().and_then(|power| i32::try_from(i64::from(power) + shift).ok());
        let (Some(exponent), true) = (exponent, significant.len() <= MAX_DIGITS) else { return Err(too_many_digits()) };
        let Ok(mantissa) = significant.parse::<IBig>() else { return Ok(None) };
        let number = Self::from_big(if text.starts_with('-') { -mantissa } else { mantissa }, exponent);
        number.check_size()?;
        Ok(Some(number))
    }

    /// The number that belfrog prints as exactly this text, if there is one.
    #[inline]
    pub fn from_printed(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        if matches!(digits, [] | [b'0', b'0'..=b'9', ..]) || text == "-0" {
            return None;
        }
        let (mut mantissa, mut point) = (0i64, None);
        for (position, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => mantissa = mantissa.wrapping_mul(10).wrapping_add(i64::from(byte - b'0')),
                b'.' if point.is_none() && position > 0 && !text.ends_with(['0', '.']) => point = Some(position),
                _ => return None,
            }
        }
        if digits.len() > 18 {
            return Self::parse(text).ok().flatten();
        }
        let exponent = point.map_or(0, |point| point as i32 + 1 - digits.len() as i32);
        Some(Self(Repr::Small(if text.starts_with('-') { -mantissa } else { mantissa }, exponent)))
    }

    /// The shortest decimal that reads back as `value`. NaN and the infinities give `None`.
    pub fn from_f64(value: f64) -> Option<Self> {
        Self::parse(&format!("{value:e}")).ok().flatten()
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
        self.to_i64().map(i128::from).or_else(|| {
            let (mantissa, exponent) = self.to_big();
            i128::try_from(mantissa).ok()?.checked_mul(10i128.checked_pow(exponent.try_into().ok()?)?)
        })
    }

    /// How many digits follow the decimal point.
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

    /// The greatest whole number that is not above this one.
    pub fn floor(&self) -> Self {
        if self.is_whole() {
            return self.clone();
        }
        let truncated = Self::from_big(self.to_big().0 / ten_to(self.decimal_places()), 0);
        if truncated > *self { &truncated - &Self::ONE } else { truncated }
    }

    /// The nearest number with at most `digits` significant digits. A tie goes to the even digit.
    pub fn rounded(&self, digits: usize) -> Self {
        let (mantissa, exponent) = self.to_big();
        let extra = digit_count(&mantissa).saturating_sub(digits.max(1));
        if extra == 0 {
            return self.clone();
        }
        let (scale, sign) = (ten_to(extra), mantissa.signum());
        let (kept, rest) = mantissa.div_rem(&scale);
        let half = (rest * &sign * 2u8).cmp(&scale);
        let away = half.is_gt() || half.is_eq() && kept.bit(0);
        Self::from_big(if away { kept + sign } else { kept }, exponent.saturating_add(extra as i32))
    }

    /// The quotient: exact where it has a finite form, else to 15 significant digits. Division by
    /// zero gives `None`.
    pub fn quotient(&self, divisor: &Self) -> Option<Self> {
        self.exact_quotient(divisor).or_else(|| self.rounded_quotient(divisor, QUOTIENT_DIGITS))
    }

    /// The quotient, if it has a finite decimal form.
    pub fn exact_quotient(&self, divisor: &Self) -> Option<Self> {
        let ((top, top_exponent), (bottom, bottom_exponent)) = (self.to_big(), divisor.to_big());
        if bottom.is_zero() {
            return None;
        }
        let mut rest = (&bottom).unsigned_abs() / (&top).gcd(&bottom);
        let places = [2u8, 5].map(|prime| rest.remove(&UBig::from(prime)).unwrap_or(0)).into_iter().max()?;
        let exponent = top_exponent.saturating_sub(bottom_exponent).saturating_sub(places as i32);
        rest.is_one().then(|| Self::from_big(top * ten_to(places) / bottom, exponent))
    }

    /// The quotient to `digits` significant digits. Division by zero gives `None`.
    pub fn rounded_quotient(&self, divisor: &Self, digits: usize) -> Option<Self> {
        let ((top, top_exponent), (bottom, bottom_exponent)) = (self.to_big(), divisor.to_big());
        if bottom.is_zero() {
            return None;
        }
        let places = (digits + 2 + digit_count(&bottom)).saturating_sub(digit_count(&top));
        let (long, rest) = (top * ten_to(places)).div_rem(&bottom);
        // A last digit of 1 keeps an inexact quotient from looking like a tie.
        let sticky = if rest.is_zero() { IBig::ZERO } else { long.signum() };
        let exponent = top_exponent.saturating_sub(bottom_exponent).saturating_sub(places as i32 + 1);
        Some(Self::from_big(long * 10u8 + sticky, exponent).rounded(digits))
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        if matches!(self.0, Repr::Small(_, -1000..=1000)) {
            return Ok(());
        }
        let (mantissa, exponent) = self.to_big();
        let written = (digit_count(&mantissa) + exponent.max(0) as usize).max(self.decimal_places());
        if written > MAX_DIGITS { Err(too_many_digits()) } else { Ok(()) }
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
        let ((left, left_exponent), (right, right_exponent)) = (self.to_big(), other.to_big());
        Number::from_big(left * right, left_exponent.saturating_add(right_exponent))
    }
}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if let Some((left, right, _)) = self.aligned_small(other) {
            return left.cmp(&right);
        }
        let (left, right, _) = self.aligned_big(other);
        left.cmp(&right)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(whole) = self.to_i64() {
            return write!(f, "{whole}");
        }
        let (mantissa, exponent) = self.to_big();
        let sign = if mantissa < IBig::ZERO { "-" } else { "" };
        let (digits, places) = (mantissa.unsigned_abs().to_string(), self.decimal_places());
        if exponent >= 0 {
            write!(f, "{sign}{digits}{}", "0".repeat(exponent as usize))
        } else if digits.len() > places {
            let (whole, fraction) = digits.split_at(digits.len() - places);
            write!(f, "{sign}{whole}.{fraction}")
        } else {
            write!(f, "{sign}0.{}{digits}", "0".repeat(places - digits.len()))
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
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
