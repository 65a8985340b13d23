//! JSON and JSON Lines.

use belfrog::Code;

use super::Folder;
use crate::library::{assert_mentions, refusal};

fn rows(json: &str, list: &str, question: &str) -> String {
    Folder::with("a.json", json).answers(&format!("load-facts P{list} \"a.json\""), question)
}

#[test]
fn a_dotted_name_reaches_inside_and_an_absent_key_is_missing() {
    let json = r#"[{"id": 1, "home": {"city": "Ely", "at": {"x": 0.5}}, "tags": [1]},
                   {"home": null, "id": 2}, {"id": 3, "home": {"at": {}}, "new": true}]"#;
    let found = rows(json, "(id, home.city, \"home.at.x\", new)", "P(?id, ?city, ?x, ?new)");
    assert_eq!(found, r#"P(1,Ely,0.5,"") P(2,"","","") P(3,"","",true)"#);
    let folder = Folder::with("a.json", json);
    folder.refuses("load-facts P(id, tags) \"a.json\"", Code::UNFIT_VALUE, &["a.json:1", "`tags` has a list"]);
    folder.refuses("load-facts P(home) \"a.json\"", Code::UNKNOWN_COLUMN, &["`home.city`"]);
    let mut kb = folder.told("load-data t \"a.json\"");
    assert_mentions(&kb.take_diagnostics()[0], &["`tags` has a list, and is left out"]);
    assert_eq!(kb.count("Cell(t, ?row, id, ?id)").unwrap(), 3);
}

#[test]
fn strings_stay_text_and_numbers_keep_their_digits() {
    let json =
        r#"{"a": "1.10"} {"a": "NA"} {"a": "007"} {"a": "P(?x)"} {"a": 1.10} {"a": 12345678901234567890.123456789}"#;
    let found = rows(json, "", "P(?a)");
    assert_eq!(found, r#"P(1.1) P(12345678901234567890.123456789) P("007") P("1.10") P(NA) P("P(?x)")"#);
}

#[test]
fn text_among_numbers_is_an_error_in_a_sum_and_a_type_cures_it() {
    let folder = Folder::with("a.jsonl", "{\"n\": 1.234}\n\n{\"n\": \"2.50\"}\n");
    let total = "all(s)(sum(n)(P(n) : s) => Total(s)).";
    let mut kb = folder.told(&format!("load-facts P \"a.jsonl\"\n {total}"));
    assert_mentions(refusal(&mut kb, "Total(?s)"), &["a.jsonl:3", "the type `number`"]);
    assert_eq!(folder.answers(&format!("load-facts P(n:number) \"a.jsonl\"\n {total}"), "Total(?s)"), "Total(3.734)");

    let folder = Folder::with("a.jsonl", "{\"n\": 1.234}\n{\"n\": \"1,200\"}\n");
    folder.refuses("load-facts P(n:number) \"a.jsonl\"", Code::DOUBTFUL_NUMBER, &["`1,200`", "decimal-point"]);
    assert_eq!(folder.answers("load-facts P(n:number) \"a.jsonl\" decimal-point", "P(?n)"), "P(1.234) P(1200)");
}

#[test]
fn byte_order_marks_and_windows_line_ends_change_nothing() {
    let text = "\u{feff}{\"a\": \"é\"}\r\n{\"a\": 2}\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(Folder::with("A.JSONL", bytes).answers("load-facts P \"A.JSONL\"", "P(?a)"), "P(2) P(é)");
    }
}

#[test]
fn other_shapes_are_refused_by_name() {
    let deep = format!("[{}1{}]", "{\"a\":".repeat(100), "}".repeat(100));
    let wide = format!("{{{}\"a\":1}}", "\"a\":1,".repeat(1_000_000));
    for (json, code, part) in [
        (r#"{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}"#, Code::MALFORMED_ROW, "orient=\"records\""),
        (r#"{"page": 1, "rows": [{"a": 1}]}"#, Code::MALFORMED_ROW, "one object"),
        ("[{\"a\": 1},\n[1]]", Code::MALFORMED_ROW, "a.json:2: this row is no object"),
        (r#"[{"a": 1, "a": 2}]"#, Code::MALFORMED_ROW, "`a` twice"),
        (r#"[{"a": 1}, {"a": {"b": 2}}]"#, Code::UNFIT_VALUE, "has an object"),
        (r#"[{"a": NaN}]"#, Code::DAMAGED_FILE, "write `null`"),
        ("{\"a\": 1}\n{\"a\": ", Code::DAMAGED_FILE, "line 2"),
        (r#"[{"a": 1e999999}]"#, Code::TERM_LIMIT, "a.json:1"),
        ("\n", Code::EMPTY_DATA, "a.json is empty"),
        (&wide, Code::SIZE_LIMIT, "a million members"),
        (&deep, Code::SIZE_LIMIT, "64 deep"),
    ] {
        Folder::with("a.json", json).refuses("load-facts P \"a.json\"", code, &[part]);
    }
}
