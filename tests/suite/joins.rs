//! Jobs whose cost must not depend on how their rules are cut up or ordered.

use belfrog::{KnowledgeBase, Pass};

use crate::library::{answers, told};

const ABS: &str = "all(d)(GreaterOrEqual(d,0) => Abs(d,d)). all(d,e)({Less(d,0), Diff(0,d,e)} &=> Abs(d,e)).";
const CLOSE: &str = "all(s,t,d)({Diff(t,s,d), Greater(d,0), Less(d,3)} &=> Close(s,t)).";
const COLLEAGUES: &str = "all(x,y,k)({Works(x,k), Works(y,k), Different(x,y)} &=> Colleague(x,y)).";

/// Each defines `J`, with about as many rows as the facts have.
const JOBS: &[&[&str]] = &[
    &[CLOSE, "all(x,y,s,t)({At(x,s), At(y,t), Close(s,t)} &=> J(x,y))."],
    &[ABS, "all(x,y,s,t,d,e)({At(x,s), At(y,t), Diff(s,t,d), Abs(d,e), Less(e,3)} &=> J(x,y))."],
    &["all(s,k)(Product(s,2,k) => Key(s,k)). all(x,y,s,t,k)({At(x,s), At(y,t), Key(s,k), Key(t,k)} &=> J(x,y))."],
    &["all(x,y,s,t,d)({At(x,s), At(y,t), Diff(t,s,d), unproven(Less(d,0)), unproven(Greater(d,3))} &=> J(x,y))."],
    &[
        "all(x,y,s,t,d)({At(x,s), At(y,t), Diff(t,s,d)} &=> Gap(x,y,d)).",
        "all(x,y,d)({Gap(x,y,d), Greater(d,0), Less(d,3)} &=> J(x,y)).",
    ],
    &[
        "all(s,t)({At(_,s), At(_,t), Less(s,t)} &=> Later(s,t)).",
        "all(s,n)({At(_,s), min(t)(Later(s,t) : n)} &=> J(s,n)).",
    ],
    &[COLLEAGUES, "all(x,k)({Works(x,k), unproven(Colleague(x,_))} &=> J(x,k)). J(0,0)."],
    &["all(x,y,a,b,c,d)({At(x,a), Until(x,b), At(y,c), Until(y,d), Less(a,d), Less(c,b)} &=> J(x,y))."],
    &["all(x,y,k,m)({Works(x,k), max(z)(Works(z,k) : m), Works(m,k), At(m,y)} &=> J(x,y))."],
    &["all(x,k,m)({Works(x,k), max(z)({Works(z,k), Less(z,x)} : m), Works(m,k)} &=> J(x,m))."],
    &["all(x,k,y)({At(x,_), Works(x,k), Works(y,k)} &=> J(y,k))."],
];

fn with_people(rules: &str, people: usize) -> KnowledgeBase {
    let mut kb = told(rules);
    let start = |person: usize| person * 7919 % people;
    kb.add_facts("At", (0..people).map(|person| (person, start(person)))).unwrap();
    kb.add_facts("Until", (0..people).map(|person| (person, start(person) + 2))).unwrap();
    kb.add_facts("Works", (0..people).map(|person| (person, person % 3))).unwrap();
    kb
}

/// The rows that rules have made, repeats included, and the calls of procedures.
fn work(kb: &mut KnowledgeBase, question: &str) -> usize {
    kb.start_profile();
    assert!(kb.count(question).unwrap() > 0);
    let profile = kb.take_profile();
    let rows: usize = profile.statements.iter().map(|statement| statement.rows).sum();
    rows + profile.procedures.iter().map(|procedure| procedure.calls).sum::<usize>()
}

#[test]
fn helpers_folds_and_split_tables_keep_a_join_linear() {
    const PEOPLE: usize = 3000;
    for job in JOBS {
        let rules = job.join(" ");
        let work = work(&mut with_people(&rules, PEOPLE), "J(?x,?y)");
        assert!(work < 100 * PEOPLE, "{work} under {rules}");
    }
}

#[test]
fn they_have_the_answers_of_the_rules_as_written() {
    for job in JOBS {
        let rules = format!("{} At(stray,text). At(blank,\"\").", job.join(" "));
        let mut plain = with_people(&rules, 60);
        for &pass in Pass::ALL {
            plain.disable_pass(pass).unwrap();
        }
        let mut kb = with_people(&rules, 60);
        for question in ["J(?x,?y)", "J(7,?y)", "J(?x,7)"] {
            assert_eq!(answers(&mut kb, question), answers(&mut plain, question), "{question} under {rules}");
        }
    }
}

