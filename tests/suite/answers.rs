//! The order and the text of many answers, whichever way they are sorted and however many threads write them.

use belfrog::{Answers, KnowledgeBase, Term};

use crate::cli::{folder_with, run, run_in};
use crate::library::told;

const TERMS: &str = r#"0 1 2 7 -5 1.5 1.234 -0.25 4000000000 9007199254740992 9007199254740993 1e30 -9223372036854775808
    0.0000000000000000001 a b x all "and" "" NA "007" "=1" "a,b" "a\nb" abcdefghij abcdefghik é ~a ~3 f(a,1) f("",2)"#;

/// Facts of three columns, each of which has a few of the terms or many.
fn random_facts(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let terms: Vec<&str> = TERMS.split_whitespace().collect();
    let columns = [(); 3].map(|()| {
        let start = random.usize(..terms.len() - 3) * random.usize(..2);
        &terms[start..random.usize(start + 3..=terms.len())]
    });
    let fact = |_| format!("R({}).\n", columns.map(|terms| terms[random.usize(..terms.len())]).join(","));
    (0..600).map(fact).collect()
}

/// The answers as lines, after a sort by `order-by ?y desc` or by their terms alone.
fn sorted_lines(answers: &Answers, by_second: bool) -> Vec<String> {
    let answers: Vec<_> = answers.iter().collect();
    let mut rows: Vec<(Vec<Term<'_>>, String)> =
        answers.iter().map(|answer| (answer.bindings().map(|(_, term)| term).collect(), answer.to_string())).collect();
    rows.sort();
    if by_second {
        let is_missing = |term: Term<'_>| term.parts().nth(1).unwrap_or(term).is_missing();
        rows.sort_by_key(|(terms, _)| (is_missing(terms[1]), std::cmp::Reverse(terms[1])));
    }
    rows.into_iter().map(|(_, line)| line).collect()
}

#[test]
fn answers_come_in_the_order_of_their_terms() {
    for seed in 0..20 {
        let facts = random_facts(seed);
        let mut kb = told(&facts);
        let all = kb.ask("R(?x,?y,?z)").unwrap();
        for (clause, by_second, most) in [
            ("", false, usize::MAX),
            ("limit 7", false, 7),
            ("order-by ?y desc", true, usize::MAX),
            ("order-by ?y desc limit 1", true, 1),
            ("order-by ?y desc limit 12", true, 12),
        ] {
            let printed = run(&["--threads=2"], &format!("{facts} ask R(?x,?y,?z) {clause}")).out;
            let expected = sorted_lines(&all, by_second);
            assert!(printed.lines().skip(1).eq(expected.iter().take(most)), "seed {seed}, {clause}");
        }
    }
}

#[test]
fn several_keys_and_limits_for_groups_agree_with_a_plain_sort() {
    const NAMES: [&str; 3] = ["?x", "?y", "?z"];
    for seed in 0..30 {
        let facts = random_facts(seed);
        let all = told(&facts).ask("R(?x,?y,?z)").unwrap();
        let answers: Vec<_> = all.iter().collect();
        let mut rows: Vec<(Vec<Term<'_>>, String)> = answers
            .iter()
            .map(|answer| (answer.bindings().map(|(_, term)| term).collect(), answer.to_string()))
            .collect();
        let mut random = fastrand::Rng::with_seed(seed);
        let keys: Vec<_> = (0..random.usize(1..=3)).map(|_| (random.usize(..3), random.bool())).collect();
        let group: Vec<_> = (0..random.usize(..=2)).map(|_| random.usize(..3)).collect();
        let most = random.usize(..5);

        rows.sort();
        for &(column, is_descending) in keys.iter().rev() {
            rows.sort_by(
                |(a, _), (b, _)| if is_descending { b[column].cmp(&a[column]) } else { a[column].cmp(&b[column]) },
            );
            rows.sort_by_key(|(terms, _)| terms[column].parts().nth(1).unwrap_or(terms[column]).is_missing());
        }
        let is_kept = |&row: &usize| {
            let is_alike = |(other, _): &&(Vec<_>, _)| group.iter().all(|&column| other[column] == rows[row].0[column]);
            rows[..row].iter().filter(is_alike).count() < most
        };
        let expected: Vec<_> = (0..rows.len()).filter(is_kept).map(|row| &*rows[row].1).collect();

        let key = |&(column, is_descending): &(usize, bool)| {
            [NAMES[column], if is_descending { " desc" } else { "" }].concat()
        };
        let mut clauses = format!("order-by {} limit {most}", keys.iter().map(key).collect::<Vec<_>>().join(", "));
        for (index, &column) in group.iter().enumerate() {
            clauses.extend([if index == 0 { " per " } else { ", " }, NAMES[column]]);
        }
        for flags in [&["--threads=1"][..], &["--threads=2", "--low-thresholds"]] {
            let printed = run(flags, &format!("{facts} ask R(?x,?y,?z) {clauses}")).out;
            let lines: Vec<_> = printed.lines().filter(|line| line.starts_with("R(")).collect();
            assert_eq!(lines, expected, "seed {seed}, {clauses}");
        }
    }
}

#[test]
fn blocks_on_two_threads_give_the_same_text_as_one_block() {
    for seed in 0..4 {
        let script = format!("{} R(?x,?y,?z)? askwh R(?x,?y,_)\n ask (R(?x,?y,_) and R(?y,?x,_))", random_facts(seed));
        for format in ["--format=text", "--format=csv", "--format=json"] {
            let whole = run(&[format, "--threads=1"], &script).out;
            assert!(whole.len() > 500);
            assert_eq!(run(&[format, "--threads=2", "--low-thresholds"], &script).out, whole, "seed {seed}");
        }
    }
}

#[test]
fn rows_far_longer_than_the_first_are_all_written() {
    let long = "x".repeat(500);
    let text = |row: usize| if row % 50 < 25 { "a" } else { &long };
    let facts: String = (0..200).map(|row| format!("R({row},{}).\n", text(row))).collect();
    let expected: String = (0..200).map(|row| format!("{row}\t{}\n", text(row))).collect();
    let folder = folder_with(&[]);
    let script = format!("{facts} ask R(?n,?t) into \"r.facts\"");
    run_in(&folder, &["run", "-", "--threads=2", "--low-thresholds"], &script).clean();
    assert_eq!(std::fs::read_to_string(folder.path().join("r.facts")).unwrap(), expected);
}

#[test]
fn a_late_row_that_a_file_cannot_hold_leaves_the_file_as_it_was() {
    let folder = folder_with(&[("r.facts", "old\n")]);
    let facts: String = (0..200).map(|row| format!("R({row},a).\n")).collect();
    let script = format!("{facts} R(150,\"a\\tb\"). R(190,\"c\\td\"). ask R(?n,?t) into \"r.facts\"");
    let ran = run_in(&folder, &["run", "-", "--threads=2", "--low-thresholds"], &script);
    assert!(ran.errors.contains(r#""a\tb" has a character that needs quotes"#), "{}", ran.errors);
    assert_eq!(std::fs::read_to_string(folder.path().join("r.facts")).unwrap(), "old\n");
}

#[test]
fn a_last_row_of_sums_gets_quotes_whatever_its_decimals() {
    for (addend, total) in [("2", "6"), ("-1.5", "-4.5"), ("1.234", "3.702"), ("0.0001", "0.0003")] {
        let script = |last| format!("T({{a,b,c}},{addend}). T(d,{last}). T(?name,?value)?");
        assert!(run(&["--format=csv"], &script(total)).clean().ends_with(&format!("\n\"d\",\"{total}\"\n")));
        assert!(run(&["--format=csv"], &script("9")).clean().ends_with("\nd,9\n"));
    }
}

#[test]
fn many_answers_outlive_their_knowledge_base_and_its_changes() {
    let mut kb = KnowledgeBase::new();
    kb.tell("all(n)(Between(1,70000,n) => R(item(n))).").unwrap();
    let answers = kb.ask("R(?x)").unwrap();
    kb.tell("R(other(1)).").unwrap();
    assert_eq!(kb.count("R(?x)").unwrap(), 70_001);
    drop(kb);
    assert!(answers.iter().map(|answer| answer.to_string()).eq((1..=70_000).map(|n| format!("R(item({n}))"))));
}
