//! What a fold ranges over, and which groups an open question lists.

use belfrog::KnowledgeBase;

use crate::library::{answers, assert_mentions, refusal, told};

const ORDERS: &str = "Customer({ann,bo}). Order(ann,{o1,o2,o3}). Price(o1,10). Price({o2,o3},5). Gift(ann,g1,5).";
const MONEY: &str = "In(ann,10). In(bo,5). Out(ann,3). Out(cy,7).";
const GOALS: &str = "Goal(red,g1). Goal(blue,{g2,g3}). all(t,n)(count(g)(Goal(t,g) : n) => Goals(t,n)).";

#[test]
fn a_variable_that_occurs_only_inside_a_fold_tells_rows_apart() {
    for (conditions, total) in [
        ("(Order(c,o) and Price(o,p))", 20),
        ("((Order(c,o) and Price(o,p)) or Gift(c,o,p))", 25),
        ("(Order(c,o) and sum(q)(Price(o,q) : p))", 20),
        ("(Order(c,o) and Price(o,p) and unproven(Gift(c,o,_)))", 20),
        ("(Customer(c) and Order(c,_) and Price(o,p))", 60),
    ] {
        let mut kb = told(&format!("{ORDERS} all(c,o,s)({{Customer(c), sum(p)({conditions} : s)}} &=> Spent(c,s))."));
        assert_eq!(answers(&mut kb, "Spent(ann,?s)"), format!("Spent(ann,{total})"), "{conditions}");
        assert_eq!(answers(&mut kb, "Spent(?c,?s)"), format!("Spent(ann,{total}) Spent(bo,0)"), "{conditions}");
    }
    let mut kb = told(ORDERS);
    assert_eq!(kb.count("sum(p)(Price(?o,p) : ?s)").unwrap(), 3);
}

#[test]
fn a_variable_that_only_two_folds_have_is_ambiguous() {
    let rule = "all(o,s,n)({sum(p)(Price(o,p) : s), count(p)(Price(o,p) : n)} &=> Totals(s,n)).";
    assert_mentions(KnowledgeBase::new().tell(rule).unwrap_err(), &["`o`", "bind"]);
}

#[test]
fn every_group_with_a_row_in_any_fold_is_listed() {
    let (got, spent) = ("sum(v)(In(p,v) : i)", "sum(v)(Out(p,v) : o)");
    let views = [format!("all(p,i)({got} => Got(p,i))."), format!("all(p,o)({spent} => Spent(p,o)).")];
    for (first, second) in [(got, spent), ("Got(p,i)", spent), (got, "Spent(p,o)"), ("Got(p,i)", "Spent(p,o)")] {
        for (first, second, views) in [(first, second, [&views[0], &views[1]]), (second, first, [&views[1], &views[0]])]
        {
            let rule = format!("all(p,i,o,b)({{{first}, {second}, Diff(i,o,b)}} &=> Balance(p,b)).");
            let mut kb = told(&format!("{MONEY} {} {} {rule}", views[0], views[1]));
            assert_eq!(answers(&mut kb, "Balance(?p,?b)"), "Balance(ann,7) Balance(bo,5) Balance(cy,-7)", "{rule}");
            assert_eq!(answers(&mut kb, "Balance(?p,-7)"), "Balance(cy,-7)", "{rule}");
            assert_eq!(answers(&mut kb, "Balance(di,?b)"), "Balance(di,0)", "{rule}");
        }
    }
}

#[test]
fn groups_are_listed_before_a_helper_that_needs_their_values() {
    let mut kb = told(&format!(
        "{MONEY} all(x,y)(Sum(x,1,y) => Fee(x,y)). all(p,i)(sum(v)(In(p,v) : i) => Got(p,i)).
         all(p,i,f)({{Fee(i,f), Got(p,i)}} &=> Due(p,f)).
         all(p,m,o)({{sum(v)(Out(p,v) : o), max(v)(In(p,v) : m)}} &=> Most(p,m,o))."
    ));
    assert_eq!(answers(&mut kb, "Due(?p,?f)"), "Due(ann,11) Due(bo,6)");
    assert_eq!(answers(&mut kb, "Most(?p,?m,?o)"), "Most(ann,10,3) Most(bo,5,0)");
}

