//! Deriving the true or the false instances of a question.

use super::Context;
use super::environment::Environment;
use super::suppose::GroundRule;
use crate::answers::{Bindings, Instances, Ranking, Sides, Truth};
use crate::compile::{Flaw, PredicateId, Program, Query, has_draws, split_atom};
use crate::diagnostic::{Code, Error, ErrorKind, Result, Site};
use crate::eval::{Evaluator, Found, Requests};
use crate::procedure::{Procedure, Registry};
use crate::term::{Term, TermId, Terms, is_iso_date, row_width};

/// A question's formula and variables.
pub(crate) struct Asked {
    pub formula: TermId,
    pub variables: Vec<TermId>,
    pub site: Site,
}

impl Asked {
    /// No instances so far.
    pub fn no_instances(&self) -> Instances {
        Instances { formula: self.formula, variables: self.variables.clone(), sides: Sides::default() }
    }
}

/// Which of a question's instances to derive.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub truth: Truth,
    /// Whether instances that can't be listed are left out, where they would be an error.
    pub is_optional: bool,
    /// The work may stop once it has this many.
    pub enough: Option<usize>,
}

impl Wanted {
    pub const TRUE: Self = Self { truth: Truth::True, is_optional: false, enough: None };

    pub const fn optional(truth: Truth) -> Self {
        Self { truth, is_optional: true, enough: None }
    }
}

impl Context {
    pub fn believes(&mut self, formula: TermId, site: &Site, env: &mut Environment) -> Result<bool> {
        let asked = Asked { formula, variables: Vec::new(), site: site.clone() };
        self.solve(&asked, Wanted::optional(Truth::True), env, |found, _| found.count() > 0)
    }

    /// Makes the one call of a procedure that has no arguments, in a copy that alone knows of it.
    pub fn call_once(&mut self, procedure: impl Procedure, site: &Site, env: &mut Environment) -> Result<()> {
        let attached = Registry::prepare(procedure)?;
        let mut trial = self.trial(env)?;
        trial.program.attach(&attached, &mut env.terms)?;
        let name = env.terms.text(&attached.signature.name)?;
        trial.believes(name, site, env).map(drop)
    }

    /// Those of these formulas that are believed.
    pub fn believed_among(&mut self, formulas: Vec<TermId>, site: &Site, env: &mut Environment) -> Result<Vec<TermId>> {
        let mut believed = Vec::new();
        for formula in formulas {
            if self.believes(formula, site, env)? {
                believed.push(formula);
            }
        }
        Ok(believed)
    }

    pub fn count(&mut self, asked: &Asked, wanted: Wanted, env: &mut Environment) -> Result<usize> {
        self.check_draws(asked, wanted, env)?;
        self.solve(asked, wanted, env, |found, _| found.count())
    }

    /// Refuses a question whose answer would mislead, since it sees no draw.
    fn check_draws(&mut self, asked: &Asked, wanted: Wanted, env: &mut Environment) -> Result<()> {
        let formula = wanted.truth.of(asked.formula);
        if has_draws(&env.terms, formula) {
            return Err(Error::new(Code::MISPLACED_FORM, "a draw can't be asked")
                .at(asked.site.clone(), "")
                .with_hint("ask for the probability, as in `BelGiven(F, {}, ?p)?`"));
        }
        if !self.program.predicates.has_draws {
            return Ok(());
        }
        let site = &asked.site;
        let pose = |program: &mut Program, terms: &mut Terms| {
            program.query(formula, &asked.variables, wanted.is_optional, site, terms)
        };
        self.evaluate(site, env, |evaluator, program, terms| {
            evaluator.take_changes(program, terms)?;
            evaluator.check_draws(pose, wanted.enough, site, program, terms)
        })
    }

    /// Whether a formula that is derived is so only by an `unproven` that a draw can undo.
    pub(super) fn is_presumed(&mut self, formula: TermId, site: &Site, env: &mut Environment) -> Result<bool> {
        if !self.program.predicates.has_draws || has_draws(&env.terms, formula) {
            return Ok(false);
        }
        let asked = Asked { formula, variables: Vec::new(), site: site.clone() };
        match self.check_draws(&asked, Wanted::optional(Truth::True), env) {
            Err(error) if error.code() == Code::UNCERTAIN_FACTS => Ok(true),
            checked => checked.map(|()| false),
        }
    }

    /// Derives one side of `instances`, and leaves it just the variables that get values.
    pub fn find(
        &mut self,
        asked: &Asked,
        wanted: Wanted,
        instances: &mut Instances,
        env: &mut Environment,
    ) -> Result<()> {
        self.check_draws(asked, wanted, env)?;
        self.find_without_draws(asked, wanted, instances, env)
    }

    /// Likewise, whatever a draw could change about them.
    pub(super) fn find_without_draws(
        &mut self,
        asked: &Asked,
        wanted: Wanted,
        instances: &mut Instances,
        env: &mut Environment,
    ) -> Result<()> {
        let (variables, side) = self.solve(asked, wanted, env, |found, query| bindings(found, query, asked))??;
        instances.variables = variables;
        instances.sides[wanted.truth] = side;
        Ok(())
    }

