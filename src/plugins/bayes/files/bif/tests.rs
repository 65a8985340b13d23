//! Tests of reading BIF files.
use belfrog::procedure::Piece;
use belfrog::{Result, Value};

use crate::plugins::bayes::files::read::from_bytes;
use crate::plugins::bayes::files::tables::Purpose;
use crate::plugins::bayes::files::to_facts::Facts;
use crate::plugins::bayes::network::facts::PREDICATES;

const PLAIN: &str = "network n {
}
variable rain {
  type discrete [ 2 ] { yes, no };
}
variable wet {
  type discrete [ 2 ] { >=7.5, Asy/Patch };
}
probability ( rain ) {
  table 0.2, 0.8;
}
probability ( wet | rain ) {
  (yes) 0.9, 0.1;
  (no) 0.3, 0.7;
}
";

fn value(pieces: &[Piece], at: u32) -> Value {
    match &pieces[at as usize] {
        Piece::Value(value) => value.clone(),
        Piece::Compound(form, parts) => Value::Compound(*form, parts.iter().map(|&part| value(pieces, part)).collect()),
    }
}

fn read(text: &str) -> Result<Vec<String>> {
    let (network, _) = from_bytes(text.as_bytes(), "net.bif", Purpose::Probabilities, &|_| Ok(()))?;
    let facts = Facts::of(&network);
    let mut all = facts.choices;
    for ((predicate, arity), rows) in PREDICATES.into_iter().zip(facts.rows) {
        let fact = |row: &[u32]| Value::apply(predicate, row.iter().map(|&cell| value(&rows.values, cell)));
        all.extend(rows.cells.chunks(arity).map(fact));
    }
    Ok(all.iter().map(Value::to_string).collect())
}

