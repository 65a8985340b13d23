//! Atomic formulas, and connectives that are matched as data.

use std::sync::Arc;

use super::sets::{MEMBERS, SETS_AT, check_room_for_sets, expansions, separate_members, set_places};
use super::{Body, Lowering};
use crate::compile::clause::{Atom, Literal};
use crate::compile::pattern::{Pattern, Substitution, as_patterns, vars_of};
use crate::compile::predicate::{Key, Name};
use crate::diagnostic::Result;
use crate::procedure::Binding;
use crate::term::{Form, TermId, Terms, combinations};

/// The predicate and the arguments of an atomic formula.
pub(crate) fn split_atom(terms: &Terms, formula: TermId) -> (Key, Vec<TermId>) {
    let key = |name, arity| Key { name, arity, negated: formula.is_negated() };
    match terms.parts(formula.unnegated()) {
        Some((Form::Apply, parts @ [head, arguments @ ..])) => match terms.parts(*head) {
            None if *head != TermId::HOLE => (key(Name::User(*head), arguments.len()), arguments.to_vec()),
            _ => (key(Name::AnyPredicate, parts.len()), parts.to_vec()),
        },
        None if formula.unnegated() != TermId::HOLE => (key(Name::User(formula.unnegated()), 0), Vec::new()),
        _ => (Key::positive(Name::AnyProposition, 1), vec![formula]),
    }
}

/// The `F` of `unproven(F)`, whatever the sign.
pub(crate) fn unproven_part(terms: &Terms, formula: TermId) -> Option<TermId> {
    match terms.parts(formula.unnegated())? {
        (Form::Apply, &[head, part]) if terms.symbol_text(head) == Some("unproven") => Some(part),
        _ => None,
    }
}

/// About the least memory that one rule takes.
pub(super) const RULE_BYTES: usize = 1024;

