//! All that follows from some statements: the table of meanings, applied until nothing changes.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::matching::{reductions, subsets};
use super::procedures::compare;
use super::solve::Solver;
use super::term::{Bindings, Kind, Name, Term};

pub const STRANGERS: [&str; 3] = ["stranger1", "stranger2", "stranger3"];
/// How many matches one model may try, its questions included.
const BUDGET: usize = 150_000;

/// The program takes more work, or longer numbers, than this evaluator has room for.
#[derive(Debug)]
pub struct TooLarge;

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// A formula and its stratum, which is above those of all that it reads through `unproven` or a fold.
    Assert(usize, Term),
    /// `keep-min` for `Less`, and `keep-max` for `Greater`.
    Keep(Ordering, Name),
    Uvbr,
    /// A question. It asks for false instances too if the flag is set.
    Ask(Term, bool),
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assert(_, formula) => write!(f, "{formula}."),
            Self::Keep(side, name) => write!(f, "keep-{} {name}", if side.is_lt() { "min" } else { "max" }),
            Self::Uvbr => write!(f, "set-uvbr on"),
            Self::Ask(question, true) => write!(f, "{question}?"),
            Self::Ask(question, false) => write!(f, "ask {question}"),
        }
    }
}

impl Statement {
    /// What it asserts.
    pub fn formula(&self) -> Option<&Term> {
        if let Self::Assert(_, formula) = self { Some(formula) } else { None }
    }
}

pub fn is_stranger(term: &Term) -> bool {
    term.has(&|part| matches!(&part.kind, Kind::Symbol(name) if STRANGERS.contains(&&**name)))
}

#[derive(Default)]
pub struct Model {
    /// Closed formulas in normal form: literals under their predicate, and all others under `None`.
    pub(super) believed: BTreeMap<Option<Name>, BTreeSet<Term>>,
    pub(super) universe: BTreeSet<Term>,
    kept: BTreeMap<Name, Ordering>,
    uvbr: bool,
    /// Whether a rule stands as an antecedent or a member, so that it matters which instances of rules are believed.
    rules_are_data: bool,
    /// Whether an argument is negated, so that the universe must hold the negation of each term.
    negates_arguments: bool,
    work: Cell<usize>,
}

impl Model {
    /// The model of the first `told` statements. The universe has the constants of the later ones too.
    pub fn new(statements: &[Statement], told: usize) -> Result<Self, TooLarge> {
        let mut model = Self::default();
        let mut strata: BTreeMap<usize, Vec<Term>> = BTreeMap::new();
        for statement in &statements[..told] {
            match statement {
                Statement::Assert(stratum, formula) => strata.entry(*stratum).or_default().push(formula.normal()),
                Statement::Keep(side, name) => _ = model.kept.insert(name.clone(), *side),
                Statement::Uvbr => model.uvbr = true,
                Statement::Ask(..) => {}
            }
        }
        let formulas = statements.iter().filter_map(|statement| match statement {
            Statement::Assert(_, formula) | Statement::Ask(formula, _) => Some(formula),
            _ => None,
        });
        let is_rule = |part: &Term| matches!(part.core().kind, Kind::Entails(_));
        model.rules_are_data = formulas.clone().any(|formula| {
            formula.has(&|part| match part.kind {
                Kind::Entails(_) => part.parts[0].has(&is_rule),
                Kind::AndOr(..) | Kind::Apply => part.has(&is_rule),
                _ => false,
            })
        });
        let negates = |part: &Term| part.arguments().iter().any(|argument| argument.kind == Kind::Not);
        model.negates_arguments = formulas.clone().any(|formula| formula.has(&negates));
        formulas.for_each(|formula| model.notice_arguments(&formula.normal()));
        model.notice_arguments(&Term::atom("Strangers", STRANGERS.map(Term::symbol)));
        for mut fresh in strata.into_values() {
            while model.believe_all(fresh)? {
                fresh = Vec::new();
                for formula in model.believed.get(&None).into_iter().flatten() {
                    model.apply(formula, &mut fresh)?;
                }
            }
        }
        Ok(model)
    }

