//! `Power` and `Sqrt`, which are exact wherever the result has a finite decimal form.

use std::f64::consts::LOG10_2;

use belfrog::procedure::Slope;
use belfrog::{Call, Decimal, Library, Number, Result};
use dashu_int::ops::{BitTest, EstimatedLog2, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::big::{Big, in_units, to_big, to_number};
use super::transcendental::{SIGNIFICANT_DIGITS, rounded};
use super::{binary, on_numbers, unary, whole};
use crate::plugins::function::described;

pub fn add(library: Library) -> Library {
    // Everyday numbers can take `Power` past the limit on digits, so it is not called before its guards.
    let power_of = described("Power(x,y,z)", "z is x to the power of y", binary(small_power));
    let root_of = described("Sqrt(x,y)", "y is the square root of x", unary(small_square_root))
        .never_fails()
        .slope(0, Slope::rising().unless_negative(0));
    library
        .procedure(on_numbers(power_of, |[x, y], call| power(x, y, call)))
        .procedure(on_numbers(root_of, |[x], call| square_root(x, call)))
}

fn square_root(x: &Number, call: &Call<'_>) -> Result<Option<Number>> {
    if *x <= Number::ZERO {
        return Ok((*x == Number::ZERO).then_some(Number::ZERO));
    }
    let x = to_big(x);
    match exact_root(&x, 2) {
        Some(root) => to_number(root.significand(), root.exponent(), call),
        None => rounded(call, |context| context.sqrt(&x)),
    }
}

fn power(x: &Number, y: &Number, call: &Call<'_>) -> Result<Option<Number>> {
    if *y == Number::ZERO || *x == Number::ONE {
        return Ok(Some(Number::ONE));
    }
    if *x == Number::ZERO {
        return Ok((*y > Number::ZERO).then_some(Number::ZERO));
    }
    if *x < Number::ZERO {
        if !y.is_whole() {
            return Ok(None);
        }
        let is_odd = in_units(&to_big(y), 0).bit(0);
        return Ok(power(&-x, y, call)?.map(|size| if is_odd { -&size } else { size }));
    }
    call.check_digits(least_digits(x, y))?;

    let (times, degree) = fraction(&to_big(&y.abs()));
    let base = if *y < Number::ZERO { Number::ONE.exact_quotient(x) } else { Some(x.clone()) };
    match base.zip(usize::try_from(degree).ok()).and_then(|(base, degree)| exact_root(&to_big(&base), degree)) {
        Some(root) => exact_power(&root, usize::try_from(times).unwrap_or(usize::MAX), call),
        None => {
            let [x, y] = [x, y].map(to_big);
            rounded(call, |context| context.powf(&x, &y, None))
        }
    }
}

/// No more digits than a power of a positive `x` has, by its size alone.
fn least_digits(x: &Number, y: &Number) -> usize {
    // A float blurs the logarithm of a number near 1.
    let per_factor = x.to_f64().clamp(1e-300, 1e300).log10().abs() - 1e-15;
    (per_factor * y.to_f64().abs()) as usize
}

/// The numerator and the denominator of a positive number, in lowest terms.
fn fraction(number: &Big) -> (UBig, UBig) {
    let exponent = number.exponent().min(0);
    let top = in_units(number, exponent).unsigned_abs();
    let bottom = UBig::from(10u8).pow(exponent.unsigned_abs());
    let common = (&top).gcd(&bottom);
    (top / &common, bottom / common)
}

/// The root of a positive number, if a decimal can be it. A significand that does not end in 0 has no power that does,
/// so the significand and the power of ten must each have a root.
fn exact_root(number: &Big, degree: usize) -> Option<Big> {
    let significand = number.significand().unsigned_abs();
    let signed_degree = isize::try_from(degree).ok()?;
    if number.exponent() % signed_degree != 0 {
        return None;
    }
    let (root, is_exact) = if degree < significand.bit_len() {
        significand.nth_root_with_exact(degree)
    } else {
        (UBig::ONE, significand.is_one())
    };
    is_exact.then(|| Big::new(IBig::from(root), number.exponent() / signed_degree))
}

/// A power of a positive number other than 1.
fn exact_power(base: &Big, times: usize, call: &Call<'_>) -> Result<Option<Number>> {
    let significant = f64::from(base.significand().log2_bounds().0) * LOG10_2 * times as f64;
    call.check_digits((significant as usize).max(base.exponent().unsigned_abs().saturating_mul(times)))?;
    to_number(&base.significand().pow(times), base.exponent() * times as isize, call)
}

#[inline]
fn small_power(x: Decimal, y: Decimal) -> Option<Decimal> {
    let times = u32::try_from(whole(y)?).ok()?;
    Decimal::new(x.mantissa().checked_pow(times)?, x.places().checked_mul(times)?)
}

/// Takes the whole root to one digit more than is kept. An exact root is too short to reach that digit, and no other is a tie.
#[inline]
fn small_square_root(x: Decimal) -> Option<Decimal> {
    let mantissa = u64::try_from(x.mantissa()).ok()?;
    let zeros = 2 * SIGNIFICANT_DIGITS as u32 - mantissa.checked_ilog10()?;
    let zeros = zeros + (zeros + x.places()) % 2;
    let root = (u128::from(mantissa) * 10u128.pow(zeros)).isqrt() as i64;
    Decimal::new((root + 5) / 10, (zeros + x.places()) / 2 - 1)
}
