//! The `belfrog` program, as a shell user meets it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::library::assert_mentions;

/// What one run printed, and its exit status.
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub errors: String,
}

impl Ran {
    /// The output of a run that must have had nothing to complain of.
    #[track_caller]
    pub fn clean(self) -> String {
        assert_eq!((self.status, &*self.errors), (Some(0), ""));
        self.out
    }
}

pub fn program(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_belfrog"));
    command
        .env_remove("CLICOLOR_FORCE")
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

pub fn run_in(folder: &TempDir, arguments: &[&str], input: &str) -> Ran {
    let mut child = program(arguments).current_dir(folder).spawn().unwrap();
    // A run that ends early need not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { status: output.status.code(), out, errors }
}

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// Runs statements from standard input, in an empty folder.
pub fn run(options: &[&str], statements: &str) -> Ran {
    run_in(&folder_with(&[]), &[&["run", "-"], options].concat(), statements)
}

#[test]
fn files_run_in_order_and_then_each_statement() {
    let folder = folder_with(&[("a.snlog", "N(1). askcount N(?x)"), ("b.snlog", "N(3). askcount N(?x)")]);
    let arguments = ["run", "-e", "N(4).", "a.snlog", "-", "b.snlog", "-e", "askcount N(?x)"];
    let out = run_in(&folder, &arguments, "N(2). askcount N(?x)").clean();
    assert_eq!(out, [1, 2, 3, 4].map(|count| format!("? askcount N(?x)\n{count}\n")).concat());
}

#[test]
fn paths_start_from_the_rule_file() {
    let folder = folder_with(&[
        ("kb/main.snlog", "load \"parts/quiet.snlog\"\ndemo \"parts/loud.snlog\"\n"),
        ("kb/parts/quiet.snlog", "load-facts Edge \"edges.tsv\"\nEdge(?x,?y)?"),
        ("kb/parts/loud.snlog", "Edge(a,?y)?"),
        ("kb/parts/edges.tsv", "a\tb\nc\td\n"),
    ]);
    assert_eq!(run_in(&folder, &["run", "kb/main.snlog"], "").clean(), "? Edge(a,?y)?\nEdge(a,b)\n");
}

#[test]
fn facts_come_from_each_facts_file_of_a_folder() {
    let files = [("data/Edge.facts", "a\t007\n"), ("data/Name.facts", "007\tJames \"B\"\n"), ("data/notes.txt", "x")];
    let folder = folder_with(&files);
    let question = "askwh Edge(a,?id) and Name(?id,?name)";
    let out = run_in(&folder, &["run", "--facts", "data", "-e", question], "").clean();
    assert_eq!(out, format!("? {question}\n?id=\"007\",?name=\"James \\\"B\\\"\"\n"));
    for (name, cause) in [(".", "no .facts file"), ("absent", "can't read absent")] {
        let ran = run_in(&folder, &["run", "--facts", name, "-e", question], "");
        assert_eq!(ran.status, Some(1));
        assert_mentions(ran.errors, &[cause]);
    }
}

#[test]
fn threads_change_no_output() {
    let statements = "all(x,y)({Between(1,150,x), Between(1,150,y), Less(x,y)} &=> Pair(x,y)). ask Pair(?x,?y)";
    let [one, three] = ["1", "3"].map(|threads| run(&["--threads", threads], statements).clean());
    assert_eq!(one.lines().count(), 1 + 150 * 149 / 2);
    assert!(one == three);
}

#[test]
fn uvbr_keeps_variables_apart() {
    let statements = "Child({a,b},m). all(x,y,p)({Child(x,p), Child(y,p)} &=> Sibling(x,y)). ask Sibling(a,?y)";
    assert_eq!(run(&[], statements).clean(), "? ask Sibling(a,?y)\nSibling(a,a)\nSibling(a,b)\n");
    assert_eq!(run(&["--uvbr"], statements).clean(), "? ask Sibling(a,?y)\nSibling(a,b)\n");
}

const AWKWARD: &str = r#"V({"a,b", "say \"hi\"", "two\nlines", "007", "", café, "=1+1", -0.50, f(x,"y z")}). ~V(no)."#;

#[test]
fn text_output_reads_back_as_the_same_terms() {
    let out = run(&["-e", "V(?x)?"], AWKWARD).clean();
    let expected = r#"? V(?x)?
V(-0.5)
V("")
V("007")
V("=1+1")
V("a,b")
V(café)
V("say \"hi\"")
V("two\nlines")
V(f(x,"y z"))
~V(no)
"#;
    assert_eq!(out, expected);
    let facts: String = out.lines().skip(1).map(|answer| format!("{answer}.\n")).collect();
    assert_eq!(run(&["-e", "V(?x)?"], &facts).clean(), expected);
}

#[test]
fn json_output_is_one_object_a_line() {
    let out =
        run(&["--format", "json", "-e", "V(?x)?", "-e", "V(\"a\\\\b\")?", "-e", "askcount V(?x)"], AWKWARD).clean();
    let replies: Vec<serde_json::Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let found = replies[0]["answers"].as_array().unwrap();
    let values: serde_json::Value = found.iter().map(|answer| answer["bindings"]["x"].clone()).collect();
    assert_eq!(
        values,
        json!([-0.5, "", "007", "=1+1", "a,b", "café", "say \"hi\"", "two\nlines", "f(x,\"y z\")", "no"])
    );
    assert_eq!(found[9], json!({"wff": "~V(no)", "holds": false, "bindings": {"x": "no"}}));
    let rest =
        [json!({"question": "V(\"a\\\\b\")?", "answers": []}), json!({"question": "askcount V(?x)", "count": 9})];
    assert_eq!(replies[1..], rest);
}

#[test]
fn json_numbers_keep_every_digit() {
    let out = run(&["--format", "json"], "Sum(1e30, 0.1, ?x)?").clean();
    assert_mentions(out, &[r#""bindings":{"x":1000000000000000000000000000000.1}"#]);
}

#[test]
fn csv_output_has_the_true_bindings_and_no_live_formula() {
    let out = run(&["--format", "csv", "-e", "V(?x)?"], AWKWARD).clean();
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(out.as_bytes()).into_records();
    let cells: Vec<String> = rows.map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(cells, ["x", "-0.5", "", "'007", "'=1+1", "a,b", "café", "say \"hi\"", "two\nlines", "f(x,\"y z\")"]);
}

#[test]
fn answers_are_ranked_cut_and_written() {
    let rules = "Score(ann,9). Score(bo,10). Score(\"c, d\",9.5). Score(di,-1).
        askwh Score(?who,?n) order-by ?n limit 2
        ask Score(?who,?n) order-by ?n desc limit 3 into \"top.csv\"
        load-facts Top(n, who) \"top.csv\"
        ask Top(9.5,?who)";
    let folder = folder_with(&[("kb/main.snlog", rules)]);
    let out = run_in(&folder, &["run", "kb/main.snlog"], "").clean();
    let lines: Vec<&str> = out.lines().filter(|line| !line.starts_with("? ")).collect();
    assert_eq!(lines, ["?who=di,?n=-1", "?who=ann,?n=9", "; rows written: 3", "Top(9.5,\"c, d\")"]);
    assert_eq!(
        std::fs::read_to_string(folder.path().join("kb/top.csv")).unwrap(),
        "who,n\nbo,10\n\"c, d\",9.5\nann,9\n"
    );
}

#[test]
fn a_question_can_stop_early_in_an_infinite_model() {
    let out = run(&[], "N(0). all(x,y)({N(x), Sum(x,1,y)} &=> N(y)). N(?x)? (3)").clean();
    assert_eq!(out, "? N(?x)? (3)\nN(0)\nN(1)\nN(2)\n");
}

#[test]
fn a_profile_goes_to_standard_error() {
    let statements = "A({1,2,3}).\nall(x,y)({A(x), Sum(x,1,y)} &=> B(y)).\naskcount B(?y)";
    let ran = run(&["--profile"], statements);
    assert_eq!((ran.status, &*ran.out), (Some(0), "? askcount B(?y)\n3\n"));
    assert_mentions(ran.errors, &["<stdin>:2", "Sum"]);
    let report: serde_json::Value =
        serde_json::from_str(&run(&["--profile", "--format", "json"], statements).errors).unwrap();
    let sum = &report["profile"]["procedures"][0];
    assert_eq!((&sum["name"], &sum["calls"]), (&json!("Sum/3"), &json!(3)));
}

#[test]
fn faults_in_the_input_exit_with_1_and_limits_with_3() {
    for (statements, status, parts) in [
        ("load \"absent.snlog\"", 1, &["can't read absent.snlog", "<stdin>:1:1"][..]),
        ("load-facts Edge \"absent.tsv\"", 1, &["can't read absent.tsv"]),
        ("Bird(robin)?\nBird(emu,).", 1, &["<stdin>:2:10", "Bird(emu,)."]),
        ("Diff(?a,?b,3)?", 1, &["Diff(+,+,-)"]),
        ("all(x,y)({A(x), Less(x,y)} &=> B(x)).", 1, &["Less(+,+)"]),
        ("Product(0,?x,0)?", 1, &["Product(0,_,0) failed"]),
        ("A(1). {A(?x), count(y)(B(y) : 0)} &=> B(?x). B(1)?", 1, &["a cycle through `count`"]),
        ("A(1). ask A(?x) order-by ?y", 1, &["?y"]),
        ("A(1). ask A(?x) into \"absent/out.csv\"", 1, &["can't write absent/out.csv"]),
        ("Between(1,1e12,?x)?", 3, &["limit"]),
        ("A(1e10001).", 3, &["limit"]),
    ] {
        let ran = run(&[], statements);
        assert_eq!((ran.status, &*ran.out), (Some(status), ""), "{statements}");
        assert_mentions(ran.errors, parts);
    }
}

#[test]
fn a_missing_file_runs_nothing() {
    let ran = run_in(&folder_with(&[("a.snlog", "a?")]), &["run", "a.snlog", "absent.snlog"], "");
    assert_eq!((ran.status, &*ran.out), (Some(1), ""));
    assert_mentions(ran.errors, &["can't read absent.snlog"]);
}

#[test]
fn answers_before_an_error_are_printed_and_notes_stay_apart() {
    let ran = run(&[], "Sum(a,b,c). Sum(a,b,?x)? Less(?x,1)? Sum(a,b,c)?");
    assert_eq!((ran.status, &*ran.out), (Some(1), "? Sum(a,b,?x)?\nSum(a,b,c)\n"));
    assert_mentions(ran.errors, &["note: Sum/3", "error: Less"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = folder_with(&[]);
    for arguments in
        [&["run"][..], &["run", "-", "--format", "xml"], &["run", "-", "--threads", "0"], &["run", "--fast"]]
    {
        let ran = run_in(&folder, arguments, "");
        assert_eq!((ran.status, &*ran.out), (Some(2), ""), "{arguments:?}");
        assert_mentions(ran.errors, &["--help"]);
    }
    assert_mentions(run_in(&folder, &["run", "--help"], "").clean(), &["--facts", "--format"]);
    assert_mentions(run_in(&folder, &["--version"], "").clean(), &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn lisp_ends_only_its_own_file() {
    let folder = folder_with(&[
        ("a.snlog", "N(1).\nload \"inner.snlog\"\nN(3).\nlisp\nN(0)."),
        ("inner.snlog", "N(2).\nlisp\n(format t \"done\")"),
        ("b.snlog", "N(4).\nexpect-count 4 N(?x)\nexpect N(5)"),
    ]);
    for command in [&["run"][..], &["check"], &[]] {
        let ran = run_in(&folder, &[command, &["a.snlog", "b.snlog"]].concat(), "");
        assert_eq!((ran.status, ran.errors.matches("error:").count()), (Some(4), 1), "{}", ran.errors);
        assert_mentions(ran.errors, &["b.snlog:3"]);
    }
    assert_eq!(run_in(&folder, &[], "demo \"inner.snlog\"\naskcount N(?x)\nlisp\naskcount N(?x)\n").clean(), "1\n");
}

#[test]
fn the_examples_are_the_rule_files_that_need_no_data() {
    let folder = folder_with(&[]);
    let listing = run_in(&folder, &["example"], "").clean();
    let listed: Vec<&str> = listing.lines().filter_map(|line| line.split(' ').next()).collect();
    let mut standalone = Vec::new();
    for path in std::fs::read_dir("rules").unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        if path.extension().is_some_and(|end| end == "snlog") && run(&[], &text).status == Some(0) {
            assert_eq!(run_in(&folder, &["example", name], "").clean(), text);
            standalone.push(name.to_owned());
        }
    }
    standalone.sort();
    assert_eq!(listed, standalone);
    assert_mentions(run_in(&folder, &["example", "cancre"], "").errors, &["similar value", "cancer"]);
}

#[test]
fn shells_get_completions() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = run_in(&folder_with(&[]), &["completions", shell], "").clean();
        assert_mentions(script, &["belfrog", "deny-warnings", "posterior"]);
    }
}

#[test]
fn a_misspelt_command_is_not_taken_for_a_file() {
    let ran = run_in(&folder_with(&[]), &["chek", "a.snlog"], "");
    assert_eq!(ran.status, Some(2));
    assert_mentions(ran.errors, &["did you mean 'check'"]);
}
