//! Formulas to clauses. Every connective and quantifier becomes plain Datalog over helper predicates.

mod antecedents;
mod atoms;
mod beliefs;
mod cases;
mod consequents;
mod expressions;
mod parameters;
mod resolve;
mod scope;
mod sets;

use std::sync::Arc;

use hashbrown::HashMap;

use crate::compile::ir::{
    Atom, Clause, Key, Literal, Meaning, Name, Origin, Pattern, PredicateId, Predicates, Var, Vars, Written,
    as_patterns, has_draws, vars_of,
};
use crate::diagnostic::{Result, Site};
use crate::term::{Form, TermId, Terms};
use crate::tuning::Thresholds;
use atoms::RULE_BYTES;
use cases::Cases;
pub(crate) use consequents::repeated_members::may_coincide;
pub(crate) use parameters::Parameterized;
use parameters::parameter;
pub(crate) use resolve::{Assertion, Resolver, Row, Vocabulary};
use scope::Scope;
pub(crate) use sets::name_of_set_fact;

/// Literals that must all hold.
type Body = Vec<Literal>;

/// What a statement comes to.
#[derive(Default)]
pub(crate) struct Lowered {
    pub clauses: Vec<Clause>,
    /// The rows of each predicate, end to end.
    pub facts: HashMap<PredicateId, Vec<TermId>>,
    /// Procedures' predicates that the statement asserts something about.
    pub claimed: Vec<PredicateId>,
    /// If the rest of the statement is put off: the predicates, unnegated, that it waits for one of to be defined.
    pub waits_for: Vec<Key>,
}

/// The settings that decide what a formula comes to.
#[derive(Clone, Copy)]
pub(crate) struct LoweringOptions {
    pub unique_bindings: bool,
    pub thresholds: Thresholds,
}

/// How firmly a formula is asserted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Force {
    Outright,
    /// As one member of a choice, which follows only given the others.
    Member,
}

/// What a clause does where its variables can't all be bound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum IfUnbound {
    Refuse,
    /// It gives nothing, and is no error.
    Skip,
}

/// A clause whose variables are not all known yet.
struct Draft {
    head: Atom,
    body: Body,
    unbound: IfUnbound,
}

/// The state of lowering one statement.
pub(crate) struct Lowering<'a> {
    predicates: &'a mut Predicates,
    terms: &'a mut Terms,
    /// The statement or the question.
    root: TermId,
    scope: Scope,
    thresholds: Thresholds,
    /// Where statements share the clauses, the variable that fixes all the others.
    statement: Option<Var>,
    drafts: Vec<Draft>,
    /// How many atoms and clauses have been made.
    steps: usize,
    lowered: Lowered,
    /// The helper for each connective that was used as a condition, so that nesting costs no more than its size.
    conditions: HashMap<(TermId, Vars), Body>,
    /// Likewise the helper that asserts each nested formula.
    assertions: HashMap<(TermId, Vars), Atom>,
    /// The helpers for the branches of expressions.
    cases: HashMap<PredicateId, Cases>,
    written: Vec<Written>,
    /// The positions of those that are being lowered, the innermost last.
    unfinished: Vec<usize>,
    /// The variables of the conditions under which the present branch of an `if` is chosen.
    chosen_by: Option<Vars>,
}

impl<'a> Lowering<'a> {
    pub fn new(predicates: &'a mut Predicates, terms: &'a mut Terms, root: TermId, options: LoweringOptions) -> Self {
        Self {
            scope: Scope::new(options.unique_bindings, predicates),
            thresholds: options.thresholds,
            predicates,
            terms,
            root,
            statement: None,
            drafts: Vec::new(),
            steps: 0,
            lowered: Lowered::default(),
            conditions: HashMap::new(),
            assertions: HashMap::new(),
            cases: HashMap::new(),
            written: Vec::new(),
            unfinished: Vec::new(),
            chosen_by: None,
        }
    }

    pub fn finish(mut self, site: &Site) -> Lowered {
        let origin = Arc::new(Origin {
            site: site.clone(),
            formula: self.root,
            names: self.scope.names(),
            written: self.written,
        });
        for Draft { head, mut body, unbound } in self.drafts {
            body.extend(self.scope.inequalities(&head, &body));
            let clause = Clause::new(head, body, origin.names.len(), Arc::clone(&origin));
            self.lowered.clauses.push(Clause { optional: unbound == IfUnbound::Skip, ..clause });
        }
        self.lowered
    }

    /// Puts a question's variables in scope, and returns those that its answers bind.
    pub fn open_question(&mut self, variables: &[TermId], parameters: &[TermId], formula: TermId) -> Vec<Option<Var>> {
        self.scope.open(self.terms, parameters, parameters);
        self.scope.open_distinct(self.terms, variables, &[formula]);
        let vars: Vec<_> = parameters.iter().chain(variables).map(|&variable| self.scope.lookup(variable)).collect();
        self.scope.share(vars.iter().flatten());
        vars
    }

    /// Asserts a statement.
    pub fn assert_statement(&mut self, formula: TermId) -> Result<()> {
        self.assert_whole(formula, &[], Force::Outright)
    }

