//! From a tally to probabilities, for each way of choosing mu.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use belfrog::procedure::Failure;
use belfrog::{Number, Stop, Term};
use hashbrown::HashMap;

use super::classes::Classes;
use super::codes;
use super::scan::{Tally, add_to};

/// The significant digits of a probability that can't be given exactly.
const DIGITS: usize = 12;
/// The significant digits of each level's factor, and the most that an exact answer may have.
const WORKING_DIGITS: usize = 30;
/// Factors are exact while they have no more decimal places than this.
const EXACT_PLACES: usize = 64;
/// The share of a probability that the levels past the window may make up.
const NEGLIGIBLE: f64 = 1e-20;
/// The same for a first look at which class leads. A closer race is run again in full.
const FIRST_LOOK: f64 = 1e-3;
/// Scores in floating point that are closer than this are compared exactly.
pub const ROUNDING: f64 = 1e-7;

/// A class's units of weight at each level above the lowest.
pub type LevelWeights = Vec<(usize, Number)>;

/// The likelihood of the data with each value, and of all data, up to one common factor.
#[derive(Clone)]
pub struct Masses {
    by_value: HashMap<usize, Number>,
    total: Number,
    is_exact: bool,
}

impl Masses {
    /// From the masses of values that exclude each other, which have been rounded.
    pub fn rounded(masses: impl Iterator<Item = (usize, Number)>) -> Self {
        let by_value: HashMap<_, _> = masses.collect();
        let total = by_value.values().fold(Number::ZERO, |sum, mass| &sum + mass);
        Self { by_value, total, is_exact: false }
    }

    pub fn of(&self, value: usize) -> &Number {
        self.by_value.get(&value).unwrap_or(&Number::ZERO)
    }

    /// The masses of the data that have a value and of the others, or the other way round.
    fn split(&self, value: usize, negated: bool) -> [Number; 2] {
        let inside = self.of(value).clone();
        let outside = &self.total - &inside;
        if negated { [outside, inside] } else { [inside, outside] }
    }

    /// A mass over the total, with the digits of a probability.
    pub fn share_of(&self, mass: &Number) -> Number {
        if self.is_exact
            && let Some(exact) = mass.exact_quotient(&self.total)
            && exact.rounded(WORKING_DIGITS) == exact
        {
            return exact;
        }
        mass.rounded_quotient(&self.total, DIGITS).unwrap_or(Number::ZERO)
    }

    /// The share of the data that have a value, or that have not.
    pub fn share(&self, value: usize, negated: bool) -> Number {
        self.share_of(&self.split(value, negated)[0])
    }
}

/// From 1 on, what `next` makes of each number, `span` times.
fn powers(span: usize, next: impl Fn(&Number) -> Number) -> Vec<Number> {
    std::iter::successors(Some(Number::ONE), |power| Some(next(power))).take(span + 1).collect()
}

/// How reliably formulas are read: a fixed mu, or the limit as it nears 1.
pub struct Mu {
    /// The greater of mu and 1 - mu, and the lesser.
    right: Number,
    wrong: Number,
    /// Whether mu is below a half, which is the same as reading each formula's negation with 1 - mu.
    pub is_inverted: bool,
    /// Whether mu only tends to 1.
    pub is_limit: bool,
}

impl Mu {
    pub const CERTAIN: Self = Self { right: Number::ONE, wrong: Number::ZERO, is_inverted: false, is_limit: false };
    pub const LIMIT: Self = Self { right: Number::ONE, wrong: Number::ZERO, is_inverted: false, is_limit: true };

    pub fn fixed(mu: Term<'_>) -> Result<Self, Stop> {
        let Some(mu) = mu.as_number().filter(|mu| (Number::ZERO..=Number::ONE).contains(mu)) else {
            let hint =
                "mu is the probability that a formula is read correctly; leave it out for the limit as it nears 1";
            return Err(Failure::coded(codes::INVALID_QUERY, format!("mu must be a number from 0 to 1, but is {mu}"))
                .with_hint(hint)
                .into());
        };
        let rest = &Number::ONE - &mu;
        let is_inverted = mu < rest;
        let (right, wrong) = if is_inverted { (rest, mu) } else { (mu, rest) };
        Ok(Self { right, wrong, is_inverted, is_limit: false })
    }

    /// Whether mu lies strictly between 0 and 1.
    pub fn is_noisy(&self) -> bool {
        self.wrong != Number::ZERO
    }

