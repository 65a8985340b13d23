//! Numbers as `dashu` holds them, for arithmetic at any size.

use belfrog::{Call, Number, Result};
use dashu_int::IBig;

/// A significand that does not end in 0, times a power of ten.
pub type Big = dashu_float::Repr<10>;

pub fn to_big(number: &Number) -> Big {
    let significand = match number.to_decimal() {
        Some(decimal) => decimal.mantissa().into(),
        // A number prints as a sign, digits and a point, so this always parses.
        None => number.to_string().replace('.', "").parse().unwrap_or_default(),
    };
    Big::new(significand, -(number.decimal_places() as isize))
}

/// The number in units of ten to the `exponent`, which is not above its own.
pub fn in_units(number: &Big, exponent: isize) -> IBig {
    number.significand() * IBig::from(10).pow(number.exponent().abs_diff(exponent))
}

/// `significand` times ten to the `exponent`, unless that passes the limit on digits.
pub fn to_number(significand: &IBig, exponent: isize, call: &Call<'_>) -> Result<Option<Number>> {
    match (i64::try_from(significand), i8::try_from(exponent)) {
        (Ok(significand), Ok(exponent)) => Ok(Some(Number::scaled(significand.into(), exponent.into()))),
        _ => Number::parse_within(&format!("{significand}e{exponent}"), call.limits().digits),
    }
}
