//! Answers with their `wffN` labels and their supports.

use super::answers::{Instances, Ranking};
use super::{Answers, Hypothesis, KnowledgeBase};
use crate::diagnostic::{Result, Site};
use crate::syntax::DisplayMode;
use crate::term::TermId;

/// An answer's `wffN`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Label {
    /// The `N`.
    pub number: usize,
    /// Whether the formula is believed, which SNePSLOG shows by a `!`.
    pub is_believed: bool,
    /// After `expert`, a minimal set of hypotheses that gives the answer.
    pub support: Vec<Hypothesis>,
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "wff{}{}", self.number, if self.is_believed { "!" } else { "" })
    }
}

impl KnowledgeBase {
    /// Ranks the true and the false instances of a question, and labels them if the display mode says so.
    pub(super) fn present(
        &mut self,
        formula: TermId,
        variables: &[TermId],
        sides: [Instances; 2],
        ranking: Ranking,
        site: &Site,
    ) -> Result<Answers> {
        let is_small = sides.iter().all(|side| side.count < 2);
        let rank = |kb: &mut Self| ranking.apply(sides, variables.len(), &kb.terms, &kb.watch);
        let sides = if is_small { rank(self) } else { self.on_pool(rank) }?;
        let mut labels = Vec::new();
        if self.display != DisplayMode::Unlabeled {
            let instances = self.instances(formula, variables, &sides, self.most_labels)?;
            self.watch.check_room(instances.len() * 2 * size_of::<Label>())?;
            labels = instances.iter().map(|&instance| self.believed_label(instance)).collect();
            if self.display == DisplayMode::Expert {
                labels
                    .iter_mut()
                    .zip(self.supports(&instances, site)?)
                    .for_each(|(label, support)| label.support = support);
            }
        }
        Answers::new(formula, variables, sides, ranking.most[0] == Some(0), labels, self)
    }

    /// The true instances as formulas, and then the negations of the false ones.
    pub(super) fn instances(
        &mut self,
        formula: TermId,
        variables: &[TermId],
        sides: &[Instances; 2],
        most: usize,
    ) -> Result<Vec<TermId>> {
        let rows = sides
            .iter()
            .zip([formula, !formula])
            .flat_map(|(side, formula)| side.rows(variables.len()).map(move |row| (formula, row)));
        let instance = |(formula, row)| {
            self.watch.check_room(self.terms.growth())?;
            self.terms.instance(formula, variables, row)
        };
        rows.take(most).map(instance).collect()
    }

    fn believed_label(&mut self, formula: TermId) -> Label {
        Label { number: self.label(formula), is_believed: true, support: Vec::new() }
    }

    /// Terms as the answers to a question that is one variable.
    fn list(&mut self, terms: Vec<TermId>, labels: Vec<Label>) -> Result<Answers> {
        let variable = self.terms.variable("wff")?;
        let sides = [Instances { count: terms.len(), cells: terms }, Instances::default()];
        Answers::new(variable, &[variable], sides, false, labels, self)
    }

    fn in_order(&mut self, mut terms: Vec<TermId>) -> Result<Vec<TermId>> {
        self.on_pool(|kb| kb.watch.sort_by_key(&mut terms, &|&id| kb.terms.get(id)))?;
        terms.dedup();
        Ok(terms)
    }

    pub(super) fn plain_list(&mut self, terms: Vec<TermId>) -> Result<Answers> {
        let terms = self.in_order(terms)?;
        self.list(terms, Vec::new())
    }

    pub(super) fn labelled_list(&mut self, beliefs: Vec<TermId>) -> Result<Answers> {
        let beliefs = self.in_order(beliefs)?;
        let labelled = beliefs.iter().take(if self.display == DisplayMode::Unlabeled { 0 } else { self.most_labels });
        let labels = labelled.map(|&belief| self.believed_label(belief)).collect();
        self.list(beliefs, labels)
    }

    /// Every numbered formula, with a `!` for those among `beliefs`.
    pub(super) fn list_of_wffs(&mut self, beliefs: Vec<TermId>) -> Result<Answers> {
        let (formulas, beliefs) = (self.numbered_formulas(), hashbrown::HashSet::<_>::from_iter(beliefs));
        let label = |(number, formula)| Label { number, is_believed: beliefs.contains(formula), support: Vec::new() };
        let labels = (1..).zip(&formulas).map(label).collect();
        self.list(formulas, labels)
    }
}
