//! Completion, hover, colours and formatting.

use serde_json::{Value, json};

use crate::editor::{Editor, with_edits};
use crate::{NONE, assert_mentions};

const POND: &str = "\
; A header.

; What each part costs.
declare Price(part: text, cost: number)
Price(pump, 12).
; Dear parts.
{Price(?p, ?c), ?c > 10} &=> Dear(?p).
";

/// The completions at the `|` of a line that stands after `POND` and before another statement.
fn completions(editor: &mut Editor, marked: &str) -> Vec<Value> {
    editor.set("main.snlog", &format!("{POND}{}\nLater(a).", marked.replace('|', "")));
    let params = editor.at_offset("main.snlog", POND.len() + marked.find('|').unwrap());
    let mut items = editor.result("textDocument/completion", params).as_array().unwrap().clone();
    items.sort_by_key(|item| item["sortText"].to_string());
    items
}

fn labels(editor: &mut Editor, marked: &str) -> Vec<String> {
    completions(editor, marked).iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
}

fn hover(editor: &mut Editor, marked: &str) -> String {
    let result = editor.result("textDocument/hover", editor.at("main.snlog", marked));
    result["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn completion_fits_its_place() {
    let mut editor = Editor::with(&[("data/parts.csv", "")]);
    for (marked, wanted, unwanted) in [
        ("|", &["Dear", "load-facts", "load-data", "Between", "all"][..], &["cost", "?p"][..]),
        ("Dear(a). ex|", &["expect-none"], &[]),
        ("ask De|", &["Dear", "Price", "Sum", "unproven"], &["ask", "De"]),
        ("{Dear(?item), Pr|", &["Price", "?item"], &["ask", "cost", "Pr"]),
        ("all(item)({Dear(|", &["item"], &["cost"]),
        ("ask Price(part: ?x, |", &["cost", "?x"], &["part"]),
        ("ask Price(part: |", &["Dear"], &["cost"]),
        ("ask Dear(?x)\n|", &["ask"], &["?x"]),
    ] {
        let found = labels(&mut editor, marked);
        assert!(wanted.iter().all(|&label| found.contains(&label.to_owned())), "{marked}: {found:?}");
        assert!(!unwanted.iter().any(|&label| found.contains(&label.to_owned())), "{marked}: {found:?}");
    }
    assert_eq!(labels(&mut editor, "ask Price(|")[..2], ["cost", "part"]);
    assert_eq!(labels(&mut editor, "Price(?part, ?c) => Cheap(?|, ?later)."), ["?c", "?later", "?part"]);
    assert_eq!(labels(&mut editor, "load |"), ["bayes", "dates", "math", "text"]);
    assert_eq!(labels(&mut editor, "declare A(b: |"), ["date", "number", "text"]);
    assert_eq!(labels(&mut editor, "load-facts A \"data/p|"), ["parts.csv"]);
    for marked in ["; De|", "Dear(\"De|", "Dear(?x)?|"] {
        assert_eq!(labels(&mut editor, marked), NONE, "{marked}");
    }
}

#[test]
fn a_completion_replaces_its_whole_word_and_brings_its_library() {
    let mut editor = Editor::with(&[]);
    let mut accept = |marked: &str, label: &str| {
        let item = completions(&mut editor, marked).into_iter().find(|item| item["label"] == label).unwrap();
        let mut edits = item["additionalTextEdits"].as_array().cloned().unwrap_or_default();
        edits.push(item["textEdit"].clone());
        (with_edits(&editor.text("main.snlog"), &json!(edits)), item["detail"].as_str().unwrap().to_owned())
    };
    assert_mentions(&accept("load-f|", "load-facts").0, &["\nload-facts\n"]);
    let (text, detail) = accept("Dear(\"🐸\") and Price(co|)?", "cost");
    assert_mentions(&text, &["and Price(cost: )?"]);
    assert_eq!(detail, "Price(part: text, cost: number)");
    assert_eq!(accept("ask Bet|", "Between").1, "Between(+,+,-), Between(+,+,+)");
    assert_mentions(&accept("ask ?x = Sq|", "Sqrt").0, &["; A header.\n\nload math\n; What", "?x = Sqrt\n"]);
}

#[test]
fn hover_shows_columns_rules_comments_and_modes() {
    let mut editor =
        Editor::on(&format!("{POND}ask Dear(?p) and Price(cost: ?c) and Between(1, 9, ?c)\n?y = Sqrt(4)?"));
    assert_eq!(
        hover(&mut editor, "and |Price"),
        "```snlog\nPrice(part: text, cost: number)\n```\n\n```snlog\n; What each part costs.\n\
         declare Price(part: text, cost: number)\n```\n\n```snlog\nPrice(pump, 12).\n```"
    );
    assert_mentions(
        &hover(&mut editor, "ask De|ar"),
        &["Dear/1", "; Dear parts.\n{Price(?p, ?c), ?c > 10} &=> Dear(?p)."],
    );
    assert_mentions(&hover(&mut editor, "|cost: ?c"), &["cost: number"]);
    assert_mentions(&hover(&mut editor, "|Between"), &["Between(low,high,x)", "Between(+,+,-)"]);
    assert_mentions(&hover(&mut editor, "|Sqrt"), &["Sqrt(+,-)", "It needs `load math`"]);
    assert_mentions(&hover(&mut editor, "a|sk"), &["ask FORMULA", "the true instances"]);
    assert_eq!(hover(&mut editor, "A |header"), "");
}

#[test]
fn a_comment_can_not_leave_its_fence() {
    let mut editor = Editor::on("; ````\n; ![](picture) <b>\nFrog(fay).");
    assert!(hover(&mut editor, "|Frog").ends_with("`````snlog\n; ````\n; ![](picture) <b>\nFrog(fay).\n`````"));
}

/// Each token as `text:type`, with a `!` if it is a declaration and a `*` if it is a procedure.
pub fn tokens(editor: &mut Editor, method: &str, params: Value) -> Vec<String> {
    let name = editor.name(params["textDocument"]["uri"].as_str().unwrap());
    let data: Vec<u64> = serde_json::from_value(editor.result(method, params)["data"].take()).unwrap();
    let (mut line, mut start) = (0, 0);
    let mut tokens = Vec::new();
    for token in data.chunks(5) {
        line += token[0];
        start = token[1] + if token[0] == 0 { start } else { 0 };
        let range = json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": start + token[2] } });
        let kind = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3] as usize];
        tokens.push(format!(
            "{}:{}{}",
            editor.covered(&name, &range),
            kind.as_str().unwrap(),
            ["", "!", "*"][token[4] as usize]
        ));
    }
    tokens
}

