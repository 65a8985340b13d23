//! The `into` clause: which files it may write, and writing them.

use std::path::Path;

use super::event::{Event, Outcome};
use super::run::ScriptRun;
use super::text::Script;
use crate::context::Contexts;
use crate::data::Format;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::host::{Destination, SharedHost};
use crate::syntax::{Question, Word};

/// Answers a question, and writes the answers to the place that its `into` names.
pub(super) fn answer_into(
    question: &Question<'_>,
    name: &Word<'_>,
    script: &Script,
    run: &mut ScriptRun<'_>,
) -> Result<Outcome> {
    // The question may take long, so a refusal comes first.
    let IntoTarget { destination, format } = IntoTarget::named(name, script, run)?;
    let answers = match run.asker().outcome(question, &script.source)? {
        Outcome::Instances(answers) | Outcome::Bindings(answers) => answers,
        other => return Ok(other),
    };
    if destination.file().is_none() {
        run.send(Event::Streaming);
    }
    destination
        .write(|out| answers.write_as(format, run.env.watch.timed(out)))
        .map_err(|error| error.or_at(&Site::new(&script.source, name.span)))?;
    Ok(Outcome::Written(answers.wanted().len()))
}

/// A place that `into` may write to.
pub(crate) struct IntoTarget {
    destination: Destination,
    format: Format,
}

impl IntoTarget {
    /// Fails unless `name` means a device, a pipe, or a data file that has not been loaded.
    pub fn named(name: &Word<'_>, script: &Script, run: &ScriptRun<'_>) -> Result<Self> {
        run.folder(script)
            .and_then(|folder| Self::at(&folder.join(&*name.text), run.contexts, run.env.watch.host()))
            .map_err(|error| error.or_at(&Site::new(&script.source, name.span)))
    }

    fn at(path: &Path, contexts: &Contexts, host: &SharedHost) -> Result<Self> {
        let destination = Destination::find(path, host)?;
        let Some(file) = destination.file() else {
            return Ok(Self { destination, format: Format::of(path).unwrap_or(Format::Csv) });
        };
        let name = path.display();
        if Format::of(path).is_none() {
            return Err(not_data(format!("`into` writes only data files, and {name} is not named as one")));
        }
        let Some(format) = Format::of(file) else {
            return Err(not_data(format!("`into` writes only data files, and {name} is a link to {}", file.display())));
        };
        if contexts.files().any(|loaded| destination.replaces(loaded)) {
            let message = format!("{name} was loaded, and writing it would lose its contents");
            return Err(Error::new(Code::WOULD_OVERWRITE, message).with_hint("write the answers to another file"));
        }
        Ok(Self { destination, format })
    }
}

fn not_data(message: String) -> Error {
    Error::new(Code::UNKNOWN_FORMAT, message).with_hint(format!("name a {} file", Format::extensions()))
}
