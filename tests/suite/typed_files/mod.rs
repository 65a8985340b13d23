//! Files whose cells have types. Those in tests/typed are orders.csv as other programs have saved it.

mod json;
mod parquet;
mod sqlite;
mod workbooks;

use std::fs;
use std::path::{Path, PathBuf};

use belfrog::{Code, Error, ErrorKind, FileAccess, KnowledgeBase, Value};
use tempfile::TempDir;

use crate::library::{answers, assert_mentions};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/typed");

/// A folder of files, and statements that run in it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        fs::write(folder.path(name), contents).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, kb: &mut KnowledgeBase, statements: &str) -> Result<(), Error> {
        let script = self.path("statements.snlog");
        fs::write(&script, statements).unwrap();
        let result = kb.load(&script);
        fs::remove_file(script).unwrap();
        result
    }

    #[track_caller]
    fn told(&self, statements: &str) -> KnowledgeBase {
        let mut kb = KnowledgeBase::new();
        self.run(&mut kb, statements).unwrap();
        kb
    }

    #[track_caller]
    fn answers(&self, statements: &str, question: &str) -> String {
        answers(&mut self.told(statements), question)
    }

    #[track_caller]
    fn refuses(&self, statements: &str, code: Code, parts: &[&str]) {
        let error = self.run(&mut KnowledgeBase::new(), statements).unwrap_err();
        assert_eq!(error.code(), code, "{error}");
        assert_mentions(error, parts);
    }

    /// Asserts that loading a file passes a limit of 64 MiB, and loads nothing.
    #[track_caller]
    fn is_too_large(&self, statement: &str) {
        let mut kb = KnowledgeBase::new();
        let mut limits = kb.limits();
        limits.memory = Some(64 << 20);
        limits.memory_scope = belfrog::limits::MemoryScope::KnowledgeBase;
        kb.set_limits(limits).unwrap();
        let error = self.run(&mut kb, statement).unwrap_err();
        assert_eq!(error.code(), Code::MEMORY_LIMIT, "{error}");
        assert_eq!(kb.count("P(?x)").unwrap(), 0);
    }
}

fn saved_files() -> Vec<PathBuf> {
    let is_typed = |path: &PathBuf| !matches!(path.extension().unwrap().to_str(), Some("csv" | "py"));
    let files: Vec<_> = fs::read_dir(SAVED).unwrap().map(|entry| entry.unwrap().path()).filter(is_typed).collect();
    assert_eq!(files.len(), 20);
    files
}

fn is_named(path: &Path, start: &str) -> bool {
    path.file_name().unwrap().to_str().unwrap().starts_with(start)
}

/// The answers after statements in which `FILE` stands for a path.
fn loaded(path: &Path, statements: &str, question: &str) -> String {
    let mut kb = KnowledgeBase::new();
    kb.set_file_access(FileAccess::All);
    kb.tell(&statements.replace("FILE", &Value::from(path.to_str().unwrap()).to_string())).unwrap();
    answers(&mut kb, question)
}

#[test]
fn each_program_s_file_gives_the_facts_of_the_csv_file() {
    let csv = Path::new(SAVED).join("orders.csv");
    let question = "Order(?item, ?code, ?due, ?cost, ?count)";
    let untyped = "load-facts Order(Item, code, due, cost, count) FILE";
    let declared = "declare Order(item, code: text, due: date, cost: number, count)\n load-facts Order FILE";
    let expected = loaded(&csv, untyped, question);
    assert_mentions(&expected, &["Order(pump,C-007,2027-01-31,12.5,3)", ",NA,\"\",1234567.89,-2)", "9999-12-31,3,0)"]);
    for path in saved_files() {
        assert_eq!(loaded(&path, declared, question), expected, "{}", path.display());
        // Polars writes a decimal to JSON as a string.
        if !is_named(&path, "polars.json") {
            assert_eq!(loaded(&path, untyped, question), expected, "{}", path.display());
        }
    }
}

#[test]
fn times_of_day_are_text_as_in_the_csv_file() {
    let load = "load-facts Sent(item, sent) FILE";
    let expected = loaded(&Path::new(SAVED).join("orders.csv"), load, "Sent(?item, ?time)");
    assert_mentions(&expected, &["2026-12-01 00:00:00", "2027-01-31 14:30:00"]);
    // pandas has a spelling of its own in JSON.
    for path in saved_files().into_iter().filter(|path| !is_named(path, "pandas.json")) {
        assert_eq!(loaded(&path, load, "Sent(?item, ?time)"), expected, "{}", path.display());
    }
}

