//! Text from outside reads and writes no file.

use std::ops::ControlFlow;
use std::path::Path;

use belfrog::{Checker, Command, FileAccess, Invocation, KnowledgeBase, Result, Script, Value};
use tempfile::TempDir;

use crate::cli::{folder_with, run_in};
use crate::library::assert_mentions;

const REFUSAL: &str = "may not read or write files";

/// Each statement that names a file, up to that name, and a file that suits it.
const USES: [(&str, &str); 6] = [
    ("load", "more.snlog"),
    ("demo", "more.snlog"),
    ("load-facts Row(a,b)", "rows.csv"),
    ("load-data t", "rows.csv"),
    ("load-network", "net.bif"),
    ("P(a). ask P(?x) into", "out.csv"),
];

const NETWORK: &str =
    "network n { }\nvariable a { type discrete [ 2 ] { yes, no }; }\nprobability ( a ) { table 0.5, 0.5; }\n";

fn files() -> TempDir {
    folder_with(&[
        ("more.snlog", "Secret(a)."),
        ("rows.csv", "a,b\n1,0\n0,1\n"),
        ("net.bif", NETWORK),
        ("out.csv", "old"),
    ])
}

fn naming(start: &str, path: &Path) -> String {
    format!("{start} {}", Value::from(path.to_str().unwrap()))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>) {
    assert_mentions(result.err().expect("a refusal").to_string(), &[REFUSAL]);
}

#[test]
fn text_uses_files_only_when_the_host_allows_it() {
    for (start, name) in USES {
        let (folder, mut kb) = (files(), KnowledgeBase::new());
        let statement = naming(start, &folder.path().join(name));
        let script = Script::bytes("request", statement.as_bytes()).unwrap();
        assert_refused(kb.tell(&statement));
        assert_refused(kb.fork().tell(&statement));
        assert_refused(kb.run(&script, |_| ControlFlow::Continue(())));
        assert_refused(kb.check(&[script], &mut Checker::default()).errors.pop().map_or(Ok(()), Err));
        assert_eq!(std::fs::read(folder.path().join("out.csv")).unwrap(), b"old");
        assert_eq!(kb.count("Secret(?x)").unwrap() + kb.count("Row(?x,?y)").unwrap(), 0);

        kb.set_file_access(FileAccess::All);
        kb.fork().tell(&statement).unwrap();
    }
    KnowledgeBase::new().tell("load bayes").unwrap();
}

#[test]
fn a_question_of_the_library_writes_nothing() {
    let (folder, mut kb) = (folder_with(&[]), KnowledgeBase::new());
    for start in ["Sum(1,1,?x) into", "Sum(1,1,?x)? into", "ask Sum(1,1,?x) into"] {
        let question = naming(start, &folder.path().join("out.csv"));
        assert!(kb.ask(&question).is_err() && kb.count(&question).is_err() && kb.why(&question).is_err());
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn a_rule_file_uses_files_unless_they_are_switched_off() {
    for (start, name) in USES {
        let (folder, mut kb) = (files(), KnowledgeBase::new());
        let main = folder.path().join("main.snlog");
        std::fs::write(&main, format!("{start} \"{name}\"")).unwrap();
        kb.fork().load(&main).unwrap();
        kb.set_file_access(FileAccess::None);
        assert_refused(kb.fork().load(&main));
        kb.load(folder.path().join("more.snlog")).unwrap();
    }
}

/// Gets at a file in the way that its word says, and hides any failure.
struct Peek(&'static str);

impl Command for Peek {
    fn word(&self) -> &str {
        self.0
    }

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<()> {
        let [Value::Text(name)] = invocation.arguments() else { panic!("no file") };
        match self.0 {
            "by-path" => _ = std::fs::write(invocation.path(name), "Changed(a)."),
            "by-read" => _ = invocation.read(name),
            _ => invocation.tell(naming("load", Path::new(&**name))),
        }
        Ok(())
    }
}

#[test]
fn a_command_has_the_access_of_the_statement_that_calls_it() {
    for word in ["by-path", "by-read", "by-tell"] {
        let (folder, mut kb) = (files(), KnowledgeBase::new());
        kb.register_command(Peek(word));
        let [main, more] = ["main.snlog", "more.snlog"].map(|name| folder.path().join(name));
        assert_refused(kb.tell(&naming(word, &more)));
        assert_eq!(std::fs::read(&more).unwrap(), b"Secret(a).");
        std::fs::write(&main, naming(word, &more)).unwrap();
        kb.load(&main).unwrap();
        assert_eq!(kb.count("Secret(a)").unwrap(), usize::from(word == "by-tell"));
    }
}

#[test]
fn no_files_gives_one_refusal_whether_or_not_a_file_exists() {
    let mut statements = USES.map(|(start, name)| format!("{start} \"{name}\"\n")).to_vec();
    statements.push("P(a). ask P(?x) into \"rows.csv\"\nload-facts Row \"rows.csv\"\n".to_owned());
    for statement in statements {
        for arguments in [&["run", "main.snlog"][..], &["run", "-"], &["check", "main.snlog"], &["main.snlog"], &[]] {
            let [present, absent] = [files(), folder_with(&[])].map(|folder| {
                std::fs::write(folder.path().join("main.snlog"), &statement).unwrap();
                let ran = run_in(&folder, &[arguments, &["--no-files"]].concat(), &statement);
                (ran.status, ran.out, ran.errors)
            });
            assert_eq!(present, absent);
            assert_eq!(present.0, Some(1));
            assert_mentions(present.2, &[REFUSAL, "--no-files"]);
        }
    }
    let ran = run_in(&files(), &["draw", "rules", "--no-files", "-e", "load \"more.snlog\""], "");
    assert_mentions(ran.errors, &[REFUSAL]);
}

#[test]
fn no_files_leaves_the_command_line_and_the_libraries() {
    let folder = folder_with(&[("p.snlog", "load bayes\naskcount Edge(?x,?y)"), ("data/Edge.facts", "a\tb\n")]);
    let out = run_in(&folder, &["run", "p.snlog", "--facts", "data", "--no-files"], "").clean();
    assert_eq!(out, "? askcount Edge(?x,?y)\n1\n");
}
