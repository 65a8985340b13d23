//! Where facts came from: the lines for an error to cite, and the files that must not be overwritten.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::KnowledgeBase;
use crate::compile::{Key, Name, Pattern, PredicateId, split_atom};
use crate::diagnostic::{Error, Site};
use crate::eval::{Fault, could_match};
use crate::host::SharedHost;
use crate::procedure::Argument;
use crate::term::TermId;

/// The most lines that one error shows.
const MOST_SITES: usize = 12;

#[derive(Clone, Default)]
pub(super) struct Provenance {
    /// The predicates that a file with no rows was loaded for.
    pub rowless: std::collections::BTreeSet<String>,
    facts: HashMap<PredicateId, Arc<Stated>>,
    pub files: HashSet<PathBuf>,
}

#[derive(Clone, Default)]
struct Stated {
    /// The arguments of the facts that were written one by one, end to end.
    cells: Vec<TermId>,
    sites: Vec<Site>,
    /// The statements that gave many facts at once, whose rows are not recorded.
    bulk: Vec<Site>,
    /// Whether some facts came from no statement.
    has_unplaced: bool,
}

impl Provenance {
    pub fn read(&mut self, file: &Path, host: &SharedHost) {
        self.files.extend(host.canonicalize(file));
    }

    /// Notes rows, which lie end to end, and the place of each.
    pub fn stated(&mut self, predicate: PredicateId, rows: &[TermId], sites: impl IntoIterator<Item = Site>) {
        let stated = Arc::make_mut(self.facts.entry(predicate).or_default());
        stated.cells.extend(rows);
        stated.sites.extend(sites);
    }

    pub fn in_bulk(&mut self, predicate: PredicateId, site: Option<&Site>) {
        let stated = Arc::make_mut(self.facts.entry(predicate).or_default());
        stated.bulk.extend(site.cloned());
        stated.has_unplaced |= site.is_none();
    }

    /// Drops the places of these rows, which are no hypotheses any more.
    pub fn forget(&mut self, predicate: PredicateId, rows: &[TermId]) {
        let Some(stated) = self.facts.get_mut(&predicate).filter(|stated| !stated.sites.is_empty()) else { return };
        let Stated { cells, sites, .. } = Arc::make_mut(stated);
        let width = cells.len() / sites.len();
        let gone: HashSet<&[TermId]> = rows.chunks_exact(width.max(1)).map(|row| &row[..width]).collect();
        for number in (0..sites.len()).rev() {
            if gone.contains(&cells[number * width..][..width]) {
                sites.swap_remove(number);
                cells.copy_within(sites.len() * width.., number * width);
                cells.truncate(sites.len() * width);
            }
        }
    }
}

impl KnowledgeBase {
    /// The fault's error, pointing at the facts that it cites.
    pub(super) fn locate(&mut self, fault: Fault) -> Error {
        let mut sites: Vec<Site> = Vec::new();
        for (name, arguments) in &fault.cited {
            for site in self.sites_of(name, arguments).unwrap_or_default() {
                if sites.len() < MOST_SITES && !sites.contains(&site) {
                    sites.push(site);
                }
            }
        }
        sites.into_iter().fold(fault.error, |error, site| error.at(site, ""))
    }

    /// Where each of these hypotheses was asserted, as far as that is known.
    pub(super) fn sites_of_hypotheses(&self, hypotheses: &[TermId]) -> HashMap<TermId, Site> {
        let (mut sites, mut facts) = (HashMap::new(), HashMap::<Key, HashMap<Vec<TermId>, TermId>>::new());
        let (statements, predicates) = (&self.program.statements, &self.program.predicates);
        for &hypothesis in hypotheses {
            let (key, row) = split_atom(&self.terms, hypothesis);
            let implied = key
                .implied()
                .and_then(|implied| predicates.find(implied))
                .map(|implied| self.evaluator.facts(implied, &row));
            let set = implied
                .iter()
                .flat_map(|rows| rows.iter().skip(key.arity).step_by(key.arity + 1))
                .find(|&&set| self.terms.has_sets(set));
            match statements.site(hypothesis).or_else(|| statements.site(*set?)) {
                Some(site) => _ = sites.insert(hypothesis, site.clone()),
                None => _ = facts.entry(key).or_default().insert(row, hypothesis),
            }
        }
        for (key, mut wanted) in facts {
            let Some(stated) = predicates.find(key).and_then(|predicate| self.provenance.facts.get(&predicate)) else {
                continue;
            };
            for (number, site) in stated.sites.iter().enumerate() {
                sites.extend(
                    wanted.remove(&stated.cells[number * key.arity..][..key.arity]).map(|fact| (fact, site.clone())),
                );
            }
            if let ([only], false) = (&stated.bulk[..], stated.has_unplaced) {
                sites.extend(wanted.into_values().map(|fact| (fact, only.clone())));
            }
        }
        sites
    }

    fn sites_of(&mut self, name: &str, arguments: &[Argument]) -> Option<Vec<Site>> {
        let wanted: Vec<TermId> =
            arguments.iter().map(|argument| argument.intern(&mut self.terms).ok()).collect::<Option<_>>()?;
        let predicate =
            self.program.predicates.find(Key::positive(Name::User(self.terms.find_text(name)?), wanted.len()))?;
        let fits = |pattern: &Pattern, position: usize| could_match(pattern, wanted[position], &self.terms);
        let mut sites = Vec::new();
        if let Some(stated) = self.provenance.facts.get(&predicate) {
            let row = |number: usize| stated.cells[number * wanted.len()..][..wanted.len()].iter().enumerate();
            let matching = (0..stated.sites.len())
                .filter(|&number| row(number).all(|(at, &term)| fits(&Pattern::Const(term), at)));
            sites.extend(matching.take(MOST_SITES).map(|number| stated.sites[number].clone()));
            if sites.is_empty() {
                sites.extend(stated.bulk.iter().cloned());
            }
        }
        if let Some(implied) =
            self.program.predicates[predicate].key.implied().and_then(|key| self.program.predicates.find(key))
        {
            let rows = self.evaluator.facts(implied, &[]);
            let matching = rows
                .chunks_exact(wanted.len() + 1)
                .filter(|row| (0..wanted.len()).all(|at| fits(&Pattern::Const(row[at]), at)));
            sites.extend(
                matching.filter_map(|row| self.program.statements.site(*row.last()?)).take(MOST_SITES).cloned(),
            );
        }
        sites.extend(
            self.program.rule_sites(predicate, |head| head.iter().enumerate().all(|(at, pattern)| fits(pattern, at))),
        );
        Some(sites)
    }
}
