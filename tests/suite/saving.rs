//! `save`: what comes back, which files it replaces, and the files of earlier releases.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use belfrog::host::{Fill, OutputPath, SystemHost};
use belfrog::{Code, Command, Host, Invocation, KnowledgeBase, Library, Value};
use tempfile::TempDir;

use crate::cli::{Ran, folder_with, run_in};
use crate::library::{answers, assert_mentions, told};

const SAVE: &str = "save \"kb.snlog\"";
const COIN: &str =
    "network n {}\nvariable coin { type discrete [2] { heads, tails }; }\nprobability (coin) { table 0.4, 0.6; }\n";

fn run(folder: &TempDir, statements: &str) -> Ran {
    run_in(folder, &["run", "-"], statements)
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// Saves what `statements` give, and runs `questions` after loading that. Saving again must change nothing.
#[track_caller]
fn after_loading(folder: &TempDir, statements: &str, questions: &str) -> Ran {
    let ran = run(folder, &format!("{statements}\n{SAVE}"));
    assert_eq!(ran.status, Some(0), "{}", ran.errors);
    let saved = read(folder, "kb.snlog");
    assert_eq!(run(folder, &format!("load \"kb.snlog\"\n{SAVE}")).status, Some(0));
    assert_eq!(read(folder, "kb.snlog"), saved);
    run(folder, &format!("load \"kb.snlog\"\n{questions}"))
}

/// Nothing in this folder may change: it stands for the files that users keep.
#[test]
fn a_file_of_format_1_still_loads_and_may_be_replaced() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved/format-1");
    let names = ["kb.snlog", "days.csv", "questions.snlog", "answers.txt"];
    let texts = names.map(|name| fs::read_to_string(sample.join(name)).unwrap());
    let folder = folder_with(&names.into_iter().zip(texts.iter().map(String::as_str)).collect::<Vec<_>>());
    let ran = run_in(&folder, &["run", "kb.snlog", "questions.snlog"], "");
    assert_eq!((ran.status, &ran.out), (Some(0), &texts[3]), "{}", ran.errors);
    for (question, cause) in [("sum(a)(Sale(_,a) : ?s)?", "equal"), ("sum(w)(Weighs(_,w) : ?s)?", "heavy")] {
        let ran = run_in(&folder, &["run", "kb.snlog", "-e", question], "");
        assert_eq!(ran.status, Some(1));
        assert_mentions(ran.errors, &[cause]);
    }
    assert_eq!(run_in(&folder, &["run", "kb.snlog", "-e", SAVE], "").status, Some(0));
}

#[test]
fn dates_in_a_file_of_format_1_keep_their_flaws() {
    let folder = folder_with(&[("dates.snlog", include_str!("../saved/format-1/dates.snlog"))]);
    for (key, cause) in [("?day", "`day:date`"), ("?paid", "due.csv:3")] {
        let ran =
            run(&folder, &format!("load \"dates.snlog\"\naskcount P(k: ?k)\nask P(?k, ?day, ?paid) order-by {key}"));
        assert_eq!((ran.status, ran.out.lines().nth(1)), (Some(1), Some("3")));
        assert_mentions(ran.errors, &[cause]);
    }
}

#[test]
fn loaded_rows_need_no_file_and_keep_their_names() {
    let folder = folder_with(&[("a.csv", "part,cost\nnail,2\nglue,3\n"), ("b.csv", "item,price\npin,7\n")]);
    let statements = "load-facts P(#row, part, cost) \"a.csv\"\nload-facts P(#row, item, price) \"b.csv\"\n\
        P(\"#row\": ?r, price: ?c) => Costs(?r, ?c).\nretract P(_, glue, _)";
    after_loading(&folder, statements, "").clean();
    fs::remove_file(folder.path().join("a.csv")).unwrap();
    let out = run(&folder, "load \"kb.snlog\"\naskwh P(part: ?p)\naskcount Costs(?r, ?c)").clean();
    assert_eq!(out, "? askwh P(part: ?p)\n?p=nail\n?p=pin\n? askcount Costs(?r, ?c)\n2\n");
}

#[test]
fn a_name_that_ends_in_a_hyphen_subtracts_nothing() {
    let ran =
        after_loading(&folder_with(&[]), "A(0). A(\"1-\"(1)). \"1-\"(1).", "expect A(\"1-\"(1))\nexpect \"1-\"(1)");
    ran.clean();
}

