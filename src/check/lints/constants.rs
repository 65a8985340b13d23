//! Constants that were probably meant as variables.

use hashbrown::HashMap;

use super::predicates::{Definition, Predicates};
use super::survey::{Constant, Numeric, Stance, Survey};
use crate::diagnostic::{Code, Diagnostic, Site};

/// Says for each of some constants whether the facts of a name and an arity have it, if facts are all that those have.
pub(crate) type Search<'a> = &'a dyn Fn(&str, usize, &[&str]) -> Option<Vec<bool>>;

/// What is known of a name that a rule or a question has.
#[derive(Default)]
struct Name {
    is_data: bool,
    is_variable: bool,
    /// How many data files came before it. Those that come later are not searched.
    loads_before: usize,
}

struct Suspect {
    site: Site,
    in_question: bool,
    is_quantified: bool,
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

#[derive(Default)]
pub(super) struct Constants {
    names: HashMap<String, Name>,
    suspects: Vec<Suspect>,
    loads: usize,
    /// A plugin keeps its data to itself.
    has_hidden_data: bool,
}

/// What people write in a question for the value that they want to know.
const UNKNOWNS: [&str; 10] = ["x", "y", "z", "who", "whom", "what", "which", "where", "when", "anyone"];

/// Whether this is spelled as variables usually are, like `y` or `n2`.
fn is_short(name: &str) -> bool {
    matches!(name.as_bytes(), [letter] | [letter, b'0'..=b'9'] if letter.is_ascii_alphabetic())
}

impl Constants {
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

    #[cfg(feature = "cli")]
    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    pub fn rows_were_loaded(&mut self) {
        self.loads += 1;
    }

    pub fn plugin_ran(&mut self) {
        self.has_hidden_data = true;
    }

    fn name(&mut self, text: &str, is_known: &dyn Fn(&str) -> bool) -> &mut Name {
        let loads_before = self.loads;
        self.names.entry_ref(text).or_insert_with(|| Name { is_data: is_known(text), is_variable: false, loads_before })
    }

    pub fn add(&mut self, survey: &Survey, is_users: bool, is_known: &dyn Fn(&str) -> bool) {
        survey.variables.iter().for_each(|variable| self.name(variable, is_known).is_variable = true);
        survey.quoted.iter().for_each(|text| self.saw_as_data(text));
        let propositions = survey.mentions.iter().filter(|mention| mention.arity == Some(0) && !survey.is_question);
        propositions.filter_map(|mention| mention.name.as_deref()).for_each(|name| self.saw_as_data(name));
        let mut uses: HashMap<&str, usize> = HashMap::new();
        survey.uses.iter().for_each(|site| *uses.entry(site.text()).or_default() += 1);
        let beside_wordy_variable = survey.variables.iter().any(|variable| !is_short(variable));
        let is_rule = survey.is_quantified && !survey.scopes.is_empty()
            || survey.scopes.iter().any(|scope| scope.choice.is_none());
        let mut places: HashMap<&str, Vec<&Constant>> = HashMap::new();
        for constant in &survey.constants {
            let text = constant.site.text();
            let is_suspect = match survey.is_question {
                true => UNKNOWNS.iter().any(|unknown| unknown.eq_ignore_ascii_case(text)),
                false => is_rule,
            };
            if is_suspect && is_users { places.entry(text).or_default().push(constant) } else { self.saw_as_data(text) }
        }
        for (text, places) in places {
            let atoms = places.iter().filter_map(|constant| survey.mentions.get(constant.atom));
            let mut conditions = atoms.filter(|atom| matches!(atom.stance, Stance::Asked(_)));
            let numeric = places.iter().find_map(|constant| constant.numeric.clone());
            let condition = conditions.next();
            let suspect = Suspect {
                site: places[0].site.clone(),
                in_question: survey.is_question,
                is_quantified: survey.is_quantified,
                is_repeated: places.len() > 1,
                condition: condition.and_then(|atom| atom.name.clone().zip(atom.arity)),
                near: places[0].near.clone(),
                beside_unused_variable: survey.has_unused_variable,
                is_near_lone_variable: places[0].near.as_deref().is_some_and(|near| uses.get(near) == Some(&1)),
                beside_wordy_variable,
                is_link: conditions.next().is_some(),
                numeric: numeric.filter(|_| survey.is_quantified && !survey.is_question),
                is_in_facts: None,
            };
            let name = self.name(text, is_known);
            // What a rule only concludes is as good as a fact.
            name.is_data |= suspect.condition.is_none() && suspect.near.is_none() && !suspect.is_plain(name);
            if !name.is_data || suspect.numeric.is_some() || suspect.is_stray(name) {
                self.suspects.push(suspect);
            }
        }
    }

