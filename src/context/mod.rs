//! A context: a set of hypotheses, with all that has been derived from it.
//!
//! A [`Context`] asserts, retracts, solves and proves. It works on terms, and knows nothing of statements or of how
//! answers are shown. What contexts share is in the [`Environment`], which each operation is handed.

mod contents;
mod contradictions;
mod declared_types;
mod dry_run;
mod enumerate;
mod environment;
mod equal_rows;
mod fact_sites;
mod facts;
mod forward;
mod hypotheses;
mod listings;
mod load_facts;
mod named;
mod probe;
mod records;
mod retract;
mod set_remainder;
mod show_rules;
mod snapshot;
mod solve;
mod source_map;
mod suppose;
mod why;

use std::path::Path;

use hashbrown::HashSet;

pub(crate) use contents::Contents;
pub(crate) use environment::Environment;
pub(crate) use hypotheses::Sought;
pub(crate) use load_facts::FactFile;
pub(crate) use named::{Contexts, FIRST_CONTEXT};
pub(crate) use probe::{Effort, Probed};
pub(crate) use records::Record;
pub(crate) use snapshot::Snapshot;
pub(crate) use solve::{Asked, Wanted};
pub(crate) use source_map::SourceMap;

use crate::compile::{Assertion, Program, Resolver};
use crate::diagnostic::{Code, Diagnostic, Result, Site};
use crate::eval::{Evaluator, Fault};
use crate::term::{TermId, Terms};

/// The most notes from procedures that one question shows.
const MOST_NOTES: usize = 10;

#[derive(Default)]
pub(crate) struct Context {
    program: Program,
    evaluator: Evaluator,
    source_map: SourceMap,
    /// What `!` has derived. Some of it may not hold any more.
    inferred: Vec<TermId>,
}

impl Context {
    /// A context with the same hypotheses, which has derived nothing. The latest facts must have been committed.
    fn fork(&self) -> Self {
        let mut program = self.program.clone();
        // The two must not report to each other what they need settled.
        program.unsettle();
        Self {
            program,
            evaluator: self.evaluator.fork(),
            source_map: self.source_map.clone(),
            inferred: self.inferred.clone(),
        }
    }

    /// A copy to try something in.
    fn trial(&mut self, env: &mut Environment) -> Result<Self> {
        self.commit(env)?;
        Ok(self.fork())
    }

    /// A context with these settings and procedures, and no hypotheses.
    fn blank(&self, env: &mut Environment) -> Result<Self> {
        let program = self.program.blank(env.registry.procedures(), &mut env.terms)?;
        Ok(Self { program, ..Self::default() })
    }

    /// Forgets every hypothesis. The files that were loaded stay safe from `into`.
    fn clear(&mut self, env: &mut Environment) -> Result<()> {
        let blank = self.blank(env)?;
        let old = std::mem::replace(self, blank);
        self.source_map = old.source_map.only_files();
        Ok(())
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn source_map(&self) -> &SourceMap {
        &self.source_map
    }

    /// Keeps `into` from writing over a file that this context has read.
    pub fn protect_file(&mut self, path: &Path, env: &Environment) {
        self.source_map.add_file(path, env.watch.host());
    }

    pub fn derived_rows(&self) -> usize {
        self.evaluator.derived_rows()
    }

    pub fn forget_derived(&mut self) {
        self.program.unsettle();
        self.evaluator.reset();
    }

    /// The compiler's notes on the latest assertions.
    pub fn take_notes(&mut self) -> Vec<Diagnostic> {
        self.program.take_notes()
    }

    pub fn assert(&mut self, assertion: Assertion, site: &Site, terms: &mut Terms) -> Result<()> {
        match assertion {
            Assertion::Fact(key, row) => {
                // A row of no columns is stored as one zero.
                let stored = if row.is_empty() { &[TermId(0)] } else { &row[..] };
                self.program.check_types(key, stored, Some(site), terms)?;
                let predicate = self.program.add_facts(key, Some(site), terms, |rows| rows.extend(stored))?;
                self.source_map.add_placed(predicate, &row, [site.clone()]);
                Ok(())
            }
            Assertion::Formula(formula) => {
                self.make_way_for_set(formula, terms)?;
                self.program.assert(formula, site, terms)
            }
        }
    }

    /// Makes a closed formula a hypothesis.
    pub fn assume(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<()> {
        self.assert(Resolver::assertion_of(formula, terms), site, terms)
    }

    /// Has the evaluator store the latest facts, so that they can be searched and shared.
    pub fn commit(&mut self, env: &mut Environment) -> Result<()> {
        env.drive(&mut self.evaluator, |evaluator, env| evaluator.take_changes(&mut self.program, &mut env.terms))
    }

    /// Runs work on the evaluator. A pattern with sets in several places can tell a thinned set from what is left of it,
    /// so if the work has brought in one, it runs again.
    fn evaluate<T: Send>(
        &mut self,
        site: &Site,
        env: &mut Environment,
        work: impl Fn(&mut Evaluator, &mut Program, &mut Terms) -> Result<T, Fault> + Sync,
    ) -> Result<T> {
        env.watch.check_running()?;
        if self.program.thinned_sets.is_empty() {
            return self.evaluate_once(site, env, work);
        }
        if !self.program.predicates.has_set_products {
            let result = self.evaluate_once(site, env, &work);
            if !self.program.predicates.has_set_products {
                return result;
            }
        }
        self.restate_sets(env)?;
        self.evaluate_once(site, env, work)
    }

    /// Runs work on the evaluator, passes on its notes, and points a fault at the facts that it cites.
    fn evaluate_once<T: Send>(
        &mut self,
        site: &Site,
        env: &mut Environment,
        work: impl Fn(&mut Evaluator, &mut Program, &mut Terms) -> Result<T, Fault> + Sync,
    ) -> Result<T> {
        let attempt = |evaluator: &mut Evaluator, program: &mut Program, env: &mut Environment| {
            env.watch.check()?;
            if program.recursions.failure.is_some() {
                program.unsettle();
            }
            let result = work(evaluator, program, &mut env.terms);
            if result.is_err() {
                evaluator.reset();
                program.forget_questions();
            }
            result
        };
        if let Some(recorder) = &mut env.recorder {
            recorder.site = Some(site.clone());
        }
        let was_fresh = self.evaluator.is_fresh();
        env.limited(|env| {
            let result = env.drive(&mut self.evaluator, |evaluator, env| {
                match attempt(evaluator, &mut self.program, env) {
                    // The fault may lie in work that an earlier question left, which this one does not need.
                    Err(_) if !was_fresh && env.watch.check().is_ok() => attempt(evaluator, &mut self.program, env),
                    result => result,
                }
            });
            env.report(summarized(self.evaluator.take_notes()));
            result.map_err(|fault| {
                self.source_map.locate(fault, &self.program, &self.evaluator, &mut env.terms).or_at(site)
            })
        })
    }
}

/// The distinct notes, warnings first, with a count in place of too many.
fn summarized(mut notes: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.message.clone()));
    notes.sort_by(|left, right| (right.severity, &left.message).cmp(&(left.severity, &right.message)));
    if notes.len() > MOST_NOTES {
        let more = notes.drain(MOST_NOTES..).count();
        notes.push(Diagnostic::note(Code::LEFT_OUT, format!("and {more} more notes from procedures")));
    }
    notes
}
