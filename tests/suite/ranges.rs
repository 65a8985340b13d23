//! Joins and folds under comparisons, and joins on computed values: their answers, and how their work grows.
//!
//! In a body, a comparison stands in square brackets. The oracle hides it under two `unproven`s, and so tries each row.

use std::collections::BTreeSet;

use belfrog::{Engine, KnowledgeBase, Pass};
use fastrand::Rng;

use crate::library::{answers, told};

/// Bodies that give `x` and `y`, over `A(id, group, value)` and `B(id, start, end)`. Each takes about linear work.
const BODIES: &[&str] = &[
    // Folds.
    "A(x,_,s), count(j)({A(j,_,t), [Greater(t,s)]} : y)",
    "A(x,g,s), count(j,t)({[LessOrEqual(s,t)], A(j,g,t)} : y)",
    "A(x,_,s), count(j)({A(j,_,t), [~Less(t,s)], [Different(j,x)]} : y)",
    "A(x,_,_), count(j)({A(j,g,t), A(x,g,s), [Less(s,t)]} : y)",
    "A(_,x,_), count(i,j)({A(i,x,s), A(j,x,t), [Less(s,t)]} : y)",
    "A(x,_,s), sum(v)({B(_,t,v), [LessOrEqual(t,s)]} : y)",
    "A(x,_,_), sum(v)({A(x,_,s), B(_,t,v), [Less(t,s)]} : y)",
    "A(x,_,_), sum(t)({A(j,_,t), [Different(x,j)]} : y)",
    "A(x,_,s), Diff(s,500,l), mean(v)({B(_,t,v), [LessOrEqual(t,s)], [Greater(t,l)]} : y)",
    "A(x,_,s), mean(v)({B(_,t,v), Product(s,0.5,l), [Less(t,s)], [Greater(t,l)]} : y)",
    "A(x,_,s), max(v)({B(_,t,v), Diff(s,t,d), [GreaterOrEqual(d,0)], [Less(d,700)]} : y)",
    "A(x,_,s), count(j)({B(j,t,_), Diff(t,s,d), Sum(d,2,e), [Greater(e,5)]} : y)",
    "A(x,_,s), min(t)({A(_,_,t), [Greater(t,s)]} : y)",
    "A(x,g,s), max(t)({A(j,g,t), B(j,_,_), [Less(t,s)], [Greater(t,1)]} : y)",
    "A(x,_,s), min(d)({A(_,_,t), Diff(t,s,d), [Greater(d,0)]} : y)",
    "A(x,_,s), min(d)({A(_,_,t), Diff(s,t,d), [Less(t,s)]} : y)",
    "A(x,_,s), max(j)({A(j,_,t), Product(t,2,u), [Less(u,s)]} : y)",
    "B(x,a,b), count(j)({A(j,_,t), [Between(a,b,t)]} : y)",
    "A(x,_,t), count(j)({B(j,a,b), [Between(a,b,t)]} : y)",
    "B(x,a,b), count(j)({B(j,c,d), [Less(a,d)], [Less(c,b)], [Different(x,j)]} : y)",
    "A(x,g,s), sum(t)({A(j,h,t), [Less(j,x)], [LessOrEqual(h,g)], [Less(t,s)]} : y)",
    // Some greater row, or none.
    "A(x,g,y), unproven(A(_,g,t) and [Greater(t,y)])",
    "A(x,_,y), unproven(A(_,_,t) and Diff(t,y,d) and [Greater(d,2)])",
    "A(x,_,y), unproven(A(j,_,t) and [Greater(j,x)] and [Greater(t,y)])",
    "A(x,_,y), A(j,_,t), [Less(j,x)], [Less(t,y)]",
    // Intervals and bands.
    "B(x,a,b), B(y,c,d), [Less(a,d)], [Less(c,b)], [Different(x,y)]",
    "B(x,a,b), B(y,c,d), [LessOrEqual(a,c)], [LessOrEqual(d,b)]",
    "B(x,a,b), A(y,_,t), [Between(a,b,t)]",
    "A(x,g,s), A(y,h,t), Sum(s,g,a), Sum(t,h,b), [Less(s,b)], [Less(t,a)]",
    "A(x,_,s), B(y,t,_), Diff(t,s,d), [Greater(d,0)], [Less(d,3)]",
    "A(x,g,s), A(y,g,t), Sum(t,4,u), [Less(s,u)], [~Less(s,t)]",
    "A(x,_,s), B(y,t,_), Diff(s,t,d), [Between(-3,3,d)]",
    "B(x,a,b), B(y,c,d), Diff(a,c,e), Diff(b,d,f), [Between(-4,4,e)], [Between(-2,9,f)]",
    "A(x,_,s), B(y,t,_), Product(t,1.001,u), [LessOrEqual(s,u)], [LessOrEqual(t,s)]",
    // Computed keys.
    "A(x,_,s), B(y,t,_), Product(s,2,k), Product(t,3,l), [Equal(k,l)]",
    "A(x,g,s), A(y,g,t), Product(s,2,k), Product(t,3,l), [Equal(k,l)]",
    "A(x,_,k), B(y,a,b), Sum(a,b,l), [Equal(k,l)]",
    "A(x,_,s), B(y,a,_), Concat(id,s,k), Concat(id,a,l), [Equal(k,l)]",
];

