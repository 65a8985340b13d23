//! Twins: for each predicate whose rows differ between worlds, one with all the rows that some world may have.
//!
//! ```text
//! Calls(x) :- Friend(x,y), Ill(y), unproven(Out(x)), Choice(x,y,0.2)        as it was lowered
//! Calls'(x) :- Friend(x,y), Ill'(y)                                        every draw succeeds, and `unproven` may hold
//! Instance(x, x,y) :- Friend(x,y), Ill'(y)                                 what the ground program is read from
//! ```
//!
//! Twins are added to a copy of the program, which is dropped at the next change.

mod clauses;
mod events;
mod faults;

use hashbrown::{HashMap, HashSet};

pub(crate) use self::faults::uncertain_read;
use super::Program;
use super::proof_helpers::Listing;
use crate::compile::graph;
use crate::compile::ir::{Choice, Key, Literal, Members, Name, PredicateId, split_atom};
use crate::compile::lower::Row;
use crate::diagnostic::{Error, Result, Site};
use crate::procedure::Detail;
use crate::term::{TermId, Terms};

pub(crate) struct Twin {
    /// Its clauses, with all of their uncertain antecedents.
    pub listings: Vec<Listing>,
    /// Whether every world has the rows that a plain question finds.
    pub is_monotone: bool,
    /// Why it has no meaning over uncertain facts.
    pub fault: Option<Error>,
}

pub(crate) struct Twins {
    detail: Detail,
    /// Each predicate that has been looked at, with its twin unless it is certain.
    by_original: HashMap<PredicateId, Option<PredicateId>>,
    all: HashMap<PredicateId, Twin>,
    /// By unnegated key, the helpers with the rows that are events.
    events: HashMap<Key, PredicateId>,
    event_helpers: HashSet<PredicateId>,
    /// By key, the rows that an intervention has cut from their facts and rules.
    cut: HashMap<Key, HashSet<Row>>,
}

impl Twins {
    pub fn new(detail: Detail, cut_atoms: &[TermId], terms: &Terms) -> Self {
        let mut cut = HashMap::<Key, HashSet<Row>>::new();
        for (key, row) in cut_atoms.iter().map(|&atom| split_atom(terms, atom)) {
            cut.entry(key).or_default().insert(row.into());
        }
        Self {
            detail,
            cut,
            by_original: HashMap::new(),
            all: HashMap::new(),
            events: HashMap::new(),
            event_helpers: HashSet::new(),
        }
    }

    /// The predicate with the rows that some world may have.
    pub fn possible(&self, original: PredicateId) -> PredicateId {
        self.twin_for(original).unwrap_or(original)
    }

    fn twin_for(&self, original: PredicateId) -> Option<PredicateId> {
        *self.by_original.get(&original)?
    }

    pub fn get(&self, twin: PredicateId) -> Option<&Twin> {
        self.all.get(&twin)
    }

    fn cut_rows(&self, id: PredicateId, program: &Program) -> Option<&HashSet<Row>> {
        self.cut.get(&program.predicates[id].key)
    }

    pub fn is_cut(&self, id: PredicateId, row: &[TermId], program: &Program) -> bool {
        self.cut_rows(id, program).is_some_and(|rows| rows.contains(row))
    }

    /// Has every predicate looked at anew, since some have gained clauses.
    pub fn forget(&mut self) {
        self.by_original.clear();
    }
}

