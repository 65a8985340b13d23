//! Answering one call: for a pattern, an event with rows, the remainder of a variable's states, or a root.

use belfrog::procedure::TermId;
use belfrog::{Argument, Call, Number, Stop, Term};
use hashbrown::HashMap;

use super::from_parents::Calculator;
use super::reach::{Knowledge, Reaches};
use crate::plugins::bayes::formula::Literal;
use crate::plugins::bayes::network::facts::rests_on_beliefs;
use crate::plugins::bayes::network::variable::Reread;
use crate::plugins::bayes::network::{Network, matching_events, prior};
use crate::plugins::bayes::rounding::{self, BELIEF_PLACES};
use crate::plugins::bayes::statement_atoms::predicate_of;
use crate::plugins::bayes::ties::{Given, Ties};

/// What the calls of one lane share.
#[derive(Default)]
pub struct Predictor {
    network: Network,
    ties: Ties,
    calculator: Calculator,
    reaches: Reaches,
    /// For each variable, by number, whether it is known to need no check for ties.
    is_safe: Vec<bool>,
    /// For each variable of three or more states, the only one with neither rows nor a prior.
    remainders: HashMap<usize, Option<Literal>>,
    /// For each variable that is read only once, the ticket of the call that has checked it for ties.
    checkers: HashMap<usize, u64>,
}

impl Predictor {
    /// Most calls are about a root or an opposite, and end after reads of their own, without a look at the network.
    pub fn answer(&mut self, call: &mut Call<'_>) -> Result<(), Stop> {
        let event = call.argument(0);
        if event.has_holes() {
            for event in matching_events::calculable(call, event)? {
                call.refine([event.into(), Argument::ANY]);
            }
            return self.refine_to_roots(call, event);
        }
        // A call that has waited has made its own reads already.
        if self.reaches.is_waiting(call) {
            return self.answer_from_rows(call);
        }
        let event = event.id();
        let any = TermId::ANY;
        let single = call.all("CP", [event, any, any]);
        let double = call.all("JCP", [event, any, any, any]);
        let groups = call.alternatives(event)?;
        if single?.len() + double?.len() > 0 {
            return self.answer_from_rows(call);
        }
        if groups.iter().any(|group| group.parts().len() > 2) {
            return self.answer_if_remainder(call);
        }
        if self.ties.is_safe(call, call.argument(0))? {
            return Ok(());
        }
        match self.network.locate(call, call.argument(0)) {
            Err(Stop::Failed(_)) => Ok(()),
            place => self.check_ties(call, place?.0),
        }
    }

    /// `Bel` lists a root without a call about it, so each one that needs a check gets a call here.
    fn refine_to_roots<'a>(&mut self, call: &mut Call<'a>, pattern: Term<'a>) -> Result<(), Stop> {
        let is_of_one_predicate = predicate_of(pattern).is_some();
        if is_of_one_predicate && self.ties.is_safe(call, pattern)?
            || call.definition("Bel", 2)?.conclusions().is_empty()
        {
            return Ok(());
        }
        let is_unfinished = rests_on_beliefs(call, "P", 2)?;
        for signed in [pattern, !pattern] {
            let arguments = [signed.into(), Argument::ANY];
            let priors = if is_unfinished { call.so_far("P", arguments)? } else { call.all("P", arguments)? };
            for prior in priors.iter() {
                if !self.ties.is_safe(call, prior[0])? {
                    call.refine([prior[0].into(), Argument::ANY]);
                }
            }
        }
        Ok(())
    }

    /// Refuses what is believed about a variable, but is no part of the network. It comes after all other reads.
    fn check_ties(&mut self, call: &mut Call<'_>, index: usize) -> Result<(), Stop> {
        self.is_safe.resize(self.network.variable_count(), false);
        if self.is_safe[index] {
            return Ok(());
        }
        let variable = self.network.variable(index);
        if self.checkers.get(&index).is_some_and(|&checker| checker != call.ticket()) {
            call.rely_on_cache();
            return Ok(());
        }
        if self.ties.are_safe(call, variable)? {
            self.is_safe[index] = true;
            return Ok(());
        }
        variable.reread(call, Reread::RowsAndAlternatives)?;
        self.ties.check_formulas(call, variable)?;
        if !variable.rows.is_empty() || self.ties.is_in_network(call, variable)? {
            self.ties.check_events(call, variable, Given::default())?;
        }
        if variable.is_read_once() {
            self.checkers.insert(index, call.ticket());
        }
        Ok(())
    }

    fn answer_if_remainder(&mut self, call: &mut Call<'_>) -> Result<(), Stop> {
        let event = call.argument(0);
        let (index, literal) = match self.network.locate(call, event) {
            Err(Stop::Failed(_)) => return Ok(()),
            place => place?,
        };
        let remainder = self.remainder(call, index)?;
        let variable = self.network.variable(index);
        variable.reread(call, Reread::WithPriors)?;
        if remainder != Some(literal) {
            return self.check_ties(call, index);
        }
        if !variable.rows.is_empty() {
            return self.answer_from_rows(call);
        }
        let priors = self.network.priors(call, index)?.to_vec();
        let prior = prior::distribution(call, self.network.variable(index), &priors)?;
        call.answer([event.into(), Argument::from(prior.shares[literal.state as usize].clone())]);
        self.check_ties(call, index)
    }

    fn answer_from_rows(&mut self, call: &mut Call<'_>) -> Result<(), Stop> {
        let event = call.argument(0);
        let (index, literal) = self.network.locate(call, event)?;
        let Self { network, ties, calculator, .. } = self;
        let number = self.reaches.calculate(call, &mut Knowledge { network, ties, calculator }, index)?;
        let belief = &self.calculator.beliefs[number];
        for share in belief.distribution.shares.iter() {
            rounding::note_if_lost(call, share, BELIEF_PLACES);
        }
        let answer = &belief.answers[literal.state as usize];
        let answer = if literal.negated { &Number::ONE - answer } else { answer.clone() };
        call.answer([event.into(), Argument::from(answer)]);
        for parent in self.network.family(index).map(|family| family.parents.clone()).unwrap_or_default() {
            self.check_ties(call, parent)?;
        }
        self.check_ties(call, index)
    }

    /// Also checks a root's priors.
    fn remainder(&mut self, call: &mut Call<'_>, index: usize) -> Result<Option<Literal>, Stop> {
        if let Some(&remainder) = self.remainders.get(&index) {
            return Ok(remainder);
        }
        let priors = self.network.priors(call, index)?.to_vec();
        let variable = self.network.variable(index);
        if variable.rows.is_empty() {
            prior::distribution(call, variable, &priors)?;
        }
        let mut is_open = vec![true; variable.states()];
        for row in &variable.rows {
            if let Some((_, literal)) = self.network.place(row.event) {
                is_open[literal.state as usize] = false;
            }
        }
        for fact in &priors {
            is_open[fact.literal.state as usize] = false;
        }
        let mut open = (0..is_open.len()).filter(|&state| is_open[state]);
        let remainder = match (open.next(), open.next()) {
            (Some(only), None) => Some(Literal::is(only)),
            _ => None,
        };
        self.remainders.insert(index, remainder);
        Ok(remainder)
    }
}
