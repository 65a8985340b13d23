//! Events: the atoms that some facts are about, as `P(rain, 0.3)` is, and that each world has or has the negation of.

use super::Twins;
use crate::compile::ir::{Atom, Clause, Key, Literal, Meaning, Name, Origin, Pattern, PredicateId, Var, first_vars};
use crate::compile::program::Program;
use crate::diagnostic::Site;
use crate::term::Form;

impl Twins {
    /// Says that a helper from [`Program::event_rows`] has some.
    pub fn add_events(&mut self, key: Key, helper: PredicateId) {
        self.events.insert(key.unnegated(), helper);
        self.event_helpers.insert(helper);
    }

    pub fn is_event_helper(&self, id: PredicateId) -> bool {
        self.event_helpers.contains(&id)
    }

    /// Whether a twin's last clause is the one for its events.
    pub fn has_events(&self, twin: PredicateId, program: &Program) -> bool {
        self.events_of(twin, program).is_some()
    }

    pub(super) fn events_of(&self, id: PredicateId, program: &Program) -> Option<PredicateId> {
        self.events.get(&program.predicates[id].key.unnegated()).copied()
    }
}

impl Program {
    /// A helper with the rows of a user's predicate that the `sources` have as their first argument, in either sign.
    pub fn event_rows(&mut self, id: PredicateId, sources: &[PredicateId], site: &Site) -> Option<PredicateId> {
        let Key { name: Name::User(name), arity, .. } = self.predicates[id].key else { return None };
        if sources.is_empty() || sources.contains(&id) || self.predicates[id].attached.is_some() {
            return None;
        }
        let args = first_vars(arity);
        let event = match arity {
            0 => Pattern::Const(name),
            _ => Pattern::Compound(Form::Apply, [&[Pattern::Const(name)], &args[..]].concat(), false),
        };
        let helper = self.predicates.helper(arity);
        for &source in sources {
            for negated in [false, true] {
                let mut row = first_vars(arity + self.predicates[source].key.arity).split_off(arity);
                row[0] = event.clone().negated_if(negated);
                let var_count = arity + row.len();
                let body = vec![Literal::Atom(Atom { relation: source, args: row })];
                let clause =
                    Clause::new(Atom { relation: helper, args: args.clone() }, body, var_count, Origin::unstated(site));
                self.predicates[helper].clauses.push(clause);
            }
        }
        self.predicates[helper].meaning = Some(Meaning { formula: event, columns: (0..arity).map(Var).collect() });
        Some(helper)
    }

    /// The clause that gives a twin its events, or their negations, and the body that lists those.
    pub(super) fn event_clause(&self, twin: PredicateId, events: PredicateId) -> (Clause, Vec<Literal>) {
        let Key { arity, negated, .. } = self.predicates[twin].key;
        let event = Atom { relation: events, args: first_vars(arity) };
        let premise = if negated { Literal::Absent(event.clone()) } else { Literal::Atom(event.clone()) };
        let origin = self.predicates[events].clauses[0].origin.clone();
        let clause = Clause::new(Atom { relation: twin, args: first_vars(arity) }, vec![premise], arity, origin);
        (clause, vec![Literal::Atom(event)])
    }
}
