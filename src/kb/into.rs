//! The `into` clause: which files it may write, and writing them.

use std::path::Path;

use super::script::Run;
use super::{Event, KnowledgeBase, Outcome, Script};
use crate::data::{Format, write_answers};
use crate::diagnostic::{Code, Error, Result, Site};
use crate::host::Destination;
use crate::syntax::{Question, Word};

/// A place that `into` may write to.
pub(super) struct Target {
    destination: Destination,
    format: Format,
}

impl KnowledgeBase {
    /// Answers a question, and writes the answers to the place that its `into` names.
    pub(super) fn answer_into(
        &mut self,
        question: &Question<'_>,
        name: &Word<'_>,
        script: &Script,
        run: &mut Run<'_>,
    ) -> Result<Outcome> {
        // The question may take long, so a refusal comes first.
        let Target { destination, format } = self.target(name, script, run)?;
        let answers = match self.outcome(question, &script.source)? {
            Outcome::Instances(answers) | Outcome::Bindings(answers) => answers,
            other => return Ok(other),
        };
        if destination.file().is_none() {
            run.send(Event::Streaming);
        }
        destination
            .write(|out| write_answers(&answers, format, self.watch.timed(out)))
            .map_err(|error| error.or_at(&Site::new(&script.source, name.span)))?;
        Ok(Outcome::Written(answers.wanted().len()))
    }

    /// Keeps `into` from writing over these scripts, though their turn has not come yet.
    #[cfg(feature = "cli")]
    pub(crate) fn protect(&mut self, scripts: &[Script]) {
        scripts
            .iter()
            .filter_map(|script| script.path.as_deref())
            .for_each(|path| self.provenance.read(path, self.watch.host()));
    }

    /// Fails unless `name` means a device, a pipe, or a data file that has not been loaded.
    pub(super) fn target(&self, name: &Word<'_>, script: &Script, run: &Run<'_>) -> Result<Target> {
        let target = run.folder(script).and_then(|folder| self.target_at(&folder.join(&*name.text)));
        target.map_err(|error| error.or_at(&Site::new(&script.source, name.span)))
    }

    fn target_at(&self, path: &Path) -> Result<Target> {
        let destination = Destination::find(path, self.watch.host())?;
        let Some(file) = destination.file() else {
            return Ok(Target { destination, format: Format::of(path).unwrap_or(Format::Csv) });
        };
        let name = path.display();
        let not_data = |message: String| {
            Error::new(Code::UNKNOWN_FORMAT, message).with_hint(format!("name a {} file", Format::EXTENSIONS))
        };
        if Format::of(path).is_none() {
            return Err(not_data(format!("`into` writes only data files, and {name} is not named as one")));
        }
        let Some(format) = Format::of(file) else {
            return Err(not_data(format!("`into` writes only data files, and {name} is a link to {}", file.display())));
        };
        let provenances = self.contexts.others.values().map(|context| &context.provenance).chain([&self.provenance]);
        if provenances.flat_map(|provenance| &provenance.files).any(|loaded| destination.replaces(loaded)) {
            return Err(Error::new(
                Code::WOULD_OVERWRITE,
                format!("{name} was loaded, and writing it would lose its contents"),
            )
            .with_hint("write the answers to another file"));
        }
        Ok(Target { destination, format })
    }
}
