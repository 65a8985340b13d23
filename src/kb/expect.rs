//! `expect`, `expect-none` and `expect-count`: tests of a knowledge base.

use super::{KnowledgeBase, Outcome};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::syntax::{Expected, Question};

impl KnowledgeBase {
    /// The error to show if a formula does not have as many true instances as expected. `question` lists a few.
    pub(super) fn unmet(&mut self, expected: Expected, question: &Question<'_>, site: &Site) -> Result<Option<Error>> {
        let asked = self.asked(&question.formula, &site.source, &[])?;
        // One instance settles `expect`, even where there is no end to them.
        let enough = (expected == Expected::Some).then_some(1);
        let found = self.solve(&asked, true, false, enough, |found, _| found.count())?;
        let wanted = match expected {
            Expected::Some if found == 0 => "an instance".to_owned(),
            Expected::None if found > 0 => "no instance".to_owned(),
            Expected::Exactly(count) if count != found as u64 => {
                format!("{count} instance{}", if count == 1 { "" } else { "s" })
            }
            _ => return Ok(None),
        };
        let mut message =
            format!("expected {wanted}, but found {}", if found == 0 { "none".into() } else { format!("{found}:") });
        if let Outcome::Instances(shown) = self.outcome(question, &site.source)? {
            message.extend(shown.iter().map(|answer| format!("\n{answer}")));
            message.extend((found > shown.len()).then(|| format!("\nand {} more", found - shown.len())));
        }
        Ok(Some(Error::new(Code::EXPECTATION_FAILED, message).at(site.clone(), "")))
    }
}