    /// The literals that are derived.
    pub fn literals(&self) -> impl Iterator<Item = &Term> {
        self.believed.values().flatten().filter(|formula| formula.is_literal())
    }

    /// Whether something is believed of infinitely many values.
    pub fn is_infinite(&self) -> bool {
        self.believed.values().flatten().any(is_stranger)
    }

    /// Whether a literal holds for every value that two of its arguments share, and not for any two values.
    pub fn has_endless_diagonal(&self) -> bool {
        let strangers =
            |literal: &Term| literal.arguments().iter().filter(|term| is_stranger(term)).cloned().collect::<Vec<_>>();
        self.literals().any(|literal| {
            let mut alike =
                self.literals().filter(|other| other.predicate() == literal.predicate() && other.kind == literal.kind);
            strangers(literal).len() > 1
                && alike.all(|other| strangers(other).windows(2).all(|pair| pair[0] == pair[1]))
        })
    }

    /// The values of the question's variables, in the order of their names, in each true instance.
    pub fn answers(&self, question: &Term) -> Result<BTreeSet<Vec<Term>>, TooLarge> {
        let question = question.normal();
        let solver = Solver::new(self, &question);
        let names: Vec<Name> = solver.needs(&question).into_iter().collect();
        let mut rows = BTreeSet::new();
        for found in solver.solve(&[&question], &Bindings::new())? {
            for bindings in solver.complete(&found, &names)? {
                if self.may_bind(&names, &bindings) {
                    rows.insert(names.iter().map(|name| bindings[name].clone()).collect());
                }
            }
        }
        Ok(rows)
    }

    /// Whether one antecedent of a statement holds for these values. Its local variables take none of them.
    pub fn confirms(&self, statement: &Term, antecedent: &Term, bindings: &Bindings) -> Result<bool, TooLarge> {
        let solver = Solver::new(self, statement);
        let (needed, mut bindings) = (solver.needs(antecedent), bindings.clone());
        bindings.retain(|name, _| needed.contains(name));
        Ok(!solver.solve(&[antecedent], &bindings)?.is_empty())
    }

    pub(super) fn spend(&self, work: usize) -> Result<(), TooLarge> {
        self.work.set(self.work.get() + work);
        if self.work.get() > BUDGET { Err(TooLarge) } else { Ok(()) }
    }

    fn notice_arguments(&mut self, formula: &Term) {
        let is_open = |part: &Term| matches!(part.kind, Kind::Variable(_) | Kind::Wildcard | Kind::Set);
        formula.visit(&mut |part| {
            for argument in part.arguments() {
                let values = if argument.kind == Kind::Set { &argument.parts } else { std::slice::from_ref(argument) };
                for value in values.iter().filter(|value| !value.has(&is_open)) {
                    self.universe.extend(self.negates_arguments.then(|| value.negated()));
                    self.universe.insert(value.clone());
                }
            }
        });
    }

    /// Whether any of them is news.
    fn believe_all(&mut self, formulas: Vec<Term>) -> Result<bool, TooLarge> {
        let mut news = false;
        for formula in formulas {
            let predicate = formula.predicate().cloned();
            if self.believed.get(&predicate).is_some_and(|known| known.contains(&formula)) {
                continue;
            }
            self.notice_arguments(&formula);
            let side = predicate.as_ref().and_then(|name| self.kept.get(name));
            if side.is_some() && formula.arguments().last().is_some_and(Term::is_missing) {
                continue;
            }
            let known = self.believed.entry(predicate).or_default();
            for formula in if formula.is_literal() { reductions(&formula) } else { vec![formula] } {
                if let Some((side, (value, key))) = side.zip(formula.parts.split_last())
                    && let Some(rival) = known.iter().find(|rival| rival.parts.starts_with(key)).cloned()
                {
                    if compare(value, &rival.parts[key.len()])? != Some(*side) {
                        continue;
                    }
                    known.remove(&rival);
                }
                news |= known.insert(formula);
            }
        }
        Ok(news)
    }

