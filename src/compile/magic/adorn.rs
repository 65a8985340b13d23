//! What an antecedent asks of its predicate, given what is bound before it.
//!
//! Passing down a known value saves work, but passing down an invented one can make a recursion
//! endless that would end without it. `Swan(motherOf(x)) => Swan(x)` ends only forwards, and a
//! factorial rule only backwards. Where both could be endless the choice is speculative, and the
//! evaluator reverses it if it goes badly.

use hashbrown::HashMap;

use super::oracle::Oracle;
use super::specialize::Instance;
use crate::compile::ir::{
    AdornedPredicate, Adornment, Atom, Literal, Name, Pattern, PredicateId, Predicates, SipsStep, Subgoal, Var, Vars,
    vars_of,
};
use crate::compile::logical::Way;
use crate::compile::objection::objections_to;
use crate::compile::rewrite::{Asker, Suppliers, rewrite_subgoal};
use crate::term::TermId;

/// How deep an adornment follows an argument, outside a recursion.
const MOST_DEPTH: usize = 8;

/// Where a bound variable's values come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Domain {
    /// A finite set that the recursion does not add to.
    Finite,
    /// The recursion's own rows, inside this many compounds.
    Recursion(usize),
    /// A computation on the recursion's rows.
    Computed,
}

/// What is known at one point of a clause.
#[derive(Clone)]
pub(super) struct Bindings<'k> {
    pub goal: &'k AdornedPredicate,
    pub bound: Vars,
    statement: TermId,
    suppliers: Suppliers,
    domains: HashMap<Var, Domain>,
    /// A rough count of the bindings so far.
    rows: usize,
    /// Whether that count can be trusted, because neither demands nor a join have multiplied it.
    is_few: bool,
    /// The predicates that a step has asked for all their rows.
    opened: Vec<PredicateId>,
    /// Whether any step has been taken.
    has_begun: bool,
    /// The deepest adornment in a recursive subgoal, which keeps the number of goals finite.
    depth_limit: usize,
}

impl<'k> Bindings<'k> {
    /// What the demand binds.
    pub fn new(instance: &Instance<'k>, predicates: &Predicates) -> Self {
        let Instance { clause, leaves, goal, written_depth } = instance;
        let bound = vars_of(&leaves.bound);
        let mut domains = HashMap::new();
        for arg in &clause.head.args {
            arg.visit_vars(0, &mut |var, depth| {
                if bound.contains(&var) {
                    domains.insert(var, Domain::Recursion(depth));
                }
            });
        }
        let binds_only_parameters = bound.iter().all(|&var| clause.origin.is_parameter(var))
            && leaves.bound.iter().all(|leaf| !leaf.is_ground());
        let is_few = predicates[goal.predicate].is_question || binds_only_parameters;
        let fixed = if is_few { bound.clone() } else { Vars::new() };
        Self {
            goal,
            statement: clause.origin.formula,
            suppliers: Suppliers { fixed, demanded: bound.clone(), derived: Vars::new() },
            bound,
            domains,
            rows: 1,
            is_few,
            opened: Vec::new(),
            has_begun: false,
            depth_limit: goal.adornments.iter().map(Adornment::depth).fold(*written_depth, usize::max),
        }
    }

    /// Adds what a step binds.
    pub fn take(&mut self, step: &SipsStep, oracle: &mut Oracle<'_>) {
        let literal = step.literal();
        let vars = literal.vars();
        let is_linked = !vars.is_disjoint(&self.bound);
        let has_finite_inputs =
            vars.intersection(&self.bound).all(|var| self.domains.get(var) == Some(&Domain::Finite));
        if let Some(id) = literal.predicate()
            && !is_linked
            && !literal.patterns().into_iter().any(Pattern::is_ground)
        {
            self.rows = self.rows.max(oracle.analysis.of(id).rows);
        }
        self.is_few &= !self.has_begun && !is_linked && matches!(step, SipsStep::Direct(Literal::Atom(_)));
        self.has_begun = true;
        if let Some(subgoal) = step.subgoal() {
            if subgoal.key.is_open() {
                self.opened.push(subgoal.key.predicate);
            }
            self.suppliers.derived.extend(vars.difference(&self.bound));
        }
        let listed = literal.predicate().filter(|_| matches!(literal, Literal::Atom(_) | Literal::Tally { .. }));
        let is_recursive = listed.is_some_and(|id| self.is_recursive(id, oracle));
        let is_finite = !is_recursive
            && listed.is_some_and(|id| {
                matches!(oracle.env.predicates[id].key.name, Name::Believed(_)) || oracle.is_finite(id)
            });
        for pattern in literal.patterns() {
            pattern.visit_vars(0, &mut |var, depth| {
                let domain = if is_recursive {
                    Domain::Recursion(depth)
                } else if is_finite || has_finite_inputs {
                    Domain::Finite
                } else {
                    Domain::Computed
                };
                if self.bound.insert(var) || is_finite {
                    self.domains.insert(var, domain);
                }
            });
        }
    }

