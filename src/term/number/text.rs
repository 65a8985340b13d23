//! Reading and writing numbers.

use std::fmt;

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;

use super::{Number, Repr, too_many_digits};
use crate::diagnostic::Result;
use crate::limits::MAX_DIGITS;

/// A decimal as it is written, without its sign.
pub(crate) struct Numeral<'t> {
    /// It has not been checked, since marks may group its digits.
    pub whole: &'t str,
    fraction: &'t str,
    power: &'t str,
}

impl<'t> Numeral<'t> {
    #[inline]
    pub fn split(text: &'t str, decimal_mark: char) -> Option<Self> {
        let (mantissa, power) = unsigned(text).split_once(['e', 'E']).unwrap_or((unsigned(text), "0"));
        let (whole, fraction) = mantissa.split_once(decimal_mark).unwrap_or((mantissa, ""));
        let has_digits = whole.len() + fraction.len() > 0 && !unsigned(power).is_empty();
        (has_digits && are_digits(fraction) && are_digits(unsigned(power))).then_some(Self { whole, fraction, power })
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

#[inline]
pub(crate) fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Number {
    /// Reads a decimal such as `-0.90`, `+1`, `.5` or `1e3`. Other text gives `None`.
    ///
    /// # Errors
    /// The number has more digits than [`Limits::DEFAULT`](crate::Limits::DEFAULT) allows.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        Self::parse_within(text, MAX_DIGITS)
    }

    /// Like [`Self::parse`], with another limit for long numbers.
    ///
    /// # Errors
    /// The number has more than `most` digits.
    pub fn parse_within(text: &str, most: usize) -> Result<Option<Self>> {
        let Some(Numeral { whole, fraction, power }) =
            Numeral::split(text, '.').filter(|parts| are_digits(parts.whole))
        else {
            return Ok(None);
        };
        if let (..=18, Ok(power @ -900..=900)) = (whole.len() + fraction.len(), power.parse::<i32>()) {
            let size = whole.bytes().chain(fraction.bytes()).fold(0, |size, digit| size * 10 + i64::from(digit - b'0'));
            let mantissa = if text.starts_with('-') { -size } else { size };
            return Ok(Some(Self::scaled(mantissa.into(), power - fraction.len() as i32)));
        }
        let digits = [whole, fraction].concat();
        let trimmed = digits.trim_end_matches('0');
        let significant = trimmed.trim_start_matches('0');
        if significant.is_empty() {
            return Ok(Some(Self::ZERO));
        }
        let shift = (digits.len() - trimmed.len()) as i64 - fraction.len() as i64;
        let exponent = power.parse::<i32>().ok().and_then(|power| i32::try_from(i64::from(power) + shift).ok());
        let (Some(exponent), true) = (exponent, significant.len() <= most) else { return Err(too_many_digits(most)) };
        let Ok(mantissa) = significant.parse::<IBig>() else { return Ok(None) };
        let number = Self::from_big(if text.starts_with('-') { -mantissa } else { mantissa }, exponent);
        number.check_size(most)?;
        Ok(Some(number))
    }

    /// The number that belfrog prints as exactly this text, if there is one.
    #[inline]
    pub fn from_printed(text: &str) -> Option<Self> {
        Self::from_printed_within(text, MAX_DIGITS)
    }

    /// Like [`Self::from_printed`], where the limit on digits may have been raised.
    #[inline]
    pub(crate) fn from_printed_within(text: &str, most: usize) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
        if matches!(digits, [] | [b'0', b'0'..=b'9', ..]) || text == "-0" {
            return None;
        }
        let mut mantissa = 0i64;
        let mut point = None;
        for (position, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => mantissa = mantissa.wrapping_mul(10).wrapping_add(i64::from(byte - b'0')),
                b'.' if point.is_none() && position > 0 && !text.ends_with(['0', '.']) => point = Some(position),
                _ => return None,
            }
        }
        if digits.len() > 18 {
            return Self::parse_within(text, most.max(MAX_DIGITS)).ok().flatten();
        }
        let exponent = point.map_or(0, |point| point as i32 + 1 - digits.len() as i32);
        Some(Self(Repr::Small(if text.starts_with('-') { -mantissa } else { mantissa }, exponent)))
    }
}

impl Number {
    /// Appends what `Display` prints, several times as fast.
    #[inline]
    pub(crate) fn push_to(&self, text: &mut Vec<u8>) {
        let Some((mantissa, exponent @ -19..=0)) = self.to_small() else {
            return text.extend_from_slice(self.to_string().as_bytes());
        };
        // Nineteen digits, a zero, a point and a sign fit, and a copy of a fixed length needs no call.
        const ROOM: usize = 24;
        let mut buffer = [0; 2 * ROOM];
        let mut start = ROOM;
        let mut put = |byte| {
            start -= 1;
            buffer[start] = byte;
        };
        let mut rest = mantissa.unsigned_abs();
        if exponent < 0 {
            for _ in exponent..0 {
                put(b'0' + (rest % 10) as u8);
                rest /= 10;
            }
            put(b'.');
        }
        while rest >= 100 {
            let pair = (rest % 100) as u8;
            put(b'0' + pair % 10);
            put(b'0' + pair / 10);
            rest /= 100;
        }
        put(b'0' + rest as u8 % 10);
        if rest >= 10 {
            put(b'0' + rest as u8 / 10);
        }
        if mantissa < 0 {
            put(b'-');
        }
        let end = text.len() + ROOM - start;
        text.extend_from_slice(&buffer[start..start + ROOM]);
        text.truncate(end);
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(whole) = self.to_i64() {
            return whole.fmt(f);
        }
        let (mantissa, exponent) = self.to_big();
        let mut digits = (&mantissa).unsigned_abs().to_string();
        let places = self.decimal_places();
        if exponent >= 0 {
            digits.push_str(&"0".repeat(exponent as usize));
        } else {
            digits.insert_str(0, &"0".repeat((places + 1).saturating_sub(digits.len())));
            digits.insert(digits.len() - places, '.');
        }
        f.pad_integral(mantissa >= IBig::ZERO, "", &digits)
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
