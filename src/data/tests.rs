mod types;

use std::io::Write;

use super::*;
use crate::term::{TermId, Terms};
use crate::{ErrorKind, Result};

/// `columns` are as in `a,b:text/skip-last-row`, with any clauses after the slash. A date's pattern stands for its
/// type, and a `+` in front for `load dates`.
fn read(name: &str, bytes: &[u8], columns: &str, terms: &mut Terms) -> Result<Facts> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let (columns, clauses) = columns.split_once('/').unwrap_or((columns, ""));
    let (finds_dates, columns) = columns.strip_prefix('+').map_or((false, columns), |rest| (true, rest));
    let reading = |kind: &str| match kind {
        "text" => Reading::Text,
        "number" => Reading::Number,
        "date" => Reading::Date(DatePattern::default()),
        pattern => Reading::Date(DatePattern::parse(pattern).unwrap()),
    };
    let column = |name| match str::split_once(name, ':') {
        _ if name == "#row" => SelectedColumn::RowNumber,
        Some((name, kind)) => SelectedColumn::Named { name, reading: Some(reading(kind)) },
        None => SelectedColumn::Named { name, reading: None },
    };
    let columns: Vec<_> = columns.split_terminator(',').map(column).collect();
    let columns = Some(&columns[..]).filter(|columns| !columns.is_empty());
    let clauses = Clauses::parse(clauses.split_whitespace())?;
    read_facts(
        Origin::File(&path, &clauses),
        &Selection { columns, finds_dates, ..Selection::default() },
        terms,
        &Default::default(),
    )
}

/// The rows as `a b / c d`, and the messages.
fn load(name: &str, bytes: impl AsRef<[u8]>, columns: &str) -> (String, String) {
    let mut terms = Terms::default();
    match read(name, bytes.as_ref(), columns, &mut terms) {
        Ok(facts) => {
            let print = |row: &[TermId]| row.iter().map(|&id| terms.get(id).to_string()).collect::<Vec<_>>().join(" ");
            let rows: Vec<_> = facts.cells.chunks(facts.arity.max(1)).map(print).collect();
            (rows.join(" / "), facts.warnings.iter().map(ToString::to_string).collect())
        }
        Err(error) => ("error".to_owned(), error.to_string()),
    }
}

#[track_caller]
fn check(name: &str, bytes: impl AsRef<[u8]>, columns: &str, rows: &str, message: &str) {
    let (found, said) = load(name, &bytes, columns);
    let text = String::from_utf8_lossy(bytes.as_ref());
    assert_eq!(found, rows, "{text:?}: {said}");
    assert!(said.contains(message) && said.is_empty() == message.is_empty(), "{text:?}: {said}");
}

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(marked.as_bytes()).unwrap();
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        zipped.finish().unwrap(),
        marked.into(),
    ]
}

#[test]
fn every_way_of_saving_gives_the_clean_rows() {
    for (text, message) in [
        ("to,price\n\"Köln, Hbf\",1.50\nBern,3\n", ""),
        ("to;price\nKöln, Hbf;1,50\nBern;3\n", ""),
        ("sep=;\nto;price\nKöln, Hbf;1,50\nBern;3\n", ""),
        ("to\tprice\nKöln, Hbf\t1.50\nBern\t3\n", ""),
        ("\n TO , Price \n\n \"Köln, Hbf\" , 1.50\n,\n  \nBern\u{a0},\t3\n\n", ""),
        ("price,note,to,,\n1.50,\"a\n\"\"b\"\"\",\"Köln, Hbf\",,\n3,,Bern\n", ""),
        ("Fares\nto,price\n\"Köln, Hbf\",1.50\nBern,3\n", "t.csv:1: the header is on line 2"),
        ("Price;\n;\nto;price\nKöln, Hbf;1,50\nBern;3\n", "line 3"),
        ("Fares;2026\nto;price\nKöln, Hbf;1,50\nBern;3\n", "line 2"),
        ("Fares, by town\n\nto,price\n\"Köln, Hbf\",1.50\nBern,3\n", "line 3"),
    ] {
        for bytes in encodings(text) {
            check("t.csv", bytes, "to,price", "\"Köln, Hbf\" 1.5 / Bern 3", message);
        }
    }
}

