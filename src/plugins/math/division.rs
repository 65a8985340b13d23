//! `Div`, `Rem` and `Mod`: division with a whole quotient. The operands need not be whole.

use belfrog::procedure::Slope;
use belfrog::{Decimal, Library, Number};
use dashu_int::IBig;

use super::big::{in_units, to_big, to_number};
use super::{binary, on_numbers, ten_to};
use crate::plugins::function::described;

pub fn add(library: Library) -> Library {
    let [div, rem, modulo] = [
        described("Div(a,b,q)", "q is a / b, cut to a whole number toward zero", binary(div))
            .slope(0, Slope::rising().unless_negative(1)),
        described("Rem(a,b,r)", "r is the remainder of a / b, with the sign of a", binary(rem)),
        described("Mod(a,b,r)", "r is the remainder of a / b, with the sign of b", binary(modulo)),
    ]
    .map(|signature| signature.never_fails());
    library
        .procedure(on_numbers(div, |[a, b], call| {
            aligned_big(a, b).map_or(Ok(None), |(a, b, _)| to_number(&(a / b), 0, call))
        }))
        .procedure(on_numbers(rem, |[a, b], call| {
            aligned_big(a, b).map_or(Ok(None), |(a, b, exponent)| to_number(&(a % b), exponent, call))
        }))
        .procedure(on_numbers(modulo, |[a, b], call| {
            aligned_big(a, b).map_or(Ok(None), |(a, b, exponent)| to_number(&((a % &b + &b) % b), exponent, call))
        }))
}

/// Both as whole numbers of one unit, with that unit's exponent, unless the divisor is zero.
fn aligned_big(a: &Number, b: &Number) -> Option<(IBig, IBig, isize)> {
    (*b != Number::ZERO).then(|| {
        let [a, b] = [a, b].map(to_big);
        let exponent = a.exponent().min(b.exponent());
        (in_units(&a, exponent), in_units(&b, exponent), exponent)
    })
}

/// Both mantissas for one number of places, with that number.
#[inline]
fn aligned(a: Decimal, b: Decimal) -> Option<(i64, i64, u32)> {
    let places = a.places().max(b.places());
    let widened = |x: Decimal| x.mantissa().checked_mul(ten_to(places - x.places())?);
    Some((widened(a)?, widened(b)?, places))
}

#[inline]
fn div(a: Decimal, b: Decimal) -> Option<Decimal> {
    let (a, b, _) = aligned(a, b)?;
    a.checked_div(b).map(Decimal::from)
}

#[inline]
fn rem(a: Decimal, b: Decimal) -> Option<Decimal> {
    let (a, b, places) = aligned(a, b)?;
    Decimal::new(a.checked_rem(b)?, places)
}

#[inline]
fn modulo(a: Decimal, b: Decimal) -> Option<Decimal> {
    let (a, b, places) = aligned(a, b)?;
    let rest = a.checked_rem(b)?;
    Decimal::new(if rest.signum() == -b.signum() { rest + b } else { rest }, places)
}
