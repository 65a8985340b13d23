//! Formulas to clauses. Every connective and quantifier becomes plain Datalog over helper predicates.

mod assert;
mod atom;
mod coincide;
mod condition;
mod count;
mod scope;
mod sets;

use std::sync::Arc;

use hashbrown::HashMap;

use super::clause::{Atom, Clause, Literal, Origin};
use super::pattern::{Pattern, Var, Vars, as_patterns, vars_of};
use super::predicate::{Meaning, Name, PredicateId, Predicates};
use super::query::parameter;
use crate::diagnostic::{Result, Site};
use crate::term::{Form, TermId, Terms};
pub(crate) use atom::{split_atom, unproven_part};
pub(super) use coincide::may_coincide;
use scope::Scope;

/// Literals that must all hold.
type Body = Vec<Literal>;

/// What a statement comes to.
#[derive(Default)]
pub(super) struct Lowered {
    pub clauses: Vec<Clause>,
    /// The rows of each predicate, end to end.
    pub facts: HashMap<PredicateId, Vec<TermId>>,
    /// Procedures' predicates that the statement asserts something about.
    pub claimed: Vec<PredicateId>,
}

/// The state of lowering one statement.
pub(super) struct Lowering<'a> {
    predicates: &'a mut Predicates,
    pub terms: &'a mut Terms,
    /// The statement or the question.
    root: TermId,
    scope: Scope,
    /// In a family, the variable that fixes all the others.
    statement: Option<Var>,
    drafts: Vec<(Atom, Body, bool)>,
    /// How many atoms and clauses have been made.
    steps: usize,
    lowered: Lowered,
    /// The helper for each connective that was used as a condition, so that nesting costs no more than its size.
    conditions: HashMap<(TermId, Vars), Body>,
    /// Likewise the helper that asserts each nested formula.
    assertions: HashMap<(TermId, Vars), Atom>,
}

impl<'a> Lowering<'a> {
    pub fn new(predicates: &'a mut Predicates, terms: &'a mut Terms, root: TermId, unique_bindings: bool) -> Self {
        Self {
            scope: Scope::new(unique_bindings),
            predicates,
            terms,
            root,
            statement: None,
            drafts: Vec::new(),
            steps: 0,
            lowered: Lowered::default(),
            conditions: HashMap::new(),
            assertions: HashMap::new(),
        }
    }

    pub fn finish(mut self, site: &Site) -> Lowered {
        let origin = Arc::new(Origin { site: site.clone(), formula: self.root, names: self.scope.names() });
        for (head, mut body, optional) in self.drafts {
            body.extend(self.scope.inequalities(&head, &body));
            let (var_count, origin) = (origin.names.len(), Arc::clone(&origin));
            self.lowered.clauses.push(Clause { head, body, var_count, origin, optional });
        }
        self.lowered
    }

    /// Puts a question's variables in scope, and returns those that its answers bind.
    pub fn open_question(&mut self, variables: &[TermId], parameters: &[TermId], formula: TermId) -> Vec<Option<Var>> {
        self.scope.open(self.terms, parameters, parameters, false);
        self.scope.open(self.terms, variables, &[formula], true);
        let vars: Vec<_> = parameters.iter().chain(variables).map(|&variable| self.scope.lookup(variable)).collect();
        self.scope.share(vars.iter().flatten());
        vars
    }

    /// Puts a family's parameters in scope, and returns them after a variable that stands for them all.
    pub fn open_family(&mut self, parameters: &[TermId], outline: TermId) -> Vec<Var> {
        let statement = self.scope.fresh();
        self.statement = Some(statement);
        [statement].into_iter().chain(self.open_question(&[], parameters, outline).into_iter().flatten()).collect()
    }

    /// A new predicate over `vars` that holds where `formula` does.
    pub fn define(&mut self, formula: TermId, vars: &[Var], optional: bool) -> Result<Atom> {
        let body = self.holds(formula)?;
        let head = self.helper(as_patterns(vars));
        self.emit(head.clone(), body, optional)?;
        Ok(head)
    }

    pub fn helper(&mut self, args: Vec<Pattern>) -> Atom {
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
        self.terms.check_memory_at(self.steps, self.drafts.len() * atom::RULE_BYTES / 2)
    }

    fn emit(&mut self, head: Atom, body: Body, optional: bool) -> Result<()> {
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
        } else {
            self.drafts.push((head, body, optional));
        }
        Ok(())
    }

    /// One body that holds where any of `alternatives` does, and tells the rest of the clause `vars`.
    fn any(&mut self, mut alternatives: Vec<Body>, vars: &Vars, optional: bool) -> Result<Body> {
        if alternatives.len() == 1 && !optional {
            return Ok(alternatives.remove(0));
        }
        let head = self.helper(as_patterns(vars));
        for body in alternatives {
            self.emit(head.clone(), body, optional)?;
        }
        Ok(vec![Literal::Atom(head)])
    }

    /// Like [`Self::any`], but also passes on the variables that matter though nothing else has them.
    /// An alternative that lacks one gives it a value of its own, which no term equals.
    fn any_carrying(&mut self, alternatives: Vec<Body>, vars: &Vars, optional: bool) -> Result<Body> {
        let mut carried = &vars_of(alternatives.iter().flatten().flat_map(Literal::patterns)) - vars;
        carried.retain(|&var| self.scope.is_carried(var));
        if carried.is_empty() || alternatives.len() == 1 && !optional {
            return self.any(alternatives, vars, optional);
        }
        let helper = self.helper(as_patterns(vars.iter().chain(&carried)));
        for body in alternatives {
            let (mut head, present) = (helper.clone(), vars_of(body.iter().flat_map(Literal::patterns)));
            for (arg, var) in head.args[vars.len()..].iter_mut().zip(&carried).filter(|(_, var)| !present.contains(var))
            {
                *arg = Pattern::Const(parameter(var.0, self.terms)?);
            }
            self.emit(head, body, optional)?;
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

    fn is_atomic(&self, formula: TermId) -> bool {
        self.terms.parts(formula.unnegated()).is_none_or(|(form, _)| matches!(form, Form::Apply | Form::Variable))
    }
}

fn joined(first: &[Literal], second: &[Literal]) -> Body {
    [first, second].concat()
}
