//! The variants of a rule that repair its head's table after a change: delete and rederive (DRed).
//!
//! Each starts from a list of rows, for which it has one more atom at the end of its body.

use super::program::LogicalProgram;
use super::rule::{Head, Rule};
use super::tables::TableId;
use crate::compile::ir::{Atom, Literal, Vars, fresh_var, surely_bound, vars_of};

impl Rule {
    /// Gives every row of the head that may rest on the listed rows of the literal at `position`,
    /// which are `width` wide. It skips the tests that look at what is absent, since that may have changed too.
    pub fn overdeleting(&self, position: usize, width: usize) -> Option<Self> {
        let mut var_count = self.var_count;
        let source = self.widened(position, width, &mut var_count)?;
        let body = self.overdeleting_body(Some(position), vars_of(&source.args))?;
        Some(self.with(body, source, var_count))
    }

    /// Gives every row of the head that may rest on the rule at all. It has no source.
    pub fn overdeleting_all(&self) -> Option<Self> {
        Some(self.variant(self.head.clone(), self.overdeleting_body(None, Vars::new())?))
    }

    fn overdeleting_body(&self, except: Option<usize>, given: Vars) -> Option<Vec<Literal<TableId>>> {
        let Head::Table(head) = &self.head else { return None };
        let is_kept = |&(position, literal): &(usize, &Literal<TableId>)| {
            Some(position) != except && !literal.needs_complete() && !matches!(literal, Literal::Tally { .. })
        };
        let mut body: Vec<_> =
            self.body.iter().enumerate().filter(is_kept).map(|(_, literal)| literal.clone()).collect();
        let sure = surely_bound(&body, given);
        body.retain(|literal| literal.vars().is_subset(&sure));
        // Without a fold's result, the head's own rows may be the fewest to go through.
        let has_fold = self.body.iter().any(|it| matches!(it, Literal::Fold { .. } | Literal::RangeFold { .. }));
        if has_fold || !vars_of(&head.args).is_subset(&sure) {
            body.push(Literal::Atom(head.clone()));
        }
        Some(body)
    }

    /// Gives what follows for the keys of the listed rows of the complete table at `position`.
    pub fn for_keys(&self, position: usize, width: usize) -> Option<Self> {
        let mut var_count = self.var_count;
        let source = self.widened(position, width, &mut var_count)?;
        Some(self.loosened(source, var_count))
    }

    /// Gives those of the listed rows of the head that still follow, and any that they had beaten.
    pub fn rederiving(&self, rules: &LogicalProgram) -> Option<Self> {
        let Head::Table(head) = &self.head else { return None };
        let mut source = head.clone();
        let mut var_count = self.var_count;
        if rules.is_subsumptive(head.relation) {
            *source.args.last_mut()? = fresh_var(&mut var_count).into();
        }
        Some(self.loosened(source, var_count))
    }

    /// The rule with a source. A value that a rounding procedure computes would fail as that
    /// procedure's input, so the source leaves it open.
    fn loosened(&self, mut source: Atom<TableId>, mut var_count: usize) -> Self {
        let sure = surely_bound(&self.body, Vars::new());
        let used = self.vars_outside(&[]);
        for arg in source.args.iter_mut().filter(|arg| arg.is_known(&used) && !arg.is_known(&sure)) {
            *arg = fresh_var(&mut var_count).into();
        }
        self.with(self.body.clone(), source, var_count)
    }

    fn widened(&self, position: usize, width: usize, var_count: &mut usize) -> Option<Atom<TableId>> {
        let mut atom = self.body[position].atom()?.clone();
        atom.args.resize_with(width, || fresh_var(var_count).into());
        Some(atom)
    }

    fn with(&self, mut body: Vec<Literal<TableId>>, source: Atom<TableId>, var_count: usize) -> Self {
        body.push(Literal::Atom(source));
        Self { var_count, ..self.variant(self.head.clone(), body) }
    }
}
