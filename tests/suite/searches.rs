//! Recursions that are followed as one search: from many starts, through filters, and without idle columns.

use belfrog::{KnowledgeBase, Pass};
use fastrand::Rng;

use crate::library::told;

const NODES: usize = 400;
const EXIT: &str = "all(x,y)(E(x,y) => T(x,y)).";
const LEFT: &str = "all(x,y,z)({T(x,y), E(y,z)} &=> T(x,z)).";
const RIGHT: &str = "all(x,y,z)({E(x,y), T(y,z)} &=> T(x,z)).";

/// Ways to define `T`, each as its statements.
const RECURSIONS: &[&[&str]] = &[
    &[EXIT, LEFT],
    &[EXIT, RIGHT],
    &[EXIT, "all(x,y,z)({T(x,y), T(y,z)} &=> T(x,z))."],
    &[EXIT, RIGHT, "all(x,y)(F(x,y) => T(x,y)).", "all(x,y,z)({T(y,z), F(x,y)} &=> T(x,z))."],
    &[EXIT, LEFT, "all(x,y)(F(x,y) => T(x,y)).", "all(x,y,z)({T(y,z), F(x,y)} &=> T(x,z))."],
    &[EXIT, "all(x,y,z)({E(x,y), U(y,z)} &=> T(x,z)).", "all(x,y,z)({E(x,y), T(y,z)} &=> U(x,z))."],
    &[EXIT, "all(x,y,z)({E(x,y), unproven(Bad(y)), T(y,z)} &=> T(x,z))."],
    &["all(x)(Good(x) => T(x,x)).", RIGHT],
    &["all(x,y)(E(x,y) => U(x,y)).", "all(x,y,z)({E(x,y), U(y,z)} &=> U(x,z)).", "all(x,y)(U(x,y) => T(x,y))."],
    &[
        "all(l,x,y)(L(l,x,y) => V(l,x,y)).",
        "all(l,x,y,z)({L(l,x,y), V(l,y,z)} &=> V(l,x,z)).",
        "all(x,y)(V(0,x,y) => T(x,y)).",
    ],
];

/// Those with a condition on the column that they carry along.
const FILTERED: &[&[&str]] = &[
    &[EXIT, "all(x,y,z)({E(x,y), T(y,z), Good(z)} &=> T(x,z))."],
    &[EXIT, "all(x,y,z)({E(x,y), T(y,z), unproven(Bad(z))} &=> T(x,z))."],
    &[EXIT, "all(x,y,z)({T(x,y), E(y,z), Group(_,x), Less(x,1000)} &=> T(x,z))."],
];

/// Rules that use `T`, each with a question whose answers are few.
const USES: &[(&str, &str)] = &[
    ("", "T(0,?y)"),
    ("", "T(?x,399)"),
    ("", "T(?x,_)"),
    ("", "T(_,?y)"),
    ("all(x,y)({Start(x), T(x,y)} &=> S(y)).", "S(?y)"),
    ("all(x,y)({T(x,y), Start(y)} &=> S(x)).", "S(?x)"),
    ("all(x,y)({Good(x), unproven(Start(x)), T(x,y)} &=> S(y)).", "S(?y)"),
    ("all(x,y)({Start(x), T(x,y)} &=> R(y)). all(y)({Good(y), unproven(R(y))} &=> S(y)).", "S(?y)"),
    ("all(x)({Good(x), unproven(T(x,_))} &=> S(x)).", "S(?x)"),
    ("all(x,y)({T(x,y), Greater(y,3)} &=> S(x)).", "S(?x)"),
    ("all(g,x,y)({Group(g,x), T(x,y)} &=> S(g,y)).", "S(1,?y)"),
    ("all(p,x,y)({E(p,x), T(x,y), Start(y)} &=> S(p)).", "S(?p)"),
    ("all(x,y,z)({Start(x), T(x,y), T(y,z), Start(z)} &=> S(y)).", "S(?y)"),
    ("all(p,x,y)({Tip(0,x), Tip(1,y), T(p,x), T(p,y)} &=> S(p)).", "S(?p)"),
];

