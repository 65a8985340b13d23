//! belfrog's own `Leaper`s, which stand in a leapjoin beside datafrog's.

use std::cell::{Cell, RefCell};

use datafrog::{Leaper, Leapers};
use typed_arena::Arena;

use super::row::Row;
use crate::eval::fault::Fault;
use crate::eval::operators::Runtime;

/// The limits are checked whenever a join has made or tried this many more rows.
const CHECKED_ROWS: usize = 1 << 13;

/// A relation that is computed for each prefix and never stored: an attached procedure, or a term's parts.
/// It must come after its brake among the leapers.
pub(super) struct Computed<'leap, F> {
    /// Appends the extensions of a prefix.
    compute: F,
    /// A leaper proposes references, so what it computes must outlive the join.
    arena: &'leap Arena<Row>,
    brake: &'leap Brake<'leap>,
    extensions: Vec<Row>,
}

impl<'leap, F: FnMut(&Row, &mut Vec<Row>) -> Result<(), Fault>> Computed<'leap, F> {
    pub fn new(arena: &'leap Arena<Row>, brake: &'leap Brake<'leap>, compute: F) -> Self {
        Self { compute, arena, brake, extensions: Vec::new() }
    }
}

impl<'leap, F: FnMut(&Row, &mut Vec<Row>) -> Result<(), Fault>> Leaper<'leap, Row, Row> for Computed<'leap, F> {
    fn count(&mut self, prefix: &Row) -> usize {
        self.extensions.clear();
        if !self.brake.is_on()
            && let Err(fault) = (self.compute)(prefix, &mut self.extensions)
        {
            self.brake.fail(fault);
        }
        self.extensions.len()
    }

    fn propose(&mut self, _: &Row, values: &mut Vec<&'leap Row>) {
        values.extend(&*self.arena.alloc_extend(self.extensions.drain(..)));
    }

    fn intersect(&mut self, _: &Row, values: &mut Vec<&'leap Row>) {
        values.retain(|value| self.extensions.contains(value));
    }
}

/// Stops a leapjoin, which has no other way out, at a fault or a full slice. Once it is on, no prefix has an extension.
pub(super) struct Brake<'a> {
    runtime: Runtime<'a>,
    prefixes: Cell<usize>,
    made: Cell<usize>,
    unchecked: Cell<usize>,
    stopped_at: Cell<Option<usize>>,
    fault: RefCell<Option<Fault>>,
}

/// How far a join has got.
pub(super) struct Braked {
    /// Its rows, repeats included.
    pub made: usize,
    /// The first prefix that it has left for another slice.
    pub stopped_at: Option<usize>,
}

impl<'a> Brake<'a> {
    pub fn new(runtime: Runtime<'a>) -> Self {
        Self {
            runtime,
            prefixes: Cell::new(0),
            made: Cell::new(0),
            unchecked: Cell::new(0),
            stopped_at: Cell::new(None),
            fault: RefCell::new(None),
        }
    }

    #[inline]
    pub fn count_row(&self) {
        self.made.update(|made| made + 1);
        self.count_try();
    }

    #[inline]
    pub fn count_try(&self) {
        self.unchecked.update(|unchecked| unchecked + 1);
    }

    #[inline]
    fn is_on(&self) -> bool {
        self.stopped_at.get().is_some()
    }

    fn stop(&self) {
        self.stopped_at.set(Some(self.prefixes.get()));
    }

    fn fail(&self, fault: Fault) {
        self.fault.replace(Some(fault));
        self.stop();
    }

    /// Whether the join may go on to its next prefix.
    #[inline]
    fn lets_through(&self) -> bool {
        if self.is_on() {
            return false;
        }
        if self.made.get() >= self.runtime.thresholds.slice_rows {
            self.stop();
        } else if self.unchecked.get() >= CHECKED_ROWS {
            self.runtime.watch.add_progress(self.unchecked.take());
            if let Err(error) = self.runtime.watch.check() {
                self.fail(error.into());
            }
        }
        self.prefixes.update(|prefixes| prefixes + 1);
        self.count_try();
        !self.is_on()
    }

    pub fn release(self) -> Result<Braked, Fault> {
        if let Some(fault) = self.fault.into_inner() {
            return Err(fault);
        }
        self.runtime.watch.check()?;
        Ok(Braked { made: self.made.get(), stopped_at: self.stopped_at.get() })
    }
}

impl<'leap> Leaper<'leap, Row, Row> for &Brake<'_> {
    /// To datafrog, the greatest count means that a leaper allows anything and proposes nothing.
    #[inline]
    fn count(&mut self, _: &Row) -> usize {
        if self.lets_through() { usize::MAX } else { 0 }
    }

    fn propose(&mut self, _: &Row, _: &mut Vec<&'leap Row>) {}

    fn intersect(&mut self, _: &Row, _: &mut Vec<&'leap Row>) {}
}

/// Any number of leapers. datafrog itself takes only tuples of them.
pub(super) struct AllOf<'a, 'leap>(pub Vec<Box<dyn Leaper<'leap, Row, Row> + 'a>>);

impl<'leap> Leapers<'leap, Row, Row> for AllOf<'_, 'leap> {
    fn for_each_count(&mut self, prefix: &Row, mut report: impl FnMut(usize, usize)) {
        for (position, leaper) in self.0.iter_mut().enumerate() {
            report(position, leaper.count(prefix));
        }
    }

    fn propose(&mut self, prefix: &Row, proposer: usize, values: &mut Vec<&'leap Row>) {
        self.0[proposer].propose(prefix, values);
    }

    fn intersect(&mut self, prefix: &Row, proposer: usize, values: &mut Vec<&'leap Row>) {
        for (position, leaper) in self.0.iter_mut().enumerate() {
            if position != proposer {
                leaper.intersect(prefix, values);
            }
        }
    }
}
