use super::*;

/// Each case is a text, the line and column of its error, and words that the message must hold.
#[track_caller]
fn assert_errors(cases: &[(&str, &str, &[&str])]) {
    for (text, place, words) in cases {
        let error = parsed(text).expect_err(text);
        let shown = error.to_string();
        assert_eq!(error.kind(), crate::ErrorKind::Input, "{shown}");
        assert_eq!(error.diagnostic().sites[0].0.to_string(), format!("test.snlog:{place}"), "{shown}");
        for word in *words {
            assert!(shown.contains(word), "no {word:?} in\n{shown}");
        }
    }
}

#[test]
fn a_hint_does_not_depend_on_how_far_the_parser_has_reduced() {
    let error = parsed("all(x)(A(x), B(x) => C(x)).").unwrap_err().to_string();
    assert!(error.contains("expected `)`, found `,`") && error.contains("`{A, B} &=> C`"), "{error}");
}

#[test]
fn brackets() {
    assert_errors(&[
        ("a.\nall(x)(P(x) => Q(x).", "2:20", &["not closed", "test.snlog:2:7", "opened here"]),
        ("P(Q(a\n\n", "1:6", &["the end of the text", "2 brackets"]),
        ("xor{a,b).", "1:8", &["a `{` is not closed before `)`"]),
        ("P(a)).", "1:5", &["closes nothing"]),
        ("ask P(a\nQ(b).", "2:1", &["test.snlog:1:6", "still open"]),
        ("define-frame P(a b\nQ(c).", "1:15", &["never closed"]),
    ]);
}

#[test]
fn terminators() {
    assert_errors(&[
        ("P(a)\n\nQ(b).", "1:5", &["no terminator", "test.snlog:3:1"]),
        ("P(a) ; note\n", "1:5", &["no terminator"]),
        ("rain\n?r(a)?", "1:5", &["no terminator"]),
        ("P(a) Q(b).", "1:6", &["expected `.`, `?` or `!`, found `Q`"]),
        ("P(a)?.", "1:6", &["one terminator"]),
        ("P(?x)? (-1)", "1:6", &["one or two whole numbers"]),
        ("a =>", "1:5", &["expected a formula after `=>`"]),
    ]);
}

#[test]
fn ambiguous_operators_show_both_readings() {
    assert_errors(&[
        ("a and b or c.", "1:9", &["parentheses", "(a and b) or c", "a and (b or c)"]),
        ("a => b => c.", "1:8", &["parentheses", "(a => b) => c", "a => (b => c)"]),
        ("a and b and c => d or e.", "1:15", &["(a and b and c) => d ...", "a and b and (c => d ...)"]),
    ]);
}

#[test]
fn other_notations() {
    assert_errors(&[
        ("q(X) :- p(X).", "1:6", &["unexpected `:-`", "&=>"]),
        ("?- p(X).", "1:1", &["ends with `?`"]),
        ("a->b.", "1:2", &["`=>`"]),
        ("a & b.", "1:3", &["`A and B`"]),
        ("a, b => c.", "1:2", &["{A, B} &=> C"]),
        ("-P(a).", "1:1", &["`~`"]),
        ("!P(a).", "1:1", &["`~`"]),
        ("not P(a).", "1:5", &["`~F`"]),
        ("P(a) AND b.", "1:6", &["lower case"]),
        ("a xor b.", "1:3", &["xor{A, B}"]),
        ("or(a,b).", "1:3", &["and{A, B}"]),
        ("forall(x)(P(x)).", "1:15", &["all(x)"]),
        ("{a,b} v => c.", "1:7", &["no space"]),
        ("// note", "1:1", &["starts with `;`"]),
    ]);
}