impl Program {
    /// What the `roots` rest on and `twins` has yet to look at. A user's predicate brings its negation along, so that
    /// a contradiction can be found.
    pub fn unseen_below(
        &mut self,
        roots: &[PredicateId],
        twins: &Twins,
        terms: &mut Terms,
    ) -> Result<Vec<PredicateId>> {
        let mut pending = roots.to_vec();
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            if twins.by_original.contains_key(&id) || !seen.insert(id) {
                continue;
            }
            self.wake_for(id, terms)?;
            found.push(id);
            pending.extend(self.needs_in_worlds(id).chain(self.opposite(id)));
        }
        Ok(found)
    }

    /// The negation of a user's predicate, or what it negates, if anything is said of that.
    pub fn opposite(&self, id: PredicateId) -> Option<PredicateId> {
        let key @ Key { name: Name::User(_), .. } = self.predicates[id].key else { return None };
        let opposite = self.predicates.find(Key { negated: !key.negated, ..key })?;
        (!self.predicates[opposite].is_empty()).then_some(opposite)
    }

    fn needs_in_worlds(&self, id: PredicateId) -> impl Iterator<Item = PredicateId> {
        let own = &self.predicates[id];
        let used = self.written_clauses(id).iter().flat_map(|clause| &clause.body).filter_map(Literal::predicate);
        let members = match own.choice {
            Some(Choice { members: Members::Rows(rows), .. }) => Some(rows),
            _ => None,
        };
        used.chain(own.links).chain(members).chain(self.reads_of(id))
    }

    /// The user's predicates that a procedure says it reads.
    fn reads_of(&self, id: PredicateId) -> impl Iterator<Item = PredicateId> {
        let own = &self.predicates[id];
        let reads = own.reads.iter().copied().filter(|_| own.attached.is_some());
        reads.filter(|&read| self.predicates[read].key.name != Name::Alternatives)
    }

    /// Gives a twin to each of the `unseen` predicates that needs one. The `asked` atoms only hint at a good way.
    pub fn add_twins(
        &mut self,
        unseen: &[PredicateId],
        asked: &[TermId],
        twins: &mut Twins,
        site: &Site,
        terms: &Terms,
    ) {
        let is_unseen = |id: &PredicateId| !twins.by_original.contains_key(id);
        for members in graph::sccs(unseen.iter().copied(), |id| self.needs_in_worlds(id).filter(is_unseen)) {
            let is_uncertain = members.iter().any(|&id| {
                twins.events_of(id, self).is_some()
                    || twins.cut_rows(id, self).is_some()
                    || self.needs_in_worlds(id).any(|used| self.varies(used, twins))
            });
            for &id in &members {
                let own = &self.predicates[id];
                let has_rows = own.attached.is_none() && own.choice.is_none();
                twins.by_original.insert(id, (is_uncertain && has_rows).then(|| self.predicates.add_twin(id)));
            }
            if is_uncertain {
                self.define_twins(&members, asked, twins, site, terms);
            }
        }
    }

    /// Whether a predicate's rows differ between worlds.
    fn varies(&self, id: PredicateId, twins: &Twins) -> bool {
        twins.twin_for(id).is_some() || self.predicates[id].choice.is_some() || self.reads_uncertain_facts(id, twins)
    }

    fn reads_uncertain_facts(&self, id: PredicateId, twins: &Twins) -> bool {
        self.reads_of(id).any(|read| twins.twin_for(read).is_some())
    }

    fn define_twins(
        &mut self,
        members: &[PredicateId],
        asked: &[TermId],
        twins: &mut Twins,
        site: &Site,
        terms: &Terms,
    ) {
        let below =
            || members.iter().flat_map(|&id| self.needs_in_worlds(id)).filter_map(|id| twins.get(twins.twin_for(id)?));
        let mut literals = members.iter().flat_map(|&id| self.written_clauses(id)).flat_map(|clause| &clause.body);
        let is_monotone = below().all(|twin| twin.is_monotone)
            && members.iter().all(|&id| twins.cut_rows(id, self).is_none())
            && !literals.any(|literal| {
                literal.needs_complete() && literal.predicate().is_some_and(|id| self.varies(id, twins))
            });
        let own_fault = members.iter().find_map(|&id| self.fault_in_worlds(id, twins, terms));
        let fault = own_fault.or_else(|| below().find_map(|twin| twin.fault.clone()));
        for &original in members {
            let Some(twin) = twins.twin_for(original) else { continue };
            let listings =
                if fault.is_none() { self.write_twin(original, asked, twins, site, terms) } else { Vec::new() };
            twins.all.insert(twin, Twin { listings, is_monotone, fault: fault.clone() });
        }
    }
}