fn rule(body: &str, is_hidden: bool) -> String {
    let (open, close) = if is_hidden { ("unproven(unproven(", "))") } else { ("", "") };
    let is_variable = |word: &&str| word.len() == 1 && word.chars().all(|letter| letter.is_ascii_lowercase());
    let variables: BTreeSet<&str> = body.split(|sign: char| !sign.is_alphanumeric()).filter(is_variable).collect();
    let body = body.replace('[', open).replace(']', close);
    format!("all({})({{{body}}} &=> R(x,y)).", Vec::from_iter(variables).join(","))
}

/// Mostly a small whole number. With `odd` values, also anything that could upset an order.
fn value(random: &mut Rng, odd: u32) -> String {
    const NUMBERS: &[&str] = &[
        "2.5",
        "-0.5",
        "7.25",
        "5000000000",
        "100000000000000000001",
        "100000000000000000002",
        "3.00000000000000000001",
    ];
    const OTHERS: &[&str] = &["\"\"", "word", "\"2024-01-05\"", "\"2024-01-15\"", "~3", "~word", "f(1)", "f(\"\")"];
    match random.u32(..12) {
        0 | 1 if odd > 0 => NUMBERS[random.usize(..NUMBERS.len())].to_owned(),
        2 if odd > 1 => OTHERS[random.usize(..OTHERS.len())].to_owned(),
        _ => random.i32(-4..16).to_string(),
    }
}

fn fact(random: &mut Rng, odd: u32) -> String {
    let id = random.u32(..30);
    if random.bool() {
        format!("A({id},{},{})", random.u32(..3), value(random, odd))
    } else {
        format!("B({id},{},{})", value(random, odd), value(random, odd))
    }
}

fn stated(facts: &BTreeSet<String>) -> String {
    facts.iter().map(|fact| format!("{fact}.\n")).collect()
}

#[test]
fn answers_are_those_of_trying_every_row_as_facts_come_and_go() {
    for (number, body) in BODIES.iter().enumerate() {
        for odd in 0..3 {
            let mut random = Rng::with_seed(3 * number as u64 + u64::from(odd));
            let mut facts: BTreeSet<String> = (0..70).map(|_| fact(&mut random, odd)).collect();
            let mut bases = [0; 3].map(|_| told(&format!("{}\n{}", rule(body, false), stated(&facts))));
            bases[1].lower_thresholds().unwrap();
            bases[2].lower_thresholds().unwrap();
            bases[2].set_engine(Engine::Datafrog).unwrap();
            for step in 0..4 {
                let mut oracle = told(&format!("{}\n{}", rule(body, true), stated(&facts)));
                oracle.disable_pass(Pass::RangeFolds).unwrap();
                oracle.disable_pass(Pass::ComputedKeys).unwrap();
                for question in [&format!("R({},?y)", random.u32(..30)), "R(?x,?y)"] {
                    let wanted = answers(&mut oracle, question);
                    for kb in &mut bases {
                        assert_eq!(
                            answers(kb, question),
                            wanted,
                            "{question} at {step} for {body}\n{}",
                            stated(&facts)
                        );
                    }
                }
                for _ in 0..3 {
                    let old = random.choice(&facts).unwrap().clone();
                    let new = fact(&mut random, odd);
                    for kb in &mut bases {
                        kb.retract(&old).unwrap();
                        kb.tell(&format!("{new}.")).unwrap();
                    }
                    facts.remove(&old);
                    facts.insert(new);
                }
            }
        }
    }
}

