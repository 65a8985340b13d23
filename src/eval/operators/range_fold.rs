//! A fold over the rows that lie within some limits.

use super::store::Store;
use crate::diagnostic::Result;
use crate::eval::plan::{Probe, Within};
use crate::eval::storage::{Run, Total};
use crate::term::{Fold, Number, TermId};

/// The fold for one input row. If it `is_partial`, a value that is no number is its result.
#[inline]
pub(crate) fn range_fold(
    runs: &[Run],
    probe: &Probe,
    within: &Within,
    is_partial: bool,
    row: &[TermId],
    store: &mut Store<'_>,
) -> Result<Option<TermId>> {
    let terms = store.terms();
    let key = probe.key_for(row);
    let mut total = Total::EMPTY;
    for run in runs {
        if let Some(region) = run.region(&within.order, &key, within.limits_for(row), terms) {
            run.fold(&region, &mut total, terms);
        }
    }
    let result = match within.order.fold {
        Some(Fold::Count) => return Ok(TermId::natural(total.count as u64)),
        _ if total.stray.is_some() => return Ok(total.stray.filter(|_| is_partial)),
        Some(Fold::Sum) => Some(total.sum),
        Some(Fold::Mean) => total.sum.quotient(&Number::from(total.count)),
        _ => return Ok(total.best),
    };
    result.map(|result| store.id_of(&result.into())).transpose()
}