#[test]
fn a_rule_follows_the_changes_to_a_helper_that_it_has_taken_in() {
    const SAME: &str = "all(s,t)(Equal(s,t) => Close(s,t))";
    let mut kb = with_people(&JOBS[0].join(" "), 10);
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 17);
    kb.tell(&format!("{SAME}.")).unwrap();
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 27);
    kb.retract(CLOSE.trim_end_matches('.')).unwrap();
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 10);
    kb.tell("Close(9,0).").unwrap();
    assert_eq!(kb.count("J(?x,?y)").unwrap(), 11);
}

#[test]
fn a_fold_of_facts_sees_their_first_rule() {
    let mut kb = told("Sale(a,1). Sale(b,2). Extra(c,4). all(t)(sum(v)(Sale(_,v) : t) => Total(t)).");
    assert_eq!(answers(&mut kb, "Total(?t)"), "Total(3)");
    kb.tell("all(x,v)(Extra(x,v) => Sale(x,v)).").unwrap();
    assert_eq!(answers(&mut kb, "Total(?t)"), "Total(7)");
}

#[test]
fn a_demand_that_leads_to_no_atom_is_only_a_test() {
    let mut kb = told(
        "all(x)(Between(2,200,x) => N(x)). all(x,y,z)({N(x), N(y), Product(x,y,z)} &=> Composite(z)).
        all(x)({N(x), unproven(Composite(x))} &=> Prime(x)).",
    );
    assert!(work(&mut kb, "Prime(?x)") < 4 * 200 * 200);
    assert_eq!(kb.count("Prime(?x)").unwrap(), 46);
}

#[test]
fn a_step_that_is_taken_into_a_kept_rule_keeps_its_errors() {
    for (best, facts, step, message) in [
        ("min", "Road(b,a,-3). Cost(a,1).", "Product(c,w,d)", "the factor -3"),
        ("min", "Road(a,b,5). Road(b,c,1). Cost(a,0).", "Different(c,1), Sum(c,w,d)", "turns the best value away"),
        ("max", "Cost(a,0). Cost(a,text).", "Sum(c,w,d)", "the value text"),
    ] {
        let mut kb = told(&format!(
            "keep-{best} Cost\nRoad(a,b,1). {facts} all(y,d)(Try(y,d) => Cost(y,d)).
            all(x,y,c,w,d)({{Cost(x,c), Road(x,y,w), {step}}} &=> Try(y,d))."
        ));
        let error = kb.count("Cost(?x,?c)").unwrap_err();
        assert!(error.diagnostic().message.contains(message), "{error}");
    }
}

#[test]
fn a_helper_keeps_its_table_where_that_saves_work() {
    const PEOPLE: usize = 3000;
    for (rules, question) in [
        (
            "all(k,n)({Between(1,500,n), Product(k,n,400)} &=> Divides(k)).
            all(x,k)({Works(x,k), Divides(k)} &=> J(x)).",
            "J(?x)",
        ),
        (
            "keep-min Cost\nCost(2,0). all(x,k,c)({Cost(x,c), Works(x,k)} &=> Board(k,c)).
            all(y,k,c,d)({Board(k,c), Works(y,k), Sum(c,1,d)} &=> Cost(y,d)).",
            "Cost(5,?c)",
        ),
    ] {
        let work = work(&mut with_people(rules, PEOPLE), question);
        assert!(work < 20 * PEOPLE, "{work} under {rules}");
    }
}

#[test]
fn an_expectation_stops_at_its_answer() {
    let mut kb =
        with_people(&format!("{COLLEAGUES} all(x,y)({{Colleague(x,y), Colleague(y,x)}} &=> Mutual(yes))."), 6000);
    kb.tell("expect Mutual(yes)").unwrap();
    assert!(kb.derived_rows() < 3_000_000, "{}", kb.derived_rows());
}

#[test]
fn facts_that_only_a_common_constant_narrows_wait_for_a_link() {
    let mut kb = with_people(
        "all(x,y,s,t)({At(x,s), Sum(s,1,t), At(y,t)} &=> Next(x,y)). all(x,y)({Next(x,y), Works(y,1)} &=> J(x,y)).",
        3000,
    );
    let found: usize = (0..30).map(|person| kb.count(&format!("J({person},?y)")).unwrap()).sum();
    assert_eq!(found, 10);
    assert!(kb.derived_rows() < 1000, "{}", kb.derived_rows());
}
