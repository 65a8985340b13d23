//! Predicates that are needed and not defined: an unknown name, a wrong arity, or a sign that nothing derives.

use hashbrown::{HashMap, HashSet};

use crate::check::definitions::{Definitions, Known, is_numeral};
use crate::check::summary::{Mention, Signs, Stance, Summary};
use crate::diagnostic::{Code, Diagnostic, Fix, Site, nearest};
use crate::term::Value;

/// Finding the nearest name reads every name, so warnings get no more suggestions after this many comparisons.
const MOST_COMPARISONS: usize = 200_000;

/// A place that needs a predicate which was not defined at the time.
#[derive(Clone)]
struct Use {
    name: String,
    arity: usize,
    /// One of these must be derivable.
    signs: Signs,
    site: Site,
    /// It only lacks a definition, which may yet come.
    is_waiting: bool,
}

/// The warning for a use that nothing meets.
struct Finding {
    warning: Diagnostic,
    /// Whether there is more to it than a definition that has not come yet.
    is_sure: bool,
}

#[derive(Clone, Default)]
pub(crate) struct PredicateLint {
    uses: Vec<Use>,
    /// The name, the arity and the signs of each of `uses`.
    listed: HashSet<(String, usize, Signs)>,
    /// The arities of consequents whose predicate is a variable. `None` is a whole proposition.
    open_heads: HashSet<Option<usize>>,
    /// The names after `keep-min` and `keep-max`, of which any arity will do.
    kept: Vec<(String, Site)>,
    /// For each predicate that a library has, the library, and the hint that names its `load`.
    offers: HashMap<(String, usize), (String, String)>,
    excused: HashSet<String>,
    is_all_excused: bool,
}

impl PredicateLint {
    /// Notes what a formula needs. `definitions` are those from before it.
    pub fn add(&mut self, summary: &Summary, is_users: bool, definitions: &Definitions) {
        for mention in &summary.mentions {
            match (&mention.name, mention.arity, mention.stance) {
                (Some(name), Some(arity), Stance::Asked(_)) if is_users && !is_numeral(name) => {
                    let signs = needed_signs(mention, summary);
                    let is_met = definitions.get(name, arity).is_some_and(|known| known.signs.meets(signs));
                    if !is_met && self.listed.insert((name.clone(), arity, signs)) {
                        let site = mention.site.clone();
                        self.uses.push(Use { name: name.clone(), arity, signs, site, is_waiting: false });
                    }
                }
                (None, arity, Stance::Told(_)) if !mention.is_circular => _ = self.open_heads.insert(arity),
                _ => {}
            }
        }
    }

    pub fn add_kept(&mut self, name: &str, site: Site) {
        self.kept.push((name.to_owned(), site));
    }

    pub fn offer(&mut self, name: &str, arity: usize, library: &str, hint: String) {
        self.offers.insert((name.to_owned(), arity), (library.to_owned(), hint));
    }

    pub fn excuse(&mut self, name: &str) {
        self.excused.insert(name.to_owned());
    }

    pub fn excuse_all(&mut self) {
        self.is_all_excused = true;
    }

    /// The excuses stay, since they may be for statements that are still to come.
    pub fn clear(&mut self) {
        let excused = std::mem::take(&mut self.excused);
        *self = Self { excused, is_all_excused: self.is_all_excused, ..Self::default() };
    }

    pub fn has_unmet_uses(&self) -> bool {
        !self.uses.is_empty()
    }

    /// Whether giving the warnings now would look any name up.
    pub fn has_doubts(&self, is_final: bool) -> bool {
        self.uses.last().is_some_and(|last| is_final || !last.is_waiting) || is_final && !self.kept.is_empty()
    }

