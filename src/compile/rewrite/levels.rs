//! What the passes of each level are given, and what they give back.

use crate::compile::analysis::Analysis;
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    AdornedPredicate, Atom, Blueprint, Clause, Leaves, Literal, Pattern, PredicateId, Predicates, Sips, SipsStep,
    Subgoal, Var, Vars, as_patterns, fresh_var,
};
use crate::compile::logical::{AccessHint, Head, Rule, TableId};
use crate::compile::lower::{Lowered, Lowering, LoweringOptions};
use crate::diagnostic::{Result, Site};
use crate::term::{TermId, Terms};

/// A statement that is about to be lowered.
pub(crate) struct Statement<'a> {
    pub formula: TermId,
    pub site: &'a Site,
    pub predicates: &'a mut Predicates,
    pub terms: &'a mut Terms,
    pub options: LoweringOptions,
    pub timing: Timing,
    /// What it comes to without any pass, once a pass has looked at that.
    pub plain: Option<Lowered>,
}

/// Whether a pass may put off some of a statement, by [`Lowered::waits_for`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timing {
    MayWait,
    Now,
}

impl Statement<'_> {
    pub(super) fn lowering(&mut self) -> Lowering<'_> {
        Lowering::new(self.predicates, self.terms, self.formula, self.options)
    }

    pub(super) fn lower_plainly(&mut self) -> Result<Lowered> {
        let Self { formula, site, .. } = *self;
        let mut lowering = self.lowering();
        lowering.assert_statement(formula)?;
        Ok(lowering.finish(site))
    }

    pub(super) fn into_plain(mut self) -> Result<Lowered> {
        match self.plain.take() {
            Some(lowered) => Ok(lowered),
            None => self.lower_plainly(),
        }
    }
}

/// Where a subgoal's bound values come from.
#[derive(Clone, Copy)]
pub(crate) enum Asker<'a> {
    /// Questions or a procedure's reads.
    Lookup(AccessHint),
    /// A clause of this goal.
    Clause(&'a AdornedPredicate, &'a Suppliers),
}

/// A clause's bound variables, by what gives them their values.
#[derive(Clone)]
pub(crate) struct Suppliers {
    /// They stand for a question's constants.
    pub fixed: Vars,
    /// They come with the demand.
    pub demanded: Vars,
    /// Derived rows have bound them.
    pub derived: Vars,
}

/// The choice of a goal to serve an atom.
pub(crate) struct GoalChoice<'a> {
    pub atom: &'a Atom,
    /// What is asked. At first that is every row, if deriving them all is harmless.
    pub subgoal: Subgoal,
    /// In that case, what would be enough to ask.
    pub enough: Option<Subgoal>,
    /// Whether the atom is a part of its predicate's own recursion.
    pub is_recursive: bool,
    /// How to derive the goal, if not plainly from its facts and clauses.
    pub blueprint: Option<Blueprint>,
}

/// The clauses that give the rows of one, with the antecedents of some predicates in the place of their atoms.
pub(crate) struct Unfolded {
    pub clauses: Vec<Clause>,
    pub views: Vec<PredicateId>,
}

/// Another way to compute a fold.
pub(crate) enum FoldPlan {
    Rewritten {
        /// The goals that it reads. Each is told from the others of its pass by its adornments.
        goals: Vec<(AdornedPredicate, Blueprint)>,
        /// What stands in the fold's place. It reads the last of those goals.
        literal: Literal,
    },
    /// The fold's helper only copies the rows of one step, and gives them these columns.
    Direct { step: SipsStep, columns: Vec<Pattern> },
}

/// Tells a pass how other goals would be derived.
pub(crate) trait SipsSource {
    fn analysis(&self) -> &Analysis;

    /// The orders for all of a goal's clauses.
    fn sips(&mut self, key: &AdornedPredicate, env: CompileEnv<'_>) -> Vec<Sips>;

    /// The order for a clause that a pass has made, in which the bound leaves are known and the free ones are found.
    /// It has none unless one order is sure to give all its rows.
    fn order(&mut self, clause: Clause, leaves: Leaves, env: CompileEnv<'_>) -> Option<Sips>;

    /// Whether all of a predicate can be derived, at a cost that the facts bound.
    fn is_materializable(&mut self, predicate: PredicateId, env: CompileEnv<'_>) -> bool;

    /// Those of a goal's orders that use its own recursion.
    fn recursions(&mut self, key: &AdornedPredicate, env: CompileEnv<'_>) -> Vec<Recursion> {
        let all = self.sips(key, env);
        let scc = |key: &AdornedPredicate| self.analysis().of(key.predicate).scc;
        let mut recursions = Vec::new();
        for sips in all {
            let calls: Vec<Subgoal> = sips.subgoals().filter(|call| scc(&call.key) == scc(key)).cloned().collect();
            if !calls.is_empty() {
                recursions.push(Recursion { sips, calls });
            }
        }
        recursions
    }
}

/// A clause's order, and its subgoals within its own recursion.
pub(crate) struct Recursion {
    pub sips: Sips,
    pub calls: Vec<Subgoal>,
}

/// Literals of a rule that get a rule and a table of their own.
pub(super) struct Split {
    pub positions: Vec<usize>,
    /// The variables that the table keeps.
    pub columns: Vec<Var>,
    /// Whether the table counts as one of the recursion's own.
    pub is_recursive: bool,
    /// Whether the table's atom ends the rule's body. If not, it stands in the first literal's place.
    pub goes_last: bool,
    /// Other tables, which must have some row for the table to get any.
    pub gates: Vec<Atom<TableId>>,
}

impl Split {
    pub fn new(positions: Vec<usize>, columns: Vec<Var>) -> Self {
        Self { positions, columns, is_recursive: false, goes_last: false, gates: Vec::new() }
    }

    /// Puts an atom of `table` in place of the literals, and returns the rule for that table.
    pub fn apply(mut self, rule: &mut Rule, table: TableId) -> Rule {
        let atom = Atom { relation: table, args: as_patterns(&self.columns) };
        let mut body: Vec<_> = self.positions.iter().map(|&position| rule.body[position].clone()).collect();
        for mut gate in self.gates {
            gate.args.fill_with(|| fresh_var(&mut rule.var_count).into());
            body.push(Literal::Atom(gate));
        }
        let part = rule.variant(Head::Table(atom.clone()), body);
        if self.goes_last {
            rule.body.push(Literal::Atom(atom));
        } else {
            rule.body[self.positions.remove(0)] = Literal::Atom(atom);
        }
        self.positions.sort_unstable();
        for position in self.positions.into_iter().rev() {
            rule.body.remove(position);
        }
        part
    }
}
