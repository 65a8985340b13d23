//! The evaluator's side of the definitions that procedures check, and the record of what they have seen.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::{HashMap, HashSet};

use crate::compile::{Key, Name, PredicateId, Program};
use crate::diagnostic::Site;
use crate::eval::storage::Tables;
use crate::procedure::{Definitions, Role};
use crate::term::{Form, TermId, Terms};

/// What calls have seen of the definitions since the last fresh start.
#[derive(Default)]
pub(crate) struct Consulted(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    /// As text, since a name may have no id yet.
    names: HashSet<String>,
    /// For an argument of a predicate, the formulas that its facts have there.
    formulas: HashMap<(PredicateId, usize), Vec<TermId>>,
}

impl Consulted {
    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the changes that the evaluator has yet to take would show a call something else.
    pub fn is_outdated(&self, program: &Program, terms: &Terms) -> bool {
        let seen = self.seen();
        if seen.names.is_empty() {
            return false;
        }
        let is_seen = |name: TermId| terms.symbol_text(name).is_some_and(|name| seen.names.contains(name));
        let mut redefined = program.redefined.iter().filter_map(|&(id, _)| user_name(program.predicates[id].key));
        let gains_a_formula = |&(predicate, position): &(PredicateId, usize)| {
            let cells = program.uncollected_facts(predicate);
            column(cells, program.predicates[predicate].key.arity, position).any(|term| is_formula(term, terms))
        };
        redefined.any(is_seen)
            || program.conclusions.changed.iter().any(|predicate| predicate.is_none_or(|(name, _)| is_seen(name)))
            || seen.formulas.keys().any(gains_a_formula)
    }
}

/// The definitions as one batch of calls sees them.
pub(crate) struct Consulting<'a> {
    pub program: &'a Program,
    pub tables: &'a Tables,
    pub terms: &'a Terms,
    pub consulted: &'a Consulted,
}

impl Consulting<'_> {
    fn name(&self, name: &str) -> Option<TermId> {
        self.consulted.seen().names.get_or_insert_with(name, str::to_owned);
        self.terms.find_text(name)
    }

    /// The predicates that hold the facts under a name.
    fn stores(&self, name: &str, arity: usize) -> Vec<PredicateId> {
        let Some(name) = self.name(name) else { return Vec::new() };
        let keys = [false, true].map(|negated| Key { name: Name::User(name), arity, negated });
        let keys = keys.into_iter().flat_map(|key| [Some(key), key.implied()]).flatten();
        keys.filter_map(|key| self.program.predicates.find(key)).collect()
    }

    /// These predicates and all that they depend on, of which a call has then seen the definitions.
    fn below(&self, roots: impl IntoIterator<Item = PredicateId>) -> Vec<PredicateId> {
        let below = self.program.below(roots);
        for &id in &below {
            if let Some(name) = user_name(self.program.predicates[id].key).and_then(|id| self.terms.symbol_text(id)) {
                self.name(name);
            }
        }
        below
    }

    /// The distinct arguments at a position of a predicate's facts that pass `test`.
    fn arguments(&self, store: PredicateId, position: usize, test: impl Fn(TermId) -> bool) -> Vec<TermId> {
        let Some(table) = self.tables.facts.get(store.0) else { return Vec::new() };
        let cells = table.all_rows();
        let mut arguments: Vec<TermId> = column(&cells, table.width(), position).filter(|&term| test(term)).collect();
        arguments.sort_unstable();
        arguments.dedup();
        arguments
    }
}

impl Definitions for Consulting<'_> {
    fn has_facts(&self, name: &str, arity: usize) -> bool {
        self.stores(name, arity).into_iter().any(|store| self.program.predicates[store].facts > 0)
    }

    fn is_procedure(&self, name: &str, arity: usize) -> bool {
        self.stores(name, arity).into_iter().any(|store| self.program.predicates[store].attached.is_some())
    }

    fn occurrences(&self, role: Role, predicate: Option<(&str, usize)>) -> Vec<(TermId, TermId)> {
        match predicate.map(|(name, arity)| (self.name(name), arity)) {
            Some((Some(name), arity)) => self.program.conclusions.of(role, Some((name, arity))).collect(),
            Some((None, _)) => Vec::new(),
            None => self.program.conclusions.of(role, None).collect(),
        }
    }

    fn rests_on(&self, name: &str, arity: usize, procedures: &[&str]) -> bool {
        let below = self.below(self.stores(name, arity));
        let mut called = below.into_iter().filter_map(|id| self.program.predicates[id].attached.as_ref());
        called.any(|attached| attached.signature.reads_any || procedures.contains(&&*attached.signature.name))
    }

    fn uses(&self, name: &str, arity: usize, (other, other_arity): (&str, usize)) -> bool {
        let stores = self.stores(name, arity);
        let used = self.below(stores.iter().flat_map(|&store| self.program.predicates[store].dependencies()));
        self.stores(other, other_arity).iter().any(|store| used.contains(store))
    }

    fn rests_on_draws(&self, name: &str, arity: usize) -> bool {
        // The first draw has all that was read forgotten, and so has each rule after it.
        self.program.predicates.has_draws
            && self.stores(name, arity).into_iter().any(|id| self.program.rests_on_draws(id))
    }

    fn values(&self, name: &str, arity: usize, position: usize) -> Vec<TermId> {
        let stores = self.stores(name, arity).into_iter().filter(|_| position < arity);
        let mut values: Vec<TermId> = stores.flat_map(|store| self.arguments(store, position, |_| true)).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    fn formulas(&self, name: &str, arity: usize, position: usize) -> Vec<TermId> {
        let mut formulas = Vec::new();
        for store in self.stores(name, arity).into_iter().filter(|_| position < arity) {
            let scan = || self.arguments(store, position, |term| is_formula(term, self.terms));
            formulas.extend_from_slice(self.consulted.seen().formulas.entry((store, position)).or_insert_with(scan));
        }
        formulas
    }

    fn site(&self, statement: TermId) -> Option<Site> {
        self.program.statements.site(statement).cloned()
    }
}

fn user_name(key: Key) -> Option<TermId> {
    match key.name {
        Name::User(name) | Name::Implied(name) => Some(name),
        _ => None,
    }
}

fn column(cells: &[TermId], width: usize, position: usize) -> impl Iterator<Item = TermId> {
    cells.iter().copied().skip(position).step_by(width)
}

fn is_formula(term: TermId, terms: &Terms) -> bool {
    terms.parts(term.unnegated()).is_some_and(|(form, _)| form != Form::Apply)
}
