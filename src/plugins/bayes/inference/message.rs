//! Tables that are scaled as they are passed on, and starting again in wider numbers where that is not enough.

use super::refusal::{Refusal, reserve};
use super::wide_float::{Real, Wide, fold_lanes, greater};
use crate::plugins::interrupt::Interrupt;

/// Products of `f64`s are trusted only where none can come below this.
const LEAST_PRODUCT: f64 = 1e-280;

/// Why passing messages ended early.
pub enum Halt {
    Impossible,
    Underflow,
    Refused(Refusal),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// A table that is scaled to have 1 as its greatest cell.
pub struct Message<T> {
    pub cells: Vec<T>,
    /// What the cells were divided by.
    pub scale: T,
    /// The least cell above 0, where that can lead to underflow.
    least: f64,
}

impl<T: Real> Message<T> {
    pub fn new(mut cells: Vec<T>) -> Result<Self, Halt> {
        let greatest = fold_lanes(&cells, T::ZERO, greater);
        if greatest == T::ZERO {
            return Err(Halt::Impossible);
        }
        let lesser = |least: T, cell: T| if cell > T::ZERO && cell < least { cell } else { least };
        let least = fold_lanes(&cells, greatest, lesser);
        let factor = T::ONE / greatest;
        if least.hazard() < LEAST_PRODUCT {
            return Err(Halt::Underflow);
        }
        for cell in cells.iter_mut() {
            *cell = *cell * factor;
        }
        Ok(Self { cells, scale: greatest, least: (least * factor).hazard() })
    }

    pub fn of_table(cells: &[Wide]) -> Result<Self, Halt> {
        Self::new(cells.iter().map(|&cell| T::from_wide(cell)).collect())
    }
}

/// Fails if the product of these messages may underflow.
pub fn check_product<'m, T: 'm>(messages: impl Iterator<Item = &'m Message<T>>) -> Result<(), Halt> {
    if messages.map(|message| message.least).product::<f64>() < LEAST_PRODUCT { Err(Halt::Underflow) } else { Ok(()) }
}

/// The result of some work in `f64`s or, if those underflow, of the same on so many `cells` of [`Wide`]s. There is none
/// if the factors' product is 0 everywhere.
pub fn without_underflow<T>(
    in_f64: Result<T, Halt>,
    in_wide: impl FnOnce() -> Result<T, Halt>,
    cells: f64,
    interrupt: &Interrupt<'_>,
) -> Result<Option<T>, Refusal> {
    let mut result = in_f64;
    if matches!(result, Err(Halt::Underflow)) {
        reserve::<Wide>(cells as usize, interrupt)?;
        result = in_wide();
    }
    match result {
        Err(Halt::Refused(refusal)) => Err(refusal),
        result => Ok(result.ok()),
    }
}
