//! The commands for contexts: `set-context`, `add-to-context`, `remove-from-context` and the rest.

use super::belief_revision::Policy;
use super::event::Outcome;
use super::run::ScriptRun;
use super::wffs::Wffs;
use crate::context::{Context, Environment};
use crate::diagnostic::{Code, Diagnostic, Result, Site};
use crate::syntax::{ContextAction, Formula};
use crate::term::TermId;

pub(super) fn execute(command: &ContextAction<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<Option<Outcome>> {
    let ScriptRun { interpreter, contexts, env, .. } = run;
    match command {
        ContextAction::Define { name, hypotheses } => {
            let hypotheses = resolve_hypotheses(hypotheses, site, &mut interpreter.wffs, env)?;
            assume_all(hypotheses, interpreter.revision, contexts.define(&name.text, env)?, env)?;
        }
        ContextAction::Add { name, hypotheses } => {
            let hypotheses = resolve_hypotheses(hypotheses, site, &mut interpreter.wffs, env)?;
            assume_all(hypotheses, interpreter.revision, contexts.named(Some(&name.text))?, env)?;
        }
        ContextAction::Remove { name, patterns } => {
            let context = contexts.named(name.as_ref().map(|name| &*name.text))?;
            let mut asker = interpreter.asker(context, env);
            let patterns = patterns.iter().map(|pattern| asker.sought(pattern, &site.source));
            for (sought, site) in patterns.collect::<Result<Vec<_>>>()? {
                if context.retract(&sought, env)? == 0 {
                    env.report([nothing_removed(site)]);
                }
            }
        }
        ContextAction::SetDefault(name) => contexts.set_current(&name.text)?,
        ContextAction::List => {
            let names = contexts.names().into_iter().map(|name| env.terms.text(name)).collect::<Result<_>>()?;
            return Ok(Some(Outcome::Listed(interpreter.presenter(env).plain_list(names)?)));
        }
        ContextAction::Describe(name) => {
            let hypotheses = contexts.named(name.as_ref().map(|name| &*name.text))?.hypotheses(env)?;
            return Ok(Some(Outcome::Listed(interpreter.presenter(env).list_of_beliefs(hypotheses)?)));
        }
    }
    Ok(None)
}

/// The formulas that a command names, each with its place.
fn resolve_hypotheses(
    formulas: &[Formula<'_>],
    site: &Site,
    wffs: &mut Wffs,
    env: &mut Environment,
) -> Result<Vec<(TermId, Site)>> {
    let mut hypotheses = Vec::new();
    for formula in formulas {
        let site = Site::new(&site.source, formula.span);
        let assertion = wffs.resolver(&site, env).assertion(formula)?;
        wffs.number_parts(formula, &site.source, env);
        hypotheses.push((assertion.formula(&mut env.terms)?, site));
    }
    Ok(hypotheses)
}

fn assume_all(
    hypotheses: Vec<(TermId, Site)>,
    revision: Policy,
    context: &mut Context,
    env: &mut Environment,
) -> Result<()> {
    for (formula, site) in hypotheses {
        context.assume(formula, &site, &mut env.terms)?;
        revision.revise(Some(formula), &site, context, env)?;
    }
    env.report(context.take_notes());
    context.commit(env)
}

fn nothing_removed(site: Site) -> Diagnostic {
    Diagnostic::warning(Code::NOTHING_REMOVED, "no hypothesis of the context matches this, so nothing is removed")
        .at(site, "")
        .with_hint("a pattern has the shape of a hypothesis, and no conditions; a derived belief goes only with its grounds, which `why` shows")
}
