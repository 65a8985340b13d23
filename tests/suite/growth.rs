//! Programs whose plain evaluation is quadratic or worse. The rows that are derived measure the work.

use belfrog::KnowledgeBase;
use belfrog::results::Step;

use crate::library::{answers, told};

const NODES: usize = 1000;
const EXIT: &str = "all(x,y)(Edge(x,y) => Path(x,y)).";
const TRANSITIVE: &str = "all(x,y,z)({Path(x,y), Path(y,z)} &=> Path(x,z)).";
const LEFT: &str = "all(x,y,z)({Path(x,y), Edge(y,z)} &=> Path(x,z)).";
const RIGHT: &str = "all(x,y,z)({Edge(x,y), Path(y,z)} &=> Path(x,z)).";

/// These rules over a line of edges, each of which is also a `Road` that costs 2.
fn on_a_line(rules: &str) -> KnowledgeBase {
    let mut kb = told(rules);
    kb.add_facts("Edge", (0..NODES).map(|node| (node, node + 1))).unwrap();
    kb.add_facts("Road", (0..NODES).map(|node| (node, node + 1, 2))).unwrap();
    kb
}

#[track_caller]
fn assert_linear(rules: &str, question: &str, count: usize) {
    let mut kb = on_a_line(rules);
    assert_eq!(kb.count(question).unwrap(), count, "{question} under {rules}");
    assert!(kb.derived_rows() < 20 * NODES, "{question} took {} rows under {rules}", kb.derived_rows());
}

#[test]
fn one_end_of_a_closure_costs_its_answers_however_the_rule_is_written() {
    let steps = [
        TRANSITIVE,
        &format!("{TRANSITIVE}\nset-uvbr on"),
        &format!("{RIGHT}\nset-uvbr on"),
        "all(x,y,z)(Path(x,y) => (Path(y,z) => Path(x,z))).",
        "all(x,y,z)({Path(y,z), Different(x,z), Path(x,y)} &=> Path(x,z)).",
        "Transitive(Path). all(r,x,y,z)({Transitive(r), r(x,y), r(y,z)} &=> r(x,z)).",
    ];
    for rules in steps.map(|step| format!("{EXIT} {step}")) {
        assert_linear(&rules, "Path(0,?y)", NODES);
        assert_linear(&rules, &format!("Path(?x,{NODES})"), NODES);
        assert_linear(&rules, &format!("Path(0,{NODES})"), 1);
    }
    let equivalence = "all(x,y,z)({Edge(x,y), Edge(y,z)} &=> Edge(x,z)). all(x,y)(Edge(x,y) => Edge(y,x)).";
    assert_linear(equivalence, "Edge(7,?y)", NODES + 1);
}

#[test]
fn mutual_tail_recursion_keeps_no_answers_for_the_nodes_on_the_way() {
    let rules = "all(x,y)(Edge(x,y) => Odd(x,y)).
        all(x,y,z)({Edge(x,y), Even(y,z)} &=> Odd(x,z)).
        all(x,y,z)({Edge(x,y), Odd(y,z)} &=> Even(x,z)).";
    assert_linear(rules, "Odd(0,?y)", NODES / 2);
}

#[test]
fn cheapest_paths_from_one_node_are_linear_with_the_recursion_on_any_side() {
    for [first, second] in [["Cost", "Road"], ["Road", "Cost"], ["Cost", "Cost"]] {
        let rules = format!(
            "keep-min Cost
            all(x,y,c)(Road(x,y,c) => Cost(x,y,c)).
            all(x,y,z,a,b,c)({{{first}(x,y,a), {second}(y,z,b), Sum(a,b,c)}} &=> Cost(x,z,c))."
        );
        assert_linear(&rules, "Cost(0,?y,?c)", NODES);
        assert_linear(&rules, &format!("Cost(?x,{NODES},20)"), 1);
    }
}

#[test]
fn the_best_label_spreads_before_those_that_it_beats() {
    for (best, label) in [("min", 0), ("max", NODES)] {
        let rules = format!(
            "keep-{best} Label
            all(x,y)(Edge(x,y) => {{Near(x,y), Near(y,x), Label(x,x), Label(y,y)}}).
            all(x,y,l)({{Label(x,l), Near(x,y)}} &=> Label(y,l)).
            all(x,l)(Label(x,l) => Used(l))."
        );
        assert_linear(&rules, "Used(?l)", 1);
        assert_eq!(answers(&mut on_a_line(&rules), "Used(?l)"), format!("Used({label})"));
    }
}

