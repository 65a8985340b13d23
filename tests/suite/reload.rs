//! `reload`, at a prompt that is fed through a pipe while its files change.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};

use tempfile::TempDir;

use crate::cli::{folder_with, program, run_in};
use crate::library::assert_mentions;

struct Prompt {
    folder: TempDir,
    child: Child,
    out: BufReader<ChildStdout>,
}

impl Prompt {
    fn open(files: &[(&str, &str)], arguments: &[&str]) -> Self {
        let folder = folder_with(files);
        let mut child = program(arguments).current_dir(&folder).spawn().unwrap();
        let out = BufReader::new(child.stdout.take().unwrap());
        let mut prompt = Self { folder, child, out };
        prompt.enter("unlabeled");
        prompt
    }

    /// Types lines, and returns what they print, with spaces for line breaks.
    fn enter(&mut self, lines: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{lines}\naskcount Between(1,987,?x)").unwrap();
        let lines = self.out.by_ref().lines().map(Result::unwrap);
        lines.take_while(|line| line != "987").collect::<Vec<_>>().join(" ")
    }

    fn edit(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// Returns what went to standard error.
    fn close(self) -> String {
        String::from_utf8(self.child.wait_with_output().unwrap().stderr).unwrap()
    }
}

#[test]
fn files_are_read_again_and_what_was_typed_stays() {
    let files = [
        ("main.snlog", "load \"in/inner.snlog\"\nA(1). A(2). A(?x) => B(?x)."),
        ("in/inner.snlog", "A(inner)."),
        ("demo.snlog", "A(demo).\nA(?x)?"),
        ("rows.csv", "x\nrow\n"),
        ("facts/A.facts", "flag\n"),
    ];
    let mut prompt = Prompt::open(&files, &["main.snlog", "--facts", "facts"]);
    prompt.enter("demo \"demo.snlog\"\nload-facts A(x) \"rows.csv\"\nA(typed).\nretract A(2)\nA(?x) => C(?x).");
    prompt.edit("main.snlog", "load \"in/inner.snlog\"\nA(2). A(3).");
    prompt.edit("in/inner.snlog", "A(inner2).");
    prompt.edit("demo.snlog", "A(demo2).\nA(?x)?");
    prompt.edit("rows.csv", "x\nrow2\n");
    prompt.edit("facts/A.facts", "flag2\n");
    for _ in 0..2 {
        assert_eq!(prompt.enter("reload\nC(?x)?"), "C(3) C(demo2) C(flag2) C(inner2) C(row2) C(typed)");
    }
    assert_eq!(prompt.enter("B(?x)?"), "; unknown");
    assert_mentions(prompt.close(), &["nothing defines `B`"]);
}

#[test]
fn an_error_leaves_everything_as_it_was() {
    let mut prompt = Prompt::open(&[("a.snlog", "load math\nA(1).")], &["a.snlog"]);
    prompt.enter("A(2).\n{A(?x), ?y = Abs(?x)} &=> B(?y).");
    for faulty in ["A(3). A(", "clearkb\nA(3).\nload \"absent.snlog\"", "A(3)."] {
        prompt.edit("a.snlog", faulty);
        assert_eq!(prompt.enter("reload\nB(?x)?\nAbs(-1,?x)?"), "B(1) B(2) Abs(-1,1)");
    }
    prompt.edit("a.snlog", "load math\nA(4).");
    assert_eq!(prompt.enter("reload\nB(?x)?"), "B(2) B(4)");
    assert_eq!(prompt.close().matches("the knowledge base is as it was").count(), 3);
}

#[test]
fn a_file_that_failed_is_tried_again_and_bars_nothing() {
    let mut prompt = Prompt::open(&[("a.snlog", "A(1"), ("b.snlog", "A(")], &["a.snlog"]);
    prompt.enter("load \"b.snlog\"\nload \"typo.snlog\"\nA(x: 1).");
    prompt.edit("a.snlog", "declare A(x)\nA(2).");
    assert_eq!(prompt.enter("reload\nA(?x)?"), "A(2)");
    prompt.edit("b.snlog", "A(3).");
    assert_eq!(prompt.enter("reload\nA(?x)?"), "A(2) A(3)");
    assert_eq!(prompt.close().matches("still does not load").count(), 1);
}

#[test]
fn nothing_is_written_or_answered_again_but_warnings_come() {
    let rules = "A(1).\nask A(?x) into \"out.csv\"\nsave \"kb.snlog\"\nA(?x)?\nA(2)!\n";
    let mut prompt = Prompt::open(&[("a.snlog", rules)], &["a.snlog"]);
    prompt.enter("save \"typed.snlog\"\nall(x,unused)(A(x) => B(x)).");
    let written = ["out.csv", "kb.snlog", "typed.snlog"].map(|name| prompt.folder.path().join(name));
    written.iter().for_each(|path| fs::remove_file(path).unwrap());
    prompt.edit("a.snlog", &format!("{rules}all(x,idle)(A(x) => C(x)).\nexpect A(5)"));
    assert_eq!(prompt.enter("reload"), "");
    assert!(!written.iter().any(|path| path.exists()));
    let errors = prompt.close();
    assert_eq!((errors.matches("warning: ").count(), errors.matches("error: ").count()), (2, 1), "{errors}");
}

#[test]
fn labels_keep_their_meaning() {
    let mut prompt = Prompt::open(&[("a.snlog", "A(1). A(2).")], &["a.snlog"]);
    prompt.enter("normal\nretract wff1");
    prompt.edit("a.snlog", "A(0). A(2). A(1).");
    assert_eq!(prompt.enter("reload\nA(?x)?"), "wff3!: A(0) wff2!: A(2)");
    assert_eq!(prompt.enter("retract wff3\nreload\nA(?x)?"), "wff2!: A(2)");
    assert_eq!(prompt.close(), "");
}

#[test]
fn tables_contexts_and_clearkb() {
    let mut prompt = Prompt::open(&[("a.snlog", "A(1)."), ("d.csv", "wet,day\nyes,1\nno,2\n")], &["a.snlog"]);
    prompt.enter("clearkb\nload-data d \"d.csv\"\nset-context c {A(2)}\nset-default-context c");
    prompt.edit("a.snlog", "A(");
    prompt.edit("d.csv", "wet,day\nyes,1\nyes,2\nyes,3\nno,4\n");
    assert_mentions(prompt.enter("reload\nA(?x)?\naskwh Posterior(d, wet, {}, ?p)"), &["A(2) ?p=0.75"]);
    assert_eq!(prompt.close(), "");
}

#[test]
fn a_saved_file_may_be_loaded_changed_saved_and_reloaded() {
    let mut prompt = Prompt::open(&[], &[]);
    prompt.enter("A({1,2}).\nsave \"kb.snlog\"\nclearkb\nload \"kb.snlog\"\nretract A(1)\nA(3).\nsave \"kb.snlog\"");
    assert_eq!(prompt.enter("reload\nsave \"kb.snlog\"\nA(?x)?"), "A(2) A(3)");
    assert_eq!(prompt.close(), "");
}

#[test]
fn it_is_an_error_anywhere_else() {
    let folder = folder_with(&[("a.snlog", "A(1).\nreload\n")]);
    for (arguments, input) in [
        (&["run", "a.snlog"][..], ""),
        (&["check", "a.snlog"], ""),
        (&["run", "-e", "reload"], ""),
        (&["a.snlog"], ""),
        (&[], "load \"a.snlog\"\n"),
    ] {
        let ran = run_in(&folder, arguments, input);
        assert_eq!(ran.status, Some(1));
        assert_mentions(ran.errors, &["only when it is typed at the prompt"]);
    }
}