#[test]
fn colours_follow_the_meaning_and_outlast_a_half_typed_statement() {
    let text = "\u{feff}all(x)(A(x, y, \"🐸\\\r\nb\") => Product(x, 2, k: _)). ; 🐸\r\nload math\r\n{Sum(?a-?b, count\r\n\
                ask Sum(1,2,?c) and Less(?c-?d, Sqrt)";
    let mut editor = Editor::on(text);
    let mut params = editor.document("main.snlog");
    assert_eq!(
        tokens(&mut editor, "textDocument/semanticTokens/full", params.clone()).join(" "),
        "all:keyword x:variable! A:function x:variable y:enumMember \"🐸\\:string b\":string =>:operator \
         Product:function! x:variable 2:number k:property _:variable ; 🐸:comment load:keyword math:namespace \
         Sum:function ?a-:variable ?b:variable count:enumMember ask:keyword Sum:function* 1:number 2:number ?c:variable \
         and:keyword Less:function* ?c:variable -:operator ?d:variable Sqrt:enumMember"
    );
    params["range"] = json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 3, "character": 0 } });
    assert_eq!(tokens(&mut editor, "textDocument/semanticTokens/range", params), ["load:keyword", "math:namespace"]);
}

#[test]
fn formatting_keeps_line_ends_and_the_mark_and_leaves_a_faulty_file_alone() {
    let mut editor = Editor::with(&[]);
    for (before, after) in [
        ("A(a).\nB( \"🐸\",b ).C(c).\nD(d).\n", "A(a).\nB(\"🐸\", b).\nC(c).\nD(d).\n"),
        ("\u{feff}A( a ).B(b).\r\n; end", "\u{feff}A(a).\r\nB(b).\r\n; end\r\n"),
        ("A(a).\n\n\n\nA(a).\n", "A(a).\n\nA(a).\n"),
        ("A(a).\n", "A(a).\n"),
        ("A( a ). B(", "A( a ). B("),
    ] {
        editor.set("main.snlog", before);
        let mut params = editor.document("main.snlog");
        params["options"] = json!({ "tabSize": 4, "insertSpaces": true });
        let edits = editor.result("textDocument/formatting", params);
        assert_eq!((with_edits(before, &edits), edits == json!([])), (after.to_owned(), before == after));
    }
}
