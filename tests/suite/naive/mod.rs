//! A slow and plain evaluator of the language, which shares no code with the engine.
//!
//! It keeps a set of closed formulas, and applies the manual's table of meanings to each of them until
//! nothing new follows. A variable that nothing binds ranges over a finite universe. That universe has a
//! few *strangers*, constants that no program names: what holds for a stranger holds for infinitely many values.

mod decimal;
mod matching;
mod model;
mod print;
mod procedures;
mod solve;
mod term;

pub use matching::{matches, reductions};
pub use model::{Model, STRANGERS, Statement, TooLarge, is_stranger};
pub use procedures::{fold, is_procedure};
pub use term::{Bindings, Kind, Name, Term};
