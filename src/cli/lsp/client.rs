//! The editor at the other end of standard input and output.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::mpsc::Sender;

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::Value;

use super::{Event, spawn};
use crate::Result;
use crate::cli::console;
use crate::term::spelling::excerpt;

/// Why a request has no result.
pub(super) struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::new(ErrorCode::RequestFailed, message)
    }
}

pub(super) type Answer<T = Value> = std::result::Result<T, Refusal>;

pub(super) struct Client {
    out: BufWriter<Box<dyn Write>>,
}

impl Client {
    pub fn connect(events: &Sender<Event>) -> Result<Self> {
        let out = BufWriter::new(private_output().map_err(console::unwritten)?);
        spawn(events, read_messages)?;
        Ok(Self { out })
    }

    pub fn respond(&mut self, id: RequestId, answer: Answer) -> io::Result<()> {
        let response = match answer {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, without_links(&message)),
        };
        Message::from(response).write(&mut self.out)
    }

    pub fn notify<N: lsp::Notification>(&mut self, params: N::Params) -> io::Result<()> {
        Message::from(Notification::new(N::METHOD.as_str().to_owned(), params)).write(&mut self.out)
    }

    /// Sends a request whose answer does not matter. Each is sent at most once.
    pub fn request(&mut self, method: lsp::LspRequestMethod<'_>, params: Value) -> io::Result<()> {
        let method = method.as_str().to_owned();
        Message::from(Request { id: method.clone().into(), method, params }).write(&mut self.out)
    }

    pub fn show(&mut self, kind: lsp::MessageType, text: &str) -> io::Result<()> {
        self.notify::<lsp::ShowMessageNotification>(lsp::ShowMessageParams { kind, message: without_links(text) })
    }
}

/// VS Code makes a link of `[text](command:...)` in a message, and a message may quote a rule file.
fn without_links(message: &str) -> String {
    message.replace("](", "] (")
}

/// Keeps standard output for the protocol, and sends what a user's procedure prints to standard error.
#[cfg(unix)]
fn private_output() -> io::Result<Box<dyn Write>> {
    use std::os::fd::AsFd;

    let own = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(Box::new(std::fs::File::from(own)))
}

#[cfg(not(unix))]
fn private_output() -> io::Result<Box<dyn Write>> {
    Ok(Box::new(io::stdout()))
}

fn read_messages(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    loop {
        match Message::read(&mut input) {
            Ok(Some(message)) => _ = events.send(Event::Message(message)),
            // It has no id to answer to, and the next message may be sound.
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                console::remark(format_args!("warning: a message is passed over: {}", excerpt(&error.to_string())));
            }
            Ok(None) | Err(_) => break,
        }
    }
    _ = events.send(Event::EndOfInput);
}
