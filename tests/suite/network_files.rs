//! `load-network` and `save-network`, in BIF, XMLBIF and NET.

mod loading;
mod saving;

use std::path::{Path, PathBuf};

use belfrog::{FileAccess, KnowledgeBase, Result, Value};

use crate::library::answers;

const EXTENSIONS: [&str; 3] = ["bif", "xmlbif", "net"];

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

/// Runs a command that names one file.
fn use_file(kb: &mut KnowledgeBase, command: &str, path: &Path) -> Result<()> {
    kb.set_file_access(FileAccess::All);
    kb.tell(&format!("{command} {}", Value::from(path.to_str().unwrap())))
}

fn load_into(kb: &mut KnowledgeBase, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    use_file(kb, "load-network", &folder.path().join(name))
}

#[track_caller]
fn loaded(name: &str, contents: impl AsRef<[u8]>) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    load_into(&mut kb, name, contents).unwrap();
    kb
}

/// Every event's probability, given the evidence.
fn beliefs(kb: &mut KnowledgeBase, evidence: &str) -> String {
    answers(kb, &format!("BelGiven(?x,{{{evidence}}},?p)"))
}
