//! `expect`, `expect-none` and `expect-count`: tests of a knowledge base.

use std::path::Path;

use super::{KnowledgeBase, Outcome};
use crate::diagnostic::{Error, ErrorKind, Result, Site};
use crate::syntax::{Expected, Question};

/// The most instances that a failed expectation shows.
const MOST_SHOWN: usize = 20;

impl KnowledgeBase {
    /// The error to show if `question`, which asks for true instances, does not have as many as expected.
    pub(super) fn unmet(&mut self, expected: Expected, question: &Question<'_>, site: &Site) -> Result<Option<Error>> {
        let Outcome::Instances(answers) = self.outcome(question, &site.source, Path::new(""))? else { return Ok(None) };
        let found = answers.len();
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
        message.extend(answers.iter().take(MOST_SHOWN).map(|answer| format!("\n{answer}")));
        if found > MOST_SHOWN {
            message += &format!("\nand {} more", found - MOST_SHOWN);
        }
        Ok(Some(Error::new(ErrorKind::Expectation, message).at(site.clone(), "")))
    }
}
