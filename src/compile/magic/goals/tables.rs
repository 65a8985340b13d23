//! The tables that each kind of goal gets.

use std::sync::Arc;

use super::{Goals, Purpose};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{Adornment, Pattern, PredicateId};
use crate::compile::logical::{GoalId, Role, TableId, TableSpec, TabledProcedure};
use crate::compile::rewrite::SipsSource;
use crate::diagnostic::Site;
use crate::procedure::Attached;
use crate::term::TermId;

impl Goals {
    /// A new goal's predicate, its table of answers, and its magic table.
    pub(super) fn add_tables(
        &mut self,
        goal: GoalId,
        purpose: &Purpose,
        env: CompileEnv<'_>,
    ) -> (PredicateId, TableId, Option<TableId>) {
        let spec = |arity, role| TableSpec::new(arity, role, goal);
        match purpose {
            &Purpose::Facts(predicate) => {
                let store = env.predicates.store_of(predicate);
                (store, TableId::Facts(store), None)
            }
            &Purpose::Calls(predicate, _) => {
                let arity = env.predicates[predicate].key.arity;
                let answers = self.logical.add_table(spec(arity, Role::Answers(predicate)));
                (predicate, answers, Some(self.logical.add_table(spec(arity, Role::Magic(predicate)))))
            }
            Purpose::AtLeast { rows, key_width, .. } => {
                (self.all[rows.0].predicate, self.logical.add_table(spec(key_width + 1, Role::Supplementary)), None)
            }
            Purpose::Clauses(key) | Purpose::Kept(key) | Purpose::Final(key) | Purpose::Rewritten(key, _) => {
                let predicate = key.predicate;
                let traits = self.safety.analysis.of(predicate);
                let bound = key.count(&Adornment::Bound);
                let best = env.predicates.best(predicate).filter(|_| matches!(purpose, Purpose::Clauses(_)));
                let answers = spec(bound + key.count(&Adornment::Free), Role::Answers(predicate));
                let answers = self.logical.add_table(TableSpec { best, scc: Some(traits.scc), ..answers });
                if best.is_some() && traits.cycles_are_endless {
                    self.logical.may_cycle.push(answers);
                }
                let is_harmless = self.safety.is_materializable(predicate, env) || self.is_better_whole(predicate, env);
                let is_on_demand = bound > 0 || !is_harmless;
                (predicate, answers, is_on_demand.then(|| self.logical.add_table(spec(bound, Role::Magic(predicate)))))
            }
        }
    }

    /// The tables for a procedure's calls that are like `request`.
    pub(in crate::compile::magic) fn tabled_procedure(
        &mut self,
        predicate: PredicateId,
        attached: &Arc<Attached>,
        request: &[Pattern],
        site: &Site,
        env: CompileEnv<'_>,
    ) -> &TabledProcedure {
        let signature = &attached.signature;
        let adornment = |(position, arg): (usize, &Pattern)| match arg {
            _ if signature.takes_pattern(position) && arg.has_holes(env.terms) => Adornment::of_request(arg, env.terms),
            Pattern::Const(constant) if signature.is_reading() && *constant != TermId::HOLE => {
                Adornment::Head(*constant)
            }
            _ => Adornment::Bound,
        };
        let id = self.goal(Purpose::Calls(predicate, request.iter().enumerate().map(adornment).collect()), env);
        let goal = &mut self.all[id.0];
        let number = *goal.procedure.get_or_insert_with(|| {
            let denied = self.logical.add_table(TableSpec::new(signature.arity(), Role::Answers(predicate), id));
            self.procedures.push(TabledProcedure {
                goal: id,
                attached: Arc::clone(attached),
                requests: goal.magic.unwrap_or(denied),
                affirmed: goal.answers,
                denied,
                site: site.clone(),
            });
            self.procedures.len() - 1
        });
        &self.procedures[number]
    }
}
