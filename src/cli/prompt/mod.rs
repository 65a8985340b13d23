//! The interactive prompt.

mod completion;
mod contradictions;
mod help;
mod interrupt;
mod reader;
mod requests;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::colour::Palette;
use super::console::{self, Output};
use super::inputs::Settings;
use super::output::{OutputFormat, Printer, Remainder};
use super::{Status, progress};
use crate::host::system::unless_closed;
use crate::{Checker, Ending, ErrorKind, Event, KnowledgeBase, Reply, Result, Script};
use contradictions::Referee;
use reader::Reader;
use requests::{Request, parts};

/// How many answers a terminal is given at a time.
const PAGE: usize = 20;
/// Labelling millions of answers that no page will show would take longer than finding them.
const MOST_LABELS: usize = 1000;
/// What messages call the text that was typed.
const SOURCE: &str = "<prompt>";

struct Session<'k> {
    kb: &'k mut KnowledgeBase,
    checker: Checker,
    referee: Referee,
    screen: Screen,
    /// The exit status, if the input is a pipe.
    status: Status,
}

struct Screen {
    printer: Printer<BufWriter<Output>>,
    page: usize,
    /// What `more` shows.
    remainder: Option<Remainder>,
}

pub(super) fn run(kb: &mut KnowledgeBase, files: &[PathBuf], settings: &Settings) -> Result<Status> {
    let scripts: Vec<Script> = files.iter().map(|path| settings.read_script(path)).collect::<Result<_>>()?;
    let working = progress::start(kb);
    settings.set_up(kb)?;
    kb.open_prompt();
    for (predicate, path) in settings.fact_files()? {
        kb.load_facts_at_prompt(predicate, path)?;
    }
    super::paging::spare_faults(kb.limits());
    // Each entry has the whole time.
    kb.set_deadline(None);
    drop(working);
    console::report_all(&kb.take_diagnostics());
    let palette = Palette::of_stdout();
    let reader = Reader::new(palette, kb)?;
    interrupt::cancel_on_interrupt(kb.handle(), reader.is_terminal());
    let is_paged = reader.is_terminal() && io::stdout().is_terminal();
    if is_paged {
        kb.prompt_state().most_labels = MOST_LABELS;
    }
    let screen = Screen {
        printer: Printer::new(OutputFormat::Text, palette, BufWriter::new(console::output())),
        page: if is_paged { PAGE } else { usize::MAX },
        remainder: None,
    };
    let is_piped = !reader.is_terminal();
    let mut session =
        Session { kb, checker: Checker::default(), referee: Referee::default(), screen, status: Status::Done };
    session.converse(&scripts, reader).map_err(console::unwritten)?;
    Ok(if is_piped { session.status } else { Status::Done })
}

impl Session<'_> {
    fn converse(&mut self, scripts: &[Script], mut reader: Reader) -> io::Result<()> {
        if reader.is_terminal() {
            let version = env!("CARGO_PKG_VERSION");
            writeln!(
                self.screen.printer.out,
                "belfrog {version}. Type `help` for help, and `quit` or Ctrl-D to leave."
            )?;
            unless_closed(self.screen.printer.out.flush())?;
        }
        for script in scripts {
            self.run(script, None)?;
        }
        console::report_all(&self.kb.last_warnings(&mut self.checker));
        self.review(&mut reader);
        while let Some(entry) = interrupt::while_reading(&self.kb.handle(), || reader.entry(self.kb, &self.checker)) {
            if self.enter(&entry)? == Ending::Stopped {
                break;
            }
            self.review(&mut reader);
        }
        self.status = self.status.and(reader.status);
        if !reader.is_terminal() {
            console::report_all(&self.kb.last_warnings(&mut self.checker));
        }
        Ok(())
    }

    fn enter(&mut self, entry: &str) -> io::Result<Ending> {
        for part in parts(entry, &self.kb.registry().command_syntax()) {
            let ending = match Request::of(part) {
                Some(Request::Quit) => Ending::Stopped,
                Some(request) => unless_closed(self.screen.serve(&request, self.kb)).map(|()| Ending::Finished)?,
                None => self.run(&Script::text(SOURCE, part), Some(entry))?,
            };
            if ending == Ending::Stopped {
                return Ok(ending);
            }
        }
        Ok(Ending::Finished)
    }

    /// Runs a file, or what was `typed`. An error ends only that.
    fn run(&mut self, script: &Script, typed: Option<&str>) -> io::Result<Ending> {
        let _working = progress::start(self.kb);
        let mut written = Ok(());
        let ending = self.kb.run_checked(script, &mut self.checker, |event| {
            match event {
                Event::Reply(reply) => written = unless_closed(self.screen.show(&reply, typed)),
                Event::Diagnostic(diagnostic) => console::report(&diagnostic),
                Event::Streaming => progress::suspend(),
                Event::Unmet(error) => {
                    console::report(error.diagnostic());
                    self.status = self.status.and(Status::Unexpected);
                }
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written?;
        Ok(ending.unwrap_or_else(|error| {
            self.status = self.status.and(Status::from(&error));
            match error.kind() {
                ErrorKind::Cancelled => console::remark(" stopped; the facts and rules are kept"),
                _ => console::report(error.diagnostic()),
            }
            Ending::Finished
        }))
    }

    /// Gives the warnings that need no more input, and offers the culprits of new contradictions.
    fn review(&mut self, reader: &mut Reader) {
        // Completion always needs the newest predicates.
        if reader.is_terminal() {
            self.kb.describe_to(&mut self.checker);
        }
        console::report_all(&self.kb.due_warnings(&mut self.checker));
        if reader.is_terminal()
            && let Err(error) = self.referee.resolve(self.kb, reader)
        {
            console::report(error.diagnostic());
        }
    }
}

impl Screen {
    fn show(&mut self, reply: &Reply, typed: Option<&str>) -> io::Result<()> {
        let _hidden = progress::hide();
        // A question that was typed by itself is already on the screen.
        if !typed.is_some_and(|typed| typed.split_whitespace().eq(reply.question.split_whitespace())) {
            self.printer.echo(reply)?;
        }
        self.remainder = self.printer.text(&reply.outcome, self.page)?;
        self.end_page()
    }

    fn serve(&mut self, request: &Request<'_>, kb: &KnowledgeBase) -> io::Result<()> {
        match (request, self.remainder.take()) {
            (&Request::More { all }, Some(rest)) => {
                self.remainder = self.printer.page(rest, self.page)?;
                while let Some(rest) = self.remainder.take_if(|_| all && !kb.handle().resume()) {
                    self.remainder = self.printer.page(rest, self.page)?;
                }
                return self.end_page();
            }
            (Request::Help(topic), rest) => {
                self.remainder = rest;
                writeln!(self.printer.out, "{}", help::on(topic, kb).trim_end())?;
            }
            _ => self.printer.note("there are no more answers")?,
        }
        self.printer.out.flush()
    }

    fn end_page(&mut self) -> io::Result<()> {
        if let Some(rest) = &self.remainder {
            let count = rest.counted();
            self.printer.note(format_args!("and {count}: type `more`, or `more all`"))?;
        }
        self.printer.out.flush()
    }
}
