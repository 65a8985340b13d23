//! Whether a recursion may forget all but the best value of a `keep-min` or `keep-max` predicate.
//!
//! It may if its clauses are monotone: a better value gives all that a worse one does, or better. A clause that
//! is not so by its form is refused. Where that depends on the data, as with the sign of a factor, it gets an objection.

mod cases;
mod expand;
mod trend;

use std::sync::Arc;

use cases::{Inequality, inequalities, is_one_case};
use expand::expansions;
pub(super) use trend::Trend;
use trend::Trends;

use super::clause::{Clause, Literal};
use super::flow::{Computation, computations};
use super::objection::{Objection, Scene, check};
use super::pattern::{Pattern, Vars, vars_of};
use super::predicate::{Best, PredicateId};
use crate::diagnostic::{Code, Error, Result};
use crate::procedure::Law;
use crate::term::{Number, Term};

const ONLY_THE_BEST: &str =
    "the recursion keeps only the best value, so a worse one must never lead to anything better";

/// What one predicate's clauses do with the kept values of their recursion.
#[derive(Default)]
pub(super) struct Review {
    /// The trend of each of the predicate's columns, if any clause was looked at.
    pub columns: Vec<Trend>,
    pub objections: Vec<Objection>,
    /// Whether a better value may give one that is merely as good, or may meet a bound.
    pub may_level: bool,
    /// Whether any procedure computes a new value from a kept one.
    pub computes: bool,
}

fn column_trend(id: PredicateId, column: usize, scene: Scene<'_>) -> Trend {
    match scene.predicates.best(id) {
        Some(best) if column + 1 == scene.predicates[id].key.arity => best.into(),
        Some(_) => Trend::Fixed,
        None => {
            scene.analysis.trends.get(&id).and_then(|trends| trends.get(column)).map_or(Trend::Fixed, |&trend| trend)
        }
    }
}

/// Reviews the clauses of one predicate.
pub(super) fn review(clauses: &[Clause], scene: Scene<'_>) -> Result<Review> {
    let mut review = Review::default();
    let traits = clauses.first().map(|clause| scene.analysis.of(clause.head.relation));
    let Some(kept) = traits.filter(|traits| traits.is_recursive).and_then(|traits| traits.kept) else {
        return Ok(review);
    };
    let live = clauses.iter().filter(|clause| !scene.predicates.never_fires(clause));
    let expanded: Vec<Clause> = live.flat_map(|clause| expansions(clause, scene)).collect();
    for clause in &expanded {
        let mut reviewer = Reviewer { clause, kept, scene, trends: Trends::default(), review: &mut review };
        reviewer.follow_atoms()?;
        reviewer.check_shapes();
        let tests = reviewer.follow_calls()?;
        reviewer.check_tests(tests, &expanded)?;
        reviewer.check_head()?;
    }
    Ok(review)
}

struct Reviewer<'r> {
    clause: &'r Clause,
    /// The predicate that errors name.
    kept: PredicateId,
    scene: Scene<'r>,
    trends: Trends,
    review: &'r mut Review,
}