    /// Searches the facts of each predicate once, for the constants whose doubts that would decide.
    pub fn consult(&mut self, predicates: &Predicates, search: Search<'_>) {
        let mut open: HashMap<(String, usize), Vec<&mut Suspect>> = HashMap::new();
        for suspect in self.suspects.iter_mut().filter(|suspect| suspect.is_likely(predicates)) {
            let name = &self.names[suspect.site.text()];
            let may_be_data = name.is_data || self.has_hidden_data || self.loads > name.loads_before;
            if let Some(condition) = suspect.condition.clone().filter(|_| may_be_data) {
                open.entry(condition).or_default().push(suspect);
            }
        }
        for ((name, arity), suspects) in open {
            let found = search(&name, arity, &suspects.iter().map(|suspect| suspect.site.text()).collect::<Vec<_>>());
            for (position, suspect) in suspects.into_iter().enumerate() {
                suspect.is_in_facts = found.as_ref().map(|found| found[position]);
            }
        }
    }

    pub fn due_warnings(&mut self, is_final: bool, predicates: &Predicates) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for suspect in std::mem::take(&mut self.suspects) {
            let name = &self.names[suspect.site.text()];
            let needs_number = suspect.numeric.as_ref().is_some_and(|numeric| match numeric {
                Numeric::Argument(name, arity) => {
                    predicates.get(name, *arity).is_some_and(Definition::is_only_computed)
                }
                Numeric::FoldResult => true,
            });
            if needs_number {
                warnings.push(suspect.warning());
                continue;
            }
            let is_meant = suspect.is_in_facts == Some(true) || name.is_data && !suspect.is_stray(name);
            if is_meant && (is_final || suspect.numeric.is_none()) {
                continue;
            }
            let may_be_data = name.is_data || self.has_hidden_data || self.loads > name.loads_before;
            let is_absent = !may_be_data || suspect.is_in_facts == Some(false);
            if !name.is_data && suspect.is_plain(name) || is_final && is_absent && suspect.is_likely(predicates) {
                warnings.push(suspect.warning());
            } else if !is_final {
                self.suspects.push(suspect);
            }
        }
        warnings
    }
}

impl Suspect {
    /// Whether the rule itself shows the slip, whatever the facts turn out to be.
    fn is_plain(&self, name: &Name) -> bool {
        let text = self.site.text();
        !self.in_question
            && (self.beside_unused_variable && (self.near.is_some() || is_short(text))
                || self.is_like_variable(name) && (self.is_repeated || self.is_quantified))
    }

    fn is_like_variable(&self, name: &Name) -> bool {
        is_short(self.site.text()) && (name.is_variable || self.site.text().to_lowercase().as_str() >= "u")
    }

    /// Whether it is so like a variable that only the facts of its own antecedent can clear it.
    fn is_stray(&self, name: &Name) -> bool {
        self.is_like_variable(name) && self.is_quantified && self.is_repeated && self.condition.is_some()
    }

    /// Whether it is a slip, given that no fact has the name.
    fn is_likely(&self, predicates: &Predicates) -> bool {
        let condition = self.condition.as_ref().and_then(|(name, arity)| predicates.get(name, *arity));
        let matches_no_fact = condition.is_some_and(|definition| definition.reads.is_none());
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
            None if self.in_question => format!("for a variable, write `?{text}`."),
            None if self.is_quantified => format!("for a variable, add `{text}` to `all(...)`."),
            None => format!("for a variable, put the rule inside `all({text})(...)`."),
        };
        let why = if self.in_question { "it has no `?`" } else { "no `all(...)` lists it" };
        Diagnostic::warning(Code::CONSTANT_LIKE_VARIABLE, format!("`{text}` is a constant here, since {why}"))
            .at(self.site.clone(), "")
            .with_hint(format!("{advice} To show that you mean the constant, write \"{text}\""))
    }
}
