//! Deriving for a run of questions at once, which shares the rounds that each would take alone.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::KnowledgeBase;
use crate::compile::PredicateId;
use crate::diagnostic::{ErrorKind, Result, Site, Source};
use crate::eval::Requests;
use crate::syntax::{Action, Asking, Statement};
use crate::term::TermId;

/// How many questions in a row are worth it, and how many are read ahead.
const FEWEST: usize = 16;
const MOST: usize = 4096;

/// Moves the next statement to `queue` and, if it is a question, those that follow it too. It stops at an error.
pub(super) fn read_ahead<'s>(
    statements: &mut impl Iterator<Item = Result<Statement<'s>>>,
    queue: &mut VecDeque<Statement<'s>>,
) -> Result<()> {
    for statement in statements.take(MOST) {
        let statement = statement?;
        let is_question = matches!(statement.action, Action::Ask(_));
        queue.push_back(statement);
        if !is_question {
            break;
        }
    }
    Ok(())
}

impl KnowledgeBase {
    /// It takes only lookups that can't fail or go on for ever, so it changes no outcome.
    pub(super) fn prefetch(&mut self, statements: &VecDeque<Statement<'_>>, source: &Arc<Source>) -> Result<()> {
        if statements.len() < FEWEST {
            return Ok(());
        }
        let mut batches: BTreeMap<(PredicateId, Vec<bool>), Vec<TermId>> = BTreeMap::new();
        for statement in statements {
            let Action::Ask(question) = &statement.action else { continue };
            let Ok(asked) = self.asked(&question.formula, source, &[]) else { break };
            let formula = asked.formula.negated_if(matches!(question.kind, Asking::False | Asking::FalseBindings));
            let query = self.program.plain_query(formula, &asked.variables, &self.terms);
            if let Some(query) =
                query.filter(|query| question.stop.is_none() && query.known.iter().any(Option::is_some))
            {
                let batch =
                    batches.entry((query.predicate, query.known.iter().map(Option::is_some).collect())).or_default();
                batch.extend(query.known.iter().map(|value| value.unwrap_or(TermId::HOLE)));
            }
        }
        let site = Site::new(source, statements[0].span);
        for ((predicate, known), arguments) in batches {
            let prefetched = self.evaluate(&site, |kb| {
                let requests = Requests { predicate, known: &known, arguments: arguments.clone() };
                kb.evaluator.prefetch(requests, &mut kb.program, &mut kb.terms)
            });
            prefetched.or_else(|error| if error.kind() == ErrorKind::Cancelled { Err(error) } else { Ok(()) })?;
        }
        Ok(())
    }
}
