//! `belfrog lsp`: the Language Server Protocol, in front of [`crate::editing`].
//!
//! One thread reads messages. This one has the buffers, answers what needs only their text, and is the only one that
//! writes. Checks and lenses run on threads of their own, and come back as events.

mod capabilities;
mod checks;
mod client;
mod convert;
mod diagnostics;
mod lenses;
mod requests;
mod server;
mod tokens;

use std::sync::mpsc::{self, Sender};

use clap::Args;
use lsp_server::Message;

use self::client::Client;
use self::server::Server;
use super::inputs::Settings;
use super::{Status, console};
use crate::editing::Workspace;
use crate::host::system::unless_closed;
use crate::{Code, Error, KnowledgeBase, Result};

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Args)]
pub(super) struct Options {
    /// Talk over standard input and output, which it does anyway
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    settings: Settings,
}

enum Event {
    Message(Message),
    EndOfInput,
    Check(checks::News),
    Lens(lenses::Finished),
}

pub(super) fn run(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    options.settings.set_up(kb)?;
    super::paging::spare_faults(kb.limits());
    // A fork has no deadline, so each check and each lens gets the whole time.
    let workspace = Workspace::new(kb.fork(), options.settings.fact_files()?)?;
    let (sender, events) = mpsc::channel();
    let client = Client::connect(&sender)?;
    let mut server = Server::new(workspace, client, sender);
    loop {
        // A burst of changes is checked once.
        let event = events.try_recv().or_else(|_| {
            server.start_checks();
            events.recv()
        });
        match server.handle(event.unwrap_or(Event::EndOfInput)) {
            Ok(None) => {}
            Ok(Some(status)) => return Ok(status),
            Err(error) => return unless_closed(Err(error)).map(|()| Status::Faulty).map_err(console::unwritten),
        }
    }
}

/// Starts a thread that sends events.
fn spawn(events: &Sender<Event>, work: impl FnOnce(&Sender<Event>) + Send + 'static) -> Result<()> {
    let events = events.clone();
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work(&events)) {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::new(Code::NO_THREADS, format!("can't start a thread: {error}"))),
    }
}
