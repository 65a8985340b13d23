//! `load math`: rounding, whole division, bits, powers and logarithms.
//!
//! Each operation is defined on [`Number`]s, and most have a kernel in machine words beside that, which must agree.

mod big;
mod bits;
mod division;
mod extremes;
mod powers;
mod rounding;
mod transcendental;

use belfrog::{Call, Decimal, Library, Mode, Number, Procedure, Result, Signature};

use super::function::{Function, forward_modes, give_number};

pub fn library() -> Library {
    let parts = [rounding::add, extremes::add, division::add, bits::add, powers::add, transcendental::add];
    parts.into_iter().fold(Library::new("math"), |library, add| add(library))
}

/// A function of `N` numbers. `None` is outside its domain, and an error is a limit.
fn on_numbers<const N: usize>(
    signature: Signature,
    function: impl Fn(&[Number; N], &Call<'_>) -> Result<Option<Number>> + Send + Sync + 'static,
) -> impl Procedure {
    Function::new(signature.numeric(0..=N), move |call| {
        let mut inputs = [Number::ZERO; N];
        for (position, input) in inputs.iter_mut().enumerate() {
            let Some(number) = call.get(position) else { return Ok(()) };
            *input = number;
        }
        if let Some(result) = function(&inputs, call)? {
            give_number(call, N, result);
        }
        Ok(())
    })
}

/// The modes of a function of one number, with its kernel.
fn unary(kernel: impl Fn(Decimal) -> Option<Decimal> + Copy + Send + Sync + 'static) -> [Mode; 2] {
    let [result, test] = forward_modes(1);
    [result.computes(move |[x]| kernel(x)), test.tests(move |[x, y]| Some(kernel(x)? == y))]
}

/// The modes of a function of two numbers, with its kernel.
fn binary(kernel: impl Fn(Decimal, Decimal) -> Option<Decimal> + Copy + Send + Sync + 'static) -> [Mode; 2] {
    let [result, test] = forward_modes(2);
    [result.computes(move |[a, b]| kernel(a, b)), test.tests(move |[a, b, c]| Some(kernel(a, b)? == c))]
}

/// Ten to this power, if that fits.
#[inline]
fn ten_to(power: u32) -> Option<i64> {
    const POWERS: [i64; 19] = {
        let mut powers = [1; 19];
        let mut power = 1;
        while power < powers.len() {
            powers[power] = 10 * powers[power - 1];
            power += 1;
        }
        powers
    };
    POWERS.get(power as usize).copied()
}

/// The value of a decimal that has no point. Kernels leave the others to the call.
#[inline]
fn whole(number: Decimal) -> Option<i64> {
    (number.places() == 0).then_some(number.mantissa())
}
