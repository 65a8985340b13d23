//! What the evidence of a question stands for: observations, soft evidence and interventions.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Argument, Call, Number, Stop, Term};

use super::query::Query;
use super::row_evidence::Columns;
use super::rules::Rules;
use super::sets_in_events::{members, without_sets};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::distribution::is_probability;
use crate::plugins::bayes::inference::{Odds, Wide};
use crate::plugins::bayes::network::Network;
use crate::plugins::evidence_of::{arguments_of, evidence_case};
use crate::plugins::pending::Pending;

/// A `likelihood(F, a, b)`.
#[derive(Clone, Copy)]
pub struct Reading {
    pub written: TermId,
    pub formula: TermId,
    /// That it is observed, where the formula holds and where it does not.
    pub odds: [Odds; 2],
}

/// Each list is in the order of terms, and no event in it holds a set.
#[derive(Default)]
pub struct Evidence<'a> {
    pub formulas: Vec<Term<'a>>,
    /// A repeat is a second observation.
    pub readings: Vec<Reading>,
    /// The F of each `do(F)`.
    pub actions: Vec<Term<'a>>,
    /// Each `c` of an `evidenceOf(c)`, with what `Observed` says of it.
    pub cases: Vec<(Term<'a>, Vec<Term<'a>>)>,
    /// Each `rowOf(table,i)`, with the events that it stands for.
    pub rows: Vec<(Term<'a>, Vec<Term<'a>>)>,
}

impl<'a> Evidence<'a> {
    pub fn read(
        call: &mut Call<'a>,
        network: &mut Network,
        rules: &mut Rules,
        columns: &mut Columns,
        query: &Query<'a>,
    ) -> Result<Self, Stop> {
        let mut evidence = Self::default();
        let mut pending = Pending::default();
        let mut given = Vec::new();
        for &written in &query.evidence {
            for member in members(call, written)? {
                let Some(case) = evidence_case(member) else {
                    given.push(member);
                    continue;
                };
                if let Some(facts) = pending.ready(call.all("Observed", [case.into(), Argument::ANY]))? {
                    let mut observed: Vec<_> = facts.iter().map(|fact| fact[1]).collect();
                    observed.sort_unstable();
                    given.extend(&observed);
                    evidence.cases.push((case, observed));
                }
            }
        }
        given.sort_unstable();
        for member in given {
            if let Some([table, row]) = arguments_of("rowOf", member) {
                let events = pending.ready(columns.events(call, network, rules, [table, row], query))?;
                evidence.formulas.extend(events.iter().flatten());
                evidence.rows.extend(events.map(|events| (member, events)));
            } else {
                pending.ready(evidence.add(call, member))?;
            }
        }
        pending.finish()?;
        evidence.formulas.sort_unstable();
        evidence.formulas.dedup();
        Ok(evidence)
    }

    fn add(&mut self, call: &mut Call<'a>, member: Term<'a>) -> Result<(), Stop> {
        if let Some([action]) = arguments_of("do", member) {
            self.actions.push(without_sets(call, action)?);
        } else if let Some([formula, if_true, if_false]) = arguments_of("likelihood", member) {
            let odds = [odds_of(if_true, member)?, odds_of(if_false, member)?];
            self.readings.push(Reading { written: member.id(), formula: without_sets(call, formula)?.id(), odds });
        } else {
            self.formulas.push(without_sets(call, member)?);
        }
        Ok(())
    }
}

fn odds_of(likelihood: Term<'_>, reading: Term<'_>) -> Result<Odds, Failure> {
    let Some(number) = likelihood.as_number().filter(is_probability) else {
        let message = format!("in {reading}, {likelihood} is not a number from 0 to 1");
        let hint = "only the ratio of the two numbers matters, so odds of 4 to 1 can be written as 0.8 and 0.2";
        return Err(Failure::coded(codes::INVALID_PROBABILITY, message).with_hint(hint));
    };
    Ok([Wide::from(&number), Wide::from(&(&Number::ONE - &number))])
}
