//! `belfrog run`.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use clap::Args;

use super::colour::Palette;
use super::console::{self, MOST_SHOWN, Output};
use super::counts::counted;
use super::inputs::Inputs;
use super::output::{OutputFormat, Printer};
use super::{Status, profile, progress, show_rules};
use crate::host::system::unless_closed;
use crate::watch::Timed;
use crate::{Checker, Code, Diagnostic, Error, ErrorKind, Event, KnowledgeBase, Reply, Result, Script, Severity};

/// Past this many replies, a pipe or a file gets them only so often.
const PROMPT_REPLIES: usize = 100;
const FLUSH_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "text")]
    format: OutputFormat,
    /// Afterwards, show each rule's and procedure's work on standard error; as JSON with --format json
    #[arg(long)]
    profile: bool,
    /// Afterwards, show the rewritten rules that each question ran on standard error; as JSON with --format json
    #[arg(long)]
    show_rules: bool,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
}

pub(super) fn run(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    if options.profile {
        kb.start_profile();
    }
    if options.show_rules {
        kb.start_recording_rules();
    }
    let result = run_scripts(kb, options);
    if options.profile {
        _ = profile::write(&kb.take_profile(), options.format, BufWriter::new(io::stderr()));
    }
    if options.show_rules {
        let mut groups = kb.take_recorded_rules();
        if groups.is_empty() && result.is_ok() {
            // The run has not met this error, so it must not change the exit status.
            match kb.open_rules() {
                Ok(open) => groups = open,
                Err(error) => _ = show_rules::write_obstacle(&error, options.format, io::stderr()),
            }
        }
        _ = show_rules::write(&groups, options.format, BufWriter::new(io::stderr()));
    }
    result
}

fn run_scripts(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    let scripts: Vec<Script> = options.inputs.scripts().collect::<Result<_>>()?;
    kb.protect(&scripts);
    let _watchdog = options.inputs.watchdog(kb);
    let _working = progress::start(kb);
    options.inputs.settings.apply(kb)?;
    let mut checker = Checker::default();
    let mut reporter = Reporter::new(kb, options.format);
    reporter.report_all(&kb.take_diagnostics());
    for (position, script) in scripts.iter().enumerate() {
        let mut written = Ok(());
        let ending = kb.run_checked(script, &mut checker, |event| {
            if written.is_ok() {
                written = reporter.show(event);
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let written = written.and_then(|()| reporter.flush());
        if ending.as_ref().is_err_and(|error| error.kind() == ErrorKind::Input) {
            checker.excuse_unrun(scripts[position..].iter().map(|script| &*script.source.text));
            reporter.report_all(&kb.last_warnings(&mut checker));
        }
        ending?;
        written.map_err(console::unwritten)?;
    }
    reporter.report_all(&kb.last_warnings(&mut checker));
    let Reporter { warnings, status, .. } = reporter;
    console::report_unshown(warnings);
    kb.check_modes()?;
    if options.deny_warnings && warnings > 0 && status == Status::Done {
        return Err(Error::new(
            Code::WARNINGS_DENIED,
            format!("{}, which --deny-warnings forbids", counted(warnings, "warning")),
        ));
    }
    Ok(status)
}

/// Shows a run's replies and diagnostics in their order.
struct Reporter {
    printer: Printer<BufWriter<Timed<Output>>>,
    is_terminal: bool,
    flushed: Instant,
    replies: usize,
    warnings: usize,
    status: Status,
}

impl Reporter {
    fn new(kb: &KnowledgeBase, format: OutputFormat) -> Self {
        Self {
            printer: Printer::new(format, Palette::of_stdout(), BufWriter::new(kb.watch().timed(console::output()))),
            is_terminal: io::stdout().is_terminal(),
            flushed: Instant::now(),
            replies: 0,
            warnings: 0,
            status: Status::Done,
        }
    }

    fn show(&mut self, event: Event) -> io::Result<()> {
        if !matches!(event, Event::Reply(_)) {
            self.flush()?;
        }
        match event {
            Event::Reply(reply) => self.reply(&reply)?,
            Event::Diagnostic(diagnostic) => self.report(&diagnostic),
            Event::Unmet(error) => {
                self.report(error.diagnostic());
                self.status = Status::Unexpected;
            }
            Event::Streaming => progress::suspend(),
        }
        Ok(())
    }

    fn reply(&mut self, reply: &Reply) -> io::Result<()> {
        let _hidden = progress::hide();
        unless_closed(self.printer.reply(reply))?;
        // A write for each of thousands of quick answers would cost more than finding them.
        self.replies += 1;
        if self.is_terminal || self.replies < PROMPT_REPLIES || self.flushed.elapsed() > FLUSH_INTERVAL {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.printer.out.flush())?;
        self.flushed = Instant::now();
        Ok(())
    }

    fn report(&mut self, diagnostic: &Diagnostic) {
        let is_warning = diagnostic.severity == Severity::Warning;
        self.warnings += usize::from(is_warning);
        if !is_warning || self.warnings <= MOST_SHOWN {
            console::report(diagnostic);
        }
    }

    fn report_all(&mut self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }
}
