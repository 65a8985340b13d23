//! Rounding and division. Each operation has a path in machine words, which never allocates.

use dashu_int::ops::{BitTest, DivRem, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Number, digit_count, ten_to};
use crate::limits::MAX_DIGITS;

/// The significant digits of a quotient that has no finite form.
const QUOTIENT_DIGITS: usize = 15;

fn small_digit_count(whole: i128) -> usize {
    whole.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1
}

fn round_small(mantissa: i128, exponent: i32, digits: usize) -> Number {
    let extra = small_digit_count(mantissa).saturating_sub(digits.max(1));
    let scale = 10i128.pow(extra as u32);
    let kept = mantissa / scale;
    let half = ((mantissa - kept * scale).abs() * 2).cmp(&scale);
    let away = half.is_gt() || half.is_eq() && kept % 2 != 0;
    Number::scaled(if away { kept + mantissa.signum() } else { kept }, exponent.saturating_add(extra as i32))
}

impl Number {
    /// The greatest whole number that is not above this one.
    pub fn floor(&self) -> Self {
        if self.is_whole() {
            return self.clone();
        }
        if let Some((mantissa, exponent)) = self.to_small() {
            let scale = 10i64.checked_pow(exponent.unsigned_abs());
            return scale.map_or(-i64::from(mantissa < 0), |scale| mantissa.div_euclid(scale)).into();
        }
        let truncated = Self::from_big(self.to_big().0 / ten_to(self.decimal_places()), 0);
        if truncated > *self { &truncated - &Self::ONE } else { truncated }
    }

    /// The least whole number that is not below this one.
    pub fn ceil(&self) -> Self {
        -&(-self).floor()
    }

    /// The nearest number with at most this many digits after the point. With -2 that is a multiple of 100. A tie goes
    /// away from zero.
    pub fn round_to_places(&self, places: i32) -> Self {
        let (mantissa, exponent) = self.to_big();
        if exponent >= places.saturating_neg() {
            return self.clone();
        }
        let extra = exponent.abs_diff(places.saturating_neg()) as usize;
        if extra > digit_count(&mantissa) {
            return Self::ZERO;
        }
        let scale = ten_to(extra);
        let half = mantissa.signum() * &scale / 2u8;
        Self::from_big((mantissa + half) / scale, -places)
    }

    /// The nearest number with at most `digits` significant digits. A tie goes to the even digit.
    pub fn rounded(&self, digits: usize) -> Self {
        if let Some((mantissa, exponent)) = self.to_small() {
            return round_small(mantissa.into(), exponent, digits);
        }
        let (mantissa, exponent) = self.to_big();
        let extra = digit_count(&mantissa).saturating_sub(digits.max(1));
        if extra == 0 {
            return self.clone();
        }
        let scale = ten_to(extra);
        let sign = mantissa.signum();
        let (kept, rest) = mantissa.div_rem(&scale);
        let half = (rest * &sign * 2u8).cmp(&scale);
        let away = half.is_gt() || half.is_eq() && kept.bit(0);
        Self::from_big(if away { kept + sign } else { kept }, exponent.saturating_add(extra as i32))
    }

    /// The quotient: exact where it has a finite form, else to 15 significant digits or to a whole
    /// number, whichever keeps more. Division by zero gives `None`.
    pub fn quotient(&self, divisor: &Self) -> Option<Self> {
        self.exact_quotient(divisor).or_else(|| {
            let short = self.rounded_quotient(divisor, QUOTIENT_DIGITS)?;
            if !short.is_whole() || short.rough_digits() <= QUOTIENT_DIGITS {
                return Some(short);
            }
            let (top, top_exponent) = self.to_big();
            let (bottom, bottom_exponent) = divisor.to_big();
            let scale = ten_to(top_exponent.abs_diff(bottom_exponent) as usize);
            let whole = if top_exponent < bottom_exponent { top / (bottom * scale) } else { top * scale / bottom };
            self.rounded_quotient(divisor, digit_count(&whole).max(QUOTIENT_DIGITS))
        })
    }

    /// The quotient, if it has a finite decimal form.
    pub fn exact_quotient(&self, divisor: &Self) -> Option<Self> {
        if let (Some((top, top_exponent)), Some((bottom, bottom_exponent))) = (self.to_small(), divisor.to_small()) {
            // Only twos and fives divide a power of ten, so the rest of the divisor must divide the top.
            if bottom == 0 {
                return None;
            }
            let twos = bottom.trailing_zeros();
            let mut rest = bottom >> twos;
            let mut fives = 0;
            while rest % 5 == 0 {
                rest /= 5;
                fives += 1;
            }
            if top.wrapping_rem(rest) != 0 {
                return None;
            }
            let places = twos.max(fives);
            let scale = 5i128.checked_pow(places - fives).map(|scale| scale << (places - twos));
            if let Some(mantissa) = scale.and_then(|scale| scale.checked_mul(i128::from(top) / i128::from(rest))) {
                let exponent = top_exponent.saturating_sub(bottom_exponent).saturating_sub(places as i32);
                return Some(Self::scaled(mantissa, exponent));
            }
        }
        let (top, top_exponent) = self.to_big();
        let (bottom, bottom_exponent) = divisor.to_big();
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
        // Up to 16 digits, the long quotient and its last digit fit `i128`.
        if let (Some((top, top_exponent)), Some((bottom, bottom_exponent)), ..=16) =
            (self.to_small(), divisor.to_small(), digits)
        {
            let top = i128::from(top);
            let bottom = i128::from(bottom);
            let places = (digits + 2 + small_digit_count(bottom)).saturating_sub(small_digit_count(top));
            let lifted = top * 10i128.pow(places as u32);
            let long = lifted.checked_div(bottom)?;
            let sticky = if long * bottom == lifted { 0 } else { long.signum() };
            let exponent = top_exponent.saturating_sub(bottom_exponent).saturating_sub(places as i32 + 1);
            return Some(round_small(long * 10 + sticky, exponent, digits));
        }
        let (top, top_exponent) = self.to_big();
        let (bottom, bottom_exponent) = divisor.to_big();
        if bottom.is_zero() {
            return None;
        }
        let places = (digits.min(MAX_DIGITS) + 2 + digit_count(&bottom)).saturating_sub(digit_count(&top));
        let (long, rest) = (top * ten_to(places)).div_rem(&bottom);
        // A last digit of 1 keeps an inexact quotient from looking like a tie.
        let sticky = if rest.is_zero() { IBig::ZERO } else { long.signum() };
        let exponent = top_exponent.saturating_sub(bottom_exponent).saturating_sub(places as i32 + 1);
        Some(Self::from_big(long * 10u8 + sticky, exponent).rounded(digits))
    }
}
