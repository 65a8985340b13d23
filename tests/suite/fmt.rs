//! `belfrog fmt`.

use std::fs;
use std::path::PathBuf;

use belfrog::{KnowledgeBase, Script};

use crate::cli::{folder_with, run_in};
use crate::library::assert_mentions;

fn format(text: &str) -> belfrog::Result<String> {
    KnowledgeBase::new().format(&Script::bytes("text", text.as_bytes())?)
}

fn rule_files(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { rule_files(path.to_str().unwrap()) } else { vec![path] };
    paths.flat_map(within).filter(|path| path.extension().is_some_and(|end| end == "snlog")).collect()
}

#[test]
fn each_construct_has_one_layout() {
    let long = "x".repeat(45);
    for (text, expected) in [
        ("", ""),
        ("\n\n; a  \n\n\n\nP( a ,0.90 ) . Q(\"a ;b\").; b\n\n", "; a\n\nP(a, 0.90).\nQ(\"a ;b\").  ; b\n"),
        ("all ( x , y )\n( { A(x),B(y) }&=>~ C(x,y) ).", "all(x,y)({A(x), B(y)} &=> ~C(x, y)).\n"),
        ("nexists(1, _, 3) (x, y) (R(x):Q(y)).", "nexists(1,_,3)(x,y)(R(x) : Q(y)).\n"),
        ("count(y)(E(x,y):n)? (3)", "count(y)(E(x, y) : n)? (3)\n"),
        ("andor (1, 2) { a,b }.thresh(1)~a.", "andor(1,2){a, b}.\nthresh(1) ~a.\n"),
        ("and {a,b}and or {c,d}. {a,b}2=>c. a  v=>b!", "and{a, b} and or{c, d}.\n{a, b} 2=> c.\na v=> b!\n"),
        ("load(truck).\nask  (a and b)\n", "load(truck).\nask (a and b)\n"),
        ("load-facts  E ( a , \"b c\" : text )  \"e.csv\" .", "load-facts E(a, \"b c\":text) \"e.csv\".\n"),
        ("ask P(?x) \\\n order-by  ?x desc limit 3", "ask P(?x) order-by ?x desc limit 3\n"),
        ("ask P(?x) \\ ; why\n limit 3", "ask P(?x)  \\ ; why\n  limit 3\n"),
        ("define-frame  F (nil  a)\nlisp\n(not   ours", "define-frame  F (nil  a)\nlisp\n(not   ours\n"),
        (
            "all(x)({A(x), ; one\n; two\nB(x)} &=> C(x)).",
            "all(x)(\n  {A(x),  ; one\n   ; two\n   B(x)}\n  &=> C(x)).\n",
        ),
        ("all(x)(A(x) => {B(LONG), C(LONG)}).", "all(x)(\n  A(x)\n  => {B(LONG),\n      C(LONG)}).\n"),
        ("P({LONG,LONG,LONG}).", "P({LONG, LONG,\n   LONG}).\n"),
        ("ask A(LONG) and B(LONG)", "ask A(LONG) \\\n  and B(LONG)\n"),
    ] {
        let [text, expected] = [text, expected].map(|text| text.replace("LONG", &long));
        assert_eq!(format(&text).unwrap(), expected);
        assert_eq!(format(&expected).unwrap(), expected);
    }
}

#[test]
fn only_blanks_change_and_a_second_run_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut formatted_files = 0;
    for text in rule_files("tests/golden").iter().map(|path| fs::read_to_string(path).unwrap()) {
        let Ok(clean) = format(&text) else { continue };
        formatted_files += 1;
        let blanks = ["", " ", "\n", "\t", " ; note\n", "\n; note\n\n"];
        let pieces = text.split_inclusive(['(', ',', '{']);
        let scattered: String = pieces.flat_map(|piece| [piece, blanks[random.usize(..blanks.len())]]).collect();
        for (before, after) in [(&text, Ok(clean)), (&scattered, format(&scattered))] {
            let Ok(after) = after.inspect_err(|error| assert!(!error.to_string().contains("layout"), "{error}")) else {
                continue;
            };
            let marks = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\\', "");
            assert_eq!(marks(&after), marks(before));
            assert_eq!(format(&after).unwrap(), after);
        }
    }
    assert!(formatted_files > 50);
}

#[test]
fn skipped_text_never_swallows_the_next_statement() {
    for (text, fault) in [
        ("trace a\\\\\\\t\r\t\\\t\n\nP(a).", "continues a line only at its very end"),
        ("trace a\\ \\\n\nP(a).", "continues a line only at its very end"),
        ("trace \"a\\\nP(\n\"b\").", "never closed"),
    ] {
        assert_mentions(format(text).unwrap_err(), &[fault]);
    }
    assert_eq!(format("trace a\\b \\\n c \\\n\nP( a ).").unwrap(), "trace a\\b \\\n c\n\nP(a).\n");
}

#[test]
fn the_example_files_are_formatted() {
    for text in rule_files("rules").iter().map(|path| fs::read_to_string(path).unwrap()) {
        assert_eq!(format(&text).unwrap(), text);
    }
}

#[test]
fn deep_and_wide_terms_take_linear_space() {
    let deep = format!("P({}a{}).", "f(b, ".repeat(9000), ")".repeat(9000));
    let wide = format!("P({{{}z}}).", "g(a),".repeat(50_000));
    for text in [deep, wide] {
        assert!(format(&text).unwrap().len() < 15 * text.len());
    }
}

#[test]
fn files_are_rewritten_unless_they_are_faulty_or_only_checked() {
    let files = [("a.snlog", "A(1).\r\nB(1,2).\r\n"), ("bad.snlog", "A( 1 ). B("), ("fine.snlog", "\u{feff}A(1).\r\n")];
    let folder = folder_with(&files);
    let contents = || files.map(|(name, _)| fs::read_to_string(folder.path().join(name)).unwrap());
    let checked = run_in(&folder, &["fmt", "--check", "fine.snlog", "a.snlog"], "");
    assert_eq!((checked.status, &*checked.out), (Some(1), "a.snlog:2: not formatted\n"));
    assert_eq!(contents(), files.map(|(_, text)| text));

    let ran = run_in(&folder, &["fmt", "bad.snlog", "a.snlog", "fine.snlog"], "");
    assert_eq!(ran.status, Some(1));
    assert_mentions(ran.errors, &["bad.snlog:1"]);
    assert_eq!(contents(), ["A(1).\r\nB(1, 2).\r\n", files[1].1, files[2].1]);
    assert_eq!(run_in(&folder, &["fmt", "--check", "a.snlog"], "").clean(), "");
    assert_eq!(run_in(&folder, &["fmt", "-"], "A(1,2).").clean(), "A(1, 2).\n");
}

#[cfg(unix)]
#[test]
fn a_link_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder_with(&[("real.snlog", "A(1,2).")]);
    let (real, link) = (folder.path().join("real.snlog"), folder.path().join("link.snlog"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    run_in(&folder, &["fmt", "link.snlog"], "").clean();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "A(1, 2).\n");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_compressed_file_is_left_alone() {
    let (folder, mut zipped) = (folder_with(&[]), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    std::io::Write::write_all(&mut zipped, b"A( a ).").unwrap();
    let (path, bytes) = (folder.path().join("a.snlog.gz"), zipped.finish().unwrap());
    fs::write(&path, &bytes).unwrap();
    let ran = run_in(&folder, &["fmt", "a.snlog.gz"], "");
    assert_eq!((ran.status, fs::read(path).unwrap()), (Some(1), bytes));
    assert_mentions(ran.errors, &["compressed"]);
}
