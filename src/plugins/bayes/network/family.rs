//! A variable's rows, read as a table over its parents.

use std::sync::Arc;

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop};
use smallvec::{SmallVec, smallvec};

use super::Network;
use super::facts::{Row, cite_rows, rests_on_beliefs};
use super::prior::{believed, cite_priors, imbalance, probability};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::cpt::Table;
use crate::plugins::bayes::cpt::decision_diagram::{Entry, Fault, Layout};
use crate::plugins::bayes::formula::{Formula, Literal};
use crate::plugins::pending::Pending;

#[derive(Clone)]
pub struct Family {
    /// In the order of their names.
    pub parents: SmallVec<[usize; 2]>,
    pub table: Arc<Table>,
}

impl Family {
    pub fn read(call: &mut Call<'_>, network: &mut Network, index: usize) -> Result<Self, Stop> {
        let mut rows = SmallVec::<[Row; 8]>::from_slice(&network.variable(index).rows);
        rows.sort_unstable_by_key(|row| row.given);
        let (mut pending, mut unlocated) = (Pending::default(), None);
        let mut conditions = Vec::new();
        for alike in rows.chunk_by(|one, other| one.given == other.given) {
            conditions.push((read_condition(call, network, &alike[0], &mut unlocated)?, alike));
        }
        // Beside rows, a prior is a state's probability in every case. Two states leave no room for one.
        let is_wide = network.variable(index).states() > 2;
        let priors = if is_wide { pending.ready(network.priors(call, index))?.map(<[_]>::to_vec) } else { None };
        if let Some(event) = unlocated {
            network.postpone_family(index, event);
            return Err(Stop::Waiting);
        }
        pending.finish()?;

        let mut by_number: SmallVec<[usize; 32]> = SmallVec::new();
        conditions.iter().for_each(|(formula, _)| formula.for_each_event(&mut |parent, _| by_number.push(parent)));
        by_number.sort_unstable();
        by_number.dedup();
        let mut parents: SmallVec<[usize; 2]> = by_number.iter().copied().collect();
        parents.sort_unstable_by_key(|&parent| network.name(call, parent));
        let mut slots: SmallVec<[usize; 8]> = (0..parents.len()).collect();
        slots.sort_unstable_by_key(|&slot| parents[slot]);
        for (formula, _) in &mut conditions {
            formula.renumber(&|parent| slots[by_number.partition_point(|&other| other < parent)]);
        }
        conditions.sort_by(|one, other| one.0.cmp(&other.0));

        // The rows were read event by event.
        let by_event = network.variable(index).rows.chunk_by(|one, other| one.event == other.event);
        let mut events: SmallVec<[TermId; 8]> = by_event.map(|alike| alike[0].event).collect();
        events.sort_unstable();
        events.dedup();
        let subjects: SmallVec<[Literal; 2]> =
            events.iter().filter_map(|&event| Some(network.place(event)?.1)).collect();
        let variable = network.variable(index);
        let mut layout = Layout {
            states: variable.states(),
            parents: parents.iter().map(|&parent| network.variable(parent).states()).collect(),
            conditions: Vec::with_capacity(conditions.len()),
            subjects,
            priors: Vec::new(),
        };
        let mut sources = Vec::with_capacity(conditions.len());
        for (formula, alike) in conditions {
            let mut entries = SmallVec::<[Entry; 1]>::with_capacity(alike.len());
            for row in alike {
                let value = probability(call, row.event, row.probability).map_err(|failure| row.cite(failure))?;
                entries.push(Entry { subject: events.partition_point(|&event| event < row.event), value });
            }
            entries.sort_unstable();
            layout.conditions.push((formula, entries));
            sources.push(alike);
        }
        let mut has_rows: SmallVec<[bool; 16]> = smallvec![false; layout.states];
        layout.subjects.iter().for_each(|subject| has_rows[subject.state as usize] = true);
        for fact in priors.iter().flatten() {
            if !has_rows[fact.literal.state as usize] {
                let value = probability(call, fact.event, fact.value).map_err(|fault| cite_priors(fault, variable))?;
                layout.priors.push((fact.literal, value));
            }
        }

        let table = network.tables.of(layout);
        if matches!(table, Err(Fault::Gap { .. } | Fault::Overlap { .. })) {
            check_spelling(call, network, index, &parents)?;
        }
        let origin = Origin { call, network, index, parents: &parents, events: &events, sources: &sources };
        Ok(Self { table: table.map_err(|fault| origin.explain(fault))?, parents })
    }
}

