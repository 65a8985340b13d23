//! Text in a column of numbers, and equal rows: an error where an answer depends on them, and only there.

use belfrog::KnowledgeBase;

use crate::library::{answers, assert_mentions, refusal};

/// A knowledge base that has run these statements beside these files.
fn loaded(files: &[(&str, &str)], statements: &str) -> KnowledgeBase {
    let (folder, mut kb) = (tempfile::tempdir().unwrap(), KnowledgeBase::new());
    for (name, text) in files.iter().chain(&[("rules.snlog", statements)]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    kb.load(folder.path().join("rules.snlog")).unwrap();
    kb
}

const PAY: &str = "who,team,amount,hours\nann,red,10,1\nbo,blue,pending,soon\ncy,red,5,2\ndi,red,,3\ned,red,7.50,4\n";

fn paid(rules: &str) -> KnowledgeBase {
    loaded(&[("pay.csv", PAY)], &format!("load-facts Pay(who, team, amount, hours) \"pay.csv\"\n{rules}"))
}

#[test]
fn text_among_numbers_is_an_error_for_the_answers_that_depend_on_it() {
    for (rules, red) in [
        ("all(t,v)(sum(a)(Pay(_,t,a,_) : v) => Q(t,v)).", "Q(red,22.5)"),
        ("all(t,v)(min(a)(Pay(_,t,a,_) : v) => Q(t,v)).", "Q(red,5)"),
        ("all(t,v,s)({mean(a)(Pay(_,t,a,_) : v), sum(a)(Pay(_,t,a,_) : s), Less(v,s)} &=> Q(t,v)).", "Q(red,7.5)"),
        ("all(t,w,a)({Pay(w,t,a,_), Greater(a,8)} &=> Q(t,w)).", "Q(red,ann)"),
        ("all(t,w,a)({Pay(w,t,a,_), unproven(Less(a,8)), Different(w,di)} &=> Q(t,w)).", "Q(red,ann)"),
        ("all(t,a,b)({Pay(_,t,a,_), Product(a,2,b), Less(b,12)} &=> Q(t,b)).", "Q(red,10)"),
        ("all(t,w,a,h)({Pay(w,t,a,h), Less(h,3), Greater(a,8)} &=> Q(t,w)).", "Q(red,ann)"),
        ("all(a)(Greater(a,8) => Big(a)). all(t,w,a)({Pay(w,t,a,_), Big(a)} &=> Q(t,w)).", "Q(red,ann)"),
        (
            "all(t,a,b)({Pay(_,t,a,_), Equal(a,b)} &=> Got(t,b)). all(t,a)({Got(t,a), Between(9,11,a)} &=> Q(t,a)).",
            "Q(red,10)",
        ),
        ("keep-min Q\nall(t,a)(Pay(_,t,a,_) => Q(t,a)).", "Q(red,5)"),
    ] {
        let mut kb = paid(rules);
        assert_eq!(answers(&mut kb, "Q(red,?v)"), red, "{rules}");
        for question in ["Q(blue,?v)", "Q(?t,?v)"] {
            let error = refusal(&mut kb, question);
            assert!(error.contains("pay.csv:3") && (error.contains("pending") || error.contains("soon")), "{error}");
        }
        assert_eq!(answers(&mut kb, "Q(red,?v)"), red, "{rules}");
        kb.retract("Pay(bo,?t,?a,?h)").unwrap();
        assert_eq!(answers(&mut kb, "Q(?t,?v)"), red, "{rules}");
    }
}

#[test]
fn text_among_numbers_does_no_harm_where_nothing_depends_on_it() {
    for (rules, expected) in [
        ("all(v)(count(a)(Pay(_,_,a,_) : v) => Q(v)).", "Q(4)"),
        ("all(v)(sum(b)((Pay(_,_,b,_) and Different(b,pending)) : v) => Q(v)).", "Q(22.5)"),
        ("Paid({ann,cy}). all(w,a)({Pay(w,_,a,_), Greater(a,8), Paid(w)} &=> Q(w)).", "Q(ann)"),
        ("Open(red). all(t,v)({sum(a)(Pay(_,t,a,_) : v), Open(t)} &=> Q(v)).", "Q(22.5)"),
        ("all(w,a)({Pay(w,_,a,_), Greater(a,8), unproven(Pay(w,blue,_,_))} &=> Q(w)).", "Q(ann)"),
        ("all(w,a)({Pay(w,_,a,_), Greater(a,8)} &=> Q(yes)).", "Q(yes)"),
        ("all(w)(Pay(w,_,pending,_) => Q(w)).", "Q(bo)"),
        ("Fruit(pear). all(f,x)({Fruit(f), Diff(f,3,x)} &=> Q(x)).", ""),
    ] {
        assert_eq!(answers(&mut paid(rules), "Q(?v)"), expected, "{rules}");
    }
    assert_eq!(answers(&mut paid(""), "Diff(pending,3,?x)"), "");
}

#[test]
fn text_among_numbers_stops_a_ranking_a_kept_value_and_a_closure() {
    let mut kb = paid("");
    assert_mentions(kb.tell("ask Pay(?w,?t,?a,?h) order-by ?a limit 1").unwrap_err(), &["order-by", "pending"]);
    kb.tell("ask Pay(?w,?t,?a,?h) order-by ?w limit 1").unwrap();
    kb.register_fn("Half", |amount: f64| amount / 2.0).unwrap();
    assert_mentions(refusal(&mut kb, "Pay(?w,_,?a,_) and Half(?a,?h)"), &["Half", "pending"]);
    kb.tell("keep-max Top\nall(w,t,a)(Pay(w,t,a,_) => Top(t,pair(a,w))).").unwrap();
    assert_eq!(answers(&mut kb, "Top(red,?v)"), "Top(red,pair(10,ann))");
    assert_mentions(refusal(&mut kb, "Top(blue,?v)"), &["keep-max", "pending"]);
    let mut kb = loaded(&[("pay.csv", PAY)], "keep-min Least\nload-facts Least(team, amount) \"pay.csv\"");
    assert_eq!(answers(&mut kb, "Least(red,?a)"), "Least(red,5)");
    assert_mentions(refusal(&mut kb, "Least(?t,?a)"), &["keep-min", "pending"]);
}

const SALES: &str =
    "id,region,amount\n1,north,10\n2,north,10\n3,south,5\n4,north,1\n5,east,0\n6,east,0\n7,west,3\n8,west,3\n";

fn sold(rules: &str) -> KnowledgeBase {
    loaded(
        &[("sales.csv", SALES)],
        &format!("load-facts Sale(region, amount) \"sales.csv\"\nload-facts Region(region) \"sales.csv\"\n{rules}"),
    )
}

#[test]
fn a_fold_that_equal_rows_would_change_is_an_error_that_shows_the_cure() {
    for (rules, south) in [
        ("all(r,v)(sum(a)(Sale(r,a) : v) => Q(r,v)).", "Q(south,5)"),
        ("Copy(west,1). all(r,a)(Sale(r,a) => Copy(r,a)). all(r,v)(sum(a)(Copy(r,a) : v) => Q(r,v)).", "Q(south,5)"),
        ("all(r,v)(product(a)(Sale(r,a) : v) => Q(r,v)).", "Q(south,5)"),
        ("all(r,v)(mean(a)(Sale(r,a) : v) => Q(r,v)).", "Q(south,5)"),
        ("all(r,v)(count(a)(Sale(r,a) : v) => Q(r,v)).", "Q(south,1)"),
        ("all(r,a,v)(sum(d)((Sale(r,a) and Product(a,2,d)) : v) => Q(r,v)).", "Q(south,10)"),
        (
            "all(r,a,d)({Sale(r,a), Product(a,2,d)} &=> Twice(r,d)). all(r,v)(sum(d)(Twice(r,d) : v) => Q(r,v)).",
            "Q(south,10)",
        ),
    ] {
        let mut kb = sold(rules);
        assert_eq!(answers(&mut kb, "Q(south,?v)"), south, "{rules}");
        for question in ["Q(north,?v)", "Q(?r,?v)"] {
            assert_mentions(
                refusal(&mut kb, question),
                &["equal rows", "load-facts Sale(#row, region, amount) \"sales.csv\""],
            );
        }
        kb.retract("Sale(north,10)").unwrap();
        kb.tell("Sale(north,10).").unwrap();
        assert_eq!(kb.count("Q(north,?v)").unwrap(), 1, "{rules}");
    }
}

#[test]
fn equal_rows_matter_to_a_value_that_is_computed_from_them() {
    let mut kb = sold("all(a,t)({Sale(_,a), Product(a,0.2,t)} &=> Tax(t)).");
    assert_mentions(refusal(&mut kb, "sum(t)(Tax(t) : ?total)"), &["equal rows"]);
}

#[test]
fn equal_rows_are_followed_through_a_recursion_and_through_many_rules() {
    let rollup = "Part(north,uk). Part(south,sea). Part(uk,eu). all(r,a)(Sale(r,a) => In(r,r,a)).
                  all(r,q,z,a)({In(r,q,a), Part(q,z)} &=> In(r,z,a)).";
    let many: String = (0..100).map(|number| format!("all(r,z,a)(Other{number}(r,z,a) => In(r,z,a)). ")).collect();
    let listed = many + "all(r,z,a)({Sale(r,a), Zone(r,z)} &=> In(r,z,a)). Zone(north,eu). Zone(south,sea).";
    for rules in [rollup, &listed] {
        let mut kb = sold(rules);
        assert_mentions(refusal(&mut kb, "sum(a)(In(_,eu,a) : ?total)"), &["equal rows"]);
        assert_eq!(kb.count("sum(a)(In(_,sea,a) : 5)").unwrap(), 1);
    }
}

#[test]
fn equal_rows_do_no_harm_to_a_fold_that_they_would_not_change() {
    for (fold, expected) in [
        ("max(a)(Sale(_,a) : v)", "Q(10)"),
        ("count(r)(Region(r) : v)", "Q(4)"),
        ("sum(a)(Sale(east,a) : v)", "Q(0)"),
        ("mean(a)(Sale(west,a) : v)", "Q(3)"),
        ("sum(a)(Amount(a) : v)", "Q(19)"),
        ("count(r)(Busy(r) : v)", "Q(2)"),
    ] {
        let mut kb = sold(&format!(
            "all(a)(Sale(_,a) => Amount(a)). all(r,a)({{Sale(r,a), Greater(a,4)}} &=> Busy(r)). all(v)({fold} => Q(v))."
        ));
        assert_eq!(answers(&mut kb, "Q(?v)"), expected, "{fold}");
        assert_eq!(kb.count("Sale(?r,?a)").unwrap(), 5);
    }
}

#[test]
fn equal_rows_are_found_in_any_file_and_across_files() {
    let total = "all(v)(sum(a)(Sale(_,a) : v) => Total(v)).";
    let many: String = (0..50_000).map(|row| format!("{}\t{}\n", row * 7919 % 50_000, row % 9 + 1)).collect();
    let mut kb = loaded(&[("many.facts", &many)], &format!("load-facts Sale \"many.facts\"\n{total}"));
    assert_eq!(answers(&mut kb, "Total(?v)"), "Total(249990)");
    let mut kb = loaded(&[("many.facts", &(many + "7919\t2\n"))], &format!("load-facts Sale \"many.facts\"\n{total}"));
    assert_mentions(refusal(&mut kb, "Total(?v)"), &["equal rows", "Sale(7919,2)", "#row"]);

    let files = [("may.csv", "region,amount\nnorth,10\nsouth,5\n"), ("june.csv", "region,amount\nnorth,10\n")];
    let load =
        |names: [&str; 2]| names.map(|name| format!("load-facts Sale(region, amount) \"{name}.csv\"\n")).concat();
    assert_eq!(answers(&mut loaded(&files, &(load(["may", "may"]) + total)), "Total(?v)"), "Total(15)");
    assert_mentions(refusal(&mut loaded(&files, &(load(["may", "june"]) + total)), "Total(?v)"), &["june.csv", "#row"]);
}

const DUE: &str = "what,day\nrent,12/1/2023\ntax,2/13/2024\n";

#[test]
fn dates_that_were_loaded_as_text_are_not_put_in_order() {
    for rules in [
        "{Due(_, ?d), ?d > 2024-01-01} &=> Q(?d).",
        "{Due(_, ?d), unproven(Due(_, ?e) and ?e > ?d)} &=> Q(?d).",
        "max(d)(Due(_, d) : ?m) => Q(?m).",
        "keep-max Q\n Due(_, ?d) => Q(?d).",
        "load math\n {Due(tax, ?d), ?m = Max(?d, 2024-01-01)} &=> Q(?m).",
    ] {
        let due = |kind| loaded(&[("due.csv", DUE)], &format!("load-facts Due(what, day{kind}) \"due.csv\"\n{rules}"));
        assert_mentions(due("").ask("Q(?d)").unwrap_err().to_string(), &["loaded as text", "`day:date`"]);
        assert_eq!(due(":date").ask("Q(?d)").unwrap().to_string(), "Q(2024-02-13)\n", "{rules}");
        assert!(due(":text").ask("Q(?d)").is_ok(), "{rules}");
    }
}

#[test]
fn a_procedure_on_dates_refuses_one_that_was_loaded_as_text() {
    let mut kb = loaded(&[("due.csv", DUE)], "load-facts Due(what, day) \"due.csv\"\nload dates");
    for call in ["Weekday(?d, ?n)", "Date(?d, ?y, ?m, ?n)", "DaysBetween(2020-01-01, ?d, ?n)", "AddMonths(?d, 1, ?e)"] {
        assert_mentions(kb.ask(&format!("Due(_, ?d) and {call}")).unwrap_err().to_string(), &["`day:date`"]);
    }
    assert_eq!(kb.count("Due(_, ?d) and ?d != x").unwrap(), 2);
}