#[test]
fn a_question_that_a_flaw_refuses_is_still_refused() {
    let files =
        [("equal.csv", "k,v\na,1\na,1\nb,2\n"), ("word.csv", "k,v\na,1\nb,lots\nc,2\n"), ("more.csv", "k,v\nb,2\n")];
    let sum = "sum(v)(P(_,v) : ?s)?";
    let load = |name: &str| format!("load-facts P(k, v) \"{name}.csv\"\n");
    for (before, after, cause) in
        [("equal", "", "equal.csv"), ("word", "", "word.csv:3"), ("more", "equal", "equal.csv")]
    {
        let after = if after.is_empty() { String::new() } else { load(after) + "retract P(a, 1)\n" };
        let ran = after_loading(&folder_with(&files), &load(before), &(after + sum));
        assert_eq!(ran.status, Some(1), "{}", ran.out);
        assert_mentions(ran.errors, &[cause]);
    }
    let cured = after_loading(&folder_with(&files), &(load("equal") + "retract P(a, 1)\nP(a, 1)."), sum);
    assert_mentions(cured.clean(), &[": 3)"]);
}

#[test]
fn dates_that_stayed_text_still_have_no_order() {
    let folder = folder_with(&[("due.csv", "k,day\na,12/1/2023\nb,2/13/2024\n")]);
    let ran = after_loading(&folder, "load-facts P(k, day) \"due.csv\"", "ask P(?k, ?day) order-by ?day");
    assert_eq!(ran.status, Some(1), "{}", ran.out);
    assert_mentions(ran.errors, &["due.csv", ":date"]);
}

#[test]
fn bins_come_back() {
    let folder =
        folder_with(&[("main.snlog", "load-data t \"t.csv\"\nbin-column t x 2"), ("t.csv", "x\n10\n20\n30\n")]);
    run_in(&folder, &["run", "main.snlog", "-e", "save \"kb.snlog\""], "").clean();
    let out = run_in(&folder, &["run", "kb.snlog", "-e", "MostLikely(t, x, {}, ?bin)?"], "").clean();
    assert_mentions(out, &["MostLikely(t,x,{},1)"]);
}

#[test]
fn tables_and_networks_come_back_from_another_folder() {
    let folder = folder_with(&[
        (
            "in/main.snlog",
            "load bayes\nload-data days \"data/days.csv\"\ndefine-data few days columns(wet)\nload-network \"coin.bif\"",
        ),
        ("in/data/days.csv", "wet,rain\nyes,yes\nyes,no\nno,no\nyes,yes\n"),
        ("in/coin.bif", COIN),
        ("out/deep/keep", ""),
    ]);
    let questions = ["-e", "Posterior(few, wet, {}, ?p)?", "-e", "Bel(coin(heads), ?p)?"];
    let before =
        run_in(&folder, &[&["run", "in/main.snlog", "-e", "save \"out/deep/kb.snlog\""], &questions[..]].concat(), "");
    let before = before.clean();
    assert_mentions(&before, &["0.75", "0.4"]);
    fs::remove_file(folder.path().join("in/coin.bif")).unwrap();
    assert_eq!(run_in(&folder, &[&["run", "out/deep/kb.snlog"], &questions[..]].concat(), "").clean(), before);
    assert_mentions(read(&folder, "out/deep/kb.snlog"), &["\nload bayes\n", "\"../../in\""]);
}

#[test]
fn what_plugins_asserted_is_neither_doubled_nor_brought_back() {
    struct Tally;
    impl Command for Tally {
        fn word(&self) -> &str {
            "tally"
        }

        fn run(&self, invocation: &mut Invocation<'_>) -> belfrog::Result<()> {
            let count = invocation.state::<u32>().map_or(1, |count| count + 1);
            invocation.set_state(count);
            invocation.assert(Value::apply("Count", [count]));
            Ok(())
        }
    }
    let fresh = || {
        let mut kb = KnowledgeBase::new();
        kb.register_library(Library::new("own").command(Tally).rules("tally\nA(1). A(?x) => B(?x). A(?x) => C(?x)."))
            .unwrap();
        kb
    };
    let folder = folder_with(&[]);
    let (mut kb, mut loaded) = (fresh(), fresh());
    kb.tell("load own\ntally\nclearkb\nload own\ntally\nretract Count(1)\nretract A(?x) => B(?x)").unwrap();
    kb.save(folder.path().join("kb.snlog")).unwrap();
    loaded.load(folder.path().join("kb.snlog")).unwrap();
    loaded.tell("tally").unwrap();
    assert_eq!(
        ["Count(?n)", "B(?x)", "C(?x)"].map(|asked| answers(&mut loaded, asked)),
        ["Count(2) Count(3)", "", "C(1)"]
    );
}

