//! The command line, for the `belfrog` program and for programs that add procedures to it.
//!
//! ```no_run
//! fn main() -> Result<std::process::ExitCode, belfrog::Error> {
//!     let mut kb = belfrog::KnowledgeBase::new();
//!     kb.register_fn("Upper", |text: &str| text.to_uppercase())?;
//!     Ok(belfrog::cli::main(kb))
//! }
//! ```

mod output;
mod profile;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{Error, ErrorKind, KnowledgeBase};

/// A rule engine: SNePSLOG on semi-naive Datalog, with attached procedures
#[derive(Parser)]
#[command(name = "belfrog", version)]
struct Arguments {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Run rule files, and print the answers to their questions
    Run(run::Options),
}

/// Does what the process's arguments say with `kb`, and returns the exit status.
pub fn main(mut kb: KnowledgeBase) -> ExitCode {
    let result = match Arguments::try_parse() {
        Ok(Arguments { task: Task::Run(options) }) => run::run(&mut kb, &options),
        Err(usage) => {
            _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { 2 } else { 0 });
        }
    };
    // The process is about to end, and freeing a large knowledge base piece by piece takes time.
    std::mem::forget(kb);
    result.map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS)
}

fn fail(error: &Error) -> ExitCode {
    output::report(error.diagnostic());
    ExitCode::from(if error.kind() == ErrorKind::Limit { 3 } else { 1 })
}
