//! Which goals can be answered, and in what order their clauses then run.
//!
//! A goal is safe if each clause can bind all that it needs, given safe subgoals. Recursion
//! makes that a greatest fixpoint: a goal counts as safe until one of its clauses says otherwise.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::oracle::{Oracle, Verdict};
use super::sips::{order_clause, order_objection};
use super::specialize::{Instance, specialize};
use crate::compile::analysis::Analysis;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Adornment, Clause, Ending, Leaves, Predicate, PredicateId, Predicates, Safety, Sips, Withdrawn,
};
use crate::compile::logical::Ways;
use crate::compile::objection::objections_to;
use crate::compile::rewrite::{SipsSource, rewrite_clause, rewrite_clauses};

#[derive(Default)]
pub(super) struct SafetyAnalysis {
    pub analysis: Analysis,
    pub ways: Ways,
    verdicts: HashMap<AdornedPredicate, Verdict>,
    /// Those of the verdicts, by predicate.
    keys: HashMap<PredicateId, Vec<AdornedPredicate>>,
    /// For each predicate, those whose rules have taken in its clauses.
    borrowers: HashMap<PredicateId, BTreeSet<PredicateId>>,
}

impl SipsSource for SafetyAnalysis {
    fn analysis(&self) -> &Analysis {
        &self.analysis
    }

    fn sips(&mut self, key: &AdornedPredicate, env: CompileEnv<'_>) -> Vec<Sips> {
        self.orders(key, env).to_vec()
    }

    fn order(&mut self, clause: Clause, leaves: Leaves, env: CompileEnv<'_>) -> Option<Sips> {
        let leaf = if leaves.bound.is_empty() { Adornment::Free } else { Adornment::Bound };
        let goal = AdornedPredicate::new(clause.head.relation, vec![leaf; clause.head.args.len()]);
        let instance = Instance { clause, leaves, goal: &goal, written_depth: 0 };
        let orders = self.with_verdicts(env, |oracle| order_clause(instance.clone(), oracle));
        let [only] = <[Sips; 1]>::try_from(orders).ok()?;
        only.is_complete().then_some(only)
    }

    fn is_materializable(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> bool {
        self.analysis.of(predicate).is_bounded_and_total()
            && self.is_safe(&AdornedPredicate::open(predicate, env.predicates), env)
    }
}

impl SafetyAnalysis {
    pub fn orders(&mut self, key: &AdornedPredicate, env: CompileEnv<'_>) -> &[Sips] {
        self.decide(key, env);
        &self.verdicts[key].sips
    }

    pub fn is_safe(&mut self, key: &AdornedPredicate, env: CompileEnv<'_>) -> bool {
        self.decide(key, env);
        self.verdicts[key].safety == Safety::Complete
    }

    /// Forgets the orders of clauses that are gone. What else was learned from them only errs on the safe side.
    pub fn forget(&mut self, withdrawn: &Withdrawn) {
        for key in withdrawn.heads.iter().filter_map(|head| self.keys.get(head)).flatten() {
            if let Some(verdict) = self.verdicts.get_mut(key) {
                verdict.sips.retain(|sips| !withdrawn.covers(&sips.clause.origin));
            }
        }
    }

    pub fn discard(&mut self, id: PredicateId, predicates: &Predicates) {
        if self.analysis.covers(id) {
            self.ways.remove(&self.analysis.of(id).scc);
        }
        self.analysis.discard(id, predicates);
        for key in self.keys.remove(&id).unwrap_or_default() {
            self.verdicts.remove(&key);
        }
    }

    /// Notes that each view's clauses have gone into the rules of a user.
    pub fn note_borrowed(&mut self, pairs: impl IntoIterator<Item = (PredicateId, PredicateId)>) {
        for (view, user) in pairs {
            self.borrowers.entry(view).or_default().insert(user);
        }
    }

    /// The predicates whose rules are outdated by a change to the clauses of these.
    pub fn take_borrowers(&mut self, views: &[PredicateId]) -> Vec<PredicateId> {
        let users = views.iter().filter_map(|view| self.borrowers.remove(view)).flatten();
        users.filter(|&user| self.analysis.covers(user)).collect()
    }

    /// The goals of a predicate that have verdicts.
    pub fn keys_of(&self, id: PredicateId) -> &[AdornedPredicate] {
        self.keys.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Adds and returns a goal's orders for more clauses, which do not recurse, unless its verdict might then change.
    pub fn add_clauses(
        &mut self,
        key: &AdornedPredicate,
        clauses: &[Clause],
        env: CompileEnv<'_>,
    ) -> Option<Vec<Sips>> {
        let orders = self.with_verdicts(env, |oracle| orders_of(clauses, key, oracle));
        let verdict = self.verdicts.get_mut(key).filter(|verdict| verdict.safety != Safety::Refused)?;
        if orders.iter().any(|sips| sips.safety > Some(Safety::Complete)) {
            return None;
        }
        verdict.sips.extend(orders.iter().cloned());
        Some(orders)
    }

    /// Repeats `order` until every goal that it has trusted has proved to be safe.
    fn with_verdicts(&mut self, env: CompileEnv<'_>, order: impl Fn(&mut Oracle<'_>) -> Vec<Sips>) -> Vec<Sips> {
        loop {
            let mut oracle = self.oracle(env);
            let orders = order(&mut oracle);
            let Oracle { trusted: mut undecided, unfolded, .. } = oracle;
            self.note_borrowed(unfolded);
            undecided.retain(|key| !self.verdicts.contains_key(key));
            if undecided.iter().all(|key| self.is_safe(key, env)) {
                return orders;
            }
        }
    }

