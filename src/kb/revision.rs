//! Automatic belief revision: giving up the least entrenched hypothesis behind each contradiction.

use hashbrown::{HashMap, HashSet};

use super::KnowledgeBase;
use super::hypotheses::Sought;
use crate::compile::{Key, Name};
use crate::diagnostic::{Code, Diagnostic, Result, Site};
use crate::limits::MAX_PROOF_SEARCH;
use crate::syntax::{Entrenchment, Revision};
use crate::term::TermId;

#[derive(Clone, Copy)]
pub(super) struct Policy {
    pub is_automatic: bool,
    breaks_ties: bool,
    order: Entrenchment,
}

impl Default for Policy {
    fn default() -> Self {
        Self { is_automatic: false, breaks_ties: true, order: Entrenchment::NullOrder }
    }
}

/// The rows of a binary predicate, by their first argument.
#[derive(Default)]
struct Pairs(HashMap<TermId, Vec<TermId>>);

impl Pairs {
    fn of(&self, first: TermId) -> &[TermId] {
        self.0.get(&first).map_or(&[], Vec::as_slice)
    }

    fn leads(&self, from: TermId, to: TermId) -> bool {
        let (mut pending, mut seen) = (vec![from], HashSet::new());
        while let Some(next) = pending.pop() {
            pending.extend(self.of(next).iter().filter(|&&other| seen.insert(other)));
        }
        seen.contains(&to)
    }
}

/// The knowledge base's own ranking of hypotheses.
#[derive(Default)]
struct Order {
    less_entrenched: Pairs,
    sources: Pairs,
    better_sources: Pairs,
}

impl Order {
    /// A hypothesis with a source is below one with none, and below one whose source beats each of its own.
    fn is_below(&self, low: TermId, high: TermId) -> bool {
        let (own, others) = (self.sources.of(low), self.sources.of(high));
        let is_beaten = |&source: &TermId| others.iter().any(|&other| self.better_sources.leads(other, source));
        self.less_entrenched.leads(low, high) || !own.is_empty() && (others.is_empty() || own.iter().all(is_beaten))
    }

    fn least(&self, hypotheses: &[TermId]) -> Vec<TermId> {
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
}

impl KnowledgeBase {
    /// Whether contradictions are resolved as they arise, as after `br-mode auto`.
    pub fn revises_automatically(&self) -> bool {
        self.policy.is_automatic
    }

    /// Changes the policy, or notes what it is.
    pub(super) fn run_revision(&mut self, command: Revision, site: &Site) -> Result<()> {
        match command {
            Revision::Mode { automatic } => self.policy.is_automatic = automatic,
            Revision::TieMode { automatic } => self.policy.breaks_ties = automatic,
            Revision::Order(order) => self.policy.order = order,
            Revision::ShowMode => self.note_mode("br-mode", self.policy.is_automatic, site),
            Revision::ShowTieMode => self.note_mode("br-tie-mode", self.policy.breaks_ties, site),
        }
        self.revise(None, site)
    }

    fn note_mode(&mut self, command: &str, is_automatic: bool, site: &Site) {
        let mode = if is_automatic { "auto" } else { "manual" };
        self.report([Diagnostic::note(Code::SETTING, format!("{command} is {mode}")).at(site.clone(), "")]);
    }

    /// After an assertion, and if the policy says so, resolves every contradiction.
    pub(super) fn revise(&mut self, newest: Option<TermId>, site: &Site) -> Result<()> {
        if !self.policy.is_automatic {
            return Ok(());
        }
        let newest: HashSet<TermId> =
            newest.map_or(Ok(Vec::new()), |newest| self.terms.members(newest))?.into_iter().collect();
        let (mut given_up, mut ties) = (HashSet::new(), HashSet::new());
        loop {
            let mut conflicts = self.conflicts(site)?;
            conflicts.retain(|conflict| !ties.contains(conflict));
            conflicts.sort_unstable_by_key(|&conflict| self.terms.get(conflict));
            if conflicts.is_empty() {
                let warnings = self.describe_conflicts(ties.into_iter().collect(), site)?.warnings();
                self.report(warnings);
                return Ok(());
            }
            for conflict in conflicts {
                if !self.believes(conflict, site)? || !self.believes(!conflict, site)? {
                    continue;
                }
                let mut hypotheses = self.support_sets(&[conflict, !conflict], MAX_PROOF_SEARCH, site)?.concat();
                hypotheses.sort_unstable();
                hypotheses.dedup();
                let least = self.order(&hypotheses, site)?.least(&hypotheses);
                // Among equals, new information is kept, and a fact goes before a rule.
                let reluctance = |&&own: &&TermId| {
                    (newest.contains(&own), self.program.statements.contains(own), self.terms.get(own))
                };
                match least.iter().min_by_key(reluctance).filter(|_| least.len() == 1 || self.policy.breaks_ties) {
                    Some(&culprit) if self.give_up(culprit, conflict, &mut given_up, site)? => {}
                    _ => _ = ties.insert(conflict),
                }
            }
        }
    }

    /// Removes a hypothesis and believes its negation, unless that has been given up too.
    fn give_up(
        &mut self,
        culprit: TermId,
        conflict: TermId,
        given_up: &mut HashSet<TermId>,
        site: &Site,
    ) -> Result<bool> {
        let described = self.described(&[vec![culprit]]).concat().remove(0);
        if self.remove(&Sought::exactly(culprit))? == 0 {
            return Ok(false);
        }
        let mut message = format!(
            "to end the contradiction over {}, the hypothesis {described} is removed",
            self.terms.get(conflict)
        );
        if given_up.insert(culprit) && !given_up.contains(&!culprit) {
            self.assume(!culprit, site)?;
            message += &format!(", and {} is believed", self.terms.get(!culprit));
        }
        self.report([Diagnostic::note(Code::BELIEF_REVISED, message).at(site.clone(), "")]);
        Ok(true)
    }

    /// The part of the ranking that bears on these hypotheses.
    fn order(&mut self, hypotheses: &[TermId], site: &Site) -> Result<Order> {
        let mut order = Order::default();
        match self.policy.order {
            Entrenchment::NullOrder => {}
            Entrenchment::Explicit => {
                order.less_entrenched = self.pairs("IsLessEntrenched", hypotheses.to_vec(), site)?
            }
            Entrenchment::Source => {
                order.sources = self.pairs("HasSource", hypotheses.to_vec(), site)?;
                let sources = hypotheses.iter().flat_map(|&hypothesis| order.sources.of(hypothesis)).copied().collect();
                order.better_sources = self.pairs("IsBetterSource", sources, site)?;
            }
        }
        Ok(order)
    }

    /// The rows of a binary predicate that the `pending` values lead to.
    fn pairs(&mut self, name: &str, mut pending: Vec<TermId>, site: &Site) -> Result<Pairs> {
        let predicate = self.program.predicates.id(Key::positive(Name::User(self.terms.text(name)?), 2));
        let mut pairs = Pairs::default();
        while let Some(first) = pending.pop() {
            if !pairs.0.contains_key(&first) {
                let partners = self.partners(predicate, first, site)?;
                pending.extend(&partners);
                pairs.0.insert(first, partners);
            }
        }
        Ok(pairs)
    }
}
