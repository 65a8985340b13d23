//! The goals that questions have led to.
//!
//! Each goal has a table of answers and, unless deriving everything is harmless and wanted, a table
//! of demands. Both outlive the question, so later questions reuse them.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::analysis::Scc;
use super::clause::{Atom, Literal};
use super::pattern::{Pattern, Var, vars_of};
use super::predicate::{Name, PredicateId};
use super::retract::Withdrawn;
use super::rule::{LogicalProgram, Role, TableId};
use super::schedule::GoalId;
use super::shape::{Adornment, Leaves};
use super::study::{AdornedPredicate, Environment, Reversals, Studies};
use super::subgoal::{Subgoal, shaped_subgoal};
use crate::diagnostic::{Result, Site};
use crate::procedure::Attached;
use crate::term::TermId;

/// How a goal relies on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    /// More rows only add answers.
    Rows,
    /// It takes the one value, as soon as that arrives.
    Value,
    /// It takes all the rows, once there can be no more.
    Complete,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Facts(PredicateId),
    /// Every row that the clauses give. A kept predicate's recursion sees these.
    Clauses(AdornedPredicate),
    /// The final rows of a kept predicate.
    Kept(AdornedPredicate),
    /// The rows of another predicate in a kept one's recursion, as the final values alone give them.
    Final(AdornedPredicate),
    /// The keys, of this many columns, that have so many rows of a goal. A key gets a second row when
    /// it has one more, so that what leaves one row out of the count runs just twice for each key.
    Threshold {
        rows: GoalId,
        key_width: usize,
        at_least: usize,
    },
    /// The rows of a tail recursion through any number of goals, for a few demands.
    Factored(AdornedPredicate),
    /// A procedure's calls of one kind. Calls with holes are kept apart by their shapes, since their
    /// answers need not include every instance that a call without holes would affirm. The calls
    /// of one that reads are kept apart by their constants too, so that one may rest on another.
    Calls(PredicateId, Vec<Adornment>),
}

pub(super) struct Goal {
    pub predicate: PredicateId,
    pub answers: TableId,
    demands: Option<TableId>,
    pub rules: Range<usize>,
    pub service: Option<usize>,
    pub needs: Vec<(GoalId, Need)>,
    /// The statements that have guessed at a direction in asking for it.
    pub gambles: Reversals,
    /// Whether its rules see their own recursion as outsiders do.
    pub is_final: bool,
    /// The free leaf for each of the answers' free columns, where they are not in order.
    order: Option<Vec<usize>>,
}

/// A procedure whose calls and answers are kept in tables.
pub(crate) struct TabledProcedure {
    pub goal: GoalId,
    pub attached: Arc<Attached>,
    /// The calls, with holes for what they do not know.
    pub requests: TableId,
    pub affirmed: TableId,
    pub denied: TableId,
    /// The first statement that uses the procedure.
    pub site: Site,
}

/// What is known of the lookups that are to come.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct AccessHint {
    /// Whether they come a few at a time.
    pub rare: bool,
    /// For lookups that know every argument, the one in which they mostly differ.
    pub varying: Option<usize>,
}

/// Where to ask for a predicate's rows with some arguments known, and where to find them.
#[derive(Clone)]
pub(crate) struct Access {
    pub goal: GoalId,
    pub answers: TableId,
    /// The table of demands, and the argument for each of its columns.
    pub demands: Option<(TableId, Vec<usize>)>,
    /// The argument for each column of the answers.
    pub columns: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Goals {
    pub(super) studies: Studies,
    pub(super) by_purpose: HashMap<Purpose, GoalId>,
    pub(super) goals: Vec<Goal>,
    unwritten: Vec<(GoalId, Purpose)>,
    pub logical: LogicalProgram,
    pub procedures: Vec<TabledProcedure>,
}

impl Goals {
    /// Whether any rule rests on what the predicate's clauses were, or on its having no facts.
    pub fn rest_on(&self, predicate: PredicateId) -> bool {
        self.studies.analysis.covers(predicate)
    }

    /// Whether all of a predicate's rows can be listed without an error or an endless search.
    pub fn can_list(&mut self, predicate: PredicateId, context: Environment<'_>) -> Result<bool> {
        self.studies.analysis.extend(predicate, context.predicates, context.terms)?;
        Ok(self.studies.is_safe(&AdornedPredicate::open(predicate, context.predicates), context))
    }

    /// Whether all of a predicate's rows can be derived, at a cost that the facts bound.
    pub fn is_materializable(&mut self, predicate: PredicateId, context: Environment<'_>) -> Result<bool> {
        Ok(self.can_list(predicate, context)? && self.studies.is_materializable(predicate, context))
    }

    /// Whether deriving a predicate might never end, though no call could fail on the way.
    pub fn may_be_endless(&self, predicate: PredicateId) -> bool {
        let traits = self.studies.analysis.of(predicate);
        traits.unbounded && !traits.may_fail
    }

