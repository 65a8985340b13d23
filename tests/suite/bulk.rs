//! Long runs of facts in rule files take a path of their own, which must change no outcome.

use belfrog::KnowledgeBase;
use fastrand::Rng;

use crate::cli::{Ran, folder_with, run_in};
use crate::library::assert_mentions;

/// It does nothing but end a run of facts.
const BREAK: &str = " trace.";

fn argument(random: &mut Rng, depth: usize) -> String {
    let spellings = [
        "café",
        "X-ray",
        "v1.2",
        "16R",
        "all",
        "count",
        "ghost",
        "7",
        "007",
        "-3",
        "+3",
        "0.5",
        ".5",
        "0.50",
        "1e3",
        "-0",
        "123456789012345678901234",
        "\"7\"",
        "\"007\"",
        "\"\"",
        "\"and\"",
        "\"wff1\"",
        "\"a). ;b\"",
        "\"q\\\"\\u{e9}\"",
        "\"two \\\nP(lines).\"",
    ];
    match random.u32(..10) {
        0 if depth < 3 => format!("f({}, {})", argument(random, depth + 1), argument(random, depth + 1)),
        1 => format!("~n{}", random.u32(..5)),
        2..6 => spellings[random.usize(..spellings.len())].to_owned(),
        _ => format!("n{}", random.u32(..3000)),
    }
}

fn fact(random: &mut Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let (head, comma) =
        (pick(&["P", "P", "~P", "Q", "~ R", "load", "sum"]), pick(&[",", ", ", " ,\n  ", ", ; P(no).\n"]));
    let end = pick(&[").", ").", ").", " ) ."]);
    let arguments: Vec<_> = (0..random.u32(1..3)).map(|_| argument(random, 0)).collect();
    format!("{head}({}{end}", arguments.join(comma))
}

/// Runs a text as it is, and with its runs broken at each `$`.
#[track_caller]
fn run_both_ways(command: &[&str], text: &str) -> Ran {
    let [bulk, singly] = ["", BREAK].map(|mark| {
        let ran = run_in(&folder_with(&[("a.snlog", &text.replace('$', mark))]), &[command, &["a.snlog"]].concat(), "");
        Ran { errors: ran.errors.replace(BREAK, ""), ..ran }
    });
    assert_eq!((bulk.status, &bulk.errors), (singly.status, &singly.errors));
    assert_eq!(bulk.out.lines().zip(singly.out.lines()).find(|(bulk, singly)| bulk != singly), None);
    assert_eq!(bulk.out.len(), singly.out.len());
    bulk
}

#[test]
fn facts_numbers_places_and_warnings_are_the_same() {
    let others = [
        "all(x,y)(Q(x,y) => S(y)).",
        "all(word)({Q(word,ghost), Q(word,spirit)} &=> T(ghost,spirit)).",
        "Q(a) =>\nP(unasserted).",
        "Q(a) =>\nP(b). P(c).",
        "Q(2/4, {a,b}).",
        "Sum(1,2,4).",
        "Q(wff3).",
        "askcount P(?x,?y)\n",
        "rain.",
    ];
    let (mut random, mut text) = (Rng::with_seed(5), String::new());
    for _ in 0..12_000 {
        let is_other = random.u32(..300) == 0;
        text += &if is_other { others[random.usize(..others.len())].to_owned() } else { fact(&mut random) };
        text += ["$\n", "$\n", "$ ; P(no).\n", "$\n\n; a note\n", " "][random.usize(..5)];
    }
    text += "normal\nlist-wffs\nwhy Q(?x)\nwhy ~R(?x,?y)\nS(?x)?\nask ~Q(?x,?y)\nP(?x,?y,?z)?";
    for threads in ["1", "3"] {
        let ran = run_both_ways(&["run", "--threads", threads], &text);
        assert!(ran.status == Some(0) && ran.out.lines().count() > 10_000 && !ran.out.contains("P(no)"));
        assert_mentions(ran.errors, &["`spirit` is a constant", "Sum/3 is now your own"]);
    }
}

#[test]
fn a_fault_in_a_run_is_reported_at_its_fact() {
    let many = |name: &str| (0..40).map(|at| format!("{name}(n{at}).$\n")).collect::<String>();
    for (fault, flag, status) in [
        ("P(a,).", "--uvbr", 1),
        ("P(a) .5", "--uvbr", 1),
        ("P(?x).", "--uvbr", 1),
        ("P(and).", "--uvbr", 1),
        ("P(\"\\u{x}\").", "--uvbr", 1),
        ("~unproven(a).", "--uvbr", 1),
        ("P(f(g(h(a)))).", "--max-term-depth=2", 3),
        ("P(f(g(a))).", "--max-nesting=2", 3),
        ("P(0.123456).", "--max-digits=4", 3),
        ("P(12345678901).", "--max-digits=4", 3),
    ] {
        let text = format!("{}askcount A(?x)\n{}{fault}\n{}expect-count 40 C(?x)", many("A"), many("B"), many("C"));
        for command in ["run", "check"] {
            let ran = run_both_ways(&[command, flag], &text);
            assert_eq!((ran.status, ran.errors.matches("error: ").count()), (Some(status), 1), "{}", ran.errors);
            assert_mentions(ran.errors, &["a.snlog:82:"]);
        }
    }
    let revised = run_both_ways(&["run"], &format!("br-mode auto\n{}{}ask A(?x)", many("A"), many("~A")));
    assert_mentions(revised.errors, &["A(n39)"]);
}

#[test]
fn an_error_keeps_the_facts_before_it_and_their_symbols() {
    let facts = |name: &str| (0..40_000).map(|at| format!("{name}({name}{at}).\n")).collect::<String>();
    let mut parent = KnowledgeBase::new();
    parent.tell(&facts("a")).unwrap();
    let (mut kb, mut limits) = (parent.fork(), parent.limits());
    limits.term_depth = 2;
    kb.set_limits(limits).unwrap();
    kb.tell(&format!("{}b(a7). b(f(g(h(i)))). {}", facts("b"), facts("c"))).unwrap_err();
    kb.set_limits(parent.limits()).unwrap();
    let counts = ["b(?x)", "c(?x)", "b(b39999)", "a(?x) and b(?x)"].map(|question| kb.count(question).unwrap());
    assert_eq!((counts, parent.count("b(?x)").unwrap()), ([40_001, 0, 1, 1], 0));
}
