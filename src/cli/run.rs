//! `belfrog run`.

use std::io::{self, BufWriter, Read, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;

use super::output::{Format, Printer, report};
use super::profile;
use crate::{Ending, Error, Event, KnowledgeBase, Result, Script};

#[derive(Args)]
pub(super) struct Options {
    /// Rule files to run in order; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "statements")]
    files: Vec<PathBuf>,
    /// A statement to run after the files; may be repeated
    #[arg(short = 'e', long = "eval", value_name = "STATEMENT", allow_hyphen_values = true)]
    statements: Vec<String>,
    /// How to print the answers
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// First load each NAME.facts in this folder, as facts of NAME
    #[arg(long, value_name = "DIR")]
    facts: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Let no two variables of one `all` or question take the same value, as in SNePS 2
    #[arg(long)]
    uvbr: bool,
    /// Afterwards, show each rule's and procedure's work on standard error; as JSON with --format json
    #[arg(long)]
    profile: bool,
}

pub(super) fn run(kb: &mut KnowledgeBase, options: &Options) -> Result<()> {
    if !options.profile {
        return run_scripts(kb, options);
    }
    kb.start_profile();
    let result = run_scripts(kb, options);
    _ = profile::write(&kb.take_profile(), options.format, BufWriter::new(io::stderr()));
    result
}

fn run_scripts(kb: &mut KnowledgeBase, options: &Options) -> Result<()> {
    let files = options.files.iter().map(|path| read_script(path));
    let statements = options.statements.iter().map(|text| Script::bytes("-e", text.as_bytes()));
    let scripts: Vec<Script> = files.chain(statements).collect::<Result<_>>()?;
    options.threads.map_or(Ok(()), |threads| kb.set_threads(threads))?;
    if options.uvbr {
        kb.set_uvbr(true)?;
    }
    options.facts.as_deref().map_or(Ok(()), |folder| load_folder(kb, folder))?;

    let mut printer = Printer::new(options.format, BufWriter::new(io::stdout().lock()));
    let mut written = Ok(());
    for script in &scripts {
        let ending = kb.run(script, |event| {
            match event {
                Event::Reply(reply) => written = printer.reply(&reply).and_then(|()| printer.out.flush()),
                Event::Diagnostic(diagnostic) => report(&diagnostic),
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        if ending == Ending::Stopped {
            break;
        }
    }
    match written {
        Ok(()) => kb.check_modes(),
        // The reader has seen enough, as with `| head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(Error::input(format!("can't write the answers: {error}"))),
    }
}

fn read_script(path: &Path) -> Result<Script> {
    if path != Path::new("-") {
        return Script::file(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|error| Error::input(format!("can't read standard input: {error}")))?;
    Script::bytes("<stdin>", &bytes)
}

fn load_folder(kb: &mut KnowledgeBase, folder: &Path) -> Result<()> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|error| Error::input(format!("can't read {}: {error}", folder.display())))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("facts")));
    paths.sort();
    if paths.is_empty() {
        return Err(Error::input(format!("{} has no .facts file", folder.display()))
            .with_hint("--facts loads each NAME.facts; load other files with `load-facts`"));
    }
    for path in paths {
        kb.load_facts(&path.file_stem().unwrap_or_default().to_string_lossy(), &path)?;
        kb.take_diagnostics().iter().for_each(report);
    }
    Ok(())
}
