//! The questions and expectations of a file, and trying one of them when the user asks.

use std::sync::Arc;

use super::file::File;
use super::index::EntryKind;
use super::workspace::Workspace;
use crate::check::{Trial, Tried, Wish};
use crate::diagnostic::{Site, Source, Span};
use crate::script::Script;
use crate::watch::Handle;

#[derive(Clone, Copy)]
pub(crate) struct Question {
    pub span: Span,
    kind: EntryKind,
}

impl Question {
    /// What can be asked of it.
    pub fn wishes(self) -> &'static [Wish] {
        match self.kind {
            EntryKind::Why => &[Wish::Proof],
            _ => &[Wish::Answers, Wish::Proof],
        }
    }
}

pub(crate) fn questions(file: &File) -> impl Iterator<Item = Question> {
    use EntryKind::{Expectation, Lookup, Why};
    let statements = file.index().statements.iter();
    let asking = statements.filter(|own| matches!(own.kind, EntryKind::Question | Lookup | Why | Expectation));
    asking.map(|statement| Question { span: statement.span, kind: statement.kind })
}

/// Runs the statements before a question, without their own questions, and then that one.
pub(crate) fn try_out(file: &File, question: Question, wish: Wish, workspace: &Workspace, handle: &Handle) -> Tried {
    let (text, later) = file.text().split_at(question.span.end);
    let source = Source::new(&file.source.name, text);
    let trial =
        Trial::new(Site::new(&source, question.span), wish, file.has_labels() || question.kind == EntryKind::Lookup);

    let mut kb = workspace.fork(handle);
    let failures = workspace.preloaded().iter().filter_map(|(predicate, path)| kb.load_facts(predicate, path).err());
    let failures: Vec<_> = failures.collect();
    let script = Script { source: Arc::clone(&source), path: Some(file.path.clone()) };
    let mut tried = kb.try_out(&script, later, trial);
    tried.faults.errors.splice(..0, failures);
    tried
}
