//! Everything that has been asserted, as predicates with clauses and facts.

mod conclusions;
mod dependents;
mod flawed_files;
mod higher_order;
mod inquiries;
mod proof_helpers;
mod query;
mod recursions;
mod retract;
mod statements;
mod thinned_sets;
mod twins;
mod validate;
mod waiting;

use std::sync::Arc;

use hashbrown::HashMap;

use crate::compile::analysis::{Closures, TransitiveRule};
use crate::compile::env::CompileEnv;
use crate::compile::ir::{
    Atom, Best, Change, Clause, DataFlaws, Declaration, Key, Literal, Name, Origin, Pattern, PredicateId, Predicates,
    first_vars, has_draws,
};
use crate::compile::logical::{Reversals, Statistics};
use crate::compile::lower::{Lowered, LoweringOptions};
use crate::compile::rewrite::{Memory, Statement, Timing, rewrite_statement};
use crate::diagnostic::{Code, Diagnostic, Error, Result, Site};
use crate::procedure::Attached;
use crate::term::{TermId, Terms, row_width};
use crate::tuning::{Passes, Thresholds};
use conclusions::Conclusions;
use higher_order::Template;
use inquiries::Inquiry;
pub(crate) use proof_helpers::Listing;
pub(crate) use query::Query;
use query::QueryHelpers;
use recursions::Recursions;
pub(crate) use recursions::{Cause, Link, Misses, Outline, Settlement, Source};
use statements::{Footprint, Statements};
use thinned_sets::ThinnedSets;
pub(crate) use twins::{Twins, uncertain_read};
use waiting::Waiting;

/// How often the hypotheses have changed. Helpers that questions add don't count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Edition {
    pub rules: u64,
    pub facts: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Program {
    pub edition: Edition,
    pub predicates: Predicates,
    pub statements: Arc<Statements>,
    pub conclusions: Conclusions,
    pub thinned_sets: ThinnedSets,
    pub recursions: Recursions,
    unique_bindings: bool,
    pub passes: Passes,
    pub thresholds: Thresholds,
    /// What the passes remember of the statements so far.
    memory: Memory,
    closures: Closures,
    templates: Vec<Template>,
    helpers: QueryHelpers,
    inquiries: HashMap<Inquiry, PredicateId>,
    waiting: Waiting,
    /// Rows that the evaluator has not collected yet, end to end. A row of no columns is one zero.
    pub new_facts: HashMap<PredicateId, Vec<TermId>>,
    /// The changes to definitions since the evaluator last looked.
    pub redefined: Vec<(PredicateId, Change)>,
    /// Predicates whose stored facts the evaluator must drop, before it collects the new ones.
    pub emptied: Vec<PredicateId>,
    notes: Vec<Diagnostic>,
}

impl Program {
    pub fn attach(&mut self, attached: &Arc<Attached>, terms: &mut Terms) -> Result<()> {
        let signature = &attached.signature;
        let own = Key::positive(Name::User(terms.text(&signature.name)?), signature.arity());
        let mut reads = Vec::new();
        for (name, arity) in &signature.reads {
            reads.push(self.predicates.id(Key::positive(Name::User(terms.text(name)?), *arity)));
        }
        if signature.reads_alternatives {
            reads.push(self.predicates.id(Key::positive(Name::Alternatives, 2)));
        }
        for &read in &reads {
            self.predicates[read].is_read = true;
        }
        if signature.ranges_over.is_some() {
            self.predicates.ranging.push((terms.text(&signature.name)?, signature.arity()));
        }
        let id = self.predicates.id(own);
        self.predicates[id].attached = Some(Arc::clone(attached));
        self.predicates[id].reads = reads;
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
        blank.predicates.typed.clone_from(&self.predicates.typed);
        blank.predicates.flaws.clone_from(&self.predicates.flaws);
        for attached in procedures {
            blank.attach(attached, terms)?;
        }
        Ok(blank)
    }

