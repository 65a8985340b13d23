//! What passes between an interactive prompt and the questions that are typed at it.

use super::journal::Journal;
use crate::answers::Contradiction;

pub(crate) struct PromptState {
    /// How many of a question's answers may get a label, which costs a term each.
    pub most_labels: usize,
    /// Those that the latest question to meet any has warned of, for the prompt to offer their culprits.
    pub met_contradictions: Vec<Contradiction>,
    /// What `reload` does again. There is none unless a prompt is open.
    pub journal: Option<Journal>,
}

impl Default for PromptState {
    fn default() -> Self {
        Self { most_labels: usize::MAX, met_contradictions: Vec::new(), journal: None }
    }
}

impl PromptState {
    pub(super) fn fork(&self) -> Self {
        Self { most_labels: self.most_labels, ..Self::default() }
    }
}
