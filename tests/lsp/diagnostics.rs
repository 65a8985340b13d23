//! Faults as one types, and their fixes.

use serde_json::{Value, json};

use crate::editor::{Editor, belfrog};
use crate::{NONE, assert_mentions};

/// The title of each fix for the first diagnostic, and the text after it.
fn fixes(editor: &mut Editor) -> Vec<(String, String)> {
    let mut params = editor.document("main.snlog");
    params["range"] = editor.diagnostics("main.snlog")[0]["range"].clone();
    params["context"] = json!({ "diagnostics": [] });
    let actions = editor.result("textDocument/codeAction", params);
    let show =
        |action: &Value| (action["title"].as_str().unwrap().to_owned(), editor.edited(&action["edit"]).remove(0).1);
    actions.as_array().unwrap().iter().map(show).collect()
}

#[test]
fn a_half_typed_statement_leaves_the_faults_before_and_after_it() {
    let mut editor =
        Editor::on("Frog(fay).\nForg(?x) => Swims(?x).\n{Small(?x), Green(?x\nBetween(1,?high,5)?\nFrog(a,b)?\n");
    let faults = editor.faults("main.snlog");
    assert_eq!(
        faults,
        ["syntax-error Between", "unbound-argument Between(1,?high,5)", "unknown-predicate Forg", "wrong-arity Frog"]
    );
    let diagnostics = editor.diagnostics("main.snlog");
    assert_eq!([&diagnostics[0]["severity"], &diagnostics[2]["severity"]], [1, 2]);
    assert_eq!(diagnostics[2]["message"], "nothing defines `Forg`\nhint: did you mean `Frog`?");
    assert_eq!(editor.covered("main.snlog", &diagnostics[3]["relatedInformation"][0]["location"]["range"]), "Frog");

    editor.set("main.snlog", "Frog(fay).");
    assert_eq!(editor.faults("main.snlog"), NONE);
}

#[test]
fn each_first_fix_cures_its_fault() {
    let mut editor = Editor::with(&[("a.csv", "name\nann\n")]);
    for (faulty, title, cured) in [
        ("Frog(a). Forg(?x)?", "Change to `Frog`", "Frog(a). Frog(?x)?"),
        ("raining. (rainning)?", "Change to `raining`", "raining. (raining)?"),
        (
            "; Top.\n\n; Of A.\nA(1).\n?y = Sqrt(4)?",
            "Add `load math`",
            "; Top.\n\nload math\n; Of A.\nA(1).\n?y = Sqrt(4)?",
        ),
        ("A(1).\r\nSqrt(4,?y)?\r\n", "Add `load math`", "load math\r\nA(1).\r\nSqrt(4,?y)?\r\n"),
        ("\u{feff}P(a,0.5). Bel(a,?p)?", "Add `load bayes`", "\u{feff}load bayes\nP(a,0.5). Bel(a,?p)?"),
        ("load math\nclearkb\nSqrt(4,?y)?", "Add `load math`", "load math\nclearkb\nload math\nSqrt(4,?y)?"),
        ("?y = Sqrtt(4)?", "Change to `Sqrt`, and add `load math`", "load math\n?y = Sqrt(4)?"),
        ("load maths", "Change to `load math`", "load math"),
        ("N(1). N(?n) => M(?n-1).", "Change to `?n - 1`", "N(1). N(?n) => M(?n - 1)."),
        ("N(1). all(n)(N(n) => M(2*(n-1))).", "Change to `n - 1`", "N(1). all(n)(N(n) => M(2*(n - 1)))."),
        ("N(1). N(?n) and ?n < 5-3?", "Change to `5 - 3`", "N(1). N(?n) and ?n < 5 - 3?"),
        ("declare A(cost)\nA(cots: ?c)?", "Change to `cost`", "declare A(cost)\nA(cost: ?c)?"),
        ("A(1). askcont A(?x)", "Change to `askcount`", "A(1). askcount A(?x)"),
        ("A(1)\nB(2).", "Add `.`", "A(1).\nB(2)."),
        ("A(1). {A(?x), A(2)} => C(?x).", "Change to `&=>`", "A(1). {A(?x), A(2)} &=> C(?x)."),
        ("A(1). A(?frog) => B(?forg).", "Change to `?frog`", "A(1). A(?frog) => B(?frog)."),
        ("A(1). A(?x)", "Add `?`", "A(1). A(?x)?"),
        ("A(1). ask A(?who) order-by ?woh", "Change to `?who`", "A(1). ask A(?who) order-by ?who"),
        ("A(1,2). all(x)(A(x,y) => B(x,y)).", "Add `,y`", "A(1,2). all(x,y)(A(x,y) => B(x,y))."),
        ("A(1,2). A(?x,y) => B(?x,y).", "Change to `?y`", "A(1,2). A(?x,?y) => B(?x,?y)."),
        ("load-facts A(nmae) \"a.csv\"", "Change to `name`", "load-facts A(name) \"a.csv\""),
        ("A(1). A(who)?", "Change to `?who`", "A(1). A(?who)?"),
    ] {
        editor.set("main.snlog", faulty);
        assert_eq!(fixes(&mut editor).first(), Some(&(title.to_owned(), cured.to_owned())), "{faulty}");
        editor.set("main.snlog", cured);
        assert_eq!(editor.faults("main.snlog"), NONE, "{cured}");
    }
}

