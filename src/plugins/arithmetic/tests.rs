//! Tests of each procedure's modes and domain.

use belfrog::{KnowledgeBase, Value};

/// Asks about a name and its arguments between spaces, with `_` for an unknown one. Gives the values of that, or
/// `true`, `false`, `none`, or an error's kind and message.
fn ask(call: &str) -> String {
    let mut kb = KnowledgeBase::new();
    super::register(&mut kb).unwrap();
    let (name, arguments) = call.split_once(' ').unwrap();
    let answers = match kb.ask(&format!("{name}({})?", arguments.replace(' ', ",").replace('_', "?x"))) {
        Ok(answers) => answers,
        Err(error) => return format!("{:?}: {}", error.kind(), error.diagnostic().message),
    };
    if answers.is_empty() {
        return "none".to_owned();
    }
    if !arguments.contains('_') {
        return (!answers.to_string().starts_with('~')).to_string();
    }
    let values: Vec<_> = answers.iter().map(|answer| answer.get::<Value>("x").unwrap().to_string()).collect();
    values.join(" ")
}

fn check(cases: &[(&str, &str)]) {
    for (call, expected) in cases {
        assert_eq!(ask(call), *expected, "{call}");
    }
}

#[test]
fn any_two_arguments_give_the_third() {
    for instance in ["Sum 0.1 0.2 0.3", "Diff 7 9.5 -2.5", "Product -1.5 4 -6", "Quotient 1 8 0.125", "Concat ab 1 ab1"]
    {
        assert_eq!(ask(instance), "true");
        for unknown in 1..=3 {
            let mut words: Vec<_> = instance.split(' ').collect();
            let expected = std::mem::replace(&mut words[unknown], "_");
            check(&[(&words.join(" "), expected)]);
        }
    }
}

#[test]
fn false_differs_from_outside_the_domain() {
    check(&[
        ("Diff 15 8 9", "false"),
        ("Diff 15 8 pear", "none"),
        ("Sum pear 1 _", "none"),
        ("Quotient 1 3 0.333333333333333", "true"),
        ("Quotient 1 3 0.33", "false"),
        ("Concat a b ba", "false"),
        ("Concat x _ ab", "none"),
    ]);
}

#[test]
fn zero_has_no_inverse() {
    for call in
        ["Quotient 1 0 _", "Quotient 0 0 0", "Quotient _ 0 5", "Quotient 0 _ 5", "Quotient 5 _ 0", "Product 0 _ 5"]
    {
        check(&[(call, "none")]);
    }
    for call in ["Product 0 _ 0", "Product _ 0 0", "Quotient 0 _ 0"] {
        let outcome = ask(call);
        assert!(outcome.starts_with("Input") && outcome.contains("infinitely many answers"), "{call}: {outcome}");
    }
}

#[test]
fn numbers_compare_by_value_and_symbols_by_text() {
    check(&[
        ("Less 9 10", "true"),
        ("Less a9 a10", "false"),
        ("Less 1 a", "none"),
        ("Less 2 2", "false"),
        ("LessOrEqual 2 2", "true"),
        ("Greater -0.5 -1", "true"),
        ("GreaterOrEqual a b", "false"),
        ("Different 1 a", "true"),
        ("Different a a", "false"),
        ("Equal a _", "a"),
        ("Equal _ 2", "2"),
        ("Equal a 2", "false"),
    ]);
}

#[test]
fn between_lists_and_tests_whole_numbers() {
    check(&[
        ("Between 1 3 _", "1 2 3"),
        ("Between -1.5 1.5 _", "-1 0 1"),
        ("Between 0.2 0.8 _", "none"),
        ("Between 5 1 3", "false"),
        ("Between 1 3 1.5", "false"),
        ("Between 1 3 pear", "none"),
        ("Between 1 100000000000000000000 7", "true"),
        ("Between 9223372036854775807 9223372036854775808 _", "9223372036854775807 9223372036854775808"),
    ]);
}

#[test]
fn limits_refuse_at_once() {
    assert!(ask("Between 0 100000000 _").starts_with("Limit"));
    assert!(ask("Between 1 100000000000000000000 _").starts_with("Limit"));
    assert!(ask(&format!("Concat {0} {0} _", "a".repeat(5_000_001))).starts_with("Limit"));
}

#[test]
fn joined_text_is_a_number_only_as_printed() {
    check(&[("Concat 1 2 12", "true"), ("Concat 0 7 _", "\"07\""), ("Concat ab _ ab", "\"\"")]);
}
