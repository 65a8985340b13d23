//! Which rule a limit is blamed on.

use std::time::Duration;

use crate::compile::{Head, Program};
use crate::diagnostic::{ErrorKind, Site};
use crate::eval::exec::runner::{Plans, Rows, Run};
use crate::eval::fault::Fault;
use crate::eval::fixpoint::Fixpoint;
use crate::eval::storage::Table;
use crate::limits::Limits;
use crate::term::{TermId, Terms};

/// A stage that has run this many rounds is a long recursion, and the rules that made rows in as many are its own.
const RECENT_ROUNDS: usize = 64;

/// The member of a family that is blamed has the most of this many rows.
const SAMPLE_ROWS: usize = 1 << 15;
const LAST_LOOK: Duration = Duration::from_millis(500);

/// How far the evaluation has got.
#[derive(Default)]
pub(crate) struct Growth {
    pub round: usize,
    /// The round in which the stage began.
    pub start: usize,
    /// The rule whose run has failed.
    pub failed: Option<usize>,
}

/// What one rule has made.
#[derive(Clone, Copy, Default)]
pub(crate) struct Output {
    pub rows: usize,
    /// The last round in which it made any, and the atom whose new rows it then ran on.
    pub round: usize,
    pub delta: Option<usize>,
}

impl Fixpoint {
    /// Points a limit at the rule that has really grown, which need not be the one that met it.
    pub fn blame(&mut self, fault: Fault, program: &Program, terms: &mut Terms) -> Fault {
        if fault.error.kind() != ErrorKind::Limit || !fault.error.diagnostic().sites.is_empty() {
            return fault;
        }
        let Some(number) = self.culprit(fault.is_for_room || self.runner.watch.is_short()) else { return fault };
        let member = self.member(number, program, terms);
        let rule = &self.goals.logical.rules[number];
        let label = match member {
            None if rule.is_of_family() => "this rule was growing, or one that differs from it only in its constants",
            _ => "this rule was growing",
        };
        let site = member.or_else(|| rule.site().cloned());
        Fault { error: site.into_iter().fold(fault.error, |error, site| error.at(site, label)), ..fault }
    }

    fn culprit(&self, lacks_room: bool) -> Option<usize> {
        let Growth { round, start, failed } = self.growth;
        let rules = &self.goals.logical.rules;
        let is_suspect = |&number: &usize| {
            rules[number].site().is_some() && (self.rules[number].output.rows > 0 || failed == Some(number))
        };
        (0..self.rules.len()).filter(is_suspect).max_by_key(|&number| {
            let (rule, output) = (&rules[number], self.rules[number].output);
            // Only new values can keep a recursion going.
            let drives = round > start + RECENT_ROUNDS && output.round + RECENT_ROUNDS > round && rule.invents();
            let bytes = match &rule.head {
                Head::Table(head) if lacks_room => {
                    let table = &self.tables[head.relation];
                    table.bytes(table.len() + table.index(0).on_offer().0)
                }
                _ => 0,
            };
            (
                drives,
                bytes,
                failed == Some(number) && (!lacks_room || output.rows == 0),
                if lacks_room { output.rows } else { output.round },
            )
        })
    }

    /// The place of the member that a family's rule is making rows for.
    fn member(&mut self, number: usize, program: &Program, terms: &mut Terms) -> Option<Site> {
        let rule = self.goals.logical.rules[number].for_members()?;
        let delta = self.rules[number].output.delta;
        // The limit has been met, so this last look has a short time of its own.
        let mut last_look = self.runner.watch.fork(Limits::DEFAULT);
        last_look.deadline = Some(last_look.now() + LAST_LOOK);
        let watch = std::mem::replace(&mut self.runner.watch, last_look);
        if let Some(source) = delta.and_then(|position| rule.body[position].atom()) {
            for _ in 0..RECENT_ROUNDS {
                if self.tables[source.relation].recent().1 > 0
                    || watch.is_short()
                    || !self.round(terms).unwrap_or(false)
                {
                    break;
                }
            }
        }
        let (mut members, allowance) =
            (Table::new(rule.head.args().len(), None), self.runner.allowance.replace(SAMPLE_ROWS));
        let rows = delta.map_or(Rows::All, Rows::Recent);
        let run = Run { rule: &rule, plans: &mut Plans::new(&rule), rows, sink: Some(&members) };
        let result = self.runner.run(&self.goals.logical, run, &mut self.tables, terms);
        (self.runner.watch, self.runner.allowance) = (watch, allowance);
        result.ok()?;
        let rows = members.take_new_rows();
        let members: Vec<TermId> = rows.into_iter().step_by(members.width()).collect();
        program.statements.site(members.chunk_by(PartialEq::eq).max_by_key(|own| own.len())?[0]).cloned()
    }
}
