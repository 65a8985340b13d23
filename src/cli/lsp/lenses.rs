//! The commands behind the lenses, which run a question on a thread of their own.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use gen_lsp_types as lsp;
use hashbrown::HashMap;
use lsp_server::{ErrorCode, RequestId};
use serde_json::{Value, json};

use super::client::{Answer, Refusal};
use super::convert::{file_at, offset_of, parse, position, uri_of};
use super::{Event, spawn};
use crate::check::{Tried, Wish};
use crate::cli::Status;
use crate::cli::colour::Palette;
use crate::cli::counts::counted;
use crate::cli::output::{OutputFormat, Printer};
use crate::diagnostic::Span;
use crate::editing::{self, Block, File, Question, Workspace};
use crate::term::spelling::excerpt;
use crate::watch::Watch;
use crate::{Code, Error, ErrorKind, Handle, syntax};

const MOST_ANSWERS: usize = 100;
const MOST_DIAGNOSTICS: usize = 10;
/// Of the answers, and of the faults.
const MOST_BYTES: usize = 32 << 10;
/// Work that is this far past its limit is stuck in a procedure, and is waited for no longer.
const SPARE_TIME: Duration = Duration::from_secs(2);

pub(super) struct Command {
    pub name: &'static str,
    title: &'static str,
    wish: Wish,
}

pub(super) const COMMANDS: [Command; 2] = [
    Command { name: "belfrog.run", title: "Run", wish: Wish::Answers },
    Command { name: "belfrog.why", title: "Why", wish: Wish::Proof },
];

pub(super) fn commands(question: Question, file: &File) -> impl Iterator<Item = lsp::Command> {
    let arguments = vec![json!(uri_of(file)), json!(position(question.span.start, file)), json!(label(question, file))];
    COMMANDS.iter().filter(move |command| question.wishes().contains(&command.wish)).map(move |command| lsp::Command {
        title: command.title.to_owned(),
        tooltip: None,
        command: command.name.to_owned(),
        arguments: Some(arguments.clone()),
    })
}

/// Enough of a question to tell whether an edit has put another in its place.
fn label(question: Question, file: &File) -> String {
    excerpt(question.span.of(file.text()))
}

pub(super) struct Finished {
    pub id: RequestId,
    pub text: String,
    pub status: Status,
}

impl Finished {
    pub fn result(&self) -> Value {
        json!({ "text": self.text, "status": self.status as u8 })
    }
}

struct Running {
    handle: Handle,
    file: Arc<File>,
    span: Span,
}

#[derive(Default)]
pub(super) struct Lenses {
    running: HashMap<RequestId, Running>,
    last: Option<(Running, String)>,
}

impl Lenses {
    pub fn start(
        &mut self,
        id: &RequestId,
        params: Value,
        workspace: &Workspace,
        events: &Sender<Event>,
    ) -> Answer<()> {
        let params: lsp::ExecuteCommandParams = parse(params)?;
        let Some(command) = COMMANDS.iter().find(|command| command.name == params.command) else {
            return Err(Refusal::new(ErrorCode::InvalidParams, format!("there is no command `{}`", params.command)));
        };
        let mut arguments = params.arguments.unwrap_or_default();
        arguments.resize(3, Value::Null);
        let (uri, position, expected): (_, _, Option<String>) = parse(arguments.into())?;
        let file = file_at(&uri, workspace)?;
        let offset = offset_of(position, &file);
        let question = editing::questions(&file).find(|own| (own.span.start..own.span.end).contains(&offset));
        let question = question.filter(|&own| expected.is_none_or(|expected| label(own, &file) == expected));
        let question = question.ok_or_else(|| Refusal::failed("that question or expectation is no longer there"))?;

        let handle = Handle::default();
        let job = Job {
            file: Arc::clone(&file),
            question,
            wish: command.wish,
            workspace: workspace.clone(),
            handle: handle.clone(),
        };
        let finishing = id.clone();
        let work = move |events: &Sender<Event>| {
            let (text, status) = job.run_within_limit(events);
            _ = events.send(Event::Lens(Finished { id: finishing, text, status }));
        };
        spawn(events, work).map_err(Refusal::failed)?;
        self.running.insert(id.clone(), Running { handle, file, span: question.span });
        Ok(())
    }

    /// Returns whether the request was still running.
    pub fn cancel(&mut self, id: &RequestId) -> bool {
        self.running.remove(id).inspect(|running| running.handle.cancel()).is_some()
    }

