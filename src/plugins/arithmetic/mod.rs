//! Arithmetic, comparisons, ranges and joined text.

mod between;
mod comparisons;
mod concat;
mod operations;
#[cfg(test)]
mod tests;

use belfrog::{KnowledgeBase, Result};

use self::between::Between;
use self::comparisons::{Different, Equal, OrderTest};
use self::concat::Concat;
use self::operations::Equation;
use super::comparison::Comparison;

/// Adds the procedures.
pub fn register(kb: &mut KnowledgeBase) -> Result<()> {
    for equation in [Equation::Sum, Equation::Diff, Equation::Product, Equation::Quotient] {
        kb.register(equation)?;
    }
    for comparison in Comparison::ALL {
        match comparison {
            Comparison::Equal => kb.register(Equal)?,
            Comparison::Different => kb.register(Different)?,
            ordering => kb.register(OrderTest(ordering))?,
        }
    }
    kb.register(Between)?;
    kb.register(Concat)
}

/// The modes of a relation in which any two of three arguments give the third. Mode `i` computes
/// argument `i`, and the last one knows all three.
const ANY_TWO: [&str; 4] = ["-++", "+-+", "++-", "+++"];
