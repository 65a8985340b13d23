//! `expect`, `expect-none` and `expect-count`: tests of a knowledge base.

mod nearest;
mod opened;
mod within;

use std::fmt::Write;

use super::event::Outcome;
use super::run::ScriptRun;
use crate::context::Wanted;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::syntax::{Expected, Question};
use crate::term::Number;

/// The error to show if a formula does not have as many true instances as expected. `question` lists a few.
pub(super) fn unmet(
    expected: Expected,
    question: &Question<'_>,
    tolerance: Option<&Number>,
    site: &Site,
    run: &mut ScriptRun<'_>,
) -> Result<Option<Error>> {
    let started = run.env.watch.now();
    let asked = run.asker().resolve(&question.formula, &site.source)?;
    // One instance is enough for `expect`, even where there is no end to them.
    let wanted = Wanted { enough: (expected == Expected::Some).then_some(1), ..Wanted::TRUE };
    let context = run.contexts.current_mut();
    let (found, near_ones) = match tolerance {
        Some(tolerance) => {
            within::matches(&asked, tolerance, wanted, context, run.env).map(|(n, ids)| (n, Some(ids)))?
        }
        None => (context.count(&asked, wanted, run.env)?, None),
    };
    let mut message = match expected {
        Expected::Some if found == 0 => "expected an instance".to_owned(),
        Expected::None if found > 0 => "expected no instance".to_owned(),
        Expected::Exactly(1) if found != 1 => "expected 1 instance".to_owned(),
        Expected::Exactly(count) if count != found as u64 => format!("expected {count} instances"),
        _ => return Ok(None),
    };
    if let Some(tolerance) = tolerance {
        _ = write!(message, " within {tolerance}");
    }
    let shown = if found == 0 {
        let nearest = nearest::instances(&asked, tolerance, run.env.watch.since(started), context, run.env)?;
        message.push_str(match nearest.len() {
            0 => ", but found none",
            1 => ", but found none; the nearest is:",
            _ => ", but found none; the nearest are:",
        });
        nearest
    } else {
        _ = write!(message, ", but found {found}:");
        match near_ones {
            Some(near_ones) => near_ones,
            None => listed(question, site, run)?,
        }
    };
    for instance in &shown {
        _ = write!(message, "\n{instance}");
    }
    if found > shown.len() {
        _ = write!(message, "\nand {} more", found - shown.len());
    }
    Ok(Some(Error::new(Code::EXPECTATION_FAILED, message).at(site.clone(), "")))
}

fn listed(question: &Question<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<Vec<String>> {
    Ok(match run.asker().outcome(question, &site.source)? {
        Outcome::Instances(answers) => answers.iter().map(|answer| answer.to_string()).collect(),
        _ => Vec::new(),
    })
}
