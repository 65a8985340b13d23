//! Errors that a rule gives in place of rows.

use std::sync::Arc;

use super::pattern::Pattern;
use crate::diagnostic::Error;
use crate::term::Term;

pub(crate) type Describe = Arc<dyn Fn(&[Term<'_>]) -> Error + Send + Sync>;

/// The error for any solution of a body.
#[derive(Clone)]
pub(crate) struct Refusal {
    /// The values that the error shows.
    pub witness: Vec<Pattern>,
    pub describe: Describe,
}

impl Refusal {
    pub fn error(&self, witness: &[Term<'_>]) -> Error {
        (self.describe)(witness)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { witness: Vec::new(), describe: Arc::new(move |_| error.clone()) }
    }
}
