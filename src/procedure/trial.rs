//! One call of a procedure without the engine, for unit tests.

use super::Procedure;
use super::cache::Cache;
use super::call::Call;
use super::outcome::Outcome;
use super::stop::Stop;
use crate::term::{TermId, Terms};

/// Calls `procedure` on arguments between spaces, with `_` for an unknown one, and describes what it did:
/// its outputs, `true`, `false`, `none`, or a failure's kind and message.
pub(crate) fn outcome_of(procedure: &dyn Procedure, arguments: &str) -> String {
    let mut terms = Terms::default();
    let arguments: Vec<_> =
        arguments.split(' ').map(|text| if text == "_" { TermId::HOLE } else { terms.text(text).unwrap() }).collect();
    let signature = procedure.signature();
    assert_eq!(signature.arity(), arguments.len());
    let mode = signature.mode_for(|position| arguments[position] != TermId::HOLE).expect("no mode fits");
    let cache = &Cache::default();
    let watch = &Default::default();
    let mut outcome = Outcome::default();
    let mut call =
        Call { terms: &terms, arguments: &arguments, mode, reader: None, cache, watch, outcome: &mut outcome };
    match procedure.call(&mut call) {
        Err(Stop::Failed(failure)) => format!("{:?}: {}", failure.0.code.kind(), failure.message()),
        Err(stop) => panic!("{stop:?}"),
        Ok(()) if outcome.denied => "false".to_owned(),
        Ok(()) if outcome.answers == 0 => "none".to_owned(),
        Ok(()) if outcome.outputs.is_empty() => "true".to_owned(),
        Ok(()) => {
            let ids: Vec<_> = outcome.outputs.iter().map(|output| output.intern(&mut terms).unwrap()).collect();
            ids.into_iter().map(|id| terms.get(id).to_string()).collect::<Vec<_>>().join(" ")
        }
    }
}