    /// Writes the rules for looking up a predicate with these arguments known.
    pub fn access(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        AccessHint { rare, varying }: AccessHint,
        context: Environment<'_>,
    ) -> Result<Access> {
        self.studies.analysis.extend(predicate, context.predicates, context.terms)?;
        let atom = Atom { relation: predicate, args: (0..known.len()).map(|position| Var(position).into()).collect() };
        let classify =
            |arg: &Pattern, _| if arg.all_vars(&|var| known[var.0]) { Adornment::Bound } else { Adornment::Free };
        let subgoal = shaped_subgoal(&atom, 0, context.predicates.best(predicate).is_some(), &classify);
        let ends = varying
            .filter(|_| context.passes.contains(crate::Pass::SteadyEnd))
            .and_then(|_| context.predicates.ends(predicate));
        let steady = ends
            .filter(|ends| ends.iter().any(|&end| Some(end) == varying))
            .and_then(|ends| ends.into_iter().find(|&end| Some(end) != varying));
        let key = AdornedPredicate { steady, ..subgoal.key };
        let (goal, leaves) = self.resolve(&atom, Subgoal { key, rare, ..subgoal }, None, context);
        while let Some((goal, purpose)) = self.unwritten.pop() {
            self.write(goal, &purpose, context);
        }
        let positions = |leaves: &[Pattern]| leaves.iter().flat_map(|leaf| vars_of([leaf])).map(|var| var.0).collect();
        let Goal { answers, demands, .. } = self.goals[goal.0];
        Ok(Access {
            goal,
            answers,
            demands: demands.map(|table| (table, positions(&leaves.bound))),
            columns: positions(&leaves.columns()),
        })
    }

    /// Writes no more rules for clauses that are gone, and returns those that it has written.
    pub fn forget(&mut self, withdrawn: &Withdrawn) -> Vec<usize> {
        self.studies.forget(withdrawn);
        let is_gone =
            |&rule: &usize| self.logical.rules[rule].origin.as_ref().is_some_and(|origin| withdrawn.covers(origin));
        (0..self.logical.rules.len()).filter(is_gone).collect()
    }

    pub fn rules_of(&self, goal: GoalId) -> Range<usize> {
        self.goals[goal.0].rules.clone()
    }

    /// Records that a procedure reads a goal.
    pub fn add_read(&mut self, service: usize, read: GoalId, need: Need) {
        self.goals[self.procedures[service].goal.0].needs.push((read, need));
    }

    pub(super) fn demands(&self, goal: GoalId) -> Option<TableId> {
        self.goals[goal.0].demands
    }

    /// The goal that serves a subgoal of the recursion `caller`, and the patterns for its columns.
    pub(super) fn resolve(
        &mut self,
        atom: &Atom,
        mut subgoal: Subgoal,
        caller: Option<Scc>,
        context: Environment<'_>,
    ) -> (GoalId, Leaves) {
        let predicate = atom.relation;
        let as_written = Leaves { bound: Vec::new(), free: atom.args.clone() };
        let is_kept = context.predicates.best(predicate).is_some();
        let is_outside = caller != Some(self.studies.analysis.of(predicate).component);
        if context.predicates[predicate].clauses.is_empty() && !is_kept {
            return (self.goal(Purpose::Facts(predicate), context), as_written);
        }
        let open = AdornedPredicate::open(predicate, context.predicates);
        if (!context.passes.contains(crate::Pass::Demand)
            || self.by_purpose.contains_key(&Purpose::Clauses(open.clone())))
            && self.studies.is_materializable(predicate, context)
        {
            subgoal = Subgoal { key: open, leaves: as_written, gamble: None, rare: false };
        } else if is_outside && context.passes.contains(crate::Pass::Narrowing) {
            subgoal = self.narrowed(subgoal, &atom.args, context);
        }
        let purpose = match subgoal.key {
            key if is_outside && is_kept => Purpose::Kept(key),
            key if is_outside && self.studies.analysis.of(predicate).kept.is_some() => Purpose::Final(key),
            key if is_outside
                && subgoal.rare
                && context.passes.contains(crate::Pass::Factoring)
                && self.tail_recursion(&key, context).is_some() =>
            {
                Purpose::Factored(key)
            }
            key => Purpose::Clauses(key),
        };
        let goal = self.goal(purpose, context);
        self.goals[goal.0].gambles.extend(subgoal.gamble);
        (goal, self.arranged(goal, subgoal.leaves))
    }

    /// The leaves in the order of the goal's columns.
    pub(super) fn arranged(&self, goal: GoalId, leaves: Leaves) -> Leaves {
        match &self.goals[goal.0].order {
            Some(order) => Leaves { free: order.iter().map(|&leaf| leaves.free[leaf].clone()).collect(), ..leaves },
            None => leaves,
        }
    }

