//! Whether a recursion may forget all but the best value of a `keep-min` or `keep-max` predicate.
//!
//! It may if its clauses are monotone: a better value gives all that a worse one does, or better. A clause that
//! is not so by its form is refused. Where that depends on the data, as with the sign of a factor, it gets an objection.

mod calls;
mod cases;
pub(super) mod trend;
mod unfold;

use std::sync::Arc;

use super::views::Scene;
use crate::compile::ir::{Best, Clause, Literal, Objection, Pattern, PredicateId, Vars, test_literal, vars_of};
use crate::diagnostic::{Code, Error, Result};
use crate::term::Term;
use trend::{Trend, Trends};
use unfold::unfoldings;

const ONLY_THE_BEST: &str =
    "the recursion keeps only the best value, so a worse one must never lead to anything better";

/// What one predicate's clauses do with the kept values of their recursion.
#[derive(Default)]
pub(crate) struct Review {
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
pub(crate) fn review_monotonicity(clauses: &[Clause], scene: Scene<'_>) -> Result<Review> {
    let mut review = Review::default();
    let traits = clauses.first().map(|clause| scene.analysis.of(clause.head.relation));
    let Some(kept) = traits.filter(|traits| traits.is_recursive).and_then(|traits| traits.kept) else {
        return Ok(review);
    };
    let live = clauses.iter().filter(|clause| !scene.predicates.never_fires(clause));
    let expanded: Vec<Clause> = live.flat_map(|clause| unfoldings(clause, scene)).collect();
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
        let heading = self.heading();
        let site = self.clause.origin.site.clone();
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
        let scene = self.scene;
        let mut looked_up = Vars::new();
        let own = scene.analysis.of(self.kept).scc;
        let mut is_plain = true;
        for literal in &self.clause.body {
            match literal {
                Literal::Atom(atom) if scene.analysis.of(atom.relation).scc == own => {
                    for (column, arg) in atom.args.iter().enumerate() {
                        match column_trend(atom.relation, column, scene) {
                            Trend::Fixed => looked_up.extend(vars_of([arg])),
                            trend => is_plain &= self.trends.take_from(arg, trend),
                        }
                    }
                }
                Literal::Tally { key, .. } if scene.analysis.of(key.relation).scc == own => {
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
            let Some(best) = self.scene.predicates.best(atom.relation) else { continue };
            let Pattern::Const(functor) = parts[0] else { continue };
            if !self.trends.moves(value) {
                continue;
            }
            let mut rest = self.clause.clone();
            let length = parts.len();
            let any = Pattern::from(rest.fresh_var());
            if let Some(last) = rest.body[position].patterns_mut().pop() {
                *last = any.clone();
            }
            // Numbers and symbols are below every compound.
            let is_other = test_literal(rest.head.relation, vec![any], move |values| match values[0].parts().next() {
                Some(own) => own.id() != functor || values[0].parts().len() != length,
                None => best == Best::Least,
            });
            let cause = |value| format!("does not match its value {value}, though it may match a worse one");
            self.review.objections.push(self.objection(rest, is_other, cause));
        }
    }

    fn check_head(&mut self) -> Result<()> {
        let head = &self.clause.head;
        let columns: Vec<Trend> = head.args.iter().map(|arg| self.trends.of(arg)).collect();
        if self.scene.predicates.best(head.relation).is_none() {
            self.review.columns.resize(columns.len(), Trend::Fixed);
            for (all, own) in self.review.columns.iter_mut().zip(columns) {
                *all = all.and(own);
            }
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