#[test]
fn text_and_numbers() {
    assert_errors(&[
        ("P(“a”).", "1:3", &["curly quote"]),
        ("P(\"a”).", "1:3", &["never closed", "curly"]),
        ("P(\"a).\nQ(\"b\").", "1:3", &["never closed"]),
        ("P(\"\\u{d800}\").", "1:4", &["names no character"]),
        ("P(New York).", "1:7", &["double quotes"]),
        ("P(St. Louis).", "1:5", &["part of a name"]),
        ("P(10:30).", "1:5", &["double quotes"]),
        ("P(a\u{202e}).", "1:4", &["U+202E"]),
        ("P(1/0).", "1:3", &["divides by zero"]),
        ("P(1/2/3).", "1:3", &["double quotes"]),
        ("P(a,).", "1:5", &["last comma"]),
        ("P(? x).", "1:3", &["`?x`"]),
    ]);
}

#[test]
fn malformed_constructs() {
    assert_errors(&[
        ("{a,b}.", "1:1", &["not a formula"]),
        ("a and {b,c}.", "1:7", &["not a formula"]),
        ("andor(1){a,b}.", "1:8", &["expected `,`", "andor(1,2){A, B, C}"]),
        ("andor(1.5,2){a,b}.", "1:7", &["not a count"]),
        ("{a} 99999999999=> b.", "1:5", &["too large"]),
        ("all(x) P(x).", "1:8", &["expected `(`", "all(x,y)("]),
        ("all(1)(a).", "1:5", &["a variable's name"]),
        ("count(x)(P(x))?", "1:14", &["expected `:`", "count(y)("]),
        ("count(x) (P(x) : ?n)?", "1:10", &["no space"]),
    ]);
}

#[test]
fn commands() {
    assert_errors(&[
        ("load-fact Edge \"e.csv\"", "1:1", &["no command `load-fact`", "did you mean `load-facts "]),
        ("clear-kb\nP(a).", "1:1", &["did you mean `clearkb`"]),
        ("Likes ann tea.", "1:7", &["`Likes` is not a command"]),
        ("Why P(a)", "1:1", &["did you mean `why "]),
        ("load-facts Edge\n\"e.csv\"", "1:16", &["the end of the line", "load-facts PREDICATE"]),
        ("load-facts E(a:int) \"e\"", "1:16", &["expected `text`"]),
        ("load rules/a.snlog", "1:1", &["double quotes"]),
        ("set-uvbr yes", "1:10", &["`on` or `off`"]),
        ("normal?", "1:7", &["write `\"normal\"`"]),
        ("ask a and\nb", "1:10", &["ends with its line"]),
        ("ask P(?x)\nlimit 3", "2:1", &["a part of `ask`"]),
        ("ask a limit 1 limit 2", "1:15", &["a second `limit`"]),
        ("ask(a) limit 1", "1:8", &["ask FORMULA"]),
        ("expect-count P(?x)", "1:14", &["not a count"]),
        ("why a? (2)", "1:6", &["no limit"]),
    ]);
}

#[test]
fn statements_go_on_after_an_error() {
    let source = Source::new("a", "a. b c. d.");
    assert_eq!(
        statements(&source, &[], &Default::default()).map(|result| result.is_ok()).collect::<Vec<_>>(),
        [true, false, true]
    );
}

#[test]
fn any_text_parses_or_gets_an_error_with_a_place() {
    let pieces: Vec<_> =
        "a|é|v|1|.5|e|-|/|.|,|:|(|)|{|}|~|?|!|_|\"|\\|\\u{|;| | |\n|\r|=>|&=>| and |or|all|count|andor|\
        nexists|xor|wff1|ask |limit |trace |load-facts |set-context |greet |expect-count |\u{a0}|\u{301}|“"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5_000 {
        let text: String = (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Err(error) = parsed(&text) {
            let shown = error.to_string();
            assert!(shown.contains("test.snlog:") && !shown.contains("expected ,"), "{text:?}: {shown}");
            assert!(!shown.contains("expected  "), "{text:?}: {shown}");
        }
    }
}
