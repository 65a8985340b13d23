//! A line of input as JSON-RPC: one request, or a batch of them.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::params::Params;
use super::response::Fault;

pub(super) struct Message {
    pub requests: Vec<Request>,
    pub is_batch: bool,
}

pub(super) struct Request {
    /// As it was written. A notification has none.
    pub id: Option<Box<RawValue>>,
    pub task: Result<Task, Fault>,
}

pub(super) enum Task {
    Call {
        method: String,
        params: Option<Box<RawValue>>,
    },
    /// It is carried out as soon as it is read.
    Cancel {
        id: Json,
        was_found: bool,
    },
}

impl Message {
    /// One that there was no room for.
    pub fn unread(error: crate::Error) -> Self {
        Self { requests: vec![Request::faulty(error.into())], is_batch: false }
    }

    /// A blank line is no message.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        let single = |request| Self { requests: vec![request], is_batch: false };
        Some(match serde_json::from_slice::<&RawValue>(line) {
            Err(_) if line.is_empty() => return None,
            Err(error) => single(Request::faulty(Fault::Unparsable(error.to_string()))),
            Ok(value) => match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
                Ok(batch) if !batch.is_empty() => {
                    Self { requests: batch.into_iter().map(Request::parse).collect(), is_batch: true }
                }
                _ => single(Request::parse(value)),
            },
        })
    }
}

impl Request {
    /// One whose id can't be told.
    fn faulty(fault: Fault) -> Self {
        Self { id: Some(RawValue::NULL.to_owned()), task: Err(fault) }
    }

    fn parse(value: &RawValue) -> Self {
        let Ok(members) = serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get()) else {
            return Self::faulty(Fault::InvalidRequest("a request is an object"));
        };
        let id = members.get("id").map(|&id| id.to_owned());
        if id.as_ref().is_some_and(|id| id.get().starts_with(['{', '[', 't', 'f'])) {
            return Self::faulty(Fault::InvalidRequest("an `id` is a string or a number"));
        }
        let text = |name| serde_json::from_str::<String>(members.get(name)?.get()).ok();
        let (Some(method), Some("2.0")) = (text("method"), text("jsonrpc").as_deref()) else {
            let request = Self::faulty(Fault::InvalidRequest("a request has a `method`, and \"jsonrpc\": \"2.0\""));
            return Self { id: id.or(request.id), ..request };
        };
        let params = members.get("params").copied();
        let task = match method.as_str() {
            "cancel" | "$/cancelRequest" => Params::new(params, &["id"])
                .and_then(|params| params.required("id", "a request's id"))
                .map(|id| Task::Cancel { id, was_found: false }),
            _ => Ok(Task::Call { method, params: params.map(RawValue::to_owned) }),
        };
        Self { id, task }
    }
}
