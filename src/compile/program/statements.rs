//! The hypotheses that are more than one plain fact.

use hashbrown::{HashMap, HashSet};
use slotmap::{SlotMap, new_key_type};

use super::higher_order::Template;
use crate::compile::ir::{Clause, Name, PredicateId, Predicates};
use crate::compile::lower::Lowered;
use crate::diagnostic::Site;
use crate::term::TermId;

new_key_type! { struct StatementId; }

/// What a statement has added to the program, as far as that can be taken out alone.
#[derive(Clone)]
pub(super) enum Footprint {
    /// Only rows that bear its name, which lowering it again gives.
    Rows,
    /// Clauses for these predicates, and these rows.
    Clauses(Vec<PredicateId>, Vec<(PredicateId, Vec<TermId>)>),
    /// Something that other statements may share.
    Entangled,
}

impl Footprint {
    pub fn of(formula: TermId, lowered: &Lowered, predicates: &Predicates) -> Self {
        let name = |id: PredicateId| predicates[id].key.name;
        let is_set = lowered.clauses.is_empty()
            && lowered.facts.keys().all(|&id| matches!(name(id), Name::Implied(_) | Name::Sets(_)));
        // Clauses over a helper's facts serve every statement with a row there, whichever they came with.
        if is_set || lowered.facts.keys().any(|&id| name(id) == Name::Helper) {
            return Self::Rows;
        }
        let bears_its_name = |(&id, rows): (&PredicateId, &Vec<TermId>)| {
            rows.chunks_exact(predicates[id].key.arity).all(|row| row.last() == Some(&formula))
        };
        let is_template = |clause: &Clause| Template::of(clause, predicates).is_some();
        if !lowered.facts.iter().all(bears_its_name) || lowered.clauses.iter().any(is_template) {
            return Self::Entangled;
        }
        let heads: HashSet<PredicateId> = lowered.clauses.iter().map(|clause| clause.head.relation).collect();
        Self::Clauses(heads.into_iter().collect(), lowered.facts.clone().into_iter().collect())
    }
}

#[derive(Clone)]
struct Entry {
    formula: TermId,
    site: Site,
    footprint: Footprint,
}

#[derive(Clone, Default)]
pub(crate) struct Statements {
    all: SlotMap<StatementId, Entry>,
    ids: HashMap<TermId, StatementId>,
    /// The formulas that have been believed as a part of another statement.
    nested: HashSet<TermId>,
}

impl Statements {
    pub fn contains(&self, formula: TermId) -> bool {
        self.ids.contains_key(&formula)
    }

    pub fn site(&self, formula: TermId) -> Option<&Site> {
        Some(&self.all[*self.ids.get(&formula)?].site)
    }

    pub fn formulas(&self) -> impl Iterator<Item = TermId> {
        self.all.values().map(|statement| statement.formula)
    }

    pub(super) fn placed(&self) -> Vec<(TermId, Site)> {
        self.all.values().map(|statement| (statement.formula, statement.site.clone())).collect()
    }

    pub(super) fn add(&mut self, formula: TermId, site: &Site) {
        let id = self.all.insert(Entry { formula, site: site.clone(), footprint: Footprint::Entangled });
        self.ids.insert(formula, id);
    }

    pub(super) fn set_footprint(
        &mut self,
        formula: TermId,
        footprint: Footprint,
        lowered: &Lowered,
        predicates: &Predicates,
    ) {
        let believed = lowered.facts.iter().filter(|&(&id, _)| matches!(predicates[id].key.name, Name::Believed(_)));
        self.nested.extend(believed.flat_map(|(_, rows)| rows).filter(|&&part| part != formula));
        self.all[self.ids[&formula]].footprint = footprint;
    }

    /// Adds to the footprint of a statement that was lowered in two parts.
    pub(super) fn widen_footprint(
        &mut self,
        formula: TermId,
        more: Footprint,
        lowered: &Lowered,
        predicates: &Predicates,
    ) {
        let footprint = match (self.all[self.ids[&formula]].footprint.clone(), more) {
            (Footprint::Clauses(_, rows), Footprint::Clauses(heads, more)) => {
                Footprint::Clauses(heads, [rows, more].concat())
            }
            (Footprint::Clauses(heads, rows), Footprint::Rows) => {
                Footprint::Clauses(heads, rows.into_iter().chain(lowered.facts.clone()).collect())
            }
            _ => Footprint::Entangled,
        };
        self.set_footprint(formula, footprint, lowered, predicates);
    }

    pub(super) fn remove(&mut self, formula: TermId) -> Option<(Site, Footprint)> {
        let Entry { site, footprint, .. } = self.all.remove(self.ids.remove(&formula)?)?;
        Some((site, if self.nested.contains(&formula) { Footprint::Entangled } else { footprint }))
    }
}