    /// Whether a datum that fails any premise counts for nothing.
    pub fn is_strict(&self) -> bool {
        !self.is_noisy() && !self.is_limit
    }

    fn is_exact(&self, premises: usize) -> bool {
        premises * self.right.decimal_places() <= EXACT_PLACES
    }

    /// What each level counts for, against the one below it.
    fn odds(&self) -> f64 {
        self.wrong.to_f64() / self.right.to_f64()
    }

    /// A number of levels past which all data together count for less than `share` of those at the lowest.
    fn window(&self, spread: f64, share: f64) -> usize {
        let fading = -self.odds().max(f64::MIN_POSITIVE).ln();
        if !self.is_noisy() {
            0
        } else if fading > 0.0 {
            ((spread - share.ln()) / fading).ceil() as usize
        } else {
            usize::MAX
        }
    }

    /// The levels that [`Self::posterior`] needs. No posterior is below `wrong`, which bounds the relative error.
    pub fn posterior_window(&self, premises: usize, spread: f64) -> usize {
        if self.is_noisy() && self.is_exact(premises) {
            premises
        } else {
            self.window(spread, NEGLIGIBLE * self.wrong.to_f64())
        }
    }

    /// The levels that [`Masses::share`] needs. A share can be as small as it likes, so no level is negligible.
    pub fn share_window(&self, premises: usize) -> usize {
        if self.is_noisy() { premises } else { 0 }
    }

    /// The levels that usually settle [`Self::leaders`].
    pub fn leader_window(&self, premises: usize, spread: f64) -> usize {
        if self.is_noisy() && self.is_inverted { premises } else { self.window(spread, FIRST_LOOK) }
    }

    fn rounded_odds(&self) -> Number {
        self.wrong.rounded_quotient(&self.right, WORKING_DIGITS).unwrap_or(Number::ZERO)
    }

    /// What the levels 1, 2, 4 and so on count for, against level 0.
    pub fn squared_odds(&self) -> impl Iterator<Item = Number> {
        std::iter::successors(Some(self.rounded_odds()), |power| Some((power * power).rounded(WORKING_DIGITS)))
    }

    /// What each level from 0 to `span` counts for, up to one common factor.
    pub fn exact_factors(&self, span: usize) -> Vec<Number> {
        let wrong = powers(span, |power| power * &self.wrong);
        let right = powers(span, |power| power * &self.right);
        wrong.iter().zip(right.iter().rev()).map(|(a, b)| a * b).collect()
    }

    fn rounded_factors(&self, span: usize) -> Vec<Number> {
        let odds = self.rounded_odds();
        powers(span, |power| (power * &odds).rounded(WORKING_DIGITS))
    }

    /// The masses in a tally that has data.
    pub fn masses(&self, tally: &Tally, classes: &Classes, premises: usize) -> Masses {
        let lowest = tally.lowest.unwrap_or(0);
        let span = tally.cells.keys().map(|&(_, level)| level - lowest).max().unwrap_or(0);
        let factors = if self.is_exact(premises) { self.exact_factors(span) } else { self.rounded_factors(span) };
        let mut by_value = HashMap::new();
        let mut total = Number::ZERO;
        for (&(class, level), units) in &tally.cells {
            let mass = units * &factors[level - lowest];
            total = &total + &mass;
            for value in classes.members(0, class) {
                add_to(&mut by_value, value, mass.clone());
            }
        }
        Masses { by_value, total, is_exact: self.is_exact(premises) || self.is_blind() }
    }

    /// How much of the data is read as agreeing, if so much does and so much does not.
    pub fn read(&self, agreeing: &Number, other: &Number) -> Number {
        &(agreeing * &self.right) + &(other * &self.wrong)
    }

    /// The probability that a datum is read as having a value, or as not having it.
    pub fn posterior(&self, masses: &Masses, value: usize, negated: bool) -> Number {
        let [agreeing, other] = masses.split(value, negated != self.is_inverted);
        masses.share_of(&self.read(&agreeing, &other))
    }

    /// Whether all values are equally probable, whatever the data.
    pub fn is_blind(&self) -> bool {
        self.right == self.wrong
    }