#[test]
fn positions_count_utf16_with_any_line_end_and_a_byte_order_mark() {
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let text = format!("{mark}Frog(\"🐸é\"). Forg(a)?{end}; 🐸🐸{end}Frog(\"🐸\"). Frgo(b)?{end}");
        let mut editor = Editor::on(&text);
        assert_eq!(editor.faults("main.snlog"), ["unknown-predicate Forg", "unknown-predicate Frgo"]);
        let starts: Vec<Value> =
            editor.diagnostics("main.snlog").iter().map(|own| own["range"]["start"].clone()).collect();
        assert_eq!(
            starts,
            [json!({ "line": 0, "character": 13 + mark.chars().count() }), json!({ "line": 2, "character": 12 })]
        );
        editor.replace("main.snlog", "Frgo", &format!("Frog(\"🐸\")?{end}Toad"));
        assert_eq!(editor.faults("main.snlog"), ["unknown-predicate Forg", "unknown-predicate Toad"]);
    }
}

#[test]
fn a_loaded_file_is_taken_from_its_buffer_or_else_from_the_disk() {
    let mut editor = Editor::with(&[("lib/frogs.snlog", "Frog(fay).")]);
    editor.set("main.snlog", "load \"lib/frogs.snlog\"\nToad(?x)?");
    assert_eq!(editor.faults("main.snlog"), ["unknown-predicate Toad"]);
    editor.set("lib/frogs.snlog", "Toad(tim).");
    editor.diagnostics_once("main.snlog", <[_]>::is_empty);
    editor.close("lib/frogs.snlog");
    editor.diagnostics_once("main.snlog", |all| all.len() == 1);
    editor.write("lib/frogs.snlog", "Toad(tom). Toad(tam).");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    editor.diagnostics_once("main.snlog", <[_]>::is_empty);

    editor.set("main.snlog", "load \"lib/../new.snlog\"\nNewt(?x)?");
    assert_eq!(editor.faults("main.snlog"), ["unreadable-file load \"lib/../new.snlog\""]);
    editor.set("new.snlog", "Newt(ned).");
    editor.diagnostics_once("main.snlog", <[_]>::is_empty);
}

#[test]
fn an_error_in_a_closed_file_shows_there_and_at_its_load_until_the_loader_closes() {
    let utf16: Vec<u8> = "\u{feff}A(\"🐸\"). B(?x).\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut editor = Editor::with(&[("outer.snlog", "load \"inner.snlog\"")]);
    editor.write("inner.snlog", utf16);
    editor.set("main.snlog", "load \"outer.snlog\"");
    assert_eq!(editor.faults("main.snlog"), ["free-variable \"outer.snlog\""]);
    assert_mentions(&editor.diagnostics("main.snlog")[0].to_string(), &["inner.snlog:1: `?x` is free"]);
    assert_eq!(editor.faults("inner.snlog"), ["free-variable ?x"]);
    editor.close("main.snlog");
    editor.diagnostics_once("inner.snlog", <[_]>::is_empty);
    editor.diagnostics_once("main.snlog", <[_]>::is_empty);
}

