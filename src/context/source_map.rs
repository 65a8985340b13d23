//! Where hypotheses came from: the lines for an error or a proof to cite, and the files that were read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::fact_sites::FactSites;
use crate::compile::{Key, Name, Pattern, PredicateId, Program, split_atom};
use crate::diagnostic::{Error, Site};
use crate::eval::{Evaluator, Fault, could_match};
use crate::host::SharedHost;
use crate::procedure::Argument;
use crate::term::{TermId, Terms};

/// The most lines that one error shows.
const MOST_SITES: usize = 12;

/// The places of plain facts. The program has those of all other statements.
#[derive(Clone, Default)]
pub(crate) struct SourceMap {
    facts: HashMap<PredicateId, Arc<FactSites>>,
    files: HashSet<PathBuf>,
    /// The predicates that a file with no rows was loaded for.
    rowless: BTreeSet<String>,
}

impl SourceMap {
    pub(super) fn only_files(self) -> Self {
        Self { files: self.files, ..Self::default() }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    pub(super) fn add_file(&mut self, file: &Path, host: &SharedHost) {
        if let Ok(canonical) = host.canonicalize(file) {
            self.files.insert(canonical);
        }
    }

    pub fn rowless(&self) -> impl Iterator<Item = &str> {
        self.rowless.iter().map(String::as_str)
    }

    pub(super) fn add_rowless(&mut self, predicate: &str) {
        self.rowless.insert(predicate.to_owned());
    }

    /// Notes rows, which lie end to end, and the place of each.
    pub(super) fn add_placed(
        &mut self,
        predicate: PredicateId,
        rows: &[TermId],
        sites: impl IntoIterator<Item = Site>,
    ) {
        Arc::make_mut(self.facts.entry(predicate).or_default()).add_placed(rows, sites);
    }

    /// Notes that many facts came at once, from a statement or from none.
    pub(super) fn add_bulk(&mut self, predicate: PredicateId, site: Option<&Site>) {
        Arc::make_mut(self.facts.entry(predicate).or_default()).add_bulk(site);
    }

    /// Drops the places of these rows, which are no hypotheses any more.
    pub(super) fn forget(&mut self, predicate: PredicateId, rows: &[TermId]) {
        if let Some(facts) = self.facts.get_mut(&predicate).filter(|facts| facts.has_placed()) {
            Arc::make_mut(facts).forget(rows);
        }
    }

    /// Where each of these hypotheses was asserted, as far as that is known.
    pub(super) fn sites_of_hypotheses(
        &self,
        hypotheses: &[TermId],
        program: &Program,
        evaluator: &Evaluator,
        terms: &Terms,
    ) -> HashMap<TermId, Site> {
        let mut sites = HashMap::new();
        let mut plain_facts: HashMap<Key, HashMap<Vec<TermId>, TermId>> = HashMap::new();
        for &hypothesis in hypotheses {
            let (key, row) = split_atom(terms, hypothesis);
            let site_of_set = || program.statements.site(set_with(key, &row, program, evaluator, terms)?);
            if let Some(site) = program.statements.site(hypothesis).or_else(site_of_set) {
                sites.insert(hypothesis, site.clone());
            } else {
                plain_facts.entry(key).or_default().insert(row, hypothesis);
            }
        }
        for (key, mut wanted) in plain_facts {
            let Some(facts) = program.predicates.find(key).and_then(|id| self.facts.get(&id)) else { continue };
            for (row, site) in facts.placed() {
                if let Some(fact) = wanted.remove(row) {
                    sites.insert(fact, site.clone());
                }
            }
            if let Some(site) = facts.only_bulk() {
                sites.extend(wanted.into_values().map(|fact| (fact, site.clone())));
            }
        }
        sites
    }

    /// The fault's error, pointing at the facts that it cites.
    pub(super) fn locate(&self, fault: Fault, program: &Program, evaluator: &Evaluator, terms: &mut Terms) -> Error {
        let mut sites: Vec<Site> = Vec::new();
        for (name, arguments) in &fault.cited {
            let Some((predicate, wanted)) = cited_atom(name, arguments, program, terms) else { continue };
            for site in self.sites_matching(predicate, &wanted, program, evaluator, terms) {
                if sites.len() < MOST_SITES && !sites.contains(&site) {
                    sites.push(site);
                }
            }
        }
        sites.into_iter().fold(fault.error, |error, site| error.at(site, ""))
    }

    /// The places of the facts, the sets and the rules that could give a row like `wanted`.
    fn sites_matching(
        &self,
        predicate: PredicateId,
        wanted: &[TermId],
        program: &Program,
        evaluator: &Evaluator,
        terms: &Terms,
    ) -> Vec<Site> {
        let row_fits = |row: &[TermId]| {
            row.iter().zip(wanted).all(|(&term, &wanted)| could_match(&Pattern::Const(term), wanted, terms))
        };
        let head_fits =
            |head: &[Pattern]| head.iter().zip(wanted).all(|(pattern, &wanted)| could_match(pattern, wanted, terms));
        let mut sites = Vec::new();
        if let Some(facts) = self.facts.get(&predicate) {
            let matching = facts.placed().filter(|(row, _)| row_fits(row));
            sites.extend(matching.take(MOST_SITES).map(|(_, site)| site.clone()));
            if sites.is_empty() {
                sites.extend(facts.bulk().iter().cloned());
            }
        }
        if let Some(implied) = implied_predicate(program.predicates[predicate].key, program) {
            let rows = evaluator.facts(implied, &[]);
            let matching = rows.chunks_exact(wanted.len() + 1).filter(|row| row_fits(row));
            sites.extend(matching.filter_map(|row| program.statements.site(*row.last()?)).take(MOST_SITES).cloned());
        }
        sites.extend(program.rule_sites(predicate, head_fits));
        sites
    }
}

/// The predicate of the facts that sets and conjunctions state, each with its statement in a last column.
fn implied_predicate(key: Key, program: &Program) -> Option<PredicateId> {
    program.predicates.find(key.implied()?)
}

/// A set fact that has this fact as a member.
fn set_with(key: Key, row: &[TermId], program: &Program, evaluator: &Evaluator, terms: &Terms) -> Option<TermId> {
    let rows = evaluator.facts(implied_predicate(key, program)?, row);
    rows.chunks_exact(key.arity + 1).map(|row| row[key.arity]).find(|&statement| terms.has_sets(statement))
}

/// The predicate and the arguments that a procedure's fault names.
fn cited_atom(
    name: &str,
    arguments: &[Argument],
    program: &Program,
    terms: &mut Terms,
) -> Option<(PredicateId, Vec<TermId>)> {
    let wanted: Vec<TermId> = arguments.iter().map(|argument| argument.intern(terms).ok()).collect::<Option<_>>()?;
    let key = Key::positive(Name::User(terms.find_text(name)?), wanted.len());
    Some((program.predicates.find(key)?, wanted))
}
