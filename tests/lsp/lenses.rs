//! Running questions on request, and never otherwise.

use std::sync::atomic::{AtomicUsize, Ordering};

use belfrog::{Command, Invocation, KnowledgeBase};
use serde_json::{Value, json};

use crate::editor::{Editor, belfrog};
use crate::{NONE, assert_mentions};

const ENDLESS: &str = "N(0). N(?n) => N(?n + 1).\nN(?n)?";

/// The command of the lens with this title on this statement.
fn lens(editor: &mut Editor, statement: &str, title: &str) -> Value {
    let lenses = editor.result("textDocument/codeLens", editor.document("main.snlog"));
    let is_it =
        |lens: &&Value| lens["command"]["title"] == title && editor.covered("main.snlog", &lens["range"]) == statement;
    lenses.as_array().unwrap().iter().find(is_it).expect(statement)["command"].clone()
}

fn click(editor: &mut Editor, statement: &str, title: &str) -> (String, i64) {
    let command = lens(editor, statement, title);
    let result = editor.result("workspace/executeCommand", command);
    (result["text"].as_str().unwrap().to_owned(), result["status"].as_i64().unwrap())
}

#[test]
fn a_lens_answers_from_the_buffers_as_they_are_at_its_statement() {
    let mut editor = Editor::with(&[("lib.snlog", "Frog(old).")]);
    editor.set("lib.snlog", "Frog(fay).");
    let text = "load \"lib.snlog\"\nFrog(?x) => Swims(?x).\nSwims(?who)?\nexpect Swims(tim)\nFrog(tim)!\n\
                expect-count 2 Swims(?x)\nwhy Swims(rock)\nSwims(?x)??\nHalf(";
    editor.set("main.snlog", text);
    assert_eq!(click(&mut editor, "Swims(?who)?", "Run"), ("? Swims(?who)?\nSwims(fay)".to_owned(), 0));
    assert_eq!(editor.notices.last().unwrap()["params"], json!({ "type": 3, "message": "? Swims(?who)?\nSwims(fay)" }));
    let hover = editor.result("textDocument/hover", editor.at("main.snlog", "Swims(?who|)"));
    assert_mentions(&hover.to_string(), &["Swims(fay)"]);
    assert_mentions(
        &click(&mut editor, "Swims(?who)?", "Why").0,
        &["Swims(fay)", "Frog(fay)", "lib.snlog:1", "main.snlog:2"],
    );
    let (text, status) = click(&mut editor, "expect Swims(tim)", "Run");
    assert_mentions(&text, &["; the expectation fails", "the nearest is", "Swims(fay)"]);
    assert_eq!(status, 4);
    assert_eq!(
        click(&mut editor, "expect-count 2 Swims(?x)", "Run"),
        ("? expect-count 2 Swims(?x)\n; the expectation holds".to_owned(), 0)
    );
    assert_mentions(&click(&mut editor, "why Swims(rock)", "Why").0, &["Frog(rock)"]);
    assert_eq!(click(&mut editor, "Swims(?x)??", "Run").0, "? Swims(?x)??\nSwims(tim)");

    let stale = lens(&mut editor, "Swims(?who)?", "Run");
    editor.set("main.snlog", "A(a).\nA(b).\nA(?x)?");
    assert_mentions(&editor.call("workspace/executeCommand", stale).to_string(), &["no longer there"]);
}

#[test]
fn a_lens_shows_contradictions_and_faults_in_the_data() {
    let mut editor = Editor::with(&[("w.csv", "who,kg\nfrog,1\ntoad\n")]);
    editor.set("main.snlog", "A(a). B(b). B(?x) => ~C(?x). C(b).\nA(?x)?\nload-facts W(who, kg) \"w.csv\"\nW(?a, ?b)?");
    assert_eq!(editor.faults("main.snlog"), NONE);
    let (text, status) = click(&mut editor, "A(?x)?", "Run");
    assert_mentions(&text, &["? A(?x)?\nA(a)\n", "contradiction", "C(b)"]);
    assert_eq!(status, 1);
    assert_mentions(&click(&mut editor, "W(?a, ?b)?", "Run").0, &["w.csv:3", "a run would stop"]);
}

#[test]
fn a_lens_shows_the_first_of_many_answers() {
    let mut editor = Editor::on("Between(1, 5000, ?n)?");
    assert!(
        click(&mut editor, "Between(1, 5000, ?n)?", "Run").0.ends_with("Between(1,5000,100)\n; and 4,900 more answers")
    );
}

#[test]
fn an_endless_question_meets_the_time_limit() {
    let mut editor = Editor::start(belfrog(&["lsp", "--max-time", "1s", "--max-rounds", "4000000000"]), &[], json!({}));
    editor.set("main.snlog", ENDLESS);
    let (text, status) = click(&mut editor, "N(?n)?", "Run");
    assert_mentions(&text, &["the limit is 1s"]);
    assert_eq!((status, text.matches("error").count()), (3, 1), "{text}");
}

#[test]
fn a_running_lens_holds_nothing_up_and_can_be_cancelled() {
    let mut editor = Editor::start(belfrog(&["lsp", "--max-time", "1h", "--max-rounds", "4000000000"]), &[], json!({}));
    editor.set("main.snlog", ENDLESS);
    let command = lens(&mut editor, "N(?n)?", "Run");
    let id = editor.send("workspace/executeCommand", command);
    editor.set("main.snlog", "Forg(?x)?");
    assert_eq!(editor.faults("main.snlog"), ["unknown-predicate Forg"]);
    editor.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(editor.response(id)["error"]["code"], -32800);
}

