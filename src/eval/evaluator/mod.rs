//! The evaluator as the knowledge base meets it: queries, and what they find.

mod access_hint;
mod adjacency;
mod budget;
mod changes;
mod components;
mod fan_out;
mod found;
mod grounding;
mod lookups;
mod queries;
mod race;
mod read_plans;
mod rival;
mod schedules;
mod settle;
mod solve;
mod speculation;
mod templates;

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use self::fan_out::FanOut;
pub(crate) use self::found::Found;
use self::grounding::AllWorlds;
pub(crate) use self::grounding::{Claim, ClaimKind, Grounder, Justification, JustificationGraph, Premises, Purpose};
use self::lookups::Lookups;
use self::schedules::Schedules;
use super::fault::Fault;
use super::fixpoint::Fixpoint;
use super::lookup::Lookup;
use super::profile::Profiler;
use super::storage::Table;
use crate::compile::{AccessHint, CompileEnv, Goals, PredicateId, Program, Reversals, RuleRecorder};
use crate::diagnostic::{Diagnostic, Error};
use crate::procedure::States;
use crate::term::{TermId, Terms, row_width};
use crate::tuning::Tuning;
use crate::watch::Watch;

/// For each argument, whether it has a value.
type Known = SmallVec<[bool; 8]>;

#[derive(Default)]
pub(crate) struct Evaluator {
    fixpoint: Fixpoint,
    reversals: Reversals,
    /// Where new rules are shown, if anyone wants to see them.
    pub recorder: Option<RuleRecorder>,
    /// How many rules have been shown there, or passed over.
    shown_rules: usize,
    lookups: Lookups,
    /// The last question that knew all of a predicate's arguments, and how it was looked up.
    last_tests: HashMap<PredicateId, (Vec<TermId>, AccessHint)>,
    schedules: Schedules,
    fan_outs: HashMap<PredicateId, FanOut>,
    /// For each template's domain, how many rows its table had gained when the template was last copied.
    domains: HashMap<PredicateId, usize>,
    worlds: AllWorlds,
}

/// Lookups in one predicate that all know the same arguments.
pub(crate) struct Requests<'r> {
    pub predicate: PredicateId,
    pub known: &'r [bool],
    /// Each one's arguments, end to end.
    pub arguments: Vec<TermId>,
}

impl Requests<'_> {
    fn is_ground(&self) -> bool {
        !self.known.contains(&false)
    }

    fn each(&self) -> impl Iterator<Item = &[TermId]> {
        let arity = self.known.len();
        self.arguments.chunks(row_width(arity)).chain((arity == 0).then_some(&self.arguments[..]))
    }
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
    pub fn equip(&mut self, watch: &Watch, states: &States, tuning: Tuning) {
        states.report_bytes(watch);
        let runner = &mut self.fixpoint.runner;
        let is_retuned = runner.engine != tuning.engine || runner.thresholds != tuning.thresholds;
        runner.engine = tuning.engine;
        runner.thresholds = tuning.thresholds;
        runner.watch = watch.clone();
        runner.cache.states = states.clone();
        if is_retuned {
            self.reset();
        }
    }

    /// Tells a new or changed watch what the tables take.
    pub fn report_bytes(&mut self, watch: &Watch) {
        self.fixpoint.runner.watch = watch.clone();
        self.fixpoint.report_bytes();
    }

    pub fn take_notes(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.fixpoint.runner.notes)
    }

    /// Forgets all that was derived.
    pub fn reset(&mut self) {
        self.fixpoint.reset();
        self.shown_rules = 0;
        self.lookups = Lookups::default();
        self.schedules = Schedules::default();
        self.fan_outs.clear();
        self.domains.clear();
        self.worlds.forget();
    }

    /// Whether nothing is left of earlier queries.
    pub fn is_fresh(&self) -> bool {
        self.lookups.is_empty()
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
        self.judge(predicate, program, terms, |goals, predicate, environment| {
            Ok(!goals.is_materializable(predicate, environment)? && goals.may_be_endless(predicate))
        })
    }

    fn judge(
        &mut self,
        predicate: PredicateId,
        program: &Program,
        terms: &Terms,
        test: fn(&mut Goals, PredicateId, CompileEnv<'_>) -> Result<bool, Error>,
    ) -> bool {
        self.fixpoint.catch_up_with(&program.predicates);
        let environment = program.environment(terms, &self.reversals, &self.fixpoint.tables);
        test(&mut self.fixpoint.goals, predicate, environment).inspect_err(|_| self.reset()).unwrap_or(false)
    }

    /// The stored facts of a predicate that start with `prefix`, end to end.
    pub fn facts(&self, predicate: PredicateId, prefix: &[TermId]) -> Vec<TermId> {
        let mut cells = Vec::new();
        if let Some(table) = self.fixpoint.tables.facts.get(predicate.0) {
            table.index(0).collect(prefix, &mut cells);
        }
        cells
    }

    /// The stored facts of a predicate that have the `known` arguments, end to end.
    pub fn facts_with(&mut self, predicate: PredicateId, known: &[Option<TermId>]) -> Vec<TermId> {
        let Some(table) = self.fixpoint.tables.facts.get_mut(predicate.0) else { return Vec::new() };
        table.rows_with(known)
    }

    pub fn fact_count(&self, predicate: PredicateId) -> usize {
        self.fixpoint.tables.facts.get(predicate.0).map_or(0, Table::len)
    }

    /// The test of whether a row is one of a predicate's stored facts.
    pub fn stored(&self, predicate: PredicateId) -> impl Fn(&[TermId]) -> bool + Sync {
        let table = self.fixpoint.tables.facts.get(predicate.0);
        move |row| table.is_some_and(|table| table.contains(row))
    }

    /// An evaluator that shares the stored facts, and has derived nothing.
    pub fn fork(&self) -> Self {
        let mut fork = Self::default();
        fork.fixpoint.tables.facts = self.fixpoint.tables.facts.iter().map(Table::fork).collect();
        fork
    }

    /// Writes the rules for listing all of a predicate, and runs none of them.
    pub fn write_rules(
        &mut self,
        predicate: PredicateId,
        program: &mut Program,
        terms: &mut Terms,
    ) -> Result<(), Fault> {
        let known = Known::from_elem(false, program.predicates[predicate].key.arity);
        self.settled(predicate, program, terms, |this, program, terms| {
            this.take_changes(program, terms)?;
            this.lookup(predicate, &known, AccessHint::default(), program, terms).map(drop)
        })
    }

    fn lookup(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        hint: AccessHint,
        program: &Program,
        terms: &Terms,
    ) -> Result<Arc<Lookup>, Fault> {
        let lookup = match self.lookups.get(predicate, known, hint) {
            Some(lookup) => Arc::clone(lookup),
            None => {
                self.fixpoint.catch_up_with(&program.predicates);
                let environment = program.environment(terms, &self.reversals, &self.fixpoint.tables);
                let access = self.fixpoint.goals.access(predicate, known, hint, environment)?;
                self.fixpoint.catch_up_with(&program.predicates);
                let lookup = Arc::new(Lookup::new(access, known, &mut self.fixpoint.tables));
                self.lookups.insert(predicate, known, hint, Arc::clone(&lookup));
                lookup
            }
        };
        let first_rule = std::mem::replace(&mut self.shown_rules, self.fixpoint.goals.logical.rules.len());
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&self.fixpoint.goals, first_rule, lookup.answers, &program.predicates, terms);
        }
        Ok(lookup)
    }
}
