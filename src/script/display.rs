//! The display modes `unlabeled`, `normal` and `expert`: answers with their `wffN` labels and their supports.

use hashbrown::HashSet;

use super::wffs::Wffs;
use crate::answers::{AnswerColumn, Answers, Bindings, ColumnSource, Instances, Label, Ranking, Truth};
use crate::context::{Context, Environment};
use crate::diagnostic::{Result, Site};
use crate::limits::MAX_PROOF_SEARCH;
use crate::syntax::DisplayMode;
use crate::term::TermId;

/// Turns instances and lists of terms into [`Answers`].
pub(super) struct Presenter<'a> {
    pub env: &'a mut Environment,
    pub wffs: &'a mut Wffs,
    pub mode: DisplayMode,
    pub most_labels: usize,
}

impl Presenter<'_> {
    /// Ranks a question's instances, and labels them if the mode says so. Their supports come from `context`.
    pub fn answers(
        &mut self,
        mut instances: Instances,
        columns: Vec<AnswerColumn>,
        ranking: &Ranking,
        context: &mut Context,
        site: &Site,
    ) -> Result<Answers> {
        let is_small = instances.sides.true_ones.count < 2 && instances.sides.false_ones.count < 2;
        let mut rank = |env: &mut Environment| ranking.apply(&mut instances, &env.terms, &env.watch, env.thresholds());
        if is_small { rank(self.env) } else { self.env.on_pool(rank) }?;
        let labels = self.labels_with_supports(&instances, context, site)?;
        let wanted = if ranking.most.true_ones == Some(0) { Truth::False } else { Truth::True };
        Answers::new(instances, columns, wanted, labels, self.env.origin())
    }

    fn labels_with_supports(
        &mut self,
        instances: &Instances,
        context: &mut Context,
        site: &Site,
    ) -> Result<Vec<Label>> {
        if self.mode == DisplayMode::Unlabeled {
            return Ok(Vec::new());
        }
        let beliefs = instances.formulas(self.most_labels, &mut self.env.terms, &self.env.watch)?;
        self.env.watch.check_room(beliefs.len() * 2 * size_of::<Label>())?;
        let mut labels = self.labels(&beliefs);
        if self.mode == DisplayMode::Expert {
            let supports = context.supports(&beliefs, MAX_PROOF_SEARCH, site, self.env)?;
            for (label, support) in labels.iter_mut().zip(context.describe(&supports, &self.env.terms)) {
                label.support = support;
            }
        }
        Ok(labels)
    }

    fn labels(&mut self, beliefs: &[TermId]) -> Vec<Label> {
        let label =
            |&belief| Label { number: self.wffs.number(belief, self.env), is_believed: true, support: Vec::new() };
        beliefs.iter().take(self.most_labels).map(label).collect()
    }

    /// Terms in order, with no labels.
    pub fn plain_list(&mut self, terms: Vec<TermId>) -> Result<Answers> {
        let terms = self.in_order(terms)?;
        self.list(terms, Vec::new())
    }

    /// Beliefs in order, with labels if the mode says so.
    pub fn list_of_beliefs(&mut self, beliefs: Vec<TermId>) -> Result<Answers> {
        let beliefs = self.in_order(beliefs)?;
        let labels = if self.mode == DisplayMode::Unlabeled { Vec::new() } else { self.labels(&beliefs) };
        self.list(beliefs, labels)
    }

    /// Every numbered formula, with a `!` for those among `beliefs`.
    pub fn list_of_wffs(&mut self, beliefs: Vec<TermId>) -> Result<Answers> {
        let formulas = self.wffs.formulas(self.env).to_vec();
        let beliefs: HashSet<TermId> = beliefs.into_iter().collect();
        let label = |(number, formula)| Label { number, is_believed: beliefs.contains(formula), support: Vec::new() };
        let labels = (1..).zip(&formulas).map(label).collect();
        self.list(formulas, labels)
    }

    /// Terms as the answers to a question that is one variable.
    fn list(&mut self, terms: Vec<TermId>, labels: Vec<Label>) -> Result<Answers> {
        let variable = self.env.terms.variable("wff")?;
        let instances = Instances::all_true(variable, vec![variable], Bindings { count: terms.len(), cells: terms });
        let column = AnswerColumn { source: ColumnSource::Variable(0), declared: None };
        Answers::new(instances, vec![column], Truth::True, labels, self.env.origin())
    }

    fn in_order(&mut self, mut terms: Vec<TermId>) -> Result<Vec<TermId>> {
        self.env.on_pool(|env| env.watch.sort_by_key(&mut terms, &|&id| env.terms.get(id)))?;
        terms.dedup();
        Ok(terms)
    }
}
