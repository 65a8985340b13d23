//! `belfrog run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use clap::Args;

use super::console::{self, MOST_SHOWN, Palette, counted};
use super::inputs::Inputs;
use super::output::{Format, Printer};
use super::{Status, profile, progress};
use crate::{Checker, Diagnostic, Ending, Error, ErrorKind, Event, KnowledgeBase, Result, Script, Severity};

/// Past this many replies, a pipe or a file gets them only so often.
const PROMPT_REPLIES: usize = 100;
const FLUSH_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Afterwards, show each rule's and procedure's work on standard error; as JSON with --format json
    #[arg(long)]
    profile: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
}

pub(super) fn run(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    if !options.profile {
        return run_scripts(kb, options);
    }
    kb.start_profile();
    let result = run_scripts(kb, options);
    _ = profile::write(&kb.take_profile(), options.format, BufWriter::new(io::stderr()));
    result
}

fn run_scripts(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    let scripts: Vec<Script> = options.inputs.scripts().collect::<Result<_>>()?;
    let _working = progress::start(kb);
    let (mut checker, mut warnings, mut status) = (Checker::default(), 0, Status::Done);
    let mut report = |diagnostic: &Diagnostic| {
        warnings += usize::from(diagnostic.severity == Severity::Warning);
        if warnings <= MOST_SHOWN || diagnostic.severity != Severity::Warning {
            console::report(diagnostic);
        }
    };
    options.inputs.settings.apply(kb)?;
    kb.take_diagnostics().iter().for_each(&mut report);

    let mut printer =
        Printer::new(options.format, Palette::of_stdout(), BufWriter::new(kb.watch().timed(io::stdout().lock())));
    let (mut written, mut flushed, mut replies, is_terminal) = (Ok(()), Instant::now(), 0, io::stdout().is_terminal());
    // A reader that has seen enough must not make an untested expectation look like one that held.
    let has_tests = scripts.iter().any(|script| script.source.text.contains("expect"));
    for (position, script) in scripts.iter().enumerate() {
        let ending = kb.run_checked(script, &mut checker, |event| {
            match event {
                Event::Reply(_) | Event::Diagnostic(_) if written.is_err() => {}
                Event::Reply(reply) => {
                    let _hidden = progress::hide();
                    written = printer.reply(&reply);
                    // A write for each of thousands of quick answers would cost more than finding them.
                    replies += 1;
                    if is_terminal || replies < PROMPT_REPLIES || flushed.elapsed() > FLUSH_INTERVAL {
                        (written, flushed) = (
                            std::mem::replace(&mut written, Ok(())).and_then(|()| printer.out.flush()),
                            Instant::now(),
                        );
                    }
                }
                Event::Diagnostic(diagnostic) => {
                    written = printer.out.flush();
                    report(&diagnostic);
                }
                Event::Unmet(error) => {
                    written = std::mem::replace(&mut written, Ok(())).and_then(|()| printer.out.flush());
                    report(error.diagnostic());
                    status = Status::Unexpected;
                }
            }
            if written.is_ok() || has_tests { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if ending.as_ref().is_err_and(|error| error.kind() == ErrorKind::Input) {
            _ = printer.out.flush();
            checker.excuse_unrun(scripts[position..].iter().map(|script| &*script.source.text));
            kb.last_warnings(&mut checker).iter().for_each(&mut report);
        }
        if ending? == Ending::Stopped {
            break;
        }
    }
    let written = written.and_then(|()| printer.out.flush());
    if written.is_err() {
        return console::after_writing(written).and(Ok(status));
    }
    kb.last_warnings(&mut checker).iter().for_each(&mut report);
    console::report_unshown(warnings);
    kb.check_modes()?;
    if options.deny_warnings && warnings > 0 && status == Status::Done {
        return Err(Error::input(format!("{}, which --deny-warnings forbids", counted(warnings, "warning"))));
    }
    Ok(status)
}
