//! The built-in procedures. They use only the public API, as a user's crate would.

pub(crate) mod arithmetic;
pub(crate) mod bayes;
