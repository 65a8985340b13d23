//! `belfrog fmt`.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::inputs::{is_standard_input, read_script};
use super::watchdog::Watchdog;
use super::{Status, console};
use crate::host::Destination;
use crate::{Code, Error, KnowledgeBase, Limits, Result};

#[derive(Args)]
pub(super) struct Options {
    /// Rule files to rewrite in place; - formats standard input to standard output
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, name each file that would change, and exit with status 1 if there is one
    #[arg(long)]
    check: bool,
}

pub(super) fn run(kb: &KnowledgeBase, options: &Options) -> Result<Status> {
    let _watchdog = Watchdog::start(Limits { time: None, ..kb.limits() });
    let mut status = Status::Done;
    for path in &options.files {
        let outcome = format_file(kb, path, options.check).unwrap_or_else(|error| {
            console::report(error.diagnostic());
            Status::from(&error)
        });
        if status == Status::Done {
            status = outcome;
        }
    }
    Ok(status)
}

fn format_file(kb: &KnowledgeBase, path: &Path, only_checks: bool) -> Result<Status> {
    let script = read_script(path, kb.watch())?;
    let old = &script.source.text;
    let new = kb.format(&script)?;
    if is_standard_input(path) && !only_checks {
        return console::print(new);
    }
    if *old == new {
        return Ok(Status::Done);
    }
    if only_checks {
        let same = old.split_inclusive('\n').zip(new.split_inclusive('\n')).take_while(|(old, new)| old == new).count();
        console::print(format!("{}:{}: not formatted\n", script.source.name, same + 1))?;
        return Ok(Status::Faulty);
    }
    rewrite(path, &new)?;
    Ok(Status::Done)
}

/// Replaces a file's text, and keeps its kind of line end.
fn rewrite(path: &Path, text: &str) -> Result<()> {
    let refusal =
        |reason: &dyn Display| Error::new(Code::UNWRITABLE_FILE, format!("can't write {}: {reason}", path.display()));
    let destination = Destination::find(path, &Default::default())?;
    let Some(file) = destination.file() else {
        return Err(refusal(&"it is a device, a pipe or the output").with_hint("`fmt -` formats standard input"));
    };
    let old = fs::read(file).map_err(|error| refusal(&error))?;
    if crate::data::is_gzip(&old) {
        return Err(refusal(&"it is compressed; unzip it first"));
    }
    let has_returns = encoding_rs::UTF_8.decode(&old).0.contains("\r\n");
    let text = if has_returns { &text.replace('\n', "\r\n") } else { text };
    destination.write(|out| out.write_all(text.as_bytes()))
}
