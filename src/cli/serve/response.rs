//! What a request gets back, and how that is written.

use std::fmt;
use std::io::{self, Write};

use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use crate::cli::{Status, json};
use crate::{Diagnostic, Error, ErrorKind, Reply};

/// The code that the Language Server Protocol has for it.
const CANCELLED: i32 = -32800;

pub(super) struct Response {
    pub id: Box<RawValue>,
    pub outcome: Result<Success, Fault>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The members of a result, besides its warnings.
pub(super) enum Success {
    Reply(Reply),
    Replies(Vec<Reply>),
    Member(&'static str, Json),
}

pub(super) enum Fault {
    Unparsable(String),
    InvalidRequest(&'static str),
    UnknownMethod(String),
    InvalidParams(String),
    Engine(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl Fault {
    /// JSON-RPC's own code, or else the exit status that `belfrog run` would have.
    fn code(&self) -> i32 {
        match self {
            Self::Unparsable(_) => -32700,
            Self::InvalidRequest(_) => -32600,
            Self::UnknownMethod(_) => -32601,
            Self::InvalidParams(_) => -32602,
            Self::Engine(error) if error.kind() == ErrorKind::Cancelled => CANCELLED,
            Self::Engine(error) => Status::from(error) as i32,
        }
    }

    fn message(&self) -> String {
        match self {
            Self::Unparsable(cause) => format!("the line is not JSON: {cause}"),
            Self::InvalidRequest(rule) => (*rule).to_owned(),
            Self::UnknownMethod(method) => {
                format!("there is no method `{method}`; they are tell, add_facts, ask, count, why, retract and cancel")
            }
            Self::InvalidParams(rule) => rule.clone(),
            Self::Engine(error) => error.diagnostic().message.clone(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(error) => error.fmt(f),
            other => write!(f, "error: {}", other.message()),
        }
    }
}

impl Response {
    pub fn write(self, out: &mut impl Write) -> io::Result<()> {
        let warnings = Json::from_iter(self.diagnostics.iter().map(json::of_diagnostic));
        write!(out, "{{\"jsonrpc\":\"2.0\",\"id\":{},", self.id)?;
        match self.outcome {
            Ok(success) => {
                write!(out, "\"result\":{{")?;
                success.write(out)?;
                write!(out, ",\"warnings\":{warnings}}}}}")
            }
            Err(fault) => {
                let mut error = json!({ "code": fault.code(), "message": fault.message() });
                if let Fault::Engine(cause) = &fault {
                    error["data"] = json::of_diagnostic(cause.diagnostic());
                    error["data"]["warnings"] = warnings;
                }
                write!(out, "\"error\":{error}}}")
            }
        }
    }
}

impl Success {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Reply(reply) => json::write_members(reply, out),
            Self::Member(name, value) => write!(out, "\"{name}\":{value}"),
            Self::Replies(replies) => {
                write!(out, "\"replies\":[")?;
                for (position, reply) in replies.iter().enumerate() {
                    out.write_all(if position == 0 { b"{" } else { b",{" })?;
                    json::write_members(reply, out)?;
                    out.write_all(b"}")?;
                }
                out.write_all(b"]")
            }
        }
    }
}
