//! A random variable: the events that name its states, and the rows about them.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop, Term};
use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::facts::{FactSource, Row};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::formula::Literal;
use crate::plugins::pending::Pending;

/// With more events than this, a call for each that read about all would cost too much.
const MOST_REREAD: usize = 64;

/// An event and its negation, or the members of an `andor(1,1)`. Each further `andor(1,1)` of two
/// members gives a second name to the opposite of a state.
pub struct Variable {
    /// What each unnegated event says about the variable, in the order of terms.
    pub events: SmallVec<[(TermId, Literal); 2]>,
    /// An event, which may be negated, for each state.
    pub names: SmallVec<[TermId; 2]>,
    pub rows: Box<[Row]>,
    /// The ticket of the call that read it.
    reader: u64,
}

/// Which facts [`Variable::reread`] reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reread {
    RowsAndAlternatives,
    WithPriors,
}

impl Variable {
    /// Reads the variable of an event. If it must wait, it tells `blocked` of each of a wide variable's
    /// events so far, with one whose rows or alternatives are not ready.
    pub fn read<'a>(
        call: &mut Call<'a>,
        facts: &FactSource,
        event: Term<'a>,
        mut blocked: impl FnMut(TermId, TermId),
    ) -> Result<Self, Stop> {
        let mut events: SmallVec<[Term<'a>; 4]> = smallvec![event.unnegated()];
        let mut seen = HashSet::new();
        let mut groups = Vec::new();
        let mut rows = Vec::new();
        let mut blocker = None;
        let mut next = 0;
        while let Some(&member) = events.get(next) {
            next += 1;
            for signed in [member, !member] {
                let mut own = Pending::default();
                facts.rows(call, signed, &mut rows, &mut own)?;
                let found = own.ready(call.alternatives(signed))?;
                if own.finish().is_err() {
                    blocker = Some(signed);
                }
                for group in found.into_iter().flatten() {
                    if seen.insert(group) {
                        groups.push(group);
                        let members = group.parts().map(Term::unnegated);
                        events.extend(members.filter(|&other| other != event.unnegated() && seen.insert(other)));
                    }
                }
            }
        }
        if let Some(blocker) = blocker {
            // A pair is read again for little more than the look at its blocker would cost.
            if events.len() > 2 {
                for event in events.iter() {
                    blocked(event.id(), blocker.id());
                }
            }
            return Err(Stop::Waiting);
        }
        let rows = rows.into_boxed_slice();
        let reader = call.ticket();
        if groups.is_empty() {
            let event = events[0].id();
            return Ok(Self {
                events: smallvec![(event, Literal::is(0))],
                names: smallvec![event, !event],
                rows,
                reader,
            });
        }
        events.sort_unstable();
        groups.sort_unstable();
        if let [group] = groups[..]
            && group.parts().len() == events.len()
            && group.parts().all(|member| !member.is_negated())
        {
            let states = events.iter().enumerate().map(|(state, event)| (event.id(), Literal::is(state)));
            return Ok(Self {
                events: states.collect(),
                names: events.iter().map(|event| event.id()).collect(),
                rows,
                reader,
            });
        }
        let (mut names, literals) = name_states(events[0], groups)?;
        // An event of its own is a better name for the second of two states than a negation.
        if let [_, second] = &mut names[..]
            && let Some(&event) = events.iter().find(|&event| literals[event] == Literal::is(1))
        {
            *second = event;
        }
        let events = events.iter().map(|event| (event.id(), literals[event])).collect();
        Ok(Self { events, names: names.into_iter().map(Term::id).collect(), rows, reader })
    }

    /// Has a call make the reads behind the variable itself, so that it is made again when one of them changes.
    pub fn reread(&self, call: &mut Call<'_>, facts: Reread) -> Result<(), Stop> {
        if self.is_read_once() {
            call.rely_on_cache();
            return Ok(());
        }
        let own = call.argument(0).id();
        let is_read = self.is_read_by(call);
        let any = TermId::ANY;
        for event in self.events.iter().flat_map(|&(event, _)| [event, !event]) {
            if event != own && !is_read {
                call.all("CP", [event, any, any])?;
                call.all("JCP", [event, any, any, any])?;
                call.alternatives(event)?;
            }
            if facts == Reread::WithPriors && self.states() > 2 {
                call.all("P", [event, any])?;
            }
        }
        Ok(())
    }

    /// Whether this call has made the reads behind it.
    pub fn is_read_by(&self, call: &Call<'_>) -> bool {
        self.reader == call.ticket()
    }

    /// Each event and its negation, with what they say about the variable.
    pub fn signed_events(&self) -> impl Iterator<Item = (TermId, Literal)> {
        self.events.iter().flat_map(|&(event, literal)| [(event, literal), (!event, literal.opposite(self.states()))])
    }

    /// Whether its calls share one reading of it, since a reading for each would cost too much.
    pub fn is_read_once(&self) -> bool {
        self.events.len() > MOST_REREAD
    }

    pub fn states(&self) -> usize {
        self.names.len()
    }

    /// The states for a message.
    pub fn describe(&self, call: &Call<'_>) -> String {
        self.names.iter().map(|&name| call.term(name).to_string()).collect::<Vec<_>>().join(", ")
    }
}

/// The states, and the literal of each event, that connected `andor(1,1)`s give.
fn name_states<'a>(
    first: Term<'a>,
    groups: Vec<Term<'a>>,
) -> Result<(Vec<Term<'a>>, HashMap<Term<'a>, Literal>), Stop> {
    let (wide, mut pairs): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.parts().len() > 2);
    let mut names = match wide[..] {
        [] => vec![first, !first],
        [group] => group.parts().collect(),
        [one, other, ..] => {
            let message = format!("{one} and {other} share a state, so they are not two variables");
            return Err(Failure::coded(codes::INVALID_STATES, message)
                .with_hint("list all of a variable's states in one andor(1,1)")
                .into());
        }
    };
    names.sort_unstable();
    let states = names.len();
    let mut literals = HashMap::new();
    let assign = |literals: &mut HashMap<Term<'a>, Literal>, event: Term<'a>, literal: Literal| {
        for (event, literal) in [(event, literal), (!event, literal.opposite(states))] {
            if *literals.entry(event).or_insert(literal) != literal {
                let event = event.unnegated();
                return Err(Stop::coded(
                    codes::INVALID_STATES,
                    format!("the andor(1,1)s that hold {event} make it two different states"),
                ));
            }
        }
        Ok(())
    };
    for (state, &name) in names.iter().enumerate() {
        assign(&mut literals, name, Literal::is(state))?;
    }
    // The groups are connected, so each pass reaches at least one more pair.
    while !pairs.is_empty() {
        for pair in std::mem::take(&mut pairs) {
            match pair.parts().find_map(|member| Some((member, *literals.get(&member)?))) {
                Some((known, literal)) => {
                    let other = pair.parts().find(|&member| member != known).unwrap_or(known);
                    assign(&mut literals, other, literal.opposite(states))?;
                }
                None => pairs.push(pair),
            }
        }
    }
    Ok((names, literals))
}
