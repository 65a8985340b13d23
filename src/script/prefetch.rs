//! Deriving for a run of questions at once, which shares the rounds that each would take alone.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Interpreter;
use crate::compile::PredicateId;
use crate::context::{Context, Environment};
use crate::diagnostic::{ErrorKind, Result, Site, Source};
use crate::syntax::{Action, Asking, Faulty, Statement};
use crate::term::TermId;

/// How many questions are read ahead.
const MOST: usize = 4096;

/// Moves the next statement to `queue` and, if it is a question, those that follow it too. It stops at an error.
pub(super) fn read_ahead<'s>(
    statements: &mut impl Iterator<Item = Result<Statement<'s>, Faulty>>,
    queue: &mut VecDeque<Statement<'s>>,
) -> Result<(), Faulty> {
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

/// It takes only lookups that can't fail or go on for ever, so it changes no outcome.
pub(super) fn prefetch(
    statements: &VecDeque<Statement<'_>>,
    source: &Arc<Source>,
    interpreter: &mut Interpreter,
    context: &mut Context,
    env: &mut Environment,
) -> Result<()> {
    if statements.len() < env.thresholds().prefetched_questions {
        return Ok(());
    }
    // By the predicate, and which of its arguments are known.
    let mut batches: BTreeMap<(PredicateId, Vec<bool>), Vec<TermId>> = BTreeMap::new();
    for statement in statements {
        let Action::Ask(question) = &statement.action else { continue };
        let Ok(asked) = interpreter.asker(context, env).resolve(&question.formula, source) else { break };
        let formula = asked.formula.negated_if(matches!(question.kind, Asking::False | Asking::FalseBindings));
        let Some(query) = context.plain_query(formula, &asked.variables, &env.terms) else { continue };
        if question.stop.is_none() && query.known.iter().any(Option::is_some) {
            let known = query.known.iter().map(Option::is_some).collect();
            let batch = batches.entry((query.predicate, known)).or_default();
            batch.extend(query.known.iter().map(|value| value.unwrap_or(TermId::HOLE)));
        }
    }
    let site = Site::new(source, statements[0].span);
    for ((predicate, known), arguments) in batches {
        if let Err(error) = context.prefetch(predicate, &known, &arguments, &site, env)
            && error.kind() == ErrorKind::Cancelled
        {
            return Err(error);
        }
    }
    Ok(())
}