#[test]
fn a_part_is_checked_within_the_open_file_that_loads_it() {
    let mut editor = Editor::with(&[("main.snlog", "load math\nload \"part.snlog\""), ("part.snlog", "?x = Sqrt(4)?")]);
    editor.open("part.snlog");
    assert_eq!(editor.faults("part.snlog"), ["unknown-procedure Sqrt"]);
    editor.open("main.snlog");
    editor.diagnostics_once("part.snlog", <[_]>::is_empty);
    editor.set("part.snlog", "?x = Sqrt(9)? Forg(?x)?");
    assert_eq!(editor.faults("part.snlog"), ["unknown-predicate Forg"]);
    editor.close("main.snlog");
    editor.diagnostics_once("part.snlog", |all| all.len() == 2);
}

#[test]
fn files_that_load_each_other_both_get_their_diagnostics() {
    let mut editor = Editor::with(&[]);
    editor.set("a.snlog", "load \"b.snlog\"");
    editor.set("b.snlog", "load \"a.snlog\"");
    for _ in 0..3 {
        for (name, other) in [("a.snlog", "b.snlog"), ("b.snlog", "a.snlog")] {
            editor.set(name, &format!("load \"{other}\""));
            assert_eq!(editor.diagnostics(name)[0]["code"], "load-cycle");
        }
    }
}

#[test]
fn a_data_file_gives_its_columns_and_none_of_its_rows() {
    let ragged = format!("who,kg\n{}toad\n", "frog,1\n".repeat(5000));
    let mut editor = Editor::with(&[("w.csv", &ragged), ("bad.csv", "a,b\n1\n"), ("x.parquet", "junk")]);
    editor.write("notes.csv", "# A line of a long licence.\n".repeat(900) + &ragged);
    editor.write("titles.csv", format!("{}\n", "A title. ".repeat(15)).repeat(30) + "a,b\n1,2\n");
    editor.write("garden.bif", include_str!("../networks/garden.bif"));
    editor.write("large.bif", " ".repeat(200_000));
    for (text, expected) in [
        ("load-facts W(who, kg) \"w.csv\"\nW(kg: ?k, who: toad) and ?k > 1?\nretract W(toad, _)", &[][..]),
        ("load-facts W \"w.csv\" header\nW(?who)?", &["wrong-arity W"]),
        ("load-facts W(woh) \"w.csv\"", &["unknown-column load-facts W(woh) \"w.csv\""]),
        ("load-facts W \"gone.csv\"\nW(?x)?", &["unreadable-file load-facts W \"gone.csv\""]),
        ("load-facts B(a, b) \"bad.csv\"\nB(a: ?a)?\nB(?a)?", &["wrong-arity B"]),
        (
            "load-facts Product \"x.parquet\"\nProduct(?a, ?b, ?c)?\nask Product(?a) into \"x.parquet\"",
            &["would-overwrite \"x.parquet\"", "shadowed-procedure load-facts Product \"x.parquet\""],
        ),
        ("load-data w \"w.csv\"\nForg(?x)?", &["unknown-predicate Forg"]),
        ("load-data w \"x.parquet\"\nbin-column w kg\nForg(?x)?", &["unknown-predicate Forg"]),
        ("load-data w \"w.csv\"\nbin-column v kg", &["unknown-table bin-column v kg"]),
        ("load-facts W(kg: number) \"w.csv\"\nW(?k) and ?k = heavy?", &["never-holds ?k = heavy"]),
        ("load-data w", &["command-usage load-data w"]),
        ("load-facts W(who, kg) \"notes.csv\"\nload-facts T(a, b) \"titles.csv\"", &[]),
        ("load-facts W \"w.csv\" encoding utf-9", &["invalid-encoding load-facts W \"w.csv\" encoding utf-9"]),
        ("load-network \"garden.bif\"\nCP(?a, ?b, ?p)?\nForg(?x)?", &["unknown-predicate Forg"]),
        ("load-network \"large.bif\"\nCP(?a, ?b, ?p)?", &[]),
        ("Seen(a, b).\nlearn-chances from Seen\nForg(?x)?", &["unknown-predicate Forg"]),
        ("load-network \"gone.bif\"", &["unreadable-file load-network \"gone.bif\""]),
    ] {
        editor.set("main.snlog", text);
        assert_eq!(editor.faults("main.snlog"), expected, "{text}");
    }
}

