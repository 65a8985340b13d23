//! From a procedure's outputs to instances of its predicate.

use super::matching::Store;
use crate::diagnostic::Code;
use crate::eval::fault::Fault;
use crate::procedure::{Attached, Binding, Cache, Call, Mode, Outcome, Registry, Stop};
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// The watch is checked after this many answers of one call.
const CHECKED_ANSWERS: usize = 4096;

/// Appends the arguments as `mode` sees them.
#[inline]
pub(crate) fn mask(mode: &Mode, arguments: &[TermId], masked: &mut Vec<TermId>) {
    let seen = |(binding, &argument)| if binding == Binding::Computed { TermId::HOLE } else { argument };
    masked.extend(mode.bindings().zip(arguments).map(seen));
}

/// Makes a call that reads nothing.
#[inline]
pub(crate) fn call(
    attached: &Attached,
    mode: usize,
    masked: &[TermId],
    cache: &Cache,
    watch: &Watch,
    terms: &Terms,
    outcome: &mut Outcome,
) -> Result<(), Stop> {
    outcome.clear();
    let mut call = Call { terms, arguments: masked, mode, reader: None, cache, watch, outcome };
    Registry::guard(|| attached.procedure.call(&mut call))
        .unwrap_or_else(|panic| Err(Stop::coded(Code::PLUGIN_PANIC, panic)))?;
    if outcome.needs.is_empty() {
        Ok(())
    } else {
        Err(Stop::coded(Code::PROCEDURE_CONTRACT, "it refines a call, but has no mode with a `?`"))
    }
}

/// Appends the true instances that agree with the known `arguments`. Returns their number, and whether `arguments`,
/// if they are all known, are a false instance.
#[inline]
pub(crate) fn instances(
    attached: &Attached,
    mode: usize,
    arguments: &[TermId],
    outcome: &Outcome,
    store: &mut Store<'_>,
    watch: &Watch,
    cells: &mut Vec<TermId>,
) -> Result<(usize, bool), Fault> {
    let mode = &attached.signature.modes[mode];
    let fault = |stop, store: &Store<'_>| Fault::of_call(attached, arguments, stop, store.terms());
    let width = mode.bindings().filter(|&binding| binding != Binding::Known).count();
    if outcome.outputs.len() != outcome.answers * width {
        let message = format!("in the mode \"{}\", each answer must give {width} values", mode.spelling);
        return Err(fault(Stop::coded(Code::PROCEDURE_CONTRACT, message), store));
    }
    let mut agreeing = 0;
    'answers: for answer in 0..outcome.answers {
        if answer % CHECKED_ANSWERS == CHECKED_ANSWERS - 1 {
            watch.check_room(store.terms().growth() + size_of_val(&cells[..]))?;
        }
        let (start, mut outputs) = (cells.len(), outcome.outputs[answer * width..].iter());
        for (binding, &argument) in mode.bindings().zip(arguments) {
            let output = if binding == Binding::Known { None } else { outputs.next() };
            let value = match output {
                None => Some(argument),
                Some(output) if store.terms().has_holes(argument) => {
                    store.argument(output).map_err(|error| fault(error.into(), store))?
                }
                Some(output) => output.find(store.terms()).filter(|&value| value == argument),
            };
            match value {
                Some(value) if store.terms().has_holes(value) => {
                    return Err(fault(Stop::coded(Code::PROCEDURE_CONTRACT, "an answer has a hole in it"), store));
                }
                Some(value) => cells.push(value),
                None => {
                    cells.truncate(start);
                    continue 'answers;
                }
            }
        }
        agreeing += 1;
    }
    Ok((agreeing, agreeing == 0 && !outcome.is_cut && (outcome.denied || outcome.answers > 0)))
}
