//! What `why` says about the rows that miss a premise's cell.

use belfrog::Account;

use super::listed;
use crate::plugins::generative::gaps::Averaged;
use crate::plugins::generative::mu::Mu;
use crate::plugins::generative::questions::Posed;

/// The significant digits of a factor or a share in a remark.
const DIGITS: usize = 6;

/// `claim` is the conclusion in words, and `value` its class, if the data have it.
pub fn remark(
    posed: &Posed,
    averaged: &Averaged,
    mu: &Mu,
    claim: Option<(&str, Option<usize>)>,
    account: &mut Account,
) {
    let share = |mass| averaged.masses.share_of(mass).rounded(DIGITS);
    let mut rows =
        format!("rows that miss a premise's cell: {}, with {} of the likelihood", averaged.rows, share(&averaged.mass));
    if !averaged.heaviest.is_empty() {
        rows += &format!("; those that count most: {}", listed(averaged.heaviest.iter().map(|row| row + 1)));
    }
    account.remark(rows);
    let mut factors = Vec::new();
    for (gap, average) in posed.gaps.iter().flat_map(|gaps| &gaps.premises).zip(&averaged.averages) {
        let premise = &posed.premises[gap.premise];
        factors.push(match average.factor(mu).and_then(|(top, total)| top.rounded_quotient(&total, DIGITS)) {
            Some(factor) => format!("{premise} by {factor}"),
            None => format!("{premise} alike in all rows"),
        });
    }
    account.remark(format!(
        "where its cell is missing, a premise multiplies a row's weight as it does on average: {}",
        listed(factors.into_iter())
    ));
    if let Some((claim, value)) = claim {
        let mass = value.map_or(&belfrog::Number::ZERO, |value| averaged.masses.of(value));
        account.remark(format!("over all rows, {claim} in {} of the likelihood", share(mass)));
    }
}
