//! Random programs.
//!
//! A predicate's name ends in its stratum. A rule concludes in one stratum, reads lower ones through `unproven` and
//! folds, and invents values only from lower ones or within bounds, so every program is stratified and finishes.

mod closures;
mod conditions;
mod extras;
mod questions;
mod rules;

use std::cmp::Ordering;

use fastrand::Rng;

use crate::naive::{Kind, Name, Statement, Term};

/// What a program may use, besides facts, negation, all arrows, nested rules and `_`.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    /// No variables, and no arguments.
    Ground,
    WideRows,
    Functions,
    NegatedArguments,
    Sets,
    /// Variables that no antecedent binds.
    Unrestricted,
    Comparisons,
    Arithmetic,
    Concatenation,
    Connectives,
    WideConnectives,
    /// An `or` of one predicate, whose members may turn out to be the same.
    Coincidences,
    ConnectivesAsData,
    RulesAsData,
    Nexists,
    PredicateVariables,
    PropositionVariables,
    Uvbr,
    Unproven,
    Folds,
    KeepBest,
    /// The empty symbol among the constants.
    MissingValues,
    /// Transitive rules, and rules that are nearly so.
    Closures,
}

const STRATA: usize = 3;

#[derive(Clone)]
struct Predicate {
    name: String,
    arity: usize,
    stratum: usize,
    /// Only the rules made for it conclude it, and it has no false instances.
    is_kept: bool,
}

pub struct Generator<'f> {
    pub rng: Rng,
    features: &'f [Feature],
    predicates: Vec<Predicate>,
    constants: Vec<Term>,
    /// The variables that have values at this point of the statement.
    bound: Vec<Name>,
    /// The variables that no `all` declares yet.
    undeclared: Vec<Name>,
    variable_count: usize,
    /// The connectives and rules made so far, so that conditions and questions can repeat them.
    compounds: Vec<Term>,
}

/// Whether both are facts of one predicate.
pub fn are_alike(first: &Statement, second: &Statement) -> bool {
    let [first, second] = [first, second].map(|statement| {
        let fact = statement.formula().filter(|formula| formula.is_literal())?;
        Some((fact.predicate()?, fact.arguments().len()))
    });
    first.is_some() && first == second
}

impl<'f> Generator<'f> {
    pub fn new(seed: u64, features: &'f [Feature]) -> Self {
        let (mut rng, has) = (Rng::with_seed(seed), |feature| features.contains(&feature));
        let mut predicates = Vec::new();
        for stratum in 0..STRATA {
            let count = if has(Feature::WideConnectives) { 5 } else { rng.usize(2..=3) };
            for letter in &["P", "Q", "R", "S", "T"][..count] {
                let arity = match *letter {
                    _ if has(Feature::Ground) => 0,
                    "P" => 2,
                    _ if has(Feature::WideRows) => rng.usize(0..=12),
                    _ if has(Feature::Unrestricted) => [0, 1, 1, 1, 2][rng.usize(..5)],
                    _ => [0, 1, 1, 1, 1, 2, 2, 3][rng.usize(..8)],
                };
                predicates.push(Predicate { name: format!("{letter}{stratum}"), arity, stratum, is_kept: false });
            }
        }
        let mut constants = ["a", "b", "c", "d"].map(Term::symbol).to_vec();
        if has(Feature::Arithmetic) || has(Feature::Folds) || has(Feature::KeepBest) {
            constants = [0, 1, 2, 3].map(|number| Term::decimal(number, 0)).to_vec();
            let odd_one = [Term::decimal(-1, 0), Term::decimal(5, 1), Term::symbol("a"), Term::decimal(7, 0)];
            let index = rng.usize(..4);
            if index != 2 || !has(Feature::Folds) && !has(Feature::KeepBest) {
                constants[rng.usize(..4)] = odd_one[index].clone();
            }
        }
        constants.truncate(if has(Feature::WideRows) { 2 } else { rng.usize(2..=4) + usize::from(has(Feature::Uvbr)) });
        constants.extend(has(Feature::MissingValues).then(|| Term::symbol("")));
        let (bound, undeclared, compounds) = Default::default();
        Self { rng, features, predicates, constants, bound, undeclared, variable_count: 0, compounds }
    }

    /// Commands first, then rules and facts.
    pub fn program(&mut self) -> Vec<Statement> {
        let mut program: Vec<_> = self.has(Feature::Uvbr).then_some(Statement::Uvbr).into_iter().collect();
        if self.has(Feature::KeepBest) {
            program.extend(self.kept_predicate());
        }
        if self.has(Feature::Closures) && self.has(Feature::KeepBest) {
            program.insert(0, Statement::Keep(Ordering::Less, "Cost".into()));
            program.extend(self.cheapest_paths());
        }
        for _ in 0..self.rng.usize(2..=7) {
            let stratum = self.rng.usize(..STRATA);
            program.push(Statement::Assert(stratum, self.closed(|this| this.assertion(stratum))));
        }
        if self.has(Feature::Closures) {
            program.extend(self.closure());
        }
        program.extend(self.higher_order());
        program.extend(self.facts());
        program
    }