    fn oracle<'a>(&'a self, env: CompileEnv<'a>) -> Oracle<'a> {
        Oracle {
            env,
            analysis: &self.analysis,
            ways: &self.ways,
            verdicts: &self.verdicts,
            trusted: HashSet::new(),
            unfolded: Vec::new(),
        }
    }

    /// Reaches a verdict on `root`, and on every goal that it leads to.
    fn decide(&mut self, root: &AdornedPredicate, env: CompileEnv<'_>) {
        if self.verdicts.contains_key(root) {
            return;
        }
        self.verdicts.insert(root.clone(), Verdict::default());
        self.keys.entry(root.predicate).or_default().push(root.clone());
        let mut pending = vec![root.clone()];
        let mut queued = HashSet::<_>::from([root.clone()]);
        while let Some(key) = pending.pop() {
            queued.remove(&key);
            let mut oracle = self.oracle(env);
            let sips = sips_of(&key, &mut oracle);
            let Oracle { trusted, unfolded, .. } = oracle;
            self.note_borrowed(unfolded);
            let mut next = Vec::new();
            for trusted in trusted {
                let verdict = self.verdicts.entry(trusted).or_insert_with_key(|trusted| {
                    next.push(trusted.clone());
                    self.keys.entry(trusted.predicate).or_default().push(trusted.clone());
                    Verdict::default()
                });
                verdict.dependents.push(key.clone());
            }
            let safety = safety_of(&sips, &env.predicates[key.predicate]);
            let verdict = self.verdicts.entry(key).or_default();
            if safety > verdict.safety {
                verdict.safety = safety;
                next.append(&mut verdict.dependents);
            }
            verdict.sips = sips;
            pending.extend(next.into_iter().filter(|key| queued.insert(key.clone())));
        }
    }
}

fn safety_of(all: &[Sips], predicate: &Predicate) -> Safety {
    let each = all.iter().filter_map(|sips| sips.safety);
    match each.clone().max().unwrap_or_default() {
        Safety::Refused if predicate.facts > 0 || each.min() < Some(Safety::Refused) => Safety::Doubtful,
        worst => worst,
    }
}

/// The orders for a goal's clauses, and for the objections to them.
fn sips_of(key: &AdornedPredicate, oracle: &mut Oracle<'_>) -> Vec<Sips> {
    let env = oracle.env;
    let clauses = rewrite_clauses(key, oracle.analysis, env);
    let mut all = orders_of(&clauses, key, oracle);
    for objection in objections_to(&clauses, oracle.scene()) {
        for instance in specialize(&objection.clause, key, env) {
            all.extend(order_objection(instance, &objection, oracle));
        }
    }
    all
}

/// An unfolded clause is taken only where it changes nothing about what is refused.
fn orders_of(clauses: &[Clause], key: &AdornedPredicate, oracle: &mut Oracle<'_>) -> Vec<Sips> {
    let mut all = Vec::new();
    for clause in clauses {
        let mut orders = orders_as_written(std::slice::from_ref(clause), key, oracle);
        if !orders.is_empty()
            && orders.iter().all(Sips::is_complete)
            && let Some(unfolded) = rewrite_clause(clause, oracle.scene(), oracle.env.passes)
        {
            let others = orders_as_written(&unfolded.clauses, key, oracle);
            if others.iter().all(Sips::is_complete) {
                oracle.unfolded.extend(unfolded.views.iter().map(|&view| (view, key.predicate)));
                // A view's objections run only for its own demands, so those must still be made.
                let objects = |&view| !objections_to(&oracle.env.predicates[view].clauses, oracle.scene()).is_empty();
                if !unfolded.views.iter().any(objects) {
                    orders.clear();
                }
                for order in &mut orders {
                    order.ending = Ending::Ask;
                    order.safety = None;
                }
                orders.extend(others);
            }
        }
        all.append(&mut orders);
    }
    all
}

fn orders_as_written(clauses: &[Clause], key: &AdornedPredicate, oracle: &mut Oracle<'_>) -> Vec<Sips> {
    let env = oracle.env;
    let instances = clauses.iter().flat_map(|clause| specialize(clause, key, env));
    instances.flat_map(|instance| order_clause(instance, oracle)).collect()
}
