//! A call's passes over the data, and the probabilities and likeliest values that they give.

use std::borrow::Cow;

use belfrog::{Number, Value};
use hashbrown::HashMap;

use super::gaps::{self, Averaged, Task};
use super::mu::{LevelWeights, Masses, Mu};
use super::questions::Posed;
use super::scan::{self, Circuit, Tally, add_to};
use super::signatures::Kind;
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// A call that waits for a pass over the data.
pub struct Job {
    pub kind: Kind,
    pub mu: Mu,
    pub posed: Posed,
    /// Whether it is for `why`, which names rows.
    lists_rows: bool,
}

/// What the data say to a job.
pub struct Counts {
    /// One for each question. They have the complete rows.
    pub tallies: Vec<Tally>,
    /// All rows, if some count although they miss a premise's cell.
    pub averaged: Option<Averaged>,
}

impl Counts {
    pub fn has_data(&self) -> bool {
        self.tallies[0].lowest.is_some() || self.averaged.is_some()
    }

    /// How many rows a missing cell keeps out of the answer.
    pub fn left_out(&self) -> usize {
        self.tallies[0].left_out - self.averaged.as_ref().map_or(0, |averaged| averaged.rows)
    }
}

/// The counts for each job. The jobs are about the same data, and share their passes.
pub fn count(jobs: &[&Job], circuit: &Circuit, interrupt: &Interrupt<'_>) -> Result<Vec<Counts>, Interrupted> {
    let Some(weights) = jobs.first().map(|job| &job.posed.weights) else { return Ok(Vec::new()) };
    let questions: Vec<_> = jobs.iter().flat_map(|job| &job.posed.questions).collect();
    let mut tallies = scan::run(circuit, weights, &questions, interrupt)?.into_iter();
    let tallied =
        |job: &&Job| Counts { tallies: tallies.by_ref().take(job.posed.questions.len()).collect(), averaged: None };
    let mut counts: Vec<_> = jobs.iter().map(tallied).collect();
    let (positions, tasks): (Vec<_>, Vec<_>) =
        (0..jobs.len()).filter_map(|at| Some((at, jobs[at].task(&counts[at].tallies[0])?))).unzip();
    let weighed = gaps::weigh(circuit, weights, &tasks, interrupt)?;
    for (at, averaged) in positions.into_iter().zip(weighed) {
        counts[at].averaged = averaged;
    }
    Ok(counts)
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
                Kind::Share => mu.share_window(count),
                _ => mu.posterior_window(count, spread),
            };
        }
        Self { kind, mu, posed, lists_rows: false }
    }

    /// A job for `why`, which one pass settles.
    pub fn to_explain(kind: Kind, mu: Mu, posed: Posed) -> Self {
        let mut job = Self { lists_rows: true, ..Self::new(kind, mu, posed) };
        if matches!(kind, Kind::MostLikely { .. }) || job.posed.gaps.is_some() {
            job.take_every_level();
        }
        job
    }

    pub fn take_every_level(&mut self) {
        for question in &mut self.posed.questions {
            question.window = usize::MAX;
        }
    }

    pub fn premise_count(&self) -> usize {
        self.posed.questions[0].premises.len()
    }

    /// What is left to weigh after this tally.
    fn task<'t>(&'t self, tally: &'t Tally) -> Option<Task<'t>> {
        let gaps = self.posed.gaps.as_ref().filter(|_| tally.left_out > 0)?;
        Some(Task { gaps, question: &self.posed.questions[0], mu: &self.mu, tally, lists_rows: self.lists_rows })
    }

    /// A function from a value to the probability that a datum has it, or that it has not. The counts have data.
    pub fn probabilities<'j>(&'j self, counts: &'j Counts) -> impl Fn(usize, bool) -> Number + 'j {
        let masses: Cow<'_, Masses> = match &counts.averaged {
            Some(averaged) => Cow::Borrowed(&averaged.masses),
            None => Cow::Owned(self.mu.masses(&counts.tallies[0], &self.posed.classes, self.premise_count())),
        };
        move |value, negated| match self.kind {
            Kind::Share => masses.share(value, negated),
            _ => self.mu.posterior(&masses, value, negated),
        }
    }

    /// The most probable values, unless the race is too close for the levels that were counted.
    pub fn leaders(
        &self,
        counts: &Counts,
        circuit: &Circuit,
        interrupt: &Interrupt<'_>,
    ) -> Result<Option<Vec<&Value>>, Interrupted> {
        let classes = &self.posed.classes;
        let leaders = match &counts.averaged {
            None => self.tallied_leaders(&counts.tallies),
            Some(_) if self.mu.is_blind() => Some(classes.seen().collect()),
            Some(averaged) => {
                let is_cut = self.posed.questions[0].window < self.premise_count();
                let contenders = self.mu.contenders(&averaged.masses, classes.seen(), is_cut);
                match contenders[..] {
                    [_] => Some(contenders),
                    _ if is_cut => None,
                    _ => Some(averaged.leaders(&contenders, &self.mu, (circuit, &self.posed.weights), interrupt)?),
                }
            }
        };
        Ok(leaders.map(|leaders| leaders.into_iter().map(|at| &classes.values()[at]).collect()))
    }

    fn tallied_leaders(&self, tallies: &[Tally]) -> Option<Vec<usize>> {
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
        Some(leaders)
    }
}
