//! The predicates that rest on others, and those that others rest on.

use hashbrown::HashMap;

use super::Program;
use crate::compile::graph;
use crate::compile::ir::{Name, Predicate, PredicateId};
use crate::term::{Form, Terms};

impl Program {
    /// These predicates, and all that they depend on.
    pub fn below(&self, roots: impl IntoIterator<Item = PredicateId>) -> Vec<PredicateId> {
        graph::reachable(roots, |id| self.predicates[id].dependencies())
    }

    /// Whether a draw may give some of a predicate's rows, or take some away.
    pub fn rests_on_draws(&self, id: PredicateId) -> bool {
        let used = |id: PredicateId| {
            self.predicates[id].dependencies().filter(|&used| self.predicates[used].attached.is_none())
        };
        self.predicates.has_draws
            && graph::reachable([id], used).into_iter().any(|id| self.predicates[id].choice.is_some())
    }

    /// The listable predicates that rest on these, or on what has changed since the evaluator last
    /// looked. With variables for predicates, there is no telling.
    pub fn affected(&self, changed: Option<PredicateId>, terms: &Terms) -> Option<Vec<PredicateId>> {
        if !self.templates.is_empty() {
            return None;
        }
        let mut users: HashMap<PredicateId, Vec<PredicateId>> = HashMap::new();
        let mut changed: Vec<PredicateId> =
            self.new_facts.keys().copied().chain(self.redefined.iter().map(|&(id, _)| id)).chain(changed).collect();
        for id in self.predicates.ids() {
            for used in self.predicates[id].dependencies() {
                users.entry(used).or_default().push(id);
            }
            if self.predicates[id]
                .attached
                .as_ref()
                .is_some_and(|attached| attached.signature.reads_any || attached.signature.grounds)
            {
                changed.push(id);
            }
        }
        let mut reached = graph::reachable(changed, |id| users.get(&id).into_iter().flatten().copied());
        reached.retain(|&id| is_listable(&self.predicates[id], terms));
        Some(reached)
    }
}

fn is_listable(predicate: &Predicate, terms: &Terms) -> bool {
    match predicate.key.name {
        _ if predicate.is_empty() => false,
        Name::Believed(outline) => matches!(terms.get(outline.unnegated()).form(), Some(Form::AndOr { .. })),
        name => matches!(name, Name::User(_)),
    }
}
