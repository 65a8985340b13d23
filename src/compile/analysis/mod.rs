//! What each predicate depends on, and what that means for evaluating it.

mod closures;
mod composition;
mod counters;
mod extent;
mod modes;
mod monotonicity;
mod stratification;
mod stray_columns;
mod summary;
mod traits;
mod types;
mod users;
mod views;

use hashbrown::HashMap;

use crate::compile::graph;
use crate::compile::ir::{Predicate, PredicateId, Predicates};
use crate::diagnostic::Result;
use crate::term::Terms;
pub(crate) use closures::{Closures, TransitiveRule};
pub(crate) use composition::distinct_vars;
use extent::Surveyor;
pub(crate) use modes::{check_modes, unbound_error, unlisted_error};
pub(crate) use monotonicity::review_monotonicity;
use monotonicity::trend::Trend;
use stratification::check_strata;
pub(crate) use stratification::describe_cycle;
use stray_columns::StrayColumns;
pub(crate) use stray_columns::misled_vars;
use summary::summarize;
use traits::Traits;
pub(crate) use traits::{Extent, Scc};
pub(crate) use types::doubtful_columns;
use users::Users;
pub(crate) use views::Scene;

#[derive(Default)]
pub(crate) struct Analysis {
    traits: HashMap<PredicateId, Traits>,
    /// The trend of each column, for the other predicates in a kept one's recursion.
    pub trends: HashMap<PredicateId, Vec<Trend>>,
    pub stray_columns: StrayColumns,
    pub users: Users,
    /// Whether a recursion through `unproven` or a fold is no fault, if it can be settled.
    allows_unsettled: bool,
}

impl Analysis {
    /// For clauses as they were written.
    pub fn before_settling() -> Self {
        Self { allows_unsettled: true, ..Self::default() }
    }

    pub fn covers(&self, predicate: PredicateId) -> bool {
        self.traits.contains_key(&predicate)
    }

    /// The traits of a predicate that the analysis covers.
    pub fn of(&self, predicate: PredicateId) -> Traits {
        self.traits[&predicate]
    }

    pub fn discard(&mut self, id: PredicateId, predicates: &Predicates) {
        self.traits.remove(&id);
        self.trends.remove(&id);
        self.stray_columns.discard(id, predicates);
        self.users.discard(id);
    }

    /// Takes in the facts and clauses that a predicate has `gained`, and returns whether its traits still hold.
    /// What those clauses use must be covered, and lie below it.
    pub fn add(&mut self, id: PredicateId, gained: &Predicate, predicates: &Predicates, terms: &Terms) -> Result<bool> {
        for clause in &gained.clauses {
            check_modes(clause, terms)?;
        }
        let added = summarize(&[id], [gained], Surveyor { below: &self.traits, predicates, terms });
        let Some(traits) = self.of(id).with(&added) else { return Ok(false) };
        self.traits.insert(id, traits);
        Ok(true)
    }

    /// Covers `root` and all that it depends on.
    pub fn extend(&mut self, root: PredicateId, predicates: &Predicates, terms: &Terms) -> Result<()> {
        if self.covers(root) {
            return Ok(());
        }
        let unseen = |id| predicates[id].dependencies().filter(|&used| !self.covers(used));
        for members in graph::sccs([root], unseen) {
            for &member in &members {
                self.users.add(member, predicates[member].dependencies());
            }
            let definitions = members.iter().map(|&member| &predicates[member]);
            let mut traits = summarize(&members, definitions, Surveyor { below: &self.traits, predicates, terms });
            traits.may_fail |= self.stray_columns.extend(&members, predicates);
            self.traits.extend(members.iter().map(|&member| (member, traits)));
            let can_be_settled =
                self.allows_unsettled && members.iter().all(|&member| predicates[member].attached.is_none());
            let mut is_stratified = true;
            for clause in members.iter().flat_map(|&member| &predicates[member].clauses) {
                check_modes(clause, terms)?;
                match check_strata(clause, Scene { predicates, analysis: self, terms }) {
                    Err(_) if can_be_settled => is_stratified = false,
                    verdict => verdict?,
                }
            }
            if is_stratified && traits.kept.is_some() && traits.is_recursive {
                traits.cycles_are_endless = self.follow_kept_values(&members, predicates, terms)?;
                self.traits.extend(members.iter().map(|&member| (member, traits)));
            }
        }
        Ok(())
    }

    /// Finds the trends in a recursion, refuses it if it is not monotone, and returns whether its cycles are endless.
    fn follow_kept_values(&mut self, members: &[PredicateId], predicates: &Predicates, terms: &Terms) -> Result<bool> {
        loop {
            let mut is_stable = true;
            let mut may_level = false;
            let mut computes = false;
            for &member in members {
                let review =
                    review_monotonicity(&predicates[member].clauses, Scene { predicates, analysis: self, terms })?;
                may_level |= review.may_level;
                computes |= review.computes;
                let trends = self.trends.entry(member).or_default();
                trends.resize(trends.len().max(review.columns.len()), Trend::Fixed);
                for (trend, found) in trends.iter_mut().zip(review.columns) {
                    is_stable &= trend.and(found) == *trend;
                    *trend = trend.and(found);
                }
            }
            if is_stable {
                return Ok(computes && !may_level);
            }
        }
    }
}
