//! Libraries: what `load NAME` brings in.

use std::sync::Arc;

use super::command::Command;
use super::{IntoProcedure, Procedure};

/// Rules, procedures and commands that a program gets with `load NAME`, and keeps until `clearkb`.
///
/// ```
/// let geometry = belfrog::Library::new("geometry")
///     .function("Hypotenuse", |a: f64, b: f64| a.hypot(b))
///     .rules("all(x,w,h,d)({Size(x,w,h), Hypotenuse(w,h,d)} &=> Diagonal(x,d)).");
/// let mut kb = belfrog::KnowledgeBase::new();
/// kb.register_library(geometry)?;
/// kb.tell("load geometry\n Size(door,3,4).")?;
/// assert_eq!(kb.ask("Diagonal(door,?d)")?.to_string(), "Diagonal(door,5)\n");
/// # Ok::<(), belfrog::Error>(())
/// ```
pub struct Library {
    pub(crate) name: String,
    pub(crate) rules: String,
    pub(crate) predicates: Vec<(String, usize)>,
    pub(crate) procedures: Vec<Box<dyn Procedure>>,
    pub(crate) commands: Vec<Arc<dyn Command>>,
}

impl Library {
    /// An empty library. Its name is a word of letters, digits, `-` and `_` that starts with a letter.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            rules: String::new(),
            predicates: Vec::new(),
            procedures: Vec::new(),
            commands: Vec::new(),
        }
    }

    /// Adds statements that each `load` runs in the current context. They may use the library's own procedures and
    /// commands, and load other libraries.
    pub fn rules(mut self, statements: &str) -> Self {
        self.rules.push_str(statements);
        self.rules.push('\n');
        self
    }

    /// Says that the rules define this predicate, so that a program which uses it without the library is told
    /// which one to load. Procedures need no such mention.
    pub fn defines(mut self, predicate: &str, arity: usize) -> Self {
        self.predicates.push((predicate.to_owned(), arity));
        self
    }

    /// Adds a procedure. Until the library is loaded, programs may use its name for their own predicates.
    pub fn procedure(mut self, procedure: impl Procedure) -> Self {
        self.procedures.push(Box::new(procedure));
        self
    }

    /// Adds a closure as a procedure, as [`register_fn`](crate::KnowledgeBase::register_fn) does.
    pub fn function<Marker>(self, name: &str, function: impl IntoProcedure<Marker>) -> Self {
        self.procedure(function.into_procedure(name))
    }

    /// Adds a statement. A file is parsed before it runs, so the word starts a statement whether the library is
    /// loaded or not, and running one without the library is an error that names the `load`.
    pub fn command(mut self, command: impl Command) -> Self {
        self.commands.push(Arc::new(command));
        self
    }
}
