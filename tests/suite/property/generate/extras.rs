//! Statements that need predicates of their own: best values, and variables for predicates and propositions.

use std::cmp::Ordering;

use super::{Feature, Generator, Predicate, STRATA};
use crate::naive::{Kind, Statement, Term};

impl Generator<'_> {
    /// `Best`, which follows the edges of `P0` and only gets worse along them, so that its fixpoint is unique.
    pub(super) fn kept_predicate(&mut self) -> Vec<Statement> {
        let (side, keys) = (self.pick(&[Ordering::Less, Ordering::Greater]), self.pick(&[0, 1, 1, 1, 2, 2]));
        let mut statements = vec![Statement::Keep(side, "Best".into())];
        let start = self.closed(|this| {
            let condition = this.pattern(0);
            Term::rule(1, vec![condition], vec![Term::atom("Best", (0..=keys).map(|_| this.known()))])
        });
        let step = self.closed(|this| {
            let [source, from, to, old, weight, new] = [(); 6].map(|()| this.fresh());
            let best = |node: &Term, cost: &Term| {
                Term::atom("Best", [&source, node, cost][2 - keys..].iter().copied().cloned())
            };
            let cost =
                Term::atom(if side.is_lt() { "Sum" } else { "Diff" }, [old.clone(), weight.clone(), new.clone()]);
            let edge = Term::atom("P0", [from.clone(), to.clone()]);
            let toll = Term::atom("Toll", [to.clone(), weight]);
            Term::rule(4, vec![best(&from, &old), edge, toll, cost], vec![best(&to, &new)])
        });
        // Its rules are in the first stratum, so that it is final before any other rule reads it.
        statements.extend([start, step].map(|rule| Statement::Assert(0, rule)));
        for _ in 0..5 {
            let toll = Term::atom("Toll", [self.constant(), Term::decimal(self.rng.i128(0..=4) * 5, 1)]);
            statements.push(Statement::Assert(0, toll));
        }
        self.predicates.push(Predicate { name: "Best".to_owned(), arity: keys + 1, stratum: 1, is_kept: true });
        statements
    }

    pub(super) fn higher_order(&mut self) -> Vec<Statement> {
        let mut formulas = Vec::new();
        for _ in 0..self.rng.usize(1..=2) {
            if self.has(Feature::PredicateVariables) {
                formulas.push(self.closed(Self::predicate_rule));
                formulas.extend([(); 2].map(|()| self.link()));
            }
            if self.has(Feature::PropositionVariables) {
                formulas.push(self.closed(Self::proposition_rule));
                formulas.extend([(); 3].map(|()| self.closed(Self::report)));
            }
            if self.has(Feature::ConnectivesAsData) {
                formulas.push(self.closed(Self::data_rule));
            }
        }
        let stratum = if self.is_layered() { 1 } else { STRATA - 1 };
        formulas.into_iter().map(|formula| Statement::Assert(stratum, formula)).collect()
    }

    /// Whether strata matter. Then a variable predicate reads only the first, and concludes only in the second.
    fn is_layered(&self) -> bool {
        [Feature::Unproven, Feature::Folds, Feature::KeepBest].into_iter().any(|feature| self.has(feature))
    }

    /// A fact that names a predicate to read, and one to conclude.
    fn link(&mut self) -> Term {
        let is_layered = self.is_layered();
        let name = |stratum| {
            let fits = |p: &Predicate| p.arity > 0 && !p.is_kept && (!is_layered || p.stratum == stratum);
            Term::symbol(&self.predicate(fits).name)
        };
        Term::atom("Link", [0, 1].map(name))
    }

    fn predicate_rule(&mut self) -> Term {
        let [read, written] = [(); 2].map(|()| self.fresh());
        self.bound.clear();
        let link = Term::atom("Link", [read.clone(), written.clone()]);
        let apply = |head: Term, atom: Term| match atom.arguments() {
            [] => atom,
            arguments => {
                let applied = Kind::Apply.of([head].into_iter().chain(arguments.iter().cloned()));
                if atom.kind == Kind::Not { applied.negated() } else { applied }
            }
        };
        let (top, stratum) = if self.is_layered() { (0, 1) } else { (STRATA - 1, self.rng.usize(..STRATA)) };
        let condition = self.pattern(top);
        let conclusion = self.conclusion(stratum, false, true);
        let (condition, conclusion) = match self.rng.usize(..3) {
            0 => (apply(read, condition), conclusion),
            1 => (condition, apply(written, conclusion)),
            _ => (apply(read, condition), apply(written, conclusion)),
        };
        match self.chance(50) {
            true => Term::rule(2, vec![link, condition], vec![conclusion]),
            false => Term::rule(1, vec![link], vec![Term::rule(1, vec![condition], vec![conclusion])]),
        }
    }

    /// A fact or a rule that gives `Says(speaker, proposition)`.
    fn report(&mut self) -> Term {
        let condition = self.chance(25).then(|| self.pattern(STRATA - 1));
        let stratum = self.rng.usize(..STRATA);
        let said = match self.uses(Feature::Connectives, 30) {
            true => self.choice(stratum, false, 1),
            false => self.conclusion(stratum, false, false),
        };
        let report = Term::atom("Says", [self.known(), said]);
        condition.map_or(report.clone(), |condition| Term::rule(1, vec![condition], vec![report]))
    }

    fn proposition_rule(&mut self) -> Term {
        let said = self.fresh();
        self.bound.clear();
        let mut conditions = vec![Term::atom("Says", [self.fresh(), said.clone()])];
        conditions.extend(self.chance(40).then(|| self.pattern(STRATA - 1)));
        let (said, stratum) = (self.signed(said), self.rng.usize(..STRATA));
        let conclusion = if self.chance(50) {
            conditions.push(said);
            self.conclusion(stratum, false, false)
        } else {
            said
        };
        Term::rule(conditions.len(), conditions, vec![conclusion])
    }

    /// A connective of variables, with the bounds of one that is asserted if there is any.
    pub(super) fn data_pattern(&mut self) -> Term {
        let narrow =
            |formula: &&Term| matches!(formula.core().kind, Kind::AndOr(..)) && formula.core().parts.len() <= 3;
        let shapes: Vec<Term> = self.compounds.iter().filter(narrow).map(Term::normal).collect();
        let shape = self.rng.choice(shapes).unwrap_or_else(|| Kind::AndOr(1, 1).of(["P0", "Q0"].map(Term::symbol)));
        let mut members: Vec<Term> = shape.core().parts.iter().map(|_| self.fresh()).collect();
        if self.chance(25) && shape.core().parts[0].free_variables().is_empty() {
            members[0] = shape.core().parts[0].clone();
        }
        members[1] = self.signed(members[1].clone());
        let pattern = shape.core().kind.clone().of(members);
        if shape.kind == Kind::Not { pattern.negated() } else { pattern }
    }

    fn data_rule(&mut self) -> Term {
        let pattern = self.data_pattern();
        let members = &pattern.core().parts;
        let rivals = Term::atom("Rivals", members[..2].to_vec());
        Term::rule(1, vec![pattern], vec![rivals])
    }
}
