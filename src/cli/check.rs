//! `belfrog check`.

use clap::{Args, ValueEnum};

use super::console::{self, MOST_SHOWN};
use super::counts::counted;
use super::inputs::Inputs;
use super::{Status, json, progress};
use crate::check::sort_by_place;
use crate::{Checker, Diagnostic, Error, KnowledgeBase, Result, Severity};

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// How to report the faults
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Each with its lines of the file, on standard error
    Text,
    /// One object a line on standard output, with a code, a range and any fixes
    Json,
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

    let warnings = others.iter().filter(|other| other.severity == Severity::Warning).count();
    match options.format {
        Format::Text => report(&errors, &others, warnings),
        Format::Json => print_json(&errors, &others, kb)?,
    }
    if errors.is_empty() && options.deny_warnings && warnings > 0 {
        return Ok(Status::Faulty);
    }
    Ok(errors.iter().map(Status::from).fold(Status::Done, Status::and))
}

/// Up to `most` errors and as many other diagnostics, in the order of the text.
fn in_order<'d>(errors: &'d [Error], others: &'d [Diagnostic], most: usize) -> Vec<&'d Diagnostic> {
    let mut all: Vec<&Diagnostic> = errors.iter().map(Error::diagnostic).take(most).collect();
    all.extend(others.iter().take(most));
    sort_by_place(&mut all, |diagnostic| diagnostic);
    all
}

fn report(errors: &[Error], others: &[Diagnostic], warnings: usize) {
    let shown = in_order(errors, others, MOST_SHOWN);
    for diagnostic in &shown {
        console::report(diagnostic);
    }
    if errors.len() + warnings > 0 {
        let is_cut = shown.len() < errors.len() + others.len();
        let cut = if is_cut { format!("; up to {MOST_SHOWN} of each are shown") } else { String::new() };
        console::remark(format_args!("{} and {}{cut}", counted(errors.len(), "error"), counted(warnings, "warning")));
    }
}

fn print_json(errors: &[Error], others: &[Diagnostic], kb: &KnowledgeBase) -> Result<()> {
    let commands = kb.registry().command_syntax();
    for diagnostic in in_order(errors, others, usize::MAX) {
        console::print(format!("{}\n", json::of_fault(diagnostic, &commands)))?;
    }
    Ok(())
}
