//! One trade's job at one size, and the two interfaces that do it.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use belfrog::{KnowledgeBase, Number, Value};

use super::Trade;
use super::data::Table;
use crate::inputs::seeded;

const BOUND_QUESTIONS: usize = 200;

pub struct Job {
    trade: &'static Trade,
    /// Holds the rules, a CSV file for each table, and `main.snlog`, which does the whole job.
    folder: PathBuf,
    facts: Vec<(&'static str, Vec<Vec<Value>>)>,
    /// The given value of each bound question.
    keys: Vec<String>,
}

impl Job {
    pub fn new(trade: &'static Trade, size: u32) -> Self {
        let (mut random, tables) = (seeded(), (trade.generate)(size).0);
        let job = Self {
            trade,
            folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("trades/{}-{size}", trade.name)),
            facts: tables.iter().map(|table| (table.predicate, values(table))).collect(),
            keys: (0..BOUND_QUESTIONS).map(|_| format!("{}{}", trade.given, random.u32(..size))).collect(),
        };
        job.write_files(&tables);
        job
    }

    fn write_files(&self, tables: &[Table]) {
        let Trade { name, open, bound, given, .. } = self.trade;
        fs::create_dir_all(&self.folder).unwrap();
        let rules = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/engine/trades/{name}.snlog"));
        fs::copy(rules, self.folder.join("rules.snlog")).unwrap();

        let mut main = "load \"rules.snlog\"\n".to_owned();
        for Table { predicate, columns, rows } in tables {
            fs::write(self.folder.join(format!("{predicate}.csv")), format!("{columns}\n{}\n", rows.join("\n")))
                .unwrap();
            // By chance, a last row may look like a total.
            writeln!(main, "load-facts {predicate}({columns}) \"{predicate}.csv\" keep-last-row").unwrap();
        }
        for key in &self.keys {
            writeln!(main, "ask {}", bound.replace(&format!("?{given}"), key)).unwrap();
        }
        writeln!(main, "ask {open}").unwrap();
        fs::write(self.folder.join("main.snlog"), main).unwrap();
    }

    /// The answers, a line each.
    pub fn by_command_line(&self) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_belfrog"));
        let output = command.arg("run").arg(self.folder.join("main.snlog")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut answers = String::new();
        for line in str::from_utf8(&output.stdout).unwrap().lines().filter(|line| !line.starts_with(['?', ';'])) {
            writeln!(answers, "{line}").unwrap();
        }
        answers
    }

    /// The answers, a line each.
    pub fn by_library(&self, mut kb: KnowledgeBase) -> String {
        kb.load(self.folder.join("rules.snlog")).unwrap();
        for (predicate, rows) in &self.facts {
            kb.add_facts(predicate, rows.iter().cloned()).unwrap();
        }
        let mut answers = String::new();
        for key in &self.keys {
            for answer in kb.ask_with(self.trade.bound, [(self.trade.given, key)]).unwrap() {
                writeln!(answers, "{answer}").unwrap();
            }
        }
        assert!(!answers.is_empty(), "no bound question has an answer");
        let listed = kb.ask(self.trade.open).unwrap();
        assert!(!listed.is_empty(), "the open question has no answer");
        for answer in listed {
            writeln!(answers, "{answer}").unwrap();
        }
        answers
    }
}

fn values(table: &Table) -> Vec<Vec<Value>> {
    let value = |cell: &str| Number::from_printed(cell).map_or_else(|| Value::from(cell), Value::Number);
    table.rows.iter().map(|row| row.split(',').map(value).collect()).collect()
}
