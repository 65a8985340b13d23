//! Atomic formulas, as consequents and as antecedents.

use std::sync::Arc;

use super::scope::Holes;
use super::sets::{MEMBERS, SETS_AT, check_room_for_sets, expansions, name_of_set, separate_members, set_places};
use super::{Body, Force, IfUnbound, Lowering};
use crate::compile::ir::{Atom, Key, Literal, Name, Pattern, Substitution, split_atom, vars_of};
use crate::diagnostic::{Code, Error, Result};
use crate::procedure::Signature;
use crate::term::{Term, TermId, combinations};

/// About the least memory that one rule takes.
pub(super) const RULE_BYTES: usize = 1024;

impl Lowering<'_> {
    pub(super) fn atom(&mut self, key: Key, args: Vec<Pattern>) -> Atom {
        Atom { relation: self.predicates.id(key), args }
    }

    /// Derives an atom. Only a statement that says so outright makes a procedure's name the user's own.
    pub(super) fn assert_atom(&mut self, formula: TermId, conditions: &[Literal], force: Force) -> Result<()> {
        let (key, arguments) = split_atom(self.terms, formula);
        if let Some((predicate, _)) = self.predicates.procedure(key) {
            if force == Force::Member {
                return Ok(());
            }
            self.lowered.claimed.push(predicate);
        }
        check_room_for_sets(formula, self.terms)?;
        let mut body = conditions.to_vec();
        let written = arguments.iter().map(|&term| self.argument(term, Holes::Stay, &mut body));
        let written = written.collect::<Result<Vec<Pattern>>>()?;
        let computed_sets = self.take_computed_sets_apart(&written, &mut body);
        let choices = written
            .iter()
            .map(|arg| expansions(&arg.substituted(&computed_sets), self.terms))
            .collect::<Result<Vec<_>>>()?;
        let rows = combinations(&choices)?;
        // Each row goes to two tables: as values if it is a fact, and else as a rule.
        let row_bytes = if body.is_empty() { 4 * (1 + choices.len()) * size_of::<TermId>() } else { RULE_BYTES };
        self.terms.check_memory(2 * rows.len() * row_bytes)?;
        let sets = key.of_sets().filter(|_| rows.len() > 1 || !computed_sets.is_empty());
        let set = sets.map(|key| (key, name_of_set(formula, &vars_of(&written))));
        for row in rows {
            if let Some((key, name)) = &set {
                let head = self.atom(*key, row.iter().chain([name]).cloned().collect());
                self.emit(head, body.clone(), IfUnbound::Refuse)?;
            }
            let head = self.atom(key, row);
            self.emit(head, body.clone(), IfUnbound::Refuse)?;
        }
        Ok(())
    }

    /// Gives a member variable to each variable of `head` that a procedure may bind to a set.
    fn take_computed_sets_apart(&mut self, head: &[Pattern], body: &mut Body) -> Substitution {
        let sets = vars_of(body.iter().flat_map(computed_sets));
        let mut members = Substitution::new();
        for &set in sets.intersection(&vars_of(head)) {
            let member = Pattern::from(self.scope.fresh());
            let args = vec![Pattern::from(set), member.clone()];
            let predicate = self.predicates.helper(2);
            body.push(Literal::Call { predicate, attached: Arc::clone(&MEMBERS), args, denied: false });
            members.insert(set, member);
        }
        members
    }

    pub(super) fn atom_holds(&mut self, formula: TermId) -> Result<Body> {
        let (key, arguments) = split_atom(self.terms, formula);
        let procedure = self.predicates.procedure(key).map(|(predicate, attached)| (predicate, Arc::clone(attached)));
        self.step()?;
        check_room_for_sets(formula, self.terms)?;
        if procedure.as_ref().is_some_and(|(_, attached)| attached.signature.grounds) {
            arguments.iter().try_for_each(|&argument| check_no_unproven_blank(self.terms.get(argument)))?;
        }
        let mut body = Body::new();
        let mut choices = Vec::new();
        for (position, &argument) in arguments.iter().enumerate() {
            let pattern = self.argument(argument, Holes::Match, &mut body)?;
            if let Some((_, attached)) = &procedure
                && attached.signature.ranges_over == Some(position)
            {
                choices.push(vec![self.ranged_over(pattern, &arguments, &attached.signature)?]);
            } else if procedure.as_ref().is_some_and(|(_, attached)| attached.signature.whole.contains(&position)) {
                let is_as_written = pattern.is_ground() && !self.terms.has_expressions(argument);
                choices.push(vec![if is_as_written { Pattern::Const(argument) } else { pattern }]);
            } else {
                separate_members(&pattern, &mut body);
                choices.push(expansions(&pattern, self.terms)?);
            }
        }
        let longest = choices.iter().map(Vec::len).max().unwrap_or(1);
        let literals = if procedure.is_some() { combinations(&choices)?.len() } else { longest };
        self.terms.check_memory(literals * RULE_BYTES)?;
        match (procedure, key.of_sets()) {
            (Some((predicate, attached)), _) => body.extend(combinations(&choices)?.map(|args| Literal::Call {
                predicate,
                attached: Arc::clone(&attached),
                args,
                denied: key.negated,
            })),
            // A set fact has every combination of its arguments' members, so each member is tried once.
            (None, Some(sets)) if longest > 1 => {
                let set = self.scope.fresh();
                self.predicates.has_set_products |= choices.iter().filter(|choice| choice.len() > 1).count() > 1;
                if matches!(key.name, Name::User(name) if self.predicates.kept.contains_key(&name)) {
                    body.extend(combinations(&choices)?.map(|args| Literal::Atom(self.atom(key, args))));
                }
                for turn in 0..longest {
                    let row = choices.iter().map(|choice| choice[turn % choice.len()].clone());
                    body.push(Literal::Atom(self.atom(sets, row.chain([set.into()]).collect())));
                }
                let args = vec![set.into(), Pattern::Const(set_places(formula, self.terms)?)];
                let predicate = self.predicates.helper(2);
                body.push(Literal::Call { predicate, attached: Arc::clone(&SETS_AT), args, denied: false });
            }
            (None, _) => body.extend(combinations(&choices)?.map(|args| Literal::Atom(self.atom(key, args)))),
        }
        Ok(body)
    }

    /// The argument that a procedure ranges over, with its own variables as they are written.
    fn ranged_over(&mut self, pattern: Pattern, arguments: &[TermId], signature: &Signature) -> Result<Pattern> {
        let results = arguments.iter().enumerate().filter(|&(position, _)| signature.computes(position));
        let computed = self.scope.free(self.terms, &Vec::from_iter(results.map(|(_, &result)| result)));
        let mut own = Substitution::new();
        for var in vars_of([&pattern]).into_iter().filter(|&var| self.scope.is_ranged_over(var, &computed)) {
            let written = self.scope.term_of(var).map_or_else(|| self.terms.variable("_"), Ok)?;
            own.insert(var, Pattern::Const(written));
        }
        let pattern = pattern.substituted(&own);
        Ok(if pattern.is_ground() { Pattern::Const(pattern.intern(self.terms)?) } else { pattern })
    }
}

/// The arguments of a call that its procedure may bind to a set.
fn computed_sets(literal: &Literal) -> Vec<&Pattern> {
    let Literal::Call { attached, args, .. } = literal else { return Vec::new() };
    let signature = &attached.signature;
    signature.whole.iter().filter(|&&at| signature.computes(at)).map(|&at| &args[at]).collect()
}

/// A procedure would take such a blank for a variable, and answer for each instance where "none at all" is meant.
fn check_no_unproven_blank(argument: Term<'_>) -> Result<()> {
    let mut pending = vec![argument];
    while let Some(term) = pending.pop() {
        if term.has_holes() && term.unnegated().as_unproven().is_some() {
            return Err(Error::new(
                Code::MISPLACED_FORM,
                format!("{term} has a blank, so it can't be an argument here"),
            )
            .with_hint(format!("give it a name with a rule, such as `{term} => none.`, and use that")));
        }
        pending.extend(term.unnegated().parts().filter(|part| part.has_holes()));
    }
    Ok(())
}
