//! Objections: copies of a clause that hold just where it would give a wrong answer.

use std::sync::Arc;

use super::clause::{Clause, Literal};
use super::key::PredicateId;
use super::pattern::Pattern;
use super::refusal::Describe;
use crate::diagnostic::Result;
use crate::procedure::{Attached, Call, Mode, Procedure, Signature, Stop};
use crate::term::Term;

pub(crate) struct Objection {
    /// Its last literal has the values that the error shows.
    pub clause: Clause,
    /// How many of its last literals show that something is wrong. The others only narrow that down.
    pub evidence: usize,
    pub describe: Describe,
    /// Whether all is well if the head is derived anyway, or a better value for its key is.
    pub unless_derived: bool,
}

impl Objection {
    /// Objects to `clause` where the `evidence` holds.
    pub fn new(mut clause: Clause, evidence: Vec<Literal>, describe: Describe) -> Self {
        let count = evidence.len();
        clause.body.extend(evidence);
        Self { clause, evidence: count, describe, unless_derived: false }
    }

    pub fn unless_derived(self) -> Self {
        Self { unless_derived: true, ..self }
    }
}

/// A literal of a clause for `owner`, which holds where these arguments pass `test`.
pub(crate) fn test_literal<R>(
    owner: PredicateId,
    args: Vec<Pattern>,
    test: impl Fn(&[Term<'_>]) -> bool + Send + Sync + 'static,
) -> Literal<R> {
    let check = Check { arity: args.len(), test };
    let attached = Arc::new(Attached { signature: check.signature(), procedure: Box::new(check) });
    Literal::Call { predicate: owner, attached, args, denied: false }
}

struct Check<Test> {
    arity: usize,
    test: Test,
}

impl<Test: Fn(&[Term<'_>]) -> bool + Send + Sync + 'static> Procedure for Check<Test> {
    fn signature(&self) -> Signature {
        Signature::new("(check)", [Mode::new(&"+".repeat(self.arity)).single()]).never_fails()
    }

    fn call(&self, call: &mut Call<'_>) -> Result<(), Stop> {
        let arguments: smallvec::SmallVec<[_; 8]> = (0..self.arity).map(|position| call.argument(position)).collect();
        call.decide((self.test)(&arguments));
        Ok(())
    }
}
