//! How much each datum counts, exactly.

use belfrog::Number;

use super::scaled::Scaled;

enum Units {
    One,
    Whole(Vec<u64>),
    /// Weights too far apart for machine words.
    Wide(Vec<Number>),
}

/// The weights of all data, as multiples of one unit.
pub struct Weights {
    units: Units,
    unit: Number,
    /// The logarithm of a bound on the sum of all weights over the least that is not 0.
    spread: f64,
    count: usize,
}

impl Weights {
    pub fn equal(count: usize) -> Self {
        Self { units: Units::One, unit: Number::ONE, spread: (count as f64).ln(), count }
    }

    /// Each datum's weight is one of `values`, none of which is negative.
    pub fn new(values: &[Number], choices: impl ExactSizeIterator<Item = usize>) -> Self {
        let equal = Self::equal(choices.len());
        let positive = || values.iter().filter(|&value| *value != Number::ZERO);
        let (Some(least), Some(greatest)) = (positive().min(), positive().max()) else { return equal };
        if least == greatest {
            return Self { unit: least.clone(), ..equal };
        }
        let ratio = greatest.rounded_quotient(least, 3).map_or(f64::INFINITY, |ratio| ratio.to_f64() * 1.01);
        let spread = equal.spread + ratio.ln();
        let places = values.iter().map(Number::decimal_places).max().unwrap_or(0) as i32;
        let scale = Number::scaled(1, places);
        let whole: Option<Vec<u64>> = values.iter().map(|value| (value * &scale).to_i128()?.try_into().ok()).collect();
        let (units, unit) = match whole {
            Some(whole) => (Units::Whole(choices.map(|at| whole[at]).collect()), Number::scaled(1, -places)),
            None => (Units::Wide(choices.map(|at| values[at].clone()).collect()), Number::ONE),
        };
        Self { units, unit, spread, ..equal }
    }

    /// How many data there are, with those of weight 0, which callers leave out.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn are_equal(&self) -> bool {
        matches!(self.units, Units::One)
    }

    pub fn spread(&self) -> f64 {
        self.spread
    }

    /// The weight that this many units make.
    pub fn of_units(&self, units: &Number) -> Number {
        units * &self.unit
    }

    /// The weight of each of these data, in floating point.
    pub fn to_floats(&self, rows: &[usize]) -> Vec<f64> {
        let unit = self.unit.to_f64();
        match &self.units {
            Units::One => vec![unit; rows.len()],
            Units::Whole(units) => rows.iter().map(|&row| units[row] as f64 * unit).collect(),
            Units::Wide(weights) => rows.iter().map(|&row| weights[row].to_f64()).collect(),
        }
    }

    /// The units of one datum.
    pub fn units(&self, row: usize) -> Number {
        self.sum(1, std::iter::once(row))
    }

    /// The same in floating point, for a datum whose weight is not 0.
    #[inline]
    pub fn scaled_units(&self, row: usize) -> Scaled {
        match &self.units {
            Units::One => Scaled::ONE,
            Units::Whole(units) => Scaled::of_float(units[row] as f64),
            Units::Wide(weights) => Scaled::of(&weights[row]),
        }
    }

    /// The units in each of so many groups, from each datum's group and row.
    pub fn sums(&self, groups: usize, data: impl Iterator<Item = (usize, usize)>) -> Vec<Number> {
        let mut sums = vec![Number::ZERO; groups];
        for (group, row) in data {
            sums[group] = &sums[group] + &self.units(row);
        }
        sums
    }

    /// The units of these `count` data.
    pub fn sum(&self, count: usize, rows: impl Iterator<Item = usize>) -> Number {
        match &self.units {
            Units::One => count.into(),
            Units::Whole(units) => rows.map(|row| u128::from(units[row])).sum::<u128>().into(),
            Units::Wide(weights) => rows.fold(Number::ZERO, |sum, row| &sum + &weights[row]),
        }
    }
}
