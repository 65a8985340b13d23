//! The goals that questions have led to, and their tables.
//!
//! Each goal has a table of answers and, unless deriving everything is harmless and wanted, a magic table
//! of demands. Both outlive the question, so later questions reuse them.

mod tables;

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::by_source::BySource;
use super::safety::SafetyAnalysis;
use crate::compile::analysis::Scc;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{AdornedPredicate, Adornment, Atom, Blueprint, Leaves, PredicateId, Subgoal};
use crate::compile::logical::{FactLayout, GoalId, LogicalProgram, Reversals, TableId, TabledProcedure, Way};
use crate::compile::rewrite::{GoalChoice, SipsSource, rewrite_columns, rewrite_goal};
use crate::tuning::{Pass, Passes};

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

/// What a goal's answers are.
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
    AtLeast {
        rows: GoalId,
        key_width: usize,
        at_least: usize,
    },
    /// The rows that the clauses give, derived by a pass's [`Blueprint`].
    Rewritten(AdornedPredicate, Pass),
    /// A procedure's calls of one kind. Calls with holes are kept apart by their adornments, since their
    /// answers need not include every instance that a call without holes would affirm. The calls
    /// of one that reads are kept apart by their constants too, so that one may rest on another.
    Calls(PredicateId, Vec<Adornment>),
}

impl Purpose {
    pub fn adorned(&self) -> Option<&AdornedPredicate> {
        match self {
            Self::Clauses(key) | Self::Kept(key) | Self::Final(key) | Self::Rewritten(key, _) => Some(key),
            Self::Facts(_) | Self::AtLeast { .. } | Self::Calls(..) => None,
        }
    }
}

pub(super) struct Goal {
    pub purpose: Purpose,
    pub predicate: PredicateId,
    pub answers: TableId,
    pub magic: Option<TableId>,
    pub rules: Vec<usize>,
    /// The number of its tabled procedure.
    pub procedure: Option<usize>,
    pub needs: Vec<(GoalId, Need)>,
    /// The rules in which it makes demands, with the goal that each run of them asks.
    pub asks: Vec<(GoalId, Range<usize>)>,
    /// Those of its needs that ask for more rows than would be enough.
    pub overasked: Vec<GoalId>,
    /// Whether its predicate may be derived on demand or whole, as costs less.
    pub has_either_way: bool,
    /// The statements that have guessed at a direction in asking for it.
    pub speculative: Reversals,
    /// The free leaf for each of the answers' free columns, where they are not in order.
    pub order: Option<Vec<usize>>,
    /// The passes that have led to it.
    pub passes: Passes,
    /// Whether its first asker expects to make only a few demands.
    pub is_rare: bool,
    /// A pass's way to derive it, until its rules are written.
    pub blueprint: Option<Blueprint>,
    /// Whether a pass has laid out its rules from clauses of other goals, which it must do again if there are more.
    pub is_reshaped: bool,
}

impl Goal {
    pub fn is_open(&self) -> bool {
        self.purpose.adorned().is_some_and(AdornedPredicate::is_open)
    }

    /// The leaves in the order of its columns.
    pub fn arranged(&self, leaves: Leaves) -> Leaves {
        match &self.order {
            Some(order) => Leaves { free: order.iter().map(|&leaf| leaves.free[leaf].clone()).collect(), ..leaves },
            None => leaves,
        }
    }
}

#[derive(Default)]
pub(crate) struct Goals {
    pub(super) safety: SafetyAnalysis,
    pub(super) by_purpose: HashMap<Purpose, GoalId>,
    pub(super) all: Vec<Goal>,
    /// Those that have no rules yet.
    pub(super) unwritten: Vec<GoalId>,
    /// The predicates that get an open goal for the lookup in hand.
    pub(super) asked_in_full: HashSet<PredicateId>,
    pub(super) extended: Vec<GoalId>,
    pub(super) by_source: BySource,
    /// How many of each predicate's clauses have got rules again, beside those that they had.
    pub(super) reconsidered: HashMap<PredicateId, usize>,
    /// For each goal that has been looked at, whether it or a goal below it has a rule that refuses.
    pub(super) refusing: HashMap<GoalId, bool>,
    pub logical: LogicalProgram,
    pub procedures: Vec<TabledProcedure>,
}

impl Goals {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn predicate_of(&self, goal: GoalId) -> PredicateId {
        self.all[goal.0].predicate
    }

    pub fn has_calls(&self, goal: GoalId) -> bool {
        self.all[goal.0].procedure.is_some()
    }

    pub fn rules_of(&self, goal: GoalId) -> &[usize] {
        &self.all[goal.0].rules
    }

    pub fn needs_of(&self, goal: GoalId) -> &[(GoalId, Need)] {
        &self.all[goal.0].needs
    }

    /// The goals that have gained rules or needs after they were written, since the last time.
    pub fn take_extended(&mut self) -> Vec<GoalId> {
        std::mem::take(&mut self.extended)
    }

    pub fn needs(&self, goal: GoalId) -> impl Iterator<Item = GoalId> + Clone {
        self.all[goal.0].needs.iter().map(|&(other, _)| other)
    }

