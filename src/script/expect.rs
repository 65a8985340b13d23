//! `expect`, `expect-none` and `expect-count`: tests of a knowledge base.

use std::fmt::Write;

use super::event::Outcome;
use super::run::ScriptRun;
use crate::context::Wanted;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::syntax::{Expected, Question};

/// The error to show if a formula does not have as many true instances as expected. `question` lists a few.
pub(super) fn unmet(
    expected: Expected,
    question: &Question<'_>,
    site: &Site,
    run: &mut ScriptRun<'_>,
) -> Result<Option<Error>> {
    let asked = run.asker().resolve(&question.formula, &site.source)?;
    // One instance is enough for `expect`, even where there is no end to them.
    let enough = (expected == Expected::Some).then_some(1);
    let found = run.contexts.current_mut().count(&asked, Wanted { enough, ..Wanted::TRUE }, run.env)?;
    let wanted = match expected {
        Expected::Some if found == 0 => "an instance".to_owned(),
        Expected::None if found > 0 => "no instance".to_owned(),
        Expected::Exactly(1) if found != 1 => "1 instance".to_owned(),
        Expected::Exactly(count) if count != found as u64 => format!("{count} instances"),
        _ => return Ok(None),
    };
    let mut message = match found {
        0 => format!("expected {wanted}, but found none"),
        _ => format!("expected {wanted}, but found {found}:"),
    };
    if let Outcome::Instances(shown) = run.asker().outcome(question, &site.source)? {
        for answer in &shown {
            _ = write!(message, "\n{answer}");
        }
        if found > shown.len() {
            _ = write!(message, "\nand {} more", found - shown.len());
        }
    }
    Ok(Some(Error::new(Code::EXPECTATION_FAILED, message).at(site.clone(), "")))
}
