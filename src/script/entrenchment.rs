//! The orders of `set-order`, which say which hypothesis belief revision gives up first.

use hashbrown::{HashMap, HashSet};

use crate::context::{Context, Environment};
use crate::diagnostic::{Result, Site};
use crate::syntax::Entrenchment;
use crate::term::TermId;

/// The predicates that `set-order` gives a meaning.
pub(crate) const RANKING_PREDICATES: [&str; 3] = ["IsLessEntrenched", "HasSource", "IsBetterSource"];

/// The knowledge base's own ranking of hypotheses.
#[derive(Default)]
pub(super) struct EntrenchmentOrder {
    less_entrenched: Pairs,
    sources: Pairs,
    better_sources: Pairs,
}

impl EntrenchmentOrder {
    /// The part of the ranking that bears on these hypotheses.
    pub fn among(
        hypotheses: &[TermId],
        kind: Entrenchment,
        site: &Site,
        context: &mut Context,
        env: &mut Environment,
    ) -> Result<Self> {
        let mut pairs = |name, starts| Pairs::reached(starts, |first| context.partners(name, first, site, env));
        let [is_less_entrenched, has_source, is_better_source] = RANKING_PREDICATES;
        let mut order = Self::default();
        match kind {
            Entrenchment::NullOrder => {}
            Entrenchment::Explicit => order.less_entrenched = pairs(is_less_entrenched, hypotheses.to_vec())?,
            Entrenchment::Source => {
                order.sources = pairs(has_source, hypotheses.to_vec())?;
                let sources = hypotheses.iter().flat_map(|&hypothesis| order.sources.of(hypothesis)).copied().collect();
                order.better_sources = pairs(is_better_source, sources)?;
            }
        }
        Ok(order)
    }

    /// The least entrenched of these hypotheses.
    pub fn least(&self, hypotheses: &[TermId]) -> Vec<TermId> {
        let is_below = |low, high| self.is_below(low, high) && !self.is_below(high, low);
        let mut least = hypotheses.to_vec();
        least.retain(|&own| !hypotheses.iter().any(|&other| is_below(other, own)));
        // One that is known to rank low goes before one that the order says nothing about.
        let is_ranked = |own: &TermId| hypotheses.iter().any(|&other| is_below(*own, other));
        if least.iter().any(is_ranked) {
            least.retain(is_ranked);
        }
        least
    }

    /// A hypothesis with a source is below one with none, and below one whose source beats each of its own.
    fn is_below(&self, low: TermId, high: TermId) -> bool {
        let own = self.sources.of(low);
        let others = self.sources.of(high);
        let is_beaten = |&source: &TermId| others.iter().any(|&other| self.better_sources.leads(other, source));
        self.less_entrenched.leads(low, high) || !own.is_empty() && (others.is_empty() || own.iter().all(is_beaten))
    }
}

/// The rows of a binary predicate, by their first argument.
#[derive(Default)]
struct Pairs(HashMap<TermId, Vec<TermId>>);

impl Pairs {
    /// The rows that the `pending` values lead to.
    fn reached(mut pending: Vec<TermId>, mut partners_of: impl FnMut(TermId) -> Result<Vec<TermId>>) -> Result<Self> {
        let mut pairs = Self::default();
        while let Some(first) = pending.pop() {
            if !pairs.0.contains_key(&first) {
                let partners = partners_of(first)?;
                pending.extend(&partners);
                pairs.0.insert(first, partners);
            }
        }
        Ok(pairs)
    }

    fn of(&self, first: TermId) -> &[TermId] {
        self.0.get(&first).map_or(&[], Vec::as_slice)
    }

    fn leads(&self, from: TermId, to: TermId) -> bool {
        let mut pending = vec![from];
        let mut seen = HashSet::new();
        while let Some(next) = pending.pop() {
            pending.extend(self.of(next).iter().filter(|&&other| seen.insert(other)));
        }
        seen.contains(&to)
    }
}
