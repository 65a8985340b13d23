//! Rows that miss a premise's cell, at a mu between 0 and 1. The premise counts for such a row as it does on average
//! over the rows that have the cell.
//!
//! The complete rows are tallied as ever. `averages` then finds each premise's factor, and a second pass adds the
//! likelihoods of the other rows in floating point. `close_race` keeps ties exact all the same.

mod averages;
mod close_race;

use belfrog::Number;
use hashbrown::HashMap;

use self::averages::Average;
use super::mu::{Masses, Mu};
use super::scan::{self, Circuit, Likelihoods, Literal, Question, Scaled, Sum, Tally, Weighing, Weights, bits};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// For each formula that mentions columns with missing cells, its position and the rows that have each of those.
pub type Needs = Vec<(usize, Vec<Literal>)>;

/// A premise whose cells some row may miss.
pub struct Gap {
    /// Its position among the premises.
    pub premise: usize,
    /// The rows that have all its cells.
    pub present: Literal,
    /// The rows whose level it does not raise.
    unfailed: Literal,
}

/// Where a question meets missing cells.
pub struct Gaps {
    /// The rows that have the conclusion's cells. The others are left out, but for their part in the averages.
    pub concludable: Literal,
    /// In the order of the premises.
    pub premises: Vec<Gap>,
}

impl Gaps {
    /// The gaps of a question, if it has any to average.
    pub fn new(
        circuit: &mut Circuit,
        mu: &Mu,
        premises: &[Literal],
        needs: Needs,
        concluded: &[Literal],
    ) -> Option<Self> {
        if needs.is_empty() || !mu.is_noisy() {
            return None;
        }
        let concludable = circuit.all(concluded.iter().copied());
        let gap = |(premise, needed): (usize, Vec<Literal>)| {
            let present = circuit.all(needed);
            Gap { premise, present, unfailed: circuit.any([premises[premise].negated_if(mu.is_inverted), !present]) }
        };
        Some(Self { concludable, premises: needs.into_iter().map(gap).collect() })
    }

    /// The rows whose say on the premise at this position counts. Past the premises, it is the conclusion.
    pub fn rows_heard_on(&self, position: usize) -> Literal {
        let gap = self.premises.binary_search_by_key(&position, |gap| gap.premise);
        gap.map_or(self.concludable, |at| self.premises[at].present)
    }
}

/// A question with gaps, whose complete rows have been tallied.
pub struct Task<'t> {
    pub gaps: &'t Gaps,
    pub question: &'t Question,
    pub mu: &'t Mu,
    pub tally: &'t Tally,
    /// Whether [`Averaged::heaviest`] is wanted.
    pub lists_rows: bool,
}

/// What all rows say to a question, where some of them miss a premise's cell.
pub struct Averaged {
    /// How many do.
    pub rows: usize,
    /// The few of those that count most.
    pub heaviest: Vec<usize>,
    /// The likelihood of each class.
    pub masses: Masses,
    /// The part of their total that those rows have.
    pub mass: Number,
    /// One for each gap.
    pub averages: Vec<Average>,
    weighing: Weighing,
}

impl Average {
    /// What the premise multiplies a row's weight by, as a fraction, unless no row has its cells.
    pub fn factor(&self, mu: &Mu) -> Option<(Number, Number)> {
        let total = &self.holding + &self.failing;
        (total != Number::ZERO).then(|| (mu.read(&self.holding, &self.failing), total))
    }

    /// That over the factor of a premise that holds. A premise that all rows miss tells none from another.
    fn against_holding(&self, mu: &Mu) -> (Number, Number) {
        self.factor(mu).map_or((Number::ONE, Number::ONE), |(top, total)| (top, mu.read(&total, &Number::ZERO)))
    }
}

impl Task<'_> {
    fn weighing(&self, averages: &[Average]) -> Weighing {
        let mut question = Question { lists_subsets: self.lists_rows, ..self.question.clone() };
        let mut gaps = Vec::new();
        for (gap, average) in self.gaps.premises.iter().zip(averages) {
            question.premises[gap.premise] = gap.unfailed;
            let (top, bottom) = average.against_holding(self.mu);
            gaps.push((!gap.present, Scaled::of(&top).over(Scaled::of(&bottom))));
        }
        let level_factors = self.mu.squared_odds().take(bits::width(question.premises.len()));
        Weighing {
            level_factors: level_factors.map(|factor| Scaled::of(&factor)).collect(),
            question,
            concludable: self.gaps.concludable,
            gaps,
            lowest: self.tally.lowest,
        }
    }

    /// Adds the complete rows to the others, if there are any others.
    fn combine(&self, weighing: Weighing, averages: Vec<Average>, found: Likelihoods) -> Option<Averaged> {
        if found.rows == 0 {
            return None;
        }
        let mut sums: HashMap<usize, Sum> = HashMap::new();
        for &(class, part) in &found.parts {
            sums.entry(class).or_default().add(part);
        }
        let with_gaps: Vec<_> = sums.values().filter_map(Sum::total).collect();
        // The order of a sum's terms can change its last bit.
        let mut cells = Vec::from_iter(&self.tally.cells);
        cells.sort_unstable();
        for (&(class, level), units) in cells {
            sums.entry(class).or_default().add(weighing.at_level(level) * Scaled::of(units));
        }
        let totals: Vec<_> = sums.into_iter().filter_map(|(class, sum)| Some((class, sum.total()?))).collect();
        let scale = totals.iter().map(|(_, total)| total.exponent()).max()?;
        Some(Averaged {
            rows: found.rows,
            heaviest: found.heaviest.into_iter().map(|(_, row)| row).collect(),
            masses: Masses::rounded(totals.into_iter().map(|(class, total)| (class, total.to_number_over(scale)))),
            mass: with_gaps.iter().fold(Number::ZERO, |sum, part| &sum + &part.to_number_over(scale)),
            averages,
            weighing,
        })
    }
}

/// Weighs the rows with gaps, for tasks that share their passes. A task that meets no such row gets `None`.
pub fn weigh(
    circuit: &Circuit,
    weights: &Weights,
    tasks: &[Task<'_>],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Option<Averaged>>, Interrupted> {
    if tasks.is_empty() {
        return Ok(Vec::new());
    }
    let averages = averages::averages(circuit, weights, tasks, interrupt)?;
    let weighings: Vec<_> = tasks.iter().zip(&averages).map(|(task, averages)| task.weighing(averages)).collect();
    let likelihoods = scan::weigh(circuit, weights, &weighings, interrupt)?;
    let parts = weighings.into_iter().zip(averages).zip(likelihoods);
    Ok(tasks
        .iter()
        .zip(parts)
        .map(|(task, ((weighing, averages), found))| task.combine(weighing, averages, found))
        .collect())
}
