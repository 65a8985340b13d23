//! A variable's probabilities, completed from those that were stated.

use belfrog::Number;
use smallvec::{SmallVec, smallvec};

use super::formula::Literal;
use super::rounding::WORKING_DIGITS;

pub type Shares = SmallVec<[Number; 2]>;

/// A probability for each state.
#[derive(Clone, Debug)]
pub struct Distribution {
    pub shares: Shares,
    /// The states that nothing was stated about, if there are several. Only their total is known,
    /// and the first of them holds it.
    pub vague: Box<[u32]>,
}

/// Why stated probabilities are no distribution.
#[derive(Debug, PartialEq)]
pub enum Imbalance {
    TwoValues(usize, Number, Number),
    Sum(Number),
}

pub fn is_probability(number: &Number) -> bool {
    (Number::ZERO..=Number::ONE).contains(number)
}

pub fn total<'n>(numbers: impl IntoIterator<Item = &'n Number>) -> Number {
    numbers.into_iter().fold(Number::ZERO, |sum, number| &sum + number)
}

impl Distribution {
    /// Gives the states that are left out the remainder.
    pub fn complete(states: usize, stated: impl IntoIterator<Item = (Literal, Number)>) -> Result<Self, Imbalance> {
        let mut known: SmallVec<[Option<Number>; 8]> = smallvec![None; states];
        for (literal, probability) in stated {
            let state = literal.state as usize;
            let share = if literal.negated { &Number::ONE - &probability } else { probability };
            if let Some(other) = known[state].take().filter(|other| *other != share) {
                return Err(Imbalance::TwoValues(state, (&other).min(&share).clone(), other.max(share)));
            }
            known[state] = Some(share);
        }
        let mut shares = Shares::with_capacity(states);
        let mut missing = SmallVec::<[u32; 2]>::new();
        let mut sum = Number::ZERO;
        for (state, share) in (0..).zip(&mut known) {
            match share {
                Some(share) => sum = &sum + &*share,
                None => missing.push(state),
            }
            shares.push(share.take().unwrap_or(Number::ZERO));
        }
        let remainder = &Number::ONE - &sum;
        match missing.first() {
            _ if remainder == Number::ZERO => {}
            Some(&state) if remainder > Number::ZERO => shares[state as usize] = remainder,
            // Thirds from `Quotient`, and rounded beliefs, miss 1 by a little.
            _ if (Number::scaled(-1, -9)..=Number::scaled(1, -9)).contains(&remainder) => {
                for share in &mut shares {
                    *share = share.rounded_quotient(&sum, WORKING_DIGITS).unwrap_or(Number::ZERO);
                }
            }
            _ => return Err(Imbalance::Sum(sum)),
        }
        Ok(Self { shares, vague: if missing.len() > 1 { missing[..].into() } else { Box::default() } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hundredths(states: usize, stated: &[(usize, i128)]) -> Result<Distribution, Imbalance> {
        Distribution::complete(states, stated.iter().map(|&(state, p)| (Literal::is(state), Number::scaled(p, -2))))
    }

    #[test]
    fn one_missing_state_gets_the_remainder_and_several_are_vague() {
        let one = hundredths(3, &[(0, 50), (2, 30)]).unwrap();
        assert_eq!((one.shares[1].to_string(), one.vague.len()), ("0.2".to_owned(), 0));
        assert_eq!(*hundredths(3, &[(1, 50)]).unwrap().vague, [0, 2]);
    }

    #[test]
    fn imbalances_are_refused() {
        assert_eq!(hundredths(2, &[(0, 50), (1, 40)]).unwrap_err(), Imbalance::Sum(Number::scaled(9, -1)));
        assert_eq!(hundredths(3, &[(0, 70), (1, 40)]).unwrap_err(), Imbalance::Sum(Number::scaled(11, -1)));
        assert!(matches!(hundredths(2, &[(0, 50), (0, 40)]), Err(Imbalance::TwoValues(0, ..))));
    }
}
