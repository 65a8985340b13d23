//! From tallies to a call's answers and notes.

use belfrog::procedure::Failure;
use belfrog::{Argument, Call, Code, Diagnostic, Number, Stop, Value};
use hashbrown::HashMap;

use super::classes::Classes;
use super::codes;
use super::limits::MAX_FORMULA_INSTANCES;
use super::mu::{Profile, Regime};
use super::procedures::Kind;
use super::questions::Posed;
use super::scan::{self, Circuit, Question, Tally, Weights, add_to};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// A call that waits for a pass over the data.
pub struct Job {
    kind: Kind,
    regime: Regime,
    posed: Posed,
}

impl Job {
    pub fn new(kind: Kind, regime: Regime, mut posed: Posed) -> Self {
        let spread = posed.weights.spread();
        for question in &mut posed.questions {
            let count = question.premises.len();
            question.premises.iter_mut().for_each(|premise| *premise = premise.negated_if(regime.is_inverted));
            question.is_strict = regime.is_strict();
            question.lists_subsets = kind == Kind::BestSubset;
            question.window = match kind {
                Kind::MostLikely { .. } => regime.leader_window(count, spread),
                _ => regime.posterior_window(count, spread),
            };
        }
        Self { kind, regime, posed }
    }

    pub fn questions(&self) -> &[Question] {
        &self.posed.questions
    }

    pub fn weights(&self) -> &Weights {
        &self.posed.weights
    }

    fn premise_count(&self) -> usize {
        self.posed.questions[0].premises.len()
    }

    /// Answers from a tally for each question, or gives `false` and asks for another pass.
    pub fn answer(&mut self, call: &mut Call<'_>, tallies: &[Tally]) -> Result<bool, Stop> {
        let tally = &tallies[0];
        match self.kind {
            Kind::Support => {
                let units = tally.cells.values().fold(Number::ZERO, |sum, units| &sum + units);
                call.answer([self.weights().of_units(&units)]);
            }
            _ if tally.lowest.is_none() => {}
            Kind::Entails => call.decide(tally.cells.keys().all(|&(class, _)| class == 1)),
            Kind::Posterior { .. } => self.posteriors(call, tally),
            Kind::BestSubset => self.subsets(call, tally)?,
            Kind::MostLikely { .. } => {
                let Some(values) = self.leaders(tallies) else {
                    self.posed.questions.iter_mut().for_each(|question| question.window = usize::MAX);
                    return Ok(false);
                };
                values.into_iter().for_each(|value| call.answer([value.clone()]));
            }
        }
        self.explain(call, tally);
        Ok(true)
    }

    /// The probability or the likeliest values, in words. The other kinds' answers show in their counts.
    pub fn finding(mut self, circuit: &Circuit, interrupt: &Interrupt<'_>) -> Result<Option<String>, Interrupted> {
        if matches!(self.kind, Kind::MostLikely { .. }) {
            self.posed.questions.iter_mut().for_each(|question| question.window = usize::MAX);
        }
        let tallies = scan::run(circuit, self.weights(), &Vec::from_iter(self.questions()), interrupt)?;
        Ok(match self.kind {
            _ if tallies[0].lowest.is_none() => None,
            Kind::Posterior { .. } => Some(format!(
                "the probability is {}",
                self.regime.posteriors(&tallies[0], &self.posed.classes, self.premise_count())(1, false)
            )),
            Kind::MostLikely { .. } => self.leaders(&tallies).map(|values| {
                let mut values: Vec<_> = values.iter().map(ToString::to_string).collect();
                values.sort_unstable();
                format!("the most likely is {}", values.join(" or "))
            }),
            _ => None,
        })
    }

