//! Definitions, references and outlines.

use serde_json::{Value, json};

use crate::NONE;
use crate::editor::{Editor, belfrog};

fn definitions(editor: &mut Editor, name: &str, marked: &str) -> Vec<String> {
    let locations = editor.result("textDocument/definition", editor.at(name, marked));
    editor.places(&locations)
}

fn references(editor: &mut Editor, name: &str, marked: &str, with_definitions: bool) -> Vec<String> {
    let mut params = editor.at(name, marked);
    params["context"] = json!({ "includeDeclaration": with_definitions });
    let locations = editor.result("textDocument/references", params);
    editor.places(&locations)
}

#[test]
fn a_predicate_is_found_across_files_and_buffers_and_by_its_arity() {
    let mut editor = Editor::with(&[
        ("lib/edges.snlog", "Edge(old, text)."),
        ("tests/edges.snlog", "load \"../lib/edges.snlog\"\nexpect Edge(a, b)"),
        ("other.snlog", "Edge(x, y)."),
    ]);
    editor.set("lib/edges.snlog", "Edge(a, b).\nEdge(b, c).\nEdge(a).\nLink(?x, ?y) => \"Edge\"(?x, ?y).");
    editor.set("main.snlog", "load \"lib/edges.snlog\"\nEdge(?x, ?y)? ; Edge\nSays(bo, Edge(c, d), Edge).\n{Edge(a, ");
    assert_eq!(
        definitions(&mut editor, "main.snlog", "Edge|(?x"),
        ["lib/edges.snlog:1 Edge", "lib/edges.snlog:4 \"Edge\""]
    );
    assert_eq!(definitions(&mut editor, "main.snlog", "lib/|edges"), ["lib/edges.snlog:1 "]);
    assert_eq!(definitions(&mut editor, "main.snlog", "{E|dge(a").len(), 2);
    assert_eq!(
        references(&mut editor, "main.snlog", "|Edge(?x", false),
        ["main.snlog:2 Edge", "main.snlog:3 Edge", "main.snlog:4 Edge", "tests/edges.snlog:2 Edge"]
    );
    assert_eq!(references(&mut editor, "main.snlog", "|Edge(?x", true).len(), 7);
    let highlights = editor.result("textDocument/documentHighlight", editor.at("lib/edges.snlog", "|Edge(b"));
    assert_eq!(highlights.as_array().unwrap().iter().map(|own| &own["kind"]).collect::<Vec<_>>(), [3, 3, 3]);
    assert_eq!(definitions(&mut editor, "main.snlog", "; |Edge"), NONE);
}

#[test]
fn a_part_finds_what_the_closed_file_that_loads_it_defines() {
    let mut editor =
        Editor::with(&[("main.snlog", "declare Frog(name)\nload \"part.snlog\""), ("part.snlog", "Frog(name: ?x)?")]);
    editor.open("part.snlog");
    assert_eq!(definitions(&mut editor, "part.snlog", "|Frog"), ["main.snlog:1 Frog"]);
    assert_eq!(definitions(&mut editor, "part.snlog", "|name"), ["main.snlog:1 name"]);
}

#[test]
fn an_event_is_defined_by_its_probabilities() {
    let mut editor =
        Editor::on("load bayes\nP(storm, 0.5).\nCP(Wet(a), storm, 0.9).\nBel(Wet(a), ?p)? Bel(storm, ?p)?");
    assert_eq!(definitions(&mut editor, "main.snlog", "Bel(|storm"), ["main.snlog:2 storm"]);
    assert_eq!(definitions(&mut editor, "main.snlog", "Bel(|Wet"), ["main.snlog:3 Wet"]);
}

#[test]
fn a_variable_keeps_to_its_quantifier_and_its_statement() {
    let text = "all(x)({A(x),\ncount(x)(B(?x) :\nx)} &=>\nC((x))).\nA(?x) and A(x)?\nask A(?x) order-by\\\nx";
    let mut editor = Editor::on(text);
    let lines = |places: Vec<String>| places.join(", ").replace("main.snlog:", "");
    assert_eq!(lines(references(&mut editor, "main.snlog", "A(|x)", true)), "1 x, 1 x, 3 x, 4 x");
    assert_eq!(lines(references(&mut editor, "main.snlog", "B(?|x)", true)), "2 x, 2 ?x");
    assert_eq!(lines(references(&mut editor, "main.snlog", "A(|?x) and", true)), "5 ?x");
    assert_eq!(lines(references(&mut editor, "main.snlog", "ask A(|?x)", true)), "6 ?x, 7 x");
    assert_eq!(lines(definitions(&mut editor, "main.snlog", "C((|x")), "1 x");
}

#[test]
fn the_outline_has_each_predicate_once_and_the_questions() {
    let text = "load math\ndeclare Frog(name)\nFrog(a).\nFrog(?x) => {Swims(?x), Wet(?x)}.\nFrog(b).\nFrog(a, b).\nOops(\nSwims(?x)?\nWet(?x)?";
    let mut editor = Editor::on(text);
    let symbols = editor.result("textDocument/documentSymbol", editor.document("main.snlog"));
    let show = |own: &Value| [&own["name"], &own["detail"]].map(|part| part.as_str().unwrap()).join(" ");
    let shown: Vec<String> = symbols.as_array().unwrap().iter().map(show).collect();
    assert_eq!(shown, ["load math ", "Frog Frog/1", "Swims Swims/1", "Wet Wet/1", "Frog Frog/2", "Wet(?x)? "]);
    assert_eq!(editor.covered("main.snlog", &symbols[1]["range"]), "declare Frog(name)\nFrog(a).");

    let mut plain = Editor::start(belfrog(&["lsp"]), &[("deep/pond.snlog", text), (".git/x.snlog", text)], json!({}));
    let flat = plain.result("textDocument/documentSymbol", plain.document("deep/pond.snlog"));
    assert_eq!(plain.places(&json!([flat[0]["location"]])), ["deep/pond.snlog:1 load math"]);
    let found = plain.result("workspace/symbol", json!({ "query": "swm" }));
    let locations = found.as_array().unwrap().iter().map(|own| own["location"].clone()).collect();
    assert_eq!(plain.places(&locations), ["deep/pond.snlog:4 Swims"]);
}
