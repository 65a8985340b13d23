//! What `into` writes loads back whole.

use std::collections::BTreeSet;

use belfrog::{FileAccess, KnowledgeBase, Value};

/// Text with marks of the formats, and text that passes for something else.
const MARKED: &[&str] = &[
    "\"",
    "\"a",
    "12\"",
    "a\"\"b",
    "\"a\" b",
    "a\tb",
    "a\nb",
    "a\n1,b",
    "a\n1\tb",
    "\n",
    "a\r\nb",
    "\r",
    "\0",
    "\u{feff}a",
    "a\n\u{feff}b",
    "a,b",
    "a;b",
    "a|b",
    "a\nx,y\nb",
    "sep=;",
];
const MISLEADING: &[&str] = &[
    "",
    " ",
    " a ",
    "#",
    "# a",
    "#fff",
    "NA",
    "null",
    "?",
    "#N/A",
    "007",
    "9.50",
    "1e3",
    "+1",
    "1,200",
    "1.2.3",
    "１２",
    "$2",
    "=1+1",
    "@a",
    "-",
    "'",
    "'007",
    "'NA",
    "kg",
    "EUR",
    "Total",
    "Source: a survey",
    "x",
    "y",
    "z",
    "2024-01-01",
];
const NUMBERS: &[&str] = &["0", "1", "2", "3", "7", "-2", "0.5", "1.234", "2015", "123456789012345678901"];

/// Rows whose columns hold text, numbers or both. The last may be a total, and the first may have no number.
fn table(random: &mut fastrand::Rng, width: usize, has_marks: bool) -> Vec<Vec<Value>> {
    let shares: Vec<_> = (0..width).map(|_| random.choice([0.0, 0.5, 0.9, 1.0]).unwrap()).collect();
    let mut row = |has_numbers: bool| -> Vec<Value> {
        let cell = |&share: &f64| {
            let is_number = has_numbers && random.f64() < share;
            let kind = if is_number {
                NUMBERS
            } else if has_marks && random.u8(..4) == 0 {
                MARKED
            } else {
                MISLEADING
            };
            Value::from(*random.choice(kind).unwrap())
        };
        shares.iter().map(cell).collect()
    };
    let mut rows: Vec<_> = (0..7).map(|index| row(index > 0)).collect();
    rows.drain(..random.usize(..2));
    rows.truncate(random.usize(1..7));
    let mut seen = BTreeSet::new();
    rows.retain(|row| seen.insert(format!("{row:?}")));
    if random.bool() {
        let number = |cell: &Value| if let Value::Number(number) = cell { Some(number.clone()) } else { None };
        let sum = |column: usize| rows.iter().filter_map(|row| number(&row[column])).reduce(|sum, more| &sum + &more);
        rows.push((0..width).map(|column| sum(column).map_or("zz".into(), Value::Number)).collect());
    }
    rows
}

fn instances(kb: &mut KnowledgeBase, question: &str) -> BTreeSet<Vec<String>> {
    let values = |answer: belfrog::Answer| answer.bindings().map(|(_, value)| value.to_string()).collect();
    kb.ask(question).unwrap().iter().map(values).collect()
}

#[test]
fn random_tables_load_back_whole() {
    const ROUNDS: usize = 2000;
    let (mut random, folder, mut refusals) = (fastrand::Rng::with_seed(13), tempfile::tempdir().unwrap(), 0);
    for round in 0..ROUNDS {
        let extension = ["csv", "tsv", "txt", "facts"][round % 4];
        let names = random.choice([["x", "y", "z"], ["x", "y", "z"], ["1", "007", "NA"]]).unwrap();
        let names = &names[..random.usize(1..=3)];
        let rows = table(&mut random, names.len(), extension != "facts" || round % 3 == 0);
        let mut kb = KnowledgeBase::new();
        kb.set_file_access(FileAccess::All);
        kb.add_facts("V", rows.clone()).unwrap();
        let path = folder.path().join(format!("out.{extension}"));
        let (file, variables) = (Value::from(path.to_str().unwrap()), format!("?{}", names.join(",?")));
        let order = if random.bool() { "" } else { &format!("order-by ?{} desc", names[0]) };
        if let Err(error) = kb.tell(&format!("ask V({variables}) {order} into {file}")) {
            assert!(error.to_string().contains("a .facts file has no quotes"), "{rows:?}: {error}");
            refusals += 1;
            continue;
        }
        let written = std::fs::read_to_string(&path).unwrap();
        let columns = if extension == "facts" { String::new() } else { format!("({})", names.join(",")) };
        kb.tell(&format!("load-facts W{columns} {file}")).unwrap_or_else(|error| panic!("{written:?}: {error}"));
        let expected = instances(&mut kb, &format!("V({variables})"));
        assert_eq!(instances(&mut kb, &format!("W({variables})")), expected, "{written:?}");
        if extension != "facts" {
            kb.tell(&format!("load-data t {file}")).unwrap_or_else(|error| panic!("{written:?}: {error}"));
            assert_eq!(
                instances(&mut kb, "Support(t, {}, ?n)"),
                [vec![expected.len().to_string()]].into(),
                "{written:?}"
            );
        }
    }
    // About a third of the tables for .facts files have a cell that the format can't hold.
    assert!((1..ROUNDS / 8).contains(&refusals), "{refusals}");
}
