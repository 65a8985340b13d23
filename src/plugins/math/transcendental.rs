//! `Exp` and `Log`, and the rounding of any result that has no finite decimal form.

use std::f64::consts::LOG10_E;

use belfrog::procedure::Slope;
use belfrog::{Call, Library, Number, Result};
use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, FpError, FpResult};

use super::big::{Big, to_big, to_number};
use super::on_numbers;
use crate::plugins::function::{described, number_modes};

/// As many as `Quotient` gives.
pub const SIGNIFICANT_DIGITS: usize = 15;

pub fn add(library: Library) -> Library {
    // An everyday number can take `Exp` past the limit on digits, so it is not called before its guards.
    let exp = described("Exp(x,y)", "y is e to the power of x", number_modes(1)).slope(0, Slope::rising());
    // `Log` has no slope, since 0 would give less than a worse value does.
    let log = described("Log(x,y)", "y is the natural logarithm of x", number_modes(1)).never_fails();
    library
        .procedure(on_numbers(exp, |[x], call| {
            call.check_digits((x.to_f64().abs() * LOG10_E) as usize)?;
            let x = to_big(x);
            rounded(call, |context| context.exp(&x, None))
        }))
        .procedure(on_numbers(log, |[x], call| {
            if *x <= Number::ZERO {
                return Ok(None);
            }
            let x = to_big(x);
            rounded(call, |context| context.ln(&x, None))
        }))
}

/// A result to [`SIGNIFICANT_DIGITS`], or to a whole number if that keeps more. `dashu` rounds correctly to the
/// precision of a context.
pub fn rounded(
    call: &Call<'_>,
    compute: impl Fn(Context<HalfEven>) -> FpResult<FBig<HalfEven, 10>>,
) -> Result<Option<Number>> {
    let to_digits = |digits| match compute(Context::new(digits)) {
        Ok(result) => Ok(Some(result.value().into_repr())),
        Err(FpError::Overflow(_) | FpError::Underflow(_)) => call.check_digits(usize::MAX).map(|()| None),
        Err(_) => Ok(None),
    };
    let mut result = to_digits(SIGNIFICANT_DIGITS)?;
    let size = result.as_ref().map_or(0, whole_digits);
    if size > SIGNIFICANT_DIGITS {
        call.check_digits(size - 1)?;
        result = to_digits(size)?;
        // The first rounding has carried into a digit that the true value lacks.
        if result.as_ref().is_some_and(|result| whole_digits(result) < size) {
            result = to_digits(size - 1)?;
        }
    }
    result.map_or(Ok(None), |result| to_number(result.significand(), result.exponent(), call))
}

fn whole_digits(number: &Big) -> usize {
    number.digits().saturating_add_signed(number.exponent())
}
