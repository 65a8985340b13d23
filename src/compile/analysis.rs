//! What each predicate depends on, and what that means for evaluating it.

use hashbrown::{HashMap, HashSet};

use super::clause::{Clause, Literal};
use super::graph;
use super::modes;
use super::monotone::{self, Trend};
use super::objection::{Scene, StrayColumns};
use super::pattern::{Pattern, vars_of};
use super::predicate::{Name, Predicate, PredicateId, Predicates};
use crate::diagnostic::{Code, Error, Result};
use crate::procedure::{Binding, Signature};
use crate::term::Terms;

/// Predicates that depend on each other, named by the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scc(PredicateId);

/// What holds of a component, or of anything that it depends on.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub component: Scc,
    /// A procedure call or a value may be an error, so none may be tried that the question does not need.
    pub may_fail: bool,
    /// Some consequent has a term that no fact has.
    pub invents: bool,
    pub is_recursive: bool,
    /// The facts do not bound the work of deriving everything.
    pub unbounded: bool,
    /// A `keep-min` or `keep-max` predicate of the component itself.
    pub kept: Option<PredicateId>,
    /// In the component itself, a cycle that improves a kept value once improves it for ever.
    pub cycles_are_endless: bool,
    /// Some fact stands for several equal rows of a file.
    pub rests_on_merged: bool,
    /// The most facts that one predicate has.
    pub facts: usize,
}

impl Traits {
    /// Whether it is harmless to derive rows that the question does not need.
    pub fn is_finite_and_total(self) -> bool {
        !self.may_fail && !self.unbounded
    }
}

#[derive(Default)]
pub(super) struct Analysis {
    traits: HashMap<PredicateId, Traits>,
    /// The trend of each column, for the other predicates in a kept one's recursion.
    pub trends: HashMap<PredicateId, Vec<Trend>>,
    pub stray_columns: StrayColumns,
}

pub(super) fn dependencies(predicate: &Predicate) -> impl Iterator<Item = PredicateId> {
    let reads = predicate.attached.iter().flat_map(|_| predicate.reads.iter().copied());
    let links = predicate.transitivity.as_ref().map(|transitivity| transitivity.links);
    predicate.clauses.iter().flat_map(|clause| &clause.body).filter_map(Literal::predicate).chain(reads).chain(links)
}

impl Analysis {
    pub fn covers(&self, predicate: PredicateId) -> bool {
        self.traits.contains_key(&predicate)
    }

    /// The traits of a predicate that the analysis covers.
    pub fn of(&self, predicate: PredicateId) -> Traits {
        self.traits[&predicate]
    }

    /// Each predicate that is covered, with the first of its component.
    pub fn members(&self) -> impl Iterator<Item = (PredicateId, PredicateId)> {
        self.traits.iter().map(|(&id, traits)| (id, traits.component.0))
    }

    pub fn discard(&mut self, predicates: &HashSet<PredicateId>) {
        self.traits.retain(|id, _| !predicates.contains(id));
        self.trends.retain(|id, _| !predicates.contains(id));
        self.stray_columns.discard(predicates);
    }

    /// Covers `root` and all that it depends on.
    pub fn extend(&mut self, root: PredicateId, predicates: &Predicates, terms: &Terms) -> Result<()> {
        if self.covers(root) {
            return Ok(());
        }
        let unseen = |id| dependencies(&predicates[id]).filter(|&used| !self.covers(used));
        for members in graph::components([root], unseen) {
            let mut traits = self.summarize(&members, predicates);
            traits.may_fail |= self.stray_columns.extend(&members, predicates);
            self.traits.extend(members.iter().map(|&member| (member, traits)));
            for clause in members.iter().flat_map(|&member| &predicates[member].clauses) {
                modes::check(clause, terms)?;
                self.check_strata(clause, predicates, terms)?;
            }
            if traits.kept.is_some() && traits.is_recursive {
                traits.cycles_are_endless = self.follow_kept_values(&members, predicates, terms)?;
                self.traits.extend(members.iter().map(|&member| (member, traits)));
            }
        }
        Ok(())
    }

