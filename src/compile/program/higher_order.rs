//! Variables that stand for a predicate or a proposition.
//!
//! A clause with one is a template. It gets a first-order copy for each predicate that the variable
//! really takes, so it neither slows nor unstratifies the others.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::Program;
use crate::compile::ir::{
    Atom, Clause, Key, Literal, Name, Pattern, PredicateId, Predicates, Substitution, split_atom, vars_of,
};
use crate::compile::lower::{IfUnbound, Lowering};
use crate::diagnostic::Result;
use crate::term::{Form, TermId, Terms};

#[derive(Clone)]
pub(super) struct Template {
    clause: Clause,
    /// The atom to replace: the head, or a position in the body.
    position: Option<usize>,
    /// Its domain, once that has been looked for.
    domain: Option<Option<PredicateId>>,
    made: HashSet<Choice>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Choice {
    Predicate(Key),
    /// A connective or a rule.
    Formula(TermId),
}

impl Template {
    pub fn of(clause: &Clause, predicates: &Predicates) -> Option<Self> {
        let is_variable = |atom: &Atom| predicates[atom.relation].is_variable();
        let position = clause.body.iter().position(|literal| literal.atom().is_some_and(is_variable));
        (position.is_some() || is_variable(&clause.head)).then(|| Self {
            clause: clause.clone(),
            position,
            domain: None,
            made: HashSet::new(),
        })
    }

    fn atom(&self) -> &Atom {
        self.position.and_then(|position| self.clause.body[position].atom()).unwrap_or(&self.clause.head)
    }
}

impl Program {
    pub fn template_heads(&self) -> BTreeSet<PredicateId> {
        self.templates.iter().map(|template| template.clause.head.relation).collect()
    }

    /// Whether earlier questions have had any template copied.
    pub fn has_copies(&self) -> bool {
        self.templates.iter().any(|template| !template.made.is_empty())
    }

    /// The templates that could add to the answers about `goal`.
    pub fn templates_for(&self, goal: PredicateId) -> Vec<usize> {
        if self.templates.is_empty() {
            return Vec::new();
        }
        let is_variable = |id: PredicateId| self.predicates[id].is_variable();
        let mut reached = HashSet::<_>::from([goal]);
        let mut pending = vec![goal];
        let mut chosen: Vec<bool> = vec![false; self.templates.len()];
        while let Some(id) = pending.pop() {
            let mut clauses: Vec<&Clause> = self.predicates[id].clauses.iter().collect();
            let reads_any =
                self.predicates[id].attached.as_ref().is_some_and(|attached| attached.signature.may_read_any());
            for (template, chosen) in self.templates.iter().zip(&mut chosen) {
                let head = template.clause.head.relation;
                if !*chosen && (head == id || is_variable(head) || reads_any) {
                    *chosen = true;
                    clauses.push(&template.clause);
                }
            }
            let used = clauses.into_iter().flat_map(|clause| &clause.body).filter_map(Literal::predicate);
            pending.extend(used.chain(self.predicates[id].reads.iter().copied()).filter(|&used| reached.insert(used)));
        }
        (0..chosen.len()).filter(|&number| chosen[number]).collect()
    }

    /// A predicate whose rows include every value of a template's variable, if its statement says enough for one.
    pub fn domain(&mut self, number: usize) -> Option<PredicateId> {
        let template = &self.templates[number];
        if template.domain.is_none() && matches!(template.atom().args[0], Pattern::Var(..)) {
            let clauses = self.restrictions(&template.clause, &template.atom().args[0]).unwrap_or_default();
            let helper = (!clauses.is_empty()).then(|| self.predicates.helper(1));
            for mut clause in clauses {
                clause.head.relation = helper?;
                self.predicates[helper?].clauses.push(clause);
            }
            self.templates[number].domain = Some(helper);
        }
        self.templates[number].domain?
    }

    /// Clauses that list the values which `value` can take in `clause`. A helper's clause that
    /// leaves it open is restricted by the clauses that use the helper.
    fn restrictions(&self, clause: &Clause, value: &Pattern) -> Option<Vec<Clause>> {
        let is_first_order = |literal: &&Literal| match literal {
            Literal::Atom(atom) => !self.is_higher_order(atom.relation),
            Literal::Call { attached, .. } => attached.signature.never_fails,
            _ => false,
        };
        let mut rest: Vec<_> = clause.body.iter().filter(is_first_order).collect();
        let mut body = Vec::new();
        let mut linked = vars_of([value]);
        // Listing the rule's own recursion in full may cost far more than the question.
        let is_own = |literal: &Literal| literal.predicate() == Some(clause.head.relation) && literal.vars().len() > 1;
        let is_other = |literal: &Literal| matches!(literal, Literal::Atom(_)) && !is_own(literal);
        if clause.body.iter().any(is_own)
            && rest.iter().any(|literal| is_other(literal) && linked.is_subset(&literal.vars()))
        {
            rest.retain(|literal| is_other(literal) || !is_own(literal) && literal.vars().is_subset(&linked));
        }
        while let Some(next) = rest.iter().position(|literal| !literal.vars().is_disjoint(&linked)) {
            linked.extend(rest[next].vars());
            body.push(rest.remove(next).clone());
        }
        let head = clause.head.relation;
        if !body.is_empty() || value.is_ground() {
            let head = Atom { relation: head, args: vec![value.clone()] };
            return Some(vec![Clause { head, body, optional: false, ..clause.clone() }]);
        }
        let &Pattern::Var(var, negated) = value else { return None };
        let column = clause.head.args.iter().position(|arg| *arg == var.into())?;
        if self.predicates[head].key.name != Name::Helper || self.predicates[head].is_question {
            return None;
        }
        let written = self.predicates.clauses();
        let mut all = Vec::new();
        for user in written.chain(self.templates.iter().map(|template| &template.clause)) {
            for atom in user.body.iter().filter_map(Literal::atom).filter(|atom| atom.relation == head) {
                all.extend(self.restrictions(user, &atom.args.get(column)?.clone().negated_if(negated))?);
            }
        }
        Some(all)
    }

