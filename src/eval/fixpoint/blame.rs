//! Which rule a limit is blamed on.

use std::time::Duration;

use super::Fixpoint;
use crate::compile::{Head, Program};
use crate::diagnostic::{Code, ErrorKind, Site};
use crate::eval::exec::{Plans, Run, Source};
use crate::eval::fault::Fault;
use crate::eval::storage::Table;
use crate::limits::Limits;
use crate::term::{TermId, Terms};

/// A stage that has run this many rounds is a long recursion, and the rules that made rows in as many are its own.
const RECENT_ROUNDS: usize = 64;

/// The member of a family that is blamed has the most of this many rows.
const SAMPLE_ROWS: usize = 1 << 15;
const LAST_LOOK: Duration = Duration::from_millis(500);

/// The grounds for blaming a rule, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Suspicion {
    /// Only new values can keep a recursion going.
    drives_recursion: bool,
    /// Those of its head's table, if room is what ran out.
    bytes: usize,
    has_failed: bool,
    /// Its rows if room ran out, and otherwise the last round in which it made any.
    activity: usize,
}

impl Fixpoint {
    /// Points a limit at the rule that has really grown, which need not be the one that met it.
    pub(super) fn blame(&mut self, fault: Fault, program: &Program, terms: &mut Terms) -> Fault {
        if fault.error.kind() != ErrorKind::Limit || !fault.error.diagnostic().sites.is_empty() {
            return fault;
        }
        let Some(number) = self.culprit(fault.is_for_room || self.runner.watch.is_short()) else { return fault };
        let member = self.member(number, program, terms);
        let rule = &self.goals.logical.rules[number];
        // Rows that are still being gathered can use up time and room.
        let is_general = [Code::TIME_LIMIT, Code::MEMORY_LIMIT, Code::FACT_LIMIT].contains(&fault.error.code());
        let is_idle = !is_general && self.rules[number].output.rows == 0;
        let label = match member {
            _ if is_idle && self.failed_rule == Some(number) => "the limit was met here",
            None if rule.is_shared() => "this rule was growing, or one that differs from it only in its constants",
            _ => "this rule was growing",
        };
        match member.or_else(|| rule.site().cloned()) {
            Some(site) => Fault { error: fault.error.at(site, label), ..fault },
            None => fault,
        }
    }

    fn culprit(&self, lacks_room: bool) -> Option<usize> {
        let is_suspect = |&number: &usize| {
            let was_active = self.rules[number].output.rows > 0 || self.failed_rule == Some(number);
            was_active && self.goals.logical.rules[number].site().is_some()
        };
        (0..self.rules.len()).filter(is_suspect).max_by_key(|&number| self.suspicion(number, lacks_room))
    }

    fn suspicion(&self, number: usize, lacks_room: bool) -> Suspicion {
        let rule = &self.goals.logical.rules[number];
        let output = self.rules[number].output;
        let is_long = self.round > self.first_round + RECENT_ROUNDS;
        let bytes = match &rule.head {
            Head::Table(head) if lacks_room => {
                let table = &self.tables[head.relation];
                table.bytes(table.len() + table.index(0).pending().rows)
            }
            _ => 0,
        };
        Suspicion {
            drives_recursion: is_long && output.round + RECENT_ROUNDS > self.round && rule.invents(),
            bytes,
            has_failed: self.failed_rule == Some(number) && (!lacks_room || output.rows == 0),
            activity: if lacks_room { output.rows } else { output.round },
        }
    }

    /// The place of the member that a family's rule is making rows for.
    fn member(&mut self, number: usize, program: &Program, terms: &mut Terms) -> Option<Site> {
        let rule = self.goals.logical.rules[number].for_members()?;
        let delta = self.rules[number].output.delta;
        // The limit has been met, so this last look has a short time of its own.
        let mut last_look = self.runner.watch.fork(Limits::DEFAULT);
        last_look.deadline = Some(last_look.now() + LAST_LOOK);
        let watch = std::mem::replace(&mut self.runner.watch, last_look);
        if let Some(source) = delta.and_then(|position| rule.body[position].atom())
            && !watch.is_short()
        {
            for _ in 0..RECENT_ROUNDS {
                if self.tables[source.relation].recent_len() > 0 || !self.round(terms).unwrap_or(false) {
                    break;
                }
            }
        }
        let mut members = Table::new(rule.head.args().len());
        let allowance = self.runner.allowance.replace(SAMPLE_ROWS);
        let source = delta.map_or(Source::All, Source::Recent);
        let run = Run { rule: &rule, plans: &mut Plans::new(&rule), source, sink: Some(&members) };
        let result = self.runner.run(&self.goals.logical, run, &mut self.tables, terms);
        self.runner.watch = watch;
        self.runner.allowance = allowance;
        result.ok()?;
        let members: Vec<TermId> = members.take_new_rows().into_iter().step_by(members.width()).collect();
        let busiest = members.chunk_by(PartialEq::eq).max_by_key(|own| own.len())?[0];
        program.statements.site(busiest).cloned()
    }
}
