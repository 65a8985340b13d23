//! The check that no recursion passes through `unproven` or a fold. The evaluator answers it by settling the recursion,
//! so users see the error only where that passes through a procedure too.

use super::views::Scene;
use crate::compile::graph;
use crate::compile::ir::{Clause, Literal, PredicateId, Predicates};
use crate::diagnostic::{Code, Error, Result};
use crate::term::Terms;

/// Refuses a clause that needs all the rows of a predicate in its own SCC.
pub(super) fn check_strata(clause: &Clause, scene: Scene<'_>) -> Result<()> {
    let Scene { predicates, analysis, terms } = scene;
    let head = clause.head.relation;
    for literal in clause.body.iter().filter(|literal| literal.needs_complete()) {
        let Some(used) = literal.predicate().filter(|&used| analysis.of(used).scc == analysis.of(head).scc) else {
            continue;
        };
        let path = graph::path(used, head, |id| predicates[id].dependencies());
        let cycle = describe_cycle(&path, predicates, terms);
        let through = match literal {
            Literal::Fold { fold, .. } => fold.name(),
            _ => "unproven",
        };
        return Err(Error::new(Code::UNSTRATIFIED, format!("recursion through `{through}`: {cycle}"))
            .at(clause.origin.site.clone(), "")
            .with_hint(format!("a recursion can't pass through both `{through}` and what a procedure reads")));
    }
    Ok(())
}

/// A cycle in the user's names, as in `Wins needs Safe, which needs Wins`.
pub(crate) fn describe_cycle(path: &[PredicateId], predicates: &Predicates, terms: &Terms) -> String {
    let mut names: Vec<String> = path.iter().filter_map(|&id| predicates[id].key.describe(terms)).collect();
    names.dedup();
    match names.last() {
        Some(last) => format!("{last} needs {}", names.join(", which needs ")),
        None => "the rule needs its own consequent".to_owned(),
    }
}
