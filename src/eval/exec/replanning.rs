//! Keeps a rule's plans, and makes one again when its tables have outgrown it.

use super::job::Source;
use crate::compile::{Literal, Rule};
use crate::diagnostic::Result;
use crate::eval::plan::{Delta, Plan, plan};
use crate::eval::storage::Tables;
use crate::tuning::Thresholds;
use crate::watch::Watch;

struct Planned {
    plan: Plan,
    /// That of the rule's tables when the plan was made.
    magnitude: u32,
}

impl Planned {
    #[inline]
    fn is_outgrown(&self, magnitude: u32, thresholds: &Thresholds) -> bool {
        magnitude > self.magnitude + thresholds.replan_doublings
    }
}

/// A rule's plans, by the position of their source atom. The last is for all rows.
pub(crate) struct Plans(Vec<Option<Planned>>);

pub(super) struct Current<'a> {
    pub plan: &'a Plan,
    pub is_new: bool,
}

impl Plans {
    pub fn new(rule: &Rule) -> Self {
        Self((0..=rule.body.len()).map(|_| None).collect())
    }

    /// The plan for the new rows of one atom, if it has been made and still fits.
    pub fn at_hand(&self, rule: &Rule, position: usize, tables: &Tables, thresholds: &Thresholds) -> Option<&Plan> {
        let planned = self.0[position].as_ref()?;
        let magnitude = magnitude(rule, Source::Recent(position), tables)?;
        (!planned.is_outgrown(magnitude, thresholds)).then_some(&planned.plan)
    }

    /// The plan for this source, unless the rule can give nothing.
    #[inline]
    pub(super) fn current(
        &mut self,
        rule: &Rule,
        source: Source<'_>,
        tables: &mut Tables,
        thresholds: &Thresholds,
        watch: &Watch,
    ) -> Result<Option<Current<'_>>> {
        let Some(magnitude) = magnitude(rule, source, tables) else { return Ok(None) };
        let slot = &mut self.0[source.delta().unwrap_or(rule.body.len())];
        slot.take_if(|planned| planned.is_outgrown(magnitude, thresholds));
        let is_new = slot.is_none();
        if is_new {
            // Planning may sort a table into another order.
            let read = rule.body.iter().filter_map(Literal::atom).map(|atom| &tables[atom.relation]);
            watch.check_room(read.map(|table| 2 * table.bytes(table.len())).max().unwrap_or(0))?;
            let delta =
                source.delta().map(|position| Delta { position, rows: atom_rows(rule, position, source, tables) });
            *slot = Some(Planned { plan: plan(rule, delta, tables, thresholds), magnitude });
        }
        Ok(slot.as_ref().map(|planned| Current { plan: &planned.plan, is_new }))
    }
}

/// How many rows the atom at `position` ranges over.
#[inline]
fn atom_rows(rule: &Rule, position: usize, source: Source<'_>, tables: &Tables) -> usize {
    match (&rule.body[position], source) {
        (Literal::Atom(atom), Source::Foreign(own, cells)) if own == position => cells.len() / atom.args.len(),
        (Literal::Atom(atom), _) => tables[atom.relation].len(),
        _ => 1,
    }
}

/// How often the tables of a rule's atoms have doubled, all told. There is none if one is empty, and then the rule gives nothing.
#[inline]
fn magnitude(rule: &Rule, source: Source<'_>, tables: &Tables) -> Option<u32> {
    (0..rule.body.len()).map(|position| atom_rows(rule, position, source, tables).checked_ilog2()).sum()
}
