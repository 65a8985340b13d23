//! Which files `save` may write.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::seal::Seal;
use crate::diagnostic::{Code, Error, Result, Site};
use crate::host::Destination;
use crate::script::Interpreter;
use crate::script::run::ScriptRun;
use crate::script::text::Script;
use crate::syntax::Word;
use crate::watch::Watch;

const EXTENSION: &str = "snlog";

/// A place that `save` may write to.
pub(crate) struct SaveTarget {
    pub(super) destination: Destination,
    /// The canonical folder that the paths in the file start from.
    pub(super) folder: PathBuf,
    /// Whether it has been saved to before.
    pub exists: bool,
}

impl SaveTarget {
    /// Fails unless `name` means a device, a pipe, a new rule file, or one that is as `save` wrote it.
    pub fn named(name: &Word<'_>, script: &Script, run: &ScriptRun<'_>) -> Result<Self> {
        run.folder(script)
            .and_then(|folder| Self::at(&folder.join(&*name.text), run.interpreter, &run.env.watch))
            .map_err(|error| error.or_at(&Site::new(&script.source, name.span)))
    }

    pub(super) fn at(path: &Path, interpreter: &Interpreter, watch: &Watch) -> Result<Self> {
        let destination = Destination::find(path, watch.host())?;
        let Some(file) = destination.file() else {
            return Ok(Self { destination, folder: watch.host().canonical_folder(Path::new("")), exists: false });
        };
        let name = path.display();
        if !is_rule_file(path) {
            return Err(not_rules(format!("`save` writes only rule files, and {name} is not named as one")));
        }
        if !is_rule_file(file) {
            return Err(not_rules(format!(
                "`save` writes only rule files, and {name} is a link to {}",
                file.display()
            )));
        }
        let is_partly_loaded = interpreter.partly_loaded.iter().any(|loaded| destination.replaces(loaded));
        let seal = seal_of(file, watch)?;
        let fault = match seal {
            Some(Seal::Absent) => "was not written by `save`",
            Some(Seal::Edited) => "has been edited since `save` wrote it",
            Some(Seal::Later) => "was saved by a later release of belfrog",
            Some(Seal::Intact) if is_partly_loaded => "did not load to its end",
            Some(Seal::Intact) | None => {
                let folder = file.parent().unwrap_or(Path::new("")).to_owned();
                return Ok(Self { destination, folder, exists: seal.is_some() });
            }
        };
        Err(Error::new(Code::WOULD_OVERWRITE, format!("{name} {fault}, and replacing it would lose its contents"))
            .with_hint("save to another file, or remove this one first"))
    }
}

pub(crate) fn is_rule_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

fn not_rules(message: String) -> Error {
    Error::new(Code::UNKNOWN_FORMAT, message).with_hint(format!("name a .{EXTENSION} file"))
}

/// `None` if there is nothing to lose: no file, or an empty one.
fn seal_of(file: &Path, watch: &Watch) -> Result<Option<Seal>> {
    if watch.host().open(file).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Ok(None);
    }
    match Script::read(file, watch) {
        Ok(Script { source, .. }) => Ok((!source.text.is_empty()).then(|| Seal::of(&source.text))),
        Err(error) if error.code() == Code::INVALID_ENCODING => Ok(Some(Seal::Absent)),
        Err(error) => Err(error),
    }
}
