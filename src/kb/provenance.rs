//! Where facts came from: the lines for an error to cite, and the files that must not be overwritten.

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::KnowledgeBase;
use crate::compile::{Key, Name, Pattern, PredicateId};
use crate::diagnostic::{Error, Site};
use crate::eval::{Fault, could_match};
use crate::procedure::Argument;
use crate::term::TermId;

/// The most lines that one error shows.
const MOST_SITES: usize = 12;

#[derive(Default)]
pub(super) struct Provenance {
    facts: HashMap<PredicateId, Stated>,
    files: HashSet<PathBuf>,
}

#[derive(Default)]
struct Stated {
    /// The arguments of the facts that were written one by one, end to end.
    cells: Vec<TermId>,
    sites: Vec<Site>,
    /// The statements that gave many facts at once, whose rows are not recorded.
    bulk: Vec<Site>,
}

impl Provenance {
    pub fn read(&mut self, file: &Path) {
        self.files.extend(file.canonicalize());
    }

    pub fn has_read(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| self.files.contains(&file))
    }

    pub fn stated(&mut self, predicate: PredicateId, row: &[TermId], site: &Site) {
        let stated = self.facts.entry(predicate).or_default();
        stated.cells.extend(row);
        stated.sites.push(site.clone());
    }

    pub fn in_bulk(&mut self, predicate: PredicateId, site: &Site) {
        self.facts.entry(predicate).or_default().bulk.push(site.clone());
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
        sites.extend(
            self.program.rule_sites(predicate, |head| head.iter().enumerate().all(|(at, pattern)| fits(pattern, at))),
        );
        Some(sites)
    }
}