#[test]
fn a_question_that_only_empty_groups_could_answer_is_refused() {
    for antecedents in [
        "count(g)(Goal(t,g) : 0)",
        "Goals(t,0)",
        "Goals(t,n), Equal(n,0)",
        "Goals(t,n), Less(n,1)",
        "count(g)(Goal(t,g) : n), LessOrEqual(n,0)",
        "count(g)(Goal(t,g) : n), unproven(Greater(n,0))",
    ] {
        let variables = if antecedents.contains("(n,") { "t,n" } else { "t" };
        let mut kb = told(&format!("{GOALS} all({variables})({{{antecedents}}} &=> Idle(t))."));
        assert_eq!(answers(&mut kb, "Idle(gold)"), "Idle(gold)", "{antecedents}");
        assert_mentions(refusal(&mut kb, "Idle(?t)"), &["infinitely many", "binds"]);
    }
    let mut kb = told(&format!("{GOALS} all(t,n)({{Goals(t,n), Less(n,2)}} &=> Few(t)). Team({{red,gold}})."));
    assert_mentions(refusal(&mut kb, "Goals(?t,0)"), &["infinitely many"]);
    assert_mentions(refusal(&mut kb, "Goals(?t,?n) and Less(?n,1)"), &["infinitely many"]);
    assert_eq!(answers(&mut kb, "Goals(?t,2)"), "Goals(blue,2)");
    assert_eq!(answers(&mut kb, "Few(?t)"), "Few(red)");
    assert_eq!(kb.count("Team(?t) and Goals(?t,0)").unwrap(), 1);
}

#[test]
fn a_count_that_meets_other_values_lists_the_groups_with_rows() {
    let fouls = "Foul(gold,f1). Foul(red,f2). all(t,n)(count(f)(Foul(t,f) : n) => Fouls(t,n)).";
    for (variables, antecedents, expected) in [
        ("t,n,m", "Goals(t,n), mean(k)(Goals(_,k) : m), Less(n,m)", "Q(red)"),
        ("t,n", "Goals(t,n), Grade(n,_)", "Q(blue) Q(red)"),
        ("t,n", "count(g)(Goal(t,g) : n), Grade(n,poor)", "Q(red)"),
        ("t,n,u,m", "Goals(t,n), unproven((Goals(u,m) and Less(m,n)))", "Q(red)"),
        ("t,n,u,m", "Goals(t,n), Goals(u,m), Greater(n,m)", "Q(blue)"),
        ("t,n,m", "Goals(t,n), Fouls(t,m), Less(n,m)", "Q(gold)"),
        ("t", "Goals(t,0), Fouls(t,1)", "Q(gold)"),
    ] {
        let rule = format!("all({variables})({{{antecedents}}} &=> Q(t)).");
        let mut kb = told(&format!("{GOALS} {fouls} Grade({{0,1}},poor). Grade(2,good). {rule}"));
        assert_eq!(answers(&mut kb, "Q(?t)"), expected, "{antecedents}");
    }
    let mut kb = told(&format!("{GOALS} {fouls} all(t,n,m)({{Goals(t,n), Fouls(t,m)}} &=> Record(t,n,m))."));
    assert_eq!(answers(&mut kb, "Record(?t,0,1)"), "Record(gold,0,1)");
    assert_mentions(refusal(&mut kb, "Record(?t,0,0)"), &["infinitely many"]);
}

#[test]
fn another_fold_can_list_the_groups_that_one_counts_as_empty() {
    let mut kb = told(&format!("{MONEY} all(p,o)({{count(v)(In(p,v) : 0), sum(v)(Out(p,v) : o)}} &=> Debt(p,o))."));
    assert_eq!(answers(&mut kb, "Debt(?p,?o)"), "Debt(cy,7)");
}

#[test]
fn a_missing_value_takes_no_part() {
    let mut kb = told(r#"Age(ann,9.5). Age(bo,70.5). Age({cy,di},""). Name(ann,a). Name(bo,"")."#);
    for (fold, value) in [("count", "2"), ("sum", "80"), ("mean", "40"), ("min", "9.5"), ("max", "70.5")] {
        let found = kb.ask(&format!("{fold}(a)(Age(_,a) : ?v)")).unwrap();
        assert_eq!(found.iter().map(|answer| answer.get::<String>("v").unwrap()).collect::<Vec<_>>(), [value]);
    }
    assert_eq!(kb.count("count(w)(Age(w,_) : 4)").unwrap(), 1);
    assert_eq!(kb.count("max(a)(Age(cy,a) : ?m)").unwrap(), 0);
    assert_eq!(kb.count("Name(?w,?n) and Less(?n,z)").unwrap(), 1);
}
