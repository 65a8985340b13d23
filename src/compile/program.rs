//! Everything that has been asserted, as predicates with clauses and facts.

use std::sync::Arc;

use hashbrown::HashMap;

use super::analysis::dependencies;
use super::clause::{Atom, Clause, Literal, Origin};
use super::conclusions::Conclusions;
use super::family::Family;
use super::graph;
use super::higher_order::Template;
use super::lower::Lowered;
use super::modes;
use super::pattern::{Pattern, Var};
use super::predicate::{Best, Key, Name, PredicateId, Predicates};
use super::query::Helpers;
use super::statements::Statements;
use crate::diagnostic::{Code, Diagnostic, Error, Result, Site};
use crate::procedure::Attached;
use crate::term::{Form, TermId, Terms};
use crate::tuning::{Passes, Thresholds};

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub predicates: Predicates,
    pub statements: Arc<Statements>,
    pub conclusions: Conclusions,
    pub(super) unique_bindings: bool,
    pub passes: Passes,
    pub thresholds: Thresholds,
    pub(super) templates: Vec<Template>,
    pub(super) helpers: Helpers,
    /// By the outline that their members share.
    pub(super) families: HashMap<TermId, Family>,
    /// The choices that wait for a predicate, and the place of each that still waits.
    pub(super) dormant: HashMap<Key, Vec<TermId>>,
    pub(super) dormant_sites: HashMap<TermId, Site>,
    /// Rows that the evaluator has not collected yet, end to end. A row of no columns is one zero.
    pub new_facts: HashMap<PredicateId, Vec<TermId>>,
    /// Predicates that gained clauses or their first facts since the evaluator last looked.
    pub redefined: Vec<PredicateId>,
    /// Predicates whose stored facts the evaluator must drop, before it collects the new ones.
    pub emptied: Vec<PredicateId>,
    pub notes: Vec<Diagnostic>,
}

impl Program {
    pub fn attach(&mut self, attached: &Arc<Attached>, terms: &mut Terms) -> Result<()> {
        let signature = &attached.signature;
        let mut key = |name: &str, arity| Ok::<_, Error>(Key::positive(Name::User(terms.text(name)?), arity));
        let own = key(&signature.name, signature.arity())?;
        let mut reads = signature.reads.iter().map(|(name, arity)| key(name, *arity)).collect::<Result<Vec<_>>>()?;
        reads.extend(signature.reads_alternatives.then_some(Key::positive(Name::Alternatives, 2)));
        let reads: Vec<_> = reads.into_iter().map(|key| self.predicates.id(key)).collect();
        reads.iter().for_each(|&read| self.predicates[read].is_read = true);
        let id = self.predicates.id(own);
        (self.predicates[id].attached, self.predicates[id].reads) = (Some(Arc::clone(attached)), reads);
        self.lower_again(terms)
    }

    /// A program with these settings and procedures, and nothing asserted.
    pub fn blank(&self, procedures: &[Arc<Attached>], terms: &mut Terms) -> Result<Self> {
        let mut blank = Self {
            unique_bindings: self.unique_bindings,
            passes: self.passes,
            thresholds: self.thresholds,
            ..Self::default()
        };
        blank.predicates.kept.clone_from(&self.predicates.kept);
        blank.predicates.flaws.clone_from(&self.predicates.flaws);
        procedures.iter().try_for_each(|attached| blank.attach(attached, terms))?;
        Ok(blank)
    }

