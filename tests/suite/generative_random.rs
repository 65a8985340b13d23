//! Generative logic on seeded random data, against a sum over models in exact fractions.

mod formulas;
mod likelihoods;
mod missing_cells;
mod plain_counts;
mod random_table;
mod theorems;
