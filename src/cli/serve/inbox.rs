//! Reading requests ahead of their turn, and cancelling those that run or wait.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value as Json;

use super::message::{Message, Task};
use crate::watch::Watch;
use crate::{Code, Error, ErrorKind, Handle, KnowledgeBase, Result};

pub(super) struct Inbox {
    messages: Receiver<Result<Message>>,
    turns: Arc<Turns>,
}

/// The requests that have been read and are not through, in order.
struct Turns {
    queue: Mutex<VecDeque<Turn>>,
    handle: Handle,
}

struct Turn {
    id: Option<Json>,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Running,
    Cancelled,
}

impl Turns {
    fn queue(&self) -> MutexGuard<'_, VecDeque<Turn>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says whether there was such a request.
    fn cancel(&self, id: &Json) -> bool {
        let mut queue = self.queue();
        let Some(turn) = queue.iter_mut().find(|turn| turn.id.as_ref() == Some(id)) else { return false };
        match turn.state {
            State::Running => self.handle.cancel(),
            State::Waiting | State::Cancelled => turn.state = State::Cancelled,
        }
        true
    }
}

impl Inbox {
    pub fn open(kb: &KnowledgeBase) -> Result<Self> {
        let (sender, messages) = mpsc::channel();
        let turns = Arc::new(Turns { queue: Mutex::default(), handle: kb.handle() });
        let (shared, watch) = (Arc::clone(&turns), kb.watch().fork(kb.limits()));
        std::thread::Builder::new()
            .spawn(move || read_all(&watch, &shared, &sender))
            .map_err(|error| Error::new(Code::NO_THREADS, format!("can't start a thread to read requests: {error}")))?;
        Ok(Self { messages, turns })
    }

    /// The next message, unless the input has ended.
    pub fn next(&self) -> Option<Result<Message>> {
        self.messages.recv().ok()
    }

    /// Does the next request's work, unless it has been cancelled.
    pub fn in_turn<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let state = self.turns.queue().front_mut().map(|turn| std::mem::replace(&mut turn.state, State::Running));
        let result = (state != Some(State::Cancelled)).then(work);
        let mut queue = self.turns.queue();
        queue.pop_front();
        // A cancellation that came too late must not stop the next request.
        self.turns.handle.resume();
        result
    }
}

fn read_all(watch: &Watch, turns: &Turns, sender: &Sender<Result<Message>>) {
    let mut input = io::stdin().lock();
    loop {
        let message = match watch.read_line(&mut input, &"standard input") {
            Ok(line) if line.is_empty() => return,
            Ok(line) => Message::parse(&line),
            Err(error) if error.kind() == ErrorKind::Limit && input.skip_until(b'\n').is_ok() => {
                watch.note_freed();
                Some(Message::unread(error))
            }
            Err(error) => {
                _ = sender.send(Err(error));
                return;
            }
        };
        let Some(mut message) = message else { continue };
        for request in &mut message.requests {
            if let Ok(Task::Cancel { id, was_found }) = &mut request.task {
                *was_found = turns.cancel(id);
            }
            let id = request.id.as_ref().and_then(|id| serde_json::from_str(id.get()).ok());
            turns.queue().push_back(Turn { id, state: State::Waiting });
        }
        if sender.send(Ok(message)).is_err() {
            return;
        }
    }
}
