//! Where one predicate's plain facts came from.

use hashbrown::HashMap;

use crate::compile::Row;
use crate::diagnostic::Site;
use crate::term::{TermId, row_width};

#[derive(Clone, Default)]
pub(super) struct FactSites {
    /// The arguments of the facts that were written one by one, end to end.
    cells: Vec<TermId>,
    sites: Vec<Site>,
    /// Each retracted row, and how many sites there were then. Its sites among those no longer count.
    retracted: HashMap<Row, usize>,
    /// The statements that gave many facts at once, whose rows are not recorded.
    bulk: Vec<Site>,
    /// Whether some facts came from no statement.
    has_unplaced: bool,
}

impl FactSites {
    /// Notes rows, which lie end to end, and the place of each.
    pub fn add_placed(&mut self, rows: &[TermId], sites: impl IntoIterator<Item = Site>) {
        self.cells.extend(rows);
        self.sites.extend(sites);
    }

    /// Notes that many facts came at once, from a statement or from none.
    pub fn add_bulk(&mut self, site: Option<&Site>) {
        match site {
            Some(site) => self.bulk.push(site.clone()),
            None => self.has_unplaced = true,
        }
    }

    pub fn has_placed(&self) -> bool {
        !self.sites.is_empty()
    }

    fn arity(&self) -> usize {
        self.cells.len().checked_div(self.sites.len()).unwrap_or(0)
    }

    /// The facts that were written one by one, in the order of their statements.
    pub fn placed(&self) -> impl Iterator<Item = (&[TermId], &Site)> {
        let arity = self.arity();
        self.sites.iter().enumerate().filter_map(move |(number, site)| {
            let row = &self.cells[number * arity..][..arity];
            self.retracted.get(row).is_none_or(|&earlier| number >= earlier).then_some((row, site))
        })
    }

    pub fn bulk(&self) -> &[Site] {
        &self.bulk
    }

    /// The statement that all other facts came from, if there is just one.
    pub fn only_bulk(&self) -> Option<&Site> {
        match &self.bulk[..] {
            [only] if !self.has_unplaced => Some(only),
            _ => None,
        }
    }

    /// Drops the places of these rows. Finding them takes a scan, which waits until it is for a quarter of all.
    pub fn forget(&mut self, rows: &[TermId]) {
        let arity = self.arity();
        for row in rows.chunks_exact(row_width(arity)) {
            self.retracted.insert(row[..arity].into(), self.sites.len());
        }
        if 4 * self.retracted.len() >= self.sites.len() {
            let mut cells = Vec::new();
            let mut sites = Vec::new();
            for (row, site) in self.placed() {
                cells.extend(row);
                sites.push(site.clone());
            }
            self.cells = cells;
            self.sites = sites;
            self.retracted = HashMap::new();
        }
    }
}
