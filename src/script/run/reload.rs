//! The statement `reload`: the journal is run again from its start, with the files as they are now.

use std::mem::{replace, swap};

use super::{Driver, Pass, ScriptRun};
use crate::context::{FactFile, Sought};
use crate::data::Clauses;
use crate::diagnostic::{Code, Diagnostic, Error, ErrorKind, Result, Severity, Source};
use crate::script::event::Event;
use crate::script::journal::{Change, Entry, Journal, Typed};
use crate::script::text::Script;

impl ScriptRun<'_> {
    pub(in crate::script) fn reload(&mut self, script: &Script, driver: &mut impl Driver) -> Result<()> {
        let is_typed = self.depth == 1 && script.path.is_none();
        let Some(mut journal) = self.interpreter.prompt.journal.take_if(|_| is_typed) else {
            return Err(Error::new(Code::COMMAND_USAGE, "`reload` works only when it is typed at the prompt")
                .with_hint("a rule file reads another with `load`; for a proposition of this name, write `reload.`"));
        };
        let result = self.rebuild(&mut journal, driver);
        self.interpreter.prompt.journal = Some(journal);
        result
    }

    /// Builds a new knowledge base while the old one is set aside, and keeps the new one only if all goes well.
    fn rebuild(&mut self, journal: &mut Journal, driver: &mut impl Driver) -> Result<()> {
        let mut old = journal.start.fork();
        old.exchange(self.contexts, self.env);
        let old_interpreter = replace(self.interpreter, journal.settings.fork());
        driver.begin_reload();

        let failures: Result<Vec<bool>> = journal.entries.iter().map(|entry| self.retry(entry, driver)).collect();
        let failures = failures.and_then(|failures| self.contexts.current_mut().commit(self.env).map(|()| failures));
        driver.end_reload(failures.is_ok());
        match failures {
            Ok(failures) => {
                for (entry, has_failed) in journal.entries.iter_mut().zip(failures) {
                    entry.has_failed = has_failed;
                }
                // The labels on the screen go on naming what they named.
                self.interpreter.wffs.follow(old_interpreter.wffs);
                self.interpreter.prompt = old_interpreter.prompt;
                drop(old);
                self.contexts.share_watch(self.env);
                Ok(())
            }
            Err(error) => {
                *self.interpreter = old_interpreter;
                old.exchange(self.contexts, self.env);
                let note = Diagnostic::note(Code::LEFT_OUT, "nothing is reloaded, so the knowledge base is as it was");
                self.env.report([note]);
                Err(error)
            }
        }
    }

    /// Returns whether the entry has failed again. One that has failed all along must not bar every reload.
    fn retry(&mut self, entry: &Entry, driver: &mut impl Driver) -> Result<bool> {
        let is_quiet = matches!(entry.change, Change::Typed(Typed { reads_files: false, .. }));
        let outer = (self.pass, self.is_silent, self.open_files.len());
        self.pass = Pass::Again { is_quiet, infers: !entry.has_failed };
        self.is_silent = true;
        let result = self.redo(&entry.change, driver);
        (self.pass, self.is_silent) = (outer.0, outer.1);
        self.open_files.truncate(outer.2);
        self.text_cache = None;
        match result {
            _ if self.is_stopped => Err(Error::cancelled()),
            Ok(()) => Ok(false),
            Err(error) if !entry.has_failed || error.kind() == ErrorKind::Cancelled => Err(error),
            Err(error) => {
                if !is_quiet {
                    let mut warning = error.diagnostic().clone();
                    warning.severity = Severity::Warning;
                    warning.message.insert_str(0, "this still does not load: ");
                    self.send(Event::Diagnostic(warning));
                }
                Ok(true)
            }
        }
    }

    fn redo(&mut self, change: &Change, driver: &mut impl Driver) -> Result<()> {
        match change {
            Change::RuleFile(path) => self.load_file(path, false, driver),
            Change::DataFile { predicate, path } => {
                self.contexts.current_mut().load_facts(&FactFile::whole(predicate, path, &Clauses::default()), self.env)
            }
            Change::GivenUp(hypothesis) => {
                self.contexts.current_mut().retract(&Sought::exactly(*hypothesis), self.env).map(drop)
            }
            Change::Typed(Typed { site, wffs, .. }) => {
                let script = Script { source: Source::new(site.file(), site.text()), path: None };
                let Some(mut wffs) = wffs.clone() else { return self.script(&script, driver).map(drop) };
                swap(&mut self.interpreter.wffs, &mut wffs);
                let ending = self.script(&script, driver);
                self.interpreter.wffs = wffs;
                ending.map(drop)
            }
        }
    }
}
