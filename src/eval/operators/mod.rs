//! What a plan computes for one row.

pub(crate) mod call;
pub(crate) mod fold;
pub(crate) mod matching;
