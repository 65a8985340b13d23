//! The server's state, and what each event does to it.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use gen_lsp_types::{self as lsp, LspNotificationMethod as Notice, LspRequestMethod as Method};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, json};

use super::Event;
use super::capabilities::{self, Abilities};
use super::checks::Checks;
use super::client::{Answer, Client, Refusal};
use super::convert::{file_at, parse, path_of, path_of_buffer, span_of};
use super::diagnostics::{self, Published};
use super::lenses::{Finished, Lenses};
use super::requests::Requests;
use crate::cli::{Status, console};
use crate::editing::{File, Workspace};
use crate::procedure::Registry;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

/// A request for code actions, which waits for its file's check.
struct Waiting {
    id: RequestId,
    file: Arc<File>,
    params: lsp::CodeActionParams,
}

pub(super) struct Server {
    workspace: Workspace,
    client: Client,
    events: Sender<Event>,
    phase: Phase,
    abilities: Abilities,
    checks: Checks,
    published: Published,
    lenses: Lenses,
    waiting: Vec<Waiting>,
}

impl Server {
    pub fn new(workspace: Workspace, client: Client, events: Sender<Event>) -> Self {
        let (abilities, checks, published, lenses, waiting) = Default::default();
        Self { workspace, client, events, phase: Phase::Starting, abilities, checks, published, lenses, waiting }
    }

    pub fn start_checks(&mut self) {
        if self.phase == Phase::Serving {
            self.checks.start_due(&self.workspace, &self.events);
        }
    }

    /// Returns the exit status, once it is time to end.
    pub fn handle(&mut self, event: Event) -> io::Result<Option<Status>> {
        let status = if self.phase == Phase::ShutDown { Status::Done } else { Status::Faulty };
        match event {
            Event::EndOfInput => return Ok(Some(status)),
            Event::Message(Message::Notification(notice)) if notice.method == Notice::Exit.as_str() => {
                return Ok(Some(status));
            }
            Event::Message(Message::Notification(notice)) if self.phase == Phase::Serving => self.notice(notice)?,
            Event::Message(Message::Request(request)) => self.request(request)?,
            Event::Message(_) => {}
            Event::Check(news) => {
                if self.checks.take(news, &self.workspace) {
                    self.published.update(&self.checks, &self.workspace, &mut self.client)?;
                }
            }
            Event::Lens(finished) => self.show(finished)?,
        }
        self.answer_waiting()?;
        Ok(None)
    }

