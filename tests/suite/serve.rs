//! `belfrog serve --stdio`, as a program in another language meets it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::{folder_with, program, run_in};
use crate::library::assert_mentions;

const ENDLESS: &str = "Count(0). all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).";

struct Server {
    child: Child,
    out: BufReader<ChildStdout>,
    folder: TempDir,
}

impl Server {
    fn start(flags: &[&str]) -> Self {
        let folder = folder_with(&[("pond.snlog", "Frog(fay)."), ("eats.csv", "heron,frog\n")]);
        let mut child = program(&[&["serve", "--stdio"], flags].concat()).current_dir(&folder).spawn().unwrap();
        Self { out: BufReader::new(child.stdout.take().unwrap()), child, folder }
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.out.read_line(&mut line).unwrap();
        line
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(request(1, method, params));
        self.receive()
    }

    #[track_caller]
    fn result(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params);
        assert_eq!((&response["jsonrpc"], &response["error"]), (&json!("2.0"), &Value::Null));
        response["result"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

#[test]
fn one_knowledge_base_lasts_through_tells_questions_and_retractions() {
    let mut server = Server::start(&["pond.snlog"]);
    let told = server.result("tell", json!({ "text": "all(x)(Frog(x) => Swims(x)).\naskcount Swims(?x)" }));
    assert_eq!(told, json!({ "replies": [{ "question": "askcount Swims(?x)", "count": 1 }], "warnings": [] }));
    assert_eq!(
        server.result("add_facts", json!({ "predicate": "Frog", "rows": [["?x"], [{ "term": "son(fay)" }]] }))["rows"],
        2
    );
    let found = server.result("ask", json!({ "question": "Swims(?who)" }));
    assert_eq!(
        found["answers"][2],
        json!({ "wff": "Swims(son(fay))", "holds": true, "bindings": { "who": "son(fay)" } })
    );
    assert_eq!(server.result("count", json!(["Swims(?who)", { "who": "?x" }]))["count"], 1);
    assert_eq!(server.result("why", json!(["Swims(fay)"]))["steps"][0]["file"], "pond.snlog");
    assert_eq!(server.result("retract", json!({ "pattern": "Frog(?who)", "values": { "who": "?x" } }))["retracted"], 1);
    assert_eq!(server.result("count", json!(["Swims(?who)"]))["count"], 2);
    assert_eq!(server.result("ask", json!(["Swim(?who)"]))["warnings"][0]["code"], "unknown-predicate");

    drop(server.child.stdin.take());
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
fn numbers_and_ids_keep_every_digit() {
    let mut server = Server::start(&[]);
    server.send(r#"{"jsonrpc":"2.0","method":"add_facts","params":["N",[[0.1234567890123456789012,null,true]]]}"#);
    server.send(r#"{"jsonrpc":"2.0","id":123456789012345678901234,"method":"ask","params":["N(?a,?b,?c)"]}"#);
    let bindings = r#""bindings":{"a":0.1234567890123456789012,"b":"","c":"true"}"#;
    assert_mentions(server.line(), &[r#""id":123456789012345678901234,"#, bindings]);
}

#[test]
fn each_fault_has_its_code_and_the_server_goes_on() {
    let mut server = Server::start(&["--max-rounds", "100"]);
    for (line, code) in [("{", -32700), ("[]", -32600), ("7", -32600), (r#"{"id":1,"method":"ask"}"#, -32600)] {
        server.send(format_args!("\r\n{line}\r"));
        assert_eq!(server.receive()["error"]["code"], code, "{line}");
    }
    for (method, params, code) in [
        ("shout", json!([]), -32601),
        ("ask", json!({ "query": "P" }), -32602),
        ("ask", json!([7]), -32602),
        ("add_facts", json!(["P", [[[1]]]]), -32602),
        ("add_facts", json!(["P", [[1], [1, 2]]]), 1),
        ("tell", json!([format!("{ENDLESS} Count(?n)?")]), 3),
        ("tell", json!(["expect P(1)"]), 4),
    ] {
        assert_eq!(server.call(method, params)["error"]["code"], code, "{method}");
    }
    let error = &server.call("tell", json!(["P(a).\nP(b) P(c)."]))["error"]["data"];
    assert_eq!((&error["code"], &error["line"]), (&json!("syntax-error"), &json!(2)));
    assert_eq!(server.result("count", json!(["P(?x)"]))["count"], 0);
}

#[test]
fn a_line_that_is_too_long_for_the_memory_gets_an_error_and_the_server_goes_on() {
    let mut server = Server::start(&["--max-memory", "100MB", "pond.snlog"]);
    server.send(format_args!("[{}1]", "1,".repeat(40_000_000)));
    assert_eq!(server.receive()["error"]["data"]["code"], "memory-limit");
    assert_eq!(server.result("count", json!(["Frog(?x)"]))["count"], 1);
}

#[test]
fn a_batch_gets_one_line_without_its_notifications() {
    let mut server = Server::start(&[]);
    let notification = json!({ "jsonrpc": "2.0", "method": "tell", "params": ["P(a)."] });
    server.send(json!([notification]));
    server.send(json!([notification, request("a", "count", json!(["P(?x)"])), 5]));
    let responses = server.receive();
    assert_eq!((&responses[0]["id"], &responses[0]["result"]["count"]), (&json!("a"), &json!(1)));
    assert_eq!((&responses[1]["error"]["code"], &responses[2]), (&json!(-32600), &Value::Null));
}

#[test]
fn a_request_can_be_cancelled_while_it_runs_or_waits() {
    let mut server = Server::start(&["--max-rounds", "1000000000000"]);
    server.result("tell", json!([ENDLESS]));
    server.send(request("runs", "count", json!(["Count(?n)"])));
    server.send(request("waits", "tell", json!(["Late(1)."])));
    server.send(request("stays", "count", json!(["Count(3)"])));
    std::thread::sleep(std::time::Duration::from_millis(100));
    server.send(json!({ "jsonrpc": "2.0", "method": "$/cancelRequest", "params": { "id": "waits" } }));
    server.send(request("stop", "cancel", json!({ "id": "runs" })));
    for id in ["runs", "waits"] {
        let response = server.receive();
        assert_eq!((&response["id"], &response["error"]["code"]), (&json!(id), &json!(-32800)));
    }
    assert_eq!(server.receive()["result"]["count"], 1);
    assert_eq!(server.receive()["result"]["found"], true);
    assert_eq!(server.result("cancel", json!(["runs"]))["found"], false);
    assert_eq!(server.result("count", json!(["Late(?n)"]))["count"], 0);
}

#[test]
fn each_request_has_the_whole_time() {
    let mut server = Server::start(&["--max-time", "300ms", "--max-rounds", "1000000000000"]);
    server.result("tell", json!([ENDLESS]));
    assert_eq!(server.call("count", json!(["Count(?n)"]))["error"]["data"]["code"], "time-limit");
    assert_eq!(server.result("count", json!(["Count(3)"]))["count"], 1);
}

#[test]
fn no_file_is_touched_unless_a_flag_allows_it() {
    let mut server = Server::start(&[]);
    for text in ["load \"pond.snlog\"", "load-facts P \"eats.csv\"", "ask P(?x) into \"a.csv\"", "save \"a.snlog\""] {
        let error = &server.call("tell", json!([text]))["error"]["data"];
        assert_eq!(error["code"], "file-access-denied");
        assert_mentions(&error["hint"], &["--allow-files"]);
    }
    assert_eq!(server.call("ask", json!(["ask P(?x) into \"a.csv\""]))["error"]["code"], 1);
    assert_eq!(std::fs::read_dir(&server.folder).unwrap().count(), 2);

    let mut server = Server::start(&["--allow-files"]);
    let told = server.result("tell", json!(["load-facts P \"eats.csv\"\nask P(?x,?y) into \"a.csv\""]));
    assert_eq!(told["replies"][0]["written"], 1);
    assert_eq!(run_in(&server.folder, &["serve"], "").status, Some(2));
}
