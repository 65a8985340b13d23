//! What an atom means in each kind of data.

mod all_models;
mod comparison_sides;
mod facts;
mod table;
mod table_columns;
mod table_comparisons;
mod table_rows;

use std::sync::Arc;

use belfrog::{Call, Stop, Term, Value};

pub use self::all_models::ModelAtoms;
pub use self::facts::FactAtoms;
pub use self::table_columns::{BoundColumns, TableAtoms};
use super::scan::{Circuit, Literal};

/// One question's view of the data.
pub trait Atoms {
    /// Where a ground atom is true. `None` is for one that the data never have.
    fn atom(&mut self, call: &mut Call<'_>, circuit: &mut Circuit, atom: &Value) -> Result<Option<Literal>, Stop>;

    /// For the columns with missing cells that atoms have mentioned since the last call, the rows that have a cell.
    fn take_needed(&mut self) -> Vec<Literal> {
        Vec::new()
    }

    /// Whether a comparison is about the data, and not only about the constants that its bound sides stand for.
    fn claims(&self, comparison: &Value, is_bound: [bool; 2]) -> bool;

    /// What the quantifiers of this formula range over.
    fn constants(&mut self, call: &mut Call<'_>, formula: Term<'_>) -> Result<Arc<[Value]>, Stop>;

    /// The values that the data have at one position of atoms like this one.
    fn values(&mut self, call: &mut Call<'_>, atom: &Value, position: usize) -> Result<Vec<Value>, Stop>;

    /// Every atom that the data have.
    fn vocabulary(&mut self, call: &mut Call<'_>) -> Result<Vec<Value>, Stop>;
}
