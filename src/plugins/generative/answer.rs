//! From tallies to a call's answers and notes.

use super::inference::Kind;
use super::pose::{Classes, Posed};
use super::regime::{Profile, Regime};
use super::scan::{self, Circuit, Question, Tally, Weights};
use crate::limits::MAX_FORMULA_INSTANCES;
use crate::{Argument, Call, Failure, Number, Stop, Value};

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
    pub fn finding(mut self, circuit: &Circuit) -> Option<String> {
        if matches!(self.kind, Kind::MostLikely { .. }) {
            self.posed.questions.iter_mut().for_each(|question| question.window = usize::MAX);
        }
        let tallies = scan::run(circuit, self.weights(), &Vec::from_iter(self.questions()));
        match self.kind {
            _ if tallies[0].lowest.is_none() => None,
            Kind::Posterior { .. } => Some(format!(
                "the probability is {}",
                self.regime.posteriors(&tallies[0], self.premise_count())(1, false)
            )),
            Kind::MostLikely { .. } => {
                let values: Vec<_> = self.leaders(&tallies)?.iter().map(ToString::to_string).collect();
                Some(format!("the most likely is {}", values.join(" or ")))
            }
            _ => None,
        }
    }

    fn explain(&self, call: &mut Call<'_>, tally: &Tally) {
        let (data, count) = (call.argument(0), self.premise_count());
        match tally.left_out {
            0 => {}
            1 => call.note(format!("1 row of {data} is left out: it is missing a cell that the question mentions")),
            rows => call.note(format!(
                "{rows} rows of {data} are left out: they are missing a cell that the question mentions"
            )),
        }
        match tally.lowest {
            _ if matches!(self.kind, Kind::Support) => {}
            None if self.regime.is_strict() && self.regime.is_inverted => {
                call.note(format!("no datum of {data} fails every premise, so mu = 0 gives no answer"));
            }
            None if self.regime.is_strict() => call.note(format!(
                "no datum of {data} satisfies every premise, so mu = 1 gives no answer; leave mu out to use those that come closest"
            )),
            None => call.note(format!("no row of {data} is left for the question, so there is no answer")),
            Some(failed @ 1..) if self.regime.is_limit && self.kind != Kind::BestSubset => call.note(format!(
                "no datum of {data} satisfies every premise, so the limit had to give up premises: {failed} of {count}"
            )),
            Some(_) => {}
        }
    }

    fn posteriors(&self, call: &mut Call<'_>, tally: &Tally) {
        let (conclusion, posterior) = (call.argument(1), self.regime.posteriors(tally, self.premise_count()));
        let Classes::Codes(column, codes) = &self.posed.classes else {
            return call.answer([conclusion.into(), Argument::from(posterior(1, false))]);
        };
        for name in conclusion.unnegated().parts().take(1).map(Value::from) {
            for &code in codes {
                let atom = Value::apply(&name, [&column.values[code]]);
                let instance = if conclusion.is_negated() { !atom } else { atom };
                call.answer([instance.into(), Argument::from(posterior(code, conclusion.is_negated()))]);
            }
        }
    }

    fn leaders(&self, tallies: &[Tally]) -> Option<Vec<&Value>> {
        let lowest = tallies[0].lowest.unwrap_or(0);
        let (values, mut profiles): (Vec<&Value>, Vec<Profile>) = match &self.posed.classes {
            Classes::Codes(column, codes) => codes.iter().map(|&code| (&column.values[code], Vec::new())).unzip(),
            Classes::Values(values) => values.iter().map(|value| (value, Vec::new())).unzip(),
            Classes::Truth => Default::default(),
        };
        for (number, tally) in tallies.iter().enumerate() {
            for (&(class, level), units) in &tally.cells {
                let position = match &self.posed.classes {
                    Classes::Codes(_, codes) => codes.binary_search(&class).ok(),
                    _ => (class == 1).then_some(number),
                };
                position.into_iter().for_each(|at| profiles[at].push((level - lowest, units.clone())));
            }
        }
        let is_cut = self.posed.questions[0].window < self.premise_count() - lowest;
        let leaders = self.regime.leaders(&profiles, is_cut.then_some(&tallies[0]))?;
        Some(leaders.into_iter().map(|at| values[at]).collect())
    }

    fn subsets(&self, call: &mut Call<'_>, tally: &Tally) -> Result<(), Stop> {
        if tally.failed.len() > MAX_FORMULA_INSTANCES {
            return Err(Failure::limit(format!(
                "there are more best subsets than the limit of {MAX_FORMULA_INSTANCES}"
            ))
            .into());
        }
        for failed in &tally.failed {
            let kept = (0..).zip(&self.posed.premises).filter(|(index, _)| failed.binary_search(index).is_err());
            call.answer([Value::set(kept.map(|(_, premise)| premise))]);
        }
        Ok(())
    }
}