#[test]
fn nothing_is_revised_while_the_file_loads() {
    let folder = folder_with(&[]);
    let statements =
        "A. ~A.\nset-context calm\nset-default-context calm\nbr-mode auto\nset-default-context default-defaultct";
    let ran = after_loading(&folder, statements, "load \"kb.snlog\"\nA?\nbr-mode");
    assert_eq!(ran.out, "? A?\nA\n~A\n");
    assert_mentions(ran.errors, &["br-mode is auto"]);
}

#[test]
fn the_labels_of_the_prompt_are_saved_only_if_they_were_asked_for() {
    let folder = folder_with(&[]);
    for (mode, expected) in [("", "? A?\nA\n"), ("normal\n", "? A?\nwff1!: A\n")] {
        run_in(&folder, &[], &format!("{mode}A.\n{SAVE}\n")).clean();
        assert_eq!(run_in(&folder, &["run", "kb.snlog", "-e", "A?"], "").clean(), expected);
    }
}

#[test]
fn it_replaces_only_what_it_wrote() {
    let folder = folder_with(&[]);
    run(&folder, &format!("A(\"x y\").\n{SAVE}")).clean();
    let saved = read(&folder, "kb.snlog");
    for (name, text, cause) in [
        ("mine.snlog", "A(1).\n".to_owned(), "not written by `save`"),
        ("rows.csv", saved.clone(), "only rule files"),
        ("a.snlog", saved.replace("x y", "xy"), "edited"),
        ("b.snlog", saved.clone() + "B(1).\n", "edited"),
        ("c.snlog", saved.replace("y\").", "y\"). ; checked"), "edited"),
        ("d.snlog", saved[..saved.len() - 30].to_owned(), "edited"),
        ("e.snlog", saved.replace("format 1", "format 2"), "later release"),
    ] {
        fs::write(folder.path().join(name), &text).unwrap();
        for command in ["run", "check"] {
            let ran = run_in(&folder, &[command, "-e", &format!("save \"{name}\"")], "");
            assert_eq!((ran.status, &read(&folder, name)), (Some(1), &text));
            assert_mentions(ran.errors, &[cause]);
        }
    }
    assert_mentions(run_in(&folder, &["run", "--no-files", "-e", SAVE], "").errors, &["may not read or write"]);
    assert_eq!(told("A.").tell(SAVE).unwrap_err().code(), Code::FILE_ACCESS_DENIED);
}

#[test]
fn fmt_and_line_ends_are_no_edits() {
    let folder = folder_with(&[]);
    let rules =
        "load bayes\ndeclare B(x, y: number)\nB(f(a, ~g(\"; \\\\\")), -1). all(x)({B(x,_), ~C(x)} &=> D({x, 1})).";
    run(&folder, &format!("{rules}\n{SAVE}"));
    run_in(&folder, &["fmt", "--check", "kb.snlog"], "").clean();
    run(&folder, &format!("{rules}\nLong({}).\n{SAVE}", ["abcdefghij"; 20].join(",")));
    let saved = read(&folder, "kb.snlog");
    run_in(&folder, &["fmt", "kb.snlog"], "");
    let formatted = read(&folder, "kb.snlog");
    assert_ne!(formatted, saved);
    fs::write(folder.path().join("kb.snlog"), format!("\u{feff}{}", formatted.replace('\n', "\r\n"))).unwrap();
    assert_eq!(run(&folder, &format!("load \"kb.snlog\"\n{SAVE}")).status, Some(0));
    assert_eq!(read(&folder, "kb.snlog"), saved);
}