    /// Derives the wanted instances, and has `read` look at them.
    fn solve<T: Send>(
        &mut self,
        asked: &Asked,
        wanted: Wanted,
        env: &mut Environment,
        read: impl Fn(&Found<'_>, &Query) -> T + Sync,
    ) -> Result<T> {
        let formula = wanted.truth.of(asked.formula);
        let site = &asked.site;
        let attempt = |evaluator: &mut Evaluator, program: &mut Program, terms: &mut Terms| {
            let query = program.query(formula, &asked.variables, wanted.is_optional, site, terms)?;
            let found = evaluator.solve(&query, wanted.enough, program, terms)?;
            Ok(read(&found, &query))
        };
        if let Some(rule) = GroundRule::of(formula, &env.terms)
            && self.follows(&rule, site, env)?
        {
            return self.supposing(&[formula], site, env)?.evaluate(site, env, attempt);
        }
        let had_copies = self.program.has_copies();
        let result = match self.evaluate(site, env, attempt) {
            // A rule's copy for a predicate that its variable no longer takes may be all that is at fault.
            Err(error) if had_copies && error.kind() == ErrorKind::Input => {
                self.program.lower_again(&mut env.terms)?;
                self.evaluate(site, env, attempt)
            }
            result => result,
        }?;
        if !self.program.recursions.causes.is_empty() {
            let note = self.evaluate(site, env, |evaluator, program, terms| {
                let query = program.query(formula, &asked.variables, wanted.is_optional, site, terms)?;
                evaluator.undecided_note(&query, program, terms)
            })?;
            env.report_once(note);
        }
        Ok(result)
    }

    /// Whether every choice of enough antecedents gives all the consequents.
    fn follows(&mut self, rule: &GroundRule, site: &Site, env: &mut Environment) -> Result<bool> {
        self.all_suppositions(rule, site, env, |case, env| {
            let asked = Asked { formula: case.consequent, variables: Vec::new(), site: site.clone() };
            Ok(case.context.count(&asked, Wanted::optional(Truth::True), env)? > 0)
        })
    }

    /// The query for a formula that is just a lookup in one predicate, if it is one.
    pub fn plain_query(&mut self, formula: TermId, variables: &[TermId], terms: &Terms) -> Option<Query> {
        self.program.plain_query(formula, variables, terms)
    }

    /// Derives at once what many lookups in one predicate will need. Their `arguments` lie end to end.
    pub fn prefetch(
        &mut self,
        predicate: PredicateId,
        known: &[bool],
        arguments: &[TermId],
        site: &Site,
        env: &mut Environment,
    ) -> Result<()> {
        self.evaluate(site, env, |evaluator, program, terms| {
            evaluator.prefetch(Requests { predicate, known, arguments: arguments.to_vec() }, program, terms)
        })
    }

    /// Refuses to order dates as text, and to pick the first few by numbers among which some text could belong anywhere.
    pub fn check_ranking(&self, ranking: &Ranking, instances: &Instances, terms: &Terms) -> Result<()> {
        let flaws = &self.program.predicates.flaws;
        for (flaw, by) in flaws.present().flat_map(|flaw| ranking.by.iter().map(move |by| (flaw, by))) {
            if self.is_loaded_without(flaw, instances.formula, instances.variables[by.column], terms) {
                continue;
            }
            let is_proper = |value: Term<'_>| match flaw {
                Flaw::NoNumber => value.as_number().is_some(),
                Flaw::NoDate => value.as_symbol().is_some_and(is_iso_date),
            };
            for truth in Truth::BOTH {
                let count = instances.sides[truth].count;
                if count < 2 || flaw == Flaw::NoNumber && !ranking.may_drop(truth, count) {
                    continue;
                }
                let values = || instances.rows(truth).map(|row| terms.get(row[by.column]).leading());
                // A word is out of place only beside what its column holds.
                let mut has_proper = None;
                let mut strays = values().filter_map(|value| Some((value, flaws.strays(flaw).words.get(&value.id())?)));
                if let Some((word, stray)) = strays.find(|(_, stray)| {
                    stray.cure.is_some() || *has_proper.get_or_insert_with(|| values().any(is_proper))
                }) {
                    return Err(stray.error(flaw, word, "`order-by`"));
                }
            }
        }
        Ok(())
    }

    /// Whether a variable of an atom takes just the cells of a column that lacks this flaw, as one loaded as `:text` does.
    fn is_loaded_without(&self, flaw: Flaw, atom: TermId, variable: TermId, terms: &Terms) -> bool {
        let predicates = &self.program.predicates;
        let (key, arguments) = split_atom(terms, atom);
        let position = arguments.iter().position(|&argument| argument == variable);
        predicates.flaws.files.contains_key(&key)
            && predicates.find(key).is_some_and(|id| predicates[id].clauses.is_empty())
            && position.is_some_and(|position| !predicates.flaws.strays(flaw).columns.contains(&(key, position)))
    }
}

/// The variables that a query's rows give values to, and those values.
fn bindings(found: &Found<'_>, query: &Query, asked: &Asked) -> Result<(Vec<TermId>, Bindings)> {
    let mut variables = Vec::new();
    let mut columns = Vec::new();
    for (&variable, &column) in asked.variables.iter().zip(&query.columns) {
        if let Some(column) = column {
            variables.push(variable);
            columns.push(column);
        }
    }
    let rows = found.rows()?;
    let width = row_width(query.known.len());
    let count = rows.len() / width;
    if columns.iter().copied().eq(0..width) {
        return Ok((variables, Bindings { cells: rows, count }));
    }
    let mut cells = Vec::with_capacity(count * columns.len());
    for row in rows.chunks_exact(width) {
        cells.extend(columns.iter().map(|&column| row[column]));
    }
    Ok((variables, Bindings { cells, count }))
}
