//! The alternatives within an expression: the branches of an `if`, and the members of an `or` in its condition.
//!
//! A clause is repeated for each, which lets its calls run inside the join. Past a few, they get a helper predicate.

use super::{Body, IfUnbound, Lowering};
use crate::compile::ir::{Atom, Literal, Var, Vars, as_patterns};
use crate::diagnostic::Result;

/// One clause is split into at most this many.
const MOST_CLAUSES: usize = 12;

pub(super) struct Cases {
    head: Atom,
    ways: Vec<Body>,
    /// Whether the ways may stand in a clause in place of `head`.
    may_split: bool,
    is_emitted: bool,
}

impl Lowering<'_> {
    /// A literal that holds where any of `ways` does. The variables from `first_own` on occur nowhere else.
    pub(super) fn either(&mut self, ways: Vec<Body>, first_own: Var, may_split: bool) -> Literal {
        let shared: Vars = ways.iter().flatten().flat_map(Literal::vars).filter(|&var| var < first_own).collect();
        let head = self.helper(as_patterns(&shared));
        self.cases.insert(head.relation, Cases { head: head.clone(), ways, may_split, is_emitted: false });
        Literal::Atom(head)
    }

    /// Whether a literal can be an error, also within its cases.
    pub(super) fn may_fail(&self, literal: &Literal) -> bool {
        let cases = literal.predicate().and_then(|id| self.cases.get(&id));
        literal.may_fail() || cases.is_some_and(|cases| cases.ways.iter().flatten().any(|inner| self.may_fail(inner)))
    }

    /// The bodies that together hold just where this one does.
    pub(super) fn split_into_cases(&mut self, body: Body, unbound: IfUnbound) -> Result<Vec<Body>> {
        let mut bodies = Vec::new();
        let mut pending = vec![body];
        while let Some(body) = pending.pop() {
            let room = MOST_CLAUSES - bodies.len() - pending.len();
            let Some((position, cases)) = self.first_to_split(&body, room) else {
                bodies.push(body);
                continue;
            };
            for way in cases.ways.iter().rev() {
                pending.push([&body[..position], way, &body[position + 1..]].concat());
            }
        }
        for id in bodies.iter().flatten().filter_map(Literal::predicate) {
            let Some(cases) = self.cases.get_mut(&id).filter(|cases| !cases.is_emitted) else { continue };
            cases.is_emitted = true;
            let head = cases.head.clone();
            for way in cases.ways.clone() {
                self.emit(head.clone(), way, unbound)?;
            }
        }
        Ok(bodies)
    }

    fn first_to_split(&self, body: &[Literal], room: usize) -> Option<(usize, &Cases)> {
        body.iter().enumerate().find_map(|(position, literal)| {
            let Literal::Atom(atom) = literal else { return None };
            let cases = self.cases.get(&atom.relation)?;
            (cases.may_split && cases.ways.len() <= room && cases.head == *atom).then_some((position, cases))
        })
    }
}
