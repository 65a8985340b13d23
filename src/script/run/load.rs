//! Loading a rule file or a library from a script: relative paths, and files that load each other.

use std::path::Path;

use super::{Driver, ScriptRun};
use crate::diagnostic::{Code, Error, Result};
use crate::limits::with_stack;
use crate::script::text::Script;

impl ScriptRun<'_> {
    /// The folder that a script's paths start from. Every statement gets its paths from here, so none can
    /// touch a file unless that is allowed.
    pub fn folder<'s>(&self, script: &'s Script) -> Result<&'s Path> {
        match self.barred_by {
            Some(access) => Err(access.refusal()),
            None => Ok(script.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))),
        }
    }

    pub(super) fn open_file(&mut self, path: &Path) -> Result<()> {
        let canonical = self.env.watch.host().canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if self.open_files.contains(&canonical) {
            let error = Error::new(Code::LOAD_CYCLE, format!("{} loads itself", path.display()));
            return Err(error.with_hint("remove this statement"));
        }
        self.contexts.current_mut().protect_file(path, self.env);
        if !self.interpreter.partly_loaded.contains(&canonical) {
            self.interpreter.partly_loaded.push(canonical.clone());
        }
        self.open_files.push(canonical);
        Ok(())
    }

    /// `load "FILE"`, or `demo`, which shows the answers.
    pub(in crate::script) fn load_file(
        &mut self,
        path: &Path,
        show_answers: bool,
        driver: &mut impl Driver,
    ) -> Result<()> {
        let script = driver.read_script(path, &self.env.watch)?;
        let was_silent = self.is_silent;
        self.is_silent |= !show_answers;
        with_stack(|| self.script(&script, driver))?;
        self.is_silent = was_silent;
        Ok(())
    }

    /// `load NAME`.
    pub(in crate::script) fn load_library(&mut self, name: &str, driver: &mut impl Driver) -> Result<()> {
        // Libraries may load each other, and then each runs once.
        if self.open_libraries.iter().any(|open| open == name) {
            return Ok(());
        }
        let library = self.env.registry.library(name)?;
        self.contexts.link(&library, self.env)?;
        let rules = Script::bytes(&format!("<library {name}>"), library.rules.as_bytes())?;
        self.open_libraries.push(name.to_owned());
        let ending = self.script(&rules, driver);
        self.open_libraries.pop();
        ending.map(drop)
    }
}
