//! Readable names for the tables of the logical program, such as `Path^bf` and `magic.Path^bf`.

use hashbrown::HashMap;

use super::{compound, sign};
use crate::compile::ir::{AdornedPredicate, Adornment, Name, PredicateId, Predicates, StandsFor};
use crate::compile::logical::{Role, TableId};
use crate::compile::magic::goals::{Goal, Goals, Purpose};
use crate::term::Terms;

pub(super) struct TableNames<'a> {
    goals: &'a Goals,
    predicates: &'a Predicates,
    terms: &'a Terms,
    /// The helper predicates, numbered from 1.
    helpers: HashMap<PredicateId, usize>,
}

impl<'a> TableNames<'a> {
    pub fn new(goals: &'a Goals, predicates: &'a Predicates, terms: &'a Terms) -> Self {
        let helpers = predicates.ids().filter(|&id| predicates[id].key.name == Name::Helper).zip(1..).collect();
        Self { goals, predicates, terms, helpers }
    }

    pub fn name(&self, table: TableId) -> String {
        let number = match table {
            TableId::Facts(predicate) => return self.predicate(predicate),
            TableId::Derived(number) => number,
        };
        let spec = &self.goals.logical.tables[number];
        let goal = &self.goals.all[spec.owner.0];
        match spec.role {
            _ if goal.answers == table => self.goal(goal),
            Role::Answers(_) => format!("~{}", self.goal(goal)),
            Role::Magic(_) => format!("magic.{}", self.goal(goal)),
            Role::Supplementary => format!("sup.{number}"),
        }
    }

    /// A table's columns in the order of its predicate's arguments, though it has the bound ones first.
    pub fn columns_as_written(&self, table: TableId) -> Vec<usize> {
        let mut columns: Vec<usize> = (0..self.goals.logical.arity(table)).collect();
        let Some(spec) = self.goals.logical.spec(table) else { return columns };
        let goal = &self.goals.all[spec.owner.0];
        if let Some(key) = goal.purpose.adorned().filter(|_| goal.answers == table) {
            let mut leaves = Vec::new();
            push_leaves(&key.adornments, &mut leaves);
            let places_of = |kind| (0..leaves.len()).filter(|&place| leaves[place] == kind).collect::<Vec<_>>();
            let mut free = places_of(&Adornment::Free);
            if let Some(order) = &goal.order {
                free = order.iter().map(|&leaf| free[leaf]).collect();
            }
            let places = [places_of(&Adornment::Bound), free].concat();
            columns.sort_by_key(|&column| places[column]);
        }
        columns
    }

    fn goal(&self, goal: &Goal) -> String {
        let name = match &goal.purpose {
            Purpose::Facts(predicate) => self.predicate(*predicate),
            Purpose::Clauses(key) => self.adorned(key),
            Purpose::Kept(key) => format!("best.{}", self.adorned(key)),
            Purpose::Final(key) => format!("final.{}", self.adorned(key)),
            Purpose::Rewritten(key, pass) => format!("{pass}.{}", self.adorned(key)),
            Purpose::AtLeast { rows, at_least, .. } => {
                format!("atleast{at_least}.{}", self.goal(&self.goals.all[rows.0]))
            }
            Purpose::Calls(predicate, adornments) => {
                format!("calls.{}", self.adorned(&AdornedPredicate::new(*predicate, adornments.clone())))
            }
        };
        match &goal.order {
            Some(order) => format!("{name}[{}]", positions(order, ",")),
            None => name,
        }
    }

    fn adorned(&self, key: &AdornedPredicate) -> String {
        let mut each: Vec<String> = key.adornments.iter().map(|adornment| self.adornment(adornment)).collect();
        if let Some(steady) = key.steady {
            each[steady].make_ascii_uppercase();
        }
        let has_terms = key.adornments.iter().any(|one| matches!(one, Adornment::Head(_) | Adornment::Compound(..)));
        let adornments = if has_terms { format!("[{}]", each.join(",")) } else { each.concat() };
        let equal: Vec<String> = key.equal.iter().map(|pair| format!("[{}]", positions(pair, "="))).collect();
        format!("{}^{adornments}{}", self.predicate(key.predicate), equal.concat())
    }

    fn adornment(&self, adornment: &Adornment) -> String {
        match adornment {
            Adornment::Bound => "b".to_owned(),
            Adornment::Free => "f".to_owned(),
            Adornment::Ignored => "_".to_owned(),
            Adornment::Head(constant) => self.terms.get(*constant).to_string(),
            Adornment::Compound(form, parts, negated) => {
                let parts: Vec<String> = parts.iter().map(|part| self.adornment(part)).collect();
                format!("{}{}", sign(*negated), compound(*form, &parts))
            }
        }
    }

    fn predicate(&self, id: PredicateId) -> String {
        let predicate = &self.predicates[id];
        let written = predicate.key.describe(self.terms).unwrap_or_default();
        match predicate.key.name {
            Name::User(_) | Name::Shadowed(_) => written,
            Name::Sets(_) => format!("sets.{written}"),
            Name::Implied(_) => format!("implied.{written}"),
            Name::Links(_) => format!("links.{written}"),
            Name::Believed(outline) => format!("believed[{}]", self.terms.get(outline)),
            Name::Alternatives => "alternatives".to_owned(),
            Name::AnyPredicate | Name::AnySets | Name::AnyProposition => "any".to_owned(),
            Name::Helper if let Some(StandsFor::Rows(own)) = predicate.stands_for => {
                format!("settled.{}", self.predicate(own))
            }
            Name::Helper if predicate.is_question => format!("question.{}", self.helpers[&id]),
            Name::Helper => format!("helper.{}", self.helpers[&id]),
        }
    }
}

fn push_leaves<'a>(adornments: &'a [Adornment], leaves: &mut Vec<&'a Adornment>) {
    for adornment in adornments {
        match adornment {
            Adornment::Compound(_, parts, _) => push_leaves(parts, leaves),
            leaf => leaves.push(leaf),
        }
    }
}

/// Positions as the user counts them, from 1.
fn positions(positions: &[usize], separator: &str) -> String {
    positions.iter().map(|position| (position + 1).to_string()).collect::<Vec<_>>().join(separator)
}
