//! Which class weighs more, where floating point can't tell.

use std::cmp::Ordering;

use belfrog::Number;

use super::Averaged;
use crate::plugins::generative::mu::{Mu, ROUNDING};
use crate::plugins::generative::scan::{self, Circuit, Pattern, Patterns, Scaled, Sum, Weights, add_to};
use crate::plugins::interrupt::{Interrupt, Interrupted};

impl Averaged {
    /// The most probable of these classes, which are in order.
    pub fn leaders(
        &self,
        classes: &[usize],
        mu: &Mu,
        (circuit, weights): (&Circuit, &Weights),
        interrupt: &Interrupt<'_>,
    ) -> Result<Vec<usize>, Interrupted> {
        let patterns = scan::patterns(circuit, weights, &self.weighing, classes, interrupt)?;
        let leaders = mu.best_of(0..classes.len(), |one, other| {
            // An interrupt is reported below.
            self.compare(&patterns[one], &patterns[other], mu, interrupt).unwrap_or(Ordering::Equal)
        });
        interrupt.so_far()?;
        Ok(leaders.into_iter().map(|at| classes[at]).collect())
    }

    fn compare(
        &self,
        left: &Patterns,
        right: &Patterns,
        mu: &Mu,
        interrupt: &Interrupt<'_>,
    ) -> Result<Ordering, Interrupted> {
        interrupt.check()?;
        let mut differences = left.clone();
        for (pattern, units) in right {
            add_to(&mut differences, pattern.clone(), -units);
        }
        differences.retain(|_, units| *units != Number::ZERO);
        // Once the rows that are alike have cancelled, the rest are seldom close.
        let [ahead, behind] = [Ordering::Greater, Ordering::Less].map(|sign| {
            let mut sum = Sum::default();
            for (pattern, units) in differences.iter().filter(|(_, units)| (*units).cmp(&Number::ZERO) == sign) {
                sum.add(self.rough_likelihood(pattern) * Scaled::of(&units.abs()));
            }
            sum.total()
        });
        let (Some(ahead), Some(behind)) = (ahead, behind) else { return Ok(ahead.is_some().cmp(&behind.is_some())) };
        let lead = ahead.over(behind).log2();
        if lead.abs() > ROUNDING {
            return Ok(lead.total_cmp(&0.0));
        }
        Ok(self.exact_sum(&differences, mu, interrupt)?.cmp(&Number::ZERO))
    }

    fn rough_likelihood(&self, pattern: &Pattern) -> Scaled {
        let factors = pattern.missed.iter().map(|&gap| self.weighing.gaps[gap as usize].1);
        factors.fold(self.weighing.at_level(pattern.level), |product, factor| (product * factor).normalized())
    }

    /// The likelihood of these rows, times the denominators of all factors.
    fn exact_sum(&self, rows: &Patterns, mu: &Mu, interrupt: &Interrupt<'_>) -> Result<Number, Interrupted> {
        let levels = || rows.keys().map(|pattern| pattern.level);
        let lowest = levels().min().unwrap_or(0);
        let level_factors = mu.exact_factors(levels().max().unwrap_or(0) - lowest);
        let fractions: Vec<_> = self.averages.iter().map(|average| average.against_holding(mu)).collect();
        let mut sum = Number::ZERO;
        for (pattern, units) in rows {
            interrupt.check()?;
            let mut product = units * &level_factors[pattern.level - lowest];
            for (gap, (top, bottom)) in (0..).zip(&fractions) {
                product = &product * if pattern.missed.binary_search(&gap).is_ok() { top } else { bottom };
            }
            sum = &sum + &product;
        }
        Ok(sum)
    }
}