#[test]
fn every_dialect_gives_the_same_facts() {
    let plain = read(PLAIN).unwrap();
    assert!(plain.contains(&r#"CP(wet(">=7.5"),rain(no),0.3)"#.to_owned()), "{plain:?}");
    let old = r#"// Older tools part with spaces.
        network "A name" { property "credit; with a semicolon" ; }
        variable "rain" { type discrete[2] { "yes" "no" }; property position = (1, 2) ; }
        variable "wet" { /* two states */ type discrete[2] {">=7.5" "Asy/Patch"}; }
        probability ( "rain" ) { default 2e-1 .8 ; }
        probability ( "wet" "rain" ) { table 0.9 0.3 0.1 0.70 ; }"#;
    assert_eq!(read(old).unwrap(), plain);
    assert_eq!(read(&PLAIN.replace("n {\n}", "n (copy) { property size = 5\" {wide}; }")).unwrap(), plain);
    assert_eq!(read(&PLAIN.replace("(yes) 0.9", "default 0.9")).unwrap(), plain);
    assert_eq!(read(&PLAIN.replace('\n', " // a comment\r\n")).unwrap(), plain);
}

#[test]
fn a_state_may_have_spaces_in_its_name() {
    assert!(read(&PLAIN.replace("yes", "a lot")).unwrap().contains(&r#"P(rain("a lot"),0.2)"#.to_owned()));
}

#[test]
fn names_may_have_spaces_and_brackets_as_pgmpy_writes_them() {
    let text = PLAIN.replace("rain", "rain (mm) a day").replace("wet", "wet grass");
    let facts = read(&text.replace("yes", "(0.9, 3.0]").replace("no", "low[1](ok)")).unwrap();
    assert!(facts.contains(&r#"CP("wet grass"(">=7.5"),"rain (mm) a day"("(0.9, 3.0]"),0.9)"#.to_owned()), "{facts:?}");
    assert!(facts.contains(&r#"P("rain (mm) a day"("low[1](ok)"),0.8)"#.to_owned()), "{facts:?}");
}

#[test]
fn a_name_with_no_quotes_may_hold_any_mark() {
    let quoted = |name: &str| Value::from(name).to_string();
    for (one, other) in [
        ("1) none", "2) some"),
        ("(low", "high)"),
        ("a", "a) b"),
        ("a;b", "a|b"),
        ("5\"", "6\""),
        ("http://a", "a/*"),
        ("[0,1)", "1,000+"),
        ("{a}", "] x ["),
        ("table", "default"),
    ] {
        let text = PLAIN.replace("yes, no", &format!("{one}, {other}"));
        let facts = read(&text.replace("(yes)", &format!("({one})")).replace("(no)", &format!("( {other} )"))).unwrap();
        assert!(facts.contains(&format!("P(rain({}),0.2)", quoted(one))), "{facts:?}");
        assert!(facts.contains(&format!("CP(wet(\">=7.5\"),rain({}),0.3)", quoted(other))), "{facts:?}");
    }
    let both = "variable a { type discrete [ 2 ] { 1) x, 2) y }; } variable b { type discrete [ 1 ] { one word }; }
        variable c { type discrete [ 2 ] { yes, no }; } probability ( a ) { table 1, 0; } probability ( b ) { table 1; }
        probability ( c | a, b ) { ( 1) x, one word ) 0.1, 0.9; (2) y,one word) 0.2, 0.8; }";
    assert!(read(both).unwrap().contains(&r#"CP(c(yes),a("2) y"),0.2)"#.to_owned()));
    for name in ["Q1) rain", "rain|snow", "rain, today", "rain; mm/h"] {
        let facts = read(&PLAIN.replace("rain", name).replace("network n", &format!("network {name}"))).unwrap();
        assert!(facts.contains(&format!("CP(wet(\">=7.5\"),{}(no),0.3)", quoted(name))), "{facts:?}");
    }
}

#[test]
fn a_row_may_be_a_hundredth_off_and_no_more() {
    assert!(read(&PLAIN.replace("0.2, 0.8", "0.33, 0.66")).unwrap()[2].starts_with("P(rain(yes),0.33333333333333"));
    assert!(read(&PLAIN.replace("0.2, 0.8", "0.505, 0.505")).unwrap().contains(&"P(rain(no),0.5)".to_owned()));
    assert!(read(&PLAIN.replace("0.2, 0.8", "0.33, 0.659")).is_err());
}

#[test]
fn a_row_that_is_a_little_off_sums_to_exactly_one() {
    let row = read(&PLAIN.replace("0.2, 0.8", "0.333, 0.6665")).unwrap();
    assert_eq!(row[2..4], ["P(rain(yes),0.333166583291646)", "P(rain(no),0.666833416708354)"]);
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (right, wrong, message) in [
        ("0.3, 0.7", "0.3, 0.6", "14:3: the probabilities of wet for (no) sum to 0.9, not to 1"),
        ("0.3, 0.7", "-0.3, 1.3", "14:8: `-0.3` is not a probability"),
        ("0.3, 0.7", "1", "14:3: wet needs 2 probabilities here, but has 1"),
        ("0.9, 0.1;", "0.9, 0.1", "13:3: expected `;` after this row, but found `(no)`"),
        ("(no)", "(maybe)", "14:4: rain has no state maybe"),
        ("(no)", "(yes)", "14:3: wet has a second row for (yes)"),
        ("(no) 0.3, 0.7;", "", "12:15: wet has no row for (no)"),
        ("| rain", "| snow", "12:21: no variable is named snow"),
        ("| rain", "| wet", "12:15: the network has a cycle: wet is its own ancestor"),
        ("| rain", "| rain, rain", "12:27: wet has the parent rain twice"),
        ("( wet | rain )", "( rain )", "12:15: rain has a second table of probabilities"),
        ("variable wet", "variable rain", "6:10: rain is declared twice"),
        ("{ yes, no }", "{ yes, no, maybe }", "4:3: rain declares 2 states, but lists 3"),
        ("probability ( rain ) {\n  table 0.2, 0.8;\n}", "", "3:10: rain has no table of probabilities"),
        ("0.7;\n}", "0.7;", "14:17: expected a row, `table`, `default` or `}`, but the file ends"),
        ("network n {", "network n { property x", "1:21: this property has no `;` at its end"),
        (
            "discrete [ 2 ] { yes, no }",
            "continuous",
            "4:3: rain is a continuous node, but a network may have only discrete chance nodes",
        ),
        ("variable wet {", "variable wet", "7:3: expected `{`, but found `type`"),
        ("variable wet", "/* variable wet", "6:1: this comment is never closed"),
    ] {
        assert_eq!(read(&PLAIN.replace(right, wrong)).unwrap_err().diagnostic().message, format!("net.bif:{message}"));
    }
}

#[test]
fn a_file_that_is_cut_short_is_never_half_read() {
    let whole = read(PLAIN).unwrap();
    for end in 0..PLAIN.len() {
        assert!(read(&PLAIN[..end]).map_or(true, |facts| facts == whole), "{end}");
    }
}
