//! The formulas that the evidence of a `BelGiven` question stands for.

use belfrog::{Argument, Call, Stop, Term};

use super::sets_in_events::{members, without_sets};
use crate::plugins::evidence_of::evidence_case;
use crate::plugins::pending::Pending;

pub struct Evidence<'a> {
    /// In the order of terms. No event in them holds a set.
    pub formulas: Vec<Term<'a>>,
    /// Each `c` of an `evidenceOf(c)`, with what `Observed` says of it.
    pub cases: Vec<(Term<'a>, Vec<Term<'a>>)>,
}

impl<'a> Evidence<'a> {
    pub fn read(call: &mut Call<'a>) -> Result<Self, Stop> {
        let mut formulas = Vec::new();
        let mut cases = Vec::new();
        let mut pending = Pending::default();
        for member in members(call, call.argument(1))? {
            let Some(case) = evidence_case(member) else {
                formulas.push(member);
                continue;
            };
            if let Some(facts) = pending.ready(call.all("Observed", [case.into(), Argument::ANY]))? {
                let mut observed: Vec<_> = facts.iter().map(|fact| fact[1]).collect();
                observed.sort_unstable();
                formulas.extend(&observed);
                cases.push((case, observed));
            }
        }
        for formula in &mut formulas {
            *formula = pending.ready(without_sets(call, *formula))?.unwrap_or(*formula);
        }
        pending.finish()?;
        formulas.sort_unstable();
        formulas.dedup();
        Ok(Self { formulas, cases })
    }
}
