//! Keeping what was derived right, when facts go or when a table that was taken as complete grows.
//!
//! Every row that may rest on the change is taken out at once. The rules that could still give one
//! get it in their inboxes, and check it when a question next needs them.

use hashbrown::{HashMap, HashSet};

use crate::compile::{Head, Literal, LogicalProgram, Rule, TableId, Task, Withdrawn};
use crate::eval::exec::runner::{Plans, Rows, Run, Runner};
use crate::eval::fixpoint::{Fixpoint, Halt, Inbox};
use crate::eval::storage::{Table, Tables};
use crate::eval::tabling::calls::{Calls, REQUESTS};
use crate::term::{TermId, Terms};

/// Repairs for one question may always touch this many values. Past that and a quarter of all the
/// derived ones, starting afresh is cheaper.
const LEAST_REPAIR: usize = 1 << 12;

/// A rule, the position of the listed rows in it, and whether the variant doubts or derives.
type VariantKey = (usize, usize, bool);

#[derive(Default)]
pub(crate) struct Revision {
    /// Whether a change has been made that could reach a table which was taken as complete.
    pub is_on: bool,
    /// The values that repairs have touched for this question, and since the last fresh start.
    pub spent: usize,
    churn: usize,
    /// For each rule, the rows that have come to its complete tables since it ran.
    late: HashMap<usize, Inbox>,
    variants: HashMap<VariantKey, Option<(Plans, Rule)>>,
}

impl Revision {
    fn variant<'a>(
        &'a mut self,
        rules: &LogicalProgram,
        key: VariantKey,
        cells: &'a [TermId],
        tables: &Tables,
    ) -> Option<Run<'a>> {
        let (plans, rule) = self
            .variants
            .entry(key)
            .or_insert_with(|| {
                let (rule, position) = (&rules.rules[key.0], key.1);
                let variant = match rule.body.get(position).and_then(|literal| literal.atom()) {
                    Some(atom) if key.2 => rule.overdeleting(position, tables[atom.relation].width()),
                    Some(atom) => rule.for_keys(position, tables[atom.relation].width()),
                    None => rule.rederiving(rules),
                };
                variant.map(|rule| (Plans::new(&rule), rule))
            })
            .as_mut()?;
        Some(Run { rows: Rows::Foreign(rule.body.len() - 1, cells), rule, plans, sink: None })
    }

    /// The run for rows that a revision left in a rule's inbox.
    pub fn rederiving<'a>(
        &'a mut self,
        rules: &LogicalProgram,
        rule: usize,
        position: usize,
        cells: &'a [TermId],
        tables: &Tables,
    ) -> Option<Run<'a>> {
        self.variant(rules, (rule, position, false), cells, tables)
    }
}

/// The rows that one repair has called into doubt.
#[derive(Default)]
struct Doubts {
    /// Each table's doubtful rows, and those of them that the table really has.
    rows: HashMap<TableId, (Table, Vec<TermId>)>,
    /// The tables whose doubtful rows have not been followed up.
    fresh: HashSet<TableId>,
    /// The calls of each service that must be made again.
    calls: HashSet<(usize, u32)>,
    /// One run that gives more rows than this is not worth finishing.
    most_rows: usize,
}

impl Doubts {
    fn sink(&mut self, id: TableId, tables: &Tables) -> &Table {
        self.fresh.insert(id);
        &self.rows.entry(id).or_insert_with(|| (Table::new(tables[id].width(), None), Vec::new())).0
    }

    /// Doubts the rows that a run gives.
    fn gather(
        &mut self,
        head: TableId,
        run: Run<'_>,
        rules: &LogicalProgram,
        runner: &mut Runner,
        tables: &mut Tables,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        let allowance = runner.allowance.replace(self.most_rows);
        let run = Run { sink: Some(self.sink(head, tables)), ..run };
        let result = runner.run(rules, run, tables, terms);
        runner.allowance = allowance;
        if result?.1 { Err(Halt::Stale) } else { Ok(()) }
    }

    /// The next table with rows newly in doubt, and those rows.
    fn next(&mut self, tables: &Tables) -> Option<(TableId, Vec<TermId>)> {
        let id = *self.fresh.iter().next()?;
        self.fresh.remove(&id);
        let (doubted, all) = self.rows.get_mut(&id)?;
        let cells = doubted.take_new_rows();
        let present = cells.chunks_exact(doubted.width()).filter(|row| tables[id].index(0).contains(row));
        let cells: Vec<TermId> = present.flatten().copied().collect();
        all.extend(&cells);
        Some((id, cells))
    }
}

impl Fixpoint {
    /// Whether so much has been repaired that spare demands and records weigh more than a fresh start.
    pub fn is_worn(&self) -> bool {
        self.revision.churn > 64 * LEAST_REPAIR + 2 * self.derived_values
    }

