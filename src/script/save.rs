//! The statement `save`: a rule file that gives the knowledge base back.
//!
//! | file | job |
//! |---|---|
//! | `target` | which files it may write |
//! | `seal` | the first and the last line, which show that `save` wrote a file and that nobody has changed it |
//! | `sections` | what the file says, and in which order |
//! | `page` | writing statements so that they read back |
//! | `facts` | writing plain facts, quickly |

mod facts;
mod page;
pub(super) mod seal;
mod sections;
pub(super) mod target;

use std::path::Path;

pub(crate) use self::target::SaveTarget;
use super::Interpreter;
use super::event::Event;
use super::run::ScriptRun;
use super::text::Script;
use crate::context::{Contexts, Environment};
use crate::diagnostic::{Code, Error, Result};
use crate::syntax::Word;
use page::Page;

pub(super) fn execute(name: &Word<'_>, script: &Script, run: &mut ScriptRun<'_>) -> Result<()> {
    let target = SaveTarget::named(name, script, run)?;
    if target.destination.file().is_none() {
        run.send(Event::Streaming);
    }
    write(&target, run.interpreter, run.contexts, run.env)
}

impl Interpreter {
    /// Saves to a path that the program itself has chosen.
    pub fn save(&mut self, path: &Path, contexts: &mut Contexts, env: &mut Environment) -> Result<()> {
        write(&SaveTarget::at(path, self, &env.watch)?, self, contexts, env)
    }
}

fn write(
    target: &SaveTarget,
    interpreter: &mut Interpreter,
    contexts: &mut Contexts,
    env: &mut Environment,
) -> Result<()> {
    if let Some(table) = interpreter.commands.iter().find(|used| used.has_frame).and_then(|used| used.arguments.first())
    {
        let message = format!("the table {table} came from a frame, and a saved file can only name a table's file");
        return Err(Error::new(Code::UNWRITABLE_FILE, message)
            .with_hint("write the frame to a Parquet file, and take the table from that with `load-data`"));
    }
    target.destination.write(|out| {
        let mut out = env.watch.timed(out);
        let mut page = Page::new(&mut out, env);
        sections::write(&mut page, &target.folder, interpreter, contexts).map_err(|abort| abort.0)?;
        page.finish()
    })?;
    // A file of this name that did not load has been removed since.
    interpreter.partly_loaded.retain(|file| !target.destination.replaces(file));
    Ok(())
}