    fn is_recursive(&self, predicate: PredicateId, oracle: &Oracle<'_>) -> bool {
        oracle.analysis.of(predicate).scc == oracle.analysis.of(self.goal.predicate).scc
    }

    /// Whether a kept predicate only takes the rows of this goal's, which is not kept, and of finite ones below. All
    /// of it then costs no more than all of this goal does, and meets no other fault.
    fn is_only_step_of(&self, kept: PredicateId, oracle: &Oracle<'_>) -> bool {
        let predicates = oracle.env.predicates;
        let is_harmless = |used: PredicateId| {
            let traits = oracle.analysis.of(used);
            used == self.goal.predicate
                || !self.is_recursive(used, oracle) && traits.is_bounded_and_total() && !traits.may_object
        };
        predicates.best(self.goal.predicate).is_none()
            && predicates[kept].dependencies().all(is_harmless)
            && objections_to(&predicates[kept].clauses, oracle.scene()).is_empty()
    }

    fn is_invented(&self, pattern: &Pattern, depth: usize) -> bool {
        let mut invented = false;
        pattern.visit_vars(depth, &mut |var, depth| match self.domains.get(&var) {
            Some(Domain::Recursion(found_at)) => invented |= depth > *found_at,
            Some(Domain::Computed) => invented = true,
            Some(Domain::Finite) | None => {}
        });
        invented
    }

    /// The subgoal for `atom`, which `literal` looks at. The values of the `ignored` variables are not asked for.
    pub fn subgoal(&self, literal: &Literal, atom: &Atom, ignored: &Vars, oracle: &mut Oracle<'_>) -> Subgoal {
        let env = oracle.env;
        let traits = oracle.analysis.of(atom.relation);
        let is_recursive = self.is_recursive(atom.relation, oracle);
        let is_kept = env.predicates.best(atom.relation).is_some();
        // Whatever counts rows, or ranks them, needs a column for each argument.
        let limit = if is_kept || !matches!(literal, Literal::Atom(_)) {
            0
        } else if is_recursive {
            self.depth_limit
        } else {
            MOST_DEPTH
        };
        let giving = |is_given: &dyn Fn(&Pattern, usize) -> bool| {
            let classify = |pattern: &Pattern, depth| match pattern {
                _ if is_given(pattern, depth) => Adornment::Bound,
                Pattern::Var(var, _) if ignored.contains(var) && !is_kept => Adornment::Ignored,
                _ => Adornment::Free,
            };
            Subgoal::new(atom, limit, &classify, env.predicates)
        };
        let open = || Subgoal::open(atom, env.predicates);
        let backwards = giving(&|pattern, _| pattern.is_known(&self.bound));

        let is_materializable = oracle.is_materializable(atom.relation);
        let is_all_wanted = self.goal.is_open()
            && (is_recursive && (is_materializable || is_kept && self.is_only_step_of(atom.relation, oracle))
                || atom.relation == self.goal.predicate);
        if is_all_wanted && oracle.is_safe(&open().key) {
            return open();
        }
        // A materializable predicate's open goal serves all its askers, whichever clause they are in.
        let is_at_hand = !is_materializable && !is_recursive && self.opened.contains(&atom.relation);
        if is_at_hand && !traits.may_object && oracle.is_finite(atom.relation) {
            return open();
        }
        let has_many_demands = self.rows > 1
            && self.rows.saturating_mul(env.thresholds.facts_per_demand) > traits.largest
            && oracle.ways.get(&traits.scc) != Some(&Way::Demand);
        let forgoes_demand =
            is_materializable && has_many_demands && !backwards.leaves.bound.iter().all(Pattern::is_ground);
        let mut chosen = if is_materializable && has_many_demands {
            giving(&|pattern, _| pattern.is_ground())
        } else if is_recursive {
            let forwards = giving(&|pattern, depth| pattern.is_known(&self.bound) && !self.is_invented(pattern, depth));
            if forwards.key == backwards.key || !oracle.is_safe(&forwards.key) {
                backwards
            } else if is_materializable {
                forwards
            } else {
                let goes_backwards = traits.may_fail != env.reversals.contains(&self.statement);
                let guess = if goes_backwards { backwards } else { forwards };
                Subgoal { speculative: Some(self.statement), ..guess }
            }
        } else {
            backwards
        };
        if is_materializable && chosen.leaves.bound.is_empty() {
            return Subgoal { forgoes_demand, ..open() };
        }
        chosen.forgoes_demand = forgoes_demand;
        chosen.rare = self.is_few && self.rows <= env.thresholds.few_demands
            || chosen.leaves.bound.iter().all(Pattern::is_ground);
        rewrite_subgoal(&mut chosen, atom, Asker::Clause(self.goal, &self.suppliers), oracle.analysis, env);
        chosen
    }
}