    /// What the goals of this program are written from.
    pub fn environment<'a>(
        &'a self,
        terms: &'a Terms,
        reversals: &'a Reversals,
        statistics: &'a dyn Statistics,
    ) -> CompileEnv<'a> {
        let Self { predicates, closures, passes, thresholds, .. } = self;
        CompileEnv { predicates, closures, terms, reversals, statistics, passes: *passes, thresholds }
    }

    fn lowering_options(&self) -> LoweringOptions {
        LoweringOptions { unique_bindings: self.unique_bindings, thresholds: self.thresholds }
    }

    /// The clause that makes a predicate transitive.
    pub fn transitive_rule(&self, predicate: PredicateId) -> Option<&TransitiveRule> {
        self.closures.transitive_rule(predicate)
    }

    /// Forgets `keep-min`, `keep-max`, types and the flaws of files, which a [`blank`](Self::blank) program would inherit.
    pub fn forget_declarations(&mut self) {
        self.predicates.kept.clear();
        self.predicates.typed.clear();
        self.predicates.flaws = DataFlaws::default();
    }

    pub fn take_notes(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.notes)
    }

    /// A predicate's facts that the evaluator has not collected yet, end to end.
    pub fn uncollected_facts(&self, predicate: PredicateId) -> &[TermId] {
        self.new_facts.get(&predicate).map_or(&[], Vec::as_slice)
    }

    pub fn is_empty(&self) -> bool {
        self.predicates.ids().all(|id| self.predicates[id].is_empty())
    }

    /// Whether facts or rules were asserted under this name, with either sign.
    pub fn defines(&self, name: TermId, arity: usize) -> bool {
        self.predicates.defines(name, arity)
    }

    pub fn assert(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<()> {
        if let Some(first) = self.statements.site(formula) {
            let is_elsewhere =
                (first.file(), first.line(), first.column()) != (site.file(), site.line(), site.column());
            if is_elsewhere && has_draws(terms, formula) {
                self.notes.push(repeated_draw(first, site));
            }
            return Ok(());
        }
        self.edition.rules += 1;
        let lowered = self.lower_statement(formula, site, terms)?;
        for (&id, cells) in &lowered.facts {
            self.check_types(self.predicates[id].key, cells, Some(site), terms)?;
        }
        Arc::make_mut(&mut self.statements).add(formula, site);
        self.conclusions.add(formula, terms);
        if lowered.claimed.is_empty() {
            self.install_statement(formula, lowered, site);
        } else {
            for &predicate in &lowered.claimed {
                self.claim(predicate, Some(site));
            }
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
        self.edition.facts += 1;
        let predicate = self.predicates.id(key);
        self.store(predicate, fill);
        Ok(predicate)
    }

    fn store(&mut self, id: PredicateId, fill: impl FnOnce(&mut Vec<TermId>)) {
        self.note_new_facts(id);
        self.store_rows(id, fill);
    }

    fn store_rows(&mut self, id: PredicateId, fill: impl FnOnce(&mut Vec<TermId>)) {
        let rows = self.new_facts.entry(id).or_default();
        let predicate = &mut self.predicates[id];
        let before = rows.len();
        fill(rows);
        if predicate.facts == 0 {
            self.redefined.extend([id].into_iter().chain(predicate.links).map(|id| (id, Change::FirstFacts)));
        }
        predicate.facts += (rows.len() - before) / row_width(predicate.key.arity);
        if let Some(links) = predicate.links {
            self.predicates[links].facts = self.predicates[id].facts;
        }
    }

    /// Has the rules of these predicates written anew.
    fn redefine(&mut self, predicates: impl IntoIterator<Item = PredicateId>) {
        for id in predicates {
            self.redefined.extend([id].into_iter().chain(self.predicates[id].links).map(|id| (id, Change::Other)));
        }
    }

    /// Makes a procedure's predicate the user's own.
    fn claim(&mut self, predicate: PredicateId, site: Option<&Site>) {
        let Some(attached) = self.predicates[predicate].attached.take() else { return };
        if let key @ Key { name: Name::User(name), .. } = self.predicates[predicate].key {
            let shadowed = self.predicates.id(Key { name: Name::Shadowed(name), ..key });
            self.predicates[shadowed].attached = Some(Arc::clone(&attached));
            self.predicates[shadowed].reads = self.predicates[predicate].reads.clone();
        }
        let name = &attached.signature.name;
        let arity = attached.signature.arity();
        let message = format!("{name}/{arity} is now your own predicate, and no longer the procedure of that name");
        let note = Diagnostic::note(Code::SHADOWED_PROCEDURE, message);
        self.notes.push(match site {
            Some(site) => note.at(site.clone(), ""),
            None => note,
        });
    }

    pub fn has_unique_bindings(&self) -> bool {
        self.unique_bindings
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
        let is_mentioned = self.predicates.ids().any(|id| self.predicates[id].key.name.of_user() == Some(name));
        if is_mentioned { self.lower_again(terms) } else { Ok(()) }
    }

    /// Has the facts and rules to come keep to a declaration's types, in place of any earlier one's.
    pub fn declare(&mut self, name: TermId, declaration: &Arc<Declaration>, terms: &mut Terms) -> Result<()> {
        let key = (name, declaration.columns.len());
        let had_types = self.predicates.typed.remove(&key).is_some();
        let has_types = declaration.types().next().is_some();
        if has_types {
            self.predicates.typed.insert(key, Arc::clone(declaration));
        }
        let is_mentioned = self.predicates.ids().any(|id| self.predicates[id].key.name.of_user() == Some(name));
        if is_mentioned && (had_types || has_types) { self.lower_again(terms) } else { Ok(()) }
    }

    /// Fails if any of these rows, which lie end to end, breaks a declared type.
    #[inline]
    pub fn check_types(&self, key: Key, cells: &[TermId], site: Option<&Site>, terms: &Terms) -> Result<()> {
        self.predicates.types_of(key).map_or(Ok(()), |declaration| declaration.check(cells, key.arity, site, terms))
    }

    fn lower_statement(&mut self, formula: TermId, site: &Site, terms: &mut Terms) -> Result<Lowered> {
        self.lower(formula, site, Timing::MayWait, terms).map_err(|error| error.or_at(site))
    }

    fn lower(&mut self, formula: TermId, site: &Site, timing: Timing, terms: &mut Terms) -> Result<Lowered> {
        let options = self.lowering_options();
        let statement =
            Statement { formula, site, predicates: &mut self.predicates, terms, options, timing, plain: None };
        rewrite_statement(statement, &mut self.memory, self.passes)
    }

    /// Lowers every statement anew, after a change to what names or variables mean.
    pub fn lower_again(&mut self, terms: &mut Terms) -> Result<()> {
        self.edition.rules += 1;
        self.unsettle();
        let emptied = self.predicates.forget_lowered();
        for predicate in &emptied {
            self.new_facts.remove(predicate);
        }
        self.emptied.extend(emptied);
        self.redefined.clear();
        self.redefine(self.predicates.ids());
        self.memory = Memory::default();
        self.closures = Closures::default();
        self.templates.clear();
        self.helpers = QueryHelpers::default();
        self.inquiries.clear();
        self.waiting = Waiting::default();
        for (formula, site) in self.statements.placed() {
            let mut lowered = self.lower_statement(formula, &site, terms)?;
            self.thinned_sets.thin(formula, &mut lowered);
            self.install_statement(formula, lowered, &site);
        }
        Ok(())
    }

    fn install_statement(&mut self, formula: TermId, lowered: Lowered, site: &Site) {
        self.waiting.add(formula, site, &lowered.waits_for);
        let footprint = Footprint::of(formula, &lowered, &self.predicates);
        Arc::make_mut(&mut self.statements).set_footprint(formula, footprint, &lowered, &self.predicates);
        self.install(lowered, site);
    }

    /// `P(x) :- Implied(x, _)`
    fn bridge(&mut self, implied: PredicateId, site: &Site) {
        let Key { name: Name::Implied(name), arity, negated } = self.predicates[implied].key else { return };
        let args = first_vars(arity);
        let relation = self.predicates.id(Key { name: Name::User(name), arity: arity - 1, negated });
        let head = Atom { relation, args: args[..arity - 1].to_vec() };
        let origin = Arc::new(Origin { site: site.clone(), formula: name, names: Vec::new(), written: Vec::new() });
        let body = vec![Literal::Atom(Atom { relation: implied, args })];
        self.add_clause(Clause::new(head, body, arity, origin));
    }

    /// Whether a clause only copies the rows that formulas state.
    pub fn is_bridge(&self, clause: &Clause) -> bool {
        let first = clause.body.first().and_then(Literal::predicate);
        first.is_some_and(|id| matches!(self.predicates[id].key.name, Name::Implied(_)))
    }

    fn install(&mut self, lowered: Lowered, site: &Site) {
        for (predicate, mut rows) in lowered.facts {
            if self.predicates[predicate].facts == 0 {
                self.bridge(predicate, site);
            }
            self.store(predicate, |all| all.append(&mut rows));
        }
        for clause in lowered.clauses {
            self.add_clause(clause);
        }
    }

    fn add_clause(&mut self, clause: Clause) {
        if let Some(template) = Template::of(&clause, &self.predicates) {
            self.templates.push(template);
        } else {
            let head = clause.head.relation;
            self.note_new_clauses(head);
            let links = self.predicates[head].links.map(|links| (links, self.predicates[links].clauses.len()));
            self.redefined.push((head, Change::Clause(self.predicates[head].clauses.len())));
            self.predicates[head].clauses.push(clause);
            self.closures.note_last_clause(head, &mut self.predicates);
            // The links get the clause too, unless it makes the predicate transitive again and so has them listed anew.
            if let Some((links, before)) = links {
                let has_gained = self.predicates[links].clauses.len() == before + 1;
                self.redefined.push((links, if has_gained { Change::Clause(before) } else { Change::Other }));
            }
        }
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

fn repeated_draw(first: &Site, second: &Site) -> Diagnostic {
    Diagnostic::warning(Code::REPEATED_DRAW, "this draw is stated twice, and counts once")
        .at(second.clone(), "")
        .at(first.clone(), "first stated here")
        .with_hint("for two independent draws, give each a cause of its own: `Cause({a, b}).  Cause(_) => 0.3::F.`")
}
