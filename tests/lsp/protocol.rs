//! The start and the end, and messages that are wrong.

use serde_json::json;

use crate::editor::{Editor, belfrog};
use crate::{NONE, assert_mentions};

#[test]
fn requests_are_served_only_between_initialize_and_shutdown() {
    let mut editor = Editor::spawn(belfrog(&["lsp", "--stdio"]));
    assert_eq!(editor.call("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32002);
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    assert_eq!(editor.result("initialize", json!({ "capabilities": watching }))["serverInfo"]["name"], "belfrog");
    editor.notify("initialized", json!({}));
    assert_eq!(editor.result("shutdown", json!(null)), json!(null));
    assert_eq!(editor.notices[0]["method"], "client/registerCapability");
    assert_eq!(editor.call("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
    editor.notify("exit", json!(null));
    assert_eq!(editor.status(), Some(0));
    assert_eq!(Editor::on("A(a).").status(), Some(1));
}

#[test]
fn the_server_goes_on_after_a_wrong_message() {
    let mut editor = Editor::on("Frog(fay).");
    editor.send_bytes(b"{ not json");
    editor.send_bytes(b"\xff\xfe");
    editor.notify("textDocument/didChange", json!({ "textDocument": 7 }));
    assert_eq!(editor.call("textDocument/nothing", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.call("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(editor.call("workspace/executeCommand", json!({ "command": "belfrog.run" }))["error"]["code"], -32602);
    assert_eq!(editor.call("textDocument/codeLens", editor.document("gone.snlog"))["error"]["code"], -32803);
    let mut params = editor.document("main.snlog");
    for (line, character) in [(0, u32::MAX), (u32::MAX, 0)] {
        params["position"] = json!({ "line": line, "character": character });
        assert_eq!(editor.result("textDocument/hover", params.clone()), json!(null));
    }
    assert_eq!(editor.faults("main.snlog"), NONE);
}

#[test]
fn the_flags_of_run_hold_in_the_editor() {
    let facts = Editor::with(&[("Edge.facts", "a\tb\n")]);
    let mut editor = Editor::start(
        belfrog(&["lsp", "--no-files", "--facts", facts.root.to_str().unwrap()]),
        &[("lib.snlog", "A(a).")],
        json!({}),
    );
    editor.set("main.snlog", "Edge(?x, ?y)?");
    assert_eq!(editor.faults("main.snlog"), NONE);
    let arguments = json!([editor.uri("main.snlog"), { "line": 0, "character": 0 }]);
    let result = editor.result("workspace/executeCommand", json!({ "command": "belfrog.run", "arguments": arguments }));
    assert_mentions(&result.to_string(), &["Edge(a,b)"]);
    editor.set("main.snlog", "load \"lib.snlog\"\nA(?x)?");
    assert_eq!(editor.faults("main.snlog"), ["file-access-denied load \"lib.snlog\""]);
    assert_eq!(editor.result("textDocument/definition", editor.at("main.snlog", "|A(")), json!([]));
}

#[test]
fn a_check_that_would_not_end_meets_the_time_limit() {
    let twice = |n: usize| (format!("{n}.snlog"), format!("load \"{0}.snlog\"\nload \"{0}.snlog\"\n", n + 1));
    let files: Vec<_> = (0..60).map(twice).chain([("60.snlog".to_owned(), String::new())]).collect();
    let files: Vec<(&str, &str)> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
    let mut editor = Editor::start(belfrog(&["lsp", "--max-time", "500ms"]), &files, json!({}));
    editor.open("0.snlog");
    assert_eq!(editor.diagnostics("0.snlog")[0]["code"], "time-limit");
}