    /// Gets ready for a change to facts that something has taken as complete. What a call learned
    /// through the cache is not on record, so every such call must be made again.
    pub fn begin_revision(&mut self, terms: &mut Terms) -> Result<(), Halt> {
        self.revision.is_on = true;
        self.runner.cache.clear();
        let mut doubts = self.no_doubts();
        let has_read = self.services.iter().any(Calls::has_read);
        for service in (0..self.services.len()).filter(|_| has_read) {
            let calls = self.services[service].untraceable();
            self.doubt_calls(service, calls, &mut doubts, terms)?;
        }
        self.settle(doubts, terms)
    }

    /// Takes out these facts and rules, and whatever may rest on them.
    pub fn withdraw(&mut self, withdrawn: &Withdrawn, terms: &mut Terms) -> Result<(), Halt> {
        let mut doubts = self.no_doubts();
        for (&predicate, cells) in &withdrawn.rows {
            doubts.sink(TableId::Facts(predicate), &self.tables).offer(cells, terms);
        }
        for rule in if withdrawn.has_clauses() { self.goals.forget(withdrawn) } else { Vec::new() } {
            self.retire(rule, &mut doubts, terms)?;
        }
        self.settle(doubts, terms)
    }

    /// Doubts all that a rule has given, and cuts it off from the tables.
    fn retire(&mut self, number: usize, doubts: &mut Doubts, terms: &mut Terms) -> Result<(), Halt> {
        let (rules, state) = (&self.goals.logical, &self.rules[number]);
        let rule = &rules.rules[number];
        if let Head::Table(head) = &rule.head
            && let Some(variant) = rule.overdeleting_all().filter(|_| state.has_run && !rules.is_magic(head.relation))
        {
            let run = Run { rule: &variant, plans: &mut Plans::new(&variant), rows: Rows::All, sink: None };
            doubts.gather(head.relation, run, rules, &mut self.runner, &mut self.tables, terms)?;
        }
        self.cut_off(&[number]);
        Ok(())
    }

    /// Sees to it that these rules, which are in order, never run again.
    pub fn cut_off(&mut self, numbers: &[usize]) {
        let mut tables = HashSet::new();
        for &number in numbers {
            let (rule, state) = (&self.goals.logical.rules[number], &mut self.rules[number]);
            let head = if let Head::Table(head) = &rule.head { Some(head) } else { None };
            tables.extend(rule.body.iter().filter_map(Literal::atom).chain(head).map(|atom| atom.relation));
            (state.inbox, state.has_run) = (Some(Inbox::default()), false);
            self.revision.late.remove(&number);
        }
        let stays = |node: Task| !matches!(node, Task::Rule(rule) if numbers.binary_search(&rule).is_ok());
        for id in tables {
            let Table { readers, wary, writers, .. } = &mut self.tables[id];
            [readers, wary].into_iter().for_each(|nodes| nodes.retain(|&(node, _)| stays(node)));
            writers.retain(|&rule| stays(Task::Rule(rule)));
        }
    }

    fn no_doubts(&self) -> Doubts {
        Doubts { most_rows: LEAST_REPAIR.max(self.derived_values), ..Doubts::default() }
    }

    /// Tells those that took a table as complete of its last round's rows.
    pub fn note_late_rows(&mut self, id: TableId) {
        let (table, mut cells) = (&self.tables[id], Vec::new());
        if table.wary.is_empty() {
            return;
        }
        let (batch, rows) = table.recent();
        table.index(0).unpack(batch, 0..rows, &mut cells);
        self.revision.churn += cells.len();
        for &(node, position) in &table.wary {
            match node {
                Task::Rule(rule) if !self.rules[rule].has_run => {}
                Task::Rule(rule) => self.revision.late.entry(rule).or_default().at(position).extend(&cells),
                Task::Calls(service) => self.services[service].note_change(position, &cells, table.width()),
            }
        }
    }

    /// Takes out what these nodes derived from the lack of rows that have come since, and halts if
    /// there were any such rows. No table may have rows on offer.
    #[inline]
    pub fn heed_late_rows(&mut self, nodes: impl Iterator<Item = Task>, terms: &mut Terms) -> Result<(), Halt> {
        if !self.revision.is_on {
            return Ok(());
        }
        let (mut doubts, mut is_any) = (self.no_doubts(), false);
        for node in nodes {
            match node {
                Task::Rule(rule) => {
                    for (position, cells) in self.revision.late.remove(&rule).unwrap_or_default().0 {
                        self.doubt_heads(rule, position, &cells, &mut doubts, terms)?;
                        is_any = true;
                    }
                }
                Task::Calls(service) => {
                    let calls = self.services[service].take_suspects();
                    is_any |= !calls.is_empty();
                    self.doubt_calls(service, calls, &mut doubts, terms)?;
                }
            }
        }
        if is_any { self.settle(doubts, terms).and(Err(Halt::Revised)) } else { Ok(()) }
    }