#[test]
fn a_large_file_of_facts_keeps_its_predicates_and_its_places() {
    let facts: String = (0..20_000).map(|n| format!("Edge({n}, \"🐸\"). ")).collect();
    let text = format!("{facts}\n{facts} Edge({{1, 2}}, c). Late(a, f(b)). Bad(?x).\n");
    let mut editor = Editor::with(&[("facts.snlog", &text)]);
    editor.set(
        "main.snlog",
        "load \"facts.snlog\"\nEdge(?a, ?b) and Late(?c, ?d)?\nretract Edge(777, _)\nwhy wff999\nEdge(?a)?",
    );
    assert_eq!(editor.faults("main.snlog"), ["wrong-arity Edge", "free-variable \"facts.snlog\""]);
    assert_eq!(editor.faults("facts.snlog"), ["free-variable ?x"]);
    let definitions = editor.result("textDocument/definition", editor.at("main.snlog", "|Late"));
    assert_eq!(editor.places(&definitions), ["facts.snlog:2 Late"]);
    let mut params = editor.at("main.snlog", "|Edge(?a, ?b)");
    params["context"] = json!({ "includeDeclaration": true });
    assert_eq!(editor.result("textDocument/references", params).as_array().unwrap().len(), 40_003);
}

#[test]
fn a_fault_of_several_rules_shows_in_a_file_that_takes_the_short_cut() {
    let rules: String = (0..400).map(|n| format!("R{n}(?x) => R{}(?x).\n", n + 1)).collect();
    let cost = "Cost(a,0). {Cost(?x,?c), ?d = 9 - ?c} &=> Cost(?x,?d).";
    let mut editor = Editor::with(&[]);
    for round in 0..6 {
        editor.set("main.snlog", &format!("R0({round}).\n{rules}{cost} R7(?x) => Far(?x, ?x-1)."));
        assert_eq!(editor.faults("main.snlog"), ["hyphen ?x-1", "unused-variable ?x-1"]);
        editor.set("main.snlog", &format!("keep-min Cost\nR0({round}).\n{rules}{cost}"));
        editor.diagnostics_once("main.snlog", |all| all.len() == 1 && all[0]["code"] == "invalid-keep");
        editor.set("main.snlog", &format!("R0({round}).\n{rules}{cost}"));
        assert_eq!(editor.faults("main.snlog"), NONE);
    }
}

#[test]
fn check_gives_codes_ranges_and_fixes_as_json() {
    let text = "\u{feff}Frog(\"🐸\").\r\nFrog(\"é\"). Forg(?x)?\r\n?y = Sqrt(4)?\r\nFrog(a, b)?\r\n";
    let editor = Editor::with(&[("main.snlog", text), ("clean.snlog", "A(1).")]);
    let check = |name| belfrog(&["check", "--format", "json", name]).current_dir(&editor.root).output().unwrap();
    let output = check("main.snlog");
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &[][..]));
    let faults: Vec<Value> =
        str::from_utf8(&output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    let codes: Vec<_> = faults.iter().map(|fault| [&fault["severity"], &fault["code"]]).collect();
    assert_eq!(codes, [["warning", "unknown-predicate"], ["error", "unknown-procedure"], ["warning", "wrong-arity"]]);
    let start = text.find("Forg").unwrap();
    let range = json!({ "start": { "line": 2, "column": 12, "byte": start }, "end": { "line": 2, "column": 16, "byte": start + 4 } });
    assert_eq!((&faults[0]["file"], &faults[0]["range"]), (&json!("main.snlog"), &range));
    assert_eq!(
        faults[0]["fixes"],
        json!([{ "title": "Change to `Frog`", "edits": [{ "range": range, "text": "Frog" }] }])
    );
    let load = &faults[1]["fixes"][0]["edits"][0];
    assert_eq!((&load["text"], &load["range"]["start"]["byte"]), (&json!("load math\r\n"), &json!(3)));
    assert_eq!(faults[2]["related"][0]["label"], "defined here");

    let output = check("clean.snlog");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(0), 0));
    let gone: Value = serde_json::from_slice(&check("gone.snlog").stdout).unwrap();
    assert_eq!((&gone["code"], &gone["range"]), (&json!("unreadable-file"), &Value::Null));
}
