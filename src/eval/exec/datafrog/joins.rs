//! Each step of a plan as one of datafrog's joins. In the rules above them, `row` has the bindings so far.
//!
//! A plan's `prefix`, `skips_recent` and `semijoin_end` only save work, and are not used here.

use std::ops::ControlFlow;

use datafrog::{Relation, RelationLeaper};
use hashbrown::HashSet;
use typed_arena::Arena;

use super::leapers::{AllOf, Brake, Computed};
use super::row::Row;
use super::variables::Variables;
use crate::eval::fault::Fault;
use crate::eval::operators::{CallLog, Caller, Runtime, Worker, extend, fold, range_fold};
use crate::eval::plan::{Action, Operand, PlanStep, Probe};
use crate::eval::storage::Tables;
use crate::term::TermId;

pub(super) struct Joins<'a> {
    tables: &'a Tables,
    variables: &'a mut Variables,
    worker: Worker<'a>,
    caller: Caller,
}

impl<'a> Joins<'a> {
    pub fn new(tables: &'a Tables, variables: &'a mut Variables, worker: Worker<'a>) -> Self {
        Self { tables, variables, worker, caller: Caller::default() }
    }

    pub fn runtime(&self) -> Runtime<'a> {
        self.worker.runtime
    }

    pub fn take_call_log(&mut self) -> CallLog {
        self.caller.take_log()
    }

    /// What a step passes on for these rows, or for as many of them as the brake lets through.
    pub fn apply(&mut self, step: &PlanStep, rows: &Relation<Row>, brake: &Brake<'_>) -> Result<Relation<Row>, Fault> {
        // What the step passes on, for a row and the values of its slots from `first` on.
        let output = |row: &Row, first: usize, added: &Row| {
            brake.count_row();
            Row::new(step.output.iter().map(|&operand| match operand {
                Operand::Slot(slot, negate) if slot >= first => added.columns()[slot - first].negated_if(negate),
                _ => operand.value(row.columns()),
            }))
        };
        let pass = |row: &Row| output(row, step.slots, row);
        let extended = |row: &Row, added: &Row| output(row, step.inputs, added);
        Ok(match &step.action {
            // out(..) :- row(..).
            Action::Copy => Relation::from_map(rows, pass),

            // out(.., rest) :- row(.., key), table(key, rest), rest within the limits.
            Action::Join { probe, within: Some(within) } => {
                let runs = self.tables[probe.table].range_index(&within.order).unwrap_or_default();
                let derived = self.derived_matches(probe, &keys(probe, rows));
                let terms = self.worker.store.terms();
                let arena = Arena::new();
                let found = Computed::new(&arena, brake, |row, extensions| {
                    let key = probe.key_for(row.columns());
                    for run in runs {
                        if let Some(region) = run.region(&within.order, &key, within.limits_for(row.columns()), terms) {
                            let _ = run.each_row::<()>(&region, |found| {
                                extensions.push(Row::copied(&found[key.len()..]));
                                ControlFlow::Continue(())
                            });
                        }
                    }
                    extensions.extend(group(&derived, &Row::copied(&key)).iter().map(|(_, rest)| rest.clone()));
                    Ok(())
                });
                Relation::from_leapjoin(rows, (brake, found), |row, rest| {
                    output(row, step.inputs + probe.key.len(), rest)
                })
            }

            // out(.., rest) :- row(.., key), table(key, rest).
            Action::Join { probe, within: None } => {
                let matches = self.matches(probe, &keys(probe, rows));
                let extension = matches.extend_with(|row| pick(&probe.key, row));
                let joined = |row: &Row, rest: &Row| output(row, step.inputs + probe.key.len(), rest);
                Relation::from_leapjoin(rows, (extension, brake), joined)
            }

            // out(.., x) :- row(.., a, b), first(a, x), second(b, x).
            Action::Intersect(probes) => {
                let matches: Vec<_> = probes.iter().map(|probe| self.matches(probe, &keys(probe, rows))).collect();
                let mut leapers = AllOf(vec![Box::new(brake)]);
                for (probe, matches) in probes.iter().zip(&matches) {
                    leapers.0.push(Box::new(matches.extend_with(|row| pick(&probe.key, row))));
                }
                Relation::from_leapjoin(rows, leapers, extended)
            }

            // out(..) :- row(.., key), table(key, _).
            Action::Exists { probe, wanted: true } => {
                Relation::from_join(&by_key(probe, rows), &self.found_keys(probe, rows), |_, row, ()| pass(row))
            }

            // out(..) :- row(.., key), !table(key, _).
            Action::Exists { probe, wanted: false } => {
                let found = self.found_keys(probe, rows);
                let leaper = found.filter_anti(|row| (pick(&probe.key, row), ()));
                Relation::from_leapjoin(rows, leaper, |row, ()| pass(row))
            }

            // out(..) :- row(.., key, except), at_least <= count { table(key, rest), rest != except }.
            Action::Tally { probe, at_least, except } => {
                let matches = self.matches(probe, &keys(probe, rows));
                let has_enough = |row: &&Row| {
                    let group = group(&matches, &pick(&probe.key, row));
                    let except = except.as_ref().map(|except| pick(except, row));
                    let is_counted =
                        except.is_some_and(|except| group.binary_search_by(|(_, rest)| rest.cmp(&except)).is_ok());
                    group.len() >= at_least + usize::from(is_counted)
                };
                rows.iter().filter(has_enough).map(pass).collect()
            }

            // out(.., result) :- row(.., key), result = fold { value : table(key, .., value) }.
            Action::Fold { probe, fold: kind } => {
                let keys = keys(probe, rows);
                let matches = self.matches(probe, &keys);
                let last = self.tables[probe.table].width() - probe.key.len() - 1;
                let mut results = Vec::new();
                for (key, ()) in keys.elements {
                    let values = group(&matches, &key).iter().map(|(_, rest)| rest.columns()[last]);
                    if let Some(result) = fold(*kind, values, &mut self.worker.store)? {
                        results.push((key, Row::new([result])));
                    }
                }
                Relation::from_join(&by_key(probe, rows), &results.into(), |_, row, result| extended(row, result))
            }

            // out(.., result) :- row(.., key), result = fold { value : table(key, rest, value), rest within the limits }.
            Action::RangeFold { probe, within, is_partial } => {
                let runs = self.tables[probe.table].range_index(&within.order).unwrap_or_default();
                let arena = Arena::new();
                let folded = Computed::new(&arena, brake, |row, extensions| {
                    let result = range_fold(runs, probe, within, *is_partial, row.columns(), &mut self.worker.store)?;
                    extensions.extend(result.map(|result| Row::new([result])));
                    Ok(())
                });
                Relation::from_leapjoin(rows, (brake, folded), extended)
            }

            // out(.., outputs) :- row(.., inputs), procedure(inputs, outputs).
            Action::Call { .. } | Action::Match(..) | Action::Build { .. } | Action::Differ(..) => {
                let arena = Arena::new();
                let mut slots = vec![TermId::default(); step.slots];
                let computed = Computed::new(&arena, brake, |row, extensions| {
                    slots[..step.inputs].copy_from_slice(&row.columns()[..step.inputs]);
                    let found = |slots: &[TermId]| extensions.push(Row::copied(&slots[step.inputs..]));
                    extend(step, &mut slots, &mut self.caller, &mut self.worker, found)
                });
                Relation::from_leapjoin(rows, (brake, computed), extended)
            }
        })
    }

    /// Those of the rows' keys that the probe's table has.
    fn found_keys(&mut self, probe: &Probe, rows: &[Row]) -> Relation<(Row, ())> {
        let table = &self.tables[probe.table];
        let variable = self.variables.arranged(probe, table.column_order(probe.index));
        let is_new = |key: &Row| {
            variable.is_some_and(|pairs| {
                pairs.stable.borrow().iter().chain([&*pairs.recent.borrow()]).any(|batch| !group(batch, key).is_empty())
            })
        };
        let mut keys = keys(probe, rows);
        keys.elements
            .retain(|(key, ())| table.index(probe.index).has_key(&key.columns()[..probe.key.len()]) || is_new(key));
        keys
    }

    /// The rows of a probe's table that have one of these keys, whether stored or in a variable.
    fn matches(&mut self, probe: &Probe, keys: &Relation<(Row, ())>) -> Relation<(Row, Row)> {
        let table = &self.tables[probe.table];
        let mut stored = Vec::new();
        let mut cells = Vec::new();
        for (key, ()) in keys.iter() {
            cells.clear();
            table.index(probe.index).collect(&key.columns()[..probe.key.len()], &mut cells);
            for row in cells.chunks_exact(table.width()) {
                stored.push((key.clone(), Row::copied(&row[probe.key.len()..])));
            }
        }
        Relation::from_vec(stored).merge(self.derived_matches(probe, keys))
    }

    /// Those of them that are in a variable.
    fn derived_matches(&mut self, probe: &Probe, keys: &Relation<(Row, ())>) -> Relation<(Row, Row)> {
        let mut matches = Relation::from_vec(Vec::new());
        if let Some(pairs) = self.variables.arranged(probe, self.tables[probe.table].column_order(probe.index)) {
            for batch in pairs.stable.borrow().iter().rev().chain([&*pairs.recent.borrow()]) {
                matches = matches.merge(Relation::from_join(keys, batch, |key, (), rest| (key.clone(), rest.clone())));
            }
        }
        matches
    }
}

#[inline]
fn pick(operands: &[Operand], row: &Row) -> Row {
    Row::new(operands.iter().map(|operand| operand.value(row.columns())))
}

/// The keys that these rows probe with.
fn keys(probe: &Probe, rows: &[Row]) -> Relation<(Row, ())> {
    let mut distinct = HashSet::new();
    let mut last = None;
    for row in rows {
        // The rows are sorted, so a key often repeats.
        let key = pick(&probe.key, row);
        if last.as_ref() != Some(&key) {
            distinct.insert(key.clone());
            last = Some(key);
        }
    }
    distinct.into_iter().map(|key| (key, ())).collect()
}

fn by_key(probe: &Probe, rows: &Relation<Row>) -> Relation<(Row, Row)> {
    Relation::from_map(rows, |row| (pick(&probe.key, row), row.clone()))
}

/// The pairs that have this key.
fn group<'a>(pairs: &'a [(Row, Row)], key: &Row) -> &'a [(Row, Row)] {
    let rest = &pairs[pairs.partition_point(|(other, _)| other < key)..];
    &rest[..rest.partition_point(|(other, _)| other == key)]
}
