//! SQLite databases, which are only ever read.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use belfrog::host::SystemHost;
use belfrog::{Code, Host, KnowledgeBase, Value};
use rusqlite::Connection;

use super::Folder;
use crate::library::answers;

const PARTS: &str =
    "CREATE TABLE parts (name TEXT, cost REAL); INSERT INTO parts VALUES ('pump', 12.5), ('seal', NULL);";

fn database(script: &str) -> Folder {
    let folder = Folder::new();
    Connection::open(folder.path("a #1?.db")).unwrap().execute_batch(script).unwrap();
    folder
}

fn load(clause: &str, operand: &str) -> String {
    format!("load-facts P \"a #1?.db\" {clause} {}", Value::from(operand))
}

fn listing(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(folder.path("")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn a_table_a_view_or_a_query_gives_the_rows() {
    let folder = database(&format!("{PARTS} CREATE VIEW \"dear \"\"ones\" AS SELECT name FROM parts WHERE cost > 10;"));
    assert_eq!(folder.answers(&load("table", "Parts"), "P(?a,?b)"), r#"P(pump,12.5) P(seal,"")"#);
    assert_eq!(folder.answers(&load("table", "dear \"ones"), "P(?a)"), "P(pump)");
    for query in [
        "select count(*) from parts; -- all",
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION SELECT 2 FROM n) SELECT max(x) FROM n",
        "SELECT value FROM json_each('[2]')",
        "SELECT count(*) FROM pragma_table_info('parts')",
    ] {
        assert_eq!(folder.answers(&load("query", query), "P(?a)"), "P(2)", "{query}");
    }
    folder.refuses("load-facts P \"a #1?.db\"", Code::UNKNOWN_PART, &["several tables", "`table \"parts\"`"]);
    folder.refuses(&load("table", "part"), Code::UNKNOWN_PART, &["did you mean `parts`"]);
    folder.refuses(&load("table", "parts\"; DROP TABLE parts"), Code::UNKNOWN_PART, &["has no table"]);
    folder.refuses(&load("query", "SELECT \"nmae\" FROM parts"), Code::INVALID_SQL, &["no such column"]);
    folder.refuses(&load("query", "SELECT x'ff'"), Code::UNFIT_VALUE, &["binary data"]);
    folder.refuses(&load("query", "SELECT 9e999"), Code::UNFIT_VALUE, &["an infinity"]);
}

#[test]
fn a_full_text_table_is_read_as_any_other() {
    let folder =
        database("CREATE VIRTUAL TABLE notes USING fts5(body); INSERT INTO notes VALUES ('green frog'), ('toad');");
    assert_eq!(folder.answers(&load("query", "SELECT body FROM notes('frog')"), "P(?a)"), "P(\"green frog\")");
}

#[test]
fn an_r_tree_is_read_and_a_broken_view_is_no_damaged_file() {
    let folder = database(
        "CREATE VIRTUAL TABLE boxes USING rtree(id, low, high); INSERT INTO boxes VALUES (1, 2, 3);
         CREATE VIEW gone AS SELECT * FROM dropped;",
    );
    assert_eq!(folder.answers(&load("table", "boxes"), "P(?id, ?low, ?high)"), "P(1,2,3)");
    folder.refuses(&load("table", "gone"), Code::UNREADABLE_FILE, &["no such table"]);
}

#[test]
fn a_table_may_be_called_weight() {
    let folder = database("CREATE TABLE weight (kind, n); INSERT INTO weight VALUES ('a', 3), ('b', 1);");
    let found = folder.answers("load-data t \"a #1?.db\" table weight weight n", "Posterior(t, kind(a), {}, ?p)");
    assert!(found.ends_with(",0.75)"), "{found}");
}

#[test]
fn nothing_but_one_select_runs_and_no_file_changes() {
    for mode in ["DELETE", "WAL"] {
        let folder = database(&format!("PRAGMA journal_mode = {mode}; {PARTS}"));
        let before = listing(&folder);
        let other = folder.path("other.db").display().to_string();
        for query in [
            "DELETE FROM parts RETURNING name",
            "WITH old AS (SELECT 1) DELETE FROM parts",
            "SELECT 1; DROP TABLE parts",
            "SELECT 1; SELECT 2",
            "SELECT 1; PRAGMA hard_heap_limit = 1",
            "PRAGMA journal_mode = OFF",
            "PRAGMA data_version",
            "CREATE TEMP TABLE t AS SELECT 1",
            "EXPLAIN SELECT 1",
            "BEGIN",
            &format!("VACUUM INTO '{other}'"),
            &format!("ATTACH '{other}' AS other"),
        ] {
            folder.refuses(&load("query", query), Code::INVALID_SQL, &["one SELECT"]);
        }
        folder.refuses(&load("query", "-- nothing"), Code::INVALID_SQL, &["empty"]);
        assert_eq!(folder.answers("load-facts P(name) \"a #1?.db\"", "P(?a)"), "P(pump) P(seal)");
        folder.refuses("load-facts P \"absent.db\"", Code::UNREADABLE_FILE, &["absent.db"]);
        assert_eq!(listing(&folder), before);
    }
}

struct Remote;

impl Host for Remote {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        SystemHost.open(path)
    }
}

#[test]
fn rows_that_are_still_in_the_write_ahead_log_are_never_lost() {
    let folder = database(&format!("PRAGMA journal_mode = WAL; {PARTS}"));
    let mut remote = KnowledgeBase::new();
    remote.set_host(Arc::new(Remote));
    folder.run(&mut remote, "load-facts P(name) \"a #1?.db\"").unwrap();
    assert_eq!(answers(&mut remote, "P(?a)"), "P(pump) P(seal)");

    let writer = Connection::open(folder.path("a #1?.db")).unwrap();
    writer.execute_batch("INSERT INTO parts VALUES ('valve', 3)").unwrap();
    assert_eq!(folder.answers("load-facts P(name) \"a #1?.db\"", "P(?a)"), "P(pump) P(seal) P(valve)");
    let error = folder.run(&mut remote, "load-facts Q(name) \"a #1?.db\"").unwrap_err();
    assert!(error.to_string().contains("write-ahead log"), "{error}");
}

#[test]
fn an_endless_query_stops_at_the_limits() {
    let endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)";
    let folder = database(PARTS);
    folder.is_too_large(&load("query", &format!("{endless} SELECT printf('%1000d', x) FROM n")));
    let mut kb = KnowledgeBase::new();
    let mut limits = kb.limits();
    limits.time = Some(Duration::from_millis(50));
    kb.set_limits(limits).unwrap();
    let error = folder.run(&mut kb, &load("query", &format!("{endless} SELECT max(x) FROM n"))).unwrap_err();
    assert_eq!(error.code(), Code::TIME_LIMIT);
}
