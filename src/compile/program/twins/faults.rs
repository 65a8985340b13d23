//! What has no meaning over facts that only some worlds have.

use super::Twins;
use crate::compile::graph;
use crate::compile::ir::{Choice, Literal, Members, PredicateId};
use crate::compile::program::Program;
use crate::diagnostic::{Code, Error};
use crate::term::Terms;

const CERTAIN_FIRST: &str =
    "it needs facts that hold in every world; a rule can take a probability from `BelGiven` first";

impl Program {
    pub(super) fn fault_in_worlds(&self, id: PredicateId, twins: &Twins, terms: &Terms) -> Option<Error> {
        let clauses = self.written_clauses(id);
        let refusal = |what: &str, over: PredicateId| {
            let message = format!("{what} over {}, which is uncertain", self.uncertain_name(over, twins, terms));
            Error::new(Code::UNCERTAIN_FACTS, message).with_hint(CERTAIN_FIRST)
        };
        if let Some(best) = self.predicates.best(id) {
            let error = refusal(&format!("`{}` ranges", best.keyword()), id);
            return Some(clauses.iter().take(1).fold(error, |error, clause| error.at(clause.origin.site.clone(), "")));
        }
        for clause in clauses {
            for literal in &clause.body {
                let Some(used) = literal.predicate() else { continue };
                let error = match (literal, self.predicates[used].choice) {
                    (Literal::Fold { fold, .. }, _) if self.varies(used, twins) => {
                        refusal(&format!("`{}` ranges", fold.name()), used)
                    }
                    (_, Some(Choice { members: Members::Rows(rows), .. })) if self.varies(rows, twins) => {
                        refusal("the members of this draw range", rows).with_hint(
                            "the members must come from certain facts; put the others among the rule's antecedents",
                        )
                    }
                    (Literal::Call { attached, .. }, _)
                        if let Some(read) = self.reads_of(used).find(|&read| self.varies(read, twins)) =>
                    {
                        uncertain_read(&attached.signature.name, &self.uncertain_name(read, twins, terms))
                    }
                    _ => continue,
                };
                return Some(error.at(clause.origin.site.clone(), ""));
            }
        }
        None
    }

    /// The name of an uncertain predicate or, for a helper, of the nearest one that it rests on.
    fn uncertain_name(&self, id: PredicateId, twins: &Twins, terms: &Terms) -> String {
        let name = |id: PredicateId| self.predicates[id].key.describe(terms);
        let below = |id| self.needs_in_worlds(id).filter(move |&used| name(id).is_none() && self.varies(used, twins));
        graph::reachable([id], below).into_iter().filter_map(name).min().unwrap_or_else(|| "a formula".to_owned())
    }
}

pub(crate) fn uncertain_read(procedure: &str, predicate: &str) -> Error {
    Error::new(Code::UNCERTAIN_FACTS, format!("{procedure} reads {predicate}, which is uncertain"))
        .with_hint(CERTAIN_FIRST)
}