    /// Other facts for the predicates that have some in `program`.
    pub fn spare_facts(&mut self, program: &[Statement]) -> Vec<Statement> {
        let mut spare = [self.program(), self.program()].concat();
        spare.retain(|fact| program.iter().any(|other| are_alike(fact, other)));
        spare
    }

    pub fn facts(&mut self) -> Vec<Statement> {
        let (mut facts, false_percent) = (Vec::new(), [0, 20, 20, 45][self.rng.usize(..4)]);
        for predicate in self.predicates.clone() {
            let most = [1, 3, 6, 8][predicate.arity.min(3)];
            let count = self.rng.usize(0..=most) / if predicate.stratum > 0 && self.chance(50) { 3 } else { 1 };
            for _ in 0..count + usize::from(predicate.stratum == 0 && predicate.arity > 0) {
                let fact = Term::atom(&predicate.name, (0..predicate.arity).map(|_| self.built(true, true)));
                let is_false =
                    !predicate.is_kept && self.chance(false_percent + 25 * usize::from(predicate.arity == 0));
                let stratum = if predicate.is_kept { 0 } else { predicate.stratum };
                facts.push(Statement::Assert(stratum, if is_false { fact.negated() } else { fact }));
            }
        }
        facts
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.rng.usize(..100) < percent
    }

    fn uses(&mut self, feature: Feature, percent: usize) -> bool {
        self.has(feature) && self.chance(percent)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn predicate(&mut self, fits: impl Fn(&Predicate) -> bool) -> Predicate {
        let fitting: Vec<_> = self.predicates.iter().filter(|&predicate| fits(predicate)).cloned().collect();
        self.pick(&fitting)
    }

    fn signed(&mut self, atom: Term) -> Term {
        if self.chance(15) { atom.negated() } else { atom }
    }

    fn constant(&mut self) -> Term {
        self.constants[self.rng.usize(..self.constants.len())].clone()
    }

    /// A bound variable, or now and then a constant.
    fn known(&mut self) -> Term {
        if self.bound.is_empty() || self.chance(15) {
            return self.constant();
        }
        Term::variable(&self.bound[self.rng.usize(..self.bound.len())])
    }

    fn name(&mut self) -> Name {
        self.variable_count += 1;
        format!("x{}", self.variable_count).into()
    }

    /// A new variable, which counts as bound from now on.
    fn fresh(&mut self) -> Term {
        let name = self.name();
        self.bound.push(name.clone());
        self.undeclared.push(name.clone());
        Term::variable(&name)
    }

    /// An argument of a fact or a consequent.
    fn built(&mut self, may_invent: bool, may_be_set: bool) -> Term {
        if may_be_set && self.uses(Feature::Sets, 35) {
            return Kind::Set.of((0..self.rng.usize(2..=3)).map(|_| self.built(may_invent, false)));
        }
        if may_invent && self.uses(Feature::Functions, 30) {
            let (name, arity) = if self.chance(75) { ("f", 1) } else { ("g", 2) };
            return Term::atom(name, (0..arity).map(|_| self.built(true, may_be_set && arity == 1)));
        }
        if self.uses(Feature::NegatedArguments, 20) { self.built(may_invent, false).negated() } else { self.known() }
    }

    /// Declares the variables that `make` brings in, and forgets them.
    fn closed(&mut self, make: impl FnOnce(&mut Self) -> Term) -> Term {
        let (bound, undeclared) = (self.bound.len(), self.undeclared.len());
        let formula = make(self);
        self.bound.truncate(bound);
        let (mut names, free) = (self.undeclared.split_off(undeclared), formula.free_variables());
        names.retain(|name| free.contains(name));
        formula.for_all(names)
    }

    /// An `andor` or a `thresh` that some assignments meet and others don't.
    fn connective(&mut self, members: Vec<Term>) -> Term {
        let n = members.len();
        let (a, b) = (self.rng.usize(1..n), self.rng.usize(1..n));
        let named = [(n, n), (1, n), (1, n), (1, 1), (1, 1), (0, n - 1), (0, 0), (1, n - 1)];
        let counted = [(a.min(b), a.max(b)), (a.min(b), a.max(b)), (a, n), (0, a)];
        let (min, max) = if self.chance(if n > 3 { 35 } else { 75 }) { self.pick(&named) } else { self.pick(&counted) };
        let formula = Kind::AndOr(min, max).of(members);
        if self.chance(30) { Kind::Not.of([formula]) } else { formula }
    }

    fn width(&mut self) -> usize {
        if self.uses(Feature::WideConnectives, 60) { self.rng.usize(5..=9) } else { self.pick(&[2, 2, 2, 3, 3, 4]) }
    }
}
