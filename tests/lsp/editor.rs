//! An editor that talks to the real program. It counts positions by itself, so that it can check the server's.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    child: Child,
    messages: Receiver<Value>,
    /// The folder stays as long as the editor does.
    _folder: TempDir,
    pub root: PathBuf,
    pub capabilities: Value,
    /// The version and the text of each open file, by name.
    buffers: HashMap<String, (i64, String)>,
    /// The latest `publishDiagnostics` for each URI.
    published: HashMap<String, Value>,
    /// All else that the server has sent unasked.
    pub notices: Vec<Value>,
    count: i64,
}

pub fn belfrog(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_belfrog"));
    command.args(arguments);
    command
}

impl Editor {
    /// With these files on the disk, and none open.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let capabilities = json!({ "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        }});
        Self::start(belfrog(&["lsp"]), files, capabilities)
    }

    /// With one file, `main.snlog`, which is open and not on the disk.
    pub fn on(text: &str) -> Self {
        let mut editor = Self::with(&[]);
        editor.set("main.snlog", text);
        editor
    }

    pub fn start(command: Command, files: &[(&str, &str)], capabilities: Value) -> Self {
        let mut editor = Self::spawn(command);
        for (name, text) in files {
            editor.write(name, text);
        }
        let params = json!({ "processId": null, "rootUri": editor.uri(""), "capabilities": capabilities });
        editor.capabilities = editor.result("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn spawn(mut command: Command) -> Self {
        let folder = tempfile::Builder::new().prefix("rules é ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, messages) = mpsc::channel();
        let out = child.stdout.take().unwrap();
        std::thread::spawn(move || read_messages(out, &sender));
        let (capabilities, buffers, published, notices) = Default::default();
        Self { child, messages, _folder: folder, root, capabilities, buffers, published, notices, count: 0 }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        match name.starts_with("untitled:") {
            true => name.to_owned(),
            false => url::Url::from_file_path(self.root.join(name)).unwrap().into(),
        }
    }

    pub fn name(&self, uri: &str) -> String {
        let Ok(path) = url::Url::parse(uri).unwrap().to_file_path() else { return uri.to_owned() };
        path.strip_prefix(&self.root).map(Path::to_string_lossy).unwrap().replace('\\', "/")
    }

    /// A file's buffer, or else its text on the disk as an editor would show it.
    pub fn text(&self, name: &str) -> String {
        match self.buffers.get(name) {
            Some((_, text)) => text.clone(),
            None => encoding_rs::UTF_8.decode(&std::fs::read(self.root.join(name)).unwrap()).0.into_owned(),
        }
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let message = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.child.stdin.as_mut().unwrap().write_all(&message).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string().as_bytes());
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.count += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.count, "method": method, "params": params });
        self.send_bytes(request.to_string().as_bytes());
        self.count
    }

    /// Takes one message, and returns it if it is a response.
    fn receive(&mut self) -> Option<Value> {
        let mut message = self.messages.recv_timeout(PATIENCE).expect("the server is silent, or has ended");
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = message["params"].take();
            self.published.insert(params["uri"].as_str().unwrap().to_owned(), params);
        } else if message["method"].is_string() {
            self.notices.push(message);
        } else {
            return Some(message);
        }
        None
    }

    pub fn response(&mut self, id: i64) -> Value {
        loop {
            if let Some(response) = self.receive() {
                assert_eq!(response["id"], id, "{response}");
                return response;
            }
        }
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params.clone());
        assert!(response.get("result").is_some(), "{method} {params}: {response}");
        response["result"].take()
    }

    /// Opens a file, or changes its text.
    pub fn set(&mut self, name: &str, text: &str) {
        self.count += 1;
        let mut document = json!({ "uri": self.uri(name), "version": self.count });
        if self.buffers.insert(name.to_owned(), (self.count, text.to_owned())).is_some() {
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        } else {
            (document["languageId"], document["text"]) = (json!("snlog"), json!(text));
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
    }

    pub fn open(&mut self, name: &str) {
        self.set(name, &self.text(name));
    }

    /// Changes a buffer by sending just the new text for its first `old`.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        let start = text.find(old).unwrap();
        let range = json!({ "start": position(&text, start), "end": position(&text, start + old.len()) });
        self.count += 1;
        self.buffers.insert(name.to_owned(), (self.count, text.replacen(old, new, 1)));
        let document = json!({ "uri": self.uri(name), "version": self.count });
        let change = json!({ "range": range, "text": new });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", self.document(name));
    }

    pub fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    /// The place of the `|` in `marked`, which without that is a part of the file's text.
    #[track_caller]
    pub fn at(&self, name: &str, marked: &str) -> Value {
        let text = self.text(name);
        let start = text.find(&marked.replace('|', "")).expect(marked);
        self.at_offset(name, start + marked.find('|').unwrap())
    }

    pub fn at_offset(&self, name: &str, offset: usize) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position(&self.text(name), offset) })
    }

    /// The first diagnostics for a buffer's present version.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.diagnostics_once(name, |_| true)
    }

    /// Waits until a file's diagnostics are so.
    pub fn diagnostics_once(&mut self, name: &str, are_awaited: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let version = json!(self.buffers.get(name).map(|(version, _)| version));
        loop {
            let latest = self.published.get(&self.uri(name)).filter(|params| params["version"] == version);
            match latest.and_then(|params| params["diagnostics"].as_array()) {
                Some(diagnostics) if are_awaited(diagnostics) => return diagnostics.clone(),
                _ => assert_eq!(self.receive(), None),
            }
        }
    }

    /// Each diagnostic's code, and the text that it covers.
    pub fn faults(&mut self, name: &str) -> Vec<String> {
        let show = |own: &Value, editor: &Self| {
            format!("{} {}", own["code"].as_str().unwrap(), editor.covered(name, &own["range"]))
        };
        self.diagnostics(name).iter().map(|diagnostic| show(diagnostic, self)).collect()
    }

    pub fn covered(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// Each location as `name:line text`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let show = |location: &Value| {
            let (name, range) = (self.name(location["uri"].as_str().unwrap()), &location["range"]);
            format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, self.covered(&name, range))
        };
        locations.as_array().unwrap().iter().map(show).collect()
    }

    /// The new text of each file that a workspace edit changes.
    pub fn edited(&self, edit: &Value) -> Vec<(String, String)> {
        let change = |(uri, edits): (&String, _)| (self.name(uri), with_edits(&self.text(&self.name(uri)), edits));
        edit["changes"].as_object().unwrap().iter().map(change).collect()
    }

    /// The exit status, once the server has ended by itself.
    pub fn status(&mut self) -> Option<i32> {
        drop(self.child.stdin.take());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn read_messages(out: ChildStdout, messages: &Sender<Value>) {
    let mut out = BufReader::new(out);
    let mut line = String::new();
    let mut has_begun = false;
    while out.read_line(&mut line).is_ok_and(|read| read > 0) {
        // A server within a test's own program comes after that program's first words.
        if let Some((before, length)) =
            line.trim_end().split_once("Content-Length: ").filter(|(before, _)| before.is_empty() || !has_begun)
        {
            let mut body = vec![0; 2 + length.parse::<usize>().expect(before)];
            out.read_exact(&mut body).unwrap();
            _ = messages.send(serde_json::from_slice(&body).unwrap());
            has_begun = true;
        } else {
            assert!(!has_begun, "this is no message: {line}");
        }
        line.clear();
    }
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    std::iter::once(0).chain(ends.map(|(at, _)| at + 1))
}

pub fn position(text: &str, offset: usize) -> Value {
    let (line, start) = line_starts(text).take_while(|&start| start <= offset).enumerate().last().unwrap();
    json!({ "line": line, "character": text[start..offset].encode_utf16().count() })
}

/// It panics at a position that is past its line's end, or within a character.
pub fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|part| position[part].as_u64().unwrap() as usize);
    let start = line_starts(text).nth(line).expect("a line of the text");
    let units: Vec<u16> = text[start..].split(['\n', '\r']).next().unwrap().encode_utf16().collect();
    start + String::from_utf16(&units[..character]).unwrap().len()
}

pub fn with_edits(text: &str, edits: &Value) -> String {
    let span = |edit: &Value| ["start", "end"].map(|end| offset(text, &edit["range"][end]));
    let mut edits: Vec<&Value> = edits.as_array().unwrap().iter().collect();
    edits.sort_by_key(|edit| span(edit));
    let mut new = text.to_owned();
    for edit in edits.into_iter().rev() {
        let [start, end] = span(edit);
        new.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    new
}
