//! Files as people save them, through each statement that reads or writes one.

use std::io::Write;

use crate::cli::{folder_with, run_in};

/// The text with each line ending, in each encoding, plain and gzipped.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let encodings = |text: String| {
        let marked = format!("\u{feff}{text}");
        let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        [wide(u16::to_le_bytes), wide(u16::to_be_bytes), marked.into_bytes(), text.into_bytes()]
    };
    let with_zipped = |bytes: Vec<u8>| {
        let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        zipped.write_all(&bytes).unwrap();
        [zipped.finish().unwrap(), bytes]
    };
    ["\n", "\r\n", "\r"].into_iter().flat_map(|end| encodings(text.replace('\n', end))).flat_map(with_zipped).collect()
}

#[test]
fn every_reader_takes_every_encoding_and_line_ending() {
    let network = "variable föhn { type discrete [2] { yes, no }; } // wind\nprobability (föhn) {\ntable 0.2, 0.8; }\n";
    for (name, text, statements, answer) in [
        ("r.snlog", "; towns\nset-uvbr on\nTown(Köln).\n", "load \"r.snlog\"\nTown(?x)?", "Town(Köln)\n"),
        ("f.csv", "Towns\n\nName;Km\n Köln ;1,5\n", "load-facts T(name,km) \"f.csv\"\nT(?x,?y)?", "T(Köln,1.5)\n"),
        ("f.facts", "Köln\t1\n", "load-facts T \"f.facts\"\nT(?x,?y)?", "T(Köln,1)\n"),
        ("d.csv", "RAIN\tWet\n1\t1\n1\t0\n", "load-data t \"d.csv\"\nPosterior(t,wet,rain,?p)?", ",0.5)\n"),
        ("n.bif", network, "load-network \"n.bif\"\nP(föhn(yes),?p)?", "P(föhn(yes),0.2)\n"),
    ] {
        let folder = folder_with(&[]);
        for bytes in savings(text) {
            std::fs::write(folder.path().join(name), &bytes).unwrap();
            let ran = run_in(&folder, &["run", "-"], statements);
            assert!(
                ran.status == Some(0) && ran.out.ends_with(answer),
                "{name} as {bytes:?}: {}{}",
                ran.out,
                ran.errors
            );
        }
    }
}

#[test]
fn a_column_in_another_case_is_found_unless_two_fit() {
    let folder = folder_with(&[("d.csv", "Sky,ab,AB\ngrey,1,2\n")]);
    let ask = |question: &str| run_in(&folder, &["run", "-"], &format!("load-data t \"d.csv\"\n{question}"));
    assert!(ask("define-data u t columns(sky)\nCell(u,1,SKY,?v)?").clean().ends_with("Cell(u,1,SKY,grey)\n"));
    assert!(ask("Cell(t,1,AB,?v)?").clean().ends_with("Cell(t,1,AB,2)\n"));
    assert_eq!(ask("Cell(t,1,Ab,?v)?").status, Some(1));
}

#[test]
fn written_cells_stay_whole_and_load_again() {
    let (folder, facts) = (folder_with(&[]), "V(\"a;=1\",\" b \"). V(\"\",\"\"). V(\"c|d\",-2).\n");
    let out = run_in(&folder, &["run", "-", "--format", "csv"], &format!("{facts}V(?x,?y)?")).clean();
    assert_eq!(out, "x,y\n\"\",\n\"a;=1\",\" b \"\n\"c|d\",-2\n");
    let again = "ask V(?x,?y) into \"v.csv\"\nload-facts W(x,y) \"v.csv\"\naskcount V(?x,?y) and W(?x,?y)";
    assert!(run_in(&folder, &["run", "-"], &format!("{facts}{again}")).clean().ends_with("\n3\n"));
}

#[test]
fn guarded_text_loads_again_as_it_was() {
    let facts =
        r#"V({"007","1e5","1,5"," 7","=1+1"," @a","-x","\tb","'=1","''007","'90","'a'",-2,0.5}, {"1.10",1.1})."#;
    let folder = folder_with(&[]);
    for name in ["v.csv", "v.tsv"] {
        let again = format!("ask V(?x,?y) into \"{name}\"\nload-facts W(x,y) \"{name}\"\n");
        let tests = "expect-count 28 W(?x,?y)\nexpect-count 28 V(?x,?y) and W(?x,?y)";
        run_in(&folder, &["run", "-"], &format!("{facts}\n{again}{tests}")).clean();
    }
    let written = std::fs::read_to_string(folder.path().join("v.csv")).unwrap();
    for row in ["-2,1.1", "\"'007\",\"'1.10\"", "\"'1e5\",1.1", "\"'=1+1\",1.1", "\"''=1\",1.1", "'90,1.1"] {
        assert!(written.lines().any(|line| line == row), "{row} in {written}");
    }
    run_in(&folder, &["run", "-"], "load-data t \"v.csv\"\nexpect Cell(t,?row,y,\"1.10\")").clean();
}

