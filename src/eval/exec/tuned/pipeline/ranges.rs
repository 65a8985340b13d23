//! The steps that search a range index: a join, and a fold.

use std::ops::ControlFlow;

use super::{Buffers, Chunk, Pipeline};
use crate::eval::fault::Fault;
use crate::eval::operators::range_fold;
use crate::eval::plan::{Operand, PlanStep, Probe, Within};
use crate::eval::storage::Run;
use crate::term::TermId;

/// A search counts as this many rows of work.
const SEARCH_ROWS: usize = 4;

pub(super) struct RangeProbe<'p> {
    pub probe: &'p Probe,
    pub within: &'p Within,
    pub runs: &'p [Run],
}

impl Pipeline<'_> {
    pub(super) fn range_join(
        &mut self,
        number: usize,
        RangeProbe { probe, within, runs }: RangeProbe<'_>,
        input: Chunk<'_>,
        own: &mut Buffers,
        later: &mut [Buffers],
    ) -> Result<(), Fault> {
        let step = &self.plan.steps[number];
        for row in input.rows() {
            let key = probe.key_for(row);
            let mut tried = 0;
            for run in runs {
                let terms = self.worker.store.terms();
                let Some(region) = run.region(&within.order, &key, within.limits_for(row), terms) else { continue };
                let end = run.each_row(&region, |found| {
                    emit_extended(step, row, found, &mut own.output);
                    tried += 1;
                    match self.has_enough(number, tried, own, later) {
                        Ok(false) => ControlFlow::Continue(()),
                        end => ControlFlow::Break(end),
                    }
                });
                if end.break_value().transpose()?.is_some() {
                    break;
                }
            }
            self.end_search(number, own, later)?;
        }
        self.count_work(SEARCH_ROWS * input.rows().len())
    }

    pub(super) fn range_fold(
        &mut self,
        step: &PlanStep,
        probe: &Probe,
        within: &Within,
        is_partial: bool,
        input: Chunk<'_>,
        own: &mut Buffers,
    ) -> Result<(), Fault> {
        let runs = self.tables[probe.table].range_index(&within.order).unwrap_or_default();
        for row in input.rows() {
            if let Some(result) = range_fold(runs, probe, within, is_partial, row, &mut self.worker.store)? {
                emit_extended(step, row, &[result], &mut own.output);
            }
        }
        self.count_work(SEARCH_ROWS * input.rows().len())
    }
}

/// Appends what a step passes on, for an input row and the values that it `adds` to that.
#[inline]
fn emit_extended(step: &PlanStep, row: &[TermId], adds: &[TermId], output: &mut Vec<TermId>) {
    output.extend(step.output.iter().map(|&operand| match operand {
        Operand::Slot(slot, negate) if slot >= row.len() => adds[slot - row.len()].negated_if(negate),
        _ => operand.value(row),
    }));
}