    /// Finds the trends in a recursion, refuses it if it is not monotone, and returns whether its cycles are endless.
    fn follow_kept_values(&mut self, members: &[PredicateId], predicates: &Predicates, terms: &Terms) -> Result<bool> {
        loop {
            let (mut is_settled, mut may_level, mut computes) = (true, false, false);
            for &member in members {
                let review =
                    monotone::review(&predicates[member].clauses, Scene { predicates, analysis: self, terms })?;
                may_level |= review.may_level;
                computes |= review.computes;
                let trends = self.trends.entry(member).or_default();
                trends.resize(trends.len().max(review.columns.len()), Trend::Fixed);
                for (trend, found) in trends.iter_mut().zip(review.columns) {
                    is_settled &= trend.and(found) == *trend;
                    *trend = trend.and(found);
                }
            }
            if is_settled {
                return Ok(computes && !may_level);
            }
        }
    }

    fn summarize(&self, members: &[PredicateId], predicates: &Predicates) -> Traits {
        let component = Scc(members.iter().copied().fold(members[0], Ord::min));
        let mut traits = Traits {
            component,
            kept: members.iter().copied().filter(|&member| predicates.best(member).is_some()).min(),
            may_fail: false,
            invents: false,
            is_recursive: false,
            unbounded: false,
            cycles_are_endless: false,
            rests_on_merged: false,
            facts: 0,
        };
        for predicate in members.iter().map(|&member| &predicates[member]) {
            traits.facts = traits.facts.max(predicate.facts);
            traits.rests_on_merged |= predicates.flaws.merged.contains_key(&predicate.key);
            if let Some(attached) = &predicate.attached {
                traits.may_fail |= !attached.signature.never_fails;
                traits.unbounded |= generates(&attached.signature);
            }
            let is_record = matches!(predicate.key.name, Name::Believed(_) | Name::Alternatives);
            traits.invents |= !is_record && predicate.clauses.iter().any(invents);
            for used in dependencies(predicate) {
                let Some(below) = self.traits.get(&used) else {
                    traits.is_recursive = true;
                    continue;
                };
                traits.may_fail |= below.may_fail;
                traits.rests_on_merged |= below.rests_on_merged;
                traits.invents |= below.invents;
                traits.unbounded |= below.unbounded;
                traits.facts = traits.facts.max(below.facts);
            }
        }
        traits.unbounded |= traits.is_recursive && traits.invents;
        traits
    }

    fn check_strata(&self, clause: &Clause, predicates: &Predicates, terms: &Terms) -> Result<()> {
        let head = clause.head.relation;
        for literal in clause.body.iter().filter(|literal| literal.needs_complete()) {
            let Some(used) = literal.predicate().filter(|&used| self.of(used).component == self.of(head).component)
            else {
                continue;
            };
            let path = graph::path(used, head, |id| dependencies(&predicates[id]));
            let through = match literal {
                Literal::Fold { fold, .. } => fold.name(),
                _ => "unproven",
            };
            return Err(Error::new(
                Code::UNSTRATIFIED,
                format!("recursion through `{through}`: {}", describe_cycle(&path, predicates, terms)),
            )
            .at(clause.origin.site.clone(), "")
            .with_hint(format!("what `{through}` looks at must be complete first, so it can't depend on this rule")));
        }
        Ok(())
    }
}

/// A cycle in the user's names, as in `Wins needs Safe, which needs Wins`.
pub(super) fn describe_cycle(path: &[PredicateId], predicates: &Predicates, terms: &Terms) -> String {
    let mut names: Vec<String> = path.iter().filter_map(|&id| predicates[id].key.describe(terms)).collect();
    names.dedup();
    match names.last() {
        Some(last) => format!("{last} needs {}", names.join(", which needs ")),
        None => "the rule needs its own consequent".to_owned(),
    }
}

fn generates(signature: &Signature) -> bool {
    signature.is_tabled()
        || signature.modes.iter().any(|mode| !mode.single && mode.bindings().any(|binding| binding != Binding::Known))
}

fn invents(clause: &Clause) -> bool {
    let stored = clause.body.iter().filter(|literal| matches!(literal, Literal::Atom(_) | Literal::Tally { .. }));
    let found = vars_of(stored.flat_map(Literal::patterns));
    clause.head.args.iter().any(|arg| matches!(arg, Pattern::Compound(..)) && !arg.is_ground() || !arg.is_known(&found))
}