#[test]
fn each_program_s_file_gives_the_table_of_the_csv_file() {
    let question =
        "Cell(orders, ?row, count, ?n) and Cell(orders, ?row, due, ?day) and Cell(orders, ?row, item, ?item)";
    let statements = format!("load-data orders FILE\n {{{}}} &=> Has(?item, ?n, ?day).", question.replace(" and", ","));
    let expected = loaded(&Path::new(SAVED).join("orders.csv"), &statements, "Has(?item, ?n, ?day)");
    assert_mentions(&expected, &["Has(pump,3,2027-01-31)"]);
    for path in saved_files() {
        assert_eq!(loaded(&path, &statements, "Has(?item, ?n, ?day)"), expected, "{}", path.display());
    }
}

#[test]
fn a_file_that_is_cut_short_or_has_a_changed_byte_loads_whole_or_not_at_all() {
    let mut random = fastrand::Rng::with_seed(19);
    for path in saved_files() {
        let (name, whole) = (path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        let statement = format!("load-facts P(item, cost) \"{name}\"");
        let mut refusals = 0;
        for trial in 0..40 {
            let mut bytes = whole.clone();
            match trial % 4 {
                0 => bytes.truncate(random.usize(1..whole.len())),
                _ => bytes[random.usize(..whole.len())] = random.u8(..),
            }
            let mut kb = KnowledgeBase::new();
            if let Err(error) = Folder::with(name, bytes).run(&mut kb, &statement) {
                assert!(matches!(error.kind(), ErrorKind::Input | ErrorKind::Limit), "{error}");
                assert_mentions(&error.diagnostic().message, &[name]);
                assert_eq!(kb.count("P(?item, ?cost)").unwrap(), 0, "{error}");
                refusals += 1;
            }
        }
        assert!(refusals >= 5, "{name}");
    }
}

#[test]
fn what_into_writes_loads_back_whole() {
    let facts = "
        declare Code(name, code: text)
        Code(a, 7). Code(b, 12).
        P(1, 0.1, 2027-01-31, \"007\", 1e-60, a, 123456789012345678901234567890, 0.10000000000000001).
        P(-5, 1234.5678, \"\", \"a \\\"b\\\"\\n=1\", 1e60, 2, \"\", \"\").
        P(\"\", 3, 1600-02-29, NA, \"\", 1999-01-01, 1, 1).";
    let question = "P(?a,?b,?c,?d,?e,?f,?g,?h)";
    for name in ["out.parquet", "out.jsonl"] {
        let folder = Folder::new();
        let expected = folder.answers(&format!("{facts}\n ask {question} into \"{name}\""), question);
        assert_eq!(folder.answers(&format!("load-facts P \"{name}\""), question), expected);
        assert_eq!(folder.answers(&format!("load-facts P(h, b) \"{name}\""), "P(1, ?b)"), "P(1,3)");

        folder.told(&format!("ask None(?x, ?y) into \"{name}\""));
        assert_eq!(folder.answers(&format!("load-facts P(x, y) \"{name}\""), "P(?x, ?y)"), "");
    }
    let folder = Folder::new();
    folder.told(&format!("{facts}\n ask Code(?name, ?code) into \"codes.jsonl\""));
    let written = fs::read_to_string(folder.path("codes.jsonl")).unwrap();
    assert_eq!(written, "{\"name\":\"a\",\"code\":\"7\"}\n{\"name\":\"b\",\"code\":\"12\"}\n");
}

#[test]
fn many_rows_keep_their_order_and_their_columns_together() {
    let rules = "{Between(1, 300000, ?n), ?half = ?n / 2, Concat(row, ?n, ?name)} &=> P(?n, ?half, ?name).";
    for name in ["many.parquet", "many.jsonl"] {
        let folder = Folder::new();
        folder.told(&format!("{rules}\n ask P(?n, ?half, ?name) into \"{name}\""));
        let mut kb = folder.told(&format!("{rules}\n load-facts Q(#row, half, name) \"{name}\""));
        assert_eq!(kb.count("Q(?n, ?half, ?name) and P(?n, ?half, ?name)").unwrap(), 300_000);
    }
}

#[test]
fn a_clause_that_does_not_apply_is_refused() {
    let folder = Folder::with("a.json", "[]");
    folder.refuses("load-facts P \"a.json\" sheet \"One\"", Code::COMMAND_USAGE, &["`sheet` does not apply", "JSON"]);
    folder.refuses("load-facts P \"a.parquet\" skip-last-row", Code::COMMAND_USAGE, &["`skip-last-row`", "Parquet"]);
    folder.refuses("load-facts P \"a.csv\" sheet \"One\"", Code::COMMAND_USAGE, &["delimited text"]);
    folder.refuses("load-facts P \"a.db\" table", Code::COMMAND_USAGE, &["needs a name"]);
    folder.refuses("load-facts P \"a.db\" table t query \"SELECT 1\"", Code::COMMAND_USAGE, &["contradicts"]);
}
