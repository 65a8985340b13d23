//! `belfrog draw`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};

use super::inputs::Inputs;
use super::{Status, console, progress};
use crate::draw::Picture;
use crate::host::Destination;
use crate::{Checker, Code, Error, KnowledgeBase, Result, Script};

#[derive(Subcommand)]
pub(super) enum Subject {
    /// A shortest proof of each answer, or where each rule fails for an unknown fact
    Proof {
        #[command(flatten)]
        options: Options,
        /// The question, as `why` takes it
        #[arg(long, value_name = "QUESTION")]
        of: String,
    },
    /// Which predicates the rules derive from which
    Rules {
        #[command(flatten)]
        options: Options,
        /// Draw only what this predicate depends on
        #[arg(long, value_name = "PREDICATE")]
        of: Option<String>,
    },
    /// A Bayesian network, with its beliefs as bars
    Network {
        #[command(flatten)]
        options: Options,
        /// Draw only the networks with an event that holds this term, such as a patient's name
        #[arg(long, value_name = "TERM")]
        of: Option<String>,
        /// The evidence, as BelGiven takes it
        #[arg(long, value_name = "EVIDENCE")]
        given: Option<String>,
    },
    /// A posterior against mu
    Posterior {
        #[command(flatten)]
        options: Options,
        /// The question, as in 'Posterior(days, wet, rain, ?p)'
        #[arg(long, value_name = "QUESTION")]
        of: String,
    },
}

#[derive(Args)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Write to this .svg, .dot or .gv file, and not to standard output
    #[arg(short, long, value_name = "FILE", value_parser = picture_file)]
    output: Option<PathBuf>,
    /// The picture's format [default: that of the output file, or svg]
    #[arg(long, value_enum)]
    format: Option<PictureFormat>,
}

#[derive(Clone, Copy, ValueEnum)]
enum PictureFormat {
    /// For a browser or a document
    Svg,
    /// For Graphviz
    Dot,
}

fn format_of(path: &Path) -> Option<PictureFormat> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "svg" => Some(PictureFormat::Svg),
        "dot" | "gv" => Some(PictureFormat::Dot),
        _ => None,
    }
}

/// Any other name is refused, so that a typo can't overwrite a rule file.
fn picture_file(name: &str) -> Result<PathBuf, &'static str> {
    format_of(Path::new(name)).map(|_| name.into()).ok_or("the name must end in .svg, .dot or .gv")
}

fn destination(name: &Path) -> Result<Destination> {
    let destination = Destination::find(name, &Default::default())?;
    if let Some(file) = destination.file().filter(|file| format_of(file).is_none()) {
        return Err(Error::new(
            Code::WOULD_OVERWRITE,
            format!("{} is a link to {}, which is no picture", name.display(), file.display()),
        )
        .with_hint("name another .svg, .dot or .gv file"));
    }
    Ok(destination)
}

pub(super) fn run(kb: &mut KnowledgeBase, subject: &Subject) -> Result<Status> {
    let (Subject::Proof { options, .. }
    | Subject::Rules { options, .. }
    | Subject::Network { options, .. }
    | Subject::Posterior { options, .. }) = subject;
    let destination = options.output.as_deref().map(destination).transpose()?;
    let scripts: Vec<Script> = options.inputs.scripts().collect::<Result<_>>()?;
    let _watchdog = options.inputs.watchdog(kb);
    let _working = progress::start(kb);
    options.inputs.settings.apply(kb)?;
    let mut checker = Checker::default();
    let faults = kb.load_without_questions(&scripts, &mut checker);
    console::report_all(&faults.warnings);
    if let Some(error) = faults.errors.into_iter().next() {
        return Err(error);
    }

    let picture = match subject {
        Subject::Proof { of, .. } => kb.why(of).map(|proof| Picture::of_proof(&proof, of)),
        Subject::Rules { of, .. } => Picture::of_rules(kb, of.as_deref()),
        Subject::Network { of, given, .. } => Picture::of_network(kb, of.as_deref(), given.as_deref()),
        Subject::Posterior { of, .. } => Picture::of_posterior(kb, of),
    };
    let text = picture.map(|picture| options.render(&picture));
    if let (Subject::Proof { of, .. }, Ok(_)) = (subject, &text) {
        let question = Script::text("--of", &format!("why {of}"));
        console::report_all(&kb.load_without_questions(&[question], &mut checker).warnings);
    }
    // A picture takes many questions, which may all have the same note.
    let mut notes = kb.take_diagnostics();
    let mut seen = hashbrown::HashSet::new();
    notes.retain(|note| seen.insert(note.message.clone()));
    console::report_all(&notes);
    let text = text?;
    let Some(destination) = destination else { return console::print(text) };
    destination.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Status::Done)
}

impl Options {
    fn render(&self, picture: &Picture) -> String {
        match self.format.or(self.output.as_deref().and_then(format_of)) {
            Some(PictureFormat::Dot) => picture.dot(),
            Some(PictureFormat::Svg) | None => picture.svg(),
        }
    }
}
