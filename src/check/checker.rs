//! The [`Checker`]: it shows each statement to the lints, and says when their warnings are due.

use std::slice;
use std::sync::Arc;

use hashbrown::HashSet;

use super::definitions::Definitions;
use super::lints::constants::ConstantLint;
use super::lints::predicates::PredicateLint;
use super::lints::term_like_call::could_be_call;
use super::lints::types::TypeLint;
use super::summary::{Signs, Stance};
use super::visitor::summarize;
use super::{events, sort_by_place};
use crate::compile::{Key, Name};
use crate::context::{Context, Environment};
use crate::diagnostic::{Diagnostic, Site, Source};
use crate::limits::with_stack;
use crate::procedure::Registry;
use crate::syntax::{self, Action, Asking, ContextAction, Formula, Kind};
use crate::term::Terms;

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
#[derive(Clone, Default)]
pub struct Checker {
    definitions: Definitions,
    predicates: PredicateLint,
    constants: ConstantLint,
    types: TypeLint,
    /// Whether a question came since warnings were last given.
    was_asked: bool,
    /// The latest statement, if it failed, and each `load` around it. Nothing after them has run.
    unrun: Vec<Site>,
}

/// Who wrote a statement. What a library or a command asserts is not the user's slip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    User,
    Plugin,
}

/// What becomes of the warnings that a later definition would probably make needless.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Deferred {
    /// They are given, since no more statements come.
    Report,
    /// They wait, unless something has been asked.
    Keep,
}

impl Checker {
    #[cfg(feature = "cli")]
    pub(crate) fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// Whether [`Self::observe_constant`] would learn anything.
    #[inline]
    pub(super) fn doubts_constant(&self, text: &str) -> bool {
        self.constants.is_doubted(text)
    }

    /// Notes a constant in a fact.
    pub(super) fn observe_constant(&mut self, text: &str) {
        self.constants.saw_as_data(text);
    }

    /// Notes the head of an argument of a fact.
    pub(super) fn observe_functor(&mut self, name: &str, arity: usize) {
        self.definitions.add_functor(name, arity);
    }

    /// Notes that a predicate has a fact.
    pub(super) fn observe_predicate(&mut self, name: &str, arity: usize, negated: bool, site: impl FnOnce() -> Site) {
        self.definitions.add_fact(name, arity, negated, site);
    }

    /// Looks at a statement before it runs, and returns the warnings that it gives by itself.
    pub(super) fn observe(
        &mut self,
        action: &Action<'_>,
        author: Author,
        source: &Arc<Source>,
        env: &Environment,
    ) -> Vec<Diagnostic> {
        self.unrun.clear();
        let is_users = author == Author::User;
        match action {
            Action::Assert(formula) if self.observe_fact(formula, source, &env.registry) => return Vec::new(),
            Action::LoadFacts(_) => self.constants.rows_were_loaded(),
            Action::Declare { predicate, columns } => {
                self.definitions.add_fact(&predicate.text, columns.len(), false, || Site::new(source, predicate.span));
            }
            Action::Plugin { .. } | Action::Restore(_) => self.constants.data_were_hidden(),
            Action::Keep { predicate, .. } if is_users => {
                self.predicates.add_kept(&predicate.text, Site::new(source, predicate.span));
            }
            _ => {}
        }
        let Some((formulas, stance)) = formulas_of(action) else { return Vec::new() };
        self.was_asked |= stance != Stance::TOLD;
        let mut warnings = Vec::new();
        for formula in formulas {
            let summary = summarize(formula, stance, source, env.vocabulary());
            self.predicates.add(&summary, is_users, &self.definitions);
            self.definitions.add_formula(&summary, is_users);
            self.constants.add(&summary, is_users, &|name| env.terms.find_text(name).is_some());
            if is_users {
                self.types.add(&summary);
                warnings.extend(summary.warnings);
            }
        }
        warnings
    }

    /// Notes a question from a program. Only its predicates are looked at, and only if it was `unanswered`: a search
    /// of the facts for a constant would cost far more than the question.
    pub(crate) fn observe_question(&mut self, unanswered: Option<&str>, env: &Environment) {
        self.was_asked = true;
        let Some(text) = unanswered else { return };
        let source = Source::new("<question>", text);
        if let Ok(question) = syntax::question(&source, &env.watch) {
            let summary = summarize(&question.formula, Stance::Asked(Signs::BOTH), &source, env.vocabulary());
            self.predicates.add(&summary, true, &self.definitions);
        }
    }