/// What the hint of a refusal says to add after the file's name.
fn cures(errors: &str) -> Vec<&str> {
    let hint = errors.split_once("hint:").unwrap_or_else(|| panic!("no hint in {errors}")).1;
    hint.split('`').skip(1).step_by(2).collect()
}

#[test]
fn each_cure_that_a_refusal_shows_works_in_both_readers() {
    /// A clause, and the number of rows that it gives.
    type Cure = (&'static str, usize);
    let files: [(&[u8], &[Cure]); 8] = [
        (b"k,n\n-,kg\na,1\nb,2\n", &[("skip-first-row", 2), ("keep-first-row", 3)]),
        (b"k,n\na,1\nb,2\nc,4\nall,7\n", &[("skip-last-row", 3), ("keep-last-row", 4)]),
        (b"k,n\na,1\nb,2\nSource: a survey\n", &[("skip-last-row", 2)]),
        (b"k\tn\n1\t\"Open\n2\tplain\n3\t12\"\n", &[("no-quotes", 3), ("quotes", 1)]),
        (b"k\tn\n1\t\"Open\n2\tplain\n", &[("no-quotes", 2)]),
        (b"k;n;p\na;1,200;3.50\n", &[("decimal-point", 1), ("decimal-comma", 1)]),
        (b"k,n\nMalm\xf6,1\n", &[("encoding windows-1252", 1)]),
        (b"k,n\na,b\nk,n\n", &[("header", 2)]),
    ];
    let readers =
        [("load-facts P(k,n) \"f.csv\"", "askcount P(?k,?n)"), ("load-data t \"f.csv\"", "askcount Cell(t,?i,k,_)")];
    let mut trials: Vec<_> = files.iter().flat_map(|&file| readers.map(|reader| (file, reader))).collect();
    let without_names =
        [("load-facts P \"f.csv\"", "askcount P(?k,?n)"), ("load-data t \"f.csv\"", "askcount Cell(t,?i,_,_)")];
    trials.push(((b"k,n\na,1\nb,2\n", &[("header", 2), ("no-header", 3)]), without_names[0]));
    trials.push(((b"a,1\nb,2\nc,4\n", &[("header", 2), ("no-header", 3)]), without_names[1]));
    let folder = folder_with(&[]);
    for ((bytes, expected), (statement, question)) in trials {
        std::fs::write(folder.path().join("f.csv"), bytes).unwrap();
        let refused = run_in(&folder, &["run", "-"], statement);
        assert_eq!(refused.status, Some(1), "{statement} on {}", bytes.escape_ascii());
        assert_eq!(cures(&refused.errors), expected.iter().map(|&(cure, _)| cure).collect::<Vec<_>>());
        for (cure, rows) in expected {
            let out = run_in(&folder, &["run", "-"], &format!("{statement} {cure}\n{question}")).clean();
            assert!(out.ends_with(&format!("\n{rows}\n")), "{statement} {cure}: {out}");
        }
    }
}

#[test]
fn a_decimal_clause_settles_only_the_unclear_columns() {
    let folder = folder_with(&[("f.csv", "qty;price\n1,200;3.50\n")]);
    for (clause, fact) in [("decimal-point", "P(1200,3.5)"), ("decimal-comma", "P(1.2,3.5)")] {
        run_in(&folder, &["run", "-"], &format!("load-facts P(qty,price) \"f.csv\" {clause}\nexpect {fact}")).clean();
    }
}

#[test]
fn an_apostrophe_stays_in_other_files() {
    let folder = folder_with(&[("bare.csv", "a\n'07\n'-'\n"), ("quoted.csv", "\"a\"\n\"'07\"\n\"'-'\"\n")]);
    for name in ["bare.csv", "quoted.csv"] {
        let out = run_in(&folder, &["run", "-"], &format!("load-facts A(a) \"{name}\"\nA(?x)?")).clean();
        assert_eq!(out, "? A(?x)?\nA(\"'-'\")\nA(\"'07\")\n");
    }
}

#[test]
fn amounts_with_a_unit_get_a_warning_from_both_readers() {
    let folder = folder_with(&[("d.csv", "item,price\ntea,$2\ncake,$3.50\n")]);
    for statement in ["load-facts P(item,price) \"d.csv\"", "load-data t \"d.csv\""] {
        assert!(run_in(&folder, &["run", "-"], statement).errors.contains("d.csv:2: `$2` has a unit"), "{statement}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_rule_file_stops_at_the_limit_on_memory() {
    let ran = run_in(&folder_with(&[]), &["run", "/dev/zero", "--max-memory", "100MiB"], "");
    assert!(ran.status == Some(3) && ran.errors.contains("the limit of 100"), "{}", ran.errors);
}