    /// Whether a predicate is a variable, or a helper that rests on one.
    fn is_higher_order(&self, id: PredicateId) -> bool {
        let predicate = &self.predicates[id];
        let mut used = predicate.clauses.iter().flat_map(|clause| &clause.body).filter_map(Literal::predicate);
        predicate.is_variable()
            || predicate.key.name == Name::Helper
                && (self.templates.iter().any(|template| template.clause.head.relation == id)
                    || used.any(|used| self.is_higher_order(used)))
    }

    /// Copies a template for each of `values` or, without them, for every known predicate. Returns
    /// whether any copy is new.
    pub fn instantiate(&mut self, number: usize, values: Option<&[TermId]>, terms: &mut Terms) -> Result<bool> {
        let atom = self.templates[number].atom();
        let wanted = self.predicates[atom.relation].key;
        // Where the variable occurs twice, the copy for the first occurrence has fixed the second.
        let fixed = [atom.args[0].intern(terms)?];
        let values = if matches!(atom.args[0], Pattern::Var(..)) { values } else { Some(&fixed[..]) };
        let kind = if wanted.name == Name::AnySets { Name::Sets } else { Name::User };
        let named = |name| Key { name: kind(name), arity: wanted.arity - 1, negated: wanted.negated };
        let choice = |value: TermId| match (wanted.name, split_atom(terms, value).0) {
            (Name::AnyPredicate | Name::AnySets, key) => {
                (key.arity == 0 && !key.negated).then(|| Choice::Predicate(named(value)))
            }
            (_, key @ Key { name: Name::User(_), .. }) if self.predicates.procedure(key).is_none() => {
                Some(Choice::Predicate(key))
            }
            _ => Some(Choice::Formula(value)),
        };
        let known = |id: PredicateId| match self.predicates[id].key {
            key @ Key { name: Name::User(_), .. } if wanted.name == Name::AnyProposition => {
                Some(Choice::Predicate(key))
            }
            key @ Key { name: Name::User(name) | Name::Sets(name), .. } if key == named(name) => {
                Some(Choice::Predicate(key))
            }
            _ => None,
        };
        let mut choices: Vec<Choice> = match values {
            Some(values) => values.iter().copied().filter_map(choice).collect(),
            None => self.predicates.ids().filter_map(known).collect(),
        };
        choices.retain(|&choice| self.templates[number].made.insert(choice));
        for &choice in &choices {
            self.copy(number, choice, terms)?;
        }
        Ok(!choices.is_empty())
    }

    fn copy(&mut self, number: usize, choice: Choice, terms: &mut Terms) -> Result<()> {
        let template = &self.templates[number];
        let position = template.position;
        let written = template.atom().clone();
        let mut clause = template.clause.clone();
        let (value, atom) = match choice {
            Choice::Predicate(key) => {
                let Some(replacement) = self.predicate_in_place_of(&written, key, &mut clause, terms) else {
                    return Ok(());
                };
                replacement
            }
            Choice::Formula(formula) => {
                let options = self.lowering_options();
                let mut lowering = Lowering::new(&mut self.predicates, terms, clause.origin.formula, options);
                let atom = match position {
                    Some(_) => lowering.define(formula, &[], IfUnbound::Skip)?,
                    None => lowering.assert_when_told(formula)?,
                };
                let lowered = lowering.finish(&clause.origin.site);
                self.install(lowered, &clause.origin.site);
                (Pattern::Const(formula), atom)
            }
        };
        match position.and_then(|position| clause.body[position].atom_mut()) {
            Some(replaced) => *replaced = atom,
            None => clause.head = atom,
        }
        if let Pattern::Var(var, negated) = written.args[0] {
            clause.substitute(&Substitution::from([(var, value.negated_if(negated))]));
        }
        self.add_clause(clause);
        Ok(())
    }

    /// The variable's value, and the atom that replaces the `written` one, where the variable names a user's predicate.
    fn predicate_in_place_of(
        &mut self,
        written: &Atom,
        key: Key,
        clause: &mut Clause,
        terms: &Terms,
    ) -> Option<(Pattern, Atom)> {
        let (Name::User(name) | Name::Sets(name)) = key.name else { return None };
        if self.predicates.procedure(key).is_some() {
            return None;
        }
        let relation = self.predicates.id(key);
        if self.predicates[written.relation].key.name != Name::AnyProposition {
            return Some((Pattern::Const(name), Atom { relation, args: written.args[1..].to_vec() }));
        }
        let args: Vec<Pattern> = match written.args[0].opened(terms) {
            Some((_, parts, _)) => parts[1..].to_vec(),
            None => (0..key.arity).map(|_| clause.fresh_var().into()).collect(),
        };
        let whole = if args.is_empty() {
            Pattern::Const(name)
        } else {
            Pattern::Compound(Form::Apply, [&[Pattern::Const(name)], &args[..]].concat(), false)
        };
        Some((whole.negated_if(key.negated), Atom { relation, args }))
    }
}
