//! Finding a question's faults without answering it, for `belfrog check`.

use super::Context;
use super::environment::Environment;
use super::solve::Asked;
use super::suppose::GroundRule;
use crate::answers::Truth;
use crate::diagnostic::{ErrorKind, Result};
use crate::term::Terms;

/// The most rows that are derived to see whether a question is refused.
const TRIAL_ROWS: usize = 200_000;

impl Context {
    /// Compiles a question, so that its faults show.
    pub fn compile_question(&mut self, asked: &Asked, terms: &mut Terms) -> Result<()> {
        let query = self.program.query(asked.formula, &asked.variables, false, &asked.site, terms)?;
        let verdict = self.program.check_query(&query, terms);
        if verdict.is_err() {
            // Its clauses would be blamed again, and for a later question of the same form.
            self.program.forget_questions();
        }
        verdict
    }

    /// A plan may have a step that refuses any row, as where nothing binds a variable. A short trial shows whether
    /// a row gets there.
    pub fn try_refusals(&mut self, asked: &Asked, truth: Truth, env: &mut Environment) -> Result<()> {
        let formula = truth.of(asked.formula);
        if GroundRule::of(formula, &env.terms).is_some() {
            return Ok(());
        }
        let limits = env.limits();
        env.watch.limits.derived_facts = limits.derived_facts.min(TRIAL_ROWS);
        let trial = self.evaluate(&asked.site, env, |evaluator, program, terms| {
            let query = program.query(formula, &asked.variables, false, &asked.site, terms)?;
            if evaluator.may_refuse(&query, program, terms)? {
                evaluator.solve(&query, None, program, terms)?;
            }
            Ok(())
        });
        env.watch.limits = limits;
        match trial {
            Err(error) if error.kind() == ErrorKind::Limit && !error.is_shortage() => env.watch.check(),
            trial => trial,
        }
    }
}
