//! The rewritten rules of a context that nobody has asked anything of.

use super::Context;
use super::environment::Environment;
use crate::compile::{Program, RuleGroup, RuleRecorder};
use crate::diagnostic::Result;
use crate::eval::{Evaluator, Fault};
use crate::term::Terms;

impl Context {
    /// The rules for listing every predicate in full. They are written on copies, so later questions are unaffected.
    pub fn open_rules(&mut self, env: &mut Environment) -> Result<Vec<RuleGroup>> {
        self.commit(env)?;
        let mut program = self.program.clone();
        program.unsettle();
        env.drive(&mut self.evaluator.fork(), |evaluator, env| record_all(evaluator, &mut program, &mut env.terms))
            .map_err(|fault| fault.error)
    }
}

fn record_all(evaluator: &mut Evaluator, program: &mut Program, terms: &mut Terms) -> Result<Vec<RuleGroup>, Fault> {
    let outer = evaluator.recorder.take();
    let result = write_all(evaluator, program, terms);
    let recorder = std::mem::replace(&mut evaluator.recorder, outer);
    result.map(|()| recorder.unwrap_or_default().groups)
}

fn write_all(evaluator: &mut Evaluator, program: &mut Program, terms: &mut Terms) -> Result<(), Fault> {
    for head in program.template_heads() {
        evaluator.instantiate_templates(head, program, terms)?;
    }
    // Finding the values of variables that stand for predicates has written some rules already.
    evaluator.reset();
    evaluator.recorder = Some(RuleRecorder::default());
    for predicate in Vec::from_iter(program.predicates.defined()) {
        evaluator.write_rules(predicate, program, terms)?;
    }
    Ok(())
}
