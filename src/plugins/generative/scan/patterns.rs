//! The exact weight of the rows that fail as many premises and miss the same ones. It is slow, and settles close races.

use belfrog::Number;
use hashbrown::HashMap;

use super::bits::{self, Line};
use super::cells::add_to;
use super::likelihoods::{Weighing, pieces};
use super::{Circuit, Literal, Weights, block_lines, kernel};
use crate::plugins::interrupt::{Interrupt, Interrupted};

/// All that a row's likelihood depends on, besides its weight.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub level: usize,
    /// Positions among the gaps, in order.
    pub missed: Box<[u32]>,
}

/// The units of weight with each pattern.
pub type Patterns = HashMap<Pattern, Number>;

/// The patterns of each of these classes, which are in order. Complete rows are among them.
pub fn patterns(
    circuit: &Circuit,
    weights: &Weights,
    weighing: &Weighing,
    classes: &[usize],
    interrupt: &Interrupt<'_>,
) -> Result<Vec<Patterns>, Interrupted> {
    let question = &weighing.question;
    let mut found = vec![Patterns::new(); classes.len()];
    let mut scratch = Vec::new();
    for block in pieces(0..weights.count().div_ceil(Line::BITS), block_lines(circuit)) {
        interrupt.check()?;
        let mut mask = vec![Line::ZEROS; block.len()];
        let signals = circuit.evaluate(block, &mut scratch);
        question.select_members(&signals, weights, &mut mask);
        kernel::conjoin(&mut mask, &signals, &[weighing.concludable]);
        for row in bits::rows(&mask) {
            let holds = |literal: Literal| signals.holds(literal, row);
            let class = question.class.iter().rev().fold(0, |class, &bit| class << 1 | usize::from(holds(bit)));
            let Ok(position) = classes.binary_search(&class) else { continue };
            let pattern = Pattern {
                level: question.premises.iter().filter(|&&premise| !holds(premise)).count(),
                missed: (0..).zip(&weighing.gaps).filter(|(_, gap)| holds(gap.0)).map(|(at, _)| at).collect(),
            };
            add_to(&mut found[position], pattern, weights.units(signals.start * Line::BITS + row));
        }
    }
    Ok(found)
}
