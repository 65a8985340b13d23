//! One observed case as learning takes it: independent parts that ask about the draws whose chances are unknown.

use belfrog::procedure::{OpenDraw, TermId};
use belfrog::{Call, Stop};

use super::WorldsQuestion;
use crate::plugins::bayes::circuit::{Part, Parts, Signal};

/// A draw in a part. Its states are some of its members, and last all else.
pub struct OpenVariable {
    pub node: usize,
    pub draw: OpenDraw,
    /// The chances of those members.
    pub members: Vec<TermId>,
}

/// The part's wanted signals are the states of the variables, in order.
pub struct CasePart {
    pub part: Part,
    pub variables: Vec<OpenVariable>,
}

impl<'a> WorldsQuestion<'a> {
    /// There are none if the evidence is plainly impossible.
    pub fn parts_to_learn_from(&self, call: &mut Call<'a>) -> Result<Option<Vec<CasePart>>, Stop> {
        if !self.passes_checks(call)? {
            return Ok(None);
        }
        let circuit = &self.compiled.circuit;
        let mut variables = Vec::new();
        let mut wanted = Vec::new();
        for unlearned in &self.program.unlearned {
            let Some(node) = self.compiled.draws[unlearned.draw] else { continue };
            let Some(draw) = self.ground.open_draw(unlearned.ground_draw) else { continue };
            wanted.extend((0..=unlearned.members.len()).map(|state| circuit.is(node, state)));
            variables.push(OpenVariable { node, draw: draw.clone(), members: unlearned.members.clone() });
        }
        let Some(mut parts) = Parts::of(circuit, &self.observed, &wanted) else { return Ok(None) };
        let new = |part| CasePart { part, variables: Vec::new() };
        let mut found: Vec<CasePart> = std::mem::take(&mut parts.parts).into_iter().map(new).collect();
        for variable in variables {
            let (part, own) = parts.place(Signal::of(variable.node));
            found[part].variables.push(OpenVariable { node: own.node(), ..variable });
        }
        Ok(Some(found))
    }
}
