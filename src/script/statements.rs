//! What each kind of statement does. A new statement gets its arm in [`execute`].

use hashbrown::HashSet;

use super::event::{Event, Outcome};
use super::run::{Driver, FactObserver, Pass, ScriptRun};
use super::text::Script;
use super::{
    bulk_facts, context_commands, declare, expect, into, journal, listing, load_facts, plugin_commands, restore, save,
};
use crate::compile::Best;
use crate::diagnostic::{Code, Diagnostic, Result, Site};
use crate::syntax::{Action, Formula, Statement};
use crate::term::TermId;

/// The driver that just executes each statement.
pub(crate) struct Direct;

impl FactObserver for Direct {}

impl Driver for Direct {
    fn statement(
        &mut self,
        statement: &Statement<'_>,
        site: &Site,
        script: &Script,
        run: &mut ScriptRun<'_>,
    ) -> Result<()> {
        execute(&statement.action, site, script, run, self)
    }
}

/// Carries out one statement. The statements that it brings in go to `driver`.
pub(crate) fn execute(
    action: &Action<'_>,
    site: &Site,
    script: &Script,
    run: &mut ScriptRun<'_>,
    driver: &mut impl Driver,
) -> Result<()> {
    if let Some(outcome) = outcome_of(action, site, script, run, driver)? {
        run.reply(site, outcome);
    }
    Ok(())
}

fn outcome_of(
    action: &Action<'_>,
    site: &Site,
    script: &Script,
    run: &mut ScriptRun<'_>,
    driver: &mut impl Driver,
) -> Result<Option<Outcome>> {
    match action {
        _ if run.pass != Pass::First && journal::is_output(action) => {}
        Action::AssertAndInfer(formula) if matches!(run.pass, Pass::Again { infers: false, .. }) => {
            assert_without_inferring(formula, site, run)?;
        }

        // These have a reply.
        Action::Ask(question) => {
            return match &question.into {
                Some(name) => into::answer_into(question, name, script, run).map(Some),
                None => run.asker().outcome(question, &script.source).map(Some),
            };
        }
        Action::Lookup(formula) => return Ok(Some(Outcome::Instances(run.asker().look_up(formula, site)?))),
        Action::Why(formula) => {
            let asked = run.asker().resolve(formula, &script.source)?;
            return Ok(Some(Outcome::Proof(run.asker().why(&asked)?)));
        }
        Action::AssertAndInfer(formula) => return assert_and_infer(formula, site, run).map(Some),
        Action::Listing(listing) => return Ok(Some(Outcome::Listed(listing::list(listing, site, run)?))),
        Action::Context(command) => return context_commands::execute(command, site, run),

        Action::Assert(formula) => assert(formula, site, run)?,
        Action::Facts(spans) => bulk_facts::assert_facts(spans, script, run, driver)?,
        Action::Expect { count, question, tolerance } => {
            if let Some(error) = expect::unmet(*count, question, tolerance.as_ref(), site, run)? {
                run.send(Event::Unmet(error));
            }
        }
        Action::Load { path, show_answers } => {
            run.load_file(&run.folder(script)?.join(&*path.text), *show_answers, driver)?;
        }
        Action::LoadLibrary(name) => run.load_library(&name.text, driver)?,
        Action::LoadFacts(load) => {
            let folder = run.folder(script)?;
            load_facts::execute(load, folder, site, run.contexts.current_mut(), run.env)?;
            revise(None, site, run)?;
        }
        Action::Declare { predicate, columns } => declare::execute(predicate, columns, site, run.contexts, run.env)?,
        Action::Plugin { word, arguments } => plugin_commands::execute(word, arguments, site, script, run, driver)?,
        Action::Keep { predicate, greatest } => {
            let name = run.env.terms.text(&predicate.text)?;
            let best = if *greatest { Best::Greatest } else { Best::Least };
            run.contexts.keep(name, best, &mut run.env.terms)?;
        }
        Action::Display(mode) => {
            run.interpreter.display = *mode;
            run.interpreter.chosen_display = Some(*mode);
        }
        Action::Revision(command) => {
            run.interpreter.revision.execute(*command, site, run.env);
            revise(None, site, run)?;
        }
        Action::SetUvbr(on) => run.contexts.set_unique_bindings(*on, &mut run.env.terms)?,
        Action::SetMode => set_mode(site, run)?,
        Action::Save(name) => save::execute(name, script, run)?,
        Action::Restore(record) => restore::execute(record, site, script, run)?,
        Action::Reload => run.reload(script, driver)?,
        Action::ClearKb => run.interpreter.clear(run.contexts, run.env)?,
        Action::ClearInfer => run.contexts.current_mut().forget_derived(),
        Action::Lisp | Action::Ignored => {}
    }
    Ok(None)
}

