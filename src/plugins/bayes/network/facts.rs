//! Reading the `P`, `CP` and `JCP` facts about events.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Stop, Term};
use smallvec::SmallVec;

use crate::plugins::pending::Pending;

/// The predicates for no condition, for one and for two, with their arities.
pub const PREDICATES: [(&str, usize); 3] = [("P", 2), ("CP", 3), ("JCP", 4)];

/// Whether a predicate is derived from what a network answers.
pub fn rests_on_beliefs(call: &Call<'_>, name: &str, arity: usize) -> Result<bool, Stop> {
    Ok(call.definition(name, arity)?.rests_on(&["calculatedBel", "BelGiven"]))
}

/// One `CP` or `JCP` fact.
#[derive(Clone, Copy)]
pub struct Row {
    pub event: TermId,
    /// The condition, and a `JCP` row's second one.
    pub given: (TermId, Option<TermId>),
    pub probability: TermId,
}

impl Row {
    pub fn conditions(&self) -> impl Iterator<Item = TermId> + use<> {
        [self.given.0].into_iter().chain(self.given.1)
    }

    pub fn cite(&self, failure: Failure) -> Failure {
        let arguments = [self.event].into_iter().chain(self.conditions()).chain([self.probability]);
        failure.citing(if self.given.1.is_some() { "JCP" } else { "CP" }, arguments)
    }
}

/// Has an error show every row about an event.
pub fn cite_rows(failure: Failure, event: TermId) -> Failure {
    let any = || Argument::ANY;
    failure.citing("CP", [event.into(), any(), any()]).citing("JCP", [event.into(), any(), any(), any()])
}

/// An event and its prior.
pub type Prior = (TermId, TermId);

/// Appends the priors of the events that match.
pub fn matching_priors(
    call: &mut Call<'_>,
    pattern: Term<'_>,
    priors: &mut Vec<Prior>,
    pending: &mut Pending,
) -> Result<(), Stop> {
    if let Some(found) = pending.ready(call.all("P", [pattern.into(), Argument::ANY]))? {
        priors.extend(found.iter().map(|fact| (fact[0].id(), fact[1].id())));
    }
    Ok(())
}

/// Where facts come from.
#[derive(Default)]
pub enum FactSource {
    /// A read for each event.
    #[default]
    Asked,
    /// Every fact, in the order of event ids, since a question has needed them all.
    Held(Vec<Row>, Vec<Prior>),
}

fn about<T>(facts: &[T], event: TermId, key: impl Fn(&T) -> TermId) -> impl Iterator<Item = &T> {
    facts[facts.partition_point(|fact| key(fact) < event)..].iter().take_while(move |fact| key(fact) == event)
}

impl FactSource {
    /// Appends the rows about the events that match.
    pub fn rows(
        &self,
        call: &mut Call<'_>,
        event: Term<'_>,
        rows: &mut Vec<Row>,
        pending: &mut Pending,
    ) -> Result<(), Stop> {
        if let Self::Held(held, _) = self
            && !event.has_holes()
        {
            rows.extend(about(held, event.id(), |row| row.event));
            return Ok(());
        }
        let event = event.id();
        let any = TermId::ANY;
        if let Some(found) = pending.ready(call.all("CP", [event, any, any]))? {
            for row in found.iter() {
                rows.push(Row { event: row[0].id(), given: (row[1].id(), None), probability: row[2].id() });
            }
        }
        if let Some(found) = pending.ready(call.all("JCP", [event, any, any, any]))? {
            for row in found.iter() {
                let given = (row[1].id(), Some(row[2].id()));
                rows.push(Row { event: row[0].id(), given, probability: row[3].id() });
            }
        }
        Ok(())
    }

    /// The priors of one event.
    pub fn priors_of(&self, call: &mut Call<'_>, event: TermId) -> Result<SmallVec<[TermId; 1]>, Stop> {
        Ok(match self {
            Self::Held(_, held) => about(held, event, |prior| prior.0).map(|prior| prior.1).collect(),
            Self::Asked => call.all("P", [event, TermId::ANY])?.iter().map(|fact| fact[1].id()).collect(),
        })
    }

    /// Reads and holds every fact, and gives the events that they are about.
    pub fn hold_all<'a>(&mut self, call: &mut Call<'a>, hole: Term<'a>) -> Result<Vec<Term<'a>>, Stop> {
        let mut rows = Vec::new();
        let mut priors = Vec::new();
        let mut pending = Pending::default();
        self.rows(call, hole, &mut rows, &mut pending)?;
        matching_priors(call, hole, &mut priors, &mut pending)?;
        pending.finish()?;
        rows.sort_by_key(|row| row.event);
        priors.sort_unstable();
        let with_rows = rows.chunk_by(|one, other| one.event == other.event).map(|alike| alike[0].event);
        let events = with_rows.chain(priors.iter().map(|prior| prior.0)).map(|event| call.term(event)).collect();
        *self = Self::Held(rows, priors);
        Ok(events)
    }
}
