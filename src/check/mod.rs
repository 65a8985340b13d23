//! Warnings about slips that are legal, and would otherwise give a silent "unknown".
//!
//! Each statement is surveyed as it runs. A slip within one statement is reported at once. Whether a name is defined
//! can depend on what comes later, so those doubts wait until the input ends.

mod constants;
mod predicates;
pub(crate) mod survey;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Error, Site, Source};
use crate::limits::with_stack;
use crate::procedure::Registry;
use crate::syntax::{Action, Asking, ContextAction, Formula, Kind, Question, Statement};
use constants::{Constants, Search};
pub(crate) use predicates::Predicates;
use survey::{Signs, Stance, Survey};

/// Watches the statements that a knowledge base runs, and warns about probable slips: a predicate that nothing
/// defines, a wrong arity, a variable that is left out of `all` or never used, `=>` for `&=>`, and `~` for `unproven`.
///
/// ```
/// use belfrog::{Checker, KnowledgeBase, Script};
///
/// let (mut kb, mut checker) = (KnowledgeBase::new(), Checker::default());
/// let script = Script::bytes("pond", b"Frog(fay). all(x)(Forg(x) => Swims(x)).")?;
/// let faults = kb.check(&[script], &mut checker);
/// assert_eq!(faults.errors.len(), 0);
/// assert_eq!(faults.warnings[0].hint.as_deref(), Some("did you mean `Frog`?"));
/// # Ok::<(), belfrog::Error>(())
/// ```
#[derive(Default)]
pub struct Checker {
    pub(crate) predicates: Predicates,
    constants: Constants,
    /// How many built-in libraries and commands are running. What they assert is not the user's slip.
    pub(crate) built_in_depth: usize,
    /// Whether a question came since the doubts were last settled.
    was_asked: bool,
    pub(crate) purpose: Purpose,
    /// The errors that were passed over so far.
    pub(crate) errors: Vec<Error>,
    /// The names, as written, of the files that are not there, but that an `into` would have written.
    pub(crate) unwritten: Vec<String>,
    /// The latest statement, if it failed, and each `load` around it. Nothing after them has run.
    pub(crate) unrun: Vec<Site>,
}

/// Why statements are being run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To answer their questions.
    #[default]
    Answer,
    /// To find their faults. Questions are only compiled, and an error stops nothing.
    Check,
    /// For their facts and rules alone. Questions and expectations are skipped, and an error stops nothing.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only pictures need it"))]
    Load,
}

/// What [`KnowledgeBase::check`](crate::KnowledgeBase::check) found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Faults {
    /// Each error, failed expectation and contradiction.
    pub errors: Vec<Error>,
    /// Each warning and note.
    pub warnings: Vec<Diagnostic>,
}