/// `F.`
fn assert(formula: &Formula<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<()> {
    let assertion = run.interpreter.wffs.resolver(site, run.env).assertion(formula)?;
    // A plain fact becomes a term only if belief revision needs one.
    let mut newest = None;
    if run.interpreter.revision.is_automatic() {
        newest = Some(assertion.formula(&mut run.env.terms)?);
    }
    run.contexts.current_mut().assert(assertion, site, &mut run.env.terms)?;
    run.interpreter.wffs.note_assertion(site);
    revise(newest, site, run)
}

/// `F!`
fn assert_and_infer(formula: &Formula<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<Outcome> {
    let formula = asserted_term(formula, site, run)?;
    let context = run.contexts.current_mut();
    let mut news = context.assume_and_infer(formula, site, run.env)?;
    if run.interpreter.revision.is_automatic() {
        run.interpreter.revision.revise(Some(formula), site, context, run.env)?;
        news = context.believed_among(news, site, run.env)?;
    } else {
        let fresh: HashSet<TermId> = news.iter().map(|belief| belief.unnegated()).collect();
        let mut contradicted = context.contradicted(site, run.env)?;
        contradicted.retain(|formula| fresh.contains(formula));
        let warnings = context.describe_contradictions(contradicted, site, run.env)?.warnings();
        run.env.report(warnings);
    }
    context.remember_inferred(&news);
    run.interpreter.presenter(run.env).list_of_beliefs(news).map(Outcome::Inferred)
}

/// Does the part of `F!` that lasts.
pub(crate) fn assert_without_inferring(formula: &Formula<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<()> {
    let formula = asserted_term(formula, site, run)?;
    run.contexts.current_mut().assume(formula, site, &mut run.env.terms)?;
    revise(Some(formula), site, run)
}

fn asserted_term(formula: &Formula<'_>, site: &Site, run: &mut ScriptRun<'_>) -> Result<TermId> {
    let assertion = run.interpreter.wffs.resolver(site, run.env).assertion(formula)?;
    let term = assertion.formula(&mut run.env.terms)?;
    run.interpreter.wffs.note_assertion(site);
    Ok(term)
}

fn revise(newest: Option<TermId>, site: &Site, run: &mut ScriptRun<'_>) -> Result<()> {
    run.interpreter.revision.revise(newest, site, run.contexts.current_mut(), run.env)
}

/// `set-mode-1` and its kin.
fn set_mode(site: &Site, run: &mut ScriptRun<'_>) -> Result<()> {
    if !run.contexts.current().program().is_empty() {
        let warning =
            Diagnostic::warning(Code::KNOWLEDGE_CLEARED, "this empties the knowledge base, as it does in SNePS 2")
                .at(site.clone(), "")
                .with_hint("to keep what was loaded before, write `set-uvbr on` instead");
        run.env.report([warning]);
    }
    run.interpreter.clear(run.contexts, run.env)?;
    run.contexts.set_unique_bindings(true, &mut run.env.terms)
}
