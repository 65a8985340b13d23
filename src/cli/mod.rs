//! The command line, for the `belfrog` program and for programs that add procedures to it.
//!
//! ```no_run
//! #[global_allocator]
//! static ALLOCATOR: belfrog::cli::Allocator = belfrog::cli::Allocator;
//!
//! fn main() -> Result<std::process::ExitCode, belfrog::Error> {
//!     let mut kb = belfrog::KnowledgeBase::new();
//!     kb.register_fn("Upper", |text: &str| text.to_uppercase())?;
//!     Ok(belfrog::cli::main(kb))
//! }
//! ```
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "the command line runs on the system itself")]

mod allocator;
mod check;
mod colour;
mod console;
mod counts;
mod draw;
mod example;
mod fmt;
mod inputs;
mod json;
mod limits;
mod lsp;
mod output;
mod paging;
mod profile;
mod progress;
mod prompt;
mod run;
mod serve;
mod show_rules;
mod tuning;
mod watchdog;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::allocator::Allocator;
use crate::diagnostic::nearest;
use crate::{Error, ErrorKind, KnowledgeBase, Result};

/// A rule engine: SNePSLOG on semi-naive Datalog, with attached procedures
///
/// With no command, it loads the files and opens a prompt.
#[derive(Parser)]
#[command(name = "belfrog", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Start with: belfrog example cancer | belfrog run -")]
struct Arguments {
    #[command(subcommand)]
    task: Option<Task>,
    /// Rule files to run before the prompt opens
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    settings: inputs::Settings,
}

#[derive(Subcommand)]
enum Task {
    /// Run rule files, and print the answers to their questions
    Run(run::Options),
    /// Report every error, warning, contradiction and failed expectation, without answering
    Check(check::Options),
    /// Lay rule files out in the standard style
    Fmt(fmt::Options),
    /// Draw a proof, the rules, a Bayesian network or a posterior, as SVG or DOT
    #[command(subcommand)]
    Draw(draw::Subject),
    /// Answer JSON-RPC requests from another program, a message on each line
    Serve(serve::Options),
    /// Serve an editor with the Language Server Protocol, over standard input and output
    Lsp(lsp::Options),
    /// List the built-in examples, or print one
    Example(example::Options),
    /// Print a script that completes these commands in a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    Faulty = 1,
    WrongUsage = 2,
    AtLimit = 3,
    Unexpected = 4,
}

impl Status {
    /// The status of work that had both outcomes: an error outranks a limit, and that a failed expectation.
    fn and(self, other: Self) -> Self {
        std::cmp::min_by_key(self, other, |&status| (status == Self::Done, status as u8))
    }
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Limit => Self::AtLimit,
            ErrorKind::Expectation => Self::Unexpected,
            _ => Self::Faulty,
        }
    }
}

/// Does what the process's arguments say with `kb`, and returns the exit status. Work that gets far past a limit
/// ends the process instead, with status 3.
pub fn main(kb: KnowledgeBase) -> ExitCode {
    ExitCode::from(main_with(kb, std::env::args_os().collect()))
}

/// Like [`main`], for these arguments, of which the first is the program's name.
pub fn main_with(mut kb: KnowledgeBase, words: Vec<OsString>) -> u8 {
    let program = PathBuf::from(words.first().cloned().unwrap_or_default());
    let status = match arguments(words) {
        Ok(arguments) => allocator::within_ulimits(|| perform(&mut kb, arguments, &program)).unwrap_or_else(|error| {
            console::report(error.diagnostic());
            Status::from(&error)
        }),
        Err(usage) => {
            _ = usage.print();
            if usage.use_stderr() { Status::WrongUsage } else { Status::Done }
        }
    };
    // The process is about to end, and freeing a large knowledge base piece by piece takes time.
    std::mem::forget(kb);
    status as u8
}

fn arguments(words: Vec<OsString>) -> Result<Arguments, clap::Error> {
    let mut command = Arguments::command();
    let arguments = Arguments::from_arg_matches(&command.try_get_matches_from_mut(words)?)?;
    if let Some(word) = arguments.files.first().filter(|path| !path.exists()).and_then(|path| path.to_str())
        && let Some(near) = nearest(word, command.get_subcommands().map(clap::Command::get_name))
    {
        let message = format!("there is no command or file '{word}'; did you mean '{near}'?");
        return Err(command.error(clap::error::ErrorKind::InvalidSubcommand, message));
    }
    Ok(arguments)
}

fn perform(kb: &mut KnowledgeBase, arguments: Arguments, program: &Path) -> Result<Status> {
    match arguments.task {
        None => prompt::run(kb, &arguments.files, &arguments.settings),
        Some(Task::Run(options)) => run::run(kb, &options),
        Some(Task::Check(options)) => check::run(kb, &options),
        Some(Task::Fmt(options)) => fmt::run(kb, &options),
        Some(Task::Draw(subject)) => draw::run(kb, &subject),
        Some(Task::Serve(options)) => serve::run(kb, &options),
        Some(Task::Lsp(options)) => lsp::run(kb, &options),
        Some(Task::Example(options)) => example::run(&options),
        Some(Task::Completions { shell }) => {
            // A program that adds procedures has a name of its own.
            let name = program.file_stem().map_or("belfrog".into(), |name| name.to_string_lossy());
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), name, &mut script);
            console::print(&script)
        }
    }
}