    fn request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        // The check of the last keystroke need not wait for this.
        self.start_checks();
        let answer = match (self.phase, Method::from(&*method)) {
            (Phase::Starting, Method::Initialize) => Ok(Some(self.initialize(&params))),
            (Phase::Starting, _) => Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Phase::ShutDown, _) => Err(Refusal::new(ErrorCode::InvalidRequest, "the server has been shut down")),
            (_, Method::Initialize) => Err(Refusal::new(ErrorCode::InvalidRequest, "`initialize` comes only once")),
            (_, Method::Shutdown) => self.shut_down().map(|()| Ok(Some(Value::Null)))?,
            (_, Method::WorkspaceExecuteCommand) => {
                self.lenses.start(&id, params, &self.workspace, &self.events).map(|()| None)
            }
            (_, Method::TextDocumentCodeAction) => self.await_check(&id, params).map(|()| None),
            _ => {
                let requests = Requests { workspace: &self.workspace, abilities: self.abilities, lenses: &self.lenses };
                guarded(|| requests.answer(&method, params)).map(Some)
            }
        };
        match answer.transpose() {
            Some(answer) => self.client.respond(id, answer),
            None => Ok(()),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Serving;
        self.abilities = Abilities::of(params);
        self.workspace.folders = capabilities::folders(params);
        capabilities::of_server()
    }

    fn shut_down(&mut self) -> io::Result<()> {
        self.phase = Phase::ShutDown;
        self.checks = Checks::default();
        let mut unanswered = self.lenses.ids();
        unanswered.extend(self.waiting.iter().map(|waiting| waiting.id.clone()));
        unanswered.into_iter().try_for_each(|id| self.cancel(id))
    }

    fn cancel(&mut self, id: RequestId) -> io::Result<()> {
        let was_waiting = self.waiting.extract_if(.., |waiting| waiting.id == id).count() > 0;
        if !was_waiting && !self.lenses.cancel(&id) {
            return Ok(());
        }
        self.client.respond(id, Err(Refusal::new(ErrorCode::RequestCanceled, "the request was cancelled")))
    }

    fn await_check(&mut self, id: &RequestId, params: Value) -> Answer<()> {
        let params: lsp::CodeActionParams = parse(params)?;
        let file = file_at(&params.text_document.uri, &self.workspace)?;
        self.waiting.push(Waiting { id: id.clone(), file, params });
        Ok(())
    }

    fn answer_waiting(&mut self) -> io::Result<()> {
        for waiting in std::mem::take(&mut self.waiting) {
            let Waiting { id, file, params } = &waiting;
            let answer =
                if !file_at(&params.text_document.uri, &self.workspace).is_ok_and(|now| Arc::ptr_eq(&now, file)) {
                    Err(Refusal::new(ErrorCode::ContentModified, "the file has changed"))
                } else if self.checks.is_pending(&file.key, &self.workspace) {
                    self.waiting.push(waiting);
                    continue;
                } else {
                    let with_lenses = self.abilities.lacks_lenses;
                    guarded(|| {
                        Ok(json!(diagnostics::code_actions(file, params, with_lenses, &self.checks, &self.workspace)))
                    })
                };
            self.client.respond(id.clone(), answer)?;
        }
        Ok(())
    }

    fn show(&mut self, finished: Finished) -> io::Result<()> {
        if !self.lenses.finish(&finished) {
            return Ok(());
        }
        if !self.abilities.shows_results {
            let kind = if finished.status == Status::Done { lsp::MessageType::Info } else { lsp::MessageType::Warning };
            self.client.show(kind, &finished.text)?;
        }
        let result = finished.result();
        self.client.respond(finished.id, Ok(result))
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let outcome = match Notice::from(&*method) {
            Notice::Initialized if self.abilities.watches_files => {
                return self.client.request(Method::ClientRegisterCapability, capabilities::watchers());
            }
            Notice::CancelRequest => match parse(params["id"].clone()) {
                Ok(id) => return self.cancel(id),
                Err(refusal) => Err(refusal),
            },
            Notice::TextDocumentDidOpen => parse(params).map(|params| self.open(params)),
            Notice::TextDocumentDidChange => parse(params).map(|params| self.change(params)),
            Notice::TextDocumentDidClose => match parse(params) {
                Ok(params) => return self.close(params),
                Err(refusal) => Err(refusal),
            },
            Notice::TextDocumentDidSave | Notice::WorkspaceDidChangeWatchedFiles => {
                self.checks.note_disk();
                Ok(())
            }
            Notice::WorkspaceDidChangeWorkspaceFolders => parse(params).map(|params| self.change_folders(params)),
            _ => Ok(()),
        };
        if let Err(refusal) = outcome {
            console::remark(format_args!("warning: a `{method}` is passed over: {}", refusal.message));
        }
        Ok(())
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        let buffer = self.workspace.set_buffer(&uri.0, path_of_buffer(&uri.0, &self.workspace), version, &text);
        self.published.forget(&uri.0);
        self.checks.note_buffer(&uri.0, &buffer.key, &self.workspace);
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent::{
            TextDocumentContentChangePartial, TextDocumentContentChangeWholeDocument,
        };

        let uri = params.text_document.text_document_identifier.uri.0;
        for change in params.content_changes {
            let Some(buffer) = self.workspace.buffer(&uri).cloned() else { return };
            let text = match change {
                TextDocumentContentChangeWholeDocument(whole) => whole.text,
                TextDocumentContentChangePartial(part) => buffer.changed(span_of(part.range, &buffer), &part.text),
            };
            self.workspace.set_buffer(&uri, buffer.path.clone(), params.text_document.version, &text);
            self.checks.note_buffer(&uri, &buffer.key, &self.workspace);
        }
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) -> io::Result<()> {
        let uri = params.text_document.uri.0;
        if let Some(buffer) = self.workspace.close(&uri) {
            self.checks.note_buffer(&uri, &buffer.key, &self.workspace);
        }
        self.published.update(&self.checks, &self.workspace, &mut self.client)
    }

    fn change_folders(&mut self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let paths =
            |folders: Vec<lsp::WorkspaceFolder>| folders.into_iter().filter_map(|folder| path_of(&folder.uri.0));
        let removed: Vec<_> = paths(params.event.removed).collect();
        self.workspace.folders.retain(|folder| !removed.contains(folder));
        self.workspace.folders.extend(paths(params.event.added));
    }
}

/// A fault in one feature should not cost the user the others.
fn guarded(work: impl FnOnce() -> Answer) -> Answer {
    Registry::guard(work).unwrap_or_else(|panic| Err(Refusal::new(ErrorCode::InternalError, panic)))
}
