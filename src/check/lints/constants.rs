//! Constants that were probably meant as variables.

use hashbrown::HashMap;

use crate::check::definitions::{Definitions, Known};
use crate::check::summary::{Constant, Numeric, Stance, Summary};
use crate::diagnostic::{Code, Diagnostic, Fix, Site, Span};

/// Says for each of some constants whether the facts of a name and an arity have it, if facts are all that those have.
pub(crate) type Search<'a> = &'a dyn Fn(&str, usize, &[&str]) -> Option<Vec<bool>>;

/// What is known of a name that a rule or a question has.
#[derive(Clone, Default)]
struct NameUse {
    is_data: bool,
    is_variable: bool,
    /// How many data files came before it. Those that come later are not searched.
    loads_before: usize,
}

/// A constant in one rule or question, which may be a slip.
#[derive(Clone)]
struct Suspect {
    site: Site,
    /// All of its places in the formula.
    spans: Vec<Span>,
    /// Where the list of the `all` around the whole formula ends.
    list_end: Option<usize>,
    in_question: bool,
    is_quantified: bool,
    is_implicit: bool,
    is_repeated: bool,
    /// The predicate of an antecedent that has it.
    condition: Option<(String, usize)>,
    near: Option<String>,
    beside_unused_variable: bool,
    /// The variable that it is nearly spelled as stands in one place only.
    is_near_lone_variable: bool,
    /// Its rule spells some variable as a word, so a word may be meant as another.
    beside_wordy_variable: bool,
    /// Several antecedents have it, as they would a variable that joins them.
    is_link: bool,
    numeric: Option<Numeric>,
    /// Whether the facts of `condition` have it, if there are only facts, and they have been searched.
    is_in_facts: Option<bool>,
}

#[derive(Clone, Default)]
pub(crate) struct ConstantLint {
    names: HashMap<String, NameUse>,
    suspects: Vec<Suspect>,
    loads: usize,
    /// A plugin keeps its data to itself, or some rows were not read.
    has_hidden_data: bool,
}

/// What people write in a question for the value that they want to know.
const UNKNOWNS: [&str; 10] = ["x", "y", "z", "who", "whom", "what", "which", "where", "when", "anyone"];

/// Whether this is spelled as variables usually are, like `y` or `n2`.
fn is_short(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] | [letter, b'0'..=b'9'] if letter.is_ascii_alphabetic())
}

impl ConstantLint {
    #[inline]
    pub fn saw_as_data(&mut self, text: &str) {
        if let Some(name) = self.names.get_mut(text) {
            name.is_data = true;
        }
    }