    /// A short cut, which allocates nothing, for the facts of which large files are made.
    fn observe_fact(&mut self, formula: &Formula<'_>, source: &Arc<Source>, registry: &Registry) -> bool {
        let Kind::Apply(head, arguments) = &formula.kind else { return false };
        let Kind::Name(name) = head.kind else { return false };
        let is_plain = arguments.iter().all(|argument| self.observe_data(argument, registry));
        if is_plain {
            self.definitions.add_fact(name, arguments.len(), false, || Site::new(source, head.span));
        }
        is_plain
    }

    /// Notes the names in an argument, and returns whether it has nothing else.
    fn observe_data(&mut self, term: &Formula<'_>, registry: &Registry) -> bool {
        match &term.kind {
            Kind::Name(name) => self.constants.saw_as_data(name),
            Kind::Quoted(text) => self.constants.saw_as_data(text),
            Kind::Number(_) => {}
            Kind::Not(inner) => return with_stack(|| self.observe_data(inner, registry)),
            Kind::Set(members) => {
                return with_stack(|| members.iter().all(|member| self.observe_data(member, registry)));
            }
            Kind::Apply(head, arguments)
                if let Kind::Name(name) = head.kind
                    && !could_be_call(name, arguments.len(), registry) =>
            {
                self.definitions.add_functor(name, arguments.len());
                return with_stack(|| arguments.iter().all(|argument| self.observe_data(argument, registry)));
            }
            _ => return false,
        }
        true
    }

    /// Learns of the procedures, and of the predicates that no statement that it saw has defined.
    pub(crate) fn learn_definitions(&mut self, context: &Context, env: &Environment) {
        for signature in env.registry.procedures().iter().map(|attached| &attached.signature) {
            self.definitions.add_procedure(&signature.name, signature.arity(), &signature.reads);
        }
        if self.predicates.has_unmet_uses() {
            events::define(&mut self.definitions, context, env);
        }
        for library in env.registry.libraries() {
            for (name, arity) in &library.predicates {
                let hint = format!("`load {}` brings in the rules for `{name}`", library.name);
                self.predicates.offer(name, *arity, &library.name, hint);
            }
            for signature in library.procedures.iter().map(|attached| &attached.signature) {
                let hint = format!("`load {}` brings in the procedure `{}`", library.name, signature.name);
                self.predicates.offer(&signature.name, signature.arity(), &library.name, hint);
            }
        }
        let predicates = &context.program().predicates;
        for predicate in predicates.ids().map(|id| &predicates[id]) {
            if let Name::User(name) = predicate.key.name
                && !predicate.is_empty()
                && let Some(name) = env.terms.symbol_text(name)
            {
                let known = self.definitions.entry(name, predicate.key.arity);
                if predicate.key.negated {
                    known.signs.fails = true;
                } else if predicate.facts > 0 || predicate.clauses.len() > known.circular_rules {
                    known.signs.holds = true;
                }
            }
        }
        for name in context.source_map().rowless() {
            self.predicates.excuse(name);
        }
    }

    /// Notes that a statement has ended the run with an error.
    pub(super) fn note_failure(&mut self, site: &Site) {
        self.unrun.push(site.clone());
    }