    /// Adds to `fresh` what follows from one believed formula in one step.
    fn apply(&self, formula: &Term, fresh: &mut Vec<Term>) -> Result<(), TooLarge> {
        let solver = Solver::new(self, formula);
        match (&formula.core().kind, formula.kind == Kind::Not) {
            (&Kind::AndOr(i, j), is_thresh) => {
                let members = &formula.core().parts;
                let (n, truths) = (members.len(), solver.truths(members, &Bindings::new())?);
                for (position, member) in members.iter().enumerate() {
                    let (yes, no) = count_others(&truths, position);
                    let is_out = |(other, truth): (&Term, &[bool; 2])| other == member || truth[1];
                    let (is_true, is_false) = match is_thresh {
                        false if (i, j) == (1, n) => (members.iter().zip(&truths).all(is_out), false),
                        false => (no >= n - i, yes >= j),
                        true => (yes >= i && no + j + 1 >= n, yes + 1 >= i && no + j >= n),
                    };
                    fresh.extend(is_true.then(|| member.clone()).into_iter().chain(is_false.then(|| member.negated())));
                }
            }
            (&Kind::Nexists([i, j, k], _), false) => {
                let restriction: Vec<&Term> = formula.parts[0].parts.iter().collect();
                let instances = solver.solve(&restriction, &Bindings::new())?;
                let members: Vec<Term> = instances.iter().map(|one| formula.parts[1].instance(one)).collect();
                let truths = solver.truths(&members, &Bindings::new())?;
                for (position, member) in members.iter().enumerate() {
                    let (yes, no) = count_others(&truths, position);
                    fresh.extend(j.filter(|&j| yes >= j).map(|_| member.negated()));
                    fresh.extend(i.zip(k).filter(|&(i, k)| no >= k - i).map(|_| member.clone()));
                }
            }
            (Kind::All(_) | Kind::Entails(_), false) => self.conclude(formula, &[], &[], &solver, fresh)?,
            _ => {}
        }
        Ok(())
    }

    /// Concludes `formula` wherever all `conditions` hold. `scopes` has the variables of each enclosing `all`.
    fn conclude(
        &self,
        formula: &Term,
        conditions: &[&Term],
        scopes: &[&[Name]],
        solver: &Solver<'_>,
        fresh: &mut Vec<Term>,
    ) -> Result<(), TooLarge> {
        if let Kind::All(names) = &formula.kind {
            return self.conclude(&formula.parts[0], conditions, &[scopes, &[names]].concat(), solver, fresh);
        }
        if let Kind::Entails(needed) = formula.kind {
            for chosen in subsets(&formula.parts[0].parts, needed) {
                let conditions: Vec<&Term> = conditions.iter().copied().chain(&chosen).collect();
                for consequent in &formula.parts[1].parts {
                    self.conclude(consequent, &conditions, scopes, solver, fresh)?;
                }
            }
            if !self.rules_are_data {
                return Ok(());
            }
        }
        let names: Vec<Name> = formula.free_variables().into_iter().collect();
        for found in solver.solve(conditions, &Bindings::new())? {
            for bindings in solver.complete(&found, &names)? {
                if scopes.iter().all(|names| self.may_bind(names, &bindings)) {
                    fresh.push(formula.instance(&bindings));
                }
            }
        }
        Ok(())
    }

    /// The unique variable binding rule.
    pub fn may_bind(&self, names: &[Name], bindings: &Bindings) -> bool {
        let mut seen = BTreeSet::new();
        !self.uvbr || names.iter().filter_map(|name| bindings.get(name)).all(|value| seen.insert(value))
    }
}

/// How many members are true, and how many false, apart from one.
fn count_others(truths: &[[bool; 2]], position: usize) -> (usize, usize) {
    let count = |side: usize| truths.iter().enumerate().filter(|&(at, truth)| at != position && truth[side]).count();
    (count(0), count(1))
}
