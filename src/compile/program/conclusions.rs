//! The rules and connectives by the predicates that they may conclude or need, for procedures that consult definitions.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::compile::ir::{Name, is_atomic, split_atom, unproven_part};
use crate::procedure::Role;
use crate::term::{Form, TermId, Terms};

/// A predicate's name and arity, whatever its sign. `None` stands for any that a variable may name.
pub(crate) type Concluded = Option<(TermId, usize)>;

/// Pairs of an unnegated atom and its statement.
type Mentions = HashSet<(TermId, TermId)>;

#[derive(Clone, Default)]
pub(crate) struct Conclusions {
    atoms: Arc<HashMap<(Role, Concluded), Mentions>>,
    /// The predicates whose statements have changed since the evaluator last looked.
    pub changed: HashSet<Concluded>,
}

impl Conclusions {
    pub fn add(&mut self, statement: TermId, terms: &Terms) {
        for (role, atom) in atoms_by_role(statement, terms) {
            let predicate = concluded(atom, terms);
            self.changed.insert(predicate);
            Arc::make_mut(&mut self.atoms).entry((role, predicate)).or_default().insert((atom, statement));
        }
    }

    pub fn remove(&mut self, statement: TermId, terms: &Terms) {
        for (role, atom) in atoms_by_role(statement, terms) {
            let predicate = concluded(atom, terms);
            self.changed.insert(predicate);
            Arc::make_mut(&mut self.atoms).entry((role, predicate)).or_default().remove(&(atom, statement));
        }
    }

    pub fn of(&self, role: Role, predicate: Concluded) -> impl Iterator<Item = (TermId, TermId)> {
        self.atoms.get(&(role, predicate)).into_iter().flatten().copied()
    }
}

fn concluded(atom: TermId, terms: &Terms) -> Concluded {
    let key = split_atom(terms, atom).0;
    let Name::User(name) = key.name else { return None };
    Some((name, key.arity))
}

/// How a part of a statement may come to be believed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Standing {
    Outright,
    /// As a member of an `and`, or as a consequent.
    Affirmed,
    /// It may come to be denied, too.
    Undecided,
    /// It is only asked about, as an antecedent is.
    Asked,
}

/// Leaves out a plain fact, and an `andor(1,1)` of atoms that is stated outright.
fn atoms_by_role(statement: TermId, terms: &Terms) -> Vec<(Role, TermId)> {
    let is_atom = |term: TermId| is_atomic(terms, term);
    let is_variable = |term: TermId| matches!(terms.parts(term.unnegated()), Some((Form::Variable, _)));
    let mut atoms = Vec::new();
    let mut pending = vec![(statement, Standing::Outright)];
    while let Some((formula, standing)) = pending.pop() {
        let Some((form, parts)) = terms.parts(formula.unnegated()).filter(|_| !is_atom(formula)) else {
            if standing == Standing::Outright && terms.is_plain(formula) {
                continue;
            }
            let atom = formula.unnegated();
            if standing != Standing::Asked {
                atoms.push((Role::Conclusion, atom));
            }
            if let Some(part) = unproven_part(terms, atom) {
                pending.push((part, Standing::Asked));
            } else if matches!(standing, Standing::Undecided | Standing::Asked) || is_variable(atom) {
                // A variable that is concluded may stand for a rule.
                atoms.push((Role::Premise, atom));
            }
            continue;
        };
        let is_affirmed = matches!(standing, Standing::Outright | Standing::Affirmed) && !formula.is_negated();
        let parts = &parts[form.bound_variables(parts.len())..];
        let (parts, standing) = match form {
            Form::AndOr { min: 1, max: 1 }
                if is_affirmed && standing == Standing::Outright && parts.iter().all(|&part| is_atom(part)) =>
            {
                continue;
            }
            // This looks up the variables that have been stated, whatever their states' truth.
            Form::AndOr { min: 1, max: 1 }
                if standing == Standing::Asked && parts.iter().all(|&part| is_variable(part)) =>
            {
                continue;
            }
            Form::Compare(_) | Form::Chain => continue,
            Form::Draw => (&parts[1..], Standing::Affirmed),
            Form::Fold(_) if standing == Standing::Asked => (&parts[..parts.len() - 1], standing),
            _ if standing == Standing::Asked => (parts, standing),
            Form::AndOr { min, .. } if is_affirmed && min as usize == parts.len() => (parts, Standing::Affirmed),
            Form::All | Form::Group if is_affirmed => (parts, standing),
            Form::Entails { .. } if is_affirmed => {
                pending.push((parts[0], Standing::Asked));
                (&parts[1..], Standing::Affirmed)
            }
            _ => (parts, Standing::Undecided),
        };
        pending.extend(parts.iter().map(|&part| (part, standing)));
    }
    atoms
}
