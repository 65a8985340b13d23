//! Contradictions as values, and the warnings that show them.

use std::fmt::Write;

use super::label::Hypothesis;
use crate::diagnostic::{Code, Diagnostic};
use crate::term::Value;

/// How many hypotheses a warning shows for each side.
const MOST_HYPOTHESES: usize = 12;

/// A formula that is derived along with its negation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contradiction {
    /// The formula.
    pub wff: Value,
    /// A minimal set of hypotheses that gives it, or none if that takes a long search.
    pub affirmed_by: Vec<Hypothesis>,
    /// And one that gives its negation.
    pub denied_by: Vec<Hypothesis>,
}

/// How many contradictions there are, and the first few.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Contradictions {
    /// How many there are.
    pub count: usize,
    /// The first few, in the order of their terms.
    pub first: Vec<Contradiction>,
}

impl Contradiction {
    /// A warning that shows the hypotheses behind each side.
    pub fn warning(&self) -> Diagnostic {
        let denial = !self.wff.clone();
        let grounds = grounds(&self.wff, &self.affirmed_by) + &grounds(&denial, &self.denied_by);
        Diagnostic::warning(Code::CONTRADICTION, format!("contradiction: both {} and {denial} are derived", self.wff))
            .with_hint(grounds + "`remove-from-context` takes one of these back")
    }
}

/// The lines that say what one side rests on.
fn grounds(side: &Value, hypotheses: &[Hypothesis]) -> String {
    if hypotheses.is_empty() {
        return format!("{side} rests on what `why` shows for it\n");
    }
    let mut lines = format!("{side} rests on\n");
    for hypothesis in hypotheses.iter().take(MOST_HYPOTHESES) {
        _ = writeln!(lines, "  {hypothesis}");
    }
    if hypotheses.len() > MOST_HYPOTHESES {
        _ = writeln!(lines, "  and {} more", hypotheses.len() - MOST_HYPOTHESES);
    }
    lines
}

impl Contradictions {
    /// A warning for each of the first few, and one that counts them all if there are more.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings: Vec<_> = self.first.iter().map(Contradiction::warning).collect();
        let shown = self.first.len();
        if self.count > shown {
            let message = format!("there are {} contradictions, of which the first {shown} are shown", self.count);
            warnings.push(Diagnostic::warning(Code::CONTRADICTION, message));
        }
        warnings
    }
}
