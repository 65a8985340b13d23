//! What facts, rules and procedures define each predicate, as far as the checker has seen.

use hashbrown::HashMap;

use super::summary::{Signs, Stance, Summary};
use crate::diagnostic::Site;

/// What is known of one name with one arity.
#[derive(Clone, Default)]
pub(crate) struct Known {
    pub arity: usize,
    /// The values that it can be given.
    pub signs: Signs,
    /// What it reads, if it is a procedure.
    pub reads: Option<Vec<(String, usize)>>,
    /// How many rules conclude it from itself. They alone do not define it.
    pub(super) circular_rules: usize,
    /// The user's first definition.
    pub(super) site: Option<Site>,
    /// Some rule or question looks it up.
    pub(super) is_needed: bool,
    /// A statement other than a plain fact may give it instances.
    is_concluded: bool,
    /// It is some argument's head, so a variable may assert it.
    pub(super) is_data: bool,
}

impl Known {
    /// Whether it is a procedure, and the user states nothing under its name.
    pub(super) fn is_only_computed(&self) -> bool {
        self.reads.is_some() && self.site.is_none()
    }
}

/// The predicate of the latest fact, which the next one most likely has too.
#[derive(Clone, Default)]
struct LatestFact {
    name: String,
    arity: usize,
    negated: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Definitions {
    by_name: HashMap<String, Vec<Known>>,
    /// Names with several arities that have not been warned about.
    pub(super) overloaded: Vec<String>,
    /// The procedures that read predicates.
    readers: Vec<(String, usize)>,
    latest_fact: LatestFact,
    /// The names whose rows have not all been read, each with the positions of the columns whose type is known.
    pub(super) unread: HashMap<String, Vec<usize>>,
    /// Whether the knowledge base lacks some of the rules that the checker has seen.
    pub(super) lacks_rules: bool,
}

impl Definitions {
    pub(super) fn entry(&mut self, name: &str, arity: usize) -> &mut Known {
        let arities = self.by_name.entry_ref(name).or_default();
        let position = arities.iter().position(|known| known.arity == arity).unwrap_or(arities.len());
        if position == arities.len() {
            if position > 0 {
                self.overloaded.push(name.to_owned());
            }
            arities.push(Known { arity, ..Known::default() });
        }
        &mut arities[position]
    }

    /// A predicate that something defines.
    pub fn get(&self, name: &str, arity: usize) -> Option<&Known> {
        self.defined(name).find(|known| known.arity == arity)
    }

    /// Whether a predicate may have instances of which the knowledge base knows nothing, not even the type in one `column`.
    pub(super) fn is_partial(&self, name: &str, arity: usize, column: Option<usize>) -> bool {
        let is_unread = self.unread.get(name).is_some_and(|typed| column.is_none_or(|column| !typed.contains(&column)));
        let is_concluded = || self.mentioned(name).any(|known| known.arity == arity && known.is_concluded);
        is_unread || self.lacks_rules && is_concluded()
    }

    /// Each arity that a name has been met with.
    pub(super) fn mentioned(&self, name: &str) -> impl Iterator<Item = &Known> {
        self.by_name.get(name).into_iter().flatten()
    }

    /// Each arity that a name is defined with.
    pub(super) fn defined(&self, name: &str) -> impl Iterator<Item = &Known> {
        self.mentioned(name).filter(|known| known.signs != Signs::default())
    }

    /// How many names have been met.
    pub(super) fn name_count(&self) -> usize {
        self.by_name.len()
    }

    /// The names that something defines.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str).filter(|name| self.defined(name).next().is_some())
    }

    /// Each name that something defines, and whether it takes arguments.
    #[cfg(feature = "cli")]
    pub fn signatures(&self) -> impl Iterator<Item = (&str, bool)> {
        self.names().map(|name| (name, self.defined(name).any(|known| known.arity > 0)))
    }

    /// Whether a procedure that is needed reads this predicate.
    pub(super) fn is_read(&self, name: &str, arity: usize) -> bool {
        let readers = self.readers.iter().filter_map(|(name, arity)| self.get(name, *arity));
        let mut reads = readers.filter(|reader| reader.is_needed).flat_map(|reader| reader.reads.iter().flatten());
        reads.any(|(read, read_arity)| read == name && *read_arity == arity)
    }

    pub(super) fn add_fact(&mut self, name: &str, arity: usize, negated: bool, site: impl FnOnce() -> Site) {
        let latest = &mut self.latest_fact;
        if latest.name == name && latest.arity == arity && latest.negated == negated {
            return;
        }
        name.clone_into(&mut latest.name);
        latest.arity = arity;
        latest.negated = negated;
        let known = self.entry(name, arity);
        known.signs = known.signs.union(if negated { Signs::FALSE } else { Signs::TRUE });
        known.site.get_or_insert_with(site);
    }

    /// Notes the head of an argument of a fact.
    pub(super) fn add_functor(&mut self, name: &str, arity: usize) {
        self.entry(name, arity).is_data = true;
    }

    pub(super) fn add_formula(&mut self, summary: &Summary, is_users: bool) {
        for mention in &summary.mentions {
            let (Some(name), Some(arity)) = (&mention.name, mention.arity) else { continue };
            let known = self.entry(name, arity);
            known.is_concluded |= matches!(mention.stance, Stance::Told(_));
            match mention.stance {
                Stance::Data => known.is_data = true,
                Stance::Told(_) if mention.is_circular => known.circular_rules += 1,
                Stance::Told(signs) => {
                    known.signs = known.signs.union(signs);
                    if is_users && known.site.is_none() {
                        known.site = Some(mention.site.clone());
                    }
                }
                Stance::Asked(_) => known.is_needed |= !is_numeral(name),
            }
        }
    }

    pub(super) fn add_procedure(&mut self, name: &str, arity: usize, reads: &[(String, usize)]) {
        let known = self.entry(name, arity);
        known.signs = Signs::BOTH;
        if known.reads.replace(reads.to_vec()).is_none() && !reads.is_empty() {
            self.readers.push((name.to_owned(), arity));
        }
    }
}

/// A number has many spellings, and is no misspelt name.
pub(super) fn is_numeral(name: &str) -> bool {
    name.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit()) && name.parse::<f64>().is_ok()
}