const ROWS: usize = 2000;

/// Scattered values, and short intervals with a few long ones among them.
fn with_many_rows(rules: &str) -> KnowledgeBase {
    let mut random = Rng::with_seed(1);
    let mut kb = told(rules);
    kb.add_facts("A", (0..ROWS).map(|id| (id, id % 3, random.usize(..5 * ROWS)))).unwrap();
    let interval = |id: usize| {
        let start = random.usize(..5 * ROWS);
        (id, start, start + random.usize(..if id.is_multiple_of(500) { 2 * ROWS } else { 8 }))
    };
    kb.add_facts("B", (0..ROWS).map(interval)).unwrap();
    kb.start_profile();
    kb
}

/// The rows that were derived, and the calls that were made.
fn work(kb: &mut KnowledgeBase) -> usize {
    kb.derived_rows() + kb.take_profile().procedures.iter().map(|procedure| procedure.calls).sum::<usize>()
}

#[test]
fn no_body_tries_every_pair() {
    for body in BODIES {
        let mut kb = with_many_rows(&rule(body, false));
        assert!(kb.count("R(?x,?y)").unwrap() > 0, "{body}");
        let work = work(&mut kb);
        assert!(work < 50 * ROWS, "{body} took {work} rows and calls");
    }
}

#[test]
fn a_tree_of_many_levels_counts_the_dominating_points() {
    let mut random = Rng::with_seed(2);
    let points: Vec<(usize, u32, u32)> = (0..ROWS).map(|id| (id, random.u32(..500), random.u32(..500))).collect();
    let mut kb = told(&rule("P(x,a,b), count(j)({P(j,c,d), [Less(a,c)], [LessOrEqual(b,d)]} : y)", false));
    kb.add_facts("P", points.iter().copied()).unwrap();
    let answer = |&(id, a, b): &(usize, u32, u32)| {
        format!("R({id},{})", points.iter().filter(|&&(_, c, d)| a < c && b <= d).count())
    };
    assert_eq!(answers(&mut kb, "R(?x,?y)"), points.iter().map(answer).collect::<Vec<_>>().join(" "));
}

#[test]
fn a_range_is_searched_between_changes_and_in_each_round_of_a_recursion() {
    let mut kb = with_many_rows(&rule("Q(x), A(_,_,y), Sum(x,1,b), [Greater(y,x)], [Less(y,b)]", false));
    for step in 0..100 {
        kb.tell(&format!("A(new,0,{step}.5). Q({step}).")).unwrap();
        assert_eq!(answers(&mut kb, &format!("R({step},?y)")), format!("R({step},{step}.5)"));
        kb.retract(&format!("A(new,0,{step}.5)")).unwrap();
        assert_eq!(kb.count(&format!("R({step},?y)")).unwrap(), 0);
    }
    assert!(work(&mut kb) < 10 * ROWS);

    let mut kb = with_many_rows(&rule("R(_,s), N(y), Equal(x,0), Diff(y,s,d), [Greater(d,0)], [Less(d,3)]", false));
    kb.add_facts("N", (0..ROWS).map(|value| (value,))).unwrap();
    kb.tell("R(0,0).").unwrap();
    assert_eq!(kb.count("R(?x,?y)").unwrap(), ROWS);
    assert!(work(&mut kb) < 50 * ROWS);
}

#[test]
fn a_function_of_ones_own_is_a_key_and_meets_no_row_that_was_ruled_out() {
    let mut kb = with_many_rows("");
    kb.register_fn("Half", |n: u64| if n > 1_000_000 { Err("too large") } else { Ok(n / 2) }).unwrap();
    kb.tell("B(bad,2000000,0). Skip(bad). all(x,y,s,t,k)({C(x,s), B(y,t,_), Half(s,k), Half(t,k)} &=> None(x,y)).")
        .unwrap();
    kb.tell(&rule("A(x,_,s), B(y,t,_), unproven(Skip(y)), Half(s,k), Half(t,k)", false)).unwrap();
    kb.tell("all(x,s)({A(x,_,s), Less(s,0)} &=> C(x,s)).").unwrap();
    assert!(kb.count("R(?x,?y)").unwrap() > 0);
    assert_eq!(kb.count("None(?x,?y)").unwrap(), 0);
    assert!(work(&mut kb) < 20 * ROWS);
}
