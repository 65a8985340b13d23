//! What the steps of a plan compute for one row. Both executors use these, so they mean the same in each.

mod call;
mod fold;
mod matching;
mod range_fold;
mod running_folds;
mod shortcut;
mod store;
mod worker;

pub(crate) use call::{CallLog, Caller, Verdict, append_instances, append_masked};
pub(crate) use fold::{Accumulator, fold};
pub(crate) use matching::could_match;
pub(crate) use range_fold::range_fold;
pub(crate) use running_folds::{Group, RunningFolds, Turnover};
pub(crate) use shortcut::Shortcut;
pub(crate) use store::Store;
pub(crate) use worker::{Runtime, Worker};

use super::fault::Fault;
use super::plan::{Action, PlanStep};
use crate::term::TermId;

/// For a step that reads no table, calls `found` with each extension of the row in the first slots.
#[inline]
pub(crate) fn extend(
    step: &PlanStep,
    slots: &mut [TermId],
    caller: &mut Caller,
    worker: &mut Worker<'_>,
    mut found: impl FnMut(&[TermId]),
) -> Result<(), Fault> {
    match &step.action {
        Action::Differ(left, right) if left.value(slots) != right.value(slots) => found(slots),
        Action::Match(operand, template) => {
            matching::each_match(template, operand.value(slots), slots, worker.store.terms(), &mut found);
        }
        Action::Build { template, interned } => {
            let built = matching::build(template, slots, &mut |form, parts| match &mut worker.store {
                Store::Exclusive(terms) if *interned => terms.compound(form, parts).map(Some),
                store => Ok(store.terms().find_compound(form, parts)),
            })?;
            if let Some(term) = built {
                slots[step.inputs] = term;
                found(slots);
            }
        }
        Action::Call { call, guards } => {
            for number in 0..caller.answer(call, guards, slots, worker)? {
                slots[step.inputs..].copy_from_slice(caller.instance(number, call));
                found(slots);
            }
        }
        _ => {}
    }
    Ok(())
}
