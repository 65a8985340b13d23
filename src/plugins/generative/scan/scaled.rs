//! Positive floating-point numbers whose exponents have room for the product of thousands of factors.

use std::ops::Mul;

use belfrog::Number;

const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: i64 = 1023;
/// A power of two that is far from the ends of `f64`, and far beyond its precision.
const STEP: i64 = 120;
/// The significant digits that a conversion keeps on its way.
const DIGITS: usize = 30;

/// `mantissa` times two to the `exponent`. The mantissa is at most 1, and a product's is not normalized.
#[derive(Clone, Copy)]
pub struct Scaled {
    mantissa: f64,
    exponent: i64,
}

/// Two to this power, or 0 where that is too small to matter.
#[inline]
fn two_to(power: i64) -> f64 {
    if power < -4 * STEP { 0.0 } else { f64::from_bits(((power + EXPONENT_BIAS) as u64) << MANTISSA_BITS) }
}

impl Scaled {
    pub const ONE: Self = Self { mantissa: 0.5, exponent: 1 };

    #[inline]
    pub fn of_float(value: f64) -> Self {
        Self { mantissa: value, exponent: 0 }.normalized()
    }

    /// The number must be above 0.
    pub fn of(number: &Number) -> Self {
        let mut value = number.to_f64();
        let mut exponent = 0;
        let mut number = number.clone();
        while !value.is_normal() && number > Number::ZERO {
            let step = Number::from(1u128 << STEP);
            if value.is_infinite() {
                number = number.rounded_quotient(&step, DIGITS).unwrap_or(Number::ZERO);
                exponent += STEP;
            } else {
                number = (&number * &step).rounded(DIGITS);
                exponent -= STEP;
            }
            value = number.to_f64();
        }
        Self { mantissa: value, exponent }.normalized()
    }

    /// The same number, with a mantissa of at least a half.
    #[inline]
    pub fn normalized(self) -> Self {
        let bits = self.mantissa.to_bits();
        Self {
            mantissa: f64::from_bits(bits & ((1 << MANTISSA_BITS) - 1) | 0.5f64.to_bits()),
            exponent: self.exponent + (bits >> MANTISSA_BITS) as i64 - (EXPONENT_BIAS - 1),
        }
    }

    /// The number is at most two to this power, and at least half of that if it is normalized.
    #[inline]
    pub fn exponent(self) -> i64 {
        self.exponent
    }

    pub fn log2(self) -> f64 {
        self.exponent as f64 + self.mantissa.log2()
    }

    pub fn over(self, divisor: Self) -> Self {
        Self { mantissa: self.mantissa / divisor.mantissa, exponent: self.exponent - divisor.exponent }.normalized()
    }

    /// This number over two to the `power`, which is at least its exponent.
    pub fn to_number_over(self, power: i64) -> Number {
        let halvings = power - self.exponent;
        let mut number = Number::from_f64(self.mantissa * two_to(-(halvings % STEP))).unwrap_or(Number::ZERO);
        for _ in 0..halvings / STEP {
            number = number.rounded_quotient(&Number::from(1u128 << STEP), DIGITS).unwrap_or(Number::ZERO);
        }
        number
    }
}

impl Mul for Scaled {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self { mantissa: self.mantissa * other.mantissa, exponent: self.exponent + other.exponent }
    }
}

/// A sum that carries its rounding errors along, so that millions of terms cost it no digits.
#[derive(Clone, Copy)]
pub struct Sum {
    high: f64,
    low: f64,
    exponent: i64,
}

impl Default for Sum {
    fn default() -> Self {
        Self { high: 0.0, low: 0.0, exponent: i64::MIN / 2 }
    }
}

impl Sum {
    #[inline]
    pub fn add(&mut self, term: Scaled) {
        if term.exponent > self.exponent + STEP {
            let scale = two_to(self.exponent - term.exponent);
            *self = Self { high: self.high * scale, low: self.low * scale, exponent: term.exponent };
        }
        let term = term.mantissa * two_to(term.exponent - self.exponent);
        let sum = self.high + term;
        let taken = sum - self.high;
        self.low += (self.high - (sum - taken)) + (term - taken);
        self.high = sum;
    }

    /// The sum, unless it has no terms.
    pub fn total(&self) -> Option<Scaled> {
        (self.high > 0.0).then(|| Scaled { mantissa: self.high + self.low, exponent: self.exponent }.normalized())
    }
}
