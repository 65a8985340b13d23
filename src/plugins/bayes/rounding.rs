//! How many digits a probability keeps.

use belfrog::{Call, Diagnostic, Limits, Number};

use super::codes;
use super::distribution::{Shares, total};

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
    let (low, high) = (one.min(other), one.max(other));
    low == high || high - low <= high * &Number::scaled(1, 1 - DIGITS as i32)
}

/// Says so if a probability that is not 0 is given as 0.
pub fn note_if_lost(call: &mut Call<'_>, probability: &Number, places: usize) {
    if is_below(probability, places) {
        call.report(Diagnostic::note(
            codes::PROBABILITY_UNDERFLOW,
            format!("a probability below 1e-{places} is given as 0"),
        ));
    }
}

/// The beliefs to give for each state. The rules will derive 1 minus each, so a belief close to 1
/// is 1 minus its rounded opposite, and the two states of a pair sum to exactly 1.
pub fn beliefs(shares: &[Number], has_rows: impl Fn(usize) -> bool) -> Shares {
    let round = |share: &Number| for_answer(share, BELIEF_PLACES);
    let belief = |state: usize| {
        if shares[state] > Number::scaled(999, -3) {
            &Number::ONE - &round(&total(shares[..state].iter().chain(&shares[state + 1..])))
        } else {
            round(&shares[state])
        }
    };
    let [first, second] = shares else { return (0..shares.len()).map(belief).collect() };
    let lead = usize::from(!has_rows(0) || has_rows(1) && second < first);
    let given = belief(lead);
    let other = &Number::ONE - &given;
    Shares::from(if lead == 0 { [given, other] } else { [other, given] })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(first: &str, has_rows: impl Fn(usize) -> bool) -> Vec<String> {
        let first = Number::parse(first).unwrap().unwrap();
        let second = &Number::ONE - &first;
        beliefs(&[first, second], has_rows).iter().map(Number::to_string).collect()
    }

    #[test]
    fn a_pair_sums_to_one_and_keeps_its_small_side() {
        assert_eq!(pair("0.98936170212765957", |_| true), ["0.9893617021277", "0.0106382978723"]);
        assert_eq!(pair("0.98936170212765957", |state| state == 0), ["0.989361702128", "0.010638297872"]);
        assert_eq!(pair("0.99999999999999999999", |state| state == 0)[1], "0.00000000000000000001");
        assert_eq!(pair("1e-1001", |state| state == 0), ["0", "1"]);
    }
}
