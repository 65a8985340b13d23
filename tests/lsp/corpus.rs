//! The examples and the golden files, against `belfrog check` and `belfrog run`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::assistance::tokens;
use crate::editor::{Editor, belfrog, offset};
use crate::rename::rename;

/// An editor on a copy of a folder of the project's, and the names of its rule files.
fn copy_of(folder: &str) -> (Editor, Vec<String>) {
    let editor = Editor::with(&[]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let paths = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let mut names = Vec::new();
    for path in paths.filter(|path: &PathBuf| path.is_file()) {
        let name = path.strip_prefix(&folder).unwrap().to_str().unwrap().replace('\\', "/");
        editor.write(&name, std::fs::read(&path).unwrap());
        names.extend(name.ends_with(".snlog").then_some(name));
    }
    assert!(!names.is_empty());
    (editor, names)
}

#[test]
fn every_prefix_of_every_example_gets_its_answers() {
    let (mut editor, names) = copy_of("rules");
    for name in names {
        let text = editor.text(&name);
        for (turn, end) in text.char_indices().map(|(end, _)| end).chain([text.len()]).enumerate() {
            editor.set(&name, &text[..end]);
            for diagnostic in editor.diagnostics(&name) {
                editor.covered(&name, &diagnostic["range"]);
            }
            let mut params = editor.at_offset(&name, end);
            params["range"] = json!({ "start": params["position"], "end": params["position"] });
            params["context"] = json!({ "diagnostics": [], "includeDeclaration": true });
            params["options"] = json!({ "tabSize": 2, "insertSpaces": true });
            let methods = [
                "hover",
                "definition",
                "documentSymbol",
                "codeLens",
                "codeAction",
                "formatting",
                "semanticTokens/full",
            ];
            // These take longer, so each gets every third prefix.
            let slower = ["completion", "references", "documentHighlight"][turn % 3];
            for method in methods.into_iter().chain([slower]) {
                editor.result(&format!("textDocument/{method}"), params.clone());
            }
        }
        assert_eq!(editor.faults(&name), crate::NONE, "{name}");
        editor.close(&name);
    }
}

#[test]
fn the_diagnostics_are_those_of_check_that_need_no_run() {
    let (mut editor, names) = copy_of("tests/golden");
    let mut lacking = BTreeSet::new();
    let mut shared = 0;
    for name in names {
        let output = belfrog(&["check", "--format", "json", "--max-time", "2s", &name])
            .current_dir(&editor.root)
            .output()
            .unwrap();
        let faults = str::from_utf8(&output.stdout).unwrap().lines().map(|line| line.parse::<Value>().unwrap());
        let show = |code: &Value, line: Option<u64>| (code.as_str().unwrap().to_owned(), line);
        let checked: BTreeSet<_> = faults
            .filter(|fault| fault["file"] == name)
            .map(|fault| show(&fault["code"], fault["line"].as_u64()))
            .collect();
        editor.open(&name);
        let mut diagnostics = editor.diagnostics(&name);
        diagnostics.retain(|own| own["relatedInformation"][0]["message"] != "the error is here");
        let typed: BTreeSet<_> = diagnostics
            .iter()
            .map(|own| show(&own["code"], own["range"]["start"]["line"].as_u64().map(|line| line + 1)))
            .collect();
        assert!(typed.is_subset(&checked), "{name}: {typed:?} against {checked:?}");
        shared += typed.len();
        lacking.extend(checked.difference(&typed).map(|(code, _)| code.clone()));
        editor.close(&name);
    }
    assert!(shared > 50, "{shared}");
    let of_rows = [
        "doubtful-date",
        "doubtful-number",
        "doubtful-row",
        "equal-rows",
        "malformed-row",
        "text-among-numbers",
        "text-as-date",
    ];
    let of_derived_facts =
        ["belief-revised", "declared-type", "expectation-failed", "infinite-answers", "invalid-keep", "unstratified"];
    assert_eq!(lacking, of_rows.into_iter().chain(of_derived_facts).map(str::to_owned).collect());
}

/// What a run prints, with `new` put back as `old`. A name decides the order of answers, so each line's words are sorted.
fn answers(editor: &Editor, name: &str, [new, old]: [&str; 2]) -> (Option<i32>, Vec<String>) {
    let output = belfrog(&["run", name]).current_dir(&editor.root).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap().replace(new, old);
    let sorted = |line: &str| {
        let mut words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric() && !"~.".contains(c)).collect();
        words.sort_unstable();
        words.join(" ").trim().to_owned()
    };
    let mut lines: Vec<String> = text.lines().map(sorted).collect();
    lines.sort();
    (output.status.code(), lines)
}

/// Renames each predicate and each variable of a file in turn. Returns how many were renamed, and how many refused.
fn rename_all(editor: &mut Editor, name: &str) -> [usize; 2] {
    let text = editor.text(name);
    let before = answers(editor, name, ["\0", ""]);
    // It has no answer to keep, and a rename may be the cure for its error.
    if before == (Some(1), Vec::new()) {
        return [0, 0];
    }
    let data: Vec<u64> =
        serde_json::from_value(editor.result("textDocument/semanticTokens/full", editor.document(name))["data"].take())
            .unwrap();
    let shown = tokens(editor, "textDocument/semanticTokens/full", editor.document(name));
    let mut last_places = BTreeMap::new();
    let (mut line, mut start) = (0, 0);
    for (token, shown) in data.chunks(5).zip(&shown) {
        line += token[0];
        start = token[1] + if token[0] == 0 { start } else { 0 };
        if let Some((word, "function" | "variable")) = shown.trim_end_matches('!').rsplit_once(':') {
            last_places.insert(word, offset(&text, &json!({ "line": line, "character": start })));
        }
    }
    let mut counts = [0, 0];
    for (word, place) in last_places.into_iter().filter(|(word, _)| !word.starts_with(['"', '_'])) {
        let old = word.trim_start_matches('?');
        // It sorts next to the old name, so a `limit` cuts at the same place.
        let new = format!("{old}0Q");
        let Ok(files) = rename(editor, editor.at_offset(name, place), &new) else {
            counts[1] += 1;
            continue;
        };
        let originals: Vec<_> = files.iter().map(|(name, _)| std::fs::read(editor.root.join(name)).unwrap()).collect();
        files.iter().for_each(|(name, text)| editor.write(name, text));
        assert_eq!(answers(editor, name, [&new, old]), before, "{name}: {word}");
        files.iter().zip(originals).for_each(|((name, _), bytes)| editor.write(name, bytes));
        counts[0] += 1;
    }
    counts
}

#[test]
fn a_rename_in_an_example_leaves_every_answer_the_same() {
    let (mut editor, names) = copy_of("rules");
    let counts: Vec<[usize; 2]> = names.iter().map(|name| rename_all(&mut editor, name)).collect();
    let [renamed, refused] = [0, 1].map(|at| counts.iter().map(|own| own[at]).sum::<usize>());
    assert!(renamed > 150 && refused < renamed / 8, "{renamed} renamed, {refused} refused");
}

#[test]
fn a_rename_in_a_golden_file_leaves_every_answer_the_same() {
    for folder in ["core", "connectives", "revision", "expressions", "worlds", "generative"] {
        let (mut editor, names) = copy_of(&format!("tests/golden/{folder}"));
        assert!(names.iter().map(|name| rename_all(&mut editor, name)[0]).sum::<usize>() > 0, "{folder}");
    }
}