    /// Those of the values that may be the most probable, for all that rounded masses can tell. Where data past the
    /// [window](Self::leader_window) are missing from them, `is_cut` is set.
    pub fn contenders(&self, masses: &Masses, values: impl Iterator<Item = usize>, is_cut: bool) -> Vec<usize> {
        let mut values: Vec<_> = values.collect();
        let all = values.iter().map(|&value| masses.of(value));
        let best = if self.is_inverted { all.min() } else { all.max() }.unwrap_or(&Number::ZERO);
        let part = |whole: &Number, share: f64| whole * &Number::from_f64(share).unwrap_or(Number::ONE);
        let margin = &part(best, ROUNDING) + &part(&masses.total, if is_cut { FIRST_LOOK } else { 0.0 });
        values.retain(|&value| (masses.of(value) - best).abs() <= margin);
        values
    }

    /// The most probable of some candidates, given which of two weighs more.
    pub fn best_of(
        &self,
        candidates: impl IntoIterator<Item = usize>,
        compare: impl Fn(usize, usize) -> Ordering,
    ) -> Vec<usize> {
        let mut leaders: Vec<usize> = Vec::new();
        for at in candidates {
            let order = leaders.first().map(|&leader| compare(at, leader));
            match order.map(|order| if self.is_inverted { order.reverse() } else { order }) {
                Some(Ordering::Less) => {}
                Some(Ordering::Equal) => leaders.push(at),
                Some(Ordering::Greater) | None => leaders = vec![at],
            }
        }
        leaders
    }

    /// The positions of the most probable profiles. Where levels are missing from them, `everything` is the
    /// tally that they came from, and the answer is `None` unless one is far enough ahead.
    pub fn leaders(&self, profiles: &[LevelWeights], everything: Option<&Tally>) -> Option<Vec<usize>> {
        if self.is_blind() {
            return Some((0..profiles.len()).collect());
        }
        let odds = self.odds();
        let term = |level: usize, units: &Number| units.to_f64() * odds.powi(level.min(i32::MAX as usize) as i32);
        let score = |profile: &LevelWeights| profile.iter().map(|(level, units)| term(*level, units)).sum::<f64>();
        let scores: Vec<_> = profiles.iter().map(score).collect();
        let pick = if self.is_inverted { f64::min } else { f64::max };
        let best = scores.iter().copied().reduce(pick).unwrap_or(0.0);
        let is_moderate = |size: f64| (1e-100..1e100).contains(&size);
        let is_reliable = is_moderate(best) && profiles.iter().flatten().all(|(_, units)| is_moderate(units.to_f64()));
        let unseen = everything.filter(|_| self.is_noisy()).map(|tally| {
            let lowest = tally.lowest.unwrap_or(0);
            FIRST_LOOK * tally.cells.iter().map(|(&(_, level), units)| term(level - lowest, units)).sum::<f64>()
        });
        let margin = best * ROUNDING + unseen.unwrap_or(0.0);
        let close: Vec<_> =
            (0..scores.len()).filter(|&at| !is_reliable || (scores[at] - best).abs() <= margin).collect();
        if unseen.is_some() && close.len() > 1 {
            return None;
        }
        Some(self.best_of(close, |one, other| self.compare(&profiles[one], &profiles[other])))
    }

    /// Which profile weighs more, exactly.
    fn compare(&self, left: &LevelWeights, right: &LevelWeights) -> Ordering {
        let mut differences: BTreeMap<usize, Number> = left.iter().cloned().collect();
        for (level, units) in right {
            let difference = differences.entry(*level).or_insert(Number::ZERO);
            *difference = &*difference - units;
        }
        let size = |number: &Number| number.clone().max(-number);
        let mut remaining = differences.values().fold(Number::ZERO, |sum, difference| &sum + &size(difference));
        // The sum so far, and the factor of the current level, both scaled so that nothing is divided.
        let mut sum = Number::ZERO;
        let mut factor = Number::ONE;
        let mut reached = 0;
        for (level, difference) in differences {
            while reached < level && sum != Number::ZERO {
                if size(&sum) > &remaining * &factor {
                    return sum.cmp(&Number::ZERO);
                }
                sum = &sum * &self.right;
                factor = &factor * &self.wrong;
                reached += 1;
            }
            if sum == Number::ZERO {
                factor = Number::ONE;
                reached = level;
            }
            sum = &sum + &(&difference * &factor);
            remaining = &remaining - &size(&difference);
        }
        sum.cmp(&Number::ZERO)
    }
}