/// Those that need several searches, which pay only if most of the nodes on the way are answers.
const GROUPED_USES: &[(&str, &str)] = &[
    ("all(x,y)({T(x,y), Less(x,3)} &=> S(x,y)).", "S(?x,?y)"),
    ("all(x,y)({T(x,y), unproven(E(_,x))} &=> S(x,y)).", "S(?x,?y)"),
    ("all(g,x,y)({Group(g,x), T(x,y)} &=> R(g,y)). all(g,n)(count(y)(R(g,y) : n) => S(g,n)).", "S(?g,?n)"),
];

fn on_a_line(rules: &str) -> KnowledgeBase {
    let mut kb = told(&format!("{rules} Bad(390). Tip(0,395). Tip(1,391)."));
    kb.add_facts("E", (0..NODES).map(|node| (node, node + 1))).unwrap();
    kb.add_facts("F", (0..NODES).step_by(2).map(|node| (node, node + 3))).unwrap();
    kb.add_facts("L", (0..NODES).map(|node| (0, node, node + 1))).unwrap();
    kb.add_facts("Good", (0..NODES).map(|node| (node,))).unwrap();
    kb.add_facts("Start", (0..NODES).step_by(2).map(|node| (node,))).unwrap();
    kb.add_facts("Group", (0..NODES).map(|node| (node % 3, node))).unwrap();
    kb
}

fn assert_linear(recursions: &[&[&str]], uses: &[(&str, &str)]) {
    let mut slow = Vec::new();
    for recursion in recursions {
        for (rule, question) in uses {
            let rules = format!("{} {rule}", recursion.join(" "));
            let mut kb = on_a_line(&rules);
            kb.count(question).unwrap();
            if kb.derived_rows() > 40 * NODES {
                slow.push(format!("{question} took {} rows under {rules}", kb.derived_rows()));
            }
        }
    }
    assert!(slow.is_empty(), "{slow:#?}");
}

#[test]
fn starts_that_need_not_be_told_apart_share_one_search() {
    assert_linear(RECURSIONS, USES);
    assert_linear(RECURSIONS, GROUPED_USES);
}

#[test]
fn a_filter_on_what_a_recursion_carries_along_is_tested_once() {
    assert_linear(FILTERED, USES);
}

#[test]
fn many_starts_that_look_for_one_root_share_their_answers() {
    let rules = "all(x)({E(_,x), unproven(E(x,_))} &=> Top(x,x)). all(x,y,r)({E(x,y), Top(y,r)} &=> Top(x,r)).
        all(x)({Good(x), unproven(Start(x))} &=> Odd(x)). all(x,r)({Odd(x), Top(x,r)} &=> S(x,r)).";
    let mut kb = on_a_line(rules);
    assert_eq!(kb.count("S(?x,?r)").unwrap(), NODES / 2);
    assert!(kb.derived_rows() < 20 * NODES, "{} rows", kb.derived_rows());
}

/// More clauses for the seeded programs to mix in.
const EXTRAS: &[&str] = &[
    "T(1,2).",
    "all(x,y)(T(y,x) => T(x,y)).",
    "all(x,y)(T(x,y) => U(x,y)).",
    "all(x,y,z)({U(x,y), F(y,z)} &=> T(x,z)).",
    "all(x,y,z)({T(x,y), F(y,z), Different(x,z)} &=> T(x,z)).",
    "all(x,y,z)({F(x,y), T(y,z), Start(z)} &=> T(x,z)).",
    "all(x,y,z)({F(x,y), T(y,z), Less(x,z)} &=> T(x,z)).",
    "all(x,y,z)({T(x,y), F(y,z), unproven(Bad(x))} &=> T(x,z)).",
    "all(x,y,z,w)({T(x,y), F(y,w), T(w,z)} &=> T(x,z)).",
    "all(x,y,z,w)({E(x,y), T(y,w), F(w,z)} &=> T(x,z)).",
    "all(x,y)({F(x,y), T(y,2)} &=> T(x,2)).",
    "all(y,z)({T(3,y), F(y,z)} &=> T(3,z)).",
    "all(x,y,z)({T(x,y), Tip(y,z)} &=> V(z,x,y)).",
    "all(l,x,y,z)({V(l,x,y), L(l,y,z)} &=> V(l,x,z)).",
    "all(l,x,y,z)({F(x,y), V(l,y,z), Good(l)} &=> V(l,x,z)).",
];

