//! Views: predicates that are just their clauses, which an analysis may therefore look into.

use std::sync::Arc;

use super::Analysis;
use crate::compile::ir::{Clause, Literal, Name, PredicateId, Predicates, vars_of};
use crate::procedure::Law;
use crate::term::Terms;

/// What the compiler knows when it looks at a predicate's clauses.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub predicates: &'a Predicates,
    pub analysis: &'a Analysis,
    pub terms: &'a Terms,
}

impl Scene<'_> {
    /// Whether a predicate's rows are just what its clauses give, with no recursion of its own.
    pub fn is_view(self, id: PredicateId) -> bool {
        let predicate = &self.predicates[id];
        predicate.facts == 0
            && self.predicates.best(id).is_none()
            && (predicate.key.name == Name::Helper || !self.analysis.of(id).is_recursive)
    }

    /// The clause once for each way to derive the view at `position`.
    pub fn unfold(self, clause: &Clause, position: usize) -> Vec<Clause> {
        let definitions = clause.body[position].predicate().map_or(&[][..], |id| &self.predicates[id].clauses);
        let live = definitions.iter().filter(|definition| !self.predicates.never_fires(definition));
        live.filter_map(|definition| clause.unfolded(position, definition, self.terms)).collect()
    }

    /// `~Less(a,b)`, if the literal at `position` is `unproven(Less(a,b))`.
    pub fn denied_comparison(self, clause: &Clause, position: usize) -> Option<Literal> {
        let Literal::Absent(atom) = &clause.body[position] else { return None };
        let alone = Clause { body: vec![Literal::Atom(atom.clone())], ..clause.clone() };
        let ways = if self.is_view(atom.relation) { self.unfold(&alone, 0) } else { Vec::new() };
        let [Clause { body, .. }] = &ways[..] else { return None };
        let [Literal::Call { predicate, attached, args, denied }] = &body[..] else { return None };
        let is_comparison = attached.signature.law == Some(Law::Order) && vars_of(args) == vars_of(&atom.args);
        is_comparison.then(|| Literal::Call {
            predicate: *predicate,
            attached: Arc::clone(attached),
            args: args.clone(),
            denied: !denied,
        })
    }
}
