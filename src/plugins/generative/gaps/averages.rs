//! How often each premise holds in the rows that have its cells.

use belfrog::Number;
use hashbrown::HashMap;

use super::Task;
use crate::plugins::generative::scan::bits::Line;
use crate::plugins::generative::scan::{self, Circuit, Literal, Question, Tally, Weights};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// Units of weight, among the rows that have a premise's cells.
#[derive(Clone)]
pub struct Average {
    pub holding: Number,
    pub failing: Number,
}

impl Average {
    fn of(tally: &Tally) -> Self {
        let units = |class| tally.cells.get(&(class, 0)).cloned().unwrap_or(Number::ZERO);
        Self { holding: units(1), failing: units(0) }
    }
}

/// The data that count, those of them that have a premise's cells, and the premise.
type Key = [Literal; 3];

fn keys<'t>(task: &'t Task<'_>) -> impl Iterator<Item = Key> + 't {
    task.gaps.premises.iter().map(|gap| [task.question.members, gap.present, task.question.premises[gap.premise]])
}

/// For each task, the average of each premise with gaps. A premise that several have is counted once.
pub fn averages(
    circuit: &Circuit,
    weights: &Weights,
    tasks: &[Task<'_>],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Vec<Average>>, Interrupted> {
    let mut positions = HashMap::new();
    let mut questions = Vec::new();
    for key @ [members, complete, premise] in tasks.iter().flat_map(keys) {
        positions.entry(key).or_insert_with(|| {
            questions.push(Question { members, complete, ..Question::new(Vec::new(), vec![premise]) });
            questions.len() - 1
        });
    }
    let tallies = scan::run(circuit, weights, &Vec::from_iter(&questions), interrupt)?;
    let shared: Vec<_> = tallies.iter().map(Average::of).collect();
    let mut scratch = Vec::new();
    let of_task = |task: &Task<'_>| {
        let mut averages: Vec<_> = keys(task).map(|key| shared[positions[&key]].clone()).collect();
        // A row that may not be evidence for itself has no part in the averages either.
        for &row in &task.question.excluded {
            let line = row / Line::BITS;
            let signals = circuit.evaluate(line..line + 1, &mut scratch);
            for (average, key) in averages.iter_mut().zip(keys(task)) {
                let units = match key.map(|literal| signals.holds(literal, row % Line::BITS)) {
                    [true, true, true] => &mut average.holding,
                    [true, true, false] => &mut average.failing,
                    _ => continue,
                };
                *units = &*units - &weights.units(row);
            }
        }
        averages
    };
    Ok(tasks.iter().map(of_task).collect())
}
