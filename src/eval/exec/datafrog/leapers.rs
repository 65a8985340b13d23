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

/// Stops a leapjoin, which has no other way out: once it is on, no prefix has an extension.
pub(super) struct Brake<'a> {
    runtime: Runtime<'a>,
    made: Cell<usize>,
    unchecked: Cell<usize>,
    /// Whether the join has made more rows than the question needs for now.
    is_cut: Cell<bool>,
    fault: RefCell<Option<Fault>>,
}

impl<'a> Brake<'a> {
    pub fn new(runtime: Runtime<'a>) -> Self {
        Self {
            runtime,
            made: Cell::new(0),
            unchecked: Cell::new(0),
            is_cut: Cell::new(false),
            fault: RefCell::new(None),
        }
    }

    #[inline]
    pub fn count_row(&self) {
        self.made.update(|made| made + 1);
        self.unchecked.update(|unchecked| unchecked + 1);
    }

    #[inline]
    fn is_on(&self) -> bool {
        self.is_cut.get() || self.fault.borrow().is_some()
    }

    fn fail(&self, fault: Fault) {
        self.fault.replace(Some(fault));
    }

    #[inline]
    fn check(&self) {
        self.unchecked.update(|unchecked| unchecked + 1);
        if self.runtime.allowance.is_some_and(|allowance| self.made.get() > allowance) {
            self.is_cut.set(true);
        }
        if self.unchecked.get() >= CHECKED_ROWS && !self.is_on() {
            self.runtime.watch.add_progress(self.unchecked.take());
            // The rows lie in a vector that doubles, and are then sorted.
            if let Err(error) = self.runtime.watch.check_room(2 * self.made.get() * size_of::<Row>()) {
                self.fail(error.into());
            }
        }
    }

    /// How many rows the join has made, repeats included, and whether it was cut short.
    pub fn release(self) -> Result<(usize, bool), Fault> {
        match self.fault.into_inner() {
            Some(fault) => Err(fault),
            None => Ok((self.made.get(), self.is_cut.get())),
        }
    }
}

impl<'leap> Leaper<'leap, Row, Row> for &Brake<'_> {
    /// To datafrog, the greatest count means that a leaper allows anything and proposes nothing.
    #[inline]
    fn count(&mut self, _: &Row) -> usize {
        self.check();
        if self.is_on() { 0 } else { usize::MAX }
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
