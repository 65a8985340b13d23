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
