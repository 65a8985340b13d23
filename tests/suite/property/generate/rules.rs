//! Assertions and consequents.

use super::{Feature, Generator};
use crate::naive::{Kind, Term};

impl Generator<'_> {
    pub(super) fn assertion(&mut self, stratum: usize) -> Term {
        if self.uses(Feature::Connectives, 35)
            || self.uses(Feature::Nexists, 20)
            || self.uses(Feature::Unrestricted, 10)
        {
            return self.consequent(stratum, false, 1);
        }
        let may_invent = stratum > 0 && self.chance(50);
        self.rule(stratum, may_invent, 0)
    }

    /// A rule that may invent values reads lower strata only.
    fn rule(&mut self, stratum: usize, may_invent: bool, depth: usize) -> Term {
        let (needed, antecedents) = self.antecedents(stratum, may_invent);
        let count = self.pick(&[1, 1, 1, 2]);
        Term::rule(needed, antecedents, (0..count).map(|_| self.consequent(stratum, may_invent, depth)).collect())
    }

    fn consequent(&mut self, stratum: usize, may_invent: bool, depth: usize) -> Term {
        let bound = self.bound.len();
        if self.bound.len() < 3
            && self.undeclared.len() < 3
            && !self.has(Feature::Ground)
            && self.uses(Feature::Unrestricted, 35)
        {
            self.fresh();
        }
        let formula = if depth == 0 && self.chance(15) {
            let inner = |this: &mut Self| this.rule(stratum, may_invent, 1);
            if self.chance(50) { self.closed(inner) } else { inner(self) }
        } else if self.uses(Feature::Nexists, 40 + 50 * depth) {
            self.nexists(stratum)
        } else if self.uses(Feature::Connectives, 40 + 50 * depth) {
            self.choice(stratum, may_invent, 0)
        } else {
            self.conclusion(stratum, may_invent, true)
        };
        self.bound.truncate(bound);
        formula
    }

    pub(super) fn conclusion(&mut self, stratum: usize, may_invent: bool, may_have_sets: bool) -> Term {
        let predicate = self.predicate(|predicate| predicate.stratum == stratum && !predicate.is_kept);
        let atom = Term::atom(&predicate.name, (0..predicate.arity).map(|_| self.built(may_invent, may_have_sets)));
        self.signed(atom)
    }

    /// A connective to assert. Its members are all in one stratum, since each depends on the others.
    pub(super) fn choice(&mut self, stratum: usize, may_invent: bool, depth: usize) -> Term {
        let width = if depth == 0 { self.width() } else { self.rng.usize(2..=3) };
        if self.uses(Feature::Coincidences, 70) {
            let predicate = self.predicate(|predicate| predicate.stratum == stratum);
            let member = |_| {
                let atom = Term::atom(&predicate.name, (0..predicate.arity).map(|_| self.built(may_invent, false)));
                self.signed(atom)
            };
            let formula = Kind::AndOr(1, width).of((0..width).map(member));
            return self.remembered(formula);
        }
        let member = |_| {
            if depth < 2 && self.chance(12) {
                self.choice(stratum, may_invent, depth + 1)
            } else if self.uses(Feature::RulesAsData, 20) {
                let [antecedent, consequent] = [(); 2].map(|()| vec![self.conclusion(stratum, false, false)]);
                self.remembered(Term::rule(1, antecedent, consequent))
            } else {
                self.conclusion(stratum, may_invent, false)
            }
        };
        let members = (0..width).map(member).collect();
        let formula = self.connective(members);
        self.remembered(formula)
    }

    fn remembered(&mut self, formula: Term) -> Term {
        self.compounds.push(formula.clone());
        formula
    }

    fn nexists(&mut self, stratum: usize) -> Term {
        let names: Vec<_> = (0..self.pick(&[1, 1, 1, 2])).map(|_| self.name()).collect();
        let counted: Vec<_> = names.iter().map(|name| Term::variable(name)).collect();
        let restriction: Vec<_> = (0..self.pick(&[1, 1, 2])).map(|_| self.covering(0..=stratum, &counted)).collect();
        let property = self.covering(stratum..=stratum, &counted);
        let (min, slack, rest) = (self.rng.usize(0..=2), self.rng.usize(0..=1), self.rng.usize(0..=1));
        let (i, j, k) = (Some(min), Some(min + slack), Some((min + slack + rest).max(1)));
        let bounds = self.pick(&[[i, j, k], [None, j, None], [i, None, k]]);
        Kind::Nexists(bounds, names).of([Kind::Group.of(restriction), property])
    }
}