    #[inline]
    pub fn is_doubted(&self, text: &str) -> bool {
        self.names.get(text).is_some_and(|name| !name.is_data)
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    pub fn rows_were_loaded(&mut self) {
        self.loads += 1;
    }

    pub fn data_were_hidden(&mut self) {
        self.has_hidden_data = true;
    }

    fn name(&mut self, text: &str, is_known: &dyn Fn(&str) -> bool) -> &mut NameUse {
        let loads_before = self.loads;
        self.names.entry_ref(text).or_insert_with(|| NameUse {
            is_data: is_known(text),
            is_variable: false,
            loads_before,
        })
    }

    /// `is_known` says whether the knowledge base has met a symbol.
    pub fn add(&mut self, summary: &Summary, is_users: bool, is_known: &dyn Fn(&str) -> bool) {
        for variable in &summary.variables {
            self.name(variable, is_known).is_variable = true;
        }
        for text in &summary.quoted {
            self.saw_as_data(text);
        }
        for mention in &summary.mentions {
            if let (Some(proposition), Some(0)) = (&mention.name, mention.arity)
                && !summary.is_question
            {
                self.saw_as_data(proposition);
            }
        }
        let is_rule = summary.is_quantified && !summary.scopes.is_empty()
            || summary.scopes.iter().any(|scope| scope.choice.is_none());
        let mut places: HashMap<&str, Vec<&Constant>> = HashMap::new();
        for constant in &summary.constants {
            let text = constant.site.text();
            let is_suspect = if summary.is_question {
                UNKNOWNS.iter().any(|unknown| unknown.eq_ignore_ascii_case(text))
            } else {
                is_rule
            };
            if is_suspect && is_users {
                places.entry(text).or_default().push(constant);
            } else {
                self.saw_as_data(text);
            }
        }
        let variables = VariableUse::of(summary);
        for (text, places) in places {
            let suspect = Suspect::new(&places, summary, &variables);
            let name = self.name(text, is_known);
            // What a rule only concludes is as good as a fact.
            name.is_data |= suspect.condition.is_none() && suspect.near.is_none() && !suspect.is_plain(name);
            if !name.is_data || suspect.numeric.is_some() || suspect.is_stray(name) {
                self.suspects.push(suspect);
            }
        }
    }

    /// Whether some fact may have the name, though none was seen to.
    fn may_be_data(&self, name: &NameUse) -> bool {
        name.is_data || self.has_hidden_data || self.loads > name.loads_before
    }

    /// Searches the facts of each predicate once, for the constants whose doubts that would decide.
    pub fn consult(&mut self, definitions: &Definitions, search: Search<'_>) {
        let mut open: HashMap<(String, usize), Vec<usize>> = HashMap::new();
        for (position, suspect) in self.suspects.iter().enumerate() {
            if let Some(condition) = &suspect.condition
                && suspect.is_likely(definitions)
                && self.may_be_data(&self.names[suspect.site.text()])
            {
                open.entry(condition.clone()).or_default().push(position);
            }
        }
        for ((name, arity), positions) in open {
            let constants: Vec<&str> = positions.iter().map(|&position| self.suspects[position].site.text()).collect();
            let found = search(&name, arity, &constants);
            for (number, position) in positions.into_iter().enumerate() {
                self.suspects[position].is_in_facts = found.as_ref().map(|found| found[number]);
            }
        }
    }

    /// Unless this `is_final`, it keeps back what a later fact could clear.
    pub fn due_warnings(&mut self, is_final: bool, definitions: &Definitions) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for suspect in std::mem::take(&mut self.suspects) {
            let name = &self.names[suspect.site.text()];
            if suspect.needs_number(definitions) {
                warnings.push(suspect.warning());
                continue;
            }
            let is_meant = suspect.is_in_facts == Some(true) || name.is_data && !suspect.is_stray(name);
            if is_meant && (is_final || suspect.numeric.is_none()) {
                continue;
            }
            let is_absent = !self.may_be_data(name) || suspect.is_in_facts == Some(false);
            if !name.is_data && suspect.is_plain(name) || is_final && is_absent && suspect.is_likely(definitions) {
                warnings.push(suspect.warning());
            } else if !is_final {
                self.suspects.push(suspect);
            }
        }
        warnings
    }
}

/// How a formula uses its variables.
struct VariableUse<'s> {
    counts: HashMap<&'s str, usize>,
    /// Whether it spells some variable as a word.
    has_wordy_one: bool,
}

impl<'s> VariableUse<'s> {
    fn of(summary: &'s Summary) -> Self {
        let mut counts = HashMap::new();
        for site in &summary.uses {
            *counts.entry(site.text()).or_default() += 1;
        }
        Self { counts, has_wordy_one: summary.variables.iter().any(|variable| !is_short(variable)) }
    }
}

