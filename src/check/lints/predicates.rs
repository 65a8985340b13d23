//! Which predicates are defined and which are needed, and the warnings where the two disagree.

use hashbrown::{HashMap, HashSet};

use super::nearest;
use super::survey::{Mention, Signs, Stance, Survey};
use crate::diagnostic::{Code, Diagnostic, Site};
use crate::term::Value;

/// Finding the nearest name reads every name, so warnings get no more suggestions after this many comparisons.
const MOST_COMPARISONS: usize = 200_000;

/// What is known of one name with one arity.
#[derive(Default)]
pub(crate) struct Definition {
    pub arity: usize,
    /// The values that it can be given.
    pub signs: Signs,
    /// What it reads, if it is a procedure.
    pub reads: Option<Vec<(String, usize)>>,
    /// How many rules conclude it from itself. They alone do not define it.
    pub circular_rules: usize,
    /// The user's first definition.
    site: Option<Site>,
    is_needed: bool,
    /// It is some argument's head, so a variable may assert it.
    pub(super) is_data: bool,
}

impl Definition {
    /// Whether it is a procedure, and the user states nothing under its name.
    pub(super) fn is_only_computed(&self) -> bool {
        self.reads.is_some() && self.site.is_none()
    }
}

/// A place that needs a predicate which was not defined at the time.
struct Need {
    name: String,
    arity: usize,
    /// One of these must be derivable.
    signs: Signs,
    site: Site,
    /// It only lacks a definition, which may yet come.
    is_waiting: bool,
}

#[derive(Default)]
pub(crate) struct Predicates {
    by_name: HashMap<String, Vec<Definition>>,
    needs: Vec<Need>,
    pending: HashSet<(String, usize, Signs)>,
    /// Names with several arities that have not been warned about.
    overloaded: Vec<String>,
    /// The arities of consequents whose predicate is a variable. `None` is a whole proposition.
    open_heads: HashSet<Option<usize>>,
    /// The procedures that read predicates.
    readers: Vec<(String, usize)>,
    /// The names after `keep-min` and `keep-max`, of which any arity will do.
    kept: Vec<(String, Site)>,
    /// For each predicate that a library has, the hint that names its `load`.
    offers: HashMap<(String, usize), String>,
    excused: HashSet<String>,
    is_all_excused: bool,
    latest_fact: (String, usize, bool),
}

impl Predicates {
    pub fn entry(&mut self, name: &str, arity: usize) -> &mut Definition {
        let arities = self.by_name.entry_ref(name).or_default();
        let position = arities.iter().position(|known| known.arity == arity).unwrap_or_else(|| {
            self.overloaded.extend((!arities.is_empty()).then(|| name.to_owned()));
            arities.push(Definition { arity, ..Definition::default() });
            arities.len() - 1
        });
        &mut arities[position]
    }

    pub fn get(&self, name: &str, arity: usize) -> Option<&Definition> {
        self.defined(name).find(|known| known.arity == arity)
    }

    fn defined(&self, name: &str) -> impl Iterator<Item = &Definition> {
        self.by_name.get(name).into_iter().flatten().filter(|known| known.signs != Signs::default())
    }

