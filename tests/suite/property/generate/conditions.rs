//! Antecedents.

use std::ops::RangeInclusive;

use super::{Feature, Generator};
use crate::naive::{Kind, Term};

impl Generator<'_> {
    /// How many of them it takes, and the antecedents.
    pub(super) fn antecedents(&mut self, stratum: usize, may_invent: bool) -> (usize, Vec<Term>) {
        let top = stratum - usize::from(may_invent);
        if self.chance(20) {
            let (variables, width) = (self.fresh_ones(), self.width().min(6));
            let members: Vec<_> = (0..width).map(|_| self.member(top, &variables, 1)).collect();
            self.bound.extend(variables.iter().flat_map(Term::free_variables));
            return (self.rng.usize(1..width), members);
        }
        let mut all = Vec::new();
        if self.uses(Feature::Connectives, 25) {
            let variables = self.fresh_ones();
            all.push(self.compound_condition(top, &variables, 0));
            self.bound.extend(variables.iter().flat_map(Term::free_variables));
        }
        for _ in all.len()..self.pick(&[1, 1, 2, 2, 3]) {
            all.push(self.pattern(top));
        }
        for _ in 0..2 {
            if self.uses(Feature::Arithmetic, 45) {
                all.extend(self.computation(may_invent));
            }
            if may_invent && self.uses(Feature::Concatenation, 50) {
                all.push(Term::atom("Concat", [self.known(), self.known(), self.result()]));
            }
            if stratum > 0 && self.uses(Feature::Folds, if may_invent { 50 } else { 15 }) {
                all.push(self.fold(stratum - 1, false));
            }
            if stratum > 0 && self.uses(Feature::Unproven, 40) {
                all.push(self.unproven(stratum - 1));
            }
            if self.uses(Feature::Comparisons, 25) {
                all.push(self.comparison());
            }
            if self.uses(Feature::Connectives, 15) {
                all.push(self.compound_condition(top, &[], 0));
            }
        }
        self.rng.shuffle(&mut all);
        (all.len(), all)
    }

    /// New variables that are not bound yet.
    fn fresh_ones(&mut self) -> Vec<Term> {
        let count = if self.has(Feature::Ground) { 0 } else { self.pick(&[1, 1, 2]) };
        let count = count.min(3usize.saturating_sub(self.undeclared.len()));
        let variables = (0..count).map(|_| self.fresh()).collect();
        self.bound.truncate(self.bound.len() - count);
        variables
    }

    /// A literal that binds its new variables.
    pub(super) fn pattern(&mut self, top: usize) -> Term {
        let predicate = self.predicate(|predicate| predicate.stratum <= top);
        let atom = Term::atom(&predicate.name, (0..predicate.arity).map(|_| self.argument(true)));
        if predicate.is_kept { atom } else { self.signed(atom) }
    }

    fn argument(&mut self, may_be_set: bool) -> Term {
        let (most, reuse) = match () {
            () if self.has(Feature::WideRows) => (20, 15),
            () if self.has(Feature::Unrestricted) => (3, 45),
            () => (5, 45),
        };
        if may_be_set && self.uses(Feature::Sets, 25) {
            Kind::Set.of((0..self.pick(&[2, 2, 2, 3])).map(|_| self.argument(false)))
        } else if self.uses(Feature::Functions, 15) {
            let (name, arity) = if self.chance(75) { ("f", 1) } else { ("g", 2) };
            Term::atom(name, (0..arity).map(|_| self.argument(may_be_set)))
        } else if may_be_set && self.chance(8) {
            Kind::Wildcard.of([])
        } else if self.uses(Feature::NegatedArguments, 15) {
            self.argument(false).negated()
        } else if self.undeclared.len() >= most || self.chance(if self.bound.is_empty() { 8 } else { reuse }) {
            self.known()
        } else {
            self.fresh()
        }
    }

    /// A literal that has each of the variables, and known values for its other arguments.
    pub(super) fn covering(&mut self, strata: RangeInclusive<usize>, variables: &[Term]) -> Term {
        let predicate = self.predicate(|p| strata.contains(&p.stratum) && p.arity >= variables.len() && !p.is_kept);
        let mut arguments = variables.to_vec();
        arguments.resize_with(predicate.arity, || self.known());
        self.rng.shuffle(&mut arguments);
        self.signed(Term::atom(&predicate.name, arguments))
    }

    fn member(&mut self, top: usize, variables: &[Term], depth: usize) -> Term {
        if depth < 3 && self.uses(Feature::Connectives, 12) {
            self.compound_condition(top, variables, depth)
        } else if variables.is_empty() && self.uses(Feature::Comparisons, 15) {
            self.comparison()
        } else {
            self.covering(0..=top, variables)
        }
    }

    /// A connective whose members each bind all the variables.
    pub(super) fn compound_condition(&mut self, top: usize, variables: &[Term], depth: usize) -> Term {
        if self.chance(40)
            && let Some(asserted) = self.asserted_compound(top, variables)
        {
            return asserted;
        }
        let width = if depth == 0 { self.width() } else { 2 };
        let members = (0..width).map(|_| self.member(top, variables, depth + 1)).collect();
        self.connective(members)
    }

    /// An instance of a connective or a rule that occurs in an assertion, so that it may be believed as such.
    fn asserted_compound(&mut self, top: usize, variables: &[Term]) -> Option<Term> {
        let formula = self.rng.choice(&self.compounds)?.clone();
        let mut unused = variables.iter().cloned();
        let values =
            formula.free_variables().into_iter().map(|name| (name, unused.next().unwrap_or_else(|| self.known())));
        let instance = formula.instance(&values.collect());
        let is_above = |part: &Term| {
            self.predicates.iter().any(|p| p.stratum > top && part.predicate().is_some_and(|name| **name == *p.name))
        };
        let lacks_one = |part: &Term| {
            let lacks = |member: &Term| variables.iter().any(|variable| !member.has(&|inner| inner == variable));
            matches!(part.kind, Kind::AndOr(..) | Kind::Group) && part.parts.iter().any(lacks)
        };
        (!instance.has(&is_above) && !instance.has(&lacks_one)).then_some(instance)
    }

    fn comparison(&mut self) -> Term {
        let name = self.pick(&["Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Different", "Different", "Equal"]);
        let atom = Term::atom(name, [self.known(), self.known()]);
        self.signed(atom)
    }

    fn result(&mut self) -> Term {
        if self.chance(75) { self.fresh() } else { self.known() }
    }

    fn computation(&mut self, may_invent: bool) -> Vec<Term> {
        let name = self.pick(&["Sum", "Sum", "Diff", "Diff", "Product", "Quotient", "Equal", "Between"]);
        let mut arguments = match name {
            "Equal" => vec![self.known()],
            "Between" => vec![Term::decimal(self.rng.i128(-1..=2), 0), Term::decimal(self.rng.i128(1..=3), 0)],
            _ => vec![self.known(), self.known()],
        };
        if arguments.len() == 2 && name != "Between" && self.chance(10) {
            arguments.push(self.known());
            return vec![Term::atom(name, arguments).negated()];
        }
        let result = self.result();
        arguments.push(result.clone());
        if matches!(name, "Sum" | "Diff" | "Equal") {
            self.rng.shuffle(&mut arguments);
        }
        let mut conditions = vec![Term::atom(name, arguments)];
        let [low, high] = [-2, 5].map(|bound| Term::decimal(bound, 0));
        match name {
            _ if may_invent => {}
            "Sum" | "Diff" => conditions
                .extend([Term::atom("Less", [low, result.clone()]), Term::atom("LessOrEqual", [result, high])]),
            "Product" | "Quotient" => conditions.push(Term::atom("Between", [low, high, result])),
            _ => {}
        }
        conditions
    }

    pub(super) fn unproven(&mut self, top: usize) -> Term {
        let bound = self.bound.len();
        let inner = match self.rng.usize(..10) {
            // Whether a variable that means "for no value" must differ from the others is left open.
            _ if self.has(Feature::Uvbr) => self.covering(0..=top, &[]),
            0 => Kind::AndOr(2, 2).of([self.pattern(top), self.pattern(top)]),
            1 => Kind::AndOr(2, 2).of([self.pattern(top), self.unproven(top)]),
            2 if self.has(Feature::Comparisons) => Kind::AndOr(2, 2).of([self.pattern(top), self.comparison()]),
            3 | 4 if self.has(Feature::Connectives) => self.compound_condition(top, &[], 0),
            5 | 6 => self.covering(0..=top, &[]),
            _ => self.pattern(top),
        };
        self.bound.truncate(bound);
        Kind::Unproven.of([inner])
    }

    /// A fold. With `open_groups`, one of its group variables may be bound by nothing else.
    pub(super) fn fold(&mut self, top: usize, open_groups: bool) -> Term {
        let (bound, undeclared) = (self.bound.len(), self.undeclared.len());
        let value = self.name();
        let mut conditions = vec![self.covering(0..=top, &[Term::variable(&value)])];
        self.bound.push(value.clone());
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            conditions.push(self.pattern(top));
        }
        let mut names = self.undeclared.split_off(undeclared);
        if open_groups {
            names.pop();
        } else if self.chance(50) {
            // The rule declares them, and they still tell rows apart.
            self.undeclared.append(&mut names);
        }
        names.push(value);
        if self.uses(Feature::Comparisons, 30) {
            conditions.push(self.comparison());
        }
        if self.uses(Feature::Unproven, 25) {
            conditions.push(Kind::Unproven.of([self.covering(0..=top, &[])]));
        }
        self.bound.truncate(bound);
        let name = self.pick(&["count", "count", "sum", "sum", "product", "min", "max", "mean"]);
        let result = if self.chance(85) { self.fresh() } else { self.constant() };
        Kind::Fold(name, names).of([Kind::Group.of(conditions), result])
    }
}
