//! Arithmetic, comparisons, ranges and joined text.

mod between;
mod compare;
mod concat;
mod equation;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use crate::Procedure;
use between::Between;
use compare::{Comparison, Different, Equal};
use concat::Concat;
use equation::Equation;

/// Every procedure of this plugin.
pub(crate) fn procedures() -> Vec<Box<dyn Procedure>> {
    vec![
        Box::new(Equation::Sum),
        Box::new(Equation::Diff),
        Box::new(Equation::Product),
        Box::new(Equation::Quotient),
        Box::new(Comparison { name: "Less", operator: "<", accepts: Ordering::is_lt }),
        Box::new(Comparison { name: "LessOrEqual", operator: "<=", accepts: Ordering::is_le }),
        Box::new(Comparison { name: "Greater", operator: ">", accepts: Ordering::is_gt }),
        Box::new(Comparison { name: "GreaterOrEqual", operator: ">=", accepts: Ordering::is_ge }),
        Box::new(Different),
        Box::new(Equal),
        Box::new(Between),
        Box::new(Concat),
    ]
}

/// The modes of a relation in which any two of three arguments give the third. Mode `i` computes
/// argument `i`, and the last one knows all three.
const ANY_TWO: [&str; 4] = ["-++", "+-+", "++-", "+++"];
