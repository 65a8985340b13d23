//! Recursions that are thousands of tiny rounds long, whose new rows are held aside and stored in bulk.

use belfrog::KnowledgeBase;

use crate::library::{answers, told};

const NODES: usize = 10_000;

fn on_a_line(rules: &str) -> KnowledgeBase {
    let mut kb = told(rules);
    kb.add_facts("Edge", (0..NODES).map(|node| (node, node + 1))).unwrap();
    kb
}

#[test]
fn rows_of_different_rounds_meet_each_other() {
    let mut kb = on_a_line(
        "Seen(0). all(x,y)({Seen(x), Edge(x,y)} &=> Seen(y)).
        all(x,y)({Seen(x), Product(x,2,y), Seen(y)} &=> Halves(x)).
        all(x)({Halves(x), Equal(x,5000)} &=> Seen(far)).",
    );
    assert_eq!(kb.count("Halves(?x)").unwrap(), NODES / 2 + 1);
    assert_eq!(kb.count("Seen(?x)").unwrap(), NODES + 2);
}

#[test]
fn a_rule_that_needs_two_new_rows_goes_all_the_way() {
    let mut kb = on_a_line("On(0). On(1). all(x,y,z)({On(x), Edge(x,y), On(y), Edge(y,z)} &=> On(z)).");
    assert_eq!(kb.count("On(?x)").unwrap(), NODES + 1);
}

#[test]
fn a_hub_on_the_way_loses_no_row() {
    let mut kb = on_a_line("Seen(0). all(x,y)({Seen(x), Edge(x,y)} &=> Seen(y)).");
    kb.add_facts("Edge", (1..=3000).flat_map(|spoke| [(700, NODES + spoke), (NODES + spoke, 2 * NODES + spoke)]))
        .unwrap();
    assert_eq!(kb.count("Seen(?x)").unwrap(), NODES + 1 + 6000);
}

#[test]
fn a_cycle_ends_and_can_be_cut_and_mended() {
    let rules = "Even(0). all(x,y)({Even(x), Edge(x,y)} &=> Odd(y)). all(x,y)({Odd(x), Edge(x,y)} &=> Even(y)).";
    let mut kb = on_a_line(&format!("{rules} Edge({NODES},0)."));
    assert_eq!(kb.count("Even(?x)").unwrap(), NODES + 1);
    kb.retract("Edge(9000,9001)").unwrap();
    assert_eq!(kb.count("Even(?x)").unwrap(), 4501);
    kb.tell("Edge(9000,9001).").unwrap();
    assert_eq!(kb.count("Odd(?x)").unwrap(), NODES + 1);
}

#[test]
fn answers_come_back_up_a_deep_demand() {
    let mut kb = told(
        "Total(0,0).
        all(n,m,s,t)({Greater(n,0), Diff(n,1,m), Total(m,s), Sum(s,n,t)} &=> Total(n,t)).",
    );
    assert_eq!(answers(&mut kb, "Total(10000,?t)"), "Total(10000,50005000)");
}

#[test]
fn held_rows_count_as_members_of_a_connective() {
    let mut kb = told(
        "On(0). C(-1). D(-2). E(-3).
        all(x,y)({On(x), Less(x,1000), Sum(x,1,y)} &=> A(y)).  all(x)(A(x) => B(x)).
        all(x)({A(x), B(x), C(x), D(x), E(x)} 2=> On(x)).",
    );
    assert_eq!(kb.count("On(?x)").unwrap(), 1001);
}

#[test]
fn a_lone_row_meets_every_row_of_a_table_that_it_shares_no_variable_with() {
    let mut kb = told("all(i)(Between(1,200,i) => Item(i)). all(i,k)({Shop(k), Item(i)} &=> Sells(k,i)).");
    for shop in 1..=50 {
        kb.add_facts("Shop", [(shop,)]).unwrap();
        assert_eq!(kb.count("Sells(?k,?i)").unwrap(), 200 * shop);
    }
}
