//! Which side of an atom to search from, if any does better than asking its predicate.

use super::side::{Part, Side, Use};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{Clause, Leaves, Literal, Sips, as_patterns, vars_of};
use crate::compile::rewrite::estimate::{Count, Estimator};
use crate::compile::rewrite::linear::{DomainPart, LinearRecursion};
use crate::compile::rewrite::{SipsSource, projection};

pub(super) struct Choice<'d> {
    pub side: Side<'d>,
    pub starts: Starts,
    pub recursion: LinearRecursion,
    pub has_few_searches: bool,
}

pub(super) struct Starts {
    /// The order for the side's literals.
    pub order: Sips,
    /// Where those only test the starts, or there are none: all the values that could have answers.
    pub domain: Option<Vec<DomainPart>>,
}

/// How many searches a side needs, the fewest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Searches {
    One,
    /// One for each value of the derivation's own context.
    OnePerDemand,
    Few,
    About(usize),
}

pub(super) struct Chooser<'c, 'd, 'a> {
    used: Use<'d>,
    source: &'c mut dyn SipsSource,
    env: CompileEnv<'a>,
    /// Whether the derivation runs just once, or for just a few demands.
    runs_once: bool,
    /// How many demands it would make each time, unless it would ask for all the paths.
    demands: Option<Count>,
}

impl<'c, 'd, 'a> Chooser<'c, 'd, 'a> {
    pub fn new(used: Use<'d>, is_rare: bool, source: &'c mut dyn SipsSource, env: CompileEnv<'a>) -> Self {
        let Use { derivation, sips, position, plain, .. } = used;
        let runs_once = is_rare || derivation.context.is_empty();
        let bound = vars_of(&plain.leaves.bound);
        // Beside two free ends, a constant is likely to be a label.
        let is_open = plain.leaves.bound.is_empty()
            || runs_once && bound.is_subset(&derivation.context) && plain.leaves.free.len() > 1;
        let estimator = Estimator { analysis: source.analysis(), env };
        let demands = (!is_open).then(|| estimator.values(&bound, &derivation.context, sips.literals().take(position)));
        Self { used, source, env, runs_once, demands }
    }

    pub fn has_few_demands(&self) -> bool {
        self.runs_once && self.demands.is_some_and(|demands| self.is_few(demands))
    }

    fn is_few(&self, count: Count) -> bool {
        count.most <= self.env.thresholds.few_demands
    }

