//! From tallies to a call's answers and notes.

use belfrog::procedure::Failure;
use belfrog::{Argument, Call, Code, Diagnostic, Number, Stop, Value};
use hashbrown::HashMap;

use super::classes::Classes;
use super::codes;
use super::limits::MAX_FORMULA_INSTANCES;
use super::mu::{LevelWeights, Mu};
use super::questions::Posed;
use super::scan::{self, Circuit, Question, Tally, Weights, add_to};
use super::signatures::Kind;
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// A call that waits for a pass over the data.
pub struct Job {
    kind: Kind,
    mu: Mu,
    posed: Posed,
}

impl Job {
    pub fn new(kind: Kind, mu: Mu, mut posed: Posed) -> Self {
        let spread = posed.weights.spread();
        for question in &mut posed.questions {
            let count = question.premises.len();
            for premise in question.premises.iter_mut() {
                *premise = premise.negated_if(mu.is_inverted);
            }
            question.is_strict = mu.is_strict();
            question.lists_subsets = kind == Kind::BestSubset;
            question.window = match kind {
                Kind::MostLikely { .. } => mu.leader_window(count, spread),
                _ => mu.posterior_window(count, spread),
            };
        }
        Self { kind, mu, posed }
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
                    for question in self.posed.questions.iter_mut() {
                        question.window = usize::MAX;
                    }
                    return Ok(false);
                };
                for value in values {
                    call.answer([value.clone()]);
                }
            }
        }
        self.add_notes(call, tally);
        Ok(true)
    }

    /// The probability or the likeliest values, in words. The other kinds' answers show in their counts.
    pub fn finding(mut self, circuit: &Circuit, interrupt: &Interrupt<'_>) -> Result<Option<String>, Interrupted> {
        if matches!(self.kind, Kind::MostLikely { .. }) {
            for question in self.posed.questions.iter_mut() {
                question.window = usize::MAX;
            }
        }
        let tallies = scan::run(circuit, self.weights(), &Vec::from_iter(self.questions()), interrupt)?;
        Ok(match self.kind {
            _ if tallies[0].lowest.is_none() => None,
            Kind::Posterior { .. } => Some(format!(
                "the probability is {}",
                self.mu.posteriors(&tallies[0], &self.posed.classes, self.premise_count())(1, false)
            )),
            Kind::MostLikely { .. } => self.leaders(&tallies).map(|values| {
                let mut values: Vec<_> = values.iter().map(ToString::to_string).collect();
                values.sort_unstable();
                format!("the most likely is {}", values.join(" or "))
            }),
            _ => None,
        })
    }

    /// Tells the user of the rows and the premises that the answer leaves out.
    fn add_notes(&self, call: &mut Call<'_>, tally: &Tally) {
        let data = call.argument(0);
        if tally.left_out > 0 {
            let message = match tally.left_out {
                1 => format!("1 row of {data} is left out: it is missing a cell that the question mentions"),
                rows => {
                    format!("{rows} rows of {data} are left out: they are missing a cell that the question mentions")
                }
            };
            call.report(Diagnostic::note(codes::ROWS_LEFT_OUT, message));
        }
        let count = self.premise_count();
        let message = match tally.lowest {
            _ if self.kind == Kind::Support => return,
            None if self.mu.is_strict() && self.mu.is_inverted => {
                format!("no datum of {data} fails every premise, so mu = 0 gives no answer")
            }
            None if self.mu.is_strict() => format!(
                "no datum of {data} satisfies every premise, so mu = 1 gives no answer; leave mu out to use those that come closest"
            ),
            None => format!("no row of {data} is left for the question, so there is no answer"),
            Some(failed @ 1..) if self.mu.is_limit && self.kind != Kind::BestSubset => format!(
                "no datum of {data} satisfies every premise, so the limit had to give up premises: {failed} of {count}"
            ),
            Some(_) => return,
        };
        call.report(Diagnostic::note(codes::UNMET_PREMISES, message));
    }

    fn posteriors(&self, call: &mut Call<'_>, tally: &Tally) {
        let conclusion = call.argument(1);
        let classes = &self.posed.classes;
        let posterior = self.mu.posteriors(tally, classes, self.premise_count());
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
        let classes = &self.posed.classes;
        let lowest = tallies[0].lowest.unwrap_or(0);
        let mut cells = HashMap::new();
        for (question, tally) in tallies.iter().enumerate() {
            for (&(class, level), units) in &tally.cells {
                for value in classes.members(question, class) {
                    add_to(&mut cells, (value, level), units.clone());
                }
            }
        }
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable_by_key(|&(cell, _)| cell);
        let mut present = Vec::new();
        let mut profiles: Vec<LevelWeights> = Vec::new();
        for of_one_value in cells.chunk_by(|((one, _), _), ((other, _), _)| one == other) {
            let ((value, _), _) = of_one_value[0];
            present.push(value);
            profiles.push(of_one_value.iter().map(|((_, level), units)| (level - lowest, units.clone())).collect());
        }
        // The values that no datum in the tally has are all alike, so one profile stands for them.
        let absent = || classes.seen().filter(|value| present.binary_search(value).is_err());
        if absent().next().is_some() {
            profiles.push(LevelWeights::new());
        }
        let is_cut = self.posed.questions[0].window < self.premise_count() - lowest;
        let mut leaders = Vec::new();
        for at in self.mu.leaders(&profiles, is_cut.then_some(&tallies[0]))? {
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
