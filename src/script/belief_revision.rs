//! Automatic belief revision: giving up the least entrenched hypothesis behind each contradiction.

use hashbrown::HashSet;

use super::entrenchment::EntrenchmentOrder;
use crate::compile::has_draws;
use crate::context::{Context, Environment, Sought};
use crate::diagnostic::{Code, Diagnostic, Result, Site};
use crate::limits::MAX_PROOF_SEARCH;
use crate::syntax::{Entrenchment, Revision};
use crate::term::TermId;

/// What `br-mode`, `br-tie-mode` and `set-order` have set.
#[derive(Clone, Copy)]
pub(super) struct Policy {
    pub is_automatic: bool,
    pub breaks_ties: bool,
    pub order: Entrenchment,
}

impl Default for Policy {
    fn default() -> Self {
        Self { is_automatic: false, breaks_ties: true, order: Entrenchment::NullOrder }
    }
}

impl Policy {
    pub fn is_automatic(self) -> bool {
        self.is_automatic
    }

    /// Changes the policy, or notes what it is.
    pub fn execute(&mut self, command: Revision, site: &Site, env: &mut Environment) {
        match command {
            Revision::Mode { automatic } => self.is_automatic = automatic,
            Revision::TieMode { automatic } => self.breaks_ties = automatic,
            Revision::Order(order) => self.order = order,
            Revision::ShowMode => env.report([mode_note("br-mode", self.is_automatic, site)]),
            Revision::ShowTieMode => env.report([mode_note("br-tie-mode", self.breaks_ties, site)]),
        }
    }

    /// If the policy says so, resolves every contradiction. `newest` is what has just been asserted.
    pub fn revise(
        self,
        newest: Option<TermId>,
        site: &Site,
        context: &mut Context,
        env: &mut Environment,
    ) -> Result<()> {
        if !self.is_automatic || env.watch.is_skimming {
            return Ok(());
        }
        let newest = match newest {
            Some(formula) => env.terms.members(formula)?.into_iter().collect(),
            None => HashSet::new(),
        };
        Reviser { policy: self, context, env, site, newest, given_up: HashSet::new() }.resolve_all()
    }
}

fn mode_note(command: &str, is_automatic: bool, site: &Site) -> Diagnostic {
    let mode = if is_automatic { "auto" } else { "manual" };
    Diagnostic::note(Code::SETTING, format!("{command} is {mode}")).at(site.clone(), "")
}

/// One revision of one context.
struct Reviser<'a> {
    policy: Policy,
    context: &'a mut Context,
    env: &'a mut Environment,
    site: &'a Site,
    newest: HashSet<TermId>,
    given_up: HashSet<TermId>,
}

impl Reviser<'_> {
    /// Goes on until only the contradictions with no culprit are left, and warns of those.
    fn resolve_all(&mut self) -> Result<()> {
        let mut ties = HashSet::new();
        loop {
            let mut contradicted = self.context.contradicted(self.site, self.env)?;
            contradicted.retain(|formula| !ties.contains(formula));
            if contradicted.is_empty() {
                break;
            }
            contradicted.sort_unstable_by_key(|&formula| self.env.terms.get(formula));
            for formula in contradicted {
                if !self.resolve(formula)? {
                    ties.insert(formula);
                }
            }
        }
        let left = self.context.describe_contradictions(ties.into_iter().collect(), self.site, self.env)?;
        self.env.report(left.warnings());
        Ok(())
    }

    /// Returns whether the contradiction is gone, or has lost a hypothesis.
    fn resolve(&mut self, formula: TermId) -> Result<bool> {
        for side in [formula, !formula] {
            if !self.context.believes(side, self.site, self.env)? {
                return Ok(true);
            }
        }
        match self.culprit(formula)? {
            Some(culprit) => self.give_up(culprit, formula),
            None => Ok(false),
        }
    }

    fn culprit(&mut self, formula: TermId) -> Result<Option<TermId>> {
        let mut hypotheses =
            self.context.supports(&[formula, !formula], MAX_PROOF_SEARCH, self.site, self.env)?.concat();
        hypotheses.sort_unstable();
        hypotheses.dedup();
        let order = EntrenchmentOrder::among(&hypotheses, self.policy.order, self.site, self.context, self.env)?;
        let least = order.least(&hypotheses);
        if least.len() > 1 && !self.policy.breaks_ties {
            return Ok(None);
        }
        // Among equals, new information is kept, and a fact goes before a rule.
        let statements = &self.context.program().statements;
        let reluctance =
            |&own: &TermId| (self.newest.contains(&own), statements.contains(own), self.env.terms.get(own));
        Ok(least.into_iter().min_by_key(reluctance))
    }

    /// Removes a hypothesis and believes its negation, unless that has been given up too or would deny a draw.
    fn give_up(&mut self, culprit: TermId, contradicted: TermId) -> Result<bool> {
        let described = self.context.describe(&[vec![culprit]], &self.env.terms).concat().remove(0);
        if self.context.retract(&Sought::exactly(culprit), self.env)? == 0 {
            return Ok(false);
        }
        let contradicted = self.env.terms.get(contradicted);
        let mut message =
            format!("to end the contradiction over {contradicted}, the hypothesis {described} is removed");
        let can_be_denied = !has_draws(&self.env.terms, culprit);
        if self.given_up.insert(culprit) && can_be_denied && !self.given_up.contains(&!culprit) {
            self.context.assume(!culprit, self.site, &mut self.env.terms)?;
            message += &format!(", and {} is believed", self.env.terms.get(!culprit));
        }
        self.env.report([Diagnostic::note(Code::BELIEF_REVISED, message).at(self.site.clone(), "")]);
        Ok(true)
    }
}
