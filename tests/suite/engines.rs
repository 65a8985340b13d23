//! What the random programs are too small to show of the two engines: long recursions, limits, and a change of engine.

use std::time::Duration;

use belfrog::{Engine, ErrorKind, KnowledgeBase, Limits};

use crate::panel::Panel;

const PATHS: &str = "all(x,y)(Edge(x,y) => Path(x,y)).  all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).";
const COUNTING: &str = "Count(0).  all(n,m)({Count(n), Sum(n,1,m)} &=> Count(m)).";

fn on_datafrog(statements: &str) -> KnowledgeBase {
    let mut kb = KnowledgeBase::new();
    kb.set_engine(Engine::Datafrog).unwrap();
    kb.tell(statements).unwrap();
    kb
}

fn chain(edges: std::ops::Range<usize>) -> String {
    edges.map(|node| format!("Edge({node},{}).\n", node + 1)).collect()
}

#[test]
fn a_long_recursion_is_repaired_and_extended() {
    let mut panel = Panel::new();
    panel
        .tell(&format!("{PATHS} all(x)({{Edge(x,_), unproven(Path(0,x))}} &=> Stranded(x)). {}", chain(0..150)))
        .unwrap();
    let counts = |panel: &mut Panel| ["Path(?x,?y)", "Stranded(?x)"].map(|question| panel.count(question).unwrap());
    assert_eq!(counts(&mut panel), [150 * 151 / 2, 1]);
    panel.tell(&chain(150..160)).unwrap();
    assert_eq!(counts(&mut panel), [160 * 161 / 2, 1]);
    panel.retract("Edge(157,158)").unwrap();
    assert_eq!(counts(&mut panel), [157 * 158 / 2 + 3, 3]);
}

#[test]
fn a_recursion_joins_wide_rows_that_it_has_just_derived() {
    let mut panel = Panel::new();
    let rules = "all(x,y)(Edge(x,y) => Span(a,b,c,x,y,x,y,d)).
        all(p,q,r,x,y,z)({Span(p,q,r,x,y,x,y,d), Span(p,q,r,y,z,y,z,d), Different(x,z)} &=> Span(p,q,r,x,z,x,z,d)).";
    panel.tell(&format!("{rules} Edge(30,0). {}", chain(0..30))).unwrap();
    assert_eq!(panel.count("Span(?p,?q,?r,?x,?y,?u,?v,?d)").unwrap(), 31 * 30);
}

#[test]
fn a_procedure_of_ones_own_joins_into_a_recursion() {
    let mut panel = Panel::of(|| {
        let mut kb = KnowledgeBase::new();
        kb.register_fn("Collatz", |n: u64| if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 }).unwrap();
        kb
    });
    panel.tell("Visits(27).  all(n,m)({Visits(n), Collatz(n,m)} &=> Visits(m)).").unwrap();
    assert_eq!(panel.count("Visits(?n)").unwrap(), 112);
}

#[test]
fn the_engine_can_change_between_questions() {
    let mut kb = KnowledgeBase::new();
    kb.tell(PATHS).unwrap();
    for (edges, engine) in (1..).zip([Engine::Datafrog, Engine::Tuned, Engine::Datafrog]) {
        kb.tell(&chain(0..10 * edges)).unwrap();
        kb.set_engine(engine).unwrap();
        assert_eq!(kb.count("Path(0,?y)").unwrap(), 10 * edges);
        assert_eq!(kb.fork().count("Path(1,?y)").unwrap(), 10 * edges - 1);
    }
}

#[test]
fn each_limit_stops_datafrogs_iteration() {
    let mut limits = [Limits::default(); 3];
    limits[0].rounds = 500;
    limits[1].derived_facts = 500;
    limits[2].time = Some(Duration::from_millis(50));
    for (limits, words) in limits.into_iter().zip(["rounds", "more derived facts", "time has run out"]) {
        let mut kb = on_datafrog(COUNTING);
        kb.set_limits(limits).unwrap();
        let error = kb.count("Count(?n)").unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(words), "{error}");
        kb.set_limits(Limits::default()).unwrap();
        assert_eq!(kb.count("Count(3)").unwrap(), 1);
    }
}

#[test]
fn a_limit_stops_a_leapjoin_in_its_middle() {
    let mut kb = on_datafrog("all(x,y)({Number(x), Number(y)} &=> Pair(x,y)).");
    kb.add_facts("Number", (0..200_000).map(|number| [number])).unwrap();
    let mut limits = Limits::default();
    limits.time = Some(Duration::from_millis(300));
    kb.set_limits(limits).unwrap();
    assert_eq!(kb.count("Pair(?x,?y)").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn the_limit_on_facts_stops_a_leapjoin_too() {
    let mut kb = on_datafrog("all(x,y)({Number(x), Number(y)} &=> Pair(x,y)).");
    kb.add_facts("Number", (0..200_000).map(|number| [number])).unwrap();
    let mut limits = Limits::default();
    limits.derived_facts = 1000;
    kb.set_limits(limits).unwrap();
    let error = kb.count("Pair(?x,?y)").unwrap_err();
    assert!(error.to_string().contains("more derived facts"), "{error}");
}
