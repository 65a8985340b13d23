//! Reads whole entries: from a terminal with editing and history, or else plainly.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use super::completion::Assistant;
use super::requests::{Request, parts};
use crate::cli::Status;
use crate::cli::colour::Palette;
use crate::cli::console;
use crate::watch::Watch;
use crate::{Checker, Code, Error, FileAccess, KnowledgeBase, Result, Script, syntax};

const HISTORY_ENTRIES: usize = 2000;
/// An entry of up to this many bytes is parsed after each line, so that an error shows at once.
const SHORT_ENTRY: usize = 2000;

pub(super) struct Reader {
    editor: Option<Editor<Assistant, FileHistory>>,
    history: Option<PathBuf>,
    /// Lines that have come from a pipe, and wait for their turn.
    decoded: VecDeque<String>,
    watch: Watch,
    is_cut_off: bool,
    /// The gravest fault among the lines that were dropped, as not text or too long.
    pub status: Status,
}

/// What came of asking for a line.
pub(super) enum Typed {
    Line(String),
    Interrupt,
    End,
}

impl Reader {
    pub fn new(palette: Palette, kb: &KnowledgeBase) -> Result<Self> {
        let access = kb.file_access();
        let watch = kb.watch().fork(kb.limits());
        if !io::stdin().is_terminal() {
            return Ok(Self {
                editor: None,
                history: None,
                decoded: VecDeque::new(),
                watch,
                is_cut_off: false,
                status: Status::Done,
            });
        }
        let history = match std::env::var_os("BELFROG_HISTORY") {
            _ if access == FileAccess::None => None,
            Some(path) => (!path.is_empty()).then(|| path.into()),
            None => std::env::home_dir().map(|home| home.join(".belfrog_history")),
        };
        let has_colour = !palette.prompt.is_plain();
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if has_colour { ColorMode::Enabled } else { ColorMode::Disabled })
            .max_history_size(HISTORY_ENTRIES);
        let mut editor = config
            .and_then(|config| Editor::with_config(config.build()))
            .map_err(|error| Error::new(Code::UNREADABLE_FILE, format!("can't use the terminal: {error}")))?;
        editor.set_helper(Some(Assistant::new(palette, access)));
        // There is no history on the first day, and the prompt works without it.
        if let Some(path) = &history {
            _ = editor.load_history(path);
        }
        Ok(Self {
            editor: Some(editor),
            history,
            decoded: VecDeque::new(),
            watch,
            is_cut_off: false,
            status: Status::Done,
        })
    }

    pub fn is_terminal(&self) -> bool {
        self.editor.is_some()
    }

    /// Lines up to the end of a statement, or `None` at the end of the input. On a terminal, an empty line gives an
    /// unfinished statement up, so that its error shows, and Ctrl-C drops it.
    pub fn entry(&mut self, kb: &KnowledgeBase, checker: &Checker) -> Option<String> {
        let commands = kb.registry().command_syntax();
        let mut entry = String::new();
        if let Some(assistant) = self.editor.as_mut().and_then(Editor::helper_mut) {
            assistant.learn(kb.registry(), checker.definitions().signatures());
        }
        let mut depth = 0;
        let mut parsed = 0;
        loop {
            match self.line(if entry.is_empty() { "belfrog> " } else { "     ... " }) {
                Typed::Interrupt => {
                    entry.clear();
                    depth = 0;
                    parsed = 0;
                }
                Typed::End if entry.is_empty() => return None,
                Typed::End => break,
                Typed::Line(line) if line.trim().is_empty() && entry.is_empty() => {}
                Typed::Line(line) if line.trim().is_empty() && self.is_terminal() => break,
                Typed::Line(line) => {
                    entry.extend([if entry.is_empty() { "" } else { "\n" }, &line]);
                    let (opened, ends_statement) = syntax::outline(&line);
                    depth += opened;
                    // Within brackets, a long entry is parsed only each time that it doubles.
                    if depth > 0 && !ends_statement && (SHORT_ENTRY..2 * parsed).contains(&entry.len()) {
                        continue;
                    }
                    parsed = entry.len();
                    let last = parts(&entry, &commands).pop().unwrap_or_default();
                    if Request::of(last).is_some() || !syntax::is_unfinished(last, &commands) {
                        break;
                    }
                }
            }
        }
        if let Some(editor) = &mut self.editor {
            _ = editor.add_history_entry(&entry);
            if let Some(path) = &self.history {
                _ = editor.append_history(path);
            }
        }
        Some(entry)
    }

    pub fn line(&mut self, prompt: &str) -> Typed {
        let failure = match &mut self.editor {
            Some(editor) => match editor.readline(prompt) {
                Ok(line) => return Typed::Line(line),
                Err(ReadlineError::Eof) => return Typed::End,
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    Error::new(Code::INVALID_ENCODING, "what was typed is not valid UTF-8")
                }
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => return Typed::Interrupt,
                Err(_) => return Typed::End,
            },
            None => match self.piped_line() {
                Ok(line) => return line.map_or(Typed::End, Typed::Line),
                Err(error) => error,
            },
        };
        console::report(failure.diagnostic());
        self.status = self.status.and(Status::from(&failure));
        Typed::Interrupt
    }

    fn piped_line(&mut self) -> Result<Option<String>> {
        if self.decoded.is_empty() {
            // The rest of a line that was too long would pass for statements, and it may have no end.
            if self.is_cut_off {
                return Ok(None);
            }
            let mut input = io::stdin().lock();
            let line = self.watch.read_line(&mut input, &"standard input");
            self.is_cut_off = line.is_err();
            let mut bytes = line?;
            if bytes.is_empty() {
                return Ok(None);
            }
            // UTF-16 can't be cut into lines before it is decoded.
            if Encoding::for_bom(&bytes).is_some_and(|(encoding, _)| encoding != UTF_8) {
                bytes.extend(self.watch.read_all(input, &"standard input")?);
            }
            self.decoded.extend(Script::bytes(super::SOURCE, &bytes)?.source.text.lines().map(str::to_owned));
        }
        Ok(Some(self.decoded.pop_front().unwrap_or_default()))
    }
}
