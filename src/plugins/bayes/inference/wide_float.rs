//! Numbers for inference: `f64` for speed, and [`Wide`] where that would underflow.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Add, Div, Mul};

use belfrog::{Limits, Number};

const STEP: f64 = 1e100;
const STEP_DIGITS: i32 = 100;
const LEAST_FRACTION: f64 = 1e-50;

/// A number that is not negative, with the precision of `f64` and no least exponent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    /// 0, or from 1e-50 up to 1e50.
    fraction: f64,
    /// The power of [`STEP`] that the fraction is multiplied by.
    steps: i64,
}

impl Wide {
    pub const ZERO: Self = Self { fraction: 0.0, steps: i64::MIN / 4 };
    pub const ONE: Self = Self { fraction: 1.0, steps: 0 };

    /// The natural logarithm.
    pub fn ln(self) -> f64 {
        self.fraction.ln() + self.steps as f64 * STEP.ln()
    }

    #[inline]
    fn new(mut fraction: f64, mut steps: i64) -> Self {
        if fraction == 0.0 {
            return Self::ZERO;
        }
        while fraction < LEAST_FRACTION {
            fraction *= STEP;
            steps -= 1;
        }
        if fraction >= LEAST_FRACTION * STEP {
            fraction /= STEP;
            steps += 1;
        }
        Self { fraction, steps }
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (high, low) = if self.steps >= other.steps { (self, other) } else { (other, self) };
        match high.steps - low.steps {
            0 => Self::new(high.fraction + low.fraction, high.steps),
            1 => Self::new(high.fraction + low.fraction / STEP, high.steps),
            _ => high,
        }
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.fraction * other.fraction, self.steps + other.steps)
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::new(self.fraction / other.fraction, self.steps - other.steps)
    }
}

/// A fraction is never NaN, nor 0 with a minus.
impl Eq for Wide {}

impl Hash for Wide {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.fraction.to_bits(), self.steps).hash(hasher);
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.steps, self.fraction).partial_cmp(&(other.steps, other.fraction))
    }
}

impl From<&Number> for Wide {
    fn from(probability: &Number) -> Self {
        let nearest = probability.to_f64();
        if nearest >= LEAST_FRACTION || *probability == Number::ZERO {
            return Self::new(nearest, 0);
        }
        let lift = |steps: i32| (probability * &Number::scaled(1, steps * STEP_DIGITS)).to_f64();
        let most = probability.decimal_places() as i32 / STEP_DIGITS + 1;
        let steps = (1..most).find(|&steps| lift(steps) >= LEAST_FRACTION).unwrap_or(most);
        Self::new(lift(steps), (-steps).into())
    }
}

/// Keeps 15 digits, which drops the noise of binary fractions: a short decimal comes back exactly.
impl From<Wide> for Number {
    fn from(wide: Wide) -> Self {
        if wide == Wide::ZERO {
            return Self::ZERO;
        }
        let steps = wide.steps.max(-(Limits::DEFAULT.digits as i64) / i64::from(STEP_DIGITS) - 1) as i32;
        let places = 14 - wide.fraction.log10().floor() as i32;
        Self::scaled((wide.fraction * 10f64.powi(places)).round() as i128, steps * STEP_DIGITS - places)
    }
}

/// What a table's cells are: `f64` or [`Wide`].
pub trait Real: Copy + Send + Sync + PartialOrd + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    const ZERO: Self;
    const ONE: Self;

    /// The nearest cell, which is 0 only for 0.
    fn from_wide(wide: Wide) -> Self;

    fn to_wide(self) -> Wide;

    /// The factor by which multiplying by this cell brings a product nearer to underflow.
    fn hazard(self) -> f64;
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn from_wide(wide: Wide) -> Self {
        match wide.steps {
            _ if wide == Wide::ZERO => 0.0,
            0 => wide.fraction,
            steps @ -2.. => wide.fraction * STEP.powi(steps as i32),
            _ => Self::MIN_POSITIVE,
        }
    }

    fn to_wide(self) -> Wide {
        Wide::new(self, 0)
    }

    fn hazard(self) -> f64 {
        self
    }
}

impl Real for Wide {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn from_wide(wide: Wide) -> Self {
        wide
    }

    fn to_wide(self) -> Wide {
        self
    }

    fn hazard(self) -> f64 {
        1.0
    }
}

/// A fold in independent lanes, which vector instructions can run.
#[inline]
pub fn fold_lanes<T: Real>(cells: &[T], start: T, combine: impl Fn(T, T) -> T) -> T {
    let (chunks, rest) = cells.as_chunks::<8>();
    let lanes = chunks.iter().fold([start; 8], |lanes, chunk| std::array::from_fn(|at| combine(lanes[at], chunk[at])));
    lanes.iter().chain(rest).fold(start, |result, &cell| combine(result, cell))
}

#[inline]
pub fn greater<T: Real>(one: T, other: T) -> T {
    if one > other { one } else { other }
}

#[inline]
pub fn total<T: Real>(cells: &[T]) -> T {
    fold_lanes(cells, T::ZERO, T::add)
}

/// Scales cells to sum to 1, and says whether any is above 0.
pub fn normalize<T: Real>(cells: &mut [T]) -> bool {
    let sum = total(cells);
    if sum > T::ZERO {
        for cell in cells.iter_mut() {
            *cell = *cell / sum;
        }
    }
    sum > T::ZERO
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_survive_products_far_below_f64() {
        let wide = |text| Wide::from(&Number::parse(text).unwrap().unwrap());
        let tiny = wide("2.5e-700") * wide("4e-350") + wide("1e-1049");
        assert_eq!(Number::from(tiny), Number::scaled(2, -1049));
        assert_eq!(Number::from(tiny / wide("8e-1049")).to_string(), "0.25");
        assert!(Wide::ZERO < tiny && tiny < wide("1e-1048"));
    }
}