/// Refuses a parent that nothing is said about. A misspelt one makes the rows seem to overlap or to leave gaps.
fn check_spelling(call: &mut Call<'_>, network: &mut Network, child: usize, parents: &[usize]) -> Result<(), Stop> {
    let can_read_priors = !rests_on_beliefs(call, "P", 2)?;
    let mut pending = Pending::default();
    for &parent in parents {
        if !network.variable(parent).rows.is_empty() {
            continue;
        }
        if can_read_priors && pending.ready(network.priors(call, parent))?.is_none_or(|priors| !priors.is_empty()) {
            continue;
        }
        let variable = network.variable(parent);
        if pending.ready(believed(call, variable, 0..variable.states()))?.is_some_and(|beliefs| beliefs.is_empty()) {
            return Err(network.unbelieved(call, child, parent, 0));
        }
    }
    pending.finish()
}

/// A row's condition over the network's variables. It means nothing if an event is left `unlocated`.
fn read_condition(
    call: &mut Call<'_>,
    network: &mut Network,
    row: &Row,
    unlocated: &mut Option<TermId>,
) -> Result<Formula, Stop> {
    let mut read = |condition: TermId| {
        let term = call.term(condition);
        let mut locate = |event| match network.locate(call, event) {
            Err(Stop::Waiting) => {
                *unlocated = Some(event.id());
                Ok((0, Literal::is(0)))
            }
            place => place,
        };
        Formula::read(term, &mut locate).map_err(|stop| match stop {
            Stop::Failed(failure) => row.cite(failure).into(),
            other => other,
        })
    };
    match row.given {
        (only, None) => read(only),
        (first, Some(second)) => Ok(Formula::all(vec![read(first)?, read(second)?])),
    }
}

/// What the numbers in a [`Layout`] stand for.
struct Origin<'o, 'a> {
    call: &'o Call<'a>,
    network: &'o Network,
    index: usize,
    parents: &'o [usize],
    events: &'o [TermId],
    sources: &'o [&'o [Row]],
}

impl Origin<'_, '_> {
    fn describe(&self, case: &[(usize, u32)]) -> String {
        let name = |&(slot, state): &(usize, u32)| self.network.variable(self.parents[slot]).names[state as usize];
        case.iter().map(|test| self.call.term(name(test)).to_string()).collect::<Vec<_>>().join(" and ")
    }

    fn rows<'s>(&'s self, conditions: &'s [usize]) -> impl Iterator<Item = &'s Row> {
        conditions.iter().flat_map(|&condition| self.sources[condition])
    }

    fn explain(&self, fault: Fault) -> Failure {
        let variable = self.network.variable(self.index);
        match fault {
            Fault::Gap { subject, case } => {
                let event = self.call.term(self.events[subject]);
                let failure = Failure::coded(
                    codes::INVALID_ROWS,
                    format!("{event} has no row for the case {}", self.describe(&case)),
                );
                cite_rows(failure.with_hint("the conditions of an event's rows must cover every case"), event.id())
            }
            Fault::Overlap { subject, case, conditions } => {
                let event = self.call.term(self.events[subject]);
                let failure = Failure::coded(
                    codes::INVALID_ROWS,
                    format!("rows for {event} overlap in the case {}", self.describe(&case)),
                )
                .with_hint(
                    "conditions must exclude each other; give several parents together, as in CP(x, (a and ~b), p)",
                );
                self.rows(&conditions)
                    .filter(|row| row.event == event.id())
                    .fold(failure, |failure, row| row.cite(failure))
            }
            Fault::Imbalance { fault, case, conditions } => {
                let failure = imbalance(self.call, variable, fault, &format!(" in the case {}", self.describe(&case)));
                cite_priors(self.rows(&conditions).fold(failure, |failure, row| row.cite(failure)), variable)
            }
            Fault::TooManyCases(limit) => {
                let event = self.call.term(self.events[0]);
                let message = format!("the conditions of {event} split into more cases than the limit of {limit}");
                cite_rows(Failure::coded(codes::NETWORK_LIMIT, message), event.id())
            }
        }
    }
}