    pub fn ids(&self) -> Vec<RequestId> {
        self.running.keys().cloned().collect()
    }

    /// Returns whether anyone still waits for it.
    pub fn finish(&mut self, finished: &Finished) -> bool {
        let Some(running) = self.running.remove(&finished.id) else { return false };
        self.last = Some((running, finished.text.clone()));
        true
    }

    /// What the latest lens showed, if its statement is at this offset and has not been edited.
    pub fn last_result(&self, file: &Arc<File>, offset: usize) -> Option<Block> {
        let (Running { file: own, span, .. }, text) = self.last.as_ref()?;
        (Arc::ptr_eq(own, file) && (span.start..span.end).contains(&offset)).then(|| Block::plain(text.clone()))
    }
}

struct Job {
    file: Arc<File>,
    question: Question,
    wish: Wish,
    workspace: Workspace,
    handle: Handle,
}

impl Job {
    fn run_within_limit(self, events: &Sender<Event>) -> (String, Status) {
        let limits = self.workspace.limits();
        let (sender, shown) = mpsc::channel();
        let handle = self.handle.clone();
        let started = spawn(events, move |_| _ = sender.send(self.run()));
        let failure = match started
            .map(|()| shown.recv_timeout(limits.time.unwrap_or_default().saturating_add(SPARE_TIME)))
        {
            Ok(Ok(shown)) => return shown,
            Ok(Err(RecvTimeoutError::Timeout)) => Watch::new(limits, Default::default()).out_of_time(),
            Ok(Err(RecvTimeoutError::Disconnected)) => Error::new(Code::PLUGIN_PANIC, "the work ended with a panic"),
            Err(error) => error,
        };
        handle.cancel();
        (failure.to_string(), Status::from(&failure))
    }

    fn run(&self) -> (String, Status) {
        let tried = editing::try_out(&self.file, self.question, self.wish, &self.workspace, &self.handle);
        let mut answers = Cut::default();
        _ = self.write_outcome(&tried, &mut answers);
        let mut faults = Cut::default();
        _ = write_faults(&tried, &mut faults);
        let status = tried.faults.errors.iter().map(Status::from).fold(Status::Done, Status::and);
        ((answers.into_text() + &faults.into_text()).trim_end().to_owned(), status)
    }

    fn write_outcome(&self, tried: &Tried, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "? {}", syntax::one_line(self.question.span.of(self.file.text())))?;
        let mut printer = Printer::new(OutputFormat::Text, Palette::default(), out);
        let has = |is_wanted: fn(&Error) -> bool| tried.faults.errors.iter().any(is_wanted);
        match &tried.outcome {
            None => return Ok(()),
            Some(None) if has(|error| error.kind() == ErrorKind::Expectation) => {
                printer.note("the expectation fails")?
            }
            Some(None) => printer.note("the expectation holds")?,
            Some(Some(outcome)) => {
                if let Some(rest) = printer.text(outcome, MOST_ANSWERS)? {
                    printer.note(format_args!("and {}", rest.counted()))?;
                }
            }
        }
        if has(|error| error.kind() == ErrorKind::Input && error.code() != Code::CONTRADICTION) {
            printer.note("that is without the statements that have these errors, at which a run would stop")?;
        }
        Ok(())
    }
}

fn write_faults(tried: &Tried, out: &mut impl Write) -> io::Result<()> {
    let errors = tried.faults.errors.iter().map(Error::diagnostic);
    let all: Vec<_> = errors.chain(&tried.faults.warnings).collect();
    for diagnostic in all.iter().take(MOST_DIAGNOSTICS) {
        writeln!(out, "{diagnostic}")?;
    }
    if all.len() > MOST_DIAGNOSTICS {
        writeln!(out, "and {}", counted(all.len() - MOST_DIAGNOSTICS, "more message"))?;
    }
    Ok(())
}

/// Takes the start of a text, and then fails.
#[derive(Default)]
struct Cut(Vec<u8>);

impl Cut {
    fn into_text(self) -> String {
        let ending = if self.0.len() == MOST_BYTES { "\n; the rest is cut off\n" } else { "" };
        String::from_utf8_lossy(&self.0).into_owned() + ending
    }
}

impl Write for Cut {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(&bytes[..bytes.len().min(MOST_BYTES - self.0.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
