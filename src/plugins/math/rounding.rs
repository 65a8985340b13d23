//! `Round`, `Floor` and `Ceiling`.

use belfrog::procedure::Slope;
use belfrog::{Decimal, Library};

use super::{binary, on_numbers, ten_to, unary, whole};
use crate::plugins::function::{clamped, described};

pub fn add(library: Library) -> Library {
    let [round, floor, ceiling] = [
        described("Round(x,digits,r)", "r is x to that many places, with halves away from zero", binary(round)),
        described("Floor(x,n)", "n is the greatest whole number that is not above x", unary(floor)),
        described("Ceiling(x,n)", "n is the least whole number that is not below x", unary(ceiling)),
    ]
    .map(|signature| signature.never_fails().slope(0, Slope::rising()));
    library
        .procedure(on_numbers(round, |[x, digits], _| Ok(clamped(digits).map(|places| x.round_to_places(places)))))
        .procedure(on_numbers(floor, |[x], _| Ok(Some(x.floor()))))
        .procedure(on_numbers(ceiling, |[x], _| Ok(Some(x.ceil()))))
}

#[inline]
fn round(x: Decimal, digits: Decimal) -> Option<Decimal> {
    let digits = whole(digits)?;
    let extra = i64::from(x.places()).checked_sub(digits)?;
    if extra <= 0 {
        return Some(x);
    }
    let scale = ten_to(extra.try_into().ok()?)?;
    let kept = x.mantissa().checked_add(x.mantissa().signum() * (scale / 2))? / scale;
    match u32::try_from(digits) {
        Ok(places) => Decimal::new(kept, places),
        Err(_) => kept.checked_mul(ten_to(digits.unsigned_abs() as u32)?).map(Decimal::from),
    }
}

#[inline]
fn floor(x: Decimal) -> Option<Decimal> {
    Some(x.mantissa().div_euclid(ten_to(x.places())?).into())
}

#[inline]
fn ceiling(x: Decimal) -> Option<Decimal> {
    let scale = ten_to(x.places())?;
    Some((x.mantissa() / scale + i64::from(x.mantissa() % scale > 0)).into())
}