#[test]
fn an_editor_with_no_lenses_gets_them_as_code_actions() {
    let mut editor = Editor::start(belfrog(&["lsp"]), &[], json!({ "textDocument": { "codeAction": {} } }));
    editor.set("main.snlog", "A(a). A(?x)?");
    let mut params = editor.at("main.snlog", "A(|?x)");
    params["range"] = json!({ "start": params["position"], "end": params["position"] });
    params["context"] = json!({ "diagnostics": [] });
    let actions = editor.result("textDocument/codeAction", params);
    assert_eq!(editor.result("workspace/executeCommand", actions[0]["command"].clone())["text"], "? A(?x)?\nA(a)");
}

#[test]
fn no_file_is_written_by_opening_editing_or_a_lens() {
    let mut editor = Editor::with(&[("old.csv", "kept\n"), ("lib.snlog", "A(b).\nask A(?x) into \"lib.csv\"")]);
    let text = "A(a). P(a, 0.5).\ndemo \"lib.snlog\"\nask A(?x) into \"old.csv\"\nsave \"kb.snlog\"\nsave-network \"n.bif\"\n\
                load-facts B \"old.csv\"\nask A(?y) into \"new.csv\"\nask A(?z) into \"/dev/stdout\"";
    editor.set("main.snlog", text);
    editor.diagnostics("main.snlog");
    let (shown, _) = click(&mut editor, "ask A(?z) into \"/dev/stdout\"", "Run");
    assert_mentions(&shown, &["A(a)\nA(b)\n", "only a run writes \"old.csv\""]);
    assert_eq!((std::fs::read_dir(&editor.root).unwrap().count(), editor.text("old.csv")), (2, "kept\n".to_owned()));
}

#[cfg(unix)]
#[test]
fn no_pipe_and_no_device_is_read() {
    let mut editor = Editor::with(&[]);
    assert!(std::process::Command::new("mkfifo").arg(editor.root.join("pipe.csv")).status().unwrap().success());
    editor
        .set("main.snlog", "load-facts A \"pipe.csv\"\nload-facts B \"/dev/stdin\"\nload-data c \"/dev/zero\"\nA(?x)?");
    assert_eq!(editor.faults("main.snlog"), NONE);
    assert_mentions(&click(&mut editor, "A(?x)?", "Run").0, &["reads no pipe"]);
    editor.set("main.snlog", "load \"pipe.csv\"\nload \"/dev/stdin\"\nA(?x)?");
    assert_eq!(editor.diagnostics("main.snlog").len(), 2);
    assert_eq!(editor.result("textDocument/definition", editor.at("main.snlog", "|pipe")), json!([]));
}

#[cfg(feature = "sqlite")]
#[test]
fn no_query_of_a_database_is_run_by_a_check() {
    let mut editor = Editor::with(&[]);
    editor.write("orders.data", include_bytes!("../typed/shell.db"));
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";
    editor.set("main.snlog", &format!("load-facts A \"orders.data\" query \"{endless}\"\nA(?x)?"));
    assert_eq!(editor.faults("main.snlog"), NONE);
}

static CALLS: AtomicUsize = AtomicUsize::new(0);

fn note_call() -> usize {
    println!("this must not reach the editor");
    CALLS.fetch_add(1, Ordering::Relaxed)
}

struct Launch;

impl Command for Launch {
    fn word(&self) -> &str {
        "launch"
    }

    fn run(&self, _: &mut Invocation<'_>) -> belfrog::Result<()> {
        note_call();
        Ok(())
    }
}

fn serve_with_own_procedures() -> ! {
    let mut kb = KnowledgeBase::new();
    kb.register_fn("Earlier", |_: &str| note_call() as u64).unwrap();
    kb.register_fn("Stuck", |_: &str| -> bool {
        loop {
            std::thread::park()
        }
    })
    .unwrap();
    kb.register_command(Launch);
    kb.tell("Given(a).").unwrap();
    std::process::exit(belfrog::cli::main_with(kb, ["own", "lsp", "--max-time", "2s"].map(Into::into).to_vec()).into())
}

/// The server is this test, in a second process.
#[test]
fn a_users_own_procedures_are_known_and_called_only_by_a_lens() {
    if std::env::var_os("BELFROG_TEST_SERVES").is_some() {
        serve_with_own_procedures();
    }
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.env("BELFROG_TEST_SERVES", "1").args(["a_users_own_procedures", "--nocapture"]);
    let mut editor = Editor::start(command, &[], json!({}));
    let text = "br-mode auto\nlaunch a\nrestore command(launch(a))\nA(a). ~B(a, 0). {A(?x), Earlier(?x, ?n)} &=> B(?x, ?n).\nA(b)!\n\
                expect B(a, ?n)\nB(?x, ?n)?\nwhy B(a, 0)\nlearn-chances from B\nclearkb\n?n = Earlier(a)?\nEarlier(?x, 1)?";
    editor.set("main.snlog", text);
    assert!(editor.faults("main.snlog").contains(&"unbound-argument Earlier(?x, 1)".to_owned()));

    editor.set("main.snlog", "Given(?x) and Earlier(?x, ?n)?\nStuck(a)?");
    assert_eq!(editor.faults("main.snlog"), NONE);
    let completions = editor.result("textDocument/completion", editor.at("main.snlog", "|Given"));
    assert_mentions(&completions.to_string(), &["Earlier(+,-)", "\"launch\"", "Given/1"]);
    let given = editor.at("main.snlog", "|Given");
    assert_mentions(&crate::rename::rename(&mut editor, given, "Taken").unwrap_err(), &["in no rule file"]);
    assert_mentions(&click(&mut editor, "Given(?x) and Earlier(?x, ?n)?", "Run").0, &["Earlier(a,0)"]);
    assert_eq!(click(&mut editor, "Stuck(a)?", "Run").1, 3);
}