impl Suspect {
    /// A constant that stands in these places of one formula.
    fn new(places: &[&Constant], summary: &Summary, variables: &VariableUse<'_>) -> Self {
        let atoms = places.iter().filter_map(|constant| summary.mentions.get(constant.atom));
        let conditions: Vec<_> = atoms.filter(|atom| matches!(atom.stance, Stance::Asked(_))).collect();
        let numeric = places.iter().find_map(|constant| constant.numeric.clone());
        let near = &places[0].near;
        Self {
            site: places[0].site.clone(),
            spans: places.iter().map(|constant| constant.site.span).collect(),
            list_end: summary.list_end,
            in_question: summary.is_question,
            is_quantified: summary.is_quantified,
            is_implicit: summary.is_implicit,
            is_repeated: places.len() > 1,
            condition: conditions.first().and_then(|atom| atom.name.clone().zip(atom.arity)),
            near: near.clone(),
            beside_unused_variable: summary.has_unused_variable,
            is_near_lone_variable: near.as_deref().is_some_and(|near| variables.counts.get(near) == Some(&1)),
            beside_wordy_variable: variables.has_wordy_one,
            is_link: conditions.len() > 1,
            numeric: numeric.filter(|_| summary.is_quantified && !summary.is_question),
            is_in_facts: None,
        }
    }

    /// Whether only a number can stand where it does.
    fn needs_number(&self, definitions: &Definitions) -> bool {
        match &self.numeric {
            Some(Numeric::Argument(name, arity)) => definitions.get(name, *arity).is_some_and(Known::is_only_computed),
            Some(Numeric::Always) => true,
            None => false,
        }
    }

    /// Whether the rule itself shows the slip, whatever the facts turn out to be.
    fn is_plain(&self, name: &NameUse) -> bool {
        let text = self.site.text();
        !self.in_question
            && (self.beside_unused_variable && (self.near.is_some() || is_short(text))
                || self.is_like_variable(name) && (self.is_repeated || self.is_quantified))
    }

    fn is_like_variable(&self, name: &NameUse) -> bool {
        is_short(self.site.text()) && (name.is_variable || self.site.text().to_lowercase().as_str() >= "u")
    }

    /// Whether it is so like a variable that only the facts of its own antecedent can clear it.
    fn is_stray(&self, name: &NameUse) -> bool {
        self.is_like_variable(name) && self.is_quantified && self.is_repeated && self.condition.is_some()
    }

    /// Whether it is a slip, given that no fact has the name.
    fn is_likely(&self, definitions: &Definitions) -> bool {
        let condition = self.condition.as_ref().and_then(|(name, arity)| definitions.get(name, *arity));
        let matches_no_fact = condition.is_some_and(|known| known.reads.is_none());
        if self.in_question {
            matches_no_fact
        } else if is_short(self.site.text()) {
            self.condition.is_some() && self.is_repeated
                || self.is_quantified && matches_no_fact
                || self.is_near_lone_variable
        } else {
            self.is_quantified
                && (self.near.is_some()
                    || matches_no_fact && (self.is_link || self.is_repeated && self.beside_wordy_variable))
        }
    }

    fn warning(&self) -> Diagnostic {
        let text = self.site.text();
        let advice = match &self.near {
            Some(near) => format!("did you mean the variable `{near}`?"),
            None if self.in_question || self.is_implicit => format!("for a variable, write `?{text}`."),
            None if self.is_quantified => format!("for a variable, add `{text}` to `all(...)`."),
            None => format!("for a variable, put the rule inside `all({text})(...)`."),
        };
        let why = if self.in_question || self.is_implicit { "it has no `?`" } else { "no `all(...)` lists it" };
        let variable = self.near.clone().or((self.in_question || self.is_implicit).then(|| format!("?{text}")));
        let everywhere = |replacement: String| Fix::writing(replacement).at(self.spans.iter().copied());
        let listing = self.list_end.map(|end| Fix::writing(format!(",{text}")).at([Span { start: end, end }]));
        Diagnostic::warning(Code::CONSTANT_LIKE_VARIABLE, format!("`{text}` is a constant here, since {why}"))
            .at(self.site.clone(), "")
            .with_hint(format!("{advice} To show that you mean the constant, write \"{text}\""))
            .with_fixes(variable.map(everywhere))
            .with_fixes(listing)
            .with_fixes([everywhere(format!("\"{text}\""))])
    }
}
