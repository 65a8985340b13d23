//! Where all of a predicate is derived, though less is asked of it.

use hashbrown::HashSet;

use super::goals::{Goals, Purpose};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Ending, Layout, Sips, Subgoal};
use crate::compile::logical::Ways;
use crate::compile::rewrite::{SipsSource, rewrite_layout};

impl Goals {
    /// The ways that runs have found to be the better ones.
    pub fn ways(&self) -> &Ways {
        &self.safety.ways
    }

    /// Fixes the ways of some SCCs, before any of their goals is written.
    pub fn add_ways(&mut self, ways: Ways) {
        self.safety.ways.extend(ways);
    }

    /// Looks ahead for the predicates that the goals below `root` will ask for all their rows.
    pub(super) fn find_asked_in_full(&mut self, root: &Subgoal, env: CompileEnv<'_>) {
        self.asked_in_full.clear();
        let mut seen = HashSet::new();
        let mut pending = vec![root.clone()];
        while let Some(Subgoal { key, rare, .. }) = pending.pop() {
            let predicate = key.predicate;
            let open = AdornedPredicate::open(predicate, env.predicates);
            let is_harmless =
                !self.safety.analysis.of(predicate).may_object && self.safety.is_materializable(predicate, env);
            let is_whole = is_harmless && self.is_derived_anyway(&open) || self.is_better_whole(predicate, env);
            let key = if is_whole { open } else { key };
            if !seen.insert(key.clone()) || self.by_purpose.contains_key(&Purpose::Clauses(key.clone())) {
                continue;
            }
            if is_harmless && key.is_open() {
                self.asked_in_full.insert(predicate);
            }
            let mut layout = Layout::plain(&key, self.safety.sips(&key, env), env.predicates);
            layout.is_rare = rare;
            rewrite_layout(&mut layout, &key, &mut self.safety, env);
            let orders = layout.derivations.iter().filter_map(|derivation| derivation.premise.sips());
            let first = pending.len();
            pending
                .extend(orders.filter(|sips| !matches!(sips.ending, Ending::Drop)).flat_map(Sips::subgoals).cloned());
            // The open ones come next, since they may make the others needless.
            pending[first..].sort_by_key(|subgoal| subgoal.key.is_open());
        }
    }
}
