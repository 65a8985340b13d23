//! The evaluator as the knowledge base meets it: queries, and what they find.

mod access_hint;
mod changes;
mod solve;
mod speculation;

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::fault::Fault;
use super::fixpoint::Fixpoint;
use super::lookup::Lookup;
use super::profile::Profiler;
use super::storage::Table;
use crate::compile::{
    AccessHint, Adornment, Environment, GoalId, Goals, Key, Name, Need, PredicateId, Program, Query, Reversals,
    Schedule, Task,
};
use crate::diagnostic::{Diagnostic, Error};
use crate::eval::tabling::read_plan::{Channel, ReadKind};
use crate::procedure::{States, Subject};
use crate::term::{TermId, Terms};
use crate::tuning::Tuning;
use crate::watch::Watch;

/// For each argument, whether it has a value.
type Known = SmallVec<[bool; 8]>;

#[derive(Default)]
pub(crate) struct Evaluator {
    fixpoint: Fixpoint,
    strategy: Reversals,
    lookups: HashMap<(PredicateId, Known, AccessHint), Arc<Lookup>>,
    /// The last question that knew all of a predicate's arguments, and how it was looked up.
    last_tests: HashMap<PredicateId, (Vec<TermId>, AccessHint)>,
    schedules: HashMap<GoalId, Arc<Schedule>>,
    /// For each template's domain, how many rows its table had gained when the template was last copied.
    domains: HashMap<PredicateId, usize>,
}

/// A query's rows.
pub(crate) struct Found<'a> {
    evaluator: &'a Evaluator,
    lookup: Arc<Lookup>,
    arguments: Vec<TermId>,
    /// Whether the work stopped short of the fixpoint.
    pub is_partial: bool,
}

impl Found<'_> {
    pub fn count(&self) -> usize {
        self.lookup.count(&self.arguments, &self.evaluator.fixpoint.tables)
    }

    /// The rows end to end. A predicate with no arguments has one zero for a row.
    pub fn rows(&self) -> Result<Vec<TermId>, Error> {
        let table = &self.evaluator.fixpoint.tables[self.lookup.answers];
        if self.arguments.iter().all(|&argument| argument == TermId::HOLE) {
            // The caller makes a copy too.
            self.evaluator.watch().check_room(3 * table.bytes(table.len()))?;
        }
        Ok(self.rows_for(&self.arguments))
    }

    /// The rows for one of several requests.
    pub fn rows_for(&self, request: &[TermId]) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.lookup.rows(request, &self.evaluator.fixpoint.tables, &mut cells);
        cells
    }
}

/// Lookups in one predicate that all know the same arguments.
pub(crate) struct Requests<'r> {
    pub predicate: PredicateId,
    pub known: &'r [bool],
    /// Each one's arguments, end to end.
    pub arguments: Vec<TermId>,
}

impl Evaluator {
    /// How many rows rules have derived so far, demands included.
    pub fn derived_rows(&self) -> usize {
        self.fixpoint.derived_rows
    }

    pub fn profiler(&mut self) -> &mut Option<Profiler> {
        &mut self.fixpoint.runner.profiler
    }

    pub fn watch(&self) -> &Watch {
        &self.fixpoint.runner.watch
    }

    /// Gives the evaluator what its knowledge base has for procedures and for stopping.
    pub fn equip(&mut self, watch: &Watch, states: &States, _tuning: Tuning) {
        states.report_bytes(watch);
        (self.fixpoint.runner.watch, self.fixpoint.runner.cache.states) = (watch.clone(), states.clone());
    }