impl Lowering<'_> {
    fn atom(&mut self, key: Key, args: Vec<Pattern>) -> Atom {
        Atom { relation: self.predicates.id(key), args }
    }

    /// Derives an atom. Only a statement that says so `outright` makes a procedure's name the user's own.
    pub(super) fn assert_atom(&mut self, formula: TermId, conditions: &[Literal], outright: bool) -> Result<()> {
        let (key, arguments) = split_atom(self.terms, formula);
        if let Some((predicate, _)) = self.predicates.procedure(key) {
            if !outright {
                return Ok(());
            }
            self.lowered.claimed.push(predicate);
        }
        check_room_for_sets(formula, self.terms)?;
        let written: Vec<Pattern> = arguments.iter().map(|&term| self.scope.pattern(self.terms, term, false)).collect();
        let mut body = conditions.to_vec();
        let computed_sets = self.take_computed_sets_apart(&written, &mut body);
        let choices = written
            .iter()
            .map(|arg| expansions(&arg.substituted(&computed_sets), self.terms))
            .collect::<Result<Vec<_>>>()?;
        let rows = combinations(&choices)?;
        // Each row goes to two tables: as values if it is a fact, and else as a rule.
        let row_bytes = if body.is_empty() { 4 * (1 + choices.len()) * size_of::<TermId>() } else { RULE_BYTES };
        self.terms.check_memory(2 * rows.len() * row_bytes)?;
        // Each instance of the formula is one set fact, so the formula and its variables name it.
        let set = key.of_sets().filter(|_| rows.len() > 1 || !computed_sets.is_empty()).map(|key| {
            let parts = [Pattern::Const(formula)].into_iter().chain(as_patterns(&vars_of(&written))).collect();
            (key, Pattern::Compound(Form::Apply, parts, false))
        });
        for row in rows {
            if let Some((key, name)) = &set {
                let head = self.atom(*key, row.iter().chain([name]).cloned().collect());
                self.emit(head, body.clone(), false)?;
            }
            let head = self.atom(key, row);
            self.emit(head, body.clone(), false)?;
        }
        Ok(())
    }

    /// Gives a member variable to each variable of `head` that a procedure may bind to a set.
    fn take_computed_sets_apart(&mut self, head: &[Pattern], body: &mut Body) -> Substitution {
        let mut sets = vars_of(body.iter().flat_map(|literal| match literal {
            Literal::Call { attached, args, .. } => {
                let signature = &attached.signature;
                let computed = |at: &&usize| {
                    signature.modes.iter().any(|mode| mode.bindings().nth(**at) == Some(Binding::Computed))
                };
                signature.whole.iter().filter(computed).map(|&at| &args[at]).collect()
            }
            _ => Vec::new(),
        }));
        let in_head = vars_of(head);
        sets.retain(|var| in_head.contains(var));
        let take_apart = |set| {
            let member = Pattern::from(self.scope.fresh());
            let args = vec![Pattern::from(set), member.clone()];
            let predicate = self.predicates.helper(2);
            body.push(Literal::Call { predicate, attached: Arc::clone(&MEMBERS), args, denied: false });
            (set, member)
        };
        sets.into_iter().map(take_apart).collect()
    }

    pub(super) fn atom_holds(&mut self, formula: TermId) -> Result<Body> {
        let (key, arguments) = split_atom(self.terms, formula);
        let procedure = self.predicates.procedure(key).map(|(predicate, attached)| (predicate, Arc::clone(attached)));
        self.step()?;
        check_room_for_sets(formula, self.terms)?;
        let (mut body, mut choices) = (Body::new(), Vec::new());
        for (position, &argument) in arguments.iter().enumerate() {
            let pattern = self.scope.pattern(self.terms, argument, true);
            if procedure.as_ref().is_some_and(|(_, attached)| attached.signature.whole.contains(&position)) {
                choices.push(vec![if pattern.is_ground() { Pattern::Const(argument) } else { pattern }]);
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
                if matches!(key.name, Name::User(name) if self.predicates.kept.contains_key(&name)) {
                    body.extend(combinations(&choices)?.map(|args| Literal::Atom(self.atom(key, args))));
                }
                for turn in 0..longest {
                    let row = choices.iter().map(|choice| choice[turn % choice.len()].clone());
                    body.push(Literal::Atom(self.atom(sets, row.chain([set.into()]).collect())));
                }
                let args = vec![set.into(), Pattern::Const(set_places(formula, self.terms)?)];
                let (predicate, attached) = (self.predicates.helper(2), Arc::clone(&SETS_AT));
                body.push(Literal::Call { predicate, attached, args, denied: false });
            }
            (None, _) => body.extend(combinations(&choices)?.map(|args| Literal::Atom(self.atom(key, args)))),
        }
        Ok(body)
    }

    /// Records that a connective or a rule is believed as such.
    pub fn believe(&mut self, formula: TermId, conditions: &[Literal]) -> Result<()> {
        let pattern = self.scope.pattern(self.terms, formula, false);
        let mut outlines = vec![self.outline(formula, true)?, self.outline(formula, false)?];
        outlines.dedup();
        for outline in outlines {
            let head = self.atom(Key::positive(Name::Believed(outline), 1), vec![pattern.clone()]);
            self.emit(head, conditions.to_vec(), false)?;
        }
        if let Some((Form::AndOr { min: 1, max: 1 }, members, false)) = pattern.opened(self.terms) {
            for member in members {
                let head = self.atom(Key::positive(Name::Alternatives, 2), vec![member, pattern.clone()]);
                self.emit(head, conditions.to_vec(), false)?;
            }
        }
        Ok(())
    }

    pub(super) fn believed(&mut self, formula: TermId) -> Result<Body> {
        let pattern = self.scope.pattern(self.terms, formula, true);
        let outline = self.outline(formula, true)?;
        Ok(vec![Literal::Atom(self.atom(Key::positive(Name::Believed(outline), 1), vec![pattern]))])
    }

    /// A formula's form with holes for its parts or, if `named` and none of them is a variable, their
    /// predicates and forms. That keeps unrelated connectives from seeming to depend on each other.
    fn outline(&mut self, formula: TermId, named: bool) -> Result<TermId> {
        let Some((form, parts)) = self.open(formula) else { return Ok(formula) };
        let mut names = Vec::new();
        for &part in parts.iter().filter(|_| named) {
            match split_atom(self.terms, part).0 {
                Key { name: Name::User(name), negated, .. } => names.push(name.negated_if(negated)),
                _ if !self.is_atomic(part) => names.push(self.outline(part, false)?),
                _ => {}
            }
        }
        if names.len() < parts.len() {
            names = vec![TermId::HOLE; parts.len()];
        }
        Ok(self.terms.compound(form, &names)?.negated_if(formula.is_negated()))
    }
}
