//! The datafrog `Iteration` of a recursion, with a `Variable` for each table that grows in it.

use datafrog::{Iteration, Relation, Variable};
use hashbrown::HashMap;

use super::row::{Row, unpack};
use crate::compile::TableId;
use crate::eval::plan::Probe;
use crate::eval::storage::Table;
use crate::term::TermId;

/// An iteration goes on while it has at most this many variables for each one that has changed.
const MOST_PER_CHANGED: usize = 32;

/// The rows that an iteration has derived for one table, end to end.
pub(crate) struct Derived {
    pub table: TableId,
    /// Those that the rules have run on.
    pub stable: Vec<TermId>,
    /// Those of the last round, which they have not.
    pub recent: Vec<TermId>,
}

/// The rows of a table that its stored ones lack.
struct Growing {
    table: TableId,
    width: usize,
    stored_rows: usize,
    new_rows: usize,
    rows: Variable<Row>,
    arrangements: Vec<Arrangement>,
}

/// The same rows as pairs of a key and the rest, which is what datafrog joins.
struct Arrangement {
    /// The table's columns, with the key's first.
    order: Vec<usize>,
    key_width: usize,
    pairs: Variable<(Row, Row)>,
}

impl Arrangement {
    fn pair(&self, row: &Row) -> (Row, Row) {
        let pick = |columns: &[usize]| Row::new(columns.iter().map(|&column| row.columns()[column]));
        let (key, rest) = self.order.split_at(self.key_width);
        (pick(key), pick(rest))
    }
}

pub(super) struct Variables {
    iteration: Iteration,
    /// The arrangements have an iteration of their own, so that they don't lag a round behind.
    arranging: Iteration,
    growing: Vec<Growing>,
    positions: HashMap<TableId, usize>,
}

impl Default for Variables {
    fn default() -> Self {
        Self {
            iteration: Iteration::new(),
            arranging: Iteration::new(),
            growing: Vec::new(),
            positions: HashMap::new(),
        }
    }
}

impl Variables {
    /// Takes rows of a table for the next round.
    pub fn insert(&mut self, id: TableId, table: &Table, mut rows: Relation<Row>) {
        rows.elements.retain(|row| !table.contains(&row.columns()[..table.width()]));
        let position = *self.positions.entry(id).or_insert_with(|| {
            self.growing.push(Growing {
                table: id,
                width: table.width(),
                stored_rows: table.len(),
                new_rows: 0,
                rows: self.iteration.variable("rows"),
                arrangements: Vec::new(),
            });
            self.growing.len() - 1
        });
        self.growing[position].rows.insert(rows);
    }

    /// Ends a round, and returns whether any variable has new rows.
    pub fn changed(&mut self) -> bool {
        let has_changed = self.iteration.changed();
        for growing in &mut self.growing {
            growing.new_rows += growing.rows.recent.borrow().len();
            for arrangement in &growing.arrangements {
                arrangement.pairs.from_map(&growing.rows, |row| arrangement.pair(row));
            }
        }
        self.arranging.changed();
        has_changed
    }

    pub fn changed_tables(&self) -> Vec<TableId> {
        let changed = self.growing.iter().filter(|growing| !growing.rows.recent.borrow().is_empty());
        changed.map(|growing| growing.table).collect()
    }

    /// A table's variable, if the last round has added to it.
    pub fn with_recent_rows(&self, table: TableId) -> Option<Variable<Row>> {
        let rows = &self.growing[*self.positions.get(&table)?].rows;
        let has_recent_rows = !rows.recent.borrow().is_empty();
        has_recent_rows.then(|| rows.clone())
    }

    /// The rows so far of a probe's table, by the probe's key, if the table has a variable.
    pub fn arranged(&mut self, probe: &Probe, order: &[usize]) -> Option<&Variable<(Row, Row)>> {
        let Growing { rows, arrangements, .. } = &mut self.growing[*self.positions.get(&probe.table)?];
        let key_width = probe.key.len();
        let known = arrangements.iter().position(|other| other.order == order && other.key_width == key_width);
        let position = known.unwrap_or_else(|| {
            let pairs = self.arranging.variable_indistinct("pairs");
            let arrangement = Arrangement { order: order.to_vec(), key_width, pairs };
            for batch in rows.stable.borrow().iter().chain([&*rows.recent.borrow()]) {
                arrangement.pairs.insert(Relation::from_map(batch, |row| arrangement.pair(row)));
            }
            self.arranging.changed();
            arrangements.push(arrangement);
            arrangements.len() - 1
        });
        Some(&arrangements[position].pairs)
    }

    /// How many rows the variables have in all.
    pub fn len(&self) -> usize {
        self.growing.iter().map(|growing| growing.new_rows).sum()
    }

    /// Whether any variable has more than `factor` times the rows that its table has stored.
    pub fn have_grown(&self, factor: usize) -> bool {
        self.growing.iter().any(|growing| growing.new_rows > factor.saturating_mul(growing.stored_rows))
    }

    /// Whether a round visits far more variables than have new rows, so that a new iteration would cost less.
    pub fn are_mostly_idle(&self) -> bool {
        self.growing.len() > MOST_PER_CHANGED * self.changed_tables().len()
    }

    pub fn into_derived(self) -> impl Iterator<Item = Derived> {
        self.growing.into_iter().map(|Growing { table, width, rows, .. }| {
            let mut stable = Vec::new();
            for batch in rows.stable.take() {
                stable.append(&mut unpack(&batch, width));
            }
            let recent = unpack(&rows.recent.borrow(), width);
            Derived { table, stable, recent }
        })
    }
}
