//! The keys that a question has needed, where a recursion is settled only as far as it is asked.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashSet;

use crate::compile::ir::PredicateId;
use crate::compile::lower::Row;
use crate::procedure::{Attached, Call, Mode, Procedure, Signature, Stop};

type Key = (PredicateId, Row);

#[derive(Default)]
struct Keys {
    settled: HashSet<Key>,
    missed: HashSet<Key>,
}

#[derive(Default)]
pub(crate) struct Misses(Mutex<Keys>);

impl Misses {
    fn keys(&self) -> MutexGuard<'_, Keys> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The keys that were needed since the last time, and are not settled, in order.
    pub fn take(&self) -> Vec<Key> {
        let mut missed = Vec::from_iter(self.keys().missed.drain());
        missed.sort_unstable();
        missed
    }

    /// Returns whether the key is new.
    pub fn settle(&self, key: Key) -> bool {
        self.keys().settled.insert(key)
    }

    /// A procedure that takes a key of `target` and one more argument, and has no answer for its `outputs`.
    pub(super) fn procedure(self: &Arc<Self>, target: PredicateId, width: usize, outputs: usize) -> Arc<Attached> {
        let report = Report { misses: Arc::clone(self), target, width, outputs };
        Arc::new(Attached { signature: report.signature(), procedure: Box::new(report) })
    }
}

struct Report {
    misses: Arc<Misses>,
    target: PredicateId,
    width: usize,
    outputs: usize,
}

impl Procedure for Report {
    /// It is not said never to fail, so it is called only for the keys that the question needs.
    fn signature(&self) -> Signature {
        let mode = "+".repeat(self.width + 1) + &"-".repeat(self.outputs);
        Signature::new("(settle)", [Mode::new(&mode).single()])
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let key = (self.target, (0..self.width).map(|position| call.argument(position).id()).collect());
        let mut keys = self.misses.keys();
        if !keys.settled.contains(&key) {
            keys.missed.insert(key);
        }
        Ok(())
    }
}
