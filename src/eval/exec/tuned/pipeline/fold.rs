//! The step that folds each row's group.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Buffers, CHUNK_ROWS, Chunk, Pipeline, emit};
use crate::eval::fault::Fault;
use crate::eval::operators::{Accumulator, Group};
use crate::eval::plan::{PlanStep, Probe};
use crate::eval::storage::Range;
use crate::term::{Fold, TermId};

/// The folds of large groups, by their keys, for the rest of the run.
pub(super) type Remembered = HashMap<SmallVec<[TermId; 4]>, Option<TermId>>;

impl Pipeline<'_> {
    pub(super) fn fold(
        &mut self,
        step: &PlanStep,
        probe: &Probe,
        fold: Fold,
        input: Chunk<'_>,
        own: &mut Buffers,
    ) -> Result<(), Fault> {
        for row in input.rows() {
            own.keys.clear();
            own.keys.extend(probe.key.iter().map(|operand| operand.value(row)));
            let result = match own.folds.as_ref().and_then(|folds| folds.get(&own.keys[..])) {
                Some(&result) => result,
                None => self.fold_group(probe, fold, own)?,
            };
            if let Some(result) = result {
                own.slots.clear();
                own.slots.extend_from_slice(row);
                own.slots.push(result);
                emit(step, &own.slots, &mut own.output);
            }
        }
        Ok(())
    }

    /// The fold of the rows that start with `keys`. Only their last column is read, a chunk at a time.
    fn fold_group(&mut self, probe: &Probe, fold: Fold, own: &mut Buffers) -> Result<Option<TermId>, Fault> {
        let runtime = self.worker.runtime;
        let group = Group { table: probe.table, fold, key: &own.keys };
        if let Some(result) = runtime.folds.result(group, &mut self.worker.store) {
            return Ok(result?);
        }
        let table = &self.tables[probe.table];
        let mut accumulator = Accumulator::new(fold);
        let mut rows = 0;
        for batch in 0..self.batches(probe) {
            self.find(probe, batch, 1, own);
            let Some(&found) = own.ranges.first() else { continue };
            for start in (found.start..found.end).step_by(CHUNK_ROWS) {
                let piece = Range { start, end: found.end.min(start + CHUNK_ROWS as u32), ..found };
                own.cells.clear();
                table.index(probe.index).column(batch, piece, table.width() - 1, &mut own.cells);
                let terms = self.worker.store.terms();
                for &value in &own.cells {
                    accumulator.add(value, terms);
                }
                rows += own.cells.len();
                self.count_work(own.cells.len())?;
            }
        }
        let result = accumulator.result(&mut self.worker.store)?;
        if rows >= runtime.thresholds.running_fold_rows && runtime.folds.is_started() {
            own.cells.clear();
            table.index(probe.index).collect(&own.keys, &mut own.cells);
            let values = own.cells.chunks_exact(table.width()).map(|row| row[row.len() - 1]);
            runtime.folds.follow(Group { table: probe.table, fold, key: &own.keys }, values, self.worker.store.terms());
        }
        if rows >= runtime.thresholds.remembered_fold_rows {
            own.folds.get_or_insert_default().insert(own.keys[..].into(), result);
        }
        Ok(result)
    }
}