    fn explain(&self, call: &mut Call<'_>, tally: &Tally) {
        let (data, count) = (call.argument(0), self.premise_count());
        match tally.left_out {
            0 => {}
            1 => call.report(Diagnostic::note(
                codes::ROWS_LEFT_OUT,
                format!("1 row of {data} is left out: it is missing a cell that the question mentions"),
            )),
            rows => call.report(Diagnostic::note(
                codes::ROWS_LEFT_OUT,
                format!("{rows} rows of {data} are left out: they are missing a cell that the question mentions"),
            )),
        }
        match tally.lowest {
            _ if matches!(self.kind, Kind::Support) => {}
            None if self.regime.is_strict() && self.regime.is_inverted => {
                call.report(Diagnostic::note(codes::UNMET_PREMISES, format!("no datum of {data} fails every premise, so mu = 0 gives no answer")));
            }
            None if self.regime.is_strict() => call.report(Diagnostic::note(codes::UNMET_PREMISES, format!(
                "no datum of {data} satisfies every premise, so mu = 1 gives no answer; leave mu out to use those that come closest"
            ))),
            None => call.report(Diagnostic::note(codes::UNMET_PREMISES, format!("no row of {data} is left for the question, so there is no answer"))),
            Some(failed @ 1..) if self.regime.is_limit && self.kind != Kind::BestSubset => call.report(Diagnostic::note(codes::UNMET_PREMISES, format!(
                "no datum of {data} satisfies every premise, so the limit had to give up premises: {failed} of {count}"
            ))),
            Some(_) => {}
        }
    }

    fn posteriors(&self, call: &mut Call<'_>, tally: &Tally) {
        let (conclusion, classes) = (call.argument(1), &self.posed.classes);
        let posterior = self.regime.posteriors(tally, classes, self.premise_count());
        if matches!(classes, Classes::Truth) {
            return call.answer([conclusion.into(), Argument::from(posterior(1, false))]);
        }
        for name in conclusion.unnegated().parts().take(1).map(Value::from) {
            for value in classes.seen() {
                let atom = Value::apply(&name, [&classes.values()[value]]);
                let instance = if conclusion.is_negated() { !atom } else { atom };
                call.answer([instance.into(), Argument::from(posterior(value, conclusion.is_negated()))]);
            }
        }
    }

    fn leaders(&self, tallies: &[Tally]) -> Option<Vec<&Value>> {
        let (classes, lowest, mut cells) = (&self.posed.classes, tallies[0].lowest.unwrap_or(0), HashMap::new());
        for (question, tally) in tallies.iter().enumerate() {
            for (&(class, level), units) in &tally.cells {
                classes.members(question, class).for_each(|value| add_to(&mut cells, (value, level), units.clone()));
            }
        }
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable_by_key(|&(cell, _)| cell);
        let (present, mut profiles): (Vec<usize>, Vec<Profile>) = cells
            .chunk_by(|one, other| one.0.0 == other.0.0)
            .map(|alike| {
                (alike[0].0.0, alike.iter().map(|((_, level), units)| (level - lowest, units.clone())).collect())
            })
            .unzip();
        // The values that no datum in the tally has are all alike, so one profile stands for them.
        let absent = || classes.seen().filter(|value| present.binary_search(value).is_err());
        profiles.extend(absent().next().map(|_| Profile::new()));
        let is_cut = self.posed.questions[0].window < self.premise_count() - lowest;
        let mut leaders = Vec::new();
        for at in self.regime.leaders(&profiles, is_cut.then_some(&tallies[0]))? {
            match present.get(at) {
                Some(&value) => leaders.push(value),
                None => leaders.extend(absent()),
            }
        }
        Some(leaders.into_iter().map(|at| &classes.values()[at]).collect())
    }

    fn subsets(&self, call: &mut Call<'_>, tally: &Tally) -> Result<(), Stop> {
        if tally.failed.len() > MAX_FORMULA_INSTANCES {
            return Err(Failure::coded(
                Code::SIZE_LIMIT,
                format!("there are more best subsets than the limit of {MAX_FORMULA_INSTANCES}"),
            )
            .into());
        }
        for failed in &tally.failed {
            let kept = (0..).zip(&self.posed.premises).filter(|(index, _)| failed.binary_search(index).is_err());
            call.answer([Value::set(kept.map(|(_, premise)| premise))]);
        }
        Ok(())
    }
}