    /// Records that a tabled procedure reads a goal.
    pub fn add_read(&mut self, procedure: usize, read: GoalId, need: Need) {
        let reader = self.procedures[procedure].goal;
        self.all[reader.0].needs.push((read, need));
        self.safety.analysis.users.add(self.all[reader.0].predicate, [self.all[read.0].predicate]);
        self.extended.push(reader);
        self.refusing = HashMap::new();
    }

    /// The layout of a table that keeps only its best rows. The given arguments come first.
    pub fn layout(&self, table: TableId) -> Option<FactLayout> {
        let goal = &self.all[self.logical.spec(table)?.owner.0];
        let Purpose::Clauses(key) = &goal.purpose else { return None };
        let mut arguments: Vec<usize> = (0..key.adornments.len()).collect();
        arguments.sort_by_key(|&position| key.adornments[position] != Adornment::Bound);
        (goal.answers == table).then(|| FactLayout { key: self.logical.keys[&key.predicate], arguments })
    }

    /// The goal that serves a subgoal of the recursion `caller`, and the patterns for its columns.
    pub(super) fn resolve(
        &mut self,
        atom: &Atom,
        subgoal: Subgoal,
        caller: Option<Scc>,
        env: CompileEnv<'_>,
    ) -> (GoalId, Leaves) {
        let predicate = atom.relation;
        if !env.predicates.is_derived(predicate) {
            let leaves = Leaves { bound: Vec::new(), free: atom.args.clone() };
            return (self.goal(Purpose::Facts(predicate), env), leaves);
        }
        let traits = self.safety.analysis.of(predicate);
        let is_recursive = caller == Some(traits.scc);
        let mut choice = GoalChoice { atom, subgoal, enough: None, is_recursive, blueprint: None };
        if self.is_better_whole(predicate, env) {
            choice.subgoal = Subgoal::open(atom, env.predicates);
        } else if self.safety.is_materializable(predicate, env) {
            let enough = std::mem::replace(&mut choice.subgoal, Subgoal::open(atom, env.predicates));
            choice.enough = (!self.is_derived_anyway(&choice.subgoal.key)).then_some(enough);
        }
        rewrite_goal(&mut choice, &mut self.safety, env);

        let GoalChoice { subgoal, blueprint, .. } = choice;
        let purpose = match &blueprint {
            Some(blueprint) => Purpose::Rewritten(subgoal.key, blueprint.pass),
            None if is_recursive || traits.kept.is_none() => Purpose::Clauses(subgoal.key),
            None if env.predicates.best(predicate).is_some() => Purpose::Kept(subgoal.key),
            None => Purpose::Final(subgoal.key),
        };
        let known = self.all.len();
        let id = self.goal(purpose, env);
        let has_either_way = id.0 >= known && self.has_either_way(predicate, env);
        let goal = &mut self.all[id.0];
        if id.0 >= known {
            goal.has_either_way = has_either_way;
            goal.blueprint = blueprint;
            goal.is_rare = subgoal.rare;
            goal.passes = goal.passes.union(subgoal.passes);
        }
        goal.speculative.extend(subgoal.speculative);
        (id, goal.arranged(subgoal.leaves))
    }

    /// Whether a predicate has the same answers and errors, be it derived on demand or whole.
    fn has_either_way(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> bool {
        let traits = self.safety.analysis.of(predicate);
        env.passes.contains(Pass::Demand)
            && traits.is_finite_and_total()
            && !traits.may_object
            && !traits.is_combinatorial
            && self.safety.is_safe(&AdornedPredicate::open(predicate, env.predicates), env)
    }

    /// Whether a run has found that deriving all of a predicate costs less than its demands do.
    pub(super) fn is_better_whole(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> bool {
        self.safety.ways.get(&self.safety.analysis.of(predicate).scc) == Some(&Way::Whole)
            && self.has_either_way(predicate, env)
    }

    /// Whether all the rows are derived anyway, so that asking for fewer would derive them twice.
    pub(super) fn is_derived_anyway(&self, open: &AdornedPredicate) -> bool {
        self.asked_in_full.contains(&open.predicate) || self.by_purpose.contains_key(&Purpose::Clauses(open.clone()))
    }

    /// The goal with this purpose. A new one gets its tables now, and its rules later.
    pub(super) fn goal(&mut self, purpose: Purpose, env: CompileEnv<'_>) -> GoalId {
        if let Some(&goal) = self.by_purpose.get(&purpose) {
            return goal;
        }
        let id = GoalId(self.all.len());
        let (predicate, answers, magic) = self.add_tables(id, &purpose, env);
        self.logical.keys.insert(predicate, env.predicates[predicate].key);
        self.by_purpose.insert(purpose.clone(), id);
        let is_reshaped = matches!(purpose, Purpose::Rewritten(..));
        let mut goal = Goal {
            purpose,
            predicate,
            answers,
            magic,
            rules: Vec::new(),
            procedure: None,
            needs: Vec::new(),
            asks: Vec::new(),
            overasked: Vec::new(),
            has_either_way: false,
            speculative: Reversals::new(),
            order: None,
            passes: Passes::NONE,
            is_rare: false,
            blueprint: None,
            is_reshaped,
        };
        if let Purpose::Clauses(key) = &goal.purpose
            && let Some((order, pass)) = rewrite_columns(key, env)
        {
            goal.order = Some(order);
            goal.passes = goal.passes.with(pass);
        }
        self.all.push(goal);
        self.unwritten.push(id);
        id
    }
}
