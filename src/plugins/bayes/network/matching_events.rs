//! Finding the events that match a pattern with holes.

use belfrog::{Argument, Call, Form, Stop, Term};

use super::facts::{FactSource, matching_priors};
use crate::plugins::pending::Pending;

/// Whether `event` may match. The engine has the last word, on repeated variables for one.
pub fn matches(pattern: Term<'_>, event: Term<'_>) -> bool {
    let mut pairs: smallvec::SmallVec<[_; 8]> = smallvec::smallvec![(pattern, event)];
    while let Some((pattern, event)) = pairs.pop() {
        if pattern.is_hole() || pattern == event {
            continue;
        }
        let shape = |term: Term<'_>| (term.is_negated(), term.unnegated().form(), term.unnegated().parts().len());
        if !pattern.has_holes() || shape(pattern) != shape(event) {
            return false;
        }
        if !pattern.unnegated().form().is_some_and(Form::is_unordered) {
            pairs.extend(pattern.unnegated().parts().zip(event.unnegated().parts()));
        }
    }
    true
}

/// The events, in either sign, that match one of the patterns and have rows or a prior.
fn with_facts<'a>(
    call: &mut Call<'a>,
    patterns: impl IntoIterator<Item = Term<'a>>,
    pending: &mut Pending,
) -> Result<Vec<Term<'a>>, Stop> {
    let mut rows = Vec::new();
    let mut priors = Vec::new();
    for pattern in patterns.into_iter().flat_map(both_signs) {
        FactSource::Asked.rows(call, pattern, &mut rows, pending)?;
        matching_priors(call, pattern, &mut priors, pending)?;
    }
    let events = rows.iter().map(|row| row.event).chain(priors.iter().map(|prior| prior.0));
    Ok(distinct(events.map(|event| call.term(event.unnegated())).collect()))
}

fn both_signs(pattern: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    [pattern, !pattern].into_iter()
}

fn distinct(mut events: Vec<Term<'_>>) -> Vec<Term<'_>> {
    events.sort_unstable_by_key(|event| event.id());
    events.dedup();
    events
}

/// The matching events that have rows, or that may be the remainder of three or more states.
pub fn calculable<'a>(call: &mut Call<'a>, pattern: Term<'a>) -> Result<Vec<Term<'a>>, Stop> {
    let pattern = if pattern.is_hole() { pattern.unnegated() } else { pattern };
    let is_wide = |group: &Term<'_>| group.parts().len() > 2;
    let mut rows = Vec::new();
    let mut pending = Pending::default();
    FactSource::Asked.rows(call, pattern, &mut rows, &mut pending)?;
    let groups = pending.ready(call.alternatives(pattern))?.into_iter().flatten().filter(is_wide);
    let (universal, mut groups): (Vec<_>, Vec<_>) = groups.partition(|group| group.has_holes());
    for state in with_facts(call, universal.into_iter().flat_map(Term::parts), &mut pending)? {
        groups.extend(pending.ready(call.alternatives(state))?.into_iter().flatten().filter(is_wide));
    }
    pending.finish()?;
    let states = distinct(groups).into_iter().flat_map(Term::parts).filter(|&state| matches(pattern, state));
    Ok(distinct(states.chain(rows.iter().map(|row| call.term(row.event))).collect()))
}

/// An event of each variable that may have a matching state.
pub fn candidates<'a>(call: &mut Call<'a>, pattern: Term<'a>) -> Result<Vec<Term<'a>>, Stop> {
    let mut pending = Pending::default();
    let mut patterns = vec![pattern];
    let mut events = Vec::new();
    for signed in both_signs(pattern) {
        patterns.extend(pending.ready(call.alternatives(signed))?.into_iter().flatten().flat_map(Term::parts));
        // A root whose prior is a `Bel` shows only as a condition.
        for (predicate, arity, position) in [("CP", 3, 1), ("JCP", 4, 1), ("JCP", 4, 2)] {
            let arguments = (0..arity).map(|at| if at == position { signed.into() } else { Argument::ANY });
            if let Some(rows) = pending.ready(call.all(predicate, arguments))? {
                events.extend(rows.iter().map(|row| row[position].unnegated()));
            }
        }
    }
    events.extend(with_facts(call, distinct(patterns), &mut pending)?);
    pending.finish()?;
    Ok(distinct(events))
}
