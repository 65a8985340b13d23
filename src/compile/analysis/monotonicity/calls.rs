//! Follows kept values through the calls that compute on them, and checks the calls that test them.

use super::Reviewer;
use super::cases::{Inequality, inequalities, is_one_case};
use super::trend::Trend;
use crate::compile::ir::{Clause, Computation, Literal, Pattern, computations, test_literal, vars_of};
use crate::diagnostic::Result;
use crate::procedure::Law;
use crate::term::{Number, Term};

impl Reviewer<'_> {
    /// Follows the kept values through the calls, and returns the positions of those that only test.
    pub(super) fn follow_calls(&mut self) -> Result<Vec<usize>> {
        let clause = self.clause;
        let mut tests = Vec::new();
        let is_kept = self.scene.predicates.best(clause.head.relation).is_some();
        let given = vars_of(&clause.head.args[..clause.head.args.len() - usize::from(is_kept)]);
        for computation in computations(&clause.body, &given) {
            let literal = &clause.body[computation.position];
            if !literal.patterns().into_iter().any(|arg| self.trends.moves(arg)) {
                continue;
            }
            if computation.outputs.is_empty() {
                tests.push(computation.position);
            } else if !self.only_gains(literal) {
                self.follow_function(&computation)?;
            }
        }
        Ok(tests)
    }

    /// Whether better values meet an inequality wherever worse ones do.
    fn widens(&self, inequality: &Inequality<'_>) -> bool {
        self.trends.of(inequality.lower).is_within(Trend::Steady { rises: false, on_ties: false })
            && self.trends.of(inequality.upper).is_within(Trend::Steady { rises: true, on_ties: false })
    }

    fn only_gains(&self, literal: &Literal) -> bool {
        inequalities(literal).is_some_and(|all| all.iter().all(|inequality| self.widens(inequality)))
    }

    fn follow_function(&mut self, computation: &Computation) -> Result<()> {
        let Literal::Call { attached, args, .. } = &self.clause.body[computation.position] else { return Ok(()) };
        let signature = &attached.signature;
        let name = &signature.name;
        let unknown: Vec<usize> =
            (0..args.len()).filter(|&at| !vars_of([&args[at]]).is_disjoint(&computation.outputs)).collect();
        let mut trend = Trend::Fixed;
        let mut factors = Vec::new();
        let mut rising = Vec::new();
        for input in (0..args.len()).filter(|&at| self.trends.moves(&args[at])) {
            let slope = if let [output] = unknown[..] { signature.slope_between(input, output) } else { None };
            let Some(slope) = slope.filter(|_| !computation.is_last_resort) else {
                let cure = "build a route as a compound, such as via(x,route); a procedure of your own can promise a `Signature::slope`";
                return self
                    .refuse(&format!("passes its value through {name}, which is not known to keep the order"), cure);
            };
            let own = self.trends.of(&args[input]);
            trend = trend.and(own.reversed_if(!slope.rises));
            self.review.may_level |= !slope.is_strict;
            self.review.computes = true;
            factors.extend(slope.factors);
            if signature.numeric.contains(&input) && matches!(own, Trend::Steady { rises: true, .. }) {
                rising.push(input);
            }
        }
        if !self.trends.take_from(&args[unknown[0]], trend) {
            return self
                .refuse(&format!("matches only some of what {name} gives"), "give the result a variable of its own");
        }
        let mut rest = self.clause.clone();
        rest.body.remove(computation.position);
        let owner = rest.head.relation;
        factors.sort_unstable();
        factors.dedup();
        // A factor of 0 makes values tie, and the part that breaks ties may then be worse for a better value.
        let breaks_ties = vars_of(&self.clause.head.args)
            .iter()
            .any(|var| matches!(self.trends.0.get(var), Some(Trend::Steady { on_ties: true, .. })));
        let is_bad = move |values: &[Term<'_>]| {
            values[0].as_number().is_some_and(|number| number < Number::ZERO || breaks_ties && number == Number::ZERO)
        };
        for factor in factors.into_iter().map(|position| &args[position]) {
            if !matches!(factor, Pattern::Const(id) if !is_bad(&[self.scene.terms.get(*id)])) {
                let name = name.clone();
                let evidence = test_literal(owner, vec![factor.clone()], is_bad);
                let cause = move |factor| format!("gives {name} the factor {factor}, which does not keep the order");
                self.review.objections.push(self.objection(rest.clone(), evidence, cause));
            }
        }
        // Any text is above every number, and arithmetic gives nothing for it.
        for input in rising {
            let name = name.clone();
            let is_text = test_literal(owner, vec![args[input].clone()], |values| values[0].as_number().is_none());
            let cause =
                move |text| format!("gives {name} the value {text}, which is above every number and is not one");
            self.review.objections.push(self.objection(rest.clone(), is_text, cause));
        }
        Ok(())
    }

    /// A test that a better value may fail does no harm as long as none does, or another clause takes over.
    pub(super) fn check_tests(&mut self, mut tests: Vec<usize>, siblings: &[Clause]) -> Result<()> {
        let body = &self.clause.body;
        for (position, literal) in body.iter().enumerate() {
            let moves = literal.patterns().into_iter().any(|arg| self.trends.moves(arg));
            match literal {
                Literal::Differ(..) | Literal::Absent(_) if moves => tests.push(position),
                Literal::Fold { .. } | Literal::Tally { .. } if moves => {
                    return self.refuse("counts or folds by its value", "do that outside the recursion");
                }
                _ => {}
            }
        }
        tests.retain(|&position| !self.only_gains(&body[position]));
        let suspect = tests.len();
        tests.retain(|&position| !is_one_case(self.clause, position, siblings));
        // Another case or a fixed bound ends a cycle. Any other test could only make it an error of another kind.
        let is_fixed = |bound: Inequality<'_>| !self.trends.moves(bound.lower) || !self.trends.moves(bound.upper);
        let mut bounds = tests.iter().flat_map(|&position| inequalities(&body[position]).unwrap_or_default());
        self.review.may_level |= tests.len() < suspect || bounds.any(is_fixed);
        let mut rest = self.clause.clone();
        rest.body = (0..body.len()).filter(|position| !tests.contains(position)).map(|at| body[at].clone()).collect();
        // Beyond the far end of a range, worse values fail too.
        let all = tests.iter().flat_map(|&position| inequalities(&body[position]).unwrap_or_default());
        for Inequality { lower, upper, .. } in all.filter(|inequality| self.widens(inequality)) {
            rest.body
                .push(test_literal(rest.head.relation, vec![lower.clone(), upper.clone()], |pair| pair[0] <= pair[1]));
        }
        for position in tests {
            let (failure, name) = match body[position].clone() {
                Literal::Differ(left, right) => (
                    test_literal(rest.head.relation, vec![left, right], |values| values[0] == values[1]),
                    "Different".to_owned(),
                ),
                Literal::Absent(atom) => {
                    let name = self.scene.predicates[atom.relation].key.describe(self.scene.terms);
                    (Literal::Atom(atom), format!("unproven {}", name.unwrap_or_default()))
                }
                Literal::Call { predicate, attached, args, denied } => {
                    let name = format!("{}{}", if denied { "~" } else { "" }, attached.signature.name);
                    if !matches!(attached.signature.law, Some(Law::Order | Law::Inequality)) {
                        return self.refuse(&format!("tests its value with {name}"), "test it outside the recursion");
                    }
                    (Literal::Call { predicate, attached, args, denied: !denied }, name)
                }
                _ => continue,
            };
            let cause =
                move |values| format!("turns the best value away at {name}({values}), where a worse one might pass");
            self.review.objections.push(self.objection(rest.clone(), failure, cause).unless_derived());
        }
        Ok(())
    }
}
