//! How many digits a probability keeps.

use belfrog::{Call, Diagnostic, Limits, Number};

use super::codes;

/// The significant digits of an answer.
const DIGITS: usize = 12;

/// The significant digits that pass from a parent to its child, so that no error builds up along a chain.
pub const WORKING_DIGITS: usize = 24;

/// Beliefs below ten to the minus this are 0. The rules write out 1 minus each belief, so without a
/// floor a fading chain would cost quadratic time and memory.
pub const BELIEF_PLACES: usize = 1000;

/// Posteriors below ten to the minus this are 0, since no number is that long.
pub const POSTERIOR_PLACES: usize = Limits::DEFAULT.digits - 2 * DIGITS;

fn is_below(probability: &Number, places: usize) -> bool {
    probability.decimal_places() > places && *probability < Number::scaled(1, -(places as i32))
}

fn to_digits(probability: &Number, digits: usize) -> Number {
    if probability.decimal_places() <= digits { probability.clone() } else { probability.rounded(digits) }
}

/// A belief as its children get it. One that is too small to give stays just under the floor.
pub fn for_working(belief: &Number) -> Number {
    let places = BELIEF_PLACES + WORKING_DIGITS;
    if is_below(belief, places) { Number::scaled(1, -(places as i32)) } else { to_digits(belief, WORKING_DIGITS) }
}

/// A probability as an answer.
pub fn for_answer(probability: &Number, places: usize) -> Number {
    if is_below(probability, places) { Number::ZERO } else { to_digits(probability, DIGITS) }
}

/// Whether two answers differ in the rounding of their last digit at most.
pub fn are_neighbours(one: &Number, other: &Number) -> bool {
    let low = one.min(other);
    let high = one.max(other);
    low == high || high - low <= high * &Number::scaled(1, 1 - DIGITS as i32)
}

/// Says so if a probability that is not 0 is given as 0.
pub fn note_if_lost(call: &mut Call<'_>, probability: &Number, places: usize) {
    if is_below(probability, places) {
        let message = format!("a probability below 1e-{places} is given as 0");
        call.report(Diagnostic::note(codes::PROBABILITY_UNDERFLOW, message));
    }
}
