//! `belfrog check`.

use clap::Args;

use super::console::{self, MOST_SHOWN};
use super::counts::counted;
use super::inputs::Inputs;
use super::{Status, progress};
use crate::check::sort_by_place;
use crate::{Checker, Diagnostic, Error, KnowledgeBase, Result, Severity};

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
}

pub(super) fn run(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    let mut scripts = Vec::new();
    let mut errors = Vec::new();
    let mut checker = Checker::default();
    for script in options.inputs.scripts() {
        match script {
            Ok(script) => scripts.push(script),
            Err(error) => errors.push(error),
        }
    }
    let _watchdog = options.inputs.watchdog(kb);
    let _working = progress::start(kb);
    if let Err(error) = options.inputs.settings.apply(kb) {
        errors.push(error);
    }
    if !errors.is_empty() {
        checker.excuse_all();
    }
    let mut others = kb.take_diagnostics();
    let faults = kb.check(&scripts, &mut checker);
    errors.extend(faults.errors);
    others.extend(faults.warnings);

    let mut shown: Vec<&Diagnostic> = errors.iter().map(Error::diagnostic).take(MOST_SHOWN).collect();
    shown.extend(others.iter().take(MOST_SHOWN));
    sort_by_place(&mut shown, |diagnostic| diagnostic);
    for diagnostic in &shown {
        console::report(diagnostic);
    }
    let warnings = others.iter().filter(|other| other.severity == Severity::Warning).count();
    if errors.len() + warnings > 0 {
        let is_cut = shown.len() < errors.len() + others.len();
        let cut = if is_cut { format!("; up to {MOST_SHOWN} of each are shown") } else { String::new() };
        console::remark(format_args!("{} and {}{cut}", counted(errors.len(), "error"), counted(warnings, "warning")));
    }
    if errors.is_empty() && options.deny_warnings && warnings > 0 {
        return Ok(Status::Faulty);
    }
    Ok(errors.iter().map(Status::from).fold(Status::Done, Status::and))
}