impl Reviewer<'_> {
    /// How each of its errors starts.
    fn heading(&self) -> String {
        let predicates = self.scene.predicates;
        let keyword = predicates.best(self.kept).map_or("", |best| best.keyword());
        let name = predicates[self.kept].key.describe(self.scene.terms).unwrap_or_default();
        format!("`{keyword} {name}` can't be computed, since this rule")
    }

    fn refuse<T>(&self, cause: &str, cure: &str) -> Result<T> {
        let error = Error::new(Code::INVALID_KEEP, format!("{} {cause}", self.heading()))
            .at(self.clause.origin.site.clone(), "");
        Err(error.with_hint(format!("{ONLY_THE_BEST}; {cure}")))
    }

    /// Objects to `clause` where the evidence holds. The `cause` is given the values of its last literal.
    fn objection(
        &self,
        clause: Clause,
        evidence: Literal,
        cause: impl Fn(String) -> String + Send + Sync + 'static,
    ) -> Objection {
        let (heading, site) = (self.heading(), self.clause.origin.site.clone());
        let describe = move |witness: &[Term<'_>]| {
            let values: Vec<String> = witness.iter().map(Term::to_string).collect();
            Error::new(Code::INVALID_KEEP, format!("{heading} {}", cause(values.join(","))))
                .at(site.clone(), "")
                .with_hint(format!("{ONLY_THE_BEST}; derive every value, and take the best with `min` or `max`"))
        };
        Objection::new(clause, vec![evidence], Arc::new(describe))
    }

    /// Finds the variables that take kept values, which no atom may look up.
    fn follow_atoms(&mut self) -> Result<()> {
        let (scene, mut looked_up) = (self.scene, Vars::new());
        let own = scene.analysis.of(self.kept).component;
        let mut is_plain = true;
        for literal in &self.clause.body {
            match literal {
                Literal::Atom(atom) if scene.analysis.of(atom.relation).component == own => {
                    for (column, arg) in atom.args.iter().enumerate() {
                        match column_trend(atom.relation, column, scene) {
                            Trend::Fixed => looked_up.extend(vars_of([arg])),
                            trend => is_plain &= self.trends.take_from(arg, trend),
                        }
                    }
                }
                Literal::Tally { key, .. } if scene.analysis.of(key.relation).component == own => {
                    let mut columns = 0..scene.predicates[key.relation].key.arity;
                    is_plain &= columns.all(|column| column_trend(key.relation, column, scene) == Trend::Fixed);
                    looked_up.extend(literal.vars());
                }
                Literal::Atom(_) | Literal::Tally { .. } | Literal::Fold { .. } => looked_up.extend(literal.vars()),
                _ => {}
            }
        }
        if is_plain && !looked_up.iter().any(|var| self.trends.0.contains_key(var)) {
            return Ok(());
        }
        self.refuse(
            "matches only some of its values",
            "give the value a variable that no other atom has, and match it outside the recursion",
        )
    }

    /// A compound pattern matches every kept value only if none of another shape is better.
    fn check_shapes(&mut self) {
        for (position, literal) in self.clause.body.iter().enumerate() {
            let Literal::Atom(atom) = literal else { continue };
            let Some(value @ Pattern::Compound(_, parts, _)) = atom.args.last() else { continue };
            let (Some(best), &Pattern::Const(functor)) = (self.scene.predicates.best(atom.relation), &parts[0]) else {
                continue;
            };
            if !self.trends.moves(value) {
                continue;
            }
            let (mut rest, length) = (self.clause.clone(), parts.len());
            let any = Pattern::from(rest.fresh_var());
            rest.body[position].patterns_mut().pop().into_iter().for_each(|last| *last = any.clone());
            // Numbers and symbols are below every compound.
            let is_other = check(rest.head.relation, vec![any], move |values| match values[0].parts().next() {
                Some(own) => own.id() != functor || values[0].parts().len() != length,
                None => best == Best::Least,
            });
            let cause = |value| format!("does not match its value {value}, though it may match a worse one");
            self.review.objections.push(self.objection(rest, is_other, cause));
        }
    }

    /// Follows the kept values through the calls, and returns the positions of those that only test.
    fn follow_calls(&mut self) -> Result<Vec<usize>> {
        let (clause, mut tests) = (self.clause, Vec::new());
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
        let (signature, name) = (&attached.signature, &attached.signature.name);
        let unknown: Vec<usize> =
            (0..args.len()).filter(|&at| !vars_of([&args[at]]).is_disjoint(&computation.outputs)).collect();
        let (mut trend, mut factors, mut rising) = (Trend::Fixed, Vec::new(), Vec::new());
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
                let (name, evidence) = (name.clone(), check(owner, vec![factor.clone()], is_bad));
                let cause = move |factor| format!("gives {name} the factor {factor}, which does not keep the order");
                self.review.objections.push(self.objection(rest.clone(), evidence, cause));
            }
        }
        // Any text is above every number, and arithmetic gives nothing for it.
        for input in rising {
            let name = name.clone();
            let is_text = check(owner, vec![args[input].clone()], |values| values[0].as_number().is_none());
            let cause =
                move |text| format!("gives {name} the value {text}, which is above every number and is not one");
            self.review.objections.push(self.objection(rest.clone(), is_text, cause));
        }
        Ok(())
    }

    /// A test that a better value may fail does no harm as long as none does, or another clause takes over.
    fn check_tests(&mut self, mut tests: Vec<usize>, siblings: &[Clause]) -> Result<()> {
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
            rest.body.push(check(rest.head.relation, vec![lower.clone(), upper.clone()], |pair| pair[0] <= pair[1]));
        }
        for position in tests {
            let (failure, name) = match body[position].clone() {
                Literal::Differ(left, right) => (
                    check(rest.head.relation, vec![left, right], |values| values[0] == values[1]),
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

    fn check_head(&mut self) -> Result<()> {
        let head = &self.clause.head;
        let columns: Vec<Trend> = head.args.iter().map(|arg| self.trends.of(arg)).collect();
        if self.scene.predicates.best(head.relation).is_none() {
            self.review.columns.resize(columns.len(), Trend::Fixed);
            self.review.columns.iter_mut().zip(columns).for_each(|(all, own)| *all = all.and(own));
            return Ok(());
        }
        match (0..columns.len()).find(|&at| !columns[at].is_within(column_trend(head.relation, at, self.scene))) {
            None => Ok(()),
            Some(column) if column + 1 < columns.len() => {
                self.refuse("uses its value in a key", "keep the value in the last argument alone")
            }
            Some(_) => self.refuse(
                "can turn a better value into a worse one",
                "derive every value, and take the best with `min` or `max`",
            ),
        }
    }
}