const DISTANCE: &str = "Far(0,0). all(x,y,a,b,c)({Far(x,a), Road(x,y,b), Sum(a,b,c)} &=> Far(y,c)).";

/// Longest paths improve on what they read, so no queue suits them. Shortest ones here keep beating the shortcuts.
#[test]
fn kept_values_are_right_whether_or_not_a_queue_suits_them() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut roads: Vec<(usize, usize, usize)> = (0..200).map(|node| (node, node + 1, random.usize(1..4))).collect();
    roads.extend(
        (2..200)
            .flat_map(|node| [(0, node, 9 * node), (0, node, 0), (node / 2, node, node)])
            .filter(|road| road.2 > 0 || road.1 > 150),
    );
    roads.sort_unstable();
    for (best, pick) in [("min", usize::min as fn(usize, usize) -> usize), ("max", usize::max)] {
        let roads: Vec<_> = roads
            .iter()
            .map(|&(from, to, cost)| (from, to, if best == "max" && to > from + 1 { 0 } else { cost }))
            .collect();
        let mut wanted = [None; 201];
        wanted[0] = Some(0);
        for &(from, to, cost) in &roads {
            let through = wanted[from].unwrap() + cost;
            wanted[to] = Some(wanted[to].map_or(through, |known| pick(known, through)));
        }
        let mut kb = told(&format!("keep-{best} Far\n{DISTANCE}"));
        kb.add_facts("Road", roads).unwrap();
        let wanted: Vec<_> =
            wanted.iter().flatten().enumerate().map(|(node, far)| format!("Far({node},{far})")).collect();
        assert_eq!(answers(&mut kb, "Far(?x,?c)"), wanted.join(" "));
    }
}

#[test]
fn retracting_a_shortcut_repairs_only_the_costs_behind_it() {
    let mut kb = on_a_line(&format!("keep-min Far\n{DISTANCE} Road(0,995,1)."));
    assert_eq!((kb.count("Far(?x,?c)").unwrap(), kb.count("Far(1000,11)").unwrap()), (NODES + 1, 1));
    let before = kb.derived_rows();
    kb.retract("Road(0,995,1)").unwrap();
    assert_eq!(answers(&mut kb, "Far(1000,?c)"), "Far(1000,2000)");
    assert!(kb.derived_rows() - before < 50, "{} rows", kb.derived_rows() - before);
}

#[test]
fn a_new_rule_keeps_the_tables_below_it() {
    let mut kb = on_a_line(&format!("{EXIT} {RIGHT} all(y)({{Path(0,y), unproven(Shut(y))}} &=> Open(y))."));
    assert_eq!(kb.count("Open(?y)").unwrap(), NODES);
    assert_eq!(kb.count("Path(?x,?y)").unwrap(), NODES * (NODES + 1) / 2);
    let before = kb.derived_rows();
    kb.tell("Shut(5). all(x)(Path(x,1) => Open(x)).").unwrap();
    assert_eq!((kb.count("Open(?y)").unwrap(), answers(&mut kb, "Open(0)")), (NODES, "Open(0)".to_owned()));
    assert_eq!(kb.count("Path(?x,?y)").unwrap(), NODES * (NODES + 1) / 2);
    assert!(kb.derived_rows() - before < 10 * NODES, "{} rows", kb.derived_rows() - before);
}

fn height(step: Step<'_>) -> usize {
    1 + step.premises().map(height).max().unwrap_or(0)
}

