//! The errors for rows that leave a gap, overlap, or do not sum to 1.

use belfrog::Call;
use belfrog::procedure::{Failure, TermId};

use super::Network;
use super::facts::{Row, cite_rows};
use super::prior::{cite_priors, imbalance};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::cpt::decision_diagram::RowFault;

/// What the numbers in a table's layout stand for.
pub struct RowErrors<'o, 'a> {
    pub call: &'o Call<'a>,
    pub network: &'o Network,
    pub index: usize,
    pub parents: &'o [usize],
    pub events: &'o [TermId],
    pub sources: &'o [&'o [Row]],
}

impl RowErrors<'_, '_> {
    fn describe(&self, case: &[(usize, u32)]) -> String {
        let name = |&(slot, state): &(usize, u32)| self.network.variable(self.parents[slot]).names[state as usize];
        case.iter().map(|test| self.call.term(name(test)).to_string()).collect::<Vec<_>>().join(" and ")
    }

    fn rows<'s>(&'s self, conditions: &'s [usize]) -> impl Iterator<Item = &'s Row> {
        conditions.iter().flat_map(|&condition| self.sources[condition])
    }

    pub fn explain(&self, fault: RowFault) -> Failure {
        let variable = self.network.variable(self.index);
        match fault {
            RowFault::Gap { subject, case } => {
                let event = self.call.term(self.events[subject]);
                let message = format!("{event} has no row for the case {}", self.describe(&case));
                let failure = Failure::coded(codes::INVALID_ROWS, message);
                cite_rows(failure.with_hint("the conditions of an event's rows must cover every case"), event.id())
            }
            RowFault::Overlap { subject, case, conditions } => {
                let event = self.call.term(self.events[subject]);
                let message = format!("rows for {event} overlap in the case {}", self.describe(&case));
                let hint =
                    "conditions must exclude each other; give several parents together, as in CP(x, (a and ~b), p)";
                let failure = Failure::coded(codes::INVALID_ROWS, message).with_hint(hint);
                let rows = self.rows(&conditions).filter(|row| row.event == event.id());
                rows.fold(failure, |failure, row| row.cite(failure))
            }
            RowFault::Imbalance { fault, case, conditions } => {
                let failure = imbalance(self.call, variable, fault, &format!(" in the case {}", self.describe(&case)));
                cite_priors(self.rows(&conditions).fold(failure, |failure, row| row.cite(failure)), variable)
            }
            RowFault::TooManyCases(limit) => {
                let event = self.call.term(self.events[0]);
                let message = format!("the conditions of {event} split into more cases than the limit of {limit}");
                cite_rows(Failure::coded(codes::NETWORK_LIMIT, message), event.id())
            }
        }
    }
}