    /// Takes it that a statement which could not be read or run may have defined any name in it.
    pub(super) fn excuse(&mut self, text: &str) {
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
            self.excuse_text(text);
        }
    }

    /// Takes it that statements which will not run may define any name in them, or in what they load.
    #[cfg(feature = "cli")]
    pub(super) fn excuse_text(&mut self, text: &str) {
        if text.contains("load") || text.contains("demo") { self.excuse_all() } else { self.excuse(text) }
    }

    /// Takes it that a file which could not be loaded may have defined anything.
    pub(crate) fn excuse_all(&mut self) {
        self.predicates.excuse_all();
        self.constants.data_were_hidden();
    }

    /// Takes it that a predicate has more rows than the knowledge base was given. In the `typed` columns, they
    /// have the type of those that it has.
    #[cfg(feature = "cli")]
    pub(super) fn note_unread(&mut self, predicate: &str, typed: Vec<usize>) {
        let known = self.definitions.unread.entry_ref(predicate).or_insert_with(|| typed.clone());
        known.retain(|position| typed.contains(position));
        self.constants.data_were_hidden();
    }

    /// Notes that the knowledge base is not given the latest rule.
    #[cfg(feature = "cli")]
    pub(super) fn note_rule_left_out(&mut self) {
        self.definitions.lacks_rules = true;
    }

    /// Forgets what was defined, as the knowledge base is about to.
    pub(super) fn clear(&mut self) {
        self.predicates.clear();
        self.definitions = Definitions::default();
        self.constants = ConstantLint::default();
    }

    /// Whether [`due_warnings`](Self::due_warnings) would need to know what the knowledge base defines.
    pub(crate) fn has_doubts(&self) -> bool {
        self.predicates.has_doubts(self.was_asked)
            || self.was_asked && (self.constants.has_suspects() || self.types.has_doubts())
    }

    /// The warnings that had to wait for the end of the input.
    pub(crate) fn last_warnings(&mut self, context: &Context, env: &Environment) -> Vec<Diagnostic> {
        self.learn_definitions(context, env);
        self.due_warnings(Deferred::Report, context, env)
    }

    /// The warnings that are due, in the order of the text, once the checker has learned what is defined.
    pub(crate) fn due_warnings(&mut self, deferred: Deferred, context: &Context, env: &Environment) -> Vec<Diagnostic> {
        let is_final = std::mem::take(&mut self.was_asked) || deferred == Deferred::Report;
        if is_final {
            let search = |name: &str, arity, constants: &[&str]| match self.definitions.is_partial(name, arity, None) {
                true => None,
                false => search_facts(name, arity, constants, context, &env.terms),
            };
            self.constants.consult(&self.definitions, &search);
        }
        let mut warnings = self.predicates.due_warnings(is_final, &mut self.definitions);
        warnings.extend(self.constants.due_warnings(is_final, &self.definitions));
        if is_final {
            warnings.extend(self.types.due_warnings(&self.definitions, context, env));
        }
        sort_by_place(&mut warnings, |warning| warning);
        warnings
    }
}

/// The formulas in a statement that the lints look at, and how the statement uses them.
fn formulas_of<'a, 's>(action: &'a Action<'s>) -> Option<(&'a [Formula<'s>], Stance)> {
    let (formula, signs) = match action {
        Action::Assert(formula) | Action::AssertAndInfer(formula) => {
            return Some((slice::from_ref(formula), Stance::TOLD));
        }
        Action::Context(ContextAction::Define { hypotheses, .. } | ContextAction::Add { hypotheses, .. }) => {
            return Some((hypotheses, Stance::TOLD));
        }
        Action::Ask(question) => match question.kind {
            Asking::False | Asking::FalseBindings => (&question.formula, Signs::BOTH),
            Asking::Both if !is_conjunction(&question.formula) => (&question.formula, Signs::BOTH),
            _ => (&question.formula, Signs::TRUE),
        },
        Action::Expect { question, .. } => (&question.formula, Signs::BOTH),
        Action::Why(formula) | Action::Lookup(formula) => (formula, Signs::BOTH),
        _ => return None,
    };
    Some((slice::from_ref(formula), Stance::Asked(signs)))
}

fn is_conjunction(formula: &Formula<'_>) -> bool {
    matches!(&formula.kind, Kind::AndOr { min, members, .. } if *min as usize == members.len())
}

/// For each constant, whether a predicate's facts have it at any depth. There is no telling if it has rules.
fn search_facts(name: &str, arity: usize, constants: &[&str], context: &Context, terms: &Terms) -> Option<Vec<bool>> {
    let predicates = &context.program().predicates;
    let id = predicates.find(Key::positive(Name::User(terms.find_text(name)?), arity))?;
    if predicates[id].facts == 0 || !predicates[id].clauses.is_empty() {
        return None;
    }
    let wanted: Vec<_> = constants.iter().map(|constant| terms.find_text(constant)).collect();
    let mut missing: HashSet<_> = wanted.iter().flatten().copied().collect();
    let mut opened = HashSet::new();
    let mut pending = context.fact_cells(id);
    while !missing.is_empty()
        && let Some(term) = pending.pop()
    {
        match terms.parts(term.unnegated()) {
            Some((_, parts)) if opened.insert(term) => pending.extend(parts),
            _ => _ = missing.remove(&term.unnegated()),
        }
    }
    Some(wanted.iter().map(|id| id.is_some_and(|id| !missing.contains(&id))).collect())
}
