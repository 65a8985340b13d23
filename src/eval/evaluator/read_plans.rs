//! Compiles the kinds of read that a tabled procedure's calls have tried.

use super::Evaluator;
use crate::compile::{AccessHint, Adornment, Key, Name, Need, Program, Task, uncertain_read};
use crate::eval::fault::Fault;
use crate::eval::fixpoint::Fixpoint;
use crate::eval::storage::Subscriber;
use crate::eval::tabling::{HeadFilter, ReadKind, ReadPlan};
use crate::procedure::Subject;
use crate::term::Terms;

impl Evaluator {
    pub(super) fn prepare_reads(
        &mut self,
        procedure: usize,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        self.ground_for(procedure, program, terms)?;
        for kind in std::mem::take(&mut self.fixpoint.calls[procedure].unprepared) {
            self.schedules.clear();
            let plan = self.plan_read(kind, procedure, program, terms)?;
            let Fixpoint { goals, tables, calls, .. } = &mut self.fixpoint;
            let subscribers = &mut tables[plan.lookup.answers].subscribers;
            let (need, readers) = if plan.kind.complete {
                (Need::Complete, &mut subscribers.complete_readers)
            } else {
                (Need::Value, &mut subscribers.readers)
            };
            goals.add_read(procedure, plan.lookup.goal, need);
            let position = calls[procedure].add_read_plan(plan);
            readers.push(Subscriber { task: Task::Calls(procedure), position });
        }
        self.fixpoint.catch_up_with(&program.predicates);
        Ok(())
    }

    fn plan_read(
        &mut self,
        kind: ReadKind,
        procedure: usize,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<ReadPlan, Fault> {
        let ReadKind { subject, adornments, .. } = &kind;
        let name = match subject {
            Subject::Predicate(name) | Subject::Negation(name) => Name::User(terms.text(name)?),
            Subject::Alternatives => Name::Alternatives,
        };
        let key = Key { name, arity: adornments.len(), negated: matches!(subject, Subject::Negation(_)) };
        let predicate = program.reader(key, adornments, &self.fixpoint.goals.procedures[procedure].site);
        let signature = &self.fixpoint.goals.procedures[procedure].attached.signature;
        if signature.reads_any
            && let Some(name) = key.describe(terms)
            && program.rests_on_draws(predicate)
        {
            return Err(uncertain_read(&signature.name, &name).into());
        }
        let key = program.predicates[predicate].key;
        let extra = (key.name == Name::Helper).then_some(key.arity - adornments.len());
        let known: Vec<bool> = match extra {
            Some(extra) => (0..key.arity).map(|position| position < extra).collect(),
            None => adornments.iter().map(|adornment| *adornment == Adornment::Bound).collect(),
        };
        let lookup = self.lookup(predicate, &known, AccessHint::default(), program, terms)?;
        let filter =
            if kind.complete && extra.is_none() { HeadFilter::of(predicate, &known, program, terms) } else { None };
        Ok(ReadPlan { kind, lookup, extra: extra.unwrap_or(0), filter })
    }
}
