//! Runs the examples in the README and in docs/, and compares what they print with what the page shows.
//!
//! | fenced block | what happens |
//! |---|---|
//! | `snlog` | is run by itself; a `text` block right after it is all that it prints |
//! | `console` | a shell runs each line after `$ `, which prints the lines below it; what follows a prompt is its input |
//! | `LANGUAGE NAME.EXT` | is a file of that name, for the page's examples |
//!
//! The examples can also use rules/, and a picture that one draws must equal its namesake in docs/images/. Rust blocks
//! run as doctests, from src/lib.rs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::cli::{Ran, folder_with, run_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PROMPTS: [&str; 2] = ["belfrog> ", "     ... "];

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

/// What the commands of a `console` block print, in the block's own form.
fn replay(block: &str, folder: &TempDir) -> String {
    let program = Path::new(env!("CARGO_BIN_EXE_belfrog")).parent().unwrap();
    let (mut script, mut lines) =
        (format!("PATH='{}':$PATH; exec 2>&1\n", program.display()), block.lines().peekable());
    while let Some(command) = lines.next().and_then(|line| line.strip_prefix("$ ")) {
        let below = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ ")));
        let typed: Vec<&str> =
            below.filter_map(|line| PROMPTS.iter().find_map(|prompt| line.strip_prefix(prompt))).collect();
        script += &format!("{{ {command}\n}} <<'TYPED'\n{}\nTYPED\n", typed.join("\n"));
    }
    let output = Command::new("sh").args(["-c", &script]).env("NO_COLOR", "1").current_dir(folder).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// What each example on a page printed, and what the page shows for it.
fn run_examples(page: &str) -> Vec<(String, String)> {
    let (blocks, folder) = (blocks(page), folder_with(&[("rules/.keep", "")]));
    for file in files_in("rules") {
        fs::copy(&file, folder.path().join(file.strip_prefix(ROOT).unwrap())).unwrap();
    }
    let mut runs = Vec::new();
    for (at, (label, text)) in blocks.iter().enumerate() {
        match label.split_once(' ').unwrap_or((label, "")) {
            ("snlog", "") => {
                let Ran { status, out, errors } = run_in(&folder, &["run", "-"], text);
                runs.push(match blocks.get(at + 1).filter(|next| next.0 == "text") {
                    Some((_, shown)) => (out + &errors, shown.clone()),
                    None => (if status == Some(0) { String::new() } else { errors }, String::new()),
                });
            }
            ("console", "") => {
                let is_input = |line: &&str| PROMPTS.iter().chain(&["$ "]).any(|prompt| line.starts_with(prompt));
                runs.push((replay(text, &folder), text.split_inclusive('\n').filter(|line| !is_input(line)).collect()));
            }
            (_, "") => {}
            (_, name) => fs::write(folder.path().join(name), text).unwrap(),
        }
    }
    for picture in files_in("docs/images") {
        if let Ok(drawn) = fs::read_to_string(folder.path().join(picture.file_name().unwrap())) {
            runs.push((drawn, fs::read_to_string(picture).unwrap()));
        }
    }
    runs
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let (mut examples, mut faults) = (0, Vec::new());
    for path in pages() {
        for (printed, shown) in run_examples(&fs::read_to_string(&path).unwrap()) {
            examples += 1;
            if shown.trim_end() != printed.trim_end() {
                faults.push(format!("{} shows\n{shown}\nbut got\n{printed}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(examples > 0);
}

#[test]
fn every_page_with_rust_in_it_is_a_doctest() {
    for path in pages().filter(|path| fs::read_to_string(path).unwrap().contains("```rust")) {
        let name = path.strip_prefix(ROOT).unwrap().display().to_string();
        assert!(include_str!("../../src/lib.rs").contains(&format!("include_str!(\"../{name}\")")), "{name}");
    }
}
