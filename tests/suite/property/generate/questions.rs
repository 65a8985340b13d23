//! Questions: open, partly bound and ground.

use std::collections::BTreeSet;

use super::{Feature, Generator, STRATA};
use crate::naive::{Kind, Model, Statement, Term, is_stranger};

/// The formula with `?` before the name of each free variable.
fn asked(formula: &Term) -> Term {
    let names = formula.free_variables().into_iter().map(|name| (name.clone(), Term::variable(&format!("?{name}"))));
    formula.instance(&names.collect())
}

impl Generator<'_> {
    /// Questions with constants, many of them near something that `model` holds, and then an open one for each predicate.
    pub fn questions(&mut self, model: &Model) -> Vec<Statement> {
        let facts: Vec<Term> = model.literals().map(|literal| literal.core().clone()).collect();
        let mut questions = Vec::new();
        let is_path = |fact: &&Term| fact.predicate().is_some_and(|name| ["Path", "Cost"].contains(&&**name));
        let paths: Vec<Term> = facts.iter().filter(is_path).cloned().collect();
        for _ in 0..10 {
            let atom = match self.rng.choice(if paths.is_empty() { &facts } else { &paths }).filter(|_| self.chance(70))
            {
                Some(fact) => fact.clone(),
                None => {
                    let stratum = self.rng.usize(..STRATA);
                    self.conclusion(stratum, true, true)
                }
            };
            let percent = self.pick(&[0, 40, 40]);
            let opened = self.opened(&atom, percent);
            questions.push(Statement::Ask(self.signed(opened), self.chance(75)));
        }
        for _ in 0..4 {
            questions.extend(self.compound_question());
            (self.bound, self.undeclared) = Default::default();
        }
        questions.extend(self.open_questions(&facts).into_iter().map(|question| Statement::Ask(question, true)));
        questions
    }

    pub fn open_questions(&self, facts: &[Term]) -> Vec<Term> {
        let declared = self.predicates.iter().map(|predicate| (&*predicate.name, predicate.arity));
        let derived = facts.iter().filter_map(|fact| Some((&**fact.predicate()?, fact.arguments().len())));
        let open = |(name, arity)| Term::atom(name, (0..arity).map(|column| Term::variable(&format!("?v{column}"))));
        declared.chain(derived).collect::<BTreeSet<_>>().into_iter().map(open).collect()
    }

    /// The term with about `percent` of its arguments, at any depth, left open.
    fn opened(&mut self, term: &Term, percent: usize) -> Term {
        let mut opened = term.clone();
        let first = match term.kind {
            _ if is_stranger(term) && term.parts.is_empty() => return Term::symbol("newcomer"),
            Kind::Apply => 1,
            Kind::Set | Kind::Not => 0,
            _ if is_stranger(term) => return Term::variable("?v0"),
            _ => return opened,
        };
        if term.kind == Kind::Not {
            return self.opened(&term.parts[0], percent).negated();
        }
        for (position, part) in opened.parts.iter_mut().enumerate().skip(first) {
            *part = match self.chance(percent) {
                true if term.kind == Kind::Apply && self.chance(15) => Kind::Wildcard.of([]),
                true => Term::variable(&format!("?v{}", if self.chance(15) { 1 } else { position })),
                false => self.opened(part, percent),
            };
        }
        opened
    }

    fn compound_question(&mut self) -> Option<Statement> {
        let top = STRATA - 1;
        let (formula, both_sides) = if self.uses(Feature::ConnectivesAsData, 40) {
            (self.data_pattern(), self.chance(50))
        } else if self.uses(Feature::PredicateVariables, 50) {
            let arguments: Vec<_> = (0..self.rng.usize(1..=2)).map(|_| self.constant()).collect();
            (Kind::Apply.of([self.fresh()].into_iter().chain(arguments)), true)
        } else if self.uses(Feature::Folds, 60) {
            (self.fold(top, true), false)
        } else if self.uses(Feature::Connectives, 80) {
            let count = if self.has(Feature::Ground) { 0 } else { self.pick(&[0, 1, 1, 2]) };
            let variables: Vec<_> = (0..count).map(|_| Term::variable(&self.name())).collect();
            // With the variables bound, members need not have them all.
            if self.chance(20) {
                self.bound.extend(variables.iter().flat_map(Term::free_variables));
            }
            let required = if self.bound.is_empty() { &variables[..] } else { &[] };
            (self.compound_condition(top, required, 0), true)
        } else if self.uses(Feature::Unproven, 50) {
            (Kind::AndOr(2, 2).of([self.pattern(top), Kind::Unproven.of([self.covering(0..=top, &[])])]), false)
        } else {
            (Kind::AndOr(2, 2).of([self.pattern(top), self.pattern(top)]), false)
        };
        // An implication as a question is proved by assuming its antecedents, which is another subject.
        (!matches!(formula.core().kind, Kind::Entails(_))).then(|| Statement::Ask(asked(&formula), both_sides))
    }
}