    /// Unless this `is_final`, it keeps back what a later definition would probably mend.
    pub fn due_warnings(&mut self, is_final: bool, definitions: &mut Definitions) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut warned = HashSet::new();
        for used in std::mem::take(&mut self.uses) {
            if used.is_waiting && !is_final {
                self.uses.push(used);
                continue;
            }
            let predicate = (used.name.clone(), used.arity);
            if !self.is_met(&used, definitions) && !warned.contains(&predicate) {
                let may_suggest = warnings.len() * definitions.name_count() < MOST_COMPARISONS;
                let finding = self.finding(&used, may_suggest, definitions);
                if !finding.is_sure && !is_final {
                    self.uses.push(Use { is_waiting: true, ..used });
                    continue;
                }
                warnings.push(finding.warning);
                warned.insert(predicate);
            }
            self.listed.remove(&(used.name, used.arity, used.signs));
        }
        if is_final {
            warnings.extend(self.undefined_kept(&warned, definitions));
        }
        for name in std::mem::take(&mut definitions.overloaded) {
            let is_reported = definitions.mentioned(&name).any(|known| warned.contains(&(name.clone(), known.arity)));
            let strays =
                if is_reported || self.is_excused(&name) { Vec::new() } else { stray_arities(&name, definitions) };
            if strays.is_empty() {
                definitions.overloaded.push(name);
            }
            warnings.extend(strays);
        }
        warnings
    }

    /// Warnings for the names after `keep-min` and `keep-max` that nothing defines.
    fn undefined_kept(&mut self, warned: &HashSet<(String, usize)>, definitions: &Definitions) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (name, site) in std::mem::take(&mut self.kept) {
            let may_be_defined =
                definitions.defined(&name).next().is_some() || self.is_excused(&name) || !self.open_heads.is_empty();
            if !may_be_defined && !warned.iter().any(|(other, _)| *other == name) {
                let used = Use { name, arity: 0, signs: Signs::BOTH, site, is_waiting: false };
                let near = nearest(&used.name, definitions.names());
                warnings.push(self.unknown_name(&used, near, definitions));
            }
        }
        warnings
    }

    fn is_excused(&self, name: &str) -> bool {
        self.is_all_excused || self.excused.contains(name)
    }

    fn is_met(&self, used: &Use, definitions: &Definitions) -> bool {
        let is_data = || definitions.mentioned(&used.name).any(|known| known.arity == used.arity && known.is_data);
        definitions.get(&used.name, used.arity).is_some_and(|known| known.signs.meets(used.signs))
            || self.is_excused(&used.name)
            || self.open_heads.contains(&Some(used.arity))
            || self.open_heads.contains(&None) && (used.arity == 0 || is_data())
    }

    fn finding(&self, used: &Use, may_suggest: bool, definitions: &Definitions) -> Finding {
        match definitions.defined(&used.name).min_by_key(|other| other.arity.abs_diff(used.arity)) {
            Some(same) if same.arity == used.arity => Finding { warning: wrong_sign(used), is_sure: used.signs.fails },
            Some(other) => Finding { warning: wrong_arity(used, other), is_sure: true },
            None => {
                let near = if may_suggest { nearest(&used.name, definitions.names()) } else { None };
                Finding { warning: self.unknown_name(used, near, definitions), is_sure: near.is_some() }
            }
        }
    }

    fn unknown_name(&self, used: &Use, near: Option<&str>, definitions: &Definitions) -> Diagnostic {
        let offer = self.offers.get(&(used.name.clone(), used.arity));
        let hint = if used.name == "not" {
            "write `~F` for \"F is false\", or `unproven(F)` for \"F can't be derived\"".to_owned()
        } else if let Some((_, hint)) = offer {
            hint.clone()
        } else if let Some(near) = near {
            format!("did you mean `{}`?", Value::from(near))
        } else if definitions.mentioned(&used.name).any(|known| known.circular_rules > 0) {
            "each rule that concludes it needs it too, so it never gets a first instance".to_owned()
        } else if used.signs == Signs::FALSE {
            "no fact, rule or procedure has this name; `~F` needs F to be known false, unlike `unproven(F)`".to_owned()
        } else {
            "no fact, rule or procedure has this name".to_owned()
        };
        let message = format!("nothing defines `{}`", Value::from(&used.name));
        Diagnostic::warning(Code::UNKNOWN_PREDICATE, message)
            .at(used.site.clone(), "")
            .with_hint(hint)
            .with_fixes(offer.map(|(library, _)| Fix::loading(library)))
            .with_fixes(near.map(|near| Fix::writing(Value::from(near))))
    }
}

/// Where an answer of "none" is as good as any, the predicate need only exist.
fn needed_signs(mention: &Mention, summary: &Summary) -> Signs {
    match mention.stance {
        Stance::Asked(Signs::FALSE) if !mention.is_closed => Signs::FALSE,
        Stance::Asked(Signs::TRUE) if !mention.is_closed && !summary.is_question => Signs::TRUE,
        _ => Signs::BOTH,
    }
}

fn wrong_sign(used: &Use) -> Diagnostic {
    let name = Value::from(&used.name);
    let sign = if used.signs.fails { "~" } else { "" };
    let hint = if used.signs.fails {
        let arguments = if used.arity > 0 { "(...)" } else { "" };
        format!("`~` means \"known to be false\"; for \"not known to be true\", write `unproven({name}{arguments})`")
    } else {
        format!("only `~{name}` has facts or rules")
    };
    Diagnostic::warning(Code::NEVER_HOLDS, format!("nothing can derive `{sign}{name}`, so this never holds"))
        .at(used.site.clone(), "")
        .with_hint(hint)
}

fn wrong_arity(used: &Use, other: &Known) -> Diagnostic {
    let name = Value::from(&used.name);
    let message = format!("`{name}` has {} here, but is defined with {}", arguments(used.arity), other.arity);
    arity_warning(message, &used.site, other, "defined here")
}

/// Warnings for the arities of `name` that nothing needs, where another is both defined and needed.
fn stray_arities(name: &str, definitions: &Definitions) -> Vec<Diagnostic> {
    let is_needed = |known: &Known| known.is_needed || definitions.is_read(name, known.arity);
    let Some(usual) = definitions.defined(name).find(|known| is_needed(known)) else { return Vec::new() };
    let mut warnings = Vec::new();
    for stray in definitions.defined(name).filter(|known| !is_needed(known)) {
        let Some(site) = &stray.site else { continue };
        let name = Value::from(name);
        let message = format!("`{name}` has {} here, but is used only with {}", arguments(stray.arity), usual.arity);
        warnings.push(arity_warning(message, site, usual, &format!("with {}", arguments(usual.arity))));
    }
    warnings
}

/// A warning at `site`, which shows where the `other` arity is defined.
fn arity_warning(message: String, site: &Site, other: &Known, label: &str) -> Diagnostic {
    let mut warning = Diagnostic::warning(Code::WRONG_ARITY, message).at(site.clone(), "");
    if let Some(other_site) = &other.site {
        warning = warning.at(other_site.clone(), label);
    }
    warning.with_hint("a name with another number of arguments is another predicate")
}

fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}
