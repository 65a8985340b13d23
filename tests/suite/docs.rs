//! Runs the examples in the README and in docs/, and compares what they print with what the page shows.
//!
//! | fenced block | what happens |
//! |---|---|
//! | `snlog` | is run by itself; a `text` block right after it is all that it prints |
//! | `console` | each `$ belfrog ...` is run, and prints the lines below it |
//! | `LANGUAGE NAME.EXT` | is a file of that name, for the page's examples |
//!
//! The examples can also use rules/. Rust blocks run as doctests, from src/lib.rs.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cli::{Ran, folder_with, run_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
}

fn pages() -> impl Iterator<Item = PathBuf> {
    files_in("docs")
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([Path::new(ROOT).join("README.md")])
}

/// Each fenced block's label and text.
fn blocks(page: &str) -> Vec<(&str, String)> {
    let (mut lines, mut blocks) = (page.lines(), Vec::new());
    while let Some(label) = lines.find_map(|line| line.strip_prefix("```")) {
        blocks
            .push((label, lines.by_ref().take_while(|&line| line != "```").map(|line| format!("{line}\n")).collect()));
    }
    blocks
}

/// What each example on a page printed, and what the page shows for it.
fn run_examples(page: &str) -> Vec<(Ran, Option<String>)> {
    let (blocks, folder) = (blocks(page), folder_with(&[("rules/.keep", "")]));
    for file in files_in("rules") {
        fs::copy(&file, folder.path().join(file.strip_prefix(ROOT).unwrap())).unwrap();
    }
    let mut runs = Vec::new();
    for (at, (label, text)) in blocks.iter().enumerate() {
        match label.split_once(' ').unwrap_or((label, "")) {
            ("snlog", "") => {
                let shown = blocks.get(at + 1).filter(|next| next.0 == "text").map(|next| next.1.clone());
                runs.push((run_in(&folder, &["run", "-"], text), shown));
            }
            ("console", "") => {
                for example in format!("\n{text}").split("\n$ ").skip(1) {
                    let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                    let arguments =
                        ["belfrog ", "cargo run --release -- "].iter().find_map(|start| command.strip_prefix(start));
                    let words = shlex::split(arguments.unwrap_or_else(|| panic!("can't run `{command}`"))).unwrap();
                    let words: Vec<&str> = words.iter().map(String::as_str).collect();
                    runs.push((run_in(&folder, &words, ""), Some(shown.to_owned())));
                }
            }
            (_, "") => {}
            (_, name) => fs::write(folder.path().join(name), text).unwrap(),
        }
    }
    runs
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let (mut examples, mut faults) = (0, Vec::new());
    for path in pages() {
        for (Ran { status, out, errors }, shown) in run_examples(&fs::read_to_string(&path).unwrap()) {
            examples += 1;
            let printed = out + &errors;
            if shown.as_ref().map_or(status != Some(0), |shown| shown.trim_end() != printed.trim_end()) {
                faults.push(format!("{} shows\n{}\nbut got\n{printed}", path.display(), shown.unwrap_or_default()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(examples > 0);
}
