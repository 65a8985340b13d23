//! The commands that list beliefs: `list-asserted-wffs`, `list-wffs` and `beliefs-about`.

use super::run::ScriptRun;
use crate::answers::Answers;
use crate::diagnostic::{Result, Site};
use crate::syntax::Listing;

pub(super) fn list(listing: &Listing<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<Answers> {
    match listing {
        Listing::Asserted(name) => {
            let context = run.contexts.named(name.as_ref().map(|name| &*name.text))?;
            let beliefs = context.beliefs(site, run.env, |_, _| true)?;
            run.interpreter.presenter(run.env).list_of_beliefs(beliefs)
        }
        Listing::Wffs => {
            let context = run.contexts.current_mut();
            let mut beliefs = context.beliefs(site, run.env, |_, _| true)?;
            beliefs.extend(context.asserted_facts(run.env)?);
            run.interpreter.presenter(run.env).list_of_wffs(beliefs)
        }
        Listing::BeliefsAbout(subjects) => {
            let subjects = run.asker().resolve_constants(subjects, site)?;
            let beliefs = run.contexts.current_mut().beliefs(site, run.env, |belief, terms| {
                subjects.iter().any(|&subject| terms.mentions(belief, subject))
            })?;
            run.interpreter.presenter(run.env).list_of_beliefs(beliefs)
        }
    }
}
