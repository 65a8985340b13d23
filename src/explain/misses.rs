//! Where each rule that could give an unknown fact fails.

use super::proof::RawMiss;
use super::search::{Claim, Node};
use super::{Draft, Inquirer};
use crate::compile::{Clause, Name, PredicateId, Query, Var};
use crate::diagnostic::{ErrorKind, Result};
use crate::eval::{Fault, could_match};
use crate::limits::with_stack;
use crate::term::{Form, TermId};

/// The most failures that one explanation lists.
const MOST_MISSES: usize = 50;

/// One solution of some of a clause's literals.
#[derive(Default)]
struct Solution {
    vars: Vec<Var>,
    values: Vec<TermId>,
}

impl Solution {
    fn get(&self, var: Var) -> Option<TermId> {
        Some(self.values[self.vars.binary_search(&var).ok()?])
    }
}

impl Inquirer<'_> {
    /// The account of a closed formula that is unknown.
    pub fn misses(&mut self, formula: TermId) -> Result<Draft, Fault> {
        let query = self.program.query(formula, &[], true, self.site, self.terms)?;
        let mut misses = Vec::new();
        let start = RawMiss { statement: None, holding: Vec::new(), failing: None, shortfall: None };
        self.follow(query.predicate, &query.known, &start, &mut misses)?;
        Ok(Draft { misses, ..Draft::default() })
    }

    /// Adds the failures of a predicate's clauses, each as a continuation of `outer`.
    fn follow(
        &mut self,
        predicate: PredicateId,
        known: &[Option<TermId>],
        outer: &RawMiss,
        misses: &mut Vec<RawMiss>,
    ) -> Result<(), Fault> {
        for number in 0..self.program.predicates[predicate].clauses.len() {
            let clause = &self.program.predicates[predicate].clauses[number];
            let mut pairs = clause.head.args.iter().zip(known);
            let fits = pairs.all(|(arg, value)| value.is_none_or(|value| could_match(arg, value, self.terms)));
            if fits && misses.len() < MOST_MISSES && !self.program.is_bridge(clause) {
                with_stack(|| self.follow_clause(predicate, number, known, outer.clone(), misses))?;
            }
        }
        Ok(())
    }

    fn follow_clause(
        &mut self,
        predicate: PredicateId,
        number: usize,
        known: &[Option<TermId>],
        mut miss: RawMiss,
        misses: &mut Vec<RawMiss>,
    ) -> Result<(), Fault> {
        let (clause, own) =
            (self.program.predicates[predicate].clauses[number].clone(), &self.program.predicates[predicate]);
        let (is_helper, is_question) = (own.key.name == Name::Helper, own.is_question);
        let (mut held, mut rest): (Vec<usize>, Vec<usize>) = (Vec::new(), (0..clause.body.len()).collect());
        let mut solution = match self.solution(predicate, number, &held, known)? {
            Some(None) => return Ok(()),
            found => found.flatten().unwrap_or_default(),
        };
        let failing = 'search: loop {
            // An antecedent that shares a variable with those so far says more than one that does not.
            // Facts go first, since they are quick to search.
            rest.sort_by_key(|&position| {
                let (literal, predicates) = (&clause.body[position], &self.program.predicates);
                let is_derived = literal.atom().is_some_and(|atom| !predicates[atom.relation].clauses.is_empty());
                (!literal.vars().iter().any(|&var| solution.get(var).is_some()), is_derived)
            });
            for turn in 0..rest.len() {
                held.push(rest[turn]);
                match self.solution(predicate, number, &held, known)? {
                    Some(Some(longer)) => solution = longer,
                    Some(None) => break 'search held.pop(),
                    None => {
                        held.pop();
                        continue;
                    }
                }
                rest.remove(turn);
                continue 'search;
            }
            break None;
        };
        let Some(failing) = failing else { return Ok(()) };
        if !is_helper && !is_question {
            miss.statement = Some(clause.origin.formula);
        }
        let value = self.shown(&clause, &solution)?;
        for position in held {
            let Some(node) = self.claim_of(&clause.body[position], &|var: Var| value[var.0])? else { continue };
            match (self.is_hidden(&node), self.program.predicates[node.predicate].facts) {
                (false, _) => miss.holding.push(self.formula_of(&node)?),
                (true, 1..) => miss.statement = node.row.first().copied(),
                (true, 0) => {}
            }
        }
        let Some(node) = self.claim_of(&clause.body[failing], &|var: Var| value[var.0])? else {
            let pair = clause.body[failing]
                .patterns()
                .into_iter()
                .map(|side| super::filled(side, &|var: Var| value[var.0], self.terms));
            let (pair, different) = (pair.collect::<Result<Vec<_>>>()?, self.terms.text("Different")?);
            misses.push(RawMiss { failing: Some(self.terms.application(different, &pair)?), ..miss });
            return Ok(());
        };
        let inner: Vec<_> =
            node.row.iter().map(|&value| Some(value).filter(|&value| self.terms.is_plain(value))).collect();
        let is_believed = matches!(self.program.predicates[node.predicate].key.name, Name::Believed(_));
        match node.claim {
            Claim::Tally { at_least, .. } => miss.shortfall = Some(at_least),
            Claim::Holds if self.is_hidden(&node) => return self.follow(node.predicate, &inner, &miss, misses),
            // That a connective is not believed as such says nothing beside why its members don't settle it.
            _ if self.is_hidden(&node) || is_helper && is_believed && !is_question && clause.body.len() == 1 => {
                return Ok(());
            }
            _ => miss.failing = Some(self.formula_of(&node)?),
        }
        misses.extend(Some(miss).filter(|miss| !misses.contains(miss)));
        Ok(())
    }

    fn is_hidden(&self, node: &Node) -> bool {
        self.program.predicates[node.predicate].key.name == Name::Helper
            && !matches!(node.claim, Claim::Absent | Claim::Fold)
    }

    /// Each variable's value or, where it has none yet, its name.
    fn shown(&mut self, clause: &Clause, solution: &Solution) -> Result<Vec<TermId>> {
        let mut shown = |var: Var| match (solution.get(var), clause.origin.names.get(var.0)) {
            (Some(value), _) => Ok(value),
            (None, Some(&name)) if self.terms.symbol_text(name).is_some() => {
                self.terms.compound(Form::Variable, &[name])
            }
            _ => Ok(TermId::HOLE),
        };
        (0..clause.var_count).map(|number| shown(Var(number))).collect()
    }

    /// Whether these literals of a clause hold together, and how. There is no telling if they can't bind their variables.
    fn solution(
        &mut self,
        predicate: PredicateId,
        number: usize,
        literals: &[usize],
        known: &[Option<TermId>],
    ) -> Result<Option<Option<Solution>>, Fault> {
        let (helper, vars) = self.program.instances(predicate, number, literals);
        let known = known.iter().copied().chain(vars.iter().map(|_| None)).collect::<Vec<_>>();
        let query = Query { predicate: helper, known, columns: Vec::new() };
        match self.evaluator.solve(&query, None, self.program, self.terms).and_then(|found| Ok(found.rows()?)) {
            Ok(cells) => {
                let rows = cells.chunks_exact(query.known.len().max(1));
                let first = rows.min_by(|left, right| {
                    left.iter().map(|&id| self.terms.get(id)).cmp(right.iter().map(|&id| self.terms.get(id)))
                });
                Ok(Some(first.map(|row| Solution { values: row[row.len() - vars.len()..].to_vec(), vars })))
            }
            Err(fault) if fault.error.kind() == ErrorKind::Input => Ok(None),
            Err(fault) => Err(fault),
        }
    }
}