    /// What the goals of this program are written from.
    pub fn environment<'a>(
        &'a self,
        terms: &'a Terms,
        strategy: &'a super::Reversals,
        statistics: &'a dyn super::Statistics,
    ) -> super::Environment<'a> {
        super::Environment { predicates: &self.predicates, terms, strategy, statistics, passes: self.passes }
    }

    pub fn is_empty(&self) -> bool {
        self.predicates.ids().all(|id| self.predicates[id].is_empty())
    }

    /// Whether facts or rules were asserted under this name, with either sign.
    pub fn defines(&self, name: TermId, arity: usize) -> bool {
        let ids = [false, true].map(|negated| self.predicates.find(Key { name: Name::User(name), arity, negated }));
        ids.into_iter().flatten().any(|id| !self.predicates[id].is_empty())
    }

    pub fn assert(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<()> {
        if self.statements.contains(formula) {
            return Ok(());
        }
        let lowered = self.lower_statement(formula, site, terms)?;
        Arc::make_mut(&mut self.statements).add(formula, site);
        self.conclusions.add(formula, terms);
        if lowered.claimed.is_empty() {
            self.install_statement(formula, lowered, site);
        } else {
            lowered.claimed.iter().for_each(|&predicate| self.claim(predicate, Some(site)));
            self.lower_again(terms)?;
        }
        Ok(())
    }

    /// Adds the rows that `fill` appends, and returns their predicate.
    pub fn add_facts(
        &mut self,
        key: Key,
        site: Option<&Site>,
        terms: &mut Terms,
        fill: impl FnOnce(&mut Vec<TermId>),
    ) -> Result<PredicateId> {
        if let Some((predicate, _)) = self.predicates.procedure(key) {
            self.claim(predicate, site);
            self.lower_again(terms)?;
        }
        let predicate = self.predicates.id(key);
        self.store(predicate, fill);
        Ok(predicate)
    }

    fn store(&mut self, id: PredicateId, fill: impl FnOnce(&mut Vec<TermId>)) {
        let (rows, predicate) = (self.new_facts.entry(id).or_default(), &mut self.predicates[id]);
        let before = rows.len();
        fill(rows);
        if predicate.facts == 0 {
            self.redefined.push(id);
        }
        predicate.facts += (rows.len() - before) / predicate.key.arity.max(1);
        if let Some(links) = predicate.transitivity.as_ref().map(|transitivity| transitivity.links) {
            self.predicates[links].facts = self.predicates[id].facts;
        }
    }

    /// Makes a procedure's predicate the user's own.
    fn claim(&mut self, predicate: PredicateId, site: Option<&Site>) {
        let Some(attached) = self.predicates[predicate].attached.take() else { return };
        let (name, arity) = (&attached.signature.name, attached.signature.arity());
        let message = format!("{name}/{arity} is now your own predicate, and no longer the procedure of that name");
        let note = Diagnostic::note(Code::SHADOWED_PROCEDURE, message);
        self.notes.push(site.into_iter().fold(note, |note, site| note.at(site.clone(), "")));
    }

    pub fn set_unique_bindings(&mut self, on: bool, terms: &mut Terms) -> Result<()> {
        if std::mem::replace(&mut self.unique_bindings, on) == on { Ok(()) } else { self.lower_again(terms) }
    }

    pub fn tune(&mut self, passes: Passes, thresholds: Thresholds, terms: &mut Terms) -> Result<()> {
        self.passes = passes;
        self.thresholds = thresholds;
        self.lower_again(terms)
    }

    pub fn keep(&mut self, name: TermId, best: Best, terms: &mut Terms) -> Result<()> {
        if self.predicates.kept.get(&name).is_some_and(|&other| other != best) {
            return Err(Error::new(Code::INVALID_KEEP, "a predicate can't have both `keep-min` and `keep-max`")
                .with_hint("derive a second predicate for the other one"));
        }
        self.predicates.kept.insert(name, best);
        self.lower_again(terms)
    }

    fn lower_statement(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<Lowered> {
        let lowered =
            self.lower_dormant(formula, site, terms).transpose().unwrap_or_else(|| self.lower(formula, site, terms));
        lowered.map_err(|error| error.or_at(site))
    }

    /// Lowers every statement anew, after a change to what names or variables mean.
    pub fn lower_again(&mut self, terms: &mut Terms) -> Result<()> {
        let emptied = self.predicates.forget_lowered();
        emptied.iter().for_each(|predicate| _ = self.new_facts.remove(predicate));
        self.emptied.extend(emptied);
        self.redefined = self.predicates.ids().collect();
        (self.templates, self.helpers, self.families, self.dormant, self.dormant_sites) = Default::default();
        for (formula, site) in self.statements.placed() {
            let lowered = self.lower_statement(formula, &site, terms)?;
            self.install_statement(formula, lowered, &site);
        }
        Ok(())
    }

    fn install_statement(&mut self, formula: TermId, lowered: Lowered, site: &Site) {
        let footprint = self.footprint(formula, &lowered);
        Arc::make_mut(&mut self.statements).set_footprint(formula, footprint, &lowered, &self.predicates);
        self.install(lowered, site);
    }

    /// `P(x) :- Implied(x, _)`
    fn bridge(&mut self, implied: PredicateId, site: &Site) {
        let Key { name: Name::Implied(name), arity, negated } = self.predicates[implied].key else { return };
        let args: Vec<Pattern> = (0..arity).map(|number| Var(number).into()).collect();
        let relation = self.predicates.id(Key { name: Name::User(name), arity: arity - 1, negated });
        let head = Atom { relation, args: args[..arity - 1].to_vec() };
        let origin = Arc::new(Origin { site: site.clone(), formula: name, names: Vec::new() });
        let body = vec![Literal::Atom(Atom { relation: implied, args })];
        self.add_clause(Clause { head, body, var_count: arity, origin, optional: false });
    }

    /// Whether a clause only copies the rows that formulas state.
    pub fn is_bridge(&self, clause: &Clause) -> bool {
        let first = clause.body.first().and_then(Literal::predicate);
        first.is_some_and(|id| matches!(self.predicates[id].key.name, Name::Implied(_)))
    }

    pub(super) fn install(&mut self, lowered: Lowered, site: &Site) {
        for (predicate, mut rows) in lowered.facts {
            if self.predicates[predicate].facts == 0 {
                self.bridge(predicate, site);
            }
            self.store(predicate, |all| all.append(&mut rows));
        }
        lowered.clauses.into_iter().for_each(|clause| self.add_clause(clause));
    }

    pub(super) fn add_clause(&mut self, clause: Clause) {
        if let Some(template) = Template::of(&clause, &self.predicates) {
            self.templates.push(template);
        } else {
            let head = clause.head.relation;
            self.redefined.push(head);
            self.predicates[head].clauses.push(clause);
            self.predicates.link_last_clause(head);
        }
    }

    /// The listable predicates that rest on these, or on what has changed since the evaluator last
    /// looked. With variables for predicates, there is no telling.
    pub fn affected(&self, changed: Option<PredicateId>, terms: &Terms) -> Option<Vec<PredicateId>> {
        let mut users: HashMap<PredicateId, Vec<PredicateId>> = HashMap::new();
        let mut changed: Vec<PredicateId> =
            self.new_facts.keys().chain(&self.redefined).copied().chain(changed).collect();
        for id in self.predicates.ids() {
            let reads_any = self.predicates[id].attached.as_ref().is_some_and(|attached| attached.signature.reads_any);
            dependencies(&self.predicates[id]).for_each(|used| users.entry(used).or_default().push(id));
            changed.extend(reads_any.then_some(id));
        }
        let reached = graph::components(changed, |id| users.get(&id).into_iter().flatten().copied());
        let is_listable = |&id: &PredicateId| match self.predicates[id].key.name {
            _ if self.predicates[id].is_empty() => false,
            Name::Believed(outline) => matches!(terms.get(outline.unnegated()).form(), Some(Form::AndOr { .. })),
            name => matches!(name, Name::User(_)),
        };
        self.templates.is_empty().then(|| reached.into_iter().flatten().filter(is_listable).collect())
    }

    /// Refuses the first rule that can never give a procedure enough of its arguments.
    pub fn check_modes(&self, terms: &Terms) -> Result<()> {
        let mut clauses = self.predicates.ids().flat_map(|id| &self.predicates[id].clauses);
        clauses.try_for_each(|clause| modes::check(clause, terms))
    }

    /// The places of the rules for `predicate` whose consequent passes `test`.
    pub fn rule_sites(&self, predicate: PredicateId, test: impl Fn(&[Pattern]) -> bool) -> Vec<Site> {
        let clauses = self.predicates[predicate].clauses.iter();
        clauses
            .filter(|clause| !self.is_bridge(clause) && test(&clause.head.args))
            .map(|clause| clause.origin.site.clone())
            .collect()
    }
}
