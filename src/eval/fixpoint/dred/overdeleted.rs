//! The rows that one repair will take out, since they may rest on a change.

use hashbrown::{HashMap, HashSet};

use crate::compile::{Head, LogicalProgram, TableId};
use crate::eval::exec::{Run, Runner};
use crate::eval::fixpoint::halt::Halt;
use crate::eval::storage::{Table, Tables};
use crate::term::{TermId, Terms};

struct Candidates {
    /// Every row that has been named.
    named: Table,
    /// Those of them that the table really has, end to end.
    present: Vec<TermId>,
}

pub(super) struct Overdeleted {
    rows: HashMap<TableId, Candidates>,
    /// The tables whose named rows have not been followed up.
    fresh: HashSet<TableId>,
    /// The calls of each tabled procedure that must be made again.
    calls: HashSet<(usize, u32)>,
    /// One run that gives more rows than this is not worth finishing.
    most_rows: usize,
}

impl Overdeleted {
    pub fn new(most_rows: usize) -> Self {
        Self { rows: HashMap::new(), fresh: HashSet::new(), calls: HashSet::new(), most_rows }
    }

    fn sink(&mut self, id: TableId, tables: &Tables) -> &Table {
        self.fresh.insert(id);
        let none = || Candidates { named: Table::new(tables[id].width()), present: Vec::new() };
        &self.rows.entry(id).or_insert_with(none).named
    }

    pub fn add_rows(&mut self, id: TableId, cells: &[TermId], tables: &Tables, terms: &Terms) {
        self.sink(id, tables).offer(cells, terms);
    }

    /// Returns whether the call is new here.
    pub fn add_call(&mut self, procedure: usize, call: u32) -> bool {
        self.calls.insert((procedure, call))
    }

    /// Adds the rows that a run gives. Demands are never taken back, since a spare one does no harm.
    pub fn add_heads(
        &mut self,
        run: Run<'_>,
        rules: &LogicalProgram,
        runner: &mut Runner,
        tables: &mut Tables,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        let Head::Table(head) = &run.rule.head else { return Ok(()) };
        if rules.is_magic(head.relation) {
            return Ok(());
        }
        let allowance = runner.allowance.replace(self.most_rows);
        let run = Run { sink: Some(self.sink(head.relation, tables)), ..run };
        let result = runner.run(rules, run, tables, terms);
        runner.allowance = allowance;
        if result?.is_cut { Err(Halt::BeyondRepair) } else { Ok(()) }
    }

    /// The next table with rows that have not been followed up, and those rows.
    pub fn next(&mut self, tables: &Tables) -> Option<(TableId, Vec<TermId>)> {
        let id = *self.fresh.iter().next()?;
        self.fresh.remove(&id);
        let Candidates { named, present } = self.rows.get_mut(&id)?;
        let new_rows = named.take_new_rows();
        let rows = new_rows.chunks_exact(named.width()).filter(|row| tables[id].contains(row));
        let cells: Vec<TermId> = rows.flatten().copied().collect();
        present.extend(&cells);
        Some((id, cells))
    }

    /// All the rows to take out of each table.
    pub fn into_rows(self) -> impl Iterator<Item = (TableId, Vec<TermId>)> {
        self.rows.into_iter().map(|(id, rows)| (id, rows.present)).filter(|(_, cells)| !cells.is_empty())
    }
}
