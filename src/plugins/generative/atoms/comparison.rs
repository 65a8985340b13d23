//! The built-in comparisons, as atoms.

use std::cmp::Ordering;

use super::super::data::column::{is_missing, kind, order};
use super::super::ground::split;
use crate::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Comparison {
    /// Whether it holds where the left is less, equal and greater.
    accepts: [bool; 3],
}

impl Comparison {
    pub const AT_MOST: Self = Self { accepts: [true, true, false] };

    /// The comparison that an atom makes, and its two sides.
    pub fn of(atom: &Value) -> Option<(Self, &Value, &Value)> {
        let (Value::Text(name), [left, right]) = split(atom) else { return None };
        let accepts = match name.as_str() {
            "Less" => [true, false, false],
            "LessOrEqual" => [true, true, false],
            "Equal" => [false, true, false],
            "Different" => [true, false, true],
            "GreaterOrEqual" => [false, true, true],
            "Greater" => [false, false, true],
            _ => return None,
        };
        Some((Self { accepts }, left, right))
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        self.accepts[(ordering as i8 + 1) as usize]
    }

    pub fn is_ordering(self) -> bool {
        self.accepts[0] != self.accepts[2]
    }

    pub fn reversed(mut self) -> Self {
        self.accepts.reverse();
        self
    }

    /// Only two numbers, or two symbols, have an order. A missing cell has none.
    pub fn test(self, left: &Value, right: &Value) -> Option<bool> {
        let have_order = kind(left) == kind(right) && kind(left) < 2 && !is_missing(left) && !is_missing(right);
        let has_answer = !self.is_ordering() || have_order;
        has_answer.then(|| self.accepts(order(left, right)))
    }
}
