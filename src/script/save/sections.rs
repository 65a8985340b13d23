//! What a saved file says. Each part comes before those whose meaning depends on it.

use std::path::Path;

use hashbrown::HashSet;

use super::facts;
use super::page::{Page, Written};
use crate::compile::{Declaration, DeclaredColumn};
use crate::context::{Contents, Context, Contexts, Environment, FIRST_CONTEXT};
use crate::data::written;
use crate::diagnostic::Source;
use crate::procedure::Loadable;
use crate::script::Interpreter;
use crate::script::restore::Restored;
use crate::syntax::{self, Action, DisplayMode, Entrenchment};
use crate::term::TermId;

/// The paths in the file start from `folder`.
pub(super) fn write(page: &mut Page<'_>, folder: &Path, interpreter: &Interpreter, contexts: &mut Contexts) -> Written {
    // Whoever loads the file may have automatic revision on, which would give hypotheses up as they come.
    page.statement("br-mode manual")?;
    let program = contexts.current().program();
    page.statement(if program.has_unique_bindings() { "set-uvbr on" } else { "set-uvbr off" })?;
    libraries(page, folder)?;
    kept(page, contexts.current())?;
    declarations(page, folder)?;
    all_contexts(page, folder, contexts)?;
    settings(page, folder, interpreter)?;
    // These may need files. If one of those is gone, all else has been loaded by then.
    page.paragraph();
    interpreter.commands.iter().try_for_each(|command| restore(page, folder, &Restored::Command(command.clone())))
}

fn restore(page: &mut Page<'_>, folder: &Path, restored: &Restored) -> Written {
    let record = restored.to_term(folder, &mut page.env.terms)?;
    page.restore(record)
}

/// A library's rules are hypotheses, which only some contexts may have, so they don't come with it here.
fn libraries(page: &mut Page<'_>, folder: &Path) -> Written {
    for library in page.env.registry.loaded().to_vec() {
        if library.rules.is_empty() {
            page.statement(&format!("load {}", library.name))?;
        } else {
            restore(page, folder, &Restored::Library(library.name.clone()))?;
        }
    }
    Ok(())
}

fn kept(page: &mut Page<'_>, context: &Context) -> Written {
    let terms = &page.env.terms;
    let mut statements = Vec::new();
    for (&name, best) in &context.program().predicates.kept {
        let name = terms.symbol_text(name).map_or_else(|| terms.get(name).to_string(), str::to_owned);
        statements.push(format!("{} {}", best.keyword(), written(&name)));
    }
    statements.sort_unstable();
    statements.iter().try_for_each(|statement| page.statement(statement))
}

fn declarations(page: &mut Page<'_>, folder: &Path) -> Written {
    page.paragraph();
    for declaration in page.env.declarations.in_order() {
        let Declaration { predicate, columns, is_explicit, .. } = &*declaration;
        if *is_explicit {
            let columns: Vec<String> = columns.iter().map(declared_column).collect();
            page.statement(&format!("declare {}({})", written(predicate), columns.join(", ")))?;
        } else {
            let names = columns.iter().map(|column| column.name.clone()).collect();
            restore(page, folder, &Restored::Columns { predicate: predicate.clone(), names })?;
        }
    }
    Ok(())
}

fn declared_column(DeclaredColumn { name, kind }: &DeclaredColumn) -> String {
    kind.map_or_else(|| written(name), |kind| format!("{}: {}", written(name), kind.name()))
}

fn all_contexts(page: &mut Page<'_>, folder: &Path, contexts: &mut Contexts) -> Written {
    // The current one is last, and so stays current.
    let names: Vec<String> = contexts.names().into_iter().map(str::to_owned).collect();
    page.paragraph();
    // A new context takes over the flaws of the current one's data files, so all are made while there are none.
    for name in names.iter().filter(|&name| name != FIRST_CONTEXT) {
        page.statement(&format!("set-context {}", written(name)))?;
    }
    for name in &names {
        page.paragraph();
        if names.len() > 1 {
            page.statement(&format!("set-default-context {}", written(name)))?;
        }
        one_context(page, folder, contexts.named(Some(name))?)?;
    }
    Ok(())
}

fn one_context(page: &mut Page<'_>, folder: &Path, context: &mut Context) -> Written {
    let Contents { mut statements, predicates } = context.contents(page.env)?;
    for record in context.records(&page.env.terms) {
        restore(page, folder, &Restored::Record(record))?;
    }
    for library in page.env.registry.loaded().to_vec() {
        if let Some(rules) = rules_of(&library, page.env)
            && !rules.is_empty()
            && rules.iter().all(|&rule| context.program().statements.contains(rule))
        {
            page.statement(&format!("load {}", library.name))?;
            statements.retain(|statement| !rules.contains(statement));
        }
    }
    page.paragraph();
    page.hypotheses(&statements)?;
    for key in predicates {
        page.paragraph();
        facts::write(page, key, context)?;
    }
    Ok(())
}

/// What a library asserts, if it does nothing else.
fn rules_of(library: &Loadable, env: &mut Environment) -> Option<HashSet<TermId>> {
    let source = Source::new(&library.name, &library.rules);
    let commands = env.registry.command_syntax();
    let statements = syntax::statements(&source, &commands, &env.watch);
    let asserted = statements.map(|statement| match &statement.ok()?.action {
        Action::Assert(formula) => env.resolver(&source).assertion(formula).ok()?.formula(&mut env.terms).ok(),
        _ => None,
    });
    asserted.collect()
}

fn settings(page: &mut Page<'_>, folder: &Path, interpreter: &Interpreter) -> Written {
    let revision = interpreter.revision;
    page.paragraph();
    page.statement(if revision.breaks_ties { "br-tie-mode auto" } else { "br-tie-mode manual" })?;
    page.statement(match revision.order {
        Entrenchment::NullOrder => "set-order null-order",
        Entrenchment::Explicit => "set-order explicit",
        Entrenchment::Source => "set-order source",
    })?;
    if revision.is_automatic {
        restore(page, folder, &Restored::AutomaticRevision)?;
    }
    match interpreter.chosen_display {
        Some(DisplayMode::Expert) => page.statement("expert"),
        Some(DisplayMode::Normal) => page.statement("normal"),
        Some(DisplayMode::Unlabeled) => page.statement("unlabeled"),
        None => Ok(()),
    }
}