    pub(super) fn goal(&mut self, purpose: Purpose, context: Environment<'_>) -> GoalId {
        if let Some(&goal) = self.by_purpose.get(&purpose) {
            return goal;
        }
        let (predicate, answers, demands) = match &purpose {
            Purpose::Facts(predicate) => {
                let store = context.predicates.store_of(*predicate);
                (store, TableId::Facts(store), None)
            }
            Purpose::Calls(predicate, _) => {
                let arity = context.predicates[*predicate].key.arity;
                let answers = self.logical.table(arity, Role::Answers(*predicate));
                (*predicate, answers, Some(self.logical.table(arity, Role::Magic(*predicate))))
            }
            Purpose::Threshold { rows, key_width, .. } => {
                (self.goals[rows.0].predicate, self.logical.table(key_width + 1, Role::Supplementary), None)
            }
            Purpose::Clauses(key) | Purpose::Kept(key) | Purpose::Final(key) | Purpose::Factored(key) => {
                let (bound, component) =
                    (key.count(&Adornment::Bound), self.studies.analysis.of(key.predicate).component);
                let best = context.predicates.best(key.predicate).filter(|_| matches!(purpose, Purpose::Clauses(_)));
                let answers = self.logical.table(bound + key.count(&Adornment::Free), Role::Answers(key.predicate));
                self.logical.describe_last(Some(component), best);
                if best.is_some() && self.studies.analysis.of(key.predicate).cycles_are_endless {
                    self.logical.may_cycle.push(answers);
                }
                let on_demand = bound > 0 || !self.studies.is_materializable(key.predicate, context);
                (key.predicate, answers, on_demand.then(|| self.logical.table(bound, Role::Magic(key.predicate))))
            }
        };
        let order = match &purpose {
            Purpose::Clauses(key) if key.is_open() && context.passes.contains(crate::Pass::ColumnOrder) => {
                joined_columns_first(key.predicate, context)
            }
            _ => None,
        };
        self.logical.keys.insert(predicate, context.predicates[predicate].key);
        let goal = GoalId(self.goals.len());
        self.goals.push(Goal {
            predicate,
            answers,
            demands,
            rules: 0..0,
            service: None,
            needs: Vec::new(),
            gambles: Reversals::new(),
            is_final: matches!(purpose, Purpose::Final(_)),
            order,
        });
        self.by_purpose.insert(purpose.clone(), goal);
        self.unwritten.push((goal, purpose));
        goal
    }

    pub(super) fn service(
        &mut self,
        predicate: PredicateId,
        attached: &Arc<Attached>,
        request: &[Pattern],
        site: &Site,
        context: Environment<'_>,
    ) -> &TabledProcedure {
        let kind = |(position, arg): (usize, &Pattern)| match arg {
            _ if attached.signature.takes_pattern(position) && arg.has_holes(context.terms) => {
                Adornment::of_request(arg, context.terms)
            }
            Pattern::Const(constant) if attached.signature.is_reading() && *constant != TermId::HOLE => {
                Adornment::Head(*constant)
            }
            _ => Adornment::Bound,
        };
        let goal = self.goal(Purpose::Calls(predicate, request.iter().enumerate().map(kind).collect()), context);
        let Goal { answers: affirmed, demands, service, .. } = &mut self.goals[goal.0];
        let service = *service.get_or_insert_with(|| {
            let (denied, attached) =
                (self.logical.table(attached.signature.arity(), Role::Answers(predicate)), Arc::clone(attached));
            let (requests, site) = (demands.unwrap_or(denied), site.clone());
            self.procedures.push(TabledProcedure { goal, attached, requests, affirmed: *affirmed, denied, site });
            self.procedures.len() - 1
        });
        &self.procedures[service]
    }
}

/// An order for a recursive predicate's columns that starts with those its own clauses join on, so
/// that one index serves both to store its rows and to join them with facts that come later.
fn joined_columns_first(id: PredicateId, context: Environment<'_>) -> Option<Vec<usize>> {
    let predicate = &context.predicates[id];
    // Folds and counts need their keys first, and they look only at helpers and kept predicates.
    if !matches!(predicate.key.name, Name::User(_)) || context.predicates.best(id).is_some() {
        return None;
    }
    let mut joins = vec![0; predicate.key.arity];
    for clause in &predicate.clauses {
        let atoms = || {
            clause
                .body
                .iter()
                .filter_map(|literal| if let Literal::Atom(atom) = literal { Some(atom) } else { None })
                .enumerate()
        };
        for (position, own) in atoms().filter(|(_, atom)| atom.relation == id) {
            let others = vars_of(atoms().filter(|&(other, _)| other != position).flat_map(|(_, atom)| &atom.args));
            joins
                .iter_mut()
                .zip(&own.args)
                .for_each(|(count, arg)| *count += usize::from(!arg.is_ground() && arg.is_known(&others)));
        }
    }
    let mut order: Vec<usize> = (0..joins.len()).collect();
    order.sort_by_key(|&column| std::cmp::Reverse(joins[column]));
    (!order.is_sorted()).then_some(order)
}
