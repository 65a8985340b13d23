//! Dropping repeated rows in the middle of a pipeline, so that later joins do not multiply them.

use crate::term::TermId;
use crate::tuning::Thresholds;

const SLOTS: usize = 1 << 14;
/// After this many rows, the filter goes on only if it has dropped one in [`WORTHWHILE`].
const TRIAL_ROWS: usize = 1 << 16;
const WORTHWHILE: usize = 16;

/// Remembers the latest row for each hash. That misses some repeats, but its memory is fixed, and
/// repeats mostly come close together because the source is sorted.
#[derive(Default)]
pub(super) struct Repeats {
    latest: Vec<TermId>,
    rows: usize,
    dropped: usize,
}

impl Repeats {
    pub fn drop_from(&mut self, cells: &mut Vec<TermId>, width: usize, thresholds: &Thresholds) {
        let before = cells.len() / width;
        if before <= 1 || self.rows >= TRIAL_ROWS && self.dropped * WORTHWHILE < self.rows {
            return;
        }
        if self.latest.is_empty() && before >= thresholds.hashed_repeat_rows {
            // No row starts with this id, so every slot begins empty.
            self.latest = vec![TermId(u32::MAX); SLOTS * width];
        }
        // A width that is known when compiling unrolls the loops.
        let kept = match width {
            1 => self.keep_first(cells, 1),
            2 => self.keep_first(cells, 2),
            3 => self.keep_first(cells, 3),
            4 => self.keep_first(cells, 4),
            _ => self.keep_first(cells, width),
        };
        cells.truncate(kept);
        self.rows += before;
        self.dropped += before - kept / width;
    }

    /// Moves the rows that are no repeats to the front, and returns how many cells they have.
    #[inline(always)]
    fn keep_first(&mut self, cells: &mut [TermId], width: usize) -> usize {
        let mut kept = 0;
        for number in 0..cells.len() / width {
            let start = number * width;
            let row = &cells[start..start + width];
            let hash = row.iter().fold(0u32, |hash, id| (hash.rotate_left(11) ^ id.0).wrapping_mul(0x9E37_79B1));
            let slot = (hash >> (32 - SLOTS.ilog2())) as usize * width;
            let is_repeat = match self.latest.get_mut(slot..slot + width) {
                Some(latest) => replace_row(latest, row),
                None => kept > 0 && *row == cells[kept - width..kept],
            };
            for column in 0..width {
                cells[kept + column] = cells[start + column];
            }
            kept += width * usize::from(!is_repeat);
        }
        kept
    }
}

/// Returns whether the rows were equal. It has no branch to mispredict.
#[inline]
fn replace_row(old: &mut [TermId], new: &[TermId]) -> bool {
    let mut is_same = true;
    for (old, &new) in old.iter_mut().zip(new) {
        is_same &= std::mem::replace(old, new) == new;
    }
    is_same
}