    fn estimator(&self) -> Estimator<'_> {
        Estimator { analysis: self.source.analysis(), env: self.env }
    }

    /// The best side whose recursion has at most so many clauses.
    pub fn choose(&mut self, most_clauses: usize) -> Option<Choice<'d>> {
        let mut best: Option<(Searches, Choice<'d>)> = None;
        for side in self.sides() {
            let is_better = |searches: &Searches| best.as_ref().is_none_or(|(least, _)| searches < least);
            if self.searches(&side, None).filter(is_better).is_some()
                && let Some(recursion) = LinearRecursion::of(&side.subgoal.key, most_clauses, self.source, self.env)
                && recursion.is_complete()
                && (side.subgoal.key == self.used.plain.key || !recursion.has_idle_leaf())
                && let Some(searches) = self.searches(&side, Some(&recursion)).filter(is_better)
                && let Some(starts) = self.starts(&side, searches, &recursion)
            {
                let has_few_searches = searches == Searches::One || self.runs_once && searches <= Searches::Few;
                best = Some((searches, Choice { side, starts, recursion, has_few_searches }));
            }
        }
        best.map(|(_, choice)| choice)
    }

    /// Only harmless literals may change places, and none may come before one that could fail.
    fn sides(&mut self) -> Vec<Side<'d>> {
        let used = self.used;
        let mut sides = Vec::new();
        if self.source.is_materializable(used.atom.relation, self.env) {
            let predicate = |part| used.literal(part).and_then(Literal::predicate);
            let mut harmless: Vec<Part> = used.parts().collect();
            harmless.retain(|&part| self.is_harmless(used.literal(part)));
            let may_fail = |&part: &Part| predicate(part).is_some_and(|id| self.source.analysis().of(id).may_fail);
            let limit = used.parts().find(may_fail).map_or(usize::MAX, |part| used.place(part));
            if used.position < limit {
                let mut unused = used.unused();
                if projection::pays(used.atom, &unused, self.source, self.env) {
                    unused.clear();
                }
                sides =
                    used.linked_sides(&unused, |part| harmless.contains(&part) && used.place(part) < limit, self.env);
                sides.retain(|side| self.is_affordable(side));
            }
        }
        if !vars_of(&used.plain.leaves.bound).is_empty() {
            sides.push(used.prefix());
        }
        sides
    }

    fn is_harmless(&mut self, literal: Option<&Literal>) -> bool {
        match literal {
            // A range may be wide, and have been only a test.
            Some(Literal::Call { predicate, attached, .. }) => {
                self.source.analysis().of(*predicate).is_finite_and_total()
                    && attached.signature.modes.iter().all(|mode| mode.single)
            }
            _ => literal.and_then(Literal::predicate).is_none_or(|id| self.source.is_materializable(id, self.env)),
        }
    }

    /// Whether something would give the atom a start, were it left as it is.
    fn is_led(&self) -> bool {
        let derivation = self.used.derivation;
        !self.runs_once || !derivation.tables.is_empty() || self.demands.is_some_and(|demands| self.is_few(demands))
    }

    /// A side that nothing leads to is listed in full. That is too much if the rest would have asked little of it.
    fn is_affordable(&self, side: &Side<'_>) -> bool {
        let analysis = self.source.analysis();
        let links = analysis.of(self.used.atom.relation).largest;
        let is_cheap = |id| {
            let traits = analysis.of(id);
            !traits.rests_on_recursion && traits.largest <= links.max(traits.facts)
        };
        let is_before = |&part: &Part| self.used.place(part) <= self.used.position;
        let starts_as_before = side.subgoal.key == self.used.plain.key && side.parts.iter().all(is_before);
        !self.is_led() && self.demands.is_none()
            || starts_as_before && (self.runs_once || !side.given().is_empty())
            || side.literals().filter_map(Literal::predicate).all(is_cheap)
    }

    /// How many searches a side needs, if that beats asking. Without the `recursion`, the best is assumed of it.
    fn searches(&self, side: &Side<'_>, recursion: Option<&LinearRecursion>) -> Option<Searches> {
        let estimator = self.estimator();
        let given = &self.used.derivation.context;
        let leaves = &side.subgoal.leaves.bound;
        let mut kept = side.context.clone();
        if let Some(recursion) = recursion {
            kept.extend(vars_of(recursion.parameters.iter().map(|&leaf| &leaves[leaf])));
        }
        let is_dense = || recursion.is_none_or(|recursion| recursion.is_dense(estimator));
        if kept.is_empty() {
            let is_one_anyway = given.is_empty() && self.demands.is_some_and(|demands| demands.most <= 1);
            return (!is_one_anyway).then_some(Searches::One);
        }
        if kept.is_subset(given) {
            let merged = estimator.values(&vars_of(leaves), given, side.literals());
            return (merged.most > 1 && (self.runs_once || is_dense())).then_some(Searches::OnePerDemand);
        }
        if !self.runs_once || self.has_few_demands() {
            return None;
        }
        let searches = estimator.values(&kept, given, side.literals());
        let is_far_fewer = |others: usize| searches.likely.saturating_mul(self.env.thresholds.search_gain) < others;
        let pays = match self.demands {
            _ if self.is_few(searches) => return Some(Searches::Few),
            Some(demands) => demands.likely < usize::MAX && is_far_fewer(demands.likely) && is_dense(),
            None if self.is_led() || !self.uses_far_end(side) => false,
            // At worst, every node is a start. That costs no more than all the paths do.
            None if kept.is_subset(&(&vars_of(leaves) | given)) && self.may_select(side) => is_dense(),
            None => {
                recursion.is_none_or(|recursion| is_far_fewer(recursion.possible_starts(estimator)))
                    && searches.likely < usize::MAX
                    && is_dense()
            }
        };
        pays.then_some(Searches::About(searches.likely))
    }

    /// Whether a side does more than list facts, so that it may have far fewer rows than its estimate.
    fn may_select(&self, side: &Side<'_>) -> bool {
        side.literals()
            .any(|literal| !matches!(literal, Literal::Atom(atom) if !self.env.predicates.is_derived(atom.relation)))
    }

    fn uses_far_end(&self, side: &Side<'_>) -> bool {
        !vars_of(&side.subgoal.leaves.free).is_subset(&self.used.unused())
    }

    fn starts(&mut self, side: &Side<'_>, searches: Searches, recursion: &LinearRecursion) -> Option<Starts> {
        let Use { derivation, sips, position, .. } = self.used;
        if side.is_prefix {
            return Some(Starts {
                order: Sips { steps: sips.steps[..position].to_vec(), ..sips.clone() },
                domain: None,
            });
        }
        let body = side.literals().cloned().collect();
        let clause = Clause { body, var_count: derivation.var_count, ..sips.clause.clone() };
        let free = [as_patterns(&side.context), side.subgoal.leaves.bound.clone()].concat();
        let mut leaves = Leaves { bound: as_patterns(&side.given()), free };
        if let Some(order) = self.source.order(clause.clone(), leaves.clone(), self.env) {
            return Some(Starts { order, domain: None });
        }
        // To list every node is worth it only in place of many searches.
        if self.has_few_demands() || self.is_led() && searches != Searches::One {
            return None;
        }
        leaves.bound.extend(side.subgoal.leaves.bound.iter().cloned());
        let order = self.source.order(clause, leaves, self.env)?;
        Some(Starts { order, domain: Some(recursion.domain(self.source, self.env)?) })
    }
}
