//! The tuned executor.

pub(crate) mod pipeline;
mod repeats;