#[test]
fn a_file_that_did_not_load_is_not_saved_over() {
    let folder = folder_with(&[("days.csv", "wet,rain\nyes,no\nno,no\n")]);
    run(&folder, &format!("load-data days \"days.csv\" header\nA(1).\n{SAVE}")).clean();
    let saved = read(&folder, "kb.snlog");
    fs::remove_file(folder.path().join("days.csv")).unwrap();
    let ran = run_in(&folder, &["kb.snlog"], &format!("askcount A(?x)\n{SAVE}\n"));
    assert_eq!((&*ran.out, read(&folder, "kb.snlog")), ("1\n", saved));
    assert_mentions(ran.errors, &["did not load to its end"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_and_must_lead_to_a_saved_file() {
    let folder = folder_with(&[("days.csv", "wet,rain\nyes,no\nno,no\n"), ("far/keep", "")]);
    for (link, file) in [("kb.snlog", "far/real.snlog"), ("rows.snlog", "days.csv")] {
        std::os::unix::fs::symlink(file, folder.path().join(link)).unwrap();
    }
    let out = after_loading(&folder, "load-data days \"days.csv\" header", "Posterior(days, wet, {}, ?p)?").clean();
    assert_mentions(out, &["0.5"]);
    assert!(folder.path().join("kb.snlog").is_symlink());
    assert_mentions(run(&folder, "save \"rows.snlog\"").errors, &["is a link to"]);
}

#[test]
fn check_and_draw_write_nothing() {
    let folder =
        folder_with(&[("a.snlog", "A(1). A(?x) => B(?x).\nsave \"kb.snlog\"\nclearkb\nload \"kb.snlog\"\nB(?x)?")]);
    let ran = run_in(&folder, &["check", "a.snlog"], "");
    assert_eq!(ran.status, Some(0));
    assert_mentions(ran.errors, &["only a run writes"]);
    run_in(&folder, &["draw", "rules", "a.snlog"], "");
    assert!(!folder.path().join("kb.snlog").exists());
    assert_eq!(run_in(&folder, &["run", "a.snlog"], "").clean(), "? B(?x)?\nB(1)\n");
}

#[test]
fn check_blames_nothing_on_a_file_that_only_a_run_saves() {
    let statements =
        "declare V(id)\nV(1).\nsave \"z.snlog\"\nclearkb\nload \"z.snlog\"\nexpect V(1)\nV(id: ?i) => X(?i).";
    for command in ["check", "run"] {
        let ran = run_in(&folder_with(&[]), &[command, "-"], statements);
        assert_eq!(ran.status, Some(0), "{}", ran.errors);
    }
}

#[test]
fn a_save_that_fails_leaves_the_old_file() {
    /// Its disk is full after 100,000 bytes.
    struct SmallDisk;
    impl Host for SmallDisk {
        fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + Send>> {
            SystemHost.open(path)
        }

        fn write(&self, output: &OutputPath, fill: Fill<'_>) -> io::Result<()> {
            let cut_short = |out: &mut dyn Write| {
                let mut room = vec![0; 100_000];
                let filled = fill(&mut &mut room[..]);
                out.write_all(&room).and(filled)
            };
            SystemHost.write(output, Box::new(cut_short))
        }
    }
    let folder = folder_with(&[]);
    let path = folder.path().join("kb.snlog");
    let mut kb = told("A(1).");
    kb.save(&path).unwrap();
    let saved = read(&folder, "kb.snlog");
    kb.add_facts("Big", (0..30_000).map(|number| (number, "row"))).unwrap();

    let mut full = kb.fork();
    full.set_host(Arc::new(SmallDisk));
    assert_eq!(full.save(&path).unwrap_err().code(), Code::UNWRITABLE_FILE);
    let mut unsayable = kb.fork();
    unsayable.add_facts("unproven", [["a"]]).unwrap();
    assert_mentions(unsayable.save(&path).unwrap_err(), &["left as it was", "unproven(a)"]);
    kb.handle().cancel();
    assert_eq!(kb.save(&path).unwrap_err().code(), Code::CANCELLED);
    assert_eq!((read(&folder, "kb.snlog"), fs::read_dir(folder.path()).unwrap().count()), (saved, 1));

    kb.save(&path).unwrap();
    let mut loaded = KnowledgeBase::new();
    loaded.load(&path).unwrap();
    assert_eq!(loaded.count("Big(?n, row)").unwrap(), 30_000);
}

#[test]
fn a_restore_that_save_never_writes_is_an_error() {
    for record in
        ["later(1)", "x", "words-in(P, 2, 0)", "equal-rows(a, b)", "equal-rows(a, b, P(1), P(1,2))", "words(a)"]
    {
        assert_eq!(told("").tell(&format!("restore {record}")).unwrap_err().code(), Code::COMMAND_USAGE);
    }
    assert_eq!(answers(&mut told("restore. restore(a). restore => save."), "save"), "save");
}