    fn assert_whole(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<()> {
        self.scope.has_draws = has_draws(self.terms, formula);
        self.assert(formula, conditions, force)
    }

    /// Asserts `outline` for each row of a new table, which has a statement and then the values of the `parameters`.
    pub fn assert_for_rows(&mut self, outline: TermId, parameters: &[TermId]) -> Result<PredicateId> {
        let statement = self.scope.fresh();
        self.statement = Some(statement);
        let mut vars = vec![statement];
        vars.extend(self.open_question(&[], parameters, outline).into_iter().flatten());
        let table = self.helper(as_patterns(&vars));
        self.assert_whole(outline, &[Literal::Atom(table.clone())], Force::Outright)?;
        Ok(table.relation)
    }

    /// A new predicate of no arguments, and the clauses for what follows from `formula` once it holds.
    pub fn assert_when_told(&mut self, formula: TermId) -> Result<Atom> {
        let told = self.helper(Vec::new());
        self.assert_whole(formula, &[Literal::Atom(told.clone())], Force::Member)?;
        Ok(told)
    }

    /// A new predicate over `vars` that holds where `formula` does.
    pub fn define(&mut self, formula: TermId, vars: &[Var], unbound: IfUnbound) -> Result<Atom> {
        let body = self.holds(formula)?;
        let head = self.helper(as_patterns(vars));
        self.emit(head.clone(), body, unbound)?;
        Ok(head)
    }

    fn helper(&mut self, args: Vec<Pattern>) -> Atom {
        Atom { relation: self.predicates.helper(args.len()), args }
    }

    /// Records what a helper with these `columns` stands for, so that a proof can say it.
    fn mean(&mut self, helper: PredicateId, formula: TermId, columns: &Vars) {
        let formula = self.scope.pattern_over(self.terms, formula, columns);
        self.predicates[helper].meaning = Some(Meaning { formula, columns: columns.iter().copied().collect() });
    }

    /// Fails if a long statement's clauses have no room to be finished and stored.
    fn step(&mut self) -> Result<()> {
        self.steps += 1;
        self.terms.check_memory_at(self.steps, self.drafts.len() * RULE_BYTES / 2)
    }

    fn emit(&mut self, head: Atom, body: Body, unbound: IfUnbound) -> Result<()> {
        self.step()?;
        // A helper's rows stay clauses, so that lowering a statement again leaves no facts behind.
        let predicate = &self.predicates[head.relation];
        let stored = !predicate.is_variable() && predicate.key.name != Name::Helper;
        if stored && body.is_empty() && vars_of(&head.args).is_empty() {
            let mut head = head;
            if let Some(implied) = predicate.key.implied() {
                head.relation = self.predicates.id(implied);
                head.args.push(Pattern::Const(self.root));
            }
            let rows = self.lowered.facts.entry(head.relation).or_default();
            for argument in &head.args {
                rows.push(argument.intern(self.terms)?);
            }
        } else if self.cases.is_empty() {
            self.drafts.push(Draft { head, body, unbound });
        } else {
            for body in self.split_into_cases(body, unbound)? {
                self.drafts.push(Draft { head: head.clone(), body, unbound });
            }
        }
        Ok(())
    }

    /// One body that holds where any of `alternatives` does, and tells the rest of the clause `vars`.
    fn any(&mut self, mut alternatives: Vec<Body>, vars: &Vars, unbound: IfUnbound) -> Result<Body> {
        if alternatives.len() == 1 && unbound == IfUnbound::Refuse {
            return Ok(alternatives.remove(0));
        }
        let head = self.helper(as_patterns(vars));
        for body in alternatives {
            self.emit(head.clone(), body, unbound)?;
        }
        Ok(vec![Literal::Atom(head)])
    }

    /// Like [`Self::any`], but also passes on the variables that matter though nothing else has them.
    /// An alternative that lacks one gives it a value of its own, which no term equals.
    fn any_carrying(&mut self, alternatives: Vec<Body>, vars: &Vars, unbound: IfUnbound) -> Result<Body> {
        let mut carried = &vars_of(alternatives.iter().flatten().flat_map(Literal::patterns)) - vars;
        carried.retain(|&var| self.scope.is_carried(var));
        if carried.is_empty() || alternatives.len() == 1 && unbound == IfUnbound::Refuse {
            return self.any(alternatives, vars, unbound);
        }
        let helper = self.helper(as_patterns(vars.iter().chain(&carried)));
        for body in alternatives {
            let mut head = helper.clone();
            let present = vars_of(body.iter().flat_map(Literal::patterns));
            for (arg, var) in head.args[vars.len()..].iter_mut().zip(&carried) {
                if !present.contains(var) {
                    *arg = Pattern::Const(parameter(var.0, self.terms)?);
                }
            }
            self.emit(head, body, unbound)?;
        }
        Ok(vec![Literal::Atom(helper)])
    }

    /// The form and parts of a formula, whatever its sign.
    fn open(&self, formula: TermId) -> Option<(Form, Vec<TermId>)> {
        self.terms.parts(formula.unnegated()).map(|(form, parts)| (form, parts.to_vec()))
    }

    fn members(&self, group: TermId) -> Vec<TermId> {
        self.open(group).map(|(_, members)| members).unwrap_or_default()
    }
}

fn joined(first: &[Literal], second: &[Literal]) -> Body {
    [first, second].concat()
}
