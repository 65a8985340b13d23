//! Keeps the folds of large groups up to date as their rows come and go, so that a repair need not read a group again.

mod leaders;

use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use self::leaders::Leaders;
use super::fold::Accumulator;
use super::store::Store;
use crate::compile::TableId;
use crate::diagnostic::Result;
use crate::term::{Fold, TermId, Terms};

/// A fold of the last column of a table's rows that start with `key`.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    pub table: TableId,
    pub fold: Fold,
    pub key: &'a [TermId],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turnover {
    Came,
    Went,
}

enum State {
    Total(Accumulator),
    Extreme(Leaders),
}

struct Running {
    state: State,
    /// The values that have come or gone since the fold was last wanted, in order.
    changes: Vec<(TermId, Turnover)>,
    /// How many rows the group had when it was last read.
    rows: usize,
}

impl Running {
    /// Takes in the changes, and returns whether the result is still known.
    fn catch_up(&mut self, terms: &Terms) -> bool {
        self.changes.drain(..).all(|(value, turnover)| match (&mut self.state, turnover) {
            (State::Total(total), Turnover::Came) => {
                total.add(value, terms);
                true
            }
            (State::Total(total), Turnover::Went) => total.remove(value, terms),
            (State::Extreme(leaders), Turnover::Came) => leaders.add(value, terms),
            (State::Extreme(leaders), Turnover::Went) => leaders.remove(value, terms),
        })
    }
}

/// The groups of one table that have the same fold, and keys of one width.
struct Grouping {
    fold: Fold,
    key_width: usize,
    groups: HashMap<Vec<TermId>, Running>,
}

impl Grouping {
    fn has(&self, group: Group<'_>) -> bool {
        self.fold == group.fold && self.key_width == group.key.len()
    }
}

type Groupings = HashMap<TableId, Vec<Grouping>>;

/// It keeps nothing until it is started, since from then on it must be told of every change to a table.
#[derive(Default)]
pub(crate) struct RunningFolds(Option<Mutex<Groupings>>);

impl RunningFolds {
    pub fn start(&mut self) {
        self.0.get_or_insert_default();
    }

    pub fn is_started(&self) -> bool {
        self.0.is_some()
    }

    fn groupings(&self) -> Option<MutexGuard<'_, Groupings>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Notes that rows of a table have come or gone.
    pub fn note(&self, table: TableId, cells: &[TermId], width: usize, turnover: Turnover) {
        let Some(mut groupings) = self.groupings() else { return };
        for Grouping { key_width, groups, .. } in groupings.get_mut(&table).into_iter().flatten() {
            for row in cells.chunks_exact(width) {
                let Some(running) = groups.get_mut(&row[..*key_width]) else { continue };
                running.changes.push((row[width - 1], turnover));
                if running.changes.len() > running.rows {
                    groups.remove(&row[..*key_width]);
                }
            }
        }
    }

    /// Drops the groups of a table whose changes it will no longer hear of.
    pub fn forget(&self, table: TableId) {
        if let Some(mut groupings) = self.groupings() {
            groupings.remove(&table);
        }
    }

    /// What a group's fold gives now. If that is not known, its rows must be read and given to [`Self::follow`].
    #[inline]
    pub fn result(&self, group: Group<'_>, store: &mut Store<'_>) -> Option<Result<Option<TermId>>> {
        let mut groupings = self.groupings()?;
        let groups = &mut groupings.get_mut(&group.table)?.iter_mut().find(|grouping| grouping.has(group))?.groups;
        let running = groups.get_mut(group.key)?;
        match (running.catch_up(store.terms()), &running.state) {
            (is_known, State::Extreme(leaders)) => leaders.best().filter(|_| is_known).map(|best| Ok(Some(best))),
            (true, State::Total(total)) => Some(total.result(store)),
            (false, State::Total(_)) => {
                groups.remove(group.key);
                None
            }
        }
    }

    /// Starts to keep a group's fold up to date, from its `values`.
    pub fn follow(&self, group: Group<'_>, values: impl ExactSizeIterator<Item = TermId>, terms: &Terms) {
        let Some(mut groupings) = self.groupings() else { return };
        let own = groupings.entry(group.table).or_default();
        let position = own.iter().position(|grouping| grouping.has(group)).unwrap_or_else(|| {
            own.push(Grouping { fold: group.fold, key_width: group.key.len(), groups: HashMap::new() });
            own.len() - 1
        });
        let groups = &mut own[position].groups;
        let rows = values.len();
        let state = match (group.fold, groups.remove(group.key).map(|running| running.state)) {
            (_, Some(State::Extreme(leaders))) => State::Extreme(leaders.refilled(values, terms)),
            (Fold::Min | Fold::Max, _) => State::Extreme(Leaders::new(group.fold).refilled(values, terms)),
            _ => State::Total(Accumulator::of(group.fold, values, terms)),
        };
        groups.insert(group.key.to_vec(), Running { state, changes: Vec::new(), rows });
    }
}