const OTHER_USES: &[(&str, &str)] = &[
    ("all(l,x,y)({Start(x), V(l,x,y)} &=> S(l,y)).", "S(?l,?y)"),
    ("all(l,x,y)({Tip(l,y), V(l,x,y)} &=> S(x)).", "S(?x)"),
    ("all(x,y)({S(x), Good(x), T(x,y)} &=> S(y)). S(1).", "S(?y)"),
    ("all(g,x,y)({Group(g,x), T(x,y), Group(g,y)} &=> S(y)).", "S(?y)"),
    ("all(g,x,y,z)({Group(g,x), T(x,y), Sum(y,g,z), unproven(Bad(z))} &=> S(g,z)).", "S(?g,?z)"),
    ("all(p,x,y)({F(p,x), T(x,y), Start(y)} &=> S(p)).", "S(2)"),
    ("", "Group(1,?x) and T(?x,_)"),
    ("", "V(_,?x,_)"),
    ("", "T(_,_)"),
];

fn random_fact(rng: &mut Rng) -> String {
    let [one, other] = [rng.u8(..7), rng.u8(..7)];
    let few = rng.u8(..2);
    match rng.u8(..12) {
        0..3 => format!("E({one},{other})."),
        3 | 4 => format!("F({one},{other})."),
        5 | 6 => format!("L({few},{one},{other})."),
        7 => format!("Group({few},{one})."),
        8 => format!("Tip({few},{one})."),
        _ => format!("{}({one}).", ["Good", "Good", "Start", "Start", "Bad"][rng.usize(..5)]),
    }
}

#[test]
fn searches_agree_with_plain_evaluation_as_statements_come_and_go() {
    let recursions = [RECURSIONS, FILTERED].concat();
    let uses = [USES, GROUPED_USES, OTHER_USES].concat();
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let (rule, question) = uses[rng.usize(..uses.len())];
        let question = question.replace("399", "4");
        let mut statements: Vec<String> = (0..rng.usize(20..60)).map(|_| random_fact(&mut rng)).collect();
        statements.extend(recursions[rng.usize(..recursions.len())].iter().map(ToString::to_string));
        statements.extend((0..rng.usize(..3)).map(|_| EXTRAS[rng.usize(..EXTRAS.len())].to_owned()));
        statements.sort_unstable();
        statements.dedup();
        let mut kb = told(&format!("{rule} {}", statements.join(" ")));
        if rng.bool() {
            kb.lower_thresholds().unwrap();
        }
        for _ in 0..5 {
            let program = format!("{rule} {}", statements.join(" "));
            let mut plain = KnowledgeBase::new();
            for &pass in Pass::ALL {
                plain.disable_pass(pass).unwrap();
            }
            plain.tell(&program).unwrap();
            let answers = |kb: &mut KnowledgeBase| crate::library::answers(kb, &question);
            assert_eq!(answers(&mut kb), answers(&mut plain), "seed {seed}: {question} under {program}");

            let added = if rng.bool() { random_fact(&mut rng) } else { EXTRAS[rng.usize(..EXTRAS.len())].to_owned() };
            if rng.u8(..3) == 0 && !statements.contains(&added) {
                kb.tell(&added).unwrap();
                statements.push(added);
            } else {
                // The rules are at the end.
                let first = if rng.bool() { 0 } else { statements.len() - 4 };
                let gone = statements.remove(rng.usize(first..statements.len()));
                kb.retract(gone.trim_end_matches('.')).unwrap();
            }
        }
    }
}