    pub fn take_notes(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.fixpoint.runner.notes)
    }

    /// Forgets all that was derived.
    pub fn reset(&mut self) {
        self.fixpoint.reset();
        self.lookups.clear();
        self.schedules.clear();
        self.domains.clear();
    }

    /// Whether nothing is left of earlier queries.
    pub fn is_fresh(&self) -> bool {
        self.lookups.is_empty()
    }

    /// Derives a query's rows, or at least `enough` of them. After a fault, all that was derived is forgotten.
    pub fn solve(
        &mut self,
        query: &Query,
        enough: Option<usize>,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<Found<'_>, Fault> {
        self.instantiate_templates(query.predicate, program, terms)?;
        self.solve_first_order(query.predicate, &query.known, enough, program, terms)
    }

    /// Whether a query's plan has a rule that fails once any row gets to its end.
    pub fn may_refuse(&mut self, query: &Query, program: &mut Program, terms: &mut Terms) -> Result<bool, Fault> {
        self.instantiate_templates(query.predicate, program, terms)?;
        self.take_changes(program, terms)?;
        let known: Known = query.known.iter().map(Option::is_some).collect();
        let goal = self.lookup(query.predicate, &known, AccessHint { rare: true, varying: None }, program, terms)?.goal;
        let schedule = self.schedule(goal, program, terms)?;
        Ok(self.fixpoint.goals.has_refusal(&schedule))
    }

    pub fn instantiate_templates(
        &mut self,
        goal: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        loop {
            let mut is_complete = true;
            program.wake(terms)?;
            for template in program.templates_for(goal) {
                let mut values = None;
                // A domain that can't be listed falls back on every predicate, which is only slower.
                let domain = program.domain(template);
                self.take_changes(program, terms)?;
                if let Some(domain) = domain
                    && self.can_list(domain, program, terms)
                    && let Ok(found) = self.solve_first_order(domain, &[None], None, program, terms)
                {
                    let gained = found.evaluator.fixpoint.tables[found.lookup.answers].gained();
                    let is_copied = found.evaluator.domains.get(&domain) == Some(&gained);
                    values = Some(if is_copied { Vec::new() } else { found.rows()? });
                    self.domains.insert(domain, gained);
                }
                is_complete &= !program.instantiate(template, values.as_deref(), terms)?;
            }
            if is_complete {
                return Ok(());
            }
        }
    }

    /// Whether all of a predicate's rows can be listed without an error or an endless search.
    pub fn can_list(&mut self, predicate: PredicateId, program: &Program, terms: &Terms) -> bool {
        self.judge(predicate, program, terms, Goals::can_list)
    }

    /// Whether all of a predicate can be derived, at a cost that the facts bound.
    pub fn is_materializable(&mut self, predicate: PredicateId, program: &Program, terms: &Terms) -> bool {
        self.judge(predicate, program, terms, Goals::is_materializable)
    }

    /// Whether listing all of a predicate's rows may never end.
    pub fn may_be_endless(&mut self, predicate: PredicateId, program: &Program, terms: &Terms) -> bool {
        self.judge(predicate, program, terms, |goals, predicate, context| {
            Ok(!goals.is_materializable(predicate, context)? && goals.may_be_endless(predicate))
        })
    }

    fn judge(
        &mut self,
        predicate: PredicateId,
        program: &Program,
        terms: &Terms,
        test: fn(&mut Goals, PredicateId, Environment<'_>) -> Result<bool, Error>,
    ) -> bool {
        let context = program.environment(terms, &self.strategy, &self.fixpoint.tables);
        test(&mut self.fixpoint.goals, predicate, context).inspect_err(|_| self.reset()).unwrap_or(false)
    }

    /// The stored facts of a predicate that start with `prefix`, end to end.
    pub fn facts(&self, predicate: PredicateId, prefix: &[TermId]) -> Vec<TermId> {
        let mut cells = Vec::new();
        self.fixpoint
            .tables
            .facts
            .get(predicate.0)
            .into_iter()
            .for_each(|table| table.index(0).collect(prefix, &mut cells));
        cells
    }

    pub fn fact_count(&self, predicate: PredicateId) -> usize {
        self.fixpoint.tables.facts.get(predicate.0).map_or(0, Table::len)
    }

    /// The test of whether a row is one of a predicate's stored facts.
    pub fn stored(&self, predicate: PredicateId) -> impl Fn(&[TermId]) -> bool + Sync {
        let table = self.fixpoint.tables.facts.get(predicate.0);
        move |row| table.is_some_and(|table| table.index(0).contains(row))
    }

    /// An engine that shares the stored facts, and has derived nothing.
    pub fn fork(&self) -> Self {
        let mut fork = Self::default();
        fork.fixpoint.tables.facts = self.fixpoint.tables.facts.iter().map(Table::fork).collect();
        fork
    }

    fn lookup(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        traffic: AccessHint,
        program: &Program,
        terms: &Terms,
    ) -> Result<Arc<Lookup>, Fault> {
        let key = (predicate, SmallVec::from_slice(known), traffic);
        if let Some(lookup) = self.lookups.get(&key) {
            return Ok(Arc::clone(lookup));
        }
        self.fixpoint.catch_up_with(&program.predicates);
        let context = program.environment(terms, &self.strategy, &self.fixpoint.tables);
        let access = self.fixpoint.goals.access(predicate, known, traffic, context)?;
        self.fixpoint.catch_up_with(&program.predicates);
        let lookup = Arc::new(Lookup::new(access, known, &mut self.fixpoint.tables));
        self.lookups.insert(key, Arc::clone(&lookup));
        Ok(lookup)
    }

    /// Gives a service a channel for each kind of read that its calls have tried.
    fn prepare_reads(&mut self, service: usize, program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
        self.schedules.clear();
        for kind in std::mem::take(&mut self.fixpoint.services[service].unprepared) {
            let ReadKind { subject, complete, shapes } = &kind;
            let name = match subject {
                Subject::Predicate(name) | Subject::Negation(name) => Name::User(terms.text(name)?),
                Subject::Alternatives => Name::Alternatives,
            };
            let key = Key { name, arity: shapes.len(), negated: matches!(subject, Subject::Negation(_)) };
            let predicate = program.reader(key, shapes, &self.fixpoint.goals.procedures[service].site);
            let key = program.predicates[predicate].key;
            let extra = (key.name == Name::Helper).then_some(key.arity - shapes.len());
            let known: Vec<bool> = match extra {
                Some(extra) => (0..key.arity).map(|position| position < extra).collect(),
                None => shapes.iter().map(|shape| *shape == Adornment::Bound).collect(),
            };
            let lookup = self.lookup(predicate, &known, AccessHint::default(), program, terms)?;
            let Fixpoint { goals, tables, services, .. } = &mut self.fixpoint;
            goals.add_read(service, lookup.goal, if *complete { Need::Complete } else { Need::Value });
            let (answers, is_complete) = (lookup.answers, *complete);
            let channel = services[service].add_channel(Channel { kind, lookup, extra: extra.unwrap_or(0) });
            let Table { readers, wary, .. } = &mut tables[answers];
            if is_complete { wary } else { readers }.push((Task::Calls(service), channel));
        }
        Ok(())
    }
}