#[test]
fn a_long_path_by_a_transitive_rule_is_proved_by_halves() {
    let guarded = "Open. all(x,y,z)({Open, Path(x,y), Different(x,z), Path(y,z)} &=> Path(x,z)).";
    for (rule, length) in [(TRANSITIVE, 16), (TRANSITIVE, 512), (TRANSITIVE, 513), (guarded, NODES)] {
        let proof = on_a_line(&format!("{EXIT} {rule}")).why(&format!("Path(0,{length})")).unwrap();
        assert_eq!(proof.roots().map(height).next(), Some(2 + length.next_power_of_two().ilog2() as usize));
        let ends = |step: Step<'_>| step.wff().parts().skip(1).map(|node| node.to_string()).collect::<Vec<_>>();
        for step in proof.steps().filter(|step| step.premises().len() > 1) {
            let legs: Vec<_> =
                step.premises().filter(|leg| leg.wff().to_string().starts_with("Path")).map(ends).collect();
            assert_eq!([&legs[0][0], &legs[0][1], &legs[1][1]], [&ends(step)[0], &legs[1][0], &ends(step)[1]]);
            let test = step.premises().find(|test| test.wff().to_string().starts_with("Different"));
            assert_eq!(test.map(ends), (rule == guarded).then(|| ends(step)));
        }
    }
}

#[test]
fn a_repeated_variable_can_make_endless_answers_few() {
    let mut kb = told("all(x)(Likes(x,me)). all(x)(Likes(f(x),g(x))). all(x,y)(Likes(x,y) => Knows(y,x)).");
    assert_eq!(answers(&mut kb, "Likes(?x,?x)"), "Likes(me,me)");
    assert_eq!(answers(&mut kb, "Knows(?x,?x)"), "Knows(me,me)");
}

#[test]
fn a_closure_that_is_asked_about_many_pairs_keeps_their_common_end_fixed() {
    for step in [LEFT, RIGHT, TRANSITIVE] {
        let rules = format!("{EXIT} {step} Edge(500,0). all(x,y)({{Path(x,y), Path(y,x)}} &=> Together(x,y)).");
        assert_linear(&rules, "Together(3,?y)", 501);
        assert_linear(&rules, "Path(3,?y) and Path(?y,900)", 900);
    }
}

#[test]
fn a_variable_for_a_predicate_does_not_have_its_own_recursion_listed() {
    let rules = "Chained(Edge). all(r,x,y)({Chained(r), r(x,y)} &=> Path(r,x,y)).
        all(r,x,y,z)({Chained(r), r(x,y), Path(r,y,z)} &=> Path(r,x,z)).";
    assert_linear(rules, "Path(Edge,0,?y)", NODES);
}

#[test]
fn an_unused_column_is_dropped_before_a_comparison_meets_its_repeats() {
    let mut kb = told("all(i,a,j,b)({Score(i,a), Score(j,b), Greater(b,a)} &=> Beaten(i)).");
    kb.add_facts("Score", (0..NODES).map(|player| (player, player % 2))).unwrap();
    kb.start_profile();
    assert_eq!(kb.count("Beaten(?i)").unwrap(), NODES / 2);
    assert!(kb.take_profile().procedures[0].calls <= 2 * NODES);
}

#[test]
fn questions_that_share_an_end_share_their_work() {
    for step in [LEFT, RIGHT, TRANSITIVE] {
        let mut kb = on_a_line(&format!("{EXIT} {step}"));
        let from_first = (1..=NODES).map(|node| format!("Path(0,{node})"));
        for question in from_first.chain((0..NODES).map(|node| format!("Path({node},{NODES})"))) {
            assert_eq!(kb.count(&question).unwrap(), 1);
        }
        assert!(kb.derived_rows() < 20 * NODES, "{step} took {} rows", kb.derived_rows());
    }
}

#[test]
fn hops_are_counted_from_the_known_end() {
    let rules =
        "all(x,y)(Edge(x,y) => Hops(x,y,1)). all(x,y,z,a,b)({Edge(x,y), Hops(y,z,a), Sum(a,1,b)} &=> Hops(x,z,b)).";
    assert_linear(rules, "Hops(0,?y,?n)", NODES);
    assert_linear(&format!("keep-min Hops\nEdge({NODES},0). {rules}"), "Hops(0,?y,?n)", NODES + 1);
}

#[test]
fn a_strict_comparison_skips_its_ties() {
    let mut kb = told("all(i,a,j,b)({Score(i,a), Score(j,b), Greater(b,a)} &=> Beats(j,i)).");
    kb.add_facts("Score", (0..NODES).map(|player| (player, usize::from(player == 7)))).unwrap();
    kb.start_profile();
    assert_eq!(kb.count("Beats(?j,?i)").unwrap(), NODES - 1);
    assert_eq!(kb.take_profile().procedures[0].calls, NODES - 1);
}
