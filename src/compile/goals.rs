//! The goals that questions have led to.
//!
//! Each goal has a table of answers and, unless deriving everything is harmless and wanted, a table
//! of demands. Both outlive the question, so later questions reuse them.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::analysis::Component;
use super::clause::Atom;
use super::pattern::{Pattern, Var, vars_of};
use super::predicate::PredicateId;
use super::rule::{Rules, TableId};
use super::schedule::GoalId;
use super::shape::{Leaves, Shape};
use super::study::{Context, GoalKey, Studies};
use super::subgoal::{Subgoal, shaped_subgoal};
use crate::diagnostic::{Result, Site};
use crate::procedure::Attached;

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
    Clauses(GoalKey),
    /// The final rows of a kept predicate.
    Kept(GoalKey),
    Calls(PredicateId),
}

pub(super) struct Goal {
    pub predicate: PredicateId,
    pub answers: TableId,
    demands: Option<TableId>,
    pub rules: Range<usize>,
    pub service: Option<usize>,
    pub needs: Vec<(GoalId, Need)>,
    pub gamble: Option<Component>,
}

/// A procedure whose calls and answers are kept in tables.
pub(crate) struct Service {
    pub goal: GoalId,
    pub attached: Arc<Attached>,
    /// The calls, with holes for what they do not know.
    pub requests: TableId,
    pub affirmed: TableId,
    pub denied: TableId,
    /// The first statement that uses the procedure.
    pub site: Site,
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
    by_purpose: HashMap<Purpose, GoalId>,
    pub(super) goals: Vec<Goal>,
    unwritten: Vec<(GoalId, Purpose)>,
    pub program: Rules,
    pub services: Vec<Service>,
}

impl Goals {
    /// Whether any rule rests on what the predicate's clauses were, or on its having no facts.
    pub fn rest_on(&self, predicate: PredicateId) -> bool {
        self.studies.analysis.covers(predicate)
    }

    /// Whether all of a predicate's rows can be listed without an error or an endless search.
    pub fn can_list(&mut self, predicate: PredicateId, context: Context<'_>) -> Result<bool> {
        self.studies.analysis.extend(predicate, context.predicates, context.terms)?;
        Ok(self.studies.is_feasible(&GoalKey::open(predicate, context.predicates), context))
    }

    /// Writes the rules for looking up a predicate with these arguments known.
    pub fn access(&mut self, predicate: PredicateId, known: &[bool], context: Context<'_>) -> Result<Access> {
        self.studies.analysis.extend(predicate, context.predicates, context.terms)?;
        let atom = Atom { relation: predicate, args: (0..known.len()).map(|position| Var(position).into()).collect() };
        let classify = |arg: &Pattern, _| if arg.all_vars(&|var| known[var.0]) { Shape::Bound } else { Shape::Free };
        let subgoal = shaped_subgoal(&atom, 0, context.predicates.best(predicate).is_some(), &classify);
        let (goal, leaves) = self.resolve(&atom, subgoal, None, context);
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

    /// Records that a procedure reads a goal.
    pub fn add_read(&mut self, service: usize, read: GoalId, need: Need) {
        self.goals[self.services[service].goal.0].needs.push((read, need));
    }

    pub(super) fn demands(&self, goal: GoalId) -> Option<TableId> {
        self.goals[goal.0].demands
    }

    /// The goal that serves a subgoal of the recursion `caller`, and the patterns for its columns.
    pub(super) fn resolve(
        &mut self,
        atom: &Atom,
        mut subgoal: Subgoal,
        caller: Option<Component>,
        context: Context<'_>,
    ) -> (GoalId, Leaves) {
        let predicate = atom.relation;
        let as_written = Leaves { bound: Vec::new(), free: atom.args.clone() };
        let is_final = context.predicates.best(predicate).is_some()
            && caller != Some(self.studies.analysis.of(predicate).component);
        if context.predicates[predicate].clauses.is_empty() && context.predicates.best(predicate).is_none() {
            return (self.goal(Purpose::Facts(predicate), context), as_written);
        }
        let open = GoalKey::open(predicate, context.predicates);
        if self.by_purpose.contains_key(&Purpose::Clauses(open.clone())) && self.studies.is_benign(predicate, context) {
            subgoal = Subgoal { key: open, leaves: as_written, gamble: None };
        }
        let goal =
            self.goal(if is_final { Purpose::Kept(subgoal.key) } else { Purpose::Clauses(subgoal.key) }, context);
        self.goals[goal.0].gamble = self.goals[goal.0].gamble.or(subgoal.gamble);
        (goal, subgoal.leaves)
    }

    pub(super) fn goal(&mut self, purpose: Purpose, context: Context<'_>) -> GoalId {
        if let Some(&goal) = self.by_purpose.get(&purpose) {
            return goal;
        }
        let (predicate, answers, demands) = match &purpose {
            Purpose::Facts(predicate) => (*predicate, TableId::Facts(*predicate), None),
            Purpose::Calls(predicate) => {
                let arity = context.predicates[*predicate].key.arity;
                (*predicate, self.program.table(arity, None, None), Some(self.program.table(arity, None, None)))
            }
            Purpose::Clauses(key) | Purpose::Kept(key) => {
                let (bound, component) = (key.count(&Shape::Bound), self.studies.analysis.of(key.predicate).component);
                let best = context.predicates.best(key.predicate).filter(|_| matches!(purpose, Purpose::Clauses(_)));
                let answers = self.program.table(bound + key.count(&Shape::Free), best, Some(component));
                let on_demand = bound > 0 || !self.studies.is_benign(key.predicate, context);
                (key.predicate, answers, on_demand.then(|| self.program.table(bound, None, None)))
            }
        };
        let goal = GoalId(self.goals.len());
        self.goals.push(Goal {
            predicate,
            answers,
            demands,
            rules: 0..0,
            service: None,
            needs: Vec::new(),
            gamble: None,
        });
        self.by_purpose.insert(purpose.clone(), goal);
        self.unwritten.push((goal, purpose));
        goal
    }

    pub(super) fn service(
        &mut self,
        predicate: PredicateId,
        attached: &Arc<Attached>,
        site: &Site,
        context: Context<'_>,
    ) -> &Service {
        let goal = self.goal(Purpose::Calls(predicate), context);
        let Goal { answers: affirmed, demands, service, .. } = &mut self.goals[goal.0];
        let service = *service.get_or_insert_with(|| {
            let (denied, attached) = (self.program.table(attached.signature.arity(), None, None), Arc::clone(attached));
            let (requests, site) = (demands.unwrap_or(denied), site.clone());
            self.services.push(Service { goal, attached, requests, affirmed: *affirmed, denied, site });
            self.services.len() - 1
        });
        &self.services[service]
    }
}
