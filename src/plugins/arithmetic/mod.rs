//! Arithmetic, comparisons, ranges and joined text.

mod between;
mod compare;
mod concat;
mod equation;
#[cfg(test)]
mod tests;

use belfrog::{KnowledgeBase, Result};

use self::between::Between;
use self::compare::{Different, Equal, OrderTest};
use self::concat::Concat;
use self::equation::Equation;
use super::comparison::Comparison;

/// Adds the procedures.
pub(super) fn register(kb: &mut KnowledgeBase) -> Result<()> {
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
