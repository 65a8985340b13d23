//! What each method does with the knowledge base.

use serde_json::value::RawValue;

use super::message::Task;
use super::params::{Params, term};
use super::response::{Fault, Success};
use crate::{Checker, Code, Diagnostic, Event, KnowledgeBase, Outcome, Reply, Result, Script, Value};

pub(super) struct Session<'k> {
    pub kb: &'k mut KnowledgeBase,
    checker: Checker,
    diagnostics: Vec<Diagnostic>,
}

impl<'k> Session<'k> {
    pub fn new(kb: &'k mut KnowledgeBase) -> Self {
        Self { kb, checker: Checker::default(), diagnostics: Vec::new() }
    }

    /// The notes and warnings since the last call.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.diagnostics.extend(self.kb.take_diagnostics());
        std::mem::take(&mut self.diagnostics)
    }

    pub fn perform(&mut self, task: Task) -> Result<Success, Fault> {
        let (method, params) = match &task {
            Task::Cancel { was_found, .. } => return Ok(Success::Member("found", (*was_found).into())),
            Task::Call { method, params } => (method.as_str(), params.as_deref()),
        };
        match method {
            "tell" => {
                let text: String = Params::new(params, &["text"])?.required("text", "a string of statements")?;
                Ok(Success::Replies(self.run(&Script::bytes("<statements>", text.as_bytes())?)?))
            }
            "add_facts" => self.add_facts(&Params::new(params, &["predicate", "rows"])?),
            "ask" | "count" | "why" => self.ask(method, &Params::new(params, &["question", "values"])?),
            "retract" => {
                let params = Params::new(params, &["pattern", "values"])?;
                let pattern: String = params.required("pattern", "a string")?;
                let values = params.values(&self.kb.limits())?;
                Ok(Success::Member("retracted", self.kb.retract_with(&pattern, by_name(&values))?.into()))
            }
            _ => Err(Fault::UnknownMethod(method.to_owned())),
        }
    }

    /// Runs statements, and gives the replies to their questions. The first failed expectation is an error.
    pub fn run(&mut self, script: &Script) -> Result<Vec<Reply>> {
        let mut replies = Vec::new();
        let ending = self.kb.run_live(script, &mut self.checker, |event| match event {
            Event::Reply(reply) => replies.push(reply),
            Event::Diagnostic(diagnostic) => self.diagnostics.push(diagnostic),
            Event::Unmet(_) | Event::Streaming => {}
        });
        ending.map_err(|error| match error.code() {
            Code::FILE_ACCESS_DENIED => {
                error.with_hint("if you trust its clients, start `belfrog serve` with --allow-files")
            }
            _ => error,
        })?;
        Ok(replies)
    }

    fn add_facts(&mut self, params: &Params<'_>) -> Result<Success, Fault> {
        let predicate: String = params.required("predicate", "a string")?;
        let rows: Vec<Vec<&RawValue>> = params.required("rows", "an array of rows, each an array of values")?;
        let limits = self.kb.limits();
        let terms = |row: Vec<&RawValue>| row.into_iter().map(|value| term(value, &limits)).collect();
        let rows: Vec<Vec<Value>> = rows.into_iter().map(terms).collect::<Result<_, Fault>>()?;
        let count = rows.len();
        self.kb.add_facts(&predicate, rows)?;
        Ok(Success::Member("rows", count.into()))
    }

    fn ask(&mut self, method: &str, params: &Params<'_>) -> Result<Success, Fault> {
        let question: String = params.required("question", "a string")?;
        let values = params.values(&self.kb.limits())?;
        let outcome = match method {
            "ask" => Outcome::Instances(self.kb.ask_with(&question, by_name(&values))?),
            "count" => Outcome::Count(self.kb.count_with(&question, by_name(&values))?),
            _ => Outcome::Proof(self.kb.why_with(&question, by_name(&values))?),
        };
        let unanswered = outcome.is_empty().then_some(question.as_str());
        self.diagnostics.extend(self.kb.warnings_after_question(unanswered, &mut self.checker));
        Ok(Success::Reply(Reply { question, outcome }))
    }
}

fn by_name(values: &[(String, Value)]) -> impl Iterator<Item = (&str, &Value)> {
    values.iter().map(|(name, value)| (name.as_str(), value))
}
