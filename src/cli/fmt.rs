//! `belfrog fmt`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::inputs::{is_standard_input, read_script};
use super::{Status, console};
use crate::{Error, KnowledgeBase, Result};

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
    let mut status = Status::Done;
    for path in &options.files {
        let outcome = format_file(kb, path, options.check).unwrap_or_else(|error| {
            console::report(error.diagnostic());
            Status::from(&error)
        });
        status = if status == Status::Done { outcome } else { status };
    }
    Ok(status)
}

fn format_file(kb: &KnowledgeBase, path: &Path, only_checks: bool) -> Result<Status> {
    let script = read_script(path, kb.watch())?;
    let (old, new) = (&script.source.text, kb.format(&script)?);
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
    replace(path, &new).map_err(|error| Error::input(format!("can't write {}: {error}", path.display())))?;
    Ok(Status::Done)
}

/// Replaces a file's text in one step, so that no failure loses it. Its line ends, permissions and links stay.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let old = fs::read(&path)?;
    if flate2::read::GzDecoder::new(&old[..]).header().is_some() {
        return Err(io::Error::other("it is compressed; unzip it first"));
    }
    let has_returns = encoding_rs::UTF_8.decode(&old).0.contains("\r\n");
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(text.replace('\n', if has_returns { "\r\n" } else { "\n" }).as_bytes())?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
