//! A question's true and false instances, while they are still in a knowledge base's own terms.

use std::ops::{Index, IndexMut, Not};

use crate::diagnostic::Result;
use crate::term::{TermId, Terms};
use crate::watch::Watch;

/// Which side of a question: the instances that are true, or those that are false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Truth {
    True,
    False,
}

impl Truth {
    pub const BOTH: [Self; 2] = [Self::True, Self::False];

    /// The formula whose true instances are this side of `formula`.
    pub fn of(self, formula: TermId) -> TermId {
        formula.negated_if(self == Self::False)
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
        }
    }
}

/// Something for each side of a question.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides<T> {
    pub true_ones: T,
    pub false_ones: T,
}

impl<T> Index<Truth> for Sides<T> {
    type Output = T;

    fn index(&self, truth: Truth) -> &T {
        match truth {
            Truth::True => &self.true_ones,
            Truth::False => &self.false_ones,
        }
    }
}

impl<T> IndexMut<Truth> for Sides<T> {
    fn index_mut(&mut self, truth: Truth) -> &mut T {
        match truth {
            Truth::True => &mut self.true_ones,
            Truth::False => &mut self.false_ones,
        }
    }
}

/// The values of a question's variables on one side, row after row. A question with no variables has empty rows.
#[derive(Default)]
pub(crate) struct Bindings {
    pub cells: Vec<TermId>,
    pub count: usize,
}

impl Bindings {
    pub fn rows(&self, width: usize) -> impl Iterator<Item = &[TermId]> {
        (0..self.count).map(move |row| &self.cells[row * width..][..width])
    }
}

/// A formula, and the values of its variables that make it true or false.
pub(crate) struct Instances {
    pub formula: TermId,
    pub variables: Vec<TermId>,
    pub sides: Sides<Bindings>,
}

impl Instances {
    pub fn all_true(formula: TermId, variables: Vec<TermId>, true_ones: Bindings) -> Self {
        Self { formula, variables, sides: Sides { true_ones, false_ones: Bindings::default() } }
    }

    pub fn rows(&self, truth: Truth) -> impl Iterator<Item = &[TermId]> {
        self.sides[truth].rows(self.variables.len())
    }

    /// The true instances as formulas, and then the negations of the false ones, up to `most` in all.
    pub fn formulas(&self, most: usize, terms: &mut Terms, watch: &Watch) -> Result<Vec<TermId>> {
        let mut formulas = Vec::new();
        for truth in Truth::BOTH {
            for row in self.rows(truth).take(most - formulas.len()) {
                watch.check_room(terms.growth())?;
                formulas.push(terms.instance(truth.of(self.formula), &self.variables, row)?);
            }
        }
        Ok(formulas)
    }
}