#[test]
fn the_separator_is_found_without_a_header() {
    check("t.csv", "a;1,5\nb;2,5\n", "", "a 1.5 / b 2.5", "");
    check("t.csv", "Doe, J;x\nRoe, R;y\n", "", "\"Doe, J\" x / \"Roe, R\" y", "");
    check("t.csv", "a,\"x;y\"\nb,\"z;w\"\n", "", "a \"x;y\" / b \"z;w\"", "");
    check("t.csv", "a,\tx\nb,\ty\n", "", "a x / b y", "");
    check("t.txt", "a,b\tx\nc,d\ty\n", "", "\"a,b\" x / \"c,d\" y", "");
    check("t.tsv", "a,b\nc,d\n", "", "a b / c d", "cut at `,`");
    check("t.tsv", "a;1,5\nc;2\n", "", "a 1.5 / c 2", "cut at `;`");
    check("t.tsv", "\"a,b\"\n\"c,d\"\n", "", r#""a,b" / "c,d""#, "");
    check("t.tsv", "Doe, J\nRoe, R\n", "", r#""Doe, J" / "Roe, R""#, "");
    check("t.tsv", "f(a,b)\ng(c,d)\n", "", r#""f(a,b)" / "g(c,d)""#, "");
    check("t.csv", "a,x;y\nb,z;w\n", "", "error", "sep=;");
    check("t.csv", "a,x;y\nb,z\n", "", "a \"x;y\" / b z", "");
    check("t.csv", "price\n1,5\n2\n", "price", "1.5 / 2", "is read as the number 1.5");
    check("t.csv", "", "", "", "");
}

#[test]
fn quotes_never_swallow_rows() {
    check("t.csv", "a,b\n\"c,d\ne,f\n", "", "error", "t.csv:2: a quote");
    check("t.csv", "a,b\n\"c,d\ne,\"f\"\n", "", "error", "t.csv:2: a quote");
    check("t.csv", "1,\"Open\n2,plain\n3,12\"\n", "", "error", "t.csv:1: a quote joins 3 lines");
    check("t.tsv", "1\t\"Open\tx\n2\t12\"\ty\n", "", "error", "t.tsv:1: a quote joins 2 lines");
    check("t.csv", "1,\"Main St\nBern, CH\"\n", "", r#"1 "Main St\nBern, CH""#, "");
    check("t.tsv", "\"Heroes\" live\t12\" \n\" a \"\t\"\"\n", "", r#""\"Heroes\" live" "12\"" / " a " """#, "");
}

#[test]
fn errors_name_the_line() {
    for bytes in encodings("a,b\n\n\"c\nc\",d\n\ne\nf,g\n") {
        check("t.csv", bytes, "", "error", "t.csv:6: this row has 1 cell, but the first row has 2");
    }
    for bytes in encodings("a\tb\n\nc\td\te\n") {
        check("t.facts", bytes, "", "error", "t.facts:3: this row has 3 cells");
    }
    check("t.csv", "a,b\n1,2,3\n4,5,6\n", "a", "error", "t.csv:2");
    check("t.csv", "Title\na,b\nc,d\n", "", "error", "name the columns");
    check("t.csv", b"a,b\nK\xf6ln,c\n", "", "error", "t.csv:2: this line is not text");
    check("t.facts", b"a\r\nK\xf6ln\n", "", "error", "t.facts:2: this line is not text");
    check("t.csv", b"\xff\xfea\0\n\0\0\xd8", "", "error", "t.csv:2: this line is not text");
    check("t.csv.gz", b"\x1f\x8b\x08", "", "error", "can't read");
}

#[test]
fn a_column_needs_one_name() {
    check("t.csv", "source,target\na,b\n", "sorce", "error", "did you mean `source`?");
    check("t.csv", "x,y\nc,d\na,b\n", "a,b", "error", "t.csv:1: the header has no column `a`");
    check("t.csv", "a,a,b\n1,2,3\n", "a", "error", "both column 1 and column 2");
    check("t.csv", "a,a,b\n1,2,3\n", "b", "3", "");
    check("t.csv", "Id,ID\n1,2\n", "ID", "2", "");
    check("t.csv", "Id,ID\n1,2\n", "id", "error", "both column 1 and column 2");
    check("t.csv", "", "a", "error", "no header");
    check("t.csv", "a,b\nc,d\na,b\n", "a,b", "error", "t.csv:3: this row repeats the header");
}

#[test]
fn other_spellings_are_numbers_only_in_a_numeric_column() {
    check(
        "t.csv",
        "0.90,007,1.10\n1e3,1.50,1.2.3\n+1,7,2\n,8,a\n",
        "",
        r#"0.9 "007" "1.10" / 1000 "1.50" 1.2.3 / 1 7 2 / "" 8 a"#,
        "",
    );
    check("t.csv", "v\n1.1\n1.10\n", "v", "1.1 / 1.1", "`v:text`");
    check("t.csv", "v\n1.1\n1.10\n", "v:text", "1.1 / \"1.10\"", "");
    check("t.csv", "a;1.234,5\nb;2.000\n", "", "a 1234.5 / b 2000", "");
    check("t.csv", "a,\"1,234.5\"\nb,2.25\n", "", "a 1234.5 / b 2.25", "");
    check("t.csv", "a;1,5\nb;2.5\n", "", "error", "mixes decimal commas and points");
    check("t.csv", "a;1,5;1.234\n", "", "error", "t.csv:1: `1.234`");
    check("t.tsv", "a\t6.000\t12,75\n", "", "error", "t.tsv:1: `6.000`");
    check("t.csv", "a,1.200,\"3,50\"\nb,3.400,\"4,25\"\n", "", "error", "decimals or for thousands");
    check("t.csv", "a;1.234\n", "", "error", "decimals or for thousands");
    check("t.csv", "a;1.234;0.5\n", "", "a 1.234 0.5", "");
    check("t.csv", "a;1,234;0,5\n", "", "a 1.234 0.5", "");
    check("t.csv", "a,1.234,\"1,2\"\n", "/decimal-point", "a 1.234 1.2", "");
    check("t.tsv", "a\t1,234\n", "", "error", "decimals or for thousands");
    assert_eq!(read("t.csv", b"1e99999\n", "", &mut Terms::default()).err().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn a_column_of_numbers_may_have_missing_cells_and_words() {
    check("t.csv", "a;b\ntea;1,5\nbun;2\npie;n/a\n", "a,b", r#"tea 1.5 / bun 2 / pie """#, "");
    check("t.csv", "n\n1.50\nNA\nNA", "n", r#"1.5 / "" / """#, "");
    check("t.csv", "n\n1.50\nNA\n", "n:text", r#""1.50" / NA"#, "");
    check("t.csv", "n\nZA\nNA\n", "n", "ZA / NA", "");
    check("t.csv", "n\n1.50\n2.00\n3 kg", "n", r#"1.5 / 2 / "3 kg""#, "");
    check("t.csv", "n\n1.50\nx\nx\nx", "n", "1.5 / x / x / x", "");
    check("t.csv", "n\n1.50\n1.50\nx\ny", "n", "1.5 / 1.5 / x / y", "");
    check("t.csv", "n\n1.50\nx\ny\nNA", "n", r#""1.50" / x / y / NA"#, "");
    check("t.csv", "n\n1.10\n1.9\n1.2.3", "n", r#""1.10" / 1.9 / 1.2.3"#, "");
    check("t.facts", "9.50\tNA\n1.0\t2\n", "", r#"9.5 "" / 1 2"#, "");
    check("t.csv", "a,b\ntea,$1.50\nbun,$2\n", "a,b", r#"tea "$1.50" / bun "$2""#, "t.csv:2: `$1.50` has a unit");
    check("t.csv", "a,b\ntea,$1.50\n", "a,b:text", r#"tea "$1.50""#, "");
}

#[test]
fn each_word_among_numbers_is_reported_at_its_first_line() {
    let long = "1\t1\n".repeat(40_000) + "\n\nx\t1\n";
    for (name, text, columns, expected) in [
        ("t.csv", "w,n\n\"a\nb\",1\nc,due\n\nd,2\ne,due\nf,NA\ng,x\n", "#row,w,n", "due 2 n 4, x 2 n 9"),
        ("t.csv", "w,n\na,1\nc,due\n", "w,n:text", ""),
        ("t.facts", "\r\n1\t2\r\n\r\n\r\nx\t3\r\n4\ty\r\n", "", "x 0 c1 5, y 1 c2 6"),
        ("t.facts", &long, "", "x 0 c1 40003"),
        ("t.csv", "n\n1 200\n12 000\n5\n", "n", r#""1 200" 0 n 2, "12 000" 0 n 3"#),
        ("t.csv", "n\n2.5\n< 0.1\n< 0.2\n", "n", r#""< 0.1" 0 n 3, "< 0.2" 0 n 4"#),
        ("t.csv", "n\n<20\n>60\n", "n", ""),
        ("t.facts", "a\nb\n1\n", "", ""),
    ] {
        let mut terms = Terms::default();
        let strays = read(name, text.as_bytes(), columns, &mut terms).unwrap().strays;
        let show =
            |stray: &StrayTerm| format!("{} {} {} {}", terms.get(stray.term), stray.argument, stray.column, stray.line);
        assert_eq!(strays.iter().map(show).collect::<Vec<_>>().join(", "), expected);
    }
}

#[test]
fn rows_are_numbered_as_they_are_loaded() {
    check("t.csv", "n\nkg\n\n10\n10\n", "n,#row/skip-first-row", "10 1 / 10 2", "");
    check("t.csv", "#row,n\nx,5\n", "#row,n", "1 5", "");
    check("t.facts", "a\t1.50\na\t1.50\n", "#row,c2/no-header", "1 1.5 / 2 1.5", "");
    check("t.csv", ",n,n\na,1,2\n", "c1,c3/header", "a 2", "");
    check("t.csv", "a,1\n", "c3/no-header", "error", "`c1` to `c2`");
    check("t.csv", "a,1\n", "c1", "error", "the header has no column `c1`");
}

#[test]
fn comments_are_a_block_at_the_top_that_does_not_fit() {
    for (text, columns, rows) in [
        ("# A \"graph\n# Nodes: 2\n# From\tTo\n0\t1\n1\t0\n", "", "0 1 / 1 0"),
        ("#Graph\n\n#from\tto\na\tb\n", "", "a b"),
        ("# Graph\n#from\tto\n0\t1\n", "", "0 1"),
        ("# From\tTo\n0\t1\n", "", "0 1"),
        ("# Saved by a tool, today\n# rows: 1\nto,n\na,1\n", "to,n", "a 1"),
        ("# A list\n#id,n\na,1\n", "#id,n", "a 1"),
        ("#fff,white\n#000,black\n", "", r##""#fff" white / "#000" black"##),
        ("#fff,white\nred,red\n#000,black\n", "", r##""#fff" white / red red / "#000" black"##),
        ("# A palette\n#fff,white\n#000,black\n", "", r##""#fff" white / "#000" black"##),
        ("# top songs\n#1,Help\n2,Yes\n", "", r##""#1" Help / 2 Yes"##),
        ("#1\n#2\nthree\n", "", r##""#1" / "#2" / three"##),
        ("tag,n\n#a,1\n", "tag,n", r##""#a" 1"##),
    ] {
        check("t.txt", text, columns, rows, "");
    }
    check("t.csv", "#generated by tool\n#rust,5\n#go,3\n", "", "error", "some could be rows");
    check("t.csv", "# Nothing was found\n# on Monday, at noon\n", "", "", "");
    check("t.facts", "# A graph\n0\t1\n", "", "0 1", "");
    check("t.facts", "# a\tb\n0\t1\n", "", "\"# a\" b / 0 1", "");
    check("t.csv", "# A list\na,1\n# more\nb,2\n", "", "error", "t.csv:3: this row has 1 cell");
    check("t.csv", "#fff,white\n#000,black\nend\n", "", "error", "t.csv:3: this row has 1 cell");
}

#[test]
fn a_total_is_known_by_its_sums_alone() {
    for (text, is_total) in [
        ("k,n\nEni,11\nShell,29\nTotal,17\n", false),
        ("k,n\na,1\nb,2\nTotal,3\n", false),
        ("k,n\na,0\nb,1\nc,0\nd,1\n", false),
        ("k,n,m\na,1,1\nb,2,1\nc,3,1\nd,6,4\n", false),
        ("k,n\na,1000\nb,2000\nc,3000\nd,6001\n", false),
        ("k,n\na,1\nb,2\nc,3\nSumme,6\n", true),
        ("k,id,n,price\na,1,5,2\nb,2,NA,3\nc,3,7,4\nd,4,1,1\n,all,13,\n\n,,,\n", true),
        ("k,n\na,1.3\nb,2.3\nc,3.3\nTotal,7.0\n", true),
        ("k,n\na,1.3\nb,2.3\nc,3.3\nd,7.2\n", false),
        ("k,n,pct\na,11,33.3\nb,11,33.3\nc,11,33.3\nTotal,33,100.0\n", true),
        ("k;n;pct\na;11;33,3\nb;11;33,3\nc;11;33,3\nTotal;33;100\n", true),
        ("k,n\na,0\nb,0\nc,47\nTotal,47\n", true),
        ("k\n1\nNA\n3\n4\n", false),
        ("k,n\na,9\nb,-20\nc,3\nz,-8\n", true),
        ("k;n\na;1.000,5\nb;0,25\nc;2\nz;1.002,75\n", true),
        ("k,n\na,33.33\nb,33.33\nc,33.33\nz,100.00\n", true),
        ("k,n\na,0.1\nb,0.1\nc,0.1\nz,0.30000000000000004\n", true),
    ] {
        assert_eq!(load("t.csv", text, "k").1.contains("may be a total"), is_total, "{text}");
    }
    let rows = "a,7\nb,-2\n".repeat(300_000);
    assert!(load("t.csv", rows.clone() + "c,1500000\n", "").1.contains("t.csv:600001: this row may be a total"));
    assert!(read("t.csv", (rows + "c,1500001\n").as_bytes(), "", &mut Terms::default()).is_ok());
}

#[test]
fn a_first_row_of_words_above_numbers_is_no_datum_unless_a_word_recurs() {
    check("t.csv", "k,n\n,kg\ntea,1\n", "k", "error", "t.csv:2: this row may give units");
    check("t.csv", "who,n\nann,1\nbob,NA", "", "error", "t.csv:1: this row may be a header");
    check("t.csv", "k,n\na,due\na,1\n", "k,n", "a due / a 1", "");
    check("t.csv", "k,n\na,NA\nb,1\n", "k,n", r#"a "" / b 1"#, "");
    check("t.csv", "k,n,m\na,due,2\nb,1,3\n", "n", "due / 1", "");
}

#[test]
fn a_first_row_is_weighed_by_its_names_and_its_numbers() {
    for (text, columns, is_refused) in [
        ("k,n\na,02134\nb,10001\nc,94105\n", "k,n", false),
        ("007,bond\n100,x\n250,y\n", "", false),
        ("v\n1.2.3\n1.10\n2.0\n", "v", false),
        ("k,n\na,<0.5\nb,1\nc,2\n", "k,n", false),
        ("k,n\na,B12\nb,1\nc,2\n", "k,n:text", false),
        ("k,n,m\n1,absent,absent\n2,5,6\n", "k,n", false),
        ("k,n,ratio\n-,kg,1\na,5,0.5\nb,7,0.25\n", "k,n", true),
        ("country,2019,pop\nfr,1,5\nde,2,7\n", "", true),
    ] {
        assert_eq!(load("t.csv", text, columns).0 == "error", is_refused, "{text}");
    }
}

#[test]
fn a_header_that_reads_as_data_is_refused() {
    for text in ["39,clerk,unknown\n50,cook,13\n38,clerk,45\n", "a,x\nb,x\na,y\n", "fr,2019\nde,1500\n"] {
        let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
        std::fs::write(&file, text).unwrap();
        let error = Table::open(file.path(), &Clauses::default()).err().expect(text);
        assert!(error.to_string().contains("may not be a header"), "{text:?}: {error}");
    }
}

#[test]
fn a_skipped_row_does_not_hide_the_next_one() {
    let text = "k,n\nname,weight\n-,kg\na,1\nb,2\nc,4\nall,7\nSource: a survey\n";
    let clauses = "n/skip-first-row skip-last-row";
    check("t.csv", text, clauses, "error", "t.csv:3: this row may give units");
    check("t.csv", text, &format!("{clauses} skip-first-row"), "error", "t.csv:7: this row may be a total");
    check("t.csv", text, &format!("{clauses} skip-first-row skip-last-row"), "1 / 2 / 4", "");
    check("t.csv", text, &format!("{clauses} keep-first-row keep-last-row"), "kg / 1 / 2 / 4 / 7", "");
    check("t.csv", "n\n1\n2\n4\n7\n14\n", "n/skip-last-row", "1 / 2 / 4 / 7", "");
    check("t.csv", "a,1\n", "/skip-first-row skip-first-row skip-last-row", "", "");
    check("t.txt", "\"Open air\nplain\n12\"\n", "", "error", "a quote joins 3 lines");
}

#[test]
fn a_table_gives_each_different_cell_its_meaning() {
    let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    std::fs::write(&file, "land,n\nNA,1.50\nZA,NA\n\n,due\n7,1.50\nCH,1.50\n").unwrap();
    let table = Table::open(file.path(), &Clauses::default()).unwrap();
    let meanings = |column: usize| Vec::from_iter(table.columns[column].cells.iter().map(|cell| cell.meaning.clone()));
    let number = |text| Meaning::Number(crate::Number::parse(text).unwrap().unwrap());
    assert_eq!(meanings(0), [Meaning::Placeholder, Meaning::Text, Meaning::Missing, number("7"), Meaning::Text]);
    assert_eq!(meanings(1), [number("1.5"), Meaning::Missing, Meaning::Stray]);
    assert!(matches!(&table.columns[1].codes, Codes::Narrow(codes) if codes == &[0, 1, 2, 0, 0]));
    assert_eq!(table.lines_of([0, 2]).unwrap(), [2, 5]);
}

#[test]
fn clauses_are_checked() {
    check("t.csv", "a\n", "/skip-row", "error", "the clauses are");
    check("t.csv", "a\n", "/header no-header", "error", "contradicts");
    check("t.csv", "a\n", "/encoding klingon", "error", "no encoding `klingon`");
    check("t.csv", "a\n", "/encoding", "error", "needs a name");
    check("t.facts", b"K\xf6ln\n", "/encoding latin1", "Köln", "");
    check("t.csv", b"a\0\n\0", "/encoding utf-16le", "a", "");
    check("t.csv", b"a\n\x82", "/encoding shift_jis", "error", "t.csv:2: this line is not text in Shift_JIS");
}

#[test]
fn typography_does_not_hide_a_number() {
    check("t.csv", "a;−1\u{a0}234,5\nb;１２\n", "", "a -1234.5 / b 12", "");
    check("t.csv", "a;1.234.567\nb;0,5\n", "", "a 1234567 / b 0.5", "");
    check("t.csv", "a,10.100.200.100\nb,1.10\n", "", r#"a 10.100.200.100 / b "1.10""#, "");
}

#[test]
fn any_short_text_loads_or_is_refused_without_losing_a_word() {
    let mut random = fastrand::Rng::with_seed(5);
    let pieces = ["x", "x", "é", "1", ",", ",", ";", "\t", "\"", "\"", " ", "\n", "\n", "\r", "\u{feff}", "sep=;\n"];
    for round in 0..3000 {
        let text: String = (0..random.u8(..14)).map(|_| random.choice(pieces).unwrap()).collect();
        let name = ["t.csv", "t.tsv", "t.facts"][round % 3];
        let (rows, _) = load(name, &text, "");
        assert!(rows == "error" || rows.matches('é').count() == text.matches('é').count(), "{text:?}: {rows}");
        let (rows, message) = load(name, &text, "x");
        assert!(rows != "error" || message.contains(name), "{text:?}: {message}");
    }
}

#[test]
fn facts_files_are_verbatim() {
    for bytes in encodings("\"a\t1.50\n\n b\t007\n\t-2\n12345678\t0\n") {
        check("t.facts", bytes, "", r#""\"a" "1.50" / " b" "007" / "" -2 / 12345678 0"#, "");
    }
    check("t.facts", "x\ty\n\"a\t1.50\n", "y,x", r#"1.5 "\"a""#, "");
}

#[test]
fn a_file_of_naturals_is_checked_like_any_other() {
    check("t.facts", "1\t99999999\n0\t10", "", "1 99999999 / 0 10", "");
    check("t.facts", "1\t01\n123456789\t2:\n", "", r#"1 "01" / 123456789 "2:""#, "");
    check("t.facts", "a\tb\n\t\n\n", "", r#"a b / "" """#, "");
    check("t.facts", "1\t2\n3\t", "", r#"1 2 / 3 """#, "");
    check("t.facts", "1\t2\n3\n4\n", "", "error", "t.facts:2:");
    let rows: String = (0..40_000).map(|row| format!("{row}\t{}\n", row * 2477)).collect();
    let expected = (0..40_000).flat_map(|row| [row, row * 2477]).map(|value| TermId::natural(value).unwrap());
    assert!(read("t.facts", rows.as_bytes(), "", &mut Terms::default()).unwrap().cells.into_iter().eq(expected));
    check("t.facts", rows + "1\t2\t3\t4\n", "", "error", "t.facts:40001:");
}

#[test]
fn large_files_give_the_ids_of_one_cell_at_a_time_on_any_number_of_threads() {
    let mut random = fastrand::Rng::with_seed(4);
    let cells: Vec<String> = (0..90_000)
        .map(|index| match random.u8(..5) {
            _ if index % 3 == 0 => format!("é{}", random.u32(..20_000)),
            0 | 1 => (random.u64(..) >> random.u32(..64)).to_string(),
            2 => format!("-{}.5", random.u32(..100)),
            _ => (0..random.u8(..10)).map(|_| char::from(random.choice(*b"0019/:\x0b").unwrap())).collect(),
        })
        .collect();
    let mut terms = Terms::default();
    let expected: Vec<_> = cells.iter().map(|cell| terms.text(cell).unwrap()).collect();
    let facts: String = cells.chunks(3).map(|row| row.join("\t") + "\r\n").collect();
    let csv: String = cells.chunks(3).map(|row| format!("\"{}\",5\",\"\n\"\"\n\"\n", row.join("\",\""))).collect();
    for threads in [1, 3] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let ids =
                |name, text: &str, columns| read(name, text.as_bytes(), columns, &mut Terms::default()).unwrap().cells;
            assert!(ids("t.facts", &facts, "") == expected);
            assert!(ids("t.csv", &format!("a,b,c,d,e\n{csv}"), "a,b,c") == expected);
            check("t.facts", facts.clone() + "x", "", "error", "t.facts:30001:");
            check("t.csv", csv.clone() + "x", "", "error", "t.csv:90001:");
        });
    }
}

#[test]
fn titles_and_footnotes_lose_no_row_and_never_pass_in_silence() {
    check("a.csv", "Sales, by region\nc,x\na,1\nb,2", "c,x", "a 1 / b 2", "taken as a title");
    check("a.csv", "\"Unit\nprice\",n\n2,a", "Unit price", "2", "");
    check("a.csv", "x,1\n\u{feff}y,2", "", "x 1 / y 2", "");
    check("a.csv", "c,x\na,u\nb,v\nSource: a survey,", "c,x", "a u / b v / \"Source: a survey\" \"\"", "skip-last-row");
    check("a.csv", "Our prices,\ntea,1\n", "", "\"Our prices\" \"\" / tea 1", "skip-first-row");
}

#[test]
fn the_header_is_found_by_its_shape_alone() {
    for (text, names, message) in [
        ("Sales, 2024\n\nname,qty\nann,1", "name qty", "taken as a title"),
        ("land,2015,2016\na,1,2\nb,3,4", "land 2015 2016", ""),
        ("land,2019\nfr,1.5\nde,3.5", "land 2019", ""),
        ("land,1990,2000,2019\nfr,1.5,2,3\nde,3,7,4", "land 1990 2000 2019", ""),
        ("smoker,sex\nsmoker,m\nnonsmoker,f\nsmoker,f", "smoker sex", "no-header"),
        ("# Source: Smith, 2020\nk,n\na,3\nb,4", "k n", "taken as a title"),
        ("Sales,2020\nk,n\na,3\nb,4", "k n", "taken as a title"),
        ("id,2015\n1,7\n2,9", "id 2015", ""),
        ("c,x,\n\na,u,check this\nb,v,\nb,w,", "c x ", ""),
        ("name,qty\n\nann,NA\nbob,1", "name qty", ""),
    ] {
        let file = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
        std::fs::write(&file, text).unwrap();
        let table = Table::open(file.path(), &Clauses::default()).unwrap();
        let found: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
        let said: String = table.notes().iter().map(ToString::to_string).collect();
        assert_eq!(found.join(" "), names, "{text:?}");
        assert!(said.contains(message) && said.is_empty() == message.is_empty(), "{text:?}: {said}");
    }
}
