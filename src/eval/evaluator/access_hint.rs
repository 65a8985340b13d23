//! Notices yes-or-no questions that differ in one argument, so that a closure can share their work.

use super::{Evaluator, Requests};
use crate::compile::{AccessHint, Program};

impl Evaluator {
    pub(super) fn access_hint(&mut self, requests: &Requests<'_>, program: &Program) -> AccessHint {
        let &Requests { predicate, known, ref arguments } = requests;
        let plain = AccessHint { rare: true, varying: None };
        if known.len() < 2 || known.contains(&false) || program.predicates[predicate].clauses.is_empty() {
            return plain;
        }
        let (last, hint) = self.last_tests.entry(predicate).or_insert_with(|| (Vec::new(), plain));
        let lookup = self.lookups.get(predicate, known, *hint);
        if arguments.len() == known.len()
            && lookup.is_some_and(|lookup| lookup.is_asked(arguments, &self.fixpoint.tables))
        {
            return *hint;
        }
        let mut changes = vec![0; known.len()];
        for request in arguments.chunks_exact(known.len()) {
            for (count, (old, new)) in changes.iter_mut().zip(last.iter().zip(request)) {
                *count += usize::from(old != new);
            }
            request.clone_into(last);
        }
        let all: usize = changes.iter().sum();
        hint.varying = changes.iter().position(|&count| count > program.thresholds.varying_lead * (all - count));
        *hint
    }
}