    fn spend(&mut self, values: usize) -> Result<(), Halt> {
        (self.revision.spent, self.revision.churn) = (self.revision.spent + values, self.revision.churn + values);
        if self.revision.spent > LEAST_REPAIR.max(self.derived_values / 4) { Err(Halt::Stale) } else { Ok(()) }
    }

    /// Doubts what a rule may have derived from these rows of one of its literals.
    fn doubt_heads(
        &mut self,
        rule: usize,
        position: usize,
        cells: &[TermId],
        doubts: &mut Doubts,
        terms: &mut Terms,
    ) -> Result<(), Halt> {
        let (rules, state) = (&self.goals.logical, &mut self.rules[rule]);
        if !state.has_run {
            return Ok(());
        }
        let literal = &rules.rules[rule].body[position];
        if let Some(table) = literal.atom().filter(|_| literal.needs_complete()).map(|key| &self.tables[key.relation]) {
            state.room(position, cells.len() / table.width(), table).into_iter().for_each(|room| room.extend(cells));
        }
        if let Head::Table(head) = &rules.rules[rule].head
            && !rules.is_magic(head.relation)
            && let Some(run) = self.revision.variant(rules, (rule, position, true), cells, &self.tables)
        {
            doubts.gather(head.relation, run, rules, &mut self.runner, &mut self.tables, terms)?;
        }
        Ok(())
    }

    fn doubt_calls(
        &mut self,
        service: usize,
        mut calls: Vec<u32>,
        doubts: &mut Doubts,
        terms: &Terms,
    ) -> Result<(), Halt> {
        calls.retain(|&call| doubts.calls.insert((service, call)));
        if calls.is_empty() {
            return Ok(());
        }
        self.spend(calls.len())?;
        self.runner.cache.clear();
        let spec = &self.goals.procedures[service];
        for (table, cells) in self.services[service].reopen(&calls, spec, &mut self.tables, terms) {
            doubts.sink(table, &self.tables).offer(&cells, terms);
        }
        Ok(())
    }

    /// Spreads the doubts through tables that are still whole, and then takes all those rows out.
    fn settle(&mut self, mut doubts: Doubts, terms: &mut Terms) -> Result<(), Halt> {
        self.settled.clear();
        while let Some((id, cells)) = doubts.next(&self.tables) {
            if cells.is_empty() {
                continue;
            }

            self.spend(cells.len())?;
            let table = &self.tables[id];
            let width = table.width();
            for (node, position) in [&table.readers[..], &table.wary[..]].concat() {
                match node {
                    Task::Rule(rule) => self.doubt_heads(rule, position, &cells, &mut doubts, terms)?,
                    Task::Calls(_) if position == REQUESTS => {}
                    Task::Calls(service) => {
                        self.services[service].note_change(position, &cells, width);
                        let calls = self.services[service].take_suspects();
                        self.doubt_calls(service, calls, &mut doubts, terms)?;
                    }
                }
            }
        }
        for (id, (_, cells)) in doubts.rows.into_iter().filter(|(_, (_, cells))| !cells.is_empty()) {
            self.take_out(id, &cells, terms);
        }
        Ok(())
    }

    fn take_out(&mut self, id: TableId, cells: &[TermId], terms: &Terms) {
        self.tables[id].remove(cells);
        self.tables[id].elect(cells, terms);
        if let TableId::Derived(_) = id {
            self.derived_values -= cells.len();
            self.runner.kept_rows -= cells.len() / self.tables[id].width();
        }
        let table = &self.tables[id];
        for &(node, position) in &table.readers {
            let Task::Rule(rule) = node else { continue };
            let unseen =
                self.rules[rule].inbox.iter_mut().flat_map(|inbox| &mut inbox.0).find(|mail| mail.0 == position);
            if let Some((_, unseen)) = unseen {
                *unseen = unseen
                    .chunks_exact(table.width())
                    .filter(|row| table.index(0).contains(row))
                    .flatten()
                    .copied()
                    .collect();
            }
        }
        for &rule in &table.writers {
            let past_body = self.goals.logical.rules[rule].body.len();
            self.rules[rule]
                .room(past_body, cells.len() / table.width(), table)
                .into_iter()
                .for_each(|room| room.extend(cells));
        }
        for (calls, service) in self.services.iter_mut().zip(&self.goals.procedures) {
            if service.affirmed == id {
                calls.repeat_those_giving(cells, table.width(), terms);
            }
        }
    }
}
