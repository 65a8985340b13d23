//! An answer's `wffN` label, and the hypotheses that support it.

use std::fmt;

use crate::diagnostic::Site;
use crate::term::Value;

/// An answer's `wffN`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Label {
    /// The `N`.
    pub number: usize,
    /// Whether the formula is believed, which SNePSLOG shows by a `!`.
    pub is_believed: bool,
    /// After `expert`, a minimal set of hypotheses that gives the answer.
    pub support: Vec<Hypothesis>,
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wff{}{}", self.number, if self.is_believed { "!" } else { "" })
    }
}

/// An asserted formula, or one member of an asserted set fact.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hypothesis {
    /// The formula, as [`retract_value`](crate::KnowledgeBase::retract_value) takes it.
    pub wff: Value,
    /// Where it was asserted, if that is known.
    pub site: Option<Site>,
}

impl fmt::Display for Hypothesis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.wff)?;
        if let Some(site) = &self.site {
            write!(f, " at {}:{}", site.file(), site.line())?;
        }
        Ok(())
    }
}
