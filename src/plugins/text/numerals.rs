//! `ToNumber` and `Fixed`: from text to a number, and back.

use std::iter::repeat_n;

use belfrog::{Call, Library, Number, Stop};

use crate::plugins::function::{
    Function, clamped_whole, described, forward_modes, give_number, give_text, number_modes,
};

pub fn add(library: Library) -> Library {
    // A code such as `12e45678` passes the limit on digits, so `ToNumber` is not called before its guards.
    let reading = described("ToNumber(s,x)", "s spells the number x", number_modes(1)).numeric([1]);
    let writing = described("Fixed(x,digits,t)", "t spells x with just that many places", forward_modes(2));
    library
        .procedure(Function::new(reading, to_number))
        .procedure(Function::new(writing.never_fails().numeric(0..2), fixed))
}

fn to_number(call: &mut Call<'_>) -> Result<(), Stop> {
    let number = match call.argument(0).as_symbol() {
        Some(spelling) => Number::parse_within(spelling.trim(), call.limits().digits)?,
        None => call.get(0),
    };
    if let Some(number) = number {
        give_number(call, 1, number);
    }
    Ok(())
}

fn fixed(call: &mut Call<'_>) -> Result<(), Stop> {
    let (Some(x), Some(digits)) = (call.get::<Number>(0), clamped_whole(call, 1)) else { return Ok(()) };
    let places = usize::try_from(digits).unwrap_or(0);
    call.check_digits(places)?;
    let rounded = x.round_to_places(digits);
    let mut spelling = rounded.to_string();
    if rounded.is_whole() && places > 0 {
        spelling.push('.');
    }
    spelling.extend(repeat_n('0', places - rounded.decimal_places()));
    give_text(call, 2, &spelling);
    Ok(())
}