impl Checker {
    /// Looks at a statement before it runs, and returns the slips within it. `is_known` says whether the knowledge
    /// base has met a symbol.
    pub(crate) fn observe(
        &mut self,
        statement: &Statement<'_>,
        source: &Arc<Source>,
        registry: &Registry,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Vec<Diagnostic> {
        self.unrun.clear();
        let asked = Stance::Asked(Signs::BOTH);
        let (formulas, stance) = match &statement.action {
            Action::Assert(formula) if self.observe_fact(formula, source) => return Vec::new(),
            Action::Assert(formula) | Action::AssertAndInfer(formula) => (std::slice::from_ref(formula), Stance::TOLD),
            Action::Context(ContextAction::Define { hypotheses, .. } | ContextAction::Add { hypotheses, .. }) => {
                (&hypotheses[..], Stance::TOLD)
            }
            Action::Ask(question) if matches!(question.kind, Asking::False | Asking::FalseBindings) => {
                (std::slice::from_ref(&question.formula), asked)
            }
            Action::Ask(question) if question.kind == Asking::Both && !is_conjunction(&question.formula) => {
                (std::slice::from_ref(&question.formula), asked)
            }
            Action::Ask(question) => (std::slice::from_ref(&question.formula), Stance::Asked(Signs::TRUE)),
            Action::Expect { question: Question { formula, .. }, .. }
            | Action::Why(formula)
            | Action::Lookup(formula) => (std::slice::from_ref(formula), asked),
            Action::LoadFacts(_) => {
                self.constants.rows_were_loaded();
                return Vec::new();
            }
            Action::Plugin { .. } => {
                self.constants.plugin_ran();
                return Vec::new();
            }
            Action::Keep { predicate, .. } if self.built_in_depth == 0 => {
                self.predicates.add_kept(&predicate.text, Site::new(source, predicate.span));
                return Vec::new();
            }
            _ => return Vec::new(),
        };
        self.was_asked |= stance != Stance::TOLD;
        let (mut slips, is_users) = (Vec::new(), self.built_in_depth == 0);
        for formula in formulas {
            let mut survey = Survey::of(formula, stance, source, registry);
            self.predicates.add(&survey, is_users);
            self.constants.add(&survey, is_users, is_known);
            slips.extend(std::mem::take(&mut survey.slips).into_iter().filter(|_| is_users));
        }
        slips
    }

    /// A short cut, which allocates nothing, for the facts of which large files are made.
    fn observe_fact(&mut self, formula: &Formula<'_>, source: &Arc<Source>) -> bool {
        let Kind::Apply(head, arguments) = &formula.kind else { return false };
        let Kind::Name(name) = head.kind else { return false };
        self.observe_predicate(name, arguments.len(), false, || Site::new(source, head.span));
        arguments.iter().all(|argument| self.observe_data(argument))
    }

    /// Notes that a predicate has a fact.
    pub(crate) fn observe_predicate(&mut self, name: &str, arity: usize, negated: bool, site: impl FnOnce() -> Site) {
        self.predicates.add_fact(name, arity, negated, site);
    }

    /// Notes the head of an argument of a fact.
    pub(crate) fn observe_functor(&mut self, name: &str, arity: usize) {
        self.predicates.entry(name, arity).is_data = true;
    }

    /// Notes a constant in a fact.
    pub(crate) fn observe_constant(&mut self, text: &str) {
        self.constants.saw_as_data(text);
    }

    /// Whether [`Self::observe_constant`] would learn anything.
    #[inline]
    pub(crate) fn doubts_constant(&self, text: &str) -> bool {
        self.constants.is_doubted(text)
    }

    /// Notes the names in an argument, and returns whether it has nothing else.
    fn observe_data(&mut self, term: &Formula<'_>) -> bool {
        match &term.kind {
            Kind::Name(name) => self.constants.saw_as_data(name),
            Kind::Quoted(text) => self.constants.saw_as_data(text),
            Kind::Number(_) => {}
            Kind::Not(inner) => return with_stack(|| self.observe_data(inner)),
            Kind::Set(members) => return with_stack(|| members.iter().all(|member| self.observe_data(member))),
            Kind::Apply(head, arguments) if let Kind::Name(name) = head.kind => {
                self.observe_functor(name, arguments.len());
                return with_stack(|| arguments.iter().all(|argument| self.observe_data(argument)));
            }
            _ => return false,
        }
        true
    }

    /// Takes it that a statement which could not be read or run may have defined any name in it.
    pub(crate) fn excuse(&mut self, text: &str) {
        for word in text.split(|c: char| c.is_whitespace() || "(){},~:\"".contains(c)) {
            let word = word.trim_end_matches(['.', '!']);
            self.predicates.excuse(word);
            self.constants.saw_as_data(word);
        }
    }

    /// Takes it that what an error kept from running may have defined any name in it. `sources` start with the one
    /// that failed.
    #[cfg(feature = "cli")]
    pub(crate) fn excuse_unrun<'s>(&mut self, sources: impl Iterator<Item = &'s str>) {
        let unrun = std::mem::take(&mut self.unrun);
        let mut texts: Vec<&str> = unrun.iter().map(|site| &site.source.text[site.span.start..]).collect();
        for source in sources.skip(usize::from(!unrun.is_empty())) {
            texts.push(source);
        }
        for text in texts {
            // These bring in names that the text does not show.
            if text.contains("load") || text.contains("demo") { self.excuse_all() } else { self.excuse(text) }
        }
    }

    /// Takes it that a file which could not be loaded may have defined anything.
    pub(crate) fn excuse_all(&mut self) {
        self.predicates.excuse_all();
        self.constants.plugin_ran();
    }

    /// Forgets what was defined, as the knowledge base is about to.
    pub(crate) fn clear(&mut self) {
        self.predicates.clear();
        self.constants = Constants::default();
    }

    /// Whether [`settle`](Self::settle) would need to know what the knowledge base defines.
    #[cfg(feature = "cli")]
    pub(crate) fn has_doubts(&self) -> bool {
        self.predicates.has_doubts(self.was_asked) || self.was_asked && self.constants.has_suspects()
    }

    /// Reports the doubts that are left, in the order of the text. While more statements may come and nothing has
    /// been asked, it keeps those that a later definition would probably settle.
    pub(crate) fn settle(&mut self, more_may_come: bool, search: Search<'_>) -> Vec<Diagnostic> {
        let is_final = std::mem::take(&mut self.was_asked) || !more_may_come;
        if is_final {
            self.constants.consult(&self.predicates, search);
        }
        let mut warnings = self.predicates.settle(is_final);
        warnings.extend(self.constants.settle(is_final, &self.predicates));
        sort_by_place(&mut warnings, |warning| warning);
        warnings
    }
}

fn is_conjunction(formula: &Formula<'_>) -> bool {
    matches!(&formula.kind, Kind::AndOr { min, members, .. } if *min as usize == members.len())
}

/// Sorts by file, in order of first mention, and then by position.
pub(crate) fn sort_by_place<T>(items: &mut [T], diagnostic: impl Fn(&T) -> &Diagnostic) {
    let mut files = hashbrown::HashMap::new();
    items.sort_by_cached_key(|item| {
        let (site, _) = diagnostic(item).sites.first()?;
        let next = files.len();
        Some((*files.entry(Arc::as_ptr(&site.source)).or_insert(next), site.span.start))
    });
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let length = folded.chars().count();
    let most = if length < 3 { 0 } else { (length / 3).min(3) };
    let comparable = candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= 6);
    let distances = comparable.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    distances.filter(|&(distance, _)| distance <= most).min().map(|(_, other)| other)
}