    /// The names that something defines.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str).filter(|name| self.defined(name).next().is_some())
    }

    /// Each name that something defines, and whether it takes arguments.
    #[cfg(feature = "cli")]
    pub fn signatures(&self) -> impl Iterator<Item = (&str, bool)> {
        self.names().map(|name| (name, self.defined(name).any(|known| known.arity > 0)))
    }

    pub(super) fn add_fact(&mut self, name: &str, arity: usize, negated: bool, site: impl FnOnce() -> Site) {
        if (&*self.latest_fact.0, self.latest_fact.1, self.latest_fact.2) != (name, arity, negated) {
            name.clone_into(&mut self.latest_fact.0);
            (self.latest_fact.1, self.latest_fact.2) = (arity, negated);
            let definition = self.entry(name, arity);
            definition.signs = definition.signs.union(if negated { Signs::FALSE } else { Signs::TRUE });
            definition.site.get_or_insert_with(site);
        }
    }

    /// Notes the head of an argument of a fact.
    pub(super) fn add_functor(&mut self, name: &str, arity: usize) {
        self.entry(name, arity).is_data = true;
    }

    pub(super) fn add(&mut self, survey: &Survey, is_users: bool) {
        for mention in &survey.mentions {
            let (Some(name), Some(arity)) = (&mention.name, mention.arity) else {
                let is_open = matches!(mention.stance, Stance::Told(_)) && !mention.is_circular;
                self.open_heads.extend(is_open.then_some(mention.arity));
                continue;
            };
            let definition = self.entry(name, arity);
            match mention.stance {
                Stance::Data => definition.is_data = true,
                Stance::Told(_) if mention.is_circular => definition.circular_rules += 1,
                Stance::Asked(_) if is_numeral(name) => {}
                Stance::Told(signs) => {
                    definition.signs = definition.signs.union(signs);
                    if is_users && definition.site.is_none() {
                        definition.site = Some(mention.site.clone());
                    }
                }
                Stance::Asked(_) => {
                    definition.is_needed = true;
                    let signs = needed_signs(mention, survey);
                    if is_users && !definition.signs.meets(signs) && self.pending.insert((name.clone(), arity, signs)) {
                        self.needs.push(Need {
                            name: name.clone(),
                            arity,
                            signs,
                            site: mention.site.clone(),
                            is_waiting: false,
                        });
                    }
                }
            }
        }
    }

    /// The excuses stay, since they may be for statements that are still to come.
    pub(super) fn clear(&mut self) {
        *self =
            Self { excused: std::mem::take(&mut self.excused), is_all_excused: self.is_all_excused, ..Self::default() };
    }

    pub(super) fn add_kept(&mut self, name: &str, site: Site) {
        self.kept.push((name.to_owned(), site));
    }

    pub fn offer(&mut self, name: &str, arity: usize, hint: String) {
        self.offers.insert((name.to_owned(), arity), hint);
    }

    pub fn excuse(&mut self, name: &str) {
        self.excused.insert(name.to_owned());
    }

    pub(super) fn excuse_all(&mut self) {
        self.is_all_excused = true;
    }

    /// Whether settling now would look any name up.
    #[cfg(feature = "cli")]
    pub(super) fn has_doubts(&self, is_final: bool) -> bool {
        self.needs.last().is_some_and(|need| is_final || !need.is_waiting) || is_final && !self.kept.is_empty()
    }

    pub(super) fn due_warnings(&mut self, is_final: bool) -> Vec<Diagnostic> {
        let (mut warnings, mut warned) = (Vec::new(), HashSet::new());
        for need in std::mem::take(&mut self.needs) {
            if need.is_waiting && !is_final {
                self.needs.push(need);
                continue;
            }
            let key = (need.name.clone(), need.arity, need.signs);
            if !self.is_met(&need) && !warned.contains(&(need.name.clone(), need.arity)) {
                let (warning, is_sure) = self.unmet(&need, warnings.len() * self.by_name.len() < MOST_COMPARISONS);
                if !is_sure && !is_final {
                    self.needs.push(Need { is_waiting: true, ..need });
                    continue;
                }
                warnings.push(warning);
                warned.insert((need.name, need.arity));
            }
            self.pending.remove(&key);
        }
        for (name, site) in if is_final { std::mem::take(&mut self.kept) } else { Vec::new() } {
            let is_reported = warned.iter().any(|(other, _)| *other == name);
            if self.defined(&name).next().is_none()
                && !self.is_excused(&name)
                && self.open_heads.is_empty()
                && !is_reported
            {
                warnings
                    .push(self.unmet(&Need { name, arity: 0, signs: Signs::BOTH, site, is_waiting: false }, true).0);
            }
        }
        let mut overloaded = std::mem::take(&mut self.overloaded);
        overloaded.retain(|name| {
            let before = warnings.len();
            if !self.is_excused(name)
                && !self.by_name[name].iter().any(|known| warned.contains(&(name.clone(), known.arity)))
            {
                warnings.extend(self.stray_arities(name));
            }
            warnings.len() == before
        });
        self.overloaded = overloaded;
        warnings
    }

    fn is_excused(&self, name: &str) -> bool {
        self.is_all_excused || self.excused.contains(name)
    }

    fn is_met(&self, need: &Need) -> bool {
        let is_data = || self.by_name[&need.name].iter().any(|known| known.arity == need.arity && known.is_data);
        self.get(&need.name, need.arity).is_some_and(|known| known.signs.meets(need.signs))
            || self.is_excused(&need.name)
            || self.open_heads.contains(&Some(need.arity))
            || self.open_heads.contains(&None) && (need.arity == 0 || is_data())
    }

    /// The warning, and whether there is more to it than a definition that has not come yet.
    fn unmet(&self, need: &Need, may_suggest: bool) -> (Diagnostic, bool) {
        let name = Value::from(&need.name);
        let warning = |code, message: String| Diagnostic::warning(code, message).at(need.site.clone(), "");
        if self.get(&need.name, need.arity).is_some() {
            let warning = if need.signs.fails {
                warning(Code::NEVER_HOLDS, format!("nothing can derive `~{name}`, so this never holds")).with_hint(
                    format!(
                        "`~` means \"known to be false\"; for \"not known to be true\", write `unproven({name}{})`",
                        if need.arity > 0 { "(...)" } else { "" }
                    ),
                )
            } else {
                warning(Code::NEVER_HOLDS, format!("nothing can derive `{name}`, so this never holds"))
                    .with_hint(format!("only `~{name}` has facts or rules"))
            };
            return (warning, need.signs.fails);
        }
        if let Some(other) = self.defined(&need.name).min_by_key(|other| other.arity.abs_diff(need.arity)) {
            let message = format!("`{name}` has {} here, but is defined with {}", arguments(need.arity), other.arity);
            return (beside(warning(Code::WRONG_ARITY, message), other, "defined here"), true);
        }
        let near = may_suggest.then(|| nearest(&need.name, self.names())).flatten();
        let mut arities = self.by_name.get(&need.name).into_iter().flatten();
        let is_circular = arities.any(|known| known.circular_rules > 0);
        let hint = match (near, need.name.as_str()) {
            (_, "not") => "write `~F` for \"F is false\", or `unproven(F)` for \"F can't be derived\"".to_owned(),
            _ if let Some(hint) = self.offers.get(&(need.name.clone(), need.arity)) => hint.clone(),
            (Some(near), _) => format!("did you mean `{}`?", Value::from(near)),
            _ if is_circular => {
                "each rule that concludes it needs it too, so it never gets a first instance".to_owned()
            }
            _ if need.signs.fails && !need.signs.holds => {
                "no fact, rule or procedure has this name; `~F` needs F to be known false, unlike `unproven(F)`".into()
            }
            _ => "no fact, rule or procedure has this name".to_owned(),
        };
        (warning(Code::UNKNOWN_PREDICATE, format!("nothing defines `{name}`")).with_hint(hint), near.is_some())
    }

    /// Warnings for the arities of `name` that nothing needs, where another is both defined and needed.
    fn stray_arities(&self, name: &str) -> Vec<Diagnostic> {
        let is_needed = |known: &&Definition| known.is_needed || self.is_read(name, known.arity);
        let Some(usual) = self.defined(name).find(is_needed) else { return Vec::new() };
        let strays = self.defined(name).filter(|known| !is_needed(known));
        let warning = |(stray, site): (&Definition, &Site)| {
            let name = Value::from(name);
            let message =
                format!("`{name}` has {} here, but is used only with {}", arguments(stray.arity), usual.arity);
            let warning = Diagnostic::warning(Code::WRONG_ARITY, message).at(site.clone(), "");
            beside(warning, usual, &format!("with {}", arguments(usual.arity)))
        };
        strays.filter_map(|stray| Some((stray, stray.site.as_ref()?))).map(warning).collect()
    }

    fn is_read(&self, name: &str, arity: usize) -> bool {
        let readers = self.readers.iter().filter_map(|(name, arity)| self.get(name, *arity));
        let mut reads = readers.filter(|reader| reader.is_needed).flat_map(|reader| reader.reads.iter().flatten());
        reads.any(|read| (&*read.0, read.1) == (name, arity))
    }

    pub fn add_procedure(&mut self, name: &str, arity: usize, reads: &[(String, usize)]) {
        let definition = self.entry(name, arity);
        definition.signs = Signs::BOTH;
        if definition.reads.replace(reads.to_vec()).is_none() && !reads.is_empty() {
            self.readers.push((name.to_owned(), arity));
        }
    }
}

/// Where an answer of "none" is as good as any, the predicate need only exist.
fn needed_signs(mention: &Mention, survey: &Survey) -> Signs {
    match mention.stance {
        Stance::Asked(Signs::FALSE) if !mention.is_closed => Signs::FALSE,
        Stance::Asked(Signs::TRUE) if !mention.is_closed && !survey.is_question => Signs::TRUE,
        _ => Signs::BOTH,
    }
}

/// A number has many spellings, and is no misspelt name.
fn is_numeral(name: &str) -> bool {
    name.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit()) && name.parse::<f64>().is_ok()
}

fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

fn beside(warning: Diagnostic, other: &Definition, label: &str) -> Diagnostic {
    let warning = other.site.iter().fold(warning, |warning, site| warning.at(site.clone(), label));
    warning.with_hint("a name with another number of arguments is another predicate")
}
