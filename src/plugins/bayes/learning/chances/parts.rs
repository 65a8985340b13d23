//! The distinct independent parts of all cases, and what they say under some chances.

use belfrog::procedure::{Failure, TermId};
use belfrog::{Call, Stop, Term};
use hashbrown::HashMap;
use rayon::prelude::*;

use super::families::Families;
use crate::plugins::bayes::circuit::{EvidenceDiagram, Part, Unsolved};
use crate::plugins::bayes::codes;
use crate::plugins::bayes::inference::{Goal, Real, Wide};
use crate::plugins::bayes::learning::em::Expectation;
use crate::plugins::bayes::questions::{CasePart, OpenVariable, pose_cases};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// Solving a part costs about as much for each node and input as visiting this many cells.
const CELLS_PER_GATE: f64 = 200.0;
/// About what a node or an input takes while it is kept.
const GATE_BYTES: usize = 100;

/// A part, with the node and the outline of each draw in it that is learned.
#[derive(PartialEq, Eq, Hash)]
struct Model {
    part: Part,
    draws: Vec<(usize, usize)>,
}

impl Model {
    /// The probability of what is observed, unless that is 0, and the posterior of each state of each draw.
    fn solve(&self, method: &mut Method, interrupt: &Interrupt<'_>) -> Result<Option<(Wide, Vec<f64>)>, Unsolved> {
        if let Method::Unchosen = method {
            *method = EvidenceDiagram::of(&self.part, interrupt)?.map_or(Method::Anew, Method::Kept);
        }
        if let Method::Kept(diagram) = method {
            return Ok(diagram.posteriors(&self.part, self.draws.iter().map(|&(node, _)| node)));
        }
        let found = self.part.solve(Goal::Weight, interrupt)?;
        Ok(found.map(|found| (found.weight, found.odds.iter().map(|odds| f64::from_wide(odds[0])).collect())))
    }
}

/// How a part is solved in each step.
enum Method {
    Unchosen,
    Kept(EvidenceDiagram),
    Anew,
}

/// How many cases have a part, and the first of them.
struct Tally {
    order: usize,
    cases: f64,
    first: TermId,
}

pub struct Observed {
    pub families: Families,
    parts: Vec<(Model, Tally, Method)>,
}

impl Observed {
    /// Each of the `cases` is a name, what it has observed, and how many cases have observed just that.
    pub fn of<'a>(call: &mut Call<'a>, cases: &[(Term<'a>, Vec<Term<'a>>, usize)]) -> Result<Self, Stop> {
        let mut families = Families::default();
        let mut parts = HashMap::<Model, Tally>::new();
        let named: Vec<_> = cases.iter().map(|(name, observed, _)| (*name, &observed[..])).collect();
        pose_cases(call, &named, |call, number, weight, found| {
            let (name, _, count) = cases[number];
            for CasePart { part, variables } in found.ok_or_else(|| impossible(name))? {
                call.check_memory(part.size() * GATE_BYTES)?;
                let mut draws = Vec::new();
                for OpenVariable { node, draw, members } in variables {
                    draws.push((node, families.outline(call, draw, members)?));
                }
                let new = Tally { order: parts.len(), cases: 0.0, first: name.id() };
                parts.entry(Model { part, draws }).or_insert(new).cases += weight * count as f64;
            }
            Ok(())
        })?;
        let mut parts = Vec::from_iter(parts.into_iter().map(|(model, tally)| (model, tally, Method::Unchosen)));
        parts.sort_unstable_by_key(|(_, tally, _)| tally.order);
        Ok(Self { families, parts })
    }

    pub fn step_cells(&self) -> f64 {
        self.parts.iter().map(|(model, ..)| CELLS_PER_GATE * model.part.size() as f64).sum()
    }

    pub fn expect(&mut self, call: &mut Call<'_>, chances: &[f64]) -> Result<Expectation, Stop> {
        let outlines = &self.families.outlines;
        let tables: Vec<_> = outlines.iter().map(|outline| outline.table(chances)).collect();
        let interrupt = Interrupt::of(call);
        let solve = |(step, (model, _, method)): (usize, &mut (Model, Tally, Method))| {
            interrupt.check_at(step)?;
            for &(node, outline) in &model.draws {
                model.part.set_table(node, tables[outline].clone());
            }
            model.solve(method, &interrupt)
        };
        let results: Vec<_> = self.parts.par_iter_mut().enumerate().map(solve).collect();
        let mut expectation = Expectation { counts: vec![0.0; chances.len()], log_likelihood: 0.0 };
        for ((model, tally, _), result) in self.parts.iter().zip(results) {
            let case = call.term(tally.first);
            let (weight, posteriors) =
                result.map_err(|unsolved| refusal(unsolved, case))?.ok_or_else(|| impossible(case))?;
            expectation.log_likelihood += tally.cases * weight.ln();
            let mut posteriors = &posteriors[..];
            for outline in model.draws.iter().map(|&(_, outline)| &outlines[outline]) {
                outline.count(posteriors, tally.cases, chances, &mut expectation.counts);
                posteriors = &posteriors[outline.states()..];
            }
        }
        Ok(expectation)
    }
}

fn impossible(case: Term<'_>) -> Stop {
    let message = format!("no world has what the case {case} has observed, whatever the chances are");
    let hint = "mend that case, or give the model a way to it, such as a draw with a small chance";
    Failure::coded(codes::IMPOSSIBLE_EVIDENCE, message).with_hint(hint).into()
}

fn refusal(unsolved: Unsolved, case: Term<'_>) -> Stop {
    match unsolved {
        Unsolved::Interrupted => Interrupted.into(),
        Unsolved::TooWide { shortage: Some(error), .. } => (*error).into(),
        Unsolved::TooWide { .. } => {
            let message = format!("what the case {case} has observed is too wide for exact inference");
            let hint = "`BelGiven` with that evidence names the widest part";
            Failure::coded(codes::NETWORK_LIMIT, message).with_hint(hint).into()
        }
    }
}
