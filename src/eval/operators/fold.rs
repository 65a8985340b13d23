//! The six folds.

use super::worker::Store;
use crate::diagnostic::Result;
use crate::term::{Fold, Number, Term, TermId};

/// The fold of those `values` that are not missing. There is none for arithmetic on something that is not a number.
pub(crate) fn fold(fold: Fold, values: impl Iterator<Item = TermId>, store: &mut Store<'_>) -> Result<Option<TermId>> {
    let terms = store.terms();
    let values = values.map(|id| terms.get(id)).filter(|value| !value.is_missing());
    let can_rank = |value: &Term<'_>| !value.leading().is_missing();
    let mut total = match fold {
        Fold::Count => {
            let count = values.count();
            return store.id_of(&Number::from(count).into());
        }
        Fold::Min => return Ok(values.filter(can_rank).min().map(|term| term.id())),
        Fold::Max => return Ok(values.filter(can_rank).max().map(|term| term.id())),
        Fold::Product => Number::ONE,
        Fold::Sum | Fold::Mean => Number::ZERO,
    };
    let Some(mut numbers) = values.map(|term| term.as_number()).collect::<Option<Vec<_>>>() else { return Ok(None) };
    let count = Number::from(numbers.len());
    if fold == Fold::Product && numbers.contains(&Number::ZERO) {
        numbers = vec![Number::ZERO];
    }
    for number in numbers {
        total = if fold == Fold::Product { &total * &number } else { &total + &number };
        total.check_size(terms.limits.digits)?;
    }
    let result = if fold == Fold::Mean { total.quotient(&count) } else { Some(total) };
    match result {
        Some(result) => store.id_of(&result.into()),
        None => Ok(None),
    }
}
