//! The likelihood of each label, by the definition.

use std::collections::{BTreeMap, BTreeSet};

use belfrog::Number;

pub fn sum(numbers: impl Iterator<Item = Number>) -> Number {
    numbers.fold(Number::ZERO, |sum, number| &sum + &number)
}

/// The weight of the rows with each label and each verdict on the premises. `None` is for a missing cell.
pub type Verdicts = BTreeMap<(Option<usize>, Vec<Option<bool>>), usize>;

/// Each label's likelihood by the definition, times the denominators of the premises' averages.
pub fn likelihoods(rows: &Verdicts, labels: &BTreeSet<usize>, mu: &Number) -> BTreeMap<usize, Number> {
    let reading = |holds: bool| if holds { mu.clone() } else { &Number::ONE - mu };
    let average = |premise: usize| {
        let known = || rows.iter().filter_map(|((_, verdicts), &weight)| Some((verdicts[premise]?, weight)));
        let top = sum(known().map(|(holds, weight)| &reading(holds) * &weight.into()));
        match known().map(|(_, weight)| weight).sum::<usize>() {
            0 => (Number::ONE, Number::ONE),
            total => (top, total.into()),
        }
    };
    let averages: Vec<_> = (0..rows.keys().next().map_or(0, |row| row.1.len())).map(average).collect();
    let mut masses: BTreeMap<_, _> = labels.iter().map(|&label| (label, Number::ZERO)).collect();
    for ((label, verdicts), &weight) in rows {
        let Some(mass) = label.and_then(|label| masses.get_mut(&label)) else { continue };
        let factors = verdicts.iter().zip(&averages).map(|(verdict, (top, total))| match verdict {
            Some(holds) => &reading(*holds) * total,
            None => top.clone(),
        });
        *mass = &*mass + &factors.fold(Number::from(weight), |like, factor| &like * &factor);
    }
    masses
}
