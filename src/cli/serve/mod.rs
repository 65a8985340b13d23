//! `belfrog serve --stdio`: JSON-RPC 2.0 on one knowledge base, a message on each line.
//!
//! `inbox` reads on a thread of its own, so that a request can be cancelled while it runs. This thread carries the
//! requests out in their order, through `methods`, and is the only one that writes.

mod inbox;
mod message;
mod methods;
mod params;
mod response;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;

use self::inbox::Inbox;
use self::message::{Message, Request};
use self::methods::Session;
use self::response::{Fault, Response};
use super::inputs::{Settings, is_standard_input};
use super::{Status, console};
use crate::host::system::unless_closed;
use crate::{Code, Error, FileAccess, KnowledgeBase, Result};

#[derive(Args)]
pub(super) struct Options {
    /// Talk over standard input and output, which is the only way
    #[arg(long, required = true)]
    stdio: bool,
    /// Rule files to run first
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Let statements read and write files
    #[arg(long, conflicts_with = "no_files")]
    allow_files: bool,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(kb: &mut KnowledgeBase, options: &Options) -> Result<Status> {
    if options.files.iter().any(|path| is_standard_input(path)) {
        return Err(Error::new(Code::COMMAND_USAGE, "standard input carries the requests, so it can't be a rule file"));
    }
    options.settings.apply(kb)?;
    if !options.allow_files {
        kb.set_file_access(FileAccess::None);
    }
    super::paging::spare_faults(kb.limits());
    // Each request has the whole time.
    kb.set_deadline(None);
    let mut session = Session::new(kb);
    for path in &options.files {
        let result = session.run(&options.settings.read_script(path)?);
        console::report_all(&session.take_diagnostics());
        result?;
    }
    let inbox = Inbox::open(session.kb)?;
    let mut out = BufWriter::new(io::stdout());
    while let Some(message) = inbox.next() {
        if let Err(error) = serve(message?, &inbox, &mut session, &mut out) {
            unless_closed(Err(error)).map_err(console::unwritten)?;
            break;
        }
    }
    Ok(Status::Done)
}

fn serve(message: Message, inbox: &Inbox, session: &mut Session<'_>, out: &mut impl Write) -> io::Result<()> {
    let mut has_written = false;
    for request in message.requests {
        let Request { id, task } = request;
        let outcome = inbox.in_turn(|| session.perform(task?)).unwrap_or(Err(Fault::from(Error::cancelled())));
        let diagnostics = session.take_diagnostics();
        let Some(id) = id else {
            // A notification gets no response, so this is the only way to tell of its faults.
            console::report_all(&diagnostics);
            if let Err(fault) = outcome {
                console::remark(fault);
            }
            continue;
        };
        if message.is_batch {
            out.write_all(if has_written { b"," } else { b"[" })?;
        }
        Response { id, outcome, diagnostics }.write(out)?;
        has_written = true;
    }
    if has_written {
        out.write_all(if message.is_batch { b"]\n" } else { b"\n" })?;
    }
    out.flush()
}
